#include "widget.h"

#include "output.h"

#include <locale.h>
#include <wchar.h>

enum { CELL_WIDTH = 80, BAR_WIDTH = 40, GAP = 2 };

#define INDENT "  "

/* How many columns of a terminal it takes: two for most East Asian characters. */
static size_t width_of(const char *text)
{
    static locale_t utf8;
    if (!utf8)
        utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    locale_t previous = uselocale(utf8);
    size_t room = strlen(text) + 1;
    wchar_t *wide = must(calloc(room, sizeof *wide));
    int width = mbstowcs(wide, text, room) == (size_t)-1 ? -1 : wcswidth(wide, room);
    free(wide);
    uselocale(previous);
    return width < 0 ? room - 1 : (size_t)width;
}

/* A string, number or boolean as it is shown, to free(). Null is empty. */
static char *shown(const seepient_value *value, size_t limit)
{
    char *text;
    size_t size;
    FILE *stream = must(open_memstream(&text, &size));
    bool is_json = !seepient_value_string(value) && seepient_value_type(value) > SEEPIENT_TYPE_NULL;
    char *json = is_json ? must(seepient_value_to_json(value)) : NULL;
    put_brief(stream, json ? json : seepient_value_string(value), limit);
    seepient_string_free(json);
    return must(fclose(stream) == 0 ? text : NULL);
}

static void widen(size_t *width, const seepient_value *value)
{
    char *text = shown(value, CELL_WIDTH);
    size_t own = width_of(text);
    *width = own > *width ? own : *width;
    free(text);
}

static void repeat(const char *mark, size_t count)
{
    while (count--)
        fputs(mark, stderr);
}

/* Numbers stand at the right. The last cell of a line has no padding after it. */
static void draw_cell(const seepient_value *value, size_t width, bool is_last)
{
    char *text = shown(value, CELL_WIDTH);
    size_t padding = width - width_of(text);
    bool is_number = seepient_value_type(value) == SEEPIENT_TYPE_NUMBER;
    repeat(" ", is_number ? padding : 0);
    fputs(text, stderr);
    repeat(" ", is_last ? 0 : GAP + (is_number ? 0 : padding));
    free(text);
}

static void measure_row(const seepient_value *row, size_t *widths)
{
    FOR_EACH (cell, row)
        widen(widths++, cell);
}

static void draw_row(const seepient_value *row, const size_t *widths)
{
    fputs(INDENT, stderr);
    FOR_EACH (cell, row)
        draw_cell(cell, *widths++, !seepient_value_next(cell));
    fputc('\n', stderr);
}

static void draw_table(const seepient_value *widget)
{
    const seepient_value *columns = seepient_value_get(widget, "columns");
    const seepient_value *rows = seepient_value_get(widget, "rows");
    size_t count = 0;
    FOR_EACH (column, columns)
        count++;
    size_t *widths = must(calloc(count + 1, sizeof *widths));
    measure_row(columns, widths);
    FOR_EACH (row, rows)
        measure_row(row, widths);
    draw_row(columns, widths);
    for (size_t i = 0; i < count; i++) {
        repeat(" ", GAP);
        repeat("─", widths[i]);
    }
    fputc('\n', stderr);
    FOR_EACH (row, rows)
        draw_row(row, widths);
    free(widths);
}

static void draw_entries(const seepient_value *widget)
{
    size_t width = 0;
    FOR_EACH (entry, seepient_value_get(widget, "entries"))
        widen(&width, seepient_value_get(entry, "key"));
    FOR_EACH (entry, seepient_value_get(widget, "entries")) {
        char *value = shown(seepient_value_get(entry, "value"), SIZE_MAX);
        fputs(INDENT, stderr);
        draw_cell(seepient_value_get(entry, "key"), width, false);
        fprintf(stderr, "%s\n", value);
        free(value);
    }
}

/* One scale for all series, from `low` to `high`, which have zero between them. */
typedef struct {
    double low, high;
    size_t label_width, value_width;
} chart_scale;

