#include "agent/session.h"

#include "agent/suspend.h"
#include "base/clock.h"
#include "base/json_write.h"
#include "base/message_json.h"
#include "base/utf8.h"

#include <stdio.h>

enum { LONGEST_ID = 200, LONGEST_TITLE = 120, SUMMARY_VERSION = 1 };

sp_error *sp_session_check_id(const char *id, seepient_status otherwise)
{
    sp_text text = sp_text_of(id);
    bool is_plain = sp_utf8_valid_length(text) == text.length;
    for (size_t i = 0; i < text.length; i++)
        is_plain &= (uint8_t)id[i] >= ' ';
    if (is_plain && text.length && text.length <= LONGEST_ID)
        return NULL;
    return sp_error_new(otherwise,
                        "A sessionId must be 1 to %d bytes of UTF-8, with no control character.",
                        LONGEST_ID);
}

sp_error *sp_session_not_found(const char *id)
{
    return sp_error_new(SEEPIENT_NOT_FOUND,
                        "There is no session \"%s\". List the sessions to see which there are.",
                        id);
}

static sp_error *conflict(const sp_session *session)
{
    return sp_error_new(SEEPIENT_CONFLICT,
                        "The session \"%s\" was changed or deleted by someone else. Resume it "
                        "again to go on from there, or fork this agent to keep what it has.",
                        session->id);
}

sp_error *sp_session_attach(sp_agent *agent, const char *id)
{
    sp_error *error = sp_session_check_id(id, SEEPIENT_INVALID_OPTION);
    if (error)
        return error;
    size_t size = strlen(id) + 1;
    if (!(agent->session = calloc(1, sizeof *agent->session + size)))
        return sp_error_no_memory();
    agent->session->instance = agent->gate.conversation;
    memcpy(agent->session->id, id, size);
    return NULL;
}

void sp_session_free(sp_session *session)
{
    if (session)
        sp_buf_free(&session->title);
    free(session);
}

typedef struct {
    sp_conversation conversation;
    sp_notes notes;
    sp_id instance;
    int64_t count;
    sp_error *error;
} reading;

static bool read_entry(void *context, const char *instance, int64_t position, const char *entry)
{
    reading *read = context;
    sp_json *json = NULL;
    if (!read->count)
        snprintf(read->instance.text, sizeof read->instance.text, "%s", instance);
    read->error = position == ++read->count
                      ? sp_json_parse_up_to(sp_text_of(entry), SIZE_MAX, &json)
                      : sp_error_new(SEEPIENT_STORE_FAILED, "it is missing.");
    if (!read->error)
        read->error = sp_notes_read(&read->notes, &json);
    if (!read->error && json)
        read->error = sp_entry_apply(&read->conversation, json);
    sp_json_free(json);
    return !read->error;
}

static sp_error *unreadable(const sp_session *session, const reading *read)
{
    if (!read->error)
        return NULL;
    bool is_newer = read->error->status == SEEPIENT_UNSUPPORTED;
    return sp_error_wrap(sp_error_retain(read->error),
                         is_newer ? SEEPIENT_UNSUPPORTED : SEEPIENT_STORE_FAILED,
                         "The session \"%s\" cannot be read, and is left as it is. Entry %lld",
                         session->id, (long long)read->count);
}

sp_error *sp_session_open(sp_agent *agent)
{
    sp_session *session = agent->session;
    if (session->is_open)
        return NULL;
    reading read = {.instance = session->instance};
    sp_error *error = sp_sessions_read(agent->stores, session->id, 0, read_entry, &read);
    sp_mark saved = sp_mark_end(&read.conversation);
    sp_suspension *suspension = NULL;
    if (!error && !read.error)
        read.error = sp_notes_finish(&read.notes, &read.conversation, &suspension);
    size_t stored = read.conversation.history.count;
    if (!error)
        error = unreadable(session, &read);

    const sp_history *own = &agent->conversation.history;
    for (size_t i = session->shown; i < own->count && !error; i++)
        error = sp_error_if_failed(!sp_history_add(&read.conversation.history, own->items[i]));
    if (!error) {
        sp_agent_swap_conversation(agent, &read.conversation);
        agent->gate.conversation = session->instance = read.instance;
        session->count = read.count;
        session->saved = saved;
        session->is_open = !suspension;
        session->shown = stored;
        agent->suspension = suspension;
        agent->suspended_run = read.notes.run_id;
    } else {
        sp_suspension_free(suspension);
    }
    sp_notes_free(&read.notes);
    sp_conversation_free(&read.conversation);
    sp_error_free(read.error);
    return error;
}

typedef struct {
    const sp_session *session;
    bool is_as_left;
} check;

static bool check_entry(void *context, const char *instance, int64_t position, const char *entry)
{
    check *tail = context;
    (void)entry;
    tail->is_as_left =
        position == tail->session->count && sp_equal(instance, tail->session->instance.text);
    return tail->is_as_left;
}

