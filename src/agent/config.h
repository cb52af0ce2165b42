/* Options once they are read and checked. They never change, so agents and threads share them. */
#ifndef SP_AGENT_CONFIG_H
#define SP_AGENT_CONFIG_H

#include "agent/observing.h"
#include "brokers/mcp/oauth/options.h"
#include "gate/options.h"
#include "providers/options.h"
#include "tools/registry.h"

/* Those that start at the workspace. */
#define SP_WORKSPACE_OPERATIONS                                                                    \
    (SEEPIENT_OPERATION_READ_FILE | SEEPIENT_OPERATION_COMMIT_FILES | SEEPIENT_OPERATION_PROCESS)

/* 0 is no limit. */
typedef struct {
    int64_t tokens;
    double cost, seconds;
} sp_budget;

typedef struct {
    const char *media_type, *data;
} sp_image;

typedef struct {
    sp_strings allowlist; /* of host tools */
} sp_host_permissions;

typedef struct {
    sp_provider_options provider;
    sp_gate_options gate;
    sp_observing observing;
    int64_t max_steps, output_retries;
    sp_budget budget;
    double compact_at;
    sp_items images, sources;
    const sp_json *tools, *tool_settings, *metadata, *state_dir, *skills;
    const char *cwd, *principal, *session_id, *sealing_key, *stores;
    sp_host_permissions permissions;
    int files, tenancy;
    sp_oauth_host mcp_login;
    bool stateless, elicitation;
    const sp_json *mcp_servers;
    int64_t mcp_tool_limit;
} sp_settings;

typedef struct {
    sp_refs refs;
    sp_arena arena;
    sp_settings settings;
    sp_workspace workspace;
    sp_registry registry;
    sp_items mcp_servers; /* of sp_mcp_settings */
    const struct sp_schema *output_schema;
    sp_text metadata; /* as JSON, or empty */
} sp_config;

static inline sp_config *sp_config_retain(sp_config *config)
{
    sp_refs_add(&config->refs);
    return config;
}

static inline void sp_config_release(sp_config *config)
{
    if (!config || !sp_refs_drop(&config->refs))
        return;
    sp_arena_free(&config->arena);
    free(config);
}

#endif
