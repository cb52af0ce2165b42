/* Requests in OpenAI's Chat Completions protocol, which most other vendors speak too. */
#include "providers/codecs/codecs.h"
#include "providers/codecs/dialect.h"
#include "providers/codecs/request.h"

static void begin_message(sp_buf *out, const char *role)
{
    sp_put_object(out, NULL);
    sp_put_string(out, "role", role);
}

static void put_response_format(sp_transcript *transcript)
{
    const sp_transcript_setup *setup = &transcript->setup;
    sp_buf *out = &transcript->body;
    if (sp_request_has_openai_schema_mode(transcript)) {
        sp_put_typed(out, "response_format", "json_schema");
        sp_put_object(out, "json_schema");
        sp_request_put_openai_schema(transcript);
        sp_buf_add(out, "}}");
    } else if (setup->target.vendor->schema_mode == SP_SCHEMA_JSON_ONLY && !setup->tool_count &&
               sp_schema_is_object(setup->output_schema)) {
        sp_put_typed(out, "response_format", "json_object");
        sp_end_object(out);
    }
}

/* With `only`, that is the one tool offered. */
static void put_tools(sp_transcript *transcript, const char *only)
{
    sp_buf *out = &transcript->body;
    if (!transcript->setup.tool_count)
        return;
    sp_put_array(out, "tools");
    for (size_t i = 0; i < transcript->setup.tool_count; i++) {
        const sp_tool_spec *tool = &transcript->setup.tools[i];
        if (only && !sp_equal(tool->name, only))
            continue;
        sp_put_typed(out, NULL, "function");
        sp_put_object(out, "function");
        sp_request_put_tool(transcript, tool);
        sp_put_object_schema(out, "parameters", tool->parameters, SP_DIALECT_FULL);
        sp_buf_add(out, "}}");
    }
    sp_end_array(out);
}

static void put_head(sp_transcript *transcript)
{
    const sp_transcript_setup *setup = &transcript->setup;
    const sp_target *target = &setup->target;
    sp_buf *out = &transcript->body;
    sp_request_begin(transcript);
    if (!target->vendor->no_stream_options)
        sp_put_raw(out, "stream_options", sp_text_of("{\"include_usage\":true}"));
    if (setup->max_tokens)
        sp_put_integer(out, sp_limit_field_names[target->limit_field],
                       sp_request_max_tokens(transcript));
    sp_request_put_temperature(transcript, 2);
    if (target->vendor->cache_marker && !setup->no_caching &&
        sp_model_generation(target->model, "claude"))
        sp_put_raw(out, "cache_control", sp_text_of("{\"type\":\"ephemeral\"}"));
    put_response_format(transcript);
    /* Where a choice cannot name a tool, the tools change from step to step instead. */
    if (!target->vendor->no_named_choice)
        put_tools(transcript, NULL);

    sp_put_array(out, "messages");
    bool mode_suffices = sp_request_openai_mode_suffices(transcript);
    if (sp_request_has_system(transcript, mode_suffices)) {
        begin_message(out, "system");
        sp_request_put_system(transcript, "content", mode_suffices);
        sp_end_object(out);
    }
}

/* One string of the parts from `first` to before `end`, which is what every server takes. */
static void put_joined(sp_buf *out, const char *key, const sp_part *first, const sp_part *end)
{
    sp_put_raw(out, key, sp_text_of("\""));
    for (const sp_part *part = first; part < end; part++) {
        if (part->kind == SP_PART_TEXT)
            sp_put_escaped(out, sp_buf_text(&part->text));
        else if (part->kind == SP_PART_RESULT)
            sp_put_escaped(out, sp_result_output(part));
        else if (part->kind == SP_PART_IMAGE)
            sp_put_escaped(out, sp_text_of("\n" SP_NO_IMAGE "\n"));
    }
    sp_buf_add_char(out, '"');
}

/* The content of a user message with images, which may be those of a tool message. */
static void put_parts(sp_transcript *transcript, const sp_message *message)
{
    sp_buf *out = &transcript->body;
    sp_put_array(out, "content");
    for (size_t i = 0; i < message->count; i++) {
        const sp_part *part = &message->parts[i];
        if (part->kind == SP_PART_IMAGE) {
            sp_put_typed(out, NULL, "image_url");
            sp_put_object(out, "image_url");
            sp_request_put_data_url(transcript, "url", part);
            sp_buf_add(out, "}}");
        } else if (part->kind == SP_PART_RESULT && sp_result_images(message, i)) {
            sp_put_typed(out, NULL, "text");
            sp_request_put_caption(transcript, "text", part);
            sp_end_object(out);
        } else if (part->kind == SP_PART_TEXT && sp_part_has_content(part)) {
            sp_put_typed_text(out, "text", sp_buf_text(&part->text));
        }
    }
    sp_end_array(out);
}

