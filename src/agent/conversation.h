/* All that an agent remembers. A zeroed conversation is empty. */
#ifndef SP_AGENT_CONVERSATION_H
#define SP_AGENT_CONVERSATION_H

#include "base/message.h"

typedef struct {
    sp_history history; /* whole, however much has been summarised */
    sp_usage usage;

    /* Once there is a summary, the model is sent that in place of the first `folded` messages. It
     * is a user message, and the first of the view. */
    size_t folded;
    sp_history view;

    /* The size of a request when the history had `measured` messages, or 0 if it is not known. */
    int64_t tokens;
    size_t measured;
} sp_conversation;

void sp_conversation_free(sp_conversation *conversation);

/* What the model is sent, or NULL if memory runs out. */
const sp_history *sp_conversation_view(sp_conversation *conversation);

/* About how large a request is now: as last measured, and an estimate of what has come since. */
int64_t sp_conversation_tokens(const sp_conversation *conversation);

/* Notes the size of a request with all the messages so far. 0 says nothing. */
void sp_conversation_measure(sp_conversation *conversation, int64_t tokens);

/* Retains the summary of the first `folded` messages. False if memory runs out. */
bool sp_conversation_fold(sp_conversation *conversation, sp_message *summary, size_t folded);

/* Forgets the messages from `count` on, and a summary that covers any of them. */
void sp_conversation_rewind(sp_conversation *conversation, size_t count);

/* Retains a message that was saved, if every provider would take it as the next. */
sp_error *sp_conversation_add_saved(sp_conversation *conversation, sp_message *message);

#define SP_UNKNOWN_OUTCOME                                                                         \
    "The outcome of this call is unknown: the run was cut off before it had a result. It may or "  \
    "may not have taken effect, and has not been run again. Check before you repeat it."

/* Add a failed result for the call, or copies of other results. False if memory runs out. */
bool sp_message_add_failure(sp_message *results, const sp_part *call, const char *words);
bool sp_message_add_all(sp_message *message, const sp_message *other);

/* Ends reading one that was saved. Calls that have no results get some, which say that their
 * outcome is unknown. Nothing ever runs them. */
sp_error *sp_conversation_mend(sp_conversation *conversation);

#endif
