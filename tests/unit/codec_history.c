/* What goes back to a provider of a history, also of one that another provider wrote. */
#include "base/message_json.h"
#include "codec_rig.h"

#define SIGNED_THINKING                                                                            \
    BLOCK(0, "'type':'thinking'"), BLOCK_DELTA(0, "'type':'thinking_delta','thinking':'Hm'"),      \
        BLOCK_DELTA(0, "'type':'signature_delta','signature':'SECRET'")
#define ENCRYPTED ITEM("done", "'type':'reasoning','id':'rs','encrypted_content':'SECRET'")

static sp_part *add_call(const char *id, const char *name, const char *arguments)
{
    sp_part *call = add_part(add_message(SP_ROLE_ASSISTANT), SP_PART_CALL, arguments);
    sp_buf_add(&call->id, id);
    sp_buf_add(&call->name, name);
    return call;
}

static void receive_signed_call(void)
{
    switch (chat.setup.target.protocol) {
    case SP_PROTOCOL_ANTHROPIC:
        receive(SIGNED_THINKING, BLOCK(1, "'type':'redacted_thinking','data':'SECRET2'"),
                BLOCK(2, "'type':'tool_use','id':'a','name':'f'"), MESSAGE_STOP);
        break;
    case SP_PROTOCOL_GEMINI:
        receive(PARTS("{'text':'Hm','thought':true}"),
                PARTS("{'functionCall':{'id':'a','name':'f'},'thoughtSignature':'SECRET'},"
                      "{'functionCall':{'id':'b','name':'f'}}"),
                FINISHED("STOP"));
        break;
    case SP_PROTOCOL_OPENAI_RESPONSES:
        receive(ENCRYPTED,
                ITEM("done", "'type':'function_call','id':'fc','call_id':'a','name':'f'"),
                COMPLETED);
        break;
    default:
        receive(DELTA("'reasoning_details':[{'type':'reasoning.text','text':'H','signature':''}]"),
                DELTA("'reasoning_details':[{'type':'reasoning.text','text':'m'}]"),
                DELTA("'reasoning_details':[{'type':'reasoning.text','signature':'SECRET'},"
                      "{'type':'reasoning.encrypted','data':'SECRET2'}]"),
                FRAGMENT("'id':'a','extra_content':{'google':{'thought_signature':'SECRET3'}},",
                         "'name':'f'"),
                "[DONE]");
    }
    answer_calls("ok");
}

TEST(anthropic_gets_its_thinking_back_intact_and_in_order)
{
    begin("anthropic", 0, "claude-haiku-4-5");
    chat.setup.thinking = SP_THINKING_LOW;
    receive_signed_call();
    request();
    assert_sent("/messages/1/content", "[{'type':'thinking','thinking':'Hm','signature':'SECRET'},"
                                       "{'type':'redacted_thinking','data':'SECRET2'},"
                                       "{'type':'tool_use','id':'a','name':'f','input':{}}]");
    assert_sent("/thinking/type", "'enabled'");
}

TEST(gemini_gets_each_signature_on_its_own_part_and_all_results_in_one_turn)
{
    begin("google", 0, "gemini-3-pro");
    receive_signed_call();
    request();
    assert_sent("/contents/1",
                "{'role':'model','parts':["
                "{'functionCall':{'id':'a','name':'f','args':{}},'thoughtSignature':'SECRET'},"
                "{'functionCall':{'id':'b','name':'f','args':{}}}]}");
    assert_sent("/contents/2",
                "{'role':'user','parts':["
                "{'functionResponse':{'id':'a','name':'f','response':{'output':'ok'}}},"
                "{'functionResponse':{'id':'b','name':'f','response':{'output':'ok'}}}]}");
    receive(PARTS("{'text':'Done'}"), PARTS("{'text':'','thoughtSignature':'T'}"),
            FINISHED("STOP"));
    request();
    assert_sent("/contents/3/parts", "[{'text':'Done','thoughtSignature':'T'}]");
}

