/* A sandbox as bubblewrap's command line. */
#include "brokers/process/launch.h"

#include "brokers/process/stage.h"
#include "os/child.h"
#include "os/disk.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#define ADD(self, ...) SP_ADD_WORDS(&(self)->words, __VA_ARGS__)

/* PATH is not searched: it may lead into a workspace. */
static const char *const programs[] = {"/usr/local/bin/bwrap", "/usr/bin/bwrap"};

/* Bubblewrap's own, too, so that the host's does not show in /proc/1/environ. */
static const char *const environment[] = {SP_SANDBOX_VARIABLES, "HOME=/tmp", NULL};

enum { MAX_COPIES = 16 };

typedef struct {
    sp_sandbox *sandbox;
    sp_buf words;
    int fds[SP_FD_COUNT + SP_SANDBOX_MAX_MOUNTS + MAX_COPIES];
    size_t fd_count;
    int copies[MAX_COPIES]; /* those of them that are ours to close */
    size_t copy_count;
} line;

static const char *number(line *self, size_t value)
{
    return sp_arena_format(&self->sandbox->arena, "%zu", value);
}

/* The number that bubblewrap will know it by. */
static const char *pass(line *self, int fd)
{
    self->fds[self->fd_count] = fd;
    return number(self, self->fd_count++);
}

/* Takes the descriptor. */
static void add_copy(line *self, int fd, const char *path)
{
    self->copies[self->copy_count++] = fd;
    ADD(self, "--perms", "0644", "--file", pass(self, fd), path);
}

/* Bubblewrap copies a small file in a tenth of the time that it takes to mount one. */
static void add_system_path(line *self, const char *path)
{
    char target[PATH_MAX] = "";
    struct stat status;
    int fd;
    if (lstat(path, &status))
        return;
    if (S_ISLNK(status.st_mode) && readlink(path, target, sizeof target - 1) > 0)
        ADD(self, "--symlink", sp_arena_string(&self->sandbox->arena, target), path);
    else if (S_ISREG(status.st_mode) && self->copy_count < MAX_COPIES - 1 &&
             (fd = open(path, O_RDONLY | O_CLOEXEC)) >= 0)
        add_copy(self, fd, path);
    else
        ADD(self, "--ro-bind", path, path);
}

static void add_system(line *self)
{
    for (size_t i = 0; i < sp_system_paths.count; i++)
        add_system_path(self, sp_system_paths.items[i]);
    for (size_t i = 0; self->sandbox->network && i < sp_network_paths.count; i++)
        ADD(self, "--ro-bind-try", sp_network_paths.items[i], sp_network_paths.items[i]);
    ADD(self, "--proc", "/proc", "--dev", "/dev", "--size", "1073741824", "--tmpfs", "/tmp");
}

static sp_error *add_home(line *self)
{
    sp_sandbox *sandbox = self->sandbox;
    if (!sandbox->home)
        return NULL;
    ADD(self, "--size", "1073741824", "--tmpfs", sandbox->home, "--setenv", "HOME", sandbox->home);
    if (!sandbox->git_settings)
        return NULL;
    int fd = sp_disk_hold_text(sp_text_of(sandbox->git_settings));
    if (fd < 0)
        return sp_error_from_errno(errno, "cannot pass git's settings to the sandbox");
    add_copy(self, fd, sp_arena_format(&sandbox->arena, "%s/.gitconfig", sandbox->home));
    return NULL;
}

/* Not in bubblewrap's own environment, where LD_LIBRARY_PATH would act outside the sandbox. */
static void add_variables(line *self)
{
    sp_sandbox *sandbox = self->sandbox;
    for (size_t i = 0; i < sandbox->variables.count; i++) {
        const char *variable = sandbox->variables.items[i];
        sp_text name = {variable, strcspn(variable, "=")};
        ADD(self, "--setenv", sp_arena_text(&sandbox->arena, name).data,
            variable + name.length + 1);
    }
}

static void add_mount(line *self, const sp_mount *mount)
{
    sp_sandbox *sandbox = self->sandbox;
    switch (mount->kind) {
    case SP_MOUNT_TOOL:
        ADD(self, "--ro-bind-try", mount->path, mount->path);
        break;
    case SP_MOUNT_OVERLAY:
        ADD(self, "--overlay-src", mount->path, "--overlay",
            sp_arena_format(&sandbox->arena, "%s/" SP_STAGE_UPPER, sandbox->stage),
            sp_arena_format(&sandbox->arena, "%s/" SP_STAGE_WORK, sandbox->stage), mount->path);
        break;
    case SP_MOUNT_EMPTY_DIRECTORY:
        /* Not searchable, so that git cannot take the files in it for deleted, and commit that. */
        ADD(self, "--perms", "0444", "--size", "4096", "--tmpfs", mount->path);
        break;
    case SP_MOUNT_UNREADABLE_FILE:
        /* A plain bind allows no devices, so opening fails, where an empty file would mislead. */
        ADD(self, "--ro-bind", "/dev/null", mount->path);
        break;
    default:
        ADD(self, mount->kind == SP_MOUNT_WRITABLE ? "--bind-fd" : "--ro-bind-fd",
            pass(self, mount->handle), mount->path);
    }
}

static sp_error *write_line(line *self, const char *program)
{
    const sp_sandbox *sandbox = self->sandbox;
    ADD(self, program, "--unshare-all", "--unshare-user", "--disable-userns");
    if (sandbox->network)
        ADD(self, "--share-net");
    ADD(self, "--cap-drop", "ALL", "--new-session", "--die-with-parent");
    ADD(self, "--json-status-fd", number(self, SP_FD_STATUS));
    ADD(self, "--block-fd", number(self, SP_FD_HOLD));
    add_system(self);
    sp_error *error = add_home(self);
    add_variables(self);
    for (sp_mount_kind kind = 0; kind < SP_MOUNT_KINDS; kind++)
        for (size_t i = 0; i < sandbox->mount_count; i++)
            if (sandbox->mounts[i].kind == kind)
                add_mount(self, &sandbox->mounts[i]);
    ADD(self, "--remount-ro", "/", "--chdir", sandbox->directory, "--");
    sp_add_all_words(&self->words, sandbox->argv);
    ADD(self, NULL);
    return error ? error : sp_error_if_failed(self->words.failed || sandbox->arena.failed);
}

static const char *find_program(void)
{
    for (size_t i = 0; i < SP_COUNT(programs); i++)
        if (!access(programs[i], X_OK))
            return programs[i];
    return NULL;
}

sp_error *sp_bubblewrap_launch(sp_sandbox *sandbox, const int *fds, pid_t *pid, int *monitor)
{
    const char *program = find_program();
    if (!program)
        return sp_error_new(SEEPIENT_NOT_FOUND, "there is no bwrap in /usr/local/bin or /usr/bin");
    line self = {sandbox, .fd_count = SP_FD_COUNT};
    memcpy(self.fds, fds, SP_FD_COUNT * sizeof *fds);
    sp_error *error = write_line(&self, program);
    if (!error)
        error = sp_child_spawn((void *)self.words.data, environment, self.fds, self.fd_count, pid,
                               monitor);
    sp_buf_free(&self.words);
    while (self.copy_count)
        close(self.copies[--self.copy_count]);
    return error;
}
