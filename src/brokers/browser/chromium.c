#include "brokers/browser/chromium.h"

#include "base/arena.h"
#include "os/child.h"
#include "os/filter.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

enum { PATIENCE_MS = 2000 };

static sp_error *spawn(sp_chromium *self, const char *program, const int fds[5])
{
    sp_arena arena = {0};
    const char *const environment[] = {
        "PATH=/usr/local/bin:/usr/bin:/bin",
        "LANG=C.UTF-8",
        sp_arena_format(&arena, "HOME=%s", self->home),
        sp_arena_format(&arena, "TMPDIR=%s", self->home),
        NULL,
    };
    const char *const argv[] = {
        program,
        "--headless",
        "--remote-debugging-pipe",
        sp_arena_format(&arena, "--user-data-dir=%s/profile", self->home),
        /* A name could still get out through the system's resolver, by its local socket. */
        "--host-resolver-rules=MAP * ~NOTFOUND",
        "--no-proxy-server",
        "--no-first-run",
        "--no-startup-window",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-extensions",
        "--disable-component-extensions-with-background-pages",
        /* It is to ask for the URL that was approved. */
        "--disable-features=HttpsUpgrades,HttpsFirstBalancedModeAutoEnable",
        "--block-new-web-contents",
        "--disable-gpu",
        "--hide-scrollbars",
        "--mute-audio",
        "--password-store=basic",
        geteuid() ? NULL : "--no-sandbox", /* it will not start as root with one */
        NULL,
    };
    sp_error *error = sp_error_if_failed(arena.failed);
    if (!error && !sp_filter_go_offline())
        error = sp_error_from_errno(errno, "cannot keep the browser off the network with seccomp");
    if (!error)
        error = sp_child_spawn(argv, environment, fds, 5, &self->pid, &self->child);
    sp_arena_free(&arena);
    return error;
}

static int open_log(const sp_chromium *self)
{
    char path[sizeof self->home + sizeof "/log"];
    snprintf(path, sizeof path, "%s/log", self->home);
    return open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
}

sp_error *sp_chromium_start(sp_chromium *chromium, const char *program)
{
    *chromium = (sp_chromium){-1, -1, .home = "/tmp/seepient-browser-XXXXXX"};
    if (!mkdtemp(chromium->home)) {
        chromium->home[0] = '\0';
        return sp_error_from_errno(errno, "cannot make a profile for the browser in /tmp");
    }
    int log = open_log(chromium);
    int ends[2];
    sp_error *error;
    if (log < 0 || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends)) {
        error = sp_error_from_errno(errno, "cannot start the browser");
    } else {
        chromium->socket = ends[0];
        error = spawn(chromium, program, (const int[]){log, log, log, ends[1], ends[1]});
        close(ends[1]);
    }
    if (log >= 0)
        close(log);
    return error;
}

/* Its log is mostly noise, and a fatal line is followed by a stack trace. */
static void read_last_words(sp_chromium *self)
{
    char text[16 * SP_KIB] = "";
    int log = open_log(self);
    if (log < 0)
        return;
    ssize_t length = read(log, text, sizeof text - 1);
    close(log);
    char *rest = length > 0 ? text : NULL;
    for (const char *line; !strstr(self->last_words, "FATAL") && (line = strsep(&rest, "\n"));)
        if (*line)
            snprintf(self->last_words, sizeof self->last_words, "%.299s", line);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    remove(path);
    return 0;
}

void sp_chromium_stop(sp_chromium *chromium)
{
    /* Once it has ended, its id may be another's. Its helpers then leave by themselves. */
    if (!sp_child_has_ended(chromium->child))
        kill(-chromium->pid, SIGKILL);
    sp_child_close(chromium->child);
    if (chromium->socket >= 0)
        close(chromium->socket);
    if (!chromium->home[0])
        return;
    read_last_words(chromium);
    /* A helper may write one more file as it dies. */
    for (int waited = 0; waited < PATIENCE_MS; waited += 20) {
        nftw(chromium->home, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
        poll(NULL, 0, 20);
        if (access(chromium->home, F_OK))
            break;
    }
}
