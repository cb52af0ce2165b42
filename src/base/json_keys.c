#include "base/json_keys.h"

#include "base/json_scan.h"

/* Objects up to this size are searched for equal keys pair by pair, and larger ones sorted. */
enum { SMALL_OBJECT = 12 };

static int compare_keys(const void *a, const void *b)
{
    return strcmp(sp_json_key(*(const sp_json *const *)a), sp_json_key(*(const sp_json *const *)b));
}

const sp_json **sp_json_sorted_members(const sp_json *object, size_t *count)
{
    const sp_json **members = calloc(sp_json_count(object) + 1, sizeof(const sp_json *));
    *count = 0;
    if (!members)
        return NULL;
    SP_JSON_EACH (member, object)
        members[(*count)++] = member;
    qsort(members, *count, sizeof(const sp_json *), compare_keys);
    return members;
}

static sp_error *find_in_object(const sp_json *object, const sp_json **duplicate)
{
    size_t count = sp_json_count(object);
    if (count <= SMALL_OBJECT) {
        SP_JSON_EACH (member, object)
            if (!*duplicate && sp_json_get(object, sp_json_key(member)) != member)
                *duplicate = member;
        return NULL;
    }
    const sp_json **members = sp_json_sorted_members(object, &count);
    sp_error *error = sp_error_if_failed(!members);
    for (size_t i = 1; members && i < count && !*duplicate; i++)
        if (compare_keys(&members[i - 1], &members[i]) == 0)
            *duplicate = members[i];
    free(members);
    return error;
}

sp_error *sp_json_find_duplicate(const sp_json *json, const sp_json **duplicate)
{
    sp_error *error =
        sp_json_type(json) == SEEPIENT_TYPE_OBJECT ? find_in_object(json, duplicate) : NULL;
    for (const sp_json *item = sp_json_first(json); item && !error && !*duplicate;
         item = sp_json_next(item))
        error = sp_json_find_duplicate(item, duplicate);
    return error;
}

/* Counts the keys that are written before the member's. False if it is not within `json`. */
static bool count_keys_before(const sp_json *json, const sp_json *member, size_t *count)
{
    SP_JSON_EACH (item, json) {
        if (item == member)
            return true;
        *count += sp_json_key(item) != NULL;
        if (count_keys_before(item, member, count))
            return true;
    }
    return false;
}

size_t sp_json_locate_key(const sp_json *root, const sp_json *member, sp_text text)
{
    size_t others = 0;
    count_keys_before(root, member, &others);
    return sp_json_find_key(text, others);
}
