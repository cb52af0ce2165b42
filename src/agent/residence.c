#include "agent/residence.h"

#include "io/libraries.h"
#include "os/library.h"
#include "os/strays.h"

static struct residents {
    pthread_mutex_t lock;
    sp_list runtimes;
} residents = {PTHREAD_MUTEX_INITIALIZER};

/*
 * exit() and dlclose() both run note_exit() and depart(), and only the order tells them apart:
 * exit() calls handlers before destructors, and dlclose() after them.
 */
static atomic_bool is_watching, is_staying, has_departed;

static void note_exit(void)
{
    is_staying = true;
    /* A later handler of the host's may yet call dlclose(). */
    if (!has_departed)
        sp_library_hold(true);
}

sp_error *sp_residence_watch_exit(void)
{
    if (is_watching)
        return NULL;
    if (!sp_libraries_start() || (!is_staying && atexit(note_exit)))
        return sp_error_no_memory();
    is_watching = true;
    return NULL;
}

void sp_residence_add(sp_runtime *runtime)
{
    pthread_mutex_lock(&residents.lock);
    sp_list_append(&residents.runtimes, &runtime->resident);
    runtime->is_resident = true;
    pthread_mutex_unlock(&residents.lock);
}

void sp_residence_remove(sp_runtime *runtime)
{
    pthread_mutex_lock(&residents.lock);
    if (runtime->is_resident)
        sp_list_remove(&residents.runtimes, &runtime->resident);
    pthread_mutex_unlock(&residents.lock);
}

/* With a reference to its `owners`, or NULL. */
static sp_runtime *take_resident(void)
{
    pthread_mutex_lock(&residents.lock);
    sp_link *link = sp_list_shift(&residents.runtimes);
    sp_runtime *runtime = link ? SP_OWNER(link, sp_runtime, resident) : NULL;
    if (runtime) {
        runtime->is_resident = false;
        sp_refs_add(&runtime->owners);
    }
    pthread_mutex_unlock(&residents.lock);
    return runtime;
}

/* A child has none of the threads, and may have been given a lock that one of them held. */
static void forget_parent(void)
{
    residents = (struct residents){PTHREAD_MUTEX_INITIALIZER};
    sp_strays_forget();
}

/* With a priority, so that in a static build it comes before the host's own. */
__attribute__((constructor(101))) static void arrive(void)
{
    pthread_atfork(NULL, NULL, forget_parent);
    is_staying = !sp_library_can_leave();
    if (!is_staying)
        sp_libraries_keep();
}

__attribute__((destructor)) static void depart(void)
{
    has_departed = true;
    if (!is_watching)
        return;
    if (is_staying) {
        sp_strays_detach();
        return;
    }
    for (sp_runtime *runtime; (runtime = take_resident());)
        sp_runtime_evict(runtime);
    sp_runtime_drop_default();
    sp_strays_join();
    sp_libraries_stop();
}
