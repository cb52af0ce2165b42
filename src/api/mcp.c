/* MCP servers: which the options allow, and trying them with no model. */
#include "api/mcp.h"

#include "agent/gateway.h"
#include "agent/trial.h"
#include "api/config.h"
#include "api/run.h"
#include "api/status.h"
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

static void approve(seepient_event *request, void *user)
{
    (void)user;
    seepient_event_allow(request, SEEPIENT_SCOPE_ONCE);
}

/* Release the agent and the result, even if it fails. */
static sp_error *run_trial(const seepient_options *given, const char *tool, const char *input,
                           sp_agent **agent, seepient_result **result)
{
    seepient_options *options = sp_options_copy(given);
    if (!options)
        return sp_error_no_memory();
    sp_json_remove(options->document, "sessionId");
    seepient_options_on(options, SEEPIENT_REQUEST_APPROVAL, NULL, NULL, NULL);
    seepient_options_on(options, SEEPIENT_REQUEST_APPROVAL, approve, NULL, NULL);
    sp_error *error = sp_agent_from_options(options, agent);
    if (!error) {
        (*agent)->registry = (sp_registry){0};
        error = sp_agent_set_trial_call(*agent, tool, input);
    }
    if (!error)
        error = sp_take_turn(*agent, "Test.", options, result);
    seepient_options_free(options);
    return error;
}

seepient_status seepient_mcp_list(const seepient_options *options, seepient_value **servers,
                                  seepient_error **error)
{
    sp_agent *agent = NULL;
    sp_buf out = {0};
    sp_error *fault = run_trial(options, "", "", &agent, NULL);
    if (!fault)
        sp_put_gateway(&out, agent);
    sp_agent_release(agent);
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
    sp_agent *agent = NULL;
    seepient_result *result = NULL;
    sp_buf out = {0};
    sp_error *fault =
        tool && strstr(tool, "__")
            ? run_trial(options, tool, input ? input : "{}", &agent, &result)
            : sp_error_new(SEEPIENT_INVALID_ARGUMENT, "Name the tool as server__tool.");
    if (!fault)
        put_report(&out, result);
    sp_result_release(result);
    sp_agent_release(agent);
    return sp_report_value(fault, &out, report, error);
}
