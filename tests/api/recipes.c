/* Each program in examples/recipes, with the scripted model as the user's configured one. */
#include "shell.h"

#include <glob.h>

#define ASSIGN(model) "{'providerAccount':'local','model':'" model "'}"

static void configure(scene *s)
{
    const char *url = model_url(s->model);
    const char *accounts =
        json("{'providers':{'local':{'baseUrl':'%s'},"
             "'gateway':{'provider':'groq','baseUrl':'%s','credential':{'kind':'none'}}},"
             "'modelAssignments':{'text':{'standard':%s,'efficient':%s},'plan':{'complex':%s}}}",
             url, url, json(ASSIGN("usual")), json(ASSIGN("small")), json(ASSIGN("large")));
    assert_int_equal(seepient_providers_update(s->options, accounts, NULL), SEEPIENT_OK);
}

/* The shell's words to run a recipe, which may be followed by its arguments. */
static const char *command(const scene *s, const char *recipe)
{
    return format("HOME=%s SEEPIENT_HOME=%s '" BINARY_DIR "/bin/'recipe-%s", temp_dir(), s->state,
                  recipe);
}

static const char *run(scene *s, const char *recipe)
{
    configure(s);
    return outside(s, command(s, recipe));
}

SCENE(text_only_offers_no_tool_and_escapes_the_answer)
{
    model_says(s->model, "De veerboot\033[2J");
    const char *output = run(s, "text_only");
    assert_contains(output, "De veerboot");
    assert_lacks(output, "\033");
    assert_null(model_sent(s->model, 0, "tools"));
}

SCENE(named_model_passes_over_the_standard_one)
{
    model_says(s->model, "Fresnel.");
    assert_string_equal(run(s, "named_model"), "Fresnel.\n");
    assert_string_equal(model_sent(s->model, 0, "model"), "openai/gpt-oss-20b");
    assert_string_equal(model_sent(s->model, 0, "temperature"), "1.25");
}

SCENE(routing_uses_the_assignments)
{
    model_says(s->model, "A plan.");
    model_says(s->model, "A sign.");
    assert_string_equal(run(s, "routing"), "A plan.\nA sign.\n");
    assert_string_equal(model_sent(s->model, 0, "model"), "large");
    assert_string_equal(model_sent(s->model, 1, "model"), "small");
}

SCENE(chosen_tools_writes_only_in_its_second_job)
{
    write_text(s->workspace, "kitchen/pantry.txt", "flour");
    model_calls(s->model, "write_file", json("{'path':'early.txt','content':'eggs'}"));
    model_says(s->model, "Eggs.");
    model_calls(s->model, "write_file", json("{'path':'shopping.txt','content':'eggs'}"));
    model_says(s->model, "Noted.");
    assert_string_equal(run(s, "chosen_tools kitchen"), "Eggs.\nNoted.\n");
    assert_null(model_sent(s->model, 0, "tools.1"));
    assert_null(read_text(s->workspace, "kitchen/early.txt"));
    assert_string_equal(read_text(s->workspace, "kitchen/shopping.txt"), "eggs");
}

SCENE(host_tool_answers_and_fails)
{
    model_calls(s->model, "read_thermometer", json("{'room':'shed'}"));
    model_calls(s->model, "read_thermometer", json("{'room':'greenhouse'}"));
    model_says(s->model, "Too cold.");
    assert_string_equal(run(s, "host_tool"), "Too cold.\n");
    assert_contains(model_tool_result(s->model, 0), "Only the greenhouse");
    assert_string_equal(model_tool_result(s->model, 1), "4 °C");
}

SCENE(many_steps_mends_a_script)
{
    const char *staging = json_at(doctors_report(s), "checks.0");
    if (strcmp(json_at(staging, "ok"), "true") != 0)
        skip_test(staging);
    write_text(s->workspace, "backup.sh", "if true; then :; done\n");
    model_calls(s->model, SHELL, command_with("bash -n backup.sh", ""));
    model_calls(s->model, "edit_file",
                json("{'path':'backup.sh','old_string':'done','new_string':'fi'}"));
    model_calls(s->model, SHELL, command_with("bash -n backup.sh", ""));
    model_says(s->model, "Mended.");
    assert_string_equal(run(s, "many_steps"),
                        SHELL " failed\nedit_file worked\n" SHELL " worked\nMended.\n");
}

/* Starts a recipe whose model stalls after "Auk", and waits until it has printed that. */
static FILE *start_stalled(scene *s, const char *recipe)
{
    char seen[4] = "";
    configure(s);
    model_answers(s->model, .text = "Auk", .send.stall = SERVER_HOLD);
    FILE *output = popen(command(s, recipe), "r");
    assert_int_equal(fread(seen, 1, 3, output), 3);
    assert_string_equal(seen, "Auk");
    return output;
}

