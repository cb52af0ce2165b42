/* One reader for each keyword. Those that the table lacks are annotations. */
#include "base/shape.h"
#include "tools/schema/compiler.h"
#include "tools/schema/value.h"

/* `out` is the member of `schema` that the keyword's row names. */
typedef struct {
    sp_compiler *compiler;
    sp_spot *spot;
    sp_schema *schema;
    void *out;
} reading;

static sp_error *expect(const sp_spot *spot, seepient_type type)
{
    if (sp_json_type(spot->json) == type)
        return NULL;
    return sp_spot_fault(spot, "must be %s, not %s.", sp_json_type_name(type),
                         sp_json_type_name(sp_json_type(spot->json)));
}

static sp_error *open_as(sp_compiler *compiler, sp_spot *spot, seepient_type type)
{
    sp_error *error = expect(spot, type);
    return error ? error : sp_error_if_failed(!sp_spot_open(compiler->arena, spot));
}

static const sp_json *sibling(const reading *r, const char *key)
{
    const sp_spot *spot = sp_spot_member(r->spot->parent, key);
    return spot ? spot->json : NULL;
}

static sp_error *refuse(const reading *r)
{
    return sp_spot_fault(r->spot, "is not supported. Write the schema without it.");
}

static sp_error *read_dialect(const reading *r)
{
    static const char *const drafts[] = {"draft/2020-12/schema", "draft/2019-09/schema",
                                         "draft-07/schema",      "draft-06/schema",
                                         "draft-04/schema",      "schema"};
    const char *host = strstr(sp_text_of(sp_json_string(r->spot->json)).data, "//json-schema.org/");
    const char *path = host ? strchr(host + 2, '/') + 1 : "";
    for (size_t i = 0; i < SP_COUNT(drafts); i++)
        if (sp_text_equal((sp_text){path, strcspn(path, "#")}, sp_text_of(drafts[i])))
            return NULL;
    return sp_spot_fault(r->spot, "names a dialect that is not supported. Leave it out, or use "
                                  "https://json-schema.org/draft/2020-12/schema.");
}

static sp_error *read_schema(const reading *r)
{
    return sp_compile_spot(r->compiler, r->spot, r->out);
}

static sp_error *read_schemas(const reading *r)
{
    sp_schemas *list = r->out;
    sp_error *error = open_as(r->compiler, r->spot, SEEPIENT_TYPE_ARRAY);
    if (error)
        return error;
    if (!r->spot->count && list != &r->schema->prefix_items)
        return sp_spot_fault(r->spot, "must list at least one schema.");
    list->count = r->spot->count;
    if (!(list->items = sp_arena_alloc(r->compiler->arena, list->count, sizeof(sp_schema *))))
        return sp_error_no_memory();
    for (size_t i = 0; i < list->count && !error; i++)
        error = sp_compile_spot(r->compiler, &r->spot->children[i], &list->items[i]);
    return error;
}

/* Before 2020-12, a tuple was an array in `items`, and `additionalItems` had the rest. */
static sp_error *read_items(const reading *r)
{
    if (sp_json_type(r->spot->json) != SEEPIENT_TYPE_ARRAY)
        return read_schema(r);
    sp_spot *rest = sp_spot_member(r->spot->parent, "additionalItems");
    sp_error *error = rest ? sp_compile_spot(r->compiler, rest, r->out) : NULL;
    return error ? error
                 : read_schemas(
                       &(reading){r->compiler, r->spot, r->schema, &r->schema->prefix_items});
}

static sp_error *make_rules(const reading *r, seepient_type type, sp_rules *rules)
{
    sp_error *error = open_as(r->compiler, r->spot, type);
    if (error)
        return error;
    rules->items = sp_arena_alloc(r->compiler->arena, r->spot->count, sizeof(sp_rule));
    rules->count = rules->items ? r->spot->count : 0;
    return sp_error_if_failed(!rules->items);
}

static sp_error *read_required(const reading *r)
{
    sp_rules *rules = r->out;
    sp_error *error = make_rules(r, SEEPIENT_TYPE_ARRAY, rules);
    for (size_t i = 0; i < rules->count && !error; i++) {
        rules->items[i].name = sp_json_string(r->spot->children[i].json);
        error = expect(&r->spot->children[i], SEEPIENT_TYPE_STRING);
    }
    if (error || !rules->count)
        return error;
    qsort(rules->items, rules->count, sizeof(sp_rule), sp_rule_compare);
    size_t kept = 1;
    for (size_t i = 1; i < rules->count; i++)
        if (sp_rule_compare(&rules->items[kept - 1], &rules->items[i]))
            rules->items[kept++] = rules->items[i];
    rules->count = kept;
    return NULL;
}

static sp_error *read_rules(const reading *r)
{
    sp_rules *rules = r->out;
    sp_error *error = make_rules(r, SEEPIENT_TYPE_OBJECT, rules);
    for (size_t i = 0; i < rules->count && !error; i++) {
        rules->items[i].name = sp_json_key(r->spot->children[i].json);
        error = sp_compile_spot(r->compiler, &r->spot->children[i], &rules->items[i].schema);
    }
    return error;
}

