/*
 * One request to one model. Its answer comes from a server (wire.c), from the host (host.c) or from
 * a recording, as bytes that go through the same codec. An image (aside_image.c) has no codec.
 */
#ifndef SP_PROVIDERS_ATTEMPT_H
#define SP_PROVIDERS_ATTEMPT_H

#include "io/request.h"
#include "providers/line.h"
#include "providers/reply.h"

typedef struct sp_attempt {
    /* The owner sets these and zeroes the rest. */
    const sp_model_setup *setup;
    const sp_turn *turn;
    sp_line *line;
    void (*done)(struct sp_attempt *attempt); /* may be called from within any function here */

    /* The outcome. The owner takes the completion and frees the body. */
    sp_completion completion;
    bool was_heard; /* text or reasoning has reached the host */
    int status;     /* 0 until the response begins */
    sp_buf body;    /* of an error, or of any response that is being recorded */

    sp_text sent;
    bool was_sent; /* over the network, if only in part; set as the transfer ends */
    sp_reply *reply;
    int64_t asked_wait_ms; /* in the response's headers */

    /* What it waits on. */
    sp_request *request;
    sp_transfer *transfer;
    sp_timer *timer;
    uint64_t progress;
    int64_t progressed_at;
    sp_buf held_back; /* the start of a character that the host is in the middle of */
    sp_work work;     /* on an image's request or response */
    bool is_working, is_stopped;
} sp_attempt;

/* Encodes the request and sends it on its way. */
void sp_attempt_start(sp_attempt *attempt);

/* Answers the request with a response from before. A status of 0 is none, for want of `cause`. */
void sp_attempt_replay(sp_attempt *attempt, int status, sp_text body, sp_error *cause);

/* Stops whatever it waits on, and calls `done`, later if that is a worker. Takes `cause`: why it
 * ends early, or NULL. */
void sp_attempt_end(sp_attempt *attempt, sp_error *cause);

/* For the sources of answers. */

/* Takes the response's body, once the status is set. After an error, end the attempt. */
sp_error *sp_attempt_receive(sp_attempt *attempt, sp_text bytes);

/* Calls `done`, once nothing is waited on. Takes the error, which may be NULL. */
void sp_attempt_conclude(sp_attempt *attempt, sp_error *error);

void sp_wire_send(sp_attempt *attempt);
void sp_token_ask(sp_attempt *attempt); /* and then sends */
void sp_host_model_ask(sp_attempt *attempt);

/* An image's own ways to do these. The last two are not for a response that is a refusal. */
void sp_image_send(sp_attempt *attempt);
sp_error *sp_image_receive(sp_attempt *attempt, sp_text bytes);
void sp_image_end(sp_attempt *attempt, sp_error *cause);

#endif
