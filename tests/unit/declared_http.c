/* Declared HTTP tools, up to their drafts and from made-up responses. */
#include "base/json_write.h"
#include "support/quoted.h"
#include "tools/declared/declared.h"
#include "unit/tool_driver.h"

#define API "https://api.test"

/* Texts here have ' for ", and ` for '. */
static const char *requoted(const char *text)
{
    char *copy = (char *)quoted(text);
    for (char *tick = copy; (tick = strchr(tick, '`'));)
        *tick = '\'';
    return copy;
}

/* It takes any arguments, and has two secrets. */
static const char *tool(const char *config)
{
    return requoted(format("{'name':'My_tool','executionType':'http','executionConfig':{%s},"
                           "'secretsRequired':['KEY','OTHER']}",
                           config));
}

static sp_fetch request(const char *config, const char *arguments)
{
    sp_call call = start(tool(config), requoted(arguments));
    return next_draft(&call, NOTHING).fetch;
}

static const char *url(const char *template, const char *arguments)
{
    return request(format("'url':'%s'", template), arguments).url;
}

static const char *query(const char *parameters, const char *arguments)
{
    return request(format("'url':'" API "/','queryParams':{%s}", parameters), arguments).url +
           strlen(API "/");
}

static const char *body(const char *config, const char *arguments)
{
    return string_of(request(format("'url':'" API "',%s", config), arguments).body);
}

static const char *headers(const char *config, const char *arguments)
{
    sp_fetch fetch = request(format("'url':'" API "',%s", config), arguments);
    const char *lines = "";
    for (size_t i = 0; i < fetch.header_count; i++)
        lines = format("%s%s: %s\n", lines, fetch.headers[i].name, fetch.headers[i].value);
    return lines;
}

static const char *not_sent(const char *config, const char *arguments)
{
    sp_call call = start(tool(config), requoted(arguments));
    const char *message = failure(&call, NOTHING);
    assert_contains(message, "Nothing was sent");
    return message;
}

#define assert_json(found, expected) assert_string_equal(found, requoted(expected))

TEST(a_value_in_a_path_is_one_segment)
{
    assert_string_equal(url(API "/u/${id}/x", "{'id':'a/b?c#d é%2e@'}"),
                        API "/u/a%2Fb%3Fc%23d%20%C3%A9%252e%40/x");
    assert_string_equal(url(API "/u/${id}", "{'id':18446744073709551615}"),
                        API "/u/18446744073709551615");
    assert_string_equal(url(API "/${a}", "{'a':'v1..2'}"), API "/v1..2");
    assert_string_equal(url(API "/é ${a ? `/all` : ``}#top", "{'a':1}"), API "/%C3%A9%20/all");
}

TEST(a_value_cannot_leave_its_place_in_the_path)
{
    const char *values[] = {"'..'", "'.'", "'../admin'", "'a/../../b'", "'..\\\\x'", "''", "null"};
    for (size_t i = 0; i < SP_COUNT(values); i++)
        not_sent("'url':'" API "/u/${id}/x'", format("{'id':%s}", values[i]));
    assert_contains(not_sent("'url':'" API "/u/${id}'", "{}"), "id is part of the URL");
    not_sent("'url':'" API "/u/${a}${b}'", "{'a':'.','b':'.'}");
    not_sent("'url':'" API "/u/.${b}?x=1'", "{'b':'.'}");
}

TEST(an_origin_with_an_argument_is_not_trusted_and_gets_no_secret)
{
    assert_string_equal(
        compose(tool("'url':'HTTPS://Api.test:443/${a}'")).tools->facts.origins.items[0], API);
    const char *chosen[] = {"${url}", "https://${host}/x", API "${path}", API ":${port}/"};
    for (size_t i = 0; i < SP_COUNT(chosen); i++) {
        assert_int_equal(compose(tool(format("'url':'%s'", chosen[i]))).tools->facts.origins.count,
                         0);
        assert_contains(
            refusal(tool(format("'url':'%s','headers':{'K':'${secrets.KEY}'}", chosen[i]))),
            "#/executionConfig/url has a placeholder in its origin");
    }
    assert_contains(refusal(tool("'url':'${secrets.KEY}'")), "placeholder in its origin");
    assert_contains(refusal(tool("'url':'HTTPS://api.${id}/?k=${secrets.KEY}'")),
                    "placeholder in its origin");
    assert_contains(refusal(tool("'url':'https:/api.${id}/'")), "must start with http://");
    assert_string_equal(url("https://${a}.api.test/x", "{'a':'eu-1'}"), "https://eu-1.api.test/x");
    not_sent("'url':'https://${a}.api.test/x'", "{'a':'other.test/'}");
    not_sent("'url':'https://${a}.api.test/x'", "{'a':'user@eu'}");
    not_sent("'url':'${url}'", "{'url':'file:///etc/passwd'}");
    assert_string_equal(
        request("'url':'${url}','queryParams':{'v':2}", "{'url':'http://b.test/p?q=why?#f'}").url,
        "http://b.test/p?q=why?&v=2");
}

