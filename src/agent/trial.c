#include "agent/trial.h"

#include "agent/gateway.h"

sp_error *sp_agent_set_trial_call(sp_agent *agent, const char *name, const char *arguments)
{
    agent->trial = sp_message_new(SP_ROLE_ASSISTANT);
    sp_part *call = agent->trial ? sp_message_add(agent->trial, SP_PART_CALL) : NULL;
    if (!call)
        return sp_error_no_memory();
    agent->registry = (sp_registry){0};
    sp_buf_add(&call->id, "test");
    sp_buf_add(&call->name, name);
    sp_buf_add(&call->text, arguments);
    return sp_error_if_failed(sp_message_failed(agent->trial));
}

sp_error *sp_agent_set_trial(sp_agent *agent, const sp_tool *tool, sp_secrets secrets,
                             const char *arguments)
{
    sp_error *error = sp_agent_set_trial_call(agent, tool->spec.name, arguments);
    if (error)
        return error;
    sp_gateway_free(agent->gateway);
    agent->gateway = NULL;
    agent->gate.secrets = secrets;
    return sp_registry_set_stored(&agent->arena, &agent->registry, tool, 1);
}

static void on_result(void *context, sp_message *results)
{
    sp_run *run = context;
    run->batch = NULL;
    sp_run_add(run, results);
    sp_run_finish(run, sp_channel_is_aborted(run->channel) ? sp_error_aborted() : NULL);
}

void sp_run_try(sp_run *run)
{
    sp_message *message = run->agent->trial;
    if (run->agent->gateway && sp_gateway_takes_over(run, sp_run_try))
        return;
    if (!message->parts->name.length) {
        sp_run_finish(run, NULL);
        return;
    }
    if (!sp_run_reserve(run, 2) ||
        !(run->batch = sp_batch_new(run->agent, &run->gate, message, on_result, run))) {
        sp_run_finish(run, sp_error_no_memory());
        return;
    }
    sp_run_add(run, message);
    sp_batch_start(run->batch, NULL);
}
