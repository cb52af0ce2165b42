/*
 * Events: all that a run tells you or asks of you.
 *
 * Each event has a type, some text and a JSON object of data. Later versions add types and
 * members. A request is an event that the run waits on: answer it once, at any time and from any
 * thread. To answer after a callback has returned, retain the event first.
 */
#ifndef SEEPIENT_EVENT_H
#define SEEPIENT_EVENT_H

#include <seepient/error.h>

typedef int32_t seepient_event_type;
enum {
    /* Text: the next piece of the answer, or of the model's reasoning. */
    SEEPIENT_EVENT_TEXT = 1,
    SEEPIENT_EVENT_REASONING = 2,
    /* Data: {account, provider, model, attempt}. */
    SEEPIENT_EVENT_MODEL_START = 3,
    /* Data: {usage, error?, retryInMs?}. One for each MODEL_START. */
    SEEPIENT_EVENT_MODEL_END = 4,
    /* Data: {callId, name, arguments}, as the model gave them, before any check. If they are no
     * JSON object they are null, and `argumentsRaw` has their text. A call by an agent that is
     * itself a tool also has that one's name in `agent`, as does its result. */
    SEEPIENT_EVENT_TOOL_CALL = 5,
    /* Text: the output. Data: {callId, name, success, duration}. One for each TOOL_CALL. */
    SEEPIENT_EVENT_TOOL_RESULT = 6,
    /* Data: one entry of the result's `steps`. */
    SEEPIENT_EVENT_STEP = 7,
    /* Data: {requestId}. A request that you were given needs no answer any more. */
    SEEPIENT_EVENT_WITHDRAWN = 8,
    /* Text: the message. Data: {code, message, retryable, details?}. Comes just before DONE,
     * unless the run succeeded or is suspended. */
    SEEPIENT_EVENT_ERROR = 9,
    /* The last event of every run. See seepient_event_result(). */
    SEEPIENT_EVENT_DONE = 10,
    /* Text: what a command has printed since the last such event. Data: {callId, name}. */
    SEEPIENT_EVENT_TOOL_OUTPUT = 11,
    /* Something for you to draw. Data: {callId, name, widget}; docs/widgets.md has the forms. */
    SEEPIENT_EVENT_WIDGET = 12,
    /* Text: what is amiss, though the run goes on. Data: {kind, subject}, such as "skill" and the
     * path of a broken one. The text may quote a file, so escape it for where you show it. */
    SEEPIENT_EVENT_WARNING = 13,
    /* Text: one line of the log. Data: {level, event, runId, ...}, with the same fields. */
    SEEPIENT_EVENT_LOG = 14,
    /* Text: the summary that the model is now sent in place of old messages. Data: {reason,
     * summarised, kept, tokensBefore, usage}, where the reason is "threshold" or "overflow". */
    SEEPIENT_EVENT_COMPACTION = 15,
    /* The last event of a store from seepient_store_new_requests(): nothing uses it any more. */
    SEEPIENT_EVENT_STORE_CLOSED = 16,

    /* Run a host tool. Data: {callId, name, arguments, principalId, metadata}, with the arguments
     * valid for its schema. Answer with text, or JSON: {text, images?: [{mediaType, data}]}. */
    SEEPIENT_REQUEST_TOOL = 32,
    /* Describe what a prepared tool would do. Data: {callId, name, arguments, principalId,
     * metadata, workspace: {canonicalRoot}}. Answer with a draft; see draft.h. */
    SEEPIENT_REQUEST_PREPARE = 33,
    /* Allow or deny an action. Text: its real effect, escaped for display. Data: {callId, name,
     * arguments, authority, operation, risk, reason, actionDigest, expiresAt, title, summary,
     * effects:
     * [{kind, target, access}], diff?}. Answer with seepient_event_allow() or _deny(). */
    SEEPIENT_REQUEST_APPROVAL = 34,
    /* Supply an account's token. Data: {account, reason}. Answer with the token as text, or JSON:
     * {token, expiresInMs?}. */
    SEEPIENT_REQUEST_TOKEN = 35,
    /* Be the model, for an account whose provider is "host". Data: {model, systemPrompt, messages,
     * tools, ...}. Stream with seepient_event_stream(). Answer with the rest of the text, or JSON:
     * {text?, reasoning?, toolCalls?, finishReason?, usage?}. */
    SEEPIENT_REQUEST_MODEL = 36,
    /* With "files": "host", supply a file. Data: {path}. Answer with JSON: {content, version},
     * or {"exists": false}, or {} to have it read from the disk. */
    SEEPIENT_REQUEST_READ_FILE = 37,
    /* With "files": "host", apply approved changes, all or none. Data: {files: [{path, content,
     * version}]}, where null content deletes. Fail the request if a version is no longer current.
     * Answer with any text. */
    SEEPIENT_REQUEST_COMMIT_FILES = 38,
    /* Deliver the answer to an async webhook, when your server gets it. Data: {callId, name,
     * requestId, expiresAt}. The request's id is the payload's `requestId`. Answer with text or
     * any JSON. */
    SEEPIENT_REQUEST_WEBHOOK = 39,
    /* With `beforeToolCall`, any tool is about to run, and waits for you. Data: as for TOOL. Answer
     * with seepient_event_allow(), after which the gate still decides, or _deny(). A callback that
     * just returns allows it. */
    SEEPIENT_REQUEST_BEFORE_TOOL = 40,
    /* To your middleware, a run is about to start, or to take a steering message. Text: the prompt,
     * or that. Data: {name, principalId, metadata, systemPrompt, model, resumed, steering,
     * authToken}. Allow it, deny it, answer with text in the model's place, or change it with JSON:
     * {prompt?, systemPrompt?, model?, temperature?, maxTokens?, traceparent?}. */
    SEEPIENT_REQUEST_BEFORE_RUN = 41,
    /* To your middleware, a run that it let in is ending. Text: the answer. Data: {name,
     * principalId, metadata, prompt, finishReason, usage, error}. Allow it, deny it, or answer with
     * other text. */
    SEEPIENT_REQUEST_AFTER_RUN = 42,
    /* With `elicitation`, an MCP server asks the user something. Text: its message, escaped for
     * display. Data: {callId, name, server, mode, requestedSchema?, url?}. Answer with the form's
     * values as a JSON object, or with seepient_event_allow() or _deny(). */
    SEEPIENT_REQUEST_ELICITATION = 43,
    /* With `mcpLogin`, an MCP server wants the user to sign in. Text: the http(s) URL to open in a
     * browser. Data: {server, issuer, scope, redirectUri, state}. Answer with the URL that the
     * browser is then sent to, or with its part from the ? on. To decline, fail the request. */
    SEEPIENT_REQUEST_LOGIN = 44,
    /* Be a store from seepient_store_new_requests(). Data: {store, method, arguments}. Answer with
     * JSON, as docs/stores.md has it for each method. It belongs to no run. */
    SEEPIENT_REQUEST_STORE = 45,
};

