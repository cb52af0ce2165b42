/* Running agents: blocking, or as events in a queue. `options` may be NULL for the defaults. */
#ifndef SEEPIENT_RUN_H
#define SEEPIENT_RUN_H

#include <seepient/event.h>

/* Runs one prompt to its end, calling the options' callbacks on this thread. Once the run has
 * started there is a result, whatever the status. `result` may be NULL. */
SEEPIENT_API seepient_status seepient_ask(const char *prompt, const seepient_options *options,
                                          seepient_result **result, seepient_error **error);

/* Starts the same run and returns at once. Its events go to `queue`, each with `tag`. */
SEEPIENT_API seepient_status seepient_start(const char *prompt, const seepient_options *options,
                                            seepient_queue *queue, uint64_t tag, seepient_run **run,
                                            seepient_error **error);

/* The id that its events and its result have. */
SEEPIENT_API const char *seepient_run_id(const seepient_run *run);

/* Closes the run's connections and withdraws its requests. It still ends with a DONE event. */
SEEPIENT_API void seepient_run_abort(seepient_run *run);

/* Aborts the run if it has not ended. */
SEEPIENT_API void seepient_run_free(seepient_run *run);

/*
 * Agents keep a conversation from turn to turn. Their rights and the tools that they can offer are
 * fixed when they are made. While a turn runs, calls that would read or change the conversation
 * give SEEPIENT_BUSY. To keep a conversation for longer than its agent, see session.h.
 */

/* Makes an agent, without waiting for any store or server. */
SEEPIENT_API seepient_status seepient_create(const seepient_options *options,
                                             seepient_agent **agent, seepient_error **error);

/* The same with the defaults of a plain chat: {"stateDir": false, "tools": []}. */
SEEPIENT_API seepient_status seepient_create_chat(const seepient_options *options,
                                                  seepient_agent **agent, seepient_error **error);

/* One turn, as seepient_ask() and seepient_start() do it. */
SEEPIENT_API seepient_status seepient_agent_chat(seepient_agent *agent, const char *prompt,
                                                 seepient_result **result, seepient_error **error);
SEEPIENT_API seepient_status seepient_agent_start(seepient_agent *agent, const char *prompt,
                                                  seepient_queue *queue, uint64_t tag,
                                                  seepient_run **run, seepient_error **error);

/* Adds a user message to the turn in progress, from any thread. The model reads it once its current
 * answer and calls are over, and the turn goes on until it has. SEEPIENT_STALE if it is too late,
 * and SEEPIENT_LIMIT_EXCEEDED if too many wait. */
SEEPIENT_API seepient_status seepient_agent_steer(seepient_agent *agent, const char *message,
                                                  seepient_error **error);

/* Adds an image to the next turn's prompt. */
SEEPIENT_API seepient_status seepient_agent_add_image(seepient_agent *agent, const char *media_type,
                                                      const void *bytes, size_t length,
                                                      seepient_error **error);

/* Continues the conversation elsewhere. `json` sets options that choose or tune the model, such
 * as {"providerAccount": "work", "model": "..."}. The former apiKey and headers do not follow it to
 * another provider, account or base URL. */
SEEPIENT_API seepient_status seepient_agent_switch_model(seepient_agent *agent, const char *json,
                                                         seepient_error **error);

/* Replaces the system prompt for later turns. NULL removes it. */
SEEPIENT_API seepient_status seepient_agent_set_system_prompt(seepient_agent *agent,
                                                              const char *prompt,
                                                              seepient_error **error);

/* Offers only these of the tools that the agent was made with, or all again for NULL and 0. */
SEEPIENT_API seepient_status seepient_agent_select_tools(seepient_agent *agent,
                                                         const char *const *names, size_t count,
                                                         seepient_error **error);

/* Merges {providers?, modelAssignments?} into this agent's options, and stores nothing. null
 * removes an account with what is assigned to it, or a purpose, or a tier. */
SEEPIENT_API seepient_status seepient_agent_update_providers(seepient_agent *agent,
                                                             const char *json,
                                                             seepient_error **error);

/* Its own and its runtime's {providers, modelAssignments}, without credentials and headers. */
SEEPIENT_API seepient_status seepient_agent_providers(seepient_agent *agent,
                                                      seepient_value **providers,
                                                      seepient_error **error);

