#include "api/run.h"

#include "agent/run.h"
#include "api/config.h"
#include "api/status.h"
#include "os/process_id.h"

#include <seepient/run.h>

/* To the host, a run is its channel: that is all it needs to name and abort one. */
static sp_channel *channel_of(const seepient_run *run)
{
    return (sp_channel *)run;
}

static sp_error *start(sp_agent *agent, const char *prompt, const seepient_options *options,
                       sp_channel *channel)
{
    if (!channel)
        return sp_error_no_memory();
    return sp_run_start(agent, prompt, channel, options ? options->cancel : NULL);
}

sp_error *sp_start_turn(sp_agent *agent, const char *prompt, const seepient_options *options,
                        seepient_queue *queue, uint64_t tag, seepient_run **run)
{
    sp_error *error = sp_require(queue, "queue");
    if (error || (error = sp_require(run, "run")) || (error = sp_check_process(queue->pid)))
        return error;
    sp_channel *channel = sp_channel_new(queue, agent->runtime->io.loop, tag);
    if ((error = start(agent, prompt, options, channel)))
        sp_channel_release(channel);
    else
        *run = (seepient_run *)channel;
    return error;
}

/* An event that has no callback is never made, and so never wakes the caller. */
static uint64_t events_with_callbacks(const seepient_options *options)
{
    uint64_t wanted = 0;
    for (size_t type = 0; options && type < SP_EVENT_TYPES; type++)
        if (options->handlers[type])
            wanted |= SP_EVENT_BIT(type);
    return wanted;
}

static sp_result *dispatch_until_done(sp_queue *queue, const seepient_options *options)
{
    sp_result *result = NULL;
    while (!result) {
        sp_event *event = sp_queue_next(queue, -1);
        seepient_event_dispatch(event, options);
        if (event->type == SEEPIENT_EVENT_DONE)
            result = sp_result_retain(((sp_done *)event)->result);
        sp_event_free(event);
    }
    return result;
}

sp_error *sp_take_turn(sp_agent *agent, const char *prompt, const seepient_options *options,
                       seepient_result **result)
{
    sp_queue *queue = sp_queue_new();
    sp_channel *channel = queue ? sp_channel_new(queue, agent->runtime->io.loop, 0) : NULL;
    if (queue)
        queue->muted = ~events_with_callbacks(options);
    sp_error *error = start(agent, prompt, options, channel);
    if (!error) {
        sp_result *ended = dispatch_until_done(queue, options);
        error = sp_error_retain(ended->error);
        if (result)
            *result = ended;
        else
            sp_result_release(ended);
    }
    sp_channel_release(channel);
    sp_queue_release(queue);
    return error;
}

seepient_status seepient_ask(const char *prompt, const seepient_options *options,
                             seepient_result **result, seepient_error **error)
{
    sp_agent *agent;
    SP_CLEAR(result);
    sp_error *fault = sp_agent_from_options(options, &agent);
    if (!fault)
        fault = sp_take_turn(agent, prompt, options, result);
    sp_agent_release(agent);
    return sp_report(fault, error);
}

seepient_status seepient_start(const char *prompt, const seepient_options *options,
                               seepient_queue *queue, uint64_t tag, seepient_run **run,
                               seepient_error **error)
{
    sp_agent *agent;
    SP_CLEAR(run);
    sp_error *fault = sp_agent_from_options(options, &agent);
    if (!fault)
        fault = sp_start_turn(agent, prompt, options, queue, tag, run);
    sp_agent_release(agent);
    return sp_report(fault, error);
}

const char *seepient_run_id(const seepient_run *run)
{
    return run ? channel_of(run)->run_id.text : "";
}

void seepient_run_abort(seepient_run *run)
{
    if (run && channel_of(run)->queue->pid == sp_process_id())
        sp_channel_abort(channel_of(run));
}

void seepient_run_free(seepient_run *run)
{
    if (!run || channel_of(run)->queue->pid != sp_process_id())
        return;
    sp_channel_abort(channel_of(run));
    sp_channel_release(channel_of(run));
}
