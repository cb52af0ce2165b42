/* Commits that are killed, failed or disturbed at each step. */
#include "files_rig.h"
#include "support/disk_steps.h"

#include <errno.h>
#include <signal.h>
#include <sys/resource.h>

static struct {
    atomic_int count;
    int at;
    int (*act)(void); /* at that step; returns an errno to fail it with, or 0 */
    atomic_int syncs;
    char trace[64];
} steps;

static bool passes(char kind)
{
    if (!strchr("wrumFD", kind))
        return true;
    steps.syncs += kind == 'F' || kind == 'D';
    int number = ++steps.count;
    if (number < (int)sizeof steps.trace)
        steps.trace[number - 1] = kind;
    int failure = number == steps.at ? steps.act() : 0;
    if (failure)
        errno = failure;
    return !failure;
}

static void at_step(int step, int (*act)(void))
{
    memset(steps.trace, 0, sizeof steps.trace);
    steps.count = steps.syncs = 0;
    steps.at = step;
    steps.act = act;
}

static int die(void)
{
    return raise(SIGKILL);
}

static int run_out_of_space(void)
{
    return ENOSPC;
}

#define BEFORE "a=old d/{b=old } gone=old link>a "
#define AFTER "a=new d/{b=new } n/{e/{w=new } } "

static void set_scene(void)
{
    at_step(0, NULL);
    new_workspace();
    write_text(rig.root, "a", "old");
    write_text(rig.root, "d/b", "old");
    write_text(rig.root, "gone", "old");
    make_link("a", inside("link"));
    assert_ok(prepare(FILES(WRITE("a", "new"), WRITE("d/b", "new"), DELETE("gone"), DELETE("link"),
                            WRITE("n/e/w", "new"))));
}

static void perform_it(void)
{
    assert_ok(perform());
}

static void undo_it(void)
{
    assert_ok(undo(NULL));
}

/* Changes nothing itself. */
static void settle(void)
{
    assert_fails(undo("no such run"), NOT_FOUND, "");
}

/* False if the body was done in fewer steps. */
static bool is_killed_at(int step, void (*body)(void))
{
    at_step(step, die);
    pid_t child = start_child(body);
    at_step(0, NULL);
    int status = wait_for(child);
    assert_true(!status || (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL));
    return status != 0;
}

/* Acts just before the scene's last rename in the workspace, which is that of "a". */
static void before_the_last_rename(int (*act)(void))
{
    /* The very first commit takes more steps, to make the state directory. */
    for (int i = 0; i < 2; i++) {
        set_scene();
        assert_ok(perform());
    }
    int step = (int)(strstr(steps.trace, "rDrD") - steps.trace) + 3;
    set_scene();
    at_step(step, act);
}

static void crash_halfway(void)
{
    before_the_last_rename(die);
    assert_true(is_killed_at(steps.at, perform_it));
    assert_string_equal(read_text(rig.root, "a"), "old");
    assert_string_equal(read_text(rig.root, "d/b"), "new");
}

TEST(a_commit_killed_at_any_step_is_whole_or_absent_after_the_next)
{
    int whole = 0, absent = 0;
    for (int step = 1; set_scene(), is_killed_at(step, perform_it); step++) {
        assert_ok(commit(FILES(WRITE("z", "next"))));
        bool stands = sp_equal(snapshot(rig.root), AFTER "z=next ");
        ++*(stands ? &whole : &absent);
        assert_ok(undo(NULL));
        if (stands)
            assert_ok(undo(NULL));
        assert_workspace(BEFORE);
        assert_fails(undo(NULL), NOT_FOUND, "");
    }
    assert_true(whole > 0 && absent > 20);
}

static const char *tenants_journal(void)
{
    return format("/tmp/seepient-tenants-%u/%.32s-%.32s", geteuid(),
                  sp_hash(sp_text_of(rig.job.principal)).hex, sp_hash(sp_text_of(rig.root)).hex);
}

