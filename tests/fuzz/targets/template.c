/* Input: a declared tool, or an OpenAPI document in JSON or YAML; then arguments; then a response.
 */
#include "fuzz.h"

#include "tools/declared/declared.h"
#include "tools/openapi/openapi.h"
#include "tools/stored.h"

static void try_import(const sp_json *document, sp_text arguments, sp_text response)
{
    sp_import import;
    if (!fuzz_accepts(sp_openapi_import(&fuzz_arena, document, &(sp_openapi_settings){0}, &import)))
        return;
    for (size_t i = 0; i < import.count; i++) {
        const sp_imported *item = &import.items[i];
        CHECK(!item->definition != !item->obstacle, item->operation);
        if (!item->definition)
            continue;
        const sp_json *definition;
        sp_tool tool = {0};
        fuzz_check_json(sp_text_of(item->warnings));
        CHECK_WORKS(sp_json_parse_in(&fuzz_arena, sp_text_of(item->definition), &definition));
        CHECK_WORKS(sp_declared_read(&fuzz_arena, definition, &tool));
        fuzz_call(&tool, arguments, response);
    }
}

void fuzz_one(sp_text input)
{
    sp_text text = fuzz_section(&input);
    sp_text arguments = fuzz_section(&input);
    sp_text response = fuzz_section(&input);
    const sp_json *json;
    sp_tool tool = {0};
    if (!fuzz_accepts(sp_document_parse(&fuzz_arena, text, &json)))
        return;
    if (!sp_json_get(json, "executionType"))
        try_import(json, arguments, response);
    else if (fuzz_accepts(sp_declared_read(&fuzz_arena, json, &tool)))
        fuzz_call(&tool, arguments, response);
}
