/* What the host's middleware can change of a run. `by` is its name, for the errors. */
#ifndef SP_AGENT_AMEND_H
#define SP_AGENT_AMEND_H

#include "agent/run.h"

/* `index` is that of the run's message that is coming in. The caller gives the agent its former
 * model options back. */
sp_error *sp_amend_request(sp_run *run, const char *by, size_t index, const sp_json *json);

/* Takes the text. The host hears it, and the conversation keeps it, as if the model had said it. */
sp_error *sp_answer_for_model(sp_run *run, const char *by, sp_buf *text);

/* Takes the text. The final answer becomes that in the conversation too, or goes if it is blank. */
sp_error *sp_amend_answer(sp_run *run, const char *by, sp_buf *text);

#endif
