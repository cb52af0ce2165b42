/* Agents whose conversation is kept in a session. */
#include "support/conversation.h"

#include <sqlite3.h>
#include <unistd.h>

static seepient_agent *agent_in(scene *s, const char *id)
{
    scene_set(s, "{'sessionId':'%s'}", id);
    return scene_agent(s);
}

static void alter_store(scene *s, const char *sql)
{
    sqlite3 *database;
    assert_int_equal(sqlite3_open(format("%s/seepient.db", s->state), &database), SQLITE_OK);
    assert_int_equal(sqlite3_exec(database, sql, NULL, NULL, NULL), SQLITE_OK);
    sqlite3_close(database);
}

SCENE(a_session_goes_on_in_another_agent)
{
    write_text(s->workspace, "a", "apples");
    seepient_agent *first = agent_in(s, "one");
    model_calls(s->model, "read_file", json("{'path':'a'}"));
    exchange(s, first, "Read it.\nPlease.", "Apples.");

    seepient_agent *second = scene_agent(s);
    exchange(s, second, "Again?", "Still apples.");
    assert_contains(model_sent(s->model, -1, "messages.2.content"), "apples");
    assert_string_equal(model_sent(s->model, -1, "messages.4.content"), "Again?");
    assert_string_equal(scene_result(s, "usage.totalTokens"), "15");

    seepient_agent *third = resume(s, "one");
    assert_string_equal(export_of(third), export_of(second));
    assert_string_equal(json_at(history_of(third), "usage.totalTokens"), "45");
    assert_string_equal(json_at(sessions_of(s), "0.title"), "Read it.");
    assert_string_equal(json_at(sessions_of(s), "0.messages"), "6");
    seepient_agent_free(first);
    seepient_agent_free(second);
    seepient_agent_free(third);
}

SCENE(without_a_session_nothing_is_written)
{
    seepient_agent *agent = scene_agent(s);
    exchange(s, agent, "Hi.", "Hello.");
    seepient_agent_free(agent);
    assert_string_equal(sessions_of(s), "[]");
    assert_int_not_equal(access(s->state, F_OK), 0);

    scene_set(s, "{'sessionId':'one'}");
    assert_int_equal(scene_ask(s), SEEPIENT_INVALID_OPTION);
    assert_contains(seepient_error_message(s->error), "seepient_create");
}

SCENE(a_prompt_that_got_nowhere_is_not_stored)
{
    seepient_agent *agent = agent_in(s, "one");
    model_fails(s->model, 503, "Busy.");
    assert_int_equal(scene_chat(s, agent, "First try."), SEEPIENT_PROVIDER_ERROR);
    assert_string_equal(sessions_of(s), "[]");
    exchange(s, agent, "Second try.", "Hello.");
    assert_string_equal(json_at(sessions_of(s), "0.title"), "Second try.");
    seepient_agent_free(agent);
}

SCENE(a_prompt_that_was_stored_is_not_taken_back)
{
    scene_set(s, "{'outputSchema':{'type':'object'}}");
    seepient_agent *agent = agent_in(s, "one");
    model_says(s->model, "");
    model_fails(s->model, 503, "Busy.");
    assert_int_equal(scene_chat(s, agent, "First try."), SEEPIENT_PROVIDER_ERROR);
    exchange(s, agent, "Second try.", "{}");
    seepient_agent *again = resume(s, "one");
    assert_string_equal(history_of(again), history_of(agent));
    seepient_agent_free(again);
    seepient_agent_free(agent);
}

SCENE(sessions_are_listed_in_pages_and_deleted)
{
    scene_set(s, "{'stateDir':false}");
    for (int i = 0; i < 3; i++) {
        seepient_agent *agent = agent_in(s, format("é %d", i));
        exchange(s, agent, "Hi.", "Hello.");
        seepient_agent_free(agent);
    }
    seepient_value *page;
    int64_t cursor = strtoll(json_at(sessions_of(s), "0.cursor"), NULL, 10);
    assert_int_equal(seepient_session_list(s->options, cursor, 1, &page, NULL), SEEPIENT_OK);
    const char *text = value_text(page);
    assert_string_equal(json_at(text, "0.id"), "é 1");
    assert_null(json_at(text, "1"));

    seepient_agent *agent;
    assert_int_equal(seepient_session_delete(s->options, "é 2", NULL), SEEPIENT_OK);
    assert_int_equal(seepient_session_delete(s->options, "é 2", NULL), SEEPIENT_NOT_FOUND);
    assert_int_equal(seepient_session_resume(s->options, "é 2", &agent, NULL), SEEPIENT_NOT_FOUND);
    assert_int_equal(seepient_session_resume(s->options, "a\n", &agent, NULL),
                     SEEPIENT_INVALID_ARGUMENT);
    assert_int_equal(seepient_session_delete(s->options, NULL, NULL), SEEPIENT_INVALID_ARGUMENT);
    scene_set(s, "{'sessionId':''}");
    assert_int_equal(seepient_create(s->options, &agent, NULL), SEEPIENT_INVALID_OPTION);
}

