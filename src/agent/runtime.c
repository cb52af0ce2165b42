#include "agent/runtime.h"

#include "agent/residence.h"
#include "base/c_locale.h"
#include "os/library.h"
#include "os/process_id.h"
#include "os/strays.h"
#include "os/thread.h"

enum { CLOSE_TIMEOUT_MS = 5000 };

static _Atomic(sp_runtime *) shared;

static void disown(sp_runtime *runtime)
{
    if (!sp_refs_drop(&runtime->owners))
        return;
    if (runtime->storage)
        sp_storage_free(runtime->storage);
    if (runtime->accounts)
        sp_accounts_free(runtime->accounts);
    sp_json_free(runtime->defaults);
    for (size_t i = 0; i < SP_STORE_KINDS; i++)
        sp_store_release(runtime->stores[i]);
    pthread_cond_destroy(&runtime->changed);
    pthread_mutex_destroy(&runtime->lock);
    free(runtime);
}

static void close_services(sp_runtime *runtime)
{
    if (runtime->storage)
        sp_storage_close(runtime->storage);
    sp_io_close(&runtime->io);
}

static void *run_loop(void *argument)
{
    sp_runtime *runtime = argument;
    locale_t locale = sp_locale_enter();
    sp_loop_run(runtime->io.loop);
    close_services(runtime);

    pthread_mutex_lock(&runtime->lock);
    runtime->stopped = true;
    bool is_stray = runtime->is_stray;
    pthread_cond_broadcast(&runtime->changed);
    pthread_mutex_unlock(&runtime->lock);
    disown(runtime);
    sp_locale_leave(locale);
    if (is_stray)
        sp_stray_end();
    return NULL;
}

static void stop_loop(sp_task *task)
{
    sp_loop_stop(SP_OWNER(task, sp_runtime, stop)->io.loop);
}

static sp_error *open_services(sp_runtime *runtime)
{
    sp_error *error = sp_io_open(&runtime->io);
    if (error)
        return error;
    runtime->storage = sp_storage_new(runtime->io.loop);
    runtime->accounts = sp_accounts_new();
    return sp_error_if_failed(!runtime->storage || !runtime->accounts);
}

sp_error *sp_runtime_new(sp_runtime **runtime)
{
    sp_runtime *made = malloc(sizeof *made);
    *runtime = NULL;
    if (!made)
        return sp_error_no_memory();
    *made = (sp_runtime){.users = 1, .owners = 2, .pid = sp_process_id(), .stop.run = stop_loop};
    pthread_mutex_init(&made->lock, NULL);
    pthread_cond_init(&made->changed, NULL);

    sp_error *error = sp_residence_watch_exit();
    if (!error)
        error = open_services(made);
    if (!error)
        error = sp_thread_start(&made->thread, "seepient-io", run_loop, made);
    if (error) {
        close_services(made);
        made->owners = 1;
        disown(made);
        return error;
    }
    sp_residence_add(made);
    *runtime = made;
    return NULL;
}

/* There is no lock, since a fork could leave one held. A child abandons its parent's runtime. */
sp_error *sp_runtime_default(sp_runtime **runtime)
{
    sp_runtime *current = shared;
    if (!current || current->pid != sp_process_id()) {
        sp_runtime *made;
        sp_error *error = sp_runtime_new(&made);
        if (error)
            return error;
        if (atomic_compare_exchange_strong(&shared, &current, made))
            current = made;
        else
            sp_runtime_release(made);
    }
    *runtime = sp_runtime_retain(current);
    return NULL;
}

void sp_runtime_drop_default(void)
{
    sp_runtime_release(atomic_exchange(&shared, NULL));
}

sp_runtime *sp_runtime_retain(sp_runtime *runtime)
{
    if (runtime)
        sp_refs_add(&runtime->users);
    return runtime;
}

/* With the lock held. */
static void stop_if_idle(sp_runtime *runtime)
{
    if (runtime->closing && !runtime->activities.first)
        sp_loop_post(runtime->io.loop, &runtime->stop);
}

/* With the lock held. */
static void begin_closing(sp_runtime *runtime)
{
    if (runtime->closing)
        return;
    runtime->closing = true;
    SP_LIST_EACH (link, &runtime->activities) {
        sp_channel *channel = SP_OWNER(link, sp_activity, link)->channel;
        if (channel)
            sp_channel_abort(channel);
    }
    stop_if_idle(runtime);
}

/* With the lock held. A thread that has stopped is about to return, so this is quick. */
static void join_if_stopped(sp_runtime *runtime)
{
    if (runtime->stopped && !runtime->joined && !runtime->is_stray)
        runtime->joined = pthread_join(runtime->thread, NULL) == 0;
}

void sp_runtime_release(sp_runtime *runtime)
{
    if (!runtime || !sp_refs_drop(&runtime->users) || runtime->pid != sp_process_id())
        return;
    pthread_mutex_lock(&runtime->lock);
    begin_closing(runtime);
    join_if_stopped(runtime);
    if ((runtime->is_stray = !runtime->stopped))
        sp_stray_begin();
    pthread_mutex_unlock(&runtime->lock);
    sp_residence_remove(runtime);
    disown(runtime);
}

/* False if the deadline passes first. */
static bool close_by(sp_runtime *runtime, int64_t deadline)
{
    pthread_mutex_lock(&runtime->lock);
    begin_closing(runtime);
    while (!runtime->stopped && sp_thread_wait_until(&runtime->changed, &runtime->lock, deadline))
        ;
    join_if_stopped(runtime);
    bool stopped = runtime->stopped;
    pthread_mutex_unlock(&runtime->lock);
    return stopped;
}

void sp_runtime_evict(sp_runtime *runtime)
{
    while (!close_by(runtime, sp_thread_deadline(CLOSE_TIMEOUT_MS)))
        continue;
    disown(runtime);
}

sp_error *sp_runtime_close(sp_runtime *runtime)
{
    sp_error *error = sp_check_process(runtime->pid);
    if (error)
        return error;
    bool stopped = close_by(runtime, sp_thread_deadline(CLOSE_TIMEOUT_MS));
    /* So that a dlclose() which follows need not wait for what is stuck. */
    sp_library_hold(!stopped || sp_workers_are_stuck());
    if (stopped)
        return NULL;
    return sp_error_retryable(sp_error_new(SEEPIENT_BUSY,
                                           "A store or a disk has not answered, so the runtime "
                                           "is still closing. Close it again to wait longer."),
                              true);
}

sp_error *sp_check_process(pid_t pid)
{
    if (pid == sp_process_id())
        return NULL;
    return sp_error_new(SEEPIENT_FORKED, "This handle was made before a fork, and belongs to the "
                                         "parent process. Make a new one in the child.");
}

sp_error *sp_runtime_enter(sp_runtime *runtime, sp_activity *activity)
{
    pthread_mutex_lock(&runtime->lock);
    bool closing = runtime->closing;
    if (!closing)
        sp_list_append(&runtime->activities, &activity->link);
    pthread_mutex_unlock(&runtime->lock);
    return closing ? sp_error_new(SEEPIENT_CLOSED, "The runtime is closed. Make a new one.") : NULL;
}

void sp_runtime_leave(sp_runtime *runtime, sp_activity *activity)
{
    pthread_mutex_lock(&runtime->lock);
    sp_list_remove(&runtime->activities, &activity->link);
    stop_if_idle(runtime);
    pthread_mutex_unlock(&runtime->lock);
}
