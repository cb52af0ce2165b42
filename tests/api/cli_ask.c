/* `seepient ask` in a script: pipes, JSON, exit statuses and signals. */
#include "support/program.h"

#include <signal.h>

static const char *prompt_sent(test_server *model)
{
    return model_sent(model, -1, "messages.-1.content");
}

TEST(the_answer_goes_to_stdout_and_tool_calls_to_stderr)
{
    write_text(program_workspace, "a.txt", "hello\nworld\n");
    test_server *model = server_start();
    model_answers(model, .text = "Let me look.",
                  .calls = {{"read_file", json("{'path':'a.txt'}")}});
    model_says(model, "It greets.");
    program *done = SEEPIENT(.args = {"ask", "What", "is in a.txt?"}, .model = model);
    server_stop(model);
    assert_exit(done, 0);
    assert_string_equal(done->out.text, "Let me look.\nIt greets.\n");
    assert_contains(done->err.text, "→ read_file path=a.txt\n✓ read_file");
    assert_lacks(done->err.text, "\033");
    assert_string_equal(model_sent(model, 0, "messages.-1.content"), "What is in a.txt?");
}

TEST(text_is_streamed_before_the_answer_ends)
{
    test_server *model = server_start();
    model_answers(model, .text = "Early words", .send.stall = SERVER_HOLD);
    program *running = SEEPIENT_START(.args = {"ask", "Hi"}, .model = model);
    program_expect_output(running, "Early words");
    server_release(model);
    assert_exit(program_wait(running), 0);
    server_stop(model);
}

TEST(piped_stdout_gets_the_text_unchanged)
{
    const char *text = "a\033[31m\r\n\tb \xe2\x80\x8f\n";
    test_server *model = server_start();
    model_says(model, text);
    assert_string_equal(SEEPIENT(.args = {"ask", "Hi"}, .model = model)->out.text, text);
    server_stop(model);
}

TEST(piped_input_follows_the_prompt_or_is_the_prompt)
{
    static const char *const cases[][3] = {
        {"Sum up", "one\ntwo\n", "Sum up\n\none\ntwo"},
        {"Sum up", "\xef\xbb\xbfone\r\ntwo\r\n", "Sum up\n\none\ntwo"},
        {"Sum up", "one\ntwo", "Sum up\n\none\ntwo"},
        {"Sum up", "one\rtwo\r \r", "Sum up\n\none\ntwo"},
        {"Sum up", " \n", "Sum up"},
        {NULL, "  indented\n", "  indented"},
        {"-", "only this\n", "only this"},
    };
    test_server *model = server_start();
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        model_says(model, "Ok");
        assert_exit(SEEPIENT(.args = {"ask", cases[i][0]}, .input = cases[i][1], .model = model),
                    0);
        assert_string_equal(prompt_sent(model), cases[i][2]);
    }
    server_stop(model);
}

TEST(piped_input_that_is_no_text_is_refused)
{
    program *done = SEEPIENT(.args = {"ask", "Hi"}, .input = "fine\ncaf\xe9\n");
    assert_exit(done, 1);
    assert_contains(done->err.text, "standard input: line 2, column 4 is not valid UTF-8");
    done = SEEPIENT(.args = {"ask", "Hi"}, .input_file = "/dev/zero");
    assert_exit(done, 1);
    assert_contains(done->err.text, "over 64 MiB");
}

TEST(flags_win_over_the_options_file)
{
    test_server *model = server_start();
    model_says(model, "Ok");
    write_text(program_workspace, "o.json",
               json("\xef\xbb\xbf{\r\n'baseUrl':'%s',\r\n'model':'old','maxTokens':77,\r\n"
                    "'systemPrompt':'Old'}\r\n",
                    model_url(model)));
    assert_exit(SEEPIENT(.args = {"ask", "--model", "new", "--system", "\"New\"",
                                  "--options=o.json", "Hi"}),
                0);
    server_stop(model);
    assert_string_equal(model_sent(model, 0, "model"), "new");
    assert_contains(model_sent(model, 0, "messages.0.content"), "\"New\"");
    assert_contains(server_request_at(model, 0)->body, "tokens\":77");
}

TEST(options_on_standard_input_stay_out_of_the_prompt)
{
    test_server *model = server_start();
    model_says(model, "Ok");
    write_text(program_workspace, "o.json", json("{'apiKey':'sk-0123456789'}"));
    assert_exit(SEEPIENT(.args = {"ask", "--options", "/dev/stdin", "Hi"}, .input_file = "o.json",
                         .model = model),
                0);
    server_stop(model);
    assert_string_equal(prompt_sent(model), "Hi");
}

TEST(an_image_is_known_by_its_content)
{
    write_bytes(format("%s/shot", program_workspace), "RIFF\0\0\0\0WEBPVP8 ", 16);
    write_text(program_workspace, "fake.png", "text");
    test_server *model = server_start();
    model_says(model, "Ok");
    assert_exit(SEEPIENT(.args = {"ask", "--image", "shot", "Hi"}, .model = model), 0);
    assert_contains(prompt_sent(model), "data:image/webp;base64,UklGRgAAAABXRUJQVlA4IA==");
    assert_contains(SEEPIENT(.args = {"ask", "--image=fake.png", "Hi"}, .model = model)->err.text,
                    "fake.png is not a PNG");
    server_stop(model);
}

