/* Approvals: what they show, what they allow, and the grants that they add. */
#include "support/scene.h"

#include <sqlite3.h>
#include <sys/stat.h>

#define WRITE(path) "write_file", json("{'path':'%s','content':'new'}", path)

/* How many approvals one turn with these two writes takes. */
static int approvals_for(scene *s, seepient_agent *agent, const char *first, const char *second)
{
    s->approvals = 0;
    model_answers(s->model, .calls = {{WRITE(first)}, {WRITE(second)}});
    model_says(s->model, "Done.");
    assert_int_equal(agent ? scene_chat(s, agent, "Write.") : scene_ask(s), SEEPIENT_OK);
    return s->approvals;
}

static seepient_event *hold_approval(scene *s)
{
    scene_set(s, "{'approvalBroker':true}");
    model_calls(s->model, WRITE("a"));
    model_says(s->model, "Done.");
    scene_start(s);
    return scene_next(s, SEEPIENT_REQUEST_APPROVAL);
}

static void allow_and_finish(scene *s, seepient_event *approval)
{
    assert_int_equal(seepient_event_allow(approval, SEEPIENT_SCOPE_ONCE), SEEPIENT_OK);
    seepient_event_free(approval);
    assert_int_equal(scene_finish(s), SEEPIENT_OK);
}

static const char *stored_grants(scene *s)
{
    seepient_value *grants;
    assert_int_equal(seepient_grant_list(s->options, &grants, NULL), SEEPIENT_OK);
    return value_text(grants);
}

SCENE(an_edit_is_shown_as_a_diff_and_keeps_the_files_form)
{
    const char *path = format("%s/run.bat", s->workspace);
    struct stat status;
    write_text(s->workspace, "run.bat", "\xef\xbb\xbfone\r\ntwo\r\nthree");
    assert_int_equal(chmod(path, 0750), 0);
    scene_approve(s);
    assert_true(scene_call(
        s, "edit_file",
        json("{'path':'run.bat','old_string':'one\\ntwo','new_string':'one\\n2\\n2b'}")));
    assert_string_equal(read_text(s->workspace, "run.bat"), "\xef\xbb\xbfone\r\n2\r\n2b\r\nthree");
    assert_int_equal(stat(path, &status), 0);
    assert_int_equal(status.st_mode & 07777, 0750);

    assert_int_equal(s->approvals, 1);
    assert_contains(s->approval_text, format("change %s\n", path));
    assert_contains(s->approval_text, "--- a/run.bat\n+++ b/run.bat\n");
    assert_contains(json_at(s->approval_json, "diff"), "-two\\r\n+2\\r\n+2b\\r\n");
    assert_string_equal(json_at(s->approval_json, "effects.0.target"), path);
    assert_string_equal(scene_audit_states(s), "edit_file:dispatched edit_file:succeeded "
                                               "edit_file:dispatched edit_file:succeeded");
    assert_string_equal(json_at(scene_audit(s), "2.decidedBy"), "approval");
    assert_string_equal(json_at(scene_audit(s), "2.actionDigest"),
                        json_at(s->approval_json, "actionDigest"));
}

SCENE(a_denial_tells_the_model_why_and_changes_nothing)
{
    scene_approve(s);
    s->denies = true;
    assert_false(scene_call(s, WRITE("new/a")));
    assert_string_equal(model_tool_result(s->model, 0), "Denied by the user: not today");
    assert_null(read_text(s->workspace, "new"));
    assert_string_equal(scene_audit_states(s), "write_file:denied");
}

SCENE(nothing_in_an_approval_can_steer_a_terminal)
{
    scene_approve(s);
    s->denies = true;
    scene_call(s, "write_file",
               json("{'path':'a\\n  read b','content':'\\u001b[2Jx\\r\\u202ey\\u009b'}"));
    assert_contains(s->approval_text, "/a\\n  read b\n");
    assert_contains(s->approval_text, "+\\x1b[2Jx\\r\\u{202e}y\\u{9b}");
    assert_lacks(s->approval_text, "\n  read b");
    assert_lacks(json_at(s->approval_json, "diff"), "\x1b");
}

