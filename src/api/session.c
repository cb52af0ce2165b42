#include "agent/session.h"
#include "api/admin.h"
#include "api/agent.h"
#include "base/json_write.h"

#include <seepient/run.h>
#include <seepient/session.h>

seepient_agent *sp_handle_create_in(const seepient_options *options, const char *id,
                                    sp_error **error)
{
    seepient_agent *agent = NULL;
    if (id && (*error = sp_session_check_id(id, SEEPIENT_INVALID_ARGUMENT)))
        return NULL;
    seepient_options *copy = sp_options_copy(options);
    sp_buf json = {0};
    sp_put_object(&json, NULL);
    sp_put_string(&json, "sessionId", id);
    sp_end_object(&json);
    if (!copy || json.failed)
        *error = sp_error_no_memory();
    else if (seepient_options_set_json(copy, json.data, error) == SEEPIENT_OK)
        seepient_create(copy, &agent, error);
    sp_buf_free(&json);
    seepient_options_free(copy);
    return agent;
}

seepient_status seepient_session_resume(const seepient_options *options, const char *id,
                                        seepient_agent **agent, seepient_error **error)
{
    seepient_agent *made = NULL;
    SP_CLEAR(agent);
    sp_error *fault = sp_require(agent, "agent");
    if (!fault && !(fault = sp_require(id, "id")))
        made = sp_handle_create_in(options, id, &fault);
    if (made && !(fault = sp_handle_claim_open(made))) {
        fault = made->core->session->count ? NULL : sp_session_not_found(id);
        sp_agent_unclaim(made->core);
    }
    return sp_report_agent(fault, made, agent, error);
}

/* A session whose summary is damaged is still listed, so that it can be deleted. */
static bool put_session(void *context, const char *id, int64_t rank, const char *summary)
{
    sp_buf *out = context;
    sp_json *members;
    sp_error *error = sp_json_parse(sp_text_of(summary), &members);
    out->failed |= error && error->status == SEEPIENT_NO_MEMORY;
    sp_put_object(out, NULL);
    sp_put_string(out, "id", id);
    sp_put_integer(out, "cursor", rank);
    SP_JSON_EACH (member, sp_json_type(members) == SEEPIENT_TYPE_OBJECT ? members : NULL)
        if (!sp_equal(sp_json_key(member), "version"))
            sp_put_json(out, sp_json_key(member), member);
    sp_end_object(out);
    sp_json_free(members);
    sp_error_free(error);
    return !out->failed;
}

static sp_error *list_sessions(void *context)
{
    sp_admin *admin = context;
    sp_put_array(&admin->out, NULL);
    sp_error *error = sp_sessions_list(admin->setup.stores, admin->after, (size_t)admin->limit,
                                       put_session, &admin->out);
    sp_end_array(&admin->out);
    return error;
}

seepient_status seepient_session_list(const seepient_options *options, int64_t after, int64_t limit,
                                      seepient_value **sessions, seepient_error **error)
{
    return sp_admin_page(options, list_sessions, after, limit, sessions, error);
}

static sp_error *delete_session(void *context)
{
    const sp_admin *admin = context;
    sp_error *error = sp_session_check_id(admin->id, SEEPIENT_INVALID_ARGUMENT);
    if (!error)
        error = sp_sessions_remove(admin->setup.stores, admin->id);
    if (!error || error->status != SEEPIENT_NOT_FOUND)
        return error;
    sp_error_free(error);
    return sp_session_not_found(admin->id);
}

seepient_status seepient_session_delete(const seepient_options *options, const char *id,
                                        seepient_error **error)
{
    return sp_admin_in_store(options, delete_session, &(sp_admin){.id = id}, NULL, error);
}

seepient_status seepient_agent_export(seepient_agent *agent, seepient_value **saved,
                                      seepient_error **error)
{
    sp_buf json = {0};
    sp_error *fault = sp_handle_claim_open(agent);
    if (!fault) {
        fault = sp_conversation_export(&json, &agent->core->conversation, &agent->core->redactor);
        sp_agent_unclaim(agent->core);
    }
    return sp_report_value(fault, &json, saved, error);
}

static sp_error *save_import(sp_agent *core)
{
    return sp_session_save(core, true);
}

static sp_error *import(seepient_agent *agent, sp_text json)
{
    sp_error *error = sp_handle_claim_open(agent);
    if (error)
        return error;
    sp_agent *core = agent->core;
    sp_conversation other = {0};
    if (core->session && core->session->count)
        error = sp_error_new(SEEPIENT_CONFLICT,
                             "The session \"%s\" has a conversation already. Clear it first, or "
                             "use another id.",
                             core->session->id);
    if (!error && !(error = sp_conversation_import(&other, json))) {
        sp_agent_swap_conversation(core, &other);
        /* A store can fail after it has taken the entries. The agent must then have them too. */
        if (core->session && (error = sp_handle_in_store(agent, save_import)) &&
            !core->session->count)
            sp_agent_swap_conversation(core, &other);
    }
    sp_conversation_free(&other);
    sp_agent_unclaim(core);
    return error;
}

seepient_status seepient_agent_import(seepient_agent *agent, const char *json, size_t length,
                                      seepient_error **error)
{
    sp_error *fault = sp_require(json, "json");
    return sp_report(fault ? fault : import(agent, (sp_text){json, length}), error);
}

/* What has changed since the agent was made from the options that the fork has too. */
static sp_error *catch_up(sp_agent *fork, sp_agent *core)
{
    if (core->conversation.history.count) { /* it has had the images for its first prompt */
        sp_message_free(fork->next_prompt);
        fork->next_prompt = NULL;
    }
    sp_error *error = sp_gate_inherit(&fork->gate, &core->gate);
    return error || !core->chosen.items ? error : sp_agent_offer_tools(fork, core->chosen);
}

/* By way of an export, since the fork has yet to learn which secrets to keep from its store. */
static sp_error *make_fork(const seepient_agent *agent, const char *id, seepient_agent **fork)
{
    sp_agent *core = agent->core;
    sp_buf json = {0};
    sp_error *error = sp_conversation_export(&json, &core->conversation, &core->redactor);
    *fork = error ? NULL : sp_handle_create_in(sp_handle_options(agent), id, &error);
    if (*fork && !(error = catch_up((*fork)->core, core)))
        error = import(*fork, sp_buf_text(&json));
    sp_buf_free(&json);
    return error;
}

seepient_status seepient_agent_fork(seepient_agent *agent, const char *id, seepient_agent **fork,
                                    seepient_error **error)
{
    seepient_agent *made = NULL;
    SP_CLEAR(fork);
    sp_error *fault = sp_require(fork, "fork");
    if (!fault && !(fault = sp_handle_claim_open(agent))) {
        fault = make_fork(agent, id, &made);
        sp_agent_unclaim(agent->core);
    }
    return sp_report_agent(fault, made, fork, error);
}
