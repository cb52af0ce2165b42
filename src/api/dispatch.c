/* The callback layer: hands an event to the function that the options have for it. */
#include "api/options.h"
#include "io/request.h"

static const sp_handler *find_handler(const seepient_event *event, const seepient_options *options)
{
    const sp_added *added = NULL;
    if (event->type == SEEPIENT_REQUEST_TOOL || event->type == SEEPIENT_REQUEST_PREPARE)
        added = sp_added_find(&options->tools, seepient_event_tool_name(event));
    else if (event->type == SEEPIENT_REQUEST_BEFORE_RUN ||
             event->type == SEEPIENT_REQUEST_AFTER_RUN)
        added = sp_added_find(&options->middleware, seepient_event_tool_name(event));
    return added && added->handler->callback ? added->handler : options->handlers[event->type];
}

void seepient_event_dispatch(seepient_event *event, const seepient_options *options)
{
    if (!event || (sp_event_is_request(event) && !seepient_event_is_open(event)))
        return;
    const sp_handler *handler = options ? find_handler(event, options) : NULL;
    /* Reading its name can end the run, and a tool must never be called without its arguments. */
    if (sp_event_is_request(event) && ((sp_request *)event)->channel->lost_event)
        return;
    if (handler)
        sp_handler_call(handler, event);
    if (!sp_event_is_request(event) || event->retained || !seepient_event_is_open(event))
        return;
    const sp_request *request = (const sp_request *)event;
    if (!handler && request->is_resumed && request->can_suspend)
        sp_request_suspend((sp_request *)event);
    else if (handler && event->type == SEEPIENT_REQUEST_BEFORE_TOOL)
        seepient_event_allow(event, SEEPIENT_SCOPE_ONCE);
    else
        seepient_event_fail(event, handler ? "The host's callback returned without an answer."
                                           : "The host has no callback for this request.");
}
