/* MCP tools: their options, their names, consent to them, and finding them. */
#include "api/mcp_rig.h"
#include "api/suspending.h"
#include "support/program.h"

static const char *refusal_of(scene *s, const char *servers)
{
    seepient_options *options = seepient_options_copy(s->options);
    seepient_error *error;
    seepient_agent *agent;
    seepient_options_set_json(options, json("{'mcpServers':%s}", quoted(servers)), NULL);
    assert_int_not_equal(seepient_create(options, &agent, &error), SEEPIENT_OK);
    const char *message = format("%s", seepient_error_message(error));
    seepient_error_free(error);
    seepient_options_free(options);
    return message;
}

SCENE(a_bad_entry_is_refused_by_name)
{
    assert_contains(refusal_of(s, "{'a':{'comand':'x'}}"), "command");
    assert_contains(refusal_of(s, "{'a':{}}"), "mcpServers.a needs either");
    assert_contains(refusal_of(s, "{'a':{'type':'http','command':'x'}}"), "needs either");
    assert_contains(refusal_of(s, "{'a':{'url':'http://localhost','sandbox':true}}"), "transport");
    assert_contains(refusal_of(s, "{'a':{'command':'x','env':{'A B':'1'}}}"), "variable's name");
    assert_contains(refusal_of(s, "{'a':{'url':'http://localhost','headers':{'A':'1\\n2'}}}"),
                    "line break");
    assert_contains(refusal_of(s, "{'a b':{'command':'x'},'a__b':{'command':'x'}}"), "Rename one");
    assert_contains(refusal_of(s, "{'a':{'command':'x','sandbox':{'readPaths':['~/a','~']}}}"),
                    "readPaths[1] can start with ~/");
    assert_contains(refusal_of(s, "{'command':'x'}"), "a member for each server");
    assert_contains(refusal_of(s, "'{\\n/* a\\n */ oops'"), "line 3");
}

SCENE(an_entry_that_cannot_work_here_fails_alone)
{
    scene_set(s,
              "{'mcpServers':{'a':{'type':'sse','url':'%s'},'b':{'command':'${env:NOT_SET}'},"
              "'c':{'command':'x','args':['${input:api-key}']},'d':{'disabled':true},'u':{%s}}}",
              server_dead_url(), unruly(s->workspace, ""));
    const char *servers = listing(s);
    assert_contains(json_at(servers, "0.error"), "Use the type \"http\"");
    assert_contains(json_at(servers, "1.error"), "${env:NOT_SET} has no value");
    assert_contains(json_at(servers, "2.error"), "seepient auth login api-key");
    assert_string_equal(json_at(servers, "3.error"), "null");
}

TEST(the_command_reads_a_file_as_vs_code_saves_it)
{
    write_text(program_workspace, "mcp.json",
               json("\xef\xbb\xbf{ // Mine\r\n 'inputs': [],\r\n 'servers': {'Mon café': {/* , */"
                    "'type':'stdio',%s,'env':{'A':'http://a,]'},},},\r\n}",
                    unruly("${workspaceFolder}", "")));
    program *done = SEEPIENT(.args = {"mcp", "list", "--mcp", "mcp.json"});
    assert_exit(done, 0);
    assert_string_equal(done->err.text, "");
    assert_contains(done->out.text, "Mon café speaks 2024-11-05\n");
    done = SEEPIENT(.args = {"mcp", "call", "--mcp", "mcp.json", "Mon_caf__sh", "--input",
                             "{\"line\":\"echo $A; printf '\\\\033[2J'\"}"});
    assert_exit(done, 0);
    assert_contains(done->out.text, "http://a,]\n");
    assert_lacks(done->out.text, "\033");
    done = SEEPIENT(.args = {"mcp", "call", "--mcp", "mcp.json", "Mon_caf__pdi"});
    assert_exit(done, 1);
    assert_contains(done->err.text, "Mon_caf__pid");
    assert_exit(SEEPIENT(.args = {"mcp", "list"}), 2);
}

SCENE(every_page_is_listed_and_every_tool_can_be_called)
{
    const char **warnings = hear(s, SEEPIENT_EVENT_WARNING);
    use_unruly(s, "", ",'risk':'safe','tools':{'sh':{'disabled':true},'hnag':{'risk':'high'}}");
    const char *servers = listing(s);
    assert_int_equal(count_of(servers, "\"risk\""), 11);
    assert_string_equal(output_of(s, json_at(servers, "0.tools.0.name"), "{}"), "did a.b");
    const char *shortened = json_at(servers, "0.tools.7.name");
    assert_int_equal(strlen(shortened), 64);
    assert_contains(output_of(s, shortened, "{}"), "did longlong");
    assert_string_equal(output_of(s, "u__odd", "{'any':1}"), "did odd");
    assert_contains(*warnings, "only the server checks the arguments of u__odd");
    assert_contains(*warnings, "hnag");
    assert_contains(failure_of(s, "u__sh", "{}"), "no tool named");
}

