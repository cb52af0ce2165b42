/* How each option is put to each vendor. */
#include "codec_rig.h"

#include "providers/codec.h"

#define CLOSED_SCHEMA                                                                              \
    "{'type':'object','properties':{'n':{'type':'integer'}},'required':['n'],"                     \
    "'additionalProperties':false}"

static void offer_tools(const char *schema)
{
    sp_tool_spec *tools = sp_arena_alloc(&chat.arena, 2, sizeof *tools);
    tools[0] = (sp_tool_spec){"f", "Does it.", schema ? parse(requote(schema, '\'', '"')) : NULL};
    tools[1] = (sp_tool_spec){"g"};
    chat.setup.tools = tools;
    chat.setup.tool_count = 2;
}

static const char *url_of(const char *vendor, sp_protocol protocol, const char *base_url)
{
    sp_target target = {sp_vendor_find(vendor), NULL, "models/a b", protocol, base_url};
    sp_target_complete(&target);
    sp_url url;
    assert_null(sp_codec_url(&chat.arena, &target, &url));
    return url.url;
}

TEST(a_base_url_works_in_each_form_that_people_write)
{
    assert_string_equal(url_of("openai", 0, NULL), "https://api.openai.com/v1/responses");
    assert_string_equal(url_of("openai", 0, "https://api.openai.com/v1/"),
                        "https://api.openai.com/v1/responses");
    assert_string_equal(url_of("openai", 0, "http://h/v1/"), "http://h/v1/chat/completions");
    assert_string_equal(url_of("openai", SP_PROTOCOL_OPENAI_RESPONSES, "http://h/v1"),
                        "http://h/v1/responses");
    assert_string_equal(url_of("xai", 0, "http://h/v1/chat/completions"),
                        "http://h/v1/chat/completions");
    assert_string_equal(url_of("ollama", 0, "http://h:1"), "http://h:1/v1/chat/completions");
    assert_string_equal(url_of("azure", 0, "https://h"), "https://h/openai/v1/chat/completions");
    assert_string_equal(url_of("azure", 0, "https://h/openai/deployments/d?api-version=1"),
                        "https://h/openai/deployments/d/chat/completions?api-version=1");
    assert_string_equal(url_of("anthropic", 0, "http://h/proxy"), "http://h/proxy/v1/messages");
    assert_string_equal(url_of("anthropic", 0, "http://h/v1"), "http://h/v1/messages");
    assert_string_equal(url_of("anthropic", 0, "http://h/v1/team/anthropic"),
                        "http://h/v1/team/anthropic/v1/messages");
    assert_string_equal(url_of("google", 0, "http://h?x=1"),
                        "http://h/v1beta/models/a%20b:streamGenerateContent?x=1&alt=sse");
    assert_string_equal(url_of("google", 0, "http://h/v1/projects/p/publishers/google"),
                        "http://h/v1/projects/p/publishers/google/models/"
                        "a%20b:streamGenerateContent?alt=sse");
}

static const char *headers_of(const char *vendor, const char *key, const char *extra)
{
    begin(vendor, 0, "model");
    sp_strings lines;
    sp_error *error = sp_codec_headers(&chat.arena, &chat.setup.target, key,
                                       (sp_strings){&extra, extra != NULL}, &lines);
    const char *all = error ? "refused" : "";
    for (size_t i = 0; !error && i < lines.count; i++)
        all = format("%s%s\n", all, lines.items[i]);
    sp_error_free(error);
    return all;
}

TEST(a_key_goes_in_the_header_that_its_vendor_reads)
{
    assert_contains(headers_of("openai", "k", NULL), "\nAuthorization: Bearer k\n");
    assert_contains(headers_of("azure", "k", NULL), "\napi-key: k\n");
    assert_contains(headers_of("google", "k", NULL), "\nx-goog-api-key: k\n");
    assert_contains(headers_of("anthropic", "k", NULL),
                    "anthropic-version: 2023-06-01\nx-api-key: k");
    assert_lacks(headers_of("ollama", NULL, NULL), "Authorization");
    assert_lacks(headers_of("openai", "k", "authorization: Basic x"), "Bearer");
    assert_string_equal(headers_of("openai", "k\r\nHost: x", NULL), "refused");
}

