/* JSON-RPC with one server, and what a transport must do to carry it. For the loop's thread. */
#ifndef SP_BROKERS_MCP_RPC_H
#define SP_BROKERS_MCP_RPC_H

#include "base/action/mcp.h"
#include "io/channel.h"

#define SP_MCP_MAX_MESSAGE (16 * SP_MIB)

enum { SP_MCP_UNSUPPORTED_VERSION = -32022 };

/* Embed one, zero it, set the first group, and find the owner with SP_OWNER. */
typedef struct sp_mcp_request {
    const char *method;
    const char *subject; /* the name or URI that HTTP repeats in a header, or NULL */
    sp_strings headers;  /* more lines for HTTP */
    sp_channel *channel; /* of the run that asks, or NULL */
    int64_t timeout_ms;  /* of silence about it; 0 is no limit */
    /* Called once, never from within sp_mcp_ask(). Takes the answer, which has a `result`, or else
     * the error. */
    void (*done)(struct sp_mcp_request *request, sp_json *answer, sp_error *error);
    /* Either may be NULL. The second gets an elicitation/create, and is false if it is busy. */
    void (*on_progress)(struct sp_mcp_request *request, const sp_json *params);
    bool (*on_question)(struct sp_mcp_request *request, const sp_json *message);

    /* How it failed. With none of these, it was lost with the connection. */
    int64_t code;    /* of the server's JSON-RPC error */
    int http_status; /* of a response with no answer in it */
    bool timed_out;
    bool is_stateless_offered; /* among the revisions that the error names */
    bool may_have_run;         /* it was sent, and the server has not said that it turned it away */

    sp_mcp_server *server; /* while it is open */
    int64_t id, asked_at;
    sp_timer *timer;
    sp_link link;
} sp_mcp_request;

/* None of these calls back from within, except by the three functions for transports below. */
typedef struct {
    sp_error *(*open)(sp_mcp_server *server);
    /* Takes the message. `request` is NULL for a notification or a reply. */
    sp_error *(*send)(sp_mcp_server *server, sp_mcp_request *request, sp_buf *message);
    /* No one waits for this request any more. Returns whether it may have reached the server. */
    bool (*forget)(sp_mcp_server *server, int64_t id, bool is_answered);
    /* For a revision with a handshake: lets the server speak when it was not asked. */
    void (*listen)(sp_mcp_server *server);
    /* Appends what else the server has said that may explain a failure. */
    void (*explain)(const sp_mcp_server *server, sp_buf *out);
    void (*close)(sp_mcp_server *server);
    /* In place of `close` when the runtime closes: `leave` for all servers, then `finish`. */
    void (*leave)(sp_mcp_server *server);
    void (*finish)(sp_mcp_server *server);
} sp_mcp_transport;

extern const sp_mcp_transport sp_mcp_stdio, sp_mcp_http;

typedef struct {
    const sp_mcp_transport *transport;
    void *connection; /* the transport's, while it is open */
    sp_list requests, inbox;
    int64_t last_id;
    sp_error *loss; /* of the connection, to be acted on once the inbox is read */
    char noise[200];
    size_t chatter; /* bytes that answered nothing, since `chatter_since` */
    int64_t chatter_since;
} sp_mcp_rpc;

static inline bool sp_json_lists(const sp_json *array, const char *string)
{
    SP_JSON_EACH (item, array)
        if (sp_equal(sp_json_string(item), string))
            return true;
    return false;
}

/* `params` is a JSON object that is left open. A failure comes back through `done`. */
void sp_mcp_ask(sp_mcp_server *server, sp_mcp_request *request, sp_text params);

/* Tells the server, and does not call `done`. Does nothing to one that is not open. */
void sp_mcp_cancel(sp_mcp_request *request);

/* Starts its timeout anew, or stops it while the server waits for us. */
void sp_mcp_set_patience(sp_mcp_request *request, bool is_running);

void sp_mcp_notify(sp_mcp_server *server, const char *method);

/* Answers a request of the server's, with a JSON object. */
void sp_mcp_reply(sp_mcp_server *server, const sp_json *id, sp_text result);

/* For server.c: acts on what has come in; and ends all requests with copies of the error. */
void sp_mcp_read_inbox(sp_mcp_server *server);
void sp_mcp_drop_requests(sp_mcp_server *server, const sp_error *error);

/*
 * For transports. These only queue, so they can be called from anywhere.
 */

/* A message, or noise. `origin` is the request in whose response it came, or 0. */
void sp_mcp_receive(sp_mcp_server *server, int64_t origin, sp_text text);

/* The next bytes of a stream that has a message to a line. `open` keeps an unfinished one. */
void sp_mcp_receive_lines(sp_mcp_server *server, sp_buf *open, sp_text bytes);

/* Counts bytes that are no message towards the limit on flooding. */
void sp_mcp_overhear(sp_mcp_server *server, size_t size);

/* The request fails with this error, which is taken, unless it has been answered by then. */
void sp_mcp_give_up(sp_mcp_server *server, int64_t id, int http_status, bool may_have_run,
                    sp_error *error);

/* The connection is of no more use. Takes the error. CONFLICT means that its session has ended,
 * which is no fault of the server's. */
void sp_mcp_lose(sp_mcp_server *server, sp_error *error);

#endif
