#include "stores/store.h"
#include "api/status.h"
#include "stores/chain.h"
#include "stores/check.h"
#include "stores/requests/requests.h"

seepient_store *seepient_store_new_audit(const seepient_audit_methods *methods, void *self,
                                         seepient_release release)
{
    return sp_store_new(SP_STORE_AUDIT, methods, self, release);
}

seepient_store *seepient_store_new_policy(const seepient_policy_methods *methods, void *self,
                                          seepient_release release)
{
    return sp_store_new(SP_STORE_POLICY, methods, self, release);
}

seepient_store *seepient_store_new_ledger(const seepient_ledger_methods *methods, void *self,
                                          seepient_release release)
{
    return sp_store_new(SP_STORE_LEDGER, methods, self, release);
}

seepient_store *seepient_store_new_credentials(const seepient_credential_methods *methods,
                                               void *self, seepient_release release)
{
    return sp_store_new(SP_STORE_CREDENTIALS, methods, self, release);
}

seepient_store *seepient_store_new_tools(const seepient_tool_methods *methods, void *self,
                                         seepient_release release)
{
    return sp_store_new(SP_STORE_TOOLS, methods, self, release);
}

seepient_store *seepient_store_new_sessions(const seepient_session_methods *methods, void *self,
                                            seepient_release release)
{
    return sp_store_new(SP_STORE_SESSIONS, methods, self, release);
}

seepient_store *seepient_store_new_requests(seepient_store_kind kind, seepient_queue *queue,
                                            uint64_t tag)
{
    bool is_known = kind >= 0 && kind < SP_STORE_KINDS;
    return queue && is_known ? sp_store_new_requests((sp_store_kind)kind, queue, tag) : NULL;
}

void seepient_store_free(seepient_store *store)
{
    sp_store_release(store);
}

seepient_status seepient_store_check(seepient_store *store, seepient_error **error)
{
    if (!store)
        return sp_report(sp_error_new(SEEPIENT_INVALID_ARGUMENT,
                                      "The store is NULL. Fill in the size and every method of "
                                      "the table that you make it from."),
                         error);
    return sp_report(sp_store_check(store), error);
}

void seepient_audit_link(const char *previous, int64_t sequence, const char *record,
                         char hash[SEEPIENT_HASH_SIZE])
{
    if (hash)
        memcpy(hash, sp_chain_link(previous, sequence, sp_text_of(record)).hex, SEEPIENT_HASH_SIZE);
}
