/* Stores in memory that fail at random, before or after doing their work, and during whose calls
 * the run may be aborted. */
#include "faults/simulation/simulation.h"

#include <pthread.h>

typedef struct {
    sp_json *record;
    bool is_claimed;
} row;

enum { MOST_ROWS = 2048 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static row rows[MOST_ROWS];
static const char *keys[MOST_ROWS], *entries[MOST_ROWS];
static struct {
    sp_arena arena;
    bool may_misbehave, has_failed;
    size_t first_row; /* of the latest run */
    bool has_lost_rows;
    uint64_t audit_calls, ledger_calls, policy_calls, session_calls;
    size_t row_count, durable_rows, key_count;
    int64_t entry_count, policy_version;
    const char *policy, *instance;
} held;

typedef enum { WORKS, FAILS_FIRST, FAILS_AFTER } fate;

static fate enter(const char *store, uint64_t *calls)
{
    pthread_mutex_lock(&lock);
    if (!held.may_misbehave)
        return WORKS;
    uint64_t key = 3 * ++*calls;
    if (chance(store, key, sim.abort_rate)) {
        trace("abort during a call of the %s store", store);
        count("aborts");
        seepient_agent_abort(sim.agent);
    }
    if (!chance(store, key + 1, sim.fault_rate / 3))
        return WORKS;
    trace("the %s store fails", store);
    count("store faults");
    held.has_failed = true;
    return chance(store, key + 2, 30) ? FAILS_AFTER : FAILS_FIRST;
}

static seepient_error *leave(fate outcome, bool conflicts)
{
    pthread_mutex_unlock(&lock);
    if (outcome != WORKS)
        return seepient_error_new(SEEPIENT_STORE_FAILED, "The store is down.");
    return conflicts ? seepient_error_new(SEEPIENT_CONFLICT, "Too late.") : NULL;
}

static seepient_error *append_rows(void *self, size_t added, const char *const *principals,
                                   const char *const *row_keys, const char *const *records,
                                   bool durable)
{
    (void)self, (void)principals, (void)row_keys;
    fate outcome = enter("audit", &held.audit_calls);
    for (size_t i = 0; i < added && outcome != FAILS_FIRST; i++) {
        trace("audit %s", records[i]);
        row *next = &rows[held.row_count++];
        next->is_claimed = false;
        require(!sp_json_parse(sp_text_of(records[i]), &next->record), "a row is no JSON");
    }
    held.has_lost_rows |= added && outcome != WORKS;
    if (durable && outcome == WORKS)
        held.durable_rows = held.row_count;
    return leave(outcome, false);
}

static seepient_error *query_rows(void *self, const char *principal, const char *run_id,
                                  int64_t after, seepient_audit_visitor visit, void *context)
{
    (void)self, (void)principal, (void)run_id, (void)after, (void)visit, (void)context;
    return seepient_error_new(SEEPIENT_STORE_FAILED, "This trail cannot be read back.");
}

static bool has_key(const char *key)
{
    return sp_strings_contain((sp_strings){keys, held.key_count}, key);
}

static seepient_error *consume(void *self, const char *principal, const char *key, int64_t expiry)
{
    (void)self, (void)principal, (void)expiry;
    fate outcome = enter("ledger", &held.ledger_calls);
    bool conflicts = has_key(key);
    if (outcome != FAILS_FIRST)
        keys[held.key_count++] = sp_arena_string(&held.arena, key);
    return leave(outcome, conflicts);
}

static seepient_error *load_policy(void *self, const char *principal, const char *project,
                                   int64_t known, int64_t *version, seepient_text_visitor visit,
                                   void *context)
{
    (void)self, (void)principal, (void)project;
    fate outcome = enter("policy", &held.policy_calls);
    *version = held.policy_version;
    if (outcome != FAILS_FIRST && *version && *version != known)
        visit(context, held.policy);
    return leave(outcome, false);
}

static seepient_error *save_policy(void *self, const char *principal, const char *project,
                                   int64_t expected, const char *document)
{
    (void)self, (void)principal, (void)project;
    fate outcome = enter("policy", &held.policy_calls);
    bool conflicts = expected != held.policy_version;
    if (outcome != FAILS_FIRST && !conflicts) {
        held.policy = sp_arena_string(&held.arena, document);
        held.policy_version++;
    }
    return leave(outcome, conflicts);
}

/* An episode has at most one session. */
static seepient_error *append_entries(void *self, const char *principal, const char *id,
                                      const char *instance, int64_t expected, size_t added,
                                      const char *const *texts, const char *summary, bool durable)
{
    (void)self, (void)principal, (void)id, (void)summary, (void)durable;
    fate outcome = enter("session", &held.session_calls);
    bool conflicts =
        expected != held.entry_count || (expected && !sp_equal(instance, held.instance));
    for (size_t i = 0; i < added && outcome != FAILS_FIRST && !conflicts; i++) {
        trace("session %s", texts[i]);
        held.instance = sp_arena_string(&held.arena, instance);
        entries[held.entry_count++] = sp_arena_string(&held.arena, texts[i]);
    }
    return leave(outcome, conflicts);
}

static seepient_error *read_entries(void *self, const char *principal, const char *id,
                                    int64_t after, seepient_entry_visitor visit, void *context)
{
    (void)self, (void)principal, (void)id;
    fate outcome = enter("session", &held.session_calls);
    for (int64_t i = after; i < held.entry_count && outcome != FAILS_FIRST; i++)
        if (!visit(context, held.instance, i + 1, entries[i]))
            break;
    return leave(outcome, false);
}

static seepient_error *list_sessions(void *self, const char *principal, int64_t before,
                                     size_t limit, seepient_session_visitor visit, void *context)
{
    (void)self, (void)principal, (void)before, (void)limit, (void)visit, (void)context;
    trial_fail("a run listed the sessions");
}

static seepient_error *remove_session(void *self, const char *principal, const char *id)
{
    (void)self, (void)principal, (void)id;
    trial_fail("a run removed its session");
}

void stores_attach(seepient_options *options)
{
    static const seepient_audit_methods audit = {sizeof audit, append_rows, query_rows};
    static const seepient_ledger_methods ledger = {sizeof ledger, consume, consume};
    static const seepient_policy_methods policy = {sizeof policy, load_policy, save_policy};
    static const seepient_session_methods sessions = {sizeof sessions, append_entries, read_entries,
                                                      list_sessions, remove_session};
    seepient_store *stores[] = {seepient_store_new_audit(&audit, NULL, NULL),
                                seepient_store_new_ledger(&ledger, NULL, NULL),
                                seepient_store_new_policy(&policy, NULL, NULL),
                                seepient_store_new_sessions(&sessions, NULL, NULL)};
    for (size_t i = 0; i < SP_COUNT(stores); i++) {
        seepient_options_set_store(options, stores[i]);
        seepient_store_free(stores[i]);
    }
}

void stores_reset(void)
{
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < held.row_count; i++)
        sp_json_free(rows[i].record);
    sp_arena_free(&held.arena);
    memset(&held, 0, sizeof held);
    pthread_mutex_unlock(&lock);
}

