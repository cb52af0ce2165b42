/* optimize_prompt and generate_image, against servers that check what the published APIs do. */
#include "api/asking.h"
#include "support/pixel.h"
#include "support/scene.h"

#define OPENAI_IMAGE                                                                               \
    json("{'created':1,'data':[{'b64_json':'" PIXEL_BASE64 "'}],"                                  \
         "'usage':{'input_tokens':100,'output_tokens':1000,'total_tokens':1100}}")
#define PAINT json("{'prompt':'A dot','path':'art/dot.png'}")
#define OPTIMIZE json("{'prompt':'fix it','goal':'a coding agent'}")

static bool has_bytes(const server_request *request, const void *bytes, size_t length)
{
    return memmem(request->body, request->length, bytes, length);
}

static bool has_text(const server_request *request, const char *text)
{
    return has_bytes(request, text, strlen(text));
}

static const char *check_images_api(const server_request *request)
{
    const char *type = server_header(request, "content-type");
    const char *form = "multipart/form-data; boundary=";
    if (strcmp(server_header(request, "authorization"), "Bearer image-key-123") != 0)
        return "wrong key";
    if (has_text(request, "gpt-image") ? has_text(request, "response_format")
                                       : has_text(request, "output_format"))
        return "unknown parameter";
    if (strcmp(request->path, "/v1/images/generations") == 0)
        return strcmp(type, "application/json") == 0 && json_at(request->body, "prompt")
                   ? NULL
                   : "no prompt";
    if (strcmp(request->path, "/v1/images/edits") != 0 || strncmp(type, form, strlen(form)) != 0)
        return "no such endpoint";
    return has_text(request, format("\r\n--%s--\r\n", type + strlen(form))) ? NULL : "no end";
}

static test_server *image_server(scene *s, const char *protocol, const char *model)
{
    test_server *server = server_start();
    scene_set(s,
              "{'tools':['generate_image','optimize_prompt'],'consentMode':'edit-enabled',"
              "'apiKey':'text-key-123','headers':{'X-Own':'1'},"
              "'toolSettings':{'generate_image':{'model':'%s','providerAccount':'art'}},"
              "'providers':{'art':{'protocol':'%s','baseUrl':'%s','credential':{'kind':'api_key',"
              "'keyValue':'image-key-123'}}}}",
              model, protocol, model_url(server));
    return server;
}

static void assert_is_pixel(scene *s, const char *name)
{
    size_t length = 0;
    const char *saved = read_bytes(format("%s/%s", s->workspace, name), &length);
    assert_int_equal(length, sizeof pixel);
    assert_memory_equal(saved, pixel, sizeof pixel);
}

SCENE(a_prompt_is_rewritten_apart_from_the_conversation_and_charged_to_the_run)
{
    const char *streamed = "";
    const char *ends = "[]";
    scene_set(s, "{'tools':['advanced'],'systemPrompt':'OWN','toolChoice':'required',"
                 "'models':{'scripted':{'cost':{'input':1000,'output':2000}}}}");
    seepient_options_on(s->options, SEEPIENT_EVENT_TEXT, note_text, (void *)&streamed, NULL);
    seepient_options_on(s->options, SEEPIENT_EVENT_MODEL_END, note_event, (void *)&ends, NULL);
    model_calls(s->model, "optimize_prompt", OPTIMIZE);
    model_answers(s->model, .text = "Fix the test.", .prompt_tokens = 80, .completion_tokens = 40);
    model_says(s->model, "Done.");
    assert_int_equal(scene_ask(s), SEEPIENT_OK);
    assert_string_equal(scene_output(s), "Fix the test.");
    assert_string_equal(streamed, "Done.");
    assert_string_equal(scene_result(s, "usage.totalTokens"), "150");
    assert_float_equal(strtod(scene_result(s, "usage.cost"), NULL), 0.2, 1e-6);
    assert_at(ends, "1.usage.promptTokens", "80");
    assert_contains(model_sent(s->model, 1, "messages.0.content"), "You edit prompts");
    assert_string_equal(model_sent(s->model, 1, "messages.1.content"),
                        "It is for: a coding agent\n\nThe prompt:\nfix it");
    assert_null(model_sent(s->model, 1, "messages.2"));
    assert_null(model_sent(s->model, 1, "tools"));
    assert_string_equal(json_at(scene_audit(s), "0.operation"), "model");
}

