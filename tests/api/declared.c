/* Declared HTTP tools and webhooks, through the gate to a server. */
#include "support/quoted.h"
#include "support/scene.h"

#include <openssl/hmac.h>
#include <stdio.h>

#define KEY "k3y/\"with&odd signs"
#define KEY_IN_URL "k3y%2F%22with%26odd%20signs"

static test_server *web;

/* The tool is named "t". `config` follows the URL, of which `path` is the end. */
static void declare(scene *s, const char *type, const char *path, const char *config,
                    const char *rest)
{
    scene_set(s,
              "{'tools':[{'name':'t','executionType':'%s','executionConfig':{'url':'%s%s'%s}%s}]}",
              type, server_url(web), path, quoted(config), quoted(rest));
}

static void store(scene *s, const char *id, const char *value)
{
    assert_int_equal(seepient_credential_set(s->options, id, value, NULL), SEEPIENT_OK);
}

static void allow_all(scene *s)
{
    scene_set(s, "{'consentMode':'autonomous'}");
}

static const server_request *latest(void)
{
    return server_request_at(web, -1);
}

static size_t requests(void)
{
    return server_count(web, SERVER_REQUESTS);
}

SCENE(a_lookup_needs_no_consent_and_is_mapped)
{
    store(s, "tool/shelf/TOKEN", "shelf-token");
    declare(
        s, "http", "/books",
        ",'headers':{'Authorization':'Bearer ${secrets.TOKEN}'},'queryParams':{'${by}':'${value}',"
        "'lang':'${lang}','with':'${loans ? \\'loans\\' : \\'\\'}'},"
        "'responseMapping':{'title':'$.hits[0].title'}",
        ",'slug':'shelf','category':'api','secretsRequired':['TOKEN'],'inputSchema':{'properties':"
        "{'by':{'enum':['isbn']},'value':{},'lang':{'default':'en'},'loans':{'default':false}}}");
    server_replies(web, .body = json("{'hits':[{'title':'Emma','pages':400}]}"));
    assert_true(scene_call(s, "t", json("{'by':'isbn','value':9780141439587}")));
    assert_string_equal(scene_output(s), json("{'title':'Emma'}"));
    assert_string_equal(latest()->path, "/books?isbn=9780141439587&lang=en");
    assert_string_equal(server_header(latest(), "Authorization"), "Bearer shelf-token");
    assert_string_equal(scene_audit_states(s), "t:dispatched t:succeeded");
}

SCENE(other_methods_need_consent)
{
    const char *methods[] = {"POST", "PUT", "PATCH", "DELETE"};
    for (size_t i = 0; i < 4; i++) {
        declare(s, "http", "/", format(",'method':'%s','body':{'n':'${n}'}", methods[i]), "");
        scene_set(s, "{'consentMode':'edit-enabled'}");
        assert_false(scene_call(s, "t", json("{'n':1}")));
        assert_int_equal(requests(), i);
        allow_all(s);
        server_replies(web, .body = "done");
        assert_true(scene_call(s, "t", json("{'n':1}")));
        assert_string_equal(latest()->method, methods[i]);
        assert_string_equal(latest()->body, json("{'n':1}"));
    }
    server_wait(web, SERVER_CLOSED, 4); /* none is reused, so none may be left idle */
}

SCENE(secrets_reach_only_the_server_each_escaped_for_its_place)
{
    store(s, "tool/t/KEY", KEY);
    scene_approve(s);
    declare(s, "http", "/a/${secrets.KEY}/${x}",
            ",'queryParams':{'k':'${secrets.KEY}'},'headers':{'H':'<${secrets.KEY}|${x}|${secrets."
            "KEY}>'},"
            "'body':{'x':'${x}','k':'${secrets.KEY}'}",
            ",'secretsRequired':['KEY']");
    server_replies(web, .status = 400, .body = "bad " KEY " or " KEY_IN_URL);
    assert_false(scene_call(s, "t", json("{'x':'1'}")));
    assert_string_equal(latest()->path, "/a/" KEY_IN_URL "/1?k=" KEY_IN_URL);
    assert_string_equal(server_header(latest(), "H"), "<" KEY "|1|" KEY ">");
    assert_string_equal(json_at(latest()->body, "k"), KEY);
    assert_contains(s->approval_text, "?k=${secrets.KEY}");
    assert_contains(scene_output(s), "bad [redacted] or [redacted]");
    assert_lacks(format("%s%s%s%s", seepient_result_json(s->result), s->approval_text,
                        s->approval_json, scene_audit(s)),
                 "k3y");

    declare(s, "http", "/", ",'body':{'x':'${x}','k':'${secrets.KEY}'}",
            ",'secretsRequired':['KEY']");
    server_replies(web, .body = "ok");
    assert_true(scene_call(s, "t", json("{'x':'${secrets.KEY}'}")));
    assert_string_equal(json_at(latest()->body, "x"), "${secrets.KEY}");
}

