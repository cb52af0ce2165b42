#include "providers/codecs/assembly.h"

#include "providers/codecs/request.h"

#include <stdio.h>

/* About what an empty part costs in memory, so that a flood of them meets the size limit too. */
enum { PART_COST = 512 };

/* No real count is near this, and sums of it do not overflow. */
#define MAX_COUNT ((int64_t)1 << 40)

void sp_assembly_fail(sp_assembly *assembly, sp_error *error)
{
    if (assembly->error)
        sp_error_free(error);
    else
        assembly->error = error;
}

static void grow(sp_assembly *assembly, size_t size)
{
    assembly->progress++;
    assembly->size += size;
    if (assembly->size > assembly->setup.max_size && !assembly->error)
        assembly->error = sp_error_new(SEEPIENT_LIMIT_EXCEEDED,
                                       "The model's answer is larger than %zu bytes. Ask for less, "
                                       "or set maxTokens.",
                                       assembly->setup.max_size);
}

void sp_assembly_charge(sp_assembly *assembly, const sp_buf *buf, size_t before)
{
    if (buf->failed)
        sp_assembly_fail(assembly, sp_error_no_memory());
    else if (buf->length > before)
        grow(assembly, buf->length - before);
}

static bool append(sp_assembly *assembly, sp_buf *buf, sp_text text)
{
    if (!text.length)
        return false;
    grow(assembly, text.length);
    if (assembly->error)
        return false;
    sp_buf_add_text(buf, text);
    assembly->error = sp_error_if_failed(buf->failed);
    return !assembly->error;
}

sp_part *sp_assembly_open(sp_assembly *assembly, sp_part_kind kind)
{
    grow(assembly, PART_COST);
    sp_part *part = assembly->error ? NULL : sp_message_add(assembly->message, kind);
    if (!part)
        sp_assembly_fail(assembly, sp_error_no_memory());
    return part;
}

sp_part *sp_assembly_last(sp_assembly *assembly, sp_part_kind kind)
{
    sp_message *message = assembly->message;
    sp_part *last = message->count ? &message->parts[message->count - 1] : NULL;
    return last && last->kind == kind ? last : NULL;
}

sp_part *sp_assembly_continue(sp_assembly *assembly, sp_part_kind kind)
{
    sp_part *last = sp_assembly_last(assembly, kind);
    return last ? last : sp_assembly_open(assembly, kind);
}

static bool read_key(const sp_json *json, sp_index_key *key)
{
    *key = sp_key_name(sp_text_of(sp_json_string(json)).data);
    return *key->name || sp_json_to_integer(json, &key->number);
}

void sp_assembly_bind(sp_assembly *assembly, const sp_json *key, const sp_part *part)
{
    sp_index_key read;
    if (!part || !read_key(key, &read))
        return;
    size_t position = (size_t)(part - assembly->message->parts);
    size_t known = sp_index_get(&assembly->parts, read);
    if (known == SP_INDEX_NONE)
        assembly->size += strlen(read.name) + sizeof read;
    if (known != position && !sp_index_set(&assembly->parts, read, position))
        sp_assembly_fail(assembly, sp_error_no_memory());
}

sp_part *sp_assembly_find(sp_assembly *assembly, const sp_json *key, sp_part_kind kind)
{
    sp_index_key read;
    size_t position = read_key(key, &read) ? sp_index_get(&assembly->parts, read) : SP_INDEX_NONE;
    sp_part *part = position == SP_INDEX_NONE ? NULL : &assembly->message->parts[position];
    return part && part->kind == kind ? part : NULL;
}

void sp_assembly_say(sp_assembly *assembly, sp_part *part, const char *text)
{
    sp_text delta = sp_text_of(text);
    if (part && append(assembly, &part->text, delta) && part->kind != SP_PART_CALL &&
        assembly->setup.on_delta)
        assembly->setup.on_delta(assembly->setup.context, part->kind, delta);
}

void sp_assembly_sign(sp_assembly *assembly, sp_part *part, const char *opaque)
{
    if (part)
        append(assembly, &part->opaque, sp_text_of(opaque));
}

void sp_assembly_identify(sp_assembly *assembly, sp_part *call, const char *id, const char *name)
{
    if (call && !call->id.length)
        append(assembly, &call->id, sp_text_of(id));
    if (call && !call->name.length)
        append(assembly, &call->name, sp_text_of(name));
}

void sp_assembly_add_arguments(sp_assembly *assembly, sp_part *call, const sp_json *arguments)
{
    if (!call || !sp_json_is_set(arguments))
        return;
    if (sp_json_string(arguments)) {
        sp_assembly_say(assembly, call, sp_json_string(arguments));
        return;
    }
    if (assembly->event)
        sp_assembly_fail(assembly, sp_json_keep_numbers(assembly->event, assembly->event_text));
    assembly->event = NULL;
    size_t before = call->text.length;
    sp_buf_truncate(&call->text, 0);
    sp_put_json(&call->text, NULL, arguments);
    sp_assembly_charge(assembly, &call->text, before);
}

void sp_assembly_stop(sp_assembly *assembly, sp_finish finish)
{
    if (assembly->finish == SP_FINISH_STOP)
        assembly->finish = finish;
}

void sp_assembly_give_up(sp_assembly *assembly, sp_fault_kind kind, const char *reason,
                         const char *detail)
{
    sp_assembly_fail(assembly, sp_fault_new((sp_fault){.kind = kind},
                                            "The provider ended the answer with %.100s%s%s", reason,
                                            detail ? ": " : "", detail ? detail : ""));
}

