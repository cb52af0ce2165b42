/* Trying the servers of `mcpServers`, with no model. These block; docs/mcp.md has the reports. */
#ifndef SEEPIENT_MCP_H
#define SEEPIENT_MCP_H

#include <seepient/error.h>

/* Starts them all: [{name, protocolVersion, error, warnings, tools}]. */
SEEPIENT_API seepient_status seepient_mcp_list(const seepient_options *options,
                                               seepient_value **servers, seepient_error **error);

/* Calls "server__tool" through the gate, as approved: {success, output, images, durationMs, runId}.
 * `input` is a JSON object, or NULL. */
SEEPIENT_API seepient_status seepient_mcp_call(const seepient_options *options, const char *tool,
                                               const char *input, seepient_value **report,
                                               seepient_error **error);

/* Signs in to a server anew, through SEEPIENT_REQUEST_LOGIN, and stores the tokens; and removes
 * them, which is NOT_FOUND if there are none. See docs/mcp-auth.md. */
SEEPIENT_API seepient_status seepient_mcp_login(const seepient_options *options, const char *server,
                                                seepient_error **error);
SEEPIENT_API seepient_status seepient_mcp_logout(const seepient_options *options,
                                                 const char *server, seepient_error **error);

#endif