static size_t place_on(const chart_scale *scale, double value)
{
    double span = scale->high - scale->low;
    return span > 0 ? (size_t)((value - scale->low) / span * BAR_WIDTH + 0.5) : 0;
}

static void draw_series(const seepient_value *widget, const seepient_value *series,
                        const chart_scale *scale)
{
    const seepient_value *label = seepient_value_first(seepient_value_get(widget, "labels"));
    size_t zero = place_on(scale, 0);
    put_line(stderr, INDENT, string_at(series, "name"), "");
    FOR_EACH (value, seepient_value_get(series, "values")) {
        size_t end = place_on(scale, seepient_value_number(value));
        fputs(INDENT INDENT, stderr);
        draw_cell(label, scale->label_width, false);
        draw_cell(value, scale->value_width, false);
        if (same(string_at(widget, "chartType"), "line")) {
            repeat(" ", end);
            fputs("●", stderr);
        } else {
            repeat(" ", end < zero ? end : zero);
            repeat("█", end < zero ? zero - end : end - zero);
        }
        fputc('\n', stderr);
        label = seepient_value_next(label);
    }
}

static void draw_chart(const seepient_value *widget)
{
    chart_scale scale = {0};
    FOR_EACH (label, seepient_value_get(widget, "labels"))
        widen(&scale.label_width, label);
    FOR_EACH (series, seepient_value_get(widget, "series")) {
        FOR_EACH (value, seepient_value_get(series, "values")) {
            double number = seepient_value_number(value);
            scale.low = number < scale.low ? number : scale.low;
            scale.high = number > scale.high ? number : scale.high;
            widen(&scale.value_width, value);
        }
    }
    FOR_EACH (series, seepient_value_get(widget, "series"))
        draw_series(widget, series, &scale);
}

static void draw_diff(const seepient_value *widget)
{
    const char *diff = string_at(widget, "diff");
    char *safe = must(seepient_string_to_display(diff, strlen(diff)));
    for (char *rest = safe, *line; (line = strtok_r(rest, "\n", &rest));) {
        fputs(INDENT, stderr);
        put_styled(stderr, style_of_diff(line), line);
        fputc('\n', stderr);
    }
    seepient_string_free(safe);
}

static void draw_form(const seepient_value *widget)
{
    FOR_EACH (field, seepient_value_get(widget, "fields")) {
        const seepient_value *options = seepient_value_get(field, "options");
        fputs(INDENT, stderr);
        put_safe(stderr, string_at(field, "label"));
        fputs(seepient_value_bool(seepient_value_get(field, "required")) ? " (required): [" : ": [",
              stderr);
        if (!options)
            put_safe(stderr, string_at(field, "type"));
        FOR_EACH (option, options) {
            put_safe(stderr, seepient_value_string(option));
            fputs(seepient_value_next(option) ? " | " : "", stderr);
        }
        fputs("]\n", stderr);
    }
}

static void draw_todos(const seepient_value *widget)
{
    FOR_EACH (todo, seepient_value_get(widget, "todos")) {
        const char *status = string_at(todo, "status");
        if (same(status, "completed"))
            put_styled(stderr, STYLE_GREEN, INDENT "[x] ");
        else if (same(status, "in_progress"))
            put_styled(stderr, STYLE_YELLOW, INDENT "[>] ");
        else
            fputs(INDENT "[ ] ", stderr);
        put_safe(stderr, string_at(todo, "content"));
        fputc('\n', stderr);
    }
}

void widget_draw(const seepient_value *widget)
{
    static const struct {
        const char *kind;
        void (*draw)(const seepient_value *widget);
    } kinds[] = {{"table", draw_table}, {"key-value", draw_entries}, {"chart", draw_chart},
                 {"diff", draw_diff},   {"form", draw_form},         {"todos", draw_todos}};
    if (string_at(widget, "title")) {
        fputs(INDENT, stderr);
        put_style(stderr, STYLE_BOLD);
        put_safe(stderr, string_at(widget, "title"));
        put_style(stderr, STYLE_PLAIN);
        fputc('\n', stderr);
    }
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
        if (same(string_at(widget, "kind"), kinds[i].kind))
            kinds[i].draw(widget);
}
