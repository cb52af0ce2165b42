#include "tools/schema/value.h"

#include "base/hash.h"

#include <stdio.h>

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))
#define MAX_EXPONENT 1000000000000000LL

/* The digits from the first to the last that is not zero, and the power of ten of the first. */
typedef struct {
    int sign;
    const char *digits; /* there may be a point among them */
    int64_t count, exponent;
    char spare[32];
} decimal;

static void read_decimal(const sp_json *number, decimal *out)
{
    *out = (decimal){0};
    const char *text = sp_json_number_text(number);
    if (!text) {
        snprintf(out->spare, sizeof out->spare, "%.15g", sp_json_number(number));
        text = out->spare;
    }
    const char *at = text + (*text == '-');
    int64_t seen = 0;
    bool in_fraction = false;
    for (; *at && *at != 'e' && *at != 'E'; at++) {
        in_fraction |= !sp_is_digit(*at);
        if (!sp_is_digit(*at))
            continue;
        if (!out->digits && *at == '0') {
            out->exponent -= in_fraction;
            continue;
        }
        out->digits = out->digits ? out->digits : at;
        out->exponent += !in_fraction;
        seen++;
        out->count = *at == '0' ? out->count : seen;
    }
    long long written = *at ? strtoll(at + 1, NULL, 10) : 0;
    out->exponent += SP_MAX(-MAX_EXPONENT, SP_MIN(written, MAX_EXPONENT)) - 1;
    out->sign = !out->count ? 0 : *text == '-' ? -1 : 1;
}

/* Takes the first digit off, or gives 0 if none is left. */
static unsigned shift_digit(decimal *number)
{
    if (!number->count)
        return 0;
    while (!sp_is_digit(*number->digits))
        number->digits++;
    number->count--;
    return (unsigned)(*number->digits++ - '0');
}

/* The power of ten of the last digit. */
static int64_t scale(const decimal *number)
{
    return number->exponent - number->count + 1;
}

int sp_number_compare(const sp_json *a, const sp_json *b)
{
    /* Rounding never swaps two numbers, so the digits matter only when the doubles are equal. */
    int order = ORDER(sp_json_number(a), sp_json_number(b));
    if (order)
        return order;
    decimal x;
    decimal y;
    read_decimal(a, &x);
    read_decimal(b, &y);
    if (x.sign != y.sign || !x.sign)
        return ORDER(x.sign, y.sign);
    order = ORDER(x.exponent, y.exponent);
    while (!order && (x.count || y.count))
        order = (int)shift_digit(&x) - (int)shift_digit(&y);
    return order * x.sign;
}

bool sp_number_is_whole(const sp_json *number)
{
    decimal value;
    read_decimal(number, &value);
    return !value.sign || scale(&value) >= 0;
}

bool sp_number_can_divide(const sp_json *divisor)
{
    decimal value;
    read_decimal(divisor, &value);
    return value.sign > 0 && value.count <= SP_DIVISOR_MAX_DIGITS;
}

bool sp_number_is_multiple(const sp_json *number, const sp_json *divisor)
{
    decimal value;
    decimal unit;
    read_decimal(number, &value);
    read_decimal(divisor, &unit);
    if (!value.sign || scale(&value) < scale(&unit))
        return !value.sign;

    /* A divisor has fewer than 64 factors of two or five, so more zeros change nothing. */
    int64_t length = value.count + SP_MIN(scale(&value) - scale(&unit), 64);
    uint64_t modulus = 0;
    while (unit.count)
        modulus = modulus * 10 + shift_digit(&unit);
    uint64_t remainder = 0;
    for (int64_t i = 0; modulus && i < length; i++)
        remainder = (remainder * 10 + shift_digit(&value)) % modulus;
    return !remainder;
}

static int compare_sizes(const sp_json *a, const sp_json *b)
{
    for (a = sp_json_first(a), b = sp_json_first(b); a && b; a = sp_json_next(a))
        b = sp_json_next(b);
    return (a != NULL) - (b != NULL);
}

