/* A sandbox without namespaces. The program's home and temporary files are in its stage. */
#include "brokers/process/launch.h"

#include "base/path.h"
#include "brokers/files/descriptor.h"
#include "brokers/process/stage.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* Stands where bubblewrap would, and speaks as it does. The host may never see an exit status. */
static const char monitor_script[] = "read -r line <&4 && cd \"$0\" || exit\n"
                                     "(exec env -- \"$@\") 3>&- 4<&-\n"
                                     "echo \"\\\"exit-code\\\": $?\" >&3";

static void make_parents(sp_arena *arena, const char *path, size_t known_length)
{
    for (const char *slash = path + known_length; (slash = strchr(slash + 1, '/'));)
        mkdir(sp_arena_text(arena, (sp_text){path, (size_t)(slash - path)}).data, S_IRWXU);
}

/* Tools look for their files under $HOME, so links there lead to the real ones. */
static sp_error *furnish(sp_sandbox *sandbox, const char *home)
{
    sp_arena *arena = &sandbox->arena;
    for (size_t i = 0; sandbox->home && i < sandbox->mount_count; i++) {
        const char *path = sandbox->mounts[i].path;
        if (sandbox->mounts[i].kind != SP_MOUNT_TOOL || !sp_path_is_within(path, sandbox->home))
            continue;
        const char *link = sp_arena_format(arena, "%s%s", home, path + strlen(sandbox->home));
        if (arena->failed)
            return sp_error_no_memory();
        make_parents(arena, link, strlen(home));
        if (symlink(path, link) && errno != EEXIST)
            return sp_error_from_errno(errno, "cannot make %s", link);
    }
    if (!sandbox->git_settings)
        return NULL;
    const char *path = sp_arena_format(arena, "%s/.gitconfig", home);
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    int failure = fd < 0 ? errno : sp_fd_write(fd, sp_text_of(sandbox->git_settings));
    sp_fd_close(fd);
    return failure && failure != EEXIST ? sp_error_from_errno(failure, "cannot write %s", path)
                                        : NULL;
}

/* Whether the path has a mask, or with `beneath`, something in it has. */
static bool has_mask(const sp_sandbox *sandbox, const char *path, bool beneath)
{
    for (size_t i = 0; i < sandbox->mount_count; i++) {
        const sp_mount *mount = &sandbox->mounts[i];
        if (mount->kind >= SP_MOUNT_UNREADABLE_FILE &&
            (beneath ? sp_path_is_within(mount->path, path) : sp_equal(mount->path, path)))
            return true;
    }
    return false;
}

/* A rule covers all that is beneath it, so what lies beside a masked file gets rules of its own. */
static void add_unmasked(sp_sandbox *sandbox, const char *path, sp_buf *readable)
{
    sp_arena *arena = &sandbox->arena;
    sp_listing listing = {0};
    if (!has_mask(sandbox, path, true))
        SP_ADD_WORDS(readable, path);
    else if (!has_mask(sandbox, path, false))
        sp_fd_list(AT_FDCWD, sp_arena_format(arena, "%s/.", path), arena, &listing);
    for (size_t i = 0; i < listing.count && !arena->failed; i++) {
        struct stat status;
        const char *entry = sp_arena_format(arena, "%s/%s", path, listing.items[i].name);
        if (!lstat(entry, &status) && !S_ISLNK(status.st_mode)) /* a rule would follow a link */
            add_unmasked(sandbox, entry, readable);
    }
}

static sp_confinement describe(sp_sandbox *sandbox, const char *home)
{
    sp_buf readable = {0};
    sp_buf writable = {0};
    SP_ADD_WORDS(&readable, "/proc", "/etc/nsswitch.conf", "/etc/ssl/openssl.cnf");
    SP_ADD_WORDS(&writable, home, sandbox->root);
    sp_add_all_words(&readable, sp_system_paths);
    if (sandbox->network)
        sp_add_all_words(&readable, sp_network_paths);
    for (size_t i = 0; i < sandbox->mount_count; i++)
        if (sandbox->mounts[i].kind == SP_MOUNT_TOOL)
            add_unmasked(sandbox, sandbox->mounts[i].path, &readable);
    return (sp_confinement){sp_take_words(&sandbox->arena, &readable),
                            sp_take_words(&sandbox->arena, &writable), sandbox->network};
}

sp_error *sp_landlock_launch(sp_sandbox *sandbox, const int *fds, sp_confined **confined,
                             int *monitor)
{
    sp_arena *arena = &sandbox->arena;
    const char *home = sp_arena_format(arena, "%s/" SP_STAGE_UPPER, sandbox->stage);
    /* Git gives up on a file of settings that it can see and not read. */
    const char *environment[] = {SP_SANDBOX_VARIABLES, sp_arena_format(arena, "HOME=%s", home),
                                 sp_arena_format(arena, "TMPDIR=%s", home), "GIT_CONFIG_NOSYSTEM=1",
                                 NULL};
    sp_buf words = {0};
    SP_ADD_WORDS(&words, "/bin/sh", "-c", monitor_script, sandbox->directory);
    sp_add_all_words(&words, sandbox->variables);
    sp_add_all_words(&words, sandbox->argv);
    SP_ADD_WORDS(&words, NULL);
    sp_strings argv = sp_take_words(arena, &words);
    sp_confinement limits = describe(sandbox, home);
    sp_error *error = arena->failed ? sp_error_no_memory() : furnish(sandbox, home);
    return error ? error
                 : sp_confined_spawn(&limits, argv.items, environment, fds, SP_FD_COUNT, confined,
                                     monitor);
}
