/* A runtime: the loop's thread, and all that its runs share. For any thread. */
#ifndef SP_AGENT_RUNTIME_H
#define SP_AGENT_RUNTIME_H

#include "providers/model.h"

typedef struct seepient_runtime sp_runtime;

struct seepient_runtime {
    sp_io io;
    sp_storage *storage;
    sp_accounts *accounts;

    /* What it was made with, which its runs' options build on. */
    sp_json *defaults;
    seepient_store *stores[SP_STORE_KINDS];

    sp_refs users;  /* when the last goes, it closes itself */
    sp_refs owners; /* of this memory: the users together, and the thread */
    pid_t pid;
    pthread_t thread;
    sp_task stop;
    sp_link resident;
    bool is_resident; /* both under residence.c's lock */

    pthread_mutex_t lock;
    pthread_cond_t changed;
    sp_list activities;
    bool closing, stopped, joined;
    bool is_stray; /* no user is left to join the thread */
};

/* Something that uses the loop or the workers, and that closing waits for. */
typedef struct {
    sp_channel *channel; /* aborted on closing; may be NULL */
    sp_link link;
} sp_activity;

sp_error *sp_runtime_new(sp_runtime **runtime);

/* A new reference to the process's shared runtime. */
sp_error *sp_runtime_default(sp_runtime **runtime);

/* Both accept NULL. */
sp_runtime *sp_runtime_retain(sp_runtime *runtime);
void sp_runtime_release(sp_runtime *runtime);

sp_error *sp_runtime_close(sp_runtime *runtime);

/* For unloading. The first takes a reference to `owners`, and waits however long closing takes. */
void sp_runtime_evict(sp_runtime *runtime);
void sp_runtime_drop_default(void);

/* FORKED, unless `pid` is this process. */
sp_error *sp_check_process(pid_t pid);

/* Fails once the runtime is closing. */
sp_error *sp_runtime_enter(sp_runtime *runtime, sp_activity *activity);
void sp_runtime_leave(sp_runtime *runtime, sp_activity *activity);

#endif
