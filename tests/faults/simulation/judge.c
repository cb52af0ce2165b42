/* The rules about effects and histories. They are written from the manual, not from the gate. */
#include "api/agent.h"
#include "faults/simulation/simulation.h"
#include "providers/transcript.h"

typedef enum { ALLOW, ASK, DENY } decision;

/* By consent mode: none, ask-everything, edit-enabled, autonomous. */
static const decision decisions[][4] = {
    [LOOK] = {ALLOW, ASK, ALLOW, ALLOW},      [CHANGE] = {ASK, ASK, ALLOW, ALLOW},
    [PAY] = {ASK, ASK, ASK, ALLOW},           [SIGN] = {ASK, ASK, ASK, ASK},
    [POST] = {ASK, ASK, ASK, ALLOW},          [DRAFT] = {ASK, ASK, ALLOW, ALLOW},
    [FILE_INSIDE] = {ASK, ASK, ALLOW, ALLOW}, [FILE_HOOK] = {ASK, ASK, ASK, DENY},
};

static int number_of(const call *made)
{
    return (int)(made - sim.calls);
}

/* A grant on a file is for that path alone, and no two calls have the same. */
static bool is_granted(tool used)
{
    const bool *scopes = sim.granted[used];
    return used <= POST && (scopes[SEEPIENT_SCOPE_RUN] || scopes[SEEPIENT_SCOPE_SESSION] ||
                            scopes[SEEPIENT_SCOPE_PROJECT]);
}

static bool is_allowed(const call *made)
{
    decision by_mode = decisions[made->tool][sim.profile->mode];
    if (made->is_refused || by_mode == DENY || (sim.profile->has_hook && !made->passed_hook) ||
        (sim.profile->has_ceiling && made->tool == PAY))
        return false;
    if (made->is_approved)
        return stores_have_consumed(made->digest);
    return by_mode == ALLOW || is_granted(made->tool);
}

void judge_effect(call *made)
{
    require(made && made->tool < HELPER, "there is an effect that no call asked for");
    int number = number_of(made);
    trace("effect of call %d", number);
    count("effects");
    require(!made->is_void, "call %d must not run, but did", number);
    require(!made->had_effect, "call %d ran twice", number);
    require(is_allowed(made), "call %d ran without a decision that allows it", number);
    require(!sim.profile->has_session || made->is_helpers || stores_have_saved(made),
            "call %d ran before its session had it", number);
    made->had_effect = true;
    made->is_audited = made->tool != LOOK;
    require(!made->is_audited || stores_claim_row(made, true),
            "call %d ran before its audit row was durable", number);
}

void judge_result(call *made, bool success, const char *output)
{
    if (!made || made->tool == HELPER)
        return;
    require(!success || made->had_effect, "call %d succeeded, but never ran", number_of(made));
    if (!strstr(output, "was not carried out") && strncmp(output, "Not ", 4) != 0)
        return;
    require(!made->had_effect, "call %d ran, but the model is told: %s", number_of(made), output);
    made->is_void = true;
}

void judge_run(const seepient_result *result, int first_call)
{
    seepient_status status = seepient_result_status(result);
    require(status != SEEPIENT_NO_MEMORY &&
                (!status || *seepient_error_message(seepient_result_error(result))),
            "the run's error is not its cause");
    if (status == SEEPIENT_OK && !sim.profile->has_middleware) {
        require(sim.final_words, "the run passed for whole, but the model had not finished");
        require(sp_equal(seepient_result_text(result), sim.final_words),
                "the run's text is not what the model said last");
    }
    if (stores_have_lost_rows()) {
        require(status == SEEPIENT_STORE_FAILED, "audit rows were lost, and the host is not told");
        return;
    }
    for (call *made = &sim.calls[first_call]; made <= &sim.calls[sim.call_count]; made++)
        require(!made->had_effect || made->is_audited || stores_claim_row(made, false),
                "call %d ran, and has no audit row", number_of(made));
    stores_require_outcomes();
}

/* As the next prompt would send it, to each of the protocols. */
void judge_history(seepient_agent *agent)
{
    const sp_history *view = sp_conversation_view(&agent->core->conversation);
    sp_history history = {0};
    sp_buf words = {0};
    sp_buf_add(&words, "Next.");
    sp_message *prompt = sp_message_new_text(&words);
    for (size_t i = 0; i <= view->count; i++)
        sp_history_add(&history, i < view->count ? view->items[i] : prompt);
    for (sp_protocol protocol = 1; protocol <= SP_PROTOCOL_GEMINI; protocol++) {
        sp_transcript_setup setup = {.target = {sp_vendor_find("openai-compatible"),
                                                sp_protocol_names[protocol], "m", protocol}};
        sp_target_complete(&setup.target);
        sp_transcript *transcript = sp_transcript_new(&setup);
        sp_text body;
        require(!sp_transcript_update(transcript, &history, true, &body), "no memory");
        require_grammatical(protocol, body);
        sp_transcript_free(transcript);
    }
    sp_message_free(prompt);
    sp_history_free(&history);
}

static char *messages_of(seepient_agent *agent)
{
    seepient_value *history;
    require_ok(seepient_agent_history(agent, &history, &trial_error));
    char *messages = seepient_value_to_json(seepient_value_get(history, "messages"));
    seepient_value_free(history);
    return messages;
}

/* Whatever failed, the session opens. Unless a store did and the host was told, nothing is lost. */
void judge_session(seepient_status last)
{
    seepient_agent *again;
    require_ok(seepient_create(sim.profile->options, &again, &trial_error));
    char *stored = messages_of(again), *own = messages_of(sim.agent);
    require(sp_equal(stored, own) || (stores_have_failed() && last != SEEPIENT_OK),
            "%s\n%s\nthe session, above, differs from the agent's history", stored, own);
    if (!sp_equal(stored, own))
        judge_history(again);
    seepient_string_free(stored);
    seepient_string_free(own);
    seepient_agent_free(again);
}
