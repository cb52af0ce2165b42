/* Stored tools and their secrets: keeping them, and offering them to an agent. */
#include "managing.h"

#include <sqlite3.h>

static const char *weather(const char *name, const char *more)
{
    return weather_at(server_dead_url(), name, more);
}

static void run_sql(const scene *s, const char *sql)
{
    sqlite3 *database;
    assert_int_equal(sqlite3_open(format("%s/seepient.db", s->state), &database), SQLITE_OK);
    assert_int_equal(sqlite3_exec(database, sql, NULL, NULL, NULL), SQLITE_OK);
    sqlite3_close(database);
}

SCENE(a_tool_is_created_read_listed_updated_and_deleted)
{
    assert_string_equal(TOOL(list, s, NULL), "[]");
    const char *created = TOOL(create, s, weather("City_Weather", ""));
    assert_string_equal(json_at(created, "slug"), "city-weather");
    assert_string_equal(json_at(created, "version"), "1");
    assert_string_equal(json_at(created, "secretsRequired.0"), "KEY");
    assert_string_equal(TOOL(get, s, "city_weather"), created);
    assert_contains(TOOL(create, s, weather("city_weather", "")), "CONFLICT: There is a tool");

    assert_string_equal(
        json_at(TOOL(update, s, weather("renamed", json("'slug':'city-weather',")), false),
                "version"),
        "2");
    assert_string_equal(json_at(TOOL(list, s, "city*"), "0.name"), "renamed");
    assert_string_equal(TOOL(list, s, "town*"), "[]");
    assert_contains(TOOL(update, s, weather("city_wether", ""), false),
                    "Did you mean \"city-weather\"?");
    assert_contains(TOOL(get, s, "renamed"), "Did you mean \"city-weather\"?");
    assert_string_equal(TOOL(delete, s, "city-weather"), "[\"city-weather\"]");
    assert_contains(TOOL(delete, s, "city-weather"), "NOT_FOUND");
}

SCENE(an_update_of_what_was_read_conflicts_with_any_change_since)
{
    const char *first = TOOL(create, s, weather("w", ""));
    assert_string_equal(json_at(TOOL(update, s, first, false), "version"), "2");
    assert_contains(TOOL(update, s, first, false),
                    "CONFLICT: The tool \"w\" has changed since version 1");
    TOOL(delete, s, "w");
    TOOL(create, s, weather("w", ""));
    assert_contains(TOOL(update, s, first, false), "CONFLICT");
}

SCENE(a_bad_definition_is_refused_with_its_pointer)
{
    assert_contains(
        TOOL(create, s,
             json("{'name':'a','executionType':'http','executionConfig':{'url':'ftp://x'}}")),
        "INVALID_OPTION: #/executionConfig/url");
    assert_contains(TOOL(create, s, weather("w", json("'permisions':{},"))), "\"permissions\"?");
    assert_contains(TOOL(create, s, weather("w", json("'version':'1.0',"))), "#/version");
    assert_contains(TOOL(create, s, weather("core", "")), "#/slug \"core\" names built-in tools");
    assert_contains(TOOL(create, s, "{\n\"name\":\"a\",}"), "line 2");
    assert_contains(TOOL(create, s, "// Mine\n{}"), "invalid JSON");
    assert_contains(TOOL(create, s, ""), "must be one tool's definition");
    assert_contains(TOOL(create, s, NULL), "INVALID_ARGUMENT");
    assert_contains(TOOL(delete, s, NULL), "INVALID_ARGUMENT");
    assert_contains(TOOL(delete, s, ""), "is no slug");
    assert_contains(TOOL(get, s, "*"), "for one tool");
    assert_string_equal(TOOL(list, s, NULL), "[]");
}

