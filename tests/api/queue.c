/* Runs as events: queues, requests, and all the ways to stop a run. */
#include "support/scene.h"

#include <poll.h>
#include <pthread.h>

static void offer(scene *s, const char *name, seepient_risk risk)
{
    seepient_options_add_host_tool(s->options, name, "", NULL, risk, NULL, NULL, NULL);
}

static bool is_readable(int fd, int timeout_ms)
{
    return poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, timeout_ms) == 1;
}

static seepient_event *start_and_hold_tool(scene *s)
{
    offer(s, "wait", SEEPIENT_RISK_UNDECLARED);
    model_calls(s->model, "wait", "{}");
    scene_start(s);
    return scene_next(s, SEEPIENT_REQUEST_TOOL);
}

static void start_and_hold_stream(scene *s)
{
    model_answers(s->model, .text = "So", .send.stall = SERVER_HOLD);
    scene_start(s);
    seepient_event_free(scene_next(s, SEEPIENT_EVENT_TEXT));
}

SCENE(events_come_in_order_and_end_with_one_done)
{
    const char *types = "";
    offer(s, "look", SEEPIENT_RISK_SAFE);
    model_calls(s->model, "look", "{}");
    model_says(s->model, "Seen.");
    assert_int_equal(seepient_start("Look.", s->options, s->queue, 77, &s->run, NULL), SEEPIENT_OK);
    for (bool done = false; !done;) {
        seepient_event *event = seepient_queue_next(s->queue, -1);
        types = format("%s %d", types, seepient_event_get_type(event));
        assert_int_equal(seepient_event_tag(event), 77);
        assert_string_equal(seepient_event_run_id(event), seepient_run_id(s->run));
        assert_true(seepient_event_time(event) > 1600000000000);
        if (seepient_event_request_id(event))
            seepient_event_answer(event, "a wall");
        done = seepient_event_result(event);
        seepient_event_free(event);
    }
    assert_string_equal(types, " 3 4 5 32 6 7 3 1 4 7 10");
    assert_null(seepient_queue_next(s->queue, 20));
}

SCENE(muted_events_do_not_come_but_the_end_does)
{
    for (seepient_event_type type = 0; type < 40; type++)
        seepient_queue_mute(s->queue, type);
    model_says(s->model, "Hi.");
    scene_start(s);
    seepient_event *first = seepient_queue_next(s->queue, -1);
    assert_string_equal(seepient_result_text(seepient_event_result(first)), "Hi.");
    seepient_event_free(first);
}

SCENE(a_run_goes_on_while_a_reader_that_did_its_io_stays_away)
{
    offer(s, "look", SEEPIENT_RISK_SAFE);
    model_calls(s->model, "look", "{}");
    model_says(s->model, "Seen.");
    scene_start(s);
    for (seepient_status status = SEEPIENT_STALE; status != SEEPIENT_OK;) {
        seepient_event *event = seepient_queue_next(s->queue, -1);
        status = seepient_event_answer(event, "a wall");
        seepient_event_free(event);
    }
    server_wait(s->model, SERVER_REQUESTS, 2);
    assert_int_equal(scene_finish(s), SEEPIENT_OK);
}

SCENE(a_reader_that_does_the_io_can_limit_its_wait)
{
    assert_null(seepient_queue_work(s->queue, 5));
    start_and_hold_stream(s);
    for (int i = 0; i < 3; i++)
        assert_null(seepient_queue_work(s->queue, 5));
    seepient_run_abort(s->run);
    seepient_status status = SEEPIENT_OK;
    for (bool done = false; !done;) {
        seepient_event *event = seepient_queue_work(s->queue, 5);
        if ((done = seepient_event_result(event)))
            status = seepient_result_status(seepient_event_result(event));
        seepient_event_free(event);
    }
    assert_int_equal(status, SEEPIENT_ABORTED);
}

static void *wait_for_done(void *queue)
{
    for (;;) {
        seepient_event *event = seepient_queue_next(queue, -1);
        seepient_result *result = seepient_result_retain(seepient_event_result(event));
        seepient_event_free(event);
        if (result)
            return result;
    }
}

static seepient_status join_reader(pthread_t reader)
{
    void *result;
    pthread_join(reader, &result);
    seepient_status status = seepient_result_status(result);
    seepient_result_free(result);
    return status;
}

