#include "agent/result.h"
#include "io/request.h"

const char *seepient_event_run_id(const seepient_event *event)
{
    return event ? event->run_id.text : "";
}

seepient_event_type seepient_event_get_type(const seepient_event *event)
{
    return event ? event->type : 0;
}

uint64_t seepient_event_tag(const seepient_event *event)
{
    return event ? event->tag : 0;
}

int64_t seepient_event_time(const seepient_event *event)
{
    return event ? event->time : 0;
}

const char *seepient_event_text(const seepient_event *event)
{
    return event ? sp_buf_string(&event->text) : "";
}

size_t seepient_event_text_length(const seepient_event *event)
{
    return event ? event->text.length : 0;
}

size_t seepient_event_delta_count(const seepient_event *event)
{
    return event ? event->delta_count : 0;
}

const char *seepient_event_json(const seepient_event *event)
{
    return event && event->json.length ? event->json.data : "{}";
}

const seepient_value *seepient_event_data(const seepient_event *event)
{
    if (!event)
        return NULL;
    const sp_json *data = sp_json_cached(&((sp_event *)event)->data, &event->json);
    /* An answer that was made without the arguments must not be taken for a real one. */
    if (!data && seepient_event_is_open(event))
        sp_channel_lose_event(((const sp_request *)event)->channel);
    return data;
}

const char *seepient_event_tool_name(const seepient_event *event)
{
    return sp_json_get_string(seepient_event_data(event), "name");
}

const seepient_value *seepient_event_argument(const seepient_event *event, const char *name)
{
    return sp_json_get(sp_json_get(seepient_event_data(event), "arguments"), name);
}

const seepient_result *seepient_event_result(const seepient_event *event)
{
    return event && event->type == SEEPIENT_EVENT_DONE ? ((const sp_done *)event)->result : NULL;
}

seepient_event *seepient_event_retain(seepient_event *event)
{
    if (!event)
        return NULL;
    event->retained = true;
    return sp_event_retain(event);
}

void seepient_event_free(seepient_event *event)
{
    sp_event_free(event);
}
