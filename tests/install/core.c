/* The engine-only build: what it still does, and how it refuses the rest. */
#include "support/scene.h"

#define REMEDY "Use the full seepient"

static void expect_refusal(seepient_status status, seepient_error *const *error, const char *part)
{
    assert_non_null(*error);
    assert_contains(seepient_error_message(*error), part);
    assert_contains(seepient_error_message(*error), REMEDY);
    assert_int_equal(status, SEEPIENT_UNSUPPORTED);
    seepient_error_free(*error);
}

#define DECLARED(type) "{'tools':[{'name':'t','executionType':'" type "','executionConfig':{}}]}"

SCENE(an_option_that_needs_a_missing_part_is_refused_before_the_model_is_asked)
{
    const char *const cases[][2] = {
        {"{'tools':['read_file']}", "read_file"},
        {"{'tools':['comm']}", "built-in tool"},
        {"{'tools':['all']}", "built-in tool"},
        {DECLARED("javascript"), "javascript"},
        {DECLARED("database"), "database"},
        {"{'mcpServers':{'a':{'command':'true'}}}", "MCP"},
        {"{'skills':true}", "skills"},
        {"{'sources':[{'content':'x'}]}", "skills"},
        {"{'stores':'postgresql:///none'}", "PostgreSQL"},
        {"{'replay':'recording'}", "replay"},
        {"{'outputSchema':{'properties':{'a':{'pattern':'^x$'}}}}", "/properties/a/pattern"},
        {"{'outputSchema':{'patternProperties':{'^x':{}}}}", "regular expressions"},
        {"{'outputSchema':{'properties':{'a':{'format':'uuid'}}}}", "/properties/a/format"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        seepient_error *error;
        seepient_options *options = seepient_options_copy(s->options);
        assert_int_equal(seepient_options_set_json(options, json(cases[i][0], 0), NULL),
                         SEEPIENT_OK);
        expect_refusal(seepient_ask("Hi.", options, NULL, &error), &error, cases[i][1]);
        seepient_options_free(options);
    }
    assert_int_equal(server_count(s->model, SERVER_REQUESTS), 0);
}

SCENE(a_tool_whose_arguments_could_not_be_checked_is_refused)
{
    seepient_error *error;
    seepient_options_add_host_tool(s->options, "find", "Finds.",
                                   json("{'properties':{'id':{'pattern':'^[a-z]+$'}}}"),
                                   SEEPIENT_RISK_SAFE, answer_with_text, "Found.", NULL);
    expect_refusal(seepient_ask("Hi.", s->options, NULL, &error), &error, "/id/pattern");
}

SCENE(a_function_of_a_missing_part_is_refused)
{
    seepient_error *error;
    seepient_value *value;
    const seepient_options *options = s->options;
    expect_refusal(seepient_doctor(options, &value, &error), &error, "sandbox");
    expect_refusal(seepient_mcp_list(options, &value, &error), &error, "MCP");
    expect_refusal(seepient_mcp_call(options, "a__b", NULL, &value, &error), &error, "MCP");
    expect_refusal(seepient_mcp_login(options, "a", &error), &error, "MCP");
    expect_refusal(seepient_mcp_logout(options, "a", &error), &error, "MCP");
    expect_refusal(seepient_tool_import(options, "{}", NULL, &value, &error), &error, "OpenAPI");
    expect_refusal(seepient_tool_create(options, "name: t", &value, &error), &error, "YAML");
    assert_null(value);
}

SCENE(by_default_it_offers_no_tools)
{
    scene_set(s, "{'skills':null,'mcpServers':{}}");
    model_says(s->model, "Hello.");
    assert_int_equal(scene_ask(s), SEEPIENT_OK);
    assert_null(model_sent(s->model, 0, "tools"));
}

static void prepare(seepient_event *request, void *unused)
{
    (void)unused;
    const char *action = seepient_value_string(seepient_event_argument(request, "do"));
    seepient_draft *draft = seepient_draft_new(SEEPIENT_RISK_EDIT, action, NULL);
    if (strcmp(action, "write") == 0)
        seepient_draft_write_file(draft, "note", "x", 1);
    else if (strcmp(action, "delete") == 0)
        seepient_draft_delete_file(draft, "note");
    else
        seepient_draft_run(draft, (const char *const[]){"touch", "ran", NULL});
    seepient_event_answer_draft(request, draft, NULL);
    seepient_draft_free(draft);
}

static void add_prepared_tool(scene *s)
{
    seepient_options_add_prepared_tool(s->options, "act", "Acts.", NULL,
                                       SEEPIENT_OPERATION_COMMIT_FILES | SEEPIENT_OPERATION_PROCESS,
                                       prepare, NULL, NULL);
}

SCENE(files_go_through_the_same_gate)
{
    add_prepared_tool(s);
    assert_false(scene_call(s, "act", json("{'do':'write'}")));
    scene_set(s, "{'consentMode':'edit-enabled'}");
    assert_true(scene_call(s, "act", json("{'do':'write'}")));
    assert_false(scene_call(s, "act", json("{'do':'delete'}")));
    assert_string_equal(read_text(s->workspace, "note"), "x");
    scene_approve(s);
    assert_true(scene_call(s, "act", json("{'do':'delete'}")));
    assert_int_equal(s->approvals, 1);
    assert_null(read_text(s->workspace, "note"));
}

SCENE(a_command_is_never_run_and_the_refusal_is_audited)
{
    add_prepared_tool(s);
    scene_set(s, "{'consentMode':'autonomous'}");
    assert_false(scene_call(s, "act", json("{'do':'run'}")));
    assert_contains(scene_output(s), REMEDY);
    assert_null(read_text(s->workspace, "ran"));
    assert_string_equal(scene_audit_states(s), "act:failed");
}

SCENE(a_declared_http_tool_works)
{
    test_server *web = server_start();
    server_replies(web, .body = "Sunny.");
    scene_set(s, "{'tools':[{'name':'sky','executionType':'http','executionConfig':{'url':'%s'}}]}",
              server_url(web));
    assert_true(scene_call(s, "sky", "{}"));
    assert_contains(scene_output(s), "Sunny.");
    server_stop(web);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_option_that_needs_a_missing_part_is_refused_before_the_model_is_asked),
        cmocka_unit_test(a_tool_whose_arguments_could_not_be_checked_is_refused),
        cmocka_unit_test(a_function_of_a_missing_part_is_refused),
        cmocka_unit_test(by_default_it_offers_no_tools),
        cmocka_unit_test(files_go_through_the_same_gate),
        cmocka_unit_test(a_command_is_never_run_and_the_refusal_is_audited),
        cmocka_unit_test(a_declared_http_tool_works),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
