/*
 * Stores: where the audit trail, grants, the ledger, credentials, stored tools and sessions are
 * kept. The default is SQLite in the state directory. To keep one elsewhere, fill in its method
 * table, or answer its requests.
 *
 * A runtime calls its stores one call at a time, in order, on a thread of their own, so a method
 * may block. It must not call back into the runtime. It returns NULL on success, or an error from
 * seepient_error_new(). Strings are borrowed for the call. Every row belongs to a principal and is
 * invisible to the others.
 *
 * Set `size` to the size of the table; later versions only append methods. The table is copied.
 */
#ifndef SEEPIENT_STORE_H
#define SEEPIENT_STORE_H

#include <seepient/error.h>

/* A SHA-256 in lower-case hexadecimal, and its NUL. */
#define SEEPIENT_HASH_SIZE 65

typedef int32_t seepient_store_kind;
enum {
    SEEPIENT_STORE_AUDIT = 0,
    SEEPIENT_STORE_POLICY = 1,
    SEEPIENT_STORE_LEDGER = 2,
    SEEPIENT_STORE_CREDENTIALS = 3,
    SEEPIENT_STORE_TOOLS = 4,
    SEEPIENT_STORE_SESSIONS = 5,
};

/* How a store hands rows back. Stop when one returns false. */
typedef bool (*seepient_audit_visitor)(void *context, int64_t sequence, const char *record,
                                       const char *hash);
typedef bool (*seepient_text_visitor)(void *context, const char *text);
typedef bool (*seepient_tool_visitor)(void *context, const char *slug, int64_t version,
                                      const char *document);
typedef bool (*seepient_entry_visitor)(void *context, const char *instance, int64_t position,
                                       const char *entry);
typedef bool (*seepient_session_visitor)(void *context, const char *id, int64_t rank,
                                         const char *summary);

typedef struct seepient_audit_methods {
    size_t size;
    /* Appends `count` records in order, all or none, skipping each whose principal already has its
     * key. A key is a run's id, a dot and a number. Each principal's rows have the sequence
     * numbers 1, 2, ... and hashes from seepient_audit_link(). If `durable`, these rows and
     * all before them must survive a power cut once it returns; `count` may then be 0. */
    seepient_error *(*append)(void *self, size_t count, const char *const *principals,
                              const char *const *keys, const char *const *records, bool durable);
    /* Visits in order the rows past sequence `after`; only one run's, unless `run_id` is NULL.
     * There may be millions, so read them as you go. */
    seepient_error *(*query)(void *self, const char *principal, const char *run_id, int64_t after,
                             seepient_audit_visitor visit, void *context);
} seepient_audit_methods;

typedef struct seepient_policy_methods {
    size_t size;
    /* Gives the version of a project's document, or 0 if it has none. Visits the document unless
     * that is `known_version`. */
    seepient_error *(*load)(void *self, const char *principal, const char *project,
                            int64_t known_version, int64_t *version, seepient_text_visitor visit,
                            void *context);
    /* Stores the document as version `expected_version` + 1, or gives SEEPIENT_CONFLICT if the
     * stored version is not the expected one. */
    seepient_error *(*save)(void *self, const char *principal, const char *project,
                            int64_t expected_version, const char *document);
} seepient_policy_methods;

typedef struct seepient_ledger_methods {
    size_t size;
    /* Succeeds for exactly one caller in any process, and gives the others SEEPIENT_CONFLICT. The
     * entry may be forgotten after `expires_at`, in milliseconds since 1970, and
     * until then must survive a power cut. */
    seepient_error *(*consume)(void *self, const char *principal, const char *key,
                               int64_t expires_at);
    /* Makes consuming the key give SEEPIENT_DENIED. SEEPIENT_CONFLICT if it was consumed first. */
    seepient_error *(*revoke)(void *self, const char *principal, const char *key,
                              int64_t expires_at);
} seepient_ledger_methods;

typedef struct seepient_credential_methods {
    size_t size;
    /* Visits the value, or gives SEEPIENT_NOT_FOUND. */
    seepient_error *(*get)(void *self, const char *principal, const char *id,
                           seepient_text_visitor visit, void *context);
    seepient_error *(*put)(void *self, const char *principal, const char *id, const char *value);
    /* Gives SEEPIENT_NOT_FOUND if there is none. */
    seepient_error *(*remove)(void *self, const char *principal, const char *id);
    /* Visits the ids, in the order of their bytes. */
    seepient_error *(*list)(void *self, const char *principal, seepient_text_visitor visit,
                            void *context);
} seepient_credential_methods;

