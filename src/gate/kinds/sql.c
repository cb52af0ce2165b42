/* A SQL statement. The host named the database, so consent turns only on whether it writes. */
#include "base/action/sql.h"
#include "gate/kind.h"

#include <stdio.h>

/* A file that a secret names has no target, and so is beyond a ceiling that lists paths. */
static sp_need database_need(const sp_sql *sql)
{
    sp_need need = {SP_EFFECT_NETWORK, SP_POSTGRES_ORIGIN,
                    sql->writes ? SP_ACCESS_WRITE : SP_ACCESS_READ, .ceiling_only = true};
    if (sql->driver == SP_SQLITE) {
        need.effect = sql->writes ? SP_EFFECT_FILE_WRITE : SP_EFFECT_FILE_READ;
        need.target = sql->path ? sql->path : "";
    }
    return need;
}

static void derive(sp_deriver *deriver, const sp_draft *draft)
{
    const sp_sql *sql = draft->detail;
    sp_needs_add(deriver, database_need(sql));
    if (sql->secret_ref)
        sp_needs_add(deriver, (sp_need){SP_EFFECT_SECRET, sql->secret_ref, .ceiling_only = true});
}

/* The tool's definition has the connection and the limits. */
static void digest(sp_hasher *hasher, const sp_draft *draft)
{
    const sp_sql *sql = draft->detail;
    sp_hasher_add_string(hasher, sql->path);
    sp_hasher_add_string(hasher, sql->statement);
    sp_hasher_add_integer(hasher, sql->writes);
    for (size_t i = 0; i < sql->parameter_count; i++) {
        sp_hasher_add_integer(hasher, sql->parameters[i].type);
        sp_hasher_add_field(hasher, sql->parameters[i].bytes);
    }
}

static void show(sp_buf *out, const sp_description *description)
{
    const sp_sql *sql = description->action->draft->detail;
    const char *file = sql->path ? sql->path : "a SQLite file";
    sp_describe_line(out, description, sql->writes ? "change" : "read",
                     sp_text_of(sql->driver == SP_SQLITE ? file : "a PostgreSQL database"));
    sp_describe_line(out, description, "sql", sp_text_of(sql->statement));
    for (size_t i = 0; i < sql->parameter_count; i++) {
        const sp_sql_value *value = &sql->parameters[i];
        char label[32];
        snprintf(label, sizeof label, "$%zu%s", i + 1, value->type == SP_SQL_TEXT ? " text" : "");
        sp_describe_line(out, description, label,
                         value->type == SP_SQL_NULL ? sp_text_of("NULL") : value->bytes);
    }
}

static bool only_reads(const sp_draft *draft)
{
    const sp_sql *sql = draft->detail;
    return !sql->writes;
}

const sp_kind sp_sql_kind = {&sp_sql_broker, derive, digest, show, .only_reads = only_reads};
