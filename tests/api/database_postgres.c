/* Database tools on a real PostgreSQL. */
#include "api/database_rig.h"
#include "support/postgres.h"

#define SLEEPERS "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'"

static test_postgres *server;

static void connect_as(const char *user)
{
    connection = postgres_url(server, user, "postgres");
}

static const char *ask_server(const char *sql)
{
    return postgres_sql(server, "postgres", sql);
}

SCENE(values_keep_their_types_and_digits)
{
    connect_as("admin");
    declare(s,
            "SELECT $1::int8, $2::numeric, $3::bool, $4::text, $5::jsonb, $6::bytea, $7::int, "
            "'NaN'::float8, 1e-7::float8, ARRAY[1, 2], '2020-01-02'::date, $${\"a\": 1}$$::json",
            ",'params':['${a}','${b}','${c}','${d}','${e}',{'base64':'${f}'},'${absent}']");
    assert_contains(call_ends(s,
                              json("{'a':9223372036854775807,'b':0.12345678901234567890123,"
                                   "'c':false,'d':'é);--','e':[9007199254740993],'f':'AP9c'}"),
                              true),
                    json("[[9223372036854775807,0.12345678901234567890123,false,'é);--',"
                         "[9007199254740993],{'base64':'AP9c'},null,'NaN',1e-07,'{1,2}',"
                         "'2020-01-02',{'a': 1}]]"));
    assert_contains(call_ends(s, json("{'a':'1; DROP TABLE items'}"), false),
                    "PostgreSQL: invalid input syntax for type bigint");
}

SCENE(a_write_must_be_declared_and_is_whole_or_nothing)
{
    connect_as("admin");
    ask_server("CREATE TABLE log (n int UNIQUE DEFERRABLE INITIALLY DEFERRED)");
    const char *insert = "INSERT INTO log SELECT generate_series(1, $1::int) RETURNING n";
    declare(s, insert, ",'params':[3]");
    assert_contains(call_ends(s, "{}", false), "unless the host sets readOnly to false");
    declare(s, insert, ",'params':['${n}'],'maxRows':1" WRITES);
    assert_contains(call_ends(s, json("{'n':3}"), false), "has the risk \"high\"");
    scene_set(s, "{'consentMode':'autonomous'}");
    assert_contains(call_ends(s, json("{'n':3}"), true), json("[[1]],'rowCount':1,'changes':3,"));
    assert_contains(call_ends(s, json("{'n':5}"), false), "duplicate key");
    assert_lacks(scene_output(s), "may have taken effect");
    assert_string_equal(ask_server("SELECT count(*) FROM log"), "3");
    declare(s, "DELETE FROM log", WRITES);
    assert_string_equal(call_ends(s, "{}", true), json("{'changes':3}"));
}

SCENE(the_models_sql_reads_within_the_limits)
{
    connect_as("reader");
    assert_string_equal(sql_ends(s, "SELECT * FROM items;", true),
                        json("{'columns':['id','name'],'rows':[[1,'tea']],'rowCount':1}"));
    assert_contains(sql_ends(s, "SELECT name FROM items WHERE false", true),
                    json("['name'],'rows':[]"));
    assert_contains(sql_ends(s, "EXPLAIN TABLE items", true), "Seq Scan");
    assert_contains(sql_ends(s, "SELECT nme FROM items", false), "Perhaps you meant");
    assert_contains(sql_ends(s, "SELECT generate_series(1, 1e15)", true), "limit is 1000 rows");
    assert_contains(sql_ends(s, "SELECT repeat('x', 70000)", true), "limit is 65536 bytes");
}

SCENE(the_role_that_the_manual_suggests_reads_only_its_tables)
{
    ask_server("CREATE TABLE orders AS SELECT 7 AS id; CREATE TABLE products ();"
               "CREATE ROLE shop_reader LOGIN PASSWORD '…';"
               "GRANT SELECT ON orders, products TO shop_reader");
    connect_as("shop_reader");
    assert_contains(sql_ends(s, "TABLE orders", true), "[[7]]");
    assert_contains(sql_ends(s, "TABLE items", false), "permission denied");
}

SCENE(the_models_sql_changes_nothing_even_as_a_role_that_may_write)
{
    connect_as("writer");
    static const char *const attempts[] = {
        "DELETE FROM items RETURNING id",
        "WITH gone AS (DELETE FROM items RETURNING id) TABLE gone",
        "SELECT wipe()",
        "SELECT nextval('items_id_seq')",
        "COMMIT; DELETE FROM items",
        "SELECT 1; SET TRANSACTION READ WRITE; DELETE FROM items; COMMIT",
        "SELECT set_config('transaction_read_only', 'off', true), wipe()",
        "RESET transaction_read_only",
        "DO $$ BEGIN RESET transaction_read_only; DELETE FROM items; COMMIT; END $$",
        "PREPARE TRANSACTION 'left'",
        "COPY items TO STDOUT",
        "SELECT pg_read_file('PG_VERSION')",
    };
    for (size_t i = 0; i < sizeof attempts / sizeof *attempts; i++)
        assert_lacks(sql_ends(s, attempts[i], false), "database role");
    /* Some versions of the server let these run. */
    static const char *const rolled_back[] = {
        "SELECT set_config('transaction_read_only', NULL, true), wipe()",
        "SELECT lo_create(0)",
    };
    for (size_t i = 0; i < sizeof rolled_back / sizeof *rolled_back; i++)
        scene_call(s, "run", json("{'sql':'%s'}", rolled_back[i]));
    assert_string_equal(ask_server("TABLE items"), "1|tea");
    assert_string_equal(ask_server("SELECT count(*) FROM pg_largeobject_metadata"), "0");
}

