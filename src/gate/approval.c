#include "gate/approval.h"

#include "base/clock.h"
#include "base/json_write.h"
#include "base/sensitive.h"
#include "gate/kind.h"
#include "gate/project.h"
#include "gate/resumed.h"
#include "gate/ticket.h"

/* Without approvalTimeoutMs: for someone who is there, and for someone who comes by later. */
#define USUAL_TIMEOUT_MS (3600 * 1000LL)
#define SUSPENDED_TIMEOUT_MS (USUAL_TIMEOUT_MS * 24 * 7)

static bool must_ask(const sp_passage *passage)
{
    return passage->verdict.decision == SP_ASK && !passage->approval.is_on_record;
}

static const char *obstacle_to(sp_passage *passage)
{
    return passage->obstacle ? passage->obstacle(passage) : "it cannot be drafted again later";
}

sp_error *sp_approval_check_possible(sp_passage *passage)
{
    const sp_gate_options *options = passage->run->gate->options;
    if (passage->verdict.decision != SP_ASK || options->has_approver || passage->former)
        return NULL;
    if (!options->suspends_on_wait)
        return sp_verdict_denial(&passage->verdict, passage->tool->name);
    const char *obstacle = obstacle_to(passage);
    return obstacle ? sp_error_new(SEEPIENT_DENIED,
                                   "Denied: %s %s, which needs approval. There is nobody to ask, "
                                   "and the run cannot be suspended here, because %s. The host can "
                                   "add it to grants or supply an approvalBroker.",
                                   passage->tool->name, passage->verdict.reason, obstacle)
                    : NULL;
}

static sp_error *expired(const sp_passage *passage)
{
    return sp_error_new(SEEPIENT_DENIED,
                        "Denied: nobody approved %s in time. The host can raise approvalTimeoutMs.",
                        passage->tool->name);
}

static sp_error *refused(const sp_answer *answer)
{
    return sp_error_new(SEEPIENT_DENIED, "Denied by the user%s%s", answer->text.length ? ": " : ".",
                        sp_buf_string(&answer->text));
}

static sp_error *look_up(sp_work *work)
{
    sp_passage *passage = SP_OWNER(work, sp_passage, work);
    return sp_ticket_find_approval(passage->run->gate->stores, passage->digest.hex,
                                   passage->former->expires_at, &passage->approval.is_on_record);
}

/* What was stored only says where to look. Whether it was approved is for the ledger to say. */
sp_error *sp_approval_recall(sp_passage *passage)
{
    const sp_wait *former = passage->former;
    bool is_awaited = sp_passage_is_awaited(passage);
    const sp_answer *answer = is_awaited ? former->answer : NULL;
    bool is_denied = answer && answer->failed;
    if (!former || (passage->verdict.decision != SP_ASK && !is_denied))
        return NULL;

    passage->verdict.decided_by = "approval";
    passage->approval.expires_at = former->expires_at;
    if (is_denied)
        return refused(answer);
    if (sp_clock_now() > former->expires_at)
        return answer ? sp_error_new(SEEPIENT_DENIED,
                                     "Denied: the approval of %s expired before the run was "
                                     "resumed. The host can raise approvalTimeoutMs.",
                                     passage->tool->name)
                      : expired(passage);
    if (answer || (sp_passage_is_repeated(passage) &&
                   sp_strings_contain(former->approved, passage->digest.hex)))
        sp_passage_hand_over(passage, sp_stores_thread(passage->run->gate->stores), look_up);
    return NULL;
}

static sp_error *make_diff(sp_work *work)
{
    sp_passage *passage = SP_OWNER(work, sp_passage, work);
    sp_kind_of(passage->draft)
        ->diff(&passage->approval.diff, passage->job.workspace, passage->draft);
    return sp_error_if_failed(passage->approval.diff.failed);
}

sp_error *sp_approval_prepare(sp_passage *passage)
{
    if (must_ask(passage) && sp_kind_of(passage->draft)->diff)
        sp_passage_hand_over(passage, passage->job.io->disk, make_diff);
    return NULL;
}

static void stop_waiting(sp_passage *passage, sp_error *error)
{
    sp_timer_free(passage->approval.timer);
    passage->verdict.decided_by = "approval";
    sp_passage_resume(passage, error);
}

static void on_answer(void *context, sp_request *request)
{
    sp_passage *passage = context;
    const sp_answer *answer = &request->answer;
    sp_error *error = NULL;
    if (answer->suspends) {
        sp_timer_free(passage->approval.timer);
        sp_passage_park(passage);
        return;
    }
    if (answer->failed)
        error = refused(answer);
    else if (sp_clock_now() > passage->approval.expires_at) /* timers stop while a laptop sleeps */
        error = expired(passage);
    passage->approval.scope = answer->scope;
    stop_waiting(passage, error);
}

static void on_expired(void *context)
{
    sp_passage *passage = context;
    sp_request_withdraw(passage->approval.request);
    stop_waiting(passage, expired(passage));
}

static void interrupt(sp_passage *passage)
{
    sp_request_withdraw(passage->approval.request);
    stop_waiting(passage, sp_error_aborted());
}

static sp_description describe(const sp_passage *passage)
{
    return (sp_description){&passage->action, passage->arguments, passage->verdict.reason,
                            sp_buf_text(&passage->approval.diff), passage->run->gate->redactor};
}

