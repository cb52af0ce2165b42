/* Work on the loop that another thread waits for. */
#ifndef SP_IO_LOOP_CALL_H
#define SP_IO_LOOP_CALL_H

#include "io/loop.h"

#include <semaphore.h>

/* Embed one, set `start.run`, and find the owner with SP_OWNER. */
typedef struct {
    sp_task start;
    sem_t ended;
    sp_error *error;
} sp_loop_call;

/* Starts it, and waits for its end. Not for the loop's thread. */
static inline sp_error *sp_loop_call_make(sp_loop_call *call, sp_loop *loop)
{
    sem_init(&call->ended, 0, 0);
    sp_loop_post(loop, &call->start);
    while (sem_wait(&call->ended))
        continue;
    sem_destroy(&call->ended);
    return call->error;
}

/* Takes the error. The owner may be gone when this returns. */
static inline void sp_loop_call_end(sp_loop_call *call, sp_error *error)
{
    call->error = error;
    sem_post(&call->ended);
}

#endif
