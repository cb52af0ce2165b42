#include "agent/gateway_parts.h"

#include "gate/needs.h"

sp_gateway *sp_gateway_new(sp_agent *agent)
{
    const sp_config *config = agent->config;
    size_t count = config->mcp_servers.count;
    sp_gateway *self = sp_arena_alloc(&agent->arena, 1, sizeof *self);
    sp_member *members = sp_arena_alloc(&agent->arena, count, sizeof *members);
    if (!self || !members)
        return NULL;
    *self = (sp_gateway){members, count};
    for (size_t i = 0; i < count; i++) {
        const sp_mcp_settings *settings = (const sp_mcp_settings *)config->mcp_servers.items + i;
        sp_strings refs = settings->secret_refs;
        sp_secret *secrets = sp_arena_alloc(&agent->arena, refs.count, sizeof *secrets);
        for (size_t j = 0; secrets && j < refs.count; j++)
            secrets[j] = sp_secret_of_listed_tool(config, &agent->arena, refs.items[j]);
        members[i] = (sp_member){self, settings, {secrets, refs.count}};
    }
    return self;
}

void sp_gateway_free(sp_gateway *gateway)
{
    if (!gateway)
        return;
    for (size_t i = 0; i < gateway->count; i++) {
        sp_mcp_release(gateway->members[i].server);
        sp_error_free(gateway->members[i].error);
    }
    sp_edition_free(gateway->edition);
    sp_arena_free(&gateway->registry_arena);
}

void sp_gateway_warn(const sp_member *member, const char *text)
{
    const char *name = member->settings->profile.name;
    sp_run_warn(member->gateway->run, "mcp", name, "The MCP server \"%s\": %s", name, text);
}

/* A trial of one tool has nothing to go on with if that tool's server is not there. */
static sp_error *trial_error(const sp_gateway *self)
{
    const sp_message *trial = self->run->agent->trial;
    for (size_t i = 0; trial && trial->parts->name.length && i < self->count; i++)
        if (self->members[i].error)
            return sp_error_wrap(sp_error_retain(self->members[i].error), SEEPIENT_TOOL_FAILED,
                                 "The MCP server \"%s\" failed",
                                 self->members[i].settings->profile.name);
    return NULL;
}

void sp_gateway_conclude(sp_gateway *gateway, sp_error *error)
{
    sp_run *run = gateway->run;
    if (!error && sp_channel_is_aborted(run->channel))
        error = sp_error_aborted();
    if (error || (error = trial_error(gateway))) {
        sp_run_finish(run, error);
        return;
    }
    gateway->is_resuming = true;
    gateway->resume(run);
}

static void give_up_on(sp_member *member, sp_error *error)
{
    member->error = sp_redact_error(&member->gateway->run->agent->redactor, error);
    sp_gateway_warn(member, member->error->message);
}

static void on_server_ready(sp_mcp_waiter *waiter, sp_error *error)
{
    sp_member *member = SP_OWNER(waiter, sp_member, waiter);
    member->version = error ? NULL : member->server->version;
    if (error)
        give_up_on(member, error);
    if (!--member->gateway->waiting)
        sp_gateway_offer(member->gateway);
}

static void wait_for(sp_member *member)
{
    member->gateway->waiting++;
    member->waiter = (sp_mcp_waiter){member->gateway->run->channel, on_server_ready};
    sp_mcp_wait(member->server, &member->waiter);
}

/* One that has ended is not started only to be listed again, nor is a run held up twice by one that
 * hangs. */
static void call_upon(sp_member *member)
{
    sp_mcp_server *server = member->server;
    bool is_trial = member->gateway->run->agent->trial;
    sp_mcp_check_up(server);
    member->version = server->version;
    if (server->has_hung && !is_trial) {
        give_up_on(member, sp_error_wrap(sp_error_retain(server->failure), SEEPIENT_TOOL_FAILED,
                                         "this run does not wait for it, as the last time"));
        sp_mcp_start(server);
    } else if (!sp_mcp_is_current(server) &&
               ((server->state != SP_MCP_DOWN && !server->is_suspect) || !server->listing ||
                is_trial)) {
        wait_for(member);
    }
}

/* Starting a server is no action, but must not be a way around the ceiling either. */
static sp_error *check_ceiling(const sp_config *config, sp_mcp_target *target)
{
    sp_ceiling ceiling = config->settings.gate.ceiling;
    sp_mcp_call call = {&(sp_mcp_server){.target = *target}};
    sp_draft draft = {SP_OP_BROKER, .service = SP_SERVICE_MCP, .detail = &call};
    sp_deriver deriver = {&target->arena, &config->workspace};
    sp_tool_facts facts = {0};
    sp_action action = sp_action_derive(&deriver, &facts, &draft);
    ceiling.tools = (sp_strings){0};
    ceiling.max_risk = 0;
    const char *breach = sp_ceiling_find_breach(&ceiling, &action);
    return breach ? sp_error_new(SEEPIENT_DENIED, "it is beyond deploymentCeiling.%s", breach)
                  : sp_error_if_failed(target->arena.failed);
}

