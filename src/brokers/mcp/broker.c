/* The broker for MCP: one request to a server, with its progress and its questions. */
#include "base/json_write.h"
#include "brokers/mcp/elicitation.h"
#include "brokers/mcp/mirror.h"
#include "brokers/mcp/server.h"
#include "brokers/stream.h"

enum { MAX_ROUNDS = 10, MAX_QUESTIONS = 100, ROUND_PAUSE_MS = 100, ANSWER_MS = 60 * 60 * 1000 };

typedef struct {
    sp_job *job;
    const sp_mcp_call *call;
    sp_mcp_waiter waiter;
    sp_mcp_request request;
    sp_stream progress;
    bool has_reconnected;

    /* A question that the host has. It came as a request, or among a result's inputRequests. */
    const sp_json *question;
    sp_request *asking;
    int questions, rounds;
    const sp_json *interim; /* that result */
    sp_buf params;          /* for the next round */
    sp_timer *timer;
} errand;

static void withdraw_question(errand *self)
{
    if (!self->asking)
        return;
    sp_request_withdraw(self->asking);
    self->asking = NULL;
    if (!self->interim && self->call->server->state == SP_MCP_UP)
        sp_mcp_reply(self->call->server, sp_json_get(self->question, "id"),
                     sp_text_of("{\"action\":\"cancel\"}"));
}

static void end(errand *self, sp_error *error)
{
    sp_job *job = self->job;
    withdraw_question(self);
    sp_mcp_stop_waiting(&self->waiter);
    sp_mcp_cancel(&self->request);
    sp_stream_end(&self->progress);
    sp_timer_free(self->timer);
    sp_buf_free(&self->params);
    job->indeterminate =
        error && self->call->definition && (self->request.may_have_run || self->rounds);
    if (error && error->status != SEEPIENT_ABORTED) {
        size_t length = strlen(error->message);
        sp_error *cause = error;
        error =
            sp_error_new(cause->status == SEEPIENT_NO_MEMORY ? cause->status : SEEPIENT_TOOL_FAILED,
                         "The MCP server \"%s\" failed: %s%s", self->call->profile->name,
                         cause->message, length && cause->message[length - 1] == '.' ? "" : ".");
        sp_error_free(cause);
    }
    free(self);
    sp_job_end_soon(job, error);
}

/* It is sent from here, and only once the server is seen to have the tool that was judged. */
static void on_ready(sp_mcp_waiter *waiter, sp_error *error)
{
    errand *self = SP_OWNER(waiter, errand, waiter);
    const sp_mcp_call *call = self->call;
    if (!error && call->definition) {
        const sp_mcp_definition *now = sp_mcp_listing_find(call->server->listing, call->subject);
        if (!now || !sp_equal(now->digest.hex, call->definition->digest.hex))
            error = sp_error_new(SEEPIENT_CONFLICT,
                                 "it has %s this tool since it was offered, so the call was not "
                                 "sent. Look at the tools again.",
                                 now ? "changed" : "removed");
    }
    if (!error && self->params.failed)
        error = sp_error_no_memory();
    if (error)
        end(self, error);
    else
        sp_mcp_ask(call->server, &self->request,
                   self->params.length ? sp_buf_text(&self->params) : call->params);
}

static void send_when_ready(errand *self)
{
    if (sp_mcp_is_current(self->call->server))
        on_ready(&self->waiter, NULL);
    else
        sp_mcp_wait(self->call->server, &self->waiter);
}

static void go_on_with_round(errand *self);

static void on_elicited(void *context, sp_request *request)
{
    errand *self = context;
    const sp_json *params = sp_json_get(self->question, "params");
    self->asking = NULL;
    if (self->interim) {
        sp_mcp_put_elicited(&self->params, sp_json_key(self->question), params, &request->answer);
        self->question = sp_json_next(self->question);
        go_on_with_round(self);
        return;
    }
    sp_buf result = {0};
    sp_mcp_put_elicited(&result, NULL, params, &request->answer);
    sp_mcp_set_patience(&self->request, true);
    if (result.failed)
        end(self, sp_error_no_memory());
    else
        sp_mcp_reply(self->call->server, sp_json_get(self->question, "id"), sp_buf_text(&result));
    sp_buf_free(&result);
}

static bool ask_host(errand *self)
{
    if (!self->question || ++self->questions > MAX_QUESTIONS)
        return false;
    self->asking = sp_mcp_elicitation_new(self->job, self->call->profile->name,
                                          sp_json_get(self->question, "params"));
    if (!self->asking)
        return false;
    self->asking->on_answer = on_elicited;
    self->asking->context = self;
    sp_request_ask(self->asking, self->job->channel);
    return true;
}

static bool on_question(sp_mcp_request *request, const sp_json *message)
{
    errand *self = SP_OWNER(request, errand, request);
    if (self->asking || self->interim || self->questions >= MAX_QUESTIONS)
        return false;
    self->question = sp_json_own(self->job->arena, sp_json_copy(message));
    bool is_asked = ask_host(self);
    sp_mcp_set_patience(request, !is_asked);
    return is_asked;
}

static void on_timer(void *context)
{
    errand *self = context;
    if (self->asking)
        end(self, sp_error_new(SEEPIENT_LIMIT_EXCEEDED, "no one answered its question in an hour"));
    else
        send_when_ready(self);
}

