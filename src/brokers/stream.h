/* A tool's output as events, in bounded memory however slowly the host reads them. */
#ifndef SP_BROKERS_STREAM_H
#define SP_BROKERS_STREAM_H

#include "brokers/broker.h"

/* Zero it and set `job`. For the loop's thread. */
typedef struct {
    const sp_job *job;
    sp_buf unsent;
    size_t sent;
    uint64_t left_out;
    sp_timer *pause;
    bool is_paused;
} sp_stream;

/* The text has been redacted. */
void sp_stream_add(sp_stream *stream, sp_text text);

/* Sends what is left, and frees it. */
void sp_stream_end(sp_stream *stream);

#endif