static sp_error *aim(sp_member *member, const sp_agent *agent)
{
    const sp_config *config = agent->config;
    const sp_mcp_settings *settings = member->settings;
    if (settings->fault)
        return sp_error_new(SEEPIENT_INVALID_OPTION, "%s", settings->fault);
    sp_arena arena = {0};
    const char **values = sp_arena_alloc(&arena, member->secrets.count, sizeof *values);
    sp_error *error = sp_error_if_failed(!values);
    for (size_t i = 0; i < member->secrets.count && !error; i++)
        error = sp_secret_resolve(&member->secrets, agent->stores, member->secrets.items[i].ref,
                                  &arena, &values[i]);
    sp_mcp_client client = {config->settings.principal, &config->workspace, agent->gate.network,
                            config->settings.elicitation};
    if (!error)
        error = sp_mcp_target_make(settings, values, &client, &member->target);
    if (!error)
        error = sp_gateway_lend_stores(member, agent);
    sp_arena_free(&arena);
    return error ? error : check_ceiling(config, &member->target);
}

static bool is_wanted(const sp_member *member)
{
    const sp_agent *agent = member->gateway->run->agent;
    const char *prefix = member->settings->profile.prefix;
    if (member->gateway->signing_in)
        return member == member->gateway->signing_in;
    if (agent->trial && agent->trial->parts->name.length)
        return sp_text_starts_with(sp_buf_text(&agent->trial->parts->name), prefix);
    for (size_t i = 0; i < agent->chosen.count; i++)
        if (sp_text_starts_with(sp_text_of(agent->chosen.items[i]), prefix))
            return true;
    return !agent->chosen.items;
}

/* For each run, so that a secret that was replaced or removed holds from the next one on. */
static sp_error *aim_all(sp_work *work)
{
    sp_gateway *self = SP_OWNER(work, sp_gateway, work);
    for (sp_member *member = self->members; member < self->members + self->count; member++)
        member->error = is_wanted(member) ? aim(member, self->run->agent) : NULL;
    return NULL;
}

static sp_error *take_server(sp_member *member)
{
    sp_agent *agent = member->gateway->run->agent;
    sp_strings secrets = member->target.secrets;
    sp_error *error = NULL;
    for (size_t i = 0; i < secrets.count && !error; i++)
        error = sp_redactor_add(&agent->redactor, secrets.items[i], SP_SHORTEST_SECRET);
    if (!error)
        member->server = sp_mcp_acquire(&agent->runtime->io, &member->target);
    return error ? error : sp_error_if_failed(!member->server);
}

static void on_aimed(sp_work *work, sp_error *error)
{
    sp_gateway *self = SP_OWNER(work, sp_gateway, work);
    if (!error && sp_channel_is_aborted(self->run->channel))
        error = sp_error_aborted();
    for (sp_member *member = self->members; member < self->members + self->count; member++) {
        sp_mcp_release(member->server);
        member->server = NULL;
        if (!error && !member->error && is_wanted(member))
            member->error = take_server(member);
        sp_arena_free(&member->target.arena);
        if (member->error)
            give_up_on(member, member->error);
        else if (member->server)
            call_upon(member);
    }
    if (error)
        sp_gateway_conclude(self, error);
    else if (!self->waiting)
        sp_gateway_offer(self);
}

static void begin_run(sp_gateway *self)
{
    self->run_id = self->run->channel->run_id;
    self->started_at = self->run->gate.started_at;
    for (size_t i = 0; i < self->count; i++) {
        sp_error_free(self->members[i].error);
        self->members[i].error = NULL;
    }
    self->work = (sp_work){aim_all, on_aimed};
    sp_workers_submit(sp_stores_thread(self->run->agent->stores), &self->work);
}

bool sp_gateway_takes_over(sp_run *run, void (*resume)(sp_run *run))
{
    sp_gateway *self = run->agent->gateway;
    if (self->is_resuming) {
        self->is_resuming = false;
        return false;
    }
    self->run = run;
    self->resume = resume;
    if (sp_channel_is_aborted(run->channel)) {
        sp_gateway_conclude(self, NULL);
        return true;
    }
    if (!sp_equal(self->run_id.text, run->channel->run_id.text) ||
        self->started_at != run->gate.started_at) {
        begin_run(self);
        return true;
    }
    for (sp_member *member = self->members; member < self->members + self->count; member++)
        if (member->server && !member->error && member->server->state == SP_MCP_UP &&
            !member->server->is_suspect && !sp_mcp_is_current(member->server))
            wait_for(member);
    if (self->waiting)
        return true;
    if (!sp_gateway_is_behind(self))
        return false;
    sp_gateway_offer(self);
    return true;
}

bool sp_gateway_abort(sp_run *run)
{
    sp_gateway *self = run->agent->gateway;
    if (!self || !self->waiting)
        return false;
    for (size_t i = 0; i < self->count; i++)
        sp_mcp_stop_waiting(&self->members[i].waiter);
    self->waiting = 0;
    sp_run_finish(run, sp_error_aborted());
    return true;
}
