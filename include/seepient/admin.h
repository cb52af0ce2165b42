/*
 * Looking after what is stored: the audit trail, grants, undo, credentials and accounts.
 *
 * These calls block. `options`, which may be NULL, choose the stores, principal and workspace.
 */
#ifndef SEEPIENT_ADMIN_H
#define SEEPIENT_ADMIN_H

#include <seepient/error.h>

/* Up to `limit` rows past sequence `after`, as [{sequence, hash, record}], where the record is
 * the JSON text that was hashed. Only one run's rows, unless `run_id` is NULL. */
SEEPIENT_API seepient_status seepient_audit_list(const seepient_options *options,
                                                 const char *run_id, int64_t after, int64_t limit,
                                                 seepient_value **rows, seepient_error **error);

/* Checks the hash chain in constant memory, and reports {valid, rows, head, brokenAt?, dropped?}.
 * An edited, removed or reordered row gives SEEPIENT_AUDIT_BROKEN and still a report. So does a
 * trail that has been cut short of `head`, which is NULL or one that you kept from an earlier
 * report. */
SEEPIENT_API seepient_status seepient_audit_verify(const seepient_options *options,
                                                   const char *head, seepient_value **report,
                                                   seepient_error **error);

/* Says what the gate would decide, and does nothing else: {decision, decidedBy, reason, message,
 * effects}. `draft` is a draft in JSON, or NULL to ask about a call of `tool` as a host tool.
 * `tool` is the name of one in the options, or NULL. */
SEEPIENT_API seepient_status seepient_explain(const seepient_options *options, const char *tool,
                                              const char *draft, seepient_value **report,
                                              seepient_error **error);

/* The workspace's stored grants. Each has an `id`, which revokes it; "all" revokes them all. */
SEEPIENT_API seepient_status seepient_grant_list(const seepient_options *options,
                                                 seepient_value **grants, seepient_error **error);
SEEPIENT_API seepient_status seepient_grant_revoke(const seepient_options *options, const char *id,
                                                   seepient_error **error);

/* The grants that an agent holds in memory: those from its options, and those that approvals added
 * for the run or the session. These two never block, and work during a turn. */
SEEPIENT_API seepient_status seepient_agent_grants(seepient_agent *agent, seepient_value **grants,
                                                   seepient_error **error);
SEEPIENT_API seepient_status seepient_agent_revoke_grant(seepient_agent *agent, const char *id,
                                                         seepient_error **error);

/* Vetoes a pending approval, from any process that shares the ledger: allowing it then has no
 * effect. SEEPIENT_CONFLICT if it has been used. */
SEEPIENT_API seepient_status seepient_approval_revoke(const seepient_options *options,
                                                      const char *action_digest,
                                                      seepient_error **error);

/* Restores the files that a run changed, or the workspace's latest run if `run_id` is NULL, and
 * reports {runId, files}. If one was edited since, it gives SEEPIENT_CONFLICT and changes none. */
SEEPIENT_API seepient_status seepient_undo(const seepient_options *options, const char *run_id,
                                           seepient_value **report, seepient_error **error);

/* Tries the sandbox in the workspace, and says what this machine offers and how to get the rest:
 * {sandbox, checks: [{name, ok, detail, remedy}]}. `sandbox` is the best level, or null. The last
 * checks are of the script engine and of libpq. */
SEEPIENT_API seepient_status seepient_doctor(const seepient_options *options,
                                             seepient_value **report, seepient_error **error);

/* API keys and tools' secrets. The list is of ids: no call reads a value back. */
SEEPIENT_API seepient_status seepient_credential_set(const seepient_options *options,
                                                     const char *id, const char *value,
                                                     seepient_error **error);
SEEPIENT_API seepient_status seepient_credential_remove(const seepient_options *options,
                                                        const char *id, seepient_error **error);
SEEPIENT_API seepient_status seepient_credential_list(const seepient_options *options,
                                                      seepient_value **ids, seepient_error **error);

/* Merges {providers?, modelAssignments?} into the state directory's providers-overlay.json. A null
 * account removes it. */
SEEPIENT_API seepient_status seepient_providers_update(const seepient_options *options,
                                                       const char *json, seepient_error **error);

/* The catalogue, with the options' `models` over it: [{provider, model, contextWindow, maxTokens,
 * reasoning, cost}]. Only one provider's, unless `provider` is NULL. */
SEEPIENT_API seepient_status seepient_model_list(const seepient_options *options,
                                                 const char *provider, seepient_value **models,
                                                 seepient_error **error);

/* Says which model a run would use, without calling it: {account, provider, protocol, baseUrl,
 * model}. Fails as the run would if there is none, or if its credential is missing. */
SEEPIENT_API seepient_status seepient_model_resolve(const seepient_options *options,
                                                    seepient_value **route, seepient_error **error);

#endif
