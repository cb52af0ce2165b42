#include "providers/codecs/dialect.h"

#include "base/json_write.h"
#include "base/shape.h"
#include "providers/codecs/index.h"

enum { MAX_OPTIONAL = 24, MAX_UNIONS = 16, MAX_CLOSED_DEPTH = 10 };

static const char *const refused_at_root[] = {"anyOf", "oneOf", "allOf", "enum", "not", NULL};
static const char *const hold_schemas[] = {"items", "prefixItems",          "anyOf", "oneOf",
                                           "allOf", "additionalProperties", NULL};
static const char *const name_schemas[] = {"properties", "$defs", "definitions", NULL};
static const char *const structure[] = {"type",  "title", "description", "properties", "required",
                                        "items", "enum",  "anyOf",       NULL};
static const char *const also_in_gemini[] = {
    "$defs",     "definitions", "$ref",     "$anchor", "prefixItems", "oneOf",
    "allOf",     "minItems",    "maxItems", "minimum", "maximum",     "minLength",
    "maxLength", "pattern",     "format",   "default", NULL};
static const char *const defy_closing[] = {
    "$ref", "oneOf", "allOf", "prefixItems", "patternProperties", "if", "dependentSchemas", NULL};

static bool is_among(const char *const *keywords, const sp_json *member)
{
    return sp_choice_find(keywords, sp_json_key(member)) >= 0;
}

static bool is_object(const sp_json *json)
{
    return sp_json_type(json) == SEEPIENT_TYPE_OBJECT;
}

static bool is_array(const sp_json *json)
{
    return sp_json_type(json) == SEEPIENT_TYPE_ARRAY;
}

static bool lists(const sp_json *array, const char *name)
{
    SP_JSON_EACH (item, array)
        if (sp_equal(sp_json_string(item), name))
            return true;
    return false;
}

static bool has_type(const sp_json *schema, const char *name)
{
    const sp_json *type = sp_json_get(schema, "type");
    return sp_equal(sp_json_string(type), name) || lists(type, name);
}

static bool is_kept(const sp_json *member, sp_dialect dialect)
{
    if (dialect == SP_DIALECT_FULL || is_among(structure, member))
        return true;
    bool is_map = sp_equal(sp_json_key(member), "additionalProperties") && is_object(member);
    return dialect == SP_DIALECT_REDUCED && (is_map || is_among(also_in_gemini, member));
}

static void put_member(sp_buf *out, const sp_json *member, sp_dialect dialect)
{
    const char *key = sp_json_key(member);
    if (is_among(name_schemas, member) && is_object(member)) {
        sp_put_object(out, key);
        SP_JSON_EACH (named, member)
            sp_put_schema(out, sp_json_key(named), named, dialect);
        sp_end_object(out);
    } else if (is_among(hold_schemas, member) && is_array(member)) {
        sp_put_array(out, key);
        SP_JSON_EACH (item, member)
            sp_put_schema(out, NULL, item, dialect);
        sp_end_array(out);
    } else if (is_among(hold_schemas, member) && is_object(member)) {
        sp_put_schema(out, key, member, dialect);
    } else {
        sp_put_json(out, key, member);
    }
}

void sp_put_schema(sp_buf *out, const char *key, const sp_json *schema, sp_dialect dialect)
{
    if (sp_json_type(schema) == SEEPIENT_TYPE_BOOL && dialect == SP_DIALECT_FULL) {
        sp_put_json(out, key, schema);
        return;
    }
    sp_put_object(out, key);
    SP_JSON_EACH (member, is_object(schema) ? schema : NULL)
        if (is_kept(member, dialect))
            put_member(out, member, dialect);

    const sp_json *constant = sp_json_get(schema, "const");
    if (constant && dialect != SP_DIALECT_FULL && !sp_json_get(schema, "enum")) {
        sp_put_array(out, "enum");
        sp_put_json(out, NULL, constant);
        sp_end_array(out);
    }
    if (has_type(schema, "array") && !sp_json_get(schema, "items"))
        sp_put_raw(out, "items", sp_text_of("{}"));
    if (has_type(schema, "object") && dialect == SP_DIALECT_CLOSED)
        sp_put_bool(out, "additionalProperties", false);
    sp_end_object(out);
}

