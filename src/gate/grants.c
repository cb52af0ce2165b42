#include "gate/grants.h"

#include "base/clock.h"
#include "base/id.h"
#include "base/json_write.h"

static const char *const kind_names[] = {"tool", "path", "origin", "recipient", "command", NULL};
static const char *const scope_names[] = {"", "run", "session", "project", NULL};

const sp_shape sp_grant_shape = {
    .fields =
        (const sp_field[]){
            SP_FIELD("id", STRING, sp_grant, id),
            SP_FIELD("scope", CHOICE, sp_grant, scope, .choices = scope_names),
            SP_FIELD("kind", CHOICE, sp_grant, kind, .choices = kind_names, .required = true),
            SP_FIELD("target", STRING, sp_grant, target),
            SP_FIELD("argv", STRINGS, sp_grant, argv),
            SP_FIELD("access", CHOICE, sp_grant, access, .choices = sp_access_names),
            SP_FIELD("exact", BOOL, sp_grant, exact),
            SP_FIELD("tool", STRING, sp_grant, tool),
            SP_FIELD("definition", STRING, sp_grant, definition),
            SP_FIELD("expiresAt", INTEGER, sp_grant, expires_at, .min = 1, .max = 1e15),
            {0},
        },
    .size = sizeof(sp_grant),
};

static bool has_expired(const sp_grant *grant, int64_t now)
{
    return grant->expires_at && grant->expires_at <= now;
}

/* Orders a grant against a kind and a target, which may be the start of a longer string. */
static int compare_to(const sp_grant *grant, sp_grant_kind kind, sp_text target)
{
    if (grant->kind != kind)
        return (int)grant->kind - (int)kind;
    int order = strncmp(grant->target, target.data, target.length);
    return order ? order : grant->target[target.length] != '\0';
}

static int compare_grants(const void *a, const void *b)
{
    const sp_grant *other = b;
    return compare_to(a, other->kind, sp_text_of(other->target));
}

static void add_copy(sp_grants *grants, sp_grant grant)
{
    sp_arena *arena = &grants->arena;
    grant.id = grant.id ? sp_arena_string(arena, grant.id)
                        : sp_arena_format(arena, "%016llx", (unsigned long long)sp_random());
    grant.target = grant.argv.items ? sp_command_target(arena, grant.argv)
                                    : sp_arena_text(arena, sp_text_of(grant.target)).data;
    grant.argv = (sp_strings){0};
    grant.tool = sp_arena_string(arena, grant.tool);
    grant.definition = sp_arena_string(arena, grant.definition);
    grants->items[grants->count++] = grant;
}

sp_grants *sp_grants_new(const sp_grants *base, sp_grant_filter without, const sp_grant *added,
                         size_t count)
{
    sp_grants *grants = calloc(1, sizeof *grants);
    if (!grants)
        return NULL;
    size_t kept = base ? base->count : 0;
    int64_t now = sp_clock_now();
    grants->refs = 1;
    grants->items = sp_arena_alloc(&grants->arena, kept + count + 1, sizeof(sp_grant));
    for (size_t i = 0; grants->items && i < kept + count; i++) {
        const sp_grant *grant = i < kept ? &base->items[i] : &added[i - kept];
        if (!has_expired(grant, now) && !sp_equal(grant->id, without.id) &&
            !(without.scope && grant->scope == without.scope) &&
            !(without.is_approved && grant->is_approved))
            add_copy(grants, *grant);
    }
    if (!grants->items || grants->arena.failed) {
        sp_grants_release(grants);
        return NULL;
    }
    qsort(grants->items, grants->count, sizeof(sp_grant), compare_grants);
    return grants;
}

sp_grants *sp_grants_retain(sp_grants *grants)
{
    if (grants)
        sp_refs_add(&grants->refs);
    return grants;
}

void sp_grants_release(sp_grants *grants)
{
    if (!grants || !sp_refs_drop(&grants->refs))
        return;
    sp_arena_free(&grants->arena);
    free(grants);
}

bool sp_grants_have(const sp_grants *grants, const char *id)
{
    for (size_t i = 0; grants && i < grants->count; i++)
        if (sp_equal(grants->items[i].id, id))
            return true;
    return false;
}

typedef struct {
    const sp_tool_facts *tool;
    int64_t now;
    sp_grant_kind kind;
    sp_text target;
    sp_access access;
    bool beneath;    /* what is needed is a file beneath the target, or a target of that tool */
    bool named_tool; /* only a grant for this very tool will do */
} query;

static bool answers(const sp_grant *grant, const query *wanted)
{
    bool graded = grant->kind == SP_GRANT_PATH || grant->kind == SP_GRANT_ORIGIN;
    return !has_expired(grant, wanted->now) && !(grant->exact && wanted->beneath) &&
           (!graded || grant->access >= wanted->access) &&
           (grant->tool ? sp_equal(grant->tool, wanted->tool->name) : !wanted->named_tool) &&
           (!grant->definition || sp_equal(grant->definition, wanted->tool->definition.hex));
}

