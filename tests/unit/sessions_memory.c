/* Fails each allocation of a session's life in turn. Whatever was stored must still open. */
#include "support/failing_memory.h"
#include "support/test.h"

#include <seepient/seepient.h>

typedef struct {
    seepient_agent *agent;
    int calls, summaries;
} script;

/* The agent calls its helper and is steered meanwhile. Its window is then full. */
static void be_model(seepient_event *request, void *user)
{
    script *play = user;
    if (play->calls++ == 1)
        seepient_agent_steer(play->agent, "Faster.", NULL);
    if (play->calls > 1)
        seepient_event_answer(request, "Words.");
    else
        seepient_event_answer_json(
            request,
            "{\"toolCalls\":[{\"name\":\"helper\",\"arguments\":{\"task\":\"Help.\"}}],"
            "\"usage\":{\"promptTokens\":900,\"completionTokens\":1}}",
            NULL);
}

static void count_summary(seepient_event *event, void *user)
{
    (void)event;
    ((script *)user)->summaries++;
}

static bool live(seepient_options *options, script *play)
{
    seepient_agent *again = NULL, *fork = NULL;
    seepient_value *sessions = NULL;
    *play = (script){0};
    bool whole = !seepient_create(options, &play->agent, NULL) &&
                 !seepient_agent_select_tools(play->agent, (const char *[]){"helper"}, 1, NULL) &&
                 !seepient_agent_chat(play->agent, "Work.", NULL, NULL) &&
                 !seepient_session_resume(options, "one", &again, NULL) &&
                 !seepient_agent_fork(again, NULL, &fork, NULL) &&
                 !seepient_session_list(options, 0, 1, &sessions, NULL);
    seepient_value_free(sessions);
    seepient_agent_free(fork);
    seepient_agent_free(again);
    seepient_agent_free(play->agent);
    return whole;
}

TEST(want_of_memory_never_spoils_a_session)
{
    script play;
    seepient_runtime *runtime;
    seepient_options *options = seepient_options_new();
    assert_int_equal(seepient_runtime_new(NULL, &runtime, NULL), SEEPIENT_OK);
    seepient_options_set_runtime(options, runtime);
    seepient_options_set_json(
        options,
        json(
            "{'provider':'host','model':'m','models':{'m':{'contextWindow':1000}},'stateDir':false,"
            "'retry':{'maxAttempts':1,'cooldownMs':0},'sessionId':'one',"
            "'tools':[{'agent':{'name':'helper','description':''}}]}"),
        NULL);
    seepient_options_on(options, SEEPIENT_REQUEST_MODEL, be_model, &play, NULL);
    seepient_options_on(options, SEEPIENT_EVENT_COMPACTION, count_summary, &play, NULL);
    assert_true(live(options, &play));
    assert_int_equal(play.summaries, 1);

    size_t failures = 0;
    for (size_t at = 1; at == 1 || allocations >= at - 1; at++) {
        seepient_agent *agent;
        seepient_session_delete(options, "one", NULL);
        watch(at);
        failures += !live(options, &play);
        watching = false;
        seepient_status status = seepient_session_resume(options, "one", &agent, NULL);
        assert_true(status == SEEPIENT_OK || status == SEEPIENT_NOT_FOUND);
        seepient_agent_free(agent);
    }
    assert_true(failures > 100);
    seepient_options_free(options);
    assert_int_equal(seepient_runtime_close(runtime, NULL), SEEPIENT_OK);
    seepient_runtime_free(runtime);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(want_of_memory_never_spoils_a_session),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
