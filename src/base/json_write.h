/*
 * Writes JSON straight into a buffer. `key` is NULL for an item of an array or a whole document.
 * The last byte of the buffer says whether a comma is due, so a document can be left open and
 * appended to later. Invalid UTF-8 is written as U+FFFD.
 */
#ifndef SP_BASE_JSON_WRITE_H
#define SP_BASE_JSON_WRITE_H

#include "base/json.h"

void sp_put_object(sp_buf *out, const char *key);
void sp_end_object(sp_buf *out);
void sp_put_array(sp_buf *out, const char *key);
void sp_end_array(sp_buf *out);

void sp_put_null(sp_buf *out, const char *key);
void sp_put_bool(sp_buf *out, const char *key, bool value);
void sp_put_integer(sp_buf *out, const char *key, int64_t value);

/* null unless it is finite. */
void sp_put_number(sp_buf *out, const char *key, double value);

/* Keeps the digits of a number that may be spelt as JSON does not allow, such as +01 or .5. Writes
 * nothing, and is false, if the text is no decimal number. */
bool sp_put_decimal(sp_buf *out, const char *key, const char *text);

/* NULL is null. */
void sp_put_string(sp_buf *out, const char *key, const char *string);
void sp_put_text(sp_buf *out, const char *key, sp_text text);
void sp_put_strings(sp_buf *out, const char *key, sp_strings strings);

/* Text that is JSON already. */
void sp_put_raw(sp_buf *out, const char *key, sp_text json);

/* NULL is null. Numbers are written as they were read. */
void sp_put_json(sp_buf *out, const char *key, const sp_json *json);

/* The same with the keys sorted, so that equal values give equal digests. */
void sp_put_canonical(sp_buf *out, const char *key, const sp_json *json);

/* The inside of a string, for building one from several pieces between quotes of your own. */
void sp_put_escaped(sp_buf *out, sp_text text);

#endif
