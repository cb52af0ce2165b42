/* The queue that a host pulls events from. Runs write to it through channels. */
#ifndef SP_IO_QUEUE_H
#define SP_IO_QUEUE_H

#include "base/event.h"
#include "io/loop.h"

#include <pthread.h>
#include <sys/types.h>

typedef struct seepient_queue sp_queue;

enum { SP_QUEUE_HINTS = 256 };

struct seepient_queue {
    sp_refs refs;
    pid_t pid;

    /* The lock also guards what a host can reach of the queue's channels and requests. */
    pthread_mutex_t lock;
    pthread_cond_t filled;
    sp_list events, channels;
    sp_loop *loop;   /* of its first channel, */
    size_t on_loop;  /* and how many of its channels are on that one */
    sp_loop *driven; /* the loop that a reader is running while it waits */
    uint64_t last_request_id;
    _Atomic uint64_t muted; /* one bit for each type of event */
    int flag;               /* -1 until the host asks for a descriptor */
    bool flag_raised, closed;

    /* The addresses of the latest events, only to prefetch them by: some are stale. */
    size_t added, removed;
    uintptr_t hints[SP_QUEUE_HINTS];
};

sp_queue *sp_queue_new(void);
void sp_queue_release(sp_queue *queue);

/* -1 waits without limit. */
sp_event *sp_queue_next(sp_queue *queue, int32_t timeout_ms);

/* The same, but this thread may run the loop whatever the timeout, and may come back early. */
sp_event *sp_queue_work(sp_queue *queue, int32_t timeout_ms);
int sp_queue_fd(sp_queue *queue);

/* Drops the events, and all that come later. */
void sp_queue_close(sp_queue *queue);

/* On a loop's thread: tells the reader that events wait. */
void sp_queue_wake(sp_queue *queue, const sp_loop *from);

/* With the lock held: counts a channel in, with 1, or out, with -1. */
void sp_queue_count_channel(sp_queue *queue, sp_loop *loop, int change);

/* With the lock held: adds the event, with a reference of its own, unless the queue is closed. */
void sp_queue_add(sp_queue *queue, sp_event *event);

/* With the lock held: takes back an event that waits. The caller must hold a reference too. */
void sp_queue_retract(sp_queue *queue, sp_event *event);

#endif