TEST(so_is_a_tenants_and_nothing_of_it_is_kept)
{
    int whole = 0, absent = 0;
    use_state_dir(NULL);
    rig.workspace.is_tenant = true;
    for (int step = 1; set_scene(), is_killed_at(step, perform_it); step++) {
        assert_ok(commit(FILES(WRITE("z", "next"))));
        bool stands = sp_equal(snapshot(rig.root), AFTER "z=next ");
        ++*(stands ? &whole : &absent);
        assert_workspace(stands ? AFTER "z=next " : BEFORE "z=next ");
        assert_int_equal(access(tenants_journal(), F_OK), -1);
    }
    assert_true(whole > 0 && absent > 20);
}

TEST(a_tenants_journal_is_out_of_the_reach_of_tools_and_of_other_tenants)
{
    use_state_dir(NULL);
    rig.workspace.is_tenant = true;
    crash_halfway();
    const char *pending = format("%s/pending", tenants_journal()), *own = rig.job.principal;
    assert_ok(prepare(FILES(WRITE("z", "next"))));
    rig.job.principal = "another";
    assert_ok(perform());
    assert_fails(commit(FILES(WRITE(pending, "forged"))), DENIED, "");
    assert_null(read_text(rig.root, "gone"));
    rig.job.principal = own;
    assert_ok(commit(FILES(WRITE("z", "last"))));
    assert_workspace(BEFORE "z=last ");
}

TEST(recovery_that_is_killed_at_any_step_is_taken_up_again)
{
    int step = 1;
    for (; crash_halfway(), is_killed_at(step, settle); step++) {
        settle();
        assert_workspace(BEFORE);
    }
    assert_true(step > 20);
}

TEST(an_undo_killed_at_any_step_is_whole_or_absent)
{
    const char *after = "a=new d/{b=new } gone/{x=new } link/{y=new } n/{e/{w=new } } ";
    int step = 0;
    for (bool killed = true; killed;) {
        set_scene();
        assert_ok(perform());
        assert_ok(commit(FILES(WRITE("gone/x", "new"), WRITE("link/y", "new"))));
        killed = is_killed_at(++step, undo_it);
        settle();
        if (sp_equal(snapshot(rig.root), after))
            undo_it();
        assert_workspace(BEFORE);
    }
    assert_true(step > 20);
}

TEST(recovery_keeps_what_the_user_did_after_the_crash)
{
    crash_halfway();
    write_text(rig.root, "d/b", "mine");
    write_text(rig.root, "gone", "mine");
    write_text(rig.root, "n/mine", "mine");
    settle();
    assert_workspace("a=old d/{b=mine } gone=mine link>a n/{mine=mine } ");
}

TEST(a_damaged_pending_record_stops_commits_and_says_what_to_do)
{
    crash_halfway();
    const char *pending = format("%s/pending", journal_path());
    assert_int_equal(truncate(pending, 200), 0);
    assert_fails(commit(FILES(WRITE("z", "next"))), IO_ERROR, pending);
    assert_int_equal(unlink(pending), 0);
    assert_ok(commit(FILES(WRITE("z", "next"))));
}

/* SIGSTOP cannot be blocked, so it stops even a worker on the spot. */
static int pause_here(void)
{
    return raise(SIGSTOP);
}

TEST(a_live_commit_is_waited_for_and_not_rolled_back)
{
    before_the_last_rename(pause_here);
    pid_t child = start_child(perform_it);
    at_step(0, NULL);
    assert_int_equal(waitpid(child, NULL, WUNTRACED), child);
    const char *halfway = snapshot(rig.root);
    assert_contains(halfway, ".seepient-staged-");

    assert_ok(prepare(FILES(WRITE("z", "next"))));
    begin(rig.broker->perform);
    usleep(50000);
    const char *meanwhile = snapshot(rig.root);
    assert_int_equal(kill(child, SIGCONT), 0);
    assert_ok(finish());
    assert_int_equal(wait_for(child), 0);
    assert_string_equal(meanwhile, halfway);
    assert_workspace(AFTER "z=next ");
}

static void fail_each_step(void)
{
    int failures = 0;
    for (int step = 1; step == 1 || steps.count >= step - 1; step++) {
        set_scene();
        at_step(step, run_out_of_space);
        if (perform()) {
            assert_fails(rig.status, IO_ERROR, "No space left");
            failures++;
        }
        assert_false(rig.job.indeterminate);
        assert_workspace(rig.status ? BEFORE : AFTER);
    }
    assert_true(failures > 15);
}

