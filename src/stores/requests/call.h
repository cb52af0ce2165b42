/* One call of a store's method, made as a request. */
#ifndef SP_STORES_REQUESTS_CALL_H
#define SP_STORES_REQUESTS_CALL_H

#include "base/json_write.h"
#include "base/shape.h"
#include "io/request.h"

/* The store's `self`. */
typedef struct {
    const char *name;
    sp_queue *queue;
    sp_event *closed; /* its last event, made early so that sending it cannot fail */
} sp_store_host;

/* A row of any store: they all have a number and two strings. */
typedef struct {
    int64_t number;
    const char *name, *text;
} sp_store_row;

/* An answer has those of these that its method's fields name. */
typedef struct {
    int status;
    int64_t version;
    const char *text;
    sp_strings ids;
    sp_items rows;
    const sp_json *versions;
} sp_store_answer;

typedef struct {
    const sp_store_host *host;
    const char *method;
    sp_buf json;
    sp_request *request;
    sp_arena arena;
    sp_store_answer answer;
} sp_store_call;

/* Begins the request, and leaves its `arguments` open in `json`. `principal` may be NULL. */
sp_store_call sp_store_call_begin(const void *host, const char *method, const char *principal);

/* Sends it and waits. `fields` are those of the answer, or NULL if it has none. */
sp_error *sp_store_call_send(sp_store_call *call, const sp_field *fields);

/* Frees the call, and hands `error` on. */
sp_error *sp_store_call_end(sp_store_call *call, sp_error *error);

/* For an answer that has the right form but cannot be right. */
sp_error *sp_store_call_fault(const sp_store_call *call, const char *fault);

/* The store's release function. */
void sp_store_host_free(void *host);

#endif