TEST(query_values_are_escaped_and_absent_ones_are_dropped)
{
    assert_string_equal(
        query("'q':'${q}','n':'${n}','f':'tag:${tag}','v':2,'z':null", "{'q':'a&b=c +é','n':null}"),
        "?q=a%26b%3Dc%20%2B%C3%A9&v=2");
    assert_string_equal(query("'q':'${q}','b':'${b}'", "{'q':'','b':false}"), "?q=&b=false");
    assert_string_equal(query("'q':'${q}'", "{}"), "");
    assert_string_equal(query("'who':'${first} ${last}'", "{'first':'Ann'}"), "?who=Ann%20");
    assert_string_equal(url(API "/s?a=${a}&raw=x+y&b=${b}&flag", "{'b':'1&2'}"),
                        API "/s?raw=x+y&b=1%262&flag");
    assert_string_equal(url(API "/s?a=${a}", "{}"), API "/s");
}

TEST(arrays_repeat_or_are_joined_and_objects_are_spelt_out)
{
    const char *arguments = "{'ids':[1,'b c',9007199254740993],'none':[],'o':{'k':'v'}}";
    assert_string_equal(query("'id':'${ids}','e':'${none}'", arguments),
                        "?id=1&id=b%20c&id=9007199254740993");
    assert_string_equal(query("'id':'${ids.join(`|`)}','e':'${none.join(`,`)}'", arguments),
                        "?id=1%7Cb%20c%7C9007199254740993");
    assert_string_equal(query("'f':{'k':'${o.k}','x':'${o.x}'},'l':['a','${ids[1]}']", arguments),
                        "?f%5Bk%5D=v&l=a&l=b%20c");
    assert_string_equal(query("'o':'${o}'", arguments), "?o=%7B%22k%22%3A%22v%22%7D");
}

TEST(a_condition_picks_a_value_and_an_empty_one_drops_its_parameter)
{
    const char *parameters = "'${by}':'${value}','with':'${ full ? \\'lines\\' : \\'\\' }'";
    assert_string_equal(query(parameters, "{'by':'e mail','value':'a@b','full':true}"),
                        "?e%20mail=a%40b&with=lines");
    const char *falsy[] = {"false", "0", "''", "null"};
    for (size_t i = 0; i < SP_COUNT(falsy); i++)
        assert_string_equal(query(parameters, format("{'value':1,'full':%s}", falsy[i])), "");
    assert_json(body("'body':{'a':'${x ? 1 : y ? y : null}','b':'${x ? `}` : ``}'}", "{'y':[2]}"),
                "{'a':[2],'b':''}");
    assert_string_equal(query("'s':'name${down ? `:desc` : ``}'", "{}"), "?s=name");
}

TEST(an_argument_cannot_take_the_name_of_another_parameter)
{
    assert_contains(
        not_sent("'url':'" API "','queryParams':{'${k}':'1','tenant':'7'}", "{'k':'Tenant'}"),
        "already has");
    not_sent("'url':'" API "?tenant=7','queryParams':{'${k}':'1'}", "{'k':'tenant'}");
    not_sent("'url':'" API "','body':{'role':'user','${k}':'admin'}", "{'k':'role'}");
    not_sent("'url':'" API "','headers':{'X-${k}':'1','X-Key':'2'}", "{'k':'key'}");
    not_sent("'url':'" API "','headers':{'${k}':'1'}", "{'k':'Host'}");
}

