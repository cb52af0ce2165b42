/* Answering requests. */
#include "api/status.h"
#include "io/request.h"
#include "os/process_id.h"

#define REQUEST(type) SP_EVENT_BIT(SEEPIENT_REQUEST_##type)
#define TO_MIDDLEWARE (REQUEST(BEFORE_RUN) | REQUEST(AFTER_RUN))

/* Which requests take which kind of answer. */
#define TAKES_TEXT                                                                                 \
    (REQUEST(TOOL) | REQUEST(TOKEN) | REQUEST(MODEL) | REQUEST(COMMIT_FILES) | REQUEST(WEBHOOK) |  \
     REQUEST(LOGIN) | TO_MIDDLEWARE)
#define TAKES_JSON                                                                                 \
    (REQUEST(TOOL) | REQUEST(TOKEN) | REQUEST(MODEL) | REQUEST(PREPARE) | REQUEST(READ_FILE) |     \
     REQUEST(WEBHOOK) | REQUEST(BEFORE_RUN) | REQUEST(ELICITATION) | REQUEST(STORE))
#define TAKES_VERDICT                                                                              \
    (REQUEST(ELICITATION) | REQUEST(APPROVAL) | REQUEST(BEFORE_TOOL) | TO_MIDDLEWARE)
#define TAKES_FAILURE (TAKES_TEXT | TAKES_JSON | TAKES_VERDICT)

static seepient_status check(const seepient_event *event, uint64_t types)
{
    if (!event || !(SP_EVENT_BIT(event->type) & types))
        return SEEPIENT_INVALID_ARGUMENT;
    return ((const sp_request *)event)->channel->queue->pid == sp_process_id() ? SEEPIENT_OK
                                                                               : SEEPIENT_FORKED;
}

/* A host that does not check what its answer returns would be left with a run that waits for ever,
 * or with a text that lacks a piece. */
static seepient_status or_end_run(seepient_event *request, seepient_status status)
{
    if (status == SEEPIENT_NO_MEMORY)
        sp_channel_lose_event(((sp_request *)request)->channel);
    return status;
}

static seepient_status answer_with(seepient_event *event, uint64_t types, sp_answer answer,
                                   sp_text text)
{
    seepient_status status = check(event, types);
    if (status)
        return status;
    sp_buf_add_text(&answer.text, text);
    return answer.text.failed ? or_end_run(event, SEEPIENT_NO_MEMORY)
                              : sp_request_answer((sp_request *)event, &answer);
}

uint64_t seepient_event_request_id(const seepient_event *event)
{
    return event && sp_event_is_request(event) ? ((const sp_request *)event)->id : 0;
}

bool seepient_event_is_open(const seepient_event *request)
{
    return check(request, TAKES_FAILURE) == SEEPIENT_OK &&
           sp_request_is_open((sp_request *)request);
}

seepient_status seepient_event_answer(seepient_event *request, const char *text)
{
    return seepient_event_answer_bytes(request, text, text ? strlen(text) : 0);
}

seepient_status seepient_event_answer_bytes(seepient_event *request, const void *bytes,
                                            size_t length)
{
    if (!bytes && length)
        return SEEPIENT_INVALID_ARGUMENT;
    return answer_with(request, TAKES_TEXT, (sp_answer){0}, (sp_text){bytes, length});
}

static sp_error *explain(seepient_status status)
{
    const char *message = "This event takes no answer in JSON. See its type in event.h.";
    if (status == SEEPIENT_STALE)
        message = "The request was already answered or withdrawn, so it needs no answer.";
    else if (status == SEEPIENT_FORKED)
        message = "The request belongs to the parent process. Answer it there.";
    return status ? sp_error_new(status, "%s", message) : NULL;
}

seepient_status seepient_event_answer_json(seepient_event *request, const char *json,
                                           seepient_error **error)
{
    sp_answer answer = {0};
    sp_error *fault = explain(check(request, TAKES_JSON));
    if (!fault && !(fault = sp_require(json, "json")) &&
        (fault = sp_json_parse(sp_text_of(json), &answer.json)))
        or_end_run(request, fault->status);
    if (!fault)
        fault = explain(sp_request_answer((sp_request *)request, &answer));
    return sp_report(fault, error);
}

seepient_status seepient_event_fail(seepient_event *request, const char *message)
{
    return answer_with(request, TAKES_FAILURE, (sp_answer){.failed = true}, sp_text_of(message));
}

seepient_status seepient_event_allow(seepient_event *request, seepient_scope scope)
{
    if (scope < SEEPIENT_SCOPE_ONCE || scope > SEEPIENT_SCOPE_PROJECT)
        return SEEPIENT_INVALID_ARGUMENT;
    return answer_with(request, TAKES_VERDICT, (sp_answer){.allowed = true, .scope = scope},
                       sp_text_of(""));
}

seepient_status seepient_event_deny(seepient_event *request, const char *message)
{
    return answer_with(request, TAKES_VERDICT, (sp_answer){.failed = true}, sp_text_of(message));
}

seepient_status seepient_event_stream(seepient_event *request, const char *text)
{
    seepient_status status = check(request, REQUEST(MODEL));
    if (status)
        return status;
    return or_end_run(request, sp_request_stream((sp_request *)request, sp_text_of(text)));
}

uint32_t seepient_event_put_artifact(seepient_event *request, const void *bytes, size_t length)
{
    if (check(request, REQUEST(PREPARE)) || (!bytes && length))
        return 0;
    return sp_request_add_artifact((sp_request *)request, (sp_text){bytes ? bytes : "", length});
}
