/* Fetches a page, and gives it as Markdown, a part at a time. */
#include "base/shape.h"
#include "base/utf8.h"
#include "tools/builtins/builtins.h"
#include "tools/entry.h"
#include "tools/result.h"
#include "tools/web/charset.h"
#include "tools/web/html.h"
#include "tools/web/markdown.h"

#define SETTINGS "toolSettings.read_website"

enum { PART_SIZE = 40000, LONGEST_TITLE = 300 };

static sp_error *set_up(sp_arena *arena, const sp_json *settings, const sp_surroundings *around,
                        sp_tool *tool)
{
    static const sp_field fields[] = {{"origins", .type = SP_FIELD_STRINGS}, {0}};
    sp_strings *origins = &tool->facts.origins;
    (void)around;
    tool->is_slow = true;
    sp_error *error =
        sp_shape_read(&(sp_shape){fields, sizeof *origins}, settings, SETTINGS, arena, origins);
    if (!error)
        error = sp_origins_settle(arena, SETTINGS ".origins", *origins);
    return error ? error : sp_html_check();
}

static sp_error *draft(sp_call *call)
{
    static const sp_header accept = {"Accept", "text/html, text/markdown, text/*;q=0.9, */*;q=0.5"};
    call->state = sp_arena_alloc(call->arena, 1, sizeof(sp_response_head));
    call->draft.operation = SP_OP_BROKER;
    call->draft.risk = SEEPIENT_RISK_SAFE; /* the gate raises it for an origin of the model's */
    call->draft.fetch = (sp_fetch){"GET", sp_json_get_string(call->arguments, "url"), &accept, 1,
                                   .head = call->state};
    return sp_error_if_failed(!call->state);
}

static bool is_html(const char *type, sp_text bytes)
{
    return type ? strcasestr(type, "html") != NULL : bytes.data[strspn(bytes.data, " \r\n")] == '<';
}

static bool is_text(const char *type, sp_text bytes)
{
    const char *said = sp_text_of(type).data;
    return !strcasestr(said, "pdf") && (strcasestr(said, "text/") || !sp_is_binary(bytes));
}

static sp_error *read_page(const sp_call *call, const sp_response_head *head, sp_markdown *page)
{
    sp_text bytes = call->outcome.bytes;
    bool has_tags = is_html(head->content_type, bytes);
    if (!has_tags && !is_text(head->content_type, bytes))
        return sp_error_new(SEEPIENT_TOOL_FAILED,
                            "%s is not a page or text, but %zu bytes of %.100s, so it cannot be "
                            "read with this tool.",
                            head->url, bytes.length,
                            head->content_type ? head->content_type : "binary data");
    sp_buf decoded = {0};
    sp_buf lines = {0};
    sp_error *error = sp_charset_decode(&decoded, bytes, head->content_type, has_tags);
    sp_add_with_line_feeds(&lines, sp_buf_text(&decoded));
    sp_buf_free(&decoded);
    for (size_t i = 0; i < lines.length; i++)
        if (!lines.data[i])
            lines.data[i] = ' ';
    *page = (sp_markdown){.text = sp_arena_adopt(call->arena, &lines)};
    if (error || !has_tags)
        return error;
    return sp_markdown_of(call->arena, page->text, head->url,
                          sp_json_bool(sp_json_get(call->arguments, "whole")), page);
}

/* A part ends with a line if it can. */
static void write_part(sp_buf *out, const sp_markdown *page, size_t offset)
{
    sp_text text = page->text;
    size_t start = sp_utf8_boundary(text, offset);
    size_t end = sp_utf8_boundary(text, start + PART_SIZE);
    const char *feed =
        end < text.length ? memrchr(text.data + end - PART_SIZE / 4, '\n', PART_SIZE / 4) : NULL;
    if (feed)
        end = (size_t)(feed + 1 - text.data);
    sp_buf_append(out, text.data + start, end - start);
    if (page->is_mostly_left_out && end == text.length)
        sp_buf_add(out, "\n[Most of the page is menus or hidden. To read that too, set whole.]");
    else if (!text.length)
        sp_buf_add(out, "[There is no text. The page may need scripts, which are not run.]");
    else if (start == text.length)
        sp_buf_format(out, "[The text ends at offset %zu.]", text.length);
    if (end < text.length)
        sp_buf_format(out, "\n[The text has %zu bytes. To read on, call again with offset %zu.]",
                      text.length, end);
    else if (page->was_cut)
        sp_buf_add(out, "\n[The rest of the page is too complex to read.]");
}

static sp_error *advance(sp_call *call, sp_yield *yield)
{
    *yield = call->stage ? SP_YIELD_RESULT : SP_YIELD_DRAFT;
    if (!call->stage)
        return draft(call);
    const sp_response_head *head = call->state;
    sp_markdown page = {0};
    sp_error *error = read_page(call, head, &page);
    if (error)
        return error;
    sp_buf *out = sp_result_text(call);
    call->result->parts[0].failed = call->outcome.status >= 300;
    if (call->outcome.status >= 300)
        sp_buf_format(out, "[HTTP status %d]\n", call->outcome.status);
    if (page.title.length)
        sp_buf_format(out, "Title: %.*s\n", (int)sp_utf8_boundary(page.title, LONGEST_TITLE),
                      page.title.data);
    sp_buf_format(out, "URL: %s\n\n", head->url);
    write_part(out, &page, (size_t)sp_json_get_integer(call->arguments, "offset"));
    return NULL;
}

const sp_builtin sp_read_website = {
    .description = "Read a web page as Markdown. Its scripts are not run.",
    .parameters = "{\"type\":\"object\",\"properties\":{"
                  "\"url\":{\"type\":\"string\"},"
                  "\"offset\":{\"type\":\"integer\",\"minimum\":0,\"maximum\":1000000000,"
                  "\"description\":\"Where to read on from. Optional.\"},"
                  "\"whole\":{\"type\":\"boolean\",\"description\":\"Keep menus and hidden parts "
                  "too. Optional.\"}},"
                  "\"required\":[\"url\"],\"additionalProperties\":false}",
    .operations = SEEPIENT_OPERATION_BROKER,
    .advance = advance,
    .set_up = set_up,
};
