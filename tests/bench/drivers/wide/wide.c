/* The wide suite's driver for the C ABI. README.md has its contract. */
#include "support.h"

#include <seepient/seepient.h>
#include <stdio.h>
#include <stdlib.h>

enum { READ_BYTES = 64 * 1024, MOST_ROWS = 1000 };

static seepient_error *error;

static void check(seepient_status status)
{
    if (status != SEEPIENT_OK)
        bench_fail("%s", seepient_error_message(error));
}

static char *read_all(FILE *file)
{
    bench_buffer text = {0};
    if (!file)
        bench_fail("cannot open the options");
    while (!feof(file) && !ferror(file)) {
        bench_buffer_reserve(&text, READ_BYTES);
        text.length += fread(text.data + text.length, 1, READ_BYTES, file);
    }
    bench_buffer_append(&text, "", 0);
    (void)fclose(file);
    return text.data;
}

static void echo(seepient_event *request, void *user)
{
    (void)user;
    seepient_event_answer(request, seepient_value_string(seepient_event_argument(request, "text")));
}

static void allow(seepient_event *request, void *user)
{
    (void)user;
    seepient_event_allow(request, SEEPIENT_SCOPE_ONCE);
}

static void print_answer(const seepient_result *result)
{
    if (seepient_result_status(result) != SEEPIENT_OK)
        bench_fail("%s", seepient_error_message(seepient_result_error(result)));
    puts(seepient_result_text(result));
}

static void ask(const seepient_options *options, const char *prompt, long runs, long concurrency)
{
    seepient_queue *queue = seepient_queue_new();
    seepient_run **lanes = bench_allocate((size_t)concurrency, sizeof(seepient_run *));
    for (seepient_event_type type = SEEPIENT_EVENT_REASONING; type < SEEPIENT_EVENT_DONE; type++)
        seepient_queue_mute(queue, type);

    long started = 0;
    for (; started < concurrency; started++)
        check(seepient_start(prompt, options, queue, (uint64_t)started, &lanes[started], &error));
    for (long finished = 0; finished < runs;) {
        seepient_event *event = seepient_queue_next(queue, -1);
        uint64_t lane = seepient_event_tag(event);
        seepient_event_dispatch(event, options);
        if (seepient_event_result(event)) {
            print_answer(seepient_event_result(event));
            seepient_run_free(lanes[lane]);
            finished++;
            if (started++ < runs)
                check(seepient_start(prompt, options, queue, lane, &lanes[lane], &error));
        }
        seepient_event_free(event);
    }
    free(lanes);
    seepient_queue_free(queue);
}

static void chat(const seepient_options *options, const char *prompt, long turns)
{
    seepient_agent *agent;
    check(seepient_create(options, &agent, &error));
    for (long turn = 0; turn < turns; turn++) {
        seepient_result *result;
        check(seepient_agent_chat(agent, prompt, &result, &error));
        print_answer(result);
        seepient_result_free(result);
    }
    seepient_agent_free(agent);
}

static void verify(const seepient_options *options)
{
    seepient_value *report;
    check(seepient_audit_verify(options, NULL, &report, &error));
    puts(seepient_value_string(seepient_value_get(report, "head")));
    seepient_value_free(report);
}

static void list(const seepient_options *options, const char *run_id)
{
    seepient_value *rows;
    check(seepient_audit_list(options, run_id, 0, MOST_ROWS, &rows, &error));
    for (const seepient_value *row = seepient_value_first(rows); row;
         row = seepient_value_next(row))
        puts(seepient_value_string(seepient_value_get(row, "hash")));
    seepient_value_free(rows);
}

int main(int argc, char **argv)
{
    if (argc < 3)
        bench_fail("usage: DRIVER OPTIONS_FILE VERB [ARGUMENT...] < PROMPT");
    char *json = read_all(fopen(argv[1], "r")), *prompt = read_all(stdin);
    seepient_options *options = seepient_options_new();
    check(seepient_options_set_json(options, json, &error));
    seepient_options_add_host_tool(
        options, "echo", "Returns its text",
        "{\"type\":\"object\",\"properties\":{\"text\":{\"type\":\"string\"}},"
        "\"required\":[\"text\"]}",
        SEEPIENT_RISK_SAFE, echo, NULL, NULL);
    seepient_options_on(options, SEEPIENT_REQUEST_APPROVAL, allow, NULL, NULL);

    const char *verb = argv[2];
    if (strcmp(verb, "ask") == 0 && argc == 5)
        ask(options, prompt, strtol(argv[3], NULL, 10), strtol(argv[4], NULL, 10));
    else if (strcmp(verb, "chat") == 0 && argc == 4)
        chat(options, prompt, strtol(argv[3], NULL, 10));
    else if (strcmp(verb, "list") == 0 && argc == 4)
        list(options, argv[3]);
    else if (strcmp(verb, "verify") == 0)
        verify(options);
    else
        bench_fail("unknown verb, or wrong arguments for %s", verb);
    seepient_options_free(options);
    free(prompt);
    free(json);
    return 0;
}