SCENE(a_stale_writer_conflicts_before_it_calls_the_model)
{
    seepient_agent *first = agent_in(s, "one");
    exchange(s, first, "Hi.", "Hello.");
    seepient_agent *second = resume(s, "one");
    exchange(s, second, "Mine.", "Yours.");
    assert_int_equal(scene_chat(s, first, "No, mine."), SEEPIENT_CONFLICT);
    assert_int_equal(server_count(s->model, SERVER_REQUESTS), 2);

    /* Made again with as many entries, it is still another session. */
    assert_int_equal(seepient_agent_clear(second, NULL), SEEPIENT_OK);
    assert_string_equal(sessions_of(s), "[]");
    assert_int_equal(scene_chat(s, first, "Now?"), SEEPIENT_CONFLICT);
    exchange(s, second, "Anew.", "Anew.");
    assert_int_equal(scene_chat(s, first, "And now?"), SEEPIENT_CONFLICT);
    assert_string_equal(json_at(sessions_of(s), "0.title"), "Anew.");
    seepient_agent_free(first);
    seepient_agent_free(second);
}

SCENE(the_loser_of_a_race_runs_no_call)
{
    scene_set(s, "{'consentMode':'edit-enabled'}");
    seepient_agent *slow = agent_in(s, "one"), *quick = scene_agent(s);
    model_answers(s->model, .calls = {{"write_file", json("{'path':'a','content':'x'}")}},
                  .send.stall = SERVER_HOLD_FIRST);
    seepient_run *run;
    assert_int_equal(seepient_agent_start(slow, "Write.", s->queue, 0, &run, NULL), SEEPIENT_OK);
    server_wait(s->model, SERVER_REQUESTS, 1);
    exchange(s, quick, "Hi.", "Hello.");
    server_release(s->model);
    assert_int_equal(scene_finish(s), SEEPIENT_CONFLICT);
    assert_null(read_text(s->workspace, "a"));
    assert_contains(scene_output(s), "Not run");
    assert_string_equal(json_at(sessions_of(s), "0.messages"), "2");
    seepient_run_free(run);
    seepient_agent_free(slow);
    seepient_agent_free(quick);
}

SCENE(calls_without_results_reopen_as_unknown_and_are_not_run)
{
    scene_set(s, "{'approvalBroker':true}");
    seepient_agent *first = agent_in(s, "one");
    model_answers(s->model, .calls = {{"write_file", json("{'path':'a','content':'x'}")},
                                      {"write_file", "{broken"}});
    start_turn(s, first, "Write.");
    seepient_event_free(scene_next(s, SEEPIENT_REQUEST_APPROVAL));
    seepient_run *cut_off = s->run;
    s->run = NULL;

    scene_set(s, "{'consentMode':'autonomous'}");
    seepient_agent *second = resume(s, "one");
    exchange(s, second, "Go on.", "I will check.");
    assert_contains(model_tool_result(s->model, 0), "unknown");
    assert_contains(model_tool_result(s->model, 1), "unknown");
    assert_null(read_text(s->workspace, "a"));
    seepient_run_free(cut_off);
    assert_int_equal(scene_finish(s), SEEPIENT_CONFLICT);

    seepient_agent *third = resume(s, "one");
    assert_string_equal(export_of(third), export_of(second));
    seepient_agent_free(first);
    seepient_agent_free(second);
    seepient_agent_free(third);
}

SCENE(another_principals_session_cannot_be_opened)
{
    scene_set(s, "{'tenancy':'single','principalId':'ann'}");
    seepient_agent *agent = agent_in(s, "one");
    exchange(s, agent, "My diary.", "Noted.");
    seepient_agent_free(agent);

    scene_set(s, "{'principalId':'bob'}");
    assert_int_equal(seepient_session_resume(s->options, "one", &agent, NULL), SEEPIENT_NOT_FOUND);
    assert_int_equal(seepient_session_delete(s->options, "one", NULL), SEEPIENT_NOT_FOUND);
    assert_string_equal(sessions_of(s), "[]");
    agent = scene_agent(s);
    exchange(s, agent, "Hi.", "Hello.");
    assert_lacks(model_sent(s->model, -1, "messages"), "diary");
    seepient_agent_free(agent);
}