static bool find(const sp_grants *grants, const query *wanted)
{
    size_t low = 0;
    for (size_t high = grants->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (compare_to(&grants->items[middle], wanted->kind, wanted->target) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < grants->count && !compare_to(&grants->items[low], wanted->kind, wanted->target);
         low++)
        if (answers(&grants->items[low], wanted))
            return true;
    return false;
}

bool sp_grants_cover_tool(const sp_grants *grants, const sp_tool_facts *tool, bool with_targets,
                          int64_t now)
{
    return grants && find(grants, &(query){tool, now, SP_GRANT_TOOL, sp_text_of(tool->name),
                                           .beneath = with_targets});
}

static sp_grant_kind kind_for(const sp_need *need)
{
    static const sp_grant_kind kinds[] = {
        [SP_EFFECT_FILE_READ] = SP_GRANT_PATH,  [SP_EFFECT_FILE_WRITE] = SP_GRANT_PATH,
        [SP_EFFECT_PROCESS] = SP_GRANT_COMMAND, [SP_EFFECT_NETWORK] = SP_GRANT_ORIGIN,
        [SP_EFFECT_SEND] = SP_GRANT_RECIPIENT,
    };
    return kinds[need->effect];
}

static bool cover(const sp_grants *grants, const sp_need *need, query wanted)
{
    if (!grants)
        return false;
    wanted.kind = kind_for(need);
    wanted.target = sp_text_of(need->target);
    wanted.access = need->access;
    while (!find(grants, &wanted)) {
        const char *slash = memrchr(wanted.target.data, '/', wanted.target.length);
        if (wanted.kind != SP_GRANT_PATH || need->by_name_only || !slash ||
            wanted.target.length == 1)
            return false;
        wanted.target.length = SP_MAX((size_t)(slash - wanted.target.data), 1);
        wanted.beneath = true;
    }
    return true;
}

bool sp_grants_cover(const sp_grants *grants, const sp_tool_facts *tool, const sp_need *need,
                     int64_t now)
{
    return cover(grants, need, (query){tool, now});
}

bool sp_grants_cover_risk(const sp_grants *grants, const sp_tool_facts *tool, const sp_need *need,
                          int64_t now)
{
    return cover(grants, need, (query){tool, now, .named_tool = true});
}

sp_items sp_grants_for(sp_arena *arena, const sp_action *action, seepient_scope scope)
{
    const sp_tool_facts *tool = action->tool;
    sp_grant *grants = sp_arena_alloc(arena, action->count + 1, sizeof *grants);
    size_t count = 0;
    if (!grants)
        return (sp_items){0};

    /* The built-in tools share their grants: leave to edit a file is leave to write it. */
    sp_grant common = {.scope = scope, .exact = true, .is_approved = true};
    if (tool->rung != SP_RUNG_BUILT_IN) {
        common.tool = tool->name;
        common.definition = tool->definition.hex;
    }
    for (size_t i = 0; i < action->count; i++) {
        const sp_need *need = &action->needs[i];
        if (need->ceiling_only)
            continue;
        grants[count] = common;
        grants[count].kind = kind_for(need);
        grants[count].target = need->target;
        grants[count++].access = need->access;
    }
    if (!count) {
        /* Approving a draft with no effect must not open what else the tool can draft. */
        common.kind = SP_GRANT_TOOL;
        common.target = tool->name;
        common.tool = NULL;
        grants[count++] = common;
    }
    return (sp_items){grants, count};
}

static void put_grant(sp_buf *out, const sp_grant *grant)
{
    sp_put_object(out, NULL);
    sp_put_string(out, "id", grant->id);
    sp_put_string(out, "scope", scope_names[grant->scope]);
    sp_put_string(out, "kind", kind_names[grant->kind]);
    sp_put_string(out, "target", grant->target);
    if (grant->kind == SP_GRANT_PATH || grant->kind == SP_GRANT_ORIGIN)
        sp_put_string(out, "access", sp_access_names[grant->access]);
    if (grant->exact)
        sp_put_bool(out, "exact", true);
    if (grant->tool)
        sp_put_string(out, "tool", grant->tool);
    if (grant->definition)
        sp_put_string(out, "definition", grant->definition);
    if (grant->expires_at)
        sp_put_integer(out, "expiresAt", grant->expires_at);
    sp_end_object(out);
}

void sp_put_grants(sp_buf *out, const char *key, const sp_grants *grants)
{
    int64_t now = sp_clock_now();
    sp_put_array(out, key);
    for (size_t i = 0; grants && i < grants->count; i++)
        if (!has_expired(&grants->items[i], now))
            put_grant(out, &grants->items[i]);
    sp_end_array(out);
}
