#include "gate/claims.h"

#include "base/path.h"
#include "base/url.h"

sp_error *sp_claims_check_operation(const sp_tool_facts *tool, const sp_draft *draft)
{
    if (tool->rung != SP_RUNG_PREPARED || tool->operations & (1U << draft->operation))
        return NULL;
    return sp_error_new(SEEPIENT_DENIED,
                        "Denied: %s drafted a %s operation, which is not among its "
                        "allowedOperationKinds.",
                        tool->name, sp_operation_names[draft->operation]);
}

static int compare_claims(const void *a, const void *b)
{
    const sp_claim *left = a;
    const sp_claim *right = b;
    return left->kind != right->kind ? (int)left->kind - (int)right->kind
                                     : strcmp(left->target, right->target);
}

/* The claims with their paths made absolute, sorted so that a commit of many files stays quick. */
static sp_claims sort_claims(sp_arena *arena, const sp_workspace *workspace, sp_claims claims)
{
    sp_claim *sorted = sp_arena_alloc(arena, claims.count + 1, sizeof *sorted);
    if (!sorted)
        return (sp_claims){0};
    for (size_t i = 0; i < claims.count; i++) {
        sp_claim claim = claims.items[i];
        bool is_path = claim.kind == SP_EFFECT_FILE_READ || claim.kind == SP_EFFECT_FILE_WRITE;
        if (claim.target && is_path)
            claim.target = sp_path_normalise(arena, workspace->root, claim.target);
        sorted[i] = (sp_claim){claim.kind, claim.target ? claim.target : ""};
    }
    qsort(sorted, claims.count, sizeof *sorted, compare_claims);
    return (sp_claims){sorted, claims.count};
}

static bool is_claimed(sp_claims sorted, sp_effect_kind kind, const char *target)
{
    return sorted.count && bsearch(&(sp_claim){kind, target}, sorted.items, sorted.count,
                                   sizeof(sp_claim), compare_claims);
}

/* A destination may be claimed as an origin, as a host name, or as the URL in any spelling. */
static bool is_destination_claimed(sp_arena *arena, sp_claims sorted, const sp_fetch *fetch)
{
    sp_url url = {.host = ""};
    sp_error_free(sp_url_parse(arena, fetch->url, NULL, &url));
    bool found = is_claimed(sorted, SP_EFFECT_NETWORK, fetch->origin) ||
                 (*url.host && is_claimed(sorted, SP_EFFECT_NETWORK, url.host));
    for (size_t i = 0; i < sorted.count && !found; i++) {
        sp_url claimed = {0};
        if (sorted.items[i].kind == SP_EFFECT_NETWORK)
            sp_error_free(sp_url_parse(arena, sorted.items[i].target, NULL, &claimed));
        found = sp_equal(claimed.url, url.url);
    }
    return found;
}

/* The first effect that is not claimed, with a NULL target if there is none. */
static sp_claim find_unclaimed(sp_arena *arena, sp_claims sorted, const sp_draft *draft)
{
    sp_effect_kind file_effect =
        draft->operation == SP_OP_READ_FILE ? SP_EFFECT_FILE_READ : SP_EFFECT_FILE_WRITE;
    for (size_t i = 0; i < draft->file_count; i++) {
        const sp_file *file = &draft->files[i];
        if (!is_claimed(sorted, file_effect, file->named) &&
            !is_claimed(sorted, file_effect, file->canonical))
            return (sp_claim){file_effect, file->path};
    }
    if (draft->operation == SP_OP_PROCESS && !is_claimed(sorted, SP_EFFECT_PROCESS, "") &&
        !is_claimed(sorted, SP_EFFECT_PROCESS, draft->process.argv.items[0]))
        return (sp_claim){SP_EFFECT_PROCESS, draft->process.argv.items[0]};
    if (draft->operation == SP_OP_BROKER && !is_destination_claimed(arena, sorted, &draft->fetch))
        return (sp_claim){SP_EFFECT_NETWORK, draft->fetch.origin};
    for (size_t i = 0; i < draft->fetch.header_count; i++) {
        const char *secret = draft->fetch.headers[i].secret_ref;
        if (secret && !is_claimed(sorted, SP_EFFECT_SECRET, secret))
            return (sp_claim){SP_EFFECT_SECRET, secret};
    }
    return (sp_claim){0};
}

sp_error *sp_claims_check_effects(sp_arena *arena, const sp_workspace *workspace,
                                  const sp_tool_facts *tool, const sp_draft *draft)
{
    if (tool->rung != SP_RUNG_PREPARED)
        return NULL;
    sp_claim missing = find_unclaimed(arena, sort_claims(arena, workspace, draft->claims), draft);
    if (arena->failed || !missing.target)
        return sp_error_if_failed(arena->failed);
    return sp_error_new(SEEPIENT_DENIED,
                        "Denied: the draft of %s has the effect %s on %.300s, which it does not "
                        "list in its effects.",
                        tool->name, sp_effect_names[missing.kind], missing.target);
}
