#include "tools/registry.h"

#include "tools/declared/declared.h"
#include "tools/delegate.h"
#include "tools/entry.h"
#include "tools/schema.h"
#include "tools/stored.h"

/* The most tools that an error names. */
enum { MAX_LISTED = 50 };

typedef struct {
    sp_arena *arena;
    const sp_surroundings *around;
    sp_tool *tools;
    size_t count;
    uint64_t builtins; /* the rows that it has already */
    sp_strings stored;
    bool by_default; /* the host listed no tools */
} composer;

static sp_error *add_builtin(composer *list, size_t index, bool is_named)
{
    const sp_builtin_row *row = &sp_builtins[index];
    sp_tool *tool = &list->tools[list->count];
    sp_error *error = sp_tool_from_builtin(list->arena, row, tool);
    tool->is_named = is_named;
    if (!error && row->tool->set_up)
        error = row->tool->set_up(list->arena, sp_json_get(list->around->settings, row->name),
                                  list->around, tool);
    if (error && (error->status == SEEPIENT_NOT_FOUND
                      ? !is_named
                      : error->status == SEEPIENT_UNSUPPORTED && list->by_default)) {
        sp_error_free(error);
        return NULL;
    }
    list->builtins |= (uint64_t)1 << index;
    list->count++;
    return error;
}

static sp_error *add_builtins(composer *list, const char *name)
{
    uint64_t rows = sp_builtins_select(name);
    if (!rows)
        return sp_error_new(SEEPIENT_INVALID_OPTION,
                            "\"%.100s\" is no built-in tool or group. Did you mean \"%s\"?", name,
                            sp_builtins_nearest(name));
    sp_error *error = NULL;
    for (size_t i = 0; i < sp_builtin_count && !error; i++)
        if ((rows & ~list->builtins) >> i & 1)
            error = add_builtin(list, i, sp_equal(name, sp_builtins[i].name));
    for (size_t i = 0; i < list->count && !error; i++)
        list->tools[i].is_named |= sp_equal(name, list->tools[i].spec.name);
    return error;
}

static sp_error *add_entry(composer *list, const sp_json *entry, size_t index)
{
    const char *path = sp_arena_format(list->arena, "tools[%zu]", index);
    const char *name = sp_json_string(entry);
    if (name && !sp_builtins_select(name) &&
        sp_selector_read(list->arena, name, &(sp_selector){0})) {
        list->stored.items[list->stored.count++] = name;
        return NULL;
    }
    if (name)
        return sp_error_wrap(add_builtins(list, name), SEEPIENT_INVALID_OPTION, "%s", path);
    return sp_tool_from_entry(list->arena, entry, path, &list->tools[list->count++]);
}

static int compare_to_name(const void *name, const void *tool)
{
    return strcmp(name, (*(const sp_tool *const *)tool)->spec.name);
}

static int compare_tools(const void *a, const void *b)
{
    return compare_to_name((*(const sp_tool *const *)a)->spec.name, b);
}

/* Gives the registry these tools, unless that fails. The rest of it stays. */
static sp_error *index_tools(const composer *list, sp_registry *registry)
{
    sp_tool_spec *specs = sp_arena_alloc(list->arena, list->count, sizeof *specs);
    const sp_tool **by_name = sp_arena_alloc(list->arena, list->count, sizeof(const sp_tool *));
    if (!specs || !by_name || list->arena->failed)
        return sp_error_no_memory();
    size_t offered = 0;
    for (size_t i = 0; i < list->count; i++) {
        if (!sp_permissions_refuse(&list->tools[i].facts.permissions, &registry->caller))
            specs[offered++] = list->tools[i].spec;
        by_name[i] = &list->tools[i];
    }
    qsort(by_name, list->count, sizeof(const sp_tool *), compare_tools);
    for (size_t i = 1; i < list->count; i++)
        if (compare_tools(&by_name[i - 1], &by_name[i]) == 0)
            return sp_error_new(SEEPIENT_INVALID_OPTION,
                                "tools has two named \"%s\". Rename one, or leave one out.",
                                by_name[i]->spec.name);
    sp_error *error = sp_declared_check_slugs(list->arena, list->tools, list->count);
    if (!error)
        *registry =
            (sp_registry){list->tools, list->count,      by_name,          specs,
                          offered,     registry->caller, registry->stored, registry->takes_mcp};
    return error;
}

sp_error *sp_registry_compose(sp_arena *arena, const sp_json *const *entries, size_t count,
                              const sp_surroundings *around, sp_registry *registry)
{
    *registry = (sp_registry){.caller = around->caller, .takes_mcp = around->has_mcp_servers};
    bool has_names = !entries;
    for (size_t i = 0; entries && i < count; i++)
        has_names |= sp_json_string(entries[i]) != NULL;
    size_t room = count + (has_names ? sp_builtin_count : 0);
    composer list = {arena, around, sp_arena_alloc(arena, room, sizeof(sp_tool))};
    list.by_default = !entries;
    list.stored.items = sp_arena_alloc(arena, count, sizeof(const char *));
    if (!list.tools || !list.stored.items)
        return sp_error_no_memory();

    sp_error *error = sp_builtins_check_settings(around->settings);
    if (!error && !entries)
        error = add_builtins(&list, "all");
    for (size_t i = 0; i < list.count; i++)
        list.tools[i].facts.is_unlisted = true;
    for (size_t i = 0; entries && i < count && !error; i++)
        error = add_entry(&list, entries[i], i);
    if (error && arena->failed) {
        sp_error_free(error);
        return sp_error_no_memory();
    }
    registry->stored = list.stored;
    if (!error)
        error = index_tools(&list, registry);
    return error ? error : sp_delegates_check(registry);
}

