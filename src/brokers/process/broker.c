/* The broker for programs. Resolving chooses the sandbox's level, and performing runs at it. */
#include "brokers/process/venture.h"

enum { MAX_TIMEOUT_MS = 60 * 60 * 1000, MAX_ARGUMENTS = 4096 };
#define MAX_ARGUMENT_BYTES (128 * SP_KIB)

static sp_error *check(const sp_process *process)
{
    if (!process->argv.count || !*process->argv.items[0])
        return sp_error_new(SEEPIENT_INVALID_ARGUMENT, "argv must begin with a program's name");
    size_t bytes = 0;
    for (size_t i = 0; i < process->argv.count; i++)
        bytes += strlen(process->argv.items[i]) + 1;
    if (process->argv.count > MAX_ARGUMENTS || bytes > MAX_ARGUMENT_BYTES)
        return sp_error_new(SEEPIENT_LIMIT_EXCEEDED,
                            "argv may have %d items and %zu KiB; pass the rest in a file",
                            MAX_ARGUMENTS, MAX_ARGUMENT_BYTES / SP_KIB);
    if (process->timeout_ms < 0 || process->timeout_ms > MAX_TIMEOUT_MS)
        return sp_error_new(SEEPIENT_INVALID_ARGUMENT,
                            "a program's timeout must be between 1 and %d ms", MAX_TIMEOUT_MS);
    return NULL;
}

void sp_venture_end(sp_venture *venture, sp_error *error)
{
    sp_job *job = venture->job;
    sp_site_release(venture->site);
    sp_stage_discard(venture->stage);
    free(venture);
    sp_job_end_soon(job, error);
}

static void start(sp_job *job, void (*begin)(sp_venture *venture))
{
    sp_error *error = check(&job->draft->process);
    sp_venture *venture = job->state = error ? NULL : calloc(1, sizeof *venture);
    if (!venture) {
        sp_job_end_soon(job, error ? error : sp_error_no_memory());
        return;
    }
    venture->job = job;
    venture->site = sp_site_acquire(job->io, job->workspace);
    if (venture->site)
        begin(venture);
    else
        sp_venture_end(venture, sp_error_no_memory());
}

static void resolve(sp_job *job)
{
    start(job, sp_venture_choose_level);
}

static void perform(sp_job *job)
{
    start(job, sp_venture_run);
}

static void cancel(sp_job *job)
{
    sp_venture *venture = job->state;
    if (!venture)
        return;
    venture->cancelled = true;
    venture->command.sandbox.abandoned = true;
    if (venture->running)
        sp_command_cancel(venture->running);
}

const sp_broker sp_process_broker = {resolve, perform, cancel};
