#include "stores/sqlite/database.h"

#include "io/libraries.h"
#include "stores/sqlite/state_dir.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <openssl/crypto.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_OPEN_FILES = 16, SMALLEST_DATABASE = 512 };

/*
 * The process that has database files open (high half), and how many (low half). SQLite keeps its
 * locks in a table for the whole process, so in a child that inherits entries there, even a new
 * connection believes that it holds locks which it does not, and loses commits.
 */
static _Atomic uint64_t open_files;

static bool is_inherited(uint64_t note)
{
    return (uint32_t)note && note >> 32 != (uint64_t)getpid();
}

static void note_open_file(void)
{
    uint64_t note = open_files, pid = (uint64_t)getpid();
    while (!atomic_compare_exchange_weak(&open_files, &note, pid << 32 | ((uint32_t)note + 1)))
        continue;
}

static const char *remedy(int code)
{
    switch (code) {
    case SQLITE_NOTADB:
    case SQLITE_CORRUPT:
    case SQLITE_ERROR:
        return "Restore it from a backup, or move it away to start afresh";
    case SQLITE_BUSY:
        return "Close the program that is writing to it";
    default:
        return "Check the disk's free space and the file's permissions";
    }
}

sp_error *sp_database_failure(const sp_database *database, int code)
{
    if (code == SQLITE_OK || code == SQLITE_ROW || code == SQLITE_DONE)
        return NULL;
    if (code == SQLITE_NOMEM || code == SQLITE_IOERR_NOMEM)
        return sp_error_no_memory();
    const char *reason = sqlite3_errcode(database->connection) == code
                             ? sqlite3_errmsg(database->connection)
                             : sqlite3_errstr(code);
    if (!*database->directory)
        return sp_error_new(SEEPIENT_STORE_FAILED, "%s. Set a stateDir, or a store of your own.",
                            code == SQLITE_FULL ? "The store in memory is full" : reason);
    return sp_error_retryable(sp_error_new(SEEPIENT_STORE_FAILED,
                                           "Cannot use %s/seepient.db: %s. %s.",
                                           database->directory, reason, remedy(code)),
                              code == SQLITE_BUSY);
}

/* Syncing the log ourselves, rather than with synchronous=FULL, also covers earlier commits, and
 * lets other processes write meanwhile. A checkpoint syncs what it takes out of the log. */
sp_error *sp_database_sync(const sp_database *database)
{
    if (!*database->directory)
        return NULL;
    sqlite3_file *log = NULL;
    sqlite3_file_control(database->connection, "main", SQLITE_FCNTL_JOURNAL_POINTER, &log);
    return sp_database_failure(database, log && log->pMethods
                                             ? log->pMethods->xSync(log, SQLITE_SYNC_NORMAL)
                                             : SQLITE_IOERR);
}

/* A checkpoint leaves all of a file's data in the file itself. */
static void close_database(sp_database *database, bool checkpoint)
{
    if (!database)
        return;
    bool is_file = database->lock >= 0;
    if (database->connection) {
        sp_error *error =
            is_file && checkpoint ? sp_state_lock(database->directory, database->lock) : NULL;
        sqlite3_db_config(database->connection, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE,
                          !checkpoint || error != NULL, NULL);
        sp_error_free(error);
        for (size_t i = 0; i < SP_MAX_STATEMENTS; i++)
            sqlite3_finalize(database->prepared[i].statement);
        sqlite3_close(database->connection);
    }
    if (is_file) {
        sp_state_unlock(database->lock);
        close(database->lock);
        open_files--;
    }
    OPENSSL_cleanse(&database->key, sizeof database->key);
    free(database);
}

static sp_database *database_new(const char *directory)
{
    size_t size = strlen(directory) + 1;
    sp_database *database = calloc(1, sizeof *database + size);
    if (database) {
        database->lock = -1;
        memcpy(database->directory, directory, size);
    }
    return database;
}

static sp_error *connect_to(sp_database *database, const char *path, const char *settings)
{
    sp_error *error = sp_sqlite_check_threads();
    if (error)
        return error;
    int code = sqlite3_open_v2(
        path, &database->connection,
        SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX | SQLITE_OPEN_PRIVATECACHE, NULL);
    if (code == SQLITE_OK)
        code = sqlite3_busy_timeout(database->connection, SP_LOCK_WAIT_MS);
    if (code == SQLITE_OK)
        code = sqlite3_exec(database->connection, settings, NULL, NULL, NULL);
    return code == SQLITE_OK ? sp_schema_ensure(database) : sp_database_failure(database, code);
}

/* SQLite would make the file readable by all; it gives the log the file's mode. Only a new file is
 * opened here, because closing a descriptor drops the locks that this process has on its file. */