/* The stateless revision asks by returning, and is called again with the answers. */
static void go_on_with_round(errand *self)
{
    const char *method = sp_json_get_string(self->question, "method");
    if (!self->question) {
        sp_end_object(&self->params);
        sp_timer_start(self->timer, sp_json_first(sp_json_get(self->interim, "inputRequests"))
                                        ? 0
                                        : ROUND_PAUSE_MS);
    } else if (sp_json_key(self->question) && sp_equal(method, "elicitation/create") &&
               self->call->server->target.elicits && ask_host(self)) {
        sp_timer_start(self->timer, ANSWER_MS);
    } else {
        end(self,
            sp_error_new(SEEPIENT_UNSUPPORTED, "it needs %.60s, which this host does not offer",
                         method ? method : "input"));
    }
}

static void begin_round(errand *self, const sp_json *result)
{
    withdraw_question(self);
    if (!self->timer)
        self->timer = sp_timer_new(self->job->io->loop, on_timer, self);
    if (++self->rounds > MAX_ROUNDS || !self->timer) {
        end(self, self->timer ? sp_error_new(SEEPIENT_LIMIT_EXCEEDED,
                                             "it still wanted input after %d rounds", MAX_ROUNDS)
                              : sp_error_no_memory());
        return;
    }
    self->interim = result;
    self->question = sp_json_first(sp_json_get(result, "inputRequests"));
    sp_buf_truncate(&self->params, 0);
    sp_buf_add_text(&self->params, self->call->params);
    if (sp_json_get_string(result, "requestState"))
        sp_put_json(&self->params, "requestState", sp_json_get(result, "requestState"));
    sp_put_object(&self->params, "inputResponses");
    go_on_with_round(self);
}

static void on_answer(sp_mcp_request *request, sp_json *answer, sp_error *error)
{
    errand *self = SP_OWNER(request, errand, request);
    sp_mcp_server *server = self->call->server;
    if (answer && !sp_json_own(self->job->arena, answer))
        error = sp_error_no_memory();
    const sp_json *result = error ? NULL : sp_json_get(answer, "result");

    if (error && error->status == SEEPIENT_CONFLICT && !request->may_have_run &&
        !self->has_reconnected) {
        /* It was turned away, for a session that had ended. */
        self->has_reconnected = true;
        sp_error_free(error);
        sp_mcp_wait(server, &self->waiter);
    } else if (server->is_stateless &&
               sp_equal(sp_json_get_string(result, "resultType"), "input_required")) {
        begin_round(self, result);
    } else {
        bool may_hang = request->timed_out;
        self->job->outcome = (sp_outcome){.json = result};
        /* The trail has a status of 400 or more as a failure. */
        if (sp_json_bool(sp_json_get(result, "isError")))
            self->job->outcome.status = 500;
        end(self, error);
        if (may_hang)
            sp_mcp_suspect(server);
    }
}

static void on_progress(sp_mcp_request *request, const sp_json *params)
{
    errand *self = SP_OWNER(request, errand, request);
    const char *done = sp_json_number_text(sp_json_get(params, "progress"));
    const char *total = sp_json_number_text(sp_json_get(params, "total"));
    const char *message = sp_json_get_string(params, "message");
    sp_mcp_set_patience(request, !self->asking);
    if (!sp_channel_wants(self->job->channel, SEEPIENT_EVENT_TOOL_OUTPUT))
        return;
    sp_buf line = {0};
    sp_buf_format(&line, "[%s%s%s]%s%s\n", done ? done : "", total ? "/" : "", total ? total : "",
                  message ? " " : "", message ? message : "");
    sp_redact(self->job->redactor, &line);
    sp_stream_add(&self->progress, sp_buf_text(&line));
    sp_buf_free(&line);
}

static void perform(sp_job *job)
{
    const sp_mcp_call *call = job->draft->detail;
    sp_mcp_server *server = call->server;
    errand *self = job->state = malloc(sizeof *self);
    if (!self) {
        sp_job_end_soon(job, sp_error_no_memory());
        return;
    }
    *self = (errand){job, call, {job->channel, on_ready}, .progress.job = job};
    self->request = (sp_mcp_request){call->method,
                                     call->subject,
                                     .channel = job->channel,
                                     .timeout_ms = server->target.timeout_ms,
                                     .done = on_answer,
                                     .on_progress = on_progress,
                                     .on_question = on_question};
    if (call->definition && server->target.url.url)
        self->request.headers = sp_mcp_mirror_arguments(
            job->arena, sp_json_get(call->definition->json, "inputSchema"), call->arguments);
    self->params.failed = job->arena->failed;
    /* A server need not announce a change, and an approval may have taken an hour. */
    bool may_have_waited = job->draft->risk != SEEPIENT_RISK_SAFE || job->tool->require_approval ||
                           call->profile->asks_for_all;
    if (call->definition && may_have_waited)
        server->changes++;
    send_when_ready(self);
}

static void cancel(sp_job *job)
{
    if (job->state)
        end(job->state, sp_error_aborted());
}

const sp_broker sp_mcp_broker = {.perform = perform, .cancel = cancel};
