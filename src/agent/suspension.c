#include "agent/suspension.h"

#include "agent/entries.h"
#include "base/encoding.h"
#include "base/json_write.h"
#include "base/message_saved.h"

/* A cost is stored as a whole number, which any JSON library writes back as it was. */
#define COST_UNITS 1e9

const char *const sp_wait_names[] = {"", "approval", "webhook", NULL};

typedef struct {
    sp_progress progress;
    int64_t cost;
    const sp_json *calls, *steering;
} document;

#define COUNT(key, member) SP_FIELD(key, INTEGER, document, member, .max = 1e18)

static const sp_field document_fields[] = {
    SP_FIELD("runId", STRING, document, progress.run_id, .required = true),
    SP_FIELD("workspace", STRING, document, progress.workspace),
    COUNT("messages", progress.messages),
    COUNT("steps", progress.steps),
    COUNT("corrections", progress.corrections),
    COUNT("elapsedMs", progress.elapsed_ms),
    COUNT("input", progress.usage.input),
    COUNT("output", progress.usage.output),
    COUNT("cacheRead", progress.usage.cache_read),
    COUNT("cacheWrite", progress.usage.cache_write),
    COUNT("reasoning", progress.usage.reasoning),
    COUNT("nanodollars", cost),
    SP_FIELD("unpriced", BOOL, document, progress.usage.unpriced),
    SP_FIELD("calls", JSON, document, calls, .json_type = SEEPIENT_TYPE_ARRAY, .required = true),
    SP_FIELD("steering", JSON, document, steering, .json_type = SEEPIENT_TYPE_ARRAY),
    {0},
};
static const sp_shape document_shape = {document_fields, sizeof(document)};

void sp_put_progress(sp_buf *out, const sp_progress *progress)
{
    document written = {*progress, (int64_t)(SP_MIN(progress->usage.cost, 1e9) * COST_UNITS + 0.5)};
    sp_put_string(out, "runId", progress->run_id);
    sp_put_string(out, "workspace", progress->workspace);
    for (const sp_field *field = document_fields; field->key; field++)
        if (field->type == SP_FIELD_INTEGER)
            sp_put_integer(out, field->key, *(int64_t *)(void *)((char *)&written + field->offset));
    sp_put_bool(out, "unpriced", progress->usage.unpriced);
}

typedef struct {
    sp_saved_call call;
    const sp_json *result;
    const char *draft;
    sp_strings artifacts;
} call_document;

static const sp_field call_fields[] = {
    SP_FIELD("result", JSON, call_document, result),
    SP_FIELD("waitsFor", CHOICE, call_document, call.wait.kind, .choices = sp_wait_names),
    SP_FIELD("callId", STRING, call_document, call.id),
    SP_FIELD("name", STRING, call_document, call.name),
    SP_FIELD("actionDigest", STRING, call_document, call.wait.digest),
    SP_FIELD("expiresAt", INTEGER, call_document, call.wait.expires_at, .max = 1e14),
    SP_FIELD("requestId", INTEGER, call_document, call.request_id, .max = 1e16),
    SP_FIELD("ordinal", INTEGER, call_document, call.wait.ordinal, .max = 1e6),
    SP_FIELD("approved", STRINGS, call_document, call.wait.approved),
    SP_FIELD("secretRefs", STRINGS, call_document, call.secret_refs),
    SP_FIELD("request", JSON, call_document, call.request, .json_type = SEEPIENT_TYPE_OBJECT),
    SP_FIELD("draft", STRING, call_document, draft),
    SP_FIELD("artifacts", STRINGS, call_document, artifacts),
    {0},
};
static const sp_shape call_shape = {call_fields, sizeof(call_document)};

static sp_error *malformed(const char *fault)
{
    return sp_error_new(SEEPIENT_INVALID_ARGUMENT, "%s", fault);
}

static bool is_hex(const char *text, size_t length)
{
    return text && strspn(text, "0123456789abcdef") == length && !text[length];
}

void sp_note_begin(sp_buf *out, const char *type)
{
    sp_put_object(out, NULL);
    sp_put_integer(out, "version", SP_ENTRY_VERSION);
    sp_put_string(out, "type", type);
    sp_put_object(out, type);
}

void sp_note_end(sp_buf *out)
{
    sp_end_object(out);
    sp_end_object(out);
}

void sp_notes_free(sp_notes *notes)
{
    sp_json_free(notes->latest);
    sp_json_free(notes->answers);
    notes->latest = notes->answers = NULL;
}

static sp_error *note_answer(sp_notes *notes, const sp_json *answer)
{
    const char *digest = sp_json_get_string(answer, "actionDigest");
    if (!digest)
        return malformed("an answer needs an actionDigest.");
    if (!notes->answers)
        notes->answers = sp_json_new_object();
    return sp_error_if_failed(!sp_json_set(notes->answers, digest, sp_json_copy(answer)));
}

