/* What the tests of lasting conversations share. */
#ifndef TEST_SUPPORT_CONVERSATION_H
#define TEST_SUPPORT_CONVERSATION_H

#include "support/scene.h"

static inline const char *history_of(seepient_agent *agent)
{
    seepient_value *history;
    assert_int_equal(seepient_agent_history(agent, &history, NULL), SEEPIENT_OK);
    return value_text(history);
}

static inline const char *export_of(seepient_agent *agent)
{
    seepient_value *saved;
    assert_int_equal(seepient_agent_export(agent, &saved, NULL), SEEPIENT_OK);
    return value_text(saved);
}

static inline const char *sessions_of(scene *s)
{
    seepient_value *sessions;
    assert_int_equal(seepient_session_list(s->options, 0, 100, &sessions, NULL), SEEPIENT_OK);
    return value_text(sessions);
}

static inline seepient_agent *resume(scene *s, const char *id)
{
    seepient_agent *agent;
    seepient_error *error;
    if (seepient_session_resume(s->options, id, &agent, &error) != SEEPIENT_OK)
        fail_msg("%s", seepient_error_message(error));
    return agent;
}

/* One turn, in which the model says `answer`. */
static inline void exchange(scene *s, seepient_agent *agent, const char *prompt, const char *answer)
{
    model_says(s->model, answer);
    if (scene_chat(s, agent, prompt) != SEEPIENT_OK)
        fail_msg("%s", seepient_error_message(s->error));
}

static inline void start_turn(scene *s, seepient_agent *agent, const char *prompt)
{
    seepient_run_free(s->run);
    assert_int_equal(seepient_agent_start(agent, prompt, s->queue, 0, &s->run, NULL), SEEPIENT_OK);
}

#endif
