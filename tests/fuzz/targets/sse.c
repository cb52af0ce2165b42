/* Input: a stream of server-sent events. */
#include "fuzz.h"

#include "io/sse.h"

enum { TIGHT_LIMIT = 40 };

typedef struct {
    sp_sse sse;
    sp_buf events; /* written out again as a stream */
    sp_buf rest;   /* all else that it reported */
    bool has_failed;
} reading;

static sp_error *on_event(void *context, const char *name, sp_text data)
{
    reading *self = context;
    CHECK(data.length && data.length <= self->sse.max_size, name);
    sp_buf_format(&self->events, "event: %s\ndata: ", name);
    for (size_t i = 0; i < data.length; i++) {
        CHECK(data.data[i] != '\r', name);
        sp_buf_add_text(&self->events, data.data[i] == '\n' ? sp_text_of("\ndata: ")
                                                            : (sp_text){data.data + i, 1});
    }
    sp_buf_add(&self->events, "\n\n");
    return NULL;
}

static void on_mark(void *context, const char *field, sp_text value)
{
    reading *self = context;
    sp_buf_format(&self->rest, "\n%zu %s ", self->events.length, field);
    sp_buf_add_text(&self->rest, value);
}

static sp_error *on_stray(void *context, sp_text line)
{
    on_mark(context, "stray", line);
    return NULL;
}

static bool feed(void *context, sp_text piece)
{
    reading *self = context;
    self->has_failed = !fuzz_accepts(sp_sse_feed(&self->sse, piece));
    return !self->has_failed;
}

static sp_text read_all(sp_text stream, size_t limit, bool in_pieces, sp_text *rest)
{
    reading self = {{on_event, on_stray, &self, limit, on_mark}};
    fuzz_feed(stream, in_pieces, feed, &self);
    if (self.has_failed || !fuzz_accepts(sp_sse_end(&self.sse)))
        sp_buf_add(&self.rest, "\nrefused");
    sp_sse_free(&self.sse);
    *rest = fuzz_keep(&self.rest);
    return fuzz_keep(&self.events);
}

static sp_text check_any_split(sp_text stream, size_t limit)
{
    sp_text rest[2];
    sp_text events = read_all(stream, limit, false, &rest[0]);
    CHECK_SAME(events, read_all(stream, limit, true, &rest[1]));
    CHECK_SAME(rest[0], rest[1]);
    return events;
}

void fuzz_one(sp_text input)
{
    sp_text rest;
    check_any_split(input, TIGHT_LIMIT);
    sp_text events = check_any_split(input, SP_JSON_MAX_SIZE);
    CHECK_SAME(events, read_all(events, SP_JSON_MAX_SIZE, false, &rest));
}
