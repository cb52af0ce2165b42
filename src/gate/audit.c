#include "gate/audit.h"

#include "gate/kind.h"
#include "gate/record.h"

static void record(sp_passage *passage, const char *state, const sp_error *error)
{
    const sp_gate *gate = passage->run->gate;
    sp_record row = {.stamp = &passage->stamp,
                     .action = &passage->action,
                     .state = state,
                     .arguments_digest = &passage->arguments_digest,
                     .action_digest = &passage->digest,
                     .error = error ? error->status : SEEPIENT_OK,
                     .status = passage->job.outcome.status};
    if (!passage->dispatched) {
        row.decided_by = passage->verdict.decided_by;
        row.reason = passage->verdict.reason;
        row.metadata = gate->metadata;
    }
    sp_buf json = {0};
    sp_put_record(&json, &row, gate->redactor);
    sp_gate_run_record(passage->run, &json);
}

static sp_error *unaudited(const sp_gate_run *run)
{
    return sp_error_wrap(sp_error_retain(run->audit_error), SEEPIENT_STORE_FAILED,
                         "Not done, because it could not be audited");
}

static void on_flushed(sp_flush *flush, sp_error *error)
{
    sp_passage *passage = SP_OWNER(flush, sp_passage, flush);
    if (passage->run->audit_error)
        sp_error_free(error);
    else
        passage->run->audit_error = error;
    sp_passage_resume(passage, unaudited(passage->run));
}

sp_error *sp_passage_audit_dispatch(sp_passage *passage)
{
    sp_gate_run *run = passage->run;
    record(passage, "dispatched", NULL);
    passage->dispatched = true;
    if (run->audit_error)
        return unaudited(run);

    /* A read need not wait for the disk, but even it waits to see that the store works at all. */
    const sp_kind *kind = sp_kind_of(passage->draft);
    bool is_read = kind->only_reads && kind->only_reads(passage->draft);
    if (!is_read || !sp_trail_is_proven(run->trail)) {
        passage->flush.done = on_flushed;
        sp_passage_wait(passage, NULL);
        sp_trail_flush(run->trail, !is_read, &passage->flush);
    }
    return NULL;
}

static const char *final_state(const sp_passage *passage, const sp_error *error)
{
    int status = passage->job.outcome.status;
    if (!error)
        return status && (passage->draft->operation == SP_OP_PROCESS || status >= 400)
                   ? "failed"
                   : "succeeded";
    if (error->status == SEEPIENT_SUSPENDED)
        return "suspended";
    if (passage->job.indeterminate)
        return "indeterminate";
    if (error->status == SEEPIENT_ABORTED)
        return "aborted";
    return error->status == SEEPIENT_DENIED && !passage->dispatched ? "denied" : "failed";
}

void sp_passage_audit_outcome(sp_passage *passage, const sp_error *error)
{
    record(passage, final_state(passage, error), error);
}
