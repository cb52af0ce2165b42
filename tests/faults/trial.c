#include "faults/trial.h"

#include <dirent.h>
#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/common_interface_defs.h>
size_t __sanitizer_get_current_allocated_bytes(void);
#endif

enum { PATIENCE_SECONDS = 300 };

seepient_error *trial_error;
static char trial[256];

static void name_trial(void)
{
    if (write(STDERR_FILENO, trial, strlen(trial)) < 0)
        _exit(EXIT_FAILURE);
}

static void on_fatal_signal(int number)
{
    name_trial();
    signal(number, SIG_DFL);
    raise(number);
}

static void watch_for_death(void)
{
    signal(SIGALRM, on_fatal_signal);
    signal(SIGABRT, on_fatal_signal);
#ifdef __SANITIZE_ADDRESS__
    __sanitizer_set_death_callback(name_trial);
#else
    signal(SIGSEGV, on_fatal_signal);
#endif
}

void trial_begin(const char *pattern, ...)
{
    if (!*trial)
        watch_for_death();
    char name[sizeof trial - 16];
    va_list arguments;
    va_start(arguments, pattern);
    vsnprintf(name, sizeof name, pattern, arguments);
    va_end(arguments);
    snprintf(trial, sizeof trial, "FAILED: %s\n", name);
    alarm(PATIENCE_SECONDS);
}

void trial_fail(const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    fflush(stdout);
    vfprintf(stderr, pattern, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    name_trial();
    _exit(EXIT_FAILURE);
}

void trial_check(seepient_status status, const char *call)
{
    require(status == SEEPIENT_OK, "%s gave %s: %s", call, seepient_status_name(status),
            seepient_error_message(trial_error));
}

long trial_argument(char **arguments, int index, long otherwise)
{
    for (int i = 1; i <= index; i++)
        if (!arguments[i])
            return otherwise;
    char *end;
    long number = strtol(arguments[index], &end, 10);
    require(!*end && number > 0, "%s is no positive number. See docs/faults.md.", arguments[index]);
    return number;
}

/* SplitMix64's output function. */
uint64_t scramble(uint64_t number)
{
    number += 0x9e3779b97f4a7c15;
    number = (number ^ number >> 30) * 0xbf58476d1ce4e5b9;
    number = (number ^ number >> 27) * 0x94d049bb133111eb;
    return number ^ number >> 31;
}

void put(sp_buf *out, const char *pattern, ...)
{
    size_t start = out->length;
    va_list arguments;
    va_start(arguments, pattern);
    sp_buf_vformat(out, pattern, arguments);
    va_end(arguments);
    for (size_t i = start; i < out->length; i++)
        if (out->data[i] == '\'')
            out->data[i] = '"';
}

static size_t count_entries(const char *path)
{
    size_t count = 0;
    DIR *directory = opendir(path);
    require(directory, "cannot list %s", path);
    for (const struct dirent *entry; (entry = readdir(directory));)
        count += entry->d_name[0] != '.';
    closedir(directory);
    return count;
}

size_t count_descriptors(void)
{
    return count_entries("/proc/self/fd") - 1;
}

size_t count_threads(void)
{
    return count_entries("/proc/self/task");
}

size_t heap_in_use(void)
{
#ifdef __SANITIZE_ADDRESS__
    return __sanitizer_get_current_allocated_bytes();
#else
    struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
#endif
}
