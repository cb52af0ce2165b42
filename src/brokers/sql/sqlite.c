/* A statement on a SQLite file, with a connection of its own. */
#include "base/json_write.h"
#include "base/utf8.h"
#include "brokers/sql/query.h"
#include "io/libraries.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <sqlite3.h>

enum { STEPS_BETWEEN_CHECKS = 1000, LOCK_RETRY_MS = 5 };
#define LARGEST_VALUE (32 * SP_MIB)
#define LARGEST_ROW (256 * SP_MIB)

/* These describe the schema, or are what virtual tables ask for themselves. Of the others, some
 * change the whole process, as temp_store_directory and hard_heap_limit do. */
static const char *const harmless_pragmas[] = {
    "data_version", "foreign_key_list", "index_info", "index_list",  "index_xinfo",
    "page_size",    "table_info",       "table_list", "table_xinfo",
};

static int authorise(void *context, int action, const char *first, const char *second,
                     const char *database, const char *trigger)
{
    (void)context, (void)database, (void)trigger;
    switch (action) {
    case SQLITE_PRAGMA:
        for (size_t i = 0; i < SP_COUNT(harmless_pragmas); i++)
            if (!sqlite3_stricmp(first, harmless_pragmas[i]))
                return SQLITE_OK;
        return SQLITE_DENY;
    case SQLITE_FUNCTION: /* it takes a pointer to code */
        return sqlite3_stricmp(second, "fts3_tokenizer") ? SQLITE_OK : SQLITE_DENY;
    case SQLITE_ATTACH:
    case SQLITE_DETACH:
    case SQLITE_TRANSACTION:
        return SQLITE_DENY;
    default:
        return SQLITE_OK;
    }
}

static int is_abandoned(void *context)
{
    const sp_query *query = context;
    return query->phase == SP_QUERY_ABANDONED;
}

static int wait_for_lock(void *context, int attempts)
{
    (void)attempts;
    const sp_query *query = context;
    return poll(&(struct pollfd){query->stop, POLLIN}, 1, LOCK_RETRY_MS) <= 0;
}

static sp_error *failure(const sp_query *query, sqlite3 *db, int code)
{
    if (code == SQLITE_OK || code == SQLITE_DONE)
        return NULL;
    if (code == SQLITE_NOMEM)
        return sp_error_no_memory();
    if (code == SQLITE_AUTH)
        return sp_error_new(SEEPIENT_DENIED, "ATTACH, transactions and all but the PRAGMAs that "
                                             "describe tables are not allowed");
    const char *reason = sqlite3_errcode(db) == code ? sqlite3_errmsg(db) : sqlite3_errstr(code);
    return sp_error_retryable(
        sp_error_new(SEEPIENT_TOOL_FAILED, "SQLite: %s%s", reason,
                     code == SQLITE_BUSY && query->sql.writes ? "; nothing was changed" : ""),
        code == SQLITE_BUSY);
}

static int open_database(sp_query *query, sqlite3 **db)
{
    const sp_sql *sql = &query->sql;
    int flags = sql->writes ? SQLITE_OPEN_READWRITE : SQLITE_OPEN_READONLY;
    int code = sqlite3_open_v2(sql->path, db, flags | SQLITE_OPEN_NOFOLLOW, NULL);
    if (code != SQLITE_OK)
        return code;
    sqlite3_db_config(*db, SQLITE_DBCONFIG_DEFENSIVE, true, NULL);
    sqlite3_db_config(*db, SQLITE_DBCONFIG_ENABLE_FKEY, true, NULL);
    sqlite3_db_config(*db, SQLITE_DBCONFIG_ENABLE_LOAD_EXTENSION, false, NULL);
    /* Or a misspelt "column" would be a string, and the answer wrong. */
    sqlite3_db_config(*db, SQLITE_DBCONFIG_DQS_DML, !sql->is_models, NULL);
    sqlite3_limit(*db, SQLITE_LIMIT_ATTACHED, 0); /* VACUUM INTO attaches too */
    sqlite3_limit(*db, SQLITE_LIMIT_LENGTH, LARGEST_VALUE);
    sqlite3_progress_handler(*db, STEPS_BETWEEN_CHECKS, is_abandoned, query);
    sqlite3_busy_handler(*db, wait_for_lock, query);
    return sql->writes ? sqlite3_exec(*db, "BEGIN IMMEDIATE", NULL, NULL, NULL) : SQLITE_OK;
}

/* A whole number too large for 64 bits goes as text, which loses no digit. */
static int bind_number(sqlite3_stmt *statement, int index, const char *text)
{
    char *end;
    errno = 0;
    long long integer = strtoll(text, &end, 10);
    if (*end)
        return sqlite3_bind_double(statement, index, strtod(text, NULL));
    return errno ? sqlite3_bind_text(statement, index, text, -1, SQLITE_STATIC)
                 : sqlite3_bind_int64(statement, index, integer);
}

static int bind_value(sqlite3_stmt *statement, int index, const sp_sql_value *value)
{
    sp_text bytes = value->bytes;
    switch (value->type) {
    case SP_SQL_BOOL:
        return sqlite3_bind_int(statement, index, sp_equal(bytes.data, "true"));
    case SP_SQL_NUMBER:
        return bind_number(statement, index, bytes.data);
    case SP_SQL_TEXT:
        return sqlite3_bind_text64(statement, index, bytes.data, bytes.length, SQLITE_STATIC,
                                   SQLITE_UTF8);
    case SP_SQL_BLOB:
        return sqlite3_bind_blob64(statement, index, bytes.data, bytes.length, SQLITE_STATIC);
    default:
        return sqlite3_bind_null(statement, index);
    }
}

