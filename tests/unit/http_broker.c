#include "broker_rig.h"
#include "support/server.h"

#include <dlfcn.h>
#include <netdb.h>

#define UNIT(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)
#define TOKEN "s3cret-token"

static test_server *home, *away;
static const char *origins[2];
static atomic_int lookups;
static sp_fetch *const fetch = &rig.draft.fetch;

static const sp_header credentials[] = {
    {"Authorization", "Bearer ", "TOKEN"},
    {"X-Own", "mine"},
    {"Content-Type", "text/plain"},
};

/* Every name leads to loopback, so no test can reach anything but its own servers. */
int getaddrinfo(const char *name, const char *service, const struct addrinfo *req,
                struct addrinfo **pai)
{
    __typeof__(getaddrinfo) *real;
    *(void **)&real = dlsym(RTLD_NEXT, "getaddrinfo");
    (void)name;
    lookups++;
    return real("127.0.0.1", service, req, pai);
}

static bool anywhere(const sp_job *job, const char *origin)
{
    return job && origin;
}

static bool only_home(const sp_job *job, const char *origin)
{
    return job && sp_equal(origin, server_url(home));
}

static int set_up(void **state)
{
    static const char *refs[] = {"OTHER", "TOKEN"};
    static const char *const secrets[] = {"other-secret", TOKEN};
    rig_set_up(state);
    home = server_start();
    away = server_start();
    origins[0] = server_url(home);
    origins[1] = server_url(away);
    rig.tool.origins = (sp_strings){origins, 2};
    rig.tool.secret_refs = (sp_strings){refs, 2};
    rig.job.secrets = secrets;
    rig.job.may_reach = anywhere;
    rig.cancel = sp_http_broker.cancel;
    *fetch = (sp_fetch){.method = "GET", .url = server_url(home)};
    lookups = 0;
    return 0;
}

static int tear_down(void **state)
{
    rig_tear_down(state);
    server_stop(home);
    server_stop(away);
    return 0;
}

static seepient_status resolve(void)
{
    return rig_drive(sp_http_broker.resolve);
}

static seepient_status perform(void)
{
    bool (*cancel_when)(void) = rig.cancel_when;
    rig.cancel_when = NULL;
    assert_ends(resolve(), SEEPIENT_OK);
    rig.cancel_when = cancel_when;
    return rig_drive(sp_http_broker.perform);
}

static void with_credentials(const char *method, const char *body)
{
    fetch->method = method;
    fetch->body = sp_text_of(body);
    fetch->headers = credentials;
    fetch->header_count = SP_COUNT(credentials);
}

static void redirects(test_server *server, int status, const char *to)
{
    server_replies(server, .status = status, .headers = format("Location: %s", to),
                   .body = "moved");
}

static const char *named_url(const test_server *server)
{
    return format("http://inside.test:%d", server_port(server));
}

TEST(resolving_normalises_the_url_and_asks_no_one)
{
    origins[0] = "https://api.test";
    fetch->url = "HTTPS://API.test:443/a/../b?q=1#part";
    assert_ends(resolve(), SEEPIENT_OK);
    assert_string_equal(fetch->origin, "https://api.test");
    assert_string_equal(fetch->url, "https://api.test/b?q=1");
    assert_true(fetch->is_trusted && !fetch->is_private);

    fetch->url = "http://0x7f.1/";
    assert_ends(resolve(), SEEPIENT_OK);
    assert_true(!fetch->is_trusted && fetch->is_private);
    assert_int_equal(lookups, 0);
}

