#include "gate/passage.h"

#include "base/clock.h"
#include "brokers/ignored.h"
#include "gate/approval.h"
#include "gate/audit.h"
#include "gate/claims.h"
#include "gate/kind.h"
#include "gate/project.h"
#include "gate/resumed.h"

/* A commit of more than this is digested off the loop. */
#define QUICK_TO_HASH (64 * SP_KIB)
enum { QUICK_TO_DERIVE = 200 }; /* files */

static const sp_broker *broker_of(const sp_passage *passage)
{
    const sp_broker *broker = sp_kind_of(passage->draft)->broker;
    return broker ? broker : passage->agent;
}

static void cancel_job(sp_passage *passage)
{
    broker_of(passage)->cancel(&passage->job);
}

static sp_error *resolve(sp_passage *passage)
{
    const sp_broker *broker = broker_of(passage);
    sp_error *error = sp_claims_check_operation(passage->tool, passage->draft);
    if (!error && broker && broker->resolve) {
        sp_passage_wait(passage, cancel_job);
        broker->resolve(&passage->job);
    }
    return error;
}

static bool was_made(const void *run, const char *path)
{
    return sp_gate_run_made(run, path);
}

static sp_error *find_needs(sp_work *work)
{
    sp_passage *passage = SP_OWNER(work, sp_passage, work);
    sp_deriver deriver = {passage->arena, passage->job.workspace, was_made, passage->run};
    passage->action = sp_action_derive(&deriver, passage->tool, passage->draft);
    return sp_error_if_failed(passage->arena->failed);
}

/* A call that commits runs alone, so what the run has made does not change meanwhile. */
static sp_error *derive(sp_passage *passage)
{
    if (passage->draft->file_count <= QUICK_TO_DERIVE)
        return find_needs(&passage->work);
    sp_passage_hand_over(passage, passage->job.io->disk, find_needs);
    return NULL;
}

static sp_error *check_claims(sp_passage *passage)
{
    return sp_claims_check_effects(passage->arena, passage->job.workspace, passage->tool,
                                   passage->draft);
}

static void cancel_finding_ignored(sp_passage *passage)
{
    sp_find_ignored_cancel(&passage->job);
}

/* Asking git is slow, so it is done only for an action that would lose a file. */
static sp_error *find_ignored(sp_passage *passage)
{
    for (size_t i = 0; i < passage->action.count && !passage->asked_git; i++)
        passage->asked_git = passage->action.needs[i].access == SP_ACCESS_DELETE;
    if (passage->asked_git) {
        sp_passage_wait(passage, cancel_finding_ignored);
        sp_find_ignored(&passage->job);
    }
    return NULL;
}

static sp_error *derive_again(sp_passage *passage)
{
    return passage->asked_git ? derive(passage) : NULL;
}

static sp_error *take_digests(sp_work *work)
{
    sp_passage *passage = SP_OWNER(work, sp_passage, work);
    sp_error *error = sp_digest_arguments(passage->arguments, &passage->arguments_digest);
    passage->digest = sp_digest_action(&passage->stamp, &passage->arguments_digest, passage->draft);
    passage->digested = true;
    return error;
}

static sp_error *digest(sp_passage *passage)
{
    size_t size = 0;
    for (size_t i = 0; i < passage->draft->file_count; i++)
        size += passage->draft->files[i].content.length + sizeof(sp_file);
    if (size <= QUICK_TO_HASH)
        return take_digests(&passage->work);
    sp_passage_hand_over(passage, passage->job.io->disk, take_digests);
    return NULL;
}

static sp_error *decide(sp_passage *passage)
{
    sp_gate *gate = passage->run->gate;
    sp_grants *held = sp_gate_held(gate);
    sp_policy policy = {gate->options->mode, &gate->options->ceiling, held,
                        passage->stored,     sp_clock_now(),          gate->options->caller};
    passage->verdict = sp_policy_decide(&policy, &passage->action);
    sp_grants_release(held);
    return NULL;
}

/* A store that fails grants nothing, which leaves the verdict as it is. */
static sp_error *load_project(sp_work *work)
{
    sp_passage *passage = SP_OWNER(work, sp_passage, work);
    sp_gate *gate = passage->run->gate;
    sp_error_free(sp_project_load(gate->stores, gate->workspace->root, &gate->stored));
    passage->stored = sp_grants_retain(gate->stored);
    return NULL;
}

/* Each time, so that another process's revocation holds at once. */
static sp_error *consult_project(sp_passage *passage)
{
    if (sp_verdict_is_open(&passage->verdict))
        sp_passage_hand_over(passage, sp_stores_thread(passage->run->gate->stores), load_project);
    return NULL;
}

static sp_error *enforce(sp_passage *passage)
{
    if (passage->stored)
        decide(passage);
    if (passage->verdict.decision == SP_DENY)
        return sp_verdict_denial(&passage->verdict, passage->tool->name);
    return sp_approval_check_possible(passage);
}

static sp_error *load_secrets(sp_work *work)
{
    sp_passage *passage = SP_OWNER(work, sp_passage, work);
    sp_gate *gate = passage->run->gate;
    sp_strings refs = passage->tool->secret_refs;
    const char **values = sp_arena_alloc(passage->arena, refs.count, sizeof(const char *));
    sp_error *error = sp_error_if_failed(!values);
    for (size_t i = 0; i < refs.count && !error; i++)
        error = sp_secret_resolve(&gate->secrets, gate->stores, refs.items[i], passage->arena,
                                  &values[i]);
    passage->job.secrets = values;
    return error;
}

