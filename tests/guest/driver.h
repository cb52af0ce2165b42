/* Running a host against a model that has it roll a die. */
#ifndef TEST_GUEST_DRIVER_H
#define TEST_GUEST_DRIVER_H

#include "support/model.h"

#include <stdio.h>

#define HOST "'" BINARY_DIR "/bin/guest-host' "
#define CROWDED_HOST "'" BINARY_DIR "/bin/guest-crowded-host' "
#define PLUGIN "'" BINARY_DIR "/lib/libguest-plugin.so' "

/* Steps. */
#define OWN_CYCLE " load use_own_runtime ask close_runtime free_handles unload is_unmapped "
#define DEFAULT_CYCLE " load use_default_runtime ask free_handles unload is_unmapped "

/* Runs a shell command, which must succeed or fail as expected, and returns all that it printed. */
static inline const char *run_expecting(bool success, const char *command)
{
    const char *directory = temp_dir();
    int status = system(format("set -ef; { %s; } >%s/out 2>&1 </dev/null", command, directory));
    const char *output = read_text(directory, "out");
    if ((status == 0) != success) {
        fputs(output, stderr);
        fail_msg("status %d from: %s", status, command);
    }
    return output;
}

#define run(...) run_expecting(true, format(__VA_ARGS__))
#define run_to_fail(...) run_expecting(false, format(__VA_ARGS__))

/* Without libc's caches and further heaps, which would pass for use. */
static inline const char *run_cycles(const char *host, int count, const char *cycle)
{
    return run("GLIBC_TUNABLES=glibc.malloc.tcache_count=0:glibc.malloc.arena_max=1 "
               "%s 10 [ %s ] note_usage %d [ %s ] uses_no_more",
               host, cycle, count, cycle);
}

static inline server_reply play_dice(const server_request *request, void *user)
{
    (void)user;
    if (strcmp(request->method, "GET") == 0)
        return (server_reply){.body = "A page."};
    if (strstr(request->body, "\"four\""))
        return model_reply(&(model_turn){.text = "It is four."});
    return model_reply(&(model_turn){.calls = {{"roll"}}});
}

/* `more` is further members, each after a comma. */
static inline void set_options(const char *url, const char *more)
{
    setenv("OPTIONS",
           json("{'baseUrl':'%s','model':'scripted','retry':{'maxAttempts':1},'cwd':'%s',"
                "'stateDir':'%s/state'%s}",
                url, temp_dir(), temp_dir(), more),
           true);
}

static inline test_server *start_dice(bool with_tls)
{
    test_server *model = with_tls ? server_start_tls() : server_start();
    server_handle(model, play_dice, NULL);
    set_options(model_url(model),
                with_tls ? json(",'network':{'caFile':'%s'}", server_ca_file(model)) : "");
    setenv("URL", server_url(model), true);
    setenv("CA_FILE", with_tls ? server_ca_file(model) : "", true);
    return model;
}

#endif
