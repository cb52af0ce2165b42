/* Makes one allocation fail, on whichever thread. For one file of a program to include. */
#ifndef TEST_SUPPORT_FAILING_MEMORY_H
#define TEST_SUPPORT_FAILING_MEMORY_H

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

static atomic_size_t allocations, failing;
static atomic_bool keeps_failing; /* all after that one fail too */

/* Volatile, since the compiler takes it that malloc() reads no variable of ours. */
static _Thread_local volatile bool is_spared;

/* AddressSanitizer calls this as a thread starts, and aborts if that fails. */
__attribute__((no_sanitize("address", "thread", "undefined"))) int
pthread_getattr_np(pthread_t thread, pthread_attr_t *attributes)
{
    int (*real)(pthread_t, pthread_attr_t *);
    is_spared = true;
    *(void **)&real = dlsym(RTLD_NEXT, "pthread_getattr_np");
    int failure = real(thread, attributes);
    is_spared = false;
    return failure;
}

static bool fails(void)
{
    size_t number = is_spared ? 0 : ++allocations;
    if (!number || (keeps_failing ? number < failing : number != failing))
        return false;
    errno = ENOMEM;
    return true;
}

/* Stands in front of the sanitizer's allocator if there is one, or else of the C library's. */
#define INTERPOSE(name, parameters, arguments)                                                     \
    void *sanitized_##name parameters __asm__("__interceptor_" #name) __attribute__((weak));       \
    void *plain_##name parameters __asm__("__libc_" #name);                                        \
    __attribute__((no_sanitize("address", "thread", "undefined"))) void *name parameters           \
    {                                                                                              \
        if (watching && fails())                                                                   \
            return NULL;                                                                           \
        return sanitized_##name ? sanitized_##name arguments : plain_##name arguments;             \
    }

static atomic_bool watching;

/* NOLINTBEGIN(bugprone-macro-parentheses) */
INTERPOSE(malloc, (size_t size), (size))
INTERPOSE(calloc, (size_t count, size_t size), (count, size))
INTERPOSE(realloc, (void *old, size_t size), (old, size))
/* NOLINTEND(bugprone-macro-parentheses) */

/* Allocators that are never made to fail, for a dependency that would not survive it: libcurl 7.88
 * can crash, and libuv aborts. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define SPARE(type, name, parameters, arguments)                                                   \
    static inline type *spared_##name parameters                                                   \
    {                                                                                              \
        is_spared = true;                                                                          \
        type *volatile memory = name arguments;                                                    \
        is_spared = false;                                                                         \
        return memory;                                                                             \
    }
SPARE(void, malloc, (size_t size), (size))
SPARE(void, calloc, (size_t count, size_t size), (count, size))
SPARE(void, realloc, (void *old, size_t size), (old, size))
SPARE(char, strdup, (const char *text), (text))
/* NOLINTEND(bugprone-macro-parentheses) */

static void watch(size_t fail_at)
{
    allocations = 0;
    failing = fail_at;
    watching = true;
}

#endif
