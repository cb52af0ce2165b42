/* A request to an MCP server. What the server then does is unknown, so its tool's risk decides. */
#include "brokers/mcp/server.h"
#include "gate/kind.h"

/* A program's arguments are left out, since they may hold secrets. */
static void derive(sp_deriver *deriver, const sp_draft *draft)
{
    const sp_mcp_target *target = &((const sp_mcp_call *)draft->detail)->server->target;
    sp_need place = {SP_EFFECT_NETWORK, target->url.origin, SP_ACCESS_WRITE, .ceiling_only = true};
    if (target->argv.count) {
        place.effect = SP_EFFECT_PROCESS;
        place.target = sp_command_target(deriver->arena, (sp_strings){target->argv.items, 1});
    }
    sp_needs_add(deriver, place);
    for (size_t i = 0; i < target->secret_refs.count; i++)
        sp_needs_add(deriver, (sp_need){SP_EFFECT_SECRET, target->secret_refs.items[i],
                                        .ceiling_only = true});
}

/* The tool's definition has the entry, and what the server listed. */
static void digest(sp_hasher *hasher, const sp_draft *draft)
{
    const sp_mcp_call *call = draft->detail;
    sp_hasher_add_string(hasher, call->method);
    sp_hasher_add_field(hasher, call->params);
}

static void show(sp_buf *out, const sp_description *description)
{
    const sp_mcp_call *call = description->action->draft->detail;
    const sp_mcp_target *target = &call->server->target;
    sp_describe_line(out, description, "MCP server", sp_text_of(call->profile->name));
    sp_describe_line(out, description, target->argv.count ? "program" : "at",
                     sp_text_of(target->argv.count ? target->argv.items[0] : target->url.origin));
    sp_describe_line(out, description, call->method, sp_text_of(call->subject));
    sp_describe_arguments(out, description, call->arguments);
}

const sp_kind sp_mcp_kind = {&sp_mcp_broker, derive, digest, show, .only_reads = sp_reads_if_safe};
