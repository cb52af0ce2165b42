#include "base/json_write.h"

#include "base/c_locale.h"
#include "base/utf8.h"

#include <math.h>
#include <stdio.h>

#define DIGITS "0123456789"

/* Text is escaped a slice at a time, so that room for the worst case is never much. */
enum { SLICE_SIZE = 256, LONGEST_ESCAPE = 6, WORD_SIZE = 8 };

static char *write_escape(char *out, uint8_t byte)
{
    static const char letters[] = {['\b'] = 'b', ['\t'] = 't', ['\n'] = 'n', ['\f'] = 'f',
                                   ['\r'] = 'r', ['"'] = '"',  ['\\'] = '\\'};
    *out++ = '\\';
    if (letters[byte]) {
        *out++ = letters[byte];
        return out;
    }
    *out++ = 'u';
    *out++ = '0';
    *out++ = '0';
    *out++ = byte < 0x10 ? '0' : '1';
    *out++ = "0123456789abcdef"[byte & 0xf];
    return out;
}

/* Whether eight bytes are all printable ASCII with no quote or backslash. A byte that is not sets
 * its top bit in one of the differences. */
static bool is_plain_word(const char *bytes)
{
    const uint64_t ones = 0x0101010101010101;
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return !((word | (word - ' ' * ones) | ((word ^ '"' * ones) - ones) |
              ((word ^ '\\' * ones) - ones)) &
             0x80 * ones);
}

static bool is_plain_byte(char byte)
{
    return (int8_t)byte >= ' ' && byte != '"' && byte != '\\';
}

/* For one that is not plain. Returns how many bytes of the text that was. */
static size_t write_character(char **out, sp_text text)
{
    uint8_t byte = (uint8_t)text.data[0];
    size_t size = 1;
    uint32_t code_point;
    if (byte < 0x80)
        *out = write_escape(*out, byte);
    else if ((size = sp_utf8_decode(text, &code_point)))
        *out = mempcpy(*out, text.data, size);
    else
        *out = mempcpy(*out, SP_UTF8_REPLACEMENT, sizeof SP_UTF8_REPLACEMENT - 1);
    return SP_MAX(size, 1);
}

void sp_put_escaped(sp_buf *out, sp_text text)
{
    for (size_t at = 0; at < text.length;) {
        size_t stop = SP_MIN(text.length, at + SLICE_SIZE);
        char *room = sp_buf_reserve(out, (stop - at) * LONGEST_ESCAPE);
        if (!room)
            return;
        char *end = room;
        while (at < stop) {
            for (; at + WORD_SIZE <= stop && is_plain_word(text.data + at); at += WORD_SIZE)
                end = mempcpy(end, text.data + at, WORD_SIZE);
            while (at < stop && is_plain_byte(text.data[at]))
                *end++ = text.data[at++];
            while (at < stop && !is_plain_byte(text.data[at]))
                at += write_character(&end, (sp_text){text.data + at, text.length - at});
        }
        sp_buf_advance(out, (size_t)(end - room));
    }
}

static void put_quoted(sp_buf *out, sp_text text)
{
    sp_buf_add_char(out, '"');
    sp_put_escaped(out, text);
    sp_buf_add_char(out, '"');
}

static void begin_value(sp_buf *out, const char *key)
{
    char last = (char)(out->length ? out->data[out->length - 1] : '[');
    if (last != '[' && last != '{' && last != ':')
        sp_buf_add_char(out, ',');
    if (key) {
        put_quoted(out, sp_text_of(key));
        sp_buf_add_char(out, ':');
    }
}

void sp_put_raw(sp_buf *out, const char *key, sp_text json)
{
    begin_value(out, key);
    sp_buf_add_text(out, json);
}

void sp_put_object(sp_buf *out, const char *key)
{
    sp_put_raw(out, key, sp_text_of("{"));
}

void sp_end_object(sp_buf *out)
{
    sp_buf_add_char(out, '}');
}

void sp_put_array(sp_buf *out, const char *key)
{
    sp_put_raw(out, key, sp_text_of("["));
}

void sp_end_array(sp_buf *out)
{
    sp_buf_add_char(out, ']');
}

void sp_put_null(sp_buf *out, const char *key)
{
    sp_put_raw(out, key, sp_text_of("null"));
}

void sp_put_bool(sp_buf *out, const char *key, bool value)
{
    sp_put_raw(out, key, sp_text_of(value ? "true" : "false"));
}

