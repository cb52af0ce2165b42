/*
 * A seed makes an episode: an agent with random options, and a few runs of it against a model, a
 * host and stores that do random things. Each choice is a function of the seed and of what it is
 * about, so the order in which threads get to it does not change it.
 */
#ifndef TEST_FAULTS_SIMULATION_H
#define TEST_FAULTS_SIMULATION_H

#include "faults/mock.h"
#include "faults/speech.h"

enum { MOST_CALLS = 200, MOST_NOTES = 256, ID_SIZE = 100 };

/* What the model can call. The three FILE ones are write_file, on different paths. */
typedef enum { LOOK, CHANGE, PAY, SIGN, POST, DRAFT, FILE_INSIDE, FILE_HOOK, HELPER, BOGUS } tool;
extern const char *const tool_names[];

/* What the options of an episode say. */
typedef struct {
    seepient_consent mode;
    bool has_hook, has_session, has_middleware, has_ceiling, approvals_expire;
    seepient_options *options;
} profile;

/* A call that the model made. Its arguments carry its number, whatever becomes of its id. */
typedef struct {
    tool tool;
    bool
        is_void; /* its answer was not whole, its arguments are bad, or it was said not to be run */
    bool is_helpers, passed_hook, is_approved, is_refused, had_effect, is_audited;
    char id[ID_SIZE], digest[SEEPIENT_HASH_SIZE];
} call;

typedef struct {
    uint64_t seed;
    const profile *profile;
    seepient_agent *agent;
    int fault_rate, abort_rate; /* in a hundred */
    call calls[MOST_CALLS];     /* from 1 */
    int call_count, answer_count;
    bool granted[BOGUS][SEEPIENT_SCOPE_PROJECT + 1];

    /* Of the run in progress. */
    bool is_running, is_stalled;
    const char *final_words; /* if the model's latest answer was a whole one with no call */
} episode;
extern episode sim;

/* In main.c. */
unsigned pick(const char *what, uint64_t key, size_t choices);
bool chance(const char *what, uint64_t key, int percent);
void trace(const char *pattern, ...) SP_PRINTF(1, 2);
void count(const char *what); /* for the report; any thread */

/* In model.c. */
void model_serve(const char *path, sp_text body, mock_reply *reply);
void model_answer_as_host(seepient_event *request);
call *call_named_in(const char *text); /* NULL if it names none of this episode's */

/* In host.c. A run that is suspended is resumed by passing no prompt. */
void host_open(uv_loop_t *loop);
void host_close(void);
void host_read_events(void);
seepient_status host_run(const char *prompt, uint64_t number);

/* In judge.c. */
void judge_effect(call *made);
void judge_result(call *made, bool success, const char *output);
void judge_run(const seepient_result *result, int first_call);
void judge_history(seepient_agent *agent);
void judge_session(seepient_status last);

/* In stores.c. */
void stores_attach(seepient_options *options);
void stores_reset(void);
void stores_misbehave(bool allowed);
void stores_begin_run(void);
bool stores_have_lost_rows(void); /* of that run */
bool stores_have_failed(void);    /* in the episode */
bool stores_have_consumed(const char *digest);
bool stores_have_saved(const call *made);

/* Marks a `dispatched` row of the call as used by an effect, if there is one. */
bool stores_claim_row(const call *made, bool must_be_durable);

/* Requires a final row for each `dispatched` one, which is true of what was claimed. */
void stores_require_outcomes(void);

#endif
