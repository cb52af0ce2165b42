/* Input: a digit that picks the protocol, and a response's body. From 4 on the limit is tight. */
#include "fuzz.h"

#include "providers/fault.h"
#include "providers/reply.h"

enum { TIGHT_LIMIT = 300 };

typedef struct {
    sp_reply *reply;
    sp_error *error;
    sp_buf text, reasoning;
} reading;

static void on_delta(void *context, sp_part_kind kind, sp_text text)
{
    reading *self = context;
    CHECK(text.length, "");
    fuzz_check_utf8(text);
    sp_buf_add_text(kind == SP_PART_TEXT ? &self->text : &self->reasoning, text);
}

static bool feed(void *context, sp_text piece)
{
    reading *self = context;
    self->error = sp_reply_feed(self->reply, piece);
    return !self->error;
}

/* A server may interleave the deltas of two parts, and then only their amount must be the same. */
static void check_deltas(const sp_message *message, sp_part_kind kind, sp_text deltas)
{
    sp_buf out = {0};
    if (message)
        sp_message_join(message, kind, &out);
    sp_text joined = fuzz_keep(&out);
    CHECK(joined.length == deltas.length, deltas.data);
    if (message && sp_message_count(message, kind) == 1)
        CHECK_SAME(joined, deltas);
}

static void check_calls(const sp_completion *done)
{
    const sp_message *message = done->message;
    size_t calls = message ? sp_message_count(message, SP_PART_CALL) : 0;
    CHECK(done->finish != (calls ? SP_FINISH_STOP : SP_FINISH_TOOL_CALLS), "");
    for (size_t i = 0; calls && i < message->count; i++) {
        const sp_part *part = &message->parts[i];
        const sp_json *arguments;
        if (part->kind != SP_PART_CALL || part->failed)
            continue;
        CHECK_WORKS(sp_json_parse_in(&fuzz_arena, sp_buf_text(&part->text), &arguments));
        CHECK(sp_json_type(arguments) == SEEPIENT_TYPE_OBJECT, part->text.data);
    }
}

static sp_completion read_reply(sp_reply_setup setup, sp_text body, bool in_pieces)
{
    reading self = {0};
    sp_completion done;
    setup.context = &self;
    self.reply = sp_reply_new(&setup);
    fuzz_feed(body, in_pieces, feed, &self);
    sp_reply_finish(self.reply, self.error, &done);
    CHECK((done.finish == SP_FINISH_ERROR) == (done.error != NULL), "");
    check_deltas(done.message, SP_PART_TEXT, fuzz_keep(&self.text));
    check_deltas(done.message, SP_PART_REASONING, fuzz_keep(&self.reasoning));
    check_calls(&done);
    return done;
}

/* Frees it, and gives it as text. */
static sp_text spend(sp_completion done)
{
    sp_buf out = {0};
    sp_buf_format(&out, "%d %s", done.finish, done.error ? done.error->message : "");
    sp_put_integer(&out, "input", done.usage.input);
    sp_put_integer(&out, "output", done.usage.output);
    for (size_t i = 0; done.message && i < done.message->count; i++) {
        const sp_part *part = &done.message->parts[i];
        sp_put_integer(&out, sp_buf_string(&part->id), part->kind);
        sp_put_bool(&out, sp_buf_string(&part->name), part->failed);
        sp_put_text(&out, sp_buf_string(&part->opaque), sp_buf_text(&part->text));
    }
    fuzz_accepts(done.error);
    sp_message_free(done.message);
    return fuzz_keep(&out);
}

/* Takes the error. */
static sp_text as_read(sp_error *error, sp_json *json, sp_text text)
{
    if (!fuzz_accepts(error))
        return sp_text_of("refused");
    CHECK_WORKS(sp_json_keep_numbers(json, text));
    return fuzz_canonical(json);
}

/* Filling in a known form gives what parsing would. */
static void check_forms(sp_json_forms *forms, sp_text body)
{
    const char *end = body.data + body.length;
    for (const char *at = body.data; (at = memmem(at, (size_t)(end - at), "data: ", 6));) {
        at += 6;
        const char *stop = memchr(at, '\n', (size_t)(end - at));
        sp_text event = {at, (size_t)((stop ? stop : end) - at)};
        sp_json *filled, *parsed;
        sp_error *errors[] = {sp_json_forms_parse(forms, event, &filled),
                              sp_json_parse_lenient(event, &parsed)};
        CHECK_SAME(as_read(errors[0], filled, event), as_read(errors[1], parsed, event));
        sp_json_forms_give_back(forms, filled);
        sp_json_free(parsed);
        at += event.length;
    }
}

void fuzz_one(sp_text input)
{
    if (!input.length)
        return;
    sp_text body = {input.data + 1, input.length - 1};
    sp_transcript_setup setup = {{sp_vendor_find("openai-compatible"), "a", "m",
                                  SP_PROTOCOL_OPENAI_CHAT + (*input.data & 3)}};
    sp_target_complete(&setup.target);
    sp_reply_setup reply = {NULL, *input.data & 4 ? TIGHT_LIMIT : 0, on_delta};

    sp_buf words = {0};
    sp_buf_add(&words, "Hi");
    sp_message *prompt = sp_message_new_text(&words);
    sp_conversation conversation = {0};
    sp_history_add(&conversation.history, prompt);
    sp_message_free(prompt);
    sp_transcript *transcript = sp_transcript_new(&setup);
    CHECK_WORKS(sp_transcript_update(transcript, &conversation.history, true, &(sp_text){0}));
    reply.transcript = transcript;
    reply.forms = sp_json_forms_new();

    sp_completion done = read_reply(reply, body, false);
    if (done.message) {
        sp_history_add(&conversation.history, done.message);
        sp_usage_add(&conversation.usage, &done.usage);
        CHECK_WORKS(sp_conversation_mend(&conversation));
        fuzz_check_conversation(&conversation);
    }
    CHECK_SAME(spend(done), spend(read_reply(reply, body, true)));
    check_forms(reply.forms, body);
    sp_json_forms_free(reply.forms);
    sp_transcript_free(transcript);
    sp_conversation_free(&conversation);

    static const int statuses[] = {400, 401, 404, 429, 503};
    fuzz_accepts(sp_fault_from_http(statuses[body.length % SP_COUNT(statuses)], body));
}
