/*
 * Threads for work that blocks. They start when they are first needed. libuv's own pool is shared
 * by the whole process, so a slow job there would hold up the host.
 */
#ifndef SP_IO_WORKERS_H
#define SP_IO_WORKERS_H

#include "io/loop.h"

typedef struct sp_workers sp_workers;

/* Embed one, set both functions, and find the owner with SP_OWNER. It cannot be cancelled. */
typedef struct sp_work {
    sp_error *(*perform)(struct sp_work *work);          /* on a worker */
    void (*done)(struct sp_work *work, sp_error *error); /* later, on the loop; takes the error */

    sp_task task;
    sp_error *error;
    struct sp_waiter *waiter;
    sp_workers *line;
} sp_work;

/* With one thread, work is done in order. */
sp_workers *sp_workers_new(sp_loop *loop, const char *name, size_t max_threads);

/* Has no threads of its own: its work is done in order by those of `workers`, one at a time, in
 * turn with their other work. It stops with them. Free it before them, when it has no work. */
sp_workers *sp_workers_new_line(sp_workers *workers);

void sp_workers_submit(sp_workers *workers, sp_work *work);

/* Runs `perform` on a worker and waits for it. Not for the loop's thread. */
sp_error *sp_workers_call(sp_workers *workers, sp_error *(*perform)(void *context), void *context);

/* Finishes what was submitted and joins the threads. Later work fails with CLOSED. */
void sp_workers_stop(sp_workers *workers);

/* Stops them first. */
void sp_workers_free(sp_workers *workers);

/* Frees them without waiting long, for work that nobody needs any more. What has not begun fails
 * with CLOSED. What is stuck ends in the background, where its `done` is called on the worker. */
void sp_workers_abandon(sp_workers *workers);

/* Any thread. Whether the process still has such stuck work. */
bool sp_workers_are_stuck(void);

#endif
