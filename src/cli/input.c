#include "input.h"

#include "signals.h"
#include "terminal.h"
#include "text.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <locale.h>
#include <stdio.h>
#include <unistd.h>
#include <wchar.h>

enum { MIB = 1024 * 1024, PATIENCE_MS = 3000 };

static bool is_standard_input(const char *path)
{
    return same(path, "-") || same(path, "/dev/stdin");
}

static const char *name_of(const char *path)
{
    return is_standard_input(path) ? "standard input" : path;
}

static seepient_error *unreadable(const char *path)
{
    return error_format(errno == ENOENT ? SEEPIENT_NOT_FOUND : SEEPIENT_IO_ERROR,
                        "Cannot read %s: %s.", name_of(path), strerror(errno));
}

static seepient_error *read_to_end(int fd, const char *path, size_t max_mib, cli_input *input)
{
    size_t capacity = 0;
    for (ssize_t got = 1; got;) {
        if (input->length > max_mib * MIB)
            return error_format(SEEPIENT_LIMIT_EXCEEDED, "Cannot read %s: it is over %zu MiB.",
                                name_of(path), max_mib);
        if (input->length == capacity) {
            capacity = capacity < max_mib * MIB / 2 ? capacity * 2 + 4096 : max_mib * MIB + 1;
            input->data = must(realloc(input->data, capacity + 1));
        }
        signals_await(fd, POLLIN, -1);
        if (signals_caught())
            return signals_error();
        got = read(fd, input->data + input->length, capacity - input->length);
        if (got < 0)
            return unreadable(path);
        input->length += (size_t)got;
        input->data[input->length] = '\0';
    }
    return NULL;
}

seepient_error *input_read(const char *path, size_t max_mib, cli_input *input)
{
    *input = (cli_input){must(calloc(1, 1)), 0};
    if (is_standard_input(path)) {
        /* A parent that leaves its pipe open and silent would otherwise look like a hang. */
        if (!signals_await(STDIN_FILENO, POLLIN, PATIENCE_MS) && !signals_caught())
            fputs("Waiting for standard input. If none is coming, add < /dev/null.\n", stderr);
        return read_to_end(STDIN_FILENO, path, max_mib, input);
    }
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return unreadable(path);
    seepient_error *error = read_to_end(fd, path, max_mib, input);
    close(fd);
    return error;
}

/* The line of the first byte that is not UTF-8, or 0. */
static size_t first_invalid_line(const char *text, size_t *column)
{
    locale_t utf8 = must(newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL));
    locale_t former = uselocale(utf8);
    size_t line = 1;
    mbstate_t state = {0};
    size_t size;
    while (*text && (size = *text & 0x80 ? mbrlen(text, MB_CUR_MAX, &state) : 1) <= MB_LEN_MAX) {
        bool ends_line = *text == '\n' || (*text == '\r' && text[1] != '\n');
        line += ends_line;
        *column = ends_line ? 1 : *column + 1;
        text += size;
    }
    uselocale(former);
    freelocale(utf8);
    return *text ? line : 0;
}

seepient_error *input_read_text(const char *path, size_t max_mib, cli_input *input)
{
    seepient_error *error = input_read(path, max_mib, input);
    if (error)
        return error;
    if (strlen(input->data) < input->length)
        return error_format(SEEPIENT_INVALID_ARGUMENT,
                            "Cannot read %s: it holds NUL bytes, as UTF-16 and binary files do. "
                            "Save it as UTF-8.",
                            name_of(path));
    const char *from = input->data + (strncmp(input->data, "\xef\xbb\xbf", 3) == 0 ? 3 : 0);
    size_t column = 1;
    size_t line = first_invalid_line(from, &column);
    if (line)
        return error_format(SEEPIENT_INVALID_ARGUMENT,
                            "Cannot read %s: line %zu, column %zu is not valid UTF-8. Save it as "
                            "UTF-8.",
                            name_of(path), line, column);
    input->length = 0;
    for (; *from; from++) {
        if (from[0] != '\r' || from[1] != '\n')
            input->data[input->length++] = (char)(*from == '\r' ? '\n' : *from);
    }
    input->data[input->length] = '\0';
    return NULL;
}

seepient_error *input_read_document(cli_call *call, const char *path, cli_input *input)
{
    call->document = path;
    return input_read_text(path, MAX_TEXT_MIB, input);
}

const char *input_at_fault(const cli_call *call, const seepient_error *error)
{
    const struct {
        const char *subject, *path;
    } texts[] = {
        {"mcpServers", call->flags[FLAG_MCP]}, {"The secrets", call->flags[FLAG_SECRETS]},
        {"The definition", call->document},    {"#", call->document},
        {"The document", call->document},      {"The draft", call->document},
    };
    for (size_t i = 0; error && i < sizeof texts / sizeof *texts; i++)
        if (texts[i].path &&
            strncmp(seepient_error_message(error), texts[i].subject, strlen(texts[i].subject)) == 0)
            return name_of(texts[i].path);
    return NULL;
}

seepient_error *input_read_key(const char *question, char **key)
{
    if (isatty(STDIN_FILENO))
        return terminal_ask(question, TERMINAL_HIDE, key);
    cli_input input;
    seepient_error *error = input_read_text("-", MAX_KEY_MIB, &input);
    *key = input.data;
    if (!error)
        text_trim(*key);
    return error;
}
