/* Fails each allocation of a sign-in and a refresh in turn. */
#include "api/oauth_rig.h"
#include "support/failing_memory.h"

#include <curl/curl.h>
#include <sys/socket.h>
#include <sys/wait.h>

static char url[64];

/* The servers get a process of their own, so that only the library's allocations fail. It ends when
 * the descriptor that this returns is closed. */
static int start_apart(pid_t *child)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends) || (*child = fork()) < 0)
        exit(1);
    close(ends[!*child ? 0 : 1]);
    if (*child)
        return read(ends[0], url, sizeof url - 1) > 0 ? ends[0] : -1;
    start_servers();
    world.life = "0.001";
    world.is_quick = true;
    _exit(write(ends[1], server_url(server), strlen(server_url(server))) < 0 ||
          read(ends[1], url, 1));
}

static void sign_in_without_memory(seepient_event *request, void *user)
{
    (void)user;
    char reply[200];
    const char *state = data_of(request, "state");
    snprintf(reply, sizeof reply, "?code=the-code&state=%s", state ? state : "");
    seepient_event_answer(request, reply);
}

SCENE(a_sign_in_succeeds_or_fails_cleanly)
{
    scene_set(s,
              "{'stateDir':false,'mcpServers':{'h':{'url':'%s/mcp'}},"
              "'mcpLogin':{'redirectUri':'http://127.0.0.1/back'}}",
              url);
    seepient_options_on(s->options, SEEPIENT_REQUEST_LOGIN, sign_in_without_memory, NULL, NULL);
    assert_int_equal(seepient_mcp_login(s->options, "h", NULL), SEEPIENT_OK);
    size_t failures = 0;
    for (size_t i = 1; allocations >= failing; i++) {
        watch(i);
        failures += seepient_mcp_login(s->options, "h", NULL) != SEEPIENT_OK;
        watching = false;
    }
    assert_true(failures > 100);
    assert_int_equal(seepient_mcp_login(s->options, "h", NULL), SEEPIENT_OK);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_sign_in_succeeds_or_fails_cleanly)};
    pid_t child;
    curl_global_init_mem(CURL_GLOBAL_DEFAULT, spared_malloc, free, spared_realloc, spared_strdup,
                         spared_calloc);
    int line = start_apart(&child), failures = cmocka_run_group_tests(tests, NULL, NULL);
    close(line);
    waitpid(child, NULL, 0);
    return failures;
}
