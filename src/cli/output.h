/* Printing. Text from a model, a tool, a server or a file goes through here, and stays text. */
#ifndef CLI_OUTPUT_H
#define CLI_OUTPUT_H

#include "text.h"

#include <stdio.h>

typedef enum {
    STYLE_PLAIN = 0,
    STYLE_BOLD = 1,
    STYLE_DIM = 2,
    STYLE_RED = 31,
    STYLE_GREEN = 32,
    STYLE_YELLOW = 33,
    STYLE_CYAN = 36,
} cli_style;

/* Does nothing unless the stream is a terminal and NO_COLOR is unset or empty. */
void put_style(FILE *stream, cli_style style);
void put_styled(FILE *stream, cli_style style, const char *own_text);
cli_style style_of_diff(const char *line);

/* Escaped, on one line, and cut with an ellipsis past `limit` characters. NULL is empty. Returns
 * how many characters that took. */
size_t put_brief(FILE *stream, const char *text, size_t limit);

/* The same, uncut. */
size_t put_safe(FILE *stream, const char *text);

/* The same between two texts of our own, as a line. */
void put_line(FILE *stream, const char *before, const char *text, const char *after);

/* Escaped and indented on stdout, with its line breaks. */
void put_indented(const char *text);

/* A table's cell on stdout, padded to `width` and a gap. NULL is a dash. */
void put_cell(const char *text, size_t width);

/* The width that a column needs for this member of the rows, and for its heading. */
size_t column_width(const seepient_value *rows, const char *key, const char *heading);

/* An object's members on stdout, one to a line. */
void put_fields(const seepient_value *object);

/* JSON on stdout, with no line feed. On a terminal it has more escapes, and the same value. */
void put_json_text(const char *json);
void put_json(const seepient_value *value);
void put_json_line(const seepient_value *value);

/* Takes an array, or NULL after an error. It is printed as JSON, by `put`, or as a note on stderr.
 */
void put_list(seepient_value *list, bool as_json, void (*put)(const seepient_value *list),
              const char *if_empty);

void put_error(const seepient_error *error);
void put_warning(const char *message);

/* For a write to stdout that has just failed. */
seepient_error *output_error(void);

#endif
