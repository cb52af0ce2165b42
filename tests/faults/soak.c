/*
 * faults-soak [SECONDS [ROUNDS [THINKING_MS]]]: keeps 1,000 runs going on one runtime, against a
 * model that thinks for up to THINKING_MS, and fails, resets and stalls. A round ends by aborting
 * them all, and what the process then holds must not grow from round to round.
 */
#include "base/clock.h"
#include "faults/mock.h"
#include "faults/speech.h"

#include <sys/resource.h>
#include <unistd.h>

enum { AT_ONCE = 1000, WARM_UP_ROUNDS = 2 };

/* The prompt that gets one word at once, and then a stall. */
#define REST "Rest."

/* What may differ at rest: spare handles and SQLite's cache. */
#define HEAP_SLACK (512 * SP_KIB)

/* Those of one more curl handle, which a later round may be the first to need. */
enum { DESCRIPTOR_SLACK = 2 };

typedef struct {
    seepient_agent *agent; /* NULL for a single run */
    seepient_run *run;
} slot;

typedef struct {
    size_t heap, resident, descriptors, threads;
} holdings;

static long seconds, rounds, thinking_ms;
static seepient_options *options[SP_PROTOCOL_GEMINI];
static seepient_queue *queue;
static slot slots[AT_ONCE];
static long started, ended, endings[SEEPIENT_RATE_LIMITED + 1];

static unsigned roll(size_t choices)
{
    static uint64_t rolls;
    return (unsigned)(scramble(++rolls) % choices);
}

static size_t speak(sp_buf *out, sp_protocol protocol)
{
    static const char *const tools[] = {"look", "look", "pay", "post", "read_file"};
    speech said = {.reasoning = "Hm.", .text = "Words.", .is_signed = true, .prompt_tokens = 20};
    said.call_count = roll(2) ? 1 + roll(2) : 0;
    for (size_t i = 0; i < said.call_count; i++)
        said.calls[i] = (speech_call){"", "{\"path\":\"a\"}", tools[roll(SP_COUNT(tools))]};
    return speech_put(out, protocol, &said);
}

static void serve(const char *path, sp_text body, mock_reply *reply)
{
    sp_protocol protocol = speech_protocol_of(path);
    if (strstr(body.data, REST)) {
        reply->breaks_at = speech_put(&reply->body, protocol, &(speech){.text = "Yes."});
        reply->ending = MOCK_STALL;
        return;
    }
    unsigned fate = roll(20);
    size_t content = 1;
    if (protocol && fate) {
        content = speak(&reply->body, protocol);
    } else {
        reply->status = fate ? 200 : 503;
        put(&reply->body, "{}");
    }
    reply->delay_ms = (int)roll(thinking_ms);
    reply->ending = fate <= MOCK_STALL ? (mock_ending)fate : MOCK_WHOLE;
    reply->breaks_at = roll(2) ? roll(content + 1) : 0;
}

static seepient_options *make_options(sp_protocol protocol, int port)
{
    seepient_options *made = seepient_options_new();
    long patience = 2 * thinking_ms;
    require_ok(seepient_options_set_json(
        made,
        json("{'protocol':'%s','baseUrl':'http://127.0.0.1:%d','model':'m','skills':false,"
             "'approvalBroker':true,'retry':{'baseDelayMs':20},"
             "'timeouts':{'firstByteMs':%ld,'silenceMs':%ld},"
             "'tools':['read_file',{'name':'post','executionType':'http','executionConfig':"
             "{'method':'POST','url':'http://127.0.0.1:%d/post','timeout':%ld}}]}",
             sp_protocol_names[protocol], port, patience, patience, port, patience),
        &trial_error));
    seepient_options_add_host_tool(made, "look", "", NULL, SEEPIENT_RISK_SAFE, NULL, NULL, NULL);
    seepient_options_add_host_tool(made, "pay", "", NULL, SEEPIENT_RISK_HIGH, NULL, NULL, NULL);
    return made;
}

/* About one run in five is a turn of an agent with a session. */
static void start(size_t index)
{
    slot *self = &slots[index];
    seepient_options *chosen = options[roll(SP_COUNT(options))];
    if (!self->agent && !roll(8)) {
        char text[64];
        snprintf(text, sizeof text, "{\"sessionId\":\"%ld\"}", started);
        seepient_options *own = seepient_options_copy(chosen);
        seepient_options_set_json(own, text, NULL);
        require_ok(seepient_create(own, &self->agent, &trial_error));
        seepient_options_free(own);
    }
    if (self->agent)
        require_ok(
            seepient_agent_start(self->agent, "Go.", queue, index, &self->run, &trial_error));
    else
        require_ok(seepient_start("Go.", chosen, queue, index, &self->run, &trial_error));
    started++;
}

static void end(size_t index, const seepient_result *result, bool goes_on)
{
    slot *self = &slots[index];
    seepient_status status = seepient_result_status(result);
    require(status == SEEPIENT_OK || status == SEEPIENT_ABORTED || status == SEEPIENT_MAX_STEPS ||
                status == SEEPIENT_PROVIDER_ERROR,
            "a run failed: %s", seepient_result_json(result));
    endings[status]++;
    ended++;
    seepient_run_free(self->run);
    self->run = NULL;
    if (!goes_on || roll(2)) {
        seepient_agent_free(self->agent);
        self->agent = NULL;
    }
    if (goes_on)
        start(index);
    if (goes_on && !roll(10))
        seepient_run_abort(slots[roll(AT_ONCE)].run);
}

