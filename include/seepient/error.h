/* Status codes and errors. */
#ifndef SEEPIENT_ERROR_H
#define SEEPIENT_ERROR_H

#include <seepient/types.h>

/* Later versions add codes, so treat one that you do not know as a failure. */
typedef int32_t seepient_status;
enum {
    SEEPIENT_OK = 0,

    /* The call was wrong, or could not be made. */
    SEEPIENT_INVALID_ARGUMENT = 1,
    SEEPIENT_INVALID_OPTION = 2,
    SEEPIENT_NO_MEMORY = 3,
    SEEPIENT_BUSY = 4,   /* the agent is in the middle of a turn */
    SEEPIENT_STALE = 5,  /* the request was already answered or withdrawn */
    SEEPIENT_FORKED = 6, /* the handle belongs to the parent process */
    SEEPIENT_CLOSED = 7, /* the runtime was closed */
    SEEPIENT_UNSUPPORTED = 8,
    SEEPIENT_NOT_FOUND = 9,
    SEEPIENT_CONFLICT = 10, /* something else changed it first */
    SEEPIENT_LIMIT_EXCEEDED = 11,
    SEEPIENT_IO_ERROR = 12,

    /* The run ended without a whole answer. */
    SEEPIENT_ABORTED = 20,
    SEEPIENT_MAX_STEPS = 21,
    SEEPIENT_LENGTH = 22,
    SEEPIENT_REFUSAL = 23,
    SEEPIENT_BUDGET_EXCEEDED = 24,
    SEEPIENT_INVALID_OUTPUT = 25, /* the answer never matched outputSchema */
    SEEPIENT_SUSPENDED = 26,      /* it is stored, and can be resumed; see suspend.h */

    /* The model could not be reached. */
    SEEPIENT_PROVIDER_ERROR = 30,
    SEEPIENT_UNCONFIGURED_PURPOSE = 31,
    SEEPIENT_CREDENTIAL_REQUIRED = 32,
    SEEPIENT_CONTEXT_OVERFLOW = 33,
    SEEPIENT_REPLAY_MISMATCH = 34,

    /* Tools, the gate and the stores. */
    SEEPIENT_TOOL_FAILED = 40,
    SEEPIENT_DENIED = 41,
    SEEPIENT_CONNECTOR_SECRET_UNRESOLVED = 42,
    SEEPIENT_STORE_FAILED = 43,
    SEEPIENT_AUDIT_BROKEN = 44,

    /* Multi-tenant mode lacks something that it will not take from the process. */
    SEEPIENT_TENANCY_RUNTIME_REQUIRED = 50,
    SEEPIENT_TENANCY_STORE_INCOMPLETE = 51,
    SEEPIENT_TENANCY_AMBIENT_IO = 52,

    /* Middleware did not let the run start. */
    SEEPIENT_UNAUTHORIZED = 60,
    SEEPIENT_RATE_LIMITED = 61,
};

/* The code as JSON spells it, such as "PROVIDER_ERROR". One is in lower case:
 * "unconfigured_purpose". Static. */
SEEPIENT_API const char *seepient_status_name(seepient_status status);

/* Makes an error, for a store of yours to return. Never NULL. */
SEEPIENT_API seepient_error *seepient_error_new(seepient_status status, const char *message);

/* SEEPIENT_OK for NULL. */
SEEPIENT_API seepient_status seepient_error_status(const seepient_error *error);

/* Names the cause and the remedy. It may quote a server, so escape it for where you show it. */
SEEPIENT_API const char *seepient_error_message(const seepient_error *error);

/* Whether the same call might succeed later. */
SEEPIENT_API bool seepient_error_retryable(const seepient_error *error);

/* A JSON object with more facts, such as {"httpStatus":429}, or "{}". */
SEEPIENT_API const char *seepient_error_details(const seepient_error *error);

SEEPIENT_API void seepient_error_free(seepient_error *error);

#endif
