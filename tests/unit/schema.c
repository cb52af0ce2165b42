#include "tools/schema.h"
#include "base/json_write.h"
#include "unit/tool_driver.h"

/* Schemas and values here are written with ' for ". */
static const sp_json *quoted(const char *text)
{
    char *copy = (char *)format("%s", text);
    for (char *quote = copy; (quote = strchr(quote, '\''));)
        *quote = '"';
    return parse(copy);
}

static const sp_schema *compile(const char *text)
{
    const sp_schema *schema;
    succeed(sp_schema_compile(&arena, quoted(text), &schema));
    return schema;
}

static const char *compile_fault(const char *text)
{
    const sp_schema *schema;
    return message_of(sp_schema_compile(&arena, quoted(text), &schema));
}

static const char *fault(const char *schema, const char *value)
{
    return message_of(sp_schema_validate(compile(schema), quoted(value)));
}

/* Rows of a schema, a value that it takes and one that it does not. */
static void check_rows(const char *const rows[][3], size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (fault(rows[i][0], rows[i][1]) || !fault(rows[i][0], rows[i][2]))
            fail_msg("%s should take %s and refuse %s", rows[i][0], rows[i][1], rows[i][2]);
}

static const char *filled(const char *schema, const char *value)
{
    sp_json *document = (sp_json *)quoted(value);
    succeed(sp_schema_fill_defaults(compile(schema), document));
    sp_buf text = {0};
    sp_put_canonical(&text, NULL, document);
    return sp_arena_adopt(&arena, &text).data;
}

/* Joins `count` items, in each of which the first @ is its number and any other the next one. */
static const char *series(const char *item, const char *separator, int count)
{
    sp_buf text = {0};
    for (int i = 0; i < count; i++) {
        sp_buf_add(&text, i ? separator : "");
        for (const char *c = item, *first = strchr(item, '@'); *c; c++) {
            if (*c == '@')
                sp_buf_format(&text, "%d", i + (c != first));
            else
                sp_buf_add_char(&text, *c);
        }
    }
    return sp_arena_adopt(&arena, &text).data;
}

TEST(numbers_are_compared_by_their_digits)
{
    static const char *const rows[][3] = {
        {"{'maximum':9223372036854775806}", "9223372036854775806", "9223372036854775807"},
        {"{'minimum':-9223372036854775807}", "-9223372036854775807", "-9223372036854775808"},
        {"{'const':18446744073709551615}", "1844674407370955161.5e1", "18446744073709551614"},
        {"{'uniqueItems':true}", "[9007199254740992,9007199254740993]", "[100,1e2]"},
        {"{'uniqueItems':true}", "[[0,1],[1,0],0,false,null,'',[],{}]", "[[0],1,[-0.0]]"},
        {"{'uniqueItems':true}", "[{'a':1,'b':2},{'a':2,'b':1}]",
         "[{'a':[1],'b':{'c':2,'d':3}},0,{'b':{'d':3.0,'c':2},'a':[1]}]"},
        {"{'type':'integer'}", "1.50e1", "9007199254740993.5"},
        {"{'multipleOf':2}", "9007199254740994", "9007199254740993"},
        {"{'multipleOf':0.01}", "19.99", "19.995"},
        {"{'exclusiveMinimum':0}", "1e-400", "-0.0"},
    };
    check_rows(rows, SP_COUNT(rows));
}

TEST(patterns_behave_as_in_ecmascript)
{
    static const char *const rows[][3] = {
        {"{'pattern':'^a$'}", "'a'", "'a\\n'"},
        {"{'pattern':'^.$'}", "'\\ud83d\\ude00'", "'\\r'"},
        {"{'pattern':'^\\\\d\\\\w$'}", "'1a'", "'\\u0661\\u00e9'"},
        {"{'pattern':'^\\\\s[\\\\s]$'}", "'\\u00a0\\ufeff'", "'\\u0085 '"},
        {"{'pattern':'^[^\\\\S\\\\n]$'}", "'\\u2003'", "'\\n'"},
        {"{'pattern':'^[^]$'}", "'\\n'", "''"},
        {"{'pattern':'^[\\\\w-.]+$'}", "'a-b.c'", "'a b'"},
        {"{'pattern':'^[[:a:]$'}", "'['", "'b'"},
        {"{'pattern':'^\\\\v$'}", "'\\u000b'", "'\\n'"},
        {"{'pattern':'^\\\\uD83D\\\\uDE00\\\\u{e9}$'}", "'\\ud83d\\ude00\\u00e9'", "'e'"},
        {"{'pattern':'^\\\\p{gc=Uppercase_Letter}\\\\p{Script=Greek}$'}", "'A\\u03b1'", "'aa'"},
    };
    check_rows(rows, SP_COUNT(rows));
}

