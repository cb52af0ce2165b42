/*
 * Input: all that a server writes to its standard output; then a WWW-Authenticate header or a URL.
 * The client greets it, lists its tools and calls the first, over a transport that only records.
 */
#include "fuzz.h"

#include "brokers/mcp/mirror.h"
#include "brokers/mcp/oauth/oauth.h"
#include "brokers/mcp/server.h"
#include "tools/mcp/mcp.h"

enum { PATIENCE_MS = 60 * 60 * 1000 };

static struct {
    sp_mcp_server *server;
    sp_buf line;
    sp_buf record; /* of all that the client sent and concluded */
    sp_mcp_request call;
} talk;

static sp_error *open_connection(sp_mcp_server *server)
{
    server->rpc.connection = &talk;
    return NULL;
}

static sp_error *send_message(sp_mcp_server *server, sp_mcp_request *request, sp_buf *message)
{
    (void)server, (void)request;
    CHECK(!strpbrk(message->data, "\r\n"), message->data);
    fuzz_check_json(sp_buf_text(message));
    sp_buf_add_text(&talk.record, sp_buf_text(message));
    return NULL;
}

static bool forget(sp_mcp_server *server, int64_t id, bool is_answered)
{
    (void)server, (void)id;
    return is_answered;
}

static void close_connection(sp_mcp_server *server)
{
    server->rpc.connection = NULL;
}

static const sp_mcp_transport recorder = {open_connection, send_message, forget,
                                          .close = close_connection};

static bool note(sp_error *error)
{
    sp_buf_add(&talk.record, error ? error->message : "ok");
    return fuzz_accepts(error);
}

static void on_answer(sp_mcp_request *request, sp_json *answer, sp_error *error)
{
    static const char *const methods[] = {"tools/call",     "resources/read",
                                          "resources/list", "resources/templates/list",
                                          "prompts/get",    "prompts/list"};
    (void)request;
    note(error);
    for (size_t i = 0; answer && i < SP_COUNT(methods); i++) {
        sp_call call = {.arena = &fuzz_arena, .result = sp_message_new(SP_ROLE_TOOL)};
        sp_message_add(call.result, SP_PART_RESULT);
        sp_mcp_word_result(&call, methods[i], sp_json_get(answer, "result"));
        sp_buf_add_text(&talk.record, sp_buf_text(&call.result->parts[0].text));
        sp_message_free(call.result);
    }
    sp_json_free(answer);
}

static void on_progress(sp_mcp_request *request, const sp_json *params)
{
    (void)request;
    sp_put_json(&talk.record, NULL, params);
}

static bool on_question(sp_mcp_request *request, const sp_json *message)
{
    on_progress(request, message);
    return false;
}

/* Every provider must take its name and schema, and HTTP its headers. */
static void check_tool(const sp_tool *tool)
{
    const char *name = tool->spec.name;
    CHECK(strlen(name) <= 64 && !name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_-"
                                                   "ABCDEFGHIJKLMNOPQRSTUVWXYZ")],
          name);
    sp_buf_add(&talk.record, name);
    fuzz_check_json(fuzz_canonical(tool->spec.parameters));
    const sp_json *example = sp_json_get(sp_mcp_tool_definition(tool), "example");
    sp_strings lines = sp_mcp_mirror_arguments(&fuzz_arena, tool->spec.parameters, example);
    for (size_t i = 0; i < lines.count; i++)
        CHECK(!strpbrk(lines.items[i], "\r\n"), lines.items[i]);
    fuzz_call(tool, example ? fuzz_canonical(example) : sp_text_of("{}"), sp_text_of(""));
}

static void on_ready(sp_mcp_waiter *waiter, sp_error *error)
{
    static const sp_mcp_profile profile = {"s", "s__"};
    sp_mcp_tools made;
    (void)waiter;
    if (!note(error))
        return;
    CHECK_WORKS(sp_mcp_tools_make(&fuzz_arena, talk.server, &profile, talk.server->listing, &made));
    for (size_t i = 0; i < made.count; i++)
        check_tool(&made.tools[i]);
    talk.call = (sp_mcp_request){"tools/call", .done = on_answer, on_progress, on_question};
    sp_mcp_ask(talk.server, &talk.call, sp_text_of("{"));
}

static bool feed(void *server, sp_text piece)
{
    sp_mcp_receive_lines(server, &talk.line, piece);
    return true;
}

static sp_text converse(sp_text output, bool in_pieces)
{
    static const char *secret = "the-secret";
    sp_io io = {0};
    CHECK_WORKS(sp_loop_new(&io.loop));
    sp_mcp_server server = {
        .io = &io,
        .target = {.elicits = true, .start_timeout_ms = PATIENCE_MS, .secrets = {&secret, 1}},
        .progress.run = sp_mcp_make_progress,
        .rpc.transport = &recorder};
    sp_mcp_waiter waiter = {.ready = on_ready};
    talk.server = &server;
    sp_mcp_wait(&server, &waiter);
    sp_mcp_start(&server);
    fuzz_feed(output, in_pieces, feed, &server);
    feed(&server, sp_text_of("\n"));
    sp_mcp_read_inbox(&server);

    sp_buf_add(&talk.record, server.rpc.noise);
    sp_mcp_fail(&server, sp_error_new(SEEPIENT_CLOSED, "it was stopped"));
    CHECK(!server.rpc.requests.first && !waiter.server && !server.lister, "");
    sp_loop_undefer(io.loop, &server.progress);
    sp_loop_free(io.loop);
    sp_mcp_listing_release(server.listing);
    sp_error_free(server.failure);
    sp_buf_free(&talk.line);
    talk.server = NULL;
    return fuzz_keep(&talk.record);
}

static void check_oauth_syntax(const char *text)
{
    sp_buf scopes = {0};
    sp_scopes_add(&scopes, sp_challenge_get(&fuzz_arena, text, "scope"));
    sp_buf_free(&scopes);
    sp_query_get(&fuzz_arena, text, "code");

    sp_buf url = {0};
    sp_buf_add(&url, "x:?a=b");
    sp_query_add(&url, "code", text);
    CHECK_SAME(sp_text_of(sp_query_get(&fuzz_arena, fuzz_keep(&url).data, "code")),
               sp_text_of(text));
}

void fuzz_one(sp_text input)
{
    sp_text output = fuzz_section(&input);
    CHECK_SAME(converse(output, false), converse(output, true));
    check_oauth_syntax(fuzz_section(&input).data);
}
