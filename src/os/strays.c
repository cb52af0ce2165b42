#include "os/strays.h"

#include <pthread.h>
#include <stdbool.h>

typedef struct {
    pthread_t thread;
    bool exists;
} ended;

static struct strays {
    pthread_mutex_t lock;
    pthread_cond_t one_ended;
    size_t running;
    ended latest;
} strays = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER};

/* Called with the lock held, which it gives up. */
static ended replace_latest(ended next)
{
    ended former = strays.latest;
    strays.latest = next;
    pthread_mutex_unlock(&strays.lock);
    return former;
}

static void join(ended stray)
{
    if (stray.exists)
        pthread_join(stray.thread, NULL);
}

void sp_stray_begin(void)
{
    pthread_mutex_lock(&strays.lock);
    strays.running++;
    pthread_mutex_unlock(&strays.lock);
}

void sp_stray_end(void)
{
    pthread_mutex_lock(&strays.lock);
    strays.running--;
    pthread_cond_broadcast(&strays.one_ended);
    join(replace_latest((ended){pthread_self(), true}));
}

void sp_strays_join(void)
{
    pthread_mutex_lock(&strays.lock);
    while (strays.running)
        pthread_cond_wait(&strays.one_ended, &strays.lock);
    join(replace_latest((ended){0}));
}

void sp_strays_detach(void)
{
    pthread_mutex_lock(&strays.lock);
    ended stray = replace_latest((ended){0});
    if (stray.exists)
        pthread_detach(stray.thread);
}

void sp_strays_forget(void)
{
    strays = (struct strays){PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER};
}
