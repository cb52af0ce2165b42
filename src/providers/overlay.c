#include "providers/overlay.h"

#include "base/json_write.h"
#include "providers/disk.h"
#include "stores/sqlite/state_dir.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#define MAX_SIZE SP_MIB
enum { VERSION = 1 };

typedef struct {
    const sp_json *version;
    sp_routing routing;
} overlay;

static const sp_field overlay_fields[] = {
    SP_FIELD("version", JSON, overlay, version),
    SP_FIELD("", INLINE, overlay, routing, .shape = &sp_routing_shape),
    {0},
};
static const sp_shape overlay_shape = {overlay_fields, sizeof(overlay)};

static const char *path_in(sp_arena *arena, const char *state_dir)
{
    return sp_arena_format(arena, "%s/providers-overlay.json", state_dir);
}

static sp_error *check_version(const sp_json *json)
{
    const sp_json *version = sp_json_get(json, "version");
    if (!sp_json_is_set(version) || sp_json_number(version) == VERSION)
        return NULL;
    return sp_error_new(SEEPIENT_INVALID_OPTION, "version must be the number 1. If a later library "
                                                 "wrote this file, upgrade this one.");
}

/* `json` is NULL if there is no file. */
static sp_error *load(sp_arena *arena, const char *path, const sp_json **json)
{
    sp_buf text = {0};
    *json = NULL;
    sp_error *error = arena->failed ? sp_error_no_memory() : sp_disk_read(path, MAX_SIZE, &text);
    if (error && error->status == SEEPIENT_NOT_FOUND) {
        sp_error_free(error);
        error = NULL;
    } else if (!error) {
        error = sp_json_parse_in(arena, sp_buf_text(&text), json);
        error = sp_error_wrap(error ? error : check_version(*json), SEEPIENT_INVALID_OPTION, "%s",
                              path);
    }
    sp_buf_free(&text);
    return error;
}

static sp_error *interpret(sp_arena *arena, const sp_json *json, sp_routing *routing)
{
    overlay read;
    sp_error *error = sp_shape_read(&overlay_shape, json, "", arena, &read);
    *routing = read.routing;
    return error ? error : sp_routing_check(routing);
}

sp_error *sp_overlay_read(sp_arena *arena, const char *state_dir, sp_routing *routing)
{
    const char *path = path_in(arena, state_dir);
    const sp_json *json;
    sp_error *error = load(arena, path, &json);
    if (error)
        return error;
    error = interpret(arena, json, routing);
    return error ? sp_error_wrap(error, error->status, "%s", path) : NULL;
}

static sp_error *check_assigned(const sp_routing *merged, const sp_assignment *assignment)
{
    const char *id = assignment->account;
    if (id && !sp_routing_account(merged, id) && !sp_provider_find(id))
        return sp_error_new(SEEPIENT_INVALID_OPTION,
                            "There is no account \"%.100s\" to assign. Add it to providers.", id);
    const sp_assignment *fallbacks = assignment->fallbacks.items;
    sp_error *error = NULL;
    for (size_t i = 0; !error && i < assignment->fallbacks.count; i++)
        error = check_assigned(merged, &fallbacks[i]);
    return error;
}

/* What is wrong with changes that are well formed. */
static sp_error *check_changes(const sp_routing *changes, const sp_routing *merged)
{
    const sp_account *accounts = changes->accounts.items;
    for (size_t i = 0; i < changes->accounts.count; i++)
        if (sp_json_get(accounts[i].credential, "keyValue"))
            return sp_error_new(SEEPIENT_INVALID_OPTION,
                                "providers.%.100s.credential holds a key, but the overlay is plain "
                                "text. Put the key in the credential store, and write {\"kind\": "
                                "\"seepient\", \"id\": \"ID\"}.",
                                accounts[i].id);
    const sp_purpose *purposes = changes->purposes.items;
    sp_error *error = NULL;
    for (size_t i = 0; i < changes->purposes.count; i++)
        for (size_t tier = 0; !error && tier < SP_TIER_COUNT; tier++)
            error = check_assigned(merged, &purposes[i].tiers[tier]);
    return error;
}

/* The file is for people too, so it has a line for each account and each tier. */
typedef struct {
    sp_buf text;
    const sp_json *changed_accounts;
} writer;

static void begin_line(sp_buf *out, int depth, const char *key)
{
    bool is_first = out->length && out->data[out->length - 1] == '{';
    sp_buf_format(out, "%s\n%*s\"", is_first ? "" : ",", 2 * depth, "");
    sp_put_escaped(out, sp_text_of(key));
    sp_buf_add(out, "\": ");
}

static bool names_removed_account(const writer *to, const sp_json *assignment)
{
    const char *id = sp_json_get_string(assignment, "providerAccount");
    return id && sp_json_type(sp_json_get(to->changed_accounts, id)) == SEEPIENT_TYPE_NULL;
}

