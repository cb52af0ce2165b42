/* What holds for any conversation, whether a provider or a file gave it. */
#include "fuzz.h"

#include "agent/entries.h"
#include "providers/transcript.h"

static sp_text exported(const sp_conversation *conversation)
{
    sp_buf out = {0};
    CHECK_WORKS(sp_conversation_export(&out, conversation, &(sp_redactor){0}));
    return fuzz_keep(&out);
}

static void check_request(const char *vendor, sp_protocol protocol, const sp_history *history)
{
    sp_transcript_setup setup = {{sp_vendor_find(vendor), "a", "m", protocol}};
    sp_target_complete(&setup.target);
    sp_transcript *transcript = sp_transcript_new(&setup);
    sp_text body;
    CHECK_WORKS(sp_transcript_update(transcript, history, false, &body));
    fuzz_check_json(body);
    sp_transcript_free(transcript);
}

void fuzz_check_conversation(sp_conversation *conversation)
{
    sp_text first = exported(conversation);
    sp_conversation copy = {0};
    CHECK_WORKS(sp_conversation_import(&copy, first));
    CHECK_SAME(first, exported(&copy));
    sp_conversation_free(&copy);

    const sp_history *view = sp_conversation_view(conversation);
    check_request("mistral", SP_PROTOCOL_OPENAI_CHAT, view);
    for (sp_protocol each = SP_PROTOCOL_OPENAI_CHAT; each <= SP_PROTOCOL_GEMINI; each++)
        check_request("openai-compatible", each, view);
}
