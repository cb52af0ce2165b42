/* Stores whose methods are requests. The bindings put all six kinds through the conformance suite.
 */
#include "support/scene.h"

#include <pthread.h>
#include <stdio.h>

enum { TAG = 7 };

/* Gives each request the next of its answers, where "!" fails it and NULL frees the queue. */
typedef struct {
    const char *answers[8];
    seepient_queue *queue;
    pthread_t thread;
    char requests[8][512];
    int count;
    bool closed;
} host;

static void *serve(void *argument)
{
    host *self = argument;
    for (bool goes_on = true; goes_on;) {
        seepient_event *event = seepient_queue_next(self->queue, -1);
        const char *answer = self->answers[self->count];
        self->closed = seepient_event_get_type(event) == SEEPIENT_EVENT_STORE_CLOSED;
        goes_on = answer && !self->closed && seepient_event_tag(event) == TAG;
        if (goes_on)
            snprintf(self->requests[self->count++], 512, "%s", seepient_event_json(event));
        if (goes_on && *answer == '!')
            seepient_event_fail(event, answer + 1);
        else if (goes_on)
            seepient_event_answer_json(event, answer, NULL);
        seepient_event_free(event);
    }
    seepient_queue_free(self->queue);
    return NULL;
}

static seepient_options *serve_store(host *self, seepient_store_kind kind)
{
    self->queue = seepient_queue_new();
    seepient_options *options = seepient_options_new();
    seepient_options_set_json(options, json("{'stateDir':false}"), NULL);
    seepient_store *store = seepient_store_new_requests(kind, self->queue, TAG);
    seepient_options_set_store(options, store);
    seepient_store_free(store);
    assert_int_equal(pthread_create(&self->thread, NULL, serve, self), 0);
    return options;
}

static void finish(host *self, seepient_options *options)
{
    seepient_options_free(options);
    pthread_join(self->thread, NULL);
}

static const char *removal(const seepient_options *options)
{
    seepient_error *error;
    seepient_status status = seepient_credential_remove(options, "key", &error);
    const char *said = format("%s %s", seepient_status_name(status), seepient_error_message(error));
    seepient_error_free(error);
    return said;
}

TEST(a_call_is_a_request_and_the_store_says_when_it_is_closed)
{
    host self = {{"{}", json("{'ids':['key']}")}};
    seepient_options *options = serve_store(&self, SEEPIENT_STORE_CREDENTIALS);
    seepient_value *ids;
    assert_int_equal(seepient_credential_set(options, "key", "sésame", NULL), SEEPIENT_OK);
    assert_int_equal(seepient_credential_list(options, &ids, NULL), SEEPIENT_OK);
    finish(&self, options);
    assert_string_equal(value_text(ids), json("['key']"));
    assert_string_equal(json_at(self.requests[0], "store"), "credentials");
    assert_string_equal(json_at(self.requests[0], "method"), "put");
    assert_string_equal(json_at(self.requests[0], "arguments.value"), "sésame");
    assert_true(self.closed);
}

TEST(a_status_a_failure_a_bad_answer_and_a_freed_queue_each_reach_the_caller)
{
    host self = {{json("{'status':'NOT_FOUND'}"), "!The disk is on fire.", json("{'satus':1}")}};
    seepient_options *options = serve_store(&self, SEEPIENT_STORE_CREDENTIALS);
    assert_contains(removal(options), "NOT_FOUND");
    assert_contains(removal(options), "STORE_FAILED The credential store failed: The disk is on");
    assert_contains(removal(options), "Did you mean \"status\"?");
    assert_contains(removal(options), "gave no answer to remove");
    assert_contains(removal(options), "gave no answer to remove");
    finish(&self, options);
}

static const char *page(int sequence)
{
    return json("{'rows':[{'sequence':%d,'record':'{}','hash':'%064d'}]}", sequence, 0);
}

TEST(a_log_is_read_in_pages_until_one_is_empty_and_never_in_circles)
{
    host self = {{page(1), page(2), json("{'rows':[]}"), page(1), page(1)}};
    seepient_options *options = serve_store(&self, SEEPIENT_STORE_AUDIT);
    seepient_value *rows;
    seepient_value *none;
    assert_int_equal(seepient_audit_list(options, NULL, 0, 10, &rows, NULL), SEEPIENT_OK);
    assert_int_equal(seepient_audit_list(options, NULL, 0, 10, &none, NULL), SEEPIENT_STORE_FAILED);
    finish(&self, options);
    assert_string_equal(json_at(value_text(rows), "1.sequence"), "2");
    assert_string_equal(json_at(self.requests[2], "arguments.after"), "2");
}

TEST(an_unknown_kind_gives_no_store)
{
    seepient_queue *queue = seepient_queue_new();
    assert_null(seepient_store_new_requests(SEEPIENT_STORE_SESSIONS + 1, queue, 0));
    assert_null(seepient_store_new_requests(SEEPIENT_STORE_AUDIT, NULL, 0));
    assert_null(seepient_queue_next(queue, 0));
    seepient_queue_free(queue);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_call_is_a_request_and_the_store_says_when_it_is_closed),
        cmocka_unit_test(a_status_a_failure_a_bad_answer_and_a_freed_queue_each_reach_the_caller),
        cmocka_unit_test(a_log_is_read_in_pages_until_one_is_empty_and_never_in_circles),
        cmocka_unit_test(an_unknown_kind_gives_no_store),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
