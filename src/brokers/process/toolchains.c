#include "brokers/process/toolchains.h"

#include "base/path.h"
#include "base/utf8.h"
#include "brokers/files/descriptor.h"
#include "brokers/process/launch.h"
#include "brokers/process/survey.h"

#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <strings.h>
#include <unistd.h>

enum { MAX_LINKS = 8 };
#define MAX_GIT_SETTINGS (256 * SP_KIB)

/* What needs more than its `bin`, by paths from where it was installed, which is mostly the home
 * directory. Never its tokens or settings. */
typedef struct {
    const char *on_path; /* PATH has this, or a directory beneath it */
    const char *parts[7];
    const char *variable, *value; /* by which it finds itself, wherever HOME is */
    const char *cache;            /* left out if there is a network, since it cannot be added to */
} manager;

static const manager managers[] = {
    {".cargo/bin", {".cargo/bin", ".rustup"}, "RUSTUP_HOME", ".rustup", ".cargo/registry"},
    {"cargo/bin", {"cargo/bin", "rustup"}, "RUSTUP_HOME", "rustup"},
    {".pyenv", {".pyenv"}, "PYENV_ROOT", ".pyenv"},
    {".rbenv", {".rbenv"}, "RBENV_ROOT", ".rbenv"},
    {".volta", {".volta"}, "VOLTA_HOME", ".volta"},
    {".asdf", {".asdf", ".tool-versions"}, "ASDF_DATA_DIR", ".asdf"},
    {".nvm/versions", {".nvm/versions"}},
    {".sdkman/candidates", {".sdkman/candidates"}},
    {".local/share/mise", {".local/share/mise"}},
    {"go/bin", {NULL}, .cache = "go/pkg/mod"},
    {".local/bin",
     {".local/bin", ".local/lib", ".local/pipx/venvs", ".local/share/pipx/venvs",
      ".local/share/uv/tools", ".local/share/uv/python"}},
};

/* What any other `bin` has beside it. The rest of its parent may be anything. */
static const char *const prefix_parts[] = {"lib",     "lib64", "libexec",
                                           "include", "share", "pyvenv.cfg"};

typedef struct {
    sp_sandbox *sandbox;
    const sp_workspace *workspace;
    sp_arena *arena;
    sp_buf variables;
    sp_error *error;
} outfitter;

static const char *parent_of(sp_arena *arena, const char *path)
{
    return sp_path_normalise(arena, path, "..");
}

/* If it does, a command could have chosen where it leads. */
static bool leads_through_root(const outfitter *self, const char *path, int links)
{
    for (; strlen(path) > 1; path = parent_of(self->arena, path)) {
        char target[PATH_MAX] = "";
        const char *place = sp_path_follow(self->arena, path, false);
        if (sp_path_is_within(place, self->sandbox->root))
            return true;
        if (readlink(place, target, sizeof target - 1) > 0 &&
            (links == MAX_LINKS ||
             leads_through_root(
                 self, sp_path_normalise(self->arena, parent_of(self->arena, place), target),
                 links + 1)))
            return true;
    }
    return false;
}

/* Whether showing it would show the home directory, the library's state, or all of /etc. */
static bool is_too_wide(const outfitter *self, const char *real)
{
    const char *kept[] = {self->workspace->home, self->sandbox->state_dir, "/etc", "/tmp", "/run"};
    for (size_t i = 0; i < SP_COUNT(kept); i++)
        if (kept[i] && sp_path_is_within(kept[i], real))
            return true;
    return kept[1] && sp_path_is_within(real, kept[1]);
}

static bool show(outfitter *self, const char *path)
{
    char real[PATH_MAX];
    if (self->error || self->arena->failed || sp_sandbox_shows(self->sandbox, path) ||
        !realpath(path, real) || sp_path_is_within(real, self->sandbox->root) ||
        is_too_wide(self, real) || sp_survey_is_secret(real, true) ||
        (!sp_equal(path, real) && leads_through_root(self, path, 0)))
        return false;
    return !(self->error = sp_sandbox_mount(self->sandbox, SP_MOUNT_TOOL, path));
}

