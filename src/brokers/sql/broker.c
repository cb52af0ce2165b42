/* The SQL broker. A statement that is aborted or out of time is abandoned: the job ends at once,
 * and the worker, which can then no longer commit, clears up in its own time. */
#include "brokers/broker.h"
#include "base/encoding.h"
#include "brokers/sql/locate.h"
#include "brokers/sql/query.h"
#include "os/flag.h"

#include <errno.h>
#include <unistd.h>

typedef struct {
    sp_job *job; /* NULL once it is abandoned */
    sp_arena arena;
    sp_workspace workspace;
    sp_query query;
    sp_work work;
    sp_timer *timer;
} errand;

static const char *whole_connection(sp_arena *arena, const sp_sql *sql, const char *secret)
{
    sp_buf whole = {0};
    sp_buf_add(&whole, sql->connection);
    if (whole.length && sql->driver == SP_POSTGRESQL)
        sp_percent_encode(&whole, sp_text_of(secret));
    else
        sp_buf_add_text(&whole, sp_text_of(secret));
    sp_buf_add_text(&whole, sp_text_of(sql->connection_end));
    return sp_arena_adopt_secret(arena, &whole).data;
}

static void copy_statement(errand *self, const sp_sql *sql, const char *secret)
{
    sp_arena *arena = &self->arena;
    sp_sql *copy = &self->query.sql;
    sp_sql_value *values = sp_arena_alloc(arena, sql->parameter_count + 1, sizeof *values);
    for (size_t i = 0; values && i < sql->parameter_count; i++)
        values[i] =
            (sp_sql_value){sql->parameters[i].type, sp_arena_text(arena, sql->parameters[i].bytes)};
    *copy = *sql;
    copy->parameters = values;
    copy->connection = whole_connection(arena, sql, secret);
    copy->secret_ref = sp_arena_string(arena, sql->secret_ref);
    copy->connection_end = NULL;
    copy->statement = sp_arena_string(arena, sql->statement);
    copy->path = sp_arena_string(arena, sql->path);
    self->workspace.root = sp_arena_string(arena, self->job->workspace->root);
    self->workspace.state_dir = sp_arena_string(arena, self->job->workspace->state_dir);
}

static void free_errand(errand *self)
{
    if (self->query.stop >= 0)
        close(self->query.stop);
    sp_timer_free(self->timer);
    sp_buf_free(&self->query.result);
    sp_arena_free(&self->arena);
    free(self);
}

static sp_error *locate(sp_work *work)
{
    errand *self = SP_OWNER(work, errand, work);
    sp_sql *sql = &self->query.sql;
    const char *resolved = sql->path;
    sp_error *error = sp_sqlite_locate(&self->arena, &self->workspace, sql->connection, &sql->path);
    if (!error && resolved && !sp_equal(resolved, sql->path))
        return sp_error_new(SEEPIENT_CONFLICT, "the tool's database has moved; call it again");
    return error;
}

static sp_error *run(sp_work *work)
{
    sp_query *query = &SP_OWNER(work, errand, work)->query;
    if (query->phase == SP_QUERY_ABANDONED)
        return NULL;
    sp_error *error = query->sql.driver == SP_SQLITE ? locate(work) : sp_postgres_run(query);
    if (!error && query->sql.driver == SP_SQLITE)
        error = sp_sqlite_run(query);
    sp_rows_end(query);
    return error;
}

static void on_done(sp_work *work, sp_error *error)
{
    errand *self = SP_OWNER(work, errand, work);
    sp_job *job = self->job;
    if (job && !error && work->perform == locate)
        ((sp_sql *)job->draft->detail)->path = sp_arena_string(job->arena, self->query.sql.path);
    else if (job && !error)
        job->outcome.bytes = sp_arena_adopt(job->arena, &self->query.result);
    if (job) {
        job->indeterminate = self->query.may_have_committed;
        sp_job_end_soon(job, error ? error : sp_error_if_failed(job->arena->failed));
    } else {
        sp_error_free(error);
    }
    free_errand(self);
}

/* One that has begun to commit is only hurried, since its outcome matters. */
static void abandon(errand *self, sp_error *error)
{
    sp_query_phase running = SP_QUERY_RUNNING;
    if (atomic_compare_exchange_strong(&self->query.phase, &running, SP_QUERY_ABANDONED)) {
        sp_job_end_soon(self->job, error);
        self->job = NULL;
    } else {
        sp_error_free(error);
    }
    sp_timer_free(self->timer);
    self->timer = NULL;
    sp_flag_raise(self->query.stop);
}

static void on_timeout(void *context)
{
    errand *self = context;
    abandon(self, sp_error_new(SEEPIENT_LIMIT_EXCEEDED,
                               "the statement was stopped after %lld ms, and changed nothing; the "
                               "database may be locked or out of reach, or the query may need to "
                               "do less",
                               (long long)self->query.sql.timeout_ms));
}

static sp_error *set_out(errand *self)
{
    const sp_job *job = self->job;
    const sp_sql *sql = job->draft->detail;
    const char *secret = NULL;
    self->query.stop = sp_flag_open();
    if (self->query.stop < 0)
        return sp_error_from_errno(errno, "cannot start the statement");
    sp_error *error = sql->secret_ref ? sp_job_secret(job, sql->secret_ref, &secret) : NULL;
    if (error)
        return error;
    copy_statement(self, sql, secret);
    self->timer = sp_timer_new(job->io->loop, on_timeout, self);
    if (!self->timer || self->arena.failed)
        return sp_error_no_memory();
    sp_timer_start(self->timer, sql->timeout_ms);
    sp_workers_submit(job->io->sql, &self->work);
    return NULL;
}

static void start(sp_job *job, sp_error *(*perform)(sp_work *work))
{
    errand *self = job->state = malloc(sizeof *self);
    if (!self) {
        sp_job_end_soon(job, sp_error_no_memory());
        return;
    }
    *self = (errand){job, .work = {.perform = perform, .done = on_done}};
    sp_error *error = set_out(self);
    if (error)
        on_done(&self->work, error);
}

static void resolve(sp_job *job)
{
    const sp_sql *sql = job->draft->detail;
    if (sql->driver == SP_SQLITE && !sql->secret_ref)
        start(job, locate);
    else
        sp_job_end_soon(job, NULL);
}

static void perform(sp_job *job)
{
    start(job, run);
}

static void cancel(sp_job *job)
{
    if (job->state)
        abandon(job->state,
                sp_error_new(SEEPIENT_ABORTED, "the statement was aborted, and changed nothing"));
}

const sp_broker sp_sql_broker = {resolve, perform, cancel};
