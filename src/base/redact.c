/*
 * Base64 and hex spell a secret in a few fixed ways, which are kept as forms of it. Escaping has
 * too many, since each encoder picks its own characters, so the text is unescaped and searched
 * again.
 */
#include "base/redact.h"

#include "base/encoding.h"
#include "base/json.h"
#include "base/unescape.h"

enum {
    SLOTS_PER_FORM = 16,  /* so that most bytes of a text find their slot empty */
    SHORTEST_ENCODED = 4, /* a shorter piece of base64 or hex turns up by chance */
    MAX_LAYERS = 3,
    LONGEST_ESCAPE = 20, /* a pair of \uXXXX, with its backslashes escaped twice more */
};
#define ESCAPE_LETTERS "0123456789abcdefABCDEFu"
#define MAX_HELD (16 * SP_KIB)

typedef struct form {
    struct form *next, *next_in_slot;
    size_t length;
    bool is_secret; /* as it was added, with all its other forms */
    char bytes[];
} form;

/* A hash table of forms by their last bytes, since keys of one vendor share their first ones. */
typedef struct sp_redactor_forms {
    form *all;
    size_t count;
    form **slots;
    unsigned slot_bits;
    size_t tail_length; /* at most 8, and no more than the shortest form's length */
} form_table;

static form **slot_of(const form_table *table, uint64_t last_bytes)
{
    uint64_t tail = last_bytes & (UINT64_MAX >> (64 - 8 * table->tail_length));
    return &table->slots[(tail ^ tail >> 29) * 0x9e3779b97f4a7c15 >> (64 - table->slot_bits)];
}

static form **slot_of_text(const form_table *table, sp_text text)
{
    uint64_t last_bytes = 0;
    for (size_t i = text.length - SP_MIN(text.length, 8); i < text.length; i++)
        last_bytes = last_bytes << 8 | (uint8_t)text.data[i];
    return slot_of(table, last_bytes);
}

static form *find_form(const form_table *table, sp_text text)
{
    form *known = table->slots ? *slot_of_text(table, text) : NULL;
    while (known && !sp_text_equal((sp_text){known->bytes, known->length}, text))
        known = known->next_in_slot;
    return known;
}

static void place(form_table *table, form *item)
{
    form **slot = slot_of_text(table, (sp_text){item->bytes, item->length});
    item->next_in_slot = *slot;
    *slot = item;
}

static bool make_room(form_table *table, size_t form_length)
{
    size_t tail_length = SP_MIN(form_length, table->slots ? table->tail_length : 8);
    bool full = table->count * SLOTS_PER_FORM >= (size_t)1 << table->slot_bits;
    if (!full && tail_length == table->tail_length)
        return true;
    unsigned slot_bits = table->slots ? table->slot_bits + full : 8;
    form **slots = calloc((size_t)1 << slot_bits, sizeof(form *));
    if (!slots)
        return false;
    free(table->slots);
    table->slots = slots;
    table->slot_bits = slot_bits;
    table->tail_length = tail_length;
    for (form *item = table->all; item; item = item->next)
        place(table, item);
    return true;
}

/* NULL if memory runs out. */
static form *add_form(form_table *table, sp_text text)
{
    form *item = find_form(table, text);
    if (item || !make_room(table, text.length) || !(item = malloc(sizeof *item + text.length)))
        return item;
    *item = (form){.next = table->all, .length = text.length};
    memcpy(item->bytes, text.data, text.length);
    table->all = item;
    table->count++;
    place(table, item);
    return item;
}

/* Adds the buffer from `start` on, and again with each character of `from` as the one in `to`. */
static bool add_spellings(form_table *table, sp_buf *buf, size_t start, const char *from,
                          const char *to)
{
    if (buf->failed || buf->length < start + SHORTEST_ENCODED)
        return !buf->failed;
    sp_text text = {buf->data + start, buf->length - start};
    if (!add_form(table, text))
        return false;
    for (char *c = buf->data; *(c += strcspn(c, from)); c++)
        *c = to[strchr(from, *c) - from];
    return add_form(table, text);
}

/* Only the digits that do not depend on what stands before and after the secret. */
static bool add_base64(form_table *table, sp_text shifted, size_t shift, sp_buf *scratch)
{
    sp_buf_truncate(scratch, 0);
    sp_base64_encode(scratch, shifted);
    sp_buf_truncate(scratch, shifted.length * 8 / 6);
    return add_spellings(table, scratch, (shift * 8 + 5) / 6, "+/", "-_");
}

