#include "io/loop.h"

#include "base/c_locale.h"
#include "os/alarm.h"

#include <pthread.h>
#include <unistd.h>
#include <uv.h>

/* How long the loop may stand still while a borrower handles an event. */
enum { GRACE_NS = 2 * 1000 * 1000 };

/* Setting the alarm is dear, above all in a virtual machine. So while loans are shorter than this,
 * it is left on, and is only moved when it is half run down. */
enum { SHORT_LOAN_NS = GRACE_NS / 4 };

typedef enum {
    OWNED,  /* by the thread in sp_loop_run() */
    WANTED, /* by a borrower, who waits for that thread to step aside */
    LENT,
    PAUSED, /* the borrower has left, and will probably be back before the alarm rings */
} holder;

struct sp_loop {
    uv_loop_t uv;
    uv_async_t inbox_filled;
    uv_prepare_t about_to_wait;
    uv_check_t done_waiting;
    uv_timer_t loan_due;
    sp_list deferred;
    bool stopping;

    pthread_mutex_t lock;
    pthread_cond_t stepped_aside;
    sp_list inbox;
    holder holder;
    bool recalled;
    int alarm;
    int64_t alarm_at, lent_at; /* steady nanoseconds; `alarm_at` is 0 if it is off */
    bool loans_are_short;
    atomic_size_t users;
};

static void run_tasks(sp_list *tasks)
{
    for (sp_link *link; (link = sp_list_shift(tasks));) {
        sp_task *task = SP_OWNER(link, sp_task, link);
        task->deferred = false;
        task->run(task);
    }
}

static void read_inbox(sp_loop *loop)
{
    pthread_mutex_lock(&loop->lock);
    sp_list tasks = loop->inbox;
    loop->inbox = (sp_list){0};
    if (loop->holder == WANTED || loop->recalled)
        uv_stop(&loop->uv);
    pthread_mutex_unlock(&loop->lock);
    run_tasks(&tasks);
}

static void on_inbox_filled(uv_async_t *handle)
{
    read_inbox(SP_OWNER(handle, sp_loop, inbox_filled));
}

static void on_about_to_wait(uv_prepare_t *handle)
{
    run_tasks(&SP_OWNER(handle, sp_loop, about_to_wait)->deferred);
}

static void on_done_waiting(uv_check_t *handle)
{
    run_tasks(&SP_OWNER(handle, sp_loop, done_waiting)->deferred);
}

static void on_loan_due(uv_timer_t *handle)
{
    uv_stop(handle->loop);
}

static int open_handles(sp_loop *loop)
{
    if ((loop->alarm = sp_alarm_open()) < 0)
        return errno;
    int failure = -uv_loop_init(&loop->uv);
    if (!failure && (failure = -uv_async_init(&loop->uv, &loop->inbox_filled, on_inbox_filled)))
        uv_loop_close(&loop->uv);
    if (failure) {
        close(loop->alarm);
        return failure;
    }
    uv_prepare_init(&loop->uv, &loop->about_to_wait);
    uv_prepare_start(&loop->about_to_wait, on_about_to_wait);
    uv_check_init(&loop->uv, &loop->done_waiting);
    uv_check_start(&loop->done_waiting, on_done_waiting);
    uv_timer_init(&loop->uv, &loop->loan_due);
    return 0;
}

sp_error *sp_loop_new(sp_loop **loop)
{
    sp_loop *made = calloc(1, sizeof *made);
    int failure = made ? open_handles(made) : ENOMEM;
    *loop = NULL;
    if (failure) {
        free(made);
        return sp_error_from_errno(failure, "Cannot make an event loop");
    }
    pthread_mutex_init(&made->lock, NULL);
    pthread_cond_init(&made->stepped_aside, NULL);
    *loop = made;
    return NULL;
}

/* What was posted during a pause woke nobody. */
static void take_up(sp_loop *loop)
{
    uv_update_time(&loop->uv);
    read_inbox(loop);
    uv_run(&loop->uv, UV_RUN_DEFAULT);
}

static void lend_if_wanted(sp_loop *loop)
{
    pthread_mutex_lock(&loop->lock);
    if (loop->holder == WANTED) {
        loop->holder = LENT;
        pthread_cond_signal(&loop->stepped_aside);
        while (loop->holder != PAUSED) {
            pthread_mutex_unlock(&loop->lock);
            sp_alarm_wait(loop->alarm);
            pthread_mutex_lock(&loop->lock);
        }
        loop->holder = OWNED;
    }
    pthread_mutex_unlock(&loop->lock);
}

void sp_loop_run(sp_loop *loop)
{
    while (!loop->stopping) {
        take_up(loop);
        lend_if_wanted(loop);
    }
    loop->stopping = false;
}