/* To SQLite, $2 is a name, whose index is where it first stands. Here it is the second value. */
static sp_error *bind_all(const sp_query *query, sqlite3_stmt *statement)
{
    size_t given = query->sql.parameter_count, wanted = 0;
    int code = SQLITE_OK;
    for (int i = 1; code == SQLITE_OK && i <= sqlite3_bind_parameter_count(statement); i++) {
        const char *name = sqlite3_bind_parameter_name(statement, i);
        size_t number = name ? strtoul(name + 1, NULL, 10) : (size_t)i;
        if (!number)
            return sp_error_new(SEEPIENT_INVALID_ARGUMENT,
                                "parameters are written $1, $2 and so on, not %.40s", name);
        wanted = SP_MAX(wanted, number);
        if (number <= given)
            code = bind_value(statement, i, &query->sql.parameters[number - 1]);
    }
    if (code == SQLITE_OK && wanted != given)
        return sp_error_new(SEEPIENT_INVALID_ARGUMENT,
                            "the statement has %zu parameters, but there are values for %zu",
                            wanted, given);
    return failure(query, sqlite3_db_handle(statement), code);
}

static sp_error *prepare(sp_query *query, sqlite3 *db, sqlite3_stmt **statement)
{
    const char *rest;
    int code = sqlite3_prepare_v2(db, query->sql.statement, -1, statement, &rest);
    if (code != SQLITE_OK)
        return failure(query, db, code);
    sqlite3_stmt *second = NULL;
    bool is_alone = sqlite3_prepare_v2(db, rest, -1, &second, NULL) == SQLITE_OK && !second;
    sqlite3_finalize(second);
    if (!*statement || !is_alone)
        return sp_error_new(SEEPIENT_INVALID_ARGUMENT, "the SQL must be exactly one statement");
    int columns = sqlite3_column_count(*statement);
    if (!query->sql.writes && (!sqlite3_stmt_readonly(*statement) || !columns))
        return sp_query_refuse_write(query,
                                     sp_error_new(SEEPIENT_DENIED, "the statement is no query"));
    /* A row is made whole before its size can be known. */
    sqlite3_limit(db, SQLITE_LIMIT_LENGTH,
                  (int)SP_MIN(LARGEST_VALUE, LARGEST_ROW / (size_t)SP_MAX(columns, 1)));
    return bind_all(query, *statement);
}

static void put_value(sp_query *query, sqlite3_stmt *statement, int column)
{
    sp_buf *out = &query->result;
    int type = sqlite3_column_type(statement, column);
    if (type == SQLITE_NULL) {
        sp_put_null(out, NULL);
    } else if (type == SQLITE_INTEGER) {
        sp_put_integer(out, NULL, sqlite3_column_int64(statement, column));
    } else if (type == SQLITE_FLOAT) {
        double number = sqlite3_column_double(statement, column);
        if (isfinite(number))
            sp_put_number(out, NULL, number);
        else
            sp_put_string(out, NULL, number > 0 ? "Infinity" : "-Infinity");
    } else {
        const void *data = type == SQLITE_TEXT ? sqlite3_column_text(statement, column)
                                               : sqlite3_column_blob(statement, column);
        sp_text bytes = {data ? data : "", (size_t)sqlite3_column_bytes(statement, column)};
        out->failed |= !data && type == SQLITE_TEXT;
        if (type == SQLITE_TEXT && sp_utf8_valid_length(bytes) == bytes.length)
            sp_put_text(out, NULL, bytes);
        else
            sp_put_sql_blob(out, bytes);
    }
}

static void put_row(sp_query *query, sqlite3_stmt *statement, int columns)
{
    size_t size = 0;
    for (int i = 0; i < columns; i++) {
        int type = sqlite3_column_type(statement, i);
        if (type == SQLITE_TEXT || type == SQLITE_BLOB)
            size += (size_t)sqlite3_column_bytes(statement, i);
    }
    if (!sp_rows_begin_row(query, size))
        return;
    for (int i = 0; i < columns; i++)
        put_value(query, statement, i);
    sp_rows_end_row(query);
}

/* A write runs to its end, whatever is left out of its rows. */
static int read_rows(sp_query *query, sqlite3_stmt *statement)
{
    int code = sqlite3_step(statement);
    int columns = sqlite3_column_count(statement);
    if (columns) {
        sp_rows_begin_columns(query);
        for (int i = 0; i < columns; i++)
            sp_put_string(&query->result, NULL, sqlite3_column_name(statement, i));
        sp_rows_end_columns(query);
    }
    for (; code == SQLITE_ROW; code = sqlite3_step(statement)) {
        put_row(query, statement, columns);
        if (query->limit && !query->sql.writes)
            return SQLITE_DONE;
    }
    return code;
}

sp_error *sp_sqlite_run(sp_query *query)
{
    sqlite3 *db = NULL;
    sqlite3_stmt *statement = NULL;
    sp_error *error = sp_sqlite_check_threads();
    if (error)
        return error;
    int code = open_database(query, &db);
    error = failure(query, db, code);
    if (!error) {
        sqlite3_set_authorizer(db, authorise, NULL);
        error = prepare(query, db, &statement);
    }
    if (!error)
        error = failure(query, db, read_rows(query, statement));
    sqlite3_finalize(statement);
    if (!error && query->sql.writes && sp_query_may_commit(query)) {
        query->changes = sqlite3_changes64(db);
        sqlite3_set_authorizer(db, NULL, NULL);
        code = sqlite3_exec(db, "COMMIT", NULL, NULL, NULL);
        query->may_have_committed = code == SQLITE_IOERR;
        error = failure(query, db, code);
    }
    sqlite3_close(db); /* which rolls back what is not committed */
    return error;
}
