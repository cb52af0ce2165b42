/* Programs as servers: how they start, misbehave and end. */
#include "api/mcp_rig.h"
#include "support/program.h"

#include <signal.h>
#include <unistd.h>

#define SAFE ",'risk':'safe'"

static void await_log(const char *directory, const char *part)
{
    for (int i = 0; i < 3000 && !count_of(read_text(directory, "log"), part); i++)
        usleep(10000);
    assert_contains(read_text(directory, "log"), part);
}

static bool is_running(long pid)
{
    char status[200] = "";
    FILE *file = fopen(format("/proc/%ld/stat", pid), "r");
    bool is_there = file && fgets(status, sizeof status, file);
    if (file)
        fclose(file);
    return is_there && !strstr(status, ") Z");
}

static void await_end(long pid)
{
    for (int i = 0; i < 3000 && is_running(pid); i++)
        usleep(10000);
    assert_false(is_running(pid));
}

static long logged_number(const char *directory, const char *label)
{
    return strtol(strstr(read_text(directory, "log"), label) + strlen(label), NULL, 10);
}

SCENE(a_server_starts_with_the_first_run_and_serves_only_its_principal_and_entry)
{
    use_unruly(s, "", SAFE);
    seepient_agent_free(scene_agent(s));
    assert_int_equal(logged(s, "start"), 0);
    const char *first = output_of(s, "u__pid", "{}");
    assert_string_equal(output_of(s, "u__pid", "{}"), first);
    scene_set(s, "{'principalId':'other','tenancy':'single'}");
    assert_string_not_equal(output_of(s, "u__pid", "{}"), first);
    use_unruly(s, "", SAFE ",'env':{'A':'1'}");
    output_of(s, "u__pid", "{}");
    assert_int_equal(logged(s, "start"), 3);
}

SCENE(servers_start_side_by_side)
{
    const char *entry = unruly(s->workspace, "meet");
    scene_set(s, "{'mcpServers':{'a':{%s},'b':{%s}}}", entry, entry);
    assert_int_equal(count_of(listing(s), "\"error\":null"), 2);
}

SCENE(a_program_gets_only_its_own_environment_and_its_secrets_stay_hidden)
{
    setenv("HOST_ONLY", "private", 1);
    setenv("PASSED_ON", "${secrets.K}", 1);
    seepient_credential_set(s->options, "K", "s3cret-value", NULL);
    use_unruly(s, "",
               SAFE ",'env':{'A':'<${secrets.K}>','B':'${env:PASSED_ON}','API_KEY':'written-out',"
                    "'N':5,'C':'${UNSET_HERE:-else}','D':null}");
    write_text(s->workspace, "wording", " Uses s3cret-value.");
    const char *env = output_of(s, "u__env", "{}");
    assert_contains(model_sent(s->model, 0, "tools"), "Uses [redacted].");
    assert_int_equal(count_of(env, "\": \""), 8);
    assert_contains(env, json("'A': '<[redacted]>', 'API_KEY': '[redacted]', 'B': '${secrets.K}', "
                              "'C': 'else', 'HOME': "));
    assert_contains(env, json("'LANG': 'C.UTF-8', 'N': '5', 'PATH': "));
    assert_string_equal(output_of(s, "u__sh", "{'line':'pwd'}"), "/\n");
    assert_contains(failure_of(s, "u__die", "{}"), "Out of cheese, with [redacted]");
}

SCENE(no_program_is_looked_for_in_the_workspace)
{
    const char *former = format("%s", getenv("PATH"));
    setenv("PATH", format("%s/bin:.:bin::/usr/bin", s->workspace), 1);
    use_unruly(s, "", SAFE);
    const char *env = output_of(s, "u__env", "{}");
    setenv("PATH", former, 1);
    assert_string_equal(json_at(env, "PATH"), "/usr/bin");
}

SCENE(a_call_that_kills_its_server_is_not_sent_again_and_the_next_gets_a_new_one)
{
    use_unruly(s, "", SAFE);
    assert_contains(failure_of(s, "u__die", "{}"), "may have taken effect");
    assert_contains(scene_audit_states(s), "u__die:indeterminate");
    output_of(s, "u__pid", "{}");
    assert_int_equal(logged(s, "tools/call die"), 1);
    assert_int_equal(logged(s, "start"), 2);
}

SCENE(a_server_that_cannot_start_is_tried_ever_more_rarely_and_stops_no_run)
{
    const char **warnings = hear(s, SEEPIENT_EVENT_WARNING);
    scene_set(s,
              "{'mcpServers':{'bad':{%s},'none':{'command':'no-such-program'},'u':{%s" SAFE "}}}",
              unruly(s->workspace, "crash"), unruly(temp_dir(), ""));

    for (int runs = 0; runs < 20 && !strstr(*warnings, "not started again"); runs++)
        output_of(s, "u__pid", "{}");
    assert_contains(*warnings, "\"bad\": its program ended. It last wrote: No licence.");
    assert_contains(*warnings, "no-such-program");
    assert_contains(*warnings, "not started again");
}