TEST(the_limit_on_output_has_the_name_that_the_endpoint_takes)
{
    const struct {
        const char *vendor;
        sp_limit_field override;
        const char *pointer, *value;
    } rows[] = {
        {"azure", 0, "/max_completion_tokens", "10"},
        {"azure", SP_LIMIT_MAX_TOKENS, "/max_tokens", "10"},
        {"mistral", 0, "/max_tokens", "10"},
        {"openai", 0, "/max_output_tokens", "16"},
        {"anthropic", 0, "/max_tokens", "10"},
        {"google", 0, "/generationConfig/maxOutputTokens", "10"},
    };
    for (size_t i = 0; i < SP_COUNT(rows); i++) {
        begin(rows[i].vendor, 0, "model");
        chat.setup.max_tokens = 99;
        chat.setup.facts.max_output_tokens = 10;
        if (rows[i].override)
            chat.setup.target.limit_field = rows[i].override;
        request();
        assert_sent(rows[i].pointer, rows[i].value);
    }
}

TEST(a_plain_chat_request_has_nothing_that_a_server_might_not_know)
{
    begin("openai-compatible", 0, "model");
    chat.setup.system = "Be brief.";
    request();
    assert_sent("", "{'model':'model','stream':true,'stream_options':{'include_usage':true},"
                    "'messages':[{'role':'system','content':'Be brief.'},"
                    "{'role':'user','content':'Hi'}]}");
}

TEST(tools_are_never_strict_and_have_a_plain_object_at_the_root)
{
    begin("openai", 0, "model");
    offer_tools("{'properties':{'not':{'type':'array'}},'anyOf':[{'required':['not']}]}");
    request();
    assert_sent("/tools", "[{'type':'function','name':'f','description':'Does it.','strict':false,"
                          "'parameters':{'type':'object','properties':"
                          "{'not':{'type':'array','items':{}}}}},"
                          "{'type':'function','name':'g','strict':false,"
                          "'parameters':{'type':'object','properties':{}}}]");
}

TEST(gemini_gets_a_reduced_schema)
{
    begin("google", 0, "model");
    offer_tools("{'$schema':'x','type':'object','additionalProperties':false,'properties':{"
                "'const':{'const':'a'},'m':{'type':'object','propertyNames':{'pattern':'a'}},"
                "'l':{'type':'array','uniqueItems':true},'any':true}}");
    request();
    assert_sent("/tools/0/functionDeclarations/0/parametersJsonSchema",
                "{'type':'object','properties':{'const':{'enum':['a']},'m':{'type':'object'},"
                "'l':{'type':'array','items':{}},'any':{}}}");
}

TEST(a_forced_choice_holds_only_on_the_first_step_and_none_on_all)
{
    const struct {
        const char *vendor, *pointer, *choices[4];
    } rows[] = {
        {"xai",
         "/tool_choice",
         {NULL, "'none'", "'required'", "{'type':'function','function':{'name':'g'}}"}},
        {"llama.cpp", "/tool_choice", {NULL, "'none'", "'required'", "'required'"}},
        {"llama.cpp", "/tools/0/function/name", {"'f'", "'f'", "'f'", "'g'"}},
        {"openai",
         "/tool_choice",
         {NULL, "'none'", "'required'", "{'type':'function','name':'g'}"}},
        {"anthropic",
         "/tool_choice",
         {NULL, "{'type':'none'}", "{'type':'any'}", "{'type':'tool','name':'g'}"}},
        {"google",
         "/toolConfig/functionCallingConfig",
         {NULL, "{'mode':'NONE'}", "{'mode':'ANY'}",
          "{'mode':'ANY','allowedFunctionNames':['g']}"}},
    };
    for (size_t i = 0; i < SP_COUNT(rows) * 4; i++) {
        sp_tool_choice choice = i % 4;
        begin(rows[i / 4].vendor, 0, "model");
        offer_tools(NULL);
        chat.setup.tool_choice = choice;
        chat.setup.tool_name = "g";
        request();
        assert_sent(rows[i / 4].pointer, rows[i / 4].choices[choice]);
        add_part(add_message(SP_ROLE_ASSISTANT), SP_PART_CALL, "{}");
        answer_calls("ok");
        request();
        assert_sent(rows[i / 4].pointer, rows[i / 4].choices[choice == SP_CHOICE_NONE]);
    }
}

