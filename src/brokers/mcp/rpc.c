#include "base/json_write.h"
#include "brokers/mcp/server.h"

#include <stdio.h>

enum { FLOOD_WINDOW_MS = 10 * 1000, LEAST_COST = 512, LONGEST_REQUEST_MS = 60 * 60 * 1000 };
#define FLOOD_SIZE (32 * SP_MIB)

/* A message, or a transport's word that a request will get no answer. */
typedef struct {
    sp_link link;
    int64_t origin;
    sp_json *message;
    size_t size;
    sp_error *error;
    int http_status;
    bool may_have_run;
} arrival;

void sp_mcp_lose(sp_mcp_server *server, sp_error *error)
{
    if (server->rpc.loss)
        sp_error_free(error);
    else
        server->rpc.loss = error;
    sp_loop_defer(server->io->loop, &server->progress);
}

static void enqueue(sp_mcp_server *server, arrival item)
{
    arrival *copy = malloc(sizeof *copy);
    if (!copy) {
        sp_json_free(item.message);
        sp_error_free(item.error);
        sp_mcp_lose(server, sp_error_no_memory());
        return;
    }
    *copy = item;
    sp_list_append(&server->rpc.inbox, &copy->link);
    sp_loop_defer(server->io->loop, &server->progress);
}

static void free_arrival(arrival *item)
{
    sp_json_free(item->message);
    sp_error_free(item->error);
    free(item);
}

void sp_mcp_overhear(sp_mcp_server *server, size_t size)
{
    sp_mcp_rpc *rpc = &server->rpc;
    int64_t now = sp_loop_now(server->io->loop);
    if (now - rpc->chatter_since > FLOOD_WINDOW_MS) {
        rpc->chatter_since = now;
        rpc->chatter = 0;
    }
    rpc->chatter += SP_MAX(size, LEAST_COST);
    if (rpc->chatter > FLOOD_SIZE && !rpc->loss)
        sp_mcp_lose(server, sp_error_new(SEEPIENT_LIMIT_EXCEEDED,
                                         "it flooded its output with what answers no request"));
}

void sp_mcp_receive(sp_mcp_server *server, int64_t origin, sp_text text)
{
    sp_json *message = NULL;
    sp_error *error = NULL;
    if (server->rpc.loss)
        return;
    if (memchr(text.data, '{', text.length) && !(error = sp_json_parse_lenient(text, &message)))
        error = sp_json_keep_numbers(message, text);
    if (!error && sp_json_get(message, "jsonrpc")) {
        enqueue(server, (arrival){.origin = origin, .message = message, .size = text.length});
        return;
    }
    sp_json_free(message);
    sp_mcp_overhear(server, text.length);
    /* A line that was cut could keep half of a secret from the redactor. */
    if (text.length >= sizeof server->rpc.noise)
        snprintf(server->rpc.noise, sizeof server->rpc.noise, "a line of %zu bytes", text.length);
    else if (text.length)
        snprintf(server->rpc.noise, sizeof server->rpc.noise, "%.*s", (int)text.length, text.data);
    /* An answer that is past a limit must not leave its call to wait for the timeout. */
    bool is_too_much = error && error->status == SEEPIENT_LIMIT_EXCEEDED &&
                       memmem(text.data, text.length, "\"jsonrpc\"", strlen("\"jsonrpc\""));
    if (is_too_much || (error && error->status == SEEPIENT_NO_MEMORY))
        sp_mcp_lose(server, sp_error_wrap(error, error->status, "its message cannot be read"));
    else
        sp_error_free(error);
}

void sp_mcp_receive_lines(sp_mcp_server *server, sp_buf *open, sp_text bytes)
{
    for (const char *end; (end = memchr(bytes.data, '\n', bytes.length));) {
        sp_text line = {bytes.data, (size_t)(end - bytes.data)};
        bytes = (sp_text){end + 1, bytes.length - line.length - 1};
        if (open->length) {
            sp_buf_add_text(open, line);
            line = sp_buf_text(open);
        }
        if (open->failed || line.length > SP_MCP_MAX_MESSAGE)
            break;
        sp_mcp_receive(server, 0, line);
        sp_buf_free(open);
    }
    sp_buf_add_text(open, bytes);
    if (open->failed)
        sp_mcp_lose(server, sp_error_no_memory());
    else if (open->length > SP_MCP_MAX_MESSAGE)
        sp_mcp_lose(server,
                    sp_error_new(SEEPIENT_LIMIT_EXCEEDED, "it sent a message of more than %zu MiB",
                                 SP_MCP_MAX_MESSAGE / SP_MIB));
}

void sp_mcp_give_up(sp_mcp_server *server, int64_t id, int http_status, bool may_have_run,
                    sp_error *error)
{
    enqueue(server, (arrival){.origin = id,
                              .error = error,
                              .http_status = http_status,
                              .may_have_run = may_have_run});
}