static bool add_encodings(form_table *table, sp_text secret)
{
    sp_buf padded = {0};
    sp_buf scratch = {0};
    char *hex = sp_buf_reserve(&scratch, 2 * secret.length);
    if (hex) {
        sp_hex_encode(secret.data, secret.length, hex);
        sp_buf_advance(&scratch, 2 * secret.length);
    }
    sp_buf_add(&padded, "..");
    sp_buf_add_text(&padded, secret);
    bool ok = !padded.failed && add_spellings(table, &scratch, 0, "abcdef", "ABCDEF");
    for (size_t shift = 0; ok && shift < 3; shift++)
        ok = add_base64(table, (sp_text){padded.data + 2 - shift, secret.length + shift}, shift,
                        &scratch);
    ok = ok && add_spellings(table, &padded, 2, " ", "+");
    sp_buf_free(&padded);
    sp_buf_free(&scratch);
    return ok;
}

sp_error *sp_redactor_add(sp_redactor *redactor, const char *secret, size_t shortest)
{
    sp_text text = sp_text_of(secret);
    /* One that was read from a file may end in a line break, which an echo would lack. */
    while (text.length && strchr(" \t\r\n", text.data[text.length - 1]))
        text.length--;
    if (!text.length || text.length < shortest)
        return NULL;
    if (!redactor->forms)
        redactor->forms = calloc(1, sizeof *redactor->forms);
    form *raw = redactor->forms ? add_form(redactor->forms, text) : NULL;
    if (raw && !raw->is_secret)
        raw->is_secret = add_encodings(redactor->forms, text);
    return sp_error_if_failed(!raw || !raw->is_secret);
}

/* A text, and which of its bytes belong to a secret. */
typedef struct {
    sp_text text;
    bool *flags; /* NULL while none does */
    bool failed;
    bool for_start; /* of a secret, at the text's end, and not for whole ones */
} search;

static bool *flags_of(search *found)
{
    if (!found->flags && !found->failed)
        found->flags = calloc(found->text.length + 1, sizeof(bool));
    found->failed |= !found->flags;
    return found->flags;
}

static void find_forms(const form_table *shared, search *found)
{
    const form_table table = *shared; /* a copy stays in registers */
    const sp_text text = found->text;
    uint64_t last_bytes = 0;
    for (size_t end = 1; end <= text.length; end++) {
        last_bytes = last_bytes << 8 | (uint8_t)text.data[end - 1];
        for (const form *item = *slot_of(&table, last_bytes); item; item = item->next_in_slot)
            if (item->length <= end && text.data[end - item->length] == item->bytes[0] &&
                !memcmp(text.data + end - item->length, item->bytes, item->length) &&
                flags_of(found))
                memset(found->flags + end - item->length, true, item->length);
    }
}

static void find_start(const form_table *table, search *found)
{
    const char *end = found->text.data + found->text.length;
    for (const form *item = table->all; item; item = item->next) {
        size_t length = SP_MIN(item->length - 1, found->text.length);
        while (length &&
               (*(end - length) != *item->bytes || memcmp(end - length, item->bytes, length) != 0))
            length--;
        if (length && flags_of(found))
            memset(found->flags + found->text.length - length, true, length);
    }
}

/* JSON is the one escaping that is commonly wrapped around others, and around itself. */
static void find_secrets(const form_table *table, search *found, int layers)
{
    (found->for_start ? find_start : find_forms)(table, found);
    for (sp_escaping escaping = 0; layers && escaping <= SP_ESCAPING_LINES; escaping++) {
        sp_buf plain = {0};
        sp_unescape(&plain, escaping, found->text);
        search inner = {sp_buf_text(&plain), .for_start = found->for_start};
        if (plain.length)
            find_secrets(table, &inner, escaping == SP_ESCAPING_JSON ? layers - 1 : 0);
        if (inner.flags && flags_of(found))
            sp_unescape_trace(escaping, found->text, inner.flags, found->flags);
        found->failed |= plain.failed || inner.failed;
        free(inner.flags);
        sp_buf_free(&plain);
    }
}

static void add_unflagged(sp_buf *out, const search *found)
{
    size_t length = found->text.length;
    for (size_t at = 0, end; at < length; at = end) {
        const bool *change = memchr(found->flags + at, !found->flags[at], length - at);
        end = change ? (size_t)(change - found->flags) : length;
        sp_buf_add_text(out, found->flags[at] ? sp_text_of(SP_REDACTED)
                                              : (sp_text){found->text.data + at, end - at});
    }
}

void sp_redact(const sp_redactor *redactor, sp_buf *text)
{
    if (!redactor->forms || !redactor->forms->count)
        return;
    search found = {sp_buf_text(text)};
    find_secrets(redactor->forms, &found, MAX_LAYERS);
    if (!found.flags && !found.failed)
        return;
    sp_buf clean = {.failed = found.failed || text->failed};
    if (!clean.failed)
        add_unflagged(&clean, &found);
    sp_buf_truncate(&clean, clean.failed ? 0 : clean.length);
    free(found.flags);
    sp_buf_free(text);
    *text = clean;
}

