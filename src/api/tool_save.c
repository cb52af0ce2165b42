/* Creating and replacing stored tools, so that no secret goes where nobody chose to send it. */
#include "api/scripts.h"
#include "api/tool_admin.h"
#include "base/secret_ref.h"
#include "tools/builtins/builtins.h"
#include "tools/declared/declared.h"

typedef struct {
    sp_tool_admin *call;
    unsigned rules;
    size_t count;
    const char **slugs, **documents;
    int64_t *versions;
} saving;

static sp_error *commit(void *context)
{
    saving *s = context;
    return sp_tools_save(s->call->admin.setup.stores, s->count, s->slugs, s->documents,
                         s->versions);
}

static sp_error *check_version(const sp_stored *stored, const sp_tool_row *former, unsigned rules)
{
    if (former && !(rules & SP_SAVE_EXISTING))
        return sp_error_new(SEEPIENT_CONFLICT, "There is a tool \"%s\" already. %s", stored->slug,
                            rules & SP_SAVE_FOREIGN ? "Choose another prefix, or ask to replace it."
                                                    : "Update it, or choose another slug.");
    if (former && stored->version && stored->version != former->stored.version)
        return sp_error_new(
            SEEPIENT_CONFLICT,
            "The tool \"%s\" has changed since version %lld, and is at %lld. Get it again.",
            stored->slug, (long long)stored->version, (long long)former->stored.version);
    return NULL;
}

static sp_text database_of(const sp_tool *tool)
{
    return sp_text_of(sp_json_get_string(sp_declared_of(tool)->config, "connectionString"));
}

/* Where the tool could take a secret that the former one could not, or NULL. */
static const char *new_destination(const sp_tool *tool, const sp_tool *former)
{
    for (size_t i = 0; i < tool->facts.origins.count; i++)
        if (!former || !sp_strings_contain(former->facts.origins, tool->facts.origins.items[i]))
            return tool->facts.origins.items[i];
    if (!former || sp_declared_of(tool)->execution != sp_declared_of(former)->execution)
        return "another executionType";
    return sp_text_equal(database_of(tool), database_of(former)) ? NULL : "another database";
}

/* `former` is NULL if there is none that can be read. */
static sp_error *check_secrets(sp_tool_admin *call, sp_arena *arena, const sp_tool *tool,
                               const sp_tool *former)
{
    const char *slug = sp_declared_of(tool)->slug, *destination = new_destination(tool, former);
    sp_strings ids = sp_tool_admin_secrets(call, sp_secret_ref_of_tool(arena, slug, ""));
    if (call->keep_secrets || !ids.count || !destination)
        return NULL;
    return sp_error_new(SEEPIENT_DENIED,
                        "The secret %s is stored for \"%s\", which would now take it to %s. Remove "
                        "the tool's secrets first, or ask to keep them (--keep-secrets).",
                        sp_secret_ref_name(ids.items[0]), slug, destination);
}

/* One that cannot be read can still be replaced. */
static sp_error *succeed(saving *s, sp_arena *arena, sp_stored *stored, const sp_tool *tool,
                         sp_tool_row *row)
{
    sp_tool former;
    sp_error *error = sp_stored_decode(arena, row->document, &row->stored, &former);
    if (error && error->status == SEEPIENT_NO_MEMORY)
        return error;
    bool is_readable = !error;
    sp_error_free(error);
    const sp_json *permissions = sp_json_get(row->stored.definition, "permissions");
    if (s->rules & SP_SAVE_FOREIGN && permissions &&
        !sp_json_set(stored->definition, "permissions", sp_json_copy(permissions)))
        return sp_error_no_memory();
    return check_secrets(s->call, arena, tool, is_readable ? &former : NULL);
}

static sp_error *prepare(saving *s, sp_arena *arena, const char *definition, sp_stored *stored)
{
    sp_tool_admin *call = s->call;
    sp_tool tool;
    sp_error *error = sp_stored_read(arena, sp_text_of(definition), stored, &tool);
    if (error || (error = sp_check_scripts(&tool, 1)))
        return error;
    if (sp_builtins_select(stored->slug))
        return sp_error_new(SEEPIENT_INVALID_OPTION,
                            "#/slug \"%s\" names built-in tools. Choose another.", stored->slug);
    call->pattern = sp_arena_string(&call->arena, stored->slug);
    if ((error = sp_tool_admin_in_store(call, s->rules & SP_SAVE_NEW ? sp_tool_admin_select
                                                                     : sp_tool_admin_select_some)))
        return error;
    sp_tool_row *former = call->rows.count ? call->rows.items : NULL;
    if ((error = check_version(stored, former, s->rules)))
        return error;
    /* One who sets a secret and then creates its tool means the two to meet. */
    if (former)
        error = succeed(s, arena, stored, &tool, former);
    else if (s->rules & SP_SAVE_FOREIGN)
        error = check_secrets(call, arena, &tool, NULL);

    s->slugs[s->count] = call->pattern;
    s->versions[s->count] = former ? former->stored.version : 0;
    s->documents[s->count++] = sp_stored_encode(&call->arena, stored);
    return error ? error : sp_error_if_failed(arena->failed || call->arena.failed);
}

sp_error *sp_tool_admin_save(sp_tool_admin *call, sp_strings definitions, unsigned rules)
{
    saving s = {call, rules,
                .slugs = sp_arena_alloc(&call->arena, definitions.count, sizeof(const char *)),
                .documents = sp_arena_alloc(&call->arena, definitions.count, sizeof(const char *)),
                .versions = sp_arena_alloc(&call->arena, definitions.count, sizeof(int64_t))};
    if (!s.slugs || !s.documents || !s.versions)
        return sp_error_no_memory();
    sp_error *error = sp_tool_admin_in_store(call, sp_tool_admin_list_secrets);
    sp_arena arena = {0};
    sp_stored stored = {0};
    for (size_t i = 0; i < definitions.count && !error; i++) {
        sp_arena_free(&arena);
        error = prepare(&s, &arena, definitions.items[i], &stored);
    }
    if (!error)
        error = sp_workers_call(sp_stores_thread(call->admin.setup.stores), commit, &s);
    if (!error && !(rules & SP_SAVE_FOREIGN)) {
        stored.version = s.versions[0];
        sp_put_stored(&call->admin.out, &stored);
    }
    sp_arena_free(&arena);
    return error;
}