static sp_error *read_definitions(const reading *r)
{
    return read_rules(&(reading){r->compiler, r->spot, r->schema, &(sp_rules){0}});
}

/* A list of names becomes a schema that requires them. */
static sp_error *read_dependents(const reading *r)
{
    sp_rules *rules = r->out;
    sp_error *error = make_rules(r, SEEPIENT_TYPE_OBJECT, rules);
    for (size_t i = 0; i < rules->count && !error; i++) {
        sp_spot *spot = &r->spot->children[i];
        sp_rule *rule = &rules->items[i];
        rule->name = sp_json_key(spot->json);
        if (sp_json_type(spot->json) != SEEPIENT_TYPE_ARRAY) {
            error = sp_compile_spot(r->compiler, spot, &rule->schema);
            continue;
        }
        sp_compiled *node = sp_arena_alloc(r->compiler->arena, 1, sizeof *node);
        if (!node)
            return sp_error_no_memory();
        *node = (sp_compiled){.schema.member_count.most = SIZE_MAX, .spot = spot};
        rule->schema = &node->schema;
        error = read_required(&(reading){r->compiler, spot, rule->schema, &rule->schema->required});
    }
    return error;
}

static sp_error *compile_pattern(const reading *r, const sp_spot *spot, const char *source,
                                 const sp_pattern **pattern)
{
    sp_error *cause = sp_pattern_compile(r->compiler->arena, source, pattern);
    if (!cause || cause->status == SEEPIENT_NO_MEMORY)
        return cause;
    bool is_left_out = cause->status == SEEPIENT_UNSUPPORTED;
    sp_error *error = is_left_out
                          ? sp_spot_fault(spot, "cannot be checked. %s", cause->message)
                          : sp_spot_fault(spot, "is no usable regular expression: %s. Rewrite it.",
                                          cause->message);
    if (is_left_out && error->status != SEEPIENT_NO_MEMORY)
        error->status = SEEPIENT_UNSUPPORTED;
    sp_error_free(cause);
    return error;
}

static sp_error *read_pattern(const reading *r)
{
    sp_error *error = expect(r->spot, SEEPIENT_TYPE_STRING);
    return error ? error : compile_pattern(r, r->spot, sp_json_string(r->spot->json), r->out);
}

static sp_error *read_pattern_rules(const reading *r)
{
    sp_rules *rules = r->out;
    sp_error *error = read_rules(r);
    for (size_t i = 0; i < rules->count && !error; i++)
        error = compile_pattern(r, &r->spot->children[i], rules->items[i].name,
                                &rules->items[i].pattern);
    return error;
}

static sp_error *read_format(const reading *r)
{
    sp_error *error = expect(r->spot, SEEPIENT_TYPE_STRING);
    for (size_t i = 0; i < SP_FORMAT_COUNT && !error; i++) {
        if (!sp_equal(sp_formats[i].name, sp_json_string(r->spot->json)))
            continue;
        if (sp_formats[i].pattern && !r->compiler->formats[i])
            error = compile_pattern(r, r->spot, sp_formats[i].pattern, &r->compiler->formats[i]);
        r->schema->format = &sp_formats[i];
        r->schema->format_pattern = r->compiler->formats[i];
    }
    return error;
}

static sp_error *read_type(const reading *r)
{
    static const char *const names[] = {"",      "null",   "boolean", "number", "string",
                                        "array", "object", "integer", NULL};
    bool is_list = sp_json_type(r->spot->json) == SEEPIENT_TYPE_ARRAY;
    const sp_json *name = is_list ? sp_json_first(r->spot->json) : r->spot->json;
    do {
        int type = sp_choice_find(names, sp_json_string(name));
        if (type < 0)
            return sp_spot_fault(r->spot,
                                 "must be \"string\", \"number\", \"integer\", \"boolean\", "
                                 "\"object\", \"array\" or \"null\", or a list of those.");
        r->schema->types |= 1U << type;
    } while (is_list && (name = sp_json_next(name)));
    return NULL;
}

static sp_error *read_const(const reading *r)
{
    const sp_json **only = sp_arena_alloc(r->compiler->arena, 1, sizeof(const sp_json *));
    if (!only)
        return sp_error_no_memory();
    *only = r->spot->json;
    *(sp_choices *)r->out = (sp_choices){*only, only, 1};
    return NULL;
}

static sp_error *read_enum(const reading *r)
{
    sp_choices *choices = r->out;
    sp_error *error = expect(r->spot, SEEPIENT_TYPE_ARRAY);
    if (error)
        return error;
    choices->source = r->spot->json;
    choices->sorted =
        sp_arena_alloc(r->compiler->arena, sp_json_count(choices->source), sizeof(const sp_json *));
    bool failed = !choices->sorted;
    if (choices->sorted) {
        SP_JSON_EACH (item, choices->source)
            choices->sorted[choices->count++] = item;
        sp_values_sort(choices->sorted, choices->count, &failed);
    }
    return sp_error_if_failed(failed);
}

