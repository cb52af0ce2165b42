#include "agent/run.h"

#include "agent/admission.h"
#include "agent/budget.h"
#include "agent/gateway.h"
#include "agent/middleware.h"
#include "agent/observer.h"
#include "agent/session.h"
#include "agent/skills.h"
#include "agent/stored_tools.h"
#include "agent/suspend.h"
#include "agent/trial.h"
#include "base/clock.h"
#include "base/utf8.h"
#include "providers/recording.h"

#define MAX_PROMPT_SIZE (64 * SP_MIB)

bool sp_run_reserve(sp_run *run, size_t count)
{
    return sp_history_reserve(&run->agent->conversation.history, count) &&
           sp_history_reserve(&run->result->messages, count);
}

void sp_run_add(sp_run *run, sp_message *message)
{
    sp_history_add(&run->agent->conversation.history, message);
    sp_history_add(&run->result->messages, message);
}

void sp_run_replace_last(sp_run *run, sp_message *message)
{
    const sp_session *session = run->agent->session;
    size_t last = run->agent->conversation.history.count - 1;
    if (session && session->saved.messages > last)
        return;
    sp_agent_rewind(run->agent, last);
    sp_history_truncate(&run->result->messages, run->result->messages.count - 1);
    if (message)
        sp_run_add(run, message);
}

sp_error *sp_run_say(sp_run *run, const char *text)
{
    sp_agent *agent = run->agent;
    sp_message *message = agent->next_prompt ? agent->next_prompt : sp_message_new(SP_ROLE_USER);
    sp_part *part = message ? sp_message_add(message, SP_PART_TEXT) : NULL;
    agent->next_prompt = NULL;
    if (part) {
        sp_buf_add(&part->text, text);
        sp_utf8_repair(&part->text);
    }
    bool made = part && !part->text.failed && sp_run_reserve(run, 1);
    if (made)
        sp_run_add(run, message);
    sp_message_free(message);
    return sp_error_if_failed(!made);
}

void sp_run_charge(sp_run *run, const sp_usage *usage)
{
    sp_agent *agent = run->root->agent;
    sp_usage_add(&run->root->result->usage, usage);
    pthread_mutex_lock(&agent->lock);
    sp_usage_add(&agent->conversation.usage, usage);
    pthread_mutex_unlock(&agent->lock);
}

sp_error *sp_run_check_budget(const sp_run *run)
{
    return sp_budget_check(&run->agent->config->settings.budget, &run->root->result->usage);
}

sp_model_setup sp_run_side_setup(const sp_run *run, const sp_agent *like,
                                 sp_provider_options *options, const char *system_prompt)
{
    sp_model_setup setup = like->model_setup;
    *options = *setup.options;
    options->system_prompt = system_prompt;
    options->tool_choice = NULL;
    options->output_schema = NULL;
    setup.options = options;
    setup.tool_count = 0;
    setup.side_replay = &run->root->agent->side_replay;
    return setup;
}

static void on_store_done(sp_work *work, sp_error *error)
{
    sp_run *run = SP_OWNER(work, sp_run, store_work);
    run->after_save(run, error);
}

static void use_session(sp_run *run, sp_error *(*perform)(sp_work *work),
                        void (*then)(sp_run *run, sp_error *error))
{
    if (!run->agent->session) {
        then(run, NULL);
        return;
    }
    run->after_save = then;
    run->store_work = (sp_work){perform, on_store_done};
    sp_workers_submit(sp_stores_thread(run->agent->stores), &run->store_work);
}

static sp_error *open_session(sp_work *work)
{
    return sp_session_begin_turn(SP_OWNER(work, sp_run, store_work)->agent);
}

static sp_error *save_step(sp_work *work)
{
    return sp_session_save(SP_OWNER(work, sp_run, store_work)->agent, false);
}

/* A resumed run that never had the claim must not write over the process that has. */
static sp_error *save_turn(sp_work *work)
{
    sp_run *run = SP_OWNER(work, sp_run, store_work);
    return run->resumption ? NULL : sp_session_save(run->agent, true);
}

void sp_run_save(sp_run *run, void (*then)(sp_run *run, sp_error *error))
{
    use_session(run, save_step, then);
}

static void free_run(sp_run *run)
{
    sp_error_free(run->stop);
    sp_index_free(&run->call_ids);
    sp_replay_free(run->aside_replay);
    sp_channel_release(run->channel);
    sp_agent_release(run->agent);
    free(run);
}