TEST(responses_reasoning_goes_back_only_with_its_encrypted_content)
{
    begin("openai", 0, "model");
    receive_signed_call();
    request();
    assert_sent("/store", "false");
    assert_sent("/include", "['reasoning.encrypted_content']");
    assert_sent("/input/1",
                "{'type':'reasoning','id':'rs','summary':[],'encrypted_content':'SECRET'}");
    assert_sent("/input/2/id", "'fc'");
    assert_sent("/input/3", "{'type':'function_call_output','call_id':'a','output':'ok'}");

    receive(
        ITEM("done", "'type':'reasoning','id':'rs_bare','summary':[{'text':'Hm'}]"),
        ITEM("done", "'type':'message','id':'m','phase':'final_answer','content':[{'text':'x'}]"),
        COMPLETED);
    assert_lacks(request(), "rs_bare");
    assert_sent("/input/4",
                "{'type':'message','role':'assistant','phase':'final_answer','content':'x'}");
}

TEST(chat_signatures_go_back_with_their_text_joined)
{
    begin("openrouter", 0, "model");
    receive_signed_call();
    request();
    assert_sent("/messages/1/reasoning_details",
                "[{'type':'reasoning.text','text':'Hm','signature':'SECRET'},"
                "{'type':'reasoning.encrypted','data':'SECRET2'}]");
    assert_sent("/messages/1/tool_calls/0/extra_content/google/thought_signature", "'SECRET3'");
}

TEST(chat_reasoning_goes_back_in_the_field_that_it_came_in)
{
    begin("mistral", 0, "model");
    receive(DELTA("'content':[{'type':'thinking','thinking':[{'type':'text','text':'Hm'}]}]"),
            DELTA("'content':'x'"), "[DONE]");
    assert_lacks(request(), "reasoning");
    assert_sent("/messages/1/content",
                "[{'type':'thinking','thinking':[{'type':'text','text':'Hm'}]},"
                "{'type':'text','text':'x'}]");
    prompt("More");
    move_to("deepseek", 0, "model");
    receive(DELTA("'reasoning_content':'Well'"), FRAGMENT("'id':'a',", "'name':'f'"), "[DONE]");
    request();
    assert_sent("/messages/1", "{'role':'assistant','content':'x','reasoning_content':''}");
    assert_sent("/messages/3/reasoning_content", "'Well'");
}

TEST(signatures_and_reasoning_reach_no_other_protocol_model_or_account)
{
    for (sp_protocol from = 1; from <= SP_PROTOCOL_GEMINI; from++) {
        begin("openai-compatible", from, "model");
        receive_signed_call();
        for (sp_protocol to = 1; to <= SP_PROTOCOL_GEMINI; to++) {
            move_to("openai-compatible", to, to == from ? "other" : "model");
            assert_lacks(request(), "SECRET");
            assert_lacks(request(), "Hm");
        }
        move_to("openai-compatible", from, "model");
        chat.setup.target.account = "second";
        assert_lacks(request(), "SECRET");
        move_to("openai-compatible", from, "model");
        assert_contains(request(), "SECRET");
    }
}

TEST(a_tool_turn_that_another_model_began_is_still_accepted)
{
    begin("anthropic", 0, "claude-haiku-4-5");
    chat.setup.thinking = SP_THINKING_LOW;
    add_call("functions.f:0", "f", "{}");
    answer_calls("ok");
    assert_lacks(request(), "functions.f:0");
    assert_sent("/thinking/type", "'disabled'");
    assert_string_equal(
        canonical(sp_json_pointer(chat.request, "/messages/1/content/0/id")),
        canonical(sp_json_pointer(chat.request, "/messages/2/content/0/tool_use_id")));
    receive(BLOCK(0, "'type':'text','text':'Done'"), MESSAGE_STOP);
    prompt("More");
    request();
    assert_sent("/thinking/type", "'enabled'");

    move_to("google", 0, "gemini-3-pro");
    request();
    assert_sent("/contents/1/parts/0/thoughtSignature", "'skip_thought_signature_validator'");
}