static sp_error *ensure_file(const sp_database *database, const char *path)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd >= 0) {
        close(fd);
        return NULL;
    }
    struct stat file;
    if (errno != EEXIST || stat(path, &file) != 0)
        return sp_state_failure("make", path);
    /* SQLite would take a file of one byte for an empty one, and write over it. */
    bool fits = S_ISREG(file.st_mode) && (!file.st_size || file.st_size >= SMALLEST_DATABASE);
    return sp_database_failure(database, fits ? SQLITE_OK : SQLITE_NOTADB);
}

static sp_error *open_file(sp_database *database, const char *path)
{
    sp_error *error = sp_state_open_lock(database->directory, &database->lock);
    if (error)
        return error;
    note_open_file();
    if ((error = sp_state_lock(database->directory, database->lock)))
        return error;
    if (!(error = ensure_file(database, path)))
        error = connect_to(database, path,
                           "PRAGMA synchronous = NORMAL; PRAGMA temp_store = MEMORY;"
                           "PRAGMA cache_size = -512; PRAGMA journal_size_limit = 8388608");
    sp_state_unlock(database->lock);
    return error;
}

static void forget_file(sp_databases *databases, sp_link *link, bool checkpoint)
{
    sp_list_remove(&databases->files, link);
    databases->file_count--;
    close_database(SP_OWNER(link, sp_database, link), checkpoint);
}

/* A connection to a file that was deleted or replaced would write where nobody reads. */
static sp_database *reuse_file(sp_databases *databases, const char *directory)
{
    SP_LIST_EACH (link, &databases->files) {
        sp_database *database = SP_OWNER(link, sp_database, link);
        if (!sp_equal(database->directory, directory))
            continue;
        int moved = 0;
        sqlite3_file_control(database->connection, "main", SQLITE_FCNTL_HAS_MOVED, &moved);
        if (moved) {
            forget_file(databases, link, false);
            return NULL;
        }
        sp_list_remove(&databases->files, link);
        sp_list_append(&databases->files, link);
        return database;
    }
    return NULL;
}

static sp_error *find_file(sp_databases *databases, const char *directory, bool create,
                           sp_database **found)
{
    if (is_inherited(open_files))
        return sp_error_new(SEEPIENT_FORKED,
                            "This process was forked while a state database was open, and SQLite "
                            "cannot be used safely after that. Fork first, or exec afterwards.");
    if ((*found = reuse_file(databases, directory)))
        return NULL;

    char path[PATH_MAX];
    struct stat file;
    sp_error *error = sp_state_path(path, directory, "seepient.db");
    if (!error && stat(path, &file) != 0) {
        if (errno == ENOENT && !create)
            return NULL;
        error = errno == ENOENT ? sp_state_make(directory) : sp_state_failure("open", path);
    }
    if (error)
        return error;

    sp_database *database = database_new(directory);
    if (!database || (error = open_file(database, path))) {
        close_database(database, false);
        return error ? error : sp_error_no_memory();
    }
    if (databases->file_count == MAX_OPEN_FILES)
        forget_file(databases, databases->files.first, true);
    sp_list_append(&databases->files, &database->link);
    databases->file_count++;
    *found = database;
    return NULL;
}

static sp_error *open_memory(sp_store_kind kind, sp_database **found)
{
#define MEMORY_SETTINGS "PRAGMA temp_store = MEMORY; PRAGMA page_size = 4096;"
    /* The audit store drops rows long before its limit, unless it has very many principals. */
    const char *settings =
        kind == SP_STORE_AUDIT || kind == SP_STORE_TOOLS || kind == SP_STORE_SESSIONS
            ? MEMORY_SETTINGS "PRAGMA max_page_count = 32768"
            : MEMORY_SETTINGS "PRAGMA max_page_count = 2048";
    sp_database *database = database_new("");
    sp_error *error = database ? connect_to(database, ":memory:", settings) : sp_error_no_memory();
    if (error)
        close_database(database, false);
    else
        *found = database;
    return error;
}

sp_error *sp_database_find(const sp_place *place, sp_store_kind kind, bool create,
                           sp_database **database)
{
    *database = NULL;
    if (place->directory)
        return find_file(place->databases, place->directory, create, database);
    sp_database **memory = &place->databases->memory[kind];
    sp_error *error = create && !*memory ? open_memory(kind, memory) : NULL;
    *database = *memory;
    return error;
}

void sp_databases_close(sp_databases *databases)
{
    /* A forked child leaves the parent's files alone: closing one would checkpoint it. */
    if (!is_inherited(open_files))
        SP_LIST_EACH (link, &databases->files)
            forget_file(databases, link, true);
    for (sp_store_kind kind = 0; kind < SP_STORE_KINDS; kind++) {
        close_database(databases->memory[kind], false);
        databases->memory[kind] = NULL;
    }
}