static void announce_error(sp_run *run)
{
    const sp_error *error = run->result->error;
    sp_buf json = {0};
    if (!error || error->status == SEEPIENT_SUSPENDED ||
        !sp_channel_wants(run->channel, SEEPIENT_EVENT_ERROR))
        return;
    sp_put_error(&json, NULL, error);
    sp_channel_emit(run->channel, SEEPIENT_EVENT_ERROR, sp_text_of(error->message), &json);
}

/* Takes both. A run that was stored can still be resumed, so the host must learn where it is. */
static sp_error *unaudited(sp_error *ending, sp_error *audit_error)
{
    if (ending && ending->status == SEEPIENT_SUSPENDED)
        audit_error = sp_error_with_details(
            sp_error_wrap(audit_error, audit_error->status,
                          "The run is suspended and can be resumed, but its audit rows are lost"),
            ending->details);
    sp_error_free(ending);
    return audit_error;
}

/* Only now, with its steps and audit rows written, does the host hear that the run has ended. */
static void on_gate_closed(sp_gate_run *gate, sp_error *audit_error)
{
    sp_run *run = SP_OWNER(gate, sp_run, gate);
    sp_agent *agent = run->agent;
    sp_result *result = run->result;
    if (audit_error)
        result->error = unaudited(result->error, audit_error);
    result->error = sp_redact_error(&agent->redactor, result->error);
    sp_observer_end(run);
    announce_error(run);

    sp_run_leave_suspension(run);
    sp_agent_unclaim(agent);

    sp_cancel_watch_stop(&run->cancel);
    run->done->event.time = sp_clock_now();
    sp_channel_end(run->channel, &run->done->event);
    sp_runtime_leave(agent->runtime, &run->activity);
    free_run(run);
}

/* An abort that the run asked for itself is reported as what it was for. */
static sp_error *true_cause(const sp_run *run, sp_error *error)
{
    bool aborted = error && error->status == SEEPIENT_ABORTED;
    if (!run->channel->lost_event && !(aborted && run->out_of_time))
        return error;
    sp_error_free(error);
    return run->channel->lost_event ? sp_error_no_memory() : sp_budget_out_of_time();
}

static void on_turn_saved(sp_run *run, sp_error *error)
{
    if (error) {
        sp_error_free(run->result->error);
        run->result->error = error;
    }
    sp_gate_run_close(&run->gate, on_gate_closed);
}

/* A prompt that got nowhere is taken back, so that asking again does not repeat it. */
static void take_back(sp_run *run)
{
    const sp_history *own = &run->result->messages;
    const sp_session *session = run->agent->session;
    size_t first = run->agent->conversation.history.count - own->count;
    for (size_t i = 0; i < own->count; i++)
        if (own->items[i]->role != SP_ROLE_USER)
            return;
    if (!session || session->saved.messages <= first)
        sp_agent_rewind(run->agent, first);
}

/* A run that was turned away writes nothing, and shows nothing of the run that it would resume. */
static void on_middleware_left(sp_run *run)
{
    sp_result *result = run->result;
    if (result->error)
        take_back(run);
    if (result->error && !run->is_admitted) {
        if (run->resumption)
            sp_history_truncate(&result->messages, 0);
        on_turn_saved(run, NULL);
    } else {
        use_session(run, save_turn, on_turn_saved);
    }
}

void sp_run_finish(sp_run *run, sp_error *error)
{
    sp_result *result = run->result;
    if (run->on_end) {
        run->on_end(run, error);
        return;
    }
    bool is_whole = sp_run_take_last_steering(run) && !result->text.failed;
    result->error = true_cause(run, error);
    if (!result->error)
        result->error = sp_error_if_failed(!is_whole);
    sp_timer_free(run->deadline);
    if (run->resumption && result->error && !run->is_admitted) {
        sp_buf_truncate(&result->text, 0);
        result->usage = (sp_usage){0};
    }
    sp_middleware_leave(run, on_middleware_left);
}

void sp_run_interrupt(sp_run *run)
{
    if (run->asking)
        sp_model_abort(run->asking);
    else if (run->batch)
        sp_batch_abort(run->batch);
    else if (!sp_gateway_abort(run))
        sp_middleware_abort(run);
}

static void on_abort(void *run)
{
    sp_run_interrupt(run);
}

static void on_deadline(void *context)
{
    sp_run *run = context;
    run->out_of_time = !sp_channel_is_aborted(run->channel);
    sp_channel_abort(run->channel);
}

static void on_admitted(sp_run *run)
{
    run->is_admitted = true;
    if (run->agent->trial)
        sp_run_try(run);
    else if (run->agent->seeks_skills)
        sp_run_find_skills(run);
    else
        sp_run_ask_model(run);
}

