/* One tool call, from its arguments through its actions to its result. For the loop's thread. */
#ifndef SP_AGENT_CALL_H
#define SP_AGENT_CALL_H

#include "agent/agent.h"
#include "agent/suspension.h"
#include "gate/passage.h"

typedef struct sp_tool_call {
    /* The owner zeroes the rest and sets these. */
    const sp_agent *agent;
    sp_gate_run *gate;
    const sp_message *message; /* the model's, which has the call */
    const sp_part *part;
    /* Called once, perhaps from within start or abort. The result is then in `call.result`. */
    void (*done)(struct sp_tool_call *call);
    void *context;
    /* As a passage has them, for what the whole step or run has to do with suspending. */
    const char *(*obstacle)(struct sp_tool_call *call);
    void (*parked)(struct sp_tool_call *call);

    sp_call call;
    sp_arena arena;
    sp_yield yield;
    sp_work work;
    sp_passage passage;
    sp_request *request; /* to the host, while one is open */
    bool awaits_hook, in_gate;
    int64_t started_at;

    /* For parking.c. */
    const sp_saved_call *saved; /* in a resumed step */
    sp_outcome prepared;        /* the host's draft */
    sp_buf approved;            /* the digests of its reads that needed approval */
    bool cannot_repeat, is_parked;
} sp_tool_call;

/* Makes the message for the result, so that ending the call needs no memory. */
bool sp_tool_call_init(sp_tool_call *call);

/* Whether it can change what another call would see, or asks a model, so that it must
 * run alone and keep its place in line. */
bool sp_tool_call_is_exclusive(const sp_tool_call *call);

/* With a `refusal`, the call is not run, and that is its result. */
void sp_tool_call_start(sp_tool_call *call, const sp_error *refusal);
void sp_tool_call_abort(sp_tool_call *call);

/* Ends a parked call with this error, which it takes. */
void sp_tool_call_release(sp_tool_call *call, sp_error *error);

#endif
