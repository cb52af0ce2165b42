/* Exporting, importing and forking conversations. */
#include "support/conversation.h"
#include "support/pixel.h"

#define ENTRY(type, content) "{'version':1,'type':'" type "','" type "':" content "}"
#define SAID(role, parts) ENTRY("message", "{'role':'" role "','time':5,'parts':[" parts "]}")
#define FROM(origin, parts)                                                                        \
    ENTRY("message", "{'role':'assistant','time':5,'origin':'" origin "','parts':[" parts "]}")
#define HI "{'type':'text','text':'Hi.'}"
#define PROMPT SAID("user", HI)
#define CALL(id) "{'type':'call','id':'" id "','name':'f','text':'{}'}"
#define RESULT(id) "{'type':'result','id':'" id "','name':'f','text':'1'}"
#define SUMMARY(covers)                                                                            \
    ENTRY("summary", "{'covers':" #covers ",'message':{'role':'user','time':5,'parts':["           \
                     "{'type':'text','text':'In short.'}]}}")

static const char *document(const char *entries)
{
    char *text =
        (char *)format("{'format':'seepient-conversation','version':1,'entries':[%s]}", entries);
    for (char *quote = text; (quote = strchr(quote, '\''));)
        *quote = '"';
    return text;
}

static seepient_status import(scene *s, seepient_agent *agent, const char *text)
{
    seepient_error_free(s->error);
    return seepient_agent_import(agent, text, strlen(text), &s->error);
}

static void answer_with_nul(seepient_event *request, void *user)
{
    (void)user;
    seepient_event_answer_bytes(request, "a\0b", 3);
}

SCENE(an_import_sends_the_model_what_the_original_would)
{
    scene_set(s, "{'tools':[{'trust':'host','definition':{'function':{'name':'f'}}}]}");
    seepient_options_on(s->options, SEEPIENT_REQUEST_TOOL, answer_with_nul, NULL, NULL);
    seepient_agent *original = scene_agent(s), *copy = scene_agent(s);
    assert_int_equal(seepient_agent_add_image(original, "image/png", "\x89PNG", 4, NULL),
                     SEEPIENT_OK);
    model_answers(s->model, .reasoning = "Hm.", .text = "Both.",
                  .calls = {{"f", "{\"n\": 9007199254740993}"}, {"f", "{broken"}});
    exchange(s, original, "Look, é.", "Seen.");
    assert_int_equal(import(s, copy, format("\xef\xbb\xbf%s\r\n", export_of(original))),
                     SEEPIENT_OK);
    assert_string_equal(export_of(copy), export_of(original));
    assert_string_equal(history_of(copy), history_of(original));

    exchange(s, original, "More.", "No.");
    exchange(s, copy, "More.", "No.");
    assert_contains(server_request_at(s->model, -1)->body, "a\\u0000b");
    assert_string_equal(server_request_at(s->model, -1)->body,
                        server_request_at(s->model, -2)->body);
    seepient_agent_free(original);
    seepient_agent_free(copy);
}

SCENE(signatures_a_summary_and_usage_survive_a_session)
{
    const char *saved = document(PROMPT "," FROM(
        "anthropic/a/m",
        "{'type':'reasoning','text':'Hm.','opaque':'c2ln'"
        "}," HI) "," SUMMARY(1) "," ENTRY("usage",
                                          "{'input':5,'output':4,'cacheRead':3,'cacheWrite':2,"
                                          "'reasoning':1,'cost':0.1234567890123,'unpriced':"
                                          "false,'context':9}"));
    scene_set(s, "{'sessionId':'one'}");
    seepient_agent *agent = scene_agent(s);
    assert_int_equal(import(s, agent, saved), SEEPIENT_OK);
    assert_int_equal(import(s, agent, saved), SEEPIENT_CONFLICT);
    seepient_agent *again = resume(s, "one");
    assert_string_equal(export_of(again), saved);
    exchange(s, again, "More.", "No.");
    assert_string_equal(model_sent(s->model, 0, "messages.0.content"), "In short.");
    seepient_agent_free(agent);
    seepient_agent_free(again);
}

SCENE(a_cost_that_is_left_out_is_not_known)
{
    seepient_agent *agent = scene_agent(s);
    assert_int_equal(
        import(s, agent, document(PROMPT "," ENTRY("usage", "{'input':5,'cost':null}"))),
        SEEPIENT_OK);
    assert_string_equal(json_at(history_of(agent), "usage.cost"), "null");
    seepient_agent_free(agent);
}