TEST(mistral_gets_nine_character_ids_and_no_user_message_after_a_result)
{
    begin("mistral", 0, "model");
    add_call("toolu_01abcdefghij", "f", "{}");
    answer_calls("ok");
    prompt("Stop");
    request();
    const char *id = sp_json_string(sp_json_pointer(chat.request, "/messages/1/tool_calls/0/id"));
    assert_int_equal(strlen(id), 9);
    assert_null(strpbrk(id, "_-"));
    assert_sent("/messages/2/tool_call_id", format("'%s'", id));
    assert_sent("/messages/3/role", "'assistant'");
    assert_sent("/stream_options", NULL);
}

TEST(reasoning_that_was_cut_off_is_not_sent_back)
{
    begin("anthropic", 0, "model");
    receive(BLOCK(0, "'type':'text','text':'x'"), BLOCK(1, "'type':'thinking','thinking':'Hm'"));
    assert_lacks(request(), "Hm");
    begin("anthropic", 0, "model");
    receive(SIGNED_THINKING);
    assert_lacks(request(), "assistant");
    begin("openai", 0, "model");
    receive(ITEM("done", "'type':'message','content':[{'text':'x'}]"), ENCRYPTED);
    assert_lacks(request(), "SECRET");
    begin("deepseek", 0, "model");
    receive(DELTA("'reasoning_content':'Hm'"));
    assert_lacks(request(), "assistant");
}

TEST(anthropic_gets_no_empty_block_or_message_and_results_come_first)
{
    begin("anthropic", 0, "model");
    chat.setup.no_caching = true;
    add_part(add_message(SP_ROLE_ASSISTANT), SP_PART_TEXT, " \n");
    prompt("");
    add_call("a", "f", "{}");
    add_part(chat.history.items[chat.history.count - 1], SP_PART_TEXT, "");
    answer_calls("")->parts[0].failed = true;
    prompt("Stop");
    request();
    assert_sent(
        "/messages",
        "[{'role':'user','content':[{'type':'text','text':'Hi'},"
        "{'type':'text','text':'(empty message)'}]},"
        "{'role':'assistant','content':[{'type':'tool_use','id':'a','name':'f','input':{}}]},"
        "{'role':'user','content':[{'type':'tool_result','tool_use_id':'a','is_error':true,"
        "'content':'(no output)'},{'type':'text','text':'Stop'}]}]");
}

TEST(a_broken_call_and_binary_output_leave_every_request_valid)
{
    for (sp_protocol protocol = 1; protocol <= SP_PROTOCOL_GEMINI; protocol++) {
        begin("openai-compatible", protocol, "model");
        add_call("a", "no such.tool", "{\"broken")->failed = true;
        sp_buf_append(&answer_calls("")->parts[0].text, "a\0b\xed\xa0\xbd", 6);
        encode();
        sp_json *body;
        assert_null(sp_json_parse_lenient(chat.body, &body));
        sp_json_free(body);
        assert_lacks(chat.body.data, "broken");
        assert_contains(chat.body.data, "\"no_such_tool\"");
        assert_contains(chat.body.data, "\"a\\u0000b\uFFFD\uFFFD\uFFFD\"");
    }
}

static void begin_with_images(const char *vendor)
{
    begin(vendor, 0, "model");
    chat.setup.no_caching = true;
    assert_null(sp_message_add_image(chat.history.items[0], "image/png", sp_text_of("AAAA")));
    add_call("a", "f", "{}");
    assert_null(sp_message_add_image(answer_calls("ok"), "image/jpeg", sp_text_of("BBBB")));
    request();
}

TEST(images_travel_in_prompts_and_results)
{
    begin_with_images("xai");
    assert_sent("/messages/0/content/1/image_url/url", "'data:image/png;base64,AAAA'");
    assert_sent("/messages/2/content", "'ok'");
    assert_sent("/messages/3/content/1/image_url/url", "'data:image/jpeg;base64,BBBB'");
    begin_with_images("openai");
    assert_sent("/input/0/content/1/image_url", "'data:image/png;base64,AAAA'");
    assert_sent("/input/2/output/1/image_url", "'data:image/jpeg;base64,BBBB'");
    begin_with_images("anthropic");
    assert_sent("/messages/0/content/1/source/data", "'AAAA'");
    assert_sent(
        "/messages/2/content/0/content/1",
        "{'type':'image','source':{'type':'base64','media_type':'image/jpeg','data':'BBBB'}}");
    begin_with_images("google");
    assert_sent("/contents/0/parts/1/inlineData", "{'mimeType':'image/png','data':'AAAA'}");
    assert_sent("/contents/3/parts/1/inlineData/data", "'BBBB'");
}