SCENE(yaml_and_json_give_one_tool_however_they_were_saved)
{
    const char *from_yaml = TOOL(create, s,
                                 "\xef\xbb\xbf# Météo\r\nname: a\r\ndescription: |\r\n  Où?\r\n  "
                                 "Ici\r\nexecutionType: http\r\n"
                                 "executionConfig:\r\n  url: https://example.com/${input}");
    const char *from_json =
        TOOL(create, s,
             json("\xef\xbb\xbf\r\n{'name':'b','description':'Où?\\nIci\\n',\r\n'executionType':'"
                  "http','executionConfig':{'url':'https://example.com/${input}'}}"));
    assert_string_equal(json_at(from_yaml, "description"), "Où?\nIci\n");
    assert_string_equal(json_at(from_json, "description"), "Où?\nIci\n");
    assert_string_equal(json_at(from_yaml, "executionConfig"),
                        json_at(from_json, "executionConfig"));
}

SCENE(principals_have_their_own_tools_and_secrets)
{
    TOOL(create, s, weather("w", ""));
    TOOL(secret_set, s, "w", "KEY", "first-key");
    scene_set(s, "{'principalId':'bea','tenancy':'single'}");
    assert_string_equal(TOOL(list, s, NULL), "[]");
    assert_string_equal(TOOL(secret_list, s, NULL), "[]");
}

SCENE(secrets_are_listed_by_name_and_go_with_their_tool)
{
    TOOL(create, s, weather("w", ""));
    TOOL(create, s, weather("w2", ""));
    assert_string_equal(TOOL(secret_set, s, "w*", "KEY", "the-key"), json("['w','w2']"));
    assert_contains(TOOL(secret_set, s, "w*", "KYE", "the-key"), "NOT_FOUND");
    assert_string_equal(TOOL(secret_set, s, "w3", "KEY", "of-a-file"), json("['w3']"));
    assert_lacks(TOOL(secret_set, s, "w", "sk live", "x"), "sk live");
    assert_contains(TOOL(secret_set, s, "w", "KEY", ""), "INVALID_ARGUMENT");
    assert_string_equal(TOOL(secret_list, s, "w"),
                        json("[{'tool':'w','name':'KEY','stored':true}]"));

    TOOL(delete, s, "w");
    TOOL(create, s, weather("w", ""));
    assert_string_equal(TOOL(secret_list, s, "w"),
                        json("[{'tool':'w','name':'KEY','stored':false}]"));
    assert_string_equal(json_at(TOOL(secret_list, s, "w2"), "0.stored"), "true");

    TOOL(delete, s, "w*");
    assert_string_equal(TOOL(secret_list, s, NULL),
                        json("[{'tool':'w3','name':'KEY','stored':true}]"));
    assert_string_equal(TOOL(secret_remove, s, "w3", "KEY"), json("['w3']"));
    assert_contains(TOOL(secret_remove, s, "w3", "KEY"), "NOT_FOUND");
}

SCENE(an_update_takes_secrets_to_a_new_origin_only_when_told_to)
{
    const char *moved = weather_at("https://other.example", "w", "");
    TOOL(create, s, weather_at("https://api.example/v1", "w", ""));
    TOOL(secret_set, s, "w", "KEY", "the-key");
    assert_string_equal(
        json_at(TOOL(update, s, weather_at("https://api.example/v2", "w", ""), false), "version"),
        "2");
    assert_contains(TOOL(update, s, moved, false),
                    "DENIED: The secret KEY is stored for \"w\", which would now take it to "
                    "https://other.example");

    /* Nor in two steps, by way of a definition that has no secret. */
    assert_contains(TOOL(update, s,
                         json("{'name':'w','executionType':'http','executionConfig':{'url':'https:/"
                              "/other.example'}}"),
                         false),
                    "DENIED");
    assert_string_equal(json_at(TOOL(update, s, moved, true), "version"), "3");
    assert_string_equal(json_at(TOOL(secret_list, s, "w"), "0.stored"), "true");
}

