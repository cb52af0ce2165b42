/* Input: a letter that picks a row of `kinds`, a line feed, and what that kind takes. */
#include "fuzz.h"

#include "base/diff.h"
#include "base/encoding.h"
#include "base/escape.h"
#include "base/redact.h"
#include "base/utf8.h"
#include "base/yaml.h"
#include "tools/web/charset.h"
#include "tools/web/markdown.h"

enum { SHORTEST_SECRET = 8 };

static bool has(sp_text text, const char *wanted)
{
    return memmem(text.data, text.length, wanted, strlen(wanted));
}

static bool is_clean(sp_text text)
{
    return sp_utf8_valid_length(text) == text.length && !has(text, "\r") && !has(text, SP_UTF8_BOM);
}

static sp_text as_windows_saves(sp_text text)
{
    sp_buf out = {0};
    sp_buf_add(&out, SP_UTF8_BOM);
    for (size_t i = 0; i < text.length; i++) {
        sp_buf_add(&out, text.data[i] == '\n' ? "\r" : "");
        sp_buf_add_char(&out, text.data[i]);
    }
    return fuzz_keep(&out);
}

/* Takes the error. What was made of a text, or that it was refused. */
static sp_text verdict(sp_error *error, const char *made)
{
    return sp_text_of(fuzz_accepts(error) ? made : "refused");
}

static sp_text read_yaml(sp_text text)
{
    const sp_json *json;
    sp_error *error = sp_yaml_parse_in(&fuzz_arena, text, &json);
    CHECK(!error || strstr(error->message, "YAML at line "), error->message);
    return verdict(error, fuzz_canonical(json).data);
}

static void try_yaml(sp_text text)
{
    sp_text read = read_yaml(text);
    /* Aliases may expand by a multiple of the text's size. */
    if (is_clean(text) && !has(text, "*"))
        CHECK_SAME(read, read_yaml(as_windows_saves(text)));
}

static sp_text read_skill(sp_text text)
{
    sp_skill skill = {"folder"};
    const char *body = NULL;
    sp_error *error = sp_skill_read(&fuzz_arena, text, &skill);
    if (error)
        return verdict(error, "");
    CHECK_WORKS(sp_skill_body(&fuzz_arena, text, &body));
    CHECK(!strchr(skill.name, '\n') && !strchr(skill.description, '\n'), skill.description);
    fuzz_check_utf8(sp_text_of(skill.description));
    return sp_text_of(sp_arena_format(&fuzz_arena, "%s|%s|%d|%s", skill.name, skill.description,
                                      skill.is_manual, body));
}

static void try_skill(sp_text text)
{
    sp_text read = read_skill(text);
    if (is_clean(text))
        CHECK_SAME(read, read_skill(as_windows_saves(text)));
}

/* A Content-Type, and a page. */
static void try_page(sp_text input)
{
    const char *content_type = fuzz_section(&input).data;
    sp_buf decoded = {0};
    bool is_read = fuzz_accepts(sp_charset_decode(&decoded, input, content_type, true));
    sp_text html = fuzz_keep(&decoded);
    fuzz_check_utf8(html);
    sp_markdown page;
    for (int whole = 0; is_read && whole < 2; whole++) {
        if (!fuzz_accepts(sp_markdown_of(&fuzz_arena, html, "https://a.example/b/", whole, &page)))
            return;
        fuzz_check_utf8(page.title);
        fuzz_check_utf8(page.text);
    }
}

typedef struct {
    sp_redactor redactor;
    sp_redaction state;
    sp_buf out;
} redacting;

static bool redact_piece(void *context, sp_text piece)
{
    redacting *self = context;
    sp_redact_piece(&self->redactor, &self->state, piece, false, &self->out);
    return true;
}

static sp_text redacted(const sp_redactor *redactor, sp_text text)
{
    sp_buf out = {0};
    sp_buf_add_text(&out, text);
    sp_redact(redactor, &out);
    return fuzz_keep(&out);
}

/* A secret, and a text, which also gets the secret in each way that we can write it. */
static void try_redaction(sp_text input)
{
    sp_text secret = sp_text_of(fuzz_section(&input).data);
    redacting self = {0};
    if (secret.length < SHORTEST_SECRET || !is_clean(secret) || strpbrk(secret.data, "[] \t\n") ||
        strstr(SP_REDACTED, secret.data))
        return;
    CHECK_WORKS(sp_redactor_add(&self.redactor, secret.data, SHORTEST_SECRET));
    for (sp_escape escape = SP_ESCAPE_NONE; escape <= SP_ESCAPE_JSON; escape++) {
        sp_buf echo = {0};
        sp_add_escaped(&echo, escape, secret);
        CHECK_SAME(redacted(&self.redactor, fuzz_keep(&echo)), sp_text_of(SP_REDACTED));
    }

    sp_text whole = redacted(&self.redactor, input);
    CHECK(!has(whole, secret.data), whole.data);
    fuzz_feed(input, true, redact_piece, &self);
    sp_redact_piece(&self.redactor, &self.state, sp_text_of(""), true, &self.out);
    sp_text pieces = fuzz_keep(&self.out);
    CHECK(!has(pieces, secret.data), pieces.data);
    CHECK(has(pieces, SP_REDACTED) || sp_text_equal(whole, input), pieces.data);
    sp_redactor_free(&self.redactor);
}

static sp_text take_line(sp_text *text)
{
    const char *end = memchr(text->data, '\n', text->length);
    sp_text line = {text->data, end ? (size_t)(end + 1 - text->data) : text->length};
    *text = (sp_text){text->data + line.length, text->length - line.length};
    return line;
}

/* Does what `patch` does. */
static sp_text apply(sp_text diff, sp_text before)
{
    sp_buf out = {0};
    size_t taken = 0;
    take_line(&diff);
    take_line(&diff);
    while (diff.length) {
        sp_text line = take_line(&diff);
        if (*line.data == '@') {
            char *rest;
            size_t first = strtoul(line.data + strlen("@@ -"), &rest, 10);
            for (size_t above = first - (strncmp(rest, ",0", 2) != 0); taken < above; taken++)
                sp_buf_add_text(&out, take_line(&before));
            continue;
        }
        sp_text content = {line.data + 1, line.length - 1};
        if (sp_text_starts_with(diff, "\\ No newline")) {
            take_line(&diff);
            content.length--;
        }
        if (*line.data != '+') {
            CHECK_SAME(content, take_line(&before));
            taken++;
        }
        if (*line.data != '-')
            sp_buf_add_text(&out, content);
    }
    sp_buf_add_text(&out, before);
    return fuzz_keep(&out);
}

/* A file before, and after. */
static void try_diff(sp_text after)
{
    sp_text before = fuzz_section(&after);
    sp_buf out = {0};
    sp_diff(&out, "a", before, "b", after);
    sp_text diff = fuzz_keep(&out);
    if (!sp_text_starts_with(diff, "Binary files"))
        CHECK_SAME(apply(diff, before), after);
}

static const struct {
    char letter;
    void (*try)(sp_text input);
} kinds[] = {
    {'y', try_yaml}, {'s', try_skill}, {'h', try_page}, {'r', try_redaction}, {'d', try_diff}};

void fuzz_one(sp_text input)
{
    for (size_t i = 0; input.length >= 2 && i < SP_COUNT(kinds); i++)
        if (*input.data == kinds[i].letter)
            kinds[i].try((sp_text){input.data + 2, input.length - 2});
}
