/* Parsing by kept forms must give exactly what parsing afresh does. */
#include "base/json_forms.h"
#include "base/json_write.h"
#include "support/test.h"

/* The value as JSON, or the error's message. Frees the error. */
static sp_buf outcome(sp_error *error, sp_json *value, sp_text text)
{
    sp_buf said = {0};
    if (error) {
        sp_buf_add(&said, error->message);
    } else {
        assert_null(sp_json_keep_numbers(value, text));
        sp_put_json(&said, NULL, value);
        SP_JSON_EACH (item, value)
            sp_put_number(&said, NULL, sp_json_number(item));
    }
    sp_error_free(error);
    return said;
}

/* Returns the tree, for its address alone, or NULL if the text is no JSON. */
static const void *check(sp_json_forms *forms, sp_text text)
{
    sp_json *fresh, *reused;
    sp_error *error = sp_json_parse_lenient(text, &fresh);
    sp_buf expected = outcome(error, fresh, text);
    error = sp_json_forms_parse(forms, text, &reused);
    sp_buf actual = outcome(error, reused, text);
    assert_string_equal(actual.data, expected.data);
    const void *tree = reused;
    sp_json_forms_give_back(forms, reused);
    sp_json_free(fresh);
    sp_buf_free(&expected);
    sp_buf_free(&actual);
    return tree;
}

#define CHECK(text) check(forms, sp_text_of(json(text)))

TEST(a_tree_is_reused_for_other_values_and_not_for_other_keys)
{
    sp_json_forms *forms = sp_json_forms_new();
    const void *tree = CHECK("{'a':['x',1],'b' : null}");
    assert_ptr_equal(CHECK("{'a':[2.5,'\\u00e9\\n'],'b' : null}"), tree);
    assert_ptr_not_equal(CHECK("{'a':['x',1],'c' : null}"), tree);
    assert_ptr_equal(CHECK("{'a':['\\\\n',9007199254740993],'b' : null}"), tree);
    assert_ptr_equal(CHECK("{'a':['\\n',9007199254740992],'b' : null}"), tree);
    assert_null(CHECK("{'a':['x',1e],'b' : null}"));
    assert_null(CHECK("{'a':[\xff,1],'b' : null}"));
    assert_non_null(CHECK("'x'"));
    assert_null(CHECK("'xx"));
    assert_null(CHECK(" "));
    sp_json_forms_free(forms);
}

TEST(random_documents_read_the_same_either_way)
{
    static const char *const outlines[] = {"{\"a\":?,\"b\":{\"a\":[?,true,?]}}",
                                           "[?, ?]",
                                           "?",
                                           "{? :?}",
                                           "[?,[?],{\"\":?}] ",
                                           "[???]"};
    static const char *const values[] = {
        "0",       "-1.5e3",  "1.",       "-",       "12",         "null",        "\"\"",
        "\"a\"",   "\"a\\\"", "\"\\\\\"", "\"\\n\"", "\"\\\\n\"",  "\"\\ud83d\"", "\"\xc3\"",
        "\"\\u\"", "\"\\q\"", "\"12\"",   "\xff",    "\"\xff\":1", "\"",          ","};
    sp_json_forms *forms = sp_json_forms_new();
    unsigned seed = 1;
    int valid = 0;
    for (int round = 0; round < 30000; round++) {
        sp_buf text = {0};
        for (const char *at = outlines[rand_r(&seed) % SP_COUNT(outlines)]; *at; at++)
            if (*at == '?')
                sp_buf_add(&text, values[rand_r(&seed) % SP_COUNT(values)]);
            else
                sp_buf_add_char(&text, *at);
        valid += check(forms, sp_buf_text(&text)) != NULL;
        sp_buf_free(&text);
    }
    assert_in_range(valid, 3000, 27000);
    sp_json_forms_free(forms);
}

TEST(long_documents_and_those_of_many_values_are_parsed_too)
{
    sp_json_forms *forms = sp_json_forms_new();
    sp_buf text = {0};
    sp_buf_add(&text, "[0]");
    for (int count = 1; count < 600; count++) {
        sp_buf_truncate(&text, text.length - 1);
        sp_buf_format(&text, count < 50 ? ",%d]" : ",null]", count);
        assert_non_null(check(forms, sp_buf_text(&text)));
    }
    sp_buf_free(&text);
    sp_json_forms_free(forms);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_tree_is_reused_for_other_values_and_not_for_other_keys),
        cmocka_unit_test(random_documents_read_the_same_either_way),
        cmocka_unit_test(long_documents_and_those_of_many_values_are_parsed_too),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