static bool shows_images(const sp_transcript *transcript, const sp_message *message)
{
    return sp_message_count(message, SP_PART_IMAGE) && sp_request_sees_images(transcript);
}

static void put_user(sp_transcript *transcript, const sp_message *message)
{
    sp_buf *out = &transcript->body;
    if (transcript->written.in_tool_turn && transcript->setup.target.vendor->no_user_after_tool) {
        begin_message(out, "assistant");
        sp_put_string(out, "content", "I have the results.");
        sp_end_object(out);
    }
    transcript->written.in_tool_turn = false;
    begin_message(out, "user");
    if (shows_images(transcript, message))
        put_parts(transcript, message);
    else if (sp_message_extent(message))
        put_joined(out, "content", message->parts, message->parts + message->count);
    else
        sp_put_string(out, "content", SP_NO_PROMPT);
    sp_end_object(out);
}

/* A tool message can hold only text, so the images follow in a user message. */
static void put_results(sp_transcript *transcript, const sp_message *message)
{
    sp_buf *out = &transcript->body;
    bool images_follow = shows_images(transcript, message);
    for (size_t i = 0; i < message->count; i++) {
        const sp_part *part = &message->parts[i];
        if (part->kind != SP_PART_RESULT)
            continue;
        begin_message(out, "tool");
        sp_request_put_id(transcript, "tool_call_id", part);
        put_joined(out, "content", part,
                   part + 1 + (images_follow ? 0 : sp_result_images(message, i)));
        sp_end_object(out);
    }
    if (images_follow)
        put_user(transcript, message);
}

static bool is_reasoning_in(const sp_part *part, const char *field)
{
    return part->kind == SP_PART_REASONING && sp_equal(part->opaque.data, field);
}

static bool has_reasoning_in(const sp_transcript *transcript, const sp_message *message,
                             const char *field)
{
    for (size_t i = 0; i < message->count && transcript->written.is_own; i++)
        if (is_reasoning_in(&message->parts[i], field))
            return true;
    return false;
}

static void put_reasoning_in(sp_buf *out, const char *key, const sp_message *message,
                             const char *field)
{
    sp_put_raw(out, key, sp_text_of("\""));
    for (size_t i = 0; i < message->count; i++)
        if (is_reasoning_in(&message->parts[i], field))
            sp_put_escaped(out, sp_buf_text(&message->parts[i].text));
    sp_buf_add_char(out, '"');
}

/* Reasoning goes back to the server that sent it, in the field that it came in. */
static void put_reasoning(sp_transcript *transcript, const sp_message *message)
{
    sp_buf *out = &transcript->body;
    if (has_reasoning_in(transcript, message, "reasoning_content"))
        put_reasoning_in(out, "reasoning_content", message, "reasoning_content");
    else if (transcript->setup.target.vendor->wants_reasoning)
        sp_put_string(out, "reasoning_content", "");
    if (has_reasoning_in(transcript, message, "reasoning"))
        put_reasoning_in(out, "reasoning", message, "reasoning");
    for (size_t i = 0; i < message->count && transcript->written.is_own; i++) {
        const sp_part *part = &message->parts[i];
        if (part->kind == SP_PART_REASONING && sp_buf_string(&part->opaque)[0] == '{') {
            sp_put_array(out, "reasoning_details");
            sp_put_raw(out, NULL, sp_buf_text(&part->opaque));
            sp_end_array(out);
        }
    }
}

static void put_answer(sp_transcript *transcript, const sp_message *message)
{
    sp_buf *out = &transcript->body;
    if (!has_reasoning_in(transcript, message, SP_THINKING_CHUNK)) {
        put_joined(out, "content", message->parts, message->parts + message->count);
        return;
    }
    sp_put_array(out, "content");
    for (size_t i = 0; i < message->count; i++) {
        const sp_part *part = &message->parts[i];
        if (is_reasoning_in(part, SP_THINKING_CHUNK)) {
            sp_put_typed(out, NULL, "thinking");
            sp_put_array(out, "thinking");
            sp_put_typed_text(out, "text", sp_buf_text(&part->text));
            sp_buf_add(out, "]}");
        } else if (part->kind == SP_PART_TEXT) {
            sp_put_typed_text(out, "text", sp_buf_text(&part->text));
        }
    }
    sp_end_array(out);
}

