/* A script's start, which has no effect but to hand it its secrets, or one of its fetches. */
#include "base/action/script.h"
#include "gate/kind.h"

/* A script can write a secret in any form, so no request of one that has secrets can be told to be
 * free of them. */
static void derive(sp_deriver *deriver, const sp_draft *draft)
{
    const sp_fetch *fetch = &draft->fetch;
    sp_strings secrets = ((const sp_script *)draft->detail)->secret_refs;
    if (fetch->method && secrets.count && !fetch->is_trusted)
        sp_needs_add(deriver,
                     (sp_need){SP_EFFECT_NETWORK, fetch->origin, SP_ACCESS_WRITE, SP_ROW_FORBIDDEN,
                               "has secrets, and fetches from an origin that is not among "
                               "its executionConfig.origins"});
    else if (fetch->method)
        sp_fetch_kind.derive(deriver, draft);
    for (size_t i = 0; i < secrets.count; i++)
        sp_needs_add(deriver, (sp_need){SP_EFFECT_SECRET, secrets.items[i], .ceiling_only = true});
}

/* The tool's definition has the code. */
static void digest(sp_hasher *hasher, const sp_draft *draft)
{
    sp_fetch_kind.digest(hasher, draft);
}

static void show(sp_buf *out, const sp_description *description)
{
    const sp_draft *draft = description->action->draft;
    if (draft->fetch.method)
        sp_fetch_kind.show(out, description);
    else
        sp_describe_line(out, description, "run its script on",
                         ((const sp_script *)draft->detail)->input);
}

static bool only_reads(const sp_draft *draft)
{
    return !draft->fetch.method || sp_fetch_kind.only_reads(draft);
}

const sp_kind sp_script_kind = {&sp_script_broker, derive, digest, show, .only_reads = only_reads};
