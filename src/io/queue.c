#include "io/queue.h"

#include "os/flag.h"
#include "os/process_id.h"
#include "os/thread.h"

#include <unistd.h>

sp_queue *sp_queue_new(void)
{
    sp_queue *queue = malloc(sizeof *queue);
    if (!queue)
        return NULL;
    *queue = (sp_queue){.refs = 1, .pid = sp_process_id(), .flag = -1};
    pthread_mutex_init(&queue->lock, NULL);
    pthread_cond_init(&queue->filled, NULL);
    return queue;
}

void sp_queue_release(sp_queue *queue)
{
    if (!queue || !sp_refs_drop(&queue->refs))
        return;
    pthread_cond_destroy(&queue->filled);
    pthread_mutex_destroy(&queue->lock);
    free(queue);
}

static void update_flag(sp_queue *queue)
{
    bool waiting = queue->events.first;
    if (queue->flag < 0 || waiting == queue->flag_raised)
        return;
    (waiting ? sp_flag_raise : sp_flag_lower)(queue->flag);
    queue->flag_raised = waiting;
}

void sp_queue_count_channel(sp_queue *queue, sp_loop *loop, int change)
{
    if (!queue->channels.first)
        queue->loop = loop;
    if (queue->loop == loop)
        queue->on_loop += (size_t)change;
    sp_loop_count_users(loop, change);
}

/* With the lock held. A channel that has not ended keeps its loop alive until that is borrowed. */
static void wait_once(sp_queue *queue, int32_t timeout_ms)
{
    sp_loop *loop = queue->loop;
    if (!queue->on_loop || queue->driven || !sp_loop_borrow(loop, queue->on_loop)) {
        if (timeout_ms < 0)
            pthread_cond_wait(&queue->filled, &queue->lock);
        else
            sp_thread_wait_until(&queue->filled, &queue->lock, sp_thread_deadline(timeout_ms));
        return;
    }
    queue->driven = loop;
    pthread_mutex_unlock(&queue->lock);
    sp_loop_drive(loop, timeout_ms);
    pthread_mutex_lock(&queue->lock);
    queue->driven = NULL;
    sp_loop_give_back(loop, queue->loop == loop ? queue->on_loop : 0);
}

/* A frame's events were written by another core, so reading them is mostly waiting for memory.
 * Asking ahead, for one event and for the text of an earlier one, overlaps those waits. (GCC would
 * drop a function that did nothing else.) */
static void count_removal(sp_queue *queue)
{
    enum { EVENTS_AHEAD = 8, TEXTS_AHEAD = 3, CACHE_LINE = 64 };
    queue->removed++;
    if (queue->added - queue->removed <= EVENTS_AHEAD)
        return;
    uintptr_t event = queue->hints[(queue->removed + EVENTS_AHEAD) % SP_QUEUE_HINTS];
    for (size_t offset = 0; offset < sizeof(sp_event) + CACHE_LINE; offset += CACHE_LINE)
        __builtin_prefetch((const void *)(event + offset), 1); // NOLINT(performance-no-int-to-ptr)

    const sp_link *link = queue->events.first;
    for (int i = 0; i < TEXTS_AHEAD; i++)
        link = link->next;
    __builtin_prefetch(SP_OWNER(link, sp_event, link)->text.data);
}

static sp_event *take_and_unlock(sp_queue *queue)
{
    sp_link *link = sp_list_shift(&queue->events);
    sp_event *event = link ? SP_OWNER(link, sp_event, link) : NULL;
    if (event) {
        event->waiting = false;
        count_removal(queue);
    }
    update_flag(queue);
    pthread_mutex_unlock(&queue->lock);
    return event;
}

sp_event *sp_queue_next(sp_queue *queue, int32_t timeout_ms)
{
    int64_t deadline = timeout_ms > 0 ? sp_thread_deadline(timeout_ms) : 0;
    pthread_mutex_lock(&queue->lock);
    while (!queue->events.first && timeout_ms != 0) {
        if (timeout_ms < 0)
            wait_once(queue, -1);
        else if (!sp_thread_wait_until(&queue->filled, &queue->lock, deadline))
            break;
    }
    return take_and_unlock(queue);
}

sp_event *sp_queue_work(sp_queue *queue, int32_t timeout_ms)
{
    pthread_mutex_lock(&queue->lock);
    if (!queue->events.first && timeout_ms != 0)
        wait_once(queue, timeout_ms);
    return take_and_unlock(queue);
}

int sp_queue_fd(sp_queue *queue)
{
    pthread_mutex_lock(&queue->lock);
    if (queue->flag < 0)
        queue->flag = sp_flag_open();
    update_flag(queue);
    int flag = queue->flag;
    pthread_mutex_unlock(&queue->lock);
    return flag;
}

void sp_queue_close(sp_queue *queue)
{
    pthread_mutex_lock(&queue->lock);
    queue->closed = true;
    if (queue->flag >= 0)
        close(queue->flag);
    queue->flag = -1;
    pthread_mutex_unlock(&queue->lock);
    for (sp_event *event; (event = sp_queue_next(queue, 0));)
        sp_event_free(event);
}

void sp_queue_wake(sp_queue *queue, const sp_loop *from)
{
    pthread_mutex_lock(&queue->lock);
    update_flag(queue);
    bool waiting = queue->events.first;
    if (waiting && queue->driven)
        sp_loop_recall(queue->driven, from);
    pthread_mutex_unlock(&queue->lock);
    if (waiting)
        pthread_cond_broadcast(&queue->filled);
}

void sp_queue_add(sp_queue *queue, sp_event *event)
{
    if (queue->closed)
        return;
    event->waiting = true;
    queue->hints[queue->added++ % SP_QUEUE_HINTS] = (uintptr_t)event;
    sp_list_append(&queue->events, &sp_event_retain(event)->link);
}

void sp_queue_retract(sp_queue *queue, sp_event *event)
{
    sp_list_remove(&queue->events, &event->link);
    count_removal(queue);
    event->waiting = false;
    sp_event_free(event);
    update_flag(queue);
}