static void be_the_model(seepient_event *request, void *count)
{
    const char *answers[] = {
        json("{'toolCalls':[{'name':'optimize_prompt','arguments':%s}]}", OPTIMIZE),
        json("{'text':'Better.'}"), json("{'text':'Done.'}")};
    seepient_event_answer_json(request, answers[(*(int *)count)++], NULL);
}

TEST(the_host_can_be_the_model_that_rewrites)
{
    int count = 0;
    seepient_options *options = options_of("'provider':'host','tools':['optimize_prompt']");
    seepient_options_on(options, SEEPIENT_REQUEST_MODEL, be_the_model, &count, NULL);
    assert_at(ask(options), "toolCalls.0.result", "Better.");
}

SCENE(a_model_tool_that_was_not_listed_needs_consent)
{
    assert_false(scene_call(s, "optimize_prompt", OPTIMIZE));
    assert_contains(scene_output(s), "Denied");
    scene_approve(s);
    s->denies = true;
    assert_false(scene_call(s, "optimize_prompt", OPTIMIZE));
    assert_contains(s->approval_text, "ask the run's own model\n  prompt It is for");
}

SCENE(a_rewrite_that_is_not_whole_fails_the_call)
{
    scene_set(s, "{'tools':['optimize_prompt']}");
    model_answers(s->model,
                  .calls = {{"optimize_prompt", OPTIMIZE}, {"optimize_prompt", OPTIMIZE}});
    model_answers(s->model, .text = "Fix the", .finish = "length");
    model_fails(s->model, 500, "Down for now");
    model_says(s->model, "Done.");
    assert_int_equal(scene_ask(s), SEEPIENT_OK);
    assert_contains(scene_output(s), "cut off");
    assert_contains(scene_result(s, "toolCalls.1.result"), "Down for now");
    assert_lacks(scene_result(s, "toolCalls"), json("'success':true"));
}

SCENE(a_spent_budget_stops_the_next_question_and_the_run)
{
    scene_set(s, "{'tools':['optimize_prompt'],'budget':{'tokens':100}}");
    model_answers(s->model,
                  .calls = {{"optimize_prompt", OPTIMIZE}, {"optimize_prompt", OPTIMIZE}});
    model_answers(s->model, .text = "Better.", .prompt_tokens = 90, .completion_tokens = 1);
    assert_int_equal(scene_ask(s), SEEPIENT_BUDGET_EXCEEDED);
    assert_string_equal(scene_output(s), "Better.");
    assert_contains(scene_result(s, "toolCalls.1.result"), "budget.tokens");
    assert_int_equal(server_count(s->model, SERVER_REQUESTS), 2);
}

SCENE(an_abort_closes_the_connection_of_either)
{
    test_server *images = image_server(s, "openai-chat", "gpt-image-1");
    model_calls(s->model, "optimize_prompt", OPTIMIZE);
    model_answers(s->model, .text = "Half", .send.stall = SERVER_HOLD);
    scene_start(s);
    server_wait(s->model, SERVER_REQUESTS, 2);
    seepient_run_abort(s->run);
    assert_int_equal(scene_finish(s), SEEPIENT_ABORTED);
    server_wait(s->model, SERVER_HANGUPS, 1);

    model_calls(s->model, "generate_image", PAINT);
    server_replies(images, .body = OPENAI_IMAGE, .send.stall = SERVER_HOLD_FIRST);
    scene_start(s);
    server_wait(images, SERVER_REQUESTS, 1);
    seepient_run_abort(s->run);
    assert_int_equal(scene_finish(s), SEEPIENT_ABORTED);
    server_wait(images, SERVER_HANGUPS, 1);
    assert_contains(scene_audit_states(s), "generate_image:aborted");
    assert_null(read_text(s->workspace, "art/dot.png"));
    server_stop(images);
}

