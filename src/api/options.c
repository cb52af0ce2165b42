/* The options handle: making, copying and freeing it, and what it holds besides plain values. */
#include "api/options.h"

#include "api/status.h"
#include "api/table.h"

/* Stands for options that there was no memory for. As NULL they would pass for the defaults,
 * without any of the restrictions that the host went on to set. Nothing changes it. */
static seepient_options unmade = {
    .error = &(sp_error){.refs = 1,
                         .status = SEEPIENT_NO_MEMORY,
                         .message = "There was no memory for the options. Free some, and make them "
                                    "again."},
    .lock = PTHREAD_MUTEX_INITIALIZER};

bool sp_options_can_change(const seepient_options *options)
{
    return options && options != &unmade;
}

static seepient_options *make(void)
{
    seepient_options *options = calloc(1, sizeof *options);
    if (!options || !(options->document = sp_json_new_object())) {
        free(options);
        return NULL;
    }
    pthread_mutex_init(&options->lock, NULL);
    return options;
}

sp_error *sp_added_append(sp_list *list, sp_json *entry, sp_handler *handler)
{
    sp_added *added = entry ? malloc(sizeof *added) : NULL;
    if (!added) {
        sp_json_free(entry);
        sp_handler_release(handler);
        return sp_error_no_memory();
    }
    *added = (sp_added){.entry = entry, .name = sp_tool_entry_name(entry), .handler = handler};
    sp_list_append(list, &added->link);
    return NULL;
}

const sp_added *sp_added_find(const sp_list *list, const char *name)
{
    SP_LIST_EACH (link, list)
        if (sp_equal(SP_OWNER(link, sp_added, link)->name, name))
            return SP_OWNER(link, sp_added, link);
    return NULL;
}

static bool copy_added(sp_list *copy, const sp_list *list)
{
    SP_LIST_EACH (link, list) {
        const sp_added *added = SP_OWNER(link, sp_added, link);
        if (sp_added_append(copy, sp_json_copy(added->entry), sp_handler_retain(added->handler)))
            return false;
    }
    return true;
}

static void free_added(sp_list *list)
{
    for (sp_link *link; (link = sp_list_shift(list));) {
        sp_added *added = SP_OWNER(link, sp_added, link);
        sp_json_free(added->entry);
        sp_handler_release(added->handler);
        free(added);
    }
}

seepient_options *sp_options_copy(const seepient_options *options)
{
    seepient_options *copy = make();
    if (!copy || !options)
        return copy;
    sp_json_free(copy->document);
    copy->document = sp_json_copy(options->document);
    copy->error = sp_error_retain(options->error);
    copy->runtime = sp_runtime_retain(options->runtime);
    copy->cancel = sp_cancel_retain(options->cancel);
    for (size_t i = 0; i < SP_EVENT_TYPES; i++)
        copy->handlers[i] = sp_handler_retain(options->handlers[i]);
    for (size_t i = 0; i < SP_STORE_KINDS; i++)
        copy->stores[i] = sp_store_retain(options->stores[i]);

    if (copy->document && copy_added(&copy->tools, &options->tools) &&
        copy_added(&copy->middleware, &options->middleware))
        return copy;
    seepient_options_free(copy);
    return NULL;
}

seepient_options *seepient_options_copy(const seepient_options *options)
{
    seepient_options *copy = sp_options_copy(options);
    return copy ? copy : &unmade;
}

seepient_options *seepient_options_new(void)
{
    return seepient_options_copy(NULL);
}

void seepient_options_free(seepient_options *options)
{
    if (!sp_options_can_change(options))
        return;
    free_added(&options->tools);
    free_added(&options->middleware);
    for (size_t i = 0; i < SP_EVENT_TYPES; i++)
        sp_handler_release(options->handlers[i]);
    for (size_t i = 0; i < SP_STORE_KINDS; i++)
        sp_store_release(options->stores[i]);
    sp_json_free(options->document);
    sp_error_free(options->error);
    sp_config_release(options->config);
    sp_cancel_release(options->cancel);
    sp_runtime_release(options->runtime);
    pthread_mutex_destroy(&options->lock);
    free(options);
}

void sp_options_changed(seepient_options *options, sp_error *error)
{
    sp_config_release(options->config);
    options->config = NULL;
    if (options->error)
        sp_error_free(error);
    else
        options->error = error;
}

