/* Input: a JSON document; then any number of JSONPath queries or JSON Pointers. */
#include "fuzz.h"

#include "base/json_scan.h"
#include "base/shape.h"
#include "base/utf8.h"
#include "tools/jsonpath.h"
#include "tools/pointer.h"

enum { STEPS = 5000 };

static size_t count_values(const sp_json *json)
{
    size_t count = 1;
    SP_JSON_EACH (item, json)
        count += count_values(item);
    return count;
}

/* NULL unless it is strict JSON. */
static const sp_json *check_parsers(sp_text text)
{
    const sp_json *strict;
    const sp_json *again;
    sp_json *lenient;
    fuzz_accepts(sp_json_parse_in(&fuzz_arena, text, &strict));
    if (fuzz_accepts(sp_json_parse_lenient(text, &lenient))) {
        sp_json_own(&fuzz_arena, lenient);
        CHECK_WORKS(sp_json_keep_numbers(lenient, text));
        fuzz_check_json(fuzz_canonical(lenient));
    }
    if (!strict)
        return NULL;
    CHECK(sp_json_count_values(text) == count_values(strict), text.data);
    sp_buf written = {0};
    sp_put_json(&written, NULL, strict);
    CHECK_WORKS(sp_json_parse_in(&fuzz_arena, fuzz_keep(&written), &again));
    CHECK_SAME(fuzz_canonical(strict), fuzz_canonical(again));
    if (!sp_text_starts_with(text, SP_UTF8_BOM))
        CHECK_SAME(fuzz_canonical(strict), fuzz_canonical(lenient));
    return strict;
}

static bool count_value(void *count, const sp_json *value)
{
    CHECK(value, "");
    ++*(size_t *)count;
    return true;
}

/* How many values it selects, or SIZE_MAX if it is refused. */
static size_t run_query(const char *query, const sp_json *root)
{
    const sp_jsonpath *path;
    int64_t steps = STEPS;
    size_t count = 0;
    if (!fuzz_accepts(sp_jsonpath_compile(&fuzz_arena, query, &path)) ||
        !fuzz_accepts(sp_jsonpath_select(path, root, &steps, count_value, &count)))
        return SIZE_MAX;
    CHECK(count <= 1 || !sp_jsonpath_is_singular(path), query);
    return count;
}

/* Any key can be named by a query and by a pointer. */
static void check_first_key(const sp_json *root)
{
    const sp_json *member = sp_json_first(root);
    if (!sp_json_key(member))
        return;
    sp_buf query = {0};
    sp_buf pointer = {0};
    sp_buf_add(&query, "$[");
    sp_put_string(&query, NULL, sp_json_key(member));
    sp_buf_add(&query, "]");
    const char *text = fuzz_keep(&query).data;
    CHECK(run_query(text, root) == 1, text);
    sp_pointer_add(&pointer, sp_json_key(member));
    text = fuzz_keep(&pointer).data;
    CHECK(sp_pointer_is_valid(text) && sp_json_pointer(root, text) == member, text);
    CHECK_SAME(sp_text_of(sp_pointer_shift(&fuzz_arena, &text)), sp_text_of(sp_json_key(member)));
}

void fuzz_one(sp_text input)
{
    const sp_json *root = check_parsers(fuzz_section(&input));
    check_first_key(root);
    for (int left = 8; root && left && input.length; left--) {
        const char *query = fuzz_section(&input).data;
        CHECK(!sp_json_pointer(root, query) || sp_pointer_is_valid(query), query);
        size_t count = run_query(query, root);
        size_t children = run_query(sp_arena_format(&fuzz_arena, "%s.*", query), root);
        CHECK(count || !children || children == SIZE_MAX, query);
    }
}
