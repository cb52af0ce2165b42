/* Input: options; then arguments for each of their tools; then a file, a response or a draft. */
#include "fuzz.h"

#include "api/config.h"

/* Whether an agent can be made of them. */
static bool try_options(const char *json, sp_text rest)
{
    seepient_options *options = seepient_options_new();
    seepient_error *error;
    sp_agent *agent = NULL;
    seepient_options_set_json(options, json, &error);
    bool is_good = fuzz_accepts(error) && fuzz_accepts(sp_agent_from_options(options, &agent));
    sp_text arguments = fuzz_section(&rest);
    sp_text outcome = fuzz_section(&rest);
    for (size_t i = 0; is_good && arguments.length && i < agent->registry.count; i++)
        fuzz_call(&agent->registry.tools[i], arguments, outcome);
    sp_agent_release(agent);
    seepient_options_free(options);
    return is_good;
}

void fuzz_one(sp_text input)
{
    const char *text = fuzz_section(&input).data;
    const sp_json *json;
    if (!try_options(text, input))
        return;
    /* How they are written makes no difference. */
    sp_buf again = {0};
    CHECK_WORKS(sp_json_parse_in(&fuzz_arena, sp_text_of(text), &json));
    sp_put_json(&again, NULL, json);
    CHECK(try_options(fuzz_keep(&again).data, sp_text_of("")), text);
}
