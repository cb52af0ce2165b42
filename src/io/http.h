/* HTTP transfers on the loop. Redirects are not followed, and the environment is not consulted. */
#ifndef SP_IO_HTTP_H
#define SP_IO_HTTP_H

#include "base/shape.h"
#include "base/url.h"
#include "io/loop.h"

typedef struct sp_http sp_http;
typedef struct sp_transfer sp_transfer;

/* The `network` option. */
typedef struct {
    const char *proxy, *ca_file;
} sp_network;

extern const sp_shape sp_network_shape;

/* What it points to must last until the transfer is done or cancelled. */
typedef struct {
    const char *method;
    const sp_url *url;
    sp_strings headers; /* from sp_http_header() */
    sp_text body;       /* there is none if `data` is NULL */
    const sp_network *network;
    bool public_only; /* fail with DENIED rather than reach an address that is not public */
    bool decompress;
    bool trickles; /* the response comes a little at a time, as a model's does */
    /* When a reused connection dies, curl sends the request again. This forbids that. */
    bool at_most_once;

    /* 0 is no limit. The first byte is the body's, and silence is counted from then on. */
    int64_t connect_ms, first_byte_ms, silence_ms, total_ms;

    /* Gets the body, whatever the status. An error ends the transfer, and comes back in on_done.
     * It must not start or cancel any transfer. */
    sp_error *(*on_data)(void *context, sp_transfer *transfer, sp_text bytes);
    /* Called once, never from within sp_http_start(). Takes the error, which is NULL if the whole
     * response came; a network fault is an IO_ERROR. The transfer is gone when this returns. */
    void (*on_done)(void *context, sp_transfer *transfer, sp_error *error);
    void *context;
} sp_http_request;

sp_http *sp_http_new(sp_loop *loop);

/* No transfer may be running. */
void sp_http_free(sp_http *http);

/* Makes a header line. A name or value that could start another header is INVALID_ARGUMENT. */
sp_error *sp_http_header(sp_arena *arena, const char *name, const char *value, const char **line);

/* Gives a curl handle the host's proxy and authorities, and none of the environment's. `network`
 * may be NULL. False if memory runs out. */
bool sp_network_apply(const sp_network *network, void *easy);

/* NULL if memory runs out. */
sp_transfer *sp_http_start(sp_http *http, const sp_http_request *request);

/* Closes the connection, or resets the HTTP/2 stream, at once. on_done is not called. */
void sp_transfer_cancel(sp_transfer *transfer);

/* Whether any of the request may have reached the server. */
bool sp_transfer_was_sent(const sp_transfer *transfer);

/* 0 until the response has begun. */
int sp_transfer_status(sp_transfer *transfer);

/* A response header, or NULL. Valid until the next is asked for. */
const char *sp_transfer_header(sp_transfer *transfer, const char *name);

/* Gives `each` all of the response's headers, in order. */
void sp_transfer_headers(sp_transfer *transfer,
                         void (*each)(void *context, const char *name, const char *value),
                         void *context);

#endif
