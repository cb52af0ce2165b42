#include "api/agent.h"

#include "agent/session.h"
#include "api/config.h"
#include "api/run.h"
#include "api/status.h"
#include "base/encoding.h"
#include "base/json_write.h"
#include "base/message_json.h"
#include "os/process_id.h"

#include <seepient/admin.h>
#include <seepient/run.h>

static sp_error *check(const seepient_agent *agent)
{
    return agent ? sp_check_process(agent->core->runtime->pid) : sp_require(agent, "agent");
}

static sp_error *check_idle(const seepient_agent *agent)
{
    sp_error *error = check(agent);
    return !error && agent->chatting ? sp_error_busy() : error;
}

sp_error *sp_handle_claim(seepient_agent *agent)
{
    sp_error *error = check_idle(agent);
    return error ? error : sp_agent_claim(agent->core, NULL);
}

typedef struct {
    sp_error *(*perform)(sp_agent *core);
    sp_agent *core;
} store_call;

static sp_error *make_call(void *context)
{
    const store_call *call = context;
    return call->perform(call->core);
}

sp_error *sp_handle_in_store(seepient_agent *agent, sp_error *(*perform)(sp_agent *core))
{
    sp_agent *core = agent->core;
    sp_activity activity = {0};
    sp_error *error = sp_runtime_enter(core->runtime, &activity);
    if (error)
        return error;
    error =
        sp_workers_call(sp_stores_thread(core->stores), make_call, &(store_call){perform, core});
    sp_runtime_leave(core->runtime, &activity);
    return error;
}

sp_error *sp_handle_claim_open(seepient_agent *agent)
{
    sp_error *error = sp_handle_claim(agent);
    if (error || !agent->core->session || agent->core->session->is_open)
        return error;
    if ((error = sp_handle_in_store(agent, sp_session_open)))
        sp_agent_unclaim(agent->core);
    return error;
}

static void release(seepient_agent *agent)
{
    if (!sp_refs_drop(&agent->refs))
        return;
    sp_agent_release(agent->core);
    seepient_options_free(agent->options);
    seepient_options_free(agent->model_options);
    free(agent);
}

seepient_status sp_report_agent(sp_error *fault, seepient_agent *made, seepient_agent **agent,
                                seepient_error **error)
{
    if (fault && made)
        release(made);
    else if (!fault)
        *agent = made;
    return sp_report(fault, error);
}

seepient_status seepient_create(const seepient_options *options, seepient_agent **agent,
                                seepient_error **error)
{
    SP_CLEAR(agent);
    sp_error *fault = sp_require(agent, "agent");
    seepient_agent *made = fault ? NULL : calloc(1, sizeof *made);
    if (!made)
        return sp_report(fault ? fault : sp_error_no_memory(), error);

    made->refs = 1;
    made->options = sp_options_copy(options);
    fault = made->options ? sp_agent_from_options(options, &made->core) : sp_error_no_memory();
    if (!fault && made->core->config->settings.session_id)
        fault = sp_session_attach(made->core, made->core->config->settings.session_id);
    return sp_report_agent(fault, made, agent, error);
}

seepient_status seepient_create_chat(const seepient_options *options, seepient_agent **agent,
                                     seepient_error **error)
{
    static const char *const defaults[][2] = {{"stateDir", "{\"stateDir\":false}"},
                                              {"tools", "{\"tools\":[]}"}};
    SP_CLEAR(agent);
    seepient_options *slim = sp_options_copy(options);
    if (!slim)
        return sp_report(sp_error_no_memory(), error);
    for (size_t i = 0; i < SP_COUNT(defaults); i++)
        if (!sp_json_get(slim->document, defaults[i][0]) &&
            !(slim->runtime && sp_json_get(slim->runtime->defaults, defaults[i][0])))
            seepient_options_set_json(slim, defaults[i][1], NULL);
    seepient_status status = seepient_create(slim, agent, error);
    seepient_options_free(slim);
    return status;
}

seepient_status seepient_agent_chat(seepient_agent *agent, const char *prompt,
                                    seepient_result **result, seepient_error **error)
{
    SP_CLEAR(result);
    sp_error *fault = check(agent);
    if (fault || atomic_exchange(&agent->chatting, true))
        return sp_report(fault ? fault : sp_error_busy(), error);
    sp_refs_add(&agent->refs);
    fault = sp_take_turn(agent->core, prompt, agent->options, result);
    agent->chatting = false;
    release(agent);
    return sp_report(fault, error);
}

