/* faults-simulation [RUNS [FIRST_SEED [REPEATS]]]. With REPEATS it plays only that seed, that many
 * times, and prints all that happens. */
#include "faults/simulation/simulation.h"

#include <inttypes.h>
#include <pthread.h>

enum { PROFILES = 1024, MOST_TURNS = 4, MOST_COUNTERS = 64 };

episode sim;

static long wanted_runs, first_seed, repeats;
static profile profiles[PROFILES];
static seepient_runtime *runtime;
static const char *workspace;
static int port;
static long runs;

static struct {
    const char *what;
    long times;
} counters[MOST_COUNTERS];

static unsigned draw(uint64_t seed, const char *what, uint64_t key, size_t choices)
{
    for (; *what; what++)
        key = key * 1099511628211 + (uint8_t)*what;
    return (unsigned)(scramble(scramble(seed) ^ key) % choices);
}

unsigned pick(const char *what, uint64_t key, size_t choices)
{
    return draw(sim.seed, what, key, choices);
}

bool chance(const char *what, uint64_t key, int percent)
{
    return (int)pick(what, key, 100) < percent;
}

void trace(const char *pattern, ...)
{
    if (!repeats)
        return;
    va_list arguments;
    va_start(arguments, pattern);
    flockfile(stdout);
    vprintf(pattern, arguments);
    putchar('\n');
    funlockfile(stdout);
    va_end(arguments);
}

static long *counter(const char *what)
{
    size_t i = 0;
    while (counters[i].what && !sp_equal(counters[i].what, what))
        i++;
    counters[i].what = what;
    return &counters[i].times;
}

void count(const char *what)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    ++*counter(what);
    pthread_mutex_unlock(&lock);
}

static const char *account(unsigned index)
{
    return index ? sp_protocol_names[index] : "own";
}

static void put_models(sp_buf *out, uint64_t variant)
{
    put(out, "'providers':{'own':{'provider':'host'}");
    for (sp_protocol each = 1; each <= SP_PROTOCOL_GEMINI; each++)
        put(out, ",'%s':{'protocol':'%s','baseUrl':'http://127.0.0.1:%d'}", account(each),
            account(each), port);
    unsigned first = draw(variant, "account", 0, 5);
    put(out, "},'modelAssignments':{'text':{'standard':{'providerAccount':'%s','model':'m'",
        account(first));
    if (draw(variant, "falls back", 0, 2))
        put(out, ",'fallbacks':[{'providerAccount':'%s','model':'m'}]",
            account((first + 1 + draw(variant, "fallback", 0, 4)) % 5));
    put(out, "}}},'retry':{'maxAttempts':%u,'baseDelayMs':0,'cooldownMs':0}",
        1 + draw(variant, "attempts", 0, 2));
}

#define PATH_SCHEMA "{'type':'object','properties':{'path':{'type':'string'}},'required':['path']}"

static void put_tools(sp_buf *out)
{
    static const char *const risks[] = {"safe", "edit", "high", "edit"};
    put(out, ",'tools':['write_file',{'agent':{'name':'helper','description':'','maxSteps':2}}");
    for (tool each = LOOK; each <= SIGN; each++)
        put(out,
            ",{'definition':{'function':{'name':'%s','parameters':" PATH_SCHEMA "}},"
            "'trust':'host','declaration':{'risk':'%s'},'requireApproval':%s}",
            tool_names[each], risks[each], each == SIGN ? "true" : "false");
    put(out,
        ",{'definition':{'function':{'name':'draft','parameters':" PATH_SCHEMA "}},"
        "'trust':'prepared','allowedOperationKinds':['commit-files']},"
        "{'name':'post','inputSchema':" PATH_SCHEMA ",'executionType':'http',"
        "'executionConfig':{'method':'POST','url':'http://127.0.0.1:%d/post/${path}'}}]",
        port);
}

/* Whether a variant has what one in `rarity` has, in which case its options get `text`. */
static bool sometimes(sp_buf *out, uint64_t variant, size_t rarity, const char *text)
{
    bool has = !draw(variant, text, 0, rarity);
    if (has)
        put(out, ",%s", text);
    return has;
}