bool sp_read_count(const sp_json *object, const char *key, int64_t *count)
{
    int64_t read;
    if (!sp_json_to_integer(sp_json_get(object, key), &read))
        return false;
    *count = SP_MAX(0, SP_MIN(read, MAX_COUNT));
    return true;
}

void sp_assembly_read_usage(sp_assembly *assembly, const sp_json *usage, const sp_usage_keys *keys)
{
    sp_usage *counts = &assembly->usage;
    if (!sp_json_first(usage))
        return;
    assembly->has_usage |= sp_read_count(usage, keys->input, &counts->input);
    assembly->has_usage |= sp_read_count(usage, keys->output, &counts->output);

    const sp_json *details = sp_json_get(usage, keys->input_details);
    sp_read_count(details, "cache_write_tokens", &counts->cache_write);
    if (!sp_read_count(details, "cached_tokens", &counts->cache_read) &&
        !sp_read_count(usage, "prompt_cache_hit_tokens", &counts->cache_read) &&
        !sp_read_count(usage, "num_cached_tokens", &counts->cache_read))
        sp_read_count(usage, "cached_tokens", &counts->cache_read);
    sp_read_count(sp_json_get(usage, keys->output_details), "reasoning_tokens", &counts->reasoning);

    /* Where reasoning is counted apart from the output, only the total shows it. */
    int64_t total;
    if (counts->input && sp_read_count(usage, "total_tokens", &total))
        counts->output = SP_MAX(counts->output, total - counts->input);
}

bool sp_assembly_is_object(sp_assembly *assembly, sp_text arguments)
{
    if (arguments.data[strspn(arguments.data, " \t\r\n")] != '{')
        return false;
    sp_json *json;
    sp_error *error = sp_json_parse(arguments, &json);
    bool parsed = !error;
    if (error && error->status == SEEPIENT_NO_MEMORY)
        sp_assembly_fail(assembly, error);
    else
        sp_error_free(error);
    sp_json_free(json);
    return parsed;
}

static void replace(sp_buf *buf, const char *string)
{
    sp_buf_truncate(buf, 0);
    sp_buf_add(buf, string);
}

static bool is_taken(const sp_assembly *assembly, const sp_index *ids, const char *id)
{
    return sp_index_get(ids, sp_key_name(id)) != SP_INDEX_NONE ||
           sp_index_get(&assembly->setup.transcript->call_ids, sp_key_name(id)) != SP_INDEX_NONE;
}

/* Made ids are the same on a replay, and have nine letters and digits, which every vendor takes. */
static void close_call(sp_assembly *assembly, sp_part *call, sp_index *ids, size_t *serial)
{
    while (!call->id.failed && (!call->id.length || is_taken(assembly, ids, call->id.data))) {
        char id[32];
        snprintf(id, sizeof id, "call%05zu", ++*serial);
        replace(&call->id, id);
    }
    call->id.failed |= !sp_index_set(ids, sp_key_name(sp_buf_string(&call->id)), 0);
    if (!call->name.length)
        replace(&call->name, "unnamed");

    bool is_normal = !assembly->error && assembly->finish == SP_FINISH_STOP;
    if (is_normal &&
        (sp_text_is_blank(sp_buf_text(&call->text)) || sp_equal(call->text.data, "null")))
        replace(&call->text, "{}");
    call->failed = !sp_assembly_is_object(assembly, sp_buf_text(&call->text));
}

static bool is_empty(const sp_part *part)
{
    return !part->text.length && !(part->kind == SP_PART_CALL ? part->name : part->opaque).length;
}

static void remove_empty_parts(sp_message *message)
{
    size_t kept = 0;
    for (size_t i = 0; i < message->count; i++) {
        sp_part part = message->parts[i];
        if (is_empty(&part))
            continue;
        message->parts[i] = message->parts[kept];
        message->parts[kept++] = part;
    }
    while (message->count > kept)
        sp_message_remove(message, message->count - 1);
}

/* Kept, it would be saved with the session, which could then never be opened again. */
static void drop_odd_opaque_data(sp_assembly *assembly)
{
    sp_message *message = assembly->message;
    for (size_t i = 0; i < message->count; i++) {
        sp_part *part = &message->parts[i];
        sp_error *error = sp_transcript_check_part(message, part);
        if (error && error->status == SEEPIENT_NO_MEMORY)
            sp_assembly_fail(assembly, sp_error_retain(error));
        if (error)
            sp_buf_truncate(&part->opaque, 0);
        sp_error_free(error);
    }
}

void sp_assembly_close(sp_assembly *assembly)
{
    sp_message *message = assembly->message;
    const sp_transcript *transcript = assembly->setup.transcript;
    sp_index ids = {0};
    size_t serial = transcript->call_count;
    sp_buf_add_text(&message->origin, sp_buf_text(&transcript->origin));
    drop_odd_opaque_data(assembly);
    remove_empty_parts(message);
    for (size_t i = 0; i < message->count; i++)
        if (message->parts[i].kind == SP_PART_CALL)
            close_call(assembly, &message->parts[i], &ids, &serial);
    if (ids.root)
        sp_assembly_stop(assembly, SP_FINISH_TOOL_CALLS);
    sp_index_free(&ids);

    bool failed = sp_message_failed(message);
    sp_assembly_fail(assembly, sp_error_if_failed(failed));
    if (failed || !message->count) {
        sp_message_free(message);
        assembly->message = NULL;
    }
}
