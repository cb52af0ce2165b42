/* Reads one streamed response with a 2xx status: bytes in, deltas out, and at the end a message. */
#ifndef SP_PROVIDERS_REPLY_H
#define SP_PROVIDERS_REPLY_H

#include "base/json_forms.h"
#include "providers/model.h"
#include "providers/transcript.h"

#define SP_REPLY_MAX_SIZE (32 * SP_MIB)

typedef struct sp_reply sp_reply;

typedef struct {
    /* Updated for this request. It gives the protocol and the call ids that are taken, and must
     * stay as it is until the reply is finished. */
    const sp_transcript *transcript;
    size_t max_size; /* of the message; 0 for SP_REPLY_MAX_SIZE */

    /* `kind` is SP_PART_TEXT or SP_PART_REASONING. The text is valid UTF-8, and never empty. */
    void (*on_delta)(void *context, sp_part_kind kind, sp_text text);
    void *context;
    sp_json_forms *forms; /* shared by the replies of one thread */
} sp_reply_setup;

/* NULL if memory runs out. */
sp_reply *sp_reply_new(const sp_reply_setup *setup);

/* Takes the body in any pieces. After an error, stop the transfer and pass it to finish. */
sp_error *sp_reply_feed(sp_reply *reply, sp_text bytes);

/* Nothing of the answer is missing if the stream stops here. */
bool sp_reply_is_whole(const sp_reply *reply);

/* The protocol's last event has come, so there is no need to wait for the connection to close. */
bool sp_reply_has_ended(const sp_reply *reply);

/* Grows with each event that adds to the message or ends it, and not with heartbeats. */
uint64_t sp_reply_progress(const sp_reply *reply);

/*
 * Fills the completion, but for its cost, and frees the reply. It may still call on_delta, unless
 * there is a `cause`: why the transfer stopped early, or NULL. It takes that and makes it the
 * completion's error, unless it is an IO_ERROR that came when the answer was already whole.
 * Returns whether the server reported usage.
 */
bool sp_reply_finish(sp_reply *reply, sp_error *cause, sp_completion *completion);

#endif