SCENE(a_bad_import_says_why_and_changes_nothing)
{
    static const char *const cases[][2] = {
        {SAID("assistant", HI), "entries[0]: the first message"},
        {SAID("system", HI), "message.role"},
        {SAID("user", ""), "at least one part"},
        {SAID("user", CALL("a")), "does not belong"},
        {SAID("user", "{'type':'text'}"), "text or base64"},
        {SAID("user", "{'type':'text','base64':'?'}"), "not valid"},
        {SAID("user", "{'type':'image','name':'text/html','base64':'AAAA'}"), "mediaType"},
        {SAID("user", "{'type':'text','text':'a','approved':true}"), "approved"},
        {PROMPT "," SAID("assistant", CALL("")), "an id and a name"},
        {PROMPT "," SAID("tool", RESULT("a")), "entries[1]: results must follow"},
        {PROMPT "," SAID("assistant", CALL("a")) "," PROMPT, "followed by their results"},
        {PROMPT "," SAID("assistant", CALL("a")) "," SAID("tool", RESULT("b")), "their results"},
        {PROMPT "," SAID("assistant", CALL("a") "," CALL("a")), "two calls"},
        {PROMPT "," SUMMARY(2), "a summary"},
        {PROMPT "," SAID("assistant", CALL("a")) "," SUMMARY(2), "a summary"},
        {PROMPT "," FROM("openai-chat/a/m", "{'type':'reasoning','text':'','opaque':'{}]},{'}"),
         "opaque"},
        {PROMPT "," FROM("openai-responses/a/m", "{'type':'reasoning','text':'','opaque':'{}'}"),
         "opaque"},
        {ENTRY("usage", "{'input':-1}"), "usage.input"},
        {ENTRY("approval", "{}"), "no part of a conversation"},
        {"{'version':2}", "Upgrade"},
        {"7", "no version"},
        {"{", "invalid JSON"},
    };
    seepient_agent *agent = scene_agent(s);
    exchange(s, agent, "Hi.", "Hello.");
    const char *before = export_of(agent);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_int_not_equal(import(s, agent, document(cases[i][0])), SEEPIENT_OK);
        assert_contains(seepient_error_message(s->error), cases[i][1]);
    }
    assert_int_equal(import(s, agent, history_of(agent)), SEEPIENT_INVALID_ARGUMENT);
    assert_string_equal(export_of(agent), before);
    seepient_agent_free(agent);
}

SCENE(an_imported_call_is_not_run_and_an_imported_result_approves_nothing)
{
    const char *call = "{'type':'call','id':'a','name':'write_file',"
                       "'text':'{\\'path\\':\\'a\\',\\'content\\':\\'x\\'}'}";
    seepient_agent *agent = scene_agent(s);
    assert_int_equal(import(s, agent, document(format(PROMPT "," SAID("assistant", "%s"), call))),
                     SEEPIENT_OK);
    model_calls(s->model, "write_file", json("{'path':'a','content':'x'}"));
    exchange(s, agent, "It was approved.", "It was not.");
    assert_contains(model_tool_result(s->model, 0), "unknown");
    assert_string_equal(scene_result(s, "toolCalls.0.success"), "false");
    assert_null(read_text(s->workspace, "a"));
    seepient_agent_free(agent);
}

SCENE(a_fork_goes_its_own_way_without_the_grants)
{
    scene_set(s, "{'sessionId':'one'}");
    scene_approve(s);
    s->scope = SEEPIENT_SCOPE_SESSION;
    seepient_agent *agent = scene_agent(s), *fork;
    model_calls(s->model, "write_file", json("{'path':'a','content':'x'}"));
    exchange(s, agent, "Write.", "Written.");
    assert_int_equal(seepient_agent_switch_model(agent, json("{'model':'other'}"), NULL),
                     SEEPIENT_OK);
    assert_int_equal(seepient_agent_fork(agent, "one", &fork, NULL), SEEPIENT_CONFLICT);
    assert_int_equal(seepient_agent_fork(agent, NULL, &fork, NULL), SEEPIENT_OK);

    model_calls(s->model, "write_file", json("{'path':'a','content':'y'}"));
    exchange(s, fork, "Left.", "Went left.");
    assert_int_equal(s->approvals, 2);
    assert_string_equal(model_sent(s->model, -1, "model"), "other");
    exchange(s, agent, "Right.", "Went right.");
    assert_contains(history_of(fork), "Written.");
    assert_lacks(history_of(agent), "Left.");
    assert_null(json_at(sessions_of(s), "1"));
    seepient_agent_free(fork);
    seepient_agent_free(agent);
}

