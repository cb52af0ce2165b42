/* seepient grants */
#include "command.h"
#include "output.h"

static void put_expiry(long long milliseconds)
{
    put_cell(milliseconds ? minute_of(milliseconds).text : "never", 17);
}

static void put_grants(const seepient_value *grants)
{
    static const char *const columns[][2] = {
        {"id", "ID"}, {"kind", "KIND"}, {"access", "ACCESS"}, {"tool", "TOOL"}};
    enum { COUNT = sizeof columns / sizeof *columns };
    size_t widths[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        widths[i] = column_width(grants, columns[i][0], columns[i][1]);
        put_cell(columns[i][1], widths[i]);
    }
    puts("EXPIRES            TARGET");
    FOR_EACH (grant, grants) {
        for (size_t i = 0; i < COUNT; i++)
            put_cell(string_at(grant, columns[i][0]), widths[i]);
        put_expiry(integer_at(grant, "expiresAt"));
        puts(put_safe(stdout, string_at(grant, "target")) ? "" : "-");
    }
}

static seepient_error *list_grants(cli_call *call)
{
    seepient_value *grants;
    seepient_error *error;
    seepient_grant_list(call->options, &grants, &error);
    put_list(grants, call->flags[FLAG_JSON], put_grants, "This workspace has no grants.");
    return error;
}

static seepient_error *revoke_grant(cli_call *call)
{
    seepient_error *error;
    if (seepient_grant_revoke(call->options, call->operands[0], &error) == SEEPIENT_OK)
        puts("Revoked the grant.");
    return error;
}

const cli_command grants_list_command = {
    .name = "grants list",
    .flags = TAKES(CWD) | TAKES(JSON),
    .summary = "List what was allowed for this project",
    .run = list_grants,
};

const cli_command grants_revoke_command = {
    .name = "grants revoke",
    .operands = "ID",
    .flags = TAKES(CWD),
    .summary = "Take a grant back",
    .run = revoke_grant,
};