static void show_beneath(outfitter *self, const char *directory, const char *name)
{
    show(self, sp_path_normalise(self->arena, directory, name));
}

/* People keep scripts in ~/bin, and the scripts' keys beside them. */
static void mask_secrets(outfitter *self, const char *directory)
{
    sp_listing listing;
    sp_fd_list(AT_FDCWD, sp_arena_format(self->arena, "%s/.", directory), self->arena, &listing);
    for (size_t i = 0; i < listing.count && !self->error; i++) {
        struct stat status;
        sp_listed entry = listing.items[i];
        if (!sp_survey_is_secret(entry.name, entry.is_directory))
            continue;
        const char *path = sp_path_normalise(self->arena, directory, entry.name);
        if (!lstat(path, &status) && !S_ISLNK(status.st_mode))
            self->error = sp_sandbox_mount(
                self->sandbox,
                entry.is_directory ? SP_MOUNT_EMPTY_DIRECTORY : SP_MOUNT_UNREADABLE_FILE, path);
    }
}

static void show_manager(outfitter *self, const manager *known, const char *base)
{
    for (const char *const *part = known->parts; *part; part++)
        show_beneath(self, base, *part);
    if (known->cache && !self->sandbox->network)
        show_beneath(self, base, known->cache);
    const char *value = known->variable ? sp_path_normalise(self->arena, base, known->value) : NULL;
    if (value && sp_sandbox_shows(self->sandbox, value))
        SP_ADD_WORDS(&self->variables,
                     sp_arena_format(self->arena, "%s=%s", known->variable, value));
}

static void show_managers(outfitter *self, const char *directory)
{
    for (const char *slash = directory; (slash = strchr(slash, '/')); slash++) {
        sp_text base = {directory, (size_t)(slash - directory)};
        for (size_t i = 0; i < SP_COUNT(managers); i++)
            if (sp_path_is_within(slash + 1, managers[i].on_path))
                show_manager(self, &managers[i], sp_arena_text(self->arena, base).data);
    }
}

static void show_directory(outfitter *self, const char *directory)
{
    const char *prefix = parent_of(self->arena, directory);
    bool is_bin = sp_equal(sp_path_name(directory), "bin");
    bool was_shown = sp_sandbox_shows(self->sandbox, directory);
    show_managers(self, directory);
    if (was_shown)
        return;
    if (sp_sandbox_shows(self->sandbox, directory)) {
        if (is_bin)
            mask_secrets(self, directory);
        return;
    }
    /* Each directory in /opt is one package, and all that is in /nix/store is public. */
    if (is_bin && sp_equal(parent_of(self->arena, prefix), "/opt"))
        show(self, prefix);
    if (sp_path_is_within(sp_path_follow(self->arena, directory, true), "/nix/store"))
        show(self, "/nix/store");
    if (!show(self, directory))
        return;
    mask_secrets(self, directory);
    if (is_bin && !is_too_wide(self, sp_path_follow(self->arena, prefix, true)))
        for (size_t i = 0; i < SP_COUNT(prefix_parts); i++)
            show_beneath(self, prefix, prefix_parts[i]);
}

/* Returns PATH, with only what can be reached. */
static const char *show_search_path(outfitter *self)
{
    sp_buf variable = {0};
    sp_buf_add(&variable, "PATH=");
    const char *rest = self->workspace->search_path ? self->workspace->search_path : "";
    for (sp_text entry; *rest; rest += entry.length + strspn(rest + entry.length, ":")) {
        entry = (sp_text){rest, strcspn(rest, ":")};
        if (*rest != '/')
            continue;
        const char *directory =
            sp_path_normalise(self->arena, "/", sp_arena_text(self->arena, entry).data);
        bool is_own = sp_path_is_within(directory, self->sandbox->root);
        if (!is_own)
            show_directory(self, directory);
        if (is_own || sp_sandbox_shows(self->sandbox, directory))
            sp_buf_format(&variable, "%s:", directory);
    }
    sp_buf_add(&variable, "/usr/local/bin:/usr/bin:/bin");
    return sp_arena_adopt(self->arena, &variable).data;
}

