#include "progress.h"

#include "output.h"
#include "signals.h"
#include "widget.h"

#include <limits.h>
#include <unistd.h>

enum { NAME_WIDTH = 64, ARGUMENT_WIDTH = 48, RESULT_WIDTH = 60, FAILURE_WIDTH = 400 };
enum { MAX_ARGUMENTS = 6 };

/* In pieces that cannot block, so that a reader who has stalled does not hold up Ctrl-C. */
static void write_out(cli_progress *progress, const char *text, size_t length)
{
    while (length && !progress->error) {
        if (!signals_await(STDOUT_FILENO, POLLOUT, -1)) {
            progress->error = signals_error();
            return;
        }
        ssize_t written = write(STDOUT_FILENO, text, length < PIPE_BUF ? length : PIPE_BUF);
        if (written < 0) {
            progress->error = output_error();
            return;
        }
        text += written;
        length -= (size_t)written;
        progress->in_line = text[-1] != '\n';
    }
}

static void show_text(cli_progress *progress, const char *text, size_t length)
{
    if (!isatty(STDOUT_FILENO)) {
        write_out(progress, text, length);
        return;
    }
    char *safe = must(seepient_string_to_display(text, length));
    write_out(progress, safe, strlen(safe));
    seepient_string_free(safe);
}

static void start_line(const char *mark, cli_style style, const char *name)
{
    put_styled(stderr, style, mark);
    put_brief(stderr, name, NAME_WIDTH);
    put_style(stderr, STYLE_DIM);
}

static void end_line(void)
{
    put_style(stderr, STYLE_PLAIN);
    fputc('\n', stderr);
}

static void show_argument(const seepient_value *value)
{
    char *json = seepient_value_string(value) ? NULL : must(seepient_value_to_json(value));
    fputc(' ', stderr);
    if (put_brief(stderr, seepient_value_key(value), NAME_WIDTH))
        fputc('=', stderr);
    put_brief(stderr, json ? json : seepient_value_string(value), ARGUMENT_WIDTH);
    seepient_string_free(json);
}

static void show_call(const seepient_value *call)
{
    start_line("→ ", STYLE_CYAN, string_at(call, "name"));
    int shown = 0;
    FOR_EACH (argument, seepient_value_get(call, "arguments")) {
        if (shown++ == MAX_ARGUMENTS) {
            fputs(" …", stderr);
            break;
        }
        show_argument(argument);
    }
    end_line();
}

/* As the messages about bad arguments, denials and unknown tools do. */
static bool starts_by_naming(const char *message, const char *name)
{
    static const char *const openings[] = {"", "Denied: ", "There is no tool named \""};
    bool found = false;
    for (size_t i = 0; i < sizeof openings / sizeof *openings && !found; i++) {
        char *start = text_format("%s%s", openings[i], name);
        size_t length = strlen(start);
        found = strncmp(message, start, length) == 0 && strchr(" \"", message[length]);
        free(start);
    }
    return found;
}

static void show_result(const seepient_value *result, const char *output)
{
    bool success = seepient_value_bool(seepient_value_get(result, "success"));
    const char *name = string_at(result, "name");
    if (!success && starts_by_naming(output, name))
        name = NULL;
    start_line(success ? "✓ " : "✗ ", success ? STYLE_GREEN : STYLE_RED, name);
    size_t lines = 1;
    for (const char *at = output; (at = strchr(at, '\n')) && *++at;)
        lines++;
    char *first = must(strndup(output, success ? strcspn(output, "\r\n") : strlen(output)));
    fputs(name ? " " : "", stderr);
    put_brief(stderr, first, success ? RESULT_WIDTH : FAILURE_WIDTH);
    free(first);
    if (success && lines > 1)
        fprintf(stderr, " (%zu lines)", lines);
    end_line();
}

/* Each line has a margin, so that a command cannot print what looks like a line of ours. A
 * carriage return, as progress bars use, ends a line too. */