static const char *secret_sent(scene *s)
{
    server_replies(web, .body = "ok");
    assert_true(scene_call(s, "t", "{}"));
    return server_header(latest(), "K");
}

SCENE(a_secret_is_from_the_options_or_the_tools_own_store_or_the_environment)
{
    store(s, "tool/another/SHELF_KEY", "not this tool's");
    store(s, "SHELF_KEY", "an account's");
    declare(s, "http", "/", ",'headers':{'K':'${secrets.SHELF_KEY}'}",
            ",'secretsRequired':['SHELF_KEY']");
    assert_false(scene_call(s, "t", "{}"));
    assert_contains(scene_output(s), "seepient secret set --tool t SHELF_KEY");
    assert_int_equal(requests(), 0);

    setenv("SHELF_KEY", "ambient", true);
    assert_string_equal(secret_sent(s), "ambient");
    store(s, "tool/t/SHELF_KEY", "stored");
    assert_string_equal(secret_sent(s), "stored");
    scene_set(s, "{'credentials':{'SHELF_KEY':{'kind':'api_key','keyValue':'bare'}}}");
    assert_string_equal(secret_sent(s), "bare");
    scene_set(s, "{'credentials':{'tool/t/SHELF_KEY':{'kind':'api_key','keyValue':'scoped'}}}");
    assert_string_equal(secret_sent(s), "scoped");
    unsetenv("SHELF_KEY");
}

SCENE(permissions_fail_closed_and_no_grant_or_approval_lifts_them)
{
    allow_all(s);
    scene_approve(s);
    scene_set(s, "{'grants':[{'kind':'tool','target':'t'}]}");
    declare(s, "http", "/", "",
            ",'permissions':{'allowedAgents':['a1'],'allowedRoles':['sales','admin']}");
    assert_false(scene_call(s, "t", "{}"));
    assert_contains(scene_output(s), "agentId");
    scene_set(s, "{'agentId':'a1'}");
    assert_false(scene_call(s, "t", "{}"));
    assert_contains(scene_output(s), "allowedRoles");
    scene_set(s, "{'roles':['guest','Admin']}");
    assert_false(scene_call(s, "t", "{}"));
    assert_string_equal(scene_audit_states(s), "t:denied t:denied t:denied");
    assert_null(model_sent(s->model, -1, "tools"));
    assert_false(scene_call(s, "tt", "{}"));
    assert_contains(scene_output(s), "nor any other");

    scene_set(s, "{'roles':['guest','admin']}");
    server_replies(web, .body = "ok");
    assert_true(scene_call(s, "t", "{}"));
    assert_string_equal(model_sent(s->model, -1, "tools.0.function.name"), "t");
    declare(s, "http", "/", "", ",'permissions':{'allowedRoles':[]}");
    assert_false(scene_call(s, "t", "{}"));
    assert_int_equal(requests() + (size_t)s->approvals, 1);
}

SCENE(require_approval_asks_even_when_autonomous)
{
    allow_all(s);
    declare(s, "http", "/", "", ",'permissions':{'requireApproval':true}");
    assert_false(scene_call(s, "t", "{}"));
    scene_approve(s);
    server_replies(web, .body = "ok");
    assert_true(scene_call(s, "t", "{}"));
    assert_int_equal(s->approvals, 1);
    assert_int_equal(requests(), 1);
}

SCENE(redirects_are_followed_unless_the_tool_says_not_to)
{
    declare(s, "http", "/", "", "");
    server_replies(web, .status = 302, .headers = "Location: /next");
    server_replies(web, .headers = "Content-Type: text/plain; charset=iso-8859-1",
                   .body = "caf\xe9");
    assert_true(scene_call(s, "t", "{}"));
    assert_string_equal(scene_output(s), "café");

    allow_all(s);
    declare(s, "http", "/", ",'method':'POST','followRedirects':false", "");
    server_replies(web, .status = 307, .headers = format("Location: %s/x", server_dead_url()));
    assert_true(scene_call(s, "t", "{}"));
    assert_string_equal(scene_output(s),
                        format("[HTTP status 307. Location: %s/x]", server_dead_url()));
}