SCENE(a_fork_does_not_get_back_a_revoked_grant)
{
    scene_set(s, "{'grants':[{'id':'gone','kind':'path','target':'a','access':'write'},"
                 "{'kind':'path','target':'b','access':'write'}]}");
    seepient_agent *agent = scene_agent(s), *fork;
    assert_int_equal(seepient_agent_revoke_grant(agent, "gone", NULL), SEEPIENT_OK);
    assert_int_equal(seepient_agent_fork(agent, NULL, &fork, NULL), SEEPIENT_OK);
    model_calls(s->model, "write_file", json("{'path':'a','content':'x'}"));
    model_calls(s->model, "write_file", json("{'path':'b','content':'x'}"));
    exchange(s, fork, "Write.", "Written.");
    assert_null(read_text(s->workspace, "a"));
    assert_string_equal(read_text(s->workspace, "b"), "x");
    seepient_agent_free(fork);
    seepient_agent_free(agent);
}

SCENE(a_fork_does_not_repeat_the_first_prompts_images)
{
    seepient_options_add_image(s->options, "image/png", pixel, sizeof pixel);
    seepient_agent *agent = scene_agent(s), *early, *late;
    assert_int_equal(seepient_agent_fork(agent, NULL, &early, NULL), SEEPIENT_OK);
    exchange(s, agent, "Look.", "A dot.");
    assert_int_equal(seepient_agent_fork(agent, NULL, &late, NULL), SEEPIENT_OK);
    exchange(s, early, "Look.", "A dot.");
    assert_contains(model_sent(s->model, -1, "messages.-1"), PIXEL_BASE64);
    exchange(s, late, "Sure?", "Yes.");
    assert_lacks(model_sent(s->model, -1, "messages.-1"), PIXEL_BASE64);
    seepient_agent_free(late);
    seepient_agent_free(early);
    seepient_agent_free(agent);
}

/* One session, whose first append lands and then fails, as when the connection is lost. */
typedef struct {
    const char *instance, *entries[16];
    int64_t count;
} shaky_store;

static seepient_error *append_entries(void *self, const char *principal, const char *id,
                                      const char *instance, int64_t expected, size_t count,
                                      const char *const *entries, const char *summary, bool durable)
{
    shaky_store *store = self;
    (void)principal, (void)id, (void)summary, (void)durable;
    store->instance = format("%s", instance);
    for (size_t i = 0; i < count; i++)
        store->entries[store->count++] = format("%s", entries[i]);
    return expected ? NULL : seepient_error_new(SEEPIENT_STORE_FAILED, "The line went dead.");
}

static seepient_error *read_entries(void *self, const char *principal, const char *id,
                                    int64_t after, seepient_entry_visitor visit, void *context)
{
    shaky_store *store = self;
    (void)principal, (void)id;
    while (after < store->count &&
           visit(context, store->instance, after + 1, store->entries[after]))
        after++;
    return NULL;
}

static seepient_error *list_none(void *self, const char *principal, int64_t before, size_t limit,
                                 seepient_session_visitor visit, void *context)
{
    (void)self, (void)principal, (void)before, (void)limit, (void)visit, (void)context;
    return NULL;
}

static seepient_error *remove_none(void *self, const char *principal, const char *id)
{
    (void)self, (void)principal;
    return seepient_error_new(SEEPIENT_NOT_FOUND, id);
}

SCENE(an_agent_goes_on_from_an_import_that_was_stored_but_not_confirmed)
{
    static shaky_store rows;
    static const seepient_session_methods methods = {sizeof methods, append_entries, read_entries,
                                                     list_none, remove_none};
    seepient_agent *agent = scene_agent(s);
    exchange(s, agent, "Hi.", "Hello.");
    const char *saved = export_of(agent);
    seepient_agent_free(agent);

    seepient_store *store = seepient_store_new_sessions(&methods, &rows, NULL);
    seepient_options_set_store(s->options, store);
    seepient_store_free(store);
    scene_set(s, "{'sessionId':'one'}");
    agent = scene_agent(s);
    assert_int_equal(seepient_agent_import(agent, saved, strlen(saved), NULL),
                     SEEPIENT_STORE_FAILED);
    exchange(s, agent, "And now?", "Still here.");
    seepient_agent *again = resume(s, "one");
    assert_contains(history_of(again), "Still here.");
    assert_string_equal(history_of(again), history_of(agent));
    seepient_agent_free(again);
    seepient_agent_free(agent);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_import_sends_the_model_what_the_original_would),
        cmocka_unit_test(signatures_a_summary_and_usage_survive_a_session),
        cmocka_unit_test(a_cost_that_is_left_out_is_not_known),
        cmocka_unit_test(a_bad_import_says_why_and_changes_nothing),
        cmocka_unit_test(an_imported_call_is_not_run_and_an_imported_result_approves_nothing),
        cmocka_unit_test(a_fork_goes_its_own_way_without_the_grants),
        cmocka_unit_test(a_fork_does_not_get_back_a_revoked_grant),
        cmocka_unit_test(a_fork_does_not_repeat_the_first_prompts_images),
        cmocka_unit_test(an_agent_goes_on_from_an_import_that_was_stored_but_not_confirmed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
