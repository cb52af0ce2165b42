#include "io/request.h"

#include "base/json_write.h"
#include "os/thread.h"

/* A piece of a MODEL request's answer, on its way to the loop. */
typedef struct {
    sp_task task;
    sp_request *request;
    size_t length;
    char text[];
} piece;

static void free_answer(sp_answer *answer)
{
    sp_buf_free(&answer->text);
    sp_json_free(answer->json);
}

static void destroy(sp_event *event)
{
    sp_request *request = (sp_request *)event;
    free_answer(&request->answer);
    for (sp_artifact *artifact = request->artifacts, *next; artifact; artifact = next) {
        next = artifact->next;
        free(artifact);
    }
    sp_channel_release(request->channel);
}

sp_request *sp_request_new(seepient_event_type type)
{
    sp_event *event = sp_event_new(type, sizeof(sp_request));
    if (event)
        event->destroy = destroy;
    return (sp_request *)event;
}

static pthread_mutex_t *lock_for(const sp_request *request)
{
    pthread_mutex_lock(&request->channel->queue->lock);
    return &request->channel->queue->lock;
}

static void deliver_answer(sp_task *task);

/* With the queue's lock held. Takes the answer's contents. */
static void post_answer(sp_request *request, const sp_answer *answer)
{
    request->answer = *answer;
    request->answered = true;
    if (!request->channel->loop)
        return;
    request->task.run = deliver_answer;
    sp_event_retain(&request->event);
    sp_loop_post(request->channel->loop, &request->task);
}

void sp_request_ask(sp_request *request, sp_channel *channel)
{
    request->channel = sp_channel_retain(channel);
    if (request->event.text.failed || request->event.json.failed)
        sp_channel_lose_event(channel);

    pthread_mutex_t *lock = lock_for(request);
    bool suspends = request->can_suspend && (channel->suspending || request->is_unattended);
    request->unseen = channel->aborted || suspends;
    if (!channel->aborted && suspends) {
        post_answer(request, &(sp_answer){.suspends = true});
    } else if (!channel->aborted) {
        if (!request->id)
            request->id = ++channel->queue->last_request_id;
        request->open = true;
        sp_list_append(&channel->requests, &request->link);
        sp_channel_add(channel, &request->event);
    }
    pthread_mutex_unlock(lock);
}

void sp_request_close(sp_request *request)
{
    request->open = false;
    sp_list_remove(&request->channel->requests, &request->link);
    request->unseen = request->event.waiting;
    if (request->event.waiting)
        sp_queue_retract(request->channel->queue, &request->event);
    if (!request->channel->loop)
        pthread_cond_broadcast(&request->channel->queue->filled);
}

/* The request has a channel to itself, with no loop. */
bool sp_request_ask_and_wait(sp_request *request, sp_queue *queue, uint64_t tag, int64_t timeout_ms)
{
    int64_t deadline = sp_thread_deadline(timeout_ms);
    sp_channel *channel = sp_channel_new(queue, NULL, tag);
    if (!channel)
        return false;
    channel->run_id = (sp_id){0};
    pthread_mutex_lock(&queue->lock);
    channel->aborted = queue->closed;
    sp_list_append(&queue->channels, &channel->link);
    pthread_mutex_unlock(&queue->lock);
    sp_request_ask(request, channel);
    sp_queue_wake(queue, NULL);

    pthread_mutex_lock(&queue->lock);
    while (request->open && sp_thread_wait_until(&queue->filled, &queue->lock, deadline))
        continue;
    if (request->open)
        sp_request_close(request);
    sp_list_remove(&queue->channels, &channel->link);
    bool answered = request->answered;
    pthread_mutex_unlock(&queue->lock);
    sp_channel_release(channel);
    return answered;
}

static void announce_withdrawal(const sp_request *request)
{
    sp_buf json = {0};
    sp_put_object(&json, NULL);
    sp_put_integer(&json, "requestId", (int64_t)request->id);
    sp_end_object(&json);
    sp_channel_emit(request->channel, SEEPIENT_EVENT_WITHDRAWN, sp_text_of(""), &json);
}

bool sp_request_withdraw(sp_request *request)
{
    pthread_mutex_t *lock = lock_for(request);
    if (request->open)
        sp_request_close(request);
    bool seen = !request->unseen;
    pthread_mutex_unlock(lock);

    request->withdrawn = true;
    if (seen)
        announce_withdrawal(request);
    sp_event_free(&request->event);
    return seen;
}

