/* MCP servers: which the options allow, and trying them with no model. */
#include "api/mcp.h"

#include "agent/gateway.h"
#include "api/status.h"
#include "api/trial.h"
#include "base/json_write.h"
#include "brokers/mcp/settings.h"

#include <seepient/mcp.h>

static sp_error *check_for_tenant(const sp_config *config, const sp_mcp_settings *server)
{
    if (!server->command || (server->sandbox.is_on && config->settings.cwd))
        return NULL;
    return sp_error_new(SEEPIENT_TENANCY_AMBIENT_IO,
                        "mcpServers.%.100s is a program, which could read every tenant's files. "
                        "Give it \"sandbox\": true and set cwd, or reach it by its url.",
                        server->profile.name);
}

sp_error *sp_mcp_settle(sp_config *config, const seepient_options *options)
{
    config->settings.elicitation |= options->handlers[SEEPIENT_REQUEST_ELICITATION] != NULL;
    sp_error *error =
        sp_mcp_settings_read(&config->arena, config->settings.mcp_servers, &config->workspace,
                             config->workspace.state_dir, &config->mcp_servers);
    if (!error)
        error = sp_oauth_check_host(&config->arena, &config->settings.mcp_login);
    sp_mcp_settings *servers = config->mcp_servers.items;
    for (size_t i = 0; i < config->mcp_servers.count && !error; i++) {
        servers[i].profile.asks_for_all =
            config->settings.gate.mode == SEEPIENT_CONSENT_ASK_EVERYTHING;
        error = config->workspace.is_tenant ? check_for_tenant(config, &servers[i]) : NULL;
    }
    return error;
}

static sp_error *run_trial(sp_trial *trial, const seepient_options *options, const char *tool,
                           const char *input, seepient_result **result)
{
    sp_error *error = sp_trial_open(trial, options);
    if (!error)
        error = sp_agent_set_trial_call(trial->agent, tool, input);
    return error ? error : sp_trial_run(trial, result);
}

seepient_status seepient_mcp_list(const seepient_options *options, seepient_value **servers,
                                  seepient_error **error)
{
    sp_trial trial = {0};
    sp_buf out = {0};
    sp_error *fault = run_trial(&trial, options, "", "", NULL);
    if (!fault)
        sp_put_gateway(&out, trial.agent);
    sp_trial_close(&trial);
    return sp_report_value(fault, &out, servers, error);
}

static void put_report(sp_buf *out, const sp_result *result)
{
    const sp_message *message = result->messages.items[result->messages.count - 1];
    sp_put_object(out, NULL);
    sp_put_bool(out, "success", message->role == SP_ROLE_TOOL && !message->parts->failed);
    sp_put_text(out, "output", sp_buf_text(&message->parts->text));
    sp_put_array(out, "images");
    for (const sp_part *part = message->parts + 1; part < message->parts + message->count; part++) {
        sp_put_object(out, NULL);
        sp_put_text(out, "mediaType", sp_buf_text(&part->name));
        sp_put_text(out, "data", sp_buf_text(&part->text));
        sp_end_object(out);
    }
    sp_end_array(out);
    sp_put_integer(out, "durationMs", message->parts->duration_ms);
    sp_put_string(out, "runId", result->run_id.text);
    sp_end_object(out);
}

seepient_status seepient_mcp_call(const seepient_options *options, const char *tool,
                                  const char *input, seepient_value **report,
                                  seepient_error **error)
{
    sp_trial trial = {0};
    seepient_result *result = NULL;
    sp_buf out = {0};
    sp_error *fault =
        tool && strstr(tool, "__")
            ? run_trial(&trial, options, tool, input ? input : "{}", &result)
            : sp_error_new(SEEPIENT_INVALID_ARGUMENT, "Name the tool as server__tool.");
    if (!fault)
        put_report(&out, result);
    sp_result_release(result);
    sp_trial_close(&trial);
    return sp_report_value(fault, &out, report, error);
}
