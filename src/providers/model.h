/*
 * A conversation's way to its model: it finds the route and the credential, keeps the history
 * encoded, and makes each call with its retries and fallbacks. Functions are for the loop's thread
 * unless they say otherwise.
 */
#ifndef SP_PROVIDERS_MODEL_H
#define SP_PROVIDERS_MODEL_H

#include "base/action/model.h"
#include "base/message.h"
#include "base/redact.h"
#include "io/channel.h"
#include "io/io.h"
#include "providers/options.h"
#include "stores/stores.h"

/* What a runtime's runs share about accounts: cooldowns and calls in flight. */
typedef struct sp_accounts sp_accounts;
typedef struct sp_model sp_model;

/* Any thread. */
sp_accounts *sp_accounts_new(void);
void sp_accounts_free(sp_accounts *accounts);

typedef struct {
    const sp_model_task *task;
    sp_buf bytes; /* the image, which the owner frees, also after an error */
} sp_image_order;

/* What it points to outlives the model. */
typedef struct {
    const sp_io *io;
    sp_accounts *accounts;
    sp_stores *stores;
    const sp_provider_options *options;
    const sp_tool_spec *tools;
    size_t tool_count;
    sp_redactor *redactor; /* is given each key that is used */
    bool needs_price;      /* there is a cost budget */

    /* For a conversation on the side of the agent's own: where all of those keep their replay. */
    struct sp_replay **side_replay;
    /* For an aside: the same, and the image that its one call asks for in place of a message. */
    struct sp_replay **aside_replay;
    sp_image_order *image;
} sp_model_setup;

typedef enum {
    SP_FINISH_STOP,
    SP_FINISH_TOOL_CALLS, /* only if there are some */
    SP_FINISH_LENGTH,
    SP_FINISH_REFUSAL,
    SP_FINISH_ERROR,
} sp_finish;

/*
 * The receiver owns the message and the error. The message is what the model got to say, or NULL
 * if that is nothing. Each call in it has a unique id. Its arguments are a JSON object that
 * sp_json_parse() accepts, or else it is marked as failed and has them as they came. After an error
 * it has no calls.
 */
typedef struct {
    sp_message *message;
    sp_finish finish;
    sp_usage usage;  /* of all attempts, with its cost */
    sp_error *error; /* with SP_FINISH_ERROR; it holds no secret */

    int64_t tokens;  /* of the request and the answer, as the provider counted them, or 0 */
    int64_t window;  /* the model's, or 0 if it is not known */
    bool is_crowded; /* so nothing was sent */
} sp_completion;

typedef struct {
    sp_channel *channel;       /* for deltas, MODEL_START, MODEL_END and requests */
    const sp_history *history; /* that of the last call, with more at its end */
    bool is_first_step;        /* only then does a forced tool choice hold */
    void (*done)(void *context, sp_completion *completion);
    void *context;

    size_t left_out;        /* how many more messages the whole conversation has */
    int64_t crowded_window; /* a model whose window is no larger than this is not asked */
} sp_turn;

/* Any thread. Does no I/O. NULL if memory runs out. */
sp_model *sp_model_new(const sp_model_setup *setup);

/* Any thread, between calls, and also after the runtime has closed. */
void sp_model_free(sp_model *model);

/* `done` is called once, never from within this call. It may call again, or free the model. */
void sp_model_call(sp_model *model, const sp_turn *turn);

/* Ends the call in progress with ABORTED and what it had. `done` is still called later. */
void sp_model_abort(sp_model *model);

/* Between calls: offers these tools from now on. A replay keeps its place. */
void sp_model_set_tools(sp_model *model, const sp_tool_spec *tools, size_t count);

/* Any thread, between calls: the history has lost messages, so it must be encoded afresh. */
void sp_model_forget(sp_model *model);

#endif
