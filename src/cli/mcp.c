/* seepient mcp list and call. */
#include "command.h"
#include "input.h"
#include "output.h"
#include "signals.h"

enum { SUMMARY_WIDTH = 70 };

static void put_server(const seepient_value *server)
{
    const seepient_value *tools = seepient_value_get(server, "tools");
    const char *failure = string_at(server, "error");
    put_safe(stdout, string_at(server, "name"));
    put_line(stdout, failure ? " failed: " : " speaks ",
             failure ? failure : string_at(server, "protocolVersion"), "");
    size_t width = column_width(tools, "name", "");
    FOR_EACH (tool, tools) {
        fputs("  ", stdout);
        put_cell(string_at(tool, "name"), width);
        put_cell(string_at(tool, "risk"), strlen("safe"));
        put_brief(stdout, string_at(tool, "description"), SUMMARY_WIDTH);
        putchar('\n');
    }
    FOR_EACH (warning, seepient_value_get(server, "warnings"))
        put_line(stdout, "  Warning: ", seepient_value_string(warning), "");
}

seepient_error *mcp_prepare(cli_call *call)
{
    if (!call->flags[FLAG_MCP] && !seepient_value_get(call->file, "mcpServers"))
        return usage_error(call,
                           "Give the servers with --mcp FILE, or as mcpServers in --options.");
    signals_cancel(call->options);
    return NULL;
}

static seepient_error *list(cli_call *call)
{
    seepient_value *servers;
    seepient_error *error = mcp_prepare(call);
    if (error || seepient_mcp_list(call->options, &servers, &error) != SEEPIENT_OK)
        return error;
    int failures = 0;
    FOR_EACH (server, servers) {
        failures += string_at(server, "error") != NULL;
        if (!call->flags[FLAG_JSON])
            put_server(server);
    }
    if (call->flags[FLAG_JSON])
        put_json_line(servers);
    seepient_value_free(servers);
    return failures ? error_format(SEEPIENT_TOOL_FAILED, "%d of the servers failed.", failures)
                    : NULL;
}

static void put_lines(const char *text)
{
    char *copy = text_format("%s", text);
    for (char *rest = copy; rest && *rest; putchar('\n'))
        put_safe(stdout, strsep(&rest, "\n"));
    free(copy);
}

static seepient_error *call_tool(cli_call *call)
{
    cli_input piped = {0};
    seepient_value *report = NULL;
    const char *input = call->flags[FLAG_INPUT];
    seepient_error *error = same(input, "-") ? input_read_text("-", MAX_TEXT_MIB, &piped) : NULL;
    if (!error && !(error = mcp_prepare(call)))
        seepient_mcp_call(call->options, call->operands[0], piped.data ? piped.data : input,
                          &report, &error);
    bool succeeded = seepient_value_bool(seepient_value_get(report, "success"));
    if (report && call->flags[FLAG_JSON])
        put_json_line(report);
    else if (succeeded)
        put_lines(string_at(report, "output"));
    if (report && !succeeded)
        error = error_format(SEEPIENT_TOOL_FAILED, "%s", string_at(report, "output"));
    seepient_value_free(report);
    free(piped.data);
    return error;
}

const cli_command mcp_list_command = {
    .name = "mcp list",
    .flags = TAKES(MCP) | TAKES(CWD) | TAKES(JSON),
    .summary = "Start the MCP servers, and list their tools",
    .run = list,
};

const cli_command mcp_call_command = {
    .name = "mcp call",
    .operands = "SERVER__TOOL",
    .flags = TAKES(MCP) | TAKES(INPUT) | TAKES(CWD) | TAKES(JSON),
    .summary = "Call an MCP server's tool, with no model",
    .details = "It asks for no approval, and is audited. It prints what a model would read.",
    .run = call_tool,
};
