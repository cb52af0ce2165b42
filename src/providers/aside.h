/*
 * An aside: one question to a model while the conversation waits for its tools. Nothing else of the
 * run may be going on, so that a recording has asides in the order that a replay will ask for them.
 * Functions are for the loop's thread.
 */
#ifndef SP_PROVIDERS_ASIDE_H
#define SP_PROVIDERS_ASIDE_H

#include "providers/model.h"

typedef struct sp_aside {
    /* The owner sets these and zeroes the rest. */
    const sp_model_task *task;
    sp_model_setup setup; /* the conversation's */
    sp_channel *channel;
    const sp_history *conversation;
    struct sp_replay **replay; /* the run's, which the first aside loads and the owner frees */
    sp_arena *arena;
    /* Called once, never from within these functions. Takes the error. */
    void (*done)(struct sp_aside *aside, sp_error *error);

    sp_text answer; /* text, or an image's bytes, in the arena */
    sp_usage usage; /* also after an error */
    bool is_aborted;

    sp_provider_options options;
    sp_history question; /* the prompt alone */
    sp_image_order image;
    sp_model *model;
    sp_task failure;
    uint64_t was_muted;
} sp_aside;

void sp_aside_start(sp_aside *aside);
void sp_aside_abort(sp_aside *aside);

#endif