TEST(a_recording_replays_with_no_server)
{
    test_server *model = server_start();
    model_says(model, "Recorded.");
    assert_exit(SEEPIENT(.args = {"ask", "--record", "tape", "Hi"}, .model = model), 0);
    server_stop(model);
    program *done = SEEPIENT(.args = {"ask", "--replay", "tape", "Hi"});
    assert_exit(done, 0);
    assert_string_equal(done->out.text, "Recorded.\n");
}

TEST(without_a_terminal_an_approval_is_denied)
{
    write_text(program_workspace, "o.json", json("{'approvalBroker':true}"));
    test_server *model = server_start();
    model_calls(model, "write_file", json("{'path':'new.txt','content':'x'}"));
    model_says(model, "I could not.");
    program *done = SEEPIENT(.args = {"ask", "--json", "--options=o.json", "Go"}, .input = "y\n",
                             .model = model);
    server_stop(model);
    assert_exit(done, 0);
    assert_null(read_text(program_workspace, "new.txt"));
    assert_string_equal(json_at(done->out.text, "toolCalls.0.success"), "false");
    assert_contains(done->err.text, "consentMode");
}

static void assert_result_keys(const char *result)
{
    static const char *const keys[] = {"text",
                                       "reasoning",
                                       "steps",
                                       "messages",
                                       "toolCalls",
                                       "error",
                                       "finishReason",
                                       "usage.promptTokens",
                                       "usage.completionTokens",
                                       "usage.totalTokens",
                                       "usage.cachedTokens",
                                       "usage.cost"};
    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++) {
        if (!json_at(result, keys[i]))
            fail_msg("%s is missing from %s", keys[i], result);
    }
}

TEST(json_is_one_object_and_only_stop_exits_with_0)
{
    test_server *model = server_start();
    model_says(model, "Whole");
    model_answers(model, .text = "Half", .finish = "length");
    model_calls(model, "get_current_datetime", NULL);
    model_fails(model, 401, "Bad key");
    model_answers(model, .text = "Cut", .send.stall = SERVER_CUT);
    static const char *const endings[][2] = {
        {"stop", "Whole"}, {"length", "Half"}, {"max_steps", ""}, {"error", ""}, {"error", "Cut"}};
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++) {
        program *done = SEEPIENT(.args = {"ask", "--json", "--max-steps=1", "Hi"}, .model = model);
        assert_exit(done, i ? 1 : 0);
        assert_result_keys(done->out.text);
        assert_string_equal(json_at(done->out.text, "finishReason"), endings[i][0]);
        assert_string_equal(json_at(done->out.text, "text"), endings[i][1]);
    }
    server_stop(model);
}