static void make_profile(profile *made, uint64_t variant)
{
    sp_buf text = {0};
    put(&text, "{'stateDir':false,'skills':false,'files':'host','cwd':'%s','maxSteps':%u,",
        workspace, 1 + draw(variant, "steps", 0, 5));
    put_models(&text, variant);
    put_tools(&text);
    put(&text, ",'approvalBroker':%s", draw(variant, "broker", 0, 6) ? "true" : "false");
    made->mode = (seepient_consent)draw(variant, "mode", 0, 4);
    made->has_hook = sometimes(&text, variant, 5, "'beforeToolCall':true");
    made->has_session = sometimes(&text, variant, 3, "'sessionId':'one'");
    made->has_middleware = sometimes(&text, variant, 6, "'middleware':[{'use':'host','name':'m'}]");
    made->has_ceiling = sometimes(&text, variant, 8, "'deploymentCeiling':{'maxRisk':'edit'}");
    made->approvals_expire = sometimes(&text, variant, 20, "'approvalTimeoutMs':1");
    sometimes(&text, variant, 4, "'models':{'m':{'contextWindow':1000}}");
    sometimes(&text, variant, 10, "'outputSchema':{'properties':{'a':{'type':'integer'}}}");
    if (!sometimes(&text, variant, 10, "'budget':{'tokens':500}"))
        sometimes(&text, variant, 20, "'budget':{'seconds':0.001}");
    put(&text, "}");
    trace("options %s, mode %d", text.data, made->mode);

    made->options = seepient_options_new();
    require_ok(seepient_options_set_json(made->options, text.data, &trial_error));
    seepient_options_set_consent_mode(made->options, made->mode);
    seepient_options_set_runtime(made->options, runtime);
    stores_attach(made->options);
    sp_buf_free(&text);
}

static void switch_model(uint64_t key)
{
    sp_buf text = {0};
    put(&text, "{'providerAccount':'%s','model':'m'}", account(pick("new account", key, 5)));
    require_ok(seepient_agent_switch_model(sim.agent, text.data, &trial_error));
    sp_buf_free(&text);
}

static seepient_status run_once(const char *prompt, uint64_t *number)
{
    seepient_status status = host_run(prompt, ++*number);
    count(seepient_status_name(status));
    runs++;
    return status;
}

/* A resumed run that ends before it has been claimed is still suspended. */
static seepient_status take_turn(uint64_t *number)
{
    if (chance("switches", *number, 25))
        switch_model(*number);
    seepient_status status = run_once("Go on.", number);
    while (status == SEEPIENT_SUSPENDED && chance("resumes", *number, 80))
        status = run_once(NULL, number);
    if (sim.profile->has_session && status != SEEPIENT_OK)
        seepient_agent_cancel_suspended(sim.agent, NULL);
    return status;
}

static void play(uint64_t seed)
{
    static const int fault_rates[] = {0, 0, 9, 30}, abort_rates[] = {0, 0, 2, 8};
    trial_begin("seed %" PRIu64 ". Replay it with: faults-simulation 1 %" PRIu64 " 1", seed, seed);
    profile *chosen = &profiles[seed % PROFILES];
    if (!chosen->options)
        make_profile(chosen, seed % PROFILES);
    stores_reset();
    sim = (episode){.seed = seed, .profile = chosen};
    sim.fault_rate = fault_rates[pick("fault rate", 0, SP_COUNT(fault_rates))];
    sim.abort_rate = abort_rates[pick("abort rate", 0, SP_COUNT(abort_rates))];
    require_ok(seepient_create(chosen->options, &sim.agent, &trial_error));

    uint64_t number = 0;
    seepient_status last = SEEPIENT_OK;
    for (unsigned turns = 1 + pick("turns", 0, MOST_TURNS); turns--;)
        last = take_turn(&number);
    if (chosen->has_session)
        judge_session(last);
    judge_history(sim.agent);
    seepient_agent_free(sim.agent);
}

/* A simulation that no longer gets anywhere would break no rule. */
static void require_variety(void)
{
    static const char *const wanted[] = {"effects", "approvals", "compactions",  "OK",
                                         "ABORTED", "SUSPENDED", "STORE_FAILED", "PROVIDER_ERROR"};
    for (size_t i = 0; i < SP_COUNT(wanted); i++)
        require(*counter(wanted[i]) >= runs / 1000, "there were too few %s", wanted[i]);
}

TEST(no_seed_breaks_a_rule_of_the_loop_or_the_gate)
{
    workspace = temp_dir();
    port = mock_listen(uv_default_loop(), model_serve);
    host_open(uv_default_loop());
    require_ok(seepient_runtime_new(NULL, &runtime, &trial_error));
    long seed = first_seed;
    for (long i = 0; i < repeats; i++)
        play(seed);
    while (!repeats && runs < wanted_runs)
        play(seed++);

    require_ok(seepient_runtime_close(runtime, &trial_error));
    seepient_runtime_free(runtime);
    host_close();
    stores_reset();
    for (size_t i = 0; i < PROFILES; i++)
        seepient_options_free(profiles[i].options);
    printf("%ld runs of %ld seeds from %ld, in %.1f s of CPU\n", runs,
           seed - first_seed + !!repeats, first_seed, (double)clock() / CLOCKS_PER_SEC);
    for (size_t i = 0; counters[i].what; i++)
        printf("%12ld %s\n", counters[i].times, counters[i].what);
    if (!repeats)
        require_variety();
}

int main(__attribute__((unused)) int argument_count, char **arguments)
{
    wanted_runs = trial_argument(arguments, 1, BY_BUILD(3000, 1000));
    first_seed = trial_argument(arguments, 2, 1);
    repeats = trial_argument(arguments, 3, 0);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_seed_breaks_a_rule_of_the_loop_or_the_gate),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
