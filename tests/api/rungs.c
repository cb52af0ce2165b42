/* Prepared tools and connectors, through the gate to their brokers. */
#include "support/scene.h"

#include <sys/stat.h>

#define SECRET "s3cret/value+of=this-test"
#define SECRET_BASE64 "czNjcmV0L3ZhbHVlK29mPXRoaXMtdGVzdA"
#define DEFINITION                                                                                 \
    "'definition':{'type':'function','function':{'name':'tool','parameters':{'type':'object','"    \
    "properties':{'q':{},'url':{}}}}}"
#define ANY_OPERATION 0x1f

typedef struct {
    seepient_draft *draft;
    int calls;
} analyzer;

static void analyze(seepient_event *request, void *user)
{
    analyzer *self = user;
    self->calls++;
    assert_int_equal(seepient_event_answer_draft(request, self->draft, NULL), SEEPIENT_OK);
}

/* Has the model call a prepared tool that answers with this draft, and frees it. */
static bool call_with_draft(scene *s, seepient_draft *draft, const char *more)
{
    analyzer self = {draft};
    scene_set(s,
              "{'tools':[{" DEFINITION ",'trust':'prepared','allowedOperationKinds':"
              "['none','read-file','commit-files','process','broker']%s}]}",
              more);
    seepient_options_on(s->options, SEEPIENT_REQUEST_PREPARE, analyze, &self, NULL);
    bool success = scene_call(s, "tool", "{}");
    assert_int_equal(self.calls, 1);
    seepient_draft_free(draft);
    return success;
}

static seepient_draft *safe_draft(void)
{
    return seepient_draft_new(SEEPIENT_RISK_SAFE, "Nothing at all", "Quite harmless");
}

SCENE(a_draft_can_have_no_effect_or_read_a_file)
{
    seepient_draft *draft = safe_draft();
    seepient_draft_return(draft, "42");
    assert_true(call_with_draft(s, draft, ""));
    assert_string_equal(scene_output(s), "42");

    write_text(s->workspace, "a", "contents");
    seepient_draft_read_file(draft = safe_draft(), "a");
    assert_true(call_with_draft(s, draft, ""));
    assert_string_equal(scene_output(s), "contents");
    assert_string_equal(json_at(scene_audit(s), "2.authority"), "prepared");
}

SCENE(the_user_approves_the_real_effect_whatever_the_draft_says)
{
    size_t length;
    seepient_draft *draft = safe_draft();
    write_text(s->workspace, "old", "kept\n");
    seepient_draft_write_file(draft, "new/binary", "a\0b", 3);
    seepient_draft_delete_file(draft, "old");
    scene_set(s, "{'consentMode':'edit-enabled'}");
    scene_approve(s);
    assert_true(call_with_draft(s, draft, ""));
    assert_contains(s->approval_text, "deletes or empties a file");
    assert_contains(s->approval_text, format("delete %s/old\n", s->workspace));
    assert_contains(s->approval_text, "-kept\n");
    assert_null(read_text(s->workspace, "old"));
    assert_memory_equal(read_bytes(format("%s/new/binary", s->workspace), &length), "a\0b", 3);
}

SCENE(deleting_what_git_ignores_is_an_ordinary_edit)
{
    write_text(s->workspace, ".gitignore", "*.o\n");
    write_text(s->workspace, "main.o", "built");
    write_text(s->workspace, "main.c", "written");
    assert_int_equal(system(format("git init -q %s && sleep 0.1", s->workspace)), 0);
    scene_set(s, "{'consentMode':'edit-enabled'}");
    seepient_draft *draft = safe_draft();
    seepient_draft_delete_file(draft, "main.c");
    assert_false(call_with_draft(s, draft, ""));
    seepient_draft_delete_file(draft = safe_draft(), "main.o");
    assert_true(call_with_draft(s, draft, ""));
}

