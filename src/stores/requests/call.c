#include "stores/requests/call.h"
#include "os/process_id.h"

enum { TIMEOUT_MS = 60000 };

static const char *const status_names[] = {"", "CONFLICT", "NOT_FOUND", "DENIED", NULL};
static const seepient_status statuses[] = {SEEPIENT_OK, SEEPIENT_CONFLICT, SEEPIENT_NOT_FOUND,
                                           SEEPIENT_DENIED};
static const sp_field status_fields[] = {
    SP_FIELD("status", CHOICE, sp_store_answer, status, .choices = status_names), {0}};

sp_store_call sp_store_call_begin(const void *host, const char *method, const char *principal)
{
    sp_store_call call = {.host = host, .method = method};
    sp_put_object(&call.json, NULL);
    sp_put_string(&call.json, "store", call.host->name);
    sp_put_string(&call.json, "method", method);
    sp_put_object(&call.json, "arguments");
    if (principal)
        sp_put_string(&call.json, "principal", principal);
    return call;
}

sp_error *sp_store_call_fault(const sp_store_call *call, const char *fault)
{
    return sp_error_new(SEEPIENT_STORE_FAILED, "The host's answer to %s %s", call->method, fault);
}

static sp_error *read_answer(sp_store_call *call, const sp_answer *answer, const sp_field *fields)
{
    if (answer->failed)
        return sp_error_new(SEEPIENT_STORE_FAILED, "%s", sp_buf_string(&answer->text));
    if (!fields || sp_json_is_set(sp_json_get(answer->json, "status")))
        fields = status_fields;
    sp_shape shape = {fields, sizeof call->answer};
    sp_error *error = sp_shape_read(&shape, answer->json, "", &call->arena, &call->answer);
    int status = error ? 0 : call->answer.status;
    if (status)
        return sp_error_new(statuses[status], "The store answered %s to %s.", status_names[status],
                            call->method);
    return sp_error_wrap(error, SEEPIENT_STORE_FAILED, "The host's answer to %s", call->method);
}

sp_error *sp_store_call_send(sp_store_call *call, const sp_field *fields)
{
    const sp_store_host *host = call->host;
    if (host->queue->pid != sp_process_id())
        return sp_error_new(SEEPIENT_FORKED, "The store belongs to the parent process. Make a new "
                                             "one after fork().");
    sp_end_object(&call->json);
    sp_end_object(&call->json);
    if (call->json.failed || !(call->request = sp_request_new(SEEPIENT_REQUEST_STORE)))
        return sp_error_no_memory();
    call->request->event.json = call->json;
    call->json = (sp_buf){0};
    if (sp_request_ask_and_wait(call->request, host->queue, host->closed->tag, TIMEOUT_MS))
        return read_answer(call, &call->request->answer, fields);
    if (!call->request->channel || call->request->channel->lost_event)
        return sp_error_no_memory();
    return sp_error_new(SEEPIENT_STORE_FAILED,
                        "The host gave no answer to %s. Keep the store's queue, and serve it on a "
                        "thread that makes no blocking call.",
                        call->method);
}

sp_error *sp_store_call_end(sp_store_call *call, sp_error *error)
{
    sp_buf_free(&call->json);
    sp_arena_free(&call->arena);
    sp_event_free((sp_event *)call->request);
    return error;
}

void sp_store_host_free(void *self)
{
    sp_store_host *host = self;
    if (host->queue->pid != sp_process_id())
        return;
    pthread_mutex_lock(&host->queue->lock);
    sp_queue_add(host->queue, host->closed);
    pthread_mutex_unlock(&host->queue->lock);
    sp_queue_wake(host->queue, NULL);
    sp_event_free(host->closed);
    sp_queue_release(host->queue);
    free(host);
}
