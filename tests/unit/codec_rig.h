/* A conversation with one target, driven without a network. */
#ifndef TEST_UNIT_CODEC_RIG_H
#define TEST_UNIT_CODEC_RIG_H

#include "base/json_write.h"
#include "providers/fault.h"
#include "providers/reply.h"
#include "support/test.h"

typedef struct {
    sp_transcript_setup setup;
    sp_transcript *transcript;
    sp_history history;
    sp_arena arena;
    size_t max_size;

    sp_text body; /* of the last request */
    const sp_json *request;

    sp_completion done; /* of the last reply, whose message is in the history */
    bool has_usage;
    sp_buf text, reasoning; /* its deltas */
} rig;

static rig chat;

static inline int end_rig(__attribute__((unused)) void **state)
{
    sp_transcript_free(chat.transcript);
    sp_history_free(&chat.history);
    sp_arena_free(&chat.arena);
    sp_error_free(chat.done.error);
    sp_buf_free(&chat.text);
    sp_buf_free(&chat.reasoning);
    chat = (rig){0};
    return 0;
}

#define RIG_TEST(name) cmocka_unit_test_teardown(name, end_rig)

static inline uint64_t next_random(uint64_t *seed)
{
    *seed = *seed * 6364136223846793005ULL + 1442695040888963407ULL;
    return *seed >> 33;
}

static inline const char *requote(const char *text, char from, char to)
{
    char *copy = (char *)sp_arena_string(&chat.arena, text);
    for (char *at = copy; (at = strchr(at, from));)
        *at = to;
    return copy;
}

static inline const sp_json *parse(const char *text)
{
    const sp_json *parsed;
    sp_error *error = sp_json_parse_in(&chat.arena, sp_text_of(text), &parsed);
    if (error)
        fail_msg("%s in %s", error->message, text);
    return parsed;
}

static inline const char *canonical(const sp_json *value)
{
    sp_buf out = {0};
    if (value)
        sp_put_canonical(&out, NULL, value);
    return value ? sp_arena_adopt(&chat.arena, &out).data : "absent";
}

/* Takes the history to another target. Change the setup before the next request. */
static inline void move_to(const char *vendor, sp_protocol protocol, const char *model)
{
    sp_transcript_free(chat.transcript);
    chat.transcript = NULL;
    chat.setup.target = (sp_target){sp_vendor_find(vendor), .model = model, .protocol = protocol};
    assert_non_null(chat.setup.target.vendor);
    sp_target_complete(&chat.setup.target);
}

static inline sp_message *add_message(sp_role role)
{
    sp_message *message = sp_message_new(role);
    assert_true(sp_history_add(&chat.history, message));
    sp_message_free(message);
    return chat.history.items[chat.history.count - 1];
}

static inline sp_part *add_part(sp_message *message, sp_part_kind kind, const char *text)
{
    sp_part *part = sp_message_add(message, kind);
    sp_buf_add(&part->text, text);
    return part;
}

static inline sp_message *prompt(const char *text)
{
    sp_message *message = add_message(SP_ROLE_USER);
    add_part(message, SP_PART_TEXT, text);
    return message;
}

static inline void begin(const char *vendor, sp_protocol protocol, const char *model)
{
    end_rig(NULL);
    move_to(vendor, protocol, model);
    prompt("Hi");
}

/* Gives each call of the last message this result. */
static inline sp_message *answer_calls(const char *output)
{
    const sp_message *asked = chat.history.items[chat.history.count - 1];
    sp_message *message = add_message(SP_ROLE_TOOL);
    for (size_t i = 0; i < asked->count; i++) {
        if (asked->parts[i].kind != SP_PART_CALL)
            continue;
        sp_part *result = add_part(message, SP_PART_RESULT, output);
        sp_buf_add_text(&result->id, sp_buf_text(&asked->parts[i].id));
        sp_buf_add_text(&result->name, sp_buf_text(&asked->parts[i].name));
    }
    return message;
}

static inline void encode(void)
{
    if (!chat.transcript)
        chat.transcript = sp_transcript_new(&chat.setup);
    bool is_first_step = chat.history.items[chat.history.count - 1]->role == SP_ROLE_USER;
    assert_null(sp_transcript_update(chat.transcript, &chat.history, is_first_step, &chat.body));
}

static inline const char *request(void)
{
    encode();
    chat.request = parse(chat.body.data);
    return chat.body.data;
}

/* What the last request has at a JSON pointer. `wanted` has ' for ", and is NULL for nothing. */
#define assert_sent(pointer, wanted)                                                               \
    assert_string_equal(canonical(sp_json_pointer(chat.request, pointer)), canonical_of(wanted))

static inline const char *canonical_of(const char *quoted)
{
    return canonical(quoted ? parse(requote(quoted, '\'', '"')) : NULL);
}

static inline void on_delta(__attribute__((unused)) void *context, sp_part_kind kind, sp_text text)
{
    assert_true(text.length > 0);
    sp_buf_add_text(kind == SP_PART_TEXT ? &chat.text : &chat.reasoning, text);
}

