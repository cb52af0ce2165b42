/* Multi-tenant mode, on a real PostgreSQL. */
#include "shell.h"
#include "support/postgres.h"
#include "support/program.h"

#include <arpa/inet.h>
#include <pthread.h>
#include <pwd.h>

#define KEY "00112233445566778899aabbccddeeff00112233445566778899aabbccddeeff"
#define SKILL(name) "---\nname: " name "\ndescription: Of " name ".\n---\nDo as " name " does.\n"

static test_postgres *database;
static const char *url;

/* A scene of a tenant that has not been seen before. */
#define TENANT(name)                                                                               \
    static void name##_as_tenant(scene *s);                                                        \
    SCENE(name)                                                                                    \
    {                                                                                              \
        scene_set(                                                                                 \
            s, "{'stateDir':null,'principalId':'" #name "','stores':'%s','sealingKey':'" KEY "'}", \
            url);                                                                                  \
        name##_as_tenant(s);                                                                       \
    }                                                                                              \
    static void name##_as_tenant(scene *s)

#define assert_refused(s, code, reason)                                                            \
    do {                                                                                           \
        assert_string_equal(seepient_status_name(scene_ask(s)), #code);                            \
        assert_contains(seepient_error_message((s)->error), reason);                               \
        assert_false(seepient_error_retryable((s)->error));                                        \
    } while (0)

static void use_runtime(scene *s, const char *document)
{
    seepient_options *options = seepient_options_new();
    seepient_options_set_json(options, document, NULL);
    assert_int_equal(seepient_runtime_close(s->runtime, NULL), SEEPIENT_OK);
    seepient_runtime_free(s->runtime);
    assert_int_equal(seepient_runtime_new(options, &s->runtime, NULL), SEEPIENT_OK);
    seepient_options_set_runtime(s->options, s->runtime);
    seepient_options_free(options);
}

TENANT(what_is_missing_or_ambient_is_refused_before_anything_runs)
{
    seepient_options_set_runtime(s->options, NULL);
    assert_refused(s, TENANCY_RUNTIME_REQUIRED, "seepient_runtime_new()");
    seepient_options_set_runtime(s->options, s->runtime);
    scene_set(s, "{'stores':null}");
    assert_refused(s, TENANCY_STORE_INCOMPLETE, "audit, policy, ledger");
    scene_set(s, "{'stores':'%s','stateDir':'%s'}", url, s->state);
    assert_refused(s, TENANCY_AMBIENT_IO, "stateDir");
    scene_set(s, "{'stateDir':false,'record':'%s'}", s->state);
    assert_refused(s, TENANCY_AMBIENT_IO, "record");
    scene_set(s, "{'record':null,'cwd':null}");
    assert_refused(s, TENANCY_AMBIENT_IO, "Set cwd");
    scene_set(s, "{'cwd':'/'}");
    assert_refused(s, TENANCY_AMBIENT_IO, "every tenant");
    scene_set(s, "{'cwd':'/usr/share'}");
    assert_refused(s, TENANCY_AMBIENT_IO, "beneath /usr");
    scene_set(s, "{'cwd':null,'tools':['get_current_datetime'],'principalId':'%0513d'}", 0);
    assert_refused(s, INVALID_OPTION, "512 bytes");
    scene_set(s, "{'tenancy':'multi','principalId':null}");
    assert_refused(s, INVALID_OPTION, "principalId");
    scene_set(s, "{'principalId':'acme','stateless':true,'sessionId':'chat'}");
    assert_refused(s, INVALID_OPTION, "stateless");
    scene_set(s, "{'stores':null,'stateless':null}");
    assert_refused(s, TENANCY_STORE_INCOMPLETE, "ledger, sessions");
    scene_set(s, "{'stores':'%s','sessionId':null}", url);
    setenv("PGSERVICE", "other", true);
    seepient_status status = scene_ask(s);
    unsetenv("PGSERVICE");
    assert_int_equal(status, SEEPIENT_TENANCY_AMBIENT_IO);
    assert_int_equal(server_count(s->model, SERVER_REQUESTS), 0);
    assert_int_equal(access(s->state, F_OK), -1);

    assert_true(scene_call(s, "get_current_datetime", "{}"));
    assert_int_equal(seepient_doctor(s->options, NULL, NULL), SEEPIENT_TENANCY_AMBIENT_IO);
    assert_int_equal(seepient_undo(s->options, NULL, NULL, NULL), SEEPIENT_UNSUPPORTED);
    assert_int_equal(seepient_providers_update(s->options, "{}", NULL), SEEPIENT_INVALID_OPTION);
}

TENANT(a_runtime_shares_its_accounts_but_not_its_credentials)
{
    const char *account = json("'providers':{'shared':{'provider':'openai-compatible','baseUrl':"
                               "'%s','credential':{'kind':'api_key','keyValue':'operators-key'}}}",
                               model_url(s->model));
    use_runtime(s, json("{'tenancy':'multi','stateDir':'%s',%s}", s->state, account));
    scene_set(s, "{'baseUrl':null,'providerAccount':'shared'}");
    assert_true(scene_call(s, "get_current_datetime", "{}"));
    assert_contains(server_request_at(s->model, 0)->headers, "Bearer operators-key");
    assert_int_equal(access(s->state, F_OK), -1);
    scene_set(s, "{'baseUrl':'%s'}", model_dead_url());
    assert_refused(s, CREDENTIAL_REQUIRED, "only to the server");

    scene_set(s, "{'baseUrl':'%s','providerAccount':null,'principalId':null}", model_url(s->model));
    assert_refused(s, INVALID_OPTION, "principalId");
    scene_set(s, "{'tenancy':'single'}");
    assert_refused(s, TENANCY_RUNTIME_REQUIRED, "made for tenants");

    const char *credentials = json("'credentials':{'k':{'kind':'api_key','keyValue':'acmes'}}");
    use_runtime(s, json("{'tenancy':'single',%s}", credentials));
    scene_set(s, "{'tenancy':null,'principalId':'zeta'}");
    assert_refused(s, TENANCY_RUNTIME_REQUIRED, "has credentials");
    use_runtime(s, json("{'principalId':'owner',%s}", credentials));
    assert_refused(s, TENANCY_RUNTIME_REQUIRED, "another principal");
    scene_set(s, "{'principalId':null}");
    assert_true(scene_call(s, "get_current_datetime", "{}"));
    assert_string_equal(json_at(scene_audit(s), "0.principal"), "owner");
}

TENANT(a_host_tool_must_be_on_the_allowlist)
{
    seepient_options_add_host_tool(s->options, "balance", "Gives it.", NULL, SEEPIENT_RISK_SAFE,
                                   answer_with_text, "42", NULL);
    assert_refused(s, INVALID_OPTION, "permissions.trustedHostAllowlist");
    scene_set(s, "{'permissions':{'trustedHostAllowlist':['balance']}}");
    assert_true(scene_call(s, "balance", "{}"));
    scene_set(s, "{'tenancy':'single','permissions':{'trustedHostAllowlist':[]}}");
    assert_refused(s, INVALID_OPTION, "balance");
}

static seepient_error *count_rows(void *count, size_t rows, const char *const *principals,
                                  const char *const *keys, const char *const *records, bool durable)
{
    (void)keys, (void)records, (void)durable;
    for (size_t i = 0; i < rows; i++)
        *(int *)count += strcmp(principals[i], "tenant-acme") == 0;
    return NULL;
}

/* For the methods that a run with nothing to approve does not call. */
static void unused(void)
{
    abort();
}
#define UNUSED(table, method) .method = (__typeof__(((table *)NULL)->method))unused

static void give_store(scene *s, seepient_store *store)
{
    seepient_options_set_store(s->options, store);
    seepient_store_free(store);
}

static test_server *start_search(void)
{
    test_server *search = server_start();
    server_replies(search, .body = json("{'results':[{'title':'Invoice','url':'https://a.test/',"
                                        "'content':'It is 42.'}]}"));
    return search;
}

SCENE(three_stores_of_the_hosts_own_are_enough)
{
    static int rows;
    seepient_audit_methods audit = {sizeof audit, count_rows,
                                    UNUSED(seepient_audit_methods, query)};
    seepient_policy_methods policy = {sizeof policy, UNUSED(seepient_policy_methods, load),
                                      UNUSED(seepient_policy_methods, save)};
    seepient_ledger_methods ledger = {sizeof ledger, UNUSED(seepient_ledger_methods, consume),
                                      UNUSED(seepient_ledger_methods, revoke)};
    test_server *search = start_search();
    scene_set(s,
              "{'stateDir':null,'tenancy':'multi','principalId':'tenant-acme','stateless':true,"
              "'tools':['web_search'],'toolSettings':{'web_search':{'baseUrl':'%s'}}}",
              server_url(search));
    give_store(s, seepient_store_new_audit(&audit, &rows, NULL));
    give_store(s, seepient_store_new_policy(&policy, NULL, NULL));
    assert_refused(s, TENANCY_STORE_INCOMPLETE, "stores: ledger.");
    give_store(s, seepient_store_new_ledger(&ledger, NULL, NULL));

    setenv("TAVILY_API_KEY", "the-process's-key", true);
    assert_false(scene_call(s, "web_search", json("{'query':'invoice'}")));
    assert_int_equal(seepient_credential_set(s->options, "tavilyApiKey", "lost", NULL),
                     SEEPIENT_TENANCY_STORE_INCOMPLETE);
    seepient_options_set_secret(s->options, "tavilyApiKey", "the-tenant's-key");
    assert_true(scene_call(s, "web_search", json("{'query':'invoice'}")));
    assert_contains(server_request_at(search, 0)->headers, "the-tenant's-key");
    assert_true(rows >= 2);
    unsetenv("TAVILY_API_KEY");
    server_stop(search);
}

TENANT(the_example_serves_a_tenant)
{
    model_calls(s->model, "web_search", json("{'query':'invoice'}"));
    model_says(s->model, "No key, no search.");
    const char *shared =
        json("{'stores':'%s','baseUrl':'%s','model':'scripted'}", url, model_url(s->model));
    assert_string_equal(
        outside(s, format("'" BINARY_DIR "/bin/example-tenant' '%s' tenant-acme .", shared)),
        "No key, no search.\n");
    assert_contains(model_tool_result(s->model, 0), "tavilyApiKey");
}

TENANT(no_approval_opens_another_tenants_workspace)
{
    const char *others = temp_dir();
    write_text(others, "ledger.txt", "the other's figures");
    outside(s, format("ln -s %s near", others));
    scene_set(s, "{'tools':['core'],'consentMode':'edit-enabled'}");
    scene_approve(s);
    const char *paths[] = {format("%s/ledger.txt", others), format("%s/absent.txt", others), others,
                           format("%s/ledger.txt/x", others), "near/ledger.txt"};
    for (size_t i = 0; i < sizeof paths / sizeof *paths; i++) {
        assert_false(scene_call(s, "read_file", json("{'path':'%s'}", paths[i])));
        assert_contains(scene_output(s), "deploymentCeiling.readPaths");
        assert_false(scene_call(s, "write_file", json("{'path':'%s','content':'x'}", paths[i])));
        assert_contains(scene_output(s), "deploymentCeiling.writePaths");
    }
    assert_int_equal(s->approvals, 0);
    assert_string_equal(read_text(others, "ledger.txt"), "the other's figures");

    scene_set(s, "{'deploymentCeiling':{'readPaths':['.','%s']}}", others);
    assert_true(scene_call(s, "read_file", json("{'path':'%s'}", *paths)));
}

TENANT(a_command_sees_only_its_own_workspace)
{
    const char *others = temp_dir();
    write_text(others, "ledger.txt", "the other's figures");
    setenv("OPERATORS_SECRET", "of the process", true);
    scene_set(s, "{'tools':['core'],'consentMode':'edit-enabled'}");
    scene_approve(s);
    assert_runs(s, format("echo mine >own.txt; env; find /tmp; test ! -e %s", others));
    assert_lacks(scene_output(s), others);
    assert_lacks(scene_output(s), format("seepient-stages-%u/", geteuid()));
    assert_lacks(scene_output(s), "OPERATORS_SECRET");
    assert_string_equal(read_text(s->workspace, "own.txt"), "mine\n");
}

TENANT(skills_come_only_from_sources)
{
    const char *source = temp_dir();
    write_text(source, "given/SKILL.md", SKILL("given"));
    write_text(s->workspace, ".seepient/skills/found/SKILL.md", SKILL("found"));
    scene_set(s, "{'skills':true,'sources':[{'directory':'%s'}]}", source);
    assert_true(scene_call(s, "use_skill", json("{'name':'given'}")));
    assert_contains(scene_output(s), "Do as given does.");
    assert_lacks(server_request_at(s->model, 0)->body, "Of found.");
}

enum { TENANTS = 100 };

/* It asks to write a file and then answers, both with the key that it was sent. */
static server_reply echo_key(const server_request *request, void *user)
{
    const char *key = server_header(request, "Authorization") + strlen("Bearer key-of-");
    (void)user;
    if (strstr(request->body, "tool_call_id"))
        return model_reply(&(model_turn){.text = format("Served %s", key)});
    return model_reply(
        &(model_turn){.calls = {{"write_file", json("{'path':'same.txt','content':'%s'}", key)}}});
}

/* Runs them all at once. The even ones allow for the project, and the odd ones deny. */
static void run_tenants(scene *s, seepient_options *const *tenants, int *asked)
{
    seepient_run *runs[TENANTS];
    for (int i = 0; i < TENANTS; i++)
        assert_int_equal(seepient_start("Go.", tenants[i], s->queue, (uint64_t)i, &runs[i], NULL),
                         0);
    for (int ended = 0; ended < TENANTS;) {
        seepient_event *event = seepient_queue_next(s->queue, 30000);
        assert_non_null(event);
        int i = (int)seepient_event_tag(event);
        if (seepient_event_get_type(event) == SEEPIENT_REQUEST_APPROVAL) {
            asked[i]++;
            i % 2 ? seepient_event_deny(event, "no")
                  : seepient_event_allow(event, SEEPIENT_SCOPE_PROJECT);
        } else if (seepient_event_result(event)) {
            assert_string_equal(seepient_result_text(seepient_event_result(event)),
                                format("Served t%d", i));
            seepient_run_free(runs[i]);
            ended++;
        }
        seepient_event_free(event);
    }
}

/* Makes the session "chat" for an even tenant, and then each finds only its own, if any. */
static void try_session(scene *s, seepient_options *tenant, int i)
{
    seepient_agent *agent;
    seepient_value *saved;
    if (i % 2 == 0) {
        seepient_options_set_json(tenant, json("{'sessionId':'chat'}"), NULL);
        assert_int_equal(seepient_create(tenant, &agent, NULL), SEEPIENT_OK);
        assert_int_equal(scene_chat(s, agent, "Go."), SEEPIENT_OK);
        seepient_agent_free(agent);
    }
    assert_int_equal(seepient_session_resume(tenant, "chat", &agent, NULL),
                     i % 2 ? SEEPIENT_NOT_FOUND : SEEPIENT_OK);
    if (!agent)
        return;
    assert_int_equal(seepient_agent_export(agent, &saved, NULL), SEEPIENT_OK);
    const char *served = strstr(value_text(saved), "Served ");
    assert_contains(served, json("Served t%d'", i));
    assert_lacks(served + 1, "Served ");
    seepient_agent_free(agent);
}

/* The same for the stored tool "lookup". */
static void try_stored_tool(const seepient_options *tenant, int i)
{
    const char *definition = json("{'slug':'lookup','name':'Lookup','description':'Of "
                                  "t%d.','inputSchema':{'type':'object'},'executionType':'http',"
                                  "'executionConfig':{'method':'GET','url':'%s'}}",
                                  i, server_dead_url());
    seepient_value *tool;
    if (i % 2 == 0)
        assert_int_equal(seepient_tool_create(tenant, definition, NULL, NULL), SEEPIENT_OK);
    assert_int_equal(seepient_tool_get(tenant, "lookup", &tool, NULL),
                     i % 2 ? SEEPIENT_NOT_FOUND : SEEPIENT_OK);
    if (tool)
        assert_contains(value_text(tool), format("Of t%d.", i));
}

/* They have the same workspace and the same names for things, so only the principal parts them. */
TENANT(a_hundred_tenants_on_one_runtime_get_nothing_of_each_others)
{
    seepient_options *tenants[TENANTS];
    int asked[TENANTS] = {0};
    seepient_value *value;
    server_handle(s->model, echo_key, NULL);
    scene_set(s,
              "{'baseUrl':null,'providerAccount':'own','providers':{'own':{'provider':"
              "'openai-compatible','baseUrl':'%s','credential':{'kind':'seepient','id':'key'}}},"
              "'tools':['write_file'],'approvalBroker':true}",
              model_url(s->model));
    for (int i = 0; i < TENANTS; i++) {
        tenants[i] = seepient_options_copy(s->options);
        seepient_options_set_principal(tenants[i], format("t%d", i));
        assert_int_equal(seepient_credential_set(tenants[i], "key", format("key-of-t%d", i), NULL),
                         0);
    }
    run_tenants(s, tenants, asked);
    run_tenants(s, tenants, asked);
    assert_refused(s, CREDENTIAL_REQUIRED, "no key");

    for (int i = 0; i < TENANTS; i++) {
        assert_int_equal(asked[i], 1 + i % 2);
        assert_int_equal(seepient_grant_list(tenants[i], &value, NULL), SEEPIENT_OK);
        assert_int_equal(seepient_value_first(value) == NULL, i % 2);
        seepient_value_free(value);
        assert_int_equal(seepient_audit_verify(tenants[i], NULL, NULL, NULL), SEEPIENT_OK);
        assert_int_equal(seepient_audit_list(tenants[i], NULL, 0, 1000, &value, NULL), SEEPIENT_OK);
        assert_non_null(seepient_value_first(value));
        for (const seepient_value *row = seepient_value_first(value); row;
             row = seepient_value_next(row))
            assert_contains(seepient_value_string(seepient_value_get(row, "record")),
                            json("'principal':'t%d'", i));
        seepient_value_free(value);
        try_stored_tool(tenants[i], i);
        try_session(s, tenants[i], i);
        seepient_options_free(tenants[i]);
    }
    assert_in_range(atoi(postgres_sql(database, "postgres",
                                      "SELECT count(*) FROM pg_stat_activity"
                                      " WHERE application_name = 'libseepient'")),
                    1, 8);
}

static const char *options_file(const scene *s, const char *members)
{
    const char *directory = temp_dir();
    write_text(directory, "options.json",
               json("{'baseUrl':'%s','model':'scripted','cwd':'%s',%s}", model_url(s->model),
                    s->workspace, members));
    return format("%s/options.json", directory);
}

TENANT(the_commands_work_on_a_tenant_through_an_options_file)
{
    scene_set(s, "{'principalId':'cli'}");
    scene_approve(s);
    s->scope = SEEPIENT_SCOPE_PROJECT;
    assert_true(scene_call(s, "write_file", json("{'path':'granted.txt','content':'x'}")));
    const char *file = options_file(
        s, json("'principalId':'cli','stores':'%s','sealingKey':'" KEY "','stateDir':false", url));
    program_fresh_directories(NULL);
#define WITH_FILE(...) SEEPIENT(.args = {__VA_ARGS__, "--options", file})->out.text
    assert_contains(WITH_FILE("audit", "list"), "write_file");
    assert_contains(WITH_FILE("audit", "export"), "granted.txt");
    assert_string_equal(json_at(WITH_FILE("audit", "verify"), "valid"), "true");
    assert_contains(WITH_FILE("grants", "list"), "granted.txt");
    assert_exit(
        SEEPIENT(.args = {"auth", "login", "main", "--options", file}, .input = "sk-12345678"), 0);
    assert_contains(WITH_FILE("auth", "list"), "main");
    const char *stateless =
        options_file(s, json("'principalId':'cli','stores':'%s','stateless':true", url));
    model_says(s->model, "Kept.");
    model_says(s->model, "Forgotten.");
    assert_exit(SEEPIENT(.args = {"chat", "--options", file}, .input = "First\n"), 0);
    assert_exit(SEEPIENT(.args = {"chat", "--options", stateless}, .input = "Second\n"), 0);
    assert_contains(WITH_FILE("sessions", "list"), "First");
    assert_lacks(WITH_FILE("sessions", "list"), "Second");
    file = options_file(s, json("'principalId':'cli'"));
    assert_string_equal(json_at(WITH_FILE("ask", "--json", "Hi"), "error.code"),
                        "TENANCY_STORE_INCOMPLETE");
}

TENANT(where_there_are_no_namespaces_a_tenant_runs_no_command)
{
    model_calls(s->model, SHELL, command_with("echo x >made", ""));
    model_says(s->model, "Done.");
    assert_int_equal(chmod(strstr(url, "host=") + strlen("host="), 0711), 0);
    outside(
        s, format("PATH=/usr/local/bin:/usr/bin ASAN_OPTIONS=detect_leaks=0 bwrap --dev-bind / / "
                  "--unshare-user --disable-userns '" BINARY_DIR
                  "/bin/seepient' ask Go --options %s </dev/null 2>&1",
                  options_file(
                      s, json("'principalId':'a','stores':'%s','consentMode':'autonomous'", url))));
    assert_contains(model_tool_result(s->model, 0), "Landlock cannot hide");
    assert_null(read_text(s->workspace, "made"));
}

/* Every path that the command and its children name to the kernel. Each variable would change or
 * break what it does, if it were obeyed. */
static const char *trace(scene *s, const char *home, const char *members, const char *words)
{
    const char *logs = temp_dir();
    outside(s, format("HOME=%1$s SEEPIENT_HOME=%1$s/state TMPDIR=%1$s/tmp PATH=%1$s/bin:/usr/bin "
                      "PGPASSFILE=%1$s/pass PGSSLCERT=%1$s/crt PGSSLROOTCERT=%1$s/ca PGPORT=1 "
                      "PGSSLMODE=odd PGTARGETSESSIONATTRS=standby PGREQUIREPEER=odd "
                      "KRB5CCNAME=%1$s/ticket http_proxy=%2$s ASAN_OPTIONS=detect_leaks=0 "
                      "strace -f -qq -e trace=%%file -o %3$s/calls '" BINARY_DIR
                      "/bin/seepient' %4$s --options %5$s </dev/null >%3$s/out 2>&1 || true",
                      home, server_dead_url(), logs, words, options_file(s, members)));
    return format("%s\n%s", read_text(logs, "out"), read_text(logs, "calls"));
}

/* Agrees to TLS, which has libpq look for certificates, and hangs up. */
static void *agree_to_tls(void *listener)
{
    char request[8] = "";
    int client = accept(*(int *)listener, NULL, NULL);
    if (recv(client, request, sizeof request, MSG_WAITALL) > 0 &&
        send(client, "S", 1, MSG_NOSIGNAL))
        recv(client, request, 1, 0);
    close(client);
    return request[0] == 0x16 ? listener : NULL; /* a handshake's first byte */
}

static void assert_no_home(const char *calls, const char *home)
{
    assert_lacks(calls, home);
    assert_lacks(calls, format("\"%s/.p", getpwuid(geteuid())->pw_dir));
    assert_lacks(calls, format("\"%s/.s", getpwuid(geteuid())->pw_dir));
}

SCENE(a_run_touches_no_home_directory)
{
    const char *home = temp_dir();
    const char *tools = json("'tools':['core','use_skill'],'consentMode':'autonomous'");
    for (int is_tenant = 0; is_tenant <= 1; is_tenant++) {
        model_calls(s->model, "write_file", json("{'path':'a%d','content':'x'}", is_tenant));
        model_calls(s->model, SHELL, command_with(format("cp a%1$d b%1$d", is_tenant), ""));
        model_says(s->model, "All done.");
        const char *calls = trace(s, home,
                                  json("%s,'stores':'%s','principalId':'traced','tenancy':'%s'",
                                       tools, url, is_tenant ? "multi" : "single"),
                                  "ask Go");
        assert_contains(calls, "All done.");
        assert_string_equal(read_text(s->workspace, format("b%d", is_tenant)), "x");
        if (is_tenant)
            assert_no_home(calls, home);
        else
            assert_contains(calls, home);
    }

    int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    struct sockaddr_in address = {AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    assert_int_equal(bind(listener, (struct sockaddr *)&address, sizeof address), 0);
    assert_int_equal(listen(listener, 1), 0);
    getsockname(listener, (struct sockaddr *)&address, &(socklen_t){sizeof address});
    pthread_t thread;
    pthread_create(&thread, NULL, agree_to_tls, &listener);
    const char *calls = trace(s, home,
                              json("'stateDir':false,'stores':'postgresql://u@127.0.0.1:%d/"
                                   "d?sslmode=require'",
                                   ntohs(address.sin_port)),
                              "audit list");
    shutdown(listener, SHUT_RDWR);
    void *began_tls;
    pthread_join(thread, &began_tls);
    close(listener);
    assert_non_null(began_tls);
    assert_no_home(calls, home);
}

int main(void)
{
    require_level(0);
    if (system("strace -qq -e trace=none true"))
        skip_program("strace does not work here");
    database = postgres_start();
    url = postgres_url(database, "admin", "postgres");
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_missing_or_ambient_is_refused_before_anything_runs),
        cmocka_unit_test(a_runtime_shares_its_accounts_but_not_its_credentials),
        cmocka_unit_test(a_host_tool_must_be_on_the_allowlist),
        cmocka_unit_test(three_stores_of_the_hosts_own_are_enough),
        cmocka_unit_test(the_example_serves_a_tenant),
        cmocka_unit_test(no_approval_opens_another_tenants_workspace),
        cmocka_unit_test(a_command_sees_only_its_own_workspace),
        cmocka_unit_test(skills_come_only_from_sources),
        cmocka_unit_test(a_hundred_tenants_on_one_runtime_get_nothing_of_each_others),
        cmocka_unit_test(the_commands_work_on_a_tenant_through_an_options_file),
        cmocka_unit_test(where_there_are_no_namespaces_a_tenant_runs_no_command),
        cmocka_unit_test(a_run_touches_no_home_directory),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    postgres_remove(database);
    return failed;
}