static void assert_ends_with(FILE *output, const char *expected)
{
    char rest[64] = "";
    assert_true(fread(rest, 1, sizeof rest - 1, output) > 0);
    assert_string_equal(rest, expected);
    assert_int_equal(pclose(output), 0);
}

SCENE(stream_text_prints_before_the_answer_ends)
{
    FILE *output = start_stalled(s, "stream_text");
    server_release(s->model);
    assert_ends_with(output, "\n[stop, 15 tokens]\n");
}

SCENE(cancel_hangs_up_on_the_model)
{
    int keyboard[2];
    assert_int_equal(pipe(keyboard), 0);
    FILE *output = start_stalled(s, format("cancel </proc/self/fd/%d", keyboard[0]));
    assert_int_equal(write(keyboard[1], "\n", 1), 1);
    assert_ends_with(output, "\n[ABORTED]\n");
    server_wait(s->model, SERVER_HANGUPS, 1);
    close(keyboard[0]);
    close(keyboard[1]);
}

SCENE(watch_steps_prints_text_and_calls_in_order)
{
    write_text(s->workspace, "rota.txt", "The porter");
    model_answers(s->model, .reasoning = "Hm.", .text = "Looking.",
                  .calls = {{"read_file", json("{'path':'rota.txt'}")}});
    model_says(s->model, "The porter does.");
    assert_string_equal(run(s, "watch_steps"),
                        "Looking.\nread_file gave: The porter\nThe porter does.\n");
}

SCENE(cgi_events_sends_headers_and_then_events)
{
    model_says(s->model, "Teeth?");
    const char *output = run(s, "cgi_events");
    assert_contains(output, "Content-Type: text/event-stream\r\n");
    assert_contains(output, "\r\n\r\nevent: text\ndata: ");
    assert_contains(output, json("'delta':'Teeth?'}\n\nevent: done\n"));
}

SCENE(hooks_count_and_stop_the_third_call)
{
    for (int i = 0; i < 3; i++)
        model_calls(s->model, "read_file", json("{'path':'.'}"));
    model_says(s->model, "Nothing.");
    assert_string_equal(run(s, "hooks"), "stop: 3 calls, 3 results, 4 steps, 0 errors\nNothing.\n");
    assert_lacks(model_tool_result(s->model, 1), "enough looking");
    assert_contains(model_tool_result(s->model, 2), "enough looking");
}

SCENE(errors_exits_by_the_kind_of_failure)
{
    const char *errors = "errors 2>/dev/null || echo $?";
    assert_string_equal(outside(s, command(s, errors)), "78\n");
    model_answers(s->model, .text = "Dear", .finish = "length");
    assert_string_equal(run(s, errors), "Dear [unfinished]\n65\n");
    model_fails(s->model, 401, "No such key.");
    assert_string_equal(run(s, errors), "69\n");
    server_replies(s->model, .status = 429, .headers = "Retry-After: 3600");
    assert_string_equal(run(s, errors), "75\n");
}

SCENE(conversation_goes_on_in_the_next_process)
{
    model_says(s->model, "e5");
    model_says(s->model, "Nc6");
    model_says(s->model, "a6");
    assert_string_equal(run(s, "conversation e4 Nf3"), "e5\nNc6\n");
    assert_string_equal(run(s, "conversation Bb5"), "a6\n");
    assert_string_equal(model_sent(s->model, 2, "messages.-5.content"), "e4");
}

TEST(each_recipe_is_tested_here_and_listed_in_the_manual)
{
    glob_t found;
    assert_int_equal(glob(SOURCE_DIR "/examples/recipes/*.c", 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const char *file = strrchr(found.gl_pathv[i], '/') + 1;
        assert_contains(read_text(SOURCE_DIR, "docs/recipes.md"), format("/recipes/%s)", file));
        assert_contains(read_text(SOURCE_DIR, "tests/api/recipes.c"),
                        format("cmocka_unit_test(%.*s_", (int)strlen(file) - 2, file));
    }
    globfree(&found);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_only_offers_no_tool_and_escapes_the_answer),
        cmocka_unit_test(named_model_passes_over_the_standard_one),
        cmocka_unit_test(routing_uses_the_assignments),
        cmocka_unit_test(chosen_tools_writes_only_in_its_second_job),
        cmocka_unit_test(host_tool_answers_and_fails),
        cmocka_unit_test(many_steps_mends_a_script),
        cmocka_unit_test(stream_text_prints_before_the_answer_ends),
        cmocka_unit_test(cancel_hangs_up_on_the_model),
        cmocka_unit_test(watch_steps_prints_text_and_calls_in_order),
        cmocka_unit_test(cgi_events_sends_headers_and_then_events),
        cmocka_unit_test(hooks_count_and_stop_the_third_call),
        cmocka_unit_test(errors_exits_by_the_kind_of_failure),
        cmocka_unit_test(conversation_goes_on_in_the_next_process),
        cmocka_unit_test(each_recipe_is_tested_here_and_listed_in_the_manual),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
