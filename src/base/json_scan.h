/* The lexical checks that cJSON leaves out. They are for base/ alone. */
#ifndef SP_BASE_JSON_SCAN_H
#define SP_BASE_JSON_SCAN_H

#include "base/buf.h"

typedef struct {
    const char *problem; /* NULL if there is none */
    size_t position;
} sp_json_fault;

/* A quick proof that the text nests no deeper than `max_depth` and has nothing to repair. */
bool sp_json_is_plain(sp_text text, size_t max_depth);

/* Finds the first fault. With `repaired`, it instead writes the text there with the faults in its
 * strings replaced, and only too deep a nesting is left as one. */
sp_json_fault sp_json_scan(sp_text text, size_t max_depth, sp_buf *repaired);

/* How many values there are, arrays and objects among them. */
size_t sp_json_count_values(sp_text text);

/* Where the key starts that has so many others before it, at any depth. */
size_t sp_json_find_key(sp_text text, size_t others);

/* The first place, up to `last`, where a key must start and none does, or else SIZE_MAX. */
size_t sp_json_find_missing_key(sp_text text, size_t last);

/* cJSON hands numbers to strtod, which also takes "01", "1." and "-.5". */
bool sp_json_is_well_formed(sp_text number);

/* The next number, or string that is no key, at or after `*position`, which is outside any string.
 * Moves past it. Empty if there is none. */
sp_text sp_json_next_scalar(sp_text text, size_t *position);

/* The same for numbers alone. */
sp_text sp_json_next_number(sp_text text, size_t *position);

#endif
