/* Stored accounts, tokens and prices, as a host meets them. */
#include "asking.h"

static const char *key_sent(test_server *server, int request)
{
    const char *header = server_header(server_request_at(server, request), "Authorization");
    return header ? header : "(none)";
}

static seepient_options *options_in(const char *state_dir)
{
    return options_of(format("'stateDir':'%s'", state_dir));
}

TEST(a_stored_account_needs_no_options_and_an_agent_sees_its_key_mended)
{
    test_server *server = server_start();
    const char *home = temp_dir();
    seepient_options *options = options_in(home);
    seepient_agent *agent = agent_of(options_in(home));
    assert_at(chat(agent, "Hello"), "error.code", "unconfigured_purpose");

    const char *changes =
        json("{'providers':{'work':{'baseUrl':'%s','credential':{'kind':'seepient','id':'w'}}},"
             "'modelAssignments':{'text':{'standard':{'providerAccount':'work','model':'m'}}}}",
             model_url(server));
    assert_int_equal(seepient_providers_update(options, changes, NULL), SEEPIENT_OK);
    assert_at(chat(agent, "Hello"), "error.code", "CREDENTIAL_REQUIRED");

    assert_int_equal(seepient_credential_set(options, "w", "old-key-12345\n", NULL), SEEPIENT_OK);
    model_fails(server, 401, "Wrong key: old-key-12345");
    assert_contains(at(chat(agent, "Hello"), "error.message"), "Wrong key: [redacted]");

    assert_int_equal(seepient_credential_set(options, "w", "new-key-12345", NULL), SEEPIENT_OK);
    model_says(server, "Hi.");
    assert_at(chat(agent, "Hello"), "text", "Hi.");
    assert_string_equal(key_sent(server, 1), "Bearer new-key-12345");
    seepient_agent_free(agent);
    seepient_options_free(options);
    server_stop(server);
}

TEST(a_key_named_after_a_vendor_is_enough_and_goes_nowhere_else)
{
    test_server *server = server_start();
    const char *home = temp_dir();
    seepient_options *options = options_in(home);
    assert_int_equal(seepient_credential_set(options, "openai", "sk-stored", NULL), SEEPIENT_OK);
    seepient_value *route;
    assert_int_equal(seepient_model_resolve(options, &route, NULL), SEEPIENT_OK);
    char *text = seepient_value_to_json(route);
    assert_string_equal(text, json("{'account':'openai','provider':'openai','protocol':"
                                   "'openai-responses','baseUrl':'https://api.openai.com/v1',"
                                   "'model':'gpt-5.4'}"));
    seepient_string_free(text);
    seepient_value_free(route);

    with(options, format("'baseUrl':'%s','model':'gpt-5.4'", model_url(server)));
    assert_at(ask(with(seepient_options_copy(options), "'provider':'openai'")), "error.code",
              "CREDENTIAL_REQUIRED");
    model_says(server, "Hi.");
    assert_at(ask(options), "text", "Hi.");
    assert_string_equal(key_sent(server, 0), "(none)");
    server_stop(server);
}

typedef struct {
    const char *requests, *expiry;
    int issued;
} token_source;

static void issue_token(seepient_event *request, void *user)
{
    token_source *source = user;
    note_event(request, &source->requests);
    const char *token = format("token-number-%d", ++source->issued);
    if (source->expiry)
        seepient_event_answer_json(
            request, json("{'token':'%s','expiresInMs':%s}", token, source->expiry), NULL);
    else
        seepient_event_answer(request, format("%s\n", token));
}

static seepient_options *options_with_tokens(const test_server *server, token_source *source)
{
    seepient_options *options = options_of(
        format("'providers':{'studio':{'baseUrl':'%s','credential':{'kind':'host'}}},'model':'m'",
               model_url(server)));
    if (source)
        seepient_options_on(options, SEEPIENT_REQUEST_TOKEN, issue_token, source, NULL);
    return options;
}