static void take_event(bool goes_on)
{
    seepient_event *event = seepient_queue_next(queue, 1000);
    if (!event)
        return;
    if (seepient_event_result(event))
        end(seepient_event_tag(event), seepient_event_result(event), goes_on);
    else if (seepient_event_request_id(event) && !roll(10))
        seepient_event_fail(event, "No.");
    else if (seepient_event_get_type(event) == SEEPIENT_REQUEST_APPROVAL)
        seepient_event_allow(event, (seepient_scope)roll(SEEPIENT_SCOPE_PROJECT));
    else if (seepient_event_request_id(event))
        seepient_event_answer(event, "ok");
    seepient_event_free(event);
}

static holdings measure(void)
{
    char line[128];
    FILE *file = fopen("/proc/self/statm", "re");
    require(file && fgets(line, sizeof line, file), "cannot read statm");
    fclose(file);
    size_t resident = strtoul(strchr(line, ' '), NULL, 10) * (size_t)sysconf(_SC_PAGESIZE);
    return (holdings){heap_in_use(), resident, count_descriptors(), count_threads()};
}

static void await_all(seepient_event_type type)
{
    for (size_t left = AT_ONCE; left;) {
        seepient_event *event = seepient_queue_next(queue, -1);
        left -= seepient_event_get_type(event) == type;
        seepient_event_free(event);
    }
}

/* How many idle connections a round leaves is chance. These runs take them all, and aborting closes
 * them. */
static void come_to_rest(void)
{
    seepient_options *patient = seepient_options_copy(options[0]);
    seepient_options_set_json(patient, "{\"timeouts\":null}", NULL);
    for (size_t i = 0; i < AT_ONCE; i++)
        require_ok(seepient_start(REST, patient, queue, i, &slots[i].run, &trial_error));
    await_all(SEEPIENT_EVENT_TEXT);
    for (size_t i = 0; i < AT_ONCE; i++)
        seepient_run_free(slots[i].run);
    await_all(SEEPIENT_EVENT_DONE);
    seepient_options_free(patient);
}

static holdings play_round(long round)
{
    int64_t ends_at = sp_clock_steady() + seconds * 1000 / rounds;
    long enough = ended + AT_ONCE / 4;
    for (size_t i = 0; i < AT_ONCE; i++)
        start(i);
    for (long seen = -1; sp_clock_steady() < ends_at || ended < enough; take_event(true))
        if (seen != ended)
            trial_begin("round %ld, after %ld runs", round, seen = ended);
    holdings busy = measure();
    for (size_t i = 0; i < AT_ONCE; i++)
        seepient_run_abort(slots[i].run);
    while (ended < started)
        take_event(false);
    come_to_rest();
    holdings idle = measure();
    printf("%5ld %8ld | %8zu %8zu %5zu %7zu | %8zu %5zu\n", round, ended, busy.heap / SP_KIB,
           busy.resident / SP_KIB, busy.descriptors, busy.threads, idle.heap / SP_KIB,
           idle.descriptors);
    fflush(stdout);
    return idle;
}

static void play_rounds(void)
{
    holdings warm = {0};
    printf("round     runs | heap KiB  RSS KiB   fds threads | at rest:   fds\n");
    for (long round = 1; round <= rounds; round++) {
        holdings now = play_round(round);
        if (round <= WARM_UP_ROUNDS)
            warm = now;
        require(now.heap <= warm.heap + HEAP_SLACK, "the heap grows");
        require(now.descriptors <= warm.descriptors + DESCRIPTOR_SLACK, "descriptors grow");
    }
}

TEST(memory_and_descriptors_stay_flat)
{
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = files.rlim_max;
    if (files.rlim_max < 4 * AT_ONCE || setrlimit(RLIMIT_NOFILE, &files))
        skip_test("a process may not have 4,000 descriptors");
    int port = mock_start_apart(serve);
    const char *workspace = temp_dir(), *state_dir = temp_dir();
    write_text(workspace, "a", "Words.\n");

    uv_loop_close(uv_default_loop()); /* libuv's first loop opens a pipe for good */
    size_t descriptors = count_descriptors();
    seepient_runtime *runtime;
    require_ok(seepient_runtime_new(NULL, &runtime, &trial_error));
    for (size_t i = 0; i < SP_COUNT(options); i++) {
        options[i] = make_options((sp_protocol)(i + 1), port);
        seepient_options_set_cwd(options[i], workspace);
        seepient_options_set_state_dir(options[i], state_dir);
        seepient_options_set_runtime(options[i], runtime);
    }
    queue = seepient_queue_new();
    play_rounds();

    seepient_value *report;
    require_ok(seepient_audit_verify(options[0], NULL, &report, &trial_error));
    printf("%ld whole, %ld aborted, %ld failed; %lld audit rows; %.1f s of CPU\n",
           endings[SEEPIENT_OK], endings[SEEPIENT_ABORTED], endings[SEEPIENT_PROVIDER_ERROR],
           (long long)sp_json_get_integer(report, "rows"), (double)clock() / CLOCKS_PER_SEC);
    seepient_value_free(report);
    seepient_queue_free(queue);
    for (size_t i = 0; i < SP_COUNT(options); i++)
        seepient_options_free(options[i]);
    require_ok(seepient_runtime_close(runtime, &trial_error));
    seepient_runtime_free(runtime);
    holdings closed = measure();
    printf("closed: %zu KiB of heap, %zu descriptors, %zu thread\n", closed.heap / SP_KIB,
           closed.descriptors, closed.threads);
    assert_int_equal(closed.descriptors, descriptors);
    assert_true(endings[SEEPIENT_OK] && endings[SEEPIENT_ABORTED]);
}

int main(__attribute__((unused)) int argument_count, char **arguments)
{
    seconds = trial_argument(arguments, 1, 2);
    rounds = trial_argument(arguments, 2, 4);
    thinking_ms = trial_argument(arguments, 3, 400);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(memory_and_descriptors_stay_flat),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
