/* Sets of grants. A set never changes, so threads share it; a change makes another. */
#ifndef SP_GATE_GRANTS_H
#define SP_GATE_GRANTS_H

#include "base/shape.h"
#include "gate/needs.h"

#include <seepient/event.h>

typedef enum {
    SP_GRANT_TOOL,
    SP_GRANT_PATH,
    SP_GRANT_ORIGIN,
    SP_GRANT_RECIPIENT,
    SP_GRANT_COMMAND,
} sp_grant_kind;

typedef struct {
    const char *id;
    seepient_scope scope;
    sp_grant_kind kind;
    const char *target; /* as a need has it; for a tool, its name */
    sp_strings argv;    /* only as read, in place of a command's target */
    sp_access access;
    bool exact;             /* a path and not what is beneath it, or a tool and not its targets */
    const char *tool;       /* the only tool that may use it, or NULL */
    const char *definition; /* the hash that this tool must have, or NULL */
    int64_t expires_at;     /* 0 for never */
    bool is_approved;       /* an approval added it; not stored */
} sp_grant;

extern const sp_shape sp_grant_shape;

typedef struct {
    sp_refs refs;
    sp_arena arena;
    int64_t version; /* in the policy store */
    sp_grant *items; /* sorted by kind and target */
    size_t count;
} sp_grants;

/* Which grants a new set leaves out, besides those that have expired. Zero leaves out no more. */
typedef struct {
    const char *id;
    seepient_scope scope;
    bool is_approved;
} sp_grant_filter;

/* Copies `base`, which may be NULL, and adds to it. Gives ids where there are none. NULL if memory
 * runs out. */
sp_grants *sp_grants_new(const sp_grants *base, sp_grant_filter without, const sp_grant *added,
                         size_t count);

/* Both accept NULL. */
sp_grants *sp_grants_retain(sp_grants *grants);
void sp_grants_release(sp_grants *grants);

bool sp_grants_have(const sp_grants *grants, const char *id);

/* In these three, `grants` may be NULL. */
bool sp_grants_cover_tool(const sp_grants *grants, const sp_tool_facts *tool, bool with_targets,
                          int64_t now);
bool sp_grants_cover(const sp_grants *grants, const sp_tool_facts *tool, const sp_need *need,
                     int64_t now);

/* Whether a grant on this need names the tool, so that someone accepted the tool's risk there. */
bool sp_grants_cover_risk(const sp_grants *grants, const sp_tool_facts *tool, const sp_need *need,
                          int64_t now);

/* The grants that let the same tool do the same again, in the arena. */
sp_items sp_grants_for(sp_arena *arena, const sp_action *action, seepient_scope scope);

/* Writes an array that sp_grant_shape reads back. */
void sp_put_grants(sp_buf *out, const char *key, const sp_grants *grants);

#endif
