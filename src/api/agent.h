/* What a seepient_agent holds. */
#ifndef SP_API_AGENT_H
#define SP_API_AGENT_H

#include "agent/agent.h"
#include "api/options.h"

struct seepient_agent {
    sp_refs refs; /* the host's, and a blocking turn's, whose callback may free the agent */
    sp_agent *core;
    seepient_options *options;       /* for the callbacks */
    seepient_options *model_options; /* the same after any switches of model, or NULL */
    atomic_bool chatting;            /* until a blocking turn's last callback has returned */
};

/* seepient_create() with another sessionId, or none. NULL if it sets the error. */
seepient_agent *sp_handle_create_in(const seepient_options *options, const char *id,
                                    sp_error **error);

/* Hands `made` to the host, or if there is a fault frees it. It may then be NULL. */
seepient_status sp_report_agent(sp_error *fault, seepient_agent *made, seepient_agent **agent,
                                seepient_error **error);

/* Checks that the handle, which may be NULL, can be used, and claims the agent. */
sp_error *sp_handle_claim(seepient_agent *agent);

/* The same, with its session read if it has one. */
sp_error *sp_handle_claim_open(seepient_agent *agent);

/* With the claim: its options, with all that has been switched since. */
const seepient_options *sp_handle_options(const seepient_agent *agent);

/* With the claim: runs `perform` on the store thread and waits.  */
sp_error *sp_handle_in_store(seepient_agent *agent, sp_error *(*perform)(sp_agent *core));

#endif
