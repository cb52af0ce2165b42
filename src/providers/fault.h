/*
 * What went wrong at a provider, as an error with the server's own words and a remedy. It is
 * CONTEXT_OVERFLOW or PROVIDER_ERROR, with the details {kind, httpStatus?, retryAfterMs?}. A server
 * may quote the key, so redact these errors before anyone sees them.
 */
#ifndef SP_PROVIDERS_FAULT_H
#define SP_PROVIDERS_FAULT_H

#include "base/json.h"

/* No more of an error's body is worth keeping. */
#define SP_FAULT_MAX_BODY (64 * SP_KIB)

typedef enum {
    SP_FAULT_NONE, /* not an error of this file's */

    SP_FAULT_AUTH,
    SP_FAULT_QUOTA, /* credit is spent, so waiting does not help */
    SP_FAULT_NOT_FOUND,
    SP_FAULT_REQUEST,
    SP_FAULT_CONTEXT,
    SP_FAULT_PROTOCOL, /* the answer is not in the account's protocol */

    /* These are retryable. */
    SP_FAULT_RATE_LIMIT,
    SP_FAULT_OVERLOADED,
    SP_FAULT_SERVER,
    SP_FAULT_TIMEOUT,
    SP_FAULT_NETWORK,
    SP_FAULT_TRUNCATED, /* the stream stopped before its end marker */
    SP_FAULT_MALFORMED, /* the model or the server garbled this answer */
} sp_fault_kind;

typedef struct {
    sp_fault_kind kind;
    int http_status; /* 0 if there is none */
    int64_t wait_ms; /* that the server asked for, or 0 */
} sp_fault;

/* For a status that is not 2xx, or 0 for an error within a stream. The body may be anything, also
 * cut short. */
sp_error *sp_fault_from_http(int status, sp_text body) SP_NEVER_NULL;

/* For an event of a 200 stream that holds an error, which is classified as its HTTP twin is. */
sp_error *sp_fault_from_event(const sp_json *event) SP_NEVER_NULL;

/* "<what happened>. <the kind's remedy>" */
sp_error *sp_fault_new(sp_fault fault, const char *format, ...) SP_PRINTF(2, 3) SP_NEVER_NULL;

/* Takes an error that is not shared, and gives it these details in place of its own. */
sp_error *sp_fault_attach(sp_error *error, sp_fault fault) SP_NEVER_NULL;

/* Reads an error's details back. Zeroed for NULL or any other error. */
sp_fault sp_fault_of(const sp_error *error);

#endif
