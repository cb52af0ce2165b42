#include "output.h"

#include <errno.h>
#include <unistd.h>

void put_style(FILE *stream, cli_style style)
{
    const char *refusal = getenv("NO_COLOR");
    if (!(refusal && *refusal) && !same(getenv("TERM"), "dumb") && isatty(fileno(stream)))
        fprintf(stream, "\033[%dm", (int)style);
}

void put_styled(FILE *stream, cli_style style, const char *own_text)
{
    put_style(stream, style);
    fputs(own_text, stream);
    put_style(stream, STYLE_PLAIN);
}

cli_style style_of_diff(const char *line)
{
    return *line == '+'   ? STYLE_GREEN
           : *line == '-' ? STYLE_RED
           : *line == '@' ? STYLE_CYAN
                          : STYLE_PLAIN;
}

size_t put_brief(FILE *stream, const char *text, size_t limit)
{
    if (!text)
        return 0;
    /* No character takes more than four bytes, so the rest would be cut anyway. */
    size_t length = limit < SIZE_MAX / 8 ? strnlen(text, 4 * (limit + 2)) : strlen(text);
    char *safe = must(seepient_string_to_display(text, length));
    size_t count = 0;
    for (const char *at = safe; *at; at++) {
        bool starts_character = (*at & 0xC0) != 0x80;
        if (starts_character && count++ >= limit) {
            fputs("…", stream);
            break;
        }
        if (*at == '\n' || *at == '\t') {
            fputs(*at == '\n' ? "\\n" : "\\t", stream);
            count++;
        } else {
            putc(*at, stream);
        }
    }
    seepient_string_free(safe);
    return count;
}

size_t put_safe(FILE *stream, const char *text)
{
    return put_brief(stream, text, SIZE_MAX);
}

void put_line(FILE *stream, const char *before, const char *text, const char *after)
{
    fputs(before, stream);
    put_safe(stream, text);
    fprintf(stream, "%s\n", after);
}

void put_indented(const char *text)
{
    while (text && *text) {
        size_t length = strcspn(text, "\n");
        char *safe = must(seepient_string_to_display(text, length));
        printf("  %s\n", safe);
        seepient_string_free(safe);
        text += length + (text[length] != '\0');
    }
}

void put_cell(const char *text, size_t width)
{
    size_t used = put_safe(stdout, text ? text : "-");
    printf("%*s", (int)(used < width ? width - used : 0) + 2, "");
}

size_t column_width(const seepient_value *rows, const char *key, const char *heading)
{
    size_t width = strlen(heading);
    FOR_EACH (row, rows) {
        const char *text = string_at(row, key);
        if (text && strlen(text) > width)
            width = strlen(text);
    }
    return width;
}

static void put_field_value(const seepient_value *value)
{
    if (seepient_value_string(value))
        put_safe(stdout, seepient_value_string(value));
    else
        put_json(value);
    putchar('\n');
}

void put_fields(const seepient_value *object)
{
    enum { KEY_WIDTH = 12 };
    FOR_EACH (member, object) {
        const char *key = seepient_value_key(member);
        if (seepient_value_type(member) == SEEPIENT_TYPE_ARRAY) {
            FOR_EACH (item, member) {
                put_cell(item == seepient_value_first(member) ? key : "", KEY_WIDTH);
                put_field_value(item);
            }
        } else if (seepient_value_type(member) != SEEPIENT_TYPE_NULL &&
                   !same(seepient_value_string(member), "")) {
            put_cell(key, KEY_WIDTH);
            put_field_value(member);
        }
    }
}

static void put_json_escape(unsigned long code_point)
{
    if (code_point > 0xFFFF)
        printf("\\u%04lx\\u%04lx", 0xD7C0 + (code_point >> 10), 0xDC00 + (code_point & 0x3FF));
    else
        printf("\\u%04lx", code_point);
}

void put_json_text(const char *json)
{
    if (!isatty(STDOUT_FILENO)) {
        fputs(json, stdout);
        return;
    }
    /* JSON may hold C1 controls and the like as they are. Their escapes for display, \u{9b} and
     * \x7f, are respelt as JSON's own. */
    char *safe = must(seepient_string_to_display(json, strlen(json)));
    for (char *at = safe; *at; at++) {
        if (strncmp(at, "\\u{", 3) == 0) {
            put_json_escape(strtoul(at + 3, &at, 16));
        } else if (strncmp(at, "\\x7f", 4) == 0) {
            put_json_escape(0x7F);
            at += 3;
        } else {
            if (at[0] == '\\' && at[1])
                putchar(*at++);
            putchar(*at);
        }
    }
    seepient_string_free(safe);
}

void put_json(const seepient_value *value)
{
    char *json = must(seepient_value_to_json(value));
    put_json_text(json);
    seepient_string_free(json);
}

void put_json_line(const seepient_value *value)
{
    put_json(value);
    putchar('\n');
}

void put_list(seepient_value *list, bool as_json, void (*put)(const seepient_value *list),
              const char *if_empty)
{
    if (list && as_json)
        put_json_line(list);
    else if (seepient_value_first(list))
        put(list);
    else if (list)
        fprintf(stderr, "%s\n", if_empty);
    seepient_value_free(list);
}

void put_error(const seepient_error *error)
{
    put_styled(stderr, STYLE_RED, "seepient: ");
    put_line(stderr, "", seepient_error_message(error), "");
}

void put_warning(const char *message)
{
    put_styled(stderr, STYLE_YELLOW, "! ");
    put_line(stderr, "", message, "");
}

seepient_error *output_error(void)
{
    return error_format(SEEPIENT_IO_ERROR, "Cannot write to standard output: %s.", strerror(errno));
}
