#include "agent/model_tool.h"

#include "agent/run.h"
#include "providers/aside.h"

typedef struct {
    sp_job *job;
    sp_aside aside;

    /* Of the commit that is to follow. With no channel it asks nobody and does nothing. */
    sp_gate_run rehearsal_run;
    sp_passage rehearsal;
    sp_draft commit;
    sp_file file;
} model_job;

static sp_run *run_of(sp_job *job)
{
    return SP_OWNER(SP_OWNER(job, sp_tool_call, passage.job)->gate, sp_run, gate);
}

static void on_done(sp_aside *aside, sp_error *error)
{
    sp_job *job = SP_OWNER(aside, model_job, aside)->job;
    sp_run *run = run_of(job);
    sp_run_charge(run, &aside->usage);
    if (!run->stop && error && error->status == SEEPIENT_REPLAY_MISMATCH)
        run->stop = sp_error_retain(error);
    else if (!run->stop && !aside->is_aborted)
        run->stop = sp_run_check_budget(run);
    job->outcome.bytes = aside->answer;
    job->state = NULL;
    job->done(job, error);
}

static void on_rehearsed(sp_passage *rehearsal, sp_error *error)
{
    sp_job_end_soon(SP_OWNER(rehearsal, model_job, rehearsal)->job, error);
}

/* An image that is sure not to be saved is not paid for. */
static void resolve(sp_job *job)
{
    const sp_model_task *task = job->draft->detail;
    model_job *state = task->destination ? sp_arena_alloc(job->arena, 1, sizeof *state) : NULL;
    if (!state) {
        sp_job_end_soon(job, sp_error_if_failed(task->destination));
        return;
    }
    const sp_gate_run *run = &run_of(job)->gate;
    *state = (model_job){
        .job = job,
        .rehearsal_run = {run->gate, .started_at = run->started_at},
        .rehearsal = {.run = &state->rehearsal_run,
                      .tool = job->tool,
                      .arena = job->arena,
                      .draft = &state->commit,
                      .done = on_rehearsed},
        .commit = {SP_OP_COMMIT_FILES, SEEPIENT_RISK_EDIT, .files = &state->file, .file_count = 1},
        .file = {task->destination, .content = sp_text_of("an image")}};
    sp_passage_start(&state->rehearsal);
}

static void perform(sp_job *job)
{
    sp_run *run = run_of(job);
    model_job *state = run->stop ? NULL : sp_arena_alloc(job->arena, 1, sizeof *state);
    if (!state) {
        sp_job_end_soon(job, run->stop ? sp_error_retain(run->stop) : sp_error_no_memory());
        return;
    }
    *state = (model_job){job,
                         {.task = job->draft->detail,
                          .setup = run->agent->model_setup,
                          .channel = run->channel,
                          .conversation = &run->agent->conversation.history,
                          .replay = &run->aside_replay,
                          .arena = job->arena,
                          .done = on_done}};
    job->state = state;
    sp_aside_start(&state->aside);
}

/* A rehearsal is short, and is left to end. */
static void cancel(sp_job *job)
{
    model_job *state = job->state;
    if (state)
        sp_aside_abort(&state->aside);
}

const sp_broker sp_model_broker = {resolve, perform, cancel};
