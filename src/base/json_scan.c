#include "base/json_scan.h"

#include "base/utf8.h"

enum { UNICODE_ESCAPE_SIZE = 6 };

bool sp_json_is_plain(sp_text text, size_t max_depth)
{
    /* Nearly every streamed delta comes through here, so the loop is kept fit for vectorising. */
    if (text.length > UINT16_MAX)
        return false;
    uint16_t openers = 0;
    uint8_t special = 0;
    for (size_t i = 0; i < text.length; i++) {
        uint8_t byte = (uint8_t)text.data[i];
        openers += (byte | 0x20) == '{';
        special |= (uint8_t)((byte >= 0x80) | (byte == 0));
    }
    const char *escape = memchr(text.data, '\\', text.length);
    if (openers > max_depth ||
        (escape && memmem(escape, text.length - (size_t)(escape - text.data), "\\u", 2)))
        return false;
    return !special ||
           (sp_utf8_valid_length(text) == text.length && !memchr(text.data, 0, text.length));
}

/* The UTF-16 unit that a \u escape at `at` stands for, or -1. */
static int32_t unicode_escape(sp_text text, size_t at)
{
    char digits[5] = "";
    if (text.length - at < UNICODE_ESCAPE_SIZE || memcmp(text.data + at, "\\u", 2) != 0)
        return -1;
    memcpy(digits, text.data + at + 2, 4);
    return strspn(digits, "0123456789abcdefABCDEF") == 4 ? (int32_t)strtol(digits, NULL, 16) : -1;
}

/* Measures the character or escape at `at` in a string, and says what is wrong with it. */
static const char *check_character(sp_text text, size_t at, bool strict, size_t *size)
{
    uint32_t code_point;
    *size = 1;
    if (text.data[at] != '\\') {
        size_t valid = sp_utf8_decode((sp_text){text.data + at, text.length - at}, &code_point);
        if (!valid)
            return "the text is not UTF-8; save it in that encoding";
        *size = valid;
        bool control = code_point == 0 || (strict && code_point < 0x20);
        return control ? "a string holds a raw control character; escape it, as in \\n" : NULL;
    }

    *size = SP_MIN(2, text.length - at);
    if (*size < 2 || text.data[at + 1] != 'u')
        return NULL;
    int32_t unit = unicode_escape(text, at);
    if (unit < 0)
        return "\\u needs four hexadecimal digits; write a backslash as \\\\";
    *size = UNICODE_ESCAPE_SIZE;
    if (unit == 0)
        return "a string holds \\u0000; remove it";
    if (unit < 0xd800 || unit > 0xdfff)
        return NULL;
    int32_t low = unicode_escape(text, at + UNICODE_ESCAPE_SIZE);
    if (unit > 0xdbff || low < 0xdc00 || low > 0xdfff)
        return "a string holds half of a surrogate pair; remove it";
    *size += UNICODE_ESCAPE_SIZE;
    return NULL;
}

static size_t number_size(sp_text text, size_t at)
{
    size_t end = at;
    while (end < text.length &&
           (sp_is_digit(text.data[end]) || (text.data[end] && strchr("+-.eE", text.data[end]))))
        end++;
    return end - at;
}

bool sp_json_is_well_formed(sp_text number)
{
    size_t first = number.data[0] == '-';
    if (first == number.length || !sp_is_digit(number.data[first]))
        return false;
    if (number.data[first] == '0' && first + 1 < number.length &&
        sp_is_digit(number.data[first + 1]))
        return false;
    const char *point = memchr(number.data, '.', number.length);
    return !point || (point + 1 < number.data + number.length && sp_is_digit(point[1]));
}

/* The same as check_character(), between strings. */
static const char *check_token(sp_text text, size_t at, size_t *size)
{
    char byte = text.data[at];
    if (byte == '-' || sp_is_digit(byte)) {
        *size = number_size(text, at);
        return sp_json_is_well_formed((sp_text){text.data + at, *size}) ? NULL
                                                                        : "a number is malformed";
    }
    bool control = (uint8_t)byte < 0x20 && byte != '\t' && byte != '\n' && byte != '\r';
    return control || (uint8_t)byte >= 0xfe ? "this is not UTF-8 text; save it in that encoding"
                                            : NULL;
}

