#include "gate/options.h"

#include "base/action/sql.h"
#include "base/path.h"
#include "base/url.h"

#include <unistd.h>

const char *const sp_mode_names[] = {"", "ask-everything", "edit-enabled", "autonomous", NULL};

const sp_shape sp_gate_options_shape = {
    .fields =
        (const sp_field[]){
            SP_FIELD("consentMode", CHOICE, sp_gate_options, mode, .choices = sp_mode_names),
            SP_FIELD("deploymentCeiling", STRUCT, sp_gate_options, ceiling,
                     .shape = &sp_ceiling_shape),
            SP_FIELD("agentId", STRING, sp_gate_options, caller.agent_id),
            SP_FIELD("roles", STRINGS, sp_gate_options, caller.roles),
            SP_FIELD("grants", LIST, sp_gate_options, given, .shape = &sp_grant_shape),
            SP_FIELD("approvalBroker", BOOL, sp_gate_options, has_approver),
            SP_FIELD("suspendOnWait", BOOL, sp_gate_options, suspends_on_wait),
            SP_FIELD("approvalTimeoutMs", INTEGER, sp_gate_options, approval_timeout_ms, .min = 1,
                     .max = SP_LONGEST_APPROVAL_MS),
            SP_FIELD("maxToolOutput", INTEGER, sp_gate_options, max_output, .min = 1024,
                     .max = 16777216),
            {0},
        },
    .size = sizeof(sp_gate_options),
    .defaults = &(sp_gate_options){.max_output = 131072},
};

/* Links are followed only up to the workspace, since one inside it must not widen a right. */
static const char *canonical_path(sp_arena *arena, const char *root, const char *path)
{
    const char *rest = sp_path_normalise(arena, root, path);
    if (sp_path_is_within(rest, root))
        return rest;
    sp_buf walked = {0}; /* empty at "/" */
    while (*rest && !sp_path_is_within(sp_buf_string(&walked), root)) {
        sp_text step = {rest, 1 + strcspn(rest + 1, "/")};
        rest += step.length;
        sp_buf_add_text(&walked, step);
        char byte;
        if (readlink(sp_buf_string(&walked), &byte, 1) < 0)
            continue;
        const char *target = sp_path_follow(arena, walked.data, true);
        sp_buf_truncate(&walked, 0);
        sp_buf_add(&walked, sp_equal(target, "/") ? "" : target);
    }
    sp_buf_add(&walked, *rest || walked.length ? rest : "/");
    return sp_arena_adopt(arena, &walked).data;
}

static sp_error *check_names(const char *key, sp_strings names, const char *const *known)
{
    for (size_t i = 0; i < names.count; i++) {
        if (sp_choice_find(known, names.items[i]) >= 0)
            continue;
        sp_nearest nearest = {0};
        for (const char *const *name = known; *name; name++)
            sp_nearest_offer(&nearest, names.items[i], *name);
        return sp_error_new(SEEPIENT_INVALID_OPTION,
                            "deploymentCeiling.%s[%zu] is not known. Did you mean \"%s\"?", key, i,
                            nearest.best);
    }
    return NULL;
}

static sp_error *settle_ceiling(sp_ceiling *ceiling, const char *root, sp_arena *arena)
{
    sp_strings paths[] = {ceiling->read_paths, ceiling->write_paths};
    for (size_t list = 0; list < SP_COUNT(paths); list++)
        for (size_t i = 0; i < paths[list].count; i++)
            paths[list].items[i] = canonical_path(arena, root, paths[list].items[i]);

    sp_error *error = check_names("operations", ceiling->operations, sp_operation_names);
    if (!error)
        error = check_names("effects", ceiling->effects, sp_effect_names);
    for (size_t i = 0; i < ceiling->origins.count && !error; i++)
        if (!sp_equal(ceiling->origins.items[i], SP_POSTGRES_ORIGIN))
            error = sp_url_settle_origin(
                arena, sp_arena_format(arena, "deploymentCeiling.origins[%zu]", i),
                &ceiling->origins.items[i]);
    return error;
}

static sp_error *settle_grant(sp_grant *grant, size_t index, const char *root, sp_arena *arena)
{
    bool is_command = grant->kind == SP_GRANT_COMMAND;
    bool has_target = grant->target && *grant->target;
    if (is_command ? !grant->argv.count || has_target : !has_target || grant->argv.items)
        return sp_error_new(SEEPIENT_INVALID_OPTION,
                            "grants[%zu] needs a target, or, if its kind is \"command\", an argv "
                            "instead.",
                            index);
    if (grant->scope == SEEPIENT_SCOPE_PROJECT)
        return sp_error_new(SEEPIENT_INVALID_OPTION,
                            "grants[%zu].scope must be \"run\" or \"session\": only an approval "
                            "stores a grant for the project.",
                            index);
    if (!grant->scope)
        grant->scope = SEEPIENT_SCOPE_SESSION;
    if (grant->kind == SP_GRANT_PATH)
        grant->target = canonical_path(arena, root, grant->target);
    if (grant->kind == SP_GRANT_ORIGIN)
        return sp_url_settle_origin(arena, sp_arena_format(arena, "grants[%zu].target", index),
                                    &grant->target);
    return NULL;
}

static void release_grants(void *grants)
{
    sp_grants_release(grants);
}

sp_error *sp_gate_options_settle(sp_gate_options *options, const char *root, sp_arena *arena)
{
    sp_grant *given = options->given.items;
    sp_error *error = settle_ceiling(&options->ceiling, root, arena);
    for (size_t i = 0; i < options->given.count && !error; i++)
        error = settle_grant(&given[i], i, root, arena);
    if (!error && options->given.count)
        options->grants = sp_arena_own(
            arena, sp_grants_new(NULL, (sp_grant_filter){0}, given, options->given.count),
            release_grants);
    return error ? error : sp_error_if_failed(arena->failed);
}
