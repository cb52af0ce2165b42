#include "base/error.h"

#include "base/json_write.h"
#include "base/utf8.h"

#include <errno.h>

/* Never written to, so that threads can share it. */
static sp_error no_memory = {
    .status = SEEPIENT_NO_MEMORY,
    .retryable = true,
    .message = "Out of memory. Free some, or run fewer agents at once.",
};

#define NAME(code) [SEEPIENT_##code] = #code
static const char *const status_names[] = {
    NAME(OK),
    NAME(INVALID_ARGUMENT),
    NAME(INVALID_OPTION),
    NAME(NO_MEMORY),
    NAME(BUSY),
    NAME(STALE),
    NAME(FORKED),
    NAME(CLOSED),
    NAME(UNSUPPORTED),
    NAME(NOT_FOUND),
    NAME(CONFLICT),
    NAME(LIMIT_EXCEEDED),
    NAME(IO_ERROR),
    NAME(ABORTED),
    NAME(MAX_STEPS),
    NAME(LENGTH),
    NAME(REFUSAL),
    NAME(BUDGET_EXCEEDED),
    NAME(INVALID_OUTPUT),
    NAME(SUSPENDED),
    NAME(PROVIDER_ERROR),
    [SEEPIENT_UNCONFIGURED_PURPOSE] = "unconfigured_purpose",
    NAME(CREDENTIAL_REQUIRED),
    NAME(CONTEXT_OVERFLOW),
    NAME(REPLAY_MISMATCH),
    NAME(TOOL_FAILED),
    NAME(DENIED),
    NAME(CONNECTOR_SECRET_UNRESOLVED),
    NAME(STORE_FAILED),
    NAME(AUDIT_BROKEN),
    NAME(TENANCY_RUNTIME_REQUIRED),
    NAME(TENANCY_STORE_INCOMPLETE),
    NAME(TENANCY_AMBIENT_IO),
    NAME(UNAUTHORIZED),
    NAME(RATE_LIMITED),
};

const char *sp_status_name(seepient_status status)
{
    bool known = status >= 0 && (size_t)status < SP_COUNT(status_names) && status_names[status];
    return known ? status_names[status] : "UNKNOWN";
}

sp_error *sp_error_no_memory(void)
{
    return &no_memory;
}

sp_error *sp_error_aborted(void)
{
    return sp_error_new(SEEPIENT_ABORTED, "The run was aborted.");
}

sp_error *sp_error_from_buf(seepient_status status, sp_buf *message)
{
    sp_error *error =
        message->failed ? &no_memory : sp_error_new(status, "%s", sp_buf_string(message));
    sp_buf_free(message);
    return error;
}

SP_PRINTF(3, 0)
static sp_error *make(seepient_status status, const char *cause, const char *format,
                      va_list arguments)
{
    sp_buf message = {0};
    sp_buf_vformat(&message, format, arguments);
    if (cause)
        sp_buf_format(&message, ": %s", cause);
    sp_utf8_repair(&message);

    char *text = sp_buf_take(&message);
    sp_error *error = text ? malloc(sizeof *error) : NULL;
    if (!error) {
        free(text);
        return &no_memory;
    }
    *error = (sp_error){.refs = 1, .status = status, .message = text};
    return error;
}

sp_error *sp_error_new(seepient_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    sp_error *error = make(status, NULL, format, arguments);
    va_end(arguments);
    return error;
}

sp_error *sp_error_from_errno(int number, const char *format, ...)
{
    if (number == ENOMEM)
        return &no_memory;
    char reason[128];
    va_list arguments;
    va_start(arguments, format);
    sp_error *error = make(number == ENOENT ? SEEPIENT_NOT_FOUND : SEEPIENT_IO_ERROR,
                           strerror_r(number, reason, sizeof reason), format, arguments);
    va_end(arguments);
    return error;
}

sp_error *sp_error_wrap(sp_error *cause, seepient_status status, const char *format, ...)
{
    if (!cause || cause == &no_memory)
        return cause;
    /* An option that needs what this build lacks is not wrong. */
    if (cause->status == SEEPIENT_UNSUPPORTED && status == SEEPIENT_INVALID_OPTION)
        status = SEEPIENT_UNSUPPORTED;
    va_list arguments;
    va_start(arguments, format);
    sp_error *error = make(status, cause->message, format, arguments);
    va_end(arguments);
    error = sp_error_with_details(sp_error_retryable(error, cause->retryable), cause->details);
    sp_error_free(cause);
    return error;
}

sp_error *sp_error_retryable(sp_error *error, bool retryable)
{
    if (error != &no_memory)
        error->retryable = retryable;
    return error;
}

sp_error *sp_error_with_details(sp_error *error, const char *json)
{
    if (error == &no_memory || !json || !*json)
        return error;
    free(error->details);
    error->details = strdup(json);
    return error;
}

sp_error *sp_error_retain(const sp_error *error)
{
    sp_error *shared = (sp_error *)error;
    if (shared && shared != &no_memory)
        sp_refs_add(&shared->refs);
    return shared;
}

void sp_error_free(sp_error *error)
{
    if (!error || error == &no_memory || !sp_refs_drop(&error->refs))
        return;
    free(error->message);
    free(error->details);
    free(error);
}

void sp_put_error(sp_buf *out, const char *key, const sp_error *error)
{
    if (!error) {
        sp_put_null(out, key);
        return;
    }
    sp_put_object(out, key);
    sp_put_string(out, "code", sp_status_name(error->status));
    sp_put_string(out, "message", error->message);
    sp_put_bool(out, "retryable", error->retryable);
    if (error->details)
        sp_put_raw(out, "details", sp_text_of(error->details));
    sp_end_object(out);
}