TEST(a_commit_that_fails_at_any_step_is_rolled_back_with_or_without_a_journal)
{
    fail_each_step();
    use_state_dir(NULL);
    fail_each_step();
}

static int fail_from_now_on(void)
{
    steps.at++;
    return EIO;
}

TEST(a_rollback_that_fails_is_indeterminate_and_is_finished_later)
{
    before_the_last_rename(fail_from_now_on);
    assert_fails(perform(), IO_ERROR, "Some files stay changed until the next commit");
    assert_true(rig.job.indeterminate);
    at_step(0, NULL);
    settle();
    assert_workspace(BEFORE);
}

static int edit_a(void)
{
    write_text(rig.root, "a", "mine");
    return 0;
}

static int move_d_and_link_to_it(void)
{
    return rename(inside("d"), outside("d")) || symlink(outside("d"), inside("d")) ? errno : 0;
}

TEST(an_edit_or_a_swap_in_the_middle_of_a_commit_is_a_conflict)
{
    use_state_dir(NULL);
    set_scene();
    at_step(1, edit_a);
    assert_fails(perform(), CONFLICT, "changed a");
    assert_workspace("a=mine d/{b=old } gone=old link>a ");

    int staged = (int)(strchr(steps.trace, 'm') - steps.trace) + 1;
    set_scene();
    at_step(staged, move_d_and_link_to_it);
    assert_fails(perform(), CONFLICT, "symbolic link");
    assert_string_equal(snapshot(rig.outside), "d/{b=old } ");
    assert_workspace(format("a=old d>%s gone=old link>a ", outside("d")));
}

TEST(each_stage_is_durable_before_the_next_begins)
{
    assert_ok(commit(FILES(WRITE("a", "old"))));
    at_step(0, NULL);
    assert_ok(commit(FILES(WRITE("a", "new"))));
    const char *record = "wwwFrD", *stage = "wF", *install = "rD", *shelve = "mwr";
    assert_string_equal(steps.trace, format("%s%s%s%s", record, stage, install, shelve));
}

TEST(ten_thousand_files_take_few_syncs_and_descriptors)
{
    enum { COUNT = 10000 };
    sp_file *files = sp_arena_alloc(&rig.arena, COUNT, sizeof *files);
    for (int i = 0; i < COUNT; i++)
        files[i] = WRITE(format("%d/%d", i % 2000, i), "new");
    assert_ok(commit(FILES(WRITE("first", ""))));
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &(struct rlimit){64, 64}), 0);
    new_run();
    at_step(0, NULL);
    assert_ok(commit(files, COUNT));
    assert_int_equal(steps.syncs, 4);
    assert_string_equal(read_text(rig.root, "1999/9999"), "new");
    assert_ok(undo(NULL));
    assert_workspace("first= ");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FILE_TEST(a_commit_killed_at_any_step_is_whole_or_absent_after_the_next),
        FILE_TEST(so_is_a_tenants_and_nothing_of_it_is_kept),
        FILE_TEST(a_tenants_journal_is_out_of_the_reach_of_tools_and_of_other_tenants),
        FILE_TEST(recovery_that_is_killed_at_any_step_is_taken_up_again),
        FILE_TEST(an_undo_killed_at_any_step_is_whole_or_absent),
        FILE_TEST(recovery_keeps_what_the_user_did_after_the_crash),
        FILE_TEST(a_damaged_pending_record_stops_commits_and_says_what_to_do),
        FILE_TEST(a_live_commit_is_waited_for_and_not_rolled_back),
        FILE_TEST(a_commit_that_fails_at_any_step_is_rolled_back_with_or_without_a_journal),
        FILE_TEST(a_rollback_that_fails_is_indeterminate_and_is_finished_later),
        FILE_TEST(an_edit_or_a_swap_in_the_middle_of_a_commit_is_a_conflict),
        FILE_TEST(each_stage_is_durable_before_the_next_begins),
        FILE_TEST(ten_thousand_files_take_few_syncs_and_descriptors),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