seepient_status seepient_agent_start(seepient_agent *agent, const char *prompt,
                                     seepient_queue *queue, uint64_t tag, seepient_run **run,
                                     seepient_error **error)
{
    SP_CLEAR(run);
    sp_error *fault = check_idle(agent);
    if (!fault)
        fault = sp_start_turn(agent->core, prompt, agent->options, queue, tag, run);
    return sp_report(fault, error);
}

seepient_status seepient_agent_add_image(seepient_agent *agent, const char *media_type,
                                         const void *bytes, size_t length, seepient_error **error)
{
    sp_error *fault = sp_require(bytes, "bytes");
    if (fault || (fault = sp_handle_claim(agent)))
        return sp_report(fault, error);
    sp_buf base64 = {0};
    sp_base64_encode(&base64, (sp_text){bytes, length});
    fault = base64.failed ? sp_error_no_memory()
                          : sp_agent_add_image(agent->core, media_type, sp_buf_text(&base64));
    sp_buf_free(&base64);
    sp_agent_unclaim(agent->core);
    return sp_report(fault, error);
}

seepient_status seepient_agent_steer(seepient_agent *agent, const char *message,
                                     seepient_error **error)
{
    sp_error *fault = check(agent);
    return sp_report(fault ? fault : sp_agent_steer(agent->core, message), error);
}

seepient_status seepient_agent_usage(seepient_agent *agent, seepient_value **usage,
                                     seepient_error **error)
{
    sp_buf json = {0};
    sp_error *fault = check(agent);
    if (!fault) {
        pthread_mutex_lock(&agent->core->lock);
        sp_usage total = agent->core->conversation.usage;
        pthread_mutex_unlock(&agent->core->lock);
        sp_put_usage(&json, NULL, &total);
    }
    return sp_report_value(fault, &json, usage, error);
}

seepient_status seepient_agent_history(seepient_agent *agent, seepient_value **history,
                                       seepient_error **error)
{
    sp_buf json = {0};
    sp_error *fault = sp_handle_claim_open(agent);
    if (!fault) {
        sp_put_object(&json, NULL);
        sp_put_history(&json, "messages", &agent->core->conversation.history);
        sp_put_usage(&json, "usage", &agent->core->conversation.usage);
        sp_end_object(&json);
        sp_agent_unclaim(agent->core);
    }
    return sp_report_value(fault, &json, history, error);
}

seepient_status seepient_agent_clear(seepient_agent *agent, seepient_error **error)
{
    sp_error *fault = sp_handle_claim(agent);
    if (fault)
        return sp_report(fault, error);
    if (!agent->core->session || !(fault = sp_handle_in_store(agent, sp_session_clear)))
        sp_agent_rewind(agent->core, 0);
    sp_agent_unclaim(agent->core);
    return sp_report(fault, error);
}

seepient_status seepient_agent_grants(seepient_agent *agent, seepient_value **grants,
                                      seepient_error **error)
{
    sp_buf json = {0};
    sp_error *fault = check(agent);
    if (!fault) {
        sp_grants *held = sp_gate_held(&agent->core->gate);
        sp_put_grants(&json, NULL, held);
        sp_grants_release(held);
    }
    return sp_report_value(fault, &json, grants, error);
}

seepient_status seepient_agent_revoke_grant(seepient_agent *agent, const char *id,
                                            seepient_error **error)
{
    sp_error *fault = check(agent);
    if (fault)
        return sp_report(fault, error);
    sp_grants *held = sp_gate_held(&agent->core->gate);
    if (sp_grants_have(held, id))
        fault = sp_gate_change_held(&agent->core->gate, (sp_grant_filter){id}, (sp_items){0});
    else
        fault = sp_error_new(SEEPIENT_NOT_FOUND,
                             "The agent holds no grant with that id. List its grants to see them.");
    sp_grants_release(held);
    return sp_report(fault, error);
}

void seepient_agent_abort(seepient_agent *agent)
{
    if (agent && agent->core->runtime->pid == sp_process_id())
        sp_agent_abort(agent->core);
}

void seepient_agent_free(seepient_agent *agent)
{
    if (agent && agent->core->runtime->pid == sp_process_id())
        release(agent);
}
