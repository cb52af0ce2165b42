/* Comparing JSON values. Numbers are compared by their digits, so nothing is rounded. */
#ifndef SP_TOOLS_SCHEMA_VALUE_H
#define SP_TOOLS_SCHEMA_VALUE_H

#include "base/json.h"

enum { SP_DIVISOR_MAX_DIGITS = 18 };

int sp_number_compare(const sp_json *a, const sp_json *b);
bool sp_number_is_whole(const sp_json *number);

/* Whether it is a number above zero with few enough digits to be a divisor. */
bool sp_number_can_divide(const sp_json *divisor);
bool sp_number_is_multiple(const sp_json *number, const sp_json *divisor);

/* A total order in which just the values that JSON Schema calls equal are. The smaller value sets
 * the cost. It sets `*failed` if memory runs out, which only objects need. */
int sp_value_compare(const sp_json *a, const sp_json *b, bool *failed);

/* These two use that order. */
void sp_values_sort(const sp_json **values, size_t count, bool *failed);
bool sp_values_contain(const sp_json *const *sorted, size_t count, const sp_json *wanted,
                       bool *failed);

/* One that an array of `count` items has more than once, or NULL. */
const sp_json *sp_values_find_repeat(const sp_json *array, size_t count, bool *failed);

#endif
