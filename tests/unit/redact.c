#include "base/redact.h"

#include "base/encoding.h"
#include "support/test.h"

/* Its base64 has both + and / at every alignment. */
#define SECRET "sk-???~~~live/Zx9 q+7"

static const char *redacted(const char *text, const char *secret, const char *other)
{
    sp_redactor redactor = {0};
    sp_buf buf = {0};
    assert_null(sp_redactor_add(&redactor, secret, 0));
    assert_null(sp_redactor_add(&redactor, other, 0));
    sp_buf_add(&buf, text);
    sp_redact(&redactor, &buf);
    const char *result = format("%s", sp_buf_string(&buf));
    sp_buf_free(&buf);
    sp_redactor_free(&redactor);
    return result;
}

static const char *redacted_in_pieces(const char *text, const char *secret, size_t size)
{
    sp_redactor redactor = {0};
    sp_redaction state = {0};
    sp_buf out = {0};
    assert_null(sp_redactor_add(&redactor, secret, 0));
    for (size_t at = 0, length = strlen(text); at < length; at += size)
        sp_redact_piece(&redactor, &state, (sp_text){text + at, SP_MIN(size, length - at)},
                        at + size >= length, &out);
    const char *result = format("%s", sp_buf_string(&out));
    sp_buf_free(&out);
    sp_redactor_free(&redactor);
    return result;
}

static void assert_removed(const char *secret, const char *spelling)
{
    for (size_t size = 1; size < 12; size++)
        assert_string_equal(redacted_in_pieces(format("<%s>", spelling), secret, size),
                            "<" SP_REDACTED ">");
    assert_string_equal(redacted(format("<%s>", spelling), secret, NULL), "<" SP_REDACTED ">");
    assert_string_equal(redacted(spelling, secret, NULL), SP_REDACTED);
}

static char *base64(const char *text)
{
    sp_buf buf = {0};
    sp_base64_encode(&buf, sp_text_of(text));
    char *result = (char *)format("%s", buf.data);
    sp_buf_free(&buf);
    return result;
}

TEST(a_secret_is_removed_raw_and_in_hex)
{
    assert_removed(SECRET, SECRET);
    assert_removed("key-zz", "6b65792d7a7a");
    assert_removed("key-zz", "6B65792D7A7A");
    assert_removed("from-a-file\r\n", "from-a-file");
    assert_removed("x", "x");
}

TEST(a_secret_is_removed_from_base64_at_every_alignment)
{
    for (int shift = 0; shift < 3; shift++) {
        char *text = base64(format("%.*s%s", shift, "u:", SECRET));
        /* What is left is the prefix, a shared digit at either end, and the padding. */
        size_t most = strlen(SP_REDACTED) + 6;
        assert_in_range(strlen(redacted(text, SECRET, NULL)), 1, most);
        assert_true(strchr(text, '+') && strchr(text, '/'));
        for (char *c = text; (c = strpbrk(c, "+/"));)
            *c = *c == '+' ? '-' : '_';
        assert_in_range(strlen(redacted(text, SECRET, NULL)), 1, most);
    }
}

TEST(a_secret_is_removed_from_wrapped_base64)
{
    const char *text = base64(SECRET);
    assert_string_equal(redacted(format("%.10s\r\n%s", text, text + 10), SECRET, NULL),
                        SP_REDACTED "\r\n" SP_REDACTED);
}

TEST(a_secret_is_removed_however_it_is_percent_encoded)
{
    assert_removed("a/b c+d~\xc3\xa9", "a%2Fb%20c%2Bd~%C3%A9");
    assert_removed("a/b c+d~\xc3\xa9", "a%2fb+c%2bd%7e%c3%a9");
    assert_removed("a/b c+d~\xc3\xa9", "%61/b%20c+d~%C3%a9");
    assert_removed("100%41", "100%2541");
}

TEST(a_secret_is_removed_however_json_escapes_it)
{
    assert_removed("a/b\"c\\d\ne", "a/b\\\"c\\\\d\\ne");
    assert_removed("a/b\"c\\d\ne", "a\\/b\\u0022c\\u005Cd\\u000ae");
    assert_removed("\xc3\xa9\xe2\x82\xac\xf0\x9f\x94\x91", "\\u00e9\\u20ac\\ud83d\\udd11");
    assert_removed("in/json\"twice", "in\\\\\\/json\\\\\\\"twice");
    assert_removed("url/in json", "url\\/in%20json");
}

TEST(overlapping_secrets_leave_nothing_of_either)
{
    assert_string_equal(redacted("<abcdefghij>", "abcdef", "defghij"), "<" SP_REDACTED ">");
    assert_string_equal(redacted("<abcdefghij>", "cdef", "abcdefghij"), "<" SP_REDACTED ">");
    assert_string_equal(redacted("<abababab>", "ababab", NULL), "<" SP_REDACTED ">");
    assert_string_equal(redacted("<ab%2Fcd%2Fef>", "ab/cd", "d%2Fef"), "<" SP_REDACTED ">");
}

