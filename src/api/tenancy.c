#include "api/tenancy.h"

#include "base/path.h"
#include "brokers/process/sandbox.h"
#include "brokers/skills/discovery.h"

#define AMBIENT(...) sp_error_new(SEEPIENT_TENANCY_AMBIENT_IO, __VA_ARGS__)
#define NEEDS_RUNTIME(...) sp_error_new(SEEPIENT_TENANCY_RUNTIME_REQUIRED, __VA_ARGS__)

const sp_shape sp_host_permissions_shape = {
    .fields =
        (const sp_field[]){
            SP_FIELD("trustedHostAllowlist", STRINGS, sp_host_permissions, allowlist),
            {0},
        },
    .size = sizeof(sp_host_permissions),
};

bool sp_tenancy_is_multi(const sp_json *document)
{
    const char *tenancy = sp_json_get_string(document, "tenancy");
    return tenancy ? sp_equal(tenancy, "multi") : sp_json_get(document, "principalId") != NULL;
}

/* A runtime that was made with a principalId is that tenant's own. Any other is shared. */
static sp_error *check_runtime(const seepient_options *options, const sp_json *defaults)
{
    const char *principal = sp_json_get_string(options->document, "principalId");
    const char *owner = sp_json_get_string(defaults, "principalId");
    if (!options->runtime)
        return NEEDS_RUNTIME("Multi-tenant mode, which principalId implies, does not use the "
                             "process's default runtime. Pass one from seepient_runtime_new(), or "
                             "to only label and separate stored rows, set tenancy to \"single\".");
    if (sp_equal(sp_json_get_string(options->document, "tenancy"), "single"))
        return NEEDS_RUNTIME("The runtime was made for tenants, and tenancy is \"single\". Leave "
                             "tenancy out, or use another runtime.");
    if (owner && principal && !sp_equal(owner, principal))
        return NEEDS_RUNTIME("The runtime was made for another principal. Use this one's own, or "
                             "one that was made with no principalId.");
    if (!owner && !principal)
        return sp_error_new(SEEPIENT_INVALID_OPTION,
                            "Multi-tenant mode needs principalId. Name the tenant.");
    if (!owner && sp_json_first(sp_json_get(defaults, "credentials")))
        return NEEDS_RUNTIME("The runtime has credentials, which any tenant's tool or account "
                             "could ask for by name. Put a key that all may use in its account, as "
                             "{\"kind\": \"api_key\"}, and a tenant's in that tenant's options.");
    return NULL;
}

static sp_error *check_stores(const seepient_options *options, const sp_runtime *runtime)
{
    const char *needed[SP_STORE_KINDS] = {
        [SP_STORE_AUDIT] = "audit",
        [SP_STORE_POLICY] = "policy",
        [SP_STORE_LEDGER] = "ledger",
        [SP_STORE_SESSIONS] = sp_json_get(options->document, "sessionId") ? "sessions" : NULL,
    };
    if (sp_json_get(options->document, "stores") || sp_json_get(runtime->defaults, "stores"))
        return NULL;
    sp_buf message = {0};
    for (size_t kind = 0; kind < SP_COUNT(needed); kind++)
        if (needed[kind] && !options->stores[kind] && !runtime->stores[kind])
            sp_buf_format(
                &message, "%s%s",
                message.length ? ", " : "Multi-tenant mode lacks these stores: ", needed[kind]);
    if (!message.length && !message.failed)
        return NULL;
    sp_buf_add(&message, ". Set stores to a postgresql:// URL, or supply each with "
                         "seepient_options_set_store(). If there is only one user, set tenancy to "
                         "\"single\".");
    return sp_error_from_buf(SEEPIENT_TENANCY_STORE_INCOMPLETE, &message);
}

sp_error *sp_tenancy_admit(const seepient_options *options, const sp_runtime *runtime)
{
    sp_error *error = check_runtime(options, runtime->defaults);
    if (!error)
        error = check_stores(options, runtime);
    const sp_json *state_dir = sp_json_get(options->document, "stateDir");
    if (!error && state_dir &&
        (sp_json_type(state_dir) != SEEPIENT_TYPE_BOOL || sp_json_bool(state_dir)))
        return AMBIENT("Multi-tenant mode keeps nothing outside its stores. Leave stateDir out.");
    if (!error && sp_json_get(options->document, "record"))
        return AMBIENT("record would write a tenant's conversation to a file outside the stores. "
                       "Leave it out, or record with tenancy \"single\".");
    return error;
}

static sp_error *check_root(const char *root)
{
    if (sp_equal(root, "/"))
        return AMBIENT("cwd is /, which holds every tenant's files. Give each its own directory.");
    for (size_t i = 0; i < sp_system_paths.count; i++)
        if (sp_path_is_within(root, sp_system_paths.items[i]))
            return AMBIENT("cwd is beneath %s, which every tenant's commands can read. Keep "
                           "workspaces elsewhere, such as in /srv.",
                           sp_system_paths.items[i]);
    return NULL;
}

/* By the ceiling, since whoever approves a tenant's actions may well be the tenant. */
sp_error *sp_tenancy_confine(sp_config *config)
{
    sp_ceiling *ceiling = &config->settings.gate.ceiling;
    const sp_skill_source *sources = config->settings.sources.items;
    size_t source_count = config->settings.sources.count, count = 0;
    const char **paths =
        (const char **)sp_arena_alloc(&config->arena, source_count + 1, sizeof *paths);
    if (!paths)
        return sp_error_no_memory();
    if (config->settings.cwd)
        paths[count++] = config->workspace.root;
    if (!ceiling->write_paths.items)
        ceiling->write_paths = (sp_strings){paths, count};
    for (size_t i = 0; i < source_count; i++)
        if (sources[i].directory)
            paths[count++] = sources[i].directory;
    if (!ceiling->read_paths.items)
        ceiling->read_paths = (sp_strings){paths, count};
    return check_root(config->workspace.root);
}

sp_error *sp_tenancy_check_tools(const sp_config *config)
{
    sp_strings allowlist = config->settings.permissions.allowlist;
    bool is_tenant = config->workspace.is_tenant;
    for (size_t i = 0; i < config->registry.count; i++) {
        const sp_tool_facts *tool = &config->registry.tools[i].facts;
        if (tool->rung == SP_RUNG_HOST && (is_tenant || allowlist.items) &&
            !sp_strings_contain(allowlist, tool->name))
            return sp_error_new(SEEPIENT_INVALID_OPTION,
                                "The host tool %s has all the authority of the process. Add it to "
                                "permissions.trustedHostAllowlist, or leave it out.",
                                tool->name);
        if (is_tenant && !config->settings.cwd && (tool->operations & SP_WORKSPACE_OPERATIONS))
            return AMBIENT("The tool %s uses files, and a tenant cannot work in the process's "
                           "directory. Set cwd, or list in tools only those that use none.",
                           tool->name);
    }
    return NULL;
}