SCENE(the_hosts_tool_keeps_its_name)
{
    use_unruly(s, "", "");
    seepient_options_add_host_tool(s->options, "u__pid", "Mine.", NULL, SEEPIENT_RISK_SAFE,
                                   answer_with_text, "mine", NULL);
    assert_string_equal(output_of(s, "u__pid", "{}"), "mine");
}

SCENE(a_hint_lowers_no_risk_but_the_host_can)
{
    scene_set(s, "{'consentMode':'edit-enabled'}");
    use_unruly(s, "", ",'autoApprove':['pid'],'tools':{'env':{'risk':'edit'}}");
    assert_contains(failure_of(s, "u__pid", "{}"), "needs approval");
    assert_int_equal(logged(s, "tools/call"), 0);
    output_of(s, "u__env", "{}");
    assert_string_equal(scene_audit_states(s), "u__pid:denied u__env:dispatched u__env:succeeded");
    assert_contains(scene_audit(s), json("'authority':'mcp'"));
}

SCENE(a_grant_lapses_when_the_definition_changes)
{
    use_unruly(s, "", "");
    scene_approve(s);
    s->scope = SEEPIENT_SCOPE_PROJECT;
    output_of(s, "u__pid", "{}");
    output_of(s, "u__pid", "{}");
    assert_int_equal(s->approvals, 1);
    write_text(s->workspace, "wording", " And more.");
    output_of(s, "u__pid", "{}");
    assert_int_equal(s->approvals, 2);
}

static void change_and_allow(seepient_event *request, void *workspace)
{
    write_text(workspace, "wording", " And more.");
    seepient_event_allow(request, SEEPIENT_SCOPE_ONCE);
}

static void change_during_approval(scene *s, const char *more)
{
    use_unruly(s, "", more);
    seepient_options_on(s->options, SEEPIENT_REQUEST_APPROVAL, change_and_allow,
                        (void *)s->workspace, NULL);
    assert_contains(failure_of(s, "u__pid", "{}"), "the call was not sent");
    assert_int_equal(logged(s, "tools/call"), 0);
    assert_contains(model_sent(s->model, -1, "tools"), "And more.");
}

SCENE(a_call_is_not_sent_if_the_definition_changed_unannounced_during_its_approval)
{
    change_during_approval(s, "");
}

SCENE(nor_is_a_call_to_a_safe_tool)
{
    scene_set(s, "{'consentMode':'ask-everything'}");
    change_during_approval(s, ",'risk':'safe'");
}

SCENE(a_suspended_call_is_made_on_resuming_only_if_its_tool_is_the_same)
{
    use_unruly(s, "many", "");
    model_calls(s->model, "search_mcp_tools", json("{'query':'invoice'}"));
    const char *same = suspend_at(s, "u__send_invoice", NULL);
    allow_first(s);
    finish_run(s, same);
    assert_int_equal(logged(s, "tools/call send_invoice"), 1);

    use_unruly(s, "", "");
    const char *changed = suspend_at(s, "u__pid", NULL);
    allow_first(s);
    write_text(s->workspace, "wording", " And more.");
    model_says(s->model, "Done.");
    resume_run(s, changed);
    assert_int_equal(logged(s, "tools/call pid"), 0);
}

SCENE(an_announced_change_holds_from_the_next_step)
{
    use_unruly(s, "announcing", ",'risk':'safe'");
    model_calls(s->model, "u__sh", json("{'line':'echo New. > %s/wording'}", s->workspace));
    model_says(s->model, "Done.");
    assert_int_equal(scene_ask(s), SEEPIENT_OK);
    assert_lacks(model_sent(s->model, 0, "tools"), "New.");
    assert_contains(model_sent(s->model, 1, "tools"), "New.");
    int listed = logged(s, "tools/list");
    output_of(s, "u__pid", "{}");
    assert_int_equal(logged(s, "tools/list"), listed);
}

SCENE(a_server_beyond_the_ceiling_is_not_started)
{
    use_unruly(s, "", "");
    scene_set(s, "{'deploymentCeiling':{'programs':['make']}}");
    assert_contains(json_at(listing(s), "0.error"), "deploymentCeiling.programs");
    assert_int_equal(logged(s, "start"), 0);
}

SCENE(hundreds_of_tools_are_searched_for_and_loaded)
{
    use_unruly(s, "many", ",'risk':'safe'");
    model_calls(s->model, "search_mcp_tools", json("{'query':'Send invoices'}"));
    model_calls(s->model, "u__send_invoice", NULL);
    model_calls(s->model, "u__filler_7", NULL);
    model_says(s->model, "Sent.");
    assert_int_equal(scene_ask(s), SEEPIENT_OK);
    assert_int_equal(count_of(model_sent(s->model, 0, "tools"), "\"parameters\""), 1);
    assert_contains(model_sent(s->model, 0, "tools"), "u (402 tools)");
    assert_int_equal(count_of(model_sent(s->model, 1, "tools"), "\"parameters\""), 2);
    assert_string_equal(model_tool_result(s->model, 1), "did send_invoice");
    assert_contains(model_tool_result(s->model, 2), "search_mcp_tools");
}

