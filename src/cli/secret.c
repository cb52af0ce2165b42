/* seepient secret */
#include "input.h"
#include "output.h"
#include "tool.h"

static bool is_stored(const seepient_value *secret)
{
    return seepient_value_bool(seepient_value_get(secret, "stored"));
}

void tell_missing_secrets(const cli_call *call, const char *pattern)
{
    enum { MOST_TOLD = 10 };
    const char *told[MOST_TOLD];
    size_t count = 0;
    seepient_value *secrets;
    seepient_tool_secret_list(call->options, pattern, &secrets, NULL);
    FOR_EACH (secret, secrets) {
        const char *name = string_at(secret, "name");
        size_t i = 0;
        while (i < count && !same(told[i], name))
            i++;
        if (is_stored(secret) || i < count || count == MOST_TOLD)
            continue;
        told[count++] = name;
        const char *quote = strchr(pattern, '*') ? "'" : "";
        fprintf(stderr, "A secret is not stored yet: seepient secret set --tool %s%s%s ", quote,
                pattern, quote);
        put_safe(stderr, name);
        fputc('\n', stderr);
    }
    seepient_value_free(secrets);
}

static seepient_error *need_tool(cli_call *call)
{
    return call->flags[FLAG_OWNER] ? NULL : usage_error(call, "This command needs --tool SLUG.");
}

static seepient_error *set(cli_call *call)
{
    char *value = NULL;
    seepient_value *slugs = NULL;
    seepient_error *error = need_tool(call);
    if (!error)
        error = input_read_key("Secret (not shown): ", &value);
    if (!error && !*value)
        error = usage_error(call, "There was no secret on standard input.");
    if (!error)
        seepient_tool_secret_set(call->options, call->flags[FLAG_OWNER], call->operands[0], value,
                                 &slugs, &error);
    tell_changed("Stored the secret for", slugs);
    free(value);
    return error;
}

static seepient_error *remove_secret(cli_call *call)
{
    seepient_value *slugs = NULL;
    seepient_error *error = need_tool(call);
    if (!error)
        seepient_tool_secret_remove(call->options, call->flags[FLAG_OWNER], call->operands[0],
                                    &slugs, &error);
    tell_changed("Removed the secret from", slugs);
    return error;
}

static void put_secrets(const seepient_value *secrets)
{
    size_t tool_width = column_width(secrets, "tool", "TOOL"),
           name_width = column_width(secrets, "name", "NAME");
    put_cell("TOOL", tool_width);
    put_cell("NAME", name_width);
    puts("STATE");
    FOR_EACH (secret, secrets) {
        put_cell(string_at(secret, "tool"), tool_width);
        put_cell(string_at(secret, "name"), name_width);
        puts(is_stored(secret) ? "stored" : "missing");
    }
}

static seepient_error *list(cli_call *call)
{
    seepient_value *secrets;
    seepient_error *error;
    seepient_tool_secret_list(call->options, call->flags[FLAG_OWNER], &secrets, &error);
    put_list(secrets, call->flags[FLAG_JSON], put_secrets, "No secrets are stored or required.");
    return error;
}

const cli_command secret_set_command = {
    .name = "secret set",
    .operands = "NAME",
    .flags = TAKES(OWNER),
    .summary = "Store a secret for one tool",
    .details =
        "The value is read from standard input, so that it stays out of the shell's history.",
    .saves = true,
    .run = set,
};

const cli_command secret_list_command = {
    .name = "secret list",
    .flags = TAKES(OWNER) | TAKES(JSON),
    .summary = "List the names of tools' secrets, stored and missing",
    .run = list,
};

const cli_command secret_remove_command = {
    .name = "secret remove",
    .operands = "NAME",
    .flags = TAKES(OWNER),
    .summary = "Remove a tool's secret",
    .run = remove_secret,
};
