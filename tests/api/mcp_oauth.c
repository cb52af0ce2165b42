/* Signing in to an MCP server, through the ABI and the command. */
#include "api/oauth_rig.h"

#include <arpa/inet.h>

static const char *credential_ids(const scene *s)
{
    seepient_value *ids;
    assert_int_equal(seepient_credential_list(s->options, &ids, NULL), SEEPIENT_OK);
    return value_text(ids);
}

SCENE(one_sign_in_serves_later_runs_and_its_token_is_shown_nowhere)
{
    attend(s);
    assert_string_equal(output_of(s, "h__echo", "{}"), "got Bearer [redacted]");
    assert_lacks(listing(s), "access-token");
    assert_lacks(scene_audit(s), "access-token");
    assert_lacks(server_request_at(s->model, -1)->body, "access-token");
    scene_set(s, "{'mcpLogin':null}");
    output_of(s, "h__echo", "{}");
    assert_int_equal(world.logins, 1);
    assert_contains(credential_ids(s), "mcp/h/");
}

SCENE(with_nobody_to_ask_the_error_says_what_to_do)
{
    scene_set(s, "{%s}", servers(""));
    for (int i = 0; i < 3; i++)
        assert_contains(listing(s), "sign in with `seepient mcp login h`");
    assert_int_equal(server_count(issuer, SERVER_REQUESTS), 0);
}

SCENE(signing_out_holds_from_the_next_run)
{
    attend(s);
    assert_int_equal(seepient_mcp_login(s->options, "h", NULL), SEEPIENT_OK);
    scene_set(s, "{'mcpLogin':null}");
    output_of(s, "h__echo", "{}");
    assert_int_equal(seepient_mcp_logout(s->options, "h", NULL), SEEPIENT_OK);
    assert_contains(listing(s), "mcp login h");
    assert_int_equal(seepient_mcp_logout(s->options, "h", NULL), SEEPIENT_NOT_FOUND);
    assert_int_equal(seepient_mcp_login(s->options, "other", NULL), SEEPIENT_NOT_FOUND);
}

SCENE(tokens_stay_with_their_store_principal_and_url)
{
    attend(s);
    seepient_options_set_secret(s->options, "PLACE", "mcp");
    scene_set(s, "{'mcpServers':{'h':{'url':'%s/${secrets.PLACE}'}}}", server_url(server));
    assert_int_equal(seepient_mcp_login(s->options, "h", NULL), SEEPIENT_OK);
    scene_set(s, "{'mcpLogin':null}");
    assert_contains(listing(s), "h__echo");

    seepient_options_set_state_dir(s->options, temp_dir());
    assert_contains(listing(s), "mcp login h");
    seepient_options_set_state_dir(s->options, s->state);
    scene_set(s, "{'principalId':'other','tenancy':'single'}");
    assert_contains(listing(s), "mcp login h");
    scene_set(s, "{'principalId':null}");
    assert_contains(listing(s), "h__echo");
    seepient_options_set_secret(s->options, "PLACE", "elsewhere");
    assert_contains(listing(s), "mcp login h");
    assert_null(server_header(server_request_at(server, -1), "Authorization"));
}

SCENE(a_token_near_its_end_is_refreshed_before_it_is_sent)
{
    attend(s);
    world.life = "0.002";
    assert_int_equal(seepient_mcp_login(s->options, "h", NULL), SEEPIENT_OK);
    world.life = "3600";
    usleep(5000);
    int before = world.refreshes, first = (int)server_count(server, SERVER_REQUESTS);
    output_of(s, "h__echo", "{}");
    assert_int_equal(world.refreshes, before + 1);
    assert_string_equal(server_header(server_request_at(server, first), "Authorization"),
                        format("Bearer access-token-%d", world.serial));
    assert_contains(server_request_at(issuer, -1)->body, "&resource=http");
}

SCENE(an_outage_keeps_the_sign_in_and_a_refusal_ends_it)
{
    attend(s);
    output_of(s, "h__echo", "{}");
    world.accepted = 0;
    world.outage = 503;
    const char *failure = listing(s);
    assert_contains(failure, "could not be refreshed");
    assert_contains(failure, "refresh_token=[redacted]");
    world.outage = 0;
    output_of(s, "h__echo", "{}");
    assert_int_equal(world.logins, 1);

    world.accepted = 0;
    world.outage = 400;
    scene_set(s, "{'mcpLogin':null}");
    assert_contains(listing(s), "mcp login h");
    assert_lacks(credential_ids(s), "mcp/h/");
}

SCENE(a_refresh_that_is_refused_in_other_words_leads_to_a_sign_in)
{
    attend(s);
    output_of(s, "h__echo", "{}");
    world.accepted = 0;
    server_replies(issuer, .body = json("{'error':'bad_refresh_token'}"));
    output_of(s, "h__echo", "{}");
    assert_int_equal(world.logins, 2);

    world.accepted = 0;
    server_replies(issuer, .status = 400);
    scene_set(s, "{'mcpLogin':null}");
    assert_contains(listing(s), "sign in with `seepient mcp login h`, since");
}

