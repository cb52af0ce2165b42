/*
 * A suspended run as it is stored. After the message with the step's calls, its session's log has
 * an entry of the type "suspension", any number of "answer", and at last a "resumed". None of them
 * is part of the conversation, so none is exported, imported or forked.
 */
#ifndef SP_AGENT_SUSPENSION_H
#define SP_AGENT_SUSPENSION_H

#include "agent/conversation.h"
#include "base/shape.h"
#include "gate/wait.h"

/* One that has neither a result nor a wait had not begun. */
typedef struct {
    const sp_json *json; /* all of it */
    sp_message *result;

    sp_wait wait;
    const char *id, *name;
    const sp_json *request; /* an approval's, for people to read */
    int64_t request_id;     /* a webhook's */
    sp_strings secret_refs;
    sp_outcome prepared; /* the host's draft, if it has JSON */
} sp_saved_call;

extern const char *const sp_wait_names[];

/* How far the run had come. */
typedef struct {
    const char *run_id, *workspace;
    int64_t messages, steps, corrections, elapsed_ms;
    sp_usage usage;
} sp_progress;

typedef struct sp_suspension {
    sp_arena arena;
    const sp_json *json;
    sp_progress progress;
    sp_saved_call *calls;
    size_t count;
    sp_history steering;

    /* Once it is bound to a conversation, whose first `length` messages end with `step`. */
    sp_message *step;
    size_t length;
    sp_digest seal;
} sp_suspension;

/* What a log says besides its conversation. A zeroed one has seen nothing. */
typedef struct {
    sp_id run_id;    /* of the latest suspension */
    sp_json *latest; /* its entry, until the step has its results */
    sp_json *answers;
    bool is_spent; /* it has been resumed */
} sp_notes;

/* Shows it the log's next entry. If that is one of the three, it takes it and clears `entry`. */
sp_error *sp_notes_read(sp_notes *notes, sp_json **entry);
void sp_notes_free(sp_notes *notes);

/* Opens an entry of one of the three types, and its content. */
void sp_note_begin(sp_buf *out, const char *type);
void sp_note_end(sp_buf *out);

/* Members of a suspension, which also has `calls` and `steering`. */
void sp_put_progress(sp_buf *out, const sp_progress *progress);

/* Reads the latest, with the answers, and takes both from the notes. */
sp_error *sp_suspension_read(sp_notes *notes, sp_suspension **suspension);
void sp_suspension_free(sp_suspension *suspension);

/* Ends reading a log, as sp_conversation_mend() does. Gives its suspension, bound to the
 * conversation's last step, if that waits to be resumed. */
sp_error *sp_notes_finish(sp_notes *notes, sp_conversation *conversation, sp_suspension **waiting);

/* Covers the suspension and the step's calls. Reformatting the JSON does not change it. */
sp_error *sp_suspension_seal(const sp_json *suspension, const sp_message *step, sp_digest *seal);

/* What the results of unfinished calls say. */
typedef enum { SP_FATE_WAITING, SP_FATE_CANCELLED, SP_FATE_UNKNOWN } sp_fate;
#define SP_WAITING_RESULT "This call has no result yet: its run is suspended."

/* Gives the step its results, in place of any that follow it. Those that were done are kept. */
sp_error *sp_suspension_close_step(const sp_suspension *suspension, sp_conversation *conversation,
                                   sp_fate fate);

#endif
