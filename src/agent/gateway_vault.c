/* Signing in to an MCP server, with the principal's stores. */
#include "agent/gateway_parts.h"

static sp_error *get(void *stores, const char *id, sp_buf *value)
{
    return sp_credential_get(stores, id, value);
}

static sp_error *put(void *stores, const char *id, const char *value)
{
    return value ? sp_credential_put(stores, id, value) : sp_credential_remove(stores, id);
}

static sp_error *claim(void *stores, const char *key, int64_t expires_at)
{
    return sp_ledger_consume(stores, key, expires_at);
}

static void release(void *stores)
{
    sp_stores_release(stores);
}

static const char *keep(sp_hasher *key, sp_arena *arena, const char *text)
{
    sp_hasher_add_string(key, text);
    return sp_arena_string(arena, text);
}

sp_error *sp_gateway_lend_stores(sp_member *member, const sp_agent *agent)
{
    sp_mcp_target *target = &member->target;
    sp_oauth_target *oauth = &target->oauth;
    sp_arena *arena = &target->arena;
    if (!oauth->id)
        return NULL;
    const sp_settings *settings = &agent->config->settings;
    oauth->vault = (sp_oauth_vault){sp_arena_own(arena, sp_stores_retain(agent->stores), release),
                                    sp_stores_thread(agent->stores), get, put, claim};
    oauth->starts_anew = member == member->gateway->signing_in;

    /* Runs share a server, and so its tokens, only if all of this is the same too. */
    sp_hasher key;
    sp_hasher_init(&key);
    sp_hasher_add_string(&key, target->key.hex);
    sp_stores_identify_credentials(agent->stores, &key);
    sp_hasher_add_string(&key, oauth->starts_anew ? sp_id_new().text : NULL);
    oauth->host.redirect_uri = keep(&key, arena, settings->mcp_login.redirect_uri);
    oauth->host.client_name = keep(&key, arena, settings->mcp_login.client_name);
    oauth->host.metadata_url = keep(&key, arena, settings->mcp_login.metadata_url);
    sp_strings origins = settings->gate.ceiling.origins;
    const char **copies =
        origins.items ? sp_arena_alloc(arena, origins.count, sizeof *copies) : NULL;
    for (size_t i = 0; copies && i < origins.count; i++)
        copies[i] = keep(&key, arena, origins.items[i]);
    oauth->origins = (sp_strings){copies, origins.count};
    target->key = sp_hasher_finish(&key);
    return sp_error_if_failed(arena->failed);
}

void sp_gateway_sign_in(sp_gateway *gateway, size_t index)
{
    gateway->signing_in = &gateway->members[index];
}

sp_error *sp_gateway_signed_in(const sp_gateway *gateway)
{
    const sp_member *member = gateway->signing_in;
    return member->error ? sp_error_wrap(sp_error_retain(member->error), member->error->status,
                                         "The MCP server \"%s\"", member->settings->profile.name)
                         : NULL;
}