static void put_entry(writer *to, const sp_json *entry)
{
    sp_buf line = {0};
    sp_put_object(&line, NULL);
    SP_JSON_EACH (member, entry) {
        if (!sp_equal(sp_json_key(member), "fallbacks")) {
            sp_put_json(&line, sp_json_key(member), member);
            continue;
        }
        sp_put_array(&line, "fallbacks");
        SP_JSON_EACH (fallback, member)
            if (!names_removed_account(to, fallback))
                sp_put_json(&line, NULL, fallback);
        sp_end_array(&line);
    }
    sp_end_object(&line);
    sp_buf_add_text(&to->text, sp_buf_text(&line));
    to->text.failed |= line.failed;
    sp_buf_free(&line);
}

static void put_merged(writer *to, int depth, int levels, const sp_json *old,
                       const sp_json *changes);

static void put_member(writer *to, int depth, int levels, const sp_json *old, const sp_json *change)
{
    const sp_json *value = change ? change : old;
    if (!sp_json_is_set(value) || names_removed_account(to, value))
        return;
    begin_line(&to->text, depth, sp_json_key(value));
    if (levels)
        put_merged(to, depth, levels, old, change);
    else
        put_entry(to, value);
}

/* Merges `levels` of objects. Below them, a change replaces what was there. */
static void put_merged(writer *to, int depth, int levels, const sp_json *old,
                       const sp_json *changes)
{
    sp_buf_add_char(&to->text, '{');
    SP_JSON_EACH (member, old)
        put_member(to, depth + 1, levels - 1, member, sp_json_get(changes, sp_json_key(member)));
    SP_JSON_EACH (member, changes)
        if (!sp_json_get(old, sp_json_key(member)))
            put_member(to, depth + 1, levels - 1, NULL, member);
    sp_buf_format(&to->text, "\n%*s}", 2 * depth, "");
}

static sp_text merge(sp_arena *arena, const sp_json *old, const sp_json *changes)
{
    writer to = {.changed_accounts = sp_json_get(changes, "providers")};
    sp_buf_format(&to.text, "{\n  \"version\": %d", VERSION);
    put_member(&to, 1, 1, sp_json_get(old, "providers"), to.changed_accounts);
    put_member(&to, 1, 2, sp_json_get(old, "modelAssignments"),
               sp_json_get(changes, "modelAssignments"));
    sp_buf_add(&to.text, "\n}\n");
    return sp_arena_adopt(arena, &to.text);
}

static sp_error *replace(sp_arena *arena, const char *path, sp_text text)
{
    const char *draft = sp_arena_format(arena, "%s.new", path);
    if (text.length > MAX_SIZE)
        return sp_error_new(SEEPIENT_LIMIT_EXCEEDED,
                            "%s would be larger than 1 MiB. Remove some accounts.", path);
    sp_error *error =
        arena->failed ? sp_error_no_memory() : sp_disk_write(draft, O_TRUNC | O_DSYNC, text);
    if (!error && rename(draft, path))
        error = sp_error_from_errno(errno, "Cannot replace %s", path);
    return error;
}

static sp_error *update(sp_arena *arena, const char *path, const sp_json *changes,
                        const sp_routing *changed)
{
    const sp_json *old;
    sp_error *error = load(arena, path, &old);
    if (error)
        return error;
    /* Merging would silently drop what is not in the file's shape. */
    if ((error = sp_shape_read(&overlay_shape, old, "", arena, &(overlay){0})))
        return sp_error_wrap(error, error->status, "%s", path);
    sp_text text = merge(arena, old, changes);
    const sp_json *json = NULL;
    sp_routing merged;
    if ((error = arena->failed ? sp_error_no_memory() : sp_json_parse_in(arena, text, &json)))
        return error;
    if ((error = interpret(arena, json, &merged)))
        return sp_error_wrap(error, error->status, "%s", path);
    error = check_changes(changed, &merged);
    return error ? error : replace(arena, path, text);
}

sp_error *sp_overlay_update(const char *state_dir, const sp_json *changes)
{
    sp_arena arena = {0};
    sp_routing changed;
    int lock = -1;
    sp_error *error = interpret(&arena, changes, &changed);
    if (!error)
        error = sp_state_make(state_dir);
    if (!error)
        error = sp_state_open_lock(state_dir, &lock);
    if (!error && !(error = sp_state_lock(state_dir, lock))) {
        error = update(&arena, path_in(&arena, state_dir), changes, &changed);
        sp_state_unlock(lock);
    }
    if (lock >= 0)
        close(lock);
    sp_arena_free(&arena);
    return error ? error : sp_state_sync(state_dir);
}

sp_error *sp_overlay_merge(sp_arena *arena, const sp_json *options, const sp_json *changes,
                           const sp_json **merged)
{
    sp_error *error = interpret(arena, changes, &(sp_routing){0});
    if (error)
        return error;
    sp_text text = merge(arena, options, changes);
    if ((error = arena->failed ? sp_error_no_memory() : sp_json_parse_in(arena, text, merged)))
        return error;
    sp_json_remove((sp_json *)*merged, "version");
    return NULL;
}