SCENE(a_server_that_hangs_as_it_starts_holds_up_one_run)
{
    const char **warnings = hear(s, SEEPIENT_EVENT_WARNING);
    use_unruly(s, "mute", ",'startTimeoutMs':200");
    assert_contains(failure_of(s, "u__pid", "{}"), "no tool named");
    assert_contains(*warnings, "raise its startTimeoutMs");
    failure_of(s, "u__pid", "{}");
    assert_contains(*warnings, "does not wait for it");
}

SCENE(a_run_can_be_aborted_while_a_server_starts)
{
    use_unruly(s, "mute", "");
    scene_start(s);
    await_log(s->workspace, "start");
    seepient_run_abort(s->run);
    assert_int_equal(scene_finish(s), SEEPIENT_ABORTED);
}

SCENE(a_server_that_ends_at_the_probe_gets_the_handshake)
{
    use_unruly(s, "strict", SAFE);
    assert_string_equal(json_at(listing(s), "0.protocolVersion"), "2024-11-05");
    assert_int_equal(logged(s, "server/discover"), 1);
    use_unruly(s, "stunned", ",'startTimeoutMs':4000");
    assert_string_equal(json_at(listing(s), "0.protocolVersion"), "2024-11-05");
}

SCENE(a_call_that_times_out_or_is_aborted_is_cancelled)
{
    use_unruly(s, "", SAFE);
    model_calls(s->model, "u__hang", NULL);
    scene_start(s);
    await_log(s->workspace, "tools/call hang");
    seepient_run_abort(s->run);
    assert_int_equal(scene_finish(s), SEEPIENT_ABORTED);
    await_log(s->workspace, "notifications/cancelled");
    assert_contains(scene_audit_states(s), "u__hang:indeterminate");

    use_unruly(s, "", SAFE ",'timeoutMs':100");
    assert_contains(failure_of(s, "u__hang", "{}"), "raise its timeoutMs");
    assert_int_equal(logged(s, "start"), 2);
}

SCENE(a_question_that_could_be_another_runs_is_cancelled)
{
    use_unruly(s, "curious", SAFE);
    seepient_options_on(s->options, SEEPIENT_REQUEST_ELICITATION, answer_with_json, "{}", NULL);
    assert_contains(output_of(s, "u__ask", "{}"), "accept");
    model_calls(s->model, "u__hang", NULL);
    scene_start(s);
    await_log(s->workspace, "tools/call hang");
    seepient_run *other = s->run;
    s->run = NULL;
    assert_contains(output_of(s, "u__ask", "{}"), "cancel");
    seepient_run_free(other);
}

static server_reply call_once(const server_request *request, __attribute__((unused)) void *user)
{
    const char *line = json("{'line':'echo %s'}", json_at(request->body, "messages.0.content"));
    return model_reply(json_at(request->body, "messages.1")
                           ? &(model_turn){.text = json_at(request->body, "messages.-1.content")}
                           : &(model_turn){.calls = {{"u__sh", line}}});
}

SCENE(runs_at_once_share_a_server_and_each_gets_its_own_answer)
{
    enum { RUNS = 30 };
    seepient_run *runs[RUNS];
    use_unruly(s, "", ",'risk':'edit'");
    scene_set(s, "{'consentMode':'edit-enabled'}");
    server_handle(s->model, call_once, NULL);
    seepient_queue *queue = seepient_queue_new();
    for (int i = 0; i < RUNS; i++)
        assert_int_equal(
            seepient_start(format("%d", i), s->options, queue, (uint64_t)i, &runs[i], NULL),
            SEEPIENT_OK);
    for (int ended = 0; ended < RUNS;) {
        seepient_event *event = seepient_queue_next(queue, 60000);
        assert_non_null(event);
        const seepient_result *result = seepient_event_result(event);
        if (result && ++ended)
            assert_string_equal(seepient_result_text(result),
                                format("%d\n", (int)seepient_event_tag(event)));
        seepient_event_free(event);
    }
    for (int i = 0; i < RUNS; i++)
        seepient_run_free(runs[i]);
    seepient_queue_free(queue);
    assert_int_equal(logged(s, "start"), 1);
}

SCENE(a_frozen_server_is_replaced)
{
    use_unruly(s, "", SAFE ",'timeoutMs':1000,'startTimeoutMs':3000");
    long first = strtol(output_of(s, "u__pid", "{}"), NULL, 10);
    failure_of(s, "u__freeze", "{}");
    await_end(first);
    assert_int_not_equal(strtol(output_of(s, "u__pid", "{}"), NULL, 10), first);
}