/* The lines around a change to such a file are secrets that nobody has named. */
static bool touches_secret_file(const sp_draft *draft)
{
    for (size_t i = 0; i < draft->file_count; i++)
        if (sp_path_is_secret(draft->files[i].named) ||
            sp_path_is_secret(draft->files[i].canonical))
            return true;
    return false;
}

void sp_put_stored_request(sp_buf *out, const char *key, const sp_passage *passage)
{
    sp_description description = describe(passage);
    sp_buf text = {0};
    bool hides_diff = description.diff.length && touches_secret_file(passage->draft);
    if (hides_diff)
        description.diff = (sp_text){0};
    sp_describe_text(&text, &description);
    if (hides_diff) {
        sp_describe_arguments(&text, &description, passage->arguments);
        sp_buf_add(&text, "The diff is not stored, because the file holds secrets.\n");
    }
    sp_put_object(out, key);
    sp_put_text(out, "text", sp_buf_text(&text));
    sp_describe_members(out, &description);
    sp_end_object(out);
    out->failed |= text.failed;
    sp_buf_free(&text);
}

/* Suspending a run again gives an approval no more time. */
static int64_t expiry(const sp_passage *passage, int64_t usual_ms)
{
    int64_t timeout_ms = passage->run->gate->options->approval_timeout_ms;
    return passage->former ? passage->former->expires_at
                           : passage->approval.asked_at + (timeout_ms ? timeout_ms : usual_ms);
}

int64_t sp_approval_suspended_expiry(const sp_passage *passage)
{
    return expiry(passage, SUSPENDED_TIMEOUT_MS);
}

static void write_request(sp_event *event, const sp_passage *passage)
{
    sp_description description = describe(passage);
    sp_describe_text(&event->text, &description);
    sp_put_object(&event->json, NULL);
    sp_put_string(&event->json, "callId", passage->call_id);
    sp_put_json(&event->json, "arguments", passage->arguments);
    sp_describe_members(&event->json, &description);
    sp_put_string(&event->json, "actionDigest", passage->digest.hex);
    sp_put_integer(&event->json, "expiresAt", passage->approval.expires_at);
    sp_end_object(&event->json);
}

sp_error *sp_approval_ask(sp_passage *passage)
{
    if (!must_ask(passage))
        return NULL;
    const char *obstacle = obstacle_to(passage);
    bool has_approver = passage->run->gate->options->has_approver;
    if (obstacle && !has_approver)
        return sp_verdict_denial(&passage->verdict, passage->tool->name);
    sp_timer *timer = sp_timer_new(passage->job.io->loop, on_expired, passage);
    sp_request *request = timer ? sp_request_new(SEEPIENT_REQUEST_APPROVAL) : NULL;
    if (!request) {
        sp_timer_free(timer);
        return sp_error_no_memory();
    }
    passage->approval.timer = timer;
    passage->approval.request = request;
    passage->approval.asked_at = sp_clock_now();
    passage->approval.expires_at = expiry(passage, USUAL_TIMEOUT_MS);
    write_request(&request->event, passage);
    request->obstacle = obstacle;
    request->can_suspend = !obstacle;
    request->is_resumed = passage->former;
    request->is_unattended = !has_approver;
    request->on_answer = on_answer;
    request->context = passage;

    sp_passage_wait(passage, interrupt);
    sp_timer_start(timer, SP_MAX(passage->approval.expires_at - passage->approval.asked_at, 0));
    sp_request_ask(request, passage->run->channel);
    return NULL;
}

static sp_error *add_grants(sp_passage *passage)
{
    sp_gate *gate = passage->run->gate;
    seepient_scope scope = passage->approval.scope;
    sp_items grants = sp_grants_for(passage->arena, &passage->action, scope);
    if (passage->arena->failed)
        return sp_error_no_memory();
    if (scope != SEEPIENT_SCOPE_PROJECT)
        return sp_gate_change_held(gate, (sp_grant_filter){0}, grants);
    return sp_error_wrap(sp_project_add(gate->stores, gate->workspace->root, grants),
                         SEEPIENT_STORE_FAILED,
                         "Not done, because the grant for this project could not be stored");
}

static sp_error *consume(sp_work *work)
{
    sp_passage *passage = SP_OWNER(work, sp_passage, work);
    sp_error *error = sp_ledger_consume(passage->run->gate->stores, passage->digest.hex,
                                        passage->approval.expires_at);
    if (!error)
        return passage->approval.scope == SEEPIENT_SCOPE_ONCE ? NULL : add_grants(passage);
    if (error->status != SEEPIENT_CONFLICT && error->status != SEEPIENT_DENIED)
        return sp_error_wrap(error, error->status, "Not done, because the ledger failed");

    const char *fate = error->status == SEEPIENT_DENIED ? "was revoked" : "has been used already";
    sp_error_free(error);
    return sp_error_new(SEEPIENT_DENIED, "Denied: the approval %s.", fate);
}

sp_error *sp_approval_consume(sp_passage *passage)
{
    /* An action that needs no approval any more still heeds a veto. */
    if (must_ask(passage) || sp_passage_is_awaited(passage))
        sp_passage_hand_over(passage, sp_stores_thread(passage->run->gate->stores), consume);
    return NULL;
}
