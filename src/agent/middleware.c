#include "agent/middleware.h"

#include "agent/admission.h"
#include "agent/amend.h"
#include "base/json_write.h"
#include "base/message_json.h"
#include "io/request.h"

typedef struct sp_chain {
    size_t depth;    /* how many have let the message in, or not yet seen the run leave */
    size_t entered;  /* how many had let the run in before that message */
    size_t steering; /* its index in the run, while it is one that steers; otherwise 0 */
    sp_request *request;
    sp_config *untuned; /* the agent's model options, before any were amended */
    void (*then)(sp_run *run);
} sp_chain;

static void go_in(sp_run *run);
static void go_out(sp_run *run);

static const sp_observing *options_of(const sp_run *run)
{
    return &run->agent->config->settings.observing;
}

static const sp_middleware *current(const sp_run *run)
{
    return &options_of(run)->middleware[run->chain->depth];
}

static void put_request(sp_buf *out, const sp_run *run)
{
    const sp_provider_options *model = &run->agent->model_config->settings.provider;
    sp_put_string(out, "systemPrompt", model->system_prompt);
    sp_put_string(out, "model", model->model);
    sp_put_bool(out, "resumed", run->resumption);
    sp_put_bool(out, "steering", run->chain->steering);
    sp_put_string(out, "authToken", options_of(run)->auth_token);
}

static void put_outcome(sp_buf *out, const sp_run *run)
{
    sp_result *result = run->result;
    result->error = sp_redact_error(&run->agent->redactor, result->error);
    sp_put_joined(out, "prompt", result->messages.items[0], SP_PART_TEXT);
    sp_put_string(out, "finishReason", sp_result_finish_reason(result));
    sp_put_usage(out, "usage", &result->usage);
    sp_put_error(out, "error", result->error);
}

static sp_error *interruption(const sp_run *run)
{
    return run->channel->lost_event ? sp_error_no_memory() : sp_error_aborted();
}

static sp_error *ask_host(sp_run *run, seepient_event_type type,
                          void (*on_answer)(void *run, sp_request *request))
{
    const sp_config *config = run->agent->config;
    if (sp_channel_is_aborted(run->channel))
        return interruption(run);
    sp_request *request = run->chain->request = sp_request_new(type);
    if (!request)
        return sp_error_no_memory();
    sp_buf *json = &request->event.json;
    sp_put_object(json, NULL);
    sp_put_string(json, "name", current(run)->name);
    sp_put_string(json, "principalId", config->settings.principal);
    sp_put_raw(json, "metadata", config->metadata.length ? config->metadata : sp_text_of("{}"));
    if (type == SEEPIENT_REQUEST_BEFORE_RUN) {
        sp_message_join(run->result->messages.items[run->chain->steering], SP_PART_TEXT,
                        &request->event.text);
        put_request(json, run);
    } else {
        sp_buf_add_text(&request->event.text, sp_buf_text(&run->result->text));
        put_outcome(json, run);
    }
    sp_end_object(json);
    request->on_answer = on_answer;
    request->context = run;
    sp_request_ask(request, run->channel);
    return NULL;
}

static sp_error *refusal(const sp_run *run, const sp_answer *answer)
{
    return sp_error_new(SEEPIENT_DENIED, "The middleware \"%s\" stopped the run. %s",
                        current(run)->name,
                        answer->text.length ? answer->text.data : "It gave no reason.");
}

static void on_request_seen(void *context, sp_request *request)
{
    sp_run *run = context;
    sp_answer *answer = &request->answer;
    sp_error *error = NULL;
    run->chain->request = NULL;
    if (answer->failed)
        error = refusal(run, answer);
    else if (answer->json)
        error = sp_amend_request(run, current(run)->name, run->chain->steering, answer->json);
    else if (!answer->allowed &&
             !(error = sp_answer_for_model(run, current(run)->name, &answer->text)))
        run->chain->steering = 0;
    if (!error && (answer->json || answer->allowed)) {
        run->chain->depth++;
        go_in(run);
    } else if (error || sp_run_end_steering(run)) {
        sp_run_finish(run, error);
    } else {
        sp_middleware_takes_steering(run);
    }
}