SCENE(an_image_is_generated_and_saved_by_a_commit)
{
    test_server *images = image_server(s, "openai-responses", "gpt-image-1");
    scene_set(s, "{'budget':{'cost':5},'models':{'scripted':{'cost':{'input':0,'output':0}}}}");
    assert_false(scene_call(s, "generate_image", PAINT));
    assert_contains(scene_output(s), "price of gpt-image-1 is not known");

    scene_set(s, "{'models':{'scripted':{'cost':{'input':0,'output':0}},"
                 "'gpt-image-1':{'cost':{'input':0,'output':40}}}}");
    server_replies(images, .body = OPENAI_IMAGE, .check = check_images_api);
    assert_true(scene_call(s, "generate_image",
                           json("{'prompt':'A dot','path':'dot.png','size':'1536x1024'}")));
    assert_is_pixel(s, "dot.png");
    assert_string_equal(server_request_at(images, 0)->body,
                        json("{'model':'gpt-image-1','prompt':'A dot','size':'1536x1024',"
                             "'output_format':'png'}"));
    assert_null(server_header(server_request_at(images, 0), "x-own"));
    assert_string_equal(scene_result(s, "usage.totalTokens"), "1130");
    assert_float_equal(strtod(scene_result(s, "usage.cost"), NULL), 0.04, 1e-6);
    assert_contains(scene_audit(s), "commit-files");
    server_stop(images);
}

SCENE(the_account_of_the_run_serves_unless_another_is_named)
{
    scene_set(s, "{'apiKey':'image-key-123','consentMode':'edit-enabled',"
                 "'toolSettings':{'generate_image':{'model':'dall-e-3'}}}");
    model_calls(s->model, "generate_image", json("{'prompt':'A dot','path':'dot.JPG'}"));
    server_replies(s->model, .body = OPENAI_IMAGE, .check = check_images_api);
    model_says(s->model, "Done.");
    assert_int_equal(scene_ask(s), SEEPIENT_OK);
    assert_string_equal(model_sent(s->model, 1, "response_format"), "b64_json");
    assert_contains(scene_output(s), "Saved dot.JPG.png: image/png");
    assert_is_pixel(s, "dot.JPG.png");
}

SCENE(an_edit_uploads_images_that_the_gate_let_it_read)
{
    test_server *images = image_server(s, "openai-chat", "gpt-image-1");
    const char *edit = "{'prompt':'Red','path':'out.png','images':[%s],'mask':'%s'}";
    const char *outside = format("%s/far.png", temp_dir());
    write_bytes(format("%s/in.png", s->workspace), pixel, sizeof pixel);
    write_bytes(outside, pixel, sizeof pixel);
    write_text(s->workspace, "notes.png", "Not for upload");
    assert_false(scene_call(s, "generate_image", json(edit, "\"notes.png\"", "")));
    assert_contains(scene_output(s), "notes.png is not a PNG");
    assert_false(scene_call(s, "generate_image", json(edit, json("'%s'", outside), "")));
    assert_contains(scene_output(s), "outside the workspace");
    assert_false(scene_call(s, "generate_image", json(edit, "", "in.png")));
    assert_false(scene_call(s, "generate_image", json("{'prompt':'A','path':'a.txt'}")));

    const char *lists[][2] = {{"'in.png'", "image"}, {"'in.png','in.png'", "image[]"}};
    for (size_t i = 0; i < COUNT(lists); i++) {
        server_replies(images, .body = OPENAI_IMAGE, .check = check_images_api);
        assert_true(scene_call(s, "generate_image", json(edit, quoted(lists[i][0]), "in.png")));
        const server_request *sent = server_request_at(images, -1);
        assert_true(has_text(sent, "name=\"prompt\"\r\n\r\nRed\r\n"));
        assert_true(has_text(sent, format("name=\"%s\"; filename=\"0.png\"\r\n"
                                          "Content-Type: image/png\r\n\r\n\x89PNG",
                                          lists[i][1])));
        assert_true(has_text(sent, "name=\"mask\""));
        assert_true(has_bytes(sent, pixel, sizeof pixel));
    }
    assert_is_pixel(s, "out.png");
    server_stop(images);
}

