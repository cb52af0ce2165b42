#include "base/json.h"

#include "base/c_locale.h"
#include "base/json_keys.h"
#include "base/json_scan.h"
#include "base/json_write.h"
#include "base/utf8.h"

#include <cjson/cJSON.h>
#include <errno.h>
#include <stdio.h>

/* How many levels an event or a result may wrap around a value. */
enum { WRAPPING_DEPTH = 8 };

static cJSON *node(const sp_json *json)
{
    return (cJSON *)json;
}

static sp_json *value(const cJSON *item)
{
    return (sp_json *)item;
}

static sp_error *fault_at(seepient_status status, sp_text text, sp_json_fault fault)
{
    size_t line = 1;
    size_t column = 1;
    for (size_t i = 0; i < fault.position && i < text.length; i++) {
        if (text.data[i] == '\n') {
            line++;
            column = 1;
        } else if (((uint8_t)text.data[i] & 0xc0) != 0x80) {
            column++;
        }
    }
    return sp_error_new(status, "invalid JSON at line %zu, column %zu: %s", line, column,
                        fault.problem);
}

static sp_error *check_size(sp_text text, size_t limit)
{
    if (text.length > limit)
        return sp_error_new(SEEPIENT_LIMIT_EXCEEDED, "the JSON is larger than %zu MiB; send less",
                            limit / SP_MIB);
    size_t most_values = limit / SP_JSON_BYTES_A_VALUE;
    if (text.length / 2 >= most_values && sp_json_count_values(text) > most_values)
        return sp_error_new(SEEPIENT_LIMIT_EXCEEDED,
                            "the JSON has more than %zu values; send fewer", most_values);
    return NULL;
}

static sp_error *parse_scanned(sp_text text, sp_json **json)
{
    const char *end = text.data;
    locale_t locale = sp_locale_enter();
    errno = 0;
    cJSON *root = cJSON_ParseWithLengthOpts(text.data, text.length, &end, false);
    bool no_memory = !root && errno == ENOMEM;
    sp_locale_leave(locale);
    if (no_memory)
        return sp_error_no_memory();

    size_t at = (size_t)(end - text.data);
    while (root && at < text.length && (uint8_t)text.data[at] <= ' ')
        at++;
    if (root && at == text.length) {
        *json = value(root);
        return NULL;
    }
    /* Where a key is missing, cJSON points a byte too far. */
    size_t missing_key = sp_json_find_missing_key(text, at);
    at = root ? at : SP_MIN(at, missing_key);
    const char *problem = root ? "text follows the value; remove it"
                               : "check the quotes, commas and brackets up to here. JSON allows "
                                 "no comment, and no comma after a last item";
    cJSON_Delete(root);
    return fault_at(SEEPIENT_INVALID_ARGUMENT, text,
                    (sp_json_fault){text.length ? problem : "the text is empty", at});
}

static sp_error *parse_repaired(sp_text text, size_t max_depth, sp_json **json)
{
    if (sp_json_is_plain(text, max_depth))
        return parse_scanned(text, json);

    sp_buf repaired = {0};
    sp_json_fault fault = sp_json_scan(text, max_depth, &repaired);
    sp_error *error = fault.problem ? fault_at(SEEPIENT_LIMIT_EXCEEDED, text, fault)
                                    : sp_error_if_failed(repaired.failed);
    if (!error)
        error = parse_scanned(sp_buf_text(&repaired), json);
    sp_buf_free(&repaired);
    return error;
}

/* cJSON frees and copies a node's string whatever its type, so a number can keep its text there. */
static bool keep_text(cJSON *item, sp_text number)
{
    cJSON_free(item->valuestring);
    if (!(item->valuestring = cJSON_malloc(number.length + 1)))
        return false;
    memcpy(item->valuestring, number.data, number.length);
    item->valuestring[number.length] = '\0';
    return true;
}

/* The text is written out as it is kept, so a server's slip must not stay in it. */
static bool keep_number(cJSON *item, sp_text number)
{
    if (!keep_text(item, number))
        return false;
    if (sp_json_is_well_formed(number))
        return true;
    sp_buf mended = {0};
    sp_put_decimal(&mended, NULL, item->valuestring);
    bool is_kept = !mended.failed && keep_text(item, sp_buf_text(&mended));
    sp_buf_free(&mended);
    return is_kept;
}