static void begin_message(sp_buf *out, const char *method)
{
    sp_put_object(out, NULL);
    sp_put_string(out, "jsonrpc", "2.0");
    if (method)
        sp_put_string(out, "method", method);
}

static void send_message(sp_mcp_server *server, sp_mcp_request *request, sp_buf *message)
{
    sp_end_object(message);
    sp_error *error = sp_error_if_failed(message->failed);
    if (!error && server->rpc.connection)
        error = server->rpc.transport->send(server, request, message);
    sp_buf_free(message);
    if (error)
        sp_mcp_lose(server, error);
}

void sp_mcp_notify(sp_mcp_server *server, const char *method)
{
    sp_buf message = {0};
    begin_message(&message, method);
    send_message(server, NULL, &message);
}

static void reply(sp_mcp_server *server, const sp_json *id, const char *key, sp_text value)
{
    sp_buf message = {0};
    begin_message(&message, NULL);
    sp_put_json(&message, "id", id);
    sp_put_raw(&message, key, value);
    send_message(server, NULL, &message);
}

void sp_mcp_reply(sp_mcp_server *server, const sp_json *id, sp_text result)
{
    reply(server, id, "result", result);
}

static void close_request(sp_mcp_request *request, bool is_answered)
{
    sp_mcp_server *server = request->server;
    request->may_have_run =
        server->rpc.connection && server->rpc.transport->forget(server, request->id, is_answered);
    sp_list_remove(&server->rpc.requests, &request->link);
    sp_timer_free(request->timer);
    request->timer = NULL;
    request->server = NULL;
}

void sp_mcp_cancel(sp_mcp_request *request)
{
    sp_mcp_server *server = request->server;
    if (!server)
        return;
    close_request(request, false);
    /* With no session, closing the response says it. */
    if (server->state != SP_MCP_UP || (server->is_stateless && server->target.url.url))
        return;
    sp_buf message = {0};
    begin_message(&message, "notifications/cancelled");
    sp_put_object(&message, "params");
    sp_put_integer(&message, "requestId", request->id);
    sp_end_object(&message);
    send_message(server, NULL, &message);
}

static void on_timeout(void *context)
{
    sp_mcp_request *request = context;
    sp_mcp_server *server = request->server;
    sp_buf text = {0};
    sp_buf_format(&text, "it gave no answer to %s in %lld ms", request->method,
                  (long long)(sp_loop_now(server->io->loop) - request->asked_at));
    if (*server->rpc.noise)
        sp_buf_format(&text, ", but wrote what is not MCP (%s)", server->rpc.noise);
    sp_buf_format(&text, "; raise its %s if it is only slow",
                  request->on_progress ? "timeoutMs" : "startTimeoutMs");
    sp_mcp_cancel(request);
    request->timed_out = true;
    request->done(request, NULL, sp_error_from_buf(SEEPIENT_LIMIT_EXCEEDED, &text));
}

void sp_mcp_set_patience(sp_mcp_request *request, bool is_running)
{
    if (!request->timer)
        return;
    int64_t left = request->asked_at + LONGEST_REQUEST_MS - sp_loop_now(request->server->io->loop);
    sp_timer_start(request->timer,
                   SP_MAX(is_running ? SP_MIN(request->timeout_ms, left) : left, 1));
}

static void put_meta(sp_buf *out, const sp_mcp_server *server, const sp_mcp_request *request)
{
    sp_put_object(out, "_meta");
    if (request->on_progress)
        sp_put_integer(out, "progressToken", request->id);
    if (server->is_stateless) {
        sp_put_string(out, "io.modelcontextprotocol/protocolVersion", server->version);
        sp_mcp_put_client(out, server, "io.modelcontextprotocol/clientInfo",
                          "io.modelcontextprotocol/clientCapabilities");
    }
    sp_end_object(out);
}

void sp_mcp_ask(sp_mcp_server *server, sp_mcp_request *request, sp_text params)
{
    request->server = server;
    request->id = ++server->rpc.last_id;
    request->asked_at = sp_loop_now(server->io->loop);
    request->code = request->http_status = 0;
    request->timed_out = false;
    request->timer =
        request->timeout_ms ? sp_timer_new(server->io->loop, on_timeout, request) : NULL;
    sp_list_append(&server->rpc.requests, &request->link);
    sp_mcp_set_patience(request, true);

    sp_buf message = {.failed = (request->timeout_ms && !request->timer) || !params.length};
    begin_message(&message, request->method);
    sp_put_integer(&message, "id", request->id);
    sp_put_raw(&message, "params", params);
    if (server->is_stateless || request->on_progress)
        put_meta(&message, server, request);
    sp_end_object(&message);
    send_message(server, request, &message);
}

