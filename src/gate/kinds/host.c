/* A host tool's call. The gate knows only what the host declared of it. */
#include "base/path.h"
#include "base/url.h"
#include "gate/kind.h"

/* Puts a declared target in the form that the ceiling has. */
static sp_need declared_need(sp_arena *arena, const sp_workspace *workspace, const sp_claim *claim)
{
    bool reads = claim->kind == SP_EFFECT_FILE_READ;
    sp_need need = {.effect = claim->kind,
                    .target = claim->target ? claim->target : "",
                    .access = reads ? SP_ACCESS_READ : SP_ACCESS_WRITE,
                    .ceiling_only = true};
    if (!claim->target)
        return need;

    if (reads || claim->kind == SP_EFFECT_FILE_WRITE) {
        need.target = sp_path_normalise(arena, workspace->root, claim->target);
    } else if (claim->kind == SP_EFFECT_PROCESS) {
        need.target = sp_command_target(arena, (sp_strings){(const char *[]){claim->target}, 1});
    } else if (claim->kind == SP_EFFECT_NETWORK) {
        const char *scheme = strstr(claim->target, "://") ? "" : "https://";
        sp_url url;
        sp_error *error =
            sp_url_parse(arena, sp_arena_format(arena, "%s%s", scheme, claim->target), NULL, &url);
        need.target = error ? claim->target : url.origin;
        sp_error_free(error);
    }
    return need;
}

static void derive(sp_deriver *deriver, const sp_draft *draft)
{
    for (size_t i = 0; i < draft->claims.count; i++)
        sp_needs_add(deriver,
                     declared_need(deriver->arena, deriver->workspace, &draft->claims.items[i]));
}

const sp_kind sp_host_kind = {.derive = derive, .only_reads = sp_reads_if_safe};
