#include "tools/draft.h"
#include "unit/tool_driver.h"

static const char *prepared_tool(const char *rest)
{
    return json("{'definition':{'function':{'name':'report'}},'trust':'prepared',%s}", rest);
}

static sp_call start_prepared(void)
{
    sp_call call = start(prepared_tool(json("'allowedOperationKinds':['none']")), "{}");
    expect_yield(&call, NOTHING, SP_YIELD_PREPARE);
    return call;
}

static const sp_json *draft_of(const char *operation)
{
    return parse(json("{'risk':'safe','operation':%s}", operation));
}

/* A call that has yielded this operation. */
static sp_call drafted(const char *operation)
{
    sp_call call = start_prepared();
    next_draft(&call, (sp_outcome){.json = draft_of(operation)});
    return call;
}

static const char *fault_of(const sp_json *document)
{
    sp_draft draft;
    return message_of(sp_draft_read(document, &(sp_artifact){.id = 1}, &arena, &draft));
}

TEST(an_entry_gives_its_operations_origins_and_secrets)
{
    const sp_tool_facts *facts =
        &compose(prepared_tool(json("'allowedOperationKinds':['broker','none'],'secretRefs':['K'],"
                                    "'origins':['HTTPS://API.Example:443/']")))
             .tools->facts;
    assert_int_equal(facts->rung, SP_RUNG_PREPARED);
    assert_int_equal(facts->operations, SEEPIENT_OPERATION_BROKER | SEEPIENT_OPERATION_NONE);
    assert_string_equal(facts->origins.items[0], "https://api.example");
    assert_string_equal(facts->secret_refs.items[0], "K");
}

TEST(an_entry_that_would_mislead_is_refused)
{
    const char *cases[][2] = {
        {json("'origins':[]"), "allowedOperationKinds is missing"},
        {json("'allowedOperationKinds':[]"), "must list one or more"},
        {json("'allowedOperationKinds':['host']"), "must list one or more"},
        {json("'allowedOperationKinds':['model']"), "must list one or more"},
        {json("'allowedOperationKinds':['broker'],'secretRefs':['K']"), "but no origins"},
        {json("'allowedOperationKinds':['broker'],'origins':['https://a.example/v1']"), "no path"},
        {json("'allowedOperationKinds':['broker'],'origins':['a.example']"), "origins[0]: the URL"},
    };
    for (size_t i = 0; i < SP_COUNT(cases); i++)
        assert_contains(refusal(prepared_tool(cases[i][0])), cases[i][1]);
}

TEST(a_target_object_is_only_a_path)
{
    const char *target = json("{'canonicalPath':'/w/r/a.txt','canonicalParent':'/w/r',"
                              "'basename':'a.txt','exists':true,'finalSymlink':false}");
    const sp_json *document = parse(json(
        "{'operation':{'kind':'commit-files','commits':[{'destination':%s,'content':{'artifact':2}}"
        ","
        "{'destination':'b','content':''},{'destination':'c','delete':true}]},"
        "'effects':[{'kind':'filesystem-write','targets':[{'target':%s,'mode':'create'},'b']}],"
        "'risk':'edit','display':{'title':'T','summary':'S','canonicalTargets':['/w/r/a.txt'],"
        "'effects':['filesystem-write']}}",
        target, target));
    sp_artifact first = {NULL, 1, sp_text_of("other")};
    sp_artifact second = {&first, 2, {"a\0b", 3}};
    sp_call call = start_prepared();
    sp_draft draft = next_draft(&call, (sp_outcome){.json = document, .artifacts = &second});
    assert_int_equal(draft.operation, SP_OP_COMMIT_FILES);
    assert_int_equal(draft.risk, SEEPIENT_RISK_EDIT);
    assert_string_equal(draft.title, "T");
    assert_string_equal(draft.summary, "S");
    assert_int_equal(draft.file_count, 3);
    assert_null(draft.files[0].canonical);
    assert_false(draft.files[0].exists);
    assert_true(sp_text_equal(draft.files[0].content, second.bytes));
    assert_int_equal(draft.claims.count, 2);
    assert_string_equal(draft.claims.items[0].target, "/w/r/a.txt");
    assert_string_equal(result(&call, NOTHING), "Wrote /w/r/a.txt.\nWrote b.\nDeleted c.");
}

TEST(none_and_read_file_give_their_text)
{
    sp_call call = drafted(json("{'kind':'none','result':'42'}"));
    assert_string_equal(result(&call, NOTHING), "42");

    call = drafted(json("{'kind':'read-file','target':'a','offset':2,'limit':1}"));
    assert_int_equal(call.draft.read.offset, 2);
    assert_int_equal(call.draft.read.limit, 1);
    sp_outcome window = {sp_text_of("b\n"), .has_more = true, .first_line = 2, .line_count = 1};
    assert_string_equal(result(&call, window), "b\n[Showing lines 2-2. More follow.]");
}