TEST(each_vendor_is_asked_to_think_in_its_own_way)
{
    const struct {
        const char *vendor, *model, *pointer, *off, *high;
    } rows[] = {
        {"openai", "m", "/reasoning", "{'effort':'none'}", "{'effort':'high','summary':'auto'}"},
        {"groq", "m", "/reasoning_effort", "'none'", "'high'"},
        {"glm", "m", "/thinking/type", "'disabled'", "'enabled'"},
        {"openrouter", "m", "/reasoning/effort", "'none'", "'high'"},
        {"llama.cpp", "m", "/chat_template_kwargs/enable_thinking", "false", "true"},
        {"anthropic", "claude-sonnet-4-20250514", "/thinking", "{'type':'disabled'}",
         "{'type':'enabled','budget_tokens':16000}"},
        {"anthropic", "claude-opus-4-7", "/thinking/type", "'disabled'", "'adaptive'"},
        {"anthropic", "claude-opus-5", "/output_config/effort", NULL, "'high'"},
        {"google", "gemini-2.5-flash", "/generationConfig/thinkingConfig/thinkingBudget", "0",
         "16000"},
        {"google", "gemini-2.5-pro", "/generationConfig/thinkingConfig/thinkingBudget", "128",
         "16000"},
        {"google", "gemini-flash-latest", "/generationConfig/thinkingConfig/thinkingLevel",
         "'MINIMAL'", "'HIGH'"},
    };
    for (size_t i = 0; i < SP_COUNT(rows); i++) {
        const sp_thinking levels[] = {SP_THINKING_UNSET, SP_THINKING_OFF, SP_THINKING_HIGH};
        const char *sent[] = {NULL, rows[i].off, rows[i].high};
        for (size_t j = 0; j < SP_COUNT(levels); j++) {
            begin(rows[i].vendor, 0, rows[i].model);
            chat.setup.thinking = levels[j];
            request();
            assert_sent(rows[i].pointer, sent[j]);
        }
    }
}

TEST(a_model_is_sent_no_level_or_temperature_that_it_refuses)
{
    begin("openai", 0, "model");
    chat.setup.thinking = SP_THINKING_OFF;
    chat.setup.has_temperature = true;
    chat.setup.temperature = 1.5;
    chat.setup.facts = (sp_model_facts){
        true, true, .refused_levels = 1 << SP_THINKING_OFF | 1 << SP_THINKING_MINIMAL};
    request();
    assert_sent("/reasoning/effort", "'low'");
    assert_sent("/temperature", NULL);
    chat.setup.facts.reasons = false;
    move_to("openai", 0, "model");
    assert_lacks(request(), "reasoning");
    assert_sent("/temperature", "1.5");
    move_to("anthropic", 0, "claude-3-5-haiku");
    request();
    assert_sent("/temperature", "1");
    assert_sent("/max_tokens", "4096");
}

TEST(thinking_yields_to_a_forced_choice_and_fits_the_limit)
{
    const char *vendors[] = {"anthropic", "deepseek"};
    for (size_t i = 0; i < SP_COUNT(vendors); i++) {
        begin(vendors[i], 0, "model");
        offer_tools(NULL);
        chat.setup.thinking = SP_THINKING_HIGH;
        chat.setup.tool_choice = SP_CHOICE_REQUIRED;
        request();
        assert_sent("/thinking/type", "'disabled'");
    }
    const int64_t limits[] = {1024, 1025, 4000};
    const char *budgets[] = {NULL, "1024", "2000"};
    for (size_t i = 0; i < SP_COUNT(limits); i++) {
        begin("anthropic", 0, "claude-haiku-4-5");
        chat.setup.thinking = SP_THINKING_HIGH;
        chat.setup.max_tokens = limits[i];
        request();
        assert_sent("/thinking/budget_tokens", budgets[i]);
    }
}

TEST(the_last_cache_marker_moves_with_the_conversation)
{
    begin("anthropic", 0, "model");
    offer_tools(NULL);
    chat.setup.system = "Be brief.";
    request();
    assert_sent("/tools/1/cache_control", "{'type':'ephemeral'}");
    assert_sent("/system/0/cache_control", "{'type':'ephemeral'}");
    assert_sent("/messages/0/content/0/cache_control", "{'type':'ephemeral'}");
    receive(BLOCK(0, "'type':'tool_use','id':'a','name':'f'"), MESSAGE_STOP);
    answer_calls("ok");
    request();
    assert_sent("/messages/0/content/0/cache_control", NULL);
    assert_sent("/messages/2/content/0/cache_control", "{'type':'ephemeral'}");
    move_to("openrouter", 0, "anthropic/claude-haiku-4.5");
    request();
    assert_sent("/cache_control", "{'type':'ephemeral'}");
    chat.setup.no_caching = true;
    move_to("anthropic", 0, "model");
    assert_lacks(request(), "cache_control");
}

