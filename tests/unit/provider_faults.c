#include "providers/fault.h"

#include "providers/options.h"
#include "support/test.h"

/* `body` has ' for ". Gives the message. */
static const char *expect(int status, const char *body, sp_fault_kind kind, int64_t wait_ms)
{
    char *text = (char *)format("%s", body);
    for (char *at = text; (at = strchr(at, '\''));)
        *at = '"';
    sp_error *error = sp_fault_from_http(status, sp_text_of(text));
    sp_fault fault = sp_fault_of(error);
    if (fault.kind != kind)
        fail_msg("%s has the details %s", body, error->details);
    assert_int_equal(fault.http_status, status);
    assert_int_equal(fault.wait_ms, wait_ms);
    assert_int_equal(error->retryable, kind >= SP_FAULT_RATE_LIMIT);
    assert_int_equal(error->status, kind == SP_FAULT_CONTEXT ? SEEPIENT_CONTEXT_OVERFLOW
                                                             : SEEPIENT_PROVIDER_ERROR);
    const char *message = format("%s", error->message);
    sp_error_free(error);
    return message;
}

TEST(the_servers_words_are_found_wherever_they_sit)
{
    const char *bodies[] = {"{'error':{'message':'No way'}}",
                            "{'error':'No way'}",
                            "{'detail':'No way'}",
                            "{'message':'No way.'}",
                            "[{'error':{'message':'No way'}}]",
                            "No way\n",
                            "<html><title>No way</title><p>More</html>"};
    for (size_t i = 0; i < SP_COUNT(bodies); i++)
        assert_string_equal(expect(401, bodies[i], SP_FAULT_AUTH, 0),
                            "The provider answered HTTP 401: No way. Check the account's API key, "
                            "and that it may use this model.");
    assert_contains(expect(422, "{'detail':[{'msg':'Extra'}]}", SP_FAULT_REQUEST, 0), "Extra");
    assert_contains(expect(502, "", SP_FAULT_SERVER, 0), "HTTP 502. Try");
}

TEST(a_bad_key_is_known_even_as_a_400)
{
    expect(400, "{'error':{'message':'API key not valid.'}}", SP_FAULT_AUTH, 0);
    expect(400, "{'code':'invalid','error':'Incorrect API key provided'}", SP_FAULT_AUTH, 0);
}

TEST(spent_credit_is_not_a_rate_limit)
{
    expect(429, "{'error':{'code':'insufficient_quota','message':'x'}}", SP_FAULT_QUOTA, 0);
    expect(400, "{'error':{'message':'Your credit balance is too low'}}", SP_FAULT_QUOTA, 0);
    expect(402, "", SP_FAULT_QUOTA, 0);
    expect(429, "{'error':{'details':[{'violations':[{'quotaId':'RequestsPerDayPerProject'}]}]}}",
           SP_FAULT_QUOTA, 0);
    expect(429, "{'error':{'message':'You exceeded your current quota'}}", SP_FAULT_RATE_LIMIT, 0);
}

TEST(a_wait_in_the_body_is_read)
{
    expect(429, "{'error':{'details':[{},{'retryDelay':'48s'}]}}", SP_FAULT_RATE_LIMIT, 48000);
    expect(429, "Please try again in 1m2.5s.", SP_FAULT_RATE_LIMIT, 62500);
    expect(429, "Please try again in 20ms.", SP_FAULT_RATE_LIMIT, 20);
    expect(429, "Retry after 6 seconds.", SP_FAULT_RATE_LIMIT, 6000);
    expect(429, "Try again in a while.", SP_FAULT_RATE_LIMIT, 0);
    expect(429, format("retry in 1%0400d.%0400ds", 0, 1), SP_FAULT_RATE_LIMIT, 1000000000000);
}

TEST(context_overflow_has_its_own_code_in_each_vendors_words)
{
    const char *words[] = {"prompt is too long: 9 tokens > 8 maximum",
                           "The maximum context length is 8 tokens",
                           "The input token count (9) exceeds the maximum number of tokens allowed",
                           "The maximum prompt length is 8 but the request contains 9 tokens",
                           "request (9 tokens) exceeds the available context size (8 tokens)",
                           "Please reduce the length of the messages or completion."};
    for (size_t i = 0; i < SP_COUNT(words); i++)
        expect(400, format("{'error':{'message':'%s'}}", words[i]), SP_FAULT_CONTEXT, 0);
    expect(400, "{'error':{'message':'x','failed_generation':'context window'}}", SP_FAULT_REQUEST,
           0);
}

TEST(a_status_decides_unless_the_words_say_that_it_will_last)
{
    expect(301, "", SP_FAULT_PROTOCOL, 0);
    expect(404, "", SP_FAULT_NOT_FOUND, 0);
    expect(408, "", SP_FAULT_TIMEOUT, 0);
    expect(500, "", SP_FAULT_SERVER, 0);
    expect(529, "", SP_FAULT_OVERLOADED, 0);
    expect(500, "{'error':{'message':'tools param requires --jinja flag'}}", SP_FAULT_REQUEST, 0);
}

TEST(a_message_is_safe_to_show_and_is_cut_between_words)
{
    assert_lacks(expect(400, "a\033[2Jb", SP_FAULT_REQUEST, 0), "\033");
    assert_lacks(expect(400, format("%01960d sk-%0100d", 0, 0), SP_FAULT_REQUEST, 0), "sk-");
}

TEST(each_secret_in_a_header_is_removed_from_what_a_server_quotes)
{
    sp_json *headers;
    sp_redactor redactor = {0};
    sp_buf text = {0};
    assert_null(sp_json_parse(sp_text_of(json("{'X-Key':'pasted-key-1 ','X-Title':'harmless-1',"
                                              "'Cookie':'a=secret-1; b=secret-2',"
                                              "'Authorization':'Negotiate secret-3'}")),
                              &headers));
    assert_null(sp_headers_redact(headers, &redactor));
    sp_buf_add(&text, "pasted-key-1,harmless-1,a=secret-1,b=secret-2,Negotiate,secret-3");
    sp_redact(&redactor, &text);
    const char *clean = format("%s", text.data);
    sp_buf_free(&text);
    sp_redactor_free(&redactor);
    sp_json_free(headers);
    assert_string_equal(clean, "[redacted],harmless-1,[redacted],[redacted],Negotiate,[redacted]");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_servers_words_are_found_wherever_they_sit),
        cmocka_unit_test(a_bad_key_is_known_even_as_a_400),
        cmocka_unit_test(spent_credit_is_not_a_rate_limit),
        cmocka_unit_test(a_wait_in_the_body_is_read),
        cmocka_unit_test(context_overflow_has_its_own_code_in_each_vendors_words),
        cmocka_unit_test(a_status_decides_unless_the_words_say_that_it_will_last),
        cmocka_unit_test(a_message_is_safe_to_show_and_is_cut_between_words),
        cmocka_unit_test(each_secret_in_a_header_is_removed_from_what_a_server_quotes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
