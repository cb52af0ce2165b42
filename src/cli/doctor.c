/* seepient doctor */
#include "command.h"
#include "output.h"

static void put_check(const seepient_value *check)
{
    const char *remedy = string_at(check, "remedy");
    bool ok = seepient_value_bool(seepient_value_get(check, "ok"));
    put_styled(stdout, ok ? STYLE_GREEN : STYLE_RED, ok ? "yes  " : "no   ");
    put_cell(string_at(check, "name"), 8);
    put_safe(stdout, string_at(check, "detail"));
    if (remedy) {
        printf("\n%15s", "");
        put_safe(stdout, remedy);
    }
    putchar('\n');
}

static seepient_error *doctor(cli_call *call)
{
    seepient_value *report;
    seepient_error *error;
    if (seepient_doctor(call->options, &report, &error) != SEEPIENT_OK)
        return error;
    if (call->flags[FLAG_JSON]) {
        put_json_line(report);
    } else {
        const char *level = string_at(report, "sandbox");
        FOR_EACH (check, seepient_value_get(report, "checks"))
            put_check(check);
        if (level)
            printf("\nCommands run at the level \"%s\".\n", level);
        else
            puts("\nCommands are refused, since there is no sandbox.");
    }
    seepient_value_free(report);
    return NULL;
}

const cli_command doctor_command = {
    .name = "doctor",
    .flags = TAKES(CWD) | TAKES(JSON),
    .summary = "Say which sandboxes and engines work here, and how to get the rest",
    .details = "It runs `true` at each level in the workspace, and changes nothing there.",
    .run = doctor,
};
