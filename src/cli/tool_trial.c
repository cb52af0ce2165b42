/* seepient tool test and validate. Each prints one object, however it ends. */
#include "command.h"
#include "input.h"
#include "output.h"
#include "signals.h"

#include <sys/stat.h>

typedef struct {
    const char *slug, *input;
    cli_input definition, piped, secrets;
    seepient_value *report;
} trial;

static bool names_a_file(const char *word)
{
    struct stat file;
    return same(word, "-") || strpbrk(word, "./") ||
           (stat(word, &file) == 0 && !S_ISDIR(file.st_mode));
}

static seepient_error *read_files(cli_call *call, trial *t)
{
    const char *tool = call->operands[0], *secrets = call->flags[FLAG_SECRETS];
    seepient_error *error = NULL;
    t->input = call->flags[FLAG_INPUT];
    if (same(tool, "-") + same(t->input, "-") + same(secrets, "-") > 1)
        return usage_error(call, "Only one of FILE, --input and --secrets can be standard input.");
    if (names_a_file(tool))
        error = input_read_document(call, tool, &t->definition);
    else
        t->slug = tool;
    if (!error && same(t->input, "-")) {
        error = input_read_text("-", MAX_TEXT_MIB, &t->piped);
        t->input = t->piped.data;
    }
    /* Were it taken for a path, the message would quote it. */
    if (!error && secrets && *secrets == '{')
        return usage_error(call,
                           "--secrets takes a file or -, since others can read a command line.");
    return error || !secrets ? error : input_read_text(secrets, MAX_KEY_MIB, &t->secrets);
}

/* `cause` is the report's own account of a failure. */
static seepient_error *conclude(cli_call *call, trial *t, seepient_error *error, const char *cause)
{
    if (t->report) {
        put_json_line(t->report);
        call->has_printed_result = true;
    }
    if (cause)
        error = error_format(SEEPIENT_TOOL_FAILED, "%s", cause);
    seepient_value_free(t->report);
    free(t->definition.data);
    free(t->piped.data);
    free(t->secrets.data);
    return error;
}

static seepient_error *validate(cli_call *call)
{
    trial t = {0};
    seepient_error *error = read_files(call, &t);
    if (!error)
        seepient_tool_validate(call->options, t.slug, t.definition.data, t.input, &t.report,
                               &error);
    return conclude(
        call, &t, error,
        seepient_value_string(seepient_value_first(seepient_value_get(t.report, "errors"))));
}

static seepient_error *test(cli_call *call)
{
    trial t = {0};
    seepient_error *error = read_files(call, &t);
    if (!error) {
        signals_cancel(call->options);
        seepient_tool_test(call->options, t.slug, t.definition.data, t.input, t.secrets.data,
                           &t.report, &error);
    }
    return conclude(call, &t, error, string_at(t.report, "error"));
}

static bool report_failure(const cli_call *call, const seepient_error *error)
{
    if (call->has_printed_result)
        return false;
    char *message = text_quote(seepient_error_message(error));
    char *json =
        call->command == &tool_test_command
            ? text_format("{\"success\":false,\"output\":null,\"durationMs\":0,\"error\":%s,"
                          "\"runId\":null}",
                          message)
            : text_format(
                  "{\"valid\":false,\"errors\":[%s],\"resolvedUrl\":null,\"resolvedBody\":null}",
                  message);
    put_json_text(json);
    putchar('\n');
    fflush(stdout);
    free(json);
    free(message);
    return false;
}

const cli_command tool_test_command = {
    .name = "tool test",
    .operands = "FILE|SLUG",
    .flags = TAKES(INPUT) | TAKES(SECRETS) | TAKES(CWD) | TAKES(JSON),
    .summary = "Call a tool for real, with no model",
    .details =
        "It asks for no approval, and is audited. A file gets the secrets that are stored for its\n"
        "slug. The output is JSON: {success, output, durationMs, error, runId}.",
    .run = test,
    .report = report_failure,
};

const cli_command tool_validate_command = {
    .name = "tool validate",
    .operands = "FILE|SLUG",
    .flags = TAKES(INPUT) | TAKES(JSON),
    .summary = "Check a tool and its input, and show what it would send",
    .details =
        "It sends nothing, and shows no secret. The output is JSON: {valid, errors, resolvedUrl,\n"
        "resolvedBody}, and more for each executionType.",
    .run = validate,
    .report = report_failure,
};
