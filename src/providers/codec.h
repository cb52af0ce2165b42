/* The wire protocols. A codec is pure: it turns messages into bytes, and events into a message. */
#ifndef SP_PROVIDERS_CODEC_H
#define SP_PROVIDERS_CODEC_H

#include "base/json.h"
#include "base/message.h"
#include "base/url.h"
#include "providers/vendor.h"

struct sp_transcript;
struct sp_assembly;

typedef struct {
    const char *key_header, *key_prefix;
    const char *version_header; /* a whole line, or NULL */

    /* The endpoint is the base URL, `version` unless that ends with one, and the path. */
    const char *version;
    const char *path;
    const char *after_model; /* if the path goes on with the model's name, and then this */
    const char *query;

    /* A body is a head that leaves the list of messages open, each message, and a tail. */
    void (*put_head)(struct sp_transcript *transcript);
    void (*put_message)(struct sp_transcript *transcript, const sp_message *message);
    void (*put_tail)(struct sp_transcript *transcript);

    void (*read_event)(struct sp_assembly *assembly, const sp_json *event);
    bool ends_with_done; /* an event of "[DONE]" completes the stream */
} sp_codec;

const sp_codec *sp_codec_of(sp_protocol protocol);

/* Where to POST. A query in the base URL is kept. */
sp_error *sp_codec_url(sp_arena *arena, const sp_target *target, sp_url *url);

/* The header lines of a request, followed by `extra`, which replace any of the same name. `key` may
 * be NULL. */
sp_error *sp_codec_headers(sp_arena *arena, const sp_target *target, const char *key,
                           sp_strings extra, sp_strings *headers);

#endif