/* Where an escape or a CRLF begins that the next piece may finish, or else the text's length. */
static size_t find_open_escape(sp_text text)
{
    if (text.length && text.data[text.length - 1] == '\r')
        return text.length - 1;
    size_t open = text.length;
    for (size_t at = text.length; at-- > 0 && text.length - at <= LONGEST_ESCAPE;) {
        if (text.data[at] == '%' || text.data[at] == '\\')
            open = at;
        else if (!memchr(ESCAPE_LETTERS, text.data[at], sizeof ESCAPE_LETTERS - 1))
            break;
    }
    return open;
}

/* Where a secret begins that the next piece may finish, or else the text's length. */
static size_t find_open_secret(const form_table *table, sp_text text, bool *failed)
{
    size_t skipped = text.length - SP_MIN(text.length, MAX_HELD);
    search found = {{text.data + skipped, text.length - skipped}, .for_start = true};
    find_secrets(table, &found, MAX_LAYERS);
    const bool *first = found.flags ? memchr(found.flags, true, found.text.length) : NULL;
    size_t open = first ? skipped + (size_t)(first - found.flags) : text.length;
    *failed |= found.failed;
    free(found.flags);
    return open;
}

static size_t find_unsettled(const form_table *table, search *found)
{
    sp_text text = found->text;
    size_t open = find_open_secret(table, text, &found->failed);
    size_t escape = find_open_escape(text);
    if (escape < text.length) {
        escape = find_open_secret(table, (sp_text){text.data, escape}, &found->failed);
        open = SP_MIN(open, escape);
    }
    while (found->flags && open && open < text.length && text.length - open < 2 * MAX_HELD &&
           found->flags[open] && found->flags[open - 1])
        open--;
    return open;
}

void sp_redact_piece(const sp_redactor *redactor, sp_redaction *state, sp_text piece, bool is_last,
                     sp_buf *out)
{
    sp_buf *held = &state->held;
    if (!redactor->forms || !redactor->forms->count) {
        sp_buf_add_text(out, piece);
        return;
    }
    sp_buf_add_text(held, piece);
    search found = {sp_buf_text(held), .failed = held->failed};
    find_secrets(redactor->forms, &found, MAX_LAYERS);
    size_t kept = is_last ? held->length : find_unsettled(redactor->forms, &found);
    /* Most lines end in a letter that some secret starts with, and must not wait for that. */
    bool ends_line = held->length && held->data[held->length - 1] == '\n';
    size_t end = ends_line && held->length - kept <= SHORTEST_ENCODED ? held->length : kept;
    end = SP_MAX(end, state->given);

    search ready = {{found.text.data + state->given, end - state->given},
                    found.flags ? found.flags + state->given : NULL};
    out->failed |= found.failed;
    if (ready.flags)
        add_unflagged(out, &ready);
    else
        sp_buf_add_text(out, ready.text);
    free(found.flags);
    state->given = end - kept;
    if (kept) {
        memmove(held->data, held->data + kept, held->length - kept);
        sp_buf_truncate(held, held->length - kept);
    }
    if (is_last)
        sp_buf_free(held);
}

/* Whether anything was removed, or memory ran out. */
static bool redact_copy(const sp_redactor *redactor, const char *string, sp_buf *copy)
{
    sp_buf_add_text(copy, sp_text_of(string));
    sp_redact(redactor, copy);
    return !sp_text_equal(sp_buf_text(copy), sp_text_of(string));
}

sp_error *sp_redact_error(const sp_redactor *redactor, sp_error *error)
{
    if (!error || !redactor->forms)
        return error;
    sp_buf message = {0};
    sp_buf details = {0};
    bool changed = redact_copy(redactor, error->message, &message);
    changed |= redact_copy(redactor, error->details, &details);
    if (changed) {
        /* A secret that spanned more than a string leaves no JSON behind, and so no details. */
        sp_json *parsed = sp_json_parse_own(&details);
        sp_error *clean = sp_error_from_buf(error->status, &message);
        clean = sp_error_with_details(sp_error_retryable(clean, error->retryable),
                                      parsed ? details.data : NULL);
        sp_json_free(parsed);
        sp_error_free(error);
        error = clean;
    }
    sp_buf_free(&message);
    sp_buf_free(&details);
    return error;
}

void sp_redactor_free(sp_redactor *redactor)
{
    form_table *table = redactor->forms;
    if (!table)
        return;
    for (form *item = table->all, *next; item; item = next) {
        next = item->next;
        explicit_bzero(item->bytes, item->length);
        free(item);
    }
    free(table->slots);
    free(table);
    redactor->forms = NULL;
}
