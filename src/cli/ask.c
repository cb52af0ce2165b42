/* seepient ask */
#include "command.h"
#include "input.h"
#include "output.h"
#include "signals.h"
#include "watch.h"

#include <signal.h>
#include <unistd.h>

static const char *image_type(const cli_input *file)
{
    static const struct {
        size_t offset;
        const char *magic, *type;
    } kinds[] = {{0, "\x89PNG", "image/png"},
                 {0, "\xff\xd8\xff", "image/jpeg"},
                 {0, "GIF8", "image/gif"},
                 {8, "WEBP", "image/webp"}};
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
        if (file->length > kinds[i].offset &&
            strncmp(file->data + kinds[i].offset, kinds[i].magic, strlen(kinds[i].magic)) == 0)
            return kinds[i].type;
    }
    return NULL;
}

static seepient_error *add_image(seepient_options *options, const char *path)
{
    cli_input file;
    seepient_error *error = input_read(path, MAX_IMAGE_MIB, &file);
    const char *type = error ? NULL : image_type(&file);
    if (type)
        seepient_options_add_image(options, type, file.data, file.length);
    else if (!error)
        error = error_format(SEEPIENT_INVALID_ARGUMENT,
                             "%s is not a PNG, JPEG, GIF or WebP image. Convert it to one.", path);
    free(file.data);
    return error;
}

static bool is_blank(const char *text)
{
    return !text[strspn(text, " \t\r\n")];
}

/* The words of the command line, and after an empty line, what was piped in. */
static seepient_error *make_prompt(cli_call *call, char **prompt)
{
    cli_input piped = {0};
    seepient_error *error =
        isatty(STDIN_FILENO) ? NULL : input_read_text("-", MAX_TEXT_MIB, &piped);
    size_t size;
    FILE *stream = must(open_memstream(prompt, &size));
    for (char **word = call->operands; *word; word++) {
        if (!same(*word, "-"))
            fprintf(stream, "%s%s", ftell(stream) ? " " : "", *word);
    }
    if (!error && piped.data && !is_blank(piped.data)) {
        while (is_blank(piped.data + piped.length - 1))
            piped.data[--piped.length] = '\0';
        fprintf(stream, "%s%s", ftell(stream) ? "\n\n" : "", piped.data);
    }
    bool complete = !ferror(stream);
    must(fclose(stream) == 0 && complete ? *prompt : NULL);
    free(piped.data);
    if (!error && is_blank(*prompt))
        return usage_error(call, "There is no prompt. Give one as an argument, or pipe it in.");
    return error;
}

/* Says what it waits for, and how to go on. */
static seepient_error *suspended(const seepient_result *result)
{
    const seepient_value *details =
        seepient_value_get(seepient_value_get(seepient_result_data(result), "error"), "details");
    const seepient_value *wait = seepient_value_first(seepient_value_get(details, "waits"));
    char *step = same(string_at(wait, "waitsFor"), "webhook")
                     ? text_format("Give the webhook's answer to `seepient webhook deliver %lld`",
                                   integer_at(wait, "requestId"))
                     : text_format("Answer what `seepient approvals list` shows");
    char *id = text_shell_word(string_at(details, "sessionId"));
    seepient_error *error = error_format(
        SEEPIENT_SUSPENDED, "The run is suspended at %s. %s, then go on with `seepient resume %s`.",
        string_at(wait, "name"), step, id);
    free(id);
    free(step);
    return error;
}

seepient_error *ask_conclude(cli_call *call, seepient_result *result, seepient_error *error)
{
    if (!result)
        return error;

    if (call->flags[FLAG_JSON]) {
        put_json_text(must((char *)seepient_result_json(result)));
        putchar('\n');
        call->has_printed_result = true;
    }
    const seepient_error *failure = seepient_result_error(result);
    if (!error && seepient_error_status(failure) == SEEPIENT_SUSPENDED)
        error = suspended(result);
    else if (!error && failure)
        error = seepient_error_new(seepient_error_status(failure), seepient_error_message(failure));
    seepient_result_free(result);
    return error;
}

static seepient_error *ask(cli_call *call)
{
    signals_catch();
    seepient_error *error = NULL;
    for (const char **path = call->images; *path && !error; path++)
        error = add_image(call->options, *path);
    char *prompt = NULL;
    if (!error)
        error = make_prompt(call, &prompt);
    seepient_result *result = NULL;
    if (!error)
        error = watch_run(prompt, call->options, !call->flags[FLAG_JSON], &result);
    free(prompt);
    return ask_conclude(call, result, error);
}

/* What a run that never started would have handed back. */
static void print_empty_result(const seepient_error *error)
{
    char *message = text_quote(seepient_error_message(error));
    char *json = text_format(
        "{\"runId\":null,\"text\":\"\",\"reasoning\":\"\",\"finishReason\":\"error\",\"steps\":[],"
        "\"messages\":[],\"toolCalls\":[],\"usage\":{\"promptTokens\":0,\"completionTokens\":0,"
        "\"totalTokens\":0,\"cachedTokens\":0,\"reasoningTokens\":0,\"cost\":0},"
        "\"error\":{\"code\":\"%s\",\"message\":%s,\"retryable\":%s}}\n",
        seepient_status_name(seepient_error_status(error)), message,
        seepient_error_retryable(error) ? "true" : "false");
    put_json_text(json);
    fflush(stdout);
    free(json);
    free(message);
}

bool ask_report_failure(const cli_call *call, const seepient_error *error)
{
    if (call->flags[FLAG_JSON] && !call->has_printed_result)
        print_empty_result(error);
    return signals_caught() == SIGPIPE; /* `| head` is no cause for a message */
}

const cli_command ask_command = {
    .name = "ask",
    .operands = "PROMPT",
    .takes_any_words = true,
    .flags =
        AGENT_FLAGS | TAKES(IMAGE) | TAKES(RECORD) | TAKES(REPLAY) | TAKES(SUSPEND) | TAKES(JSON),
    .summary = "Run an agent on one prompt",
    .details =
        "The answer goes to standard output, and tool calls to standard error. Piped input\n"
        "is added to the prompt. On a terminal, an action that needs approval is shown and\n"
        "asked about; elsewhere it is denied. With --suspend the run is stored instead, and\n"
        "exits with 3. Only a whole answer exits with 0.\n\n"
        "  seepient ask \"Fix the typo in README.md\"\n"
        "  git diff | seepient ask \"Write a commit message\"",
    .run = ask,
    .report = ask_report_failure,
};