static inline sp_reply *begin_reply(void)
{
    encode();
    sp_error_free(chat.done.error);
    chat.done = (sp_completion){0};
    sp_buf_truncate(&chat.text, 0);
    sp_buf_truncate(&chat.reasoning, 0);
    static sp_json_forms *forms; /* kept from test to test, as a runtime keeps it */
    if (!forms)
        forms = sp_json_forms_new();
    return sp_reply_new(&(sp_reply_setup){chat.transcript, chat.max_size, on_delta, NULL, forms});
}

static inline const char *joined(sp_part_kind kind)
{
    sp_buf out = {0};
    if (chat.done.message)
        sp_message_join(chat.done.message, kind, &out);
    return sp_arena_adopt(&chat.arena, &out).data;
}

/* Also checks what holds for every completion. */
static inline void finish_reply(sp_reply *reply, sp_error *cause)
{
    chat.has_usage = sp_reply_finish(reply, cause, &chat.done);
    sp_message *message = chat.done.message;
    assert_int_equal(chat.done.finish == SP_FINISH_ERROR, chat.done.error != NULL);
    assert_string_equal(joined(SP_PART_TEXT), sp_buf_string(&chat.text));
    assert_string_equal(joined(SP_PART_REASONING), sp_buf_string(&chat.reasoning));
    size_t calls = message ? sp_message_count(message, SP_PART_CALL) : 0;
    assert_int_not_equal(chat.done.finish, calls ? SP_FINISH_STOP : SP_FINISH_TOOL_CALLS);
    if (message)
        assert_true(sp_history_add(&chat.history, message));
    sp_message_free(message);
}

/* In pieces of `most` bytes, or with a seed, of up to that. Each lives only as long as its feed. */
static inline void receive_pieces(sp_text body, size_t most, uint64_t seed)
{
    sp_reply *reply = begin_reply();
    sp_error *error = NULL;
    for (size_t at = 0, size; at < body.length && !error; at += size) {
        size = seed ? 1 + next_random(&seed) % most : most;
        size = SP_MIN(size, body.length - at);
        char *piece = malloc(size);
        memcpy(piece, body.data + at, size);
        error = sp_reply_feed(reply, (sp_text){piece, size});
        free(piece);
    }
    finish_reply(reply, error);
}

static inline void receive_raw(const char *body)
{
    receive_pieces(sp_text_of(body), SIZE_MAX, 0);
}

/* Each argument is an event's data, with ' for " and ` for \". */
#define events(...) frame((const char *[]){__VA_ARGS__, NULL})
#define receive(...) receive_raw(events(__VA_ARGS__))

static inline const char *frame(const char **data)
{
    sp_buf out = {0};
    for (; *data; data++) {
        sp_buf_add(&out, "data: ");
        for (const char *at = *data; *at; at++) {
            sp_buf_add(&out, *at == '`' ? "\\" : "");
            sp_buf_add_char(&out, (char)(*at == '\'' || *at == '`' ? '"' : *at));
        }
        sp_buf_add(&out, "\n\n");
    }
    return sp_arena_adopt(&chat.arena, &out).data;
}

/* The last reply's calls as "id name arguments;", with ' for " and a ! before failed arguments. */
static inline const char *calls(void)
{
    sp_buf out = {0};
    for (size_t i = 0; chat.done.message && i < chat.done.message->count; i++) {
        const sp_part *part = &chat.done.message->parts[i];
        if (part->kind == SP_PART_CALL)
            sp_buf_format(&out, "%s %s %s%s;", part->id.data, part->name.data,
                          part->failed ? "!" : "", sp_buf_string(&part->text));
    }
    return requote(sp_arena_adopt(&chat.arena, &out).data, '"', '\'');
}

static inline void check_fault(sp_fault_kind kind, const char *words)
{
    assert_int_equal(chat.done.finish, SP_FINISH_ERROR);
    assert_contains(chat.done.error->message, words);
    assert_int_equal(sp_fault_of(chat.done.error).kind, kind);
}

/* Events of each protocol. */
#define DELTA(members) "{'choices':[{'delta':{" members "}}]}"
#define FRAGMENT(members, function) DELTA("'tool_calls':[{" members "'function':{" function "}}]")
#define ENDING(reason) "{'choices':[{'delta':{},'finish_reason':'" reason "'}]}"

#define BLOCK(index, members)                                                                      \
    "{'type':'content_block_start','index':" #index ",'content_block':{" members "}}"
#define BLOCK_DELTA(index, members)                                                                \
    "{'type':'content_block_delta','index':" #index ",'delta':{" members "}}"
#define MESSAGE_STOP "{'type':'message_stop'}"

#define ITEM(stage, members) "{'type':'response.output_item." stage "','item':{" members "}}"
#define COMPLETED "{'type':'response.completed','response':{}}"

#define PARTS(parts) "{'candidates':[{'content':{'parts':[" parts "]}}]}"
#define FINISHED(reason) "{'candidates':[{'finishReason':'" reason "'}]}"

#endif
