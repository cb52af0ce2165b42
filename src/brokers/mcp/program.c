#include "brokers/mcp/program.h"

#include "base/clock.h"
#include "brokers/files/descriptor.h"
#include "brokers/process/launch.h"
#include "brokers/process/toolchains.h"
#include "os/child.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

enum { GRACE_MS = 1200 };

/* It leads the server's process group, and ends that when its input closes. So a server and its
 * children go even if the host is killed, or exits without closing the runtime. */
#define KEEPER "trap '' TERM HUP; read _; sleep 0.5; kill -TERM 0; sleep 1; kill -KILL 0"

/* Bubblewrap takes variables on its command line, where anyone could read them. This takes them
 * from the first line of input instead. */
#define READ_VARIABLES "n='\n'; read -r line; eval \"$line\"; exec \"$@\""

static bool open_line(int *ours, int *theirs, bool is_socket)
{
    int ends[2];
    if (is_socket ? socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends)
                  : pipe2(ends, O_CLOEXEC))
        return false;
    *ours = ends[0];
    *theirs = ends[1];
    return true;
}

static sp_error *start_keeper(sp_mcp_program *self)
{
    int end;
    if (!open_line(&self->leash, &end, true))
        return sp_error_from_errno(errno, "cannot make a socket");
    sp_error *error =
        sp_child_spawn_in_group((const char *[]){"/bin/sh", "-c", KEEPER, NULL},
                                (const char *[]){"PATH=/usr/bin:/bin", NULL},
                                (int[]){end, end, end}, 3, &self->group, &self->keeper);
    close(end);
    return error;
}

static void add_default(sp_buf *variables, const sp_mcp_target *target, const char *variable)
{
    size_t length = strcspn(variable, "=") + 1;
    for (size_t i = 0; i < target->variables.count; i++)
        if (!strncmp(target->variables.items[i], variable, length))
            return;
    SP_ADD_WORDS(variables, variable);
}

/* Not in the workspace unless the host says so: there, npx and python run what a tool has written.
 */
static sp_error *start_freely(sp_mcp_program *self, const sp_mcp_target *target, const int *fds)
{
    sp_arena arena = {0};
    sp_buf words = {0}, variables = {0};
    SP_ADD_WORDS(&words, "/usr/bin/env", "-C", target->directory ? target->directory : "/", "--");
    sp_add_all_words(&words, target->argv);
    SP_ADD_WORDS(&words, NULL);
    add_default(&variables, target, "LANG=C.UTF-8");
    add_default(&variables, target,
                sp_arena_format(&arena, "PATH=%s", target->workspace.search_path));
    if (target->workspace.home)
        add_default(&variables, target, sp_arena_format(&arena, "HOME=%s", target->workspace.home));
    sp_add_all_words(&variables, target->variables);
    SP_ADD_WORDS(&variables, NULL);

    sp_error *error = sp_error_if_failed(arena.failed || words.failed || variables.failed);
    if (!error && !(error = start_keeper(self)))
        error = sp_child_spawn_in_group((void *)words.data, (void *)variables.data, fds, 3,
                                        &self->group, &self->child);
    sp_buf_free(&words);
    sp_buf_free(&variables);
    sp_arena_free(&arena);
    return error;
}

static sp_error *plan(sp_sandbox *sandbox, const sp_mcp_target *target, sp_site *site)
{
    const sp_workspace *workspace = &target->workspace;
    if (workspace->grants_nothing)
        return sp_error_new(SEEPIENT_DENIED, "it would show all of %s; set cwd to a project",
                            workspace->root);
    /* Only a directory that exists can be hidden. */
    if (workspace->state_dir)
        mkdir(workspace->state_dir, 0700);
    sandbox->network = target->sandbox.network;
    sp_error *error = sp_sandbox_open(
        sandbox, workspace->root, target->sandbox.write ? SP_MOUNT_WRITABLE : SP_MOUNT_READ_ONLY,
        workspace->state_dir);
    if (!error && target->directory)
        error = sp_sandbox_enter(sandbox, target->directory);
    if (!error)
        error = sp_toolchains_show(sandbox, workspace,
                                   &(sp_shell_settings){.read_paths = target->sandbox.read_paths});
    return error ? error : sp_site_guard(site, sandbox, &sandbox->arena, &(sp_strings){0});
}

