/* seepient sessions */
#include "command.h"
#include "input.h"
#include "output.h"

enum { MAX_EXPORT_MIB = 512, TITLE_WIDTH = 60, DETAIL_WIDTH = 160 };

seepient_error *sessions_open(cli_call *call, const char *id, seepient_agent **agent)
{
    seepient_error *error = set_option(call, "sessionId", text_quote(id));
    *agent = NULL;
    if (!error)
        seepient_create(call->options, agent, &error);
    return error;
}

static void put_sessions(const seepient_value *sessions)
{
    size_t width = column_width(sessions, "id", "ID");
    put_cell("ID", width);
    puts("UPDATED            MESSAGES  TITLE");
    FOR_EACH (session, sessions) {
        put_cell(string_at(session, "id"), width);
        printf("%-17s  %-8lld  ", minute_of(integer_at(session, "updatedAt")).text,
               integer_at(session, "messages"));
        fputs(seepient_value_get(session, "suspended") ? "[suspended] " : "", stdout);
        put_brief(stdout, string_at(session, "title"), TITLE_WIDTH);
        putchar('\n');
    }
}

static seepient_error *list_sessions(cli_call *call)
{
    seepient_value *sessions;
    seepient_error *error;
    seepient_session_list(call->options, 0, INT32_MAX, &sessions, &error);
    put_list(sessions, call->flags[FLAG_JSON], put_sessions,
             "There are no sessions. `seepient chat` starts one.");
    return error;
}

static void put_detail(const char *mark, const seepient_value *item, const char *detail)
{
    printf("  %s ", mark);
    put_brief(stdout, string_at(item, "name"), TITLE_WIDTH);
    putchar(' ');
    put_brief(stdout, detail, DETAIL_WIDTH);
    putchar('\n');
}

static void put_message(const seepient_value *message)
{
    const char *role = string_at(message, "role"), *content = string_at(message, "content");
    if (same(role, "tool")) {
        put_detail(seepient_value_bool(seepient_value_get(message, "success")) ? "✓" : "✗", message,
                   content);
        return;
    }
    put_styled(stdout, STYLE_BOLD, same(role, "user") ? "user" : "assistant");
    putchar('\n');
    FOR_EACH (image, seepient_value_get(message, "images"))
        puts("  [an image]");
    put_indented(content);
    FOR_EACH (call, seepient_value_get(message, "toolCalls")) {
        char *arguments = must(seepient_value_to_json(seepient_value_get(call, "arguments")));
        put_detail("→", call, arguments);
        seepient_string_free(arguments);
    }
}

static seepient_error *read_session(const cli_call *call,
                                    seepient_status (*read)(seepient_agent *, seepient_value **,
                                                            seepient_error **),
                                    seepient_value **value)
{
    seepient_agent *agent;
    seepient_error *error;
    *value = NULL;
    if (seepient_session_resume(call->options, call->operands[0], &agent, &error) == SEEPIENT_OK)
        read(agent, value, &error);
    seepient_agent_free(agent);
    return error;
}

static seepient_error *show_session(cli_call *call)
{
    seepient_value *history;
    seepient_error *error = read_session(call, seepient_agent_history, &history);
    if (!error && call->flags[FLAG_JSON])
        put_json_line(history);
    else
        FOR_EACH (message, seepient_value_get(history, "messages"))
            put_message(message);
    seepient_value_free(history);
    return error;
}

static seepient_error *export_session(cli_call *call)
{
    seepient_value *saved;
    seepient_error *error = read_session(call, seepient_agent_export, &saved);
    if (!error)
        put_json_line(saved);
    seepient_value_free(saved);
    return error;
}

static seepient_error *import_session(cli_call *call)
{
    const char *path = call->operands[1];
    seepient_agent *agent = NULL;
    cli_input file;
    seepient_error *error = input_read_text(path, MAX_EXPORT_MIB, &file);
    if (!error)
        error = sessions_open(call, call->operands[0], &agent);
    if (!error && seepient_agent_import(agent, file.data, file.length, &error) != SEEPIENT_OK)
        error = error_about(path, error);
    if (!error)
        puts("Imported the session.");
    seepient_agent_free(agent);
    free(file.data);
    return error;
}

static seepient_error *delete_session(cli_call *call)
{
    seepient_error *error;
    if (seepient_session_delete(call->options, call->operands[0], &error) == SEEPIENT_OK)
        puts("Deleted the session.");
    return error;
}

const cli_command sessions_list_command = {
    .name = "sessions list",
    .flags = TAKES(JSON),
    .summary = "List the conversations that are kept, the latest first",
    .run = list_sessions,
};

const cli_command sessions_show_command = {
    .name = "sessions show",
    .operands = "ID",
    .flags = TAKES(JSON),
    .summary = "Print a session's messages",
    .run = show_session,
};

const cli_command sessions_export_command = {
    .name = "sessions export",
    .operands = "ID",
    .summary = "Print all of a session as JSON that can be imported",
    .run = export_session,
};

const cli_command sessions_import_command = {
    .name = "sessions import",
    .operands = "ID FILE",
    .summary = "Make a session from an export",
    .saves = true,
    .run = import_session,
};

const cli_command sessions_delete_command = {
    .name = "sessions delete",
    .operands = "ID",
    .summary = "Delete a session",
    .run = delete_session,
};
