/* Reading files and standard input. */
#ifndef CLI_INPUT_H
#define CLI_INPUT_H

#include "command.h"

enum { MAX_TEXT_MIB = 64, MAX_IMAGE_MIB = 20, MAX_KEY_MIB = 1 };

/* `data` is followed by a NUL, and is yours to free() even after a failure. */
typedef struct {
    char *data;
    size_t length;
} cli_input;

/* The path "-" is standard input. */
seepient_error *input_read(const char *path, size_t max_mib, cli_input *input);

/* The same without a BOM and with plain line feeds. Refuses what is not UTF-8 text. */
seepient_error *input_read_text(const char *path, size_t max_mib, cli_input *input);

/* The same for the file that a command is about. */
seepient_error *input_read_document(cli_call *call, const char *path, cli_input *input);

/* The library is given texts, and says which of them is at fault. This is the name of the file that
 * that one came from, or NULL. The options' own file is not among them. */
const char *input_at_fault(const cli_call *call, const seepient_error *error);

/* A key without the white space around it: asked for without echo if standard input is a
 * terminal, and otherwise all of that input. It may be empty, and is yours to free(). */
seepient_error *input_read_key(const char *question, char **key);

#endif
