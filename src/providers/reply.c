#include "providers/reply.h"

#include "io/sse.h"
#include "providers/codec.h"
#include "providers/codecs/assembly.h"
#include "providers/codecs/request.h"

struct sp_reply {
    const sp_codec *codec;
    sp_sse sse;
    sp_assembly assembly;
    sp_buf stray; /* the lines that belong to no event */
    bool has_events;
    bool is_closing; /* the event being read may have been cut short */
};

static sp_error *take_error(sp_reply *reply)
{
    sp_error *error = reply->assembly.error;
    reply->assembly.error = NULL;
    return error;
}

static bool holds_error(const sp_json *event)
{
    const sp_json *error = sp_json_get(event, "error");
    return sp_json_first(error) || sp_json_get_words(event, "error") ||
           sp_equal(sp_json_get_string(event, "object"), "error") ||
           sp_equal(sp_json_get_string(event, "type"), "error");
}

/* Takes the parser's error. */
static sp_error *read_other_than_json(sp_reply *reply, const char *name, sp_text data,
                                      sp_error *error)
{
    if (error->status == SEEPIENT_NO_MEMORY)
        return error;
    if (error->status == SEEPIENT_LIMIT_EXCEEDED)
        return sp_error_wrap(error, error->status, "An event of the provider's cannot be read");
    sp_error_free(error);
    if (sp_equal(name, "error"))
        return sp_fault_from_http(0, data);
    if (data.data[0] == ':' || sp_text_is_blank(data) || sp_equal(name, "ping") ||
        reply->is_closing)
        return NULL;
    return sp_fault_new((sp_fault){.kind = SP_FAULT_MALFORMED},
                        "The provider sent an event that is not JSON");
}

static sp_error *on_event(void *context, const char *name, sp_text data)
{
    sp_reply *reply = context;
    sp_assembly *assembly = &reply->assembly;
    if (assembly->has_ended)
        return NULL;
    reply->has_events = true;
    if (sp_text_starts_with(data, "[DONE]") && !sp_equal(name, "error")) {
        if (reply->codec->ends_with_done)
            assembly->is_whole = assembly->has_ended = true;
        return NULL;
    }
    sp_json *event;
    sp_error *error = sp_json_forms_parse(assembly->setup.forms, data, &event);
    if (error)
        return read_other_than_json(reply, name, data, error);

    assembly->event = event;
    assembly->event_text = data;
    reply->codec->read_event(assembly, event);
    /* The server's own words say more than a reason to stop. */
    if (holds_error(event) || sp_equal(name, "error")) {
        sp_error_free(assembly->error);
        assembly->error = sp_fault_from_event(event);
    }
    sp_json_forms_give_back(assembly->setup.forms, event);
    return take_error(reply);
}

static sp_error *not_a_stream(sp_text body)
{
    char first = body.data[strspn(body.data, " \t\n")];
    const char *form = first == '<'                   ? "a web page"
                       : first == '{' || first == '[' ? "plain JSON"
                                                      : "other data";
    return sp_fault_new((sp_fault){.kind = SP_FAULT_PROTOCOL},
                        "The server answered with %s rather than a stream of events", form);
}

static sp_error *on_stray(void *context, sp_text line)
{
    sp_reply *reply = context;
    if (reply->assembly.has_ended)
        return NULL;
    /* llama.cpp has used a field of its own for errors. */
    const char *field = "error:";
    if (sp_text_starts_with(line, field))
        return sp_fault_from_http(
            0, (sp_text){line.data + strlen(field), line.length - strlen(field)});
    bool is_cut_field = reply->is_closing && line.length < strlen("event");
    if ((reply->has_events || is_cut_field) && !reply->stray.length && line.data[0] != '{')
        return NULL;
    sp_buf_append(&reply->stray, line.data, SP_MIN(line.length, SP_FAULT_MAX_BODY));
    sp_buf_add_char(&reply->stray, '\n');
    if (reply->stray.length > SP_FAULT_MAX_BODY)
        return not_a_stream(sp_buf_text(&reply->stray));
    return sp_error_if_failed(reply->stray.failed);
}

/* Gemini breaks a stream off with bare JSON, and some gateways send an error with a 200. */
static sp_error *judge_stray(const sp_reply *reply)
{
    if (!reply->stray.length || reply->assembly.has_ended)
        return NULL;
    sp_json *json;
    sp_error *error = sp_json_parse_lenient(sp_buf_text(&reply->stray), &json);
    if (error && error->status == SEEPIENT_NO_MEMORY)
        return error;
    sp_error_free(error);
    const sp_json *body = sp_json_type(json) == SEEPIENT_TYPE_ARRAY ? sp_json_first(json) : json;
    if (holds_error(body))
        error = sp_fault_from_event(body);
    else if (!reply->has_events)
        error = not_a_stream(sp_buf_text(&reply->stray));
    else if (reply->stray.data[0] == '{' && !json)
        error = sp_fault_from_http(0, sp_buf_text(&reply->stray));
    else
        error = NULL;
    sp_json_free(json);
    return error;
}

sp_reply *sp_reply_new(const sp_reply_setup *setup)
{
    sp_reply *reply = malloc(sizeof *reply);
    if (!reply)
        return NULL;
    *reply = (sp_reply){
        .codec = sp_codec_of(setup->transcript->setup.target.protocol),
        .sse = {on_event, on_stray, reply, .max_size = SP_JSON_MAX_SIZE},
        .assembly = {.setup = *setup, .message = sp_message_new(SP_ROLE_ASSISTANT)},
    };
    if (!setup->max_size)
        reply->assembly.setup.max_size = SP_REPLY_MAX_SIZE;
    if (reply->assembly.message)
        return reply;
    free(reply);
    return NULL;
}

sp_error *sp_reply_feed(sp_reply *reply, sp_text bytes)
{
    return reply->assembly.has_ended ? NULL : sp_sse_feed(&reply->sse, bytes);
}

bool sp_reply_is_whole(const sp_reply *reply)
{
    return reply->assembly.is_whole;
}

bool sp_reply_has_ended(const sp_reply *reply)
{
    return reply->assembly.has_ended;
}

uint64_t sp_reply_progress(const sp_reply *reply)
{
    const sp_assembly *assembly = &reply->assembly;
    return assembly->progress + assembly->is_whole + assembly->has_ended;
}

/* Takes the cause. */
static sp_error *judge_ending(sp_reply *reply, sp_error *cause)
{
    if (cause && (cause->status != SEEPIENT_IO_ERROR || !reply->assembly.is_whole))
        return cause;
    reply->is_closing = true;
    sp_error *error = cause ? NULL : sp_sse_end(&reply->sse);
    sp_error_free(cause);
    if (!error)
        error = judge_stray(reply);
    if (!error && !reply->assembly.is_whole)
        error = sp_fault_new((sp_fault){.kind = SP_FAULT_TRUNCATED},
                             "The stream stopped before the answer was complete");
    return error;
}

bool sp_reply_finish(sp_reply *reply, sp_error *cause, sp_completion *completion)
{
    sp_assembly *assembly = &reply->assembly;
    assembly->error = judge_ending(reply, cause);
    sp_assembly_close(assembly);
    *completion = (sp_completion){
        .message = assembly->message,
        .finish = assembly->error ? SP_FINISH_ERROR : assembly->finish,
        .usage = assembly->usage,
        .error = assembly->error,
    };
    bool has_usage = assembly->has_usage;
    sp_sse_free(&reply->sse);
    sp_buf_free(&reply->stray);
    sp_index_free(&assembly->parts);
    free(reply);
    return has_usage;
}