SCENE(a_command_is_approved_by_its_exact_arguments)
{
    const char *const argv[] = {"sh", "-c", "echo made > out; echo said; exit 3", NULL};
    seepient_draft *draft = safe_draft();
    scene_set(s, "{'consentMode':'edit-enabled','grants':[{'kind':'command','argv':['sh','-c']}]}");
    seepient_draft_run(draft, argv);
    assert_false(call_with_draft(s, draft, ""));
    assert_null(read_text(s->workspace, "out"));

    scene_set(s, "{'grants':[{'kind':'command','argv':['sh','-c','%s']}]}", argv[2]);
    seepient_draft_run(draft = safe_draft(), argv);
    assert_false(call_with_draft(s, draft, ""));
    assert_contains(scene_output(s), "said");
    assert_string_equal(read_text(s->workspace, "out"), "made\n");
    assert_string_equal(json_at(scene_audit(s), "2.status"), "3");
    assert_string_equal(json_at(scene_audit(s), "2.sandbox"), "direct");
}

static seepient_draft *fetch_with_secret(const test_server *web)
{
    seepient_draft *draft = safe_draft();
    seepient_draft_http(draft, "GET", format("%s/data", server_url(web)), NULL, 0);
    seepient_draft_header(draft, "Accept", "text/plain");
    seepient_draft_secret_header(draft, "X-Key", "Token ", "apiToken");
    return draft;
}

SCENE(a_secret_goes_only_to_its_tools_origins)
{
    test_server *own = server_start();
    test_server *other = server_start();
    const char *trust = json(",'origins':['%s'],'secretRefs':['apiToken']", server_url(own));
    seepient_options_set_secret(s->options, "apiToken", SECRET);
    scene_approve(s);
    server_replies(own, .body = "data");
    assert_true(call_with_draft(s, fetch_with_secret(own), trust));
    assert_int_equal(s->approvals, 0);
    assert_string_equal(server_header(server_request_at(own, 0), "x-key"), "Token " SECRET);
    assert_false(call_with_draft(s, fetch_with_secret(other), trust));
    server_stop(own);
    server_stop(other);
}

static bool call_with_json(scene *s, seepient_operations allowed, const char *draft)
{
    seepient_options *before = seepient_options_copy(s->options);
    seepient_options_add_prepared_tool(s->options, "tool", "", NULL, allowed, answer_with_json,
                                       (void *)draft, NULL);
    bool success = scene_call(s, "tool", "{}");
    seepient_options_free(s->options);
    s->options = before;
    return success;
}

static const char *commit_claiming(const char *path, const char *claimed)
{
    return json(
        "{'operation':{'kind':'commit-files','commits':[{'destination':'%s','content':'x'}]},"
        "'effects':[{'kind':'filesystem-write','targets':['%s']}],'risk':'edit'}",
        path, claimed);
}

SCENE(a_draft_is_held_to_its_kinds_and_its_claims)
{
    scene_set(s, "{'consentMode':'autonomous'}");
    assert_false(call_with_json(s, SEEPIENT_OPERATION_READ_FILE, commit_claiming("a", "a")));
    assert_contains(scene_output(s), "allowedOperationKinds");
    assert_false(call_with_json(s, ANY_OPERATION, commit_claiming("a", "b")));
    assert_contains(scene_output(s), "does not list");
    assert_false(call_with_json(s, ANY_OPERATION, commit_claiming("r/../../a", "r/../../a")));
    assert_contains(scene_output(s), "outside the workspace");
    assert_false(
        call_with_json(s, ANY_OPERATION, json("{'operation':{'kind':'host'},'risk':'safe'}")));
    assert_null(read_text(s->workspace, "a"));
    assert_string_equal(scene_audit_states(s), "tool:denied tool:denied tool:denied");
    assert_true(
        call_with_json(s, ANY_OPERATION, commit_claiming("a", format("%s/a", s->workspace))));
}

