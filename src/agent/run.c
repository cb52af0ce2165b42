#include "agent/run.h"

#include "agent/budget.h"
#include "agent/gateway.h"
#include "agent/middleware.h"
#include "agent/observer.h"
#include "agent/session.h"
#include "agent/suspend.h"
#include "base/clock.h"
#include "base/json_write.h"
#include "base/utf8.h"
#include "providers/recording.h"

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

void sp_run_warn(const sp_run *run, const char *kind, const char *subject, const char *format, ...)
{
    if (!sp_channel_wants(run->channel, SEEPIENT_EVENT_WARNING))
        return;
    sp_buf json = {0}, message = {0};
    sp_put_object(&json, NULL);
    sp_put_string(&json, "kind", kind);
    sp_put_string(&json, "subject", subject);
    sp_end_object(&json);
    va_list arguments;
    va_start(arguments, format);
    sp_buf_vformat(&message, format, arguments);
    va_end(arguments);
    sp_redact(&run->root->agent->redactor, &message);
    sp_utf8_repair(&message);
    json.failed |= message.failed;
    sp_channel_emit(run->channel, SEEPIENT_EVENT_WARNING, sp_buf_text(&message), &json);
    sp_buf_free(&message);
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

void sp_run_use_session(sp_run *run, sp_error *(*perform)(sp_work *work),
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
    sp_run_use_session(run, save_step, then);
}

void sp_run_free(sp_run *run)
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
    sp_run_free(run);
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
        sp_run_use_session(run, save_turn, on_turn_saved);
    }
}

void sp_run_finish(sp_run *run, sp_error *error)
{
    sp_result *result = run->result;
    if (run->on_end) {
        run->on_end(run, error);
        return;
    }
    bool is_whole = sp_run_take_steering(run, true) && !result->text.failed;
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
