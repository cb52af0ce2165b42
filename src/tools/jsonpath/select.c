/* Runs a query depth first, so that no list of values is kept between its segments. Functions
 * return false to stop the walk. */
#include "tools/jsonpath/query.h"
#include "tools/schema/value.h"

enum { BYTES_A_STEP = 32 };

typedef struct {
    const sp_json *root;
    int64_t steps;
    bool no_memory;
} search;

typedef struct {
    search *search;
    bool (*visit)(void *context, const sp_json *value);
    void *context;
} walk;

static bool follow(const walk *self, const sp_segment *segment, const sp_json *value);

static bool spend(search *self, size_t steps)
{
    self->steps -= (int64_t)steps;
    return self->steps >= 0 && !self->no_memory;
}

static bool keep_first(void *found, const sp_json *value)
{
    *(const sp_json **)found = value;
    return false;
}

/* The literal, or the first value that the query selects, or NULL. */
static const sp_json *value_of(search *self, sp_operand operand, const sp_json *current)
{
    const sp_json *found = operand.literal;
    if (operand.query)
        follow(&(walk){self, keep_first, &found}, operand.query->segments,
               operand.query->is_relative ? current : self->root);
    return found;
}

static size_t steps_to_compare(const sp_json *value)
{
    const char *text = sp_json_string(value) ? sp_json_string(value) : sp_json_number_text(value);
    size_t bytes = sp_text_of(text).length + sp_text_of(sp_json_key(value)).length;
    size_t steps = 1 + bytes / BYTES_A_STEP;
    SP_JSON_EACH (item, value)
        steps += steps_to_compare(item);
    return steps;
}

static unsigned compare(search *self, const sp_json *a, const sp_json *b)
{
    seepient_type type = sp_json_type(a);
    if (type != sp_json_type(b) || !spend(self, steps_to_compare(a) + steps_to_compare(b)))
        return SP_UNORDERED;
    int order = sp_value_compare(a, b, &self->no_memory);
    if (!order)
        return SP_SAME;
    if (type != SEEPIENT_TYPE_NUMBER && type != SEEPIENT_TYPE_STRING)
        return SP_UNORDERED;
    return order < 0 ? SP_LESS : SP_GREATER;
}

static bool holds(search *self, const sp_condition *condition, const sp_json *current)
{
    bool result = condition->kind == SP_CONDITION_ALL;
    if (condition->first) {
        bool until = !result;
        for (const sp_condition *term = condition->first; term && result != until && spend(self, 1);
             term = term->next)
            result = holds(self, term, current);
    } else {
        const sp_json *left = value_of(self, condition->left, current);
        result = condition->kind == SP_CONDITION_EXISTS
                     ? left != NULL
                     : condition->passes &
                           compare(self, left, value_of(self, condition->right, current));
    }
    return result != condition->negated;
}

static int64_t place_in(int64_t index, int64_t count, int64_t least, int64_t most)
{
    return SP_MAX(least, SP_MIN(index < 0 ? index + count : index, most));
}

static bool select_slice(const walk *self, const sp_jsonpath_selector *slice,
                         const sp_segment *rest, const sp_json *array)
{
    size_t length = sp_json_count(array);
    const sp_json **items = calloc(length + 1, sizeof(const sp_json *));
    int64_t count = 0;
    self->search->no_memory |= !items;
    if (!items)
        return false;
    SP_JSON_EACH (item, array)
        items[count++] = item;

    bool rises = slice->step > 0;
    int64_t least = rises ? 0 : -1;
    int64_t most = count + least;
    int64_t at = slice->has_start ? place_in(slice->start, count, least, most)
                 : rises          ? least
                                  : most;
    int64_t end = slice->has_end ? place_in(slice->end, count, least, most) : rises ? most : least;
    bool goes_on = spend(self->search, length);
    for (; goes_on && slice->step && (rises ? at < end : at > end); at += slice->step)
        goes_on = follow(self, rest, items[at]);
    free(items);
    return goes_on;
}

static bool select_children(const walk *self, const sp_jsonpath_selector *selector,
                            const sp_segment *rest, const sp_json *parent)
{
    bool is_array = sp_json_type(parent) == SEEPIENT_TYPE_ARRAY;
    bool by_name = selector->kind == SP_SELECT_NAME;
    bool by_index = selector->kind == SP_SELECT_INDEX;
    if (selector->kind == SP_SELECT_SLICE)
        return !is_array || select_slice(self, selector, rest, parent);
    if (is_array ? by_name : by_index)
        return true;

    int64_t skip = selector->start;
    if (skip < 0) {
        size_t count = sp_json_count(parent);
        spend(self->search, count);
        skip += (int64_t)count;
    }
    SP_JSON_EACH (child, parent) {
        if (!spend(self->search, 1))
            return false;
        if (by_name || by_index) {
            if (by_name ? sp_equal(sp_json_key(child), selector->name) : skip-- == 0)
                return follow(self, rest, child);
        } else if (!selector->filter || holds(self->search, selector->filter, child)) {
            if (!follow(self, rest, child))
                return false;
        }
    }
    return true;
}

static bool follow(const walk *self, const sp_segment *segment, const sp_json *value)
{
    if (!spend(self->search, 1))
        return false;
    if (!segment)
        return self->visit(self->context, value);
    if (!sp_json_first(value))
        return true;
    for (const sp_jsonpath_selector *selector = segment->selectors; selector;
         selector = selector->next)
        if (!spend(self->search, 1) || !select_children(self, selector, segment->next, value))
            return false;
    if (segment->descends)
        SP_JSON_EACH (child, value)
            if (!follow(self, segment, child))
                return false;
    return true;
}

sp_error *sp_jsonpath_select(const sp_jsonpath *path, const sp_json *root, int64_t *steps,
                             bool (*visit)(void *context, const sp_json *value), void *context)
{
    search self = {root, *steps};
    follow(&(walk){&self, visit, context}, path->segments, root);
    *steps = self.steps;
    if (self.steps < 0)
        return sp_error_new(SEEPIENT_LIMIT_EXCEEDED,
                            "the JSONPath takes too many steps on this document");
    return sp_error_if_failed(self.no_memory);
}
