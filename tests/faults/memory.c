/* faults-memory [EVERY [FIRST]]: fails each allocation of an errand in turn, or every so many.
 * The allocator's count is exact in a sanitized build, or with glibc's tcache off. */
#include "faults/errand.h"
#include "support/disk_steps.h"
#include "support/failing_memory.h"

#include <curl/curl.h>
#include <openssl/crypto.h>
#include <uv.h>

static long every, first;

static bool passes(char kind)
{
    (void)kind;
    return true;
}

static void *crypto_malloc(size_t size, const char *file, int line)
{
    (void)file, (void)line;
    return spared_malloc(size);
}

static void *crypto_realloc(void *old, size_t size, const char *file, int line)
{
    (void)file, (void)line;
    return spared_realloc(old, size);
}

typedef struct {
    bool was_reached, is_whole, has_grown;
} outcome;

static outcome fail_at(size_t number)
{
    trial_begin("allocation %zu%s", number, keeps_failing ? ", and all after it" : "");
    errand_start_afresh();
    size_t descriptors = count_descriptors(), heap = heap_in_use();
    errand self;
    watch(number);
    bool is_open = errand_open(&self), is_whole = is_open && errand_turn(&self);
    bool was_reached = allocations >= number;
    require(is_whole || (was_reached && self.status == SEEPIENT_NO_MEMORY),
            "want of memory is reported as %s: %s", seepient_status_name(self.status),
            self.message);
    if (!is_whole) {
        watching = keeps_failing && number % 2; /* so that it is also closed without any */
        require(!is_open || watching || errand_short_turn(&self), "the agent is spoilt: %s",
                self.message);
    }
    errand_close(&self);
    watching = false;
    require(count_descriptors() == descriptors, "a descriptor was left open");
    outcome seen_here = {allocations >= number, is_whole, heap_in_use() > heap};
    errand_hold_inquest();
    return seen_here;
}

static void fail_each(void)
{
    size_t trials = 0, errors = 0;
    for (size_t number = first;; number += every, trials++) {
        outcome its = fail_at(number);
        /* The C library keeps a little for threads and the like, but not each time. */
        for (int again = 0; its.has_grown; again++) {
            require(again < 8, "memory leaks");
            its = fail_at(number);
        }
        if (!its.was_reached)
            break;
        errors += !its.is_whole;
    }
    printf(
        "%zu of %zu allocations were failed: %zu gave NO_MEMORY, and the rest the right result\n",
        trials, (size_t)allocations, errors);
    assert_true(errors > trials / 2);
}

TEST(any_one_allocation_may_fail)
{
    fail_each();
}

TEST(memory_may_run_out_for_good_at_any_point)
{
    keeps_failing = true;
    fail_each();
}

int main(__attribute__((unused)) int argument_count, char **arguments)
{
    every = trial_argument(arguments, 1, BY_BUILD(37, 101));
    first = trial_argument(arguments, 2, 1);
    CRYPTO_set_mem_functions(crypto_malloc, crypto_realloc, NULL);
    uv_replace_allocator(spared_malloc, spared_realloc, spared_calloc, free);
    errand_set_up(temp_dir(), temp_dir());
    curl_global_init_mem(CURL_GLOBAL_DEFAULT, spared_malloc, free, spared_realloc, spared_strdup,
                         spared_calloc);
    errand_start_afresh();
    errand_hold_inquest(); /* for what a process sets up once */
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_one_allocation_may_fail),
        cmocka_unit_test(memory_may_run_out_for_good_at_any_point),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
