/*
 * The work that is made to fail, and the inquest afterwards.
 *
 * An errand makes a runtime on SQLite stores, stores a secret, and takes turns in a session with a
 * model over HTTP. In each, the model calls a host tool, a declared HTTP tool that sends the
 * secret, and edit_file; and then a prepared tool that commits five files. Each is approved. What
 * the host and the server saw is kept in shared memory, so it outlives a killed process.
 */
#ifndef TEST_FAULTS_ERRAND_H
#define TEST_FAULTS_ERRAND_H

#include "faults/trial.h"

#include <limits.h>

typedef struct {
    seepient_runtime *runtime;
    seepient_options *options;
    seepient_agent *agent;
    seepient_status status; /* of the latest call that failed */
    char message[1024];
    int turn, failed_calls;
} errand;

/* Once, before there are threads. It empties both directories whenever it starts afresh. */
void errand_set_up(const char *workspace, const char *state_dir);
void errand_start_afresh(void);

/* These allocate only through the library. A turn is true if it ended well and no call failed. */
bool errand_open(errand *self);
bool errand_turn(errand *self);
void errand_close(errand *self);

/* A turn that commits one file and posts. */
bool errand_short_turn(errand *self);

/* In inquest.c. Opens the state as a new process would, takes a short turn, and requires that each
 * commit is whole or absent, that each effect has its row, and that nothing acknowledged is gone.
 */
void errand_hold_inquest(void);

/* The rest is for the inquest. */

typedef enum { NOTE, POST, EDIT, PUBLISH, ERRAND_CALLS } errand_call;

typedef struct {
    _Atomic uint8_t
        effects[ERRAND_CALLS];            /* seen by the host and the server, so of the first two */
    _Atomic bool succeeded[ERRAND_CALLS]; /* by its TOOL_RESULT event */
    _Atomic bool heard_of[ERRAND_CALLS];  /* the model was sent its result */
    _Atomic bool is_acknowledged, is_short; /* the first, if it ended with SEEPIENT_OK */
} witnessed_turn;

typedef struct {
    const char *workspace, *state_dir;
    _Atomic int first_turn, next_turn;
    _Atomic bool has_secret;
    witnessed_turn turns[1 << 20];
} witness;
extern witness *seen;

/* A call's id is its letter here, and its turn in seven digits. */
#define ERRAND_LETTERS "npec"

/* A commit writes its turn's number into each of these, and into the new file made/TURN/file. It
 * also deletes or makes the file `token`, whichever changes it. */
#define ERRAND_FILES "a", "b", "deep/c"

#endif