/* How far an approval reaches. All but ONCE add a grant for the same targets. */
typedef int32_t seepient_scope;
enum {
    SEEPIENT_SCOPE_ONCE = 0,
    SEEPIENT_SCOPE_RUN = 1,
    SEEPIENT_SCOPE_SESSION = 2, /* until the agent is freed */
    SEEPIENT_SCOPE_PROJECT = 3, /* stored, for this principal and workspace */
};

/* The event is borrowed until the callback returns. */
typedef void (*seepient_callback)(seepient_event *event, void *user);

/* What it is, and which run it belongs to. */
SEEPIENT_API seepient_event_type seepient_event_get_type(const seepient_event *event);
SEEPIENT_API const char *seepient_event_run_id(const seepient_event *event);

/* The tag that the run was started with. */
SEEPIENT_API uint64_t seepient_event_tag(const seepient_event *event);

/* Milliseconds since 1970. */
SEEPIENT_API int64_t seepient_event_time(const seepient_event *event);

/* The event's text, as its type describes it. Never NULL, and always followed by a NUL. A tool's
 * output may also hold NULs of its own. */
SEEPIENT_API const char *seepient_event_text(const seepient_event *event);
SEEPIENT_API size_t seepient_event_text_length(const seepient_event *event);

/* Text and reasoning that you have not read yet are merged. This is how many of the provider's
 * deltas the event holds. */
SEEPIENT_API size_t seepient_event_delta_count(const seepient_event *event);

/* The data, as JSON text or as a value. The value is NULL if memory runs out. A request's run then
 * ends with SEEPIENT_NO_MEMORY, so do not act on it. */
SEEPIENT_API const char *seepient_event_json(const seepient_event *event);
SEEPIENT_API const seepient_value *seepient_event_data(const seepient_event *event);

/* Short for the data's `name`, which is a tool's or a middleware's, and for one member of its
 * `arguments`. */
SEEPIENT_API const char *seepient_event_tool_name(const seepient_event *event);
SEEPIENT_API const seepient_value *seepient_event_argument(const seepient_event *event,
                                                           const char *name);

/* A DONE event's result, or NULL for any other. */
SEEPIENT_API const seepient_result *seepient_event_result(const seepient_event *event);

/* Calls the callback or tool function that `options` has for this event, on this thread. If that
 * leaves a request neither answered nor retained, or there is none, the request is failed. */
SEEPIENT_API void seepient_event_dispatch(seepient_event *event, const seepient_options *options);

/* Returns the same event, to be freed once more. */
SEEPIENT_API seepient_event *seepient_event_retain(seepient_event *event);

/* Lets go of an event. A request stays open when it is freed; seepient_queue_find_request() gets it
 * back. */
SEEPIENT_API void seepient_event_free(seepient_event *event);

/*
 * Answering. Each of these gives SEEPIENT_STALE if the request is no longer open, and
 * SEEPIENT_INVALID_ARGUMENT, leaving it open, if it does not take that kind of answer. One that
 * gives SEEPIENT_NO_MEMORY has ended the run with that.
 */

/* The request's id. Unique in its queue. 0 if the event is no request. */
SEEPIENT_API uint64_t seepient_event_request_id(const seepient_event *event);

/* Whether the run still waits for the answer. A slow tool can poll this to stop early. */
SEEPIENT_API bool seepient_event_is_open(const seepient_event *request);

/* Answer with text, with bytes that may hold NULs, or with JSON. */
SEEPIENT_API seepient_status seepient_event_answer(seepient_event *request, const char *text);
SEEPIENT_API seepient_status seepient_event_answer_bytes(seepient_event *request, const void *bytes,
                                                         size_t length);
SEEPIENT_API seepient_status seepient_event_answer_json(seepient_event *request, const char *json,
                                                        seepient_error **error);

/* Fails any request. For a tool, the model reads the message. */
SEEPIENT_API seepient_status seepient_event_fail(seepient_event *request, const char *message);

/* Answers an approval, a hook or a middleware's request; only an approval has use for `scope`. The
 * model reads why a call was denied. `message` may be NULL. */
SEEPIENT_API seepient_status seepient_event_allow(seepient_event *request, seepient_scope scope);
SEEPIENT_API seepient_status seepient_event_deny(seepient_event *request, const char *message);

/* Sends part of the answer to a MODEL request, which stays open. */
SEEPIENT_API seepient_status seepient_event_stream(seepient_event *request, const char *text);

#endif
