/*
 * Suspending a run that waits for an approval or for a webhook's answer, and resuming it later in
 * any process. docs/suspending.md has the rules.
 *
 * The run is stored in its agent's session, or else in a new one, and ends with SEEPIENT_SUSPENDED.
 * That error's details are {sessionId, runId, waits: [{waitsFor, callId, name, actionDigest,
 * expiresAt, requestId?}]}. The calls that take `options`, which may be NULL, block.
 */
#ifndef SEEPIENT_SUSPEND_H
#define SEEPIENT_SUSPEND_H

#include <seepient/event.h>

/* Stores the run and ends it, in place of an answer to an APPROVAL or WEBHOOK request, from any
 * thread. The run's other such requests are withdrawn, and calls that are running finish first.
 * SEEPIENT_UNSUPPORTED says why it cannot be done here, and leaves the request open. The option
 * `suspendOnWait` does this unasked. */
SEEPIENT_API seepient_status seepient_event_suspend(seepient_event *request,
                                                    seepient_error **error);

/* Go on with the agent's suspended run, under the agent's options, as seepient_agent_chat() and
 * seepient_agent_start() run a turn. In another process, get the agent from
 * seepient_session_resume() or seepient_snapshot_open(). All but one who resume a run end with
 * SEEPIENT_CONFLICT. They wait for the store only if the agent has yet to read its session. */
SEEPIENT_API seepient_status seepient_agent_resume(seepient_agent *agent, seepient_result **result,
                                                   seepient_error **error);
SEEPIENT_API seepient_status seepient_agent_start_resume(seepient_agent *agent,
                                                         seepient_queue *queue, uint64_t tag,
                                                         seepient_run **run,
                                                         seepient_error **error);

/* Ends the agent's suspended run for good, so that the conversation takes prompts again. Blocks. */
SEEPIENT_API seepient_status seepient_agent_cancel_suspended(seepient_agent *agent,
                                                             seepient_error **error);

/* The approvals of up to `limit` suspended runs, the latest to change first: [{sessionId, cursor,
 * runId, callId, actionDigest, expiresAt, state, text}], and what an APPROVAL request's data says
 * of the effect. `state` is "waiting", "allowed", "denied" or "expired". `after` is 0, or a cursor.
 */
SEEPIENT_API seepient_status seepient_approval_list(const seepient_options *options, int64_t after,
                                                    int64_t limit, seepient_value **approvals,
                                                    seepient_error **error);

/*
 * Answers for a suspended run to find when it is resumed. Each reports {sessionId, runId}, unless
 * `report` is NULL. SEEPIENT_NOT_FOUND if no run waits for it, which is retryable because one may
 * be on its way to the store. SEEPIENT_STALE if it has expired or has an answer, though a denial
 * does replace an allowance.
 */

/* Allows that one action, once. */
SEEPIENT_API seepient_status seepient_approval_allow(const seepient_options *options,
                                                     const char *action_digest,
                                                     seepient_value **report,
                                                     seepient_error **error);

/* Denies that action. The model reads `message`, which may be NULL. */
SEEPIENT_API seepient_status seepient_approval_deny(const seepient_options *options,
                                                    const char *action_digest, const char *message,
                                                    seepient_value **report,
                                                    seepient_error **error);

/* Stores an async webhook's answer. `answer` is UTF-8 text or JSON, up to 16 MiB. If `failed`, it
 * says why there is no result. */
SEEPIENT_API seepient_status seepient_webhook_deliver(const seepient_options *options,
                                                      uint64_t request_id, const char *answer,
                                                      bool failed, seepient_value **report,
                                                      seepient_error **error);

/* A session's suspended run as JSON to keep for yourself: {format, version, sessionId, instance,
 * entries}. It has no secret that the run knew, and no answer. */
SEEPIENT_API seepient_status seepient_snapshot_take(const seepient_options *options,
                                                    const char *session_id,
                                                    seepient_value **snapshot,
                                                    seepient_error **error);

/* Makes an agent to resume a snapshot's run with. If the store still has that very suspension,
 * the agent has its session, and so its answers. Otherwise it has none. */
SEEPIENT_API seepient_status seepient_snapshot_open(const seepient_options *options,
                                                    const char *json, size_t length,
                                                    seepient_agent **agent, seepient_error **error);

#endif
