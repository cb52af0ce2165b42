/* Opening a page in a browser, which needs the same consent as fetching it. */
#include "base/action/browser.h"
#include "gate/kind.h"

static void derive(sp_deriver *deriver, const sp_draft *draft)
{
    sp_shot *shot = draft->detail;
    const char *command = sp_command_target(deriver->arena, (sp_strings){&shot->program, 1});
    sp_fetch_kind.derive(deriver, draft);
    sp_needs_add(deriver, (sp_need){SP_EFFECT_PROCESS, command, .ceiling_only = true});
}

static void digest(sp_hasher *hasher, const sp_draft *draft)
{
    const sp_shot *shot = draft->detail;
    sp_fetch_kind.digest(hasher, draft);
    sp_hasher_add_string(hasher, shot->program);
    sp_hasher_add_string(hasher, shot->fragment);
    sp_hasher_add_integer(hasher, shot->width);
    sp_hasher_add_integer(hasher, shot->height);
    sp_hasher_add_integer(hasher, shot->full_page);
}

static void show(sp_buf *out, const sp_description *description)
{
    const sp_draft *draft = description->action->draft;
    const sp_shot *shot = draft->detail;
    sp_describe_line(out, description, "open", sp_text_of(draft->fetch.url));
    if (*shot->fragment)
        sp_describe_line(out, description, "at", sp_text_of(shot->fragment));
    sp_describe_line(out, description, "with", sp_text_of(shot->program));
    sp_buf_add(out, "  The page's scripts will run, and it may load from public addresses.\n");
}

const sp_kind sp_browser_kind = {&sp_browser_broker, derive, digest, show};