static const char *database_at(const char *host, const char *query)
{
    return json("{'name':'d','executionType':'database','secretsRequired':['P'],'executionConfig':"
                "{'connectionString':'postgresql://app:${secrets.P}@%s/shop','query':'%s'}}",
                host, query);
}

SCENE(an_update_takes_no_password_to_another_database)
{
    TOOL(create, s, database_at("db.example", "SELECT 1"));
    TOOL(secret_set, s, "d", "P", "the-password");
    assert_string_equal(
        json_at(TOOL(update, s, database_at("db.example", "SELECT 2"), false), "version"), "2");
    assert_contains(TOOL(update, s, database_at("other.example", "SELECT 2"), false),
                    "take it to another database");
}

SCENE(a_stored_tool_is_offered_by_its_slug_and_gets_its_secret)
{
    test_server *api = server_start();
    server_replies(api, .body = "Rain, says the-key");
    TOOL(create, s, weather_at(server_url(api), "city_weather", ""));
    TOOL(create, s, weather("other", ""));
    TOOL(secret_set, s, "city-weather", "KEY", "the-key");
    scene_set(s, "{'tools':['city_weather','read_file','city-*']}");
    assert_true(scene_call(s, "city_weather", OSLO));
    assert_string_equal(scene_output(s), "Rain, says [redacted]");
    assert_string_equal(server_request_at(api, 0)->path, "/Oslo?units=metric");
    assert_string_equal(server_header(server_request_at(api, 0), "X-Key"), "the-key");
    assert_string_equal(model_sent(s->model, 0, "tools.1.function.name"), "city_weather");
    assert_null(model_sent(s->model, 0, "tools.2"));
    server_stop(api);
}

SCENE(a_stored_tool_gets_no_secret_by_its_bare_name)
{
    test_server *api = server_start();
    server_replies(api, .body = "Rain");
    setenv("KEY", "from-the-environment", 1);
    TOOL(create, s, weather_at(server_url(api), "w", ""));
    scene_set(s, "{'tools':['w'],'credentials':{'KEY':{'kind':'api_key','keyValue':'shared'}}}");
    assert_false(scene_call(s, "w", OSLO));
    assert_contains(scene_output(s), "can store it with `seepient secret set --tool w KEY`.");
    scene_set(s, "{'credentials':{'tool/w/KEY':{'kind':'api_key','keyValue':'its-own'}}}");
    assert_true(scene_call(s, "w", OSLO));
    assert_string_equal(server_header(server_request_at(api, 0), "X-Key"), "its-own");
    unsetenv("KEY");
    server_stop(api);
}

SCENE(a_stored_tools_permissions_hold)
{
    TOOL(create, s, weather("w", json("'permissions':{'allowedRoles':['admin']},")));
    scene_set(s, "{'tools':['w'],'consentMode':'autonomous'}");
    assert_false(scene_call(s, "w", OSLO));
    assert_contains(scene_output(s), "allowedRoles");
    assert_null(model_sent(s->model, -1, "tools"));
    scene_set(s, "{'roles':['admin']}");
    scene_call(s, "w", "{}");
    assert_string_equal(model_sent(s->model, -1, "tools.0.function.name"), "w");
}

static const char *offered_next(scene *s, seepient_agent *agent, const char *path)
{
    model_says(s->model, "Yes.");
    assert_int_equal(scene_chat(s, agent, "Well?"), SEEPIENT_OK);
    return model_sent(s->model, -1, path);
}