/* Debian's Java does not start without its settings. */
static void show_java(outfitter *self)
{
    glob_t found;
    if (glob("/etc/java-*", GLOB_NOSORT, NULL, &found))
        return;
    for (size_t i = 0; i < found.gl_pathc; i++)
        show(self, found.gl_pathv[i]);
    globfree(&found);
}

static bool append(void *buf, sp_text bytes)
{
    sp_buf_add_text(buf, bytes);
    return ((sp_buf *)buf)->length < MAX_GIT_SETTINGS;
}

static bool sets(const char *line, const char *key)
{
    size_t length = strlen(key);
    return !strncasecmp(line, key, length) && line[length + strspn(line + length, " \t")] == '=';
}

/* Only the lines that name the user, which a commit needs. The others may hold tokens. */
static void copy_identity(sp_buf *out, const char *path)
{
    sp_buf text = {0};
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd >= 0)
        sp_fd_read(fd, append, &text);
    sp_fd_close(fd);
    const char *line = sp_buf_string(&text);
    line += sp_text_starts_with(sp_buf_text(&text), SP_UTF8_BOM) ? strlen(SP_UTF8_BOM) : 0;
    for (bool is_user = false; *(line += strspn(line, " \t\r\n")); line += strcspn(line, "\n")) {
        if (*line == '[')
            is_user = !strncasecmp(line, "[user]", strlen("[user]"));
        else if (is_user && (sets(line, "name") || sets(line, "email")))
            sp_buf_format(out, "[user]\n%.*s\n", (int)strcspn(line, "\r\n"), line);
    }
    out->failed |= text.failed;
    sp_buf_free(&text);
}

static void make_home(outfitter *self)
{
    sp_sandbox *sandbox = self->sandbox;
    const char *home = self->workspace->home;
    if (!home || strlen(home) == 1 || sp_sandbox_shows(sandbox, home) ||
        sp_path_is_within(home, sandbox->root))
        return;
    sandbox->home = home;
    if (!self->workspace->state_dir) /* which promises to read nothing of the user's */
        return;
    sp_buf identity = {0};
    copy_identity(&identity, sp_path_normalise(self->arena, home, ".config/git/config"));
    copy_identity(&identity, sp_path_normalise(self->arena, home, ".gitconfig"));
    sp_text lines = sp_arena_adopt(self->arena, &identity);
    sandbox->git_settings = lines.length ? lines.data : NULL;
}

sp_error *sp_toolchains_show(sp_sandbox *sandbox, const sp_workspace *workspace,
                             const sp_shell_settings *settings)
{
    outfitter self = {sandbox, workspace, &sandbox->arena};
    make_home(&self);
    for (size_t i = 0; i < settings->read_paths.count; i++) {
        const char *path = settings->read_paths.items[i];
        if (*path == '/' || workspace->home)
            show_beneath(&self, *path == '/' ? "/" : workspace->home,
                         path + (*path == '~' ? 2 : 0));
    }
    show_java(&self);

    /* Without the second, `git status` would rewrite the index, and so be a change to approve. */
    const char *search_path = show_search_path(&self);
    SP_ADD_WORDS(&self.variables, search_path, "GIT_OPTIONAL_LOCKS=0");
    sp_add_all_words(&self.variables, settings->variables);
    sandbox->variables = sp_take_words(self.arena, &self.variables);
    return self.error ? self.error : sp_error_if_failed(self.arena->failed);
}
