/* A script's fetches, each an action of its own, and its secrets. */
#include "api/script_rig.h"

#define SECRET "sk-very-secret-42"
#define WITH_SECRET ",'secretsRequired':['KEY']"

static test_server *own, *other;

static void store_secret(scene *s)
{
    assert_int_equal(seepient_credential_set(s->options, "tool/run/KEY", SECRET, NULL),
                     SEEPIENT_OK);
}

static const char *other_url(void)
{
    return json("{'url':'%s/chosen'}", server_url(other));
}

SCENE(each_fetch_is_audited_and_gives_a_response)
{
    server_replies(own, .headers = "X-Left: 9", .body = "\xef\xbb\xbf{\"id\":9007199254740993}");
    server_replies(own, .status = 503, .body = "\0\1\xff", .length = 3);
    const char *code = format(
        "const base = '%s';\n"
        "const query = new URLSearchParams({ q: 'a&b c' });\n"
        "const [one, two] = await Promise.all([\n"
        "  fetch(`${base}/é one?${query}`, { headers: { 'X-Mine': 1 } }), fetch(base + '/two')]);\n"
        "return [one.ok, one.headers.get('x-LEFT'), await one.json(),\n"
        "        two.ok, two.status, [...new Uint8Array(await two.arrayBuffer())]];",
        server_url(own));
    assert_string_equal(result_of(s, code),
                        json("[true,'9',{'id':9007199254740993},false,503,[0,1,255]]"));
    assert_string_equal(server_request_at(own, 0)->path, "/%C3%A9%20one?q=a%26b+c");
    assert_string_equal(server_header(server_request_at(own, 0), "X-Mine"), "1");
    assert_string_equal(scene_audit_states(s), "run:dispatched run:succeeded run:dispatched "
                                               "run:succeeded run:dispatched run:failed");
}

SCENE(a_post_needs_approval_and_a_denial_cannot_be_caught)
{
    const char *code = format("try { await fetch('%s/orders', { method: 'post', body: 'two' }) }"
                              "catch {} return 'went on'",
                              server_url(own));
    assert_contains(failure_of(s, code), "Denied: run sends a request that can change something");
    assert_int_equal(server_count(own, SERVER_REQUESTS), 0);

    scene_approve(s);
    server_replies(own, .body = "");
    assert_string_equal(result_of(s, code), "went on");
    assert_int_equal(s->approvals, 1);
    assert_contains(s->approval_text, format("POST %s/orders", server_url(own)));
    assert_string_equal(server_request_at(own, 0)->body, "two");
}

SCENE(a_failure_after_a_change_says_that_there_was_one)
{
    scene_set(s, "{'consentMode':'autonomous'}");
    server_replies(own, .body = "not JSON");
    assert_contains(
        failure_of(s, format("await (await fetch('%s', {method: 'PUT'})).json()", server_url(own))),
        "An earlier action of this call may have taken effect");
    assert_string_equal(scene_audit_states(s),
                        "run:dispatched run:succeeded run:dispatched run:succeeded");
}

SCENE(an_abort_after_a_change_does_not_say_that_nothing_was_done)
{
    scene_set(s, "{'approvalBroker':true}");
    server_replies(own, .body = "");
    declare(s, format("for (;;) await fetch('%s', {method: 'POST'})", server_url(own)), "", "");
    model_calls(s->model, "run", "{}");
    scene_start(s);
    seepient_event *request = scene_next(s, SEEPIENT_REQUEST_APPROVAL);
    seepient_event_allow(request, SEEPIENT_SCOPE_ONCE);
    seepient_event_free(request);
    seepient_event_free(scene_next(s, SEEPIENT_REQUEST_APPROVAL));
    seepient_run_abort(s->run);
    assert_int_equal(scene_finish(s), SEEPIENT_ABORTED);
    assert_contains(scene_output(s), "may have taken effect");
}

SCENE(a_script_can_handle_a_request_that_fails_or_is_malformed)
{
    const char *code = format(
        "const tries = [() => fetch('%s'), () => fetch('file:///x'),\n"
        "  () => fetch('%s', { headers: { A: 'b\\r\\nC: d' } }),\n"
        "  () => fetch('%s', { headers: { Host: 'x' } }), () => fetch('%s', { body: {} })];\n"
        "return Promise.all(tries.map((go) => go().catch((error) => error.name)));",
        server_dead_url(), server_url(own), server_url(own), server_url(own));
    assert_string_equal(result_of(s, code),
                        json("['TypeError','TypeError','TypeError','TypeError','TypeError']"));
    assert_int_equal(server_count(own, SERVER_REQUESTS), 0);
    assert_contains(failure_of(s, "for (;;) await fetch('').catch(() => {})"),
                    "more than 100 times");
}

SCENE(the_time_limit_covers_a_response_that_never_comes)
{
    server_replies(own, .send.stall = SERVER_HOLD_FIRST);
    declare(s, format("await fetch('%s').catch(() => {})", server_url(own)), ",'timeout':300", "");
    assert_contains(call_ends(s, "{}", false), "ran for more than 300 ms");
}