TEST(older_dialects_and_annotations_work)
{
    static const char *const rows[][3] = {
        {"{'$schema':'http://json-schema.org/draft-07/schema#','$ref':'#/definitions/N',"
         "'definitions':{'N':{'type':'integer','format':'uint32','minimum':0.0,'x-a':1}}}",
         "1", "-1"},
        {"{'items':[{'type':'string'}],'additionalItems':false}", "['a']", "['a',1]"},
        {"{'minimum':1,'exclusiveMinimum':true}", "2", "1"},
        {"{'dependencies':{'a':['b'],'c':{'maxProperties':1}}}", "{'a':1,'b':2}", "{'a':1}"},
        {"{'$ref':'#n','definitions':{'N':{'$id':'#n','type':'null'}}}", "null", "1"},
        {"{'$ref':'#/components/schemas/N','components':{'schemas':{'N':{'const':1}}}}", "1", "2"},
        {"{'$id':'https://a.example/x/y/s','$ref':'../t','$defs':{'t':{'$id':'/x/t','const':1}}}",
         "1", "2"},
        {"{'propertyNames':{'enum':['b',1,'a',[]]}}", "{'a':1,'b':1}", "{'1':1}"},
    };
    check_rows(rows, SP_COUNT(rows));
}

TEST(a_bad_schema_is_refused_with_its_pointer)
{
    static const char *const rows[][2] = {
        {"{'properties':{'a/b':{'type':'str'}}}", "#/properties/a~1b/type must be \"string\""},
        {"{'properties':{'a':'string'}}", "#/properties/a must be a schema"},
        {"{'anyOf':[{},{'minLength':-1}]}", "#/anyOf/1/minLength must be a whole number"},
        {"{'required':true}", "#/required must be an array"},
        {"{'oneOf':[]}", "at least one schema"},
        {"{'multipleOf':0}", "above 0"},
        {"{'pattern':'(a'}", "#/pattern is no usable regular expression: missing closing"},
        {"{'$ref':'#/$defs/gone'}", "not in the schema"},
        {"{'$ref':'other.json'}", "another document"},
        {"{'$ref':'#'}", "would never end"},
        {"{'$defs':{'a':{'anyOf':[{'$ref':'#/$defs/b'}]},'b':{'not':{'$ref':'#/$defs/a'}}}}",
         "would never end"},
    };
    for (size_t i = 0; i < SP_COUNT(rows); i++)
        assert_contains(compile_fault(rows[i][0]), rows[i][1]);
}

TEST(a_fault_says_where_it_is_and_what_would_be_right)
{
    static const char *const rows[][3] = {
        {"{'properties':{'a':{'items':{'properties':{'n':{'maximum':3}}}}}}", "{'a':[{},{'n':4}]}",
         "`a[1].n` must be at most 3, not 4."},
        {"{'type':['integer','null']}", "1.5", "The value must be an integer or null, not 1.5."},
        {"{'properties':{'u':{'enum':['m','km']}},'required':['u','v']}", "{}",
         "`u` is missing; add it as one of \"m\", \"km\". `v` is missing; add it."},
        {"{'properties':{'a':{},'b':{}},'additionalProperties':false}", "{'other':1}",
         "`other` is not allowed; leave it out. The known names are `a`, `b`."},
        {"{'items':{'minLength':2}}", "['\\u00e9']",
         "`[0]` must have at least 2 characters, not 1."},
        {"{'format':'date'}", "'2025-02-30'",
         "The value must be a date that exists, written like 2025-01-31."},
        {"{'uniqueItems':true}", "[1,'a',2,'a']", "The value has \"a\" more than once; keep one."},
        {"{'anyOf':[{'type':'string','maxLength':1},{'type':'null'}]}", "'ab'",
         "The value must have at most 1 character, not 2."},
        {"{'oneOf':[{'properties':{'k':{'const':'a'}}},{'properties':{'k':{'const':'b'}},"
         "'required':['n']}]}",
         "{'k':'b'}", "`n` is missing; add it."},
        {"{'anyOf':[{'required':['a']},{'required':['b']}]}", "{}",
         "The value fits none of its 2 alternatives. Fix any one of these: (1) `a` is missing; add "
         "it. (2) `b` is missing; add it."},
    };
    for (size_t i = 0; i < SP_COUNT(rows); i++)
        assert_string_equal(fault(rows[i][0], rows[i][1]), rows[i][2]);
    const char *many = fault("{'items':false}", format("[%s]", series("@", ",", 1000)));
    assert_contains(many, "`[7]`");
    assert_lacks(many, "`[8]`");
}

