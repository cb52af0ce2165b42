/* seepient chat */
#include "command.h"
#include "editor.h"
#include "input.h"
#include "output.h"
#include "signals.h"
#include "watch.h"

#include <sys/random.h>
#include <time.h>
#include <unistd.h>

typedef struct {
    seepient_agent *agent;
    char *id;
    bool has_user; /* who sees the prompts, and can try again */
    cli_editor *editor;
    bool has_said_anything;
    seepient_error *error;
} cli_chat;

/* A byte at a time, since an answer to an approval may follow on the same descriptor. */
static char *read_plain_line(cli_chat *chat)
{
    char *line, byte = 0;
    size_t length, taken = 0;
    FILE *stream = must(open_memstream(&line, &length));
    while (byte != '\n' && !chat->error && signals_await(STDIN_FILENO, POLLIN, -1) &&
           read(STDIN_FILENO, &byte, 1) == 1) {
        if (!byte || ++taken > (size_t)MAX_TEXT_MIB << 20)
            chat->error = error_format(SEEPIENT_INVALID_ARGUMENT,
                                       "A line is not text, or is longer than %d MiB. Give "
                                       "UTF-8, with a prompt on each line.",
                                       MAX_TEXT_MIB);
        fputc(byte, stream);
    }
    must(fclose(stream) == 0 ? line : NULL);
    while (length && strchr("\r\n", line[length - 1]))
        line[--length] = '\0';
    if (strncmp(line, "\xef\xbb\xbf", 3) == 0)
        memmove(line, line + 3, length - 2);
    if (taken && !chat->error && !signals_caught())
        return line;
    free(line);
    return NULL;
}

static char *read_line(cli_chat *chat, const char *prompt)
{
    if (chat->editor)
        return editor_read(chat->editor, prompt);
    if (chat->has_user) {
        fputs(prompt, stderr);
        fflush(stderr);
    }
    return read_plain_line(chat);
}

/* A line that ends with a backslash goes on with the next. NULL as for a line. */
static char *read_prompt(cli_chat *chat)
{
    char *prompt = NULL, *line;
    size_t length;
    FILE *stream = must(open_memstream(&prompt, &length));
    for (bool goes_on = true; goes_on && (line = read_line(chat, ftell(stream) ? "… " : "> "));) {
        size_t size = strlen(line);
        if ((goes_on = size && line[size - 1] == '\\'))
            line[size - 1] = '\n';
        fprintf(stream, "%s%s", line, goes_on ? "" : " ");
        free(line);
    }
    must(fclose(stream) == 0 ? prompt : NULL);
    if (length && !chat->error && !signals_caught()) {
        text_trim(prompt);
        return prompt;
    }
    free(prompt);
    return NULL;
}

/* A user is told of a turn's failure and goes on, unless no later turn could work either. */
static void take_turn(cli_chat *chat, const char *prompt)
{
    seepient_result *result;
    chat->error = watch_turn(chat->agent, prompt, &result);
    const seepient_error *failure = seepient_result_error(result);
    seepient_status status = failure ? seepient_error_status(failure) : SEEPIENT_OK;
    chat->has_said_anything |=
        seepient_value_first(seepient_value_get(seepient_result_data(result), "steps")) != NULL;
    if (failure && !chat->error && (!chat->has_user || status == SEEPIENT_CONFLICT))
        chat->error = seepient_error_new(status, seepient_error_message(failure));
    else if (failure)
        put_error(failure);
    seepient_result_free(result);
}

static void converse(cli_chat *chat)
{
    for (bool goes_on = true; goes_on && !chat->error && !signals_caught();) {
        char *prompt = read_prompt(chat);
        if (!prompt && chat->has_user)
            fputc('\n', stderr);
        goes_on = prompt ? !same(prompt, "/exit") : signals_caught();
        if (goes_on && prompt && *prompt)
            take_turn(chat, prompt);
        free(prompt);
        if (chat->has_user)
            signals_forget_interrupt();
    }
    if (!chat->error && signals_caught())
        chat->error = signals_error();
}

static char *new_id(void)
{
    char date[16] = "";
    uint32_t random = (uint32_t)getpid();
    if (getrandom(&random, sizeof random, 0) < 0)
        random ^= (uint32_t)time(NULL);
    strftime(date, sizeof date, "%Y%m%d", gmtime_r(&(time_t){time(NULL)}, &(struct tm){0}));
    return text_format("%s-%08x", date, random);
}

static seepient_error *find_latest(const cli_call *call, char **id)
{
    seepient_value *sessions;
    seepient_error *error;
    if (seepient_session_list(call->options, 0, 1, &sessions, &error) != SEEPIENT_OK)
        return error;
    if (seepient_value_first(sessions))
        *id = text_format("%s", string_at(seepient_value_first(sessions), "id"));
    else
        error = error_format(SEEPIENT_NOT_FOUND, "There is no session yet. Leave out --continue.");
    seepient_value_free(sessions);
    return error;
}

static seepient_error *choose_session(cli_call *call, char **id)
{
    const char *named = call->flags[FLAG_SESSION];
    if (named && call->flags[FLAG_CONTINUE])
        return usage_error(call, "Give --session or --continue, not both.");
    if (call->flags[FLAG_CONTINUE])
        return find_latest(call, id);
    if (named || (named = string_at(call->file, "sessionId")))
        *id = text_format("%s", named);
    else if (!flags_keep_no_state(call))
        *id = new_id();
    return NULL;
}

static seepient_error *open_agent(cli_call *call, cli_chat *chat)
{
    seepient_error *error = choose_session(call, &chat->id);
    if (error)
        return error;
    watch_prepare(call->options);
    if (!chat->id)
        seepient_create(call->options, &chat->agent, &error);
    else
        error = sessions_open(call, chat->id, &chat->agent);
    return error;
}

static void tell(const char *before, const char *id, const char *after)
{
    put_style(stderr, STYLE_DIM);
    fputs(before, stderr);
    put_safe(stderr, id);
    fputs(after, stderr);
    put_style(stderr, STYLE_PLAIN);
    fputc('\n', stderr);
}

static seepient_error *greet(const cli_chat *chat)
{
    seepient_value *history;
    seepient_error *error;
    if (seepient_agent_history(chat->agent, &history, &error) != SEEPIENT_OK)
        return error;
    if (seepient_value_first(seepient_value_get(history, "messages")))
        tell("Going on with the session ", chat->id, ".");
    tell("Ctrl-C stops a turn, and Ctrl-D ends the chat.", "", "");
    seepient_value_free(history);
    return NULL;
}

static seepient_error *run_chat(cli_call *call)
{
    signals_catch();
    cli_chat chat = {.has_user = isatty(STDIN_FILENO) && isatty(STDERR_FILENO)};
    chat.error = open_agent(call, &chat);
    if (!chat.error && chat.has_user && !(chat.error = greet(&chat)))
        chat.editor = editor_open();
    converse(&chat);
    editor_close(chat.editor);
    if (chat.has_user && chat.id && chat.has_said_anything)
        tell("To go on: seepient chat --session ", chat.id, "");
    seepient_agent_free(chat.agent);
    free(chat.id);
    return chat.error;
}

const cli_command chat_command = {
    .name = "chat",
    .flags = AGENT_FLAGS | TAKES(SESSION) | TAKES(CONTINUE),
    .summary = "Talk with an agent, in a session that is kept",
    .details =
        "Each line is a prompt; end one with \\ to go on in the next. Ctrl-C stops the turn\n"
        "or drops the line, and Ctrl-D or /exit ends the chat. With piped input, the first\n"
        "turn that fails ends it.",
    .run = run_chat,
};