SCENE(a_blocked_reader_hears_of_another_runtimes_run_and_of_closing)
{
    pthread_t reader;
    seepient_run *other;
    start_and_hold_stream(s);
    pthread_create(&reader, NULL, wait_for_done, s->queue);
    seepient_options_set_runtime(s->options, NULL);
    model_answers(s->model, .text = "Hi.", .send.delay_ms = 20);
    assert_int_equal(seepient_start("Hi.", s->options, s->queue, 0, &other, NULL), SEEPIENT_OK);
    assert_int_equal(join_reader(reader), SEEPIENT_OK);
    seepient_run_free(other);

    pthread_create(&reader, NULL, wait_for_done, s->queue);
    poll(NULL, 0, 20);
    assert_int_equal(seepient_runtime_close(s->runtime, NULL), SEEPIENT_OK);
    assert_int_equal(join_reader(reader), SEEPIENT_ABORTED);
}

static server_reply call_then_echo(const server_request *request, void *user)
{
    const char *last = json_at(request->body, "messages.-1.content");
    (void)user;
    if (json_at(request->body, "messages.1"))
        return model_reply(&(model_turn){.text = last});
    return model_reply(&(model_turn){.calls = {{"echo", json("{'word':'%s'}", last)}}});
}

static void echo(seepient_event *request, void *user)
{
    (void)user;
    seepient_event_answer(request, seepient_value_string(seepient_event_argument(request, "word")));
}

static void *ask_many_times(void *options)
{
    bool right = true;
    for (int i = 0; i < 25; i++) {
        const char *word = format("%p-%d", (void *)&right, i);
        seepient_result *result;
        seepient_ask(word, options, &result, NULL);
        right &= strcmp(seepient_result_text(result), word) == 0;
        seepient_result_free(result);
    }
    return right ? options : NULL;
}

SCENE(threads_share_options_and_a_runtime)
{
    pthread_t threads[4];
    server_handle(s->model, call_then_echo, NULL);
    seepient_options_add_host_tool(s->options, "echo", "", NULL, 0, echo, NULL, NULL);
    for (int i = 0; i < 4; i++)
        pthread_create(&threads[i], NULL, ask_many_times, s->options);
    for (int i = 0; i < 4; i++) {
        void *all_right;
        pthread_join(threads[i], &all_right);
        assert_non_null(all_right);
    }
    assert_int_equal(seepient_audit_verify(s->options, NULL, NULL, NULL), SEEPIENT_OK);
}

SCENE(a_slow_reader_gets_text_merged_and_whole)
{
    offer(s, "look", SEEPIENT_RISK_SAFE);
    model_answers(s->model, .text = "one two three four", .calls = {{"look"}});
    scene_start(s);
    seepient_event *request = NULL;
    while (!request) {
        poll(NULL, 0, 1);
        request = seepient_queue_find_request(s->queue, 1);
    }
    seepient_event *text = scene_next(s, SEEPIENT_EVENT_TEXT);
    assert_string_equal(seepient_event_text(text), "one two three four");
    assert_int_equal(seepient_event_delta_count(text), 4);
    seepient_event_free(text);
    seepient_event_free(request);
}

SCENE(the_descriptor_is_readable_only_while_events_wait)
{
    int fd = seepient_queue_fd(s->queue);
    assert_false(is_readable(fd, 0));
    model_says(s->model, "Hi.");
    scene_start(s);
    for (bool done = false; !done;) {
        assert_true(is_readable(fd, 30000));
        seepient_event *event = seepient_queue_next(s->queue, 0);
        assert_non_null(event);
        done = seepient_event_result(event);
        seepient_event_free(event);
    }
    assert_false(is_readable(fd, 0));
}

SCENE(independent_calls_run_side_by_side_and_keep_their_order)
{
    offer(s, "look", SEEPIENT_RISK_UNDECLARED);
    model_answers(s->model, .calls = {{"look"}, {"look"}, {"look"}});
    model_says(s->model, "Done.");
    scene_start(s);
    seepient_event *requests[3];
    for (int i = 0; i < 3; i++)
        requests[i] = scene_next(s, SEEPIENT_REQUEST_TOOL);
    for (int i = 3; i--;) {
        seepient_event_answer(requests[i], format("answer %d", i));
        seepient_event_free(requests[i]);
    }
    assert_int_equal(scene_finish(s), SEEPIENT_OK);
    for (int i = 0; i < 3; i++)
        assert_string_equal(model_tool_result(s->model, i), format("answer %d", i));
}