void sp_put_object_schema(sp_buf *out, const char *key, const sp_json *schema, sp_dialect dialect)
{
    sp_put_object(out, key);
    sp_put_string(out, "type", "object");
    SP_JSON_EACH (member, is_object(schema) ? schema : NULL)
        if (is_kept(member, dialect) && !is_among(refused_at_root, member) &&
            !sp_equal(sp_json_key(member), "type"))
            put_member(out, member, dialect);
    if (!sp_json_get(schema, "properties"))
        sp_put_raw(out, "properties", sp_text_of("{}"));
    sp_end_object(out);
}

bool sp_schema_is_object(const sp_json *schema)
{
    if (!sp_equal(sp_json_get_string(schema, "type"), "object"))
        return false;
    SP_JSON_EACH (member, schema)
        if (is_among(refused_at_root, member))
            return false;
    return true;
}

/* What stands between a schema and its closed form. */
typedef struct {
    bool impossible, differs;
    size_t optional, unions;
} closing;

static void survey(const sp_json *schema, size_t depth, closing *found);

/* If memory runs out, the schema is sent open, which every vendor takes. */
static void survey_names(const sp_json *properties, const sp_json *required, closing *found)
{
    enum { OPTIONAL, REQUIRED };
    sp_index names = {0};
    SP_JSON_EACH (property, properties) {
        found->impossible |= !sp_index_set(&names, sp_key_name(sp_json_key(property)), OPTIONAL);
        found->optional++;
    }
    SP_JSON_EACH (item, required) {
        const char *name = sp_json_string(item);
        size_t was = name ? sp_index_get(&names, sp_key_name(name)) : SP_INDEX_NONE;
        found->optional -= was == OPTIONAL;
        found->impossible |=
            was == SP_INDEX_NONE || !sp_index_set(&names, sp_key_name(name), REQUIRED);
    }
    sp_index_free(&names);
}

static void survey_object(const sp_json *schema, size_t depth, closing *found)
{
    const sp_json *properties = sp_json_get(schema, "properties");
    const sp_json *others = sp_json_get(schema, "additionalProperties");
    found->impossible |= !sp_json_first(properties) || is_object(others) || sp_json_bool(others) ||
                         sp_json_get(schema, "anyOf");
    found->differs |= !others;
    survey_names(is_object(properties) ? properties : NULL, sp_json_get(schema, "required"), found);
    SP_JSON_EACH (property, properties)
        survey(property, depth + 1, found);
}

static void survey(const sp_json *schema, size_t depth, closing *found)
{
    const sp_json *type = sp_json_get(schema, "type");
    const sp_json *choices = sp_json_get(schema, "anyOf");
    if (depth > MAX_CLOSED_DEPTH || !(type || choices)) {
        found->impossible = true;
        return;
    }
    SP_JSON_EACH (member, schema) {
        found->impossible |= is_among(defy_closing, member);
        found->differs |=
            !is_among(structure, member) && !sp_equal(sp_json_key(member), "additionalProperties");
    }
    SP_JSON_EACH (value, sp_json_get(schema, "enum"))
        found->impossible |= is_object(value) || is_array(value);
    found->unions += choices || is_array(type);
    SP_JSON_EACH (choice, choices)
        survey(choice, depth + 1, found);
    if (has_type(schema, "array"))
        survey(sp_json_get(schema, "items"), depth + 1, found);
    if (has_type(schema, "object"))
        survey_object(schema, depth, found);
}

bool sp_schema_can_close(const sp_json *schema)
{
    closing found = {0};
    survey(schema, 0, &found);
    return !found.impossible && found.optional <= MAX_OPTIONAL && found.unions <= MAX_UNIONS;
}

bool sp_schema_is_strict(const sp_json *schema)
{
    closing found = {0};
    survey(schema, 0, &found);
    return sp_schema_is_object(schema) && !found.impossible && !found.differs && !found.optional;
}