TEST(any_name_can_be_an_argument)
{
    const char *entry = requoted(
        "{'name':'t','executionType':'http','inputSchema':{'properties':{'page[size]':{},'a.b':{},"
        "'X-Id':{},'t[]':{},'a/~':{},'input':{},'true1':{}}},'executionConfig':{'url':'" API
        "','body':"
        "['${page[size]}','${a.b}','${X-Id}','${[`t[]`].join(`+`)}','${a/"
        "~}','${input}','${true1}']}}");
    sp_call call = start(
        entry, json("{'page[size]':1,'a.b':2,'X-Id':3,'t[]':[4,5],'a/~':6,'input':7,'true1':8}"));
    assert_json(string_of(next_draft(&call, NOTHING).fetch.body), "[1,2,3,'4+5',6,7,8]");
    assert_json(body("'body':{'all':'${input}','one':'${input.a}','s':'${`${`}x}'}", "{'a':1}"),
                "{'all':{'a':1},'one':1,'s':'${x}'}");
}

TEST(a_whole_placeholder_keeps_its_type_in_json)
{
    assert_json(body("'body':{'n':'${n}','o':'${o}','z':'${z}','gone':'${gone}','l':['${gone}',1."
                     "50,'${b}'],'s':'#${n} ${q}','e':{}}",
                     "{'n':9223372036854775807,'o':{'a':[1.0]},'z':null,'b':true,'q':'\\'},\\n'}"),
                "{'n':9223372036854775807,'o':{'a':[1.0]},'z':null,'l':[1.50,true],'s':'#"
                "9223372036854775807 \\'},\\n','e':{}}");
    assert_json(body("'body':'${pet}'", "{'pet':{'id':1}}"), "{'id':1}");
    assert_string_equal(body("'body':'${pet}'", "{}"), "");
    assert_string_equal(headers("'body':{}", "{}"), "Content-Type: application/json\n");
}

TEST(form_and_raw_bodies_escape_for_their_type)
{
    const char *arguments = "{'s':'a&\\'<b>','n':7,'o':{'x':[1,2],'y':' '}}";
    assert_string_equal(body("'bodyType':'form','body':{'s':'${s}','g':'${gone}'}", arguments),
                        "s=a%26%22%3Cb%3E");
    assert_string_equal(body("'bodyType':'form','body':'${o}'", arguments), "x=1&x=2&y=%20");
    assert_string_equal(body("'bodyType':'form','body':'k=${s}&n=1'", arguments),
                        "k=a%26%22%3Cb%3E&n=1");
    assert_string_equal(
        body("'headers':{'content-type':'application/x-www-form-urlencoded'},'body':{'n':'${n}'}",
             arguments),
        "n=7");
    assert_string_equal(body("'bodyType':'raw','body':'${n}: ${s}${gone}'", arguments),
                        "7: a&\"<b>");
    assert_string_equal(
        body("'bodyType':'raw','headers':{'Content-Type':'text/xml'},'body':'<a>${s}</a>'",
             arguments),
        "<a>a&amp;&quot;&lt;b&gt;</a>");
    assert_string_equal(
        body("'bodyType':'raw','headers':{'Content-Type':'text/xml'},'body':'${s}'", arguments),
        "a&\"<b>");
    assert_json(
        body("'body':'{\\'a\\':\\'x\\\\\\'${s}\\', \\'b\\':${s}, \\'c\\':${gone}}'", arguments),
        "{'a':'x\\'a&\\'<b>', 'b':'a&\\'<b>', 'c':null}");
    assert_string_equal(headers("'bodyType':'raw','body':'x'", "{}"),
                        "Content-Type: text/plain; charset=utf-8\n");
    assert_contains(not_sent("'url':'" API "','bodyType':'form','body':'${n}'", arguments),
                    "must be an object");
}

TEST(a_header_cannot_be_split)
{
    assert_string_equal(headers("'headers':{'A':'${a}','B':'Bearer ${b}','C':3}", "{'a':12}"),
                        "A: 12\nC: 3\n");
    assert_contains(not_sent("'url':'" API "','headers':{'A':'${a}'}", "{'a':'x\\r\\nB: y'}"),
                    "line break");
}

TEST(an_argument_that_looks_like_a_placeholder_stays_text)
{
    sp_fetch fetch =
        request("'url':'" API "/${a}','headers':{'H':'${a}'},'body':['${a}','${secrets.KEY}']",
                "{'a':'${secrets.KEY}${a}'}");
    assert_string_equal(fetch.url, API "/%24%7Bsecrets.KEY%7D%24%7Ba%7D");
    assert_int_equal(fetch.url_gaps.count + fetch.headers[0].gaps.count, 0);
    assert_int_equal(fetch.body_gaps.count, 1);
    assert_json(fetch.body.data + fetch.body_gaps.items->at, "${secrets.KEY}']");
    assert_string_equal(fetch.body_gaps.items->secret_ref, "tool/my-tool/KEY");
}

