/* seepient explain */
#include "command.h"
#include "input.h"
#include "output.h"

/* The draft of each action, in two parts with the target between them. */
static const struct {
    const char *action, *risk, *before, *after;
} drafts[] = {
    {"read", "safe", "\"kind\":\"read-file\",\"target\":", ""},
    {"write", "edit",
     "\"kind\":\"commit-files\",\"commits\":[{\"destination\":", ",\"content\":\"new content\"}]"},
    {"delete", "edit",
     "\"kind\":\"commit-files\",\"commits\":[{\"destination\":", ",\"delete\":true}]"},
    {"fetch", "safe", "\"kind\":\"broker\",\"request\":{\"method\":\"GET\",\"url\":", "}"},
};

static seepient_error *make_draft(cli_call *call, char **draft)
{
    const char *action = call->operands[0], *target = call->operands[1];
    if (same(action, "draft")) {
        cli_input file;
        seepient_error *error = input_read_document(call, target, &file);
        *draft = file.data;
        return error;
    }
    for (size_t i = 0; i < sizeof drafts / sizeof *drafts; i++) {
        if (!same(action, drafts[i].action))
            continue;
        char *quoted = text_quote(target);
        *draft = text_format("{\"risk\":\"%s\",\"operation\":{%s%s%s}}", drafts[i].risk,
                             drafts[i].before, quoted, drafts[i].after);
        free(quoted);
        return NULL;
    }
    return usage_error(call, "The action must be read, write, delete, fetch, call or draft.");
}

static seepient_error *explain(cli_call *call)
{
    bool is_call = same(call->operands[0], "call");
    char *draft = NULL;
    seepient_error *error = is_call ? NULL : make_draft(call, &draft);
    /* As on a terminal, so that "ask" is told apart from "deny". */
    seepient_options_set_json(call->options, "{\"approvalBroker\":true}", NULL);
    seepient_value *report = NULL;
    if (!error)
        seepient_explain(call->options, is_call ? call->operands[1] : call->flags[FLAG_TOOL], draft,
                         &report, &error);
    if (report && call->flags[FLAG_JSON])
        put_json_line(report);
    else
        put_fields(report);
    seepient_value_free(report);
    free(draft);
    return error;
}

const cli_command explain_command = {
    .name = "explain",
    .operands = "ACTION TARGET",
    .flags = TAKES(CONSENT) | TAKES(CWD) | TAKES(TOOL) | TAKES(JSON),
    .summary = "Say whether an action would be allowed, without doing it",
    .details = "  seepient explain read|write|delete PATH\n"
               "  seepient explain fetch URL\n"
               "  seepient explain call TOOL     a host tool in the options\n"
               "  seepient explain draft FILE    any draft, as JSON",
    .run = explain,
};
