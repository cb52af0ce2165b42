#include "api/config.h"

#include "api/layer.h"
#include "api/mcp.h"
#include "api/middleware.h"
#include "api/place.h"
#include "api/scripts.h"
#include "api/surroundings.h"
#include "api/table.h"
#include "api/tenancy.h"
#include "base/json_write.h"
#include "brokers/skills/discovery.h"
#include "tools/schema.h"

#define DEFAULT_PRINCIPAL "sdk-user"
enum { LONGEST_PRINCIPAL = 512 };

static sp_error *check_state(sp_settings *settings)
{
    const char *key = settings->sealing_key;
    if (key && (strlen(key) != 64 || strspn(key, "0123456789abcdefABCDEF") != 64))
        return sp_error_new(SEEPIENT_INVALID_OPTION, "sealingKey must be 64 hexadecimal digits, as "
                                                     "from `openssl rand -hex 32`.");
    if (settings->stateless && settings->session_id)
        return sp_error_new(SEEPIENT_INVALID_OPTION,
                            "stateless keeps no conversation, and sessionId would. Leave one out.");
    if (settings->stateless && settings->gate.suspends_on_wait)
        return sp_error_new(
            SEEPIENT_INVALID_OPTION,
            "stateless keeps no conversation, and suspendOnWait would. Leave one out.");
    if (settings->principal && !*settings->principal)
        return sp_error_new(SEEPIENT_INVALID_OPTION, "principalId is empty. Name the principal.");
    if (sp_text_of(settings->principal).length > LONGEST_PRINCIPAL)
        return sp_error_new(SEEPIENT_INVALID_OPTION,
                            "principalId is longer than %d bytes. Use a shorter name, or a hash.",
                            LONGEST_PRINCIPAL);
    if (!settings->principal)
        settings->principal = DEFAULT_PRINCIPAL;
    return NULL;
}

static sp_error *compose_tools(sp_config *config, const seepient_options *options)
{
    sp_host_surroundings host = sp_surroundings_of(config);
    const sp_json *listed = config->settings.tools;
    size_t count = sp_json_count(listed);
    SP_LIST_EACH (link, &options->tools)
        count++;
    if (!listed && !count)
        return sp_registry_compose(&config->arena, NULL, 0, &host.around, &config->registry);

    const sp_json **entries = sp_arena_alloc(&config->arena, count + 1, sizeof(const sp_json *));
    if (!entries)
        return sp_error_no_memory();
    count = 0;
    SP_JSON_EACH (entry, listed)
        entries[count++] = entry;
    SP_LIST_EACH (link, &options->tools)
        entries[count++] =
            sp_json_own(&config->arena, sp_json_copy(SP_OWNER(link, sp_added, link)->entry));
    if (config->arena.failed)
        return sp_error_no_memory();
    sp_error *error =
        sp_registry_compose(&config->arena, entries, count, &host.around, &config->registry);
    return error ? error : sp_check_scripts(config->registry.tools, config->registry.count);
}

static sp_error *settle(sp_config *config, const seepient_options *options,
                        const sp_workspace *place)
{
    sp_arena *arena = &config->arena;
    sp_settings *settings = &config->settings;
    config->workspace = (sp_workspace){
        .root = sp_arena_string(arena, place->root),
        .state_dir = sp_arena_string(arena, place->state_dir),
        .host_files = settings->files == SP_FILES_HOST,
        .is_tenant = place->is_tenant,
    };
    sp_place_complete(arena, &config->workspace, !settings->cwd);
    settings->gate.has_approver |= options->handlers[SEEPIENT_REQUEST_APPROVAL] != NULL;
    settings->observing.before_tool_call |= options->handlers[SEEPIENT_REQUEST_BEFORE_TOOL] != NULL;
    if (settings->metadata) {
        sp_buf json = {0};
        sp_put_json(&json, NULL, settings->metadata);
        config->metadata = sp_arena_adopt(arena, &json);
    }

    sp_error *error = check_state(settings);
    if (!error && settings->stores)
        error = sp_place_check_stores(&config->workspace, settings->stores);
    if (!error && place->is_tenant)
        error = sp_tenancy_confine(config);
    if (!error)
        error = sp_skill_options_check(settings->skills, settings->sources);
    if (!error)
        error = sp_provider_options_check(&settings->provider);
    if (!error)
        error = sp_gate_options_settle(&settings->gate, place->root, arena);
    if (!error)
        error = sp_observing_settle(&settings->observing, &settings->provider.network,
                                    options->handlers[SEEPIENT_EVENT_LOG], arena);
    if (!error && settings->mcp_servers)
        error = sp_mcp_settle(config, options);
    if (!error)
        error = compose_tools(config, options);
    if (!error && settings->provider.output_schema)
        error = sp_error_wrap(
            sp_schema_compile(arena, settings->provider.output_schema, &config->output_schema),
            SEEPIENT_INVALID_OPTION, "outputSchema");
    return error;
}