void sp_loop_stop(sp_loop *loop)
{
    loop->stopping = true;
    uv_stop(&loop->uv);
}

void sp_loop_free(sp_loop *loop)
{
    if (!loop)
        return;
    do {
        read_inbox(loop);
        run_tasks(&loop->deferred);
    } while (loop->inbox.first);

    uv_close((uv_handle_t *)&loop->inbox_filled, NULL);
    uv_close((uv_handle_t *)&loop->about_to_wait, NULL);
    uv_close((uv_handle_t *)&loop->done_waiting, NULL);
    uv_close((uv_handle_t *)&loop->loan_due, NULL);
    /* Twice, since a stop that is still pending ends the first at once. */
    uv_run(&loop->uv, UV_RUN_NOWAIT);
    uv_run(&loop->uv, UV_RUN_NOWAIT);
    uv_loop_close(&loop->uv);
    close(loop->alarm);
    pthread_cond_destroy(&loop->stepped_aside);
    pthread_mutex_destroy(&loop->lock);
    free(loop);
}

void sp_loop_post(sp_loop *loop, sp_task *task)
{
    /* The wake-up is sent under the lock, because the task may be the one that frees the loop. */
    pthread_mutex_lock(&loop->lock);
    sp_list_append(&loop->inbox, &task->link);
    if (loop->holder != PAUSED)
        uv_async_send(&loop->inbox_filled);
    pthread_mutex_unlock(&loop->lock);
}

void sp_loop_defer(sp_loop *loop, sp_task *task)
{
    if (!task->deferred)
        sp_list_append(&loop->deferred, &task->link);
    task->deferred = true;
}

void sp_loop_undefer(sp_loop *loop, sp_task *task)
{
    if (task->deferred)
        sp_list_remove(&loop->deferred, &task->link);
    task->deferred = false;
}

int64_t sp_loop_now(const sp_loop *loop)
{
    return (int64_t)uv_now(&loop->uv);
}

struct uv_loop_s *sp_loop_uv(sp_loop *loop)
{
    return &loop->uv;
}

void sp_loop_count_users(sp_loop *loop, int change)
{
    loop->users += (size_t)change;
}

static void set_alarm(sp_loop *loop, int64_t now, int64_t delay_ns)
{
    loop->alarm_at = delay_ns ? now + delay_ns : 0;
    sp_alarm_set(loop->alarm, delay_ns);
}

bool sp_loop_borrow(sp_loop *loop, size_t own_users)
{
    pthread_mutex_lock(&loop->lock);
    bool is_free = loop->users == own_users && (loop->holder == OWNED || loop->holder == PAUSED);
    if (is_free)
        loop->lent_at = (int64_t)uv_hrtime();
    if (is_free && loop->holder == OWNED) {
        loop->holder = WANTED;
        uv_async_send(&loop->inbox_filled);
    } else if (is_free) {
        loop->holder = LENT;
        if (!loop->loans_are_short)
            set_alarm(loop, 0, 0);
    }
    pthread_mutex_unlock(&loop->lock);
    return is_free;
}

void sp_loop_drive(sp_loop *loop, int32_t limit_ms)
{
    pthread_mutex_lock(&loop->lock);
    while (loop->holder == WANTED)
        pthread_cond_wait(&loop->stepped_aside, &loop->lock);
    pthread_mutex_unlock(&loop->lock);

    locale_t locale = sp_locale_enter();
    if (limit_ms >= 0) {
        uv_update_time(&loop->uv);
        uv_timer_start(&loop->loan_due, on_loan_due, (uint64_t)limit_ms, 0);
    }
    if (!loop->stopping)
        take_up(loop);
    uv_timer_stop(&loop->loan_due);
    sp_locale_leave(locale);
}

void sp_loop_recall(sp_loop *loop, const sp_loop *from)
{
    pthread_mutex_lock(&loop->lock);
    loop->recalled = true;
    if (from == loop)
        uv_stop(&loop->uv);
    else
        uv_async_send(&loop->inbox_filled);
    pthread_mutex_unlock(&loop->lock);
}

void sp_loop_give_back(sp_loop *loop, size_t own_users)
{
    pthread_mutex_lock(&loop->lock);
    loop->holder = PAUSED;
    loop->recalled = false;
    int64_t now = (int64_t)uv_hrtime();
    loop->loans_are_short = now - loop->lent_at < SHORT_LOAN_NS;
    if (loop->stopping || loop->users > own_users)
        set_alarm(loop, now, 1);
    else if (loop->alarm_at - now < GRACE_NS / 2)
        set_alarm(loop, now, GRACE_NS);
    pthread_mutex_unlock(&loop->lock);
}