static void put_call(sp_transcript *transcript, const sp_part *call)
{
    sp_buf *out = &transcript->body;
    sp_put_object(out, NULL);
    sp_request_put_id(transcript, "id", call);
    sp_put_string(out, "type", "function");
    sp_put_object(out, "function");
    sp_request_put_name(transcript, call);
    sp_put_text(out, "arguments", sp_call_arguments(call));
    sp_end_object(out);
    if (transcript->written.is_own && call->opaque.length)
        sp_put_raw(out, "extra_content", sp_buf_text(&call->opaque));
    else if (!transcript->written.is_own &&
             transcript->setup.target.vendor->protocol == SP_PROTOCOL_GEMINI)
        sp_put_raw(
            out, "extra_content",
            sp_text_of("{\"google\":{\"thought_signature\":\"" SP_GEMINI_NO_SIGNATURE "\"}}"));
    sp_end_object(out);
}

static void put_assistant(sp_transcript *transcript, const sp_message *message)
{
    sp_buf *out = &transcript->body;
    begin_message(out, "assistant");
    put_answer(transcript, message);
    put_reasoning(transcript, message);
    transcript->written.in_tool_turn = sp_message_count(message, SP_PART_CALL);
    if (transcript->written.in_tool_turn) {
        sp_put_array(out, "tool_calls");
        for (size_t i = 0; i < message->count; i++)
            if (message->parts[i].kind == SP_PART_CALL)
                put_call(transcript, &message->parts[i]);
        sp_end_array(out);
    }
    sp_end_object(out);
}

static void put_message(sp_transcript *transcript, const sp_message *message)
{
    if (message->role == SP_ROLE_USER)
        put_user(transcript, message);
    else if (message->role == SP_ROLE_ASSISTANT)
        put_assistant(transcript, message);
    else
        put_results(transcript, message);
}

static void put_choice(sp_transcript *transcript)
{
    sp_buf *out = &transcript->body;
    bool no_named_choice = transcript->setup.target.vendor->no_named_choice;
    bool is_named = transcript->choice == SP_CHOICE_NAMED;
    if (no_named_choice)
        put_tools(transcript, is_named ? transcript->setup.tool_name : NULL);
    if (is_named && !no_named_choice) {
        sp_put_typed(out, "tool_choice", "function");
        sp_put_object(out, "function");
        sp_put_string(out, "name", transcript->setup.tool_name);
        sp_buf_add(out, "}}");
    } else if (transcript->choice) {
        sp_put_string(out, "tool_choice", sp_request_is_forced(transcript) ? "required" : "none");
    }
}

static void put_thinking(sp_transcript *transcript)
{
    const sp_vendor *vendor = transcript->setup.target.vendor;
    sp_buf *out = &transcript->body;
    bool must_not = vendor->no_forced_thinking && sp_request_is_forced(transcript);
    sp_thinking level =
        sp_request_level(transcript, must_not ? SP_THINKING_OFF : transcript->setup.thinking);
    bool thinks = level > SP_THINKING_OFF;
    if (!level)
        return;
    switch (vendor->thinking_style) {
    case SP_ASK_EFFORT:
        sp_put_string(out, "reasoning_effort", sp_effort_name(level));
        return;
    case SP_ASK_SWITCH:
        sp_put_typed(out, "thinking", thinks ? "enabled" : "disabled");
        break;
    case SP_ASK_OBJECT:
        sp_put_object(out, "reasoning");
        sp_put_string(out, "effort", sp_effort_name(level));
        break;
    case SP_ASK_TEMPLATE:
        sp_put_object(out, "chat_template_kwargs");
        sp_put_bool(out, "enable_thinking", thinks);
        if (thinks)
            sp_put_string(out, "reasoning_effort", sp_effort_name(SP_MAX(level, SP_THINKING_LOW)));
        break;
    }
    sp_end_object(out);
}

static void put_tail(sp_transcript *transcript)
{
    sp_end_array(&transcript->body);
    put_choice(transcript);
    put_thinking(transcript);
    sp_end_object(&transcript->body);
}

const sp_codec sp_openai_chat_codec = {
    .key_header = "Authorization",
    .key_prefix = "Bearer ",
    .path = "/chat/completions",
    .put_head = put_head,
    .put_message = put_message,
    .put_tail = put_tail,
    .read_event = sp_openai_chat_read,
    .ends_with_done = true,
};
