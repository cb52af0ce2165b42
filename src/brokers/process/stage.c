/* A stage is locked for as long as it is wanted, so one that is not was left by a dead process. */
#include "brokers/process/stage.h"

#include "base/clock.h"
#include "base/id.h"
#include "brokers/files/descriptor.h"
#include "brokers/process/sandbox.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    GRACE_MS = 60 * 1000, /* for which a new one may go unlocked */
    SLICE_MS = 1000,      /* of removing at a stretch, so that closing the runtime is not held up */
    REMOVAL_DEPTH = 16,
};

struct sp_stage {
    sp_work removal;
    sp_workers *workers;
    char parent[PATH_MAX];
    char path[PATH_MAX + sizeof(sp_id) + 1];
    int fd, mounts;
    int64_t slice_ends;
    bool is_unfinished;
};

static sp_error *find_parent(const sp_workspace *workspace, char *parent)
{
    char named[PATH_MAX];
    if (workspace->state_dir) {
        mkdir(workspace->state_dir, S_IRWXU);
        snprintf(named, sizeof named, "%s/stages", workspace->state_dir);
    } else {
        snprintf(named, sizeof named, "/tmp/seepient-stages-%u", geteuid());
    }
    int failure = sp_fd_make_private(named);
    if (!failure && !realpath(named, parent))
        failure = errno;
    return failure ? sp_error_from_errno(failure, "cannot use %s as a private directory", named)
                   : NULL;
}

sp_error *sp_stage_new(const sp_io *io, const sp_workspace *workspace, sp_stage **stage)
{
    sp_stage *self = malloc(sizeof *self);
    *stage = NULL;
    sp_error *error = self ? find_parent(workspace, self->parent) : sp_error_no_memory();
    if (error) {
        free(self);
        return error;
    }
    *stage = self;
    self->workers = io->disk;
    self->mounts = -1;
    snprintf(self->path, sizeof self->path, "%s/%s", self->parent, sp_id_new().text);
    self->fd = mkdir(self->path, S_IRWXU) ? -1 : sp_fd_open_directory(AT_FDCWD, self->path);
    int failure = self->fd < 0 ? errno : sp_fd_lock(self->fd, 0, NULL);
    /* The upper directory's mode is what the command sees as the workspace's. */
    if (!failure && (mkdirat(self->fd, SP_STAGE_UPPER, ACCESSPERMS) ||
                     mkdirat(self->fd, SP_STAGE_WORK, S_IRWXU)))
        failure = errno;
    return failure ? sp_error_from_errno(failure, "cannot make %s", self->path) : NULL;
}

const char *sp_stage_path(const sp_stage *stage)
{
    return stage->path;
}

const char *sp_stage_parent(const sp_stage *stage)
{
    return stage->parent;
}

void sp_stage_hold(sp_stage *stage, int mounts)
{
    if (mounts >= 0)
        stage->mounts = mounts;
}

typedef struct {
    int64_t bytes_left, entries_left;
    bool is_too_deep;
} allowance;

static bool is_exceeded(const allowance *left)
{
    return left->bytes_left < 0 || left->entries_left < 0 || left->is_too_deep;
}

/* By the files' lengths, since a sparse one is applied in full. */
static void measure(int parent, const char *name, int depth, allowance *left)
{
    sp_arena arena = {0};
    sp_listing listing = {0};
    int fd = sp_fd_open_directory(parent, name);
    if (fd >= 0 && sp_fd_list(fd, ".", &arena, &listing) == E2BIG)
        left->entries_left = -1;
    left->entries_left -= (int64_t)listing.count;
    left->is_too_deep |= depth >= SP_SANDBOX_MAX_DEPTH;
    for (size_t i = 0; i < listing.count && !is_exceeded(left); i++) {
        struct stat status;
        if (listing.items[i].is_directory)
            measure(fd, listing.items[i].name, depth + 1, left);
        else if (!fstatat(fd, listing.items[i].name, &status, AT_SYMLINK_NOFOLLOW))
            left->bytes_left -= SP_MAX(status.st_size, (status.st_blocks & ~(blkcnt_t)7) * 512);
    }
    sp_fd_close(fd);
    sp_arena_free(&arena);
}

