/* An agent's MCP servers and their tools. For the loop's thread unless it says otherwise. */
#ifndef SP_AGENT_GATEWAY_H
#define SP_AGENT_GATEWAY_H

#include "agent/run.h"

typedef struct sp_gateway sp_gateway;

/* For the host's thread. It lives in the agent's arena, which fails if memory runs out. */
sp_gateway *sp_gateway_new(sp_agent *agent);

/* Any thread. Accepts NULL. */
void sp_gateway_free(sp_gateway *gateway);

/* Before each step. False if the agent's tools are up to date. Otherwise it makes them so, and then
 * calls `resume`, which asks again; or it ends the run. */
bool sp_gateway_takes_over(sp_run *run, void (*resume)(sp_run *run));

/* False unless the run was waiting for servers. */
bool sp_gateway_abort(sp_run *run);

/* For the host's thread: has a trial sign in to one server, and tells how that went. */
void sp_gateway_sign_in(sp_gateway *gateway, size_t index);
sp_error *sp_gateway_signed_in(const sp_gateway *gateway);

/* Any thread, after a run: what seepient_mcp_list() gives. */
void sp_put_gateway(sp_buf *out, const sp_agent *agent);

#endif
