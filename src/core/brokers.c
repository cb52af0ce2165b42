/* Commands, their sandbox, and the services of the tools that are left out. */
#include "api/status.h"
#include "brokers/ignored.h"
#include "core/left_out.h"
#include "gate/kind.h"

#include <seepient/seepient.h>

static void refuse(sp_job *job)
{
    bool is_command = job->draft->operation == SP_OP_PROCESS;
    sp_job_end_soon(job, sp_left_out(is_command ? "sandbox for commands" : "broker for this"));
}

static void let_it_end(sp_job *job)
{
    (void)job;
}

static const sp_broker refusing = {refuse, refuse, let_it_end};

const sp_kind sp_process_kind = {&refusing}, sp_browser_kind = {&refusing},
              sp_mail_kind = {&refusing}, sp_mcp_kind = {&refusing}, sp_script_kind = {&refusing},
              sp_skill_kind = {&refusing}, sp_sql_kind = {&refusing};

/* Git cannot be asked without a sandbox, so every deletion counts as a loss. */
void sp_find_ignored(sp_job *job)
{
    sp_job_end_soon(job, NULL);
}

void sp_find_ignored_cancel(sp_job *job)
{
    let_it_end(job);
}

seepient_status seepient_doctor(const seepient_options *options, seepient_value **report,
                                seepient_error **error)
{
    (void)options;
    SP_CLEAR(report);
    return sp_report(sp_left_out("sandbox, scripts or PostgreSQL to examine"), error);
}