static void go_in(sp_run *run)
{
    sp_chain *chain = run->chain;
    for (; chain->depth < options_of(run)->count; chain->depth++) {
        bool is_hosts = current(run)->use == SP_USE_HOST;
        sp_error *error = is_hosts ? ask_host(run, SEEPIENT_REQUEST_BEFORE_RUN, on_request_seen)
                                   : sp_admit(run->agent, current(run));
        if (error)
            sp_run_finish(run, error);
        if (error || is_hosts)
            return;
    }
    chain->steering = 0;
    chain->then(run);
}

bool sp_middleware_guards(const sp_run *run)
{
    for (size_t i = 0; i < options_of(run)->count; i++)
        if (options_of(run)->middleware[i].use != SP_USE_LOGGING)
            return true;
    return false;
}

bool sp_middleware_takes_steering(sp_run *run)
{
    sp_chain *chain = run->chain;
    sp_message *message = chain && sp_middleware_guards(run) ? sp_run_next_steering(run) : NULL;
    if (!message)
        return false;
    bool has_room = sp_run_reserve(run, 1);
    if (has_room) {
        chain->entered = SP_MAX(chain->entered, chain->depth);
        chain->depth = 0;
        chain->steering = run->result->messages.count;
        sp_run_add(run, message);
    }
    sp_message_free(message);
    sp_json_free(run->result->output);
    run->result->output = NULL;
    if (has_room)
        go_in(run);
    else
        sp_run_finish(run, sp_error_no_memory());
    return true;
}

void sp_middleware_enter(sp_run *run, void (*then)(sp_run *run))
{
    if (!options_of(run)->count) {
        then(run);
    } else if ((run->chain = malloc(sizeof *run->chain))) {
        *run->chain =
            (sp_chain){.untuned = sp_config_retain(run->agent->model_config), .then = then};
        go_in(run);
    } else {
        sp_run_finish(run, sp_error_no_memory());
    }
}

/* Takes the error. A run's first failure is the one that it reports. */
static void fail(sp_run *run, sp_error *error)
{
    if (run->result->error)
        sp_error_free(error);
    else
        run->result->error = error;
}

/* An answer that a middleware has refused, or could not be shown, must not get past it. */
static void withhold(sp_run *run, sp_error *error)
{
    fail(run, error);
    fail(run, sp_amend_answer(run, current(run)->name, &(sp_buf){0}));
}

static void on_result_seen(void *context, sp_request *request)
{
    sp_run *run = context;
    sp_answer *answer = &request->answer;
    run->chain->request = NULL;
    if (answer->failed)
        withhold(run, refusal(run, answer));
    else if (!answer->allowed)
        fail(run, sp_amend_answer(run, current(run)->name, &answer->text));
    go_out(run);
}

static void go_out(sp_run *run)
{
    sp_chain *chain = run->chain;
    while (chain->depth) {
        chain->depth--;
        if (current(run)->use != SP_USE_HOST)
            continue;
        sp_error *error = ask_host(run, SEEPIENT_REQUEST_AFTER_RUN, on_result_seen);
        if (!error)
            return;
        withhold(run, error);
    }
    if (run->agent->model_config != chain->untuned)
        fail(run, sp_agent_use_model(run->agent, chain->untuned));
    void (*then)(sp_run *) = chain->then;
    sp_config_release(chain->untuned);
    free(chain);
    run->chain = NULL;
    then(run);
}

void sp_middleware_leave(sp_run *run, void (*then)(sp_run *run))
{
    if (!run->chain) {
        then(run);
        return;
    }
    if (run->chain->steering)
        sp_run_replace_last(run, NULL);
    run->chain->depth = SP_MAX(run->chain->depth, run->chain->entered);
    run->chain->then = then;
    go_out(run);
}

void sp_middleware_abort(sp_run *run)
{
    sp_request *request = run->chain ? run->chain->request : NULL;
    if (!request)
        return;
    bool is_leaving = request->event.type == SEEPIENT_REQUEST_AFTER_RUN;
    run->chain->request = NULL;
    sp_request_withdraw(request);
    if (is_leaving) {
        withhold(run, interruption(run));
        go_out(run);
    } else {
        sp_run_finish(run, sp_error_aborted());
    }
}