static sp_error *build(const seepient_options *options, const sp_json *defaults,
                       const sp_workspace *place, sp_config **built)
{
    sp_config *config = calloc(1, sizeof *config);
    if (!config)
        return sp_error_no_memory();
    config->refs = 1;
    sp_json *document = sp_json_own(
        &config->arena, options->document ? sp_json_copy(options->document) : sp_json_new_object());

    sp_error *error = sp_error_if_failed(!document || !sp_layer_inherit(document, defaults) ||
                                         !sp_gather_middleware(document, options, defaults));
    if (!error)
        error = sp_shape_read(&sp_settings_shape, document, "", &config->arena, &config->settings);
    if (!error)
        error = settle(config, options, place);
    if (error)
        sp_config_release(config);
    else
        *built = config;
    return error;
}

static bool is_for(const sp_config *config, const sp_workspace *place)
{
    return config && sp_equal(config->workspace.root, place->root) &&
           sp_text_equal(sp_text_of(config->workspace.state_dir), sp_text_of(place->state_dir));
}

/* The options' last config serves again, unless the process has moved since. */
static sp_error *find_config(seepient_options *options, const sp_runtime *runtime,
                             sp_config **config)
{
    const sp_json *defaults = runtime->defaults;
    bool is_tenant = sp_tenancy_is_multi(options->document) || sp_tenancy_is_multi(defaults);
    sp_error *error = sp_layer_check_restrictions(options->document, defaults);
    if (!error && is_tenant)
        error = sp_tenancy_admit(options, runtime);
    if (error)
        return error;

    const sp_json *state_dir = sp_json_get(options->document, "stateDir");
    sp_arena arena = {0};
    sp_workspace place = {.is_tenant = is_tenant};
    error = sp_place_find(&arena, sp_json_get_string(options->document, "cwd"),
                          state_dir ? state_dir : sp_json_get(defaults, "stateDir"), &place);
    pthread_mutex_lock(&options->lock);
    if (!error && !is_for(options->config, &place)) {
        sp_config_release(options->config);
        options->config = NULL;
        error = build(options, defaults, &place, &options->config);
    }
    if (!error)
        *config = sp_config_retain(options->config);
    pthread_mutex_unlock(&options->lock);
    sp_arena_free(&arena);
    return error;
}

static sp_error *find_stores(const seepient_options *options, sp_setup *setup)
{
    const sp_config *config = setup->config;
    sp_store_choice choice = {config->settings.principal, config->workspace.state_dir,
                              config->settings.sealing_key, .url = config->settings.stores,
                              .is_tenant = config->workspace.is_tenant};
    for (size_t i = 0; i < SP_STORE_KINDS; i++)
        choice.own[i] = options->stores[i] ? options->stores[i] : setup->runtime->stores[i];
    setup->stores = sp_stores_new(setup->runtime->storage, &choice);
    return sp_error_if_failed(!setup->stores);
}

sp_error *sp_setup_open(const seepient_options *given, sp_setup *setup)
{
    seepient_options none = {.lock = PTHREAD_MUTEX_INITIALIZER};
    seepient_options *options = given ? (seepient_options *)given : &none;
    *setup = (sp_setup){.runtime = sp_runtime_retain(options->runtime)};

    sp_error *error = sp_error_retain(options->error);
    if (!error && options->cancel)
        error = sp_check_process(options->cancel->pid);
    if (!error)
        error = setup->runtime ? sp_check_process(setup->runtime->pid)
                               : sp_runtime_default(&setup->runtime);
    if (!error)
        error = find_config(options, setup->runtime, &setup->config);
    if (!error)
        error = find_stores(options, setup);
    sp_config_release(none.config);
    return error;
}

void sp_setup_close(sp_setup *setup)
{
    if (setup->stores)
        sp_stores_release(setup->stores);
    sp_config_release(setup->config);
    sp_runtime_release(setup->runtime);
}

sp_error *sp_agent_from_options(const seepient_options *options, sp_agent **agent)
{
    sp_setup setup;
    sp_error *error = sp_setup_open(options, &setup);
    *agent = NULL;
    if (!error)
        error = sp_tenancy_check_tools(setup.config);
    if (!error)
        error = sp_agent_new(setup.runtime, setup.config, setup.stores, agent);
    sp_setup_close(&setup);
    return error;
}