TEST(json_is_one_object_when_no_run_starts)
{
    write_text(program_workspace, "typo.json", json("{'consentMod':'autonomous'}"));
    write_text(program_workspace, "broken.json", "{\n\"model\": }");
    write_text(program_workspace, "empty.json", "");
    write_text(program_workspace, "lost.json", json("{'cwd':'no/such/place'}"));
    write_bytes(format("%s/wide.json", program_workspace), "\xff\xfe{\0}\0", 6);
    static const struct {
        const char *flag;
        int status;
        const char *cause;
    } cases[] = {
        {"--nonsense", 2, "no flag --nonsense"},
        {"--api-key=sk-secret", 2, "no flag --api-key."},
        {"-x", 2, "no flag -x"},
        {"--max-steps=ten", 2, "whole number"},
        {"--max-steps=0", 2, "--max-steps"},
        {"--consent=always", 2, "edit-enabled"},
        {"--options=none.json", 1, "none.json: No such file"},
        {"--options=.", 1, "Is a directory"},
        {"--options=typo.json", 1, "typo.json: "},
        {"--options=typo.json", 1, "consentMode"},
        {"--options=broken.json", 1, "line 2"},
        {"--options=empty.json", 1, "empty.json: "},
        {"--options=lost.json", 1, "lost.json"},
        {"--options=wide.json", 1, "wide.json: it holds NUL bytes, as UTF-16"},
        {"--system=No model is set up", 1, "seepient setup"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        program *done = SEEPIENT(.args = {"ask", cases[i].flag, "--json", "Hi"});
        assert_exit(done, cases[i].status);
        assert_result_keys(done->out.text);
        assert_string_equal(json_at(done->out.text, "finishReason"), "error");
        assert_string_equal(json_at(done->out.text, "toolCalls"), "[]");
        assert_string_equal(json_at(done->out.text, "usage.totalTokens"), "0");
        assert_string_equal(json_at(done->out.text, "error.retryable"), "false");
        assert_contains(json_at(done->out.text, "error.message"), cases[i].cause);
    }
}

TEST(a_signal_aborts_the_run_and_keeps_what_it_had)
{
    static const int signals[] = {SIGINT, SIGTERM};
    for (size_t i = 0; i < 2; i++) {
        test_server *model = server_start();
        model_calls(model, "get_current_datetime", NULL);
        model_answers(model, .send.stall = SERVER_HOLD);
        program *running = SEEPIENT_START(.args = {"ask", "--json", "Hi"}, .model = model);
        server_wait(model, SERVER_REQUESTS, 2);
        kill(running->pid, signals[i]);
        kill(running->pid, signals[i]); /* as timeout(1) does */
        assert_exit(program_wait(running), 128 + signals[i]);
        server_stop(model);
        assert_string_equal(json_at(running->out.text, "finishReason"), "aborted");
        assert_string_equal(json_at(running->out.text, "toolCalls.0.success"), "true");
    }
}

TEST(silent_input_is_pointed_out_and_can_be_interrupted)
{
    program *running = SEEPIENT_START(.args = {"ask", "--json", "Hi"}, .input_stays_open = true);
    program_expect(running, "Waiting for standard input");
    kill(running->pid, SIGINT);
    assert_exit(program_wait(running), 130);
    assert_string_equal(json_at(running->out.text, "error.code"), "ABORTED");
}

TEST(a_stalled_reader_does_not_hold_up_a_signal)
{
    char *text = (char *)format("%*s", 1000000, "");
    memset(text, 'x', 1000000);
    test_server *model = server_start();
    model_answers(model, .text = text, .send.stall = SERVER_HOLD);
    program *running = SEEPIENT_START(.args = {"ask", "Hi"}, .model = model);
    program_expect_output(running, "x");
    kill(running->pid, SIGTERM);
    server_wait(model, SERVER_HANGUPS, 1);
    assert_exit(program_wait(running), 143);
    server_stop(model);
}

TEST(a_closed_pipe_aborts_the_run_quietly)
{
    test_server *model = server_start();
    model_answers(model, .text = "First line\n", .send.stall = SERVER_HOLD);
    program *running = SEEPIENT_START(.args = {"ask", "Hi"}, .model = model);
    program_expect_output(running, "First line\n");
    program_close_output(running);
    assert_exit(program_wait(running), 128 + SIGPIPE);
    server_stop(model);
    assert_string_equal(running->err.text, "");
}

TEST(an_answer_that_cannot_be_written_is_a_failure)
{
    static const char *const flags[] = {"--json", "--max-steps=1"};
    for (size_t i = 0; i < 2; i++) {
        test_server *model = server_start();
        model_says(model, "Lost");
        program *done =
            SEEPIENT(.args = {"ask", flags[i], "Hi"}, .model = model, .output_file = "/dev/full");
        server_stop(model);
        assert_exit(done, 1);
        assert_contains(done->err.text, "No space left");
    }
}

TEST(the_files_key_does_not_follow_a_flag_to_another_server)
{
    test_server *own = server_start(), *other = server_start();
    write_text(
        program_workspace, "o.json",
        json("{'baseUrl':'%s','apiKey':'sk-0123456789','headers':{'X-Key':'k'}}", model_url(own)));
    model_says(own, "Ok");
    model_says(other, "Ok");
    assert_exit(SEEPIENT(.args = {"ask", "--options=o.json", "Hi"}, .model = own), 0);
    assert_exit(SEEPIENT(.args = {"ask", "--options=o.json", "Hi"}, .model = other), 0);
    assert_contains(server_header(server_request_at(own, 0), "Authorization"), "sk-0123456789");
    assert_null(server_header(server_request_at(other, 0), "Authorization"));
    assert_null(server_header(server_request_at(other, 0), "X-Key"));
    server_stop(own);
    server_stop(other);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        program_test(the_answer_goes_to_stdout_and_tool_calls_to_stderr),
        program_test(text_is_streamed_before_the_answer_ends),
        program_test(piped_stdout_gets_the_text_unchanged),
        program_test(piped_input_follows_the_prompt_or_is_the_prompt),
        program_test(piped_input_that_is_no_text_is_refused),
        program_test(flags_win_over_the_options_file),
        program_test(options_on_standard_input_stay_out_of_the_prompt),
        program_test(an_image_is_known_by_its_content),
        program_test(a_recording_replays_with_no_server),
        program_test(without_a_terminal_an_approval_is_denied),
        program_test(json_is_one_object_and_only_stop_exits_with_0),
        program_test(json_is_one_object_when_no_run_starts),
        program_test(a_signal_aborts_the_run_and_keeps_what_it_had),
        program_test(silent_input_is_pointed_out_and_can_be_interrupted),
        program_test(a_stalled_reader_does_not_hold_up_a_signal),
        program_test(a_closed_pipe_aborts_the_run_quietly),
        program_test(an_answer_that_cannot_be_written_is_a_failure),
        program_test(the_files_key_does_not_follow_a_flag_to_another_server),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
