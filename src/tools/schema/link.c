/* $id, $anchor and $ref, within one document. */
#include "base/unescape.h"
#include "tools/pointer.h"
#include "tools/schema/compiler.h"

/* The base of a document that has no $id. */
#define UNNAMED "seepient:/schema"

typedef struct {
    const char *uri;
    sp_spot *spot;
} named;

static const char *base_of(const sp_spot *spot)
{
    while (spot && !spot->uri)
        spot = spot->parent;
    return spot ? spot->uri : UNNAMED;
}

/* The length of "scheme:" and, if asked, of the "//authority" after it. */
static size_t root_length(const char *uri, bool with_authority)
{
    size_t length = strcspn(uri, ":/?#");
    length = uri[length] == ':' ? length + 1 : 0;
    if (with_authority && uri[length] == '/' && uri[length + 1] == '/')
        length += 2 + strcspn(uri + length + 2, "/?#");
    return length;
}

/* RFC 3986, section 5.2, without the fragment. libcurl cannot do it for URNs. */
static const char *resolve(sp_arena *arena, const char *base, const char *reference)
{
    sp_text rest = {reference, strcspn(reference, "#")};
    if (!rest.length)
        return base;
    sp_buf uri = {0};
    size_t root = root_length(base, !sp_text_starts_with(rest, "//"));
    const char *slash = memrchr(base + root, '/', strcspn(base + root, "?"));
    if (!root_length(reference, false)) {
        sp_buf_append(&uri, base, slash && *reference != '/' ? (size_t)(slash - base) : root);
        if (*reference != '/')
            sp_buf_add_char(&uri, '/');
    }
    while (rest.length) {
        size_t length = SP_MIN(strcspn(rest.data, "/") + 1, rest.length);
        sp_text segment = {rest.data, length};
        if (sp_text_starts_with(segment, "../") && uri.length > root + 1) {
            slash = memrchr(uri.data + root, '/', uri.length - root - 1);
            sp_buf_truncate(&uri, slash ? (size_t)(slash + 1 - uri.data) : root);
        } else if (!sp_text_starts_with(segment, "./") && !sp_text_starts_with(segment, "../")) {
            sp_buf_add_text(&uri, segment);
        }
        rest = (sp_text){rest.data + length, rest.length - length};
    }
    return sp_arena_adopt(arena, &uri).data;
}

static void add_name(sp_compiler *compiler, sp_spot *spot, const char *anchor)
{
    const char *uri = base_of(spot);
    named name = {anchor ? sp_arena_format(compiler->arena, "%s#%s", uri, anchor) : uri, spot};
    sp_buf_append(&compiler->names, &name, sizeof name);
}

sp_error *sp_link_names(sp_compiler *compiler, sp_spot *spot)
{
    /* With no $dynamicRef to look for it, a $dynamicAnchor is a plain one. */
    static const char *const keys[] = {"$id", "$anchor", "$dynamicAnchor"};
    for (size_t i = 0; i < SP_COUNT(keys); i++) {
        const sp_spot *keyword = sp_spot_member(spot, keys[i]);
        const char *text = keyword ? sp_json_string(keyword->json) : NULL;
        if (!keyword)
            continue;
        if (!text)
            return sp_spot_fault(keyword, "must be a string.");
        if (i == 0 && *text != '#')
            spot->uri = resolve(compiler->arena, base_of(spot), text);
        /* Before 2019-09, an anchor was an $id of "#name". */
        add_name(compiler, spot, i ? text : *text == '#' ? text + 1 : NULL);
    }
    return sp_error_if_failed(compiler->arena->failed || compiler->names.failed);
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const named *)a)->uri, ((const named *)b)->uri);
}

static sp_spot *find_name(const sp_compiler *compiler, size_t count, const char *uri)
{
    const named *found =
        bsearch(&(named){uri}, compiler->names.data, count, sizeof(named), compare_names);
    return found ? found->spot : NULL;
}

static const char *percent_decode(sp_arena *arena, const char *text)
{
    if (!strchr(text, '%'))
        return text;
    sp_buf decoded = {0};
    sp_unescape(&decoded, SP_ESCAPING_PERCENT, sp_text_of(text));
    const char *plain = sp_arena_adopt(arena, &decoded).data;
    return *plain ? plain : text;
}

