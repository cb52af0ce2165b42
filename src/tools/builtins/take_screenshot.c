/* Takes a picture of a page, and gives it to the model or commits it as a file. */
#include "base/action/browser.h"
#include "base/encoding.h"
#include "base/image.h"
#include "base/shape.h"
#include "tools/builtins/builtins.h"
#include "tools/entry.h"
#include "tools/result.h"

#include <curl/curl.h>

#define SETTINGS "toolSettings.take_screenshot"

typedef struct {
    const char *program;
    sp_strings origins;
    int64_t load_ms, timeout_ms;
} browser;

static const sp_field fields[] = {
    SP_FIELD("program", STRING, browser, program),
    SP_FIELD("origins", STRINGS, browser, origins),
    SP_FIELD("loadMs", INTEGER, browser, load_ms, .min = 1, .max = 600000),
    SP_FIELD("timeoutMs", INTEGER, browser, timeout_ms, .min = 1, .max = 600000),
    {0},
};
static const sp_shape shape = {fields, sizeof(browser),
                               &(const browser){.load_ms = 15000, .timeout_ms = 60000}};

static sp_error *set_up(sp_arena *arena, const sp_json *settings, const sp_surroundings *around,
                        sp_tool *tool)
{
    static const char *const names[] = {"chromium", "chromium-browser", "google-chrome"};
    browser *self = sp_arena_alloc(arena, 1, sizeof *self);
    if (!self)
        return sp_error_no_memory();
    sp_error *error = sp_shape_read(&shape, settings, SETTINGS, arena, self);
    if (error || (error = sp_origins_settle(arena, SETTINGS ".origins", self->origins)))
        return error;
    if (self->program && self->program[0] != '/')
        return sp_error_new(SEEPIENT_INVALID_OPTION, SETTINGS ".program must be an absolute path.");
    for (size_t i = 0; i < SP_COUNT(names) && !self->program; i++)
        self->program = around->find_program(around, arena, names[i]);
    if (!self->program)
        return sp_error_new(SEEPIENT_NOT_FOUND, "take_screenshot needs Chromium. Install chromium "
                                                "on PATH, or set " SETTINGS ".program.");
    tool->facts.origins = self->origins;
    tool->detail = self;
    return NULL;
}

static sp_error *draft_shot(sp_call *call, const char *path)
{
    const browser *self = call->tool->detail;
    const char *url = sp_json_get_string(call->arguments, "url");
    if (path && !curl_strequal(sp_text_of(strrchr(path, '.')).data, ".png"))
        return sp_error_new(SEEPIENT_INVALID_ARGUMENT,
                            "The picture is a PNG, so its path must end with .png.");
    sp_shot *shot = call->state = sp_arena_alloc(call->arena, 1, sizeof *shot);
    if (!shot)
        return sp_error_no_memory();
    *shot = (sp_shot){.program = self->program,
                      .fragment = sp_text_of(strchr(url, '#')).data,
                      .width = sp_json_get_integer(call->arguments, "width"),
                      .height = sp_json_get_integer(call->arguments, "height"),
                      .full_page = sp_json_bool(sp_json_get(call->arguments, "fullPage")),
                      .load_ms = self->load_ms,
                      .url = url};
    call->draft = (sp_draft){SP_OP_BROKER, SEEPIENT_RISK_SAFE, .service = SP_SERVICE_BROWSER,
                             .fetch = {"GET", url, .timeout_ms = self->timeout_ms}, .detail = shot};
    return NULL;
}

static void describe(sp_buf *out, const sp_shot *shot, int status)
{
    sp_buf_format(out, "A screenshot of %s, %d by %d pixels.", shot->url, (int)shot->width,
                  (int)SP_MIN(SP_MAX(shot->height, shot->page_height), SP_TALLEST_SHOT));
    if (status >= 400)
        sp_buf_format(out, " The page has HTTP status %d.", status);
    if (shot->page_height > SP_TALLEST_SHOT)
        sp_buf_format(out, " That is the top of %d.", (int)shot->page_height);
    if (shot->was_loading)
        sp_buf_add(out, " The page had not finished loading.");
    if (shot->failures)
        sp_buf_format(out, " %zu of its requests failed or were refused. The first: %s.",
                      shot->failures, shot->first_failure);
}

static sp_error *advance(sp_call *call, sp_yield *yield)
{
    const char *path = sp_json_get_string(call->arguments, "path");
    *yield = call->stage < (path ? 2 : 1) ? SP_YIELD_DRAFT : SP_YIELD_RESULT;
    if (!call->stage)
        return draft_shot(call, path);
    if (call->stage == 2) {
        sp_buf_format(sp_result_text(call), " Saved as %s.", path);
        return NULL;
    }
    describe(sp_result_text(call), call->state, call->outcome.status);
    if (path) {
        sp_buf png = {0};
        sp_base64_decode(&png, call->outcome.bytes);
        return sp_draft_one_file(call, SP_OP_COMMIT_FILES,
                                 (sp_file){path, sp_arena_adopt(call->arena, &png)});
    }
    if (call->outcome.bytes.length / 4 * 3 > SP_SHOWN_IMAGE_LIMIT)
        return sp_error_new(SEEPIENT_LIMIT_EXCEEDED,
                            "The picture is too large to show. Ask for a smaller one, or give a "
                            "path to save it.");
    return sp_message_add_image(call->result, "image/png", call->outcome.bytes);
}

const sp_builtin sp_take_screenshot = {
    .description = "See a web page as a browser draws it, or save the picture.",
    .parameters = "{\"type\":\"object\",\"properties\":{"
                  "\"url\":{\"type\":\"string\",\"maxLength\":16000},"
                  "\"path\":{\"type\":\"string\",\"description\":\"A .png file to save it as, "
                  "instead of seeing it. Optional.\"},"
                  "\"width\":{\"type\":\"integer\",\"minimum\":100,\"maximum\":3840,"
                  "\"default\":1280},"
                  "\"height\":{\"type\":\"integer\",\"minimum\":100,\"maximum\":3840,"
                  "\"default\":800},"
                  "\"fullPage\":{\"type\":\"boolean\"}},"
                  "\"required\":[\"url\"],\"additionalProperties\":false}",
    .operations = SEEPIENT_OPERATION_BROKER | SEEPIENT_OPERATION_COMMIT_FILES,
    .advance = advance,
    .set_up = set_up,
};
