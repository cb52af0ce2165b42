#include "api/middleware.h"

#include "base/json_write.h"

#include <seepient/observe.h>

static sp_error *make_entry(const seepient_options *options, const char *name, sp_json **entry)
{
    if (!name || !*name || sp_added_find(&options->middleware, name))
        return sp_error_new(SEEPIENT_INVALID_OPTION,
                            "A middleware has no name, or that of another. Give each its own.");
    sp_buf json = {0};
    sp_put_object(&json, NULL);
    sp_put_string(&json, "use", "host");
    sp_put_string(&json, "name", name);
    sp_end_object(&json);
    *entry = sp_json_parse_own(&json);
    sp_buf_free(&json);
    return NULL;
}

void seepient_options_add_middleware(seepient_options *options, const char *name,
                                     seepient_callback function, void *user,
                                     seepient_release release)
{
    sp_handler *handler = sp_handler_new(function, user, release);
    sp_json *entry = NULL;
    bool can_change = sp_options_can_change(options);
    sp_error *error =
        can_change && handler ? make_entry(options, name, &entry) : sp_error_no_memory();
    if (error)
        sp_handler_release(handler);
    else
        error = sp_added_append(&options->middleware, entry, handler);
    if (can_change)
        sp_options_changed(options, error);
}

/* `list` is an open array. A quote inside a string is escaped, so only a whole entry can match. */
static void add_once(sp_buf *list, const sp_json *entry)
{
    sp_buf text = {0};
    sp_put_canonical(&text, NULL, entry);
    if (sp_json_type(entry) != SEEPIENT_TYPE_OBJECT ||
        !strstr(sp_buf_string(list), sp_buf_string(&text)))
        sp_put_raw(list, NULL, sp_buf_text(&text));
    list->failed |= text.failed;
    sp_buf_free(&text);
}

bool sp_gather_middleware(sp_json *document, const seepient_options *options,
                          const sp_json *defaults)
{
    const sp_json *inherited = sp_json_get(defaults, "middleware");
    const sp_json *listed = sp_json_get(options->document, "middleware");
    if (!inherited && !listed && !options->middleware.first)
        return true;
    sp_buf list = {0};
    sp_put_array(&list, NULL);
    SP_JSON_EACH (entry, inherited)
        add_once(&list, entry);
    SP_JSON_EACH (entry, listed)
        add_once(&list, entry);
    SP_LIST_EACH (link, &options->middleware)
        add_once(&list, SP_OWNER(link, sp_added, link)->entry);
    sp_end_array(&list);
    bool whole = sp_json_set(document, "middleware", sp_json_parse_own(&list));
    sp_buf_free(&list);
    return whole;
}
