#include "question.h"

#include "output.h"

#include <strings.h>

static const struct {
    const char *word;
    seepient_scope scope;
} approvals[] = {
    {"yes", SEEPIENT_SCOPE_ONCE},
    {"run", SEEPIENT_SCOPE_RUN},
    {"project", SEEPIENT_SCOPE_PROJECT},
};

/* The library has escaped the text. Its first line is the title, and it ends with any diff. */
static void show_effect(const char *text)
{
    bool in_diff = false;
    fputc('\n', stderr);
    for (const char *line = text; *line;) {
        size_t length = strcspn(line, "\n");
        in_diff = in_diff || strncmp(line, "--- ", 4) == 0;
        put_style(stderr, line == text ? STYLE_BOLD : in_diff ? style_of_diff(line) : STYLE_PLAIN);
        fwrite(line, 1, length, stderr);
        put_style(stderr, STYLE_PLAIN);
        fputc('\n', stderr);
        line += length + (line[length] == '\n');
    }
}

static void prompt(cli_question *question)
{
    terminal_discard_input(question->terminal);
    question->line.length = 0;
    put_styled(stderr, STYLE_YELLOW, "Allow?");
    fputs(" [y]es, once; for this [r]un; for this [p]roject; [N]o, or n REASON: ", stderr);
    fflush(stderr);
}

static void close_question(cli_question *question)
{
    seepient_event_free(question->request);
    question->request = NULL;
}

void question_open(cli_question *question, seepient_event *request)
{
    if (!seepient_event_is_open(request))
        return;
    question->request = seepient_event_retain(request);
    show_effect(seepient_event_text(request));
    prompt(question);
}

/* Whether the first `length` bytes of the answer are the word, or its first letter. */
static bool says(const char *answer, size_t length, const char *word)
{
    return (length == 1 || length == strlen(word)) && strncasecmp(answer, word, length) == 0;
}

/* False if the answer is none of those offered. "Yes, but" is no yes. */
static bool give_answer(seepient_event *request, const char *answer)
{
    for (size_t i = 0; i < sizeof approvals / sizeof *approvals; i++) {
        if (says(answer, strlen(answer), approvals[i].word)) {
            seepient_event_allow(request, approvals[i].scope);
            return true;
        }
    }
    static const char separators[] = " ,:";
    size_t length = strcspn(answer, separators);
    if (*answer && !says(answer, length, "no"))
        return false;
    const char *reason = answer + length + strspn(answer + length, separators);
    /* A reason that the library cannot take must not keep the denial from it. */
    if (seepient_event_deny(request, *reason ? reason : NULL) == SEEPIENT_INVALID_ARGUMENT)
        seepient_event_deny(request, NULL);
    return true;
}

void question_read(cli_question *question)
{
    line_state state = terminal_read(question->terminal, &question->line);
    if (state == LINE_PARTIAL)
        return;
    if (state == LINE_CLOSED)
        fputc('\n', stderr);
    if (give_answer(question->request, state == LINE_CLOSED ? "" : question->line.text))
        close_question(question);
    else
        prompt(question);
}

void question_check(cli_question *question)
{
    if (!question->request || seepient_event_is_open(question->request))
        return;
    terminal_discard_input(question->terminal);
    fputs("\nThe question was withdrawn, and the action was not done.\n", stderr);
    close_question(question);
}