SCENE(a_misspelt_name_among_stored_tools_ends_the_next_turn)
{
    TOOL(create, s, weather("a_1", ""));
    scene_set(s, "{'tools':['a-*','read_file']}");
    seepient_agent *agent = scene_agent(s);
    seepient_agent_select_tools(agent, (const char *[]){"a_1", "read_fiel"}, 2, NULL);
    assert_int_equal(scene_chat(s, agent, "Hi"), SEEPIENT_NOT_FOUND);
    assert_contains(seepient_error_message(s->error), "read_file");
    seepient_agent_select_tools(agent, (const char *[]){"a_1", "read_file"}, 2, NULL);
    assert_string_equal(offered_next(s, agent, "tools.1.function.name"), "a_1");

    scene_set(s, "{'tools':['a-*',{'agent':{'name':'b','description':'B','tools':['a_l']}}]}");
    assert_int_equal(scene_ask(s), SEEPIENT_INVALID_OPTION);
    TOOL(delete, s, "*");
    assert_lacks(offered_next(s, agent, "tools"), "a_1");
    seepient_agent_free(agent);
}

SCENE(a_delegate_can_name_an_mcp_tool_beside_stored_ones)
{
    TOOL(create, s, weather("a_1", ""));
    scene_set(s,
              "{'mcpServers':{'u':{'url':'%s'}},'tools':['a-*',"
              "{'agent':{'name':'b','description':'B','tools':['a_1','u__x']}}]}",
              server_dead_url());
    model_says(s->model, "Done.");
    assert_int_equal(scene_ask(s), SEEPIENT_OK);
}

SCENE(an_agent_sees_changes_at_its_next_turn)
{
    TOOL(create, s, weather("a_1", ""));
    scene_set(s, "{'tools':['a-*','advanced'],'skills':null}");
    seepient_agent *agent = scene_agent(s);
    assert_string_equal(offered_next(s, agent, "tools.-1.function.name"), "a_1");
    const char *before = model_sent(s->model, -1, "tools");
    assert_lacks(before, "use_skill");
    assert_string_equal(offered_next(s, agent, "tools"), before);

    TOOL(create, s, weather("a_2", ""));
    TOOL(update, s, weather("renamed", json("'slug':'a-1',")), false);
    assert_string_equal(offered_next(s, agent, "tools.-2.function.name"), "renamed");
    assert_string_equal(model_sent(s->model, -1, "tools.-1.function.name"), "a_2");
    TOOL(delete, s, "*");
    assert_lacks(offered_next(s, agent, "tools"), "The weather");
    assert_lacks(model_sent(s->model, -1, "tools"), "use_skill");
    seepient_agent_free(agent);
}

SCENE(a_name_that_is_no_tool_fails_the_run_before_the_model_is_asked)
{
    static const char *const cases[][2] = {
        {"'raed_file'",
         "\"raed_file\" names no built-in or stored tool. Did you mean \"read_file\"?"},
        {"'city-wether'", "Did you mean \"city-weather\"?"},
        {"'shop-*'", "\"shop-*\" names no"},
        {"'city-weather','twin'", "two named \"city_weather\""},
    };
    TOOL(create, s, weather("city_weather", ""));
    TOOL(create, s, weather("city_weather", json("'slug':'twin',")));
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        scene_set_json(s, JSON("{'tools':[%s]}", cases[i][0]));
        assert_int_equal(scene_ask(s), SEEPIENT_INVALID_OPTION);
        assert_contains(seepient_error_message(s->error), cases[i][1]);
    }
    assert_int_equal(server_count(s->model, SERVER_REQUESTS), 0);
}

SCENE(a_tool_of_a_later_format_is_refused_and_spoils_no_other)
{
    TOOL(create, s, weather("a", ""));
    TOOL(create, s, weather("b", ""));
    run_sql(s, "UPDATE tools SET document = json_set(document, '$.format', 2) WHERE slug = 'a'");
    assert_contains(TOOL(get, s, "a"), "it has format 2");
    const char *list = TOOL(list, s, NULL);
    assert_contains(json_at(list, "0.error"), "Upgrade");
    assert_string_equal(json_at(list, "1.name"), "b");
    scene_set(s, "{'tools':['a']}");
    assert_int_equal(scene_ask(s), SEEPIENT_STORE_FAILED);
    assert_string_equal(TOOL(delete, s, "a"), "[\"a\"]");
}