TEST(a_preview_masks_secrets)
{
    sp_call call = start(tool("'url':'" API "/${id}?k=${secrets.KEY}','method':'put','headers':{'A'"
                              ":'B ${secrets.OTHER}'},'body':{'n':'${id}'}"),
                         "{\"id\":5}");
    sp_buf out = {0};
    sp_put_object(&out, NULL);
    succeed(sp_declared_preview(call.tool, call.arguments, &out));
    assert_json(
        sp_arena_adopt(&arena, &out).data,
        "{'resolvedMethod':'PUT','resolvedUrl':'" API "/5?k=${secrets.KEY}','resolvedHeaders':"
        "{'A':'B ${secrets.OTHER}','Content-Type':'application/json'},'resolvedBody':{'n':5}");
}

static const char *response(const char *config, int status, const char *text, bool fails)
{
    sp_call call = start(tool(format("'url':'" API "',%s", config)), "");
    next_draft(&call, NOTHING);
    const char *output = result(&call, (sp_outcome){sp_text_of(requoted(text)), status});
    assert_int_equal(call.result->parts[0].failed, fails);
    return output;
}

TEST(a_mapping_gives_one_value_or_a_list)
{
    assert_json(
        response(
            "'responseMapping':{'id':'$.rows[0].id','all':'$.rows[*].id','no':'$.x','none':'$..x'}",
            200, "\xef\xbb\xbf{'rows':[{'id':9007199254740993},{'id':1e400}]}\r\n", false),
        "{'id':9007199254740993,'all':[9007199254740993,1e400],'no':null,'none':[]}");
    assert_json(response("'responseMapping':{'id':'$.id'}", 404, "{'error':'gone'}", true),
                "[HTTP status 404. A retry of the same call will not help.]\n{'error':'gone'}");
}

TEST(the_response_type_says_how_the_body_is_read)
{
    assert_json(response("'responseType':'json'", 200, "{ 'a': 1.10 }", false), "{'a':1.10}");
    assert_contains(response("'responseType':'json'", 200, "<p>Sign in", true), "<p>Sign in");
    assert_string_equal(response("'responseType':'json'", 204, "", false), "[HTTP status 204.]");
    assert_string_equal(response("'responseType':'text'", 200, "{ x", false), "{ x");
    assert_json(response("'responseType':'binary'", 200, "\xff\xfe", false),
                "{'contentType':null,'size':2,'base64':'//4='}");
}

TEST(a_failure_says_whether_a_retry_may_help)
{
    assert_string_equal(response("'method':'GET'", 503, "", true),
                        "[HTTP status 503. A retry may help.]");
    assert_string_equal(response("'method':'POST'", 429, "", true),
                        "[HTTP status 429. A retry may help.]");
    assert_contains(response("'method':'POST'", 502, "", true), "may have taken effect");
    assert_contains(response("'method':'GET'", 501, "", true), "will not help");
}

TEST(a_bad_config_is_refused_with_its_pointer)
{
    static const char *const cases[][2] = {
        {"", "url is missing"},
        {"'url':'ftp://a.test/${x}'", "url: the URL must start with"},
        {"'url':'api.test/${x}'", "url: the URL"},
        {"'url':''", "url: the URL"},
        {"'url':'" API "/${a'", "url has a placeholder that cannot be read: ${a."},
        {"'url':'" API "/?${a}=1'", "url has a placeholder in the name"},
        {"'url':'" API "','method':'FETCH'", "method must be one of"},
        {"'url':'" API "','timeout':0", "timeout must be"},
        {"'url':'" API "','folowRedirects':true", "folowRedirects is not a known key"},
        {"'url':'" API "','method':'GET','body':{}", "body cannot go with a GET"},
        {"'url':'" API "','bodyType':'raw','body':{}", "body must be a string"},
        {"'url':'" API "','body':{'a/b':[0,'${x + 1}']}", "body/a~1b/1 has a placeholder"},
        {"'url':'" API "','body':['${x ? 1}']", "body/0 has a placeholder"},
        {"'url':'" API "','body':['${}']", "body/0 has a placeholder"},
        {"'url':'" API "','headers':{'A':'${secrets.NO}'}", "headers/A uses the secret \"NO\""},
        {"'url':'" API "','headers':{'Host':'b'}", "headers/Host: a tool cannot set"},
        {"'url':'" API "','headers':{'A b':'c'}", "headers/A b: a header's name"},
        {"'url':'" API "','headers':{'A':[]}", "headers/A: a header's value"},
        {"'url':'" API "','queryParams':{'${secrets.KEY}':1}",
         "queryParams/${secrets.KEY} has a secret"},
        {"'url':'" API "','responseMapping':{'a':'data'}", "responseMapping/a: invalid JSONPath"},
        {"'url':'" API "','responseMapping':{'a':1}", "responseMapping/a: invalid JSONPath"},
        {"'url':'" API "','responseMapping':{'a':'$[?length(@)>1]'}", "responseMapping/a: invalid"},
        {"'url':'" API "','responseType':'text','responseMapping':{'a':'$'}",
         "responseMapping needs"},
    };
    for (size_t i = 0; i < SP_COUNT(cases); i++)
        assert_contains(refusal(tool(cases[i][0])),
                        format("tools[0]: #/executionConfig/%s", cases[i][1]));
}