TEST(only_the_exact_origin_is_trusted)
{
    const char *urls[] = {"https://api.test.evil.test/",
                          "https://evil-api.test/",
                          "https://x.api.test/",
                          "https://api.test:8443/",
                          "http://api.test/",
                          "https://evil.test/https://api.test",
                          "https://evil.test#@api.test",
                          "https://api.tes"};
    origins[0] = "https://api.test";
    for (size_t i = 0; i < SP_COUNT(urls); i++) {
        *fetch = (sp_fetch){.method = "GET", .url = urls[i], .is_trusted = true};
        assert_ends(resolve(), SEEPIENT_OK);
        assert_false(fetch->is_trusted);
        with_credentials("GET", NULL);
        assert_ends(resolve(), SEEPIENT_DENIED);
    }
}

TEST(a_secret_that_is_not_the_tools_is_denied)
{
    with_credentials("GET", NULL);
    rig.tool.secret_refs.count = 1;
    assert_ends(resolve(), SEEPIENT_DENIED);
    assert_contains(rig.message, "secretRefs");
}

TEST(malformed_requests_are_refused)
{
    const char *url = server_url(home);
    const sp_fetch bad[] = {
        {"TRACE", url},
        {"CONNECT", url},
        {"GET / HTTP/1.1\r\nX: y", url},
        {"GET", url, .body = {"x", 1}},
        {"GET", url, .timeout_ms = -1},
        {"GET", url, .timeout_ms = INT64_MAX},
        {"GET", "file:///nothing"},
        {"GET", "https://api.test@evil.test/"},
        {"GET", "https://api.test%00.evil.test/"},
        {"GET", "https://api.test/\r\nX: y"},
        {"GET", url, &(sp_header){"X", "a\r\nY: b"}, 1},
        {"GET", url, &(sp_header){"X: a\nY", "b"}, 1},
        {"GET", url, &(sp_header){"hOsT", "other.test"}, 1},
        {"GET", url, &(sp_header){"Host ", "other.test"}, 1},
        {"GET", url, &(sp_header){"X-HTTP-Method-Override", "DELETE"}, 1},
        {"POST", url, &(sp_header){"Content-Length", "0"}, 1},
        {"POST", url, &(sp_header){"Transfer-Encoding", "chunked"}, 1},
    };
    for (size_t i = 0; i < SP_COUNT(bad); i++) {
        *fetch = bad[i];
        if (resolve() != SEEPIENT_INVALID_ARGUMENT)
            fail_msg("request %zu was not refused", i);
    }
    *fetch = (sp_fetch){"GET", format("%s/%070000d", url, 0)};
    assert_ends(resolve(), SEEPIENT_LIMIT_EXCEEDED);
}

TEST(a_request_carries_its_body_and_secret_and_any_status_is_an_outcome)
{
    with_credentials("PUT", "${secrets.OTHER}");
    server_replies(home, .status = 503, .body = "a\0b", .length = 3);
    assert_ends(perform(), SEEPIENT_OK);
    assert_int_equal(rig.job.outcome.status, 503);
    assert_true(sp_text_equal(rig.job.outcome.bytes, (sp_text){"a\0b", 3}));

    const server_request *sent = server_request_at(home, 0);
    assert_string_equal(sent->method, "PUT");
    assert_string_equal(sent->body, "${secrets.OTHER}");
    assert_string_equal(server_header(sent, "Authorization"), "Bearer " TOKEN);
    assert_lacks(sent->headers, "other-secret");
}

TEST(a_secret_that_is_missing_or_would_add_a_header_is_not_sent)
{
    with_credentials("POST", NULL);
    rig.job.secrets = (const char *[]){NULL, NULL};
    assert_ends(perform(), SEEPIENT_CONNECTOR_SECRET_UNRESOLVED);
    rig.job.secrets = (const char *[]){NULL, TOKEN "\r\nX: y"};
    assert_ends(perform(), SEEPIENT_INVALID_ARGUMENT);
    assert_lacks(rig.message, TOKEN);
    assert_false(rig.job.indeterminate);
    assert_int_equal(server_count(home, SERVER_CONNECTIONS), 0);
}