sp_error *sp_session_begin_turn(sp_agent *agent)
{
    const sp_session *session = agent->session;
    if (!session->is_open) {
        sp_error *error = sp_session_open(agent);
        return error || session->is_open ? error : sp_error_suspended(agent);
    }
    check tail = {session, .is_as_left = !session->count};
    sp_error *error = sp_sessions_read(agent->stores, session->id, SP_MAX(session->count - 1, 0),
                                       check_entry, &tail);
    return error || tail.is_as_left ? error : conflict(session);
}

/* The start of the first prompt, cut only once its secrets are gone. */
static void make_title(sp_agent *agent)
{
    sp_buf *title = &agent->session->title, text = {0};
    sp_message_join(agent->conversation.history.items[0], SP_PART_TEXT, &text);
    sp_redact(&agent->redactor, &text);
    const char *start = sp_buf_string(&text) + strspn(sp_buf_string(&text), " \t\r\n");
    size_t length = SP_MIN(strcspn(start, "\r\n"), LONGEST_TITLE);
    sp_buf_free(title);
    sp_buf_append(title, start, sp_utf8_boundary(sp_text_of(start), length));
    title->failed |= text.failed;
    sp_buf_free(&text);
}

static void put_summary(sp_buf *out, sp_agent *agent)
{
    const sp_history *history = &agent->conversation.history;
    const sp_buf *title = &agent->session->title;
    if ((!title->length || !agent->session->count) && history->count)
        make_title(agent);
    sp_put_object(out, NULL);
    sp_put_integer(out, "version", SUMMARY_VERSION);
    sp_put_text(out, "title", sp_buf_text(title));
    sp_put_integer(out, "createdAt", history->count ? history->items[0]->time : 0);
    sp_put_integer(out, "updatedAt", sp_clock_now());
    sp_put_integer(out, "messages", (int64_t)history->count);
    sp_put_usage(out, "usage", &agent->conversation.usage);
    if (agent->session->suspended.length)
        sp_put_raw(out, "suspended", sp_buf_text(&agent->session->suspended));
    sp_end_object(out);
    out->failed |= title->failed || agent->session->suspended.failed;
}

sp_error *sp_session_append(sp_agent *agent, sp_strings entries, bool durable)
{
    sp_session *session = agent->session;
    sp_buf summary = {0};
    put_summary(&summary, agent);
    sp_error *error =
        summary.failed
            ? sp_error_no_memory()
            : sp_sessions_append(agent->stores, session->id, session->instance.text, session->count,
                                 entries.count, entries.items, summary.data, durable);
    sp_buf_free(&summary);
    if (!error)
        session->count += (int64_t)entries.count;
    if (!error || error->status != SEEPIENT_CONFLICT)
        return error;
    sp_error_free(error);
    return conflict(session);
}

typedef struct {
    const sp_session *session;
    sp_strings entries;
    size_t matched;
} comparison;

static bool compare_entry(void *context, const char *instance, int64_t position, const char *entry)
{
    comparison *self = context;
    (void)position;
    if (self->matched == self->entries.count || !sp_equal(instance, self->session->instance.text) ||
        !sp_equal(entry, self->entries.items[self->matched]))
        return false;
    return ++self->matched < self->entries.count;
}

/* An append can fail after its commit, as when the sync fails or the connection is lost. Unless
 * they are counted, the agent takes its own entries for another writer's, and can never go on. */
static bool have_landed(sp_agent *agent, sp_strings entries)
{
    sp_session *session = agent->session;
    comparison found = {session, entries};
    sp_error_free(
        sp_sessions_read(agent->stores, session->id, session->count, compare_entry, &found));
    if (found.matched < entries.count)
        return false;
    session->count += (int64_t)entries.count;
    return true;
}

sp_error *sp_session_save(sp_agent *agent, bool durable)
{
    const sp_conversation *conversation = &agent->conversation;
    sp_mark mark = agent->session->saved;
    if (!agent->session->is_open || !conversation->history.count)
        return NULL;

    /* Besides the messages there may be a summary, and the usage. */
    sp_arena arena = {0};
    sp_strings entries = {
        sp_arena_alloc(&arena, conversation->history.count - mark.messages + 2, sizeof(char *))};
    sp_buf entry = {0};
    while (!arena.failed && sp_put_next_entry(&entry, conversation, &mark, &agent->redactor))
        entries.items[entries.count++] = sp_arena_adopt(&arena, &entry).data;
    sp_error *error = sp_error_if_failed(arena.failed);
    if (!error && entries.count)
        error = sp_session_append(agent, entries, durable);
    if (!error ||
        (!arena.failed && error->status != SEEPIENT_CONFLICT && have_landed(agent, entries)))
        agent->session->saved = mark;
    sp_arena_free(&arena);
    return error;
}

sp_error *sp_session_clear(sp_agent *agent)
{
    sp_session *session = agent->session;
    sp_error *error = sp_sessions_remove(agent->stores, session->id);
    if (error && error->status != SEEPIENT_NOT_FOUND)
        return error;
    sp_error_free(error);
    session->instance = sp_id_new();
    session->count = 0;
    agent->suspended_run = (sp_id){0};
    session->saved = (sp_mark){0};
    session->is_open = true;
    return NULL;
}
