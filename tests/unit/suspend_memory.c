/* Suspended runs hold no memory, and want of it never makes one act twice. With a number of runs as
 * its argument, this prints what they cost. */
#include "support/failing_memory.h"
#include "support/test.h"

#include <malloc.h>
#include <seepient/seepient.h>
#include <stdio.h>
#include <time.h>

enum { PROMPT_SIZE = 16 * 1024, WARM_UP = 200 };

static size_t runs = 300;
static bool prints;
static int effects;
static seepient_runtime *runtime;

size_t sanitized_heap(void) __asm__("__sanitizer_get_current_allocated_bytes")
    __attribute__((weak));

static long heap_in_use(void)
{
    struct mallinfo2 heap = mallinfo2();
    return (long)(sanitized_heap ? sanitized_heap() : heap.uordblks + heap.hblkhd);
}

static double cpu_milliseconds(void)
{
    return (double)clock() * 1e3 / CLOCKS_PER_SEC;
}

static void be_model(seepient_event *request, void *unused)
{
    (void)unused;
    if (strstr(seepient_event_json(request), "\"role\":\"tool\""))
        seepient_event_answer(request, "Done.");
    else if (seepient_event_answer_json(
                 request, "{\"toolCalls\":[{\"name\":\"pay\",\"arguments\":{}}]}", NULL))
        seepient_event_fail(request, "No memory.");
}

static void pay(seepient_event *request, void *unused)
{
    (void)unused;
    effects++;
    seepient_event_answer(request, "Paid.");
}

static seepient_options *set_up(const char *state_dir)
{
    seepient_options *options = seepient_options_new();
    assert_int_equal(seepient_runtime_new(NULL, &runtime, NULL), SEEPIENT_OK);
    seepient_options_set_runtime(options, runtime);
    assert_int_equal(
        seepient_options_set_json(
            options,
            json("{'provider':'host','model':'m','stateDir':%s,'suspendOnWait':true,"
                 "'retry':{'maxAttempts':1,'cooldownMs':0},'tools':[{'trust':'host','"
                 "requireApproval':true,"
                 "'definition':{'type':'function','function':{'name':'pay','description':''}}}]}",
                 state_dir),
            NULL),
        SEEPIENT_OK);
    seepient_options_on(options, SEEPIENT_REQUEST_MODEL, be_model, NULL, NULL);
    seepient_options_on(options, SEEPIENT_REQUEST_TOOL, pay, NULL, NULL);
    return options;
}

static void tear_down(seepient_options *options)
{
    seepient_options_free(options);
    assert_int_equal(seepient_runtime_close(runtime, NULL), SEEPIENT_OK);
    seepient_runtime_free(runtime);
}

static const char *member(const seepient_value *approvals, const char *key)
{
    return seepient_value_string(seepient_value_get(seepient_value_first(approvals), key));
}

static bool resume(seepient_options *options, const char *id, const char *snapshot)
{
    seepient_agent *agent;
    bool ended =
        !(snapshot ? seepient_snapshot_open(options, snapshot, strlen(snapshot), &agent, NULL)
                   : seepient_session_resume(options, id, &agent, NULL)) &&
        !seepient_agent_resume(agent, NULL, NULL);
    seepient_agent_free(agent);
    return ended;
}

static void measure_oldest(seepient_options *options)
{
    seepient_value *oldest;
    double start = cpu_milliseconds();
    assert_int_equal(seepient_approval_list(options, 3, 1, &oldest, NULL), SEEPIENT_OK);
    assert_int_equal(seepient_approval_allow(options, member(oldest, "actionDigest"), NULL, NULL),
                     0);
    double allowed = cpu_milliseconds();
    assert_true(resume(options, member(oldest, "sessionId"), NULL));
    if (prints)
        printf("the oldest: %.2f ms of CPU to allow, %.2f ms to resume\n", allowed - start,
               cpu_milliseconds() - allowed);
    seepient_value_free(oldest);
}