void sp_put_integer(sp_buf *out, const char *key, int64_t value)
{
    /* Every event has several, and snprintf would cost more than all the rest of it. */
    char digits[20];
    char *first = digits + sizeof digits;
    uint64_t rest = value < 0 ? -(uint64_t)value : (uint64_t)value;
    do
        *--first = (char)('0' + rest % 10);
    while (rest /= 10);
    if (value < 0)
        *--first = '-';
    sp_put_raw(out, key, (sp_text){first, (size_t)(digits + sizeof digits - first)});
}

void sp_put_number(sp_buf *out, const char *key, double value)
{
    char digits[32] = "null";
    if (isfinite(value)) {
        locale_t locale = sp_locale_enter();
        snprintf(digits, sizeof digits, "%.15g", value);
        if (strtod(digits, NULL) != value)
            snprintf(digits, sizeof digits, "%.17g", value);
        sp_locale_leave(locale);
    }
    sp_put_raw(out, key, sp_text_of(digits));
}

/* JSON has no plus sign, no leading zero, and digits on both sides of a point. */
bool sp_put_decimal(sp_buf *out, const char *key, const char *text)
{
    const char *whole = text + (*text == '-' || *text == '+');
    const char *point = whole + strspn(whole, DIGITS);
    size_t decimals = *point == '.' ? strspn(point + 1, DIGITS) : 0;
    const char *exponent = point + (*point == '.') + decimals;
    if (point == whole && !decimals)
        return false;
    if (*exponent) {
        const char *power = exponent + 1 + (exponent[1] == '-' || exponent[1] == '+');
        if ((*exponent | 0x20) != 'e' || !*power || power[strspn(power, DIGITS)])
            return false;
    }
    whole += strspn(whole, "0");
    sp_put_raw(out, key, sp_text_of(*text == '-' ? "-" : ""));
    sp_buf_add_text(out,
                    whole < point ? (sp_text){whole, (size_t)(point - whole)} : sp_text_of("0"));
    sp_buf_append(out, point, decimals ? decimals + 1 : 0);
    sp_buf_add(out, exponent);
    return true;
}

void sp_put_text(sp_buf *out, const char *key, sp_text text)
{
    begin_value(out, key);
    put_quoted(out, text);
}

void sp_put_string(sp_buf *out, const char *key, const char *string)
{
    if (string)
        sp_put_text(out, key, sp_text_of(string));
    else
        sp_put_null(out, key);
}

void sp_put_strings(sp_buf *out, const char *key, sp_strings strings)
{
    sp_put_array(out, key);
    for (size_t i = 0; i < strings.count; i++)
        sp_put_string(out, NULL, strings.items[i]);
    sp_end_array(out);
}

static void put_value(sp_buf *out, const char *key, const sp_json *json, bool sorted);

static void put_members(sp_buf *out, const sp_json *object, bool sorted)
{
    if (!sorted) {
        SP_JSON_EACH (member, object)
            put_value(out, sp_json_key(member), member, false);
        return;
    }
    size_t count;
    const sp_json **members = sp_json_sorted_members(object, &count);
    out->failed |= !members;
    for (size_t i = 0; members && i < count; i++)
        put_value(out, sp_json_key(members[i]), members[i], true);
    free(members);
}

static void put_value(sp_buf *out, const char *key, const sp_json *json, bool sorted)
{
    switch (sp_json_type(json)) {
    case SEEPIENT_TYPE_BOOL:
        sp_put_bool(out, key, sp_json_bool(json));
        break;
    case SEEPIENT_TYPE_NUMBER:
        if (sp_json_number_text(json))
            sp_put_raw(out, key, sp_text_of(sp_json_number_text(json)));
        else
            sp_put_number(out, key, sp_json_number(json));
        break;
    case SEEPIENT_TYPE_ARRAY:
        sp_put_array(out, key);
        SP_JSON_EACH (item, json)
            put_value(out, NULL, item, sorted);
        sp_end_array(out);
        break;
    case SEEPIENT_TYPE_OBJECT:
        sp_put_object(out, key);
        put_members(out, json, sorted);
        sp_end_object(out);
        break;
    default:
        sp_put_string(out, key, sp_json_string(json));
    }
}

void sp_put_json(sp_buf *out, const char *key, const sp_json *json)
{
    put_value(out, key, json, false);
}

void sp_put_canonical(sp_buf *out, const char *key, const sp_json *json)
{
    put_value(out, key, json, true);
}
