/* faults-disks [EVERY]: runs errands on two small tmpfs mounts, in a namespace of its own, and
 * fills them, makes them read-only or has them fail, at each step or every so many. */
#include "faults/errand.h"
#include "support/disk_steps.h"

#include <errno.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/statvfs.h>

enum { PAGE = 4096 };

static long every;
static const char *disks[2], *fillers[2];
static atomic_long steps, failing_step;
static bool (*misfortune)(long step); /* false fails the step */

static bool passes(char kind)
{
    (void)kind;
    long step = failing_step ? ++steps : 0;
    return !step || step < failing_step || misfortune(step);
}

/* By system calls, since these are no steps. */
static void fill(size_t disk, long pages_left)
{
    struct statvfs space;
    int fd = (int)syscall(SYS_openat, AT_FDCWD, fillers[disk], O_WRONLY | O_CREAT | O_EXCL, 0600);
    require(fd >= 0 && !fstatvfs(fd, &space), "cannot make the filler");
    /* Another thread may take a page meanwhile. */
    for (long pages = (long)space.f_bavail - pages_left; fallocate(fd, 0, 0, pages * PAGE); pages--)
        require(errno == ENOSPC, "cannot fill the disk");
    close(fd);
}

static void set_read_only(size_t disk, bool is_read_only)
{
    require(!mount(NULL, disks[disk], NULL, MS_REMOUNT | (is_read_only ? MS_RDONLY : 0), NULL),
            "cannot remount: %s", strerror(errno));
}

static void mend(void)
{
    failing_step = 0;
    for (size_t disk = 0; disk < SP_COUNT(disks); disk++) {
        set_read_only(disk, false);
        unlink(fillers[disk]);
    }
}

/* Any failure must be the disk's, and once that is mended the same agent must work again. */
static bool survive(errand *self, bool is_open)
{
    bool is_whole = is_open && errand_turn(self);
    require(is_whole || !self->status || self->status == SEEPIENT_STORE_FAILED,
            "the disk's fault is reported as %s: %s", seepient_status_name(self->status),
            self->message);
    if (!is_whole && is_open) {
        mend();
        require(errand_short_turn(self), "the agent is spoilt: %s", self->message);
    }
    errand_close(self);
    mend();
    errand_hold_inquest();
    return is_whole;
}

static void befall_each_step(const char *what, bool (*befall)(long step))
{
    long trials = 0, failures = 0, step = 1;
    misfortune = befall;
    for (bool was_reached = true; was_reached; step += every) {
        errand self;
        trial_begin("%s at step %ld", what, step);
        errand_start_afresh();
        steps = 0;
        failing_step = step;
        failures += !survive(&self, errand_open(&self));
        trials += was_reached = steps >= step;
    }
    printf("%s at %ld steps: %ld errands failed cleanly\n", what, trials, failures);
    assert_true(step > 100 && failures > trials / 2);
}

static bool fill_both(long step)
{
    for (size_t disk = 0; disk < SP_COUNT(disks) && step == failing_step; disk++)
        fill(disk, 0);
    return true;
}

TEST(the_disks_may_fill_up_at_any_step)
{
    befall_each_step("full", fill_both);
}

static bool fail_once(long step)
{
    if (step == failing_step)
        errno = EIO;
    return step != failing_step;
}

TEST(any_one_step_may_fail)
{
    befall_each_step("EIO", fail_once);
}

static bool refuse(long step)
{
    (void)step;
    errno = EROFS;
    return false;
}

/* As the kernel does after an error. A remount would be refused while files are open. */
TEST(the_disks_may_turn_read_only_at_any_step)
{
    befall_each_step("EROFS", refuse);
}

static void take_a_good_turn(void)
{
    errand self;
    errand_start_afresh();
    require(errand_open(&self) && errand_turn(&self), "a turn failed: %s", self.message);
    errand_close(&self);
}

TEST(either_disk_may_have_too_little_room)
{
    for (size_t disk = 0; disk < SP_COUNT(disks); disk++) {
        long pages = 0;
        for (bool is_whole = false; !is_whole; pages += disk ? every : 1) {
            errand self;
            trial_begin("%ld pages free in %s", pages, disks[disk]);
            take_a_good_turn();
            fill(disk, pages);
            is_whole = survive(&self, errand_open(&self));
            require(is_whole || strstr(self.message, "space"), "no cause in: %s", self.message);
        }
        printf("%s: enough at %ld pages\n", disk ? "state" : "workspace",
               pages - (disk ? every : 1));
        assert_true(pages > 2);
    }
}

TEST(either_disk_may_be_mounted_read_only)
{
    for (size_t disk = 0; disk < SP_COUNT(disks); disk++) {
        errand self;
        trial_begin("%s is read-only", disks[disk]);
        take_a_good_turn();
        set_read_only(disk, true);
        int turn = seen->next_turn;
        assert_false(survive(&self, errand_open(&self)));
        assert_non_null(strcasestr(self.message, "read-only"));
        /* With nowhere to audit them, there are no effects. */
        assert_int_equal(seen->turns[turn].effects[NOTE], disk == 0);
    }
}

static bool write_to(const char *path, const char *text)
{
    int fd = open(path, O_WRONLY | O_CLOEXEC);
    bool written = fd >= 0 && write(fd, text, strlen(text)) > 0;
    return !close(fd) && written;
}

static void unmount_disks(void)
{
    for (size_t disk = 0; disk < SP_COUNT(disks); disk++)
        umount2(disks[disk], MNT_DETACH);
}

static bool mount_disks(void)
{
    const char *user = format("%u %u 1", getuid(), getuid());
    const char *group = format("%u %u 1", getgid(), getgid());
    bool mounted = !unshare(CLONE_NEWUSER | CLONE_NEWNS) && write_to("/proc/self/uid_map", user) &&
                   write_to("/proc/self/setgroups", "deny") &&
                   write_to("/proc/self/gid_map", group);
    for (size_t disk = 0; disk < SP_COUNT(disks) && mounted; disk++) {
        disks[disk] = temp_dir();
        fillers[disk] = format("%s/filler", disks[disk]);
        mounted = !mount("tmpfs", disks[disk], "tmpfs", 0, disk ? "size=2m" : "size=256k");
    }
    return mounted && !atexit(unmount_disks);
}

int main(__attribute__((unused)) int argument_count, char **arguments)
{
    every = trial_argument(arguments, 1, BY_BUILD(7, 41));
    if (!mount_disks())
        skip_program("a tmpfs cannot be mounted in a user namespace");
    errand_set_up(disks[0], disks[1]);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(either_disk_may_have_too_little_room),
        cmocka_unit_test(either_disk_may_be_mounted_read_only),
        cmocka_unit_test(the_disks_may_fill_up_at_any_step),
        cmocka_unit_test(any_one_step_may_fail),
        cmocka_unit_test(the_disks_may_turn_read_only_at_any_step),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
