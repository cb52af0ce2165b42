/* Brokers: the only code that causes a tool's effects. Functions are for the loop's thread. */
#ifndef SP_BROKERS_BROKER_H
#define SP_BROKERS_BROKER_H

#include "base/action.h"
#include "base/redact.h"
#include "io/io.h"
#include "io/request.h"

typedef struct sp_job sp_job;

/* One action in a broker's hands. */
struct sp_job {
    const sp_io *io;
    sp_channel *channel; /* has the run's id; NULL when a decision is only being explained */
    const sp_workspace *workspace;
    const sp_network *network;
    const char *principal;
    int64_t run_started_at;
    const sp_tool_facts *tool;
    const char *call_id;
    const sp_redactor *redactor; /* for what reaches the host before the result; may be NULL */
    sp_arena *arena;             /* no one else uses it, or the draft, until `done` */
    sp_draft *draft;

    /* For perform: the values of the tool's secret_refs, in their order. */
    const char *const *secrets;
    /* For perform: whether the host's ceiling lets a redirect go to this origin. */
    bool (*may_reach)(const sp_job *job, const char *origin);

    /* For perform, if the answer comes later. The job ends as SUSPENDED if the wait does. */
    struct {
        const char *obstacle;    /* why it cannot, or NULL */
        bool was_sent;           /* before the run was suspended, so only the wait is left */
        int64_t expires_at;      /* the broker sets it, unless it was sent */
        const sp_answer *answer; /* which has come since, or NULL */
    } later;

    /* Called once for each resolve or perform, never from within it. Takes the error. */
    void (*done)(sp_job *job, sp_error *error);
    sp_outcome outcome;
    bool indeterminate; /* it failed, but the effect may have happened */

    /* The broker's. */
    void *state;
    sp_task ending;
    sp_error *ending_error;
};

/* For brokers: clears `state`, takes the error, and calls `done` with it before the loop next
 * waits. It needs no memory, so it can report that there is none. */
void sp_job_end_soon(sp_job *job, sp_error *error);

/* The value of one of the tool's secrets, for a job that is being performed. */
sp_error *sp_job_secret(const sp_job *job, const char *secret_ref, const char **value);

typedef struct {
    /* Fills in what the draft's types say that the broker finds. Changes nothing, sends nothing,
     * and leaves no descriptor open, since the action may never be performed. */
    void (*resolve)(sp_job *job);
    /* Does exactly what was resolved. A target that has changed since is a CONFLICT. */
    void (*perform)(sp_job *job);
    /* Hurries either to its end, which is ABORTED unless the work was done. `done` may be called
     * from within this. */
    void (*cancel)(sp_job *job);
} sp_broker;

extern const sp_broker sp_read_broker, sp_commit_broker, sp_process_broker, sp_http_broker;
extern const sp_broker sp_async_http_broker; /* that last, and the wait for a later answer */

/* One for each of the other services. A draft's `detail` says what it is to do. */
extern const sp_broker sp_mail_broker, sp_browser_broker, sp_skill_broker, sp_script_broker,
    sp_sql_broker, sp_mcp_broker;

#endif
