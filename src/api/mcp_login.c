/* Signing in to an MCP server, and out. */
#include "agent/gateway.h"
#include "api/admin.h"
#include "api/trial.h"
#include "brokers/mcp/settings.h"

#include <seepient/mcp.h>

static sp_error *find_server(const sp_config *config, const char *name, size_t *index)
{
    const sp_mcp_settings *servers = config->mcp_servers.items;
    if (!name)
        return sp_require(name, "server");
    for (*index = 0; *index < config->mcp_servers.count; ++*index) {
        if (!sp_equal(servers[*index].profile.name, name))
            continue;
        return sp_mcp_signs_in(&servers[*index])
                   ? NULL
                   : sp_error_new(SEEPIENT_INVALID_ARGUMENT,
                                  "There is no signing in to \"%.100s\": that is for a server with "
                                  "a url, and no Authorization in its headers.",
                                  name);
    }
    return sp_error_new(SEEPIENT_NOT_FOUND,
                        "mcpServers has no server \"%.100s\", or it is disabled.", name);
}

static sp_error *log_in(sp_trial *trial, const char *server)
{
    sp_agent *agent = trial->agent;
    size_t index = 0;
    sp_error *error = find_server(agent->config, server, &index);
    if (error)
        return error;
    if (!agent->config->settings.mcp_login.redirect_uri)
        return sp_error_new(SEEPIENT_INVALID_OPTION, "Set mcpLogin.redirectUri, and a callback for "
                                                     "SEEPIENT_REQUEST_LOGIN.");
    sp_gateway_sign_in(agent->gateway, index);
    if ((error = sp_agent_set_trial_call(agent, "", "")) || (error = sp_trial_run(trial, NULL)))
        return error;
    return sp_gateway_signed_in(agent->gateway);
}

seepient_status seepient_mcp_login(const seepient_options *options, const char *server,
                                   seepient_error **error)
{
    sp_trial trial;
    sp_error *fault = sp_trial_open(&trial, options);
    if (!fault)
        fault = log_in(&trial, server);
    sp_trial_close(&trial);
    return sp_report(fault, error);
}

static sp_error *log_out(void *context)
{
    const sp_admin *admin = context;
    const sp_config *config = admin->setup.config;
    size_t index = 0;
    sp_error *error = find_server(config, admin->id, &index);
    if (error)
        return error;
    sp_arena arena = {0};
    const char *id = sp_oauth_credential_id(
        &arena, admin->id, ((const sp_mcp_settings *)config->mcp_servers.items)[index].url);
    error = arena.failed ? sp_error_no_memory() : sp_credential_remove(admin->setup.stores, id);
    sp_arena_free(&arena);
    if (!error || error->status != SEEPIENT_NOT_FOUND)
        return error;
    sp_error_free(error);
    return sp_error_new(SEEPIENT_NOT_FOUND, "You are not signed in to \"%.100s\".", admin->id);
}

seepient_status seepient_mcp_logout(const seepient_options *options, const char *server,
                                    seepient_error **error)
{
    return sp_admin_in_store(options, log_out, &(sp_admin){.id = server}, NULL, error);
}