static void show_output(cli_progress *progress, const char *text, size_t length)
{
    for (const char *end = text + length; text < end;) {
        size_t size = 0;
        while (text + size < end && text[size] != '\n' && text[size] != '\r')
            size++;
        bool completes_crlf = progress->after_return && *text == '\n';
        if (!progress->in_output && !completes_crlf)
            put_styled(stderr, STYLE_DIM, "  │ ");
        char *safe = must(seepient_string_to_display(text, size));
        fputs(safe, stderr);
        seepient_string_free(safe);
        text += size;
        progress->in_output = text == end;
        progress->after_return = text < end && *text++ == '\r';
        if (!progress->in_output && !completes_crlf)
            fputc('\n', stderr);
    }
    fflush(stderr);
}

static void show_retry(const seepient_value *attempt)
{
    const seepient_value *wait = seepient_value_get(attempt, "retryInMs");
    if (seepient_value_type(wait) != SEEPIENT_TYPE_NUMBER)
        return;
    put_styled(stderr, STYLE_YELLOW, "! ");
    fprintf(stderr, "Trying again in %.1f s: ", seepient_value_number(wait) / 1000);
    put_brief(stderr, string_at(seepient_value_get(attempt, "error"), "message"), FAILURE_WIDTH);
    fputc('\n', stderr);
}

static void show_summary(const seepient_result *result)
{
    const seepient_value *usage = seepient_value_get(seepient_result_data(result), "usage");
    const seepient_value *cost = seepient_value_get(usage, "cost");
    if (!integer_at(usage, "totalTokens"))
        return;
    put_style(stderr, STYLE_DIM);
    fprintf(stderr, "%lld tokens", integer_at(usage, "totalTokens"));
    if (seepient_value_number(cost) > 0)
        fprintf(stderr, ", $%.4f", seepient_value_number(cost));
    fprintf(stderr, ", run %s", seepient_result_run_id(result));
    end_line();
}

void progress_show(cli_progress *progress, const seepient_event *event)
{
    seepient_event_type type = seepient_event_get_type(event);
    if (type == SEEPIENT_EVENT_TOOL_OUTPUT) {
        show_output(progress, seepient_event_text(event), seepient_event_text_length(event));
        return;
    }
    if (progress->in_output)
        fputc('\n', stderr);
    progress->in_output = progress->after_return = false;
    if (type == SEEPIENT_EVENT_TEXT) {
        if (progress->streams_text)
            show_text(progress, seepient_event_text(event), seepient_event_text_length(event));
        return;
    }
    if (type == SEEPIENT_EVENT_REASONING) {
        if (!progress->is_thinking && !progress->in_line && isatty(STDERR_FILENO))
            put_styled(stderr, STYLE_DIM, "Thinking…\n");
        progress->is_thinking = true;
        fflush(stderr);
        return;
    }
    progress->is_thinking = false;
    if (progress->in_line)
        write_out(progress, "\n", 1);
    if (type == SEEPIENT_EVENT_TOOL_CALL)
        show_call(seepient_event_data(event));
    else if (type == SEEPIENT_EVENT_TOOL_RESULT)
        show_result(seepient_event_data(event), seepient_event_text(event));
    else if (type == SEEPIENT_EVENT_WIDGET)
        widget_draw(seepient_value_get(seepient_event_data(event), "widget"));
    else if (type == SEEPIENT_EVENT_WARNING)
        put_warning(seepient_event_text(event));
    else if (type == SEEPIENT_EVENT_LOG)
        fprintf(stderr, "%s\n", seepient_event_text(event));
    else if (type == SEEPIENT_EVENT_COMPACTION)
        put_styled(stderr, STYLE_DIM, "Summarised earlier messages to make room.\n");
    else if (type == SEEPIENT_EVENT_MODEL_END)
        show_retry(seepient_event_data(event));
    else if (type == SEEPIENT_EVENT_DONE && isatty(STDERR_FILENO))
        show_summary(seepient_event_result(event));
}
