#include "brokers/files/tree.h"

#include "base/path.h"
#include "brokers/files/descriptor.h"
#include "os/disk.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

sp_error *sp_tree_open(sp_tree *tree, const sp_workspace *workspace, const atomic_bool *cancelled)
{
    *tree = (sp_tree){.workspace = workspace, .cancelled = cancelled};
    tree->root = sp_disk_pin_directory(AT_FDCWD, workspace->root);
    if (tree->root < 0 && errno == ENOSYS)
        return sp_error_new(SEEPIENT_UNSUPPORTED, "File tools need openat2, which this system "
                                                  "lacks or blocks. Use Linux 5.6 or later.");
    if (tree->root < 0)
        return sp_tree_fail(tree, errno, "open the workspace", workspace->root);
    /* Tenants have no state directory, but their journals need the same protection. */
    const char *state_dir =
        workspace->is_tenant ? sp_arena_format(&tree->arena, "/tmp/seepient-tenants-%u", geteuid())
                             : workspace->state_dir;
    tree->state = sp_state_dir_find(&tree->arena, tree->arena.failed ? NULL : state_dir);
    return sp_error_if_failed(tree->arena.failed);
}

void sp_tree_close(sp_tree *tree)
{
    sp_fd_close(tree->root);
    sp_state_dir_free(&tree->state);
    sp_arena_free(&tree->arena);
}

static bool is_named_as_state(const sp_tree *tree, const char *path)
{
    /* A staged file may hold a secret file's next content, under a name that does not say so. */
    return sp_state_dir_names(&tree->state, path) ||
           sp_text_starts_with(sp_text_of(sp_path_name(path)), SP_STAGED_PREFIX);
}

sp_error *sp_tree_resolve(sp_tree *tree, sp_arena *arena, sp_file *file)
{
    if (!file->path || !*file->path)
        return sp_error_new(SEEPIENT_INVALID_ARGUMENT,
                            "The path is empty. Name a file, or \".\" for the workspace.");
    if (strlen(file->path) >= PATH_MAX)
        return sp_error_new(SEEPIENT_LIMIT_EXCEEDED, "A path may have at most %d bytes.",
                            PATH_MAX - 1);
    file->named = sp_path_normalise(arena, tree->workspace->root, file->path);
    file->canonical = sp_path_follow(arena, file->named, !file->remove);
    if (arena->failed)
        return sp_error_no_memory();

    struct stat status;
    bool shared = false;
    file->exists = lstat(file->canonical, &status) == 0;
    file->is_linked = file->exists && !S_ISDIR(status.st_mode) && status.st_nlink > 1;
    int failure = file->is_linked ? sp_state_dir_shares(&tree->state, &status, &shared) : 0;
    file->is_state = shared || is_named_as_state(tree, file->named) ||
                     is_named_as_state(tree, file->canonical) ||
                     sp_state_dir_is_above(&tree->state, file->canonical);
    /* Deleting a link on the way to the state directory would lose all that is in it. */
    if (file->remove && tree->state.named && sp_path_is_within(tree->state.named, file->canonical))
        file->is_state = true;
    return failure ? sp_error_from_errno(failure, "Cannot list the state directory") : NULL;
}

bool sp_tree_holds(const sp_workspace *workspace, const sp_file *file)
{
    return !workspace->grants_nothing && sp_path_is_within(file->named, workspace->root) &&
           sp_path_is_within(file->canonical, workspace->root);
}

sp_error *sp_tree_pin(sp_tree *tree, int parent, const char *path, sp_pinned *pinned)
{
    *pinned = (sp_pinned){.handle = -1};
    if (is_named_as_state(tree, path))
        return sp_tree_deny(tree, path);
    int handle = parent < 0 ? sp_disk_pin(tree->root, sp_path_relative(path, tree->workspace->root))
                            : sp_disk_pin(parent, sp_path_name(path));
    int failure = handle < 0 ? errno : sp_errno_of(fstat(handle, &pinned->status));
    if (failure == ENOENT || failure == ENOTDIR || failure == ELOOP) {
        pinned->missing = failure;
        return NULL;
    }
    bool shared = false;
    if (!failure)
        failure = sp_state_dir_shares(&tree->state, &pinned->status, &shared);
    if (failure || shared) {
        sp_fd_close(handle);
        return shared ? sp_tree_deny(tree, path) : sp_tree_fail(tree, failure, "open", path);
    }
    pinned->handle = handle;
    return NULL;
}

int sp_tree_open_parent(sp_tree *tree, const char *path)
{
    char parent[PATH_MAX];
    int length = SP_MAX((int)(sp_path_name(path) - path) - 1, 1);
    if (snprintf(parent, sizeof parent, "%.*s", length, path) >= PATH_MAX) {
        errno = ENAMETOOLONG;
        return -1;
    }
    int handle = sp_disk_pin_directory(tree->root, sp_path_relative(parent, tree->workspace->root));
    if (handle < 0)
        return -1;
    int directory = sp_fd_open_directory(handle, ".");
    int failure = errno;
    sp_fd_close(handle);
    errno = failure;
    return directory;
}

sp_error *sp_tree_read(const sp_tree *tree, const char *path, const sp_pinned *pinned,
                       bool (*take)(void *context, sp_text bytes), void *context)
{
    int fd = sp_disk_open_pinned(pinned->handle);
    if (fd < 0 && errno == ENOENT)
        return sp_error_new(SEEPIENT_UNSUPPORTED, "File tools need /proc. Mount it.");
    int failure = fd < 0 ? errno : sp_fd_read(fd, take, context);
    sp_fd_close(fd);
    return sp_tree_fail(tree, failure, "read", path);
}

const char *sp_tree_show(const sp_tree *tree, const char *path)
{
    const char *relative = sp_path_relative(path, tree->workspace->root);
    return sp_equal(relative, ".") ? path : relative;
}

sp_error *sp_tree_fail(const sp_tree *tree, int number, const char *verb, const char *path)
{
    const char *shown = sp_tree_show(tree, path);
    switch (number) {
    case 0:
        return NULL;
    case ECANCELED:
        return sp_tree_aborted();
    case ELOOP:
        return sp_error_new(SEEPIENT_CONFLICT,
                            "Cannot %s %s: a symbolic link was put in its path after it was "
                            "checked, or its links form a loop. Look at it again.",
                            verb, shown);
    case ETIMEDOUT:
        return sp_error_retryable(sp_error_new(SEEPIENT_BUSY,
                                               "Cannot %s %s: another commit or program has held "
                                               "its lock for %d seconds. Try again later.",
                                               verb, shown, SP_LOCK_WAIT_MS / 1000),
                                  true);
    default:
        return sp_error_from_errno(number, "Cannot %s %s", verb, shown);
    }
}

sp_error *sp_tree_conflict(const sp_tree *tree, const char *path)
{
    return sp_error_new(SEEPIENT_CONFLICT,
                        "Something else changed %s meanwhile, so nothing was done. Read it again, "
                        "and work from what it holds now.",
                        sp_tree_show(tree, path));
}

sp_error *sp_tree_deny(const sp_tree *tree, const char *path)
{
    return sp_error_new(SEEPIENT_DENIED, "%s is the agent's own state, which no tool may use.",
                        sp_tree_show(tree, path));
}

sp_error *sp_tree_aborted(void)
{
    return sp_error_new(SEEPIENT_ABORTED, "The file operation was aborted.");
}

sp_error *sp_tree_check_cancelled(const sp_tree *tree)
{
    return tree->cancelled && *tree->cancelled ? sp_tree_aborted() : NULL;
}
