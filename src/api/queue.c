/* Queues and cancel tokens. In a forked child they are inert, since a lock may be held for ever. */
#include "io/cancel.h"
#include "io/request.h"
#include "os/process_id.h"

#include <seepient/run.h>

static bool is_usable(const seepient_queue *queue)
{
    return queue && queue->pid == sp_process_id();
}

seepient_queue *seepient_queue_new(void)
{
    return sp_queue_new();
}

seepient_event *seepient_queue_next(seepient_queue *queue, int32_t timeout_ms)
{
    return is_usable(queue) ? sp_queue_next(queue, timeout_ms) : NULL;
}

seepient_event *seepient_queue_work(seepient_queue *queue, int32_t timeout_ms)
{
    return is_usable(queue) ? sp_queue_work(queue, timeout_ms) : NULL;
}

void seepient_queue_mute(seepient_queue *queue, seepient_event_type type)
{
    if (queue && type > 0 && (type < SEEPIENT_REQUEST_TOOL || type == SEEPIENT_REQUEST_WEBHOOK))
        queue->muted |= SP_EVENT_BIT(type);
}

int32_t seepient_queue_fd(seepient_queue *queue)
{
    return is_usable(queue) ? sp_queue_fd(queue) : -1;
}

seepient_event *seepient_queue_find_request(seepient_queue *queue, uint64_t id)
{
    return is_usable(queue) ? (seepient_event *)sp_queue_find_request(queue, id) : NULL;
}

void seepient_queue_free(seepient_queue *queue)
{
    if (!is_usable(queue))
        return;
    sp_queue_abort_all(queue);
    sp_queue_close(queue);
    sp_queue_release(queue);
}

seepient_cancel *seepient_cancel_new(void)
{
    return sp_cancel_new();
}

void seepient_cancel_trigger(seepient_cancel *cancel)
{
    if (cancel && cancel->pid == sp_process_id())
        sp_cancel_trigger(cancel);
}

void seepient_cancel_free(seepient_cancel *cancel)
{
    sp_cancel_release(cancel);
}
