#include "agent/conversation.h"

#include "providers/transcript.h"

void sp_conversation_free(sp_conversation *conversation)
{
    sp_history_free(&conversation->history);
    sp_history_free(&conversation->view);
    *conversation = (sp_conversation){0};
}

const sp_history *sp_conversation_view(sp_conversation *conversation)
{
    const sp_history *history = &conversation->history;
    sp_history *view = &conversation->view;
    if (!conversation->folded)
        return history;
    for (size_t i = conversation->folded + view->count - 1; i < history->count; i++)
        if (!sp_history_add(view, history->items[i]))
            return NULL;
    return view;
}

int64_t sp_conversation_tokens(const sp_conversation *conversation)
{
    const sp_history *history = &conversation->history;
    if (conversation->tokens)
        return conversation->tokens + sp_history_weigh(history, conversation->measured);
    return (conversation->folded ? sp_message_weigh(conversation->view.items[0]) : 0) +
           sp_history_weigh(history, conversation->folded);
}

void sp_conversation_measure(sp_conversation *conversation, int64_t tokens)
{
    if (!tokens)
        return;
    conversation->tokens = tokens;
    conversation->measured = conversation->history.count;
}

bool sp_conversation_fold(sp_conversation *conversation, sp_message *summary, size_t folded)
{
    sp_history view = {0};
    if (!sp_history_add(&view, summary))
        return false;
    sp_history_free(&conversation->view);
    conversation->view = view;
    conversation->folded = folded;
    conversation->tokens = 0;
    return true;
}

void sp_conversation_rewind(sp_conversation *conversation, size_t count)
{
    sp_history *history = &conversation->history;
    for (; conversation->measured > count; conversation->measured--)
        conversation->tokens -= sp_message_weigh(history->items[conversation->measured - 1]);
    if (!count || conversation->tokens < 0 || count < conversation->folded)
        conversation->tokens = 0;
    sp_history_truncate(history, count);
    if (count < conversation->folded)
        conversation->folded = 0;
    sp_history_truncate(&conversation->view, conversation->folded ? 1 : 0);
}

/* The last message, if its calls wait for their results. */
static const sp_message *open_step(const sp_history *history)
{
    const sp_message *last = history->count ? history->items[history->count - 1] : NULL;
    return last && sp_message_count(last, SP_PART_CALL) ? last : NULL;
}

static bool answers(const sp_message *results, const sp_message *step)
{
    if (results->parts[0].kind != SP_PART_RESULT ||
        sp_message_count(results, SP_PART_RESULT) != sp_message_count(step, SP_PART_CALL))
        return false;
    const sp_part *result = results->parts;
    for (const sp_part *call = step->parts; call < step->parts + step->count; call++) {
        if (call->kind != SP_PART_CALL)
            continue;
        while (result->kind != SP_PART_RESULT)
            result++;
        if (!sp_equal(call->id.data, result->id.data) ||
            !sp_equal(call->name.data, result->name.data))
            return false;
        result++;
    }
    return true;
}

sp_error *sp_conversation_add_saved(sp_conversation *conversation, sp_message *message)
{
    const sp_message *step = open_step(&conversation->history);
    const char *fault = NULL;
    if (!conversation->history.count && message->role != SP_ROLE_USER)
        fault = "the first message must be the user's.";
    else if (step && !answers(message, step))
        fault = "a message with calls must be followed by their results, in the same order.";
    else if (!step && message->role == SP_ROLE_TOOL)
        fault = "results must follow the message that has their calls.";
    if (fault)
        return sp_error_new(SEEPIENT_INVALID_ARGUMENT, "%s", fault);
    sp_error *error = sp_transcript_check_saved(message);
    return error ? error : sp_error_if_failed(!sp_history_add(&conversation->history, message));
}

static int compare_ids(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* Providers refuse a request in which two calls have the same id. */
static sp_error *check_ids(const sp_conversation *conversation)
{
    const sp_history *history = &conversation->history;
    sp_buf list = {0};
    for (size_t i = conversation->folded; i < history->count; i++)
        for (size_t j = 0; j < history->items[i]->count; j++)
            if (history->items[i]->parts[j].kind == SP_PART_CALL)
                sp_buf_append(&list, &history->items[i]->parts[j].id.data, sizeof(char *));
    const char **ids = (const char **)(void *)list.data;
    size_t count = list.length / sizeof *ids;
    sp_error *error = sp_error_if_failed(list.failed);
    if (count)
        qsort(ids, count, sizeof *ids, compare_ids);
    for (size_t i = 1; i < count && !error; i++)
        if (sp_equal(ids[i - 1], ids[i]))
            error = sp_error_new(SEEPIENT_INVALID_ARGUMENT, "two calls have the id \"%.100s\".",
                                 ids[i]);
    sp_buf_free(&list);
    return error;
}

bool sp_message_add_failure(sp_message *results, const sp_part *call, const char *words)
{
    sp_part *result = sp_message_add(results, SP_PART_RESULT);
    if (!result)
        return false;
    sp_buf_add_text(&result->id, sp_buf_text(&call->id));
    sp_buf_add_text(&result->name, sp_buf_text(&call->name));
    sp_buf_add(&result->text, words);
    result->failed = true;
    return true;
}

sp_error *sp_conversation_mend(sp_conversation *conversation)
{
    const sp_message *step = open_step(&conversation->history);
    sp_error *error = check_ids(conversation);
    if (error || !step)
        return error;
    sp_message *results = sp_message_new(SP_ROLE_TOOL);
    bool made = results;
    for (size_t i = 0; made && i < step->count; i++)
        made = step->parts[i].kind != SP_PART_CALL ||
               sp_message_add_failure(results, &step->parts[i], SP_UNKNOWN_OUTCOME);
    if (made)
        results->time = step->time;
    made = made && !sp_message_failed(results) && sp_history_add(&conversation->history, results);
    sp_message_free(results);
    return sp_error_if_failed(!made);
}

bool sp_message_add_all(sp_message *message, const sp_message *other)
{
    if (!sp_message_reserve(message, other->count))
        return false;
    for (const sp_part *from = other->parts; from < other->parts + other->count; from++) {
        sp_part *to = sp_message_add(message, from->kind);
        sp_buf_add_text(&to->text, sp_buf_text(&from->text));
        sp_buf_add_text(&to->id, sp_buf_text(&from->id));
        sp_buf_add_text(&to->name, sp_buf_text(&from->name));
        to->failed = from->failed;
        to->duration_ms = from->duration_ms;
    }
    return true;
}
