/*
 * Most changes to the bytes of JSON only break its syntax, and never reach the code behind the
 * parser. So three in four keep it: they work on one value or member, wherever in the input it is.
 */
#include "base/common.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);
size_t LLVMFuzzerCustomCrossOver(const uint8_t *data, size_t size, const uint8_t *other,
                                 size_t other_size, uint8_t *out, size_t room, unsigned seed);

enum { LONGEST_PIECE = 1024 };

static const char *const odd_values[] = {"null",
                                         "true",
                                         "false",
                                         "0",
                                         "-1",
                                         "1",
                                         "2",
                                         "0.5",
                                         "1e308",
                                         "-1e999",
                                         "1e-999",
                                         "2147483648",
                                         "9223372036854775807",
                                         "-9223372036854775808",
                                         "\"\"",
                                         "\"\\u00e9\\r\\n\"",
                                         "[]",
                                         "{}",
                                         "[{}]",
                                         "[null]",
                                         "[\"\"]",
                                         "{\"\":1}"};

static size_t pick(unsigned *seed, size_t count)
{
    return count ? (size_t)rand_r(seed) % count : 0;
}

/* Where the value or member that starts at `at` ends. */
static size_t end_of(sp_text text, size_t at)
{
    bool in_string = false;
    for (int depth = 0; at < text.length; at++) {
        char byte = text.data[at];
        if (in_string && byte == '\\')
            at++;
        else if (byte == '"')
            in_string = !in_string;
        else if (!in_string && (byte == '{' || byte == '['))
            depth++;
        else if (!in_string && (byte == ',' ? !depth : (byte == '}' || byte == ']') && !depth--))
            break;
    }
    return SP_MIN(at, text.length);
}

/* What follows one of the `marks`, from a random place on. Empty if there is none. */
static sp_text find_after(sp_text text, const char *marks, unsigned *seed)
{
    size_t at = pick(seed, text.length);
    while (at < text.length && !(text.data[at] && strchr(marks, text.data[at])))
        at++;
    at = SP_MIN(at + 1, text.length);
    return (sp_text){text.data + at, end_of(text, at) - at};
}

/* Puts `new` and then `suffix` in the place of `old`, which lies in the data. */
static size_t splice(uint8_t *data, size_t size, size_t room, sp_text old, sp_text new, char suffix)
{
    char piece[LONGEST_PIECE + 1];
    size_t length = new.length + (suffix != 0);
    if (new.length > LONGEST_PIECE || size - old.length + length > room)
        return LLVMFuzzerMutate(data, size, room);
    memcpy(piece, new.data, new.length);
    piece[new.length] = suffix;
    size_t at = (size_t)(old.data - (const char *)data);
    memmove(data + at + length, data + at + old.length, size - at - old.length);
    memcpy(data + at, piece, length);
    return size - old.length + length;
}

/* Gives the data a value or a member of the donor's. */
static size_t graft(uint8_t *data, size_t size, size_t room, sp_text donor, unsigned *seed)
{
    sp_text text = {(const char *)data, size};
    if (pick(seed, 2))
        return splice(data, size, room, find_after(text, ":[", seed), find_after(donor, ":[", seed),
                      0);
    sp_text first = find_after(text, "{", seed);
    return splice(data, size, room, (sp_text){first.data, 0}, find_after(donor, "{,", seed),
                  first.length ? ',' : 0);
}

/* Lets libFuzzer, with its dictionary, change the inside of a string or a key. */
static size_t reword(uint8_t *data, size_t size, size_t room, unsigned *seed)
{
    sp_text old = find_after((sp_text){(const char *)data, size}, ":[{,", seed);
    const char *end = old.data + old.length;
    const char *open = memchr(old.data, '"', old.length);
    const char *close = open ? memchr(open + 1, '"', (size_t)(end - open - 1)) : NULL;
    if (!close || close - open > LONGEST_PIECE / 2)
        return LLVMFuzzerMutate(data, size, room);
    uint8_t word[LONGEST_PIECE];
    old = (sp_text){open + 1, (size_t)(close - open - 1)};
    size_t length = pick(seed, 3) ? old.length : 0;
    memcpy(word, old.data, length);
    length = LLVMFuzzerMutate(word, length, length + 40);
    return splice(data, size, room, old, (sp_text){(const char *)word, length}, 0);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
{
    sp_text text = {(const char *)data, size};
    sp_text old = find_after(text, "{[,", &seed);
    switch (old.length ? pick(&seed, 8) : 0) {
    case 0:
    case 1:
        return LLVMFuzzerMutate(data, size, room);
    case 2:
        old.length += old.data + old.length < text.data + size && old.data[old.length] == ',';
        return splice(data, size, room, old, sp_text_of(""), 0);
    case 3:
        return splice(data, size, room, find_after(text, ":[", &seed),
                      sp_text_of(odd_values[pick(&seed, SP_COUNT(odd_values))]), 0);
    case 4:
        return graft(data, size, room, text, &seed);
    default:
        return reword(data, size, room, &seed);
    }
}

size_t LLVMFuzzerCustomCrossOver(const uint8_t *data, size_t size, const uint8_t *other,
                                 size_t other_size, uint8_t *out, size_t room, unsigned seed)
{
    size = SP_MIN(size, room);
    memcpy(out, data, size);
    return graft(out, size, room, (sp_text){(const char *)other, other_size}, &seed);
}
