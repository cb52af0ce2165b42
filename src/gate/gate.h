/*
 * The gate of one agent, and what it keeps for the run in progress. Actions go through it as
 * passages; see passage.h. Functions are for the loop's thread unless they say otherwise.
 */
#ifndef SP_GATE_GATE_H
#define SP_GATE_GATE_H

#include "base/id.h"
#include "base/redact.h"
#include "gate/options.h"
#include "gate/secrets.h"
#include "io/channel.h"
#include "io/io.h"
#include "stores/trail.h"

typedef struct sp_gate {
    /* The owner sets these, and keeps what they point to alive. */
    const sp_io *io;
    sp_stores *stores;
    const sp_gate_options *options;
    const sp_workspace *workspace;
    const sp_network *network;
    sp_redactor *redactor;
    sp_secrets secrets;
    sp_text metadata;

    sp_id conversation;
    pthread_mutex_t lock; /* of `held`, which the host can list and revoke at any time */
    sp_grants *held;
    sp_grants *stored; /* as last loaded; only the store thread touches it */
} sp_gate;

typedef struct sp_gate_run {
    sp_gate *gate;
    sp_channel *channel;
    int64_t started_at;
    sp_trail *trail;       /* from the first record on */
    sp_error *audit_error; /* once set, nothing more can be done in this run */
    void *made_files;      /* a search tree of canonical paths */

    /* A run that was suspended may be resumed by several processes. Until this one has shown that
     * it is the one to go on, `claim` is set, and each action waits for it on the store thread. */
    bool is_resumed;
    sp_error *(*claim)(struct sp_gate_run *run);

    /* Called when opening or closing is done. Takes the error. */
    void (*done)(struct sp_gate_run *run, sp_error *error);
    sp_work work;
    sp_flush flush;
    sp_arena arena;
    const char **secret_values;
} sp_gate_run;

/* These four are for any thread. */
void sp_gate_init(sp_gate *gate);
void sp_gate_destroy(sp_gate *gate);

/* A new reference to the grants in memory, or NULL. */
sp_grants *sp_gate_held(sp_gate *gate);
sp_error *sp_gate_change_held(sp_gate *gate, sp_grant_filter without, sp_items added);

/* For one that is not in use yet: it holds what the other still does of its options' grants. */
sp_error *sp_gate_inherit(sp_gate *heir, sp_gate *gate);

/* Makes a tool's output fit for the model: no secrets, valid UTF-8, and no longer than the cap. */
void sp_gate_screen(const sp_gate *gate, sp_buf *output);

/* Learns the tools' secrets, so that no other tool can give them away. `done` may be called from
 * within either of these. */
void sp_gate_run_open(sp_gate_run *run, sp_gate *gate, sp_channel *channel,
                      void (*done)(sp_gate_run *run, sp_error *error));

/* Ends the run's grants, and waits until its records are written. */
void sp_gate_run_close(sp_gate_run *run, void (*done)(sp_gate_run *run, sp_error *error));

/* Takes the buffer. */
void sp_gate_run_record(sp_gate_run *run, sp_buf *record);

void sp_gate_run_note_made(sp_gate_run *run, const char *path);
bool sp_gate_run_made(const sp_gate_run *run, const char *path);

#endif
