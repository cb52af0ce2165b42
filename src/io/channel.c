#include "io/channel.h"

#include "io/request.h"

static void on_wake(sp_task *task)
{
    sp_channel *channel = SP_OWNER(task, sp_channel, wake);
    sp_queue_wake(channel->queue, channel->loop);
}

static void on_abort(sp_task *task)
{
    sp_channel *channel = SP_OWNER(task, sp_channel, abort);
    if (!channel->ended)
        channel->on_abort(channel->context);
    sp_channel_release(channel);
}

sp_channel *sp_channel_new(sp_queue *queue, sp_loop *loop, uint64_t tag)
{
    sp_channel *channel = malloc(sizeof *channel);
    if (!channel)
        return NULL;
    sp_refs_add(&queue->refs);
    *channel = (sp_channel){.refs = 1,
                            .queue = queue,
                            .loop = loop,
                            .run_id = sp_id_new(),
                            .tag = tag,

                            .wake.run = on_wake,
                            .abort.run = on_abort};
    return channel;
}

sp_channel *sp_channel_retain(sp_channel *channel)
{
    sp_refs_add(&channel->refs);
    return channel;
}

void sp_channel_release(sp_channel *channel)
{
    if (!channel || !sp_refs_drop(&channel->refs))
        return;
    sp_queue_release(channel->queue);
    free(channel);
}

void sp_channel_begin(sp_channel *channel, sp_task *first)
{
    sp_queue *queue = channel->queue;
    pthread_mutex_lock(&queue->lock);
    channel->begun = true;
    sp_queue_count_channel(queue, channel->loop, 1);
    sp_list_append(&queue->channels, &channel->link);
    sp_loop_post(channel->loop, first);
    if (channel->aborted)
        sp_loop_post(channel->loop, &sp_channel_retain(channel)->abort);
    pthread_mutex_unlock(&queue->lock);
}

/* With the queue's lock held, which keeps the run from ending, and so its loop alive. */
static void abort_locked(sp_channel *channel)
{
    if (channel->aborted || channel->ended)
        return;
    channel->aborted = true;
    while (channel->requests.first)
        sp_request_close(SP_OWNER(channel->requests.first, sp_request, link));
    if (channel->begun)
        sp_loop_post(channel->loop, &sp_channel_retain(channel)->abort);
}

void sp_channel_abort(sp_channel *channel)
{
    pthread_mutex_lock(&channel->queue->lock);
    abort_locked(channel);
    pthread_mutex_unlock(&channel->queue->lock);
}

void sp_queue_abort_all(sp_queue *queue)
{
    pthread_mutex_lock(&queue->lock);
    queue->closed = true;
    SP_LIST_EACH (link, &queue->channels)
        abort_locked(SP_OWNER(link, sp_channel, link));
    pthread_mutex_unlock(&queue->lock);
}

bool sp_channel_is_aborted(sp_channel *channel)
{
    pthread_mutex_lock(&channel->queue->lock);
    bool aborted = channel->aborted;
    pthread_mutex_unlock(&channel->queue->lock);
    return aborted;
}

void sp_channel_lose_event(sp_channel *channel)
{
    channel->lost_event = true;
    sp_channel_abort(channel);
}

void sp_channel_add(sp_channel *channel, sp_event *event)
{
    event->run_id = channel->run_id;
    event->tag = channel->tag;
    sp_event_free(channel->last_text);
    channel->last_text = NULL;
    sp_queue_add(channel->queue, event);
    /* One wake-up serves all the events of this turn of the loop. */
    if (channel->loop)
        sp_loop_defer(channel->loop, &channel->wake);
}

void sp_channel_text(sp_channel *channel, seepient_event_type type, sp_text text)
{
    if (!text.length || !sp_channel_wants(channel, type))
        return;
    pthread_mutex_lock(&channel->queue->lock);
    sp_event *event = channel->last_text;
    if (!event || !event->waiting || event->type != type) {
        if ((event = sp_event_new(type, sizeof *event)))
            sp_channel_add(channel, event);
        channel->last_text = event ? event : channel->last_text;
    }
    if (event) {
        sp_buf_add_text(&event->text, text);
        event->delta_count++;
    }
    bool lost = !event || event->text.failed;
    pthread_mutex_unlock(&channel->queue->lock);
    if (lost)
        sp_channel_lose_event(channel);
}

static void send_event(sp_channel *channel, sp_event *event)
{
    if (sp_channel_delivers(channel, event->type)) {
        pthread_mutex_lock(&channel->queue->lock);
        sp_channel_add(channel, event);
        pthread_mutex_unlock(&channel->queue->lock);
    }
    if (channel->observed & SP_EVENT_BIT(event->type))
        channel->observe(channel->observer, event);
}

void sp_channel_emit(sp_channel *channel, seepient_event_type type, sp_text text, sp_buf *json)
{
    sp_event *event = sp_event_new(type, sizeof *event);
    if (event) {
        sp_buf_add_text(&event->text, text);
        event->json = *json;
        *json = (sp_buf){0};
    }
    if (!event || event->text.failed || event->json.failed)
        sp_channel_lose_event(channel);
    else
        send_event(channel, event);
    sp_buf_free(json);
    sp_event_free(event);
}

void sp_channel_end(sp_channel *channel, sp_event *done)
{
    sp_queue *queue = channel->queue;
    pthread_mutex_lock(&queue->lock);
    channel->ended = true;
    sp_queue_count_channel(queue, channel->loop, -1);
    sp_list_remove(&queue->channels, &channel->link);
    sp_channel_add(channel, done);
    pthread_mutex_unlock(&queue->lock);
    sp_event_free(done);
    sp_loop_undefer(channel->loop, &channel->wake);
    sp_queue_wake(queue, channel->loop);
}
