/* What the harnesses share: saying which trial broke a rule, and counting what a process holds. */
#ifndef TEST_FAULTS_TRIAL_H
#define TEST_FAULTS_TRIAL_H

#include "base/json_write.h"
#include "support/test.h"

#include <seepient/seepient.h>

/* Names the trial that begins, for any failure to print: a broken rule, a crash, a sanitizer's
 * report, or a hang, which is five minutes without another call of this. */
void trial_begin(const char *pattern, ...) SP_PRINTF(1, 2);

/* Ends the process, from any thread, so it works where cmocka's assertions do not. */
_Noreturn void trial_fail(const char *pattern, ...) SP_PRINTF(1, 2);
#define require(rule, ...) ((rule) ? (void)0 : trial_fail(__VA_ARGS__))

/* Makes a call whose last argument is &trial_error, and requires that it succeeds. */
#define require_ok(call) trial_check(call, #call)
extern seepient_error *trial_error;
void trial_check(seepient_status status, const char *call);

/* The command line's argument at `index`, from 1, or else `otherwise`. */
long trial_argument(char **arguments, int index, long otherwise);

/* A well-spread function of its argument. */
uint64_t scramble(uint64_t number);

/* Appends text in which each ' stands for ", as with json(), but keeps no memory. */
void put(sp_buf *out, const char *pattern, ...) SP_PRINTF(2, 3);

size_t count_descriptors(void);
size_t count_threads(void);
size_t heap_in_use(void);

/* A sanitized build is several times slower, so it takes a smaller sample by default. */
#ifdef __SANITIZE_ADDRESS__
#define BY_BUILD(release, sanitized) (sanitized)
#else
#define BY_BUILD(release, sanitized) (release)
#endif

#endif
