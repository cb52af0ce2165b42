/* Fails each allocation in turn under a host that checks no status but the run's. */
#include "support/failing_memory.h"
#include "support/test.h"

#include <seepient/seepient.h>

static int steps;

static void be_model(seepient_event *request, void *user)
{
    (void)user;
    if (!steps++) {
        seepient_event_answer_json(request,
                                   "{\"toolCalls\":[{\"name\":\"pay\",\"arguments\":{\"sum\":7}},"
                                   "{\"name\":\"draft\"}]}",
                                   NULL);
        return;
    }
    seepient_event_stream(request, "Do ");
    seepient_event_stream(request, "not ");
    seepient_event_answer(request, "go.");
}

static void pay(seepient_event *request, void *user)
{
    (void)user;
    assert_int_equal(seepient_value_integer(seepient_event_argument(request, "sum")), 7);
    seepient_event_answer(request, "Paid.");
}

static void answer_with_draft(seepient_event *request, void *user)
{
    (void)user;
    seepient_draft *draft = seepient_draft_new(SEEPIENT_RISK_SAFE, NULL, NULL);
    seepient_draft_return(draft, "Drafted.");
    seepient_event_answer_draft(request, draft, NULL);
    seepient_draft_free(draft);
}

static seepient_options *make_options(seepient_runtime *runtime)
{
    seepient_options *first = seepient_options_new(), *options = seepient_options_copy(first);
    seepient_options_free(first);
    seepient_options_set_runtime(options, runtime);
    seepient_options_set_json(options, "{\"stateDir\":false,\"retry\":{\"cooldownMs\":0}}", NULL);
    seepient_options_set_provider(options, "host");
    seepient_options_set_secret(options, "key", "a long secret");
    seepient_options_on(options, SEEPIENT_REQUEST_MODEL, be_model, NULL, NULL);
    seepient_options_add_host_tool(options, "pay", "", "{}", SEEPIENT_RISK_SAFE, pay, NULL, NULL);
    seepient_options_add_prepared_tool(options, "draft", "", NULL, SEEPIENT_OPERATION_NONE,
                                       answer_with_draft, NULL, NULL);
    return options;
}

TEST(a_run_is_right_or_ends_for_want_of_memory)
{
    seepient_runtime *runtime;
    assert_int_equal(seepient_runtime_new(NULL, &runtime, NULL), SEEPIENT_OK);
    /* The first time nothing fails, so that the libraries beneath are set up. */
    for (size_t at = 0; at < 2 || allocations >= at - 1; at++) {
        seepient_result *result;
        steps = 0;
        watch(at);
        seepient_options *options = make_options(runtime);
        assert_non_null(options);
        seepient_status status = seepient_ask("Well?", options, &result, NULL);
        watching = false;
        if (status != SEEPIENT_NO_MEMORY) {
            assert_int_equal(status, SEEPIENT_OK);
            assert_string_equal(seepient_result_text(result), "Do not go.");
            assert_lacks(seepient_result_json(result), "\"success\":false");
        }
        seepient_result_free(result);
        seepient_options_free(options);
    }
    assert_int_equal(seepient_runtime_close(runtime, NULL), SEEPIENT_OK);
    seepient_runtime_free(runtime);
}

static void *answer_without_memory(void *queue)
{
    seepient_event *request = seepient_queue_next(queue, 30000);
    watch(1);
    seepient_event_answer_json(request, "{\"ids\":[]}", NULL);
    watching = false;
    seepient_event_free(request);
    return NULL;
}

TEST(a_store_whose_answer_is_lost_says_so)
{
    pthread_t server;
    seepient_value *ids;
    seepient_queue *queue = seepient_queue_new();
    seepient_options *options = seepient_options_new();
    seepient_store *store = seepient_store_new_requests(SEEPIENT_STORE_CREDENTIALS, queue, 0);
    seepient_options_set_json(options, "{\"stateDir\":false}", NULL);
    seepient_options_set_store(options, store);
    pthread_create(&server, NULL, answer_without_memory, queue);
    assert_int_equal(seepient_credential_list(options, &ids, NULL), SEEPIENT_NO_MEMORY);
    pthread_join(server, NULL);
    seepient_store_free(store);
    seepient_options_free(options);
    seepient_queue_free(queue);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_run_is_right_or_ends_for_want_of_memory),
        cmocka_unit_test(a_store_whose_answer_is_lost_says_so),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
