/* MCP. The option is refused, so no agent has a gateway. */
#include "api/mcp.h"

#include "agent/gateway.h"
#include "api/status.h"
#include "core/left_out.h"

#include <seepient/seepient.h>

#define PART "MCP gateway"

sp_error *sp_mcp_settle(sp_config *config, const seepient_options *options)
{
    (void)options;
    const sp_json *servers = config->settings.mcp_servers;
    bool is_empty = sp_json_type(servers) == SEEPIENT_TYPE_OBJECT && !sp_json_first(servers);
    return is_empty ? NULL : sp_left_out(PART " for mcpServers");
}

sp_gateway *sp_gateway_new(sp_agent *agent)
{
    (void)agent;
    return NULL;
}

void sp_gateway_free(sp_gateway *gateway)
{
    (void)gateway;
}

bool sp_gateway_takes_over(sp_run *run, void (*resume)(sp_run *run))
{
    (void)run, (void)resume;
    return false;
}

bool sp_gateway_abort(sp_run *run)
{
    (void)run;
    return false;
}

seepient_status seepient_mcp_list(const seepient_options *options, seepient_value **servers,
                                  seepient_error **error)
{
    (void)options;
    SP_CLEAR(servers);
    return sp_report(sp_left_out(PART), error);
}

seepient_status seepient_mcp_call(const seepient_options *options, const char *tool,
                                  const char *input, seepient_value **report,
                                  seepient_error **error)
{
    (void)tool, (void)input;
    return seepient_mcp_list(options, report, error);
}

seepient_status seepient_mcp_login(const seepient_options *options, const char *server,
                                   seepient_error **error)
{
    (void)options, (void)server;
    return sp_report(sp_left_out(PART), error);
}

seepient_status seepient_mcp_logout(const seepient_options *options, const char *server,
                                    seepient_error **error)
{
    return seepient_mcp_login(options, server, error);
}
