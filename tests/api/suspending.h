/* What the tests of suspended runs share. */
#ifndef TEST_API_SUSPENDING_H
#define TEST_API_SUSPENDING_H

#include "support/conversation.h"

#include <time.h>

#define WRITE_A json("{'path':'a','content':'new'}")

#define assert_status(s, status, wanted)                                                           \
    do {                                                                                           \
        seepient_status got = (status);                                                            \
        if (got != (wanted))                                                                       \
            fail_msg("%s: %s", seepient_status_name(got), seepient_error_message((s)->error));     \
    } while (0)

/* Of the latest result. */
static inline const char *waiting(const scene *s, const char *path)
{
    return format("%s", scene_result(s, format("error.details.%s", path)));
}

/* Has the model make a call that must wait. Returns the session's id. */
static inline const char *suspend_at(scene *s, const char *tool, const char *arguments)
{
    scene_set(s, "{'suspendOnWait':true}");
    model_calls(s->model, tool, arguments);
    assert_status(s, scene_ask(s), SEEPIENT_SUSPENDED);
    return waiting(s, "sessionId");
}

static inline seepient_status go_on(scene *s, seepient_agent *agent)
{
    seepient_result_free(s->result);
    seepient_error_free(s->error);
    return seepient_agent_resume(agent, &s->result, &s->error);
}

static inline seepient_status resume_run(scene *s, const char *id)
{
    seepient_agent *agent = resume(s, id);
    seepient_status status = go_on(s, agent);
    seepient_agent_free(agent);
    return status;
}

/* Resumes it to its end, and returns what its first call gave. */
static inline const char *finish_run(scene *s, const char *id)
{
    model_says(s->model, "Done.");
    assert_status(s, resume_run(s, id), SEEPIENT_OK);
    return scene_output(s);
}

static inline const char *approvals_of(scene *s)
{
    seepient_value *approvals;
    assert_int_equal(seepient_approval_list(s->options, 0, 100, &approvals, NULL), SEEPIENT_OK);
    return value_text(approvals);
}

static inline seepient_status allow(scene *s, const char *digest)
{
    return seepient_approval_allow(s->options, digest, NULL, NULL);
}

/* Allows what the latest result waits for first. */
static inline void allow_first(scene *s)
{
    assert_int_equal(allow(s, waiting(s, "waits.0.actionDigest")), SEEPIENT_OK);
}

static inline const char *snapshot_of(scene *s, const char *id)
{
    seepient_value *snapshot;
    assert_int_equal(seepient_snapshot_take(s->options, id, &snapshot, NULL), SEEPIENT_OK);
    return value_text(snapshot);
}

/* A webhook named "t", whose server takes it at once. */
static inline void declare_webhook(scene *s, test_server *web, const char *more)
{
    scene_set(s,
              "{'tools':[{'name':'t','executionType':'webhook','executionConfig':{'url':'%s',"
              "'async':true%s},'secretsRequired':['WEBHOOK_SECRET']}]}",
              server_url(web), json(more, ""));
    assert_int_equal(
        seepient_credential_set(s->options, "tool/t/WEBHOOK_SECRET", "signing-secret", NULL),
        SEEPIENT_OK);
    server_replies(web, .status = 202);
}

/* Sleeps until what the latest result waits for first has expired. */
static inline void outwait(const scene *s)
{
    struct timespec then = {strtoll(waiting(s, "waits.0.expiresAt"), NULL, 10) / 1000 + 1, 1000000};
    while (clock_nanosleep(CLOCK_REALTIME, TIMER_ABSTIME, &then, NULL))
        continue;
}

#endif
