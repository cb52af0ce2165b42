/* Options, good and bad, and calls with nothing in them. */
#include "support/scene.h"

#include <math.h>
#include <unistd.h>

/* The message with which options are refused, whether on setting them or on using them. */
static const char *refusal(scene *s, const char *document, seepient_status expected)
{
    seepient_options *options = seepient_options_copy(s->options);
    seepient_result *result;
    seepient_error *error;
    seepient_options_set_json(options, document, NULL);
    assert_int_equal(seepient_ask("Hi.", options, &result, &error), expected);
    assert_null(result);
    const char *message = format("%s", seepient_error_message(error));
    seepient_error_free(error);
    seepient_options_free(options);
    return message;
}

SCENE(a_bad_option_is_named_with_its_remedy)
{
    static const char *const cases[][2] = {
        {"{'consentmode':'autonomous'}",
         "consentmode is not a known key. Did you mean 'consentMode'?"},
        {"{'maxStep':3}", "Did you mean 'maxSteps'?"},
        {"{'deploymentCeiling':{'writePath':[]}}",
         "deploymentCeiling.writePath is not a known key. Did you mean 'writePaths'?"},
        {"{'deploymentCeiling':{'operations':['read']}}", "Did you mean"},
        {"{'consentMode':'yolo'}",
         "must be one of 'ask-everything', 'edit-enabled', 'autonomous'."},
        {"{'maxSteps':0}", "maxSteps must be a whole number from 1 to"},
        {"{'maxSteps':'3'}", "maxSteps must be a whole number"},
        {"{'tools':'core'}", "tools must be an array, not a string."},
        {"{'tools':['read file']}", "read_file"},
        {"{'grants':[{'kind':'path'}]}", "grants[0] needs a target"},
        {"{'grants':[{'kind':'origin','target':'https://a.test/x'}]}", "an origin with no path"},
        {"{'stateDir':true}", "stateDir must be"},
        {"{'cwd':'/no/such/place'}", "cwd must be a directory that exists: /no/such/place"},
        {"{'sealingKey':'short'}", "64 hexadecimal digits"},
        {"{'outputSchema':{'unevaluatedItems':false}}", "unevaluatedItems"},
        {"{\n  'model': 'a',\n  oops\n}", "line 3, column"},
        {"{'model':'a','model':'b'}", "appears twice"},
        {"[]", "must be an object"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_contains(refusal(s, json(cases[i][0], 0), SEEPIENT_INVALID_OPTION),
                        json(cases[i][1], 0));
}

SCENE(what_cannot_be_honoured_is_refused_rather_than_ignored)
{
    assert_contains(refusal(s, json("{'principalId':'acme'}"), SEEPIENT_TENANCY_STORE_INCOMPLETE),
                    "tenancy");
    assert_contains(refusal(s, json("{'skills':'review'}"), SEEPIENT_INVALID_OPTION), "skills");
    scene_set(s, "{'principalId':'acme','tenancy':'single','skills':false}");
    assert_true(scene_call(s, "get_current_datetime", "{}"));
    assert_string_equal(json_at(scene_audit(s), "0.principal"), "acme");
    scene_set(s, "{'principalId':'other'}");
    assert_string_equal(scene_audit(s), "[]");
}

SCENE(a_failed_setter_is_reported_by_the_next_run)
{
    seepient_options_set_temperature(s->options, NAN);
    seepient_options_set_temperature(s->options, 1);
    assert_int_equal(scene_ask(s), SEEPIENT_INVALID_OPTION);
    assert_contains(seepient_error_message(s->error), "temperature");
}

SCENE(a_schema_cannot_reach_past_its_place)
{
    seepient_options_add_host_tool(s->options, "a", "", json("{}}},'trust':'host','x':{'y':{'z':1"),
                                   SEEPIENT_RISK_HIGH, NULL, NULL, NULL);
    assert_int_equal(scene_ask(s), SEEPIENT_INVALID_OPTION);
    assert_contains(seepient_error_message(s->error), "The schema of a");
}

SCENE(options_saved_on_windows_read_like_clean_ones)
{
    scene_set_json(s, json("\xef\xbb\xbf{\r\n  'systemPrompt': 'Café'\r\n}\r\n"));
    model_says(s->model, "Oui.");
    assert_int_equal(scene_ask(s), SEEPIENT_OK);
    assert_string_equal(model_sent(s->model, 0, "messages.0.content"), "Café");
}

SCENE(added_tools_survive_a_later_list)
{
    seepient_options_add_host_tool(s->options, "mine", "", NULL, 0, answer_with_text, "ran", NULL);
    scene_set(s, "{'tools':['read_file']}");
    assert_true(scene_call(s, "mine", "{}"));
    assert_string_equal(model_sent(s->model, 0, "tools.0.function.name"), "read_file");
}

SCENE(the_default_workspace_follows_the_process)
{
    const char *elsewhere = temp_dir();
    write_text(s->workspace, "a", "here");
    write_text(elsewhere, "a", "there");
    seepient_options_set_cwd(s->options, NULL);
    assert_int_equal(chdir(s->workspace), 0);
    assert_true(scene_call(s, "read_file", json("{'path':'a'}")));
    assert_string_equal(scene_output(s), "here");
    assert_int_equal(chdir(elsewhere), 0);
    assert_true(scene_call(s, "read_file", json("{'path':'a'}")));
    assert_string_equal(scene_output(s), "there");
}

SCENE(runs_inherit_a_runtimes_accounts_but_its_key_stays_with_its_server)
{
    test_server *other = server_start();
    seepient_runtime *runtime;
    seepient_options *own = seepient_options_new();
    seepient_options_set_api_key(s->options, "key-of-the-runtime");
    assert_int_equal(seepient_runtime_new(s->options, &runtime, NULL), SEEPIENT_OK);
    seepient_options_set_runtime(own, runtime);

    model_says(s->model, "One.");
    assert_int_equal(seepient_ask("Hi.", own, NULL, NULL), SEEPIENT_OK);
    assert_non_null(server_header(server_request_at(s->model, 0), "authorization"));

    seepient_options_set_base_url(own, model_url(other));
    seepient_options_set_model(own, "other");
    model_says(other, "Two.");
    assert_int_equal(seepient_ask("Hi.", own, NULL, NULL), SEEPIENT_OK);
    assert_null(server_header(server_request_at(other, 0), "authorization"));

    assert_int_equal(seepient_runtime_close(runtime, NULL), SEEPIENT_OK);
    seepient_runtime_free(runtime);
    seepient_options_free(own);
    server_stop(other);
}

#define assert_invalid(call) assert_int_equal(call, SEEPIENT_INVALID_ARGUMENT)

SCENE(null_handles_give_errors_or_empty_values)
{
    seepient_run *run;
    seepient_value *value;
    assert_invalid(seepient_ask(NULL, s->options, &s->result, &s->error));
    assert_contains(seepient_error_message(s->error), "prompt");
    assert_invalid(seepient_ask(" \n", s->options, NULL, NULL));
    assert_invalid(seepient_start("Hi.", s->options, NULL, 0, &run, NULL));
    assert_invalid(seepient_start("Hi.", s->options, s->queue, 0, NULL, NULL));
    assert_invalid(seepient_create(s->options, NULL, NULL));
    assert_invalid(seepient_agent_chat(NULL, "Hi.", NULL, NULL));
    assert_invalid(seepient_agent_start(NULL, "Hi.", s->queue, 0, &run, NULL));
    assert_invalid(seepient_agent_history(NULL, &value, NULL));
    assert_invalid(seepient_agent_clear(NULL, NULL));
    assert_invalid(seepient_agent_grants(NULL, &value, NULL));
    assert_invalid(seepient_agent_revoke_grant(NULL, "a", NULL));
    assert_invalid(seepient_agent_switch_model(NULL, "{}", NULL));
    assert_invalid(seepient_agent_add_image(NULL, "image/png", "a", 1, NULL));
    assert_invalid(seepient_options_set_json(NULL, "{}", NULL));
    assert_invalid(seepient_runtime_new(NULL, NULL, NULL));
    assert_invalid(seepient_runtime_close(NULL, NULL));
    assert_invalid(seepient_event_answer(NULL, "a"));
    assert_invalid(seepient_event_answer_json(NULL, "{}", NULL));
    assert_invalid(seepient_event_answer_draft(NULL, NULL, NULL));
    assert_invalid(seepient_event_allow(NULL, 0));
    assert_invalid(seepient_event_stream(NULL, "a"));
    assert_invalid(seepient_value_parse(NULL, 0, &value, NULL));
    assert_invalid(seepient_credential_set(s->options, NULL, NULL, NULL));
    assert_invalid(seepient_grant_revoke(s->options, NULL, NULL));
    assert_invalid(seepient_explain(s->options, NULL, NULL, &value, NULL));
    assert_invalid(seepient_store_check(NULL, NULL));

    seepient_options_set_model(NULL, "a");
    seepient_options_set_secret(NULL, "a", "b");
    seepient_options_set_output_schema(NULL, "{}");
    seepient_options_add_image(NULL, NULL, NULL, 1);
    seepient_options_add_tool(NULL, NULL);
    seepient_options_add_prepared_tool(NULL, NULL, NULL, NULL, 0, NULL, NULL, NULL);
    seepient_draft_write_file(NULL, "a", "b", 1);
    seepient_draft_secret_header(NULL, "a", "b", "c");
    seepient_event_dispatch(NULL, NULL);
    seepient_run_abort(NULL);
    seepient_agent_abort(NULL);
    seepient_cancel_trigger(NULL);
    assert_null(seepient_queue_next(NULL, -1));
    assert_int_equal(seepient_queue_fd(NULL), -1);
    assert_null(seepient_event_argument(NULL, NULL));
    assert_string_equal(seepient_event_text(NULL), "");
    assert_string_equal(seepient_result_text(NULL), "");
    assert_null(seepient_result_data(NULL));
}

SCENE(a_restriction_that_only_the_runtime_has_is_refused_and_not_ignored)
{
    const char *restrictions[] = {json("{'deploymentCeiling':{'tools':[]}}"),
                                  json("{'consentMode':'ask-everything'}"),
                                  json("{'budget':{'tokens':1000}}")};
    for (size_t i = 0; i < 3; i++) {
        seepient_options *shared = seepient_options_new();
        seepient_runtime *runtime;
        seepient_options_set_json(shared, restrictions[i], NULL);
        assert_int_equal(seepient_runtime_new(shared, &runtime, NULL), SEEPIENT_OK);
        seepient_options_set_runtime(s->options, runtime);
        assert_int_equal(scene_ask(s), SEEPIENT_INVALID_OPTION);
        assert_contains(seepient_error_message(s->error), "is set on the runtime");

        scene_set_json(s, restrictions[i]);
        model_says(s->model, "Hello.");
        assert_int_equal(scene_ask(s), SEEPIENT_OK);
        assert_int_equal(seepient_runtime_close(runtime, NULL), SEEPIENT_OK);
        seepient_runtime_free(runtime);
        seepient_options_free(shared);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bad_option_is_named_with_its_remedy),
        cmocka_unit_test(what_cannot_be_honoured_is_refused_rather_than_ignored),
        cmocka_unit_test(a_failed_setter_is_reported_by_the_next_run),
        cmocka_unit_test(a_schema_cannot_reach_past_its_place),
        cmocka_unit_test(options_saved_on_windows_read_like_clean_ones),
        cmocka_unit_test(added_tools_survive_a_later_list),
        cmocka_unit_test(the_default_workspace_follows_the_process),
        cmocka_unit_test(runs_inherit_a_runtimes_accounts_but_its_key_stays_with_its_server),
        cmocka_unit_test(null_handles_give_errors_or_empty_values),
        cmocka_unit_test(a_restriction_that_only_the_runtime_has_is_refused_and_not_ignored),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