static bool keep_numbers(cJSON *item, sp_text text, size_t *position)
{
    if (cJSON_IsNumber(item) && !keep_number(item, sp_json_next_number(text, position)))
        return false;
    for (cJSON *child = item->child; child; child = child->next)
        if (!keep_numbers(child, text, position))
            return false;
    return true;
}

sp_error *sp_json_keep_numbers(sp_json *json, sp_text text)
{
    size_t position = 0;
    return sp_error_if_failed(!keep_numbers(node(json), text, &position));
}

static sp_error *check_keys(const sp_json *root, sp_text text)
{
    const sp_json *duplicate = NULL;
    sp_error *error = sp_json_find_duplicate(root, &duplicate);
    if (!duplicate)
        return error;
    char problem[160];
    snprintf(problem, sizeof problem, "the key \"%.100s\" appears twice; keep one",
             sp_json_key(duplicate));
    return fault_at(SEEPIENT_INVALID_ARGUMENT, text,
                    (sp_json_fault){problem, sp_json_locate_key(root, duplicate, text)});
}

sp_error *sp_json_parse(sp_text text, sp_json **json)
{
    return sp_json_parse_up_to(text, SP_JSON_MAX_SIZE, json);
}

sp_error *sp_json_parse_up_to(sp_text text, size_t limit, sp_json **json)
{
    *json = NULL;
    sp_error *error = check_size(text, limit);
    if (error)
        return error;
    if (sp_text_starts_with(text, SP_UTF8_BOM))
        text = (sp_text){text.data + strlen(SP_UTF8_BOM), text.length - strlen(SP_UTF8_BOM)};
    sp_json_fault fault = sp_json_scan(text, SP_JSON_MAX_DEPTH, NULL);
    if (fault.problem)
        return fault_at(SEEPIENT_INVALID_ARGUMENT, text, fault);

    error = parse_scanned(text, json);
    if (!error)
        error = check_keys(*json, text);
    if (!error)
        error = sp_json_keep_numbers(*json, text);
    if (error) {
        sp_json_free(*json);
        *json = NULL;
    }
    return error;
}

static void release_json(void *json)
{
    sp_json_free(json);
}

sp_json *sp_json_own(sp_arena *arena, sp_json *json)
{
    return sp_arena_own(arena, json, release_json);
}

sp_error *sp_json_parse_in(sp_arena *arena, sp_text text, const sp_json **json)
{
    sp_json *parsed;
    sp_error *error = sp_json_parse(text, &parsed);
    *json = error ? NULL : sp_json_own(arena, parsed);
    return error ? error : sp_error_if_failed(!*json);
}

sp_error *sp_json_parse_lenient(sp_text text, sp_json **json)
{
    *json = NULL;
    sp_error *error = check_size(text, SP_JSON_MAX_SIZE);
    return error ? error : parse_repaired(text, SP_JSON_MAX_DEPTH, json);
}

sp_json *sp_json_parse_own(const sp_buf *text)
{
    sp_json *json = NULL;
    if (text->failed)
        return NULL;
    sp_error *error = parse_repaired(sp_buf_text(text), SP_JSON_MAX_DEPTH + WRAPPING_DEPTH, &json);
    if (json)
        error = sp_json_keep_numbers(json, sp_buf_text(text));
    if (error) {
        sp_json_free(json);
        json = NULL;
    }
    sp_error_free(error);
    return json;
}

void sp_json_free(sp_json *json)
{
    cJSON_Delete(node(json));
}

seepient_type sp_json_type(const sp_json *json)
{
    switch (json ? node(json)->type & 0xff : cJSON_Invalid) {
    case cJSON_NULL:
        return SEEPIENT_TYPE_NULL;
    case cJSON_False:
    case cJSON_True:
        return SEEPIENT_TYPE_BOOL;
    case cJSON_Number:
        return SEEPIENT_TYPE_NUMBER;
    case cJSON_String:
        return SEEPIENT_TYPE_STRING;
    case cJSON_Array:
        return SEEPIENT_TYPE_ARRAY;
    case cJSON_Object:
        return SEEPIENT_TYPE_OBJECT;
    default:
        return SEEPIENT_TYPE_ABSENT;
    }
}

const char *sp_json_type_name(seepient_type type)
{
    static const char *const names[] = {"nothing",  "null",     "a boolean", "a number",
                                        "a string", "an array", "an object"};
    return names[type];
}