SCENE(calls_that_change_things_keep_their_place_in_line)
{
    scene_set(s, "{'consentMode':'edit-enabled'}");
    model_answers(
        s->model,
        .calls = {{"write_file", json("{'path':'a','content':'one two'}")},
                  {"edit_file", json("{'path':'a','old_string':'one','new_string':'1'}")},
                  {"read_file", json("{'path':'a'}")},
                  {"edit_file", json("{'path':'a','old_string':'two','new_string':'2'}")}});
    model_says(s->model, "Done.");
    assert_int_equal(scene_ask(s), SEEPIENT_OK);
    assert_string_equal(model_tool_result(s->model, 2), "1 two");
    assert_string_equal(read_text(s->workspace, "a"), "1 2");
}

SCENE(a_request_is_answered_once_by_id_with_the_right_kind_of_answer)
{
    seepient_event *request = start_and_hold_tool(s);
    uint64_t id = seepient_event_request_id(request);
    seepient_event_free(request);
    model_says(s->model, "Done.");

    request = seepient_queue_find_request(s->queue, id);
    assert_int_equal(seepient_event_allow(request, SEEPIENT_SCOPE_ONCE), SEEPIENT_INVALID_ARGUMENT);
    assert_int_equal(seepient_event_answer_json(request, "{", NULL), SEEPIENT_INVALID_ARGUMENT);
    assert_int_equal(seepient_event_answer(request, "first"), SEEPIENT_OK);
    assert_int_equal(seepient_event_answer(request, "second"), SEEPIENT_STALE);
    assert_null(seepient_queue_find_request(s->queue, id));
    seepient_event_free(request);
    assert_int_equal(scene_finish(s), SEEPIENT_OK);
    assert_string_equal(scene_output(s), "first");
}

SCENE(abort_closes_the_socket_and_keeps_the_text)
{
    start_and_hold_stream(s);
    seepient_run_abort(s->run);
    server_wait(s->model, SERVER_HANGUPS, 1);
    assert_int_equal(scene_finish(s), SEEPIENT_ABORTED);
    assert_string_equal(scene_result(s, "finishReason"), "aborted");
    assert_string_equal(seepient_result_text(s->result), "So");
}

SCENE(abort_withdraws_a_running_tool_and_records_it_as_indeterminate)
{
    seepient_event *request = start_and_hold_tool(s);
    seepient_run_abort(s->run);
    assert_false(seepient_event_is_open(request));
    assert_int_equal(seepient_event_answer(request, "too late"), SEEPIENT_STALE);

    seepient_event *withdrawn = scene_next(s, SEEPIENT_EVENT_WITHDRAWN);
    assert_string_equal(json_at(seepient_event_json(withdrawn), "requestId"), "1");
    assert_int_equal(scene_finish(s), SEEPIENT_ABORTED);
    assert_contains(scene_output(s), "may have taken effect");
    assert_string_equal(scene_audit_states(s), "wait:dispatched wait:indeterminate");
    seepient_event_free(withdrawn);
    seepient_event_free(request);
}

SCENE(a_request_that_was_never_read_is_taken_back)
{
    offer(s, "look", SEEPIENT_RISK_SAFE);
    model_answers(s->model, .calls = {{"look"}, {"look"}});
    scene_start(s);
    seepient_event_free(scene_next(s, SEEPIENT_REQUEST_TOOL));
    assert_true(is_readable(seepient_queue_fd(s->queue), 30000));
    seepient_run_abort(s->run);
    assert_int_equal(scene_finish(s), SEEPIENT_ABORTED);
    assert_string_equal(scene_audit_states(s),
                        "look:dispatched look:dispatched look:indeterminate look:aborted");
}

SCENE(a_cancel_token_stops_runs_now_and_later)
{
    seepient_cancel *cancel = seepient_cancel_new();
    seepient_options_set_cancel(s->options, cancel);
    start_and_hold_stream(s);
    seepient_cancel_trigger(cancel);
    seepient_cancel_free(cancel);
    server_wait(s->model, SERVER_HANGUPS, 1);
    assert_int_equal(scene_finish(s), SEEPIENT_ABORTED);
    assert_int_equal(scene_ask(s), SEEPIENT_ABORTED);
    assert_int_equal(server_count(s->model, SERVER_REQUESTS), 1);
}