static sp_error *not_offered(const sp_registry *registry, const char *name)
{
    if (!registry->spec_count)
        return sp_error_new(SEEPIENT_NOT_FOUND,
                            "There is no tool named \"%.100s\", nor any other. Answer in text.",
                            name);
    sp_buf names = {0};
    sp_nearest nearest = {0};
    for (size_t i = 0; i < registry->spec_count; i++) {
        sp_nearest_offer(&nearest, name, registry->specs[i].name);
        if (i <= MAX_LISTED)
            sp_buf_format(&names, "%s%s", i ? ", " : "",
                          i < MAX_LISTED ? registry->specs[i].name : "and more");
    }
    sp_error *error = names.failed
                          ? sp_error_no_memory()
                          : sp_error_new(SEEPIENT_NOT_FOUND,
                                         "There is no tool named \"%.100s\". The nearest name is "
                                         "\"%s\". The tools are: %s.",
                                         name, nearest.best, names.data);
    sp_buf_free(&names);
    return error;
}

/* Keeps those of its tools that are wanted, and adds `count` more. */
static sp_error *rebuild(sp_arena *arena, sp_registry *registry,
                         bool (*is_wanted)(const sp_tool *tool, const void *context),
                         const void *context, const sp_tool *more, size_t count)
{
    composer list = {arena, .tools = sp_arena_alloc(arena, registry->count + count, sizeof *more)};
    if (!list.tools)
        return sp_error_no_memory();
    for (size_t i = 0; i < registry->count; i++)
        if (is_wanted(&registry->tools[i], context))
            list.tools[list.count++] = registry->tools[i];
    for (size_t i = 0; i < count; i++)
        list.tools[list.count++] = more[i];
    return index_tools(&list, registry);
}

static bool is_other(const sp_tool *tool, const void *removed)
{
    return tool != removed;
}

sp_error *sp_registry_remove(sp_arena *arena, sp_registry *registry, const sp_tool *tool)
{
    return rebuild(arena, registry, is_other, tool, NULL, 0);
}

static bool is_not_stored(const sp_tool *tool, const void *context)
{
    (void)context;
    return !tool->is_stored;
}

sp_error *sp_registry_set_stored(sp_arena *arena, sp_registry *registry, const sp_tool *tools,
                                 size_t count)
{
    return rebuild(arena, registry, is_not_stored, NULL, tools, count);
}

static bool is_not_mcp(const sp_tool *tool, const void *context)
{
    (void)context;
    return tool->facts.rung != SP_RUNG_MCP;
}

sp_error *sp_registry_set_mcp(sp_arena *arena, sp_registry *registry, const sp_tool *tools,
                              size_t count)
{
    return rebuild(arena, registry, is_not_mcp, NULL, tools, count);
}

sp_error *sp_registry_select(sp_arena *arena, const sp_registry *all,
                             bool (*is_wanted)(const sp_tool *tool, const void *context),
                             const void *context, sp_registry *selected)
{
    sp_registry some = *all;
    sp_error *error = rebuild(arena, &some, is_wanted, context, NULL, 0);
    if (!error)
        *selected = some;
    return error;
}

sp_error *sp_registry_check_names(const sp_registry *registry, sp_strings names)
{
    for (size_t i = 0; i < names.count && !registry->stored.count; i++)
        if (!sp_registry_get(registry, names.items[i]) &&
            !(registry->takes_mcp && strstr(names.items[i], "__")))
            return registry->count
                       ? not_offered(registry, names.items[i])
                       : sp_error_new(SEEPIENT_NOT_FOUND,
                                      "The agent has no tools. Give it some in its options.");
    return NULL;
}

const sp_tool *sp_registry_get(const sp_registry *registry, const char *name)
{
    const sp_tool *const *found = registry->count
                                      ? bsearch(name, registry->by_name, registry->count,
                                                sizeof(const sp_tool *), compare_to_name)
                                      : NULL;
    return found ? *found : NULL;
}

sp_error *sp_registry_find(const sp_registry *registry, const char *name, const sp_tool **tool)
{
    *tool = sp_registry_get(registry, name);
    return *tool ? NULL : not_offered(registry, name);
}

static sp_error *read_arguments(const sp_tool *tool, sp_text text, sp_arena *arena,
                                const sp_json **arguments)
{
    /* Models often send nothing at all to a tool that takes nothing. */
    sp_error *error = sp_json_parse_in(arena, text.length ? text : sp_text_of("{}"), arguments);
    if (error)
        return error;
    if (sp_json_type(*arguments) != SEEPIENT_TYPE_OBJECT)
        return sp_error_new(SEEPIENT_INVALID_ARGUMENT, "they must be a JSON object, not %s.",
                            sp_json_type_name(sp_json_type(*arguments)));
    error = sp_schema_fill_defaults(tool->schema, (sp_json *)*arguments);
    return error ? error : sp_schema_validate(tool->schema, *arguments);
}

sp_error *sp_tool_read_arguments(const sp_tool *tool, sp_text text, sp_arena *arena,
                                 const sp_json **arguments)
{
    sp_error *error = read_arguments(tool, text, arena, arguments);
    if (!error)
        return NULL;
    *arguments = NULL;
    return sp_error_wrap(error, error->status,
                         "%s was not run. Fix its arguments and call it again", tool->spec.name);
}

const char *sp_tool_entry_name(const sp_json *entry)
{
    const sp_json *function = sp_json_pointer(entry, "/definition/function");
    return sp_json_get_string(function ? function : entry, "name");
}