/* What is the matter with a session or a stored tool is not for a caller that lacks the token. */
static void on_session_open(sp_run *run, sp_error *error)
{
    sp_error *refusal = error ? sp_check_token(run->agent) : NULL;
    if (refusal)
        sp_error_free(error);
    if (error)
        sp_run_finish(run, refusal ? refusal : error);
    else
        sp_middleware_enter(run, on_admitted);
}

static void on_gate_open(sp_gate_run *gate, sp_error *error)
{
    sp_run *run = SP_OWNER(gate, sp_run, gate);
    double seconds = run->agent->config->settings.budget.seconds;
    run->running_since = gate->started_at;
    if (!error)
        error = sp_error_retain(run->stop);
    if (!error && seconds > 0) {
        run->deadline = sp_timer_new(run->channel->loop, on_deadline, run);
        error = sp_error_if_failed(!run->deadline);
    }
    if (run->deadline)
        sp_timer_start(run->deadline, (int64_t)(seconds * 1000));
    if (error)
        on_session_open(run, error);
    else if (run->resumption)
        sp_run_recall(run, on_session_open);
    else
        use_session(run, open_session, on_session_open);
}

/* Also after a failure, since a run ends by closing its gate. */
static void open_gate(sp_run *run, sp_error *error)
{
    run->stop = error;
    sp_observer_start(run);
    sp_gate_run_open(&run->gate, &run->agent->gate, run->channel, on_gate_open);
}

static void begin(sp_task *task)
{
    sp_run *run = SP_OWNER(task, sp_run, start);
    if (run->agent->config->registry.stored.count && !run->agent->trial)
        sp_run_load_tools(run, open_gate);
    else
        open_gate(run, NULL);
}

sp_error *sp_prompt_check(const char *prompt)
{
    if (!prompt || !prompt[strspn(prompt, " \t\r\n")])
        return sp_error_new(SEEPIENT_INVALID_ARGUMENT,
                            "The prompt is empty. Say what the agent should do.");
    if (strnlen(prompt, MAX_PROMPT_SIZE + 1) > MAX_PROMPT_SIZE)
        return sp_error_new(SEEPIENT_LIMIT_EXCEEDED,
                            "The prompt is larger than %zu MiB. Put it in a file for the agent to "
                            "read.",
                            MAX_PROMPT_SIZE / SP_MIB);
    return NULL;
}

static sp_error *open_with(sp_run *run, const char *prompt)
{
    if (prompt == sp_resume_prompt)
        return sp_run_adopt_id(run);
    /* A session is asked afresh when the turn begins. */
    if (run->agent->suspension && !run->agent->session)
        return sp_error_suspended(run->agent);
    return sp_run_say(run, prompt);
}

/* On failure it has neither the runtime nor the agent. */
static sp_error *take_over(sp_run *run, const char *prompt)
{
    sp_agent *agent = run->agent;
    if (agent->config->settings.session_id && !agent->session)
        return sp_error_new(SEEPIENT_INVALID_OPTION,
                            "sessionId is set, but a single run keeps nothing. Make an agent with "
                            "seepient_create(), or use `seepient chat`.");
    sp_error *error = sp_runtime_enter(agent->runtime, &run->activity);
    if (error)
        return error;
    error = sp_agent_claim(agent, run->channel);
    if (!error && (error = open_with(run, prompt)))
        sp_agent_unclaim(agent);
    if (error)
        sp_runtime_leave(agent->runtime, &run->activity);
    return error;
}

sp_error *sp_run_start(sp_agent *agent, const char *prompt, sp_channel *channel, sp_cancel *cancel)
{
    sp_error *error = sp_prompt_check(prompt);
    sp_run *run = error ? NULL : malloc(sizeof *run);
    sp_done *done = run ? sp_done_new(channel->run_id) : NULL;
    if (!done) {
        free(run);
        return error ? error : sp_error_no_memory();
    }
    *run = (sp_run){.agent = sp_agent_retain(agent),
                    .channel = sp_channel_retain(channel),
                    .done = done,
                    .result = done->result,
                    .root = run,
                    .max_steps = agent->config->settings.max_steps,
                    .start.run = begin,
                    .activity.channel = channel};
    if ((error = take_over(run, prompt))) {
        sp_event_free(&done->event);
        free_run(run);
        return error;
    }
    pthread_mutex_lock(&agent->lock);
    agent->is_steerable = true;
    pthread_mutex_unlock(&agent->lock);
    channel->on_abort = on_abort;
    channel->context = run;
    sp_cancel_watch_start(&run->cancel, cancel, channel);
    sp_channel_begin(channel, &run->start);
    return NULL;
}
