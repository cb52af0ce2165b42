/* seepient undo */
#include "command.h"
#include "output.h"

static seepient_error *undo(cli_call *call)
{
    seepient_value *report;
    seepient_error *error;
    if (seepient_undo(call->options, call->operands[0], &report, &error) != SEEPIENT_OK)
        return error;
    if (call->flags[FLAG_JSON]) {
        put_json_line(report);
    } else {
        put_line(stdout, "Undid run ", string_at(report, "runId"), ":");
        FOR_EACH (file, seepient_value_get(report, "files"))
            put_line(stdout, "  ", seepient_value_string(file), "");
    }
    seepient_value_free(report);
    return NULL;
}

const cli_command undo_command = {
    .name = "undo",
    .operands = "[RUN]",
    .flags = TAKES(CWD) | TAKES(JSON),
    .summary = "Restore the files that a run changed",
    .details = "Without RUN it takes the workspace's latest. If one of the files has been edited\n"
               "since, none is touched.",
    .run = undo,
};
