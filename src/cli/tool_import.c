/* seepient tool import */
#include "input.h"
#include "output.h"
#include "tool.h"

static const char *truth(const char *flag)
{
    return flag ? "true" : "false";
}

static seepient_error *make_settings(cli_call *call, char **settings)
{
    const char *const *flags = call->flags;
    const char *variables = flags[FLAG_VARIABLES] ? flags[FLAG_VARIABLES] : "{}";
    seepient_value *parsed;
    seepient_value_parse(variables, strlen(variables), &parsed, NULL);
    bool is_object = seepient_value_type(parsed) == SEEPIENT_TYPE_OBJECT;
    seepient_value_free(parsed);
    if (!is_object)
        return usage_error(call, "--variables needs a JSON object, such as '{\"region\":\"eu\"}'.");

    char *prefix = text_quote(flags[FLAG_PREFIX]), *server = text_quote(flags[FLAG_SERVER]);
    char *security = text_quote(flags[FLAG_SECURITY]);
    *settings = text_format("{\"prefix\":%s,\"server\":%s,\"security\":%s,\"variables\":%s,"
                            "\"replace\":%s,\"keepSecrets\":%s,\"dryRun\":%s}",
                            prefix, server, security, variables, truth(flags[FLAG_REPLACE]),
                            truth(flags[FLAG_KEEP_SECRETS]), truth(flags[FLAG_DRY_RUN]));
    free(prefix);
    free(server);
    free(security);
    return NULL;
}

static void put_note(const char *kind, const seepient_value *item, const char *note)
{
    fputs(kind, stdout);
    put_brief(stdout, string_at(item, "operation"), 200);
    put_line(stdout, ": ", note, "");
}

static void put_report(const cli_call *call, const seepient_value *report)
{
    bool is_dry = call->flags[FLAG_DRY_RUN];
    size_t tools = 0, skipped = 0;
    FOR_EACH (tool, seepient_value_get(report, "tools")) {
        tools++;
        if (is_dry)
            put_note("", tool, string_at(tool, "slug"));
        FOR_EACH (warning, seepient_value_get(tool, "warnings"))
            put_note("Note on ", tool, seepient_value_string(warning));
    }
    FOR_EACH (item, seepient_value_get(report, "skipped")) {
        skipped++;
        put_note("Skipped ", item, string_at(item, "reason"));
    }
    printf("%s %zu tool%s as '%s', and %s %zu.\n", is_dry ? "Would import" : "Imported", tools,
           tools == 1 ? "" : "s", string_at(report, "pattern"), is_dry ? "skip" : "skipped",
           skipped);
}

static seepient_error *import(cli_call *call)
{
    char *settings = NULL;
    cli_input file = {0};
    seepient_value *report = NULL;
    seepient_error *error = make_settings(call, &settings);
    if (!error)
        error = input_read_document(call, call->operands[0], &file);
    if (!error)
        seepient_tool_import(call->options, file.data, settings, &report, &error);
    if (report && call->flags[FLAG_JSON])
        put_json_line(report);
    else if (report)
        put_report(call, report);
    fflush(stdout);
    if (report && !call->flags[FLAG_DRY_RUN])
        tell_missing_secrets(call, string_at(report, "pattern"));
    seepient_value_free(report);
    free(file.data);
    free(settings);
    return error;
}

const cli_command tool_import_command = {
    .name = "tool import",
    .operands = "FILE",
    .flags = TAKES(PREFIX) | TAKES(SERVER) | TAKES(VARIABLES) | TAKES(SECURITY) | TAKES(REPLACE) |
             TAKES(KEEP_SECRETS) | TAKES(DRY_RUN) | TAKES(JSON),
    .summary = "Store a tool for each operation of an OpenAPI document",
    .details =
        "FILE is OpenAPI 3.0 or 3.1, in JSON or YAML. An operation that no tool can express is\n"
        "reported and skipped. The others are stored together, or not at all.",
    .saves = true,
    .run = import,
};
