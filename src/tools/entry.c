#include "tools/entry.h"

#include "base/json_write.h"
#include "base/secret_ref.h"
#include "base/url.h"
#include "tools/declared/declared.h"
#include "tools/delegate.h"
#include "tools/schema.h"

/* What every provider takes as a tool's name. */
enum { MAX_NAME = 64 };
#define NAME_STARTS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"

static const sp_field entry_fields[] = {
    SP_FIELD("definition", JSON, sp_entry, definition),
    SP_FIELD("requireApproval", BOOL, sp_entry, require_approval),
    {0},
};
const sp_shape sp_entry_shape = {entry_fields, sizeof(sp_entry)};

static const sp_field function_fields[] = {
    SP_FIELD("name", STRING, sp_tool_spec, name, .required = true),
    SP_FIELD("description", STRING, sp_tool_spec, description),
    SP_FIELD("parameters", JSON, sp_tool_spec, parameters, .json_type = SEEPIENT_TYPE_OBJECT),
    {0},
};
static const sp_shape function_shape = {function_fields, sizeof(sp_tool_spec),
                                        &(const sp_tool_spec){.description = ""}};

typedef struct {
    int type;
    sp_tool_spec function;
} definition;

static const char *const definition_types[] = {"function", NULL};
static const sp_field definition_fields[] = {
    SP_FIELD("type", CHOICE, definition, type, .choices = definition_types),
    SP_FIELD("function", STRUCT, definition, function, .shape = &function_shape, .required = true),
    {0},
};
static const sp_shape definition_shape = {definition_fields, sizeof(definition)};

sp_error *sp_tool_check_name(const char *name, const char *path)
{
    size_t length = strspn(name, NAME_STARTS "0123456789-");
    if (strspn(name, NAME_STARTS) && !name[length] && length <= MAX_NAME)
        return NULL;
    return sp_error_new(SEEPIENT_INVALID_OPTION,
                        "%s \"%.100s\" is not valid. Use 1 to %d letters, digits, _ or -, starting "
                        "with a letter or _.",
                        path, name, MAX_NAME);
}

/* Providers refuse parameters that do not say that they are an object, as Pydantic's do not when
 * their root is a $ref. */
static sp_error *say_object(sp_arena *arena, const sp_json **parameters)
{
    if (sp_equal(sp_json_get_string(*parameters, "type"), "object"))
        return NULL;
    sp_buf text = {0};
    sp_put_object(&text, NULL);
    sp_put_string(&text, "type", "object");
    SP_JSON_EACH (member, *parameters)
        if (!sp_equal(sp_json_key(member), "type"))
            sp_put_json(&text, sp_json_key(member), member);
    sp_end_object(&text);
    sp_error *error = text.failed ? sp_error_no_memory()
                                  : sp_json_parse_in(arena, sp_buf_text(&text), parameters);
    sp_buf_free(&text);
    return error;
}

sp_error *sp_tool_set_parameters(sp_arena *arena, sp_tool *tool, const char *schema)
{
    sp_error *error = sp_json_parse_in(arena, sp_text_of(schema), &tool->spec.parameters);
    return error ? error : sp_tool_compile_parameters(arena, tool);
}

sp_error *sp_tool_compile_parameters(sp_arena *arena, sp_tool *tool)
{
    if (!tool->spec.parameters)
        return sp_tool_set_parameters(arena, tool, "{\"type\":\"object\",\"properties\":{}}");
    sp_error *error = sp_schema_compile(arena, tool->spec.parameters, &tool->schema);
    if (!error && !sp_schema_admits(tool->schema, SEEPIENT_TYPE_OBJECT))
        error = sp_error_new(SEEPIENT_INVALID_OPTION,
                             "arguments are always an object, so the root needs \"type\": "
                             "\"object\". Put the value in one of its properties.");
    return error ? error : say_object(arena, &tool->spec.parameters);
}