SCENE(tools_can_be_kept_in_memory)
{
    scene_set(s, "{'stateDir':false,'tools':['w']}");
    TOOL(create, s, weather("w", ""));
    model_says(s->model, "Yes.");
    assert_int_equal(scene_ask(s), SEEPIENT_OK);
    assert_string_equal(model_sent(s->model, 0, "tools.0.function.name"), "w");
}

/* A host's store with a tool under every slug, which counts what is asked of it. */
static int gets, lists;

static seepient_error *get_any(void *self, const char *principal, const char *slug,
                               seepient_tool_visitor visit, void *context)
{
    (void)self, (void)principal;
    gets++;
    visit(context, slug, 1,
          weather_at("https://example.com", slug, json("'format':1,'slug':'%s',", slug)));
    return NULL;
}

static seepient_error *list_none(void *self, const char *principal, const char *prefix,
                                 seepient_tool_visitor visit, void *context)
{
    (void)self, (void)principal, (void)prefix, (void)visit, (void)context;
    lists++;
    return NULL;
}

/* NOLINTBEGIN(readability-non-const-parameter): the table says so. */
static seepient_error *refuse(void *self, const char *principal, size_t count,
                              const char *const *slugs, const char *const *documents,
                              int64_t *versions)
{
    (void)self, (void)principal, (void)count, (void)slugs, (void)documents, (void)versions;
    return seepient_error_new(SEEPIENT_IO_ERROR, "read-only");
}
/* NOLINTEND(readability-non-const-parameter) */

SCENE(a_run_reads_only_the_tools_that_it_names_and_only_once)
{
    static const seepient_tool_methods methods = {sizeof methods, get_any, list_none, refuse};
    seepient_store *store = seepient_store_new_tools(&methods, NULL, NULL);
    seepient_options_set_store(s->options, store);
    seepient_store_free(store);
    scene_set(s, "{'tools':['core']}");
    assert_true(scene_call(s, "get_current_datetime", "{}"));
    assert_int_equal(gets + lists, 0);
    scene_set(s, "{'tools':['core','a','b','c']}");
    assert_true(scene_call(s, "get_current_datetime", "{}"));
    assert_int_equal(gets, 3);
    assert_int_equal(lists, 0);
    assert_contains(TOOL(delete, s, "a"), "STORE_FAILED: The tool store failed: read-only");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_tool_is_created_read_listed_updated_and_deleted),
        cmocka_unit_test(an_update_of_what_was_read_conflicts_with_any_change_since),
        cmocka_unit_test(a_bad_definition_is_refused_with_its_pointer),
        cmocka_unit_test(yaml_and_json_give_one_tool_however_they_were_saved),
        cmocka_unit_test(principals_have_their_own_tools_and_secrets),
        cmocka_unit_test(secrets_are_listed_by_name_and_go_with_their_tool),
        cmocka_unit_test(an_update_takes_secrets_to_a_new_origin_only_when_told_to),
        cmocka_unit_test(an_update_takes_no_password_to_another_database),
        cmocka_unit_test(a_stored_tool_is_offered_by_its_slug_and_gets_its_secret),
        cmocka_unit_test(a_stored_tool_gets_no_secret_by_its_bare_name),
        cmocka_unit_test(a_stored_tools_permissions_hold),
        cmocka_unit_test(a_misspelt_name_among_stored_tools_ends_the_next_turn),
        cmocka_unit_test(a_delegate_can_name_an_mcp_tool_beside_stored_ones),
        cmocka_unit_test(an_agent_sees_changes_at_its_next_turn),
        cmocka_unit_test(a_name_that_is_no_tool_fails_the_run_before_the_model_is_asked),
        cmocka_unit_test(a_tool_of_a_later_format_is_refused_and_spoils_no_other),
        cmocka_unit_test(tools_can_be_kept_in_memory),
        cmocka_unit_test(a_run_reads_only_the_tools_that_it_names_and_only_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
