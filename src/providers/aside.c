/* An aside is a conversation of one message, with a model of its own. */
#include "providers/aside.h"

#define WORDS (SP_EVENT_BIT(SEEPIENT_EVENT_TEXT) | SP_EVENT_BIT(SEEPIENT_EVENT_REASONING))

/* Takes the error. */
static void end(sp_aside *aside, sp_error *error)
{
    aside->channel->muted = aside->was_muted;
    sp_model_free(aside->model);
    sp_history_free(&aside->question);
    aside->done(aside, error);
}

static sp_error *read_text(const sp_completion *completion, sp_buf *text)
{
    if (completion->finish == SP_FINISH_LENGTH)
        return sp_error_new(SEEPIENT_LENGTH, "The model's answer was cut off at the token limit.");
    if (completion->finish == SP_FINISH_REFUSAL || !completion->message ||
        !sp_message_has_text(completion->message))
        return sp_error_new(SEEPIENT_REFUSAL, "The model declined to answer.");
    sp_message_join(completion->message, SP_PART_TEXT, text);
    return NULL;
}

static void on_answer(void *context, sp_completion *completion)
{
    sp_aside *aside = context;
    sp_buf answer = aside->image.bytes;
    sp_error *error = completion->error;
    if (!error && !aside->setup.image)
        error = read_text(completion, &answer);
    sp_message_free(completion->message);
    aside->usage = completion->usage;
    aside->answer = sp_arena_adopt(aside->arena, &answer);
    end(aside, error ? error : sp_error_if_failed(aside->arena->failed));
}

static void run_out_of_memory(sp_task *task)
{
    end(SP_OWNER(task, sp_aside, failure), sp_error_no_memory());
}

static bool pose_question(sp_aside *aside)
{
    sp_buf text = {0};
    sp_buf_add(&text, aside->task->prompt);
    sp_message *message = sp_message_new_text(&text);
    bool posed = message && sp_history_add(&aside->question, message);
    sp_message_free(message);
    return posed;
}

static void order_image(sp_aside *aside)
{
    sp_provider_options *options = &aside->options;
    aside->image.task = aside->task;
    aside->setup.image = &aside->image;
    options->retry.max_attempts = 1; /* since each may be billed */
    options->timeouts.progress_ms = 0;
    /* The run's own key and headers must not follow to another account. */
    if (aside->task->account) {
        options->account = (sp_account){.id = aside->task->account};
        options->api_key = NULL;
        options->model = aside->task->image_model;
    }
}

void sp_aside_start(sp_aside *aside)
{
    aside->options = *aside->setup.options;
    aside->options.system_prompt = aside->task->instructions;
    aside->options.tool_choice = NULL;
    aside->options.output_schema = NULL;
    aside->options.prompt_caching = false;
    aside->setup.options = &aside->options;
    aside->setup.tool_count = 0;
    aside->setup.aside_replay = aside->replay;
    if (aside->task->image_model)
        order_image(aside);

    /* Its words are the tool's result, and no part of the run's answer. */
    aside->was_muted = aside->channel->muted;
    aside->channel->muted |= WORDS;
    if (!pose_question(aside) || !(aside->model = sp_model_new(&aside->setup))) {
        aside->failure.run = run_out_of_memory;
        sp_loop_defer(aside->setup.io->loop, &aside->failure);
        return;
    }
    /* In a recording it has the position of the message that called for it. No step of the
     * conversation has that, so each of the two replays passes over the other's entries. */
    sp_model_call(aside->model, &(sp_turn){.channel = aside->channel,
                                           .history = &aside->question,
                                           .left_out = aside->conversation->count - 1,
                                           .done = on_answer,
                                           .context = aside});
}

void sp_aside_abort(sp_aside *aside)
{
    aside->is_aborted = true;
    if (aside->model)
        sp_model_abort(aside->model);
}