TEST(a_token_is_kept_by_its_agent_until_it_expires)
{
    test_server *server = server_start();
    for (int i = 0; i < 5; i++)
        model_says(server, "Hi.");
    token_source source = {"[]", "0"};
    seepient_agent *agent = agent_of(options_with_tokens(server, &source));
    chat(agent, "One");
    source.expiry = "3600000";
    chat(agent, "Two");
    chat(agent, "Three");
    ask(options_with_tokens(server, &source));
    chat(agent, "Four");

    static const int tokens[] = {1, 2, 2, 3, 2};
    for (int i = 0; i < 5; i++)
        assert_string_equal(key_sent(server, i), format("Bearer token-number-%d", tokens[i]));
    assert_at(source.requests, "0", json("{'account':'studio','reason':'missing'}"));
    assert_at(source.requests, "1.reason", "expired");
    seepient_agent_free(agent);
    server_stop(server);
}

TEST(a_rejected_token_is_replaced_once)
{
    test_server *server = server_start();
    token_source source = {"[]"};
    seepient_agent *agent =
        agent_of(with(options_with_tokens(server, &source), "'retry':{'maxAttempts':1}"));
    model_fails(server, 401, "Expired");
    model_says(server, "Hi.");
    assert_at(chat(agent, "One"), "text", "Hi.");
    assert_at(source.requests, "1.reason", "rejected");
    assert_string_equal(key_sent(server, 1), "Bearer token-number-2");

    model_fails(server, 401, "No");
    model_fails(server, 401, "Not token-number-3 either");
    assert_contains(at(chat(agent, "Two"), "error.message"), "Not [redacted] either");
    assert_int_equal(source.issued, 3);
    seepient_agent_free(agent);
    server_stop(server);
}

TEST(without_a_usable_token_nothing_is_sent)
{
    test_server *server = server_start();
    assert_at(ask(options_with_tokens(server, NULL)), "error.code", "CREDENTIAL_REQUIRED");
    static const char *const answers[] = {"", "a\r\nX-Injected: 1"};
    for (size_t i = 0; i < COUNT(answers); i++) {
        seepient_options *options = options_with_tokens(server, NULL);
        seepient_options_on(options, SEEPIENT_REQUEST_TOKEN, answer_with, (void *)answers[i], NULL);
        assert_at(ask(options), "error.code", "CREDENTIAL_REQUIRED");
    }
    assert_int_equal(server_count(server, SERVER_CONNECTIONS), 0);
    server_stop(server);
}

TEST(the_cost_is_the_catalogues_or_else_not_known)
{
    test_server *server = server_start();
    const char *vendor = "'provider':'openai','apiKey':'k','model':'gpt-4o'";
    model_answers(server, .text = "Hi.", .prompt_tokens = 3000000, .cached_tokens = 2000000,
                  .completion_tokens = 100000);
    assert_at(ask(with(options_for(server), vendor)), "usage.cost", "6");

    model_says(server, "Hi.");
    assert_at(ask(options_for(server)), "usage.cost", "null");
    server_replies(server, .body = json("data: {'choices':[{'delta':{'content':'No usage.'}}]}\n\n"
                                        "data: [DONE]\n\n"));
    assert_at(ask(with(options_for(server), vendor)), "usage.cost", "null");
    server_stop(server);
}

TEST(a_cost_budget_needs_the_price_of_every_model_before_any_call)
{
    test_server *server = server_start();
    const char *result = ask(
        options_of(format("'providers':{'a':{'baseUrl':'%s'},'b':{'provider':'host'}}," A_THEN_B
                          ",'budget':{'cost':1},'models':{'first':{'cost':{'input':1,'output':1}}}",
                          model_url(server))));
    assert_at(result, "error.code", "INVALID_OPTION");
    assert_contains(at(result, "error.message"), "the price of second is not known");
    assert_int_equal(server_count(server, SERVER_CONNECTIONS), 0);
    server_stop(server);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_stored_account_needs_no_options_and_an_agent_sees_its_key_mended),
        cmocka_unit_test(a_key_named_after_a_vendor_is_enough_and_goes_nowhere_else),
        cmocka_unit_test(a_token_is_kept_by_its_agent_until_it_expires),
        cmocka_unit_test(a_rejected_token_is_replaced_once),
        cmocka_unit_test(without_a_usable_token_nothing_is_sent),
        cmocka_unit_test(the_cost_is_the_catalogues_or_else_not_known),
        cmocka_unit_test(a_cost_budget_needs_the_price_of_every_model_before_any_call),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
