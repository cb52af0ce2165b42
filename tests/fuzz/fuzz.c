#include "fuzz.h"

#include "base/utf8.h"

#include <signal.h>
#include <stdio.h>
#include <sys/time.h>

#define SEPARATOR "\n====\n"

/* Of the processor, since a campaign may have to wait long for its turn. */
enum { SECONDS_FOR_AN_INPUT = 10 };

sp_arena fuzz_arena;

void fuzz_fail(const char *file, int line, const char *property, const char *evidence)
{
    fprintf(stderr, "%s:%d: this does not hold: %s\n%s\n", file, line, property, evidence);
    abort();
}

void fuzz_check_same(const char *file, int line, sp_text a, sp_text b)
{
    if (sp_text_equal(a, b))
        return;
    sp_buf both = {0};
    sp_utf8_display(&both, a, false);
    sp_buf_add_char(&both, '\n');
    sp_utf8_display(&both, b, false);
    fuzz_fail(file, line, "these two are the same", both.data);
}

void fuzz_check_works(const char *file, int line, sp_error *error)
{
    if (error)
        fuzz_fail(file, line, "it succeeds", error->message);
}

void fuzz_check_utf8(sp_text text)
{
    CHECK(sp_utf8_valid_length(text) == text.length, sp_arena_text(&fuzz_arena, text).data);
}

void fuzz_check_json(sp_text text)
{
    const sp_json *json;
    sp_error *error = sp_json_parse_in(&fuzz_arena, text, &json);
    /* These are JSON, though the strict parser does not take them. */
    if (error && !strstr(error->message, "appears twice") && !strstr(error->message, "nest more") &&
        !strstr(error->message, "holds \\u0000"))
        fuzz_fail(__FILE__, __LINE__, error->message, sp_arena_text(&fuzz_arena, text).data);
    sp_error_free(error);
}

bool fuzz_accepts(sp_error *error)
{
    if (!error)
        return true;
    CHECK(error->status != SEEPIENT_OK && error->status != SEEPIENT_NO_MEMORY, error->message);
    CHECK(*error->message, "");
    fuzz_check_utf8(sp_text_of(error->message));
    if (error->details)
        fuzz_check_json(sp_text_of(error->details));
    sp_error_free(error);
    return false;
}

sp_text fuzz_section(sp_text *input)
{
    const char *end = memmem(input->data, input->length, SEPARATOR, strlen(SEPARATOR));
    size_t length = end ? (size_t)(end - input->data) : input->length;
    char *copy = sp_arena_own(&fuzz_arena, calloc(length + 1, 1), free);
    memcpy(copy, input->data, length);
    size_t taken = end ? length + strlen(SEPARATOR) : length;
    *input = (sp_text){input->data + taken, input->length - taken};
    return (sp_text){copy, length};
}

const sp_json *fuzz_json_section(sp_text *input)
{
    const sp_json *json;
    fuzz_accepts(sp_json_parse_in(&fuzz_arena, fuzz_section(input), &json));
    return json;
}

void fuzz_feed(sp_text bytes, bool in_pieces, bool (*feed)(void *context, sp_text piece),
               void *context)
{
    uint64_t state = 0;
    for (size_t i = 0; i < bytes.length; i++)
        state = state * 31 + (uint8_t)bytes.data[i];
    size_t most = (size_t)1 << state % 7;
    bool goes_on = true;
    for (size_t at = 0, size; goes_on && at < bytes.length; at += size) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        size = SP_MIN(in_pieces ? 1 + (state >> 33) % most : SIZE_MAX, bytes.length - at);
        char *piece = memcpy(malloc(size), bytes.data + at, size);
        goes_on = feed(context, (sp_text){piece, size});
        free(piece);
    }
}

sp_text fuzz_keep(sp_buf *buf)
{
    CHECK(!buf->failed, sp_buf_string(buf));
    return sp_arena_adopt(&fuzz_arena, buf);
}

sp_text fuzz_canonical(const sp_json *json)
{
    sp_buf out = {0};
    sp_put_canonical(&out, NULL, json);
    return fuzz_keep(&out);
}

/* The linker puts these two in the place of calls that reach outside: see CMakeLists.txt. */
void fuzz_refuse(void);
void *fuzz_skip(void);

void fuzz_refuse(void)
{
    fuzz_fail(__FILE__, __LINE__, "a target has no effect", "");
}

void *fuzz_skip(void)
{
    return NULL;
}

/* libFuzzer takes SIGUSR1 as the word to stop, and keeps the input of an abort. */
static void on_time_used(int number)
{
    raise(number == SIGXCPU ? SIGUSR1 : SIGABRT);
}

/* NOLINTNEXTLINE(readability-non-const-parameter) */
int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    (void)argc, (void)argv;
    struct sigaction action = {.sa_handler = on_time_used, .sa_flags = SA_RESTART};
    sigaction(SIGXCPU, &action, NULL);
    sigaction(SIGVTALRM, &action, NULL);
    /* Options may name any variable, and an input must mean the same everywhere. */
    clearenv();
    setenv("HOME", "/nonexistent", true);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_sec = SECONDS_FOR_AN_INPUT}, NULL);
    fuzz_one((sp_text){size ? (const char *)data : "", size});
    sp_arena_free(&fuzz_arena);
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){0}, NULL);
    return 0;
}