sp_error *sp_tool_define(sp_arena *arena, const sp_entry *entry, const char *path, sp_tool *tool)
{
    definition read;
    path = sp_arena_format(arena, "%s.definition", path);
    sp_error *error = sp_shape_read(&definition_shape, entry->definition, path, arena, &read);
    if (!error)
        error = sp_tool_check_name(read.function.name,
                                   sp_arena_format(arena, "%s.function.name", path));
    if (error)
        return error;
    tool->spec = read.function;
    tool->facts.name = tool->spec.name;
    tool->facts.require_approval = entry->require_approval;
    return sp_error_wrap(sp_tool_compile_parameters(arena, tool), SEEPIENT_INVALID_OPTION,
                         "%s.function.parameters of \"%s\"", path, tool->spec.name);
}

sp_error *sp_tool_from_builtin(sp_arena *arena, const sp_builtin_row *row, sp_tool *tool)
{
    *tool = (sp_tool){
        .spec = {row->name, row->tool->description},
        .facts = {.name = row->name, .rung = SP_RUNG_BUILT_IN, .operations = row->tool->operations},
        .advance = row->tool->advance,
    };
    /* Its canonical entry is its name, also when a group brought it in. */
    tool->facts.definition = sp_hash(sp_text_of(sp_arena_format(arena, "\"%s\"", row->name)));
    return sp_tool_set_parameters(arena, tool, row->tool->parameters);
}

sp_error *sp_origins_settle(sp_arena *arena, const char *path, sp_strings origins)
{
    sp_error *error = NULL;
    for (size_t i = 0; i < origins.count && !error; i++)
        error = sp_url_settle_origin(arena, sp_arena_format(arena, "%s[%zu]", path, i),
                                     &origins.items[i]);
    return error;
}

static sp_error *read_by_rung(sp_arena *arena, const sp_json *entry, const char *path,
                              sp_tool *tool)
{
    const char *trust = sp_json_get_string(entry, "trust");
    if (sp_json_is_set(sp_json_get(entry, "connector")))
        return sp_connector_tool_read(arena, entry, path, tool);
    if (sp_json_get(entry, "executionType") || sp_json_get(entry, "executionConfig"))
        return sp_error_wrap(sp_declared_read(arena, entry, tool), SEEPIENT_INVALID_OPTION, "%s",
                             path);
    if (sp_json_is_set(sp_json_get(entry, "agent")))
        return sp_delegate_tool_read(arena, entry, path, tool);
    if (sp_equal(trust, "host"))
        return sp_host_tool_read(arena, entry, path, tool);
    if (sp_equal(trust, "prepared"))
        return sp_prepared_tool_read(arena, entry, path, tool);
    return sp_error_new(SEEPIENT_INVALID_OPTION,
                        "%s has no trust model. Give it \"trust\": \"host\" if your code does the "
                        "work, \"trust\": \"prepared\" if your code only drafts it, a "
                        "\"connector\" and a \"mapping\", or an \"executionType\".",
                        path);
}

static sp_error *check_secret_refs(const sp_tool *tool, const char *path)
{
    sp_strings refs = tool->facts.secret_refs;
    for (size_t i = 0; i < refs.count && !sp_declared_of(tool); i++)
        if (sp_secret_ref_is_scoped(refs.items[i]))
            return sp_error_new(SEEPIENT_INVALID_OPTION,
                                "%s names the secret \"%.100s\", which is a declared tool's own. "
                                "Give this tool a secret of another name.",
                                path, refs.items[i]);
    return NULL;
}

sp_error *sp_tool_from_entry(sp_arena *arena, const sp_json *entry, const char *path, sp_tool *tool)
{
    if (sp_json_type(entry) != SEEPIENT_TYPE_OBJECT)
        return sp_error_new(SEEPIENT_INVALID_OPTION,
                            "%s must be a name or an object that defines a tool, not %s.", path,
                            sp_json_type_name(sp_json_type(entry)));
    sp_error *error = read_by_rung(arena, entry, path, tool);
    if (!error)
        error = check_secret_refs(tool, path);
    return error ? error : sp_tool_hash_entry(entry, tool);
}

sp_error *sp_tool_hash_entry(const sp_json *entry, sp_tool *tool)
{
    sp_buf canonical = {0};
    sp_put_canonical(&canonical, NULL, entry);
    tool->facts.definition = sp_hash(sp_buf_text(&canonical));
    sp_error *error = sp_error_if_failed(canonical.failed);
    sp_buf_free(&canonical);
    return error;
}