/* A slug has only lower-case letters, digits and '-'. A document is JSON. */
typedef struct seepient_tool_methods {
    size_t size;
    /* Visits the tool, if there is one. */
    seepient_error *(*get)(void *self, const char *principal, const char *slug,
                           seepient_tool_visitor visit, void *context);
    /* Visits the tools whose slugs start with `prefix`, in the order of the slugs' bytes. */
    seepient_error *(*list)(void *self, const char *principal, const char *prefix,
                            seepient_tool_visitor visit, void *context);
    /* Stores `count` tools of different slugs durably, all or none; a NULL document removes one.
     * Gives SEEPIENT_CONFLICT unless each of `versions` is the stored one, or 0 for a tool that is
     * not there. Each is then replaced by the slug's next version. Those count from 1, and go on
     * through a removal, so that an old version never passes for a new tool's. */
    seepient_error *(*save)(void *self, const char *principal, size_t count,
                            const char *const *slugs, const char *const *documents,
                            int64_t *versions);
} seepient_tool_methods;

/* A session is a log that only grows, with positions from 1, and a short summary for listings.
 * Entries and summaries are JSON, which the store need not read. Its `instance` is a name that its
 * first writer made up, which tells it from an earlier session of the same id. */
typedef struct seepient_session_methods {
    size_t size;
    /* Appends `count` entries, at least one, and replaces the summary, all or nothing. Gives
     * SEEPIENT_CONFLICT unless the session is of this `instance` and has `expected` entries, or
     * is not there and `expected` is 0. Once it returns, the entries must survive the end of the
     * process, and if `durable`, a power cut. */
    seepient_error *(*append)(void *self, const char *principal, const char *id,
                              const char *instance, int64_t expected, size_t count,
                              const char *const *entries, const char *summary, bool durable);
    /* Visits in order the entries past position `after`; none if there is no such session. There
     * may be very many, so read them as you go. */
    seepient_error *(*read)(void *self, const char *principal, const char *id, int64_t after,
                            seepient_entry_visitor visit, void *context);
    /* Visits at most `limit` sessions whose rank is below `before`, the highest first. Each append
     * gives its session a positive rank above those of the principal's other sessions. */
    seepient_error *(*list)(void *self, const char *principal, int64_t before, size_t limit,
                            seepient_session_visitor visit, void *context);
    /* Removes the session and its entries durably, or gives SEEPIENT_NOT_FOUND. */
    seepient_error *(*remove)(void *self, const char *principal, const char *id);
} seepient_session_methods;

/* Make a store from a method table. Each is NULL if a method is missing or memory runs out.
 * `release` gets `self`, on whichever thread lets go of the store last. */
SEEPIENT_API seepient_store *seepient_store_new_audit(const seepient_audit_methods *methods,
                                                      void *self, seepient_release release);
SEEPIENT_API seepient_store *seepient_store_new_policy(const seepient_policy_methods *methods,
                                                       void *self, seepient_release release);
SEEPIENT_API seepient_store *seepient_store_new_ledger(const seepient_ledger_methods *methods,
                                                       void *self, seepient_release release);
SEEPIENT_API seepient_store *
seepient_store_new_credentials(const seepient_credential_methods *methods, void *self,
                               seepient_release release);
SEEPIENT_API seepient_store *seepient_store_new_tools(const seepient_tool_methods *methods,
                                                      void *self, seepient_release release);
SEEPIENT_API seepient_store *seepient_store_new_sessions(const seepient_session_methods *methods,
                                                         void *self, seepient_release release);

/* A store with no C callbacks: each call of a method comes to `queue` as a SEEPIENT_REQUEST_STORE
 * with `tag`, and fails unless it is answered within a minute. Blocking calls wait for those
 * answers, so serve the queue on a thread that makes none. NULL if the kind is not known or memory
 * runs out; otherwise SEEPIENT_EVENT_STORE_CLOSED comes in the end. */
SEEPIENT_API seepient_store *seepient_store_new_requests(seepient_store_kind kind,
                                                         seepient_queue *queue, uint64_t tag);

/* Lets go of the store. Options that have it keep it alive. */
SEEPIENT_API void seepient_store_free(seepient_store *store);

/* The conformance suite. Tries each rule above on this thread, leaving rows under principals that
 * it makes up, and gives an error that names the first rule broken. */
SEEPIENT_API seepient_status seepient_store_check(seepient_store *store, seepient_error **error);

/* Writes the hash of an audit row. `previous` is that of the principal's row before it, or NULL. */
SEEPIENT_API void seepient_audit_link(const char *previous, int64_t sequence, const char *record,
                                      char hash[SEEPIENT_HASH_SIZE]);

#endif
