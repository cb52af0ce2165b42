/* The states of a queue that a host cannot bring about at will. */
#include "io/request.h"
#include "support/test.h"

enum { EVENTS = 3 * SP_QUEUE_HINTS };

/* A reader looks ahead in its queue, which must not disturb the order or go past the end. */
TEST(a_long_backlog_with_retractions_is_read_in_order)
{
    sp_queue *queue = sp_queue_new();
    sp_event *events[EVENTS];
    for (size_t i = 0; i < EVENTS; i++) {
        events[i] = sp_event_new(SEEPIENT_EVENT_TEXT, sizeof(sp_event));
        events[i]->tag = i;
        sp_queue_add(queue, events[i]);
    }
    for (size_t i = 0; i < EVENTS; i++) {
        if (i % 3 != 0)
            sp_queue_retract(queue, events[i]);
        sp_event_free(events[i]);
    }
    for (size_t i = 0; i < EVENTS; i += 3) {
        sp_event *event = sp_queue_next(queue, 0);
        assert_int_equal(event->tag, i);
        sp_event_free(event);
    }
    assert_null(sp_queue_next(queue, 0));
    sp_queue_release(queue);
}

/* It would be dropped with the other events, and its asker would wait until the time ran out. */
TEST(a_request_that_comes_while_its_queue_is_being_freed_is_not_sent)
{
    sp_queue *queue = sp_queue_new();
    sp_request *request = sp_request_new(SEEPIENT_REQUEST_STORE);
    sp_queue_abort_all(queue);
    assert_false(sp_request_ask_and_wait(request, queue, 0, 1));
    assert_int_equal(request->id, 0);
    sp_event_free(&request->event);
    sp_queue_close(queue);
    sp_queue_release(queue);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_long_backlog_with_retractions_is_read_in_order),
        cmocka_unit_test(a_request_that_comes_while_its_queue_is_being_freed_is_not_sent),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
