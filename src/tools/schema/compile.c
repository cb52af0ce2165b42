#include "base/shape.h"
#include "tools/schema/compiler.h"

static void write_pointer(sp_buf *out, const sp_spot *spot)
{
    if (!spot->parent) {
        sp_buf_add_char(out, '#');
        return;
    }
    write_pointer(out, spot->parent);
    if (sp_json_type(spot->parent->json) == SEEPIENT_TYPE_ARRAY)
        sp_buf_format(out, "/%td", spot - spot->parent->children);
    else
        sp_pointer_add(out, sp_json_key(spot->json));
}

sp_error *sp_spot_fault(const sp_spot *spot, const char *format, ...)
{
    sp_buf message = {0};
    write_pointer(&message, spot);
    sp_buf_add_char(&message, ' ');
    va_list arguments;
    va_start(arguments, format);
    sp_buf_vformat(&message, format, arguments);
    va_end(arguments);
    return sp_error_from_buf(SEEPIENT_INVALID_OPTION, &message);
}

static int compare_to_key(const void *key, const void *spot)
{
    return strcmp(key, sp_json_key(((const sp_spot *)spot)->json));
}

static int compare_spots(const void *a, const void *b)
{
    return compare_to_key(sp_json_key(((const sp_spot *)a)->json), b);
}

bool sp_spot_open(sp_arena *arena, sp_spot *spot)
{
    if (spot->children || !sp_json_first(spot->json))
        return true;
    spot->children = sp_arena_alloc(arena, sp_json_count(spot->json), sizeof *spot);
    if (!spot->children)
        return false;
    SP_JSON_EACH (item, spot->json)
        spot->children[spot->count++] = (sp_spot){.json = item, .parent = spot};
    if (sp_json_type(spot->json) == SEEPIENT_TYPE_OBJECT)
        qsort(spot->children, spot->count, sizeof *spot, compare_spots);
    return true;
}

sp_spot *sp_spot_member(const sp_spot *spot, const char *key)
{
    if (!spot->count || sp_json_type(spot->json) != SEEPIENT_TYPE_OBJECT)
        return NULL;
    return bsearch(key, spot->children, spot->count, sizeof *spot, compare_to_key);
}

sp_error *sp_compile_spot(sp_compiler *compiler, sp_spot *spot, sp_schema **schema)
{
    seepient_type type = sp_json_type(spot->json);
    if (type != SEEPIENT_TYPE_OBJECT && type != SEEPIENT_TYPE_BOOL)
        return sp_spot_fault(spot, "must be a schema, which is an object or a boolean, not %s.",
                             sp_json_type_name(type));
    if (spot->node) {
        *schema = &spot->node->schema;
        return NULL;
    }
    spot->node = sp_arena_alloc(compiler->arena, 1, sizeof *spot->node);
    if (!spot->node || !sp_spot_open(compiler->arena, spot))
        return sp_error_no_memory();
    spot->node->spot = spot;
    if (compiler->last)
        compiler->last->next = spot;
    compiler->last = spot;

    sp_schema *made = *schema = &spot->node->schema;
    made->refuses_all = type == SEEPIENT_TYPE_BOOL && !sp_json_bool(spot->json);
    made->length = made->item_count = made->member_count = (sp_span){0, SIZE_MAX};
    made->contains_count = (sp_span){1, SIZE_MAX};
    sp_error *error = sp_link_names(compiler, spot);
    for (size_t i = 0; i < spot->count && !error; i++)
        error = sp_compile_keyword(compiler, &spot->children[i], made);
    made->combines = made->negation || made->condition || made->all_of.count ||
                     made->any_of.count || made->one_of.count;
    return error;
}

/* A default that its own schema refuses, as Pydantic writes for `x: int = None`, would turn leaving
 * the member out into an error that no model could mend. */
static sp_error *drop_invalid_defaults(sp_spot *root)
{
    for (sp_spot *spot = root; spot; spot = spot->next) {
        sp_schema *schema = &spot->node->schema;
        sp_error *error = schema->fallback ? sp_schema_validate(schema, schema->fallback) : NULL;
        if (error && error->status != SEEPIENT_INVALID_ARGUMENT)
            return sp_error_wrap(error, SEEPIENT_INVALID_OPTION, "A default cannot be checked");
        if (error)
            schema->fallback = NULL;
        sp_error_free(error);
        root->node->schema.has_defaults |= schema->fallback != NULL;
    }
    return NULL;
}

sp_error *sp_schema_compile(sp_arena *arena, const sp_json *json, const sp_schema **schema)
{
    sp_compiler compiler = {.arena = arena};
    sp_spot root = {.json = json};
    sp_schema *compiled = NULL;
    sp_error *error = sp_compile_spot(&compiler, &root, &compiled);
    if (!error)
        error = sp_link_references(&compiler, &root);
    if (!error)
        error = drop_invalid_defaults(&root);
    sp_buf_free(&compiler.names);
    *schema = error ? NULL : compiled;
    return error;
}