SCENE(secrets_do_not_reach_the_store)
{
    const char *key = "sk-stored-0123456789";
    assert_int_equal(seepient_credential_set(s->options, "main", key, NULL), SEEPIENT_OK);
    scene_set(s,
              "{'baseUrl':null,'providerAccount':'a','providers':{'a':{'baseUrl':'%s',"
              "'provider':'openai-compatible','credential':{'kind':'seepient','id':'main'}}}}",
              model_url(s->model));
    write_text(s->workspace, "a", key);
    seepient_agent *agent = agent_in(s, "one"), *fork;
    model_answers(
        s->model, .reasoning = key, .text = key,
        .calls = {{"read_file", json("{'path':'%s'}", key)}, {"read_file", json("{'path':'a'}")}});
    exchange(s, agent, format("%0110d %s", 0, key), key);
    assert_int_equal(seepient_agent_fork(agent, "two", &fork, NULL), SEEPIENT_OK);
    assert_contains(export_of(fork), "[redacted]");

    size_t length;
    const char *log = read_bytes(format("%s/seepient.db-wal", s->state), &length);
    assert_non_null(memmem(log, length, "[redacted]", 10));
    assert_null(memmem(log, length, key, 8));
    seepient_agent_free(agent);
    seepient_agent_free(fork);
}

SCENE(steps_that_the_store_refused_go_with_the_next_save)
{
    scene_set(s, "{'consentMode':'edit-enabled'}");
    seepient_agent *agent = agent_in(s, "one");
    exchange(s, agent, "Hi.", "Hello.");
    alter_store(
        s, "CREATE TRIGGER no BEFORE INSERT ON entries BEGIN SELECT raise(ABORT, 'full'); END");
    model_calls(s->model, "write_file", json("{'path':'a','content':'x'}"));
    assert_int_equal(scene_chat(s, agent, "Write."), SEEPIENT_STORE_FAILED);
    assert_null(read_text(s->workspace, "a"));

    alter_store(s, "DROP TRIGGER no");
    exchange(s, agent, "Well?", "It failed.");
    seepient_agent *again = resume(s, "one");
    assert_string_equal(export_of(again), export_of(agent));
    seepient_agent_free(again);
    seepient_agent_free(agent);
}

SCENE(a_damaged_or_newer_session_is_refused_and_left)
{
    seepient_agent *agent = agent_in(s, "one");
    exchange(s, agent, "Hi.", "Hello.");
    seepient_agent_free(agent);
    alter_store(s, "UPDATE entries SET entry = '{\"version\":2}' WHERE position = 2");
    assert_int_equal(seepient_session_resume(s->options, "one", &agent, NULL),
                     SEEPIENT_UNSUPPORTED);
    alter_store(s, "DELETE FROM entries WHERE position = 2");
    agent = scene_agent(s);
    assert_int_equal(scene_chat(s, agent, "Hi."), SEEPIENT_STORE_FAILED);
    assert_contains(seepient_error_message(s->error), "Entry 2: it is missing");
    assert_string_equal(json_at(sessions_of(s), "0.messages"), "2");
    seepient_agent_free(agent);
}

SCENE(a_title_is_not_taken_from_an_import_that_failed)
{
    seepient_agent *first = agent_in(s, "one"), *second = agent_in(s, "two");
    exchange(s, first, "Imported.", "Hello.");
    const char *saved = export_of(first);
    alter_store(
        s, "CREATE TRIGGER no BEFORE INSERT ON entries BEGIN SELECT raise(ABORT, 'full'); END");
    assert_int_equal(seepient_agent_import(second, saved, strlen(saved), NULL),
                     SEEPIENT_STORE_FAILED);
    alter_store(s, "DROP TRIGGER no");
    exchange(s, second, "My own.", "Hello.");
    assert_string_equal(json_at(sessions_of(s), "0.title"), "My own.");
    seepient_agent_free(second);
    seepient_agent_free(first);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_session_goes_on_in_another_agent),
        cmocka_unit_test(without_a_session_nothing_is_written),
        cmocka_unit_test(a_prompt_that_got_nowhere_is_not_stored),
        cmocka_unit_test(a_prompt_that_was_stored_is_not_taken_back),
        cmocka_unit_test(sessions_are_listed_in_pages_and_deleted),
        cmocka_unit_test(a_stale_writer_conflicts_before_it_calls_the_model),
        cmocka_unit_test(the_loser_of_a_race_runs_no_call),
        cmocka_unit_test(calls_without_results_reopen_as_unknown_and_are_not_run),
        cmocka_unit_test(another_principals_session_cannot_be_opened),
        cmocka_unit_test(secrets_do_not_reach_the_store),
        cmocka_unit_test(steps_that_the_store_refused_go_with_the_next_save),
        cmocka_unit_test(a_damaged_or_newer_session_is_refused_and_left),
        cmocka_unit_test(a_title_is_not_taken_from_an_import_that_failed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
