#include "brokers/process/doctor.h"

#include "base/json_write.h"
#include "brokers/process/probe.h"
#include "io/loop_call.h"

#define NEWER_BUBBLEWRAP                                                                           \
    "Install bubblewrap 0.11 or later as /usr/bin/bwrap or /usr/local/bin/bwrap. In the source "   \
    "tree, cmake/install_bubblewrap.sh does that."
#define NAMESPACES                                                                                 \
    "Allow user namespaces. Ubuntu 24.04 and later: give bwrap an AppArmor profile with the rule " \
    "\"userns\". Docker: use --security-opt with seccomp, apparmor and systempaths each "          \
    "=unconfined. Elsewhere: raise the sysctl user.max_user_namespaces."

static const char *const offers[] = {
    "a command's changes are judged before they land, and can be undone",
    "a command is approved beforehand, and writes to the workspace itself",
    "as direct, without namespaces: secret files and .git are within its reach",
};

/* By what bubblewrap or the library said. The first that matches is given. */
static const struct {
    const char *symptom, *remedy;
} remedies[] = {
    {"there is no bwrap", NEWER_BUBBLEWRAP},
    {"Unknown option", NEWER_BUBBLEWRAP},
    {"as its workspace", "Set cwd to a project's directory."},
    {"private directory", "Make that directory yours alone, or set stateDir."},
    {"overlay", "Staging needs Linux 5.11, no other mount inside the workspace, and a stateDir on "
                "a local disk, not on NFS or on a container's own overlay."},
    {"bwrap", NAMESPACES},
    {"", "Landlock needs Linux 5.13 with \"landlock\" in the lsm= boot parameter, seccomp, and "
         "x86-64 or arm64."},
};

typedef struct {
    sp_loop_call call;
    sp_probe probe;
} trial;

static void start(sp_task *task)
{
    sp_probe_start(&SP_OWNER(task, trial, call.start)->probe);
}

static void on_probed(sp_probe *probe, sp_error *why_not)
{
    sp_loop_call_end(&SP_OWNER(probe, trial, probe)->call, why_not);
}

static sp_error *try_level(const sp_io *io, const sp_workspace *workspace, sp_level level)
{
    trial self = {{{start}}, {io, workspace, level, on_probed}};
    return sp_loop_call_make(&self.call, io->loop);
}

static const char *remedy_for(sp_level level, const sp_error *why_not)
{
    size_t i = 0;
    while (!strstr(why_not->message, remedies[i].symptom))
        i++;
    return *remedies[i].symptom || level == SP_LEVEL_LANDLOCK ? remedies[i].remedy : NAMESPACES;
}

void sp_put_check(sp_buf *checks, const char *name, const char *offer, sp_error *why_not,
                  const char *remedy)
{
    sp_put_object(checks, NULL);
    sp_put_string(checks, "name", name);
    sp_put_bool(checks, "ok", !why_not);
    sp_put_string(checks, "detail", why_not ? why_not->message : offer);
    sp_put_string(checks, "remedy", why_not ? remedy : NULL);
    sp_end_object(checks);
    sp_error_free(why_not);
}

sp_error *sp_doctor(const sp_io *io, const sp_workspace *workspace, sp_buf *checks,
                    const char **best)
{
    for (sp_level level = 0; level < SP_LEVELS; level++) {
        sp_error *why_not = try_level(io, workspace, level);
        if (why_not && why_not->status == SEEPIENT_NO_MEMORY)
            return why_not;
        *best = *best || why_not ? *best : sp_level_names[level];
        sp_put_check(checks, sp_level_names[level], offers[level], why_not,
                     why_not ? remedy_for(level, why_not) : NULL);
    }
    return NULL;
}