sp_error *sp_options_merge(seepient_options *options, const sp_json *members)
{
    sp_arena arena = {0};
    sp_settings checked;
    sp_error *error = sp_shape_read(&sp_settings_shape, members, "", &arena, &checked);
    sp_arena_free(&arena);
    for (const sp_json *member = sp_json_first(members); member && !error;
         member = sp_json_next(member)) {
        if (sp_json_is_set(member))
            error = sp_error_if_failed(
                !sp_json_set(options->document, sp_json_key(member), sp_json_copy(member)));
        else
            sp_json_remove(options->document, sp_json_key(member));
    }
    return error;
}

seepient_status seepient_options_set_json(seepient_options *options, const char *json,
                                          seepient_error **error)
{
    sp_error *fault =
        options == &unmade ? sp_error_retain(unmade.error) : sp_require(options, "options");
    if (fault)
        return sp_report(fault, error);

    sp_json *members = NULL;
    if (!(fault = sp_require(json, "json")))
        fault = sp_error_wrap(sp_json_parse(sp_text_of(json), &members), SEEPIENT_INVALID_OPTION,
                              "The options cannot be read");
    if (!fault)
        fault = sp_options_merge(options, members);
    sp_json_free(members);
    sp_options_changed(options, sp_error_retain(fault));
    return sp_report(fault, error);
}

void sp_options_add_entry(seepient_options *options, sp_buf *json, sp_handler *handler)
{
    sp_json *entry = NULL;
    sp_error *error =
        json->failed ? sp_error_no_memory() : sp_json_parse(sp_buf_text(json), &entry);
    sp_buf_free(json);
    if (error)
        sp_handler_release(handler);
    else
        error = sp_added_append(&options->tools, entry, handler);
    sp_options_changed(options,
                       sp_error_wrap(error, SEEPIENT_INVALID_OPTION, "A tool cannot be read"));
}

void seepient_options_on(seepient_options *options, seepient_event_type type,
                         seepient_callback callback, void *user, seepient_release release)
{
    sp_handler *handler = sp_handler_new(callback, user, release);
    bool known = (type >= SEEPIENT_EVENT_TEXT && type <= SEEPIENT_EVENT_STORE_CLOSED) ||
                 (type >= SEEPIENT_REQUEST_TOOL && type < SP_EVENT_TYPES);
    sp_error *error = sp_error_if_failed(!handler);
    if (!known)
        error = sp_error_new(SEEPIENT_INVALID_OPTION,
                             "%d is no type of event. Use a constant from event.h.", (int)type);
    else if (type == SEEPIENT_REQUEST_BEFORE_RUN || type == SEEPIENT_REQUEST_AFTER_RUN)
        error = sp_error_new(SEEPIENT_INVALID_OPTION,
                             "Only middleware gets this request. Add the callback with "
                             "seepient_options_add_middleware().");
    if (!sp_options_can_change(options) || error || !callback) {
        sp_handler_release(handler);
        handler = NULL;
    }
    if (!sp_options_can_change(options)) {
        sp_error_free(error);
        return;
    }
    if (known) {
        if (handler && type < SEEPIENT_REQUEST_TOOL)
            handler->earlier = sp_handler_retain(options->handlers[type]);
        sp_handler_release(options->handlers[type]);
        options->handlers[type] = handler;
    }
    sp_options_changed(options, error);
}

void seepient_options_set_runtime(seepient_options *options, seepient_runtime *runtime)
{
    if (!sp_options_can_change(options))
        return;
    sp_runtime *former = options->runtime;
    options->runtime = sp_runtime_retain(runtime);
    sp_runtime_release(former);
    sp_options_changed(options, NULL);
}

void seepient_options_set_cancel(seepient_options *options, seepient_cancel *cancel)
{
    if (!sp_options_can_change(options))
        return;
    sp_cancel *former = options->cancel;
    options->cancel = sp_cancel_retain(cancel);
    sp_cancel_release(former);
}

/* A store that could not be made must not fall back to the default one unnoticed. */
void seepient_options_set_store(seepient_options *options, seepient_store *store)
{
    if (!sp_options_can_change(options))
        return;
    if (store) {
        seepient_store **slot = &options->stores[sp_store_get_kind(store)];
        seepient_store *former = *slot;
        *slot = sp_store_retain(store);
        sp_store_release(former);
    }
    sp_options_changed(options, sp_require(store, "store"));
}
