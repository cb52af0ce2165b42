/* Files as people save them read like clean ones, and a syntax error says where it is. */
#include "support/program.h"
#include "support/scene.h"

#define BOM "\xef\xbb\xbf"
#define NAME "mes données"

/* A text with ' for ", as an editor on Windows saves it: a BOM, CRLF, and no last line end. */
static void save(const char *name, const char *clean)
{
    char *text = (char *)format(BOM "%*s", 2 * (int)strlen(clean), "");
    char *end = text + strlen(BOM);
    for (; *clean && (*clean != '\n' || clean[1]); clean++) {
        if (*clean == '\n')
            *end++ = '\r';
        *end++ = (char)(*clean == '\'' ? '"' : *clean);
    }
    *end = '\0';
    write_text(program_workspace, name, text);
}

static const char *output_of(program *done)
{
    assert_exit(done, 0);
    return done->out.text;
}

TEST(options_and_skills_reach_the_model_as_they_were_meant)
{
    test_server *model = server_start();
    model_calls(model, "use_skill", "{\"name\":\"café\"}");
    model_says(model, "Done.");
    save(NAME, "{\n'systemPrompt': 'Soyez brève.',\n'tools': ['use_skill']\n}\n");
    save(".seepient/skills/café/SKILL.md",
         "---\ndescription: >\n  Très\n  fort\n---\nUn.\nDeux é\n");
    output_of(SEEPIENT(.args = {"ask", "--options", NAME, "Hi"}, .model = model));
    assert_contains(model_sent(model, 0, "messages.0.content"), "Soyez brève.");
    assert_contains(model_sent(model, 0, "messages.0.content"), "Très fort");
    assert_contains(model_tool_result(model, 0), "Un.\nDeux é");
    server_stop(model);
}

TEST(a_tool_is_the_same_in_json_and_in_yaml)
{
    static const char *const forms[] = {
        "{'name': 't', 'executionType': 'http',\n'executionConfig': {'url': 'https://a.example',\n"
        "'bodyType': 'raw', 'body': 'é\\nà'}}\n",
        "name: t\nexecutionType: http\nexecutionConfig:\n  url: https://a.example\n"
        "  bodyType: raw\n  body: |-\n    é\n    à\n"};
    for (size_t i = 0; i < 2; i++) {
        save(NAME, forms[i]);
        const char *report = output_of(SEEPIENT(.args = {"tool", "validate", NAME}));
        assert_string_equal(json_at(report, "resolvedBody"), "é\nà");
    }
}

TEST(an_openapi_document_keeps_its_words)
{
    save(NAME, "openapi: 3.0.3\ninfo: {title: Shop}\nservers: [{url: 'https://a.example'}]\n"
               "paths:\n  /a:\n    get:\n      summary: |-\n        Crème\n        brûlée\n");
    const char *report =
        output_of(SEEPIENT(.args = {"tool", "import", NAME, "--dry-run", "--json"}));
    assert_string_equal(json_at(report, "tools.0.definition.description"), "Crème\nbrûlée");
}

TEST(a_file_of_mcp_servers_may_have_comments)
{
    save(NAME, "{\n// Désactivé\n'servers': {'é': {'command': 'none', 'disabled': true},\n}}\n");
    assert_string_equal(output_of(SEEPIENT(.args = {"mcp", "list", "--mcp", NAME, "--json"})),
                        "[]\n");
}

#define PROMPT                                                                                     \
    "{'version':1,'type':'message','message':{'role':'user',\n"                                    \
    "'parts':[{'type':'text','text':'Où\\nça'}]}}"

TEST(an_export_is_imported_unchanged)
{
    save(NAME, "{'format':'seepient-conversation','version':1,'entries':[\n" PROMPT "]}\n");
    output_of(SEEPIENT(.args = {"sessions", "import", "s", NAME}));
    assert_string_equal(json_at(output_of(SEEPIENT(.args = {"sessions", "export", "s"})),
                                "entries.0.message.parts.0.text"),
                        "Où\nça");
}

/* The command takes no snapshots, so the host reads the file. */
SCENE(a_snapshot_opens_or_says_where_it_is_broken)
{
    seepient_agent *agent;
    save(NAME, format("{'format':'seepient-snapshot','version':1,'sessionId':'s',\n"
                      "'instance':'%028d','entries':[" PROMPT ",\n"
                      "{'version':1,'type':'message','message':{'role':'assistant',\n"
                      "'parts':[{'type':'call','id':'a','name':'f','text':'{}'}]}},\n"
                      "{'version':1,'type':'suspension','suspension':\n"
                      "{'runId':'%028d','messages':2,'calls':[{}]}}]}\n",
                      1, 2));
    char *text = (char *)read_text(program_workspace, NAME);
    assert_int_equal(seepient_snapshot_open(s->options, text, strlen(text), &agent, NULL), 0);
    seepient_agent_free(agent);
    *strstr(text, "\"runId") = ' ';
    seepient_snapshot_open(s->options, text, strlen(text), &agent, &s->error);
    assert_contains(seepient_error_message(s->error), "line 7, column ");
}

/* The first five take JSON alone, and the rest YAML too. */
static const program_setup readers[] = {
    {{"ask", "Hi", "--options", NAME}},
    {{"ask", "Hi", "--mcp", NAME}},
    {{"sessions", "import", "s", NAME}},
    {{"explain", "draft", NAME}},
    {{"tool", "test", "./good", "--secrets", NAME}},
    {{"tool", "create", NAME}},
    {{"tool", "update", NAME}},
    {{"tool", "validate", NAME}},
    {{"tool", "test", NAME}},
    {{"tool", "import", NAME}},
};

static void check_readers(size_t first, size_t count, const char *text, const char *place)
{
    save(NAME, text);
    for (size_t i = first; i < first + count; i++) {
        program *done = program_wait(program_start(&readers[i]));
        assert_exit(done, 1);
        assert_contains(done->err.text, NAME ": ");
        assert_contains(done->err.text, place);
    }
}

TEST(a_syntax_error_gives_file_line_and_column)
{
    save("good", json("{'name':'t','executionType':'http','executionConfig':{'url':'%s'}}",
                      server_dead_url()));
    check_readers(0, 10, "{\n'é': 1, à: 2}\n", "line 2, column 9:");
    check_readers(5, 5, "a: 1\né: b: c\n", "line 2, column 5:");
    check_readers(0, 2, "{'é': 1,\n  'é': 2}\n", "line 2, column 3:");
    check_readers(0, 1, "{'é': '\xe9'}\n", "line 1, column 8 ");
}

TEST(a_broken_skill_is_named_with_its_line_and_column)
{
    test_server *model = server_start();
    model_says(model, "Done.");
    save(".seepient/skills/café/SKILL.md", "---\ndescription: a\né: [b, }\n---\n");
    program *done = SEEPIENT(.args = {"ask", "Hi"}, .model = model);
    assert_exit(done, 0);
    assert_contains(done->err.text, "café/SKILL.md");
    assert_contains(done->err.text, "line 3, column 8");
    server_stop(model);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        program_test(options_and_skills_reach_the_model_as_they_were_meant),
        program_test(a_tool_is_the_same_in_json_and_in_yaml),
        program_test(an_openapi_document_keeps_its_words),
        program_test(a_file_of_mcp_servers_may_have_comments),
        program_test(an_export_is_imported_unchanged),
        program_test(a_snapshot_opens_or_says_where_it_is_broken),
        program_test(a_syntax_error_gives_file_line_and_column),
        program_test(a_broken_skill_is_named_with_its_line_and_column),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