static void answer_with_mistakes(seepient_event *request, void *user)
{
    seepient_draft *draft = safe_draft();
    seepient_error *error;
    (void)user;
    seepient_draft_read_file(draft, "a");
    seepient_draft_delete_file(draft, "a");
    assert_int_equal(seepient_event_answer_draft(request, draft, &error),
                     SEEPIENT_INVALID_ARGUMENT);
    seepient_event_fail(request, seepient_error_message(error));
    seepient_error_free(error);
    seepient_draft_free(draft);
}

SCENE(the_builder_reports_its_first_mistake)
{
    seepient_options_add_prepared_tool(s->options, "tool", "", NULL, ANY_OPERATION,
                                       answer_with_mistakes, NULL, NULL);
    assert_false(scene_call(s, "tool", "{}"));
    assert_contains(scene_output(s), "more than one operation");
}

static void use_connector(scene *s, const test_server *web, const char *method)
{
    scene_set(s,
              "{'tools':['read_file',{" DEFINITION ",'connector':'http','mapping':{'version':1,"
              "'operation':'%s','constants':{'url':'%s/items'},"
              "'argumentBindings':{'query.q':'/q'},'secretRefs':['apiToken']}}]}",
              method, server_url(web));
}

SCENE(a_connectors_secret_comes_from_the_options_the_store_or_the_environment)
{
    test_server *web = server_start();
    use_connector(s, web, "get");
    assert_false(scene_call(s, "tool", "{}"));
    assert_contains(scene_output(s), "CONNECTOR_SECRET_UNRESOLVED");
    assert_string_equal(json_at(scene_audit(s), "0.error"), "CONNECTOR_SECRET_UNRESOLVED");

    setenv("API_TOKEN", "from-environment", true);
    for (int source = 0; source < 3; source++) {
        if (source == 1)
            seepient_credential_set(s->options, "apiToken", "from-store", NULL);
        if (source == 2)
            seepient_options_set_secret(s->options, "apiToken", "from-options");
        server_replies(web, .body = "ok");
        assert_true(scene_call(s, "tool", json("{'q':'a&b=${secrets.apiToken}'}")));
    }
    assert_string_equal(server_header(server_request_at(web, 0), "authorization"),
                        "Bearer from-environment");
    assert_string_equal(server_header(server_request_at(web, 1), "authorization"),
                        "Bearer from-store");
    assert_string_equal(server_header(server_request_at(web, 2), "authorization"),
                        "Bearer from-options");
    assert_string_equal(server_request_at(web, 2)->path,
                        "/items?q=a%26b%3D%24%7Bsecrets.apiToken%7D");

    scene_set(s, "{'stateDir':false,'credentials':null}");
    assert_false(scene_call(s, "tool", "{}"));
    unsetenv("API_TOKEN");
    server_stop(web);
}

static void collect(seepient_event *event, void *all)
{
    *(const char **)all = format("%s%s%s", *(const char **)all, seepient_event_text(event),
                                 seepient_event_json(event));
}

SCENE(secrets_appear_in_no_result_event_prompt_or_audit_row)
{
    test_server *web = server_start();
    const char *seen = "";
    for (seepient_event_type type = SEEPIENT_EVENT_TEXT; type <= SEEPIENT_EVENT_DONE; type++)
        seepient_options_on(s->options, type, collect, &seen, NULL);
    seepient_credential_set(s->options, "apiToken", SECRET, NULL);
    seepient_options_set_api_key(s->options, "provider-key-of-this-test");
    write_text(s->workspace, "notes", SECRET " provider-key-of-this-test");
    use_connector(s, web, "post");
    scene_approve(s);
    server_replies(web, .status = 500,
                   .body = "bad " SECRET " " SECRET_BASE64 "== s3cret%2Fvalue%2Bof%3Dthis-test");
    model_calls(s->model, "read_file", json("{'path':'notes'}"));
    model_calls(s->model, "tool", "{}");
    model_fails(s->model, 401, "Wrong key: provider-key-of-this-test");
    assert_int_equal(scene_ask(s), SEEPIENT_PROVIDER_ERROR);

    assert_string_equal(model_tool_result(s->model, 0), "[redacted] [redacted]");
    assert_contains(model_tool_result(s->model, 1), "500");
    assert_contains(s->approval_text, "<the secret apiToken>");
    seen = format("%s%s%s%s%s%s%s", seen, seepient_result_json(s->result),
                  seepient_error_message(s->error), s->approval_text, s->approval_json,
                  server_request_at(s->model, -1)->body, scene_audit(s));
    assert_lacks(seen, "s3cret");
    assert_lacks(seen, "czNjcmV0");
    assert_lacks(seen, "provider-key");
    server_stop(web);
}

