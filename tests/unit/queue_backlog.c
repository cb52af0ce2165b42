/* A reader looks ahead in its queue, which must not disturb the order or go past the end. */
#include "io/queue.h"
#include "support/test.h"

enum { EVENTS = 3 * SP_QUEUE_HINTS };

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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_long_backlog_with_retractions_is_read_in_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
