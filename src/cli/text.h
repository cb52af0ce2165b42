/* Strings, errors and values, as the commands use them. */
#ifndef CLI_TEXT_H
#define CLI_TEXT_H

#include <seepient/seepient.h>

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

/* NOLINTBEGIN(bugprone-macro-parentheses): `item` is a name that is being declared. */
#define FOR_EACH(item, container)                                                                  \
    for (const seepient_value *item = seepient_value_first(container); item;                       \
         item = seepient_value_next(item))
/* NOLINTEND(bugprone-macro-parentheses) */

/* Exits if an allocation has failed. */
void *must(void *allocated) __attribute__((returns_nonnull));

/* False if either is NULL. */
bool same(const char *a, const char *b);

/* These three give strings to free(). The last makes a JSON string, or null of NULL. */
char *text_format(const char *pattern, ...) __attribute__((format(printf, 1, 2)));
char *text_format_list(const char *pattern, va_list arguments);
char *text_quote(const char *text);

/* As one word of a shell command, to free(). */
char *text_shell_word(const char *text);

/* Drops the white space at both ends, in place. */
void text_trim(char *text);

seepient_error *error_format(seepient_status status, const char *pattern, ...)
    __attribute__((format(printf, 2, 3), returns_nonnull));

/* Takes an error, and gives one whose message starts with the subject. */
seepient_error *error_about(const char *subject, seepient_error *cause);

/* Takes both, either of which may be NULL. */
seepient_error *first_error(seepient_error *first, seepient_error *second);

/* Milliseconds since 1970 in UTC, such as 2031-05-09T14:30Z. */
typedef struct {
    char text[32];
} cli_minute;
cli_minute minute_of(long long milliseconds);

/* An object's member, with NULL or 0 if it is missing or of another type. */
const char *string_at(const seepient_value *object, const char *key);
long long integer_at(const seepient_value *object, const char *key);

#endif