SCENE(what_is_too_long_to_show_is_marked_as_cut)
{
    seepient_options_add_host_tool(s->options, "pay", "", NULL, SEEPIENT_RISK_HIGH,
                                   answer_with_text, "paid", NULL);
    scene_approve(s);
    assert_true(scene_call(s, "pay", json("{'note':'%*s','to':'me'}", 20000, "")));
    assert_contains(s->approval_text, "more bytes are not shown]");
    assert_contains(s->approval_text, "It is a host tool");
    assert_string_equal(json_at(s->approval_json, "authority"), "host");
    assert_string_equal(json_at(scene_audit(s), "0.authority"), "host");
}

SCENE(a_file_that_changed_after_the_question_is_a_conflict)
{
    write_text(s->workspace, "a", "old");
    seepient_event *approval = hold_approval(s);
    write_text(s->workspace, "a", "the user's");
    allow_and_finish(s, approval);
    assert_string_equal(scene_result(s, "toolCalls.0.success"), "false");
    assert_string_equal(read_text(s->workspace, "a"), "the user's");
    assert_string_equal(json_at(scene_audit(s), "1.error"), "CONFLICT");
}

SCENE(an_approval_expires)
{
    scene_set(s, "{'approvalTimeoutMs':300}");
    seepient_event *approval = hold_approval(s);
    assert_int_equal(scene_finish(s), SEEPIENT_OK);
    assert_int_equal(seepient_event_allow(approval, SEEPIENT_SCOPE_ONCE), SEEPIENT_STALE);
    assert_contains(scene_output(s), "in time");
    assert_null(read_text(s->workspace, "a"));
    seepient_event_free(approval);
}

SCENE(an_approval_counts_only_through_the_ledger)
{
    seepient_event *approval = hold_approval(s);
    const char *digest = json_at(seepient_event_json(approval), "actionDigest");
    assert_int_equal(seepient_approval_revoke(s->options, digest, NULL), SEEPIENT_OK);
    allow_and_finish(s, approval);
    assert_contains(scene_output(s), "revoked");
    assert_null(read_text(s->workspace, "a"));

    approval = hold_approval(s);
    digest = json_at(seepient_event_json(approval), "actionDigest");
    allow_and_finish(s, approval);
    assert_string_equal(read_text(s->workspace, "a"), "new");
    assert_int_equal(seepient_approval_revoke(s->options, digest, NULL), SEEPIENT_CONFLICT);
}

SCENE(an_approval_is_for_one_action_whatever_the_history_says)
{
    scene_approve(s);
    seepient_agent *agent = scene_agent(s);
    assert_int_equal(approvals_for(s, agent, "a", "a"), 2);
    assert_int_equal(approvals_for(s, agent, "a", "a"), 2);
    seepient_agent_free(agent);
}

SCENE(a_grant_for_the_run_ends_with_it)
{
    scene_approve(s);
    s->scope = SEEPIENT_SCOPE_RUN;
    seepient_agent *agent = scene_agent(s);
    assert_int_equal(approvals_for(s, agent, "a", "a"), 1);
    assert_int_equal(approvals_for(s, agent, "a", "b"), 2);
    seepient_agent_free(agent);
}

SCENE(a_grant_for_the_session_lasts_until_it_is_revoked)
{
    seepient_value *grants;
    scene_approve(s);
    s->scope = SEEPIENT_SCOPE_SESSION;
    seepient_agent *agent = scene_agent(s);
    assert_int_equal(approvals_for(s, agent, "a", "a"), 1);
    assert_int_equal(approvals_for(s, agent, "a", "a"), 0);
    assert_int_equal(approvals_for(s, NULL, "a", "a"), 1);

    assert_int_equal(seepient_agent_grants(agent, &grants, NULL), SEEPIENT_OK);
    const char *id = json_at(value_text(grants), "0.id");
    assert_int_equal(seepient_agent_revoke_grant(agent, id, NULL), SEEPIENT_OK);
    assert_int_equal(seepient_agent_revoke_grant(agent, id, NULL), SEEPIENT_NOT_FOUND);
    assert_int_equal(approvals_for(s, agent, "a", "a"), 1);
    seepient_agent_free(agent);
}