/* Answers last as long as the step, since a run may be suspended again without having seen one. */
sp_error *sp_notes_read(sp_notes *notes, sp_json **entry)
{
    const char *type = sp_json_get_string(*entry, "type");
    sp_error *error = NULL;
    if (sp_equal(type, "message"))
        sp_notes_free(notes);
    if (sp_json_get_integer(*entry, "version") != SP_ENTRY_VERSION)
        return NULL;
    if (sp_equal(type, "suspension")) {
        const char *run_id = sp_json_get_string(sp_json_get(*entry, type), "runId");
        if (!is_hex(run_id, sizeof notes->run_id.text - 1))
            return malformed("a suspension needs the id of its run.");
        memcpy(notes->run_id.text, run_id, sizeof notes->run_id.text);
        sp_json *former = notes->latest;
        notes->latest = *entry;
        notes->is_spent = false;
        *entry = former;
    } else if (sp_equal(type, "answer")) {
        error = note_answer(notes, sp_json_get(*entry, type));
    } else if (sp_equal(type, "resumed")) {
        notes->is_spent = true;
    } else {
        return NULL;
    }
    sp_json_free(*entry);
    *entry = NULL;
    return error;
}

static void release_message(void *message)
{
    sp_message_free(message);
}

static sp_error *read_result(sp_arena *arena, const sp_json *json, sp_message **result)
{
    sp_error *error = sp_message_read_saved(json, result);
    if (error || !sp_arena_own(arena, *result, release_message))
        return error ? error : sp_error_no_memory();
    return (*result)->parts[0].kind == SP_PART_RESULT ? NULL : malformed("a result is missing.");
}

/* Artifacts are listed from the last to the first, whose id is 1. */
static sp_error *read_draft(sp_arena *arena, const call_document *read, sp_outcome *prepared)
{
    sp_artifact *latest = NULL;
    for (size_t i = read->artifacts.count; i--;) {
        sp_text base64 = sp_text_of(read->artifacts.items[i]);
        if (base64.length && !sp_base64_is_valid(base64))
            return malformed("an artifact is not valid base64.");
        sp_artifact *artifact = sp_arena_alloc(arena, 1, sizeof *artifact);
        sp_buf bytes = {0};
        if (!artifact)
            return sp_error_no_memory();
        if (base64.length)
            sp_base64_decode(&bytes, base64);
        *artifact =
            (sp_artifact){latest, latest ? latest->id + 1 : 1, sp_arena_adopt(arena, &bytes)};
        latest = artifact;
    }
    prepared->artifacts = latest;
    return sp_json_parse_in(arena, sp_text_of(read->draft), &prepared->json);
}

static const sp_answer *read_answer(sp_arena *arena, const sp_json *json)
{
    sp_answer *answer = sp_arena_alloc(arena, 1, sizeof *answer);
    sp_text text = sp_text_of(sp_json_get_string(json, "text"));
    if (answer)
        *answer = (sp_answer){sp_json_bool(sp_json_get(json, "failed")),
                              {(char *)text.data, text.length}};
    return answer;
}

static sp_error *read_call(sp_arena *arena, const sp_json *json, const sp_json *answers,
                           sp_saved_call *call)
{
    call_document read;
    sp_error *error = sp_shape_read(&call_shape, json, "a call", arena, &read);
    if (error)
        return error;
    *call = read.call;
    call->json = json;
    if (read.result && call->wait.kind)
        return malformed("a call that has a result cannot wait.");
    if (read.result)
        return read_result(arena, read.result, &call->result);
    if (!call->wait.kind)
        return NULL;
    if (!call->id || !call->name || !is_hex(call->wait.digest, SEEPIENT_HASH_SIZE - 1))
        return malformed("a call that waits needs a callId, a name and an actionDigest.");
    /* A webhook's approval has the digest that its wait has later. */
    const sp_json *answer = sp_json_get(answers, call->wait.digest);
    if (sp_equal(sp_json_get_string(answer, "to"), sp_wait_names[call->wait.kind]))
        call->wait.answer = read_answer(arena, answer);
    return read.draft ? read_draft(arena, &read, &call->prepared) : NULL;
}

static sp_error *read_steering(const sp_json *list, sp_history *steering)
{
    sp_error *error = NULL;
    for (const sp_json *json = sp_json_first(list); json && !error; json = sp_json_next(json)) {
        sp_message *message;
        if (!(error = sp_message_read_saved(json, &message)))
            error = message->role == SP_ROLE_USER
                        ? sp_error_if_failed(!sp_history_add(steering, message))
                        : malformed("steering must be the user's.");
        sp_message_free(message);
    }
    return error;
}

