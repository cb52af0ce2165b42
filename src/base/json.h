/*
 * JSON values. This is the only caller of cJSON, and closes its gaps: it keeps numbers' text, looks
 * keys up by their exact case, and lets through no duplicate key, NUL, bad UTF-8 or deep nesting.
 *
 * Readers take NULL or a value of another type, and return NULL, 0 or false.
 */
#ifndef SP_BASE_JSON_H
#define SP_BASE_JSON_H

#include "base/arena.h"
#include "base/error.h"

#include <seepient/value.h>

typedef struct seepient_value sp_json;

enum { SP_JSON_MAX_DEPTH = 64 };
#define SP_JSON_MAX_SIZE (64 * SP_MIB)

/* A value of two bytes takes a hundred in a tree, so a limit on size brings one on their number. */
enum { SP_JSON_BYTES_A_VALUE = 16 };

#define SP_JSON_EACH(item, container)                                                              \
    for (const sp_json *(item) = sp_json_first(container); (item); (item) = sp_json_next(item))

/* For what people and models write: any fault is INVALID_ARGUMENT, with its line and column. */
sp_error *sp_json_parse(sp_text text, sp_json **json);

/* The same, for what may be larger. */
sp_error *sp_json_parse_up_to(sp_text text, size_t limit, sp_json **json);

/* The same, with the value owned by the arena. */
sp_error *sp_json_parse_in(sp_arena *arena, sp_text text, const sp_json **json);

/* sp_arena_own() for a value. */
sp_json *sp_json_own(sp_arena *arena, sp_json *json);

/* For what a server sends: NULs, lone surrogates and bad UTF-8 become U+FFFD, and the first of two
 * equal keys wins. Numbers are only doubles until sp_json_keep_numbers(). Too deep a nesting is
 * LIMIT_EXCEEDED, so that it can be told from noise. */
sp_error *sp_json_parse_lenient(sp_text text, sp_json **json);

/* Gives each number its text from the document that `json` was parsed from. */
sp_error *sp_json_keep_numbers(sp_json *json, sp_text text);

/* For what the library wrote: lenient, exact in its numbers, and with room to wrap a deepest and
 * largest value. NULL if memory runs out. */
sp_json *sp_json_parse_own(const sp_buf *text);

void sp_json_free(sp_json *json);

seepient_type sp_json_type(const sp_json *json);
const char *sp_json_type_name(seepient_type type);

/* Present and not null. */
static inline bool sp_json_is_set(const sp_json *json)
{
    return sp_json_type(json) > SEEPIENT_TYPE_NULL;
}

/* Takes time in proportion to the object's size. */
const sp_json *sp_json_get(const sp_json *object, const char *key);

/* Follows an RFC 6901 pointer. */
const sp_json *sp_json_pointer(const sp_json *root, const char *pointer);

const sp_json *sp_json_first(const sp_json *container);
const sp_json *sp_json_next(const sp_json *item);
const char *sp_json_key(const sp_json *member);
size_t sp_json_count(const sp_json *container);

const char *sp_json_string(const sp_json *json);
bool sp_json_bool(const sp_json *json);
double sp_json_number(const sp_json *json);

/* The number as it was written, or NULL if that was not kept. */
const char *sp_json_number_text(const sp_json *json);

/* False, and 0, unless it is a whole number that fits. */
bool sp_json_to_integer(const sp_json *json, int64_t *integer);

static inline const char *sp_json_get_string(const sp_json *object, const char *key)
{
    return sp_json_string(sp_json_get(object, key));
}

static inline int64_t sp_json_get_integer(const sp_json *object, const char *key)
{
    int64_t integer;
    sp_json_to_integer(sp_json_get(object, key), &integer);
    return integer;
}

/* An object's members in the order of their keys, for the caller to free. NULL without memory. */
const sp_json **sp_json_sorted_members(const sp_json *object, size_t *count);

/* Each is NULL if memory runs out. */
sp_json *sp_json_new_object(void);
sp_json *sp_json_copy(const sp_json *json);

/* Exchanges the contents of two strings or numbers, each of which stays in its place. */
void sp_json_swap_scalars(sp_json *a, sp_json *b);

/* Adds or replaces a member, and takes `value` even on failure. False if either is NULL. */
bool sp_json_set(sp_json *object, const char *key, sp_json *value);
void sp_json_remove(sp_json *object, const char *key);

#endif
