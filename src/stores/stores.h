/*
 * The stores, as the layers above use them.
 *
 * Storage belongs to a runtime: it has the store threads, the open databases and the memory stores.
 * An sp_stores is one principal's view of it, with the host's own stores in place of the defaults.
 */
#ifndef SP_STORES_STORES_H
#define SP_STORES_STORES_H

#include "base/hash.h"
#include "io/workers.h"

#include <seepient/store.h>

typedef struct sp_storage sp_storage;
typedef struct sp_stores sp_stores;

typedef enum {
    SP_STORE_AUDIT = SEEPIENT_STORE_AUDIT,
    SP_STORE_POLICY = SEEPIENT_STORE_POLICY,
    SP_STORE_LEDGER = SEEPIENT_STORE_LEDGER,
    SP_STORE_CREDENTIALS = SEEPIENT_STORE_CREDENTIALS,
    SP_STORE_TOOLS = SEEPIENT_STORE_TOOLS,
    SP_STORE_SESSIONS = SEEPIENT_STORE_SESSIONS,
    SP_STORE_KINDS
} sp_store_kind;

sp_store_kind sp_store_get_kind(const seepient_store *store);

/* Both accept NULL. */
seepient_store *sp_store_retain(seepient_store *store);
void sp_store_release(seepient_store *store);

/* Starts no thread and opens nothing. */
sp_storage *sp_storage_new(sp_loop *loop);

/* On the loop's thread, after it has stopped: writes what is pending, joins the thread and closes
 * the databases. Later work fails with CLOSED. */
void sp_storage_close(sp_storage *storage);

/* Any thread, after it is closed and its views are released. */
void sp_storage_free(sp_storage *storage);

typedef struct {
    const char *principal;
    const char *state_dir;   /* absolute, or NULL for the memory stores */
    const char *sealing_key; /* 64 hexadecimal digits, or NULL for the key file */
    seepient_store *own[SP_STORE_KINDS];
    const char *url; /* of PostgreSQL, which then has the stores that are not `own`; or NULL */
    bool is_tenant;  /* nothing may be written to a store that is neither */
} sp_store_choice;

/* Any thread. Copies the choice, and touches no disk. NULL if memory runs out. */
sp_stores *sp_stores_new(sp_storage *storage, const sp_store_choice *choice);
sp_stores *sp_stores_retain(sp_stores *stores);
void sp_stores_release(sp_stores *stores);

const char *sp_stores_principal(const sp_stores *stores);
const char *sp_stores_state_dir(const sp_stores *stores);

/* Adds what is the same for views that read the same credentials. */
void sp_stores_identify_credentials(const sp_stores *stores, sp_hasher *hasher);

/* The store thread. Submit work to it, or call it and wait. A principal's work is done in order,
 * but with all its stores in PostgreSQL, at the same time as that of others. */
sp_workers *sp_stores_thread(const sp_stores *stores);

/*
 * On the store thread only. These open the database on first use. The statuses that store.h names
 * come through as they are, and any other failure is STORE_FAILED.
 */

/* `document` stays empty if the version is 0 or `known_version`. */
sp_error *sp_policy_load(sp_stores *stores, const char *project, int64_t known_version,
                         int64_t *version, sp_buf *document);
sp_error *sp_policy_save(sp_stores *stores, const char *project, int64_t expected_version,
                         const char *document);

sp_error *sp_ledger_consume(sp_stores *stores, const char *key, int64_t expires_at);
sp_error *sp_ledger_revoke(sp_stores *stores, const char *key, int64_t expires_at);

/* Reading credentials never creates the state directory. */
sp_error *sp_credential_get(sp_stores *stores, const char *id, sp_buf *value);
sp_error *sp_credential_put(sp_stores *stores, const char *id, const char *value);
sp_error *sp_credential_remove(sp_stores *stores, const char *id);
sp_error *sp_credential_list(sp_stores *stores, seepient_text_visitor visit, void *context);

/* Nor does reading tools. */
sp_error *sp_tools_get(sp_stores *stores, const char *slug, seepient_tool_visitor visit,
                       void *context);
sp_error *sp_tools_list(sp_stores *stores, const char *prefix, seepient_tool_visitor visit,
                        void *context);
sp_error *sp_tools_save(sp_stores *stores, size_t count, const char *const *slugs,
                        const char *const *documents, int64_t *versions);

/* Nor does reading or removing sessions. */
sp_error *sp_sessions_append(sp_stores *stores, const char *id, const char *instance,
                             int64_t expected, size_t count, const char *const *entries,
                             const char *summary, bool durable);
sp_error *sp_sessions_read(sp_stores *stores, const char *id, int64_t after,
                           seepient_entry_visitor visit, void *context);
sp_error *sp_sessions_list(sp_stores *stores, int64_t before, size_t limit,
                           seepient_session_visitor visit, void *context);
sp_error *sp_sessions_remove(sp_stores *stores, const char *id);

/* The rows may be those of any principal. A run's rows go by its trail instead. */
sp_error *sp_audit_append(sp_stores *stores, size_t count, const char *const *principals,
                          const char *const *keys, const char *const *records, bool durable);
sp_error *sp_audit_query(sp_stores *stores, const char *run_id, int64_t after,
                         seepient_audit_visitor visit, void *context);

#endif
