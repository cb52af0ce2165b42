/* seepient tool create, get, list, update and delete */
#include "tool.h"

#include "input.h"
#include "output.h"

void tell_changed(const char *done, seepient_value *slugs)
{
    size_t count = 0;
    FOR_EACH (slug, slugs)
        count++;
    if (count == 1) {
        fputs(done, stdout);
        put_line(stdout, " ", seepient_value_string(seepient_value_first(slugs)), ".");
    } else if (count) {
        printf("%s %zu tools.\n", done, count);
    }
    seepient_value_free(slugs);
}

static void tell_inherited_secrets(const cli_call *call, const char *slug)
{
    seepient_value *secrets;
    seepient_tool_secret_list(call->options, slug, &secrets, NULL);
    FOR_EACH (secret, secrets) {
        if (!seepient_value_bool(seepient_value_get(secret, "stored")))
            continue;
        put_line(stderr, "It has the secret ", string_at(secret, "name"),
                 ", which was stored for its slug before.");
    }
    seepient_value_free(secrets);
}

static seepient_error *save(cli_call *call)
{
    bool is_new = call->command == &tool_create_command;
    cli_input file;
    seepient_value *tool = NULL;
    seepient_error *error = input_read_document(call, call->operands[0], &file);
    if (!error && is_new)
        seepient_tool_create(call->options, file.data, &tool, &error);
    else if (!error)
        seepient_tool_update(call->options, file.data, call->flags[FLAG_KEEP_SECRETS], &tool,
                             &error);
    free(file.data);
    if (error)
        return error;

    const char *slug = string_at(tool, "slug");
    if (call->flags[FLAG_JSON])
        put_json_line(tool);
    else
        printf("%s %s, version %lld.\n", is_new ? "Created" : "Updated", slug,
               integer_at(tool, "version"));
    fflush(stdout);
    if (is_new)
        tell_inherited_secrets(call, slug);
    tell_missing_secrets(call, slug);
    seepient_value_free(tool);
    return NULL;
}

static seepient_error *get(cli_call *call)
{
    seepient_value *tool;
    seepient_error *error;
    if (seepient_tool_get(call->options, call->operands[0], &tool, &error) == SEEPIENT_OK)
        put_json_line(tool);
    seepient_value_free(tool);
    return error;
}

static void put_tools(const seepient_value *tools)
{
    size_t slug_width = column_width(tools, "slug", "SLUG"),
           type_width = column_width(tools, "executionType", "TYPE");
    put_cell("SLUG", slug_width);
    put_cell("TYPE", type_width);
    puts("VERSION  DESCRIPTION");
    FOR_EACH (tool, tools) {
        const char *error = string_at(tool, "error"), *description = string_at(tool, "description");
        char *first_line =
            description ? text_format("%.*s", (int)strcspn(description, "\n"), description) : NULL;
        put_cell(string_at(tool, "slug"), slug_width);
        put_cell(string_at(tool, "executionType"), type_width);
        printf("%-9lld", integer_at(tool, "version"));
        puts((error ? put_safe(stdout, error) : put_brief(stdout, first_line, 60)) ? "" : "-");
        free(first_line);
    }
}

static seepient_error *list(cli_call *call)
{
    seepient_value *tools;
    seepient_error *error;
    seepient_tool_list(call->options, call->operands[0], &tools, &error);
    put_list(tools, call->flags[FLAG_JSON], put_tools,
             call->operands[0] ? "No such tools are stored." : "No tools are stored.");
    return error;
}

static seepient_error *delete_tools(cli_call *call)
{
    seepient_value *slugs;
    seepient_error *error;
    seepient_tool_delete(call->options, call->operands[0], &slugs, &error);
    tell_changed("Deleted", slugs);
    return error;
}

const cli_command tool_create_command = {
    .name = "tool create",
    .operands = "FILE",
    .flags = TAKES(JSON),
    .summary = "Store a tool",
    .details = "FILE is one definition, in JSON or YAML. An agent offers the tool if the option\n"
               "\"tools\" has its slug.",
    .saves = true,
    .run = save,
};

const cli_command tool_get_command = {
    .name = "tool get",
    .operands = "SLUG",
    .summary = "Print a stored tool's definition",
    .run = get,
};

const cli_command tool_list_command = {
    .name = "tool list",
    .operands = "[PATTERN]",
    .flags = TAKES(JSON),
    .summary = "List the stored tools",
    .details = "A pattern is a slug, or the start of slugs and a *, as in 'shop-*'.",
    .run = list,
};

const cli_command tool_update_command = {
    .name = "tool update",
    .operands = "FILE",
    .flags = TAKES(KEEP_SECRETS) | TAKES(JSON),
    .summary = "Replace the stored tool of the same slug",
    .details =
        "If FILE has the \"version\" that `seepient tool get` printed, the update fails rather\n"
        "than overwrite a later one.",
    .saves = true,
    .run = save,
};

const cli_command tool_delete_command = {
    .name = "tool delete",
    .operands = "PATTERN",
    .summary = "Delete stored tools, and their secrets",
    .details = "A pattern is a slug, or the start of slugs and a *, as in 'shop-*'.",
    .run = delete_tools,
};