SCENE(gemini_edits_an_image_or_says_why_not)
{
    test_server *images = image_server(s, "gemini", "gemini-2.5-flash-image");
    write_bytes(format("%s/in.png", s->workspace), pixel, sizeof pixel);
    server_replies(images,
                   .body = json("{'candidates':[{'content':{'parts':[{'text':'Here'},"
                                "{'inlineData':{'mimeType':'image/png','data':'" PIXEL_BASE64
                                "'}}]},'finishReason':'STOP'}],'usageMetadata':"
                                "{'promptTokenCount':10,'candidatesTokenCount':1290}}"));
    assert_true(scene_call(s, "generate_image",
                           json("{'prompt':'Red','path':'out.png',"
                                "'images':['in.png'],'size':'1792x1024'}")));
    assert_is_pixel(s, "out.png");
    const server_request *sent = server_request_at(images, 0);
    assert_string_equal(sent->path, "/v1/models/gemini-2.5-flash-image:generateContent");
    assert_string_equal(server_header(sent, "x-goog-api-key"), "image-key-123");
    assert_at(sent->body, "contents.0.parts.1.inlineData.data", PIXEL_BASE64);
    assert_at(sent->body, "generationConfig.imageConfig.aspectRatio", "16:9");
    assert_string_equal(scene_result(s, "usage.totalTokens"), "1330");

    server_replies(images, .body = json("{'candidates':[{'finishReason':'IMAGE_SAFETY'}]}"));
    assert_false(scene_call(s, "generate_image", PAINT));
    assert_contains(scene_output(s), "no image: IMAGE_SAFETY");
    server_stop(images);
}

SCENE(a_bad_answer_is_not_saved_and_not_asked_for_again)
{
    test_server *images = image_server(s, "openai-chat", "gpt-image-1");
    scene_set(s, "{'retry':{'maxAttempts':3}}");
    const struct {
        server_reply reply;
        const char *told;
    } cases[] = {
        {{.status = 500, .body = json("{'error':{'message':'Oops image-key-123'}}")}, "Oops"},
        {{.body = "<html>"}, "not the API's"},
        {{.body = json("{'data':[{'url':'a.png'}]}")}, "not followed"},
        {{.body = json("{'data':[{'b64_json':'IyEvYmluL3No'}]}")}, "not a whole image"},
        {{.body = json("{'data':[{'b64_json':'%.60s'}]}", PIXEL_BASE64)}, "not a whole image"},
        {{.body = OPENAI_IMAGE, .send = {.stall = SERVER_CUT, .stall_at = 9}}, "127.0.0.1"}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        server_queue(images, cases[i].reply);
        assert_false(scene_call(s, "generate_image", PAINT));
        assert_contains(scene_output(s), cases[i].told);
        assert_lacks(scene_output(s), "image-key-123");
    }
    assert_null(read_text(s->workspace, "art/dot.png"));
    server_stop(images);
}

SCENE(an_image_that_cannot_be_saved_is_not_asked_for_and_a_refused_one_is_kept)
{
    test_server *images = image_server(s, "openai-chat", "gpt-image-1");
    assert_false(scene_call(s, "generate_image", json("{'prompt':'A','path':'../a.png'}")));
    scene_set(s, "{'consentMode':null}");
    assert_false(scene_call(s, "generate_image", PAINT));
    assert_contains(scene_output(s), "edit-enabled");
    assert_string_equal(scene_audit_states(s), "generate_image:denied generate_image:denied");
    assert_int_equal(server_count(images, SERVER_REQUESTS), 0);

    scene_approve(s);
    s->denies = true;
    server_replies(images, .body = OPENAI_IMAGE);
    assert_false(scene_call(s, "generate_image", PAINT));
    assert_contains(scene_output(s), "made, but not saved.");
    assert_int_equal(s->approvals, 1);
    assert_contains(scene_result(s, "messages"), PIXEL_BASE64);
    assert_null(read_text(s->workspace, "art/dot.png"));
    server_stop(images);
}

SCENE(without_its_set_up_it_is_left_out_or_says_what_to_set)
{
    assert_false(scene_call(s, "generate_image", PAINT));
    assert_contains(scene_output(s), "There is no tool named");
    server_stop(image_server(s, "anthropic", "m"));
    assert_false(scene_call(s, "generate_image", PAINT));
    assert_contains(scene_output(s), "cannot make images");
    scene_set(s, "{'toolSettings':null,'tools':['advanced','generate_image']}");
    assert_int_equal(scene_ask(s), SEEPIENT_INVALID_OPTION);
    assert_contains(seepient_error_message(s->error), "Set toolSettings.generate_image");
}

