/* A request: an event that the run waits on, until the host answers it or the run withdraws it. */
#ifndef SP_IO_REQUEST_H
#define SP_IO_REQUEST_H

#include "base/action.h"
#include "io/channel.h"

typedef struct {
    bool failed;          /* or denied; the text then says why, and may be empty */
    sp_buf text;          /* empty if the answer is JSON */
    sp_json *json;        /* NULL if the answer is text */
    bool allowed;         /* rather than answered with empty text */
    seepient_scope scope; /* of an approval */
    bool suspends;        /* it is none: the wait is left to whoever resumes the run */
} sp_answer;

typedef struct sp_request {
    sp_event event; /* the asker writes its text and json */

    /* The asker sets these. They are called in a later turn of the loop. The request is gone when
     * on_answer returns, unless its event is retained. */
    void (*on_answer)(void *context, struct sp_request *request);
    void (*on_stream)(void *context, sp_text text); /* MODEL requests only */
    void *context;

    /* For an approval or a webhook, the asker sets these too. */
    bool can_suspend;
    const char *obstacle; /* why not: a static clause */
    bool is_resumed;      /* with nobody to answer, it is suspended again rather than failed */
    bool is_unattended;   /* the host is not to be asked */

    sp_answer answer;
    sp_artifact *artifacts;

    sp_channel *channel;
    uint64_t id; /* counted out, unless the asker has set one that cannot clash */
    sp_task task;
    sp_link link;
    bool open, unseen, answered, withdrawn;
} sp_request;

/* On the loop's thread. */

/* NULL if memory runs out. Until it is asked, free it with sp_event_free(). */
sp_request *sp_request_new(seepient_event_type type);

/* Sends the request. If the run is being aborted, no answer comes: withdraw it as any other. */
void sp_request_ask(sp_request *request, sp_channel *channel);

/* Gives up on a request whose on_answer has not been called, and frees it. Returns whether the host
 * may have seen it. */
bool sp_request_withdraw(sp_request *request);

/* On any thread. */

/* For a thread that may block, outside any run: sends the request and waits. False if the time runs
 * out or the queue is freed first. Either way, the caller then frees the request. */
bool sp_request_ask_and_wait(sp_request *request, sp_queue *queue, uint64_t tag,
                             int64_t timeout_ms);

/* Takes the answer's contents. SEEPIENT_STALE if the request is not open. */
seepient_status sp_request_answer(sp_request *request, sp_answer *answer);
seepient_status sp_request_stream(sp_request *request, sp_text text);
bool sp_request_is_open(sp_request *request);

/* For one that can be suspended: gives it that answer, and all the others of its run that can. */
seepient_status sp_request_suspend(sp_request *request);

/* Returns the new artifact's id, or 0. */
uint32_t sp_request_add_artifact(sp_request *request, sp_text bytes);

/* A new reference to the open request with this id, or NULL. */
sp_request *sp_queue_find_request(sp_queue *queue, uint64_t id);

/* With the queue's lock held: makes an open request stale, and takes it back if it is unread. */
void sp_request_close(sp_request *request);

#endif
