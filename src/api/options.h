/* What a seepient_options holds. */
#ifndef SP_API_OPTIONS_H
#define SP_API_OPTIONS_H

#include "agent/config.h"
#include "agent/runtime.h"
#include "api/handler.h"
#include "io/cancel.h"

#include <seepient/options.h>

enum { SP_EVENT_TYPES = SEEPIENT_REQUEST_STORE + 1 };

/* A tool or a middleware that was added by a setter, and so is not in the document. */
typedef struct {
    sp_link link;
    sp_json *entry;
    const char *name; /* NULL if the entry only names built-in tools */
    sp_handler *handler;
} sp_added;

struct seepient_options {
    sp_json *document;
    sp_error *error; /* of the first setter that failed */
    sp_list tools, middleware;
    sp_handler *handlers[SP_EVENT_TYPES];
    sp_runtime *runtime;
    sp_cancel *cancel;
    seepient_store *stores[SP_STORE_KINDS];

    /* Kept from the last use, since many runs are started with the same options. */
    pthread_mutex_t lock;
    sp_config *config;
};

/* Takes the entry, which is NULL if memory ran out, and the handler. */
sp_error *sp_added_append(sp_list *list, sp_json *entry, sp_handler *handler);
const sp_added *sp_added_find(const sp_list *list, const char *name);

/* Every setter starts here. False for NULL, and for options that could not be made. */
bool sp_options_can_change(const seepient_options *options);

/* NULL if memory runs out. */
seepient_options *sp_options_copy(const seepient_options *options);

/* Every setter ends here. Takes the error, which is NULL if it worked. */
void sp_options_changed(seepient_options *options, sp_error *error);

/* Sets each member of an object in the document, once they have all been checked. */
sp_error *sp_options_merge(seepient_options *options, const sp_json *members);

/* Takes the JSON of an entry of `tools`, and the handler, which may be NULL. */
void sp_options_add_entry(seepient_options *options, sp_buf *json, sp_handler *handler);

#endif