TEST(an_output_schema_uses_the_vendors_mode_or_else_the_system_prompt)
{
    const struct {
        const char *vendor, *model;
        bool with_tools, instructed;
        const char *pointer, *value;
    } rows[] = {
        {"openai", "m", true, false, "/text/format/schema", CLOSED_SCHEMA},
        {"azure", "m", true, false, "/response_format/json_schema/strict", "true"},
        {"llama.cpp", "m", false, true, "/response_format/json_schema/schema", CLOSED_SCHEMA},
        {"llama.cpp", "m", true, true, "/response_format", NULL},
        {"deepseek", "m", false, true, "/response_format", "{'type':'json_object'}"},
        {"anthropic", "claude-haiku-4-5", true, false, "/output_config/format/schema",
         CLOSED_SCHEMA},
        {"anthropic", "claude-3-7-sonnet", false, true, "/output_config", NULL},
        {"google", "gemini-3-pro", true, false, "/generationConfig/responseJsonSchema/required",
         "['n']"},
        {"google", "gemini-2.5-pro", true, true, "/generationConfig", "{}"},
    };
    for (size_t i = 0; i < SP_COUNT(rows); i++) {
        begin(rows[i].vendor, 0, rows[i].model);
        if (rows[i].with_tools)
            offer_tools(NULL);
        chat.setup.output_schema = parse(json(CLOSED_SCHEMA));
        assert_int_equal(strstr(request(), "JSON Schema:{") != NULL, rows[i].instructed);
        assert_sent(rows[i].pointer, rows[i].value);
    }
}

TEST(a_schema_that_a_mode_cannot_take_is_loosened_or_only_described)
{
    begin("openai", 0, "model");
    chat.setup.output_schema =
        parse(json("{'type':'object','properties':{'n':{'type':'integer','minimum':1}}}"));
    request();
    assert_sent("/text/format/strict", "false");
    move_to("anthropic", 0, "claude-haiku-4-5");
    assert_contains(request(), "minimum");
    assert_sent("/output_config/format/schema",
                "{'type':'object','properties':{'n':{'type':'integer'}},"
                "'additionalProperties':false}");

    chat.setup.output_schema = parse(json("{'type':'array','items':{'$ref':'#'}}"));
    move_to("anthropic", 0, "claude-haiku-4-5");
    assert_lacks(request(), "json_schema");
    move_to("openai", 0, "model");
    assert_lacks(request(), "json_schema");
    assert_contains(request(), "$ref");
}

TEST(a_schema_is_strict_only_if_it_requires_just_its_properties)
{
    static const char *const rows[][2] = {{"\"b\",\"a\"", "true"},
                                          {"\"a\"", "false"},
                                          {"\"a\",\"a\"", "false"},
                                          {"\"a\",\"c\"", "false"},
                                          {"\"a\",\"b\",\"c\"", "false"}};
    for (size_t i = 0; i < SP_COUNT(rows); i++) {
        begin("openai", 0, "model");
        chat.setup.output_schema =
            parse(json("{'type':'object','additionalProperties':false,'required':[%s],"
                       "'properties':{'a':{'type':'string'},'b':{'type':'string'}}}",
                       rows[i][0]));
        request();
        assert_sent("/text/format/strict", rows[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(a_schema_is_strict_only_if_it_requires_just_its_properties),
        RIG_TEST(a_base_url_works_in_each_form_that_people_write),
        RIG_TEST(a_key_goes_in_the_header_that_its_vendor_reads),
        RIG_TEST(the_limit_on_output_has_the_name_that_the_endpoint_takes),
        RIG_TEST(a_plain_chat_request_has_nothing_that_a_server_might_not_know),
        RIG_TEST(tools_are_never_strict_and_have_a_plain_object_at_the_root),
        RIG_TEST(gemini_gets_a_reduced_schema),
        RIG_TEST(a_forced_choice_holds_only_on_the_first_step_and_none_on_all),
        RIG_TEST(each_vendor_is_asked_to_think_in_its_own_way),
        RIG_TEST(a_model_is_sent_no_level_or_temperature_that_it_refuses),
        RIG_TEST(thinking_yields_to_a_forced_choice_and_fits_the_limit),
        RIG_TEST(the_last_cache_marker_moves_with_the_conversation),
        RIG_TEST(an_output_schema_uses_the_vendors_mode_or_else_the_system_prompt),
        RIG_TEST(a_schema_that_a_mode_cannot_take_is_loosened_or_only_described),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
