/*
 * One run's line to the host: events go out, and answers and aborts come back. Functions are for
 * the loop's thread unless they say otherwise. Requests are in request.h.
 */
#ifndef SP_IO_CHANNEL_H
#define SP_IO_CHANNEL_H

#include "io/loop.h"
#include "io/queue.h"

#define SP_EVENT_BIT(type) ((uint64_t)1 << (type))

typedef struct sp_channel {
    sp_refs refs;
    sp_queue *queue;
    sp_loop *loop;
    sp_id run_id;
    uint64_t tag;
    uint64_t muted; /* events that are not made for now, besides those that the queue mutes */

    /* Called once, in a later turn of the loop, unless the channel has ended by then. */
    void (*on_abort)(void *context);
    void *context;
    atomic_bool lost_event; /* the abort is for want of memory */
    atomic_bool suspending; /* a request that can be suspended is, and the host is not asked */

    /* Hears these events as they are sent, whether or not the host does. Not text or requests. */
    uint64_t observed;
    void (*observe)(void *observer, sp_event *event);
    void *observer;

    sp_task wake, abort;
    sp_event *last_text; /* which the next delta joins, if it is still unread */

    /* Under the queue's lock. */
    sp_link link;
    sp_list requests; /* those that are open */
    bool begun, aborted, ended;
} sp_channel;

/* Any thread. Set the public fields, then begin it. */
sp_channel *sp_channel_new(sp_queue *queue, sp_loop *loop, uint64_t tag);
sp_channel *sp_channel_retain(sp_channel *channel);
void sp_channel_release(sp_channel *channel);

/* Any thread. Posts the run's first task; an abort, even an earlier one, is heard after it. */
void sp_channel_begin(sp_channel *channel, sp_task *first);

/* Any thread. From now on the run's requests are stale. */
void sp_channel_abort(sp_channel *channel);

/* Any thread, before sp_queue_close(). From now on the queue takes no event or request. */
void sp_queue_abort_all(sp_queue *queue);

/* Any thread. True as soon as the abort is asked for, which is before on_abort is called. */
bool sp_channel_is_aborted(sp_channel *channel);

static inline bool sp_channel_delivers(const sp_channel *channel, seepient_event_type type)
{
    return !((channel->queue->muted | channel->muted) & SP_EVENT_BIT(type));
}

/* Whether an event of this type is worth making. */
static inline bool sp_channel_wants(const sp_channel *channel, seepient_event_type type)
{
    return sp_channel_delivers(channel, type) || channel->observed & SP_EVENT_BIT(type);
}

/* A delta of text or reasoning. */
void sp_channel_text(sp_channel *channel, seepient_event_type type, sp_text text);

/* Sends an event, and takes the buffer with its data. If memory runs out, the run is aborted. */
void sp_channel_emit(sp_channel *channel, seepient_event_type type, sp_text text, sp_buf *json);

/* Sends the final event, and takes it. */
void sp_channel_end(sp_channel *channel, sp_event *done);

/* For request.c, with the queue's lock held: stamps and adds an event. */
void sp_channel_add(sp_channel *channel, sp_event *event);

/* Any thread. Aborts the run for want of memory. */
void sp_channel_lose_event(sp_channel *channel);

#endif