sp_json_fault sp_json_scan(sp_text text, size_t max_depth, sp_buf *repaired)
{
    size_t depth = 0;
    size_t copied = 0;
    bool in_string = false;
    for (size_t at = 0, size; at < text.length; at += size) {
        char byte = text.data[at];
        const char *problem = NULL;
        size = 1;
        if (byte == '"') {
            in_string = !in_string;
        } else if (in_string) {
            if (byte == '\\' || (int8_t)byte < 0x20)
                problem = check_character(text, at, !repaired, &size);
        } else if (byte == '{' || byte == '[') {
            if (++depth > max_depth)
                return (sp_json_fault){"values nest more than 64 deep; flatten them", at};
        } else if (byte == '}' || byte == ']') {
            depth -= depth > 0;
        } else if (!repaired) {
            problem = check_token(text, at, &size);
        }

        if (problem && !repaired)
            return (sp_json_fault){problem, at};
        if (problem) {
            sp_buf_append(repaired, text.data + copied, at - copied);
            sp_buf_add(repaired, SP_UTF8_REPLACEMENT);
            copied = at + size;
        }
    }
    if (repaired)
        sp_buf_append(repaired, text.data + copied, text.length - copied);
    return (sp_json_fault){0};
}

/* Where the string that opens at `at` is over, or else the text is. */
static size_t string_end(sp_text text, size_t at)
{
    while (++at < text.length && text.data[at] != '"')
        at += text.data[at] == '\\';
    return SP_MIN(at + 1, text.length);
}

static bool is_before_colon(sp_text text, size_t at)
{
    while (at < text.length && (uint8_t)text.data[at] <= ' ')
        at++;
    return at < text.length && text.data[at] == ':';
}

sp_text sp_json_next_scalar(sp_text text, size_t *position)
{
    for (size_t at = *position, end; at < text.length; at = end) {
        char byte = text.data[at];
        bool is_number = byte == '-' || sp_is_digit(byte);
        end = byte == '"' ? string_end(text, at) : at + (is_number ? number_size(text, at) : 1);
        if (is_number || (byte == '"' && !is_before_colon(text, end))) {
            *position = end;
            return (sp_text){text.data + at, end - at};
        }
    }
    return sp_text_of("");
}

sp_text sp_json_next_number(sp_text text, size_t *position)
{
    sp_text scalar;
    do
        scalar = sp_json_next_scalar(text, position);
    while (scalar.data[0] == '"');
    return scalar;
}

size_t sp_json_count_values(sp_text text)
{
    size_t count = 1;
    bool is_first = false;
    for (size_t at = 0; at < text.length; at++) {
        char byte = text.data[at];
        if ((uint8_t)byte <= ' ')
            continue;
        count += byte == ',' || (is_first && byte != ']' && byte != '}');
        is_first = byte == '[' || byte == '{';
        at = byte == '"' ? string_end(text, at) - 1 : at;
    }
    return count;
}

size_t sp_json_find_key(sp_text text, size_t others)
{
    size_t string = 0;
    for (size_t at = 0; at < text.length; at++) {
        if (text.data[at] == ':' && !others--)
            break;
        if (text.data[at] == '"')
            at = string_end(text, string = at) - 1;
    }
    return string;
}

size_t sp_json_find_missing_key(sp_text text, size_t last)
{
    uint64_t objects = 0; /* a bit for each open container, the innermost lowest */
    char before = 0;
    for (size_t at = 0; at <= last && at < text.length; at++) {
        char byte = text.data[at];
        if ((uint8_t)byte <= ' ')
            continue;
        if (byte != '"' && (before == '{' ? byte != '}' : before == ',' && objects & 1))
            return at;
        if (byte == '{' || byte == '[')
            objects = objects << 1 | (byte == '{');
        else if (byte == '}' || byte == ']')
            objects >>= 1;
        before = byte;
        at = byte == '"' ? string_end(text, at) - 1 : at;
    }
    return SIZE_MAX;
}