static void deliver_answer(sp_task *task)
{
    sp_request *request = SP_OWNER(task, sp_request, task);
    if (!request->withdrawn) {
        if (request->answer.suspends && !request->unseen)
            announce_withdrawal(request);
        request->on_answer(request->context, request);
        sp_refs_drop(&request->event.refs); /* the asker's; this task holds another */
    }
    sp_event_free(&request->event);
}

seepient_status sp_request_answer(sp_request *request, sp_answer *answer)
{
    pthread_mutex_t *lock = lock_for(request);
    bool open = request->open;
    if (open) {
        sp_request_close(request);
        post_answer(request, answer);
    }
    pthread_mutex_unlock(lock);
    if (!open)
        free_answer(answer);
    return open ? SEEPIENT_OK : SEEPIENT_STALE;
}

seepient_status sp_request_suspend(sp_request *request)
{
    pthread_mutex_t *lock = lock_for(request);
    sp_channel *channel = request->channel;
    bool open = request->open;
    if (open)
        channel->suspending = true;
    SP_LIST_EACH (link, &channel->requests) {
        sp_request *other = SP_OWNER(link, sp_request, link);
        if (!open || !other->can_suspend)
            continue;
        sp_request_close(other);
        post_answer(other, &(sp_answer){.suspends = true});
    }
    pthread_mutex_unlock(lock);
    return open ? SEEPIENT_OK : SEEPIENT_STALE;
}

static void deliver_piece(sp_task *task)
{
    piece *sent = SP_OWNER(task, piece, task);
    sp_request *request = sent->request;
    if (!request->withdrawn)
        request->on_stream(request->context, (sp_text){sent->text, sent->length});
    sp_event_free(&request->event);
    free(sent);
}

seepient_status sp_request_stream(sp_request *request, sp_text text)
{
    piece *sent = malloc(sizeof *sent + text.length);
    if (!sent)
        return SEEPIENT_NO_MEMORY;
    *sent = (piece){.task.run = deliver_piece, .request = request, .length = text.length};
    memcpy(sent->text, text.data, text.length);

    pthread_mutex_t *lock = lock_for(request);
    bool open = request->open;
    if (open) {
        sp_event_retain(&request->event);
        sp_loop_post(request->channel->loop, &sent->task);
    }
    pthread_mutex_unlock(lock);
    if (!open)
        free(sent);
    return open ? SEEPIENT_OK : SEEPIENT_STALE;
}

bool sp_request_is_open(sp_request *request)
{
    pthread_mutex_t *lock = lock_for(request);
    bool open = request->open;
    pthread_mutex_unlock(lock);
    return open;
}

uint32_t sp_request_add_artifact(sp_request *request, sp_text bytes)
{
    sp_artifact *artifact = malloc(sizeof *artifact + bytes.length + 1);
    if (!artifact)
        return 0;
    char *copy = (char *)(artifact + 1);
    *(char *)mempcpy(copy, bytes.data, bytes.length) = '\0';

    pthread_mutex_t *lock = lock_for(request);
    uint32_t id = 0;
    if (request->open) {
        id = request->artifacts ? request->artifacts->id + 1 : 1;
        *artifact = (sp_artifact){request->artifacts, id, {copy, bytes.length}};
        request->artifacts = artifact;
    }
    pthread_mutex_unlock(lock);
    if (!id)
        free(artifact);
    return id;
}

static sp_request *find_open(sp_queue *queue, uint64_t id)
{
    SP_LIST_EACH (member, &queue->channels)
        SP_LIST_EACH (link, &SP_OWNER(member, sp_channel, link)->requests)
            if (SP_OWNER(link, sp_request, link)->id == id)
                return SP_OWNER(link, sp_request, link);
    return NULL;
}

sp_request *sp_queue_find_request(sp_queue *queue, uint64_t id)
{
    pthread_mutex_lock(&queue->lock);
    sp_request *request = find_open(queue, id);
    if (request) {
        sp_event_retain(&request->event);
        if (request->event.waiting)
            sp_queue_retract(queue, &request->event);
    }
    pthread_mutex_unlock(&queue->lock);
    return request;
}