/* The usage of all turns, as in a result. It never blocks and works during a turn, so it counts a
 * session's past only once that has been read. */
SEEPIENT_API seepient_status seepient_agent_usage(seepient_agent *agent, seepient_value **usage,
                                                  seepient_error **error);

/* The conversation so far: {messages, usage}. */
SEEPIENT_API seepient_status seepient_agent_history(seepient_agent *agent, seepient_value **history,
                                                    seepient_error **error);

/* Forgets the conversation, and deletes its session. The usage so far stays. */
SEEPIENT_API seepient_status seepient_agent_clear(seepient_agent *agent, seepient_error **error);

/* Aborts the current turn, if there is one. */
SEEPIENT_API void seepient_agent_abort(seepient_agent *agent);

/* Lets go of the agent. A turn in progress goes on; free its run to abort it. */
SEEPIENT_API void seepient_agent_free(seepient_agent *agent);

/*
 * Queues. Any number of runs can share one. Each run's events stay in order.
 */

/* Makes a queue. NULL if memory runs out. */
SEEPIENT_API seepient_queue *seepient_queue_new(void);

/* Saves making events of a type that you do not read. DONE and requests always come. Muting
 * SEEPIENT_REQUEST_WEBHOOK says that you take no later answers: an async webhook is then sent only
 * if the run will be suspended. */
SEEPIENT_API void seepient_queue_mute(seepient_queue *queue, seepient_event_type type);

/* The next event, or NULL if none comes in time. 0 does not wait, and -1 waits without limit.
 * With -1, as in the blocking calls, the thread may do the runtime's I/O while it waits, which is
 * faster than being woken; that takes up to 256 KiB of its stack. */
SEEPIENT_API seepient_event *seepient_queue_next(seepient_queue *queue, int32_t timeout_ms);

/* Waits in that faster way, but gives NULL after about `timeout_ms`, or sooner. It is for a thread
 * that must look up now and then, as an interpreter's does for Ctrl-C. */
SEEPIENT_API seepient_event *seepient_queue_work(seepient_queue *queue, int32_t timeout_ms);

/* A descriptor that is readable while events wait, for poll() or your own event loop. Do not read
 * or close it. -1 on failure. */
SEEPIENT_API int32_t seepient_queue_fd(seepient_queue *queue);

/* The open request with this id, which is yours to answer and free, or NULL. */
SEEPIENT_API seepient_event *seepient_queue_find_request(seepient_queue *queue, uint64_t id);

/* Aborts the queue's runs and drops their events. No thread may be waiting on it. */
SEEPIENT_API void seepient_queue_free(seepient_queue *queue);

/*
 * Cancel tokens abort every run whose options hold them, now or later. Not for signal handlers.
 */

/* Make, trigger and free a token. A token that is triggered stays so. */
SEEPIENT_API seepient_cancel *seepient_cancel_new(void);
SEEPIENT_API void seepient_cancel_trigger(seepient_cancel *cancel);
SEEPIENT_API void seepient_cancel_free(seepient_cancel *cancel);

/*
 * A runtime owns the I/O thread, a few workers, the connections and the open stores.
 */

/* Makes a runtime. The options' accounts, credentials, network settings, telemetry, stateDir and
 * stores become the defaults of the runs on this runtime, and their middleware goes around each
 * run's own. With `tenancy` "multi" it serves only tenants, and with a `principalId`, only that
 * one: see docs/tenancy.md. deploymentCeiling, consentMode and budget are each run's own: if one is
 * set here, a run that lacks it is refused. */
SEEPIENT_API seepient_status seepient_runtime_new(const seepient_options *options,
                                                  seepient_runtime **runtime,
                                                  seepient_error **error);

/* Aborts all runs, writes their audit rows and joins the threads. If a store or a disk holds that
 * up for five seconds, it gives SEEPIENT_BUSY and the rest happens in the background. Later runs
 * give SEEPIENT_CLOSED. The handle must still be freed. */
SEEPIENT_API seepient_status seepient_runtime_close(seepient_runtime *runtime,
                                                    seepient_error **error);

/* Lets go of the runtime. An open one stops by itself once no options, agent or run uses it. */
SEEPIENT_API void seepient_runtime_free(seepient_runtime *runtime);

#endif
