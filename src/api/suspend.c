#include "agent/suspend.h"
#include "agent/answers.h"
#include "agent/session.h"
#include "agent/snapshot.h"
#include "api/admin.h"
#include "api/agent.h"
#include "base/utf8.h"

#include <seepient/run.h>
#include <seepient/session.h>
#include <seepient/suspend.h>

#define LONGEST_ANSWER (16 * SP_MIB)

static sp_error *suspend(seepient_event *event)
{
    sp_request *request = (sp_request *)event;
    if (!event ||
        (event->type != SEEPIENT_REQUEST_APPROVAL && event->type != SEEPIENT_REQUEST_WEBHOOK))
        return sp_error_new(
            SEEPIENT_INVALID_ARGUMENT,
            "A run can be suspended only at an APPROVAL or a WEBHOOK request. Answer "
            "any other.");
    sp_error *error = sp_check_process(request->channel->queue->pid);
    if (error)
        return error;
    if (!request->can_suspend && sp_request_is_open(request))
        return sp_error_new(
            SEEPIENT_UNSUPPORTED,
            "The run cannot be suspended here, because %s. It goes on waiting: answer "
            "the request, or abort the run.",
            request->obstacle);
    if (sp_request_suspend(request) == SEEPIENT_OK)
        return NULL;
    return sp_error_new(SEEPIENT_STALE,
                        "The request was already answered or withdrawn, so the run no "
                        "longer waits for it.");
}

seepient_status seepient_event_suspend(seepient_event *request, seepient_error **error)
{
    return sp_report(suspend(request), error);
}

/* A run has its id from the start, so that much must be known of a resumed one. */
static sp_error *learn_run_id(seepient_agent *agent)
{
    sp_error *error = sp_handle_claim(agent);
    if (error)
        return error;
    bool is_known = *agent->core->suspended_run.text;
    sp_agent_unclaim(agent->core);
    if (!is_known && !(error = sp_handle_claim_open(agent)))
        sp_agent_unclaim(agent->core);
    return error;
}

seepient_status seepient_agent_resume(seepient_agent *agent, seepient_result **result,
                                      seepient_error **error)
{
    SP_CLEAR(result);
    sp_error *fault = learn_run_id(agent);
    return fault ? sp_report(fault, error)
                 : seepient_agent_chat(agent, sp_resume_prompt, result, error);
}

seepient_status seepient_agent_start_resume(seepient_agent *agent, seepient_queue *queue,
                                            uint64_t tag, seepient_run **run,
                                            seepient_error **error)
{
    SP_CLEAR(run);
    sp_error *fault = learn_run_id(agent);
    return fault ? sp_report(fault, error)
                 : seepient_agent_start(agent, sp_resume_prompt, queue, tag, run, error);
}

seepient_status seepient_agent_cancel_suspended(seepient_agent *agent, seepient_error **error)
{
    sp_error *fault = sp_handle_claim(agent);
    if (!fault) {
        fault = sp_handle_in_store(agent, sp_agent_cancel_run);
        sp_agent_unclaim(agent->core);
    }
    return sp_report(fault, error);
}

static sp_error *list_approvals(void *context)
{
    sp_admin *admin = context;
    return sp_answers_list(admin->setup.stores, admin->after, admin->limit, &admin->out);
}

seepient_status seepient_approval_list(const seepient_options *options, int64_t after,
                                       int64_t limit, seepient_value **approvals,
                                       seepient_error **error)
{
    return sp_admin_page(options, list_approvals, after, limit, approvals, error);
}

typedef struct {
    sp_admin admin;
    sp_late_answer answer;
    sp_agent *agent;
} answering;

static sp_error *give_in_store(void *context)
{
    answering *self = context;
    return sp_answers_give(self->agent, &self->answer, &self->admin.out);
}