sp_error *sp_stage_check(const sp_stage *stage, int64_t max_bytes)
{
    allowance left = {max_bytes, SP_STAGE_MAX_ENTRIES};
    measure(stage->fd, SP_STAGE_UPPER, 0, &left);
    return is_exceeded(&left) ? sp_stage_overflow(max_bytes) : NULL;
}

sp_error *sp_stage_overflow(int64_t max_bytes)
{
    return sp_error_new(SEEPIENT_LIMIT_EXCEEDED,
                        "the command changed more than can be staged, which is %lld bytes "
                        "(maxChangedBytes), %d files and %d levels; give it less to do, or run it "
                        "with \"direct\": true",
                        (long long)max_bytes, SP_STAGE_MAX_ENTRIES, SP_SANDBOX_MAX_DEPTH);
}

static bool is_out_of_time(sp_stage *self)
{
    return self->is_unfinished = sp_clock_steady() > self->slice_ends;
}

/* Whether anything went. What lies deep is moved to `top`, so that any depth takes little stack. */
static bool empty(sp_stage *self, int top, int directory, int depth)
{
    sp_arena arena = {0};
    sp_listing listing;
    bool progressed = false;
    sp_fd_list(directory, ".", &arena, &listing);
    for (size_t i = 0; i < listing.count && !is_out_of_time(self); i++) {
        const char *name = listing.items[i].name;
        if (!listing.items[i].is_directory) {
            progressed |= !unlinkat(directory, name, 0);
            continue;
        }
        fchmodat(directory, name, S_IRWXU, 0);
        if (depth == REMOVAL_DEPTH) {
            progressed |= !renameat(directory, name, top, sp_id_new().text);
            continue;
        }
        int below = sp_fd_open_directory(directory, name);
        progressed |= below >= 0 && empty(self, top, below, depth + 1);
        sp_fd_close(below);
        progressed |= !unlinkat(directory, name, AT_REMOVEDIR);
    }
    sp_arena_free(&arena);
    return progressed;
}

static void remove_stage(sp_stage *self, int parent, const char *name, int fd)
{
    while (unlinkat(parent, name, AT_REMOVEDIR) && fd >= 0 && empty(self, fd, fd, 0))
        continue;
}

static void sweep(sp_stage *self)
{
    sp_arena arena = {0};
    sp_listing stages = {0};
    int parent = sp_fd_open_directory(AT_FDCWD, self->parent);
    if (parent >= 0)
        sp_fd_list(parent, ".", &arena, &stages);
    for (size_t i = 0; i < stages.count; i++) {
        struct stat status;
        int fd = sp_fd_open_directory(parent, stages.items[i].name);
        if (fd >= 0 && !fstat(fd, &status) && status.st_mtime * 1000 + GRACE_MS < sp_clock_now() &&
            !sp_fd_lock(fd, 0, NULL))
            remove_stage(self, parent, stages.items[i].name, fd);
        sp_fd_close(fd);
    }
    sp_fd_close(parent);
    sp_arena_free(&arena);
}

static void let_go(sp_stage *self)
{
    sp_fd_close(self->fd);
    sp_fd_close(self->mounts);
    self->fd = self->mounts = -1;
}

static sp_error *remove_on_worker(sp_work *work)
{
    sp_stage *self = SP_OWNER(work, sp_stage, removal);
    self->slice_ends = sp_clock_steady() + SLICE_MS;
    self->is_unfinished = false;
    remove_stage(self, AT_FDCWD, self->path, self->fd);
    if (self->is_unfinished)
        return NULL;
    let_go(self);
    sweep(self);
    return NULL;
}

static void on_removed(sp_work *work, sp_error *error)
{
    sp_stage *self = SP_OWNER(work, sp_stage, removal);
    if (!error && self->is_unfinished) {
        sp_stage_discard(self);
        return;
    }
    sp_error_free(error);
    let_go(self);
    free(self);
}

void sp_stage_discard(void *stage)
{
    sp_stage *self = stage;
    if (!self)
        return;
    self->removal = (sp_work){.perform = remove_on_worker, .done = on_removed};
    sp_workers_submit(self->workers, &self->removal);
}
