#include "base/message_json.h"

#include "base/json_write.h"

void sp_put_joined(sp_buf *out, const char *key, const sp_message *message, sp_part_kind kind)
{
    sp_put_raw(out, key, sp_text_of("\""));
    for (size_t i = 0; i < message->count; i++)
        if (message->parts[i].kind == kind)
            sp_put_escaped(out, sp_buf_text(&message->parts[i].text));
    sp_buf_add_char(out, '"');
}

void sp_put_arguments(sp_buf *out, const char *key, const sp_part *call)
{
    sp_put_raw(out, key, call->failed ? sp_text_of("null") : sp_buf_text(&call->text));
}

/* The images from `first` on, up to the next result. */
static void put_images(sp_buf *out, const sp_message *message, size_t first)
{
    size_t count = 0;
    for (size_t i = first; i < message->count && message->parts[i].kind != SP_PART_RESULT; i++) {
        if (message->parts[i].kind != SP_PART_IMAGE)
            continue;
        if (!count++)
            sp_put_array(out, "images");
        sp_put_object(out, NULL);
        sp_put_text(out, "mediaType", sp_buf_text(&message->parts[i].name));
        sp_put_text(out, "data", sp_buf_text(&message->parts[i].text));
        sp_end_object(out);
    }
    if (count)
        sp_end_array(out);
}

static void put_results(sp_buf *out, const sp_message *message)
{
    for (size_t i = 0; i < message->count; i++) {
        const sp_part *part = &message->parts[i];
        if (part->kind != SP_PART_RESULT)
            continue;
        sp_put_object(out, NULL);
        sp_put_string(out, "role", "tool");
        sp_put_text(out, "toolCallId", sp_buf_text(&part->id));
        sp_put_text(out, "name", sp_buf_text(&part->name));
        sp_put_text(out, "content", sp_buf_text(&part->text));
        sp_put_bool(out, "success", !part->failed);
        put_images(out, message, i + 1);
        sp_end_object(out);
    }
}

static void put_calls(sp_buf *out, const sp_message *message)
{
    sp_put_array(out, "toolCalls");
    for (size_t i = 0; i < message->count; i++) {
        const sp_part *part = &message->parts[i];
        if (part->kind != SP_PART_CALL)
            continue;
        sp_put_object(out, NULL);
        sp_put_text(out, "id", sp_buf_text(&part->id));
        sp_put_text(out, "name", sp_buf_text(&part->name));
        sp_put_arguments(out, "arguments", part);
        sp_end_object(out);
    }
    sp_end_array(out);
}

void sp_put_message(sp_buf *out, const sp_message *message)
{
    if (message->role == SP_ROLE_TOOL) {
        put_results(out, message);
        return;
    }
    sp_put_object(out, NULL);
    sp_put_string(out, "role", message->role == SP_ROLE_USER ? "user" : "assistant");
    sp_put_joined(out, "content", message, SP_PART_TEXT);
    if (sp_message_count(message, SP_PART_REASONING))
        sp_put_joined(out, "reasoning", message, SP_PART_REASONING);
    put_images(out, message, 0);
    if (sp_message_count(message, SP_PART_CALL))
        put_calls(out, message);
    sp_end_object(out);
}

void sp_put_history(sp_buf *out, const char *key, const sp_history *history)
{
    sp_put_array(out, key);
    for (size_t i = 0; i < history->count; i++)
        sp_put_message(out, history->items[i]);
    sp_end_array(out);
}

void sp_put_usage(sp_buf *out, const char *key, const sp_usage *usage)
{
    sp_put_object(out, key);
    sp_put_integer(out, "promptTokens", usage->input);
    sp_put_integer(out, "completionTokens", usage->output);
    sp_put_integer(out, "totalTokens", usage->input + usage->output);
    sp_put_integer(out, "cachedTokens", usage->cache_read);
    sp_put_integer(out, "reasoningTokens", usage->reasoning);
    if (usage->unpriced)
        sp_put_null(out, "cost");
    else
        sp_put_number(out, "cost", usage->cost);
    sp_end_object(out);
}
