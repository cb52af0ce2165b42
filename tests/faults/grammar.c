/* The rules by which the vendors refuse a history. Each function says what is wrong, or NULL. */
#include "base/utf8.h"
#include "faults/speech.h"
#include "support/model.h"

#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"

enum { MOST_CALLS = 512 };

/* The calls so far. Those from `settled` on are of the latest answer. */
typedef struct {
    const char *ids[MOST_CALLS];
    bool answered[MOST_CALLS];
    size_t count, settled;
} tally;

static const char *text(const sp_json *object, const char *key)
{
    return sp_text_of(sp_json_get_string(object, key)).data;
}

static bool is(const sp_json *object, const char *key, const char *value)
{
    return sp_equal(text(object, key), value);
}

static bool is_name(const char *name)
{
    return *name && strlen(name) <= 64 && !name[strspn(name, NAME_LETTERS)];
}

static bool is_blank(const char *words)
{
    return !words[strspn(words, " \t\r\n")];
}

static const char *note_call(tally *calls, const char *id, const char *name)
{
    for (size_t i = 0; i < calls->count; i++)
        if (sp_equal(calls->ids[i], id))
            return "two calls have the same id";
    calls->ids[calls->count++] = id;
    return !*id ? "a call has no id" : !is_name(name) ? "a tool's name is not valid" : NULL;
}

static const char *note_result(tally *calls, const char *id)
{
    for (size_t i = calls->settled; i < calls->count; i++) {
        if (sp_equal(calls->ids[i], id) && !calls->answered[i]) {
            calls->answered[i] = true;
            return NULL;
        }
    }
    return "a result answers no open call";
}

static const char *settle(tally *calls)
{
    for (; calls->settled < calls->count; calls->settled++)
        if (!calls->answered[calls->settled])
            return "a call is not followed by its result";
    return NULL;
}

static const char *check_item(tally *calls, const sp_json *item)
{
    const sp_json *next = sp_json_next(item);
    bool output_follows = is(next, "type", "function_call") || is(next, "role", "assistant");
    if (is(item, "type", "function_call_output")) {
        const char *fault = note_result(calls, text(item, "call_id"));
        return fault || is(next, "type", "function_call_output") ? fault : settle(calls);
    }
    if (is(item, "role", "user"))
        return sp_json_first(sp_json_get(item, "content")) ? settle(calls) : "a message is empty";
    if (!next)
        return "the history ends with the model's own output";
    if (is(item, "type", "reasoning") && !output_follows)
        return "reasoning lacks the item that followed it";
    if (!is(item, "type", "function_call"))
        return NULL;
    if (strlen(text(item, "call_id")) > 64)
        return "a call's id is too long";
    return note_call(calls, text(item, "call_id"), text(item, "name"));
}

static const char *check_block(tally *calls, const sp_json *block, bool is_users)
{
    if (is(block, "type", "tool_result"))
        return is_users ? note_result(calls, text(block, "tool_use_id")) : "a result is misplaced";
    if (is(block, "type", "text") && is_blank(text(block, "text")))
        return "a text block is blank";
    if (is(block, "type", "thinking") && (!*text(block, "signature") || !sp_json_next(block)))
        return "thinking is unsigned, or ends its message";
    if (!is(block, "type", "tool_use"))
        return is_users ? settle(calls) : NULL;
    if (!is_name(text(block, "id")) ||
        sp_json_type(sp_json_get(block, "input")) != SEEPIENT_TYPE_OBJECT)
        return "a call's id or input is not valid";
    return note_call(calls, text(block, "id"), text(block, "name"));
}

static const char *check_message(tally *calls, const sp_json *message)
{
    bool is_users = is(message, "role", "user");
    const sp_json *block = sp_json_first(sp_json_get(message, "content"));
    const char *fault = block ? NULL : "a message is empty";
    if (!is_users && !is(sp_json_next(message), "role", "user"))
        return "no user message follows an answer";
    for (; block && !fault; block = sp_json_next(block))
        fault = check_block(calls, block, is_users);
    return fault || !is_users ? fault : settle(calls);
}

static const char *check_part(tally *calls, const sp_json *part)
{
    const sp_json *call = sp_json_get(part, "functionCall");
    const sp_json *result = sp_json_get(part, "functionResponse");
    if (result)
        return note_result(calls, text(result, "id"));
    if (!call)
        return *text(part, "text") || sp_json_next(sp_json_first(part)) ||
                       sp_json_get(part, "inlineData")
                   ? NULL
                   : "a part is empty";
    if (calls->count == calls->settled && !*text(part, "thoughtSignature"))
        return "a turn's first call has no signature";
    if (sp_json_type(sp_json_get(call, "args")) != SEEPIENT_TYPE_OBJECT)
        return "a call's arguments are no object";
    return note_call(calls, text(call, "id"), text(call, "name"));
}

static const char *check_turn(tally *calls, const sp_json *turn)
{
    bool is_users = is(turn, "role", "user");
    const sp_json *part = sp_json_first(sp_json_get(turn, "parts"));
    const char *fault = part ? NULL : "a turn is empty";
    if (!is_users && !is(sp_json_next(turn), "role", "user"))
        return "no user turn follows the model's";
    for (; part && !fault; part = sp_json_next(part))
        fault = check_part(calls, part);
    return fault || !is_users ? fault : settle(calls);
}

static const struct {
    const char *list;
    const char *(*check)(tally *calls, const sp_json *item);
} grammars[] = {
    [SP_PROTOCOL_OPENAI_RESPONSES] = {"input", check_item},
    [SP_PROTOCOL_ANTHROPIC] = {"messages", check_message},
    [SP_PROTOCOL_GEMINI] = {"contents", check_turn},
};

static const char *check(sp_protocol protocol, sp_text body)
{
    if (protocol == SP_PROTOCOL_OPENAI_CHAT)
        return model_check(
            &(server_request){"POST", "/chat/completions", "", body.data, body.length});
    sp_json *request;
    if (sp_utf8_valid_length(body) < body.length || sp_json_parse_lenient(body, &request))
        return "the body is not JSON in UTF-8";
    tally calls = {0};
    const sp_json *item = sp_json_first(sp_json_get(request, grammars[protocol].list));
    const char *fault = is(item, "role", "user") ? NULL : "the user does not speak first";
    for (; item && !fault; item = sp_json_next(item))
        fault = grammars[protocol].check(&calls, item);
    sp_json_free(request);
    return fault ? fault : settle(&calls);
}

void require_grammatical(sp_protocol protocol, sp_text body)
{
    const char *fault = check(protocol, body);
    require(!fault, "%s\n%s refuses this request: %s", body.data, sp_protocol_names[protocol],
            fault);
}
