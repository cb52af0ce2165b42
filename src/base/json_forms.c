#include "base/json_forms.h"

#include "base/json_scan.h"

/* A larger document gains little, and would stay in memory. */
enum { KEPT_FORMS = 24, LARGEST_TEXT = 2048, MOST_VALUES = 40 };

typedef struct {
    size_t place; /* in the frame */
    sp_json *node;
    sp_text bare; /* the node's string, if it needs no escape; `data` is NULL otherwise */
} slot;

typedef struct {
    sp_json *tree;
    sp_buf frame; /* the text without its strings and numbers */
    size_t count;
    slot values[MOST_VALUES];
} form;

struct sp_json_forms {
    form kept[KEPT_FORMS];
    size_t made, latest;
    const sp_json *lent;
};

sp_json_forms *sp_json_forms_new(void)
{
    return calloc(1, sizeof(sp_json_forms));
}

static void forget(form *known)
{
    sp_buf_free(&known->frame);
    sp_json_free(known->tree);
}

void sp_json_forms_free(sp_json_forms *forms)
{
    for (size_t i = 0; forms && i < KEPT_FORMS; i++)
        forget(&forms->kept[i]);
    free(forms);
}

static bool has_at(sp_text text, size_t at, const char *bytes, size_t length)
{
    return length <= text.length - at && memcmp(text.data + at, bytes, length) == 0;
}

/* Moves past the value at `at`, and gives it: empty if the slot has it already, and with no `data`
 * if there is none. */
static sp_text read_change(const slot *known, sp_text text, size_t *at)
{
    const char *start = text.data + *at;
    sp_text bare = known->bare;
    if (bare.data && bare.length + 2 <= text.length - *at && start[0] == '"' &&
        start[bare.length + 1] == '"' && memcmp(start + 1, bare.data, bare.length) == 0) {
        *at += bare.length + 2;
        return sp_text_of("");
    }
    sp_text value = sp_json_next_scalar(text, at);
    if (value.data != start)
        return (sp_text){0};
    const char *number = sp_json_number_text(known->node);
    return number && sp_text_equal(sp_text_of(number), value) ? sp_text_of("") : value;
}

/* Whether the text is the form's frame with a value in each place. */
static bool fits(const form *known, sp_text text, sp_text *changes)
{
    const char *frame = sp_buf_string(&known->frame);
    size_t at = 0, place = 0;
    for (size_t i = 0; i < known->count; place = known->values[i++].place) {
        size_t between = known->values[i].place - place;
        if (!has_at(text, at, frame + place, between))
            return false;
        at += between;
        if (!(changes[i] = read_change(&known->values[i], text, &at)).data)
            return false;
    }
    size_t rest = known->frame.length - place;
    return text.length - at == rest && has_at(text, at, frame + place, rest);
}

static sp_text bare_string(const sp_json *node, sp_text written)
{
    const char *string = sp_json_string(node);
    return string && !memchr(written.data, '\\', written.length) ? sp_text_of(string)
                                                                 : (sp_text){0};
}

static sp_error *parse_with_numbers(sp_text text, sp_json **json)
{
    sp_error *error = sp_json_parse_lenient(text, json);
    return error || sp_json_string(*json) ? error : sp_json_keep_numbers(*json, text);
}

static bool refill(form *known, const sp_text *changes)
{
    sp_error *error = NULL;
    for (size_t i = 0; i < known->count && !error; i++) {
        if (!changes[i].length)
            continue;
        slot *value = &known->values[i];
        sp_json *fresh;
        if (!(error = parse_with_numbers(changes[i], &fresh))) {
            sp_json_swap_scalars(value->node, fresh);
            value->bare = bare_string(value->node, changes[i]);
        }
        sp_json_free(fresh);
    }
    sp_error_free(error);
    return !error;
}

/* Copies the frame up to each value in turn. False if there are too many. */
static bool learn(form *known, const sp_json *json, sp_text text, size_t *at)
{
    seepient_type type = sp_json_type(json);
    if (type == SEEPIENT_TYPE_STRING || type == SEEPIENT_TYPE_NUMBER) {
        if (known->count == MOST_VALUES)
            return false;
        const char *from = text.data + *at;
        sp_text value = sp_json_next_scalar(text, at);
        sp_buf_append(&known->frame, from, (size_t)(value.data - from));
        known->values[known->count++] =
            (slot){known->frame.length, (sp_json *)json, bare_string(json, value)};
    }
    SP_JSON_EACH (item, json)
        if (!learn(known, item, text, at))
            return false;
    return true;
}

static void keep(sp_json_forms *forms, sp_json *tree, sp_text text)
{
    form fresh = {.tree = tree};
    size_t at = 0;
    bool is_whole = learn(&fresh, tree, text, &at);
    sp_buf_append(&fresh.frame, text.data + at, text.length - at);
    if (!is_whole || fresh.frame.failed) {
        sp_buf_free(&fresh.frame);
        return;
    }
    forms->latest = forms->made++ % KEPT_FORMS;
    forget(&forms->kept[forms->latest]);
    forms->kept[forms->latest] = fresh;
    forms->lent = tree;
}

/* Forms tend to come again in the order that they first did. */
static form *find(sp_json_forms *forms, sp_text text, sp_text *changes)
{
    size_t count = SP_MIN(forms->made, KEPT_FORMS);
    for (size_t tried = 0; tried < count; tried++) {
        if (fits(&forms->kept[forms->latest], text, changes))
            return &forms->kept[forms->latest];
        forms->latest = (forms->latest + 1) % count;
    }
    return NULL;
}

sp_error *sp_json_forms_parse(sp_json_forms *forms, sp_text text, sp_json **json)
{
    forms->lent = NULL;
    if (text.length > LARGEST_TEXT)
        return sp_json_parse_lenient(text, json);

    sp_text changes[MOST_VALUES];
    form *known = find(forms, text, changes);
    if (known && refill(known, changes)) {
        forms->lent = *json = known->tree;
        return NULL;
    }
    sp_error *error = parse_with_numbers(text, json);
    if (error) {
        sp_json_free(*json);
        *json = NULL;
    } else {
        keep(forms, *json, text);
    }
    return error;
}

void sp_json_forms_give_back(sp_json_forms *forms, sp_json *json)
{
    if (json != forms->lent)
        sp_json_free(json);
}
