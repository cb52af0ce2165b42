#include "brokers/stream.h"

#include "base/json_write.h"
#include "base/utf8.h"

/* What comes in the pause after one event goes into the next. Past the head, only the tail is kept.
 */
enum { PAUSE_MS = 25 };
#define HEAD SP_MIB
#define TAIL (32 * SP_KIB)

static void emit(const sp_stream *self, sp_text bytes)
{
    const sp_job *job = self->job;
    sp_buf text = {0};
    sp_buf json = {0};
    sp_buf_add_text(&text, bytes);
    sp_utf8_repair(&text);
    sp_put_object(&json, NULL);
    sp_put_string(&json, "callId", job->call_id);
    sp_put_string(&json, "name", job->tool->name);
    sp_end_object(&json);
    json.failed |= text.failed || self->unsent.failed;
    sp_channel_emit(job->channel, SEEPIENT_EVENT_TOOL_OUTPUT, sp_buf_text(&text), &json);
    sp_buf_free(&text);
}

static void drop(sp_buf *buf, size_t length)
{
    memmove(buf->data, buf->data + length, buf->length - length);
    sp_buf_truncate(buf, buf->length - length);
}

/* All but a last character that may not be whole yet. */
static size_t whole_length(sp_text text)
{
    uint32_t code_point;
    size_t last = text.length ? sp_utf8_boundary(text, text.length - 1) : 0;
    sp_text rest = {text.data + last, text.length - last};
    return rest.length && rest.length < 4 && !sp_utf8_decode(rest, &code_point) ? last
                                                                                : text.length;
}

static void on_paused(void *context);

static void send(sp_stream *self)
{
    sp_text ready = sp_buf_text(&self->unsent);
    ready.length = self->sent < HEAD ? whole_length(ready) : 0;
    if (!ready.length)
        return;
    emit(self, ready);
    self->sent += ready.length;
    drop(&self->unsent, ready.length);
    if (!self->pause)
        self->pause = sp_timer_new(self->job->io->loop, on_paused, self);
    if ((self->is_paused = self->pause))
        sp_timer_start(self->pause, PAUSE_MS);
}

static void on_paused(void *context)
{
    sp_stream *self = context;
    self->is_paused = false;
    send(self);
}

static void keep_only_tail(sp_stream *self)
{
    size_t extra = sp_utf8_boundary(sp_buf_text(&self->unsent), self->unsent.length - TAIL);
    self->left_out += extra;
    drop(&self->unsent, extra);
}

void sp_stream_add(sp_stream *stream, sp_text text)
{
    sp_channel *channel = stream->job->channel;
    if (!channel || !sp_channel_wants(channel, SEEPIENT_EVENT_TOOL_OUTPUT))
        return;
    sp_buf_add_text(&stream->unsent, text);
    if (!stream->is_paused || stream->unsent.length > TAIL)
        send(stream);
    if (stream->unsent.length > 2 * TAIL)
        keep_only_tail(stream);
}

void sp_stream_end(sp_stream *stream)
{
    sp_buf last = {0};
    if (stream->left_out)
        sp_buf_format(&last, "\n[%llu bytes left out]\n", (unsigned long long)stream->left_out);
    sp_buf_add_text(&last, sp_buf_text(&stream->unsent));
    stream->unsent.failed |= last.failed;
    if (last.length || stream->unsent.failed)
        emit(stream, sp_buf_text(&last));
    sp_buf_free(&last);
    sp_buf_free(&stream->unsent);
    sp_timer_free(stream->pause);
    *stream = (sp_stream){stream->job};
}
