#include "io/libraries.h"

#include "os/library.h"

#include <openssl/crypto.h>
#include <sqlite3.h>

void sp_libraries_keep(void)
{
    /* Some of what it loads never frees what it set up, and would leak that each time. */
    sp_library_keep("libcurl.so.4");
    /* Its destructor would shut down a copy of libuv that the host exports. */
    sp_library_keep("libuv.so.1");
}

bool sp_libraries_start(void)
{
    return OPENSSL_init_crypto(OPENSSL_INIT_NO_ATEXIT, NULL);
}

void sp_libraries_stop(void)
{
    if (sp_library_contains(OPENSSL_cleanup))
        OPENSSL_cleanup();
}

/* SQLite does not say which mode it is in, but only in that one has a connection no mutex. */
sp_error *sp_sqlite_check_threads(void)
{
    static atomic_bool is_proven;
    if (is_proven)
        return NULL;
    sqlite3 *db = NULL;
    int code = sqlite3_open_v2(":memory:", &db, SQLITE_OPEN_READONLY | SQLITE_OPEN_FULLMUTEX, NULL);
    bool has_mutex = code == SQLITE_OK && sqlite3_threadsafe() && sqlite3_db_mutex(db);
    sqlite3_close(db);
    if (code == SQLITE_NOMEM)
        return sp_error_no_memory();
    if (code != SQLITE_OK)
        return sp_error_new(SEEPIENT_STORE_FAILED,
                            "SQLite cannot be used: %s. Check how this program configures it.",
                            sqlite3_errstr(code));
    if (!has_mutex)
        return sp_error_new(
            SEEPIENT_UNSUPPORTED,
            "This program's SQLite is set up for a single thread. Choose "
            "SQLITE_CONFIG_MULTITHREAD, or build libseepient with SEEPIENT_BUNDLE.");
    is_proven = true;
    return NULL;
}
