#include "agent/suspend.h"

#include "agent/parking.h"
#include "agent/session.h"
#include "base/clock.h"
#include "base/json_write.h"
#include "base/message_saved.h"
#include "gate/ticket.h"

sp_error *sp_error_suspended(const sp_agent *agent)
{
    return sp_error_new(
        SEEPIENT_BUSY,
        "The run %s of this conversation is suspended. Resume it or cancel it first.",
        agent->suspended_run.text);
}

/* Commands and relative paths start at the workspace, so a run that may have any is bound to it. */
static const char *workspace_of(const sp_agent *agent)
{
    for (size_t i = 0; i < agent->registry.count; i++)
        if (agent->registry.tools[i].facts.operations & SP_WORKSPACE_OPERATIONS)
            return agent->config->workspace.root;
    return NULL;
}

static void put_suspension(sp_buf *out, const sp_run *run)
{
    sp_note_begin(out, "suspension");
    sp_put_progress(
        out, &(sp_progress){run->channel->run_id.text, workspace_of(run->agent),
                            (int64_t)run->result->messages.count, run->steps, run->corrections,
                            SP_MAX(sp_clock_now() - run->running_since, 0), run->result->usage});
    size_t count;
    const sp_tool_call *calls = sp_batch_calls(run->batch, &count);
    sp_put_array(out, "calls");
    for (size_t i = 0; i < count; i++)
        sp_put_saved_call(out, &calls[i]);
    sp_end_array(out);
    sp_put_array(out, "steering");
    for (size_t i = 0; i < run->agent->steering.count; i++)
        sp_put_saved_message(out, NULL, run->agent->steering.items[i], &run->agent->redactor);
    sp_end_array(out);
    sp_note_end(out);
}

/* Members for the error's details and the session's summary, which is all that a search reads. */
static void put_waits(sp_buf *out, const sp_json *suspension)
{
    static const char *const keys[] = {"waitsFor",     "callId",    "name",
                                       "actionDigest", "expiresAt", "requestId"};
    sp_put_json(out, "runId", sp_json_get(suspension, "runId"));
    sp_put_array(out, "waits");
    SP_JSON_EACH (call, sp_json_get(suspension, "calls")) {
        if (!sp_json_get(call, "waitsFor"))
            continue;
        sp_put_object(out, NULL);
        for (size_t i = 0; i < SP_COUNT(keys); i++)
            if (sp_json_get(call, keys[i]))
                sp_put_json(out, keys[i], sp_json_get(call, keys[i]));
        sp_end_object(out);
    }
    sp_end_array(out);
}

/* What the run ends with. */
static sp_error *suspended(const sp_session *session, const sp_json *suspension)
{
    sp_buf details = {0};
    sp_put_object(&details, NULL);
    sp_put_string(&details, "sessionId", session->id);
    put_waits(&details, suspension);
    sp_end_object(&details);
    sp_error *error = sp_error_new(SEEPIENT_SUSPENDED,
                                   "The run waits for an answer, and is suspended in the session "
                                   "\"%s\". Give the answer, and resume it.",
                                   session->id);
    if (!details.failed)
        error = sp_error_with_details(error, details.data);
    sp_buf_free(&details);
    return error;
}

/* A run that is resumed too early writes nothing, so a host can try as often as it likes. */
static bool is_unchanged(const sp_run *run, const sp_json *suspension)
{
    if (!run->resumption || run->resumption->has_claimed || !run->agent->session)
        return false;
    static const char *const keys[] = {"calls", "steering"};
    sp_buf now = {0}, before = {0};
    for (size_t i = 0; i < SP_COUNT(keys); i++) {
        sp_put_json(&now, NULL, sp_json_get(suspension, keys[i]));
        sp_put_json(&before, NULL, sp_json_get(run->agent->suspension->json, keys[i]));
    }
    bool is_same = !now.failed && sp_text_equal(sp_buf_text(&now), sp_buf_text(&before));
    sp_buf_free(&now);
    sp_buf_free(&before);
    return is_same;
}

static sp_error *enter_in_ledger(sp_run *run, const sp_json *suspension)
{
    size_t count;
    const sp_tool_call *calls = sp_batch_calls(run->batch, &count);
    sp_digest seal;
    sp_error *error = sp_suspension_seal(suspension, calls->message, &seal);
    for (size_t i = 0; i < count && !error; i++)
        error = sp_tool_call_keep_approvals(&calls[i]);
    return error ? error : sp_ticket_issue(run->agent->stores, run->channel->run_id.text, seal.hex);
}

static sp_error *append(sp_agent *agent, const char *entry, const sp_json *suspension)
{
    sp_error *error = sp_session_save(agent, false);
    if (error)
        return error;
    sp_buf *listing = &agent->session->suspended;
    sp_put_object(listing, NULL);
    sp_put_integer(listing, "position", agent->session->count + 1);
    put_waits(listing, suspension);
    sp_end_object(listing);
    error = sp_session_append(agent, (sp_strings){&entry, 1}, true);
    sp_buf_free(listing);
    return error;
}

/* The run's id names the session, unless it came from a snapshot, and so may have one already. */
static sp_error *append_to_new_session(sp_run *run, const char *entry, const sp_json *suspension)
{
    sp_agent *agent = run->agent;
    sp_id id = run->gate.is_resumed ? sp_id_new() : run->channel->run_id;
    sp_error *error = sp_session_attach(agent, id.text);
    if (error)
        return error;
    agent->session->is_open = true;
    if ((error = append(agent, entry, suspension))) {
        sp_session_free(agent->session);
        agent->session = NULL;
    }
    return error;
}

static sp_error *write_down(sp_run *run, const char *entry, const sp_json *suspension)
{
    sp_error *error = run->resumption ? sp_run_claim(run) : NULL;
    if (error)
        return error;
    if (!(error = enter_in_ledger(run, suspension)))
        error = run->agent->session ? append(run->agent, entry, suspension)
                                    : append_to_new_session(run, entry, suspension);
    return error ? sp_error_wrap(error, error->status, "The run could not be suspended") : NULL;
}

static sp_error *store(sp_work *work)
{
    sp_run *run = SP_OWNER(work, sp_run, store_work);
    sp_buf text = {0};
    sp_json *entry = NULL;
    put_suspension(&text, run);
    sp_error *error = text.failed ? sp_error_no_memory()
                                  : sp_json_parse_up_to(sp_buf_text(&text), SIZE_MAX, &entry);
    const sp_json *suspension = sp_json_get(entry, "suspension");
    if (!error && !is_unchanged(run, suspension))
        error = write_down(run, text.data, suspension);
    if (!error) {
        run->is_stored = true;
        error = suspended(run->agent->session, suspension);
    }
    sp_json_free(entry);
    sp_buf_free(&text);
    return error;
}

static void on_stored(sp_work *work, sp_error *error)
{
    sp_run *run = SP_OWNER(work, sp_run, store_work);
    if (run->is_stored) {
        run->agent->session->is_open = false;
        run->agent->suspended_run = run->channel->run_id;
    }
    sp_error_free(run->stop);
    run->stop = error;
    sp_batch_release(run->batch, error);
}

void sp_run_suspend(sp_run *run)
{
    const sp_error *stop = run->stop ? run->stop : run->gate.audit_error;
    pthread_mutex_lock(&run->agent->lock);
    run->agent->is_steerable = false;
    pthread_mutex_unlock(&run->agent->lock);
    run->store_work = (sp_work){store, on_stored};
    if (stop)
        on_stored(&run->store_work, sp_error_retain(stop));
    else
        sp_workers_submit(sp_stores_thread(run->agent->stores), &run->store_work);
}