/* The first runs fill SQLite's cache, which has a limit. */
TEST(memory_does_not_grow_with_suspended_runs)
{
    seepient_options *options = set_up(format("\"%s\"", temp_dir()));
    const char *prompt = format("%0*d", PROMPT_SIZE, 0);
    long before = 0;
    double start = cpu_milliseconds();
    for (size_t i = 0; i < WARM_UP + runs; i++) {
        before = i == WARM_UP ? heap_in_use() : before;
        assert_int_equal(seepient_ask(prompt, options, NULL, NULL), SEEPIENT_SUSPENDED);
    }
    long after = heap_in_use();
    if (prints)
        printf("heap: %ld bytes after %d runs, %ld after %zu more; %.2f ms of CPU a run\n", before,
               WARM_UP, after, runs, (cpu_milliseconds() - start) / (double)(WARM_UP + runs));
    assert_true(before > 0 && after - before < 2L * PROMPT_SIZE);
    measure_oldest(options);
    tear_down(options);
}

TEST(an_agent_lets_go_of_the_conversation_of_its_suspended_run)
{
    enum { LARGE = 16 << 20 };
    seepient_options *options = set_up(format("\"%s\"", temp_dir()));
    const char *prompt = format("%0*d", LARGE, 0);
    seepient_agent *agent;
    assert_int_equal(seepient_create(options, &agent, NULL), SEEPIENT_OK);
    long before = heap_in_use();
    assert_int_equal(seepient_agent_chat(agent, prompt, NULL, NULL), SEEPIENT_SUSPENDED);
    assert_int_equal(seepient_runtime_close(runtime, NULL), SEEPIENT_OK);
    assert_true(heap_in_use() - before < LARGE / 4);
    seepient_agent_free(agent);
    tear_down(options);
}

static bool live(seepient_options *options, seepient_value **listed, char **snapshot)
{
    seepient_value *taken = NULL;
    bool whole = seepient_ask("Pay.", options, NULL, NULL) == SEEPIENT_SUSPENDED &&
                 !seepient_approval_list(options, 0, 1, listed, NULL) &&
                 !seepient_snapshot_take(options, member(*listed, "sessionId"), &taken, NULL) &&
                 (*snapshot = seepient_value_to_json(taken)) &&
                 !seepient_approval_allow(options, member(*listed, "actionDigest"), NULL, NULL) &&
                 resume(options, NULL, *snapshot);
    seepient_value_free(taken);
    return whole;
}

TEST(want_of_memory_never_makes_a_run_act_twice)
{
    seepient_options *options = set_up("false");
    size_t failures = 0;
    /* Trying them all takes minutes. */
    size_t stride = getenv("SEEPIENT_TEST_THOROUGH") ? 1 : 17;
    for (size_t at = 0, made = 1; made >= at; at += stride) {
        seepient_value *listed = NULL;
        char *snapshot = NULL;
        effects = 0;
        watch(at);
        bool whole = live(options, &listed, &snapshot);
        watching = false;
        made = at ? made : allocations;
        failures += !whole;
        if (snapshot) {
            resume(options, NULL, snapshot);
            resume(options, member(listed, "sessionId"), NULL);
            seepient_session_delete(options, member(listed, "sessionId"), NULL);
        }
        assert_in_range(effects, !at, 1);
        seepient_string_free(snapshot);
        seepient_value_free(listed);
    }
    assert_true(failures > 50);
    tear_down(options);
}

int main(int argc, char **argv)
{
    if ((prints = argc > 1)) {
        runs = strtoul(argv[1], NULL, 10);
        cmocka_set_test_filter("memory_*");
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(memory_does_not_grow_with_suspended_runs),
        cmocka_unit_test(an_agent_lets_go_of_the_conversation_of_its_suspended_run),
        cmocka_unit_test(want_of_memory_never_makes_a_run_act_twice),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
