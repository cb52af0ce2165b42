/* The JSON wrapper closes each of cJSON's gaps. */
#include "base/json_write.h"
#include "base/utf8.h"
#include "support/test.h"

static const char *written(sp_buf *out)
{
    const char *text = format("%s", sp_buf_string(out));
    sp_buf_free(out);
    return text;
}

/* The document as it is written back, or the error's message. */
static const char *reread(sp_error *(*parse)(sp_text, sp_json **), sp_text text)
{
    sp_json *value;
    sp_buf out = {0};
    sp_error *error = parse(text, &value);
    if (error)
        sp_buf_add(&out, error->message);
    else
        sp_put_json(&out, NULL, value);
    sp_error_free(error);
    sp_json_free(value);
    return written(&out);
}

static const char *strictly(const char *text)
{
    return reread(sp_json_parse, sp_text_of(text));
}

static const char *leniently(const char *text)
{
    return reread(sp_json_parse_lenient, sp_text_of(text));
}

static const char *nested(int depth)
{
    char *text = (char *)format("%*s", 2 * depth, "");
    memset(text, '[', depth);
    memset(text + depth, ']', depth);
    return text;
}

TEST(numbers_keep_every_digit)
{
    const char *text = json("{'1':[9007199254740993,5000000000000001,'2\\'3',-1.50e+3,true,0.1]}");
    assert_string_equal(strictly(text), text);
}

TEST(integers_are_written_whole)
{
    const int64_t values[] = {0, -1, 10, INT64_MAX, INT64_MIN};
    sp_buf out = {0};
    for (size_t i = 0; i < SP_COUNT(values); i++)
        sp_put_integer(&out, NULL, values[i]);
    assert_string_equal(written(&out), "0,-1,10,9223372036854775807,-9223372036854775808");
}

TEST(integers_are_exact_or_refused)
{
    sp_json *list;
    int64_t integer;
    assert_null(sp_json_parse(
        sp_text_of("[-9223372036854775808,1e3,9223372036854775808,1.5,1e300]"), &list));
    assert_true(sp_json_to_integer(sp_json_pointer(list, "/0"), &integer) && integer == INT64_MIN);
    assert_true(sp_json_to_integer(sp_json_pointer(list, "/1"), &integer) && integer == 1000);
    for (int i = 2; i < 6; i++)
        assert_false(sp_json_to_integer(sp_json_pointer(list, format("/%d", i)), &integer));
    sp_json_free(list);
}

TEST(what_cjson_lets_through_is_refused)
{
    static const char *const cases[][2] = {
        {"'a\\u0000b'", "\\u0000"},
        {"'\\uZZZZ'", "four hexadecimal"},
        {"'\\ud83d'", "surrogate"},
        {"'\\ude80\\ud83d'", "surrogate"},
        {"'\xff'", "not UTF-8"},
        {"'\xc0\xaf'", "not UTF-8"},
        {"'a\nb'", "control"},
        {"[01]", "number"},
        {"[1.]", "number"},
        {"[-.5]", "number"},
        {"{} x", "text follows"},
        {"{'a':1,'b':{'c':1,'c':2}}", "twice"},
        {"", "empty"},
        {"{'a':1,}", "no comma after a last item"},
        {"{\n// why\n'a':1}", "no comment"},
        {"\xff\xfe{", "not UTF-8"},
        {"{\n'é':\n 'é' 1}", "line 3, column 6"},
        {"{'a':[1,{}],\n}\n", "line 2, column 1"},
        {"{'a':{b:1}}", "line 1, column 7"},
        {"[{},x]", "line 1, column 5"},
    };
    for (size_t i = 0; i < SP_COUNT(cases); i++)
        assert_contains(strictly(json(cases[i][0], 0)), cases[i][1]);
    assert_contains(reread(sp_json_parse, (sp_text){"{}\0{}", 5}), "not UTF-8 text");
}

TEST(equal_keys_are_found_in_a_large_object)
{
    sp_buf members = {0};
    for (int i = 0; i < 50000; i++)
        sp_buf_format(&members, "\"%d\":0,", i);
    const char *text = written(&members);
    assert_lacks(strictly(format("{%s\"x\":0}", text)), "twice");
    assert_contains(strictly(format("{%s\"777\":0}", text)), "\"777\" appears twice");
}

TEST(nesting_is_capped_in_both_modes)
{
    assert_string_equal(strictly(nested(64)), nested(64));
    assert_contains(strictly(nested(65)), "64 deep");
    assert_contains(leniently(nested(65)), "64 deep");
    assert_contains(leniently(nested(100000)), "64 deep");
    assert_string_equal(leniently(json("'%s'", nested(65))), json("'%s'", nested(65)));
}