SCENE(a_failed_call_says_if_a_retry_may_help_and_is_not_retried)
{
    allow_all(s);
    declare(s, "http", "/", ",'method':'POST'", "");
    server_replies(web, .status = 429, .headers = "Retry-After: 7");
    assert_false(scene_call(s, "t", "{}"));
    assert_string_equal(scene_output(s), "[HTTP status 429. A retry may help. Retry-After: 7]");
    server_replies(web, .send.stall = SERVER_CUT_FIRST);
    assert_false(scene_call(s, "t", "{}"));
    assert_contains(scene_output(s), "may have taken effect");
    assert_int_equal(requests(), 2);

    declare(s, "http", "/", ",'timeout':50", "");
    server_replies(web, .send.stall = SERVER_HOLD_FIRST);
    assert_false(scene_call(s, "t", "{}"));
    assert_contains(scene_output(s), "within 50 ms");
    assert_contains(scene_output(s), "A retry may help");
}

static const char *signature_of(const server_request *request, const char *key)
{
    unsigned char mac[32];
    const char *hex = "sha256=";
    HMAC(EVP_sha256(), key, (int)strlen(key), (const unsigned char *)request->body, request->length,
         mac, NULL);
    for (size_t i = 0; i < sizeof mac; i++)
        hex = format("%s%02x", hex, mac[i]);
    return hex;
}

SCENE(a_webhook_is_signed_over_the_bytes_that_are_sent)
{
    store(s, "tool/t/WEBHOOK_SECRET", "the usual");
    store(s, "tool/t/SIGNING", "another");
    scene_set(s, "{'agentId':'a1'}");
    declare(s, "webhook", "/", "", ",'secretsRequired':['SIGNING','WEBHOOK_SECRET']");
    assert_false(scene_call(s, "t", "{}"));
    allow_all(s);
    server_replies(web, .body = json("{'result':1}"));
    assert_true(scene_call(s, "t", json("{'a': 'é'}")));
    assert_string_equal(scene_output(s), json("{'result':1}"));
    assert_string_equal(server_header(latest(), "X-Seepient-Signature"),
                        signature_of(latest(), "the usual"));
    assert_string_equal(json_at(latest()->body, "input.a"), "é");
    assert_string_equal(json_at(latest()->body, "context.agentId"), "a1");

    declare(s, "webhook", "/", ",'signatureHeader':'X-Sig','signatureSecret':'SIGNING'",
            ",'secretsRequired':['SIGNING','WEBHOOK_SECRET']");
    server_replies(web, .status = 301, .headers = "Location: /moved");
    assert_false(scene_call(s, "t", "{}"));
    assert_string_equal(server_header(latest(), "X-Sig"), signature_of(latest(), "another"));
    assert_int_equal(requests(), 2);

    declare(s, "webhook", "/", ",'signatureHeader':'X-Sig'", "");
    assert_int_equal(scene_ask(s), SEEPIENT_INVALID_OPTION);
    assert_contains(seepient_error_message(s->error),
                    "#/executionConfig/signatureHeader uses the secret \"WEBHOOK_SECRET\"");
}

/* Starts a call of an async webhook, and returns its request as a host would find it. */
static seepient_event *start_async(scene *s, server_reply receipt)
{
    allow_all(s);
    declare(s, "webhook", "/", ",'async':true,'responseMapping':{'total':'$.result'}", "");
    model_calls(s->model, "t", "{}");
    server_queue(web, receipt);
    size_t count = requests();
    scene_start(s);
    server_wait(web, SERVER_REQUESTS, count + 1);
    const char *id = strstr(latest()->body, "\"requestId\":") + strlen("\"requestId\":");
    return seepient_queue_find_request(s->queue, strtoull(id, NULL, 10));
}

