/* Long sessions. With a number of messages as its argument, this prints what they cost. */
#include "agent/session.h"
#include "api/agent.h"
#include "support/test.h"

#include <seepient/seepient.h>
#include <stdio.h>
#include <time.h>

static size_t longest = 2000;
static bool prints;

static double cpu_microseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

static sp_error *save(sp_agent *core)
{
    return sp_session_save(core, false);
}

/* A prompt and an answer of 500 bytes each. */
static void take_step(seepient_agent *agent)
{
    sp_conversation *conversation = &agent->core->conversation;
    for (sp_role role = SP_ROLE_USER; role <= SP_ROLE_ASSISTANT; role++) {
        sp_buf text = {0};
        sp_buf_format(&text, "%0500zu", conversation->history.count);
        sp_message *message = sp_message_new_text(&text);
        message->role = role;
        assert_true(sp_history_add(&conversation->history, message));
        sp_message_free(message);
    }
    conversation->usage.input += 250;
    sp_conversation_measure(conversation, conversation->usage.input);
    int64_t before = agent->core->session->count;
    assert_null(sp_handle_in_store(agent, save));
    assert_int_equal(agent->core->session->count - before, 3);
}

static seepient_agent *grow(seepient_options *options, const char *id, size_t messages)
{
    seepient_agent *agent;
    seepient_options_set_json(options, json("{'sessionId':'%s'}", id), NULL);
    assert_int_equal(seepient_create(options, &agent, NULL), SEEPIENT_OK);
    assert_null(sp_handle_claim_open(agent));
    while (agent->core->conversation.history.count < messages)
        take_step(agent);
    sp_agent_unclaim(agent->core);
    return agent;
}

static void resume_and_save(seepient_options *options, size_t messages)
{
    enum { SESSIONS = 5, STEPS = 100 };
    seepient_agent *agents[SESSIONS];
    for (int i = 0; i < SESSIONS; i++)
        seepient_agent_free(grow(options, format("%zu-%d", messages, i), messages));
    double start = cpu_microseconds();
    for (int i = 0; i < SESSIONS; i++) {
        assert_int_equal(
            seepient_session_resume(options, format("%zu-%d", messages, i), &agents[i], NULL),
            SEEPIENT_OK);
        assert_int_equal(agents[i]->core->conversation.history.count, messages);
    }
    double resumed = cpu_microseconds();
    for (int i = 0; i < SESSIONS * STEPS; i++)
        take_step(agents[i / STEPS]);
    if (prints)
        printf("%6zu messages: %8.0f us to resume, %4.0f us to save a step\n", messages,
               (resumed - start) / SESSIONS, (cpu_microseconds() - resumed) / SESSIONS / STEPS);
    for (int i = 0; i < SESSIONS; i++)
        seepient_agent_free(agents[i]);
}

TEST(a_step_appends_only_its_own_entries_however_long_the_session)
{
    seepient_runtime *runtime;
    seepient_options *options = seepient_options_new();
    assert_int_equal(seepient_runtime_new(NULL, &runtime, NULL), SEEPIENT_OK);
    seepient_options_set_runtime(options, runtime);
    seepient_options_set_json(options, json("{'tools':[],'stateDir':'%s'}", temp_dir()), NULL);
    for (size_t messages = 10; messages <= longest; messages *= 10)
        resume_and_save(options, messages);
    seepient_options_free(options);
    assert_int_equal(seepient_runtime_close(runtime, NULL), SEEPIENT_OK);
    seepient_runtime_free(runtime);
}

int main(int argc, char **argv)
{
    if ((prints = argc > 1))
        longest = strtoul(argv[1], NULL, 10);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_step_appends_only_its_own_entries_however_long_the_session),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