TEST(defaults_are_filled_in_wherever_a_schema_applies)
{
    const char *schema =
        "{'$defs':{'P':{'type':'object','properties':{'n':{'default':9007199254740993}}},"
        "'U':{'default':'m'}},'properties':{'unit':{'$ref':'#/$defs/U'},"
        "'list':{'items':{'$ref':'#/$defs/P'}},'map':{'additionalProperties':{'$ref':'#/$defs/P'}},"
        "'maybe':{'anyOf':[{'type':'null'},{'$ref':'#/$defs/P'}]}}}";
    const char *inner = json("{'n':9007199254740993}");
    assert_string_equal(
        filled(schema, "{'list':[{},{'n':null}],'map':{'k':{}},'maybe':{}}"),
        json("{'list':[%s,{'n':null}],'map':{'k':%s},'maybe':%s,'unit':'m'}", inner, inner, inner));
    assert_string_equal(filled("{'properties':{'a':{'$ref':'#','default':{}}}}", "{}"),
                        json("{'a':{}}"));
}

TEST(a_default_that_its_schema_refuses_is_not_filled_in)
{
    assert_string_equal(filled("{'properties':{'n':{'type':'integer','default':null}}}", "{}"),
                        "{}");
}

TEST(runaway_schemas_end_with_an_error)
{
    const char *doubling =
        series("'d@':{'allOf':[{'$ref':'#/$defs/d@'},{'$ref':'#/$defs/d@'}]}", ",", 60);
    const char *schema = format("{'not':{'$ref':'#/$defs/d0'},'$defs':{%s,'d60':{}}}", doubling);
    assert_contains(fault(schema, "1"), "too much work");
    const char *chain = series("'d@':{'$ref':'#/$defs/d@'}", ",", 5000);
    assert_contains(compile_fault(format("{'$defs':{%s,'d5000':{}}}", chain)), "Shorten the chain");
    assert_contains(fault("{'pattern':'^(a+)+$'}", format("'%sb'", series("a", "", 50))),
                    "too much work");
    assert_contains(fault("{'pattern':'[a-z]*[0-9]'}", format("'%s'", series("a", "", 200000))),
                    "too much work");
}

TEST(a_recursive_union_is_checked_once_even_if_its_tag_comes_last)
{
    const char *branch = "{'properties':{'of':{'$ref':'#'},'tag':{'const':@}}}";
    const char *schema = format("{'oneOf':[%s]}", series(branch, ",", 5));
    const char *value =
        format("%s{'tag':0}%s", series("{'of':", "", 60), series(",'tag':4}", "", 60));
    assert_null(fault(schema, value));
}

/* These would outrun the work limit, or the test's, if they were quadratic. */
TEST(large_values_and_schemas_are_checked)
{
    const char *numbers = series("@", ",", 50000);
    assert_null(fault(format("{'uniqueItems':true,'items':{'enum':[%s]}}", numbers),
                      format("[%s]", numbers)));
    assert_contains(fault("{'uniqueItems':true}",
                          format("[%s,{'b':0,'a':7}]", series("{'a':@,'b':0}", ",", 20000))),
                    "more than once");

    const char *members = series("'k@':1", ",", 20000);
    assert_null(fault(format("{'properties':{%s},'required':[%s],'$defs':{%s}}",
                             series("'k@':{'$ref':'#/$defs/d@'}", ",", 20000),
                             series("'k@'", ",", 20000), series("'d@':{}", ",", 20001)),
                      format("{%s}", members)));
    assert_null(fault(format("{'const':{%s}}", members), format("{%s}", members)));
    assert_null(fault("{'pattern':'^(?:[a-z]{4})*$'}", format("'%s'", series("abcd", "", 50000))));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TOOL_TEST(numbers_are_compared_by_their_digits),
        TOOL_TEST(patterns_behave_as_in_ecmascript),
        TOOL_TEST(older_dialects_and_annotations_work),
        TOOL_TEST(a_bad_schema_is_refused_with_its_pointer),
        TOOL_TEST(a_fault_says_where_it_is_and_what_would_be_right),
        TOOL_TEST(defaults_are_filled_in_wherever_a_schema_applies),
        TOOL_TEST(a_default_that_its_schema_refuses_is_not_filled_in),
        TOOL_TEST(runaway_schemas_end_with_an_error),
        TOOL_TEST(a_recursive_union_is_checked_once_even_if_its_tag_comes_last),
        TOOL_TEST(large_values_and_schemas_are_checked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
