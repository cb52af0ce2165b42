#include "text.h"

#include <ctype.h>
#include <stdio.h>
#include <time.h>

void *must(void *allocated)
{
    if (allocated)
        return allocated;
    fputs("seepient: out of memory.\n", stderr);
    exit(EXIT_FAILURE);
}

bool same(const char *a, const char *b)
{
    return a && b && strcmp(a, b) == 0;
}

char *text_format_list(const char *pattern, va_list arguments)
{
    char *text;
    return must(vasprintf(&text, pattern, arguments) < 0 ? NULL : text);
}

char *text_format(const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    char *text = text_format_list(pattern, arguments);
    va_end(arguments);
    return text;
}

char *text_quote(const char *text)
{
    if (!text)
        return must(strdup("null"));
    char *json = must(seepient_string_to_json(text, strlen(text)));
    char *copy = must(strdup(json));
    seepient_string_free(json);
    return copy;
}

char *text_shell_word(const char *text)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-/:@";
    if (!text[strspn(text, plain)])
        return text_format("%s", text);
    char *word = must(malloc(4 * strlen(text) + 3)), *end = stpcpy(word, "'");
    for (; *text; text++)
        end = stpcpy(end, *text == '\'' ? "'\\''" : (char[]){*text, 0});
    stpcpy(end, "'");
    return word;
}

void text_trim(char *text)
{
    const char *start = text, *end = text + strlen(text);
    while (start < end && isspace((unsigned char)*start))
        start++;
    while (start < end && isspace((unsigned char)end[-1]))
        end--;
    memmove(text, start, (size_t)(end - start));
    text[end - start] = '\0';
}

seepient_error *error_format(seepient_status status, const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    char *message = text_format_list(pattern, arguments);
    va_end(arguments);
    seepient_error *error = seepient_error_new(status, message);
    free(message);
    return error;
}

seepient_error *error_about(const char *subject, seepient_error *cause)
{
    seepient_error *error = error_format(seepient_error_status(cause), "%s: %s", subject,
                                         seepient_error_message(cause));
    seepient_error_free(cause);
    return error;
}

seepient_error *first_error(seepient_error *first, seepient_error *second)
{
    if (!first)
        return second;
    seepient_error_free(second);
    return first;
}

const char *string_at(const seepient_value *object, const char *key)
{
    return seepient_value_string(seepient_value_get(object, key));
}

long long integer_at(const seepient_value *object, const char *key)
{
    return seepient_value_integer(seepient_value_get(object, key));
}

cli_minute minute_of(long long milliseconds)
{
    time_t seconds = (time_t)(milliseconds / 1000);
    struct tm parts;
    cli_minute minute = {""};
    if (gmtime_r(&seconds, &parts))
        strftime(minute.text, sizeof minute.text, "%Y-%m-%dT%H:%MZ", &parts);
    return minute;
}