SCENE(freeing_a_run_aborts_it)
{
    start_and_hold_stream(s);
    seepient_run_free(s->run);
    s->run = NULL;
    assert_int_equal(scene_finish(s), SEEPIENT_ABORTED);
}

SCENE(freeing_a_queue_aborts_its_runs_and_outlives_nothing)
{
    seepient_event *request = start_and_hold_tool(s);
    seepient_run *first = s->run;
    s->run = NULL;
    start_and_hold_stream(s);
    seepient_queue_free(s->queue);
    s->queue = NULL;
    server_wait(s->model, SERVER_HANGUPS, 1);
    assert_int_equal(seepient_runtime_close(s->runtime, NULL), SEEPIENT_OK);
    assert_int_equal(seepient_event_answer(request, "late"), SEEPIENT_STALE);
    assert_string_equal(seepient_event_tool_name(request), "wait");
    seepient_run_free(first);
    seepient_event_free(request);
}

SCENE(closing_the_runtime_ends_its_runs_and_refuses_more)
{
    seepient_event_free(start_and_hold_tool(s));
    assert_int_equal(seepient_runtime_close(s->runtime, NULL), SEEPIENT_OK);
    assert_int_equal(scene_finish(s), SEEPIENT_ABORTED);
    assert_int_equal(scene_ask(s), SEEPIENT_CLOSED);
    assert_int_equal(seepient_audit_verify(s->options, NULL, NULL, NULL), SEEPIENT_CLOSED);

    seepient_options_set_runtime(s->options, NULL);
    assert_string_equal(scene_audit_states(s), "wait:dispatched wait:indeterminate");
}

static server_reply echo_prompt(const server_request *request, void *user)
{
    (void)user;
    return model_reply(&(model_turn){.text = json_at(request->body, "messages.-1.content"),
                                     .send.stall = SERVER_HOLD});
}

SCENE(many_runs_share_a_queue_and_stay_apart)
{
    enum { RUNS = 100 };
    seepient_run *runs[RUNS];
    server_handle(s->model, echo_prompt, NULL);
    for (int i = 0; i < RUNS; i++)
        assert_int_equal(
            seepient_start(format("run %d", i), s->options, s->queue, i, &runs[i], NULL),
            SEEPIENT_OK);
    server_wait(s->model, SERVER_REQUESTS, RUNS);
    server_release(s->model);
    for (int i = 0; i < RUNS; i++) {
        seepient_event *done = scene_next(s, SEEPIENT_EVENT_DONE);
        int tag = (int)seepient_event_tag(done);
        assert_string_equal(seepient_result_text(seepient_event_result(done)),
                            format("run %d", tag));
        seepient_run_free(runs[tag]);
        seepient_event_free(done);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(events_come_in_order_and_end_with_one_done),
        cmocka_unit_test(muted_events_do_not_come_but_the_end_does),
        cmocka_unit_test(a_run_goes_on_while_a_reader_that_did_its_io_stays_away),
        cmocka_unit_test(a_reader_that_does_the_io_can_limit_its_wait),
        cmocka_unit_test(a_blocked_reader_hears_of_another_runtimes_run_and_of_closing),
        cmocka_unit_test(threads_share_options_and_a_runtime),
        cmocka_unit_test(a_slow_reader_gets_text_merged_and_whole),
        cmocka_unit_test(the_descriptor_is_readable_only_while_events_wait),
        cmocka_unit_test(independent_calls_run_side_by_side_and_keep_their_order),
        cmocka_unit_test(calls_that_change_things_keep_their_place_in_line),
        cmocka_unit_test(a_request_is_answered_once_by_id_with_the_right_kind_of_answer),
        cmocka_unit_test(abort_closes_the_socket_and_keeps_the_text),
        cmocka_unit_test(abort_withdraws_a_running_tool_and_records_it_as_indeterminate),
        cmocka_unit_test(a_request_that_was_never_read_is_taken_back),
        cmocka_unit_test(a_cancel_token_stops_runs_now_and_later),
        cmocka_unit_test(freeing_a_run_aborts_it),
        cmocka_unit_test(freeing_a_queue_aborts_its_runs_and_outlives_nothing),
        cmocka_unit_test(closing_the_runtime_ends_its_runs_and_refuses_more),
        cmocka_unit_test(many_runs_share_a_queue_and_stay_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