static sp_error *check_answer(const sp_late_answer *answer)
{
    if (answer->kind == SP_WAIT_APPROVAL && !answer->digest)
        return sp_require(NULL, "action_digest");
    if (answer->text && strnlen(answer->text, LONGEST_ANSWER + 1) > LONGEST_ANSWER)
        return sp_error_new(SEEPIENT_LIMIT_EXCEEDED,
                            "The answer is larger than %zu MiB. Send less.",
                            LONGEST_ANSWER / SP_MIB);
    sp_text text = sp_text_of(answer->text);
    if (sp_utf8_valid_length(text) < text.length)
        return sp_error_new(SEEPIENT_INVALID_ARGUMENT,
                            "The answer is not UTF-8. Convert it first.");
    return NULL;
}

/* The agent is made on this thread, since it reads the environment. */
static sp_error *give(void *context)
{
    answering *self = context;
    const sp_setup *setup = &self->admin.setup;
    sp_error *error = check_answer(&self->answer);
    if (!error)
        error = sp_agent_new(setup->runtime, setup->config, setup->stores, &self->agent);
    if (!error)
        error = sp_workers_call(sp_stores_thread(setup->stores), give_in_store, self);
    sp_agent_release(self->agent);
    return error;
}

static seepient_status answer_late(const seepient_options *options, sp_late_answer answer,
                                   seepient_value **report, seepient_error **error)
{
    answering self = {.answer = answer};
    return sp_admin_here(options, give, &self.admin, report, error);
}

seepient_status seepient_approval_allow(const seepient_options *options, const char *action_digest,
                                        seepient_value **report, seepient_error **error)
{
    return answer_late(options, (sp_late_answer){SP_WAIT_APPROVAL, action_digest}, report, error);
}

seepient_status seepient_approval_deny(const seepient_options *options, const char *action_digest,
                                       const char *message, seepient_value **report,
                                       seepient_error **error)
{
    return answer_late(options, (sp_late_answer){SP_WAIT_APPROVAL, action_digest, 0, true, message},
                       report, error);
}

seepient_status seepient_webhook_deliver(const seepient_options *options, uint64_t request_id,
                                         const char *answer, bool failed, seepient_value **report,
                                         seepient_error **error)
{
    return answer_late(options,
                       (sp_late_answer){SP_WAIT_WEBHOOK, NULL, (int64_t)request_id, failed, answer},
                       report, error);
}

static sp_error *take_snapshot(void *context)
{
    sp_admin *admin = context;
    sp_error *error = sp_session_check_id(admin->id, SEEPIENT_INVALID_ARGUMENT);
    return error ? error : sp_snapshot_write(admin->setup.stores, admin->id, &admin->out);
}

seepient_status seepient_snapshot_take(const seepient_options *options, const char *session_id,
                                       seepient_value **snapshot, seepient_error **error)
{
    return sp_admin_in_store(options, take_snapshot, &(sp_admin){.id = session_id}, snapshot,
                             error);
}

/* Replaces the agent with one that has the session, if that has the same suspension. */
static sp_error *prefer_session(const seepient_options *options, const char *id,
                                seepient_agent **agent)
{
    const sp_agent *loose = (*agent)->core;
    seepient_agent *stored = NULL;
    sp_error *error = NULL;
    if (!loose->config->settings.stateless &&
        seepient_session_resume(options, id, &stored, &error) == SEEPIENT_NOT_FOUND) {
        sp_error_free(error);
        return NULL;
    }
    const sp_suspension *found = stored ? stored->core->suspension : NULL;
    bool is_same = found && sp_equal(found->seal.hex, loose->suspension->seal.hex);
    seepient_agent_free(is_same ? *agent : stored);
    if (is_same)
        *agent = stored;
    return error;
}

seepient_status seepient_snapshot_open(const seepient_options *options, const char *json,
                                       size_t length, seepient_agent **agent,
                                       seepient_error **error)
{
    seepient_agent *made = NULL;
    sp_buf id = {0};
    SP_CLEAR(agent);
    sp_error *fault = sp_require(agent, "agent");
    if (!fault && !(fault = sp_require(json, "json")) &&
        (made = sp_handle_create_in(options, NULL, &fault)) &&
        !(fault = sp_snapshot_read(made->core, (sp_text){json, length}, &id)))
        fault = prefer_session(options, id.data, &made);
    sp_buf_free(&id);
    return sp_report_agent(fault, made, agent, error);
}