SCENE(a_server_that_wants_a_key_is_told_from_one_with_oauth)
{
    attend(s);
    for (int i = 0; i < 6; i++)
        server_replies(server, .status = 401);
    assert_contains(listing(s), "no sign of OAuth");
}

SCENE(a_step_up_keeps_the_old_scopes_and_the_client)
{
    attend(s);
    output_of(s, "h__write", "{}");
    assert_string_equal(world.scope, "read write");
    assert_int_equal(world.logins, 2);
    assert_int_equal(world.registrations, 1);
}

SCENE(a_redirect_that_is_not_ours_is_not_redeemed)
{
    static const char *const cases[][2] = {
        {"?code=the-code&state=x%s", "state of this sign-in"},
        {"?code=the-code&state=x&state=%s", "state of this sign-in"},
        {"?code=the-code&state=%s&iss=other", "as its issuer"},
        {"?error=access_denied&error_description=No+thanks&state=%s", "access_denied: No thanks"},
        {"?state=%s#code=the-code", "has no code"},
    };
    attend(s);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        seepient_options_on(s->options, SEEPIENT_REQUEST_LOGIN, sign_in, (void *)cases[i][0], NULL);
        assert_contains(listing(s), cases[i][1]);
    }
    assert_int_equal(world.serial, 0);
}

SCENE(the_host_is_given_only_web_pages_and_the_ceiling_holds)
{
    attend(s);
    world.page = "javascript:void(0)";
    assert_contains(listing(s), "authorisation endpoint cannot be used");
    world.page = "file:///nothing";
    assert_contains(listing(s), "authorisation endpoint cannot be used");
    size_t before = server_count(issuer, SERVER_REQUESTS);
    scene_set(s, "{'deploymentCeiling':{'origins':['%s']}}", server_url(server));
    assert_contains(listing(s), "beyond deploymentCeiling.origins");
    assert_int_equal(server_count(issuer, SERVER_REQUESTS), before);
    assert_int_equal(world.logins, 0);
}

SCENE(a_client_secret_goes_only_to_its_issuer)
{
    attend(s);
    scene_set(s, "{%s}", servers(",'oauth':{'clientId':'c','clientSecret':'client-secret'}"));
    assert_int_equal(seepient_mcp_login(s->options, "h", NULL), SEEPIENT_INVALID_OPTION);
    scene_set(s, "{%s}",
              servers(format(
                  ",'oauth':{'clientId':'c','clientSecret':'client-secret','issuer':'%s/other'}",
                  server_url(issuer))));
    assert_contains(listing(s), "not the entry's oauth.issuer");
    assert_int_equal(server_count(issuer, SERVER_REQUESTS), 0);
}

SCENE(a_stored_form_of_a_later_version_is_refused_and_can_be_replaced)
{
    attend(s);
    assert_int_equal(seepient_mcp_login(s->options, "h", NULL), SEEPIENT_OK);
    const char *id = strstr(credential_ids(s), "mcp/h/");
    seepient_credential_set(s->options, format("%.*s", (int)strcspn(id, "\""), id),
                            "{\"version\":2}", NULL);
    assert_contains(listing(s), "later version");
    assert_int_equal(seepient_mcp_login(s->options, "h", NULL), SEEPIENT_OK);
    assert_contains(listing(s), "h__echo");
}

SCENE(the_question_passes_from_an_aborted_run_to_one_that_waits)
{
    attend(s);
    scene_start(s);
    seepient_event *first = scene_next(s, SEEPIENT_REQUEST_LOGIN);
    seepient_run *aborted = s->run;
    s->run = NULL;
    model_says(s->model, "Done.");
    scene_start(s);
    /* The store thread works in order, so after this the second run has found its server. */
    usleep(100 * 1000);
    credential_ids(s);
    seepient_run_abort(aborted);
    seepient_event_free(scene_next(s, SEEPIENT_EVENT_DONE));
    seepient_event *second = scene_next(s, SEEPIENT_REQUEST_LOGIN);
    assert_false(seepient_event_is_open(first));
    sign_in(second, NULL);
    assert_int_equal(scene_finish(s), SEEPIENT_OK);
    assert_contains(server_request_at(s->model, -1)->body, "h__echo");
    seepient_event_free(first);
    seepient_event_free(second);
    seepient_run_free(aborted);
}

static void dawdle(seepient_event *request, void *user)
{
    usleep(2200 * 1000);
    sign_in(request, user);
}

SCENE(the_limit_on_starting_waits_for_the_user)
{
    attend(s);
    scene_set(s, "{%s}", servers(",'startTimeoutMs':2000"));
    seepient_options_on(s->options, SEEPIENT_REQUEST_LOGIN, dawdle, NULL, NULL);
    assert_contains(listing(s), "h__echo");
}

SCENE(closing_the_runtime_withdraws_the_question)
{
    attend(s);
    scene_start(s);
    seepient_event *request = scene_next(s, SEEPIENT_REQUEST_LOGIN);
    assert_int_equal(seepient_runtime_close(s->runtime, NULL), SEEPIENT_OK);
    assert_false(seepient_event_is_open(request));
    seepient_event_free(request);
    assert_int_equal(scene_finish(s), SEEPIENT_ABORTED);
}

