#include "agent/agent.h"

#include "agent/gateway.h"
#include "agent/session.h"
#include "agent/suspension.h"
#include "providers/recording.h"

enum { MAX_IMAGES = 1000 };

typedef struct sp_briefing {
    sp_provider_options options;
    char prompt[];
} sp_briefing;

sp_secret sp_secret_of_listed_tool(const sp_config *config, sp_arena *arena, const char *ref)
{
    bool is_ambient = config->workspace.state_dir;
    return (sp_secret){ref, sp_provider_options_credential(&config->settings.provider, ref),
                       is_ambient ? sp_secret_from_environment(arena, ref) : NULL, is_ambient};
}

static sp_secrets gather_secrets(sp_agent *agent)
{
    const sp_config *config = agent->config;
    size_t count = 0;
    for (size_t i = 0; i < config->registry.count; i++)
        count += config->registry.tools[i].facts.secret_refs.count;
    sp_secrets secrets = {count ? sp_arena_alloc(&agent->arena, count, sizeof(sp_secret)) : NULL};

    for (size_t i = 0; secrets.items && i < config->registry.count; i++) {
        sp_strings refs = config->registry.tools[i].facts.secret_refs;
        for (size_t j = 0; j < refs.count; j++)
            secrets.items[secrets.count++] =
                sp_secret_of_listed_tool(config, &agent->arena, refs.items[j]);
    }
    return secrets;
}

static sp_error *equip(sp_agent *agent)
{
    const sp_settings *settings = &agent->config->settings;
    const sp_image *images = settings->images.items;
    agent->gate.secrets = gather_secrets(agent);
    if (agent->config->mcp_servers.count)
        agent->gateway = sp_gateway_new(agent);
    sp_error *error = sp_error_if_failed(agent->arena.failed);
    for (size_t i = 0; i < settings->images.count && !error; i++)
        error = sp_agent_add_image(agent, images[i].media_type, sp_text_of(images[i].data));
    if (!error && settings->observing.auth_token)
        error = sp_redactor_add(&agent->redactor, settings->observing.auth_token, SP_SHORTEST_KEY);
    if (!error && settings->sealing_key)
        error = sp_redactor_add(&agent->redactor, settings->sealing_key, SP_SHORTEST_SECRET);
    return error ? error : sp_agent_use_model(agent, agent->config);
}

sp_error *sp_agent_new(sp_runtime *runtime, sp_config *config, sp_stores *stores, sp_agent **agent)
{
    sp_agent *made = malloc(sizeof *made);
    *agent = NULL;
    if (!made)
        return sp_error_no_memory();
    *made = (sp_agent){.refs = 1,
                       .runtime = sp_runtime_retain(runtime),
                       .config = sp_config_retain(config),
                       .stores = sp_stores_retain(stores),
                       .registry = config->registry,
                       .seeks_skills = sp_registry_get(&config->registry, "use_skill"),
                       .gate = {.io = &runtime->io,
                                .stores = stores,
                                .options = &config->settings.gate,
                                .workspace = &config->workspace,
                                .network = &config->settings.provider.network,
                                .redactor = &made->redactor,
                                .metadata = config->metadata}};
    pthread_mutex_init(&made->lock, NULL);
    sp_gate_init(&made->gate);

    sp_error *error = equip(made);
    if (error)
        sp_agent_release(made);
    else
        *agent = made;
    return error;
}

sp_agent *sp_agent_retain(sp_agent *agent)
{
    sp_refs_add(&agent->refs);
    return agent;
}

void sp_agent_release(sp_agent *agent)
{
    if (!agent || !sp_refs_drop(&agent->refs))
        return;
    if (agent->model)
        sp_model_free(agent->model);
    free(agent->briefing);
    sp_replay_free(agent->side_replay);
    sp_arena_free(&agent->chosen_arena);
    sp_arena_free(&agent->offered_arena);
    sp_arena_free(&agent->skill_arena);
    sp_arena_free(&agent->stored.arena);
    sp_gateway_free(agent->gateway);
    sp_message_free(agent->trial);
    sp_message_free(agent->next_prompt);
    sp_conversation_free(&agent->conversation);
    sp_session_free(agent->session);
    sp_suspension_free(agent->suspension);
    sp_redactor_free(&agent->redactor);
    sp_gate_destroy(&agent->gate);
    sp_arena_free(&agent->arena);
    sp_stores_release(agent->stores);
    sp_config_release(agent->model_config);
    sp_config_release(agent->config);
    sp_runtime_release(agent->runtime);
    pthread_mutex_destroy(&agent->lock);
    free(agent);
}

sp_error *sp_error_busy(void)
{
    return sp_error_retryable(sp_error_new(SEEPIENT_BUSY,
                                           "The agent is in the middle of a turn. "
                                           "Wait for its end, or use another agent."),
                              true);
}

sp_error *sp_agent_claim(sp_agent *agent, sp_channel *channel)
{
    pthread_mutex_lock(&agent->lock);
    bool busy = agent->claimed;
    if (!busy) {
        agent->claimed = true;
        agent->channel = channel;
    }
    pthread_mutex_unlock(&agent->lock);
    return busy ? sp_error_busy() : NULL;
}

void sp_agent_unclaim(sp_agent *agent)
{
    pthread_mutex_lock(&agent->lock);
    agent->claimed = false;
    agent->channel = NULL;
    pthread_mutex_unlock(&agent->lock);
}

