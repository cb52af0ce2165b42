/*
 * Read-only JSON values: tool arguments, event data and reports.
 *
 * Every reader takes NULL or a value of another type and then returns NULL, 0 or false, so that
 * look-ups can be chained without checks in between.
 */
#ifndef SEEPIENT_VALUE_H
#define SEEPIENT_VALUE_H

#include <seepient/error.h>

typedef int32_t seepient_type;
enum {
    SEEPIENT_TYPE_ABSENT = 0,
    SEEPIENT_TYPE_NULL = 1,
    SEEPIENT_TYPE_BOOL = 2,
    SEEPIENT_TYPE_NUMBER = 3,
    SEEPIENT_TYPE_STRING = 4,
    SEEPIENT_TYPE_ARRAY = 5,
    SEEPIENT_TYPE_OBJECT = 6,
};

/* Parses one JSON document. A syntax error gives its line and column. */
SEEPIENT_API seepient_status seepient_value_parse(const char *json, size_t length,
                                                  seepient_value **value, seepient_error **error);

/* Frees a value that you own, never one borrowed from another value or an event. */
SEEPIENT_API void seepient_value_free(seepient_value *value);

/* SEEPIENT_TYPE_ABSENT for NULL. */
SEEPIENT_API seepient_type seepient_value_type(const seepient_value *value);

/* An object's member. */
SEEPIENT_API const seepient_value *seepient_value_get(const seepient_value *object,
                                                      const char *key);

/* Walks the items of an array or the members of an object. Only members have a key. */
SEEPIENT_API const seepient_value *seepient_value_first(const seepient_value *container);
SEEPIENT_API const seepient_value *seepient_value_next(const seepient_value *item);
SEEPIENT_API const char *seepient_value_key(const seepient_value *member);

/* The value, if it is of that type. */
SEEPIENT_API const char *seepient_value_string(const seepient_value *value);
SEEPIENT_API bool seepient_value_bool(const seepient_value *value);
SEEPIENT_API double seepient_value_number(const seepient_value *value);

/* The value as an integer. Exact for every 64-bit integer. 0 for a number that has a fraction or
 * does not fit. */
SEEPIENT_API int64_t seepient_value_integer(const seepient_value *value);

/* The value as JSON, with numbers as they were written. Free it with seepient_string_free(). */
SEEPIENT_API char *seepient_value_to_json(const seepient_value *value);

/* `length` bytes of text as a JSON string, in quotes. Free it with seepient_string_free(). */
SEEPIENT_API char *seepient_string_to_json(const char *text, size_t length);

/* The text with control characters, bidirectional overrides and invalid UTF-8 written out as
 * escapes, so that it cannot steer a terminal. Tabs and line feeds stay. Free it with
 * seepient_string_free(). */
SEEPIENT_API char *seepient_string_to_display(const char *text, size_t length);

/* Frees a string that this library returned as `char *`. */
SEEPIENT_API void seepient_string_free(char *string);

#endif