TEST(a_name_leads_to_a_private_address_only_if_it_is_the_tools)
{
    fetch->url = origins[0] = named_url(home);
    server_replies(home, .body = "inside");
    assert_ends(perform(), SEEPIENT_OK);

    /* The connection from before is still open. */
    rig.tool.origins.count = 0;
    assert_ends(perform(), SEEPIENT_DENIED);
    assert_int_equal(server_count(home, SERVER_REQUESTS), 1);
}

TEST(an_address_that_was_approved_as_private_is_reached)
{
    rig.tool.origins.count = 0;
    redirects(home, 302, "/next");
    server_replies(home, .body = "inside");
    assert_ends(perform(), SEEPIENT_OK);
    assert_string_equal(rig.job.outcome.bytes.data, "inside");
}

TEST(a_redirect_within_the_origin_keeps_what_its_status_says)
{
    with_credentials("POST", "data");
    redirects(home, 307, "again");
    redirects(home, 302, "/result");
    server_replies(home, .body = "done");
    assert_ends(perform(), SEEPIENT_OK);
    assert_string_equal(server_request_at(home, 1)->body, "data");

    const server_request *last = server_request_at(home, 2);
    assert_string_equal(format("%s %s %s", last->method, last->path, last->body), "GET /result ");
    assert_contains(last->headers, TOKEN);
    assert_null(server_header(last, "Content-Type"));
}

TEST(leaving_the_origin_drops_secrets_headers_and_body_for_good)
{
    with_credentials("POST", "data");
    redirects(home, 303, server_url(away));
    redirects(away, 307, server_url(home));
    server_replies(home, .body = "back");
    assert_ends(perform(), SEEPIENT_OK);
    const server_request *later[] = {server_request_at(away, 0), server_request_at(home, 1)};
    for (size_t i = 0; i < SP_COUNT(later); i++) {
        assert_string_equal(later[i]->method, "GET");
        assert_int_equal(later[i]->length, 0);
        assert_lacks(later[i]->headers, TOKEN);
        assert_lacks(later[i]->headers, "mine");
    }
}

TEST(a_change_is_never_redirected_to_another_origin)
{
    const char *methods[] = {"POST", "DELETE"};
    for (size_t i = 0; i < SP_COUNT(methods); i++) {
        with_credentials(methods[i], i ? NULL : "data");
        redirects(home, 308, server_url(away));
        assert_ends(perform(), SEEPIENT_DENIED);
    }
    assert_int_equal(server_count(away, SERVER_CONNECTIONS), 0);
}

TEST(a_redirect_to_a_private_address_is_denied)
{
    const char *targets[] = {server_url(away), named_url(away),
                             format("http://[::ffff:127.0.0.1]:%d", server_port(away)),
                             format("file://%s/nothing", temp_dir())};
    for (size_t i = 0; i < 2 * SP_COUNT(targets); i++) {
        rig.tool.origins.count = i % 2;
        redirects(home, 302, targets[i / 2]);
        assert_ends(perform(), SEEPIENT_DENIED);
    }
    assert_int_equal(server_count(away, SERVER_CONNECTIONS), 0);
}

TEST(a_redirect_stays_under_the_ceiling)
{
    for (int i = 0; i < 2; i++) {
        rig.job.may_reach = i ? only_home : NULL;
        redirects(home, 301, server_url(away));
        assert_ends(perform(), SEEPIENT_DENIED);
    }
    assert_int_equal(server_count(away, SERVER_CONNECTIONS), 0);
}

TEST(a_redirect_from_https_to_http_is_denied)
{
    test_server *secure = server_start_tls();
    rig.network.ca_file = server_ca_file(secure);
    fetch->url = origins[0] = server_url(secure);
    redirects(secure, 302, server_url(away));
    assert_ends(perform(), SEEPIENT_DENIED);
    assert_contains(rig.message, "not encrypted");
    server_stop(secure);
}