SCENE(a_grant_for_the_project_is_stored_and_its_revocation_holds_at_once)
{
    scene_approve(s);
    s->scope = SEEPIENT_SCOPE_PROJECT;
    assert_int_equal(approvals_for(s, NULL, "a", "a"), 1);
    seepient_agent *agent = scene_agent(s);
    assert_int_equal(approvals_for(s, agent, "a", "a"), 0);
    assert_string_equal(json_at(stored_grants(s), "0.target"), format("%s/a", s->workspace));

    s->denies = true;
    assert_false(scene_call(s, "write_file", json("{'path':'a','content':''}")));
    assert_int_equal(seepient_grant_revoke(s->options, json_at(stored_grants(s), "0.id"), NULL),
                     SEEPIENT_OK);
    assert_int_equal(approvals_for(s, agent, "a", "a"), 2);
    seepient_agent_free(agent);
}

SCENE(leave_to_list_a_directory_is_not_leave_to_read_in_it)
{
    const char *outside = temp_dir();
    write_text(outside, "note", "far");
    scene_approve(s);
    s->scope = SEEPIENT_SCOPE_PROJECT;
    assert_true(scene_call(s, "read_file", json("{'path':'%s'}", outside)));
    assert_true(scene_call(s, "read_file", json("{'path':'%s/note'}", outside)));
    assert_int_equal(s->approvals, 2);
}

static void define_pay(scene *s, const char *description)
{
    scene_set(s,
              "{'tools':[{'trust':'host','declaration':{'risk':'high'},'definition':"
              "{'type':'function','function':{'name':'pay','description':'%s'}}}]}",
              description);
}

SCENE(a_grant_lapses_when_its_tool_is_redefined)
{
    scene_approve(s);
    s->scope = SEEPIENT_SCOPE_PROJECT;
    seepient_options_on(s->options, SEEPIENT_REQUEST_TOOL, answer_with_text, "paid", NULL);
    define_pay(s, "Pays a little.");
    assert_true(scene_call(s, "pay", "{}"));
    assert_true(scene_call(s, "pay", "{}"));
    assert_int_equal(s->approvals, 1);
    define_pay(s, "Pays a lot.");
    assert_true(scene_call(s, "pay", "{}"));
    assert_int_equal(s->approvals, 2);
}

SCENE(a_damaged_policy_store_grants_nothing)
{
    sqlite3 *database;
    scene_approve(s);
    s->scope = SEEPIENT_SCOPE_PROJECT;
    assert_int_equal(approvals_for(s, NULL, "a", "a"), 1);
    assert_int_equal(sqlite3_open(format("%s/seepient.db", s->state), &database), SQLITE_OK);
    assert_int_equal(
        sqlite3_exec(database, "UPDATE policies SET document = document || 'x'", NULL, NULL, NULL),
        SQLITE_OK);
    sqlite3_close(database);

    s->scope = SEEPIENT_SCOPE_ONCE;
    assert_int_equal(approvals_for(s, NULL, "a", "a"), 2);
    assert_int_equal(seepient_grant_list(s->options, NULL, NULL), SEEPIENT_STORE_FAILED);
    assert_int_equal(seepient_grant_revoke(s->options, "all", NULL), SEEPIENT_OK);
    assert_string_equal(stored_grants(s), "[]");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_edit_is_shown_as_a_diff_and_keeps_the_files_form),
        cmocka_unit_test(a_denial_tells_the_model_why_and_changes_nothing),
        cmocka_unit_test(nothing_in_an_approval_can_steer_a_terminal),
        cmocka_unit_test(what_is_too_long_to_show_is_marked_as_cut),
        cmocka_unit_test(a_file_that_changed_after_the_question_is_a_conflict),
        cmocka_unit_test(an_approval_expires),
        cmocka_unit_test(an_approval_counts_only_through_the_ledger),
        cmocka_unit_test(an_approval_is_for_one_action_whatever_the_history_says),
        cmocka_unit_test(a_grant_for_the_run_ends_with_it),
        cmocka_unit_test(a_grant_for_the_session_lasts_until_it_is_revoked),
        cmocka_unit_test(a_grant_for_the_project_is_stored_and_its_revocation_holds_at_once),
        cmocka_unit_test(leave_to_list_a_directory_is_not_leave_to_read_in_it),
        cmocka_unit_test(a_grant_lapses_when_its_tool_is_redefined),
        cmocka_unit_test(a_damaged_policy_store_grants_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