SCENE(an_address_that_the_model_chose_is_judged)
{
    test_server *web = server_start();
    const char *arguments = json("{'url':'%s/admin'}", server_url(web));
    scene_set(s, "{'consentMode':'autonomous','tools':[{" DEFINITION ",'connector':'http',"
                 "'mapping':{'version':1,'operation':'get','argumentBindings':{'url':'/url'}}}]}");
    assert_false(scene_call(s, "tool", arguments));
    assert_contains(scene_output(s), "private address");

    scene_set(s, "{'grants':[{'kind':'origin','target':'%s'}]}", server_url(web));
    server_replies(web, .body = "let in");
    assert_true(scene_call(s, "tool", arguments));
    scene_set(s, "{'deploymentCeiling':{'origins':[]}}");
    assert_false(scene_call(s, "tool", arguments));
    server_stop(web);
}

SCENE(a_name_clash_or_a_missing_trust_model_is_refused)
{
    scene_set(s, "{'tools':[{" DEFINITION "}]}");
    assert_int_equal(scene_ask(s), SEEPIENT_INVALID_OPTION);
    assert_contains(seepient_error_message(s->error), "trust");
    scene_set(s, "{'tools':['core']}");
    seepient_options_add_host_tool(s->options, "read_file", "", NULL, 0, NULL, NULL, NULL);
    assert_int_equal(scene_ask(s), SEEPIENT_INVALID_OPTION);
    assert_contains(seepient_error_message(s->error), "read_file");
}

SCENE(a_drafts_url_is_claimed_however_it_is_spelt)
{
    static const char *const endings[] = {"?q=1", "/a#part", "/a/../b"};
    test_server *web = server_start();
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++) {
        seepient_draft *draft = safe_draft();
        seepient_draft_http(draft, "GET", format("%s%s", server_url(web), endings[i]), NULL, 0);
        server_replies(web, .body = "found");
        call_with_draft(s, draft, json(",'origins':['%s']", server_url(web)));
        assert_contains(scene_output(s), "found");
    }
    server_stop(web);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_draft_can_have_no_effect_or_read_a_file),
        cmocka_unit_test(the_user_approves_the_real_effect_whatever_the_draft_says),
        cmocka_unit_test(deleting_what_git_ignores_is_an_ordinary_edit),
        cmocka_unit_test(a_command_is_approved_by_its_exact_arguments),
        cmocka_unit_test(a_secret_goes_only_to_its_tools_origins),
        cmocka_unit_test(a_draft_is_held_to_its_kinds_and_its_claims),
        cmocka_unit_test(the_builder_reports_its_first_mistake),
        cmocka_unit_test(a_connectors_secret_comes_from_the_options_the_store_or_the_environment),
        cmocka_unit_test(secrets_appear_in_no_result_event_prompt_or_audit_row),
        cmocka_unit_test(an_address_that_the_model_chose_is_judged),
        cmocka_unit_test(a_name_clash_or_a_missing_trust_model_is_refused),
        cmocka_unit_test(a_drafts_url_is_claimed_however_it_is_spelt),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
