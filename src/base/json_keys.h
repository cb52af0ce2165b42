/* Finding a key that appears twice in one object. For base/ alone. */
#ifndef SP_BASE_JSON_KEYS_H
#define SP_BASE_JSON_KEYS_H

#include "base/json.h"

/* Sets `*duplicate`, which starts as NULL, to such a member at any depth, if there is one. */
sp_error *sp_json_find_duplicate(const sp_json *json, const sp_json **duplicate);

/* Where a member's key stands in the text that `root` was parsed from. */
size_t sp_json_locate_key(const sp_json *root, const sp_json *member, sp_text text);

#endif