static sp_mcp_request *find_request(const sp_mcp_server *server, int64_t id)
{
    SP_LIST_EACH (link, &server->rpc.requests)
        if (SP_OWNER(link, sp_mcp_request, link)->id == id)
            return SP_OWNER(link, sp_mcp_request, link);
    return NULL;
}

static void take_answer(sp_mcp_request *request, arrival *item)
{
    sp_json *answer = item->message;
    const sp_json *fault = sp_json_get(answer, "error");
    request->server->rpc.chatter = 0;
    close_request(request, true);
    if (sp_json_type(sp_json_get(answer, "result")) == SEEPIENT_TYPE_OBJECT) {
        item->message = NULL;
        request->done(request, answer, NULL);
        return;
    }
    const char *message = sp_json_get_string(fault, "message");
    request->code = sp_json_get_integer(fault, "code");
    request->may_have_run = !fault;
    request->is_stateless_offered =
        sp_json_lists(sp_json_pointer(fault, "/data/supported"), SP_MCP_STATELESS);
    request->done(request, NULL,
                  sp_error_new(SEEPIENT_TOOL_FAILED, "%s (error %lld)",
                               message ? message : "its answer has no result",
                               (long long)request->code));
}

/* Over stdio a question does not say which call it is about. It must not reach another run. */
static bool pass_on_question(const sp_mcp_server *server, const arrival *item)
{
    sp_mcp_request *asker = find_request(server, item->origin);
    if (asker)
        return asker->on_question && asker->on_question(asker, item->message);
    SP_LIST_EACH (link, &server->rpc.requests) {
        sp_mcp_request *request = SP_OWNER(link, sp_mcp_request, link);
        if (request->on_question && asker && asker->channel != request->channel)
            return false;
        asker = request->on_question ? request : asker;
    }
    SP_LIST_EACH (link, &server->rpc.requests) {
        sp_mcp_request *request = SP_OWNER(link, sp_mcp_request, link);
        if (request->on_question && request->on_question(request, item->message))
            return true;
    }
    return false;
}

static void take_request(sp_mcp_server *server, const arrival *item, const char *method)
{
    const sp_json *id = sp_json_get(item->message, "id");
    if (sp_equal(method, "ping"))
        sp_mcp_reply(server, id, sp_text_of("{}"));
    else if (!sp_equal(method, "elicitation/create") || !server->target.elicits)
        reply(server, id, "error",
              sp_text_of("{\"code\":-32601,\"message\":\"Method not found\"}"));
    else if (!pass_on_question(server, item))
        sp_mcp_reply(server, id, sp_text_of("{\"action\":\"cancel\"}"));
}

static void take_notification(sp_mcp_server *server, const char *method, const sp_json *params)
{
    sp_mcp_request *request = find_request(server, sp_json_get_integer(params, "progressToken"));
    if (sp_equal(method, "notifications/tools/list_changed"))
        server->changes++;
    else if (sp_equal(method, "notifications/progress") && request && request->on_progress)
        request->on_progress(request, params);
}

static void take(sp_mcp_server *server, arrival *item)
{
    const char *method = sp_json_get_string(item->message, "method");
    const sp_json *id = sp_json_get(item->message, "id");
    int64_t number = item->origin;
    if (sp_json_is_set(id))
        sp_json_to_integer(id, &number);
    sp_mcp_request *request = method ? NULL : find_request(server, number);
    if (item->message && !request)
        sp_mcp_overhear(server, item->size);

    if (method && id) {
        take_request(server, item, method);
    } else if (method) {
        take_notification(server, method, sp_json_get(item->message, "params"));
    } else if (request && item->message) {
        take_answer(request, item);
    } else if (request) {
        sp_error *error = item->error;
        item->error = NULL;
        close_request(request, false);
        request->http_status = item->http_status;
        request->may_have_run = item->may_have_run;
        request->done(request, NULL, error);
    }
}

void sp_mcp_read_inbox(sp_mcp_server *server)
{
    for (sp_link *link; (link = sp_list_shift(&server->rpc.inbox));) {
        take(server, SP_OWNER(link, arrival, link));
        free_arrival(SP_OWNER(link, arrival, link));
    }
}

void sp_mcp_drop_requests(sp_mcp_server *server, const sp_error *error)
{
    sp_mcp_rpc *rpc = &server->rpc;
    while (rpc->requests.first) {
        sp_mcp_request *request = SP_OWNER(rpc->requests.first, sp_mcp_request, link);
        close_request(request, false);
        request->done(request, NULL, sp_error_new(error->status, "%s", error->message));
    }
    for (sp_link *link; (link = sp_list_shift(&rpc->inbox));)
        free_arrival(SP_OWNER(link, arrival, link));
    sp_error_free(rpc->loss);
    rpc->loss = NULL;
    rpc->chatter = 0;
    *rpc->noise = '\0';
}