TEST(twenty_redirects_are_followed_and_no_more)
{
    for (int last = 200; last <= 302; last += 102) {
        for (int i = 0; i <= 20; i++)
            redirects(home, i < 20 ? 302 : last, "/");
        assert_ends(perform(), last == 200 ? SEEPIENT_OK : SEEPIENT_LIMIT_EXCEEDED);
    }
}

TEST(the_cap_counts_decoded_bytes)
{
    const char *path = format("%s/zeros.gz", temp_dir());
    for (size_t size = 10 * SP_MIB; size <= 10 * SP_MIB + 1; size++) {
        size_t length;
        assert_int_equal(system(format("head -c %zu /dev/zero | gzip >%s", size, path)), 0);
        const char *packed = read_bytes(path, &length);
        server_replies(home, .headers = "Content-Encoding: gzip", .body = packed, .length = length);
        assert_ends(perform(), size % 2 ? SEEPIENT_LIMIT_EXCEEDED : SEEPIENT_OK);
        assert_int_equal(rig.job.outcome.bytes.length, size % 2 ? 0 : size);
    }
}

TEST(the_timeout_covers_a_trickle_and_all_redirects)
{
    fetch->timeout_ms = 250;
    server_replies(home, .body = format("%0100d", 0), .send = {.piece_size = 1, .pause_ms = 20});
    assert_ends(perform(), SEEPIENT_IO_ERROR);
    assert_false(rig.job.indeterminate);

    for (int i = 0; i < 4; i++)
        server_replies(home, .status = i < 3 ? 302 : 200, .headers = "Location: /",
                       .send.delay_ms = 100);
    assert_ends(perform(), SEEPIENT_IO_ERROR);
}

TEST(a_change_whose_answer_is_lost_is_sent_once_and_is_indeterminate)
{
    server_replies(home, .body = "leaves a connection to reuse");
    assert_ends(perform(), SEEPIENT_OK);
    with_credentials("POST", "pay");
    server_replies(home, .send.stall = SERVER_CUT_FIRST);
    assert_ends(perform(), SEEPIENT_IO_ERROR);
    assert_true(rig.job.indeterminate && !rig.retryable);
    assert_int_equal(server_count(home, SERVER_REQUESTS), 2);
}

TEST(a_query_or_a_change_that_never_left_is_not_indeterminate)
{
    with_credentials("POST", "find");
    fetch->is_query = true;
    server_replies(home, .send.stall = SERVER_CUT_FIRST);
    assert_ends(perform(), SEEPIENT_IO_ERROR);
    assert_false(rig.job.indeterminate);

    *fetch = (sp_fetch){.method = "POST", .url = server_dead_url()};
    assert_ends(perform(), SEEPIENT_IO_ERROR);
    assert_false(rig.job.indeterminate);
}

static bool request_arrived(void)
{
    return server_count(home, SERVER_REQUESTS);
}

TEST(cancelling_hangs_up_and_says_whether_the_request_had_left)
{
    with_credentials("POST", "pay");
    rig.cancel_when = rig_at_once;
    assert_ends(perform(), SEEPIENT_ABORTED);
    assert_false(rig.job.indeterminate);

    server_replies(home, .send.stall = SERVER_HOLD_FIRST);
    rig.cancel_when = request_arrived;
    assert_ends(perform(), SEEPIENT_ABORTED);
    assert_true(rig.job.indeterminate);
    server_wait(home, SERVER_HANGUPS, 1);
}

TEST(a_proxy_in_the_environment_is_ignored)
{
    setenv("http_proxy", server_url(away), 1);
    server_replies(home, .body = "direct");
    perform();
    unsetenv("http_proxy");
    assert_string_equal(rig.job.outcome.bytes.data, "direct");
}

