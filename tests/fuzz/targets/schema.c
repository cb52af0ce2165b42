/* Input: a schema, and then any number of values. */
#include "fuzz.h"

#include "tools/schema.h"

static seepient_status judge(const sp_schema *schema, const sp_json *value)
{
    sp_error *error = sp_schema_validate(schema, value);
    seepient_status status = error ? error->status : SEEPIENT_OK;
    fuzz_accepts(error);
    return status;
}

static bool are_settled(seepient_status a, seepient_status b)
{
    return a != SEEPIENT_LIMIT_EXCEEDED && b != SEEPIENT_LIMIT_EXCEEDED;
}

/* NULL if it may refer to its own root, and so would mean something else inside another. */
static const sp_schema *opposite_of(const sp_json *json)
{
    sp_text text = fuzz_canonical(json);
    const sp_schema *schema;
    const char *wrapped = sp_arena_format(&fuzz_arena, "{\"not\":%s}", text.data);
    return !strstr(text.data, "\"$") &&
                   fuzz_accepts(sp_json_parse_in(&fuzz_arena, sp_text_of(wrapped), &json)) &&
                   fuzz_accepts(sp_schema_compile(&fuzz_arena, json, &schema))
               ? schema
               : NULL;
}

static void check_value(const sp_schema *schema, const sp_schema *opposite, const sp_json *value)
{
    seepient_status verdict = judge(schema, value);
    sp_text text = fuzz_canonical(value);
    CHECK(verdict != SEEPIENT_OK || sp_schema_admits(schema, sp_json_type(value)), text.data);
    if (opposite) {
        seepient_status other = judge(opposite, value);
        CHECK(!are_settled(verdict, other) || verdict != other, text.data);
    }

    sp_json *sorted;
    CHECK_WORKS(sp_json_parse(text, &sorted));
    seepient_status again = judge(schema, sorted);
    CHECK(!are_settled(verdict, again) || verdict == again, text.data);
    if (fuzz_accepts(sp_schema_fill_defaults(schema, sorted)))
        fuzz_check_json(fuzz_canonical(sorted));
    sp_json_free(sorted);
}

void fuzz_one(sp_text input)
{
    const sp_json *json = fuzz_json_section(&input);
    const sp_schema *schema;
    if (!json || !fuzz_accepts(sp_schema_compile(&fuzz_arena, json, &schema)))
        return;
    const sp_schema *opposite = opposite_of(json);
    for (int left = 8; left && input.length; left--)
        if ((json = fuzz_json_section(&input)))
            check_value(schema, opposite, json);
}
