/* A run: one turn of an agent, as a small state machine on the loop. */
#ifndef SP_AGENT_RUN_H
#define SP_AGENT_RUN_H

#include "agent/agent.h"
#include "agent/batch.h"
#include "agent/result.h"
#include "io/cancel.h"
#include "providers/codecs/index.h"

/* What a conversation on the side says is no part of the run's answer. */
#define SP_SIDE_EVENTS                                                                             \
    (SP_EVENT_BIT(SEEPIENT_EVENT_TEXT) | SP_EVENT_BIT(SEEPIENT_EVENT_REASONING) |                  \
     SP_EVENT_BIT(SEEPIENT_EVENT_STEP))

typedef struct sp_run {
    sp_agent *agent;
    sp_channel *channel;
    sp_done *done;
    sp_result *result; /* the DONE event's */
    sp_task start;
    sp_activity activity;
    sp_cancel_watch cancel;
    sp_timer *deadline;
    sp_gate_run gate;

    /* The run that the host started, which may be this one. Only that has a gate, a budget and an
     * end that the host hears of; another, which is a tool call's, ends with `on_end`. */
    struct sp_run *root;
    void (*on_end)(struct sp_run *run, sp_error *error);

    int64_t steps, max_steps, corrections;
    bool out_of_time;
    sp_model *asking; /* while a model is called */
    sp_batch *batch;  /* while tools run */
    sp_error *stop;   /* why the run ends once they have their results */
    struct sp_replay *aside_replay;
    struct sp_chain *chain; /* its place among the middleware, if there is any */
    bool is_admitted;       /* once that has let its prompt in, or answered it */

    /* For suspend.c and resume.c. */
    int64_t running_since; /* as if it had never been suspended */
    struct sp_resumption *resumption;
    bool is_stored;

    /* For compaction.c and call_ids.c. */
    bool has_new_summary, stays_crowded, watches_call_ids;
    sp_index call_ids;
    size_t renamed_calls;

    /* While it waits for the session store. */
    sp_work store_work;
    void (*after_save)(struct sp_run *run, sp_error *error);
} sp_run;

static inline bool sp_is_blank(const char *text)
{
    return !text[strspn(text, " \t\r\n")];
}

/* In start.c, for any thread. Claims the agent and begins the channel. `cancel` may be NULL. */
sp_error *sp_run_start(sp_agent *agent, const char *prompt, sp_channel *channel, sp_cancel *cancel);

sp_error *sp_prompt_check(const char *prompt);

/* The rest is for the loop's thread. */

/* Adds a user message with this text, to the images that wait if there are some. */
sp_error *sp_run_say(sp_run *run, const char *text);

/* Room for `count` more messages, so that adding them cannot fail. */
bool sp_run_reserve(sp_run *run, size_t count);
void sp_run_add(sp_run *run, sp_message *message);

/* Puts `message`, or with NULL nothing, in the place of the run's last, unless that is saved. */
void sp_run_replace_last(sp_run *run, sp_message *message);

/* Both are about the root, and its agent. */
void sp_run_charge(sp_run *run, const sp_usage *usage);
sp_error *sp_run_check_budget(const sp_run *run);

/* Emits a WARNING, with no secret in its text. */
void sp_run_warn(const sp_run *run, const char *kind, const char *subject, const char *format, ...)
    SP_PRINTF(4, 5);

/* The set-up for a conversation on the side, with the model of `like`, no tools and this system
 * prompt. It points at `options`, which this fills. */
sp_model_setup sp_run_side_setup(const sp_run *run, const sp_agent *like,
                                 sp_provider_options *options, const char *system_prompt);

/* After the channel has been aborted: stops what the run waits on. */
void sp_run_interrupt(sp_run *run);

/* Has the store thread do this with `store_work`, or save what is new, and calls `then`, which
 * takes the error. If the agent has no session, they call it at once. */
void sp_run_use_session(sp_run *run, sp_error *(*perform)(sp_work *work),
                        void (*then)(sp_run *run, sp_error *error));
void sp_run_save(sp_run *run, void (*then)(sp_run *run, sp_error *error));

/* Takes the error, which is NULL for a whole answer. The run may be gone when this returns. */
void sp_run_finish(sp_run *run, sp_error *error);

/* For one that could not start. */
void sp_run_free(sp_run *run);

/* In steering.c. Adds the messages that wait, and with `is_last` accepts no more. False if memory
 * runs out. */
bool sp_run_take_steering(sp_run *run, bool is_last);

/* In steering.c. If no message waits, it accepts no more, and is true. */
bool sp_run_end_steering(sp_run *run);

/* In steering.c, for middleware, which takes them one by one. The caller frees the message, which
 * is NULL if none waits. */
sp_message *sp_run_next_steering(sp_run *run);

/* In call_ids.c. Once they are watched, a new message's calls are renamed if the run has had their
 * ids. Both are false if memory runs out. */
bool sp_run_watch_call_ids(sp_run *run);
bool sp_run_distinguish_calls(sp_run *run, sp_message *message);

/* In loop.c: takes the next step. */
void sp_run_ask_model(sp_run *run);

/* In loop.c: ends a step, for a batch whose context is the run. */
void sp_run_take_results(void *context, sp_message *results);

#endif
