#include "io/workers.h"

#include "base/c_locale.h"
#include "os/strays.h"
#include "os/thread.h"

enum { PATIENCE_MS = 100 };

static atomic_size_t stuck_pools;

struct sp_workers {
    sp_loop *loop; /* NULL once they are abandoned */
    const char *name;
    pthread_mutex_t lock;
    pthread_cond_t work_waiting, call_finished;
    sp_list waiting;
    sp_workers *parent; /* of a line, which uses only `waiting` and `is_busy`, under its lock */
    bool is_busy, stopping;
    size_t unfinished, thread_count, max_threads;
    pthread_t threads[];
};

/* A blocked caller, in place of a completion on the loop. */
struct sp_waiter {
    sp_work work;
    sp_error *(*perform)(void *context);
    void *context;
    bool finished;
};

sp_workers *sp_workers_new(sp_loop *loop, const char *name, size_t max_threads)
{
    sp_workers *workers = calloc(1, sizeof *workers + max_threads * sizeof(pthread_t));
    if (!workers)
        return NULL;
    workers->loop = loop;
    workers->name = name;
    workers->max_threads = max_threads;
    pthread_mutex_init(&workers->lock, NULL);
    pthread_cond_init(&workers->work_waiting, NULL);
    pthread_cond_init(&workers->call_finished, NULL);
    return workers;
}

sp_workers *sp_workers_new_line(sp_workers *workers)
{
    sp_workers *line = sp_workers_new(workers->loop, workers->name, 0);
    if (line)
        line->parent = workers;
    return line;
}

static void report(sp_task *task)
{
    sp_work *work = SP_OWNER(task, sp_work, task);
    work->done(work, work->error);
}

/* Called with the lock held. */
static void finish(sp_workers *workers, sp_work *work, sp_error *error)
{
    work->error = error;
    if (work->waiter) {
        work->waiter->finished = true;
        pthread_cond_broadcast(&workers->call_finished);
    } else if (workers->loop) {
        work->task.run = report;
        sp_loop_post(workers->loop, &work->task);
    } else {
        work->done(work, error);
    }
}

/* Called with the lock held. The line's next work goes to the back of the queue. */
static void advance(sp_workers *line)
{
    sp_link *next = sp_list_shift(&line->waiting);
    line->is_busy = next;
    if (next) {
        line->parent->unfinished++;
        sp_list_append(&line->parent->waiting, next);
    }
}

static void *work_until_stopped(void *argument)
{
    sp_workers *workers = argument;
    locale_t locale = sp_locale_enter();
    pthread_mutex_lock(&workers->lock);
    while (workers->waiting.first || !workers->stopping) {
        sp_link *link = sp_list_shift(&workers->waiting);
        if (!link) {
            pthread_cond_wait(&workers->work_waiting, &workers->lock);
            continue;
        }
        sp_work *work = SP_OWNER(link, sp_work, task.link);
        pthread_mutex_unlock(&workers->lock);
        sp_error *error = work->perform(work);
        pthread_mutex_lock(&workers->lock);
        if (!--workers->unfinished)
            pthread_cond_broadcast(&workers->call_finished);
        if (work->line)
            advance(work->line);
        finish(workers, work, error);
    }
    pthread_mutex_unlock(&workers->lock);
    sp_locale_leave(locale);
    return NULL;
}

static sp_error *closed(void)
{
    return sp_error_new(SEEPIENT_CLOSED, "The runtime is closed. Make a new one.");
}

/* Called with the lock held. It is enough if one thread runs. */
static sp_error *ensure_thread(sp_workers *workers)
{
    if (workers->stopping)
        return closed();
    if (workers->unfinished < workers->thread_count ||
        workers->thread_count == workers->max_threads)
        return NULL;
    sp_error *error = sp_thread_start(&workers->threads[workers->thread_count], workers->name,
                                      work_until_stopped, workers);
    workers->thread_count += !error;
    if (!workers->thread_count)
        return error;
    sp_error_free(error);
    return NULL;
}

/* Returns those who do the work. */
static sp_workers *enqueue(sp_workers *workers, sp_work *work)
{
    sp_workers *line = work->line = workers->parent ? workers : NULL;
    if (line)
        workers = line->parent;
    pthread_mutex_lock(&workers->lock);
    sp_error *error = ensure_thread(workers);
    if (error) {
        finish(workers, work, error);
    } else if (line) {
        sp_list_append(&line->waiting, &work->task.link);
        if (!line->is_busy)
            advance(line);
    } else {
        workers->unfinished++;
        sp_list_append(&workers->waiting, &work->task.link);
    }
    pthread_mutex_unlock(&workers->lock);
    pthread_cond_signal(&workers->work_waiting);
    return workers;
}

void sp_workers_submit(sp_workers *workers, sp_work *work)
{
    work->waiter = NULL;
    enqueue(workers, work);
}

static sp_error *perform_call(sp_work *work)
{
    return work->waiter->perform(work->waiter->context);
}

sp_error *sp_workers_call(sp_workers *workers, sp_error *(*perform)(void *context), void *context)
{
    struct sp_waiter waiter = {
        {.perform = perform_call, .waiter = &waiter}, perform, context, false};
    workers = enqueue(workers, &waiter.work);
    pthread_mutex_lock(&workers->lock);
    while (!waiter.finished)
        pthread_cond_wait(&workers->call_finished, &workers->lock);
    pthread_mutex_unlock(&workers->lock);
    return waiter.work.error;
}

void sp_workers_stop(sp_workers *workers)
{
    if (!workers)
        return;
    pthread_mutex_lock(&workers->lock);
    size_t running = workers->stopping ? 0 : workers->thread_count;
    workers->stopping = true;
    pthread_cond_broadcast(&workers->work_waiting);
    pthread_mutex_unlock(&workers->lock);
    for (size_t i = 0; i < running; i++)
        pthread_join(workers->threads[i], NULL);
}

void sp_workers_free(sp_workers *workers)
{
    if (!workers)
        return;
    sp_workers_stop(workers);
    pthread_cond_destroy(&workers->work_waiting);
    pthread_cond_destroy(&workers->call_finished);
    pthread_mutex_destroy(&workers->lock);
    free(workers);
}

static void *outwait(void *workers)
{
    sp_workers_free(workers);
    stuck_pools--;
    sp_stray_end();
    return NULL;
}

void sp_workers_abandon(sp_workers *workers)
{
    int64_t deadline = sp_thread_deadline(PATIENCE_MS);
    pthread_mutex_lock(&workers->lock);
    for (sp_link *link; (link = sp_list_shift(&workers->waiting)); workers->unfinished--)
        finish(workers, SP_OWNER(link, sp_work, task.link), closed());
    while (workers->unfinished &&
           sp_thread_wait_until(&workers->call_finished, &workers->lock, deadline))
        continue;

    pthread_t thread;
    bool is_stuck = workers->unfinished;
    sp_error *error = is_stuck ? sp_thread_start(&thread, workers->name, outwait, workers) : NULL;
    bool is_left = is_stuck && !error;
    if (is_left) {
        workers->loop = NULL;
        stuck_pools++;
        sp_stray_begin();
    }
    pthread_mutex_unlock(&workers->lock);
    sp_error_free(error);
    if (!is_left)
        sp_workers_free(workers);
}

bool sp_workers_are_stuck(void)
{
    return stuck_pools;
}
