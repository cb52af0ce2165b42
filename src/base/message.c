#include "base/message.h"

#include "base/clock.h"
#include "base/encoding.h"
#include "base/shape.h"
#include "base/utf8.h"

#define MAX_IMAGE_SIZE (20 * SP_MIB)

sp_message *sp_message_new(sp_role role)
{
    sp_message *message = malloc(sizeof *message);
    if (message)
        *message = (sp_message){.refs = 1, .role = role, .time = sp_clock_now()};
    return message;
}

sp_message *sp_message_new_text(sp_buf *text)
{
    sp_utf8_repair(text);
    sp_message *message = text->failed ? NULL : sp_message_new(SP_ROLE_USER);
    sp_part *part = message ? sp_message_add(message, SP_PART_TEXT) : NULL;
    if (!part) {
        sp_message_free(message);
        sp_buf_free(text);
        return NULL;
    }
    part->text = *text;
    *text = (sp_buf){0};
    return message;
}

sp_message *sp_message_retain(sp_message *message)
{
    sp_refs_add(&message->refs);
    return message;
}

void sp_message_free(sp_message *message)
{
    if (!message || !sp_refs_drop(&message->refs))
        return;
    while (message->count)
        sp_message_remove(message, message->count - 1);
    sp_buf_free(&message->origin);
    free(message->parts);
    free(message);
}

bool sp_message_reserve(sp_message *message, size_t count)
{
    if (count <= message->capacity - message->count)
        return true;
    size_t capacity = message->capacity * 2 + count;
    sp_part *parts = reallocarray(message->parts, capacity, sizeof *parts);
    if (!parts)
        return false;
    message->parts = parts;
    message->capacity = capacity;
    return true;
}

sp_part *sp_message_add(sp_message *message, sp_part_kind kind)
{
    if (!sp_message_reserve(message, 1))
        return NULL;
    sp_part *part = &message->parts[message->count++];
    *part = (sp_part){.kind = kind};
    return part;
}

void sp_message_remove(sp_message *message, size_t index)
{
    sp_part *part = &message->parts[index];
    sp_buf_free(&part->text);
    sp_buf_free(&part->id);
    sp_buf_free(&part->name);
    sp_buf_free(&part->opaque);
    memmove(part, part + 1, (--message->count - index) * sizeof *part);
}

sp_error *sp_message_add_image(sp_message *message, const char *media_type, sp_text base64)
{
    static const char *const types[] = {"image/png", "image/jpeg", "image/gif", "image/webp", NULL};
    if (sp_choice_find(types, media_type) < 0)
        return sp_error_new(SEEPIENT_INVALID_ARGUMENT,
                            "An image's mediaType must be image/png, image/jpeg, image/gif or "
                            "image/webp. Convert it to one of those.");
    if (base64.length > (MAX_IMAGE_SIZE + 2) / 3 * 4)
        return sp_error_new(SEEPIENT_LIMIT_EXCEEDED,
                            "An image is larger than %zu MiB. Scale it down.",
                            MAX_IMAGE_SIZE / SP_MIB);
    if (!base64.length || !sp_base64_is_valid(base64))
        return sp_error_new(SEEPIENT_INVALID_ARGUMENT,
                            "An image's data must be its bytes in base64, with no line breaks.");

    sp_part *part = sp_message_add(message, SP_PART_IMAGE);
    if (!part)
        return sp_error_no_memory();
    sp_buf_add(&part->name, media_type);
    sp_buf_add_text(&part->text, base64);
    if (!part->name.failed && !part->text.failed)
        return NULL;
    sp_message_remove(message, message->count - 1);
    return sp_error_no_memory();
}

size_t sp_message_count(const sp_message *message, sp_part_kind kind)
{
    size_t count = 0;
    for (size_t i = 0; i < message->count; i++)
        count += message->parts[i].kind == kind;
    return count;
}

bool sp_message_has_text(const sp_message *message)
{
    for (size_t i = 0; i < message->count; i++)
        if (message->parts[i].kind == SP_PART_TEXT && message->parts[i].text.length)
            return true;
    return false;
}

void sp_message_join(const sp_message *message, sp_part_kind kind, sp_buf *out)
{
    for (size_t i = 0; i < message->count; i++)
        if (message->parts[i].kind == kind)
            sp_buf_add_text(out, sp_buf_text(&message->parts[i].text));
}

int64_t sp_message_weigh(const sp_message *message)
{
    const size_t bytes_in_token = 4, tokens_around_part = 4, tokens_in_image = 1500;
    size_t tokens = 0;
    for (const sp_part *part = message->parts; part < message->parts + message->count; part++)
        tokens += part->kind == SP_PART_IMAGE
                      ? tokens_in_image
                      : tokens_around_part + part->text.length / bytes_in_token;
    return (int64_t)tokens;
}

int64_t sp_history_weigh(const sp_history *history, size_t first)
{
    int64_t tokens = 0;
    for (size_t i = first; i < history->count; i++)
        tokens += sp_message_weigh(history->items[i]);
    return tokens;
}

bool sp_message_failed(const sp_message *message)
{
    for (size_t i = 0; i < message->count; i++) {
        const sp_part *part = &message->parts[i];
        if (part->text.failed || part->id.failed || part->name.failed || part->opaque.failed)
            return true;
    }
    return message->origin.failed;
}

bool sp_history_reserve(sp_history *history, size_t count)
{
    if (count <= history->capacity - history->count)
        return true;
    size_t capacity = history->capacity * 2 + count;
    sp_message **items = reallocarray(history->items, capacity, sizeof(sp_message *));
    if (!items)
        return false;
    history->items = items;
    history->capacity = capacity;
    return true;
}

bool sp_history_add(sp_history *history, sp_message *message)
{
    if (!sp_history_reserve(history, 1))
        return false;
    history->items[history->count++] = sp_message_retain(message);
    return true;
}

void sp_history_truncate(sp_history *history, size_t count)
{
    while (history->count > count)
        sp_message_free(history->items[--history->count]);
}

void sp_history_free(sp_history *history)
{
    sp_history_truncate(history, 0);
    free(history->items);
    *history = (sp_history){0};
}

void sp_usage_add(sp_usage *total, const sp_usage *usage)
{
    total->input += usage->input;
    total->output += usage->output;
    total->cache_read += usage->cache_read;
    total->cache_write += usage->cache_write;
    total->reasoning += usage->reasoning;
    total->cost += usage->cost;
    total->unpriced |= usage->unpriced;
}
