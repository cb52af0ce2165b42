/* Streamable HTTP against a scripted server, of a revision with sessions. */
#include "api/mcp_rig.h"

#include <stdatomic.h>

static test_server *server;
static atomic_int sessions, calls;
static server_reply first_call; /* if it has a status */

static server_reply result(const server_request *request, const char *headers, const char *value)
{
    return (server_reply){.headers = headers,
                          .body = format("{\"jsonrpc\":\"2.0\",\"id\":%s,\"result\":%s}",
                                         json_at(request->body, "id"), value)};
}

static server_reply serve(const server_request *request, void *token)
{
    const char *given = server_header(request, "Authorization");
    if (!given || strcmp(given, token) != 0)
        return (server_reply){401, "WWW-Authenticate: Bearer error=\"invalid_token\""};
    if (strstr(request->body, "\"initialize\""))
        return result(request, format("Mcp-Session-Id: s%d", ++sessions),
                      json("{'protocolVersion':'2025-06-18','capabilities':{'tools':{}}}"));
    if (!server_header(request, "Mcp-Session-Id"))
        return (server_reply){400, .body = "No session"};
    if (strstr(request->body, "tools/list"))
        return result(request, NULL, json("{'tools':[{'name':'t'}]}"));
    if (!strstr(request->body, "tools/call"))
        return (server_reply){request->length ? 202 : 405};
    if (!calls++ && first_call.status)
        return first_call;
    return result(
        request, NULL,
        json("{'content':[{'type':'text','text':'%s %s %s'},{'type':'image','mimeType':"
             "'image/png','data':'AAAA'}],'structuredContent':{'n':12345678901234567890}}",
             given, server_header(request, "Mcp-Session-Id"),
             server_header(request, "MCP-Protocol-Version")));
}

static void use_server(scene *s, server_reply first)
{
    server = server_start_tls();
    sessions = calls = 0;
    first_call = first;
    server_handle(server, serve, "Bearer stored-token");
    assert_int_equal(seepient_credential_set(s->options, "T", "stored-token", NULL), SEEPIENT_OK);
    scene_set(s,
              "{'tools':[],'network':{'caFile':'%s'},'mcpServers':{'h':{'url':'%s/mcp','risk':"
              "'safe','headers':{'Authorization':'Bearer ${secrets.T}'}}}}",
              server_ca_file(server), server_url(server));
}

static int stop_server(__attribute__((unused)) void **state)
{
    server_stop(server);
    return 0;
}

SCENE(the_token_comes_from_the_store_for_each_run)
{
    use_server(s, (server_reply){0});
    assert_string_equal(output_of(s, "h__t", "{}"),
                        "Bearer [redacted] s1 2025-06-18\n[3 bytes of image/png cannot be shown.]\n"
                        "{\"n\":12345678901234567890}");
    seepient_credential_set(s->options, "T", "another-token", NULL);
    assert_contains(json_at(listing(s), "0.error"), "HTTP 401 (Bearer error=\"invalid_token\")");
}

SCENE(a_call_that_an_ended_session_turned_away_is_sent_in_a_new_one)
{
    use_server(s, (server_reply){404});
    assert_contains(output_of(s, "h__t", "{}"), " s2 ");
    assert_int_equal(calls, 2);
}

static void assert_sent_once(scene *s, const char *cause, const char *state)
{
    assert_contains(failure_of(s, "h__t", "{}"), cause);
    assert_int_equal(calls, 1);
    assert_string_equal(scene_audit_states(s), format("h__t:dispatched h__t:%s", state));
    assert_contains(output_of(s, "h__t", "{}"), " s1 ");
}

SCENE(a_call_whose_connection_is_cut_is_not_sent_again)
{
    use_server(s, (server_reply){200, .send.stall = SERVER_CUT_FIRST});
    assert_sent_once(s, "may have taken effect", "indeterminate");
}

SCENE(nor_is_one_whose_stream_ends_with_no_answer)
{
    use_server(s, (server_reply){200, "Content-Type: text/event-stream", "data: hello\n\n"});
    assert_sent_once(s, "no MCP answer", "indeterminate");
}

SCENE(nor_one_that_a_gateway_gave_up_on)
{
    use_server(s, (server_reply){504, .body = "Too slow"});
    assert_sent_once(s, "HTTP 504: Too slow", "indeterminate");
}

SCENE(a_redirect_is_not_followed)
{
    use_server(s, (server_reply){307, format("Location: %s", server_dead_url())});
    assert_sent_once(s, "redirects", "failed");
}

SCENE(a_question_can_be_declined)
{
    const char *question = json("data: {'jsonrpc':'2.0','id':'q','method':'elicitation/create',"
                                "'params':{'message':'Sure?\\u001b[2J'}}\n\n");
    use_server(s,
               (server_reply){200, "Content-Type: text/event-stream", format("%s: more", question),
                              .send = {.stall = SERVER_HOLD, .stall_at = strlen(question)}});
    scene_set(s, "{'elicitation':true}");
    model_calls(s->model, "h__t", NULL);
    scene_start(s);
    seepient_event *request = scene_next(s, SEEPIENT_REQUEST_ELICITATION);
    size_t so_far = server_count(server, SERVER_REQUESTS);
    assert_lacks(seepient_event_text(request), "\033");
    assert_string_equal(json_at(seepient_event_json(request), "server"), "h");
    seepient_event_deny(request, NULL);
    seepient_event_free(request);
    server_wait(server, SERVER_REQUESTS, so_far + 1);
    while (!server_request_at(server, (int)so_far)->length)
        server_wait(server, SERVER_REQUESTS, ++so_far + 1);
    assert_contains(server_request_at(server, (int)so_far)->body,
                    json("'id':'q','result':{'action':'decline'}"));
    seepient_run_abort(s->run);
    assert_int_equal(scene_finish(s), SEEPIENT_ABORTED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(the_token_comes_from_the_store_for_each_run, stop_server),
        cmocka_unit_test_teardown(a_call_that_an_ended_session_turned_away_is_sent_in_a_new_one,
                                  stop_server),
        cmocka_unit_test_teardown(a_call_whose_connection_is_cut_is_not_sent_again, stop_server),
        cmocka_unit_test_teardown(nor_is_one_whose_stream_ends_with_no_answer, stop_server),
        cmocka_unit_test_teardown(nor_one_that_a_gateway_gave_up_on, stop_server),
        cmocka_unit_test_teardown(a_redirect_is_not_followed, stop_server),
        cmocka_unit_test_teardown(a_question_can_be_declined, stop_server),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
