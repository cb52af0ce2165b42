/* Input: the snapshot of a suspended run, or an exported conversation. */
#include "fuzz.h"

#include "agent/entries.h"
#include "agent/snapshot.h"
#include "agent/suspension.h"
#include "api/config.h"

static sp_agent *new_agent(void)
{
    static seepient_options *options;
    sp_agent *agent;
    if (!options) {
        options = seepient_options_new();
        seepient_options_set_json(options, "{\"stateDir\":false,\"tools\":[]}", NULL);
    }
    CHECK_WORKS(sp_agent_from_options(options, &agent));
    return agent;
}

static void try_snapshot(sp_text text)
{
    sp_agent *agent = new_agent();
    sp_buf session_id = {0};
    if (fuzz_accepts(sp_snapshot_read(agent, text, &session_id))) {
        const sp_suspension *suspension = agent->suspension;
        CHECK(suspension && session_id.length, "");
        for (size_t i = 0; i < suspension->count; i++)
            CHECK(!suspension->calls[i].wait.answer, "A snapshot carries no authority.");
        CHECK_WORKS(sp_suspension_close_step(suspension, &agent->conversation, SP_FATE_CANCELLED));
        fuzz_check_conversation(&agent->conversation);
    }
    sp_agent_release(agent);
    sp_buf_free(&session_id);
}

void fuzz_one(sp_text input)
{
    if (memmem(input.data, input.length, "-snapshot", strlen("-snapshot"))) {
        try_snapshot(input);
        return;
    }
    sp_conversation conversation = {0};
    if (fuzz_accepts(sp_conversation_import(&conversation, input)))
        fuzz_check_conversation(&conversation);
    sp_conversation_free(&conversation);
}