static sp_error *read_any(const reading *r)
{
    *(const sp_json **)r->out = r->spot->json;
    return NULL;
}

static sp_error *read_number(const reading *r)
{
    *(const sp_json **)r->out = r->spot->json;
    return expect(r->spot, SEEPIENT_TYPE_NUMBER);
}

/* In draft 4 and OpenAPI 3.0 these are flags on `minimum` and `maximum`. */
static sp_error *read_exclusive(const reading *r)
{
    if (sp_json_type(r->spot->json) != SEEPIENT_TYPE_BOOL)
        return read_number(r);
    if (sp_json_bool(r->spot->json))
        *(const sp_json **)r->out = sibling(r, r->out == &r->schema->above ? "minimum" : "maximum");
    return NULL;
}

static sp_error *read_divisor(const reading *r)
{
    if (sp_number_can_divide(r->spot->json))
        return read_number(r);
    return sp_spot_fault(r->spot, "must be a number above 0 with at most %d significant digits.",
                         SP_DIVISOR_MAX_DIGITS);
}

static sp_error *read_count(const reading *r)
{
    const sp_json *json = r->spot->json;
    double count = sp_json_number(json);
    if (sp_json_type(json) != SEEPIENT_TYPE_NUMBER || count < 0 || !sp_number_is_whole(json))
        return sp_spot_fault(r->spot, "must be a whole number, 0 or more.");
    *(size_t *)r->out = count < (double)SIZE_MAX ? (size_t)count : SIZE_MAX;
    return NULL;
}

static sp_error *read_flag(const reading *r)
{
    *(bool *)r->out = sp_json_bool(r->spot->json);
    return expect(r->spot, SEEPIENT_TYPE_BOOL);
}

typedef struct {
    const char *name;
    sp_error *(*read)(const reading *r);
    size_t offset;
} keyword_row;

#define AT(member) offsetof(sp_schema, member)

/* Sorted by name. */
static const keyword_row keywords[] = {
    {"$defs", read_definitions},
    {"$dynamicRef", refuse},
    {"$recursiveRef", refuse},
    {"$schema", read_dialect},
    {"$vocabulary", refuse},
    {"additionalProperties", read_schema, AT(other_properties)},
    {"allOf", read_schemas, AT(all_of)},
    {"anyOf", read_schemas, AT(any_of)},
    {"const", read_const, AT(choices[1])},
    {"contains", read_schema, AT(contains)},
    {"default", read_any, AT(fallback)},
    {"definitions", read_definitions},
    {"dependencies", read_dependents, AT(dependents[2])},
    {"dependentRequired", read_dependents, AT(dependents[0])},
    {"dependentSchemas", read_rules, AT(dependents[1])},
    {"else", read_schema, AT(otherwise)},
    {"enum", read_enum, AT(choices[0])},
    {"exclusiveMaximum", read_exclusive, AT(below)},
    {"exclusiveMinimum", read_exclusive, AT(above)},
    {"format", read_format},
    {"if", read_schema, AT(condition)},
    {"items", read_items, AT(items)},
    {"maxContains", read_count, AT(contains_count.most)},
    {"maxItems", read_count, AT(item_count.most)},
    {"maxLength", read_count, AT(length.most)},
    {"maxProperties", read_count, AT(member_count.most)},
    {"maximum", read_number, AT(maximum)},
    {"minContains", read_count, AT(contains_count.least)},
    {"minItems", read_count, AT(item_count.least)},
    {"minLength", read_count, AT(length.least)},
    {"minProperties", read_count, AT(member_count.least)},
    {"minimum", read_number, AT(minimum)},
    {"multipleOf", read_divisor, AT(multiple_of)},
    {"not", read_schema, AT(negation)},
    {"oneOf", read_schemas, AT(one_of)},
    {"pattern", read_pattern, AT(pattern)},
    {"patternProperties", read_pattern_rules, AT(pattern_properties)},
    {"prefixItems", read_schemas, AT(prefix_items)},
    {"properties", read_rules, AT(properties)},
    {"propertyNames", read_schema, AT(property_names)},
    {"required", read_required, AT(required)},
    {"then", read_schema, AT(then)},
    {"type", read_type},
    {"unevaluatedItems", refuse},
    {"unevaluatedProperties", refuse},
    {"uniqueItems", read_flag, AT(unique_items)},
};

static int compare_to_name(const void *name, const void *row)
{
    return strcmp(name, ((const keyword_row *)row)->name);
}

sp_error *sp_compile_keyword(sp_compiler *compiler, sp_spot *keyword, sp_schema *schema)
{
    const keyword_row *row = bsearch(sp_json_key(keyword->json), keywords, SP_COUNT(keywords),
                                     sizeof *keywords, compare_to_name);
    return row ? row->read(&(reading){compiler, keyword, schema, (char *)schema + row->offset})
               : NULL;
}