TEST(other_text_is_left_exactly_as_it_was)
{
    const char *texts[] = {"", "%", "%4", "\\", "\\u12", "\\ud83d\\u", "\r\n", "sk-~~~ %41 \\n\n"};
    for (size_t i = 0; i < SP_COUNT(texts); i++) {
        assert_string_equal(redacted(texts[i], SECRET, NULL), texts[i]);
        assert_string_equal(redacted(format(SECRET "%s", texts[i]), SECRET, NULL),
                            format(SP_REDACTED "%s", texts[i]));
    }
}

TEST(a_placeholder_is_no_secret)
{
    sp_redactor redactor = {0};
    assert_null(sp_redactor_add(&redactor, "none", 8));
    assert_null(sp_redactor_add(&redactor, "", 0));
    assert_null(redactor.forms);
}

TEST(a_hundred_secrets_are_found_in_ten_megabytes)
{
    sp_redactor redactor = {0};
    sp_buf text = {0};
    sp_buf expected = {0};
    const char *filler = format("%0*d\\n%%20\n", 100000, 0);
    for (unsigned i = 0; i < 100; i++) {
        const char *secret = format("sk-live-%.*s/%08x", (int)i % 7, "abcdefg", i * 2654435761U);
        assert_null(sp_redactor_add(&redactor, secret, 8));
        assert_null(sp_redactor_add(&redactor, secret, 8));
        sp_buf_add(&text, filler);
        sp_percent_encode(&text, sp_text_of(secret));
        sp_buf_format(&expected, "%s" SP_REDACTED, filler);
    }
    sp_redact(&redactor, &text);
    assert_true(sp_text_equal(sp_buf_text(&text), sp_buf_text(&expected)));
    sp_buf_free(&text);
    sp_buf_free(&expected);
    sp_redactor_free(&redactor);
}

TEST(an_error_loses_its_secrets_and_keeps_the_rest)
{
    sp_redactor redactor = {0};
    assert_null(sp_redactor_add(&redactor, "12345678", 8));
    assert_null(sp_redact_error(&redactor, NULL));

    sp_error *shared = sp_error_retryable(sp_error_new(SEEPIENT_IO_ERROR, "bad 12345678"), true);
    shared = sp_error_with_details(shared, json("{'key':'12345678'}"));
    sp_error *error = sp_redact_error(&redactor, sp_error_retain(shared));
    assert_string_equal(error->message, "bad " SP_REDACTED);
    assert_string_equal(error->details, json("{'key':'" SP_REDACTED "'}"));
    assert_true(error->status == SEEPIENT_IO_ERROR && error->retryable);
    assert_string_equal(shared->message, "bad 12345678");

    error = sp_redact_error(&redactor, sp_error_with_details(error, json("{'key':12345678}")));
    assert_null(error->details);
    sp_error_free(error);
    sp_error_free(shared);
    sp_redactor_free(&redactor);
}

TEST(a_whole_line_is_passed_on_at_once_unless_it_ends_in_much_of_a_secret)
{
    sp_redactor redactor = {0};
    sp_redaction redaction = {0};
    sp_buf out = {0};
    const char *steps[][2] = {
        {"100% of tests\n", "100% of tests\n"},
        {"k-???~~~live/Zx9 q+7 ", SP_REDACTED " "},
        {"and sk-???\n", "and "},
        {"no\n", "sk-???\nno\n"},
        {"", ""},
    };
    assert_null(sp_redactor_add(&redactor, SECRET, 0));
    for (size_t i = 0; i < SP_COUNT(steps); i++) {
        sp_redact_piece(&redactor, &redaction, sp_text_of(steps[i][0]), !*steps[i][0], &out);
        assert_string_equal(sp_buf_string(&out), steps[i][1]);
        sp_buf_free(&out);
    }
    sp_redactor_free(&redactor);
}

TEST(a_secret_that_is_wrapped_with_crlf_is_found_wherever_a_piece_ends)
{
    for (size_t size = 1; size < 20; size++)
        assert_string_equal(redacted_in_pieces("<wrapped-\r\nsecret>", "wrapped-secret", size),
                            "<" SP_REDACTED "\r\n" SP_REDACTED ">");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_secret_is_removed_raw_and_in_hex),
        cmocka_unit_test(a_secret_is_removed_from_base64_at_every_alignment),
        cmocka_unit_test(a_secret_is_removed_from_wrapped_base64),
        cmocka_unit_test(a_secret_is_removed_however_it_is_percent_encoded),
        cmocka_unit_test(a_secret_is_removed_however_json_escapes_it),
        cmocka_unit_test(overlapping_secrets_leave_nothing_of_either),
        cmocka_unit_test(other_text_is_left_exactly_as_it_was),
        cmocka_unit_test(a_whole_line_is_passed_on_at_once_unless_it_ends_in_much_of_a_secret),
        cmocka_unit_test(a_placeholder_is_no_secret),
        cmocka_unit_test(a_hundred_secrets_are_found_in_ten_megabytes),
        cmocka_unit_test(an_error_loses_its_secrets_and_keeps_the_rest),
        cmocka_unit_test(a_secret_that_is_wrapped_with_crlf_is_found_wherever_a_piece_ends),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