TEST(a_servers_broken_text_is_repaired)
{
    assert_string_equal(leniently(json("'a\\u0000b\\ud83dc\xff\\ud83d\\ude80\\\\u0000'")),
                        json("'a" SP_UTF8_REPLACEMENT "b" SP_UTF8_REPLACEMENT
                             "c" SP_UTF8_REPLACEMENT "🚀\\\\u0000'"));
}

TEST(keys_and_pointers_match_exactly)
{
    sp_json *root;
    assert_null(sp_json_parse(sp_text_of(json("{'PATH':1,'a/b':{'~':['x','y']},'':2}")), &root));
    assert_null(sp_json_get(root, "path"));
    assert_string_equal(sp_json_string(sp_json_pointer(root, "/a~1b/~0/1")), "y");
    assert_ptr_equal(sp_json_pointer(root, ""), root);
    assert_non_null(sp_json_pointer(root, "/"));
    assert_null(sp_json_pointer(root, "/a~1b/~0/01"));
    assert_null(sp_json_pointer(root, "/a~2b"));
    assert_null(sp_json_pointer(root, "PATH"));
    sp_json_free(root);
}

TEST(any_bytes_are_written_as_json_that_reads_back_repaired)
{
    static const char *const pieces[] = {"a",
                                         "\"",
                                         "\\",
                                         "\n",
                                         "\x01",
                                         "\x1f",
                                         "é",
                                         "🚀",
                                         "\xf0\x9f",
                                         "\x80",
                                         "\\u",
                                         "{",
                                         "a plain run of text"};
    unsigned seed = 1;
    for (int round = 0; round < 300; round++) {
        sp_buf text = {0};
        sp_buf out = {0};
        sp_json *value;
        for (int left = rand_r(&seed) % 900; left; left--)
            sp_buf_add(&text, pieces[rand_r(&seed) % SP_COUNT(pieces)]);
        sp_put_text(&out, NULL, sp_buf_text(&text));
        sp_utf8_repair(&text);
        assert_null(sp_json_parse(sp_buf_text(&out), &value));
        assert_string_equal(sp_json_string(value), sp_buf_string(&text));
        sp_json_free(value);
        sp_buf_free(&text);
        sp_buf_free(&out);
    }
}

TEST(a_repeated_key_is_found_by_its_line_and_column)
{
    assert_contains(strictly(json("{'a:':[{'c':1}],'b':{'c':':',\n 'é':2,'c':2}}")),
                    "line 2, column 8: the key \"c\" appears twice");
}

TEST(a_servers_malformed_numbers_are_passed_on_as_json)
{
    sp_text text = sp_text_of("[11.,-.5,007,1.e2,09007199254740993]");
    sp_json *value;
    sp_buf out = {0};
    assert_null(sp_json_parse_lenient(text, &value));
    assert_null(sp_json_keep_numbers(value, text));
    sp_put_json(&out, NULL, value);
    assert_string_equal(written(&out), "[11,-0.5,7,1e2,9007199254740993]");
    sp_json_free(value);
}

TEST(a_limit_on_size_also_bounds_the_number_of_values)
{
    sp_json *value;
    assert_null(sp_json_parse_up_to(sp_text_of(json("[ [ ],{'a,':',[,'} ]")), 64, &value));
    sp_json_free(value);
    sp_error *error = sp_json_parse_up_to(sp_text_of("[0,0,0,0]"), 64, &value);
    assert_non_null(error);
    assert_int_equal(error->status, SEEPIENT_LIMIT_EXCEEDED);
    assert_contains(error->message, "more than 4 values");
    sp_error_free(error);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_keep_every_digit),
        cmocka_unit_test(integers_are_written_whole),
        cmocka_unit_test(integers_are_exact_or_refused),
        cmocka_unit_test(what_cjson_lets_through_is_refused),
        cmocka_unit_test(equal_keys_are_found_in_a_large_object),
        cmocka_unit_test(nesting_is_capped_in_both_modes),
        cmocka_unit_test(a_servers_broken_text_is_repaired),
        cmocka_unit_test(keys_and_pointers_match_exactly),
        cmocka_unit_test(any_bytes_are_written_as_json_that_reads_back_repaired),
        cmocka_unit_test(a_repeated_key_is_found_by_its_line_and_column),
        cmocka_unit_test(a_servers_malformed_numbers_are_passed_on_as_json),
        cmocka_unit_test(a_limit_on_size_also_bounds_the_number_of_values),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