static sp_spot *follow_pointer(sp_arena *arena, sp_spot *spot, const char *pointer)
{
    while (spot && *pointer && sp_spot_open(arena, spot)) {
        const char *token = sp_pointer_shift(arena, &pointer);
        char *end;
        size_t index = strtoul(token, &end, 10);
        if (sp_json_type(spot->json) == SEEPIENT_TYPE_ARRAY)
            spot = *token && !*end && index < spot->count ? &spot->children[index] : NULL;
        else
            spot = sp_spot_member(spot, token);
    }
    return spot;
}

static sp_error *link_one(sp_compiler *compiler, size_t names, sp_spot *keyword, sp_schema *schema)
{
    sp_arena *arena = compiler->arena;
    const char *text = sp_json_string(keyword->json);
    if (!text)
        return sp_spot_fault(keyword, "must be a string.");
    const char *uri = resolve(arena, base_of(keyword), text);
    const char *fragment = strchr(text, '#') ? percent_decode(arena, strchr(text, '#') + 1) : "";
    sp_spot *document = find_name(compiler, names, uri);
    sp_spot *target =
        sp_pointer_is_valid(fragment)
            ? follow_pointer(arena, document, fragment)
            : find_name(compiler, names, sp_arena_format(arena, "%s#%s", uri, fragment));
    if (arena->failed)
        return sp_error_no_memory();
    if (!document)
        return sp_spot_fault(keyword,
                             "refers to another document, \"%.200s\", which is not supported. "
                             "Copy that schema into $defs.",
                             text);
    if (!target)
        return sp_spot_fault(keyword, "refers to \"%.200s\", which is not in the schema.", text);
    schema->combines = true;
    return sp_compile_spot(compiler, target, &schema->reference);
}

static sp_error *check_cycles(sp_compiled *node, int depth);

static sp_error *check_applied(sp_compiled *node, sp_schema *schema, int depth)
{
    if (!schema)
        return NULL;
    sp_compiled *applied = SP_OWNER(schema, sp_compiled, schema);
    sp_error *error = check_cycles(applied, depth + 1);
    node->height = SP_MAX(node->height, applied->height + 1);
    return error;
}

/* Follows all that applies to the same value. */
static sp_error *check_cycles(sp_compiled *node, int depth)
{
    if (node->mark == SP_ENTERED)
        return sp_spot_fault(node->spot, "refers back to itself without going into a member or "
                                         "an item, so checking would never end. Break the cycle.");
    if (depth + node->height > SP_SCHEMA_MAX_DEPTH)
        return sp_spot_fault(node->spot,
                             "is in a chain of more than %d schemas. Shorten the chain.",
                             SP_SCHEMA_MAX_DEPTH);
    if (node->mark == SP_LEFT)
        return NULL;
    node->mark = SP_ENTERED;
    const sp_schema *schema = &node->schema;
    sp_schema *singles[] = {schema->reference, schema->negation, schema->condition, schema->then,
                            schema->otherwise};
    const sp_schemas lists[] = {
        {singles, SP_COUNT(singles)}, schema->all_of, schema->any_of, schema->one_of};
    sp_error *error = NULL;
    for (size_t i = 0; i < SP_COUNT(lists); i++)
        for (size_t j = 0; j < lists[i].count && !error; j++)
            error = check_applied(node, lists[i].items[j], depth);
    for (size_t i = 0; i < SP_COUNT(schema->dependents); i++)
        for (size_t j = 0; j < schema->dependents[i].count && !error; j++)
            error = check_applied(node, schema->dependents[i].items[j].schema, depth);
    node->mark = SP_LEFT;
    return error;
}

sp_error *sp_link_references(sp_compiler *compiler, sp_spot *root)
{
    add_name(compiler, root, NULL);
    if (compiler->names.failed)
        return sp_error_no_memory();
    size_t names = compiler->names.length / sizeof(named);
    qsort(compiler->names.data, names, sizeof(named), compare_names);

    /* A reference into an unknown keyword compiles its target, which joins the end of this list. */
    sp_error *error = NULL;
    bool any = false;
    for (sp_spot *spot = root; spot && !error; spot = spot->next) {
        sp_spot *keyword = sp_spot_member(spot, "$ref");
        any |= keyword != NULL;
        if (keyword)
            error = link_one(compiler, names, keyword, &spot->node->schema);
    }
    for (sp_spot *spot = root; any && spot && !error; spot = spot->next)
        error = check_cycles(spot->node, 0);
    return error;
}