void stores_misbehave(bool allowed)
{
    pthread_mutex_lock(&lock);
    held.may_misbehave = allowed;
    pthread_mutex_unlock(&lock);
}

/* These three are for between runs, when no store is called. */
void stores_begin_run(void)
{
    held.first_row = held.row_count;
    held.has_lost_rows = false;
}

bool stores_have_lost_rows(void)
{
    return held.has_lost_rows;
}

bool stores_have_failed(void)
{
    return held.has_failed;
}

bool stores_have_consumed(const char *digest)
{
    pthread_mutex_lock(&lock);
    bool consumed = has_key(digest);
    pthread_mutex_unlock(&lock);
    return consumed;
}

bool stores_have_saved(const call *made)
{
    char name[48];
    snprintf(name, sizeof name, "n%d\\\"", (int)(made - sim.calls));
    pthread_mutex_lock(&lock);
    bool saved = false;
    for (int64_t i = held.entry_count; !saved && i--;)
        saved = strstr(entries[i], name);
    pthread_mutex_unlock(&lock);
    return saved;
}

static const char *field(size_t index, const char *key)
{
    return sp_json_get_string(rows[index].record, key);
}

/* The latest, since a helper's calls may have the ids that others had. */
bool stores_claim_row(const call *made, bool must_be_durable)
{
    pthread_mutex_lock(&lock);
    bool found = false;
    for (size_t i = must_be_durable ? held.durable_rows : held.row_count;
         !found && i-- > held.first_row;) {
        found = !rows[i].is_claimed && sp_equal(field(i, "state"), "dispatched") &&
                sp_equal(field(i, "call"), made->id) &&
                sp_equal(field(i, "tool"), tool_names[made->tool]) &&
                (!*made->digest || sp_equal(field(i, "actionDigest"), made->digest));
        rows[i].is_claimed |= found && must_be_durable;
    }
    pthread_mutex_unlock(&lock);
    return found;
}

void stores_require_outcomes(void)
{
    for (size_t i = held.first_row; i < held.row_count; i++) {
        if (!sp_equal(field(i, "state"), "dispatched"))
            continue;
        size_t last = i + 1;
        while (last < held.row_count &&
               !sp_equal(field(last, "actionDigest"), field(i, "actionDigest")))
            last++;
        require(last < held.row_count, "the action of %s has no outcome", field(i, "call"));
        const char *state = field(last, "state");
        require(!rows[i].is_claimed || sp_equal(state, "succeeded") || sp_equal(state, "failed") ||
                    sp_equal(state, "indeterminate"),
                "%s had an effect, but is recorded as %s", field(i, "call"), state);
    }
}
