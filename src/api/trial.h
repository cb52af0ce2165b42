/* An agent for a run with no model. It has no session, and whatever needs approval has it. */
#ifndef SP_API_TRIAL_H
#define SP_API_TRIAL_H

#include "agent/trial.h"
#include "api/options.h"

typedef struct {
    seepient_options *options;
    sp_agent *agent;
} sp_trial;

/* `options` may be NULL. Close the trial whether this worked or not. */
sp_error *sp_trial_open(sp_trial *trial, const seepient_options *options);
void sp_trial_close(sp_trial *trial);

/* Once the agent has its call. `result` may be NULL. */
sp_error *sp_trial_run(sp_trial *trial, seepient_result **result);

#endif