TEST(a_failed_process_still_gives_its_output)
{
    const char *operation = json("{'kind':'process','argv':['make','x'],'cwd':'d','timeoutMs':9}");
    sp_call call = drafted(operation);
    assert_string_equal(call.draft.process.argv.items[1], "x");
    assert_string_equal(call.draft.process.directory, "d");
    assert_int_equal(call.draft.process.timeout_ms, 9);
    assert_string_equal(result(&call, giving("ok\n")), "ok\n");
    assert_false(call.result->parts[0].failed);

    call = drafted(operation);
    assert_string_equal(result(&call, (sp_outcome){sp_text_of("no rule"), 2}),
                        "[Exit status 2]\nno rule");
    assert_true(call.result->parts[0].failed);
}

TEST(a_response_gives_its_status_and_names_what_is_not_text)
{
    const char *operation =
        json("{'kind':'broker','request':{'method':'PUT','url':'https://a.example','body':'b',"
             "'headers':[{'name':'X-Key','secretRef':'K'}],'timeoutMs':5}}");
    const struct {
        sp_outcome outcome;
        const char *text;
        bool failed;
    } cases[] = {
        {{{"fine", 4}, 200}, "fine", false},
        {{{0}, 204}, "[HTTP status 204, with no body]", false},
        {{{"bad", 3}, 400}, "[HTTP status 400]\nbad", true},
        {{{"a\0b", 3}, 200}, "[The response is not text: 3 bytes of binary data.]", false},
    };
    for (size_t i = 0; i < SP_COUNT(cases); i++) {
        sp_call call = drafted(operation);
        assert_string_equal(string_of(call.draft.fetch.body), "b");
        assert_string_equal(call.draft.fetch.headers[0].secret_ref, "K");
        assert_string_equal(call.draft.fetch.headers[0].value, "");
        assert_string_equal(result(&call, cases[i].outcome), cases[i].text);
        assert_int_equal(call.result->parts[0].failed, cases[i].failed);
    }
}

TEST(a_malformed_draft_names_its_fault)
{
    const char *commit = "{'kind':'commit-files','commits':[{'destination':'a',%s}]}";
    const char *cases[][2] = {
        {json("{'kind':'host'}"), "operation.kind must be one of"},
        {json("{'kind':'none','argv':[]}"), "operation.argv is not a known key"},
        {json("{'kind':'read-file','target':''}"), "operation.target must be a path"},
        {json("{'kind':'process','argv':[]}"), "must start with a program"},
        {json("{'kind':'broker','request':{'method':'GET'}}"), "request.url is missing"},
        {json("{'kind':'commit-files','commits':[]}"), "must list a file"},
        {json(commit, json("'delete':false")), "commits[0]: give either"},
        {json(commit, json("'delete':true,'content':''")), "give either"},
        {json(commit, json("'content':7")), "must be a string or"},
        {json(commit, json("'content':{'artifact':4294967297}")), "that this request lacks"},
    };
    for (size_t i = 0; i < SP_COUNT(cases); i++)
        assert_contains(fault_of(draft_of(cases[i][0])), cases[i][1]);
    assert_contains(fault_of(parse(json("{'operation':{'kind':'none'}}"))), "risk is missing");
    assert_contains(fault_of(parse(json("{'operation':{'kind':'none'},'risk':'safe','effects':"
                                        "[{'kind':'secret-use','targets':[]}]}"))),
                    "effects[0].targets is not a known key");

    sp_call call = start_prepared();
    assert_contains(failure(&call, giving("only text")), "report did nothing");
}

TEST(each_of_many_commits_finds_its_artifact)
{
    enum { COUNT = 20000 };
    sp_artifact *artifacts = sp_arena_alloc(&arena, COUNT, sizeof *artifacts);
    sp_buf commits = {0};
    for (uint32_t i = 0; i < COUNT; i++) {
        artifacts[i] = (sp_artifact){i ? &artifacts[i - 1] : NULL, i + 1, {"", i}};
        sp_buf_format(&commits, "%s{\"destination\":\"f\",\"content\":{\"artifact\":%u}}",
                      i ? "," : "", i + 1);
    }
    const char *operation =
        json("{'kind':'commit-files','commits':[%s]}", sp_arena_adopt(&arena, &commits).data);
    sp_draft draft;
    succeed(sp_draft_read(draft_of(operation), &artifacts[COUNT - 1], &arena, &draft));
    for (size_t i = 0; i < COUNT; i++)
        assert_int_equal(draft.files[i].content.length, i);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TOOL_TEST(an_entry_gives_its_operations_origins_and_secrets),
        TOOL_TEST(an_entry_that_would_mislead_is_refused),
        TOOL_TEST(a_target_object_is_only_a_path),
        TOOL_TEST(none_and_read_file_give_their_text),
        TOOL_TEST(a_failed_process_still_gives_its_output),
        TOOL_TEST(a_response_gives_its_status_and_names_what_is_not_text),
        TOOL_TEST(a_malformed_draft_names_its_fault),
        TOOL_TEST(each_of_many_commits_finds_its_artifact),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
