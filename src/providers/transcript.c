#include "providers/transcript.h"

#include "providers/codec.h"
#include "providers/codecs/request.h"

const char *const sp_thinking_names[] = {"", "off", "minimal", "low", "medium", "high", NULL};

sp_transcript *sp_transcript_new(const sp_transcript_setup *setup)
{
    sp_transcript *transcript = calloc(1, sizeof *transcript);
    if (!transcript)
        return NULL;
    const sp_target *target = &setup->target;
    transcript->setup = *setup;
    sp_buf_format(&transcript->origin, "%s/%s/%s", sp_protocol_names[target->protocol],
                  target->account ? target->account : target->vendor->name, target->model);
    if (!transcript->origin.failed)
        return transcript;
    sp_transcript_free(transcript);
    return NULL;
}

static void clear(sp_transcript *transcript)
{
    sp_buf_free(&transcript->body);
    sp_index_free(&transcript->call_ids);
    *transcript = (sp_transcript){.setup = transcript->setup, .origin = transcript->origin};
}

void sp_transcript_free(sp_transcript *transcript)
{
    if (!transcript)
        return;
    clear(transcript);
    sp_buf_free(&transcript->origin);
    free(transcript);
}

static void add_message(sp_transcript *transcript, const sp_codec *codec, const sp_message *message)
{
    if (message->role == SP_ROLE_ASSISTANT) {
        if (!sp_message_extent(message))
            return;
        transcript->written.is_own =
            sp_text_equal(sp_buf_text(&message->origin), sp_buf_text(&transcript->origin));
    }
    for (size_t i = 0; i < message->count; i++) {
        const sp_part *part = &message->parts[i];
        if (part->kind == SP_PART_CALL &&
            !sp_index_set(&transcript->call_ids, sp_key_name(sp_buf_string(&part->id)),
                          transcript->call_count++))
            transcript->body.failed = true;
    }
    codec->put_message(transcript, message);
    transcript->written.has_any = true;
    transcript->written.role = message->role;
}

sp_error *sp_transcript_update(sp_transcript *transcript, const sp_history *history,
                               bool is_first_step, sp_text *body)
{
    const sp_transcript_setup *setup = &transcript->setup;
    const sp_codec *codec = sp_codec_of(setup->target.protocol);
    if (history->count < transcript->encoded)
        clear(transcript);
    bool holds = setup->tool_count && (is_first_step || setup->tool_choice == SP_CHOICE_NONE);
    transcript->choice = holds ? setup->tool_choice : SP_CHOICE_AUTO;

    sp_buf_truncate(&transcript->body, transcript->tail);
    if (!transcript->tail)
        codec->put_head(transcript);
    while (transcript->encoded < history->count)
        add_message(transcript, codec, history->items[transcript->encoded++]);
    transcript->tail = transcript->body.length;
    codec->put_tail(transcript);

    bool failed = transcript->body.failed;
    if (failed)
        clear(transcript);
    *body = sp_buf_text(&transcript->body);
    return sp_error_if_failed(failed);
}

static bool is_from(const sp_message *message, sp_protocol protocol)
{
    return sp_text_starts_with(sp_buf_text(&message->origin), sp_protocol_names[protocol]);
}

/* `items` is the opaque data, read as those of an array. */
static bool is_as_kept(const sp_json *items, const sp_part *part, bool is_chat)
{
    const sp_json *first = sp_json_first(items);
    if (is_chat && part->kind == SP_PART_REASONING)
        return first;
    if (sp_json_type(first) != SEEPIENT_TYPE_OBJECT || sp_json_next(first))
        return false;
    if (part->kind == SP_PART_REASONING)
        return sp_equal(sp_json_get_string(first, "type"), "reasoning");
    size_t known = !!sp_json_get(first, "id") + !!sp_json_get(first, "phase");
    return is_chat || known == sp_json_count(first);
}

static sp_error *check_opaque(const sp_part *part, bool is_chat)
{
    sp_buf text = {0};
    sp_json *items = NULL;
    sp_buf_format(&text, "[%s]", part->opaque.data);
    sp_error *error =
        text.failed ? sp_error_no_memory() : sp_json_parse(sp_buf_text(&text), &items);
    if ((!error || error->status != SEEPIENT_NO_MEMORY) && !is_as_kept(items, part, is_chat)) {
        sp_error_free(error);
        error = sp_error_new(SEEPIENT_INVALID_ARGUMENT,
                             "a part's opaque data is not what its origin sends. Leave it out.");
    }
    sp_json_free(items);
    sp_buf_free(&text);
    return error;
}

sp_error *sp_transcript_check_part(const sp_message *message, const sp_part *part)
{
    if (!part->opaque.length)
        return NULL;
    bool is_chat = is_from(message, SP_PROTOCOL_OPENAI_CHAT);
    bool is_json = is_chat ? part->kind == SP_PART_CALL || part->opaque.data[0] == '{'
                           : is_from(message, SP_PROTOCOL_OPENAI_RESPONSES);
    return is_json ? check_opaque(part, is_chat) : NULL;
}

sp_error *sp_transcript_check_saved(const sp_message *message)
{
    sp_error *error = NULL;
    for (size_t i = 0; i < message->count && !error; i++)
        error = sp_transcript_check_part(message, &message->parts[i]);
    return error;
}