void sp_agent_abort(sp_agent *agent)
{
    pthread_mutex_lock(&agent->lock);
    if (agent->channel)
        sp_channel_abort(agent->channel);
    pthread_mutex_unlock(&agent->lock);
}

sp_error *sp_agent_add_image(sp_agent *agent, const char *media_type, sp_text base64)
{
    if (!agent->next_prompt && !(agent->next_prompt = sp_message_new(SP_ROLE_USER)))
        return sp_error_no_memory();
    if (agent->next_prompt->count >= MAX_IMAGES)
        return sp_error_new(SEEPIENT_LIMIT_EXCEEDED,
                            "A prompt can have at most %d images. Send the rest with the next.",
                            MAX_IMAGES);
    return sp_message_add_image(agent->next_prompt, media_type, base64);
}

static sp_briefing *brief(const sp_provider_options *options, const char *catalogue)
{
    const char *own = options->system_prompt ? options->system_prompt : "";
    const char *gap = *own ? "\n\n" : "";
    sp_briefing *briefing =
        malloc(sizeof *briefing + strlen(own) + strlen(gap) + strlen(catalogue) + 1);
    if (!briefing)
        return NULL;
    briefing->options = *options;
    briefing->options.system_prompt = briefing->prompt;
    stpcpy(stpcpy(stpcpy(briefing->prompt, own), gap), catalogue);
    return briefing;
}

static sp_error *replace_model(sp_agent *agent, sp_config *config, const sp_registry *tools)
{
    const sp_provider_options *options = &config->settings.provider;
    sp_error *error = sp_provider_options_redact(options, &agent->redactor);
    if (error)
        return error;
    bool has_skills = agent->catalogue && sp_registry_get(tools, "use_skill");
    sp_briefing *briefing = has_skills ? brief(options, agent->catalogue) : NULL;
    if (has_skills && !briefing)
        return sp_error_no_memory();
    sp_model_setup setup = {
        .io = &agent->runtime->io,
        .accounts = agent->runtime->accounts,
        .stores = agent->stores,
        .options = briefing ? &briefing->options : options,
        .tools = tools->specs,
        .tool_count = tools->spec_count,
        .redactor = &agent->redactor,
        .needs_price = agent->config->settings.budget.cost > 0,
    };
    sp_model *model = sp_model_new(&setup);
    if (!model) {
        free(briefing);
        return sp_error_no_memory();
    }
    sp_model_free(agent->model);
    free(agent->briefing);
    if (config != agent->model_config) {
        sp_replay_free(agent->side_replay);
        agent->side_replay = NULL;
    }
    sp_config_retain(config);
    sp_config_release(agent->model_config);
    agent->model = model;
    agent->model_setup = setup;
    agent->briefing = briefing;
    agent->model_config = config;
    return NULL;
}

static bool is_chosen(const sp_tool *tool, const void *names)
{
    return sp_strings_contain(*(const sp_strings *)names, tool->spec.name);
}

/* With no config, the model stays and only its tools change. */
static sp_error *offer(sp_agent *agent, sp_config *config)
{
    sp_arena arena = {0};
    sp_registry offered = agent->registry;
    sp_error *error = NULL;
    if (agent->chosen.items)
        error = sp_registry_select(&arena, &agent->registry, is_chosen, &agent->chosen, &offered);
    if (error || (config && (error = replace_model(agent, config, &offered)))) {
        sp_arena_free(&arena);
        return error;
    }
    if (!config) {
        agent->model_setup.tools = offered.specs;
        agent->model_setup.tool_count = offered.spec_count;
        sp_model_set_tools(agent->model, offered.specs, offered.spec_count);
    }
    sp_arena_free(&agent->offered_arena);
    agent->offered_arena = arena;
    agent->offered = offered;
    return NULL;
}

sp_error *sp_agent_use_model(sp_agent *agent, sp_config *config)
{
    return offer(agent, config);
}

sp_error *sp_agent_use_registry(sp_agent *agent)
{
    return offer(agent, NULL);
}

sp_error *sp_agent_offer_tools(sp_agent *agent, sp_strings chosen)
{
    sp_strings former = agent->chosen;
    sp_arena arena = {0};
    const char **names =
        chosen.items ? sp_arena_alloc(&arena, chosen.count + 1, sizeof *names) : NULL;
    for (size_t i = 0; names && i < chosen.count; i++)
        names[i] = sp_arena_string(&arena, chosen.items[i]);
    agent->chosen = (sp_strings){names, chosen.count};
    sp_error *error =
        arena.failed ? sp_error_no_memory() : sp_agent_use_model(agent, agent->model_config);
    sp_arena_free(error ? &arena : &agent->chosen_arena);
    if (error) {
        agent->chosen = former;
        return error;
    }
    agent->chosen_arena = arena;
    agent->has_checked_choice = false;
    return NULL;
}

void sp_agent_drop_suspension(sp_agent *agent)
{
    sp_suspension_free(agent->suspension);
    agent->suspension = NULL;
}

void sp_agent_swap_conversation(sp_agent *agent, sp_conversation *other)
{
    sp_agent_drop_suspension(agent);
    pthread_mutex_lock(&agent->lock);
    sp_conversation former = agent->conversation;
    agent->conversation = *other;
    *other = former;
    pthread_mutex_unlock(&agent->lock);
    sp_model_forget(agent->model);
}

void sp_agent_rewind(sp_agent *agent, size_t count)
{
    if (agent->suspension && count < agent->suspension->length)
        sp_agent_drop_suspension(agent);
    sp_conversation_rewind(&agent->conversation, count);
    sp_model_forget(agent->model);
}
