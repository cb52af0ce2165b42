#include "os/process_id.h"

#include <pthread.h>
#include <unistd.h>

static pthread_once_t once = PTHREAD_ONCE_INIT;
static pid_t known; /* stays 0 if there was no memory to follow forks with */

static void note(void)
{
    known = getpid();
}

static void follow_forks(void)
{
    if (pthread_atfork(NULL, NULL, note) == 0)
        note();
}

pid_t sp_process_id(void)
{
    pthread_once(&once, follow_forks);
    return known ? known : getpid();
}
