/* faults-crashes [EVERY [KILLS]]: kills an errand before each step that it takes on the disk, or
 * every so many, and then KILLS times at random. */
#include "faults/errand.h"
#include "support/disk_steps.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>

enum { KILLS_IN_ONE_PLACE = 6, RENAME_AMID_COMMIT = 7 };

static long every, kills;
static atomic_long steps_left; /* until the kill; 0 for none */
static bool counts_only_renames;

static bool passes(char kind)
{
    if (steps_left && (kind == 'r' || !counts_only_renames) && --steps_left == 0)
        raise(SIGKILL);
    return true;
}

static pid_t start_errand(long last_step, int turns)
{
    fflush(stdout);
    pid_t child = fork();
    require(child >= 0, "cannot fork");
    if (child)
        return child;
    errand self;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    steps_left = last_step;
    require(errand_open(&self), "the errand cannot begin: %s", self.message);
    while (turns--)
        require(errand_turn(&self), "a turn failed: %s", self.message);
    errand_close(&self);
    _exit(EXIT_SUCCESS);
}

static bool was_killed(pid_t child)
{
    int status;
    require(waitpid(child, &status, 0) == child &&
                (!status || (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL)),
            "the errand failed by itself");
    return status;
}

static void kill_at_each_step(void (*prepare)(void))
{
    long step = 1, count = 0;
    for (bool killed = true; killed; step += every) {
        trial_begin("killed before step %ld", step);
        errand_start_afresh();
        prepare();
        count += killed = was_killed(start_errand(step, 1));
        errand_hold_inquest();
    }
    printf("killed at %ld steps\n", count);
    assert_true(step > 100);
}

static void do_nothing(void)
{
}

TEST(a_first_use_may_be_killed_at_any_step)
{
    kill_at_each_step(do_nothing);
}

static bool is_half_committed(void)
{
    return strcmp(read_text(seen->workspace, "a"), read_text(seen->workspace, "deep/c")) != 0;
}

/* Leaves a whole turn, and one that was killed amid its commit, with SQLite's log to recover. */
static void crash_amid_a_commit(void)
{
    require(!was_killed(start_errand(0, 1)), "the first turn was killed");
    counts_only_renames = true;
    require(was_killed(start_errand(RENAME_AMID_COMMIT, 1)) && is_half_committed(),
            "the kill missed the commit");
    counts_only_renames = false;
}

TEST(so_may_the_use_that_recovers_from_a_crash)
{
    kill_at_each_step(crash_amid_a_commit);
}

static long microseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

/* An inquest follows only every second kill, so that recovery gets killed too. */
TEST(kills_at_random_lose_nothing)
{
    long span = 20000, halves = 0;
    for (long done = 0, tried = 0; done < kills; tried++) {
        trial_begin("random kill %ld", done + 1);
        if (tried % KILLS_IN_ONE_PLACE == 0)
            errand_start_afresh();
        int before = seen->next_turn;
        bool was_half = is_half_committed();
        long began = microseconds();
        pid_t child = start_errand(0, 3);
        usleep((useconds_t)(scramble((uint64_t)began) % (uint64_t)span));
        kill(child, SIGKILL);
        bool killed = was_killed(child);
        done += killed;
        halves += !was_half && is_half_committed();
        /* So that the kills spread over the errand, however fast the machine is just now. */
        span = !killed ? span * 3 / 4 : seen->next_turn - before < 3 ? span * 21 / 20 + 1 : span;
        if (tried % 2 || done == kills)
            errand_hold_inquest();
    }
    printf("%ld kills, of which %ld left a commit half made for recovery to settle\n", kills,
           halves);
}

int main(__attribute__((unused)) int argument_count, char **arguments)
{
    every = trial_argument(arguments, 1, BY_BUILD(7, 29));
    kills = trial_argument(arguments, 2, BY_BUILD(50, 10));
    errand_set_up(temp_dir(), temp_dir());
    errand_start_afresh();
    errand_hold_inquest(); /* so that no child has to set up the process's libraries */
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_first_use_may_be_killed_at_any_step),
        cmocka_unit_test(so_may_the_use_that_recovers_from_a_crash),
        cmocka_unit_test(kills_at_random_lose_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
