/* Steps in which the host uses the libraries that libseepient is built on, in its own way. */
#include "steps.h"

#include <cjson/cJSON.h>
#include <curl/curl.h>
#include <openssl/crypto.h>
#include <sqlite3.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <string.h>
#include <uv.h>

/* The host's allocator. Its blocks cannot be given to free(), and it takes none from malloc(). */
typedef struct {
    _Alignas(max_align_t) size_t size;
    const void *owner;
} header;

static atomic_long allocations, live_blocks;

static header *header_of(void *block)
{
    REQUIRE(((header *)block)[-1].owner == &allocations);
    return (header *)block - 1;
}

static void *resize(void *block, size_t size)
{
    header *made = realloc(block ? header_of(block) : NULL, sizeof *made + size);
    REQUIRE(made);
    *made = (header){size, &allocations};
    allocations++;
    live_blocks += !block;
    return made + 1;
}

static void *take(size_t size)
{
    return resize(NULL, size);
}

static void give_back(void *block)
{
    live_blocks -= block != NULL;
    free(block ? header_of(block) : NULL);
}

STEP(note_allocator)
{
    allocations = live_blocks = 0;
}

STEP(allocator_was_not_used)
{
    REQUIRE(!allocations);
}

STEP(allocator_was_used_and_repaid)
{
    REQUIRE(allocations && !live_blocks);
}

STEP(hook_cjson)
{
    cJSON_InitHooks(&(cJSON_Hooks){take, give_back});
}

STEP(use_hooked_cjson)
{
    cJSON *list = cJSON_Parse("[1.5]");
    REQUIRE(header_of(list) && cJSON_GetArrayItem(list, 0)->valuedouble == 1.5);
    cJSON_Delete(list);
}

static void *sqlite_take(int size)
{
    return take((size_t)size);
}

static void *sqlite_resize(void *block, int size)
{
    return resize(block, (size_t)size);
}

static int sqlite_size(void *block)
{
    return (int)header_of(block)->size;
}

static int sqlite_round(int size)
{
    return (size + 7) & ~7;
}

static int sqlite_begin(void *unused)
{
    return unused ? SQLITE_MISUSE : SQLITE_OK;
}

STEP(configure_sqlite)
{
    sqlite3_mem_methods memory = {sqlite_take, give_back,    sqlite_resize,
                                  sqlite_size, sqlite_round, sqlite_begin};
    REQUIRE(sqlite3_config(SQLITE_CONFIG_MALLOC, &memory) == SQLITE_OK);
    REQUIRE(sqlite3_config(SQLITE_CONFIG_MULTITHREAD) == SQLITE_OK);
    REQUIRE(sqlite3_config(SQLITE_CONFIG_URI, 1) == SQLITE_OK);
    REQUIRE(sqlite3_enable_shared_cache(true) == SQLITE_OK);
}

STEP(configure_sqlite_for_one_thread)
{
    REQUIRE(sqlite3_config(SQLITE_CONFIG_SINGLETHREAD) == SQLITE_OK);
}

/* On one connection, which stays open from each time to the next. */
STEP(use_sqlite)
{
    static sqlite3 *db;
    static int rows;
    REQUIRE(db || (sqlite3_open(":memory:", &db) == SQLITE_OK &&
                   sqlite3_exec(db, "CREATE TABLE t(x)", NULL, NULL, NULL) == SQLITE_OK));
    REQUIRE(sqlite3_exec(db, "INSERT INTO t VALUES (1)", NULL, NULL, NULL) == SQLITE_OK);
    REQUIRE(sqlite3_last_insert_rowid(db) == ++rows);
}

static void work(uv_work_t *job)
{
    job->data = job;
}

STEP(use_libuv)
{
    uv_work_t job = {0};
    REQUIRE(uv_queue_work(uv_default_loop(), &job, work, NULL) == 0);
    REQUIRE(uv_run(uv_default_loop(), UV_RUN_DEFAULT) == 0 && job.data);
}

static void *openssl_take(size_t size, const char *file, int line)
{
    (void)file, (void)line;
    return take(size);
}

static void *openssl_resize(void *block, size_t size, const char *file, int line)
{
    (void)file, (void)line;
    return resize(block, size);
}

static void openssl_give_back(void *block, const char *file, int line)
{
    (void)file, (void)line;
    give_back(block);
}

STEP(hook_openssl)
{
    REQUIRE(CRYPTO_set_mem_functions(openssl_take, openssl_resize, openssl_give_back));
}

/* Prints the page at $URL, whose authority is in $CA_FILE. */
STEP(use_curl)
{
    CURL *curl = curl_easy_init();
    curl_easy_setopt(curl, CURLOPT_URL, getenv("URL"));
    curl_easy_setopt(curl, CURLOPT_CAINFO, getenv("CA_FILE"));
    curl_easy_setopt(curl, CURLOPT_PROXY, "");
    REQUIRE(curl_easy_perform(curl) == CURLE_OK);
    curl_easy_cleanup(curl);
}

/* After which this OpenSSL can never be used again. */
STEP(shut_down_curl_and_openssl)
{
    curl_global_cleanup();
    OPENSSL_cleanup();
}