SCENE(an_async_webhook_is_answered_by_its_id_even_before_its_receipt)
{
    for (int is_early = 0; is_early < 2; is_early++) {
        seepient_event *request = start_async(
            s, (server_reply){.status = 202,
                              .body = "queued",
                              .send.stall = is_early ? SERVER_HOLD_FIRST : SERVER_FLOW});
        assert_int_equal(seepient_event_get_type(request), SEEPIENT_REQUEST_WEBHOOK);
        assert_string_equal(seepient_event_tool_name(request), "t");
        model_says(s->model, "Done.");
        assert_int_equal(seepient_event_answer_json(request, json("{'result':42}"), NULL),
                         SEEPIENT_OK);
        server_release(web);
        assert_int_equal(scene_finish(s), SEEPIENT_OK);
        assert_string_equal(scene_output(s), json("{'total':42}"));
        seepient_event_free(request);
    }
    assert_string_equal(scene_audit_states(s), "t:dispatched t:succeeded t:dispatched t:succeeded");
}

SCENE(an_async_webhook_that_is_refused_or_aborted_takes_no_answer)
{
    seepient_event *request =
        start_async(s, (server_reply){.status = 401, .send.stall = SERVER_HOLD_FIRST});
    model_says(s->model, "Done.");
    server_release(web);
    assert_int_equal(scene_finish(s), SEEPIENT_OK);
    assert_contains(scene_output(s), "HTTP status 401");
    assert_int_equal(seepient_event_answer(request, "late"), SEEPIENT_STALE);
    seepient_event_free(request);

    for (int is_held = 0; is_held < 2; is_held++) {
        request =
            start_async(s, (server_reply){.close = true,
                                          .send.stall = is_held ? SERVER_HOLD_FIRST : SERVER_FLOW});
        if (!is_held)
            server_wait(web, SERVER_CLOSED, 1);
        seepient_run_abort(s->run);
        assert_int_equal(scene_finish(s), SEEPIENT_ABORTED);
        assert_int_equal(seepient_event_answer(request, "late"), SEEPIENT_STALE);
        seepient_event_free(request);
    }
    assert_string_equal(
        scene_audit_states(s),
        "t:dispatched t:failed t:dispatched t:indeterminate t:dispatched t:indeterminate");
}

static void keep_request(seepient_event *request, void *kept)
{
    *(seepient_event **)kept = seepient_event_retain(request);
}

SCENE(an_async_webhook_has_a_deadline)
{
    seepient_event *request = NULL;
    allow_all(s);
    declare(s, "webhook", "/", ",'async':true,'timeout':1500", "");
    assert_false(scene_call(s, "t", "{}"));
    assert_contains(scene_output(s), "Nothing was sent");
    assert_int_equal(requests(), 0);

    seepient_options_on(s->options, SEEPIENT_REQUEST_WEBHOOK, keep_request, &request, NULL);
    server_replies(web, .status = 202);
    assert_false(scene_call(s, "t", "{}"));
    assert_contains(scene_output(s), "within 1500 ms");
    assert_contains(scene_audit_states(s), "t:indeterminate");
    assert_int_equal(seepient_event_answer(request, "late"), SEEPIENT_STALE);
    seepient_event_free(request);
}

static int start_web(void **state)
{
    (void)state;
    web = server_start();
    return 0;
}

static int stop_web(void **state)
{
    (void)state;
    server_stop(web);
    return 0;
}

#define WEB_TEST(name) cmocka_unit_test_setup_teardown(name, start_web, stop_web)

int main(void)
{
    const struct CMUnitTest tests[] = {
        WEB_TEST(a_lookup_needs_no_consent_and_is_mapped),
        WEB_TEST(other_methods_need_consent),
        WEB_TEST(secrets_reach_only_the_server_each_escaped_for_its_place),
        WEB_TEST(a_secret_is_from_the_options_or_the_tools_own_store_or_the_environment),
        WEB_TEST(permissions_fail_closed_and_no_grant_or_approval_lifts_them),
        WEB_TEST(require_approval_asks_even_when_autonomous),
        WEB_TEST(redirects_are_followed_unless_the_tool_says_not_to),
        WEB_TEST(a_failed_call_says_if_a_retry_may_help_and_is_not_retried),
        WEB_TEST(a_webhook_is_signed_over_the_bytes_that_are_sent),
        WEB_TEST(an_async_webhook_is_answered_by_its_id_even_before_its_receipt),
        WEB_TEST(an_async_webhook_that_is_refused_or_aborted_takes_no_answer),
        WEB_TEST(an_async_webhook_has_a_deadline),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