static sp_error *fill(sp_suspension *self, sp_notes *notes)
{
    sp_arena *arena = &self->arena;
    const sp_json *answers = notes->answers ? sp_json_own(arena, notes->answers) : NULL;
    self->json = sp_json_get(sp_json_own(arena, notes->latest), "suspension");
    notes->latest = notes->answers = NULL;
    document read;
    sp_error *error = arena->failed
                          ? sp_error_no_memory()
                          : sp_shape_read(&document_shape, self->json, "suspension", arena, &read);
    if (error)
        return error;
    self->progress = read.progress;
    self->progress.usage.cost = (double)read.cost / COST_UNITS;
    if (!(self->calls = sp_arena_alloc(arena, sp_json_count(read.calls) + 1, sizeof *self->calls)))
        return sp_error_no_memory();
    for (const sp_json *call = sp_json_first(read.calls); call && !error; call = sp_json_next(call))
        error = read_call(arena, call, answers, &self->calls[self->count++]);
    if (!error)
        error = read_steering(read.steering, &self->steering);
    return error ? error : sp_error_if_failed(arena->failed);
}

sp_error *sp_suspension_read(sp_notes *notes, sp_suspension **suspension)
{
    *suspension = calloc(1, sizeof **suspension);
    sp_error *error = *suspension ? fill(*suspension, notes) : sp_error_no_memory();
    if (error) {
        sp_suspension_free(*suspension);
        *suspension = NULL;
    }
    return error;
}

void sp_suspension_free(sp_suspension *suspension)
{
    if (!suspension)
        return;
    sp_message_free(suspension->step);
    sp_history_free(&suspension->steering);
    sp_arena_free(&suspension->arena);
    free(suspension);
}

sp_error *sp_suspension_seal(const sp_json *suspension, const sp_message *step, sp_digest *seal)
{
    sp_buf canonical = {0};
    sp_put_canonical(&canonical, NULL, suspension);
    sp_hasher hasher;
    sp_hasher_init(&hasher);
    sp_hasher_add_string(&hasher, "seepient suspension 1");
    sp_hasher_add_field(&hasher, sp_buf_text(&canonical));
    for (const sp_part *part = step->parts; part < step->parts + step->count; part++) {
        if (part->kind != SP_PART_CALL)
            continue;
        sp_hasher_add_field(&hasher, sp_buf_text(&part->id));
        sp_hasher_add_field(&hasher, sp_buf_text(&part->name));
        sp_hasher_add_field(&hasher, sp_buf_text(&part->text));
    }
    *seal = sp_hasher_finish(&hasher);
    sp_error *error = sp_error_if_failed(canonical.failed);
    sp_buf_free(&canonical);
    return error;
}

static sp_error *bind(sp_suspension *suspension, const sp_conversation *conversation)
{
    const sp_history *history = &conversation->history;
    size_t own = (size_t)suspension->progress.messages;
    if (own < 2 || own > history->count ||
        history->items[history->count - own]->role != SP_ROLE_USER)
        return malformed("the run's messages must start with its prompt.");
    sp_message *step = history->items[history->count - 1];
    if (!suspension->count || suspension->count != sp_message_count(step, SP_PART_CALL))
        return malformed("a suspension must tell of each call of the last message.");
    suspension->step = sp_message_retain(step);
    suspension->length = history->count;
    return sp_suspension_seal(suspension->json, step, &suspension->seal);
}

static const char *words_for(const sp_saved_call *call, sp_fate fate)
{
    if (fate != SP_FATE_CANCELLED)
        return fate == SP_FATE_WAITING ? SP_WAITING_RESULT : SP_UNKNOWN_OUTCOME;
    return call->wait.kind == SP_WAIT_WEBHOOK
               ? "The run was cancelled. The webhook had been delivered, so it may have taken "
                 "effect."
               : "The run was cancelled. This call was not carried out.";
}

sp_error *sp_suspension_close_step(const sp_suspension *suspension, sp_conversation *conversation,
                                   sp_fate fate)
{
    const sp_message *step = suspension->step;
    const sp_saved_call *call = suspension->calls;
    sp_message *results = sp_message_new(SP_ROLE_TOOL);
    bool made = results;
    for (const sp_part *part = step->parts; made && part < step->parts + step->count; part++) {
        if (part->kind != SP_PART_CALL)
            continue;
        made = call->result ? sp_message_add_all(results, call->result)
                            : sp_message_add_failure(results, part, words_for(call, fate));
        call++;
    }
    sp_conversation_rewind(conversation, suspension->length);
    sp_error *error = made && !sp_message_failed(results)
                          ? sp_conversation_add_saved(conversation, results)
                          : sp_error_no_memory();
    sp_message_free(results);
    return error;
}

sp_error *sp_notes_finish(sp_notes *notes, sp_conversation *conversation, sp_suspension **waiting)
{
    sp_suspension *suspension = NULL;
    sp_error *error = notes->latest ? sp_suspension_read(notes, &suspension) : NULL;
    if (suspension && !(error = bind(suspension, conversation)))
        error = sp_suspension_close_step(suspension, conversation,
                                         notes->is_spent ? SP_FATE_UNKNOWN : SP_FATE_WAITING);
    if (!error)
        error = sp_conversation_mend(conversation);
    *waiting = error || notes->is_spent ? NULL : suspension;
    if (!*waiting)
        sp_suspension_free(suspension);
    return error;
}
