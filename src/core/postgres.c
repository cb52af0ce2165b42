/* The stores in PostgreSQL. Their URL is refused, so the methods are never called. */
#include "stores/postgres/postgres.h"

#include "core/left_out.h"

sp_error *sp_postgres_check_url(const char *url)
{
    (void)url;
    return sp_left_out("stores in PostgreSQL");
}

struct sp_pool {
    char unused;
};

sp_pool *sp_pool_new(int64_t patience_ms)
{
    static sp_pool empty;
    (void)patience_ms;
    return &empty;
}

void sp_pool_close(sp_pool *pool)
{
    (void)pool;
}

void sp_pool_free(sp_pool *pool)
{
    (void)pool;
}

const seepient_audit_methods sp_postgres_audit;
const seepient_policy_methods sp_postgres_policy;
const seepient_ledger_methods sp_postgres_ledger;
const seepient_credential_methods sp_postgres_credentials;
const seepient_tool_methods sp_postgres_tools;
const seepient_session_methods sp_postgres_sessions;