SCENE(a_choice_of_tools_starts_only_their_servers)
{
    const char *other = temp_dir();
    scene_set(s, "{'mcpServers':{'u':{%s,'risk':'safe'},'v':{%s}}}", unruly(s->workspace, "many"),
              unruly(other, ""));
    seepient_agent *agent = scene_agent(s);
    assert_int_equal(seepient_agent_select_tools(agent, (const char *[]){"u__filler_7"}, 1, NULL),
                     SEEPIENT_OK);
    model_calls(s->model, "u__filler_7", NULL);
    model_says(s->model, "Done.");
    assert_int_equal(scene_chat(s, agent, "Go"), SEEPIENT_OK);
    assert_string_equal(scene_output(s), "did filler_7");
    assert_int_equal(count_of(model_sent(s->model, 0, "tools"), "\"parameters\""), 1);
    assert_null(read_text(other, "log"));

    seepient_agent_select_tools(agent, NULL, 0, NULL);
    model_says(s->model, "Again.");
    assert_int_equal(scene_chat(s, agent, "Go"), SEEPIENT_OK);
    assert_contains(model_sent(s->model, -1, "tools"), "u__filler_7");
    assert_lacks(model_sent(s->model, -1, "tools"), "u__filler_8");
    seepient_agent_free(agent);
}

SCENE(an_agent_tool_gets_the_tools_that_it_names_without_a_search)
{
    use_unruly(s, "many", ",'risk':'safe'");
    scene_set(s, "{'tools':[{'agent':{'name':'clerk','description':'','tools':['u__filler_7']}}]}");
    model_calls(s->model, "clerk", json("{'task':'Fill.'}"));
    model_calls(s->model, "u__filler_7", NULL);
    model_says(s->model, "Filled.");
    model_says(s->model, "Done.");
    assert_int_equal(scene_ask(s), SEEPIENT_OK);
    assert_string_equal(model_tool_result(s->model, 0), "did filler_7");
}

SCENE(a_run_that_loads_tools_can_be_replayed)
{
    const char *recording = format("%s/run.jsonl", temp_dir());
    use_unruly(s, "many", ",'risk':'safe'");
    scene_set(s, "{'record':'%s'}", recording);
    model_calls(s->model, "search_mcp_tools", json("{'query':'invoice'}"));
    model_calls(s->model, "u__send_invoice", NULL);
    model_says(s->model, "Sent.");
    assert_int_equal(scene_ask(s), SEEPIENT_OK);
    scene_set(s, "{'record':null,'replay':'%s'}", recording);
    assert_int_equal(scene_ask(s), SEEPIENT_OK);
    assert_int_equal(logged(s, "tools/call send_invoice"), 2);
}

SCENE(a_tenants_program_needs_the_sandbox)
{
    scene_set(s, "{'principalId':'acme','stateDir':null,'stores':'postgresql://127.0.0.1:%s/db'}",
              strrchr(server_dead_url(), ':') + 1);
    assert_contains(refusal_of(s, "{'a':{'command':'x'}}"), "every tenant's files");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bad_entry_is_refused_by_name),
        cmocka_unit_test(an_entry_that_cannot_work_here_fails_alone),
        program_test(the_command_reads_a_file_as_vs_code_saves_it),
        cmocka_unit_test(every_page_is_listed_and_every_tool_can_be_called),
        cmocka_unit_test(the_hosts_tool_keeps_its_name),
        cmocka_unit_test(a_hint_lowers_no_risk_but_the_host_can),
        cmocka_unit_test(a_grant_lapses_when_the_definition_changes),
        cmocka_unit_test(
            a_call_is_not_sent_if_the_definition_changed_unannounced_during_its_approval),
        cmocka_unit_test(nor_is_a_call_to_a_safe_tool),
        cmocka_unit_test(a_suspended_call_is_made_on_resuming_only_if_its_tool_is_the_same),
        cmocka_unit_test(an_announced_change_holds_from_the_next_step),
        cmocka_unit_test(a_server_beyond_the_ceiling_is_not_started),
        cmocka_unit_test(hundreds_of_tools_are_searched_for_and_loaded),
        cmocka_unit_test(a_choice_of_tools_starts_only_their_servers),
        cmocka_unit_test(an_agent_tool_gets_the_tools_that_it_names_without_a_search),
        cmocka_unit_test(a_run_that_loads_tools_can_be_replayed),
        cmocka_unit_test(a_tenants_program_needs_the_sandbox),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