static sp_error *fetch_secrets(sp_passage *passage)
{
    if (passage->draft->operation == SP_OP_BROKER && passage->tool->secret_refs.count)
        sp_passage_hand_over(passage, sp_stores_thread(passage->run->gate->stores), load_secrets);
    return NULL;
}

static sp_error *guard_secrets(sp_passage *passage)
{
    sp_error *error = NULL;
    for (size_t i = 0; passage->job.secrets && i < passage->tool->secret_refs.count && !error; i++)
        error = sp_redactor_add(passage->run->gate->redactor, passage->job.secrets[i],
                                SP_SHORTEST_SECRET);
    return error;
}

static sp_error *perform(sp_passage *passage)
{
    if (passage->draft->operation == SP_OP_NONE) {
        passage->job.outcome.bytes = passage->draft->result;
        return NULL;
    }
    if (passage->draft->fetch.later.request_id)
        passage->job.later.obstacle = passage->obstacle(passage);
    sp_passage_wait(passage, cancel_job);
    broker_of(passage)->perform(&passage->job);
    return NULL;
}

typedef sp_error *step(sp_passage *passage);

static step *const steps[] = {
    /* Describe. */
    resolve,
    derive,
    check_claims,
    find_ignored,
    derive_again,
    digest,
    sp_resumed_recognise,
    /* Judge. */
    decide,
    consult_project,
    enforce,
    sp_approval_recall,
    sp_approval_prepare,
    sp_approval_ask,
    sp_resumed_claim,
    sp_approval_consume,
    /* Record, and do. */
    fetch_secrets,
    guard_secrets,
    sp_passage_audit_dispatch,
    perform,
};

static void conclude(sp_passage *passage, sp_error *error)
{
    const sp_draft *draft = passage->draft;
    if (passage->run->channel) {
        if (!passage->digested)
            sp_error_free(take_digests(&passage->work));
        sp_passage_audit_outcome(passage, error);
        for (size_t i = 0; !error && i < draft->file_count; i++)
            if (draft->operation == SP_OP_COMMIT_FILES && !draft->files[i].exists)
                sp_gate_run_note_made(passage->run, draft->files[i].canonical);
    }
    sp_buf_free(&passage->approval.diff);
    sp_grants_release(passage->stored);
    passage->done(passage, error);
}

void sp_passage_resume(sp_passage *passage, sp_error *error)
{
    sp_channel *channel = passage->run->channel;
    passage->waiting = false;
    passage->interrupt = NULL;
    while (!error && passage->next_step < SP_COUNT(steps)) {
        step *next = steps[passage->next_step++];
        if (!channel && next == sp_approval_recall)
            break;
        /* A webhook that was sent before a suspension has been judged and recorded. */
        if (passage->job.later.was_sent && next != perform)
            continue;
        error = channel && sp_channel_is_aborted(channel) ? sp_error_aborted() : next(passage);
        if (passage->waiting)
            return;
    }
    conclude(passage, error);
}

void sp_passage_wait(sp_passage *passage, void (*interrupt)(sp_passage *passage))
{
    passage->waiting = true;
    passage->interrupt = interrupt;
}

static void abort_parked(sp_passage *passage)
{
    sp_passage_resume(passage, sp_error_aborted());
}

void sp_passage_park(sp_passage *passage)
{
    if (sp_channel_is_aborted(passage->run->channel)) {
        abort_parked(passage);
        return;
    }
    sp_passage_wait(passage, abort_parked);
    passage->parked(passage);
}

static void on_work_done(sp_work *work, sp_error *error)
{
    sp_passage_resume(SP_OWNER(work, sp_passage, work), error);
}

void sp_passage_hand_over(sp_passage *passage, sp_workers *workers,
                          sp_error *(*work)(sp_work *work))
{
    passage->work = (sp_work){.perform = work, .done = on_work_done};
    sp_passage_wait(passage, NULL);
    sp_workers_submit(workers, &passage->work);
}

static void on_job_done(sp_job *job, sp_error *error)
{
    sp_passage *passage = SP_OWNER(job, sp_passage, job);
    if (error && error->status == SEEPIENT_SUSPENDED && passage->draft->fetch.later.request_id) {
        sp_error_free(error);
        sp_passage_park(passage);
    } else {
        sp_passage_resume(passage, error);
    }
}

static bool may_reach(const sp_job *job, const char *origin)
{
    const sp_passage *passage = SP_OWNER(job, sp_passage, job);
    return sp_ceiling_allows_origin(&passage->run->gate->options->ceiling, origin);
}

void sp_passage_start(sp_passage *passage)
{
    sp_gate_run *run = passage->run;
    const char *principal = sp_stores_principal(run->gate->stores);
    passage->stamp = (sp_stamp){principal,        run->channel ? run->channel->run_id.text : NULL,
                                passage->call_id, passage->ordinal,
                                passage->tool,    run->gate->workspace->root};
    passage->action = (sp_action){passage->tool, passage->draft};
    passage->job = (sp_job){.io = run->gate->io,
                            .channel = run->channel,
                            .workspace = run->gate->workspace,
                            .network = run->gate->network,
                            .principal = principal,
                            .run_started_at = run->started_at,
                            .tool = passage->tool,
                            .call_id = passage->call_id,
                            .redactor = run->gate->redactor,
                            .arena = passage->arena,
                            .draft = passage->draft,
                            .may_reach = may_reach,
                            .done = on_job_done};
    sp_passage_resume(passage, NULL);
}

void sp_passage_abort(sp_passage *passage)
{
    if (passage->interrupt)
        passage->interrupt(passage);
}
