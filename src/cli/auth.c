/* seepient auth */
#include "command.h"
#include "input.h"
#include "output.h"

static seepient_error *log_in(cli_call *call)
{
    char *key;
    seepient_error *error = input_read_key("Key (not shown): ", &key);
    if (!error && !*key)
        error = usage_error(call, "There was no key on standard input.");
    if (!error)
        seepient_credential_set(call->options, call->operands[0], key, &error);
    if (!error)
        put_line(stdout, "Stored the key ", call->operands[0], ".");
    free(key);
    return error;
}

static seepient_error *log_out(cli_call *call)
{
    seepient_error *error;
    if (seepient_credential_remove(call->options, call->operands[0], &error) != SEEPIENT_OK)
        return error;
    put_line(stdout, "Removed the key ", call->operands[0], ".");
    return NULL;
}

static void put_ids(const seepient_value *ids)
{
    FOR_EACH (id, ids)
        put_line(stdout, "", seepient_value_string(id), "");
}

static seepient_error *list_keys(cli_call *call)
{
    seepient_value *ids;
    seepient_error *error;
    seepient_credential_list(call->options, &ids, &error);
    put_list(ids, call->flags[FLAG_JSON], put_ids, "No keys are stored.");
    return error;
}

const cli_command auth_login_command = {
    .name = "auth login",
    .operands = "ID",
    .summary = "Store a key",
    .details = "The key is read from standard input, so that it stays out of the shell's history.\n"
               "An account uses it with \"credential\": {\"kind\": \"seepient\", \"id\": \"ID\"}.",
    .saves = true,
    .run = log_in,
};

const cli_command auth_logout_command = {
    .name = "auth logout",
    .operands = "ID",
    .summary = "Remove a stored key",
    .run = log_out,
};

const cli_command auth_list_command = {
    .name = "auth list",
    .flags = TAKES(JSON),
    .summary = "List the ids of the stored keys",
    .run = list_keys,
};
