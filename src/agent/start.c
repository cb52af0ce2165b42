/* A run's way to its first step: the claim, stored tools, the gate, the session and middleware. */
#include "agent/admission.h"
#include "agent/middleware.h"
#include "agent/observer.h"
#include "agent/session.h"
#include "agent/skills.h"
#include "agent/stored_tools.h"
#include "agent/suspend.h"
#include "agent/trial.h"

#define MAX_PROMPT_SIZE (64 * SP_MIB)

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

static sp_error *open_session(sp_work *work)
{
    return sp_session_begin_turn(SP_OWNER(work, sp_run, store_work)->agent);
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
        sp_run_use_session(run, open_session, on_session_open);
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
    if (!prompt || sp_is_blank(prompt))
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
        sp_run_free(run);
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