TEST(a_model_that_cannot_see_is_told_that_an_image_was_left_out)
{
    begin_with_images("deepseek");
    assert_lacks(chat.body.data, "image_url");
    chat.setup.facts.known = true;
    for (sp_protocol protocol = 1; protocol <= SP_PROTOCOL_GEMINI; protocol++) {
        move_to("openai-compatible", protocol, "model");
        assert_lacks(request(), "AAAA");
        assert_lacks(request(), "BBBB");
        assert_contains(request(), "cannot see images");
    }
}

TEST(a_body_built_step_by_step_equals_a_fresh_one_and_rereads_no_message)
{
    for (sp_protocol protocol = 1; protocol <= SP_PROTOCOL_GEMINI; protocol++) {
        begin("openai-compatible", protocol, "model");
        for (int step = 0; step < 3; step++)
            receive_signed_call();
        const char *stepwise = format("%s", request());
        chat.history.items[0]->parts[0].text.data[0] = 'X';
        assert_string_equal(request(), stepwise);
        chat.history.items[0]->parts[0].text.data[0] = 'H';
        move_to("openai-compatible", protocol, "model");
        assert_string_equal(request(), stepwise);
    }
}

TEST(the_host_sees_the_images_of_a_prompt_wherever_they_stand_in_it)
{
    sp_message *message = sp_message_new(SP_ROLE_USER);
    sp_buf out = {0};
    sp_buf_add(&sp_message_add(message, SP_PART_TEXT)->text, "This");
    assert_null(sp_message_add_image(message, "image/png", sp_text_of("AAAA")));
    sp_buf_add(&sp_message_add(message, SP_PART_TEXT)->text, " or that?");
    assert_null(sp_message_add_image(message, "image/gif", sp_text_of("BBBB")));
    sp_put_history(&out, NULL, &(sp_history){&message, 1});
    const char *written = format("%s", out.data);
    sp_buf_free(&out);
    sp_message_free(message);
    assert_string_equal(written, json("[{'role':'user','content':'This or that?','images':["
                                      "{'mediaType':'image/png','data':'AAAA'},"
                                      "{'mediaType':'image/gif','data':'BBBB'}]}]"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(anthropic_gets_its_thinking_back_intact_and_in_order),
        RIG_TEST(gemini_gets_each_signature_on_its_own_part_and_all_results_in_one_turn),
        RIG_TEST(responses_reasoning_goes_back_only_with_its_encrypted_content),
        RIG_TEST(chat_signatures_go_back_with_their_text_joined),
        RIG_TEST(chat_reasoning_goes_back_in_the_field_that_it_came_in),
        RIG_TEST(signatures_and_reasoning_reach_no_other_protocol_model_or_account),
        RIG_TEST(a_tool_turn_that_another_model_began_is_still_accepted),
        RIG_TEST(mistral_gets_nine_character_ids_and_no_user_message_after_a_result),
        RIG_TEST(reasoning_that_was_cut_off_is_not_sent_back),
        RIG_TEST(anthropic_gets_no_empty_block_or_message_and_results_come_first),
        RIG_TEST(a_broken_call_and_binary_output_leave_every_request_valid),
        RIG_TEST(images_travel_in_prompts_and_results),
        RIG_TEST(a_model_that_cannot_see_is_told_that_an_image_was_left_out),
        RIG_TEST(a_body_built_step_by_step_equals_a_fresh_one_and_rereads_no_message),
        cmocka_unit_test(the_host_sees_the_images_of_a_prompt_wherever_they_stand_in_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
