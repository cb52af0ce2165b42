/* The limits on what only a host can pile up. Those on outside input are in tests/limits/. */
#include "support/scene.h"

enum { MOST = 1000 };

SCENE(a_prompt_takes_a_thousand_images_and_no_more)
{
    seepient_agent *agent = scene_agent(s);
    for (int i = 0; i <= MOST; i++)
        assert_int_equal(seepient_agent_add_image(agent, "image/png", "PNG", 3, &s->error),
                         i < MOST ? SEEPIENT_OK : SEEPIENT_LIMIT_EXCEEDED);
    assert_contains(seepient_error_message(s->error), "at most 1000 images");
    seepient_agent_free(agent);
}

SCENE(a_thousand_messages_wait_for_the_model_and_all_reach_it)
{
    seepient_agent *agent = scene_agent(s);
    model_answers(s->model, .text = "One.", .send = {.stall = SERVER_HOLD_FIRST});
    model_says(s->model, "Two.");
    assert_int_equal(seepient_agent_start(agent, "Hi", s->queue, 0, &s->run, NULL), SEEPIENT_OK);
    server_wait(s->model, SERVER_REQUESTS, 1);
    for (int i = 0; i <= MOST; i++)
        assert_int_equal(seepient_agent_steer(agent, format("Note %d.", i), NULL),
                         i < MOST ? SEEPIENT_OK : SEEPIENT_LIMIT_EXCEEDED);
    server_release(s->model);
    assert_int_equal(scene_finish(s), SEEPIENT_OK);
    assert_contains(server_request_at(s->model, 1)->body, "Note 999.");
    assert_lacks(server_request_at(s->model, 1)->body, "Note 1000.");
    seepient_agent_free(agent);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_prompt_takes_a_thousand_images_and_no_more),
        cmocka_unit_test(a_thousand_messages_wait_for_the_model_and_all_reach_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