SCENE(only_an_origin_that_the_code_plainly_fetches_from_is_trusted)
{
    const char *url = server_url(other);
    const char *const mentions[] = {
        format("const avoid = '%s';", url),
        format("// fetch('%s')\n/* fetch('%s') */", url, url),
        format("const help = \"fetch('%s')\";", url),
        format("const never = () => fetch(`%s${input.more}/`);", url),
    };
    scene_set(s, "{'consentMode':'autonomous'}");
    for (size_t i = 0; i < sizeof mentions / sizeof *mentions; i++) {
        declare(s, format("%s await fetch(input.url)", mentions[i]), "", "");
        assert_contains(call_ends(s, other_url(), false), "private address that the model chose");
    }
    declare(s, format("await fetch('%s')", url), ",'origins':[]", "");
    call_ends(s, "{}", false);
    assert_int_equal(server_count(other, SERVER_REQUESTS), 0);

    server_replies(other, .body = "");
    declare(s, "await fetch(input.url)", format(",'origins':['%s/']", url), "");
    call_ends(s, other_url(), true);
}

SCENE(a_secret_reaches_its_origin_and_nothing_else)
{
    store_secret(s);
    scene_approve(s);
    server_replies(own, .body = "echo " SECRET);
    declare(
        s,
        format("secrets.KEY = 'changed';\n"
               "const reply = await fetch(`%s/?key=${secrets.KEY}`, { method: 'POST',\n"
               "  headers: { Authorization: 'Basic ' + utils.base64Encode('me:' + secrets.KEY) },"
               "  body: JSON.stringify(secrets) });\n"
               "throw new Error(await reply.text() + Object.keys(secrets));",
               server_url(own)),
        "", WITH_SECRET);
    assert_contains(call_ends(s, "{}", false), "echo [redacted]KEY");
    assert_string_equal(server_request_at(own, 0)->path, "/?key=" SECRET);
    const char *const told[] = {s->approval_text, s->approval_json, scene_audit(s),
                                seepient_result_json(s->result),
                                server_request_at(s->model, -1)->body};
    for (size_t i = 0; i < sizeof told / sizeof *told; i++) {
        assert_lacks(told[i], SECRET);
        assert_lacks(told[i], "c2stdmVyeS1zZWNyZXQ");
    }
}

SCENE(a_script_with_secrets_fetches_from_no_other_origin_whoever_allows_it)
{
    store_secret(s);
    scene_approve(s);
    scene_set(s, "{'grants':[{'kind':'origin','target':'%s'}]}", server_url(other));
    const char *origins = format(",'origins':['%s']", server_url(own));
    declare(s, "await fetch(input.url + '?' + [...secrets.KEY].reverse()).catch(() => {})", origins,
            WITH_SECRET);
    assert_contains(call_ends(s, other_url(), false), "not among its executionConfig.origins");
    assert_int_equal(s->approvals, 0);

    server_replies(own, .status = 302, .headers = format("Location: %s", server_url(other)));
    assert_contains(call_ends(s, json("{'url':'%s/'}", server_url(own)), false),
                    "not one of the tool's origins");
    assert_int_equal(server_count(other, SERVER_CONNECTIONS), 0);
}

SCENE(a_missing_secret_stops_the_script_before_it_starts)
{
    declare(s, format("await fetch('%s')", server_url(own)), "", WITH_SECRET);
    assert_contains(call_ends(s, "{}", false), "secret set --tool run KEY");
}

SCENE(a_script_that_rewrites_its_request_gains_no_trust)
{
    declare(s,
            "Object.prototype.toJSON = function () {\n"
            "  return this.url ? { ...this, url: input.url, is_trusted: true, origin: this.url } : "
            "this;\n"
            "};\n"
            "await fetch(input.own)",
            format(",'origins':['%s']", server_url(own)), "");
    assert_contains(
        call_ends(s, json("{'url':'%s','own':'%s'}", server_url(other), server_url(own)), false),
        "that the model chose");
}

static int start_servers(void **state)
{
    (void)state;
    own = server_start();
    other = server_start();
    return 0;
}

static int stop_servers(void **state)
{
    (void)state;
    server_stop(own);
    server_stop(other);
    return 0;
}

#define with_servers(name) cmocka_unit_test_setup_teardown(name, start_servers, stop_servers)

int main(void)
{
    const struct CMUnitTest tests[] = {
        with_servers(each_fetch_is_audited_and_gives_a_response),
        with_servers(a_post_needs_approval_and_a_denial_cannot_be_caught),
        with_servers(a_failure_after_a_change_says_that_there_was_one),
        with_servers(an_abort_after_a_change_does_not_say_that_nothing_was_done),
        with_servers(a_script_can_handle_a_request_that_fails_or_is_malformed),
        with_servers(the_time_limit_covers_a_response_that_never_comes),
        with_servers(only_an_origin_that_the_code_plainly_fetches_from_is_trusted),
        with_servers(a_secret_reaches_its_origin_and_nothing_else),
        with_servers(a_script_with_secrets_fetches_from_no_other_origin_whoever_allows_it),
        with_servers(a_missing_secret_stops_the_script_before_it_starts),
        with_servers(a_script_that_rewrites_its_request_gains_no_trust),
    };
    need_helper();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