const sp_json *sp_json_get(const sp_json *object, const char *key)
{
    if (sp_json_type(object) != SEEPIENT_TYPE_OBJECT || !key)
        return NULL;
    for (const cJSON *member = node(object)->child; member; member = member->next)
        if (member->string[0] == key[0] && strcmp(member->string, key) == 0)
            return value(member);
    return NULL;
}

static bool token_names(sp_text token, const char *key)
{
    for (size_t i = 0; i < token.length; i++, key++) {
        char wanted = token.data[i];
        if (wanted == '~') {
            if (++i == token.length || (token.data[i] != '0' && token.data[i] != '1'))
                return false;
            wanted = token.data[i] == '0' ? '~' : '/';
        }
        if (*key != wanted)
            return false;
    }
    return !*key;
}

static const sp_json *follow_token(const sp_json *container, sp_text token)
{
    bool is_index = token.length && strspn(token.data, "0123456789") == token.length &&
                    (token.length == 1 || token.data[0] != '0');
    unsigned long long index = is_index ? strtoull(token.data, NULL, 10) : 0;
    bool is_array = sp_json_type(container) == SEEPIENT_TYPE_ARRAY;
    SP_JSON_EACH (item, container)
        if (is_array ? is_index && index-- == 0 : token_names(token, sp_json_key(item)))
            return item;
    return NULL;
}

const sp_json *sp_json_pointer(const sp_json *root, const char *pointer)
{
    while (root && *pointer == '/') {
        sp_text token = {pointer + 1, strcspn(pointer + 1, "/")};
        root = follow_token(root, token);
        pointer = token.data + token.length;
    }
    return *pointer ? NULL : root;
}

const sp_json *sp_json_first(const sp_json *container)
{
    return container ? value(node(container)->child) : NULL;
}

const sp_json *sp_json_next(const sp_json *item)
{
    return item ? value(node(item)->next) : NULL;
}

const char *sp_json_key(const sp_json *member)
{
    return member ? node(member)->string : NULL;
}

size_t sp_json_count(const sp_json *container)
{
    size_t count = 0;
    SP_JSON_EACH (item, container)
        count++;
    return count;
}

const char *sp_json_string(const sp_json *json)
{
    return sp_json_type(json) == SEEPIENT_TYPE_STRING ? node(json)->valuestring : NULL;
}

bool sp_json_bool(const sp_json *json)
{
    return json && node(json)->type & cJSON_True;
}

double sp_json_number(const sp_json *json)
{
    return sp_json_type(json) == SEEPIENT_TYPE_NUMBER ? node(json)->valuedouble : 0;
}

const char *sp_json_number_text(const sp_json *json)
{
    return sp_json_type(json) == SEEPIENT_TYPE_NUMBER ? node(json)->valuestring : NULL;
}

bool sp_json_to_integer(const sp_json *json, int64_t *integer)
{
    const double exact_limit = 9007199254740992.0; /* 2^53 */
    const char *text = sp_json_number_text(json);
    double number = sp_json_number(json);
    int64_t whole = 0;
    bool fits = false;
    if (text && !strpbrk(text, ".eE")) {
        errno = 0;
        whole = strtoll(text, NULL, 10);
        fits = errno == 0;
    } else if (sp_json_type(json) == SEEPIENT_TYPE_NUMBER && number >= -exact_limit &&
               number <= exact_limit) {
        whole = (int64_t)number;
        fits = (double)whole == number;
    }
    *integer = fits ? whole : 0;
    return fits;
}

sp_json *sp_json_new_object(void)
{
    return value(cJSON_CreateObject());
}

sp_json *sp_json_copy(const sp_json *json)
{
    return value(cJSON_Duplicate(node(json), true));
}

static void set_scalar(cJSON *item, cJSON from)
{
    item->type = from.type;
    item->valuestring = from.valuestring;
    item->valuedouble = from.valuedouble;
}

void sp_json_swap_scalars(sp_json *a, sp_json *b)
{
    cJSON former = *node(a);
    set_scalar(node(a), *node(b));
    set_scalar(node(b), former);
}

bool sp_json_set(sp_json *object, const char *key, sp_json *member)
{
    cJSON *former = node(sp_json_get(object, key));
    if (!cJSON_AddItemToObject(node(object), key, node(member))) {
        sp_json_free(member);
        return false;
    }
    if (former)
        cJSON_Delete(cJSON_DetachItemViaPointer(node(object), former));
    return true;
}

void sp_json_remove(sp_json *object, const char *key)
{
    cJSON_DeleteItemFromObjectCaseSensitive(node(object), key);
}