static const char *parameter(const program *login, const char *name)
{
    const char *value = strstr(login->err.text, name) + strlen(name);
    return format("%.*s", (int)strcspn(value, "&%\r\n"), value);
}

static program *start_login(void)
{
    write_text(program_workspace, "servers.json", format("{%s}", servers("")));
    program *login =
        SEEPIENT_START(.args = {"mcp", "login", "--mcp", "servers.json", "h"}, .terminal = true);
    program_expect(login, "address here");
    return login;
}

/* As a browser does with a connection that it opened ahead of need. */
static void connect_and_reset(const char *port)
{
    struct sockaddr_in address = {
        AF_INET, htons((uint16_t)strtol(port, NULL, 10)), {htonl(INADDR_LOOPBACK)}};
    int fd = socket(AF_INET, SOCK_STREAM, 0);
    assert_int_equal(connect(fd, (struct sockaddr *)&address, sizeof address), 0);
    setsockopt(fd, SOL_SOCKET, SO_LINGER, &(struct linger){1, 0}, sizeof(struct linger));
    close(fd);
}

TEST(the_command_takes_the_redirect_on_loopback_and_signs_out)
{
    program *login = start_login();
    connect_and_reset(parameter(login, "127.0.0.1%3A"));
    const char *door =
        format("curl -sf --noproxy '*' -o /dev/null 'http://127.0.0.1:%s/callback?code=c&state=",
               parameter(login, "127.0.0.1%3A"));
    /* NOLINTBEGIN(cert-env33-c) */
    assert_int_not_equal(system(format("%sstray'", door)), 0);
    assert_int_equal(system(format("%s%s'", door, parameter(login, "&state="))), 0);
    /* NOLINTEND(cert-env33-c) */
    assert_exit(program_wait(login), 0);
    assert_exit(SEEPIENT(.args = {"mcp", "list", "--mcp", "servers.json"}), 0);
    assert_exit(SEEPIENT(.args = {"mcp", "logout", "--mcp", "servers.json", "h"}), 0);
    assert_contains(SEEPIENT(.args = {"mcp", "list", "--mcp", "servers.json"})->out.text,
                    "mcp login h");
}

TEST(ctrl_c_ends_the_wait_for_a_redirect)
{
    program *login = start_login();
    program_type(login, "\003");
    assert_int_not_equal(program_wait(login)->status, 0);
    assert_int_equal(world.serial, 0);
}

TEST(processes_that_share_a_token_refresh_it_once)
{
    program *login = start_login(), *calls[6];
    program_type(login, format(" http://127.0.0.1/callback?code=c&state=%s \n",
                               parameter(login, "&state=")));
    assert_exit(program_wait(login), 0);
    for (int round = 1; round <= 2; round++) {
        world.accepted = 0;
        for (size_t i = 0; i < 6; i++)
            calls[i] = SEEPIENT_START(.args = {"mcp", "call", "--mcp", "servers.json", "h__echo"});
        for (size_t i = 0; i < 6; i++)
            assert_exit(program_wait(calls[i]), 0);
        assert_int_equal(world.refreshes, round);
    }
    assert_int_equal(world.reuses, 0);
}

#define OAUTH(name) cmocka_unit_test_setup_teardown(name, start, stop)

int main(void)
{
    const struct CMUnitTest tests[] = {
        OAUTH(one_sign_in_serves_later_runs_and_its_token_is_shown_nowhere),
        OAUTH(with_nobody_to_ask_the_error_says_what_to_do),
        OAUTH(signing_out_holds_from_the_next_run),
        OAUTH(tokens_stay_with_their_store_principal_and_url),
        OAUTH(a_token_near_its_end_is_refreshed_before_it_is_sent),
        OAUTH(an_outage_keeps_the_sign_in_and_a_refusal_ends_it),
        OAUTH(a_refresh_that_is_refused_in_other_words_leads_to_a_sign_in),
        OAUTH(a_server_that_wants_a_key_is_told_from_one_with_oauth),
        OAUTH(a_step_up_keeps_the_old_scopes_and_the_client),
        OAUTH(a_redirect_that_is_not_ours_is_not_redeemed),
        OAUTH(the_host_is_given_only_web_pages_and_the_ceiling_holds),
        OAUTH(a_client_secret_goes_only_to_its_issuer),
        OAUTH(a_stored_form_of_a_later_version_is_refused_and_can_be_replaced),
        OAUTH(the_question_passes_from_an_aborted_run_to_one_that_waits),
        OAUTH(the_limit_on_starting_waits_for_the_user),
        OAUTH(closing_the_runtime_withdraws_the_question),
        OAUTH(the_command_takes_the_redirect_on_loopback_and_signs_out),
        OAUTH(ctrl_c_ends_the_wait_for_a_redirect),
        OAUTH(processes_that_share_a_token_refresh_it_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
