/* The agent loop: ask the model, save its calls, run them, save the results, repeat. */
#include "agent/compaction.h"
#include "agent/gateway.h"
#include "agent/middleware.h"
#include "agent/output.h"
#include "agent/suspend.h"

/* Takes the completion's error. NULL if the model finished what it had to say. */
static sp_error *unfinished(sp_completion *completion)
{
    if (completion->finish == SP_FINISH_LENGTH)
        return sp_error_new(SEEPIENT_LENGTH, "The answer was cut off at the token limit. Raise "
                                             "maxTokens, or ask for less at a time.");
    if (completion->finish == SP_FINISH_REFUSAL)
        return sp_error_new(SEEPIENT_REFUSAL, "The model, or its provider's filter, declined to "
                                              "answer. Change the request.");
    return completion->error;
}

static void on_step_saved(sp_run *run, sp_error *error)
{
    if (error || (!sp_channel_is_aborted(run->channel) && (error = sp_run_check_budget(run))))
        sp_run_finish(run, error);
    else
        sp_run_ask_model(run);
}

void sp_run_take_results(void *context, sp_message *results)
{
    sp_run *run = context;
    run->batch = NULL;
    sp_run_add(run, results);

    if (run->stop || run->root->gate.audit_error)
        sp_run_finish(run, sp_error_retain(run->stop ? run->stop : run->root->gate.audit_error));
    else if (run->steps >= run->max_steps && !sp_channel_is_aborted(run->channel))
        sp_run_finish(run, sp_error_new(SEEPIENT_MAX_STEPS,
                                        "The model was still calling tools after %lld steps. Raise "
                                        "maxSteps, or ask for less.",
                                        (long long)run->steps));
    else
        sp_run_save(run, on_step_saved);
}

/* No call runs before it is saved, so a crash cannot hide it, nor a second writer repeat it. */
static void on_calls_saved(sp_run *run, sp_error *error)
{
    if (error) {
        sp_error_free(run->stop);
        run->stop = error;
    } else if (!run->stop) {
        run->stop = sp_run_check_budget(run);
    }
    sp_batch_start(run->batch, run->stop);
}

/* Takes the fault. */
static void ask_for_correction(sp_run *run, sp_error *fault)
{
    sp_arena arena = {0};
    const char *correction =
        sp_arena_format(&arena, "%s\nAnswer again, with only the corrected JSON.", fault->message);
    sp_error *error = arena.failed ? sp_error_no_memory() : sp_run_check_budget(run);
    if (!error)
        error = sp_run_say(run, correction);
    sp_arena_free(&arena);
    sp_error_free(fault);
    if (error)
        sp_run_finish(run, error);
    else
        sp_run_save(run, on_step_saved);
}

static void on_answer(sp_run *run)
{
    const sp_config *config = run->agent->config;
    sp_result *result = run->result;
    sp_error *fault = NULL;
    if (config->output_schema && run == run->root)
        fault = sp_output_read(config->output_schema, sp_buf_text(&result->text), &result->output);

    if (fault && fault->status == SEEPIENT_INVALID_OUTPUT &&
        run->corrections++ < config->settings.output_retries) {
        ask_for_correction(run, fault);
    } else if (fault || sp_run_end_steering(run)) {
        sp_run_finish(run, fault);
    } else {
        sp_json_free(result->output);
        result->output = NULL;
        sp_run_save(run, on_step_saved);
    }
}

/* A message with calls is kept only if each of them is sure to get a result. */
static bool keep(sp_run *run, sp_message *message, int64_t tokens)
{
    bool has_calls = sp_message_count(message, SP_PART_CALL);
    if (!sp_run_reserve(run, 2) || !sp_run_distinguish_calls(run, message) ||
        (has_calls && !(run->batch = sp_batch_new(run->agent, &run->root->gate, message,
                                                  sp_run_take_results, run))))
        return false;
    sp_run_add(run, message);
    sp_conversation_measure(&run->agent->conversation, tokens);
    sp_buf_truncate(&run->result->text, 0);
    sp_message_join(message, SP_PART_TEXT, &run->result->text);

    if (run->result->text.length && sp_channel_wants(run->channel, SEEPIENT_EVENT_STEP)) {
        sp_buf json = {0};
        sp_put_text_step(&json, message);
        sp_channel_emit(run->channel, SEEPIENT_EVENT_STEP, sp_text_of(""), &json);
    }
    return true;
}

static void on_completion(void *context, sp_completion *completion)
{
    sp_run *run = context;
    run->asking = NULL;
    sp_run_charge(run, &completion->usage);
    if (sp_compaction_takes_over(run, completion))
        return;
    run->stop = unfinished(completion);
    if (completion->message && !keep(run, completion->message, completion->tokens) && !run->stop)
        run->stop = sp_error_no_memory();
    else if (!completion->message && !run->stop)
        sp_buf_truncate(&run->result->text, 0);
    sp_message_free(completion->message);

    if (run->batch)
        sp_run_save(run, on_calls_saved);
    else if (run->stop)
        sp_run_finish(run, sp_error_retain(run->stop));
    else
        on_answer(run);
}

void sp_run_ask_model(sp_run *run)
{
    if (run->agent->gateway && sp_gateway_takes_over(run, sp_run_ask_model))
        return;
    if (run->resumption) {
        sp_run_take_up(run);
        return;
    }
    if (!sp_channel_is_aborted(run->channel) && sp_middleware_takes_steering(run))
        return;
    sp_conversation *conversation = &run->agent->conversation;
    const sp_history *view =
        sp_run_take_steering(run, false) ? sp_conversation_view(conversation) : NULL;
    if (!view || sp_channel_is_aborted(run->channel)) {
        sp_run_finish(run, view ? sp_error_aborted() : sp_error_no_memory());
        return;
    }
    if (run != run->root)
        run->channel->muted |= SP_SIDE_EVENTS;
    run->asking = run->agent->model;
    sp_model_call(run->asking, &(sp_turn){.channel = run->channel,
                                          .history = view,
                                          .left_out = conversation->history.count - view->count,
                                          .crowded_window = sp_compaction_crowded_window(run),
                                          .is_first_step = run->steps++ == 0,
                                          .done = on_completion,
                                          .context = run});
}