TEST(a_bad_definition_is_refused_with_its_pointer)
{
    static const char *const cases[][2] = {
        {"'description':'x'", "#/name is missing"},
        {"'name':'a b'", "#/name \"a b\" is not valid"},
        {"'name':'t','slug':'a/b'", "#/slug is not valid"},
        {"'name':'t','secretsRequired':['A','../B']", "#/secretsRequired/1 is not"},
        {"'name':'t','permissions':{'allowedRole':[]}", "#/permissions/allowedRole is not a known"},
        {"'name':'t','permissions':{'allowedRoles':[1]}", "#/permissions/allowedRoles/0 must be"},
        {"'name':'t','inputSchema':{'properties':{'id':{'type':'int'}}}",
         "#/inputSchema/properties/id/type"},
        {"'name':'t','inputSchema':{'properties':{'ids':{}}}",
         "lacks. Add it there, or did you mean \"ids\""},
    };
    for (size_t i = 0; i < SP_COUNT(cases); i++)
        assert_contains(
            refusal(json("{%s,'executionType':'http','executionConfig':{'url':'" API "/${id}'}}",
                         quoted(cases[i][0]))),
            cases[i][1]);
    assert_contains(refusal(json("{'name':'t','executionType':'soap','executionConfig':{}}")),
                    "#/executionType must be one of");
}

TEST(no_other_tool_can_name_the_secrets_of_a_slug)
{
    assert_contains(
        refusal(json(
            "{'definition':{'function':{'name':'c'}},'connector':'http','mapping':{'version':1,"
            "'operation':'get','constants':{'url':'" API "'},'secretRefs':['tool/my-tool/KEY']}}")),
        "a declared tool's own");
    assert_contains(
        refusal(format(
            "%s,%s", tool("'url':'" API "'"),
            json(
                "{'name':'b','slug':'my-tool','executionType':'http','executionConfig':{'url':'" API
                "'}}"))),
        "the slug \"my-tool\"");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TOOL_TEST(a_value_in_a_path_is_one_segment),
        TOOL_TEST(a_value_cannot_leave_its_place_in_the_path),
        TOOL_TEST(an_origin_with_an_argument_is_not_trusted_and_gets_no_secret),
        TOOL_TEST(query_values_are_escaped_and_absent_ones_are_dropped),
        TOOL_TEST(arrays_repeat_or_are_joined_and_objects_are_spelt_out),
        TOOL_TEST(a_condition_picks_a_value_and_an_empty_one_drops_its_parameter),
        TOOL_TEST(an_argument_cannot_take_the_name_of_another_parameter),
        TOOL_TEST(any_name_can_be_an_argument),
        TOOL_TEST(a_whole_placeholder_keeps_its_type_in_json),
        TOOL_TEST(form_and_raw_bodies_escape_for_their_type),
        TOOL_TEST(a_header_cannot_be_split),
        TOOL_TEST(an_argument_that_looks_like_a_placeholder_stays_text),
        TOOL_TEST(a_preview_masks_secrets),
        TOOL_TEST(a_mapping_gives_one_value_or_a_list),
        TOOL_TEST(the_response_type_says_how_the_body_is_read),
        TOOL_TEST(a_failure_says_whether_a_retry_may_help),
        TOOL_TEST(a_bad_config_is_refused_with_its_pointer),
        TOOL_TEST(a_bad_definition_is_refused_with_its_pointer),
        TOOL_TEST(no_other_tool_can_name_the_secrets_of_a_slug),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
