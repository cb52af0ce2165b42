/*
 * Conversations that last: sessions, exports and forks.
 *
 * An agent made with the option `sessionId` appends each step to that session, and goes on from it
 * if it exists. Making the agent and starting its turns never waits for the store. The calls here
 * do, as do seepient_agent_history() and seepient_agent_clear() for an agent with a session.
 * `options`, which may be NULL, choose the store and the principal.
 */
#ifndef SEEPIENT_SESSION_H
#define SEEPIENT_SESSION_H

#include <seepient/error.h>

/* seepient_create() for a session that must exist, which it reads at once. SEEPIENT_NOT_FOUND if
 * the principal has none of this id. A session holds no options, tools or rights: these give them.
 */
SEEPIENT_API seepient_status seepient_session_resume(const seepient_options *options,
                                                     const char *id, seepient_agent **agent,
                                                     seepient_error **error);

/* Up to `limit` sessions, the latest to change first: [{id, cursor, title, createdAt, updatedAt,
 * messages, usage, suspended?}]. `after` is 0, or the cursor of the last one that you have. */
SEEPIENT_API seepient_status seepient_session_list(const seepient_options *options, int64_t after,
                                                   int64_t limit, seepient_value **sessions,
                                                   seepient_error **error);

/* Deletes a session, or gives SEEPIENT_NOT_FOUND. An agent that has the session open gets
 * SEEPIENT_CONFLICT from then on. */
SEEPIENT_API seepient_status seepient_session_delete(const seepient_options *options,
                                                     const char *id, seepient_error **error);

/* The whole conversation but for the secrets that the agent knows: {format, version, entries}. */
SEEPIENT_API seepient_status seepient_agent_export(seepient_agent *agent, seepient_value **saved,
                                                   seepient_error **error);

/* Replaces the conversation with one that was exported, or changes nothing, unless the store
 * took it and then failed. It grants no right and
 * runs no call. It is saved to the agent's session, which must be empty: else SEEPIENT_CONFLICT. */
SEEPIENT_API seepient_status seepient_agent_import(seepient_agent *agent, const char *json,
                                                   size_t length, seepient_error **error);

/* Makes an agent that is set up like this one and has what it would export, but none of the grants
 * that approvals added or that were revoked. It is saved as the new session `id`, or nowhere if
 * that is NULL. */
SEEPIENT_API seepient_status seepient_agent_fork(seepient_agent *agent, const char *id,
                                                 seepient_agent **fork, seepient_error **error);

#endif