static sp_error *start_confined(sp_mcp_program *self, const sp_mcp_target *target, sp_site *site,
                                int *fds)
{
    sp_sandbox sandbox = {0};
    sp_buf words = {0};
    SP_ADD_WORDS(&words, "/bin/sh", "-c", READ_VARIABLES, "sandbox");
    sp_add_all_words(&words, target->argv);
    sandbox.argv = (sp_strings){(void *)words.data, words.length / sizeof(char *)};
    int nothing = fds[SP_FD_STATUS] = fds[SP_FD_HOLD] = open("/dev/null", O_RDWR | O_CLOEXEC);
    sp_error *error = nothing < 0 ? sp_error_from_errno(errno, "cannot open /dev/null")
                                  : sp_error_if_failed(words.failed);
    if (!error && !(error = plan(&sandbox, target, site)))
        error = sp_bubblewrap_launch(&sandbox, fds, &(pid_t){0}, &self->child);
    sp_fd_close(nothing);
    sp_sandbox_close(&sandbox);
    sp_buf_free(&words);
    return sp_error_wrap(error, SEEPIENT_UNSUPPORTED, "it cannot be put in the sandbox");
}

sp_error *sp_mcp_program_start(sp_mcp_program *program, const sp_mcp_target *target, sp_site *site)
{
    int fds[SP_FD_COUNT] = {-1, -1, -1};
    sp_error *error;
    if (!open_line(&program->input, &fds[SP_FD_INPUT], true) ||
        !open_line(&program->output, &fds[SP_FD_OUTPUT], false) ||
        !open_line(&program->errors, &fds[SP_FD_ERRORS], false))
        error = sp_error_from_errno(errno, "cannot make a program's pipes");
    else if (target->sandbox.is_on)
        error = start_confined(program, target, site, fds);
    else
        error = start_freely(program, target, fds);
    for (int i = SP_FD_INPUT; i <= SP_FD_ERRORS; i++)
        sp_fd_close(fds[i]);
    return error;
}

void sp_mcp_program_preface(const sp_mcp_target *target, sp_buf *out)
{
    if (!target->sandbox.is_on)
        return;
    for (size_t i = 0; i < target->variables.count; i++) {
        sp_buf_add(out, "export '");
        for (const char *c = target->variables.items[i]; *c; c++)
            sp_buf_add(out, *c == '\'' ? "'\\''" : *c == '\n' ? "'\"$n\"'" : (char[]){*c, '\0'});
        sp_buf_add(out, "';");
    }
    sp_buf_add_char(out, '\n');
}

/* shutdown() works even if a child that the host forked has a copy. */
void sp_mcp_program_hang_up(sp_mcp_program *program)
{
    if (program->hung_up_at)
        return;
    program->hung_up_at = sp_clock_steady();
    shutdown(program->input, SHUT_WR);
    shutdown(program->leash, SHUT_WR);
}

void sp_mcp_program_bury(sp_mcp_program *program)
{
    sp_mcp_program_hang_up(program);
    int64_t left = program->hung_up_at + GRACE_MS - sp_clock_steady();
    if (program->child >= 0 && left > 0)
        poll(&(struct pollfd){program->child, POLLIN}, 1, (int)left);
    /* While the keeper lives, the group's id is no one else's. */
    if (!sp_child_has_ended(program->keeper))
        kill(-program->group, SIGKILL);
    sp_child_close(program->child);
    sp_child_close(program->keeper);
    sp_fd_close(program->input);
    sp_fd_close(program->output);
    sp_fd_close(program->errors);
    sp_fd_close(program->leash);
    *program = SP_MCP_NO_PROGRAM;
}