SCENE(noise_is_skipped_and_a_flood_or_a_huge_message_fails_the_call)
{
    use_unruly(s, "", SAFE);
    assert_string_equal(output_of(s, "u__noise", "{}"), "did noise");
    assert_contains(failure_of(s, "u__flood", "{}"), "flooded");
    assert_contains(failure_of(s, "u__huge", "{}"), "more than 16 MiB");
}

SCENE(a_stubborn_server_and_its_child_end_with_the_runtime)
{
    use_unruly(s, "stubborn", SAFE);
    output_of(s, "u__pid", "{}");
    assert_int_equal(seepient_runtime_close(s->runtime, NULL), SEEPIENT_OK);
    assert_false(is_running(logged_number(s->workspace, " of ")));
    await_end(logged_number(s->workspace, "child "));
}

static program *start_asking(test_server *model, const char *tool)
{
    write_text(program_workspace, "mcp.json",
               json("{'servers':{'u':{%s" SAFE "}}}", unruly(program_workspace, "stubborn")));
    model_calls(model, tool, NULL);
    model_says(model, "Done.");
    return SEEPIENT_START(.args = {"ask", "--mcp", "mcp.json", "Go"}, .model = model);
}

TEST(a_server_does_not_outlive_the_command)
{
    test_server *model = server_start();
    assert_exit(program_wait(start_asking(model, "u__pid")), 0);
    assert_false(is_running(logged_number(program_workspace, " of ")));
    server_stop(model);
}

TEST(a_server_ends_even_if_its_host_is_killed)
{
    test_server *model = server_start();
    program *asking = start_asking(model, "u__hang");
    await_log(program_workspace, "tools/call hang");
    kill(asking->pid, SIGKILL);
    program_wait(asking);
    await_end(logged_number(program_workspace, " of "));
    await_end(logged_number(program_workspace, "child "));
    server_stop(model);
}

SCENE(a_sandboxed_server_sees_only_the_workspace_and_gets_its_variables_whole)
{
    const char *outside = temp_dir();
    write_text(outside, "far.txt", "far away");
    write_text(s->workspace, "a.txt", "near");
    write_text(s->workspace, ".env", "masked");
    use_unruly(s, "confined",
               SAFE ",'env':{'V':'a\\u0027b\\n$(c) \\\\'},'sandbox':{'readPaths':['" FIXTURES
                    "']}");
    if (strstr(listing(s), "bwrap") && !getenv("CI"))
        skip();
    const char *seen =
        output_of(s, "u__sh", format("{'line':'cat a.txt .env %s/far.txt; touch new'}", outside));
    assert_contains(seen, "near");
    assert_lacks(seen, "masked");
    assert_lacks(seen, "far away");
    assert_null(read_text(s->workspace, "new"));
    assert_string_equal(output_of(s, "u__sh", "{'line':'printenv V'}"), "a'b\n$(c) \\\n");
    assert_lacks(output_of(s, "u__sh", "{'line':'cat /proc/1/cmdline'}"), "$(c)");

    use_unruly(s, "confined", SAFE ",'sandbox':{'write':true,'readPaths':['" FIXTURES "']}");
    output_of(s, "u__sh", "{'line':'touch new'}");
    assert_non_null(read_text(s->workspace, "new"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(
            a_server_starts_with_the_first_run_and_serves_only_its_principal_and_entry),
        cmocka_unit_test(no_program_is_looked_for_in_the_workspace),
        cmocka_unit_test(servers_start_side_by_side),
        cmocka_unit_test(a_program_gets_only_its_own_environment_and_its_secrets_stay_hidden),
        cmocka_unit_test(
            a_call_that_kills_its_server_is_not_sent_again_and_the_next_gets_a_new_one),
        cmocka_unit_test(a_server_that_cannot_start_is_tried_ever_more_rarely_and_stops_no_run),
        cmocka_unit_test(a_server_that_hangs_as_it_starts_holds_up_one_run),
        cmocka_unit_test(a_run_can_be_aborted_while_a_server_starts),
        cmocka_unit_test(a_server_that_ends_at_the_probe_gets_the_handshake),
        cmocka_unit_test(a_call_that_times_out_or_is_aborted_is_cancelled),
        cmocka_unit_test(a_question_that_could_be_another_runs_is_cancelled),
        cmocka_unit_test(runs_at_once_share_a_server_and_each_gets_its_own_answer),
        cmocka_unit_test(a_frozen_server_is_replaced),
        cmocka_unit_test(noise_is_skipped_and_a_flood_or_a_huge_message_fails_the_call),
        cmocka_unit_test(a_stubborn_server_and_its_child_end_with_the_runtime),
        program_test(a_server_does_not_outlive_the_command),
        program_test(a_server_ends_even_if_its_host_is_killed),
        cmocka_unit_test(a_sandboxed_server_sees_only_the_workspace_and_gets_its_variables_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
