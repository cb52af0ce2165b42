/* What the gateway's files share: gateway.c reaches servers, and gateway_tools.c offers tools. */
#ifndef SP_AGENT_GATEWAY_PARTS_H
#define SP_AGENT_GATEWAY_PARTS_H

#include "agent/gateway.h"
#include "brokers/mcp/server.h"
#include "tools/mcp/mcp.h"

/* One entry of `mcpServers`. */
typedef struct {
    sp_gateway *gateway;
    const sp_mcp_settings *settings;
    sp_secrets secrets;
    sp_mcp_target target; /* on its way to the pool */
    sp_mcp_server *server;
    sp_mcp_waiter waiter;
    const char *version;
    sp_error *error; /* why this run waits for it no more */
} sp_member;

/* What a member gave to an edition. It holds the server and the listing, or neither. */
typedef struct {
    sp_mcp_server *server;
    sp_mcp_listing *listing;
    sp_mcp_tools made;
} sp_contribution;

/* The tools of all members at one time. It lives in its own arena. */
typedef struct {
    sp_arena arena;
    sp_contribution *parts;
    size_t count;
    sp_mcp_shelf shelf; /* in the order of their names */
    sp_tool search;
} sp_edition;

struct sp_gateway {
    sp_member *members;
    size_t count;

    const sp_member *signing_in; /* then the only one that is reached; or NULL */

    /* Of the run that last looked the servers up. One that is resumed has only a new start. */

    sp_id run_id;
    int64_t started_at;
    sp_run *run;
    void (*resume)(sp_run *run);
    size_t waiting;
    bool is_resuming;
    sp_work work;

    sp_edition *edition, *next_edition;
    sp_arena registry_arena;
    unsigned offered_at; /* the shelf's clock */
};

/* On the store thread, once the member has its target. */
sp_error *sp_gateway_lend_stores(sp_member *member, const sp_agent *agent);

/* Emits a WARNING about a server. */
void sp_gateway_warn(const sp_member *member, const char *text);

/* Whether a listing has changed, or a search has loaded tools, since they were last offered. */
bool sp_gateway_is_behind(const sp_gateway *gateway);

/* Brings the agent's registry up to date, and calls the second, which takes the error. */
void sp_gateway_offer(sp_gateway *gateway);
void sp_gateway_conclude(sp_gateway *gateway, sp_error *error);

/* Accepts NULL. */
void sp_edition_free(sp_edition *edition);

#endif