TEST(the_head_is_that_of_the_last_response)
{
    sp_response_head head = {0};
    fetch->head = &head;
    server_replies(home, .status = 302, .headers = "Location: /next\nX-First: 1");
    server_replies(home, .headers = "Content-Type: text/html\nSet-Cookie: a\nSet-Cookie: b");
    assert_ends(perform(), SEEPIENT_OK);
    assert_string_equal(head.url, format("%s/next", server_url(home)));
    assert_string_equal(head.content_type, "text/html");
    const char *all = "";
    for (size_t i = 0; i < head.header_count; i++)
        all = format("%s%s=%s;", all, head.headers[i].name, head.headers[i].value);
    assert_contains(all, "Set-Cookie=a;Set-Cookie=b;");
    assert_lacks(all, "X-First");
}

TEST(a_redirect_that_is_not_followed_is_still_judged)
{
    fetch->stops_at_redirect = true;
    for (int i = 0; i < 2; i++)
        server_replies(home, .status = 302, .headers = format("Location: %s", server_url(away)));
    assert_ends(perform(), SEEPIENT_OK);
    assert_int_equal(rig.job.outcome.status, 302);
    rig.job.may_reach = only_home;
    assert_ends(perform(), SEEPIENT_DENIED);
    assert_int_equal(server_count(away, SERVER_CONNECTIONS), 0);
}

TEST(a_webhooks_url_is_used_only_at_the_origin_that_was_judged)
{
    const char *secrets[] = {format("%s/hook/0123456789abcdefgh?a=1", server_url(home)), TOKEN};
    rig.job.secrets = secrets;
    fetch->method = "POST";
    fetch->webhook = &(sp_webhook){"chat", "OTHER", "wait=true"};
    server_replies(home, .status = 404, .body = "no hook 0123456789abcdefgh");
    assert_ends(perform(), SEEPIENT_OK);
    assert_string_equal(server_request_at(home, 0)->path, "/hook/0123456789abcdefgh?a=1&wait=true");
    assert_string_equal(rig.job.outcome.bytes.data, "no hook [redacted]");

    fetch->url = server_url(away);
    assert_ends(perform(), SEEPIENT_DENIED);
    assert_false(rig.job.indeterminate);
    assert_int_equal(server_count(home, SERVER_REQUESTS) + server_count(away, SERVER_REQUESTS), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        UNIT(resolving_normalises_the_url_and_asks_no_one),
        UNIT(only_the_exact_origin_is_trusted),
        UNIT(a_secret_that_is_not_the_tools_is_denied),
        UNIT(malformed_requests_are_refused),
        UNIT(a_request_carries_its_body_and_secret_and_any_status_is_an_outcome),
        UNIT(a_secret_that_is_missing_or_would_add_a_header_is_not_sent),
        UNIT(a_name_leads_to_a_private_address_only_if_it_is_the_tools),
        UNIT(an_address_that_was_approved_as_private_is_reached),
        UNIT(a_redirect_within_the_origin_keeps_what_its_status_says),
        UNIT(leaving_the_origin_drops_secrets_headers_and_body_for_good),
        UNIT(a_change_is_never_redirected_to_another_origin),
        UNIT(a_redirect_to_a_private_address_is_denied),
        UNIT(a_redirect_stays_under_the_ceiling),
        UNIT(a_redirect_from_https_to_http_is_denied),
        UNIT(twenty_redirects_are_followed_and_no_more),
        UNIT(the_cap_counts_decoded_bytes),
        UNIT(the_timeout_covers_a_trickle_and_all_redirects),
        UNIT(a_change_whose_answer_is_lost_is_sent_once_and_is_indeterminate),
        UNIT(a_query_or_a_change_that_never_left_is_not_indeterminate),
        UNIT(cancelling_hangs_up_and_says_whether_the_request_had_left),
        UNIT(a_proxy_in_the_environment_is_ignored),
        UNIT(the_head_is_that_of_the_last_response),
        UNIT(a_redirect_that_is_not_followed_is_still_judged),
        UNIT(a_webhooks_url_is_used_only_at_the_origin_that_was_judged),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