static int compare_arrays(const sp_json *a, const sp_json *b, bool *failed)
{
    int order = compare_sizes(a, b);
    for (a = sp_json_first(a), b = sp_json_first(b); a && !order; a = sp_json_next(a)) {
        order = sp_value_compare(a, b, failed);
        b = sp_json_next(b);
    }
    return order;
}

static int compare_objects(const sp_json *a, const sp_json *b, bool *failed)
{
    int order = compare_sizes(a, b);
    if (order)
        return order;
    size_t count;
    const sp_json **left = sp_json_sorted_members(a, &count);
    const sp_json **right = sp_json_sorted_members(b, &count);
    *failed |= !left || !right;
    for (size_t i = 0; left && right && i < count && !order; i++) {
        order = strcmp(sp_json_key(left[i]), sp_json_key(right[i]));
        if (!order)
            order = sp_value_compare(left[i], right[i], failed);
    }
    free(left);
    free(right);
    return order;
}

int sp_value_compare(const sp_json *a, const sp_json *b, bool *failed)
{
    seepient_type type = sp_json_type(a);
    if (type != sp_json_type(b))
        return type - sp_json_type(b);
    switch (type) {
    case SEEPIENT_TYPE_NUMBER:
        return sp_number_compare(a, b);
    case SEEPIENT_TYPE_STRING:
        return strcmp(sp_json_string(a), sp_json_string(b));
    case SEEPIENT_TYPE_ARRAY:
        return compare_arrays(a, b, failed);
    case SEEPIENT_TYPE_OBJECT:
        return compare_objects(a, b, failed);
    default:
        return sp_json_bool(a) - sp_json_bool(b);
    }
}

static int compare_pointed(const void *a, const void *b, void *failed)
{
    return sp_value_compare(*(const sp_json *const *)a, *(const sp_json *const *)b, failed);
}

void sp_values_sort(const sp_json **values, size_t count, bool *failed)
{
    qsort_r(values, count, sizeof(const sp_json *), compare_pointed, failed);
}

bool sp_values_contain(const sp_json *const *sorted, size_t count, const sp_json *wanted,
                       bool *failed)
{
    for (size_t low = 0, high = count; low < high;) {
        size_t middle = (low + high) / 2;
        int order = sp_value_compare(wanted, sorted[middle], failed);
        if (!order)
            return true;
        if (order > 0)
            low = middle + 1;
        else
            high = middle;
    }
    return false;
}

/* The same for equal values, so whatever the order of members or the spelling of numbers. */
static uint64_t fingerprint(const sp_json *value)
{
    seepient_type type = sp_json_type(value);
    if (type == SEEPIENT_TYPE_STRING)
        return sp_fingerprint(0, sp_text_of(sp_json_string(value)));
    if (type == SEEPIENT_TYPE_NUMBER) {
        double number = sp_json_number(value) + 0.0; /* which makes 0 of -0 */
        return sp_fingerprint(1, (sp_text){(const char *)&number, sizeof number});
    }
    uint64_t sum = 2 * (uint64_t)type + sp_json_bool(value);
    SP_JSON_EACH (item, value)
        sum += type == SEEPIENT_TYPE_OBJECT
                   ? sp_fingerprint(fingerprint(item), sp_text_of(sp_json_key(item)))
                   : sp_fingerprint(fingerprint(item) + sum, (sp_text){0});
    return sum;
}

typedef struct {
    uint64_t fingerprint;
    const sp_json *value;
} marked;

static int compare_marked(const void *left, const void *right, void *failed)
{
    const marked *a = left, *b = right;
    int order = ORDER(a->fingerprint, b->fingerprint);
    return order ? order : sp_value_compare(a->value, b->value, failed);
}

const sp_json *sp_values_find_repeat(const sp_json *array, size_t count, bool *failed)
{
    marked *items = calloc(count, sizeof *items);
    *failed |= !items;
    if (!items)
        return NULL;
    size_t i = 0;
    SP_JSON_EACH (item, array)
        items[i++] = (marked){fingerprint(item), item};
    qsort_r(items, count, sizeof *items, compare_marked, failed);
    for (i = 1; i < count && compare_marked(&items[i - 1], &items[i], failed);)
        i++;
    const sp_json *repeat = i < count ? items[i].value : NULL;
    free(items);
    return repeat;
}