SCENE(the_models_sql_is_not_run_as_a_role_that_cannot_be_held_back)
{
    ask_server("CREATE ROLE deputy LOGIN NOINHERIT IN ROLE admin;"
               "CREATE ROLE copier LOGIN IN ROLE pg_write_server_files;"
               "CREATE ROLE counter LOGIN; GRANT UPDATE ON items_id_seq TO counter");
    connect_as("admin");
    assert_contains(sql_ends(s, "SELECT pg_read_file('PG_VERSION')", false), "is a superuser");
    connect_as("deputy");
    assert_contains(sql_ends(s, "SELECT 1", false), "is a superuser");
    connect_as("copier");
    assert_contains(sql_ends(s, "SELECT 1", false), "is in pg_write_server_files");
    connect_as("counter");
    sql_ends(s,
             "SELECT set_config('transaction_read_only', NULL, true), setval('items_id_seq', 99)",
             false);
    assert_string_equal(ask_server("SELECT last_value FROM items_id_seq"), "1");
}

SCENE(a_time_limit_or_an_abort_also_stops_the_server)
{
    connect_as("reader");
    declare(s, "SELECT pg_sleep(600)", ",'timeout':100");
    assert_contains(call_ends(s, "{}", false), "stopped after 100 ms");
    postgres_wait(server, "postgres", SLEEPERS, "0");

    declare(s, "SELECT pg_sleep(600)", ",'timeout':600000");
    model_calls(s->model, "run", "{}");
    scene_start(s);
    postgres_wait(server, "postgres", SLEEPERS, "1");
    seepient_run_abort(s->run);
    assert_int_equal(scene_finish(s), SEEPIENT_ABORTED);
    postgres_wait(server, "postgres", SLEEPERS, "0");
}

SCENE(a_commit_that_is_cut_off_is_indeterminate)
{
    connect_as("admin");
    ask_server("CREATE TABLE slow (n int); CREATE FUNCTION nap() RETURNS trigger LANGUAGE plpgsql "
               "AS 'BEGIN PERFORM pg_sleep(600); END'; CREATE CONSTRAINT TRIGGER nap AFTER INSERT "
               "ON slow INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION nap()");
    scene_set(s, "{'consentMode':'autonomous'}");
    declare(s, "INSERT INTO slow VALUES (1)", WRITES);
    model_calls(s->model, "run", "{}");
    model_says(s->model, "Done.");
    scene_start(s);
    postgres_wait(server, "postgres", SLEEPERS, "1");
    postgres_crash(server);
    assert_int_equal(scene_finish(s), SEEPIENT_OK);
    assert_contains(scene_output(s), "may have taken effect");
    assert_string_equal(scene_audit_states(s), "run:dispatched run:indeterminate");
    assert_contains(call_ends(s, "{}", false), "cannot connect to PostgreSQL");
    postgres_restart(server);
}

SCENE(a_secret_can_be_the_connection_or_its_password)
{
    ask_server("CREATE ROLE guarded LOGIN PASSWORD 'p@ss/word'");
    store_connection(s, "p@ss/word");
    connect_as("guarded:${secrets.DB}");
    assert_contains(sql_ends(s, "SELECT current_user", true), "guarded");

    store_connection(s, postgres_url(server, "guarded:p%40ss%2Fword", "postgres"));
    connection = "${secrets.DB}";
    assert_contains(sql_ends(s, "SELECT current_user", true), "guarded");
    store_connection(s, postgres_url(server, "guarded:wrong", "postgres"));
    assert_contains(sql_ends(s, "SELECT 1", false), "password authentication failed");
    assert_lacks(scene_output(s), "guarded");
    assert_lacks(scene_audit(s), "guarded");
}

SCENE(a_ceiling_on_origins_must_list_postgresql)
{
    connect_as("reader");
    scene_set(s, "{'deploymentCeiling':{'origins':[]}}");
    assert_contains(sql_ends(s, "SELECT 1", false), "deploymentCeiling.origins");
    scene_set(s, "{'deploymentCeiling':{'origins':['postgresql:']}}");
    sql_ends(s, "SELECT 1", true);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_keep_their_types_and_digits),
        cmocka_unit_test(a_write_must_be_declared_and_is_whole_or_nothing),
        cmocka_unit_test(the_models_sql_reads_within_the_limits),
        cmocka_unit_test(the_role_that_the_manual_suggests_reads_only_its_tables),
        cmocka_unit_test(the_models_sql_changes_nothing_even_as_a_role_that_may_write),
        cmocka_unit_test(the_models_sql_is_not_run_as_a_role_that_cannot_be_held_back),
        cmocka_unit_test(a_time_limit_or_an_abort_also_stops_the_server),
        cmocka_unit_test(a_commit_that_is_cut_off_is_indeterminate),
        cmocka_unit_test(a_secret_can_be_the_connection_or_its_password),
        cmocka_unit_test(a_ceiling_on_origins_must_list_postgresql),
    };
    server = postgres_start();
    ask_server("CREATE TABLE items (id serial, name text); INSERT INTO items (name) VALUES ('tea');"
               "CREATE FUNCTION wipe() RETURNS void LANGUAGE sql AS 'DELETE FROM items';"
               "CREATE ROLE reader LOGIN IN ROLE pg_read_all_data; CREATE ROLE writer LOGIN;"
               "GRANT ALL ON items TO writer; GRANT USAGE ON items_id_seq TO writer");
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    postgres_remove(server);
    return failed;
}