SCENE(both_are_recorded_and_replayed_with_no_server)
{
    test_server *images = image_server(s, "openai-chat", "gpt-image-1");
    const char *directory = temp_dir();
    scene_set(s, "{'record':'%s/run.jsonl'}", directory);
    model_answers(s->model, .calls = {{"optimize_prompt", OPTIMIZE}, {"generate_image", PAINT}});
    model_says(s->model, "First.");
    server_replies(images, .body = OPENAI_IMAGE);
    model_calls(s->model, "optimize_prompt", json("{'prompt':'again'}"));
    model_says(s->model, "Second.");
    model_says(s->model, "Done.");
    assert_int_equal(scene_ask(s), SEEPIENT_OK);
    const char *calls = scene_result(s, "toolCalls");
    const char *usage = scene_result(s, "usage");
    assert_lacks(calls, json("'success':false"));
    server_stop(images);

    s->workspace = temp_dir();
    scene_set(s, "{'record':null,'replay':'%s/run.jsonl','cwd':'%s'}", directory, s->workspace);
    assert_int_equal(scene_ask(s), SEEPIENT_OK);
    assert_string_equal(scene_result(s, "toolCalls"), calls);
    assert_string_equal(scene_result(s, "usage"), usage);
    assert_is_pixel(s, "art/dot.png");

    char *recording = (char *)read_text(directory, "run.jsonl");
    strstr(recording, "It is for")[0] = 'X';
    write_text(directory, "run.jsonl", recording);
    assert_int_equal(scene_ask(s), SEEPIENT_REPLAY_MISMATCH);
}

SCENE(an_agent_that_is_a_tool_stays_unheard_after_a_question_and_is_replayed)
{
    const char *path = format("%s/run.jsonl", temp_dir());
    const char *streamed = "";
    seepient_options_on(s->options, SEEPIENT_EVENT_TEXT, note_text, (void *)&streamed, NULL);
    scene_set(s,
              "{'record':'%s','tools':['optimize_prompt',{'agent':{'name':'helper',"
              "'description':'Helps.','tools':['optimize_prompt']}}]}",
              path);
    model_calls(s->model, "helper", json("{'task':'Do it.'}"));
    model_calls(s->model, "optimize_prompt", OPTIMIZE);
    model_says(s->model, "Better.");
    model_says(s->model, "Helped.");
    model_says(s->model, "Done.");
    assert_int_equal(scene_ask(s), SEEPIENT_OK);
    assert_string_equal(scene_output(s), "Helped.");
    assert_string_equal(streamed, "Done.");

    scene_set(s, "{'record':null,'replay':'%s'}", path);
    assert_int_equal(scene_ask(s), SEEPIENT_OK);
    assert_string_equal(scene_output(s), "Helped.");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_prompt_is_rewritten_apart_from_the_conversation_and_charged_to_the_run),
        cmocka_unit_test(the_host_can_be_the_model_that_rewrites),
        cmocka_unit_test(a_model_tool_that_was_not_listed_needs_consent),
        cmocka_unit_test(a_rewrite_that_is_not_whole_fails_the_call),
        cmocka_unit_test(a_spent_budget_stops_the_next_question_and_the_run),
        cmocka_unit_test(an_abort_closes_the_connection_of_either),
        cmocka_unit_test(an_image_is_generated_and_saved_by_a_commit),
        cmocka_unit_test(the_account_of_the_run_serves_unless_another_is_named),
        cmocka_unit_test(an_edit_uploads_images_that_the_gate_let_it_read),
        cmocka_unit_test(gemini_edits_an_image_or_says_why_not),
        cmocka_unit_test(a_bad_answer_is_not_saved_and_not_asked_for_again),
        cmocka_unit_test(an_image_that_cannot_be_saved_is_not_asked_for_and_a_refused_one_is_kept),
        cmocka_unit_test(without_its_set_up_it_is_left_out_or_says_what_to_set),
        cmocka_unit_test(both_are_recorded_and_replayed_with_no_server),
        cmocka_unit_test(an_agent_that_is_a_tool_stays_unheard_after_a_question_and_is_replayed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
