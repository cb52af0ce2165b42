/*
 * The event loop. Functions are for "the loop's thread", whichever is running it at the time,
 * unless they say otherwise. That may be a thread of the host's, so code on the loop must not count
 * on signals being blocked, or on the thread living on.
 */
#ifndef SP_IO_LOOP_H
#define SP_IO_LOOP_H

#include "base/error.h"
#include "base/list.h"

typedef struct sp_loop sp_loop;
typedef struct sp_timer sp_timer;
typedef struct sp_watch sp_watch;

/* Embed one, set `run`, and find the owner with SP_OWNER. */
typedef struct sp_task {
    void (*run)(struct sp_task *task);
    sp_link link;
    bool deferred;
} sp_task;

sp_error *sp_loop_new(sp_loop **loop);

/* Runs on this thread until sp_loop_stop(). It can be run again. */
void sp_loop_run(sp_loop *loop);
void sp_loop_stop(sp_loop *loop);

/* Runs the tasks that are left. Timers and watches must have been freed. */
void sp_loop_free(sp_loop *loop);

/* Any thread. Tasks run in the order that they were posted. */
void sp_loop_post(sp_loop *loop, sp_task *task);

/* Runs the task once before the loop next waits, however often it was deferred until then. */
void sp_loop_defer(sp_loop *loop, sp_task *task);
void sp_loop_undefer(sp_loop *loop, sp_task *task);

/* Steady milliseconds, as of this turn of the loop. */
int64_t sp_loop_now(const sp_loop *loop);

/* For handles.c. */
struct uv_loop_s *sp_loop_uv(sp_loop *loop);

/*
 * Lending. A thread that would only sleep until the loop has an event for it can run the loop
 * itself, which saves waking two threads for each event. The loop's own thread takes over again if
 * the borrower stays away for a millisecond or two. All but sp_loop_drive() are for any thread.
 */

/* Each run in progress is a user. */
void sp_loop_count_users(sp_loop *loop, int change);

/* Succeeds only if the loop has no users but the caller's, whom alone a pause can then hold up.
 * The caller must drive it and give it back. */
bool sp_loop_borrow(sp_loop *loop, size_t own_users);

/* Runs the loop until it is recalled or stopped, or for `limit_ms` unless that is -1. */
void sp_loop_drive(sp_loop *loop, int32_t limit_ms);

/* `from` is the loop that the calling thread runs. */
void sp_loop_recall(sp_loop *loop, const sp_loop *from);
void sp_loop_give_back(sp_loop *loop, size_t own_users);

/* A timer fires once for each start. It can be freed at any time, also as it fires. */
sp_timer *sp_timer_new(sp_loop *loop, void (*fire)(void *context), void *context);
void sp_timer_start(sp_timer *timer, int64_t delay_ms);
void sp_timer_stop(sp_timer *timer);
void sp_timer_free(sp_timer *timer);

enum { SP_READABLE = 1, SP_WRITABLE = 2, SP_BROKEN = 4 };

/* Watches a descriptor, and makes it non-blocking. Free the watch before you close that. */
sp_watch *sp_watch_new(sp_loop *loop, int fd, void (*ready)(void *context, int fd, int events),
                       void *context);
void sp_watch_start(sp_watch *watch, int events);
void sp_watch_free(sp_watch *watch);

#endif
