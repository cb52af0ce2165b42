#include "tools/declared/address.h"

#include "base/encoding.h"
#include "base/url.h"
#include "tools/form.h"

#include <curl/curl.h>

#define URL_POINTER SP_CONFIG_POINTER "/url"
#define HOST_SIGNS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._:"

/* Whether the start of a URL has got past its origin. */
static bool has_left_origin(const char *url)
{
    const char *host = strstr(url, "://");
    return host && strpbrk(host + strlen("://"), "/?#");
}

static sp_error *find_origin(sp_arena *arena, const sp_template *url, const char **origin)
{
    const sp_piece *first = url->pieces;
    const char *start = first ? sp_arena_text(arena, first->text).data : "";
    bool is_fixed = has_left_origin(start) || !first || (!first->next && !first->expression);
    bool has_scheme = curl_strnequal(start, "http://", strlen("http://")) ||
                      curl_strnequal(start, "https://", strlen("https://"));
    if (!is_fixed && (!*start || has_scheme))
        return NULL;
    /* curl would read "https:/api." as a whole origin, although a placeholder goes on with it. */
    if (!is_fixed)
        return sp_error_new(SEEPIENT_INVALID_OPTION,
                            URL_POINTER ": the URL must start with http:// or https://");
    if (has_left_origin(start))
        *strpbrk(strstr(start, "://") + strlen("://"), "/?#") = '\0';
    sp_url parsed = {0};
    sp_error *error = sp_url_parse(arena, start, NULL, &parsed);
    *origin = parsed.origin;
    return sp_error_wrap(error, SEEPIENT_INVALID_OPTION, URL_POINTER);
}

/* Cuts the pieces in two at the first `sign` in their text, and gives those after it, or NULL. */
static sp_piece *cut(sp_arena *arena, sp_piece *piece, char sign)
{
    for (; piece; piece = piece->next) {
        const char *at =
            piece->text.length ? memchr(piece->text.data, sign, piece->text.length) : NULL;
        sp_piece *rest = at ? sp_arena_alloc(arena, 1, sizeof *rest) : NULL;
        if (!rest)
            continue;
        size_t before = (size_t)(at - piece->text.data);
        *rest = (sp_piece){{at + 1, piece->text.length - before - 1}, .next = piece->next};
        *piece = (sp_piece){{piece->text.data, before}};
        return rest;
    }
    return NULL;
}

sp_error *sp_address_compile(sp_template_scope *scope, const char *url, const sp_json *parameters,
                             sp_address_plan *plan)
{
    sp_arena *arena = scope->arena;
    sp_error *error = sp_template_compile(scope, url, URL_POINTER, &plan->base);
    if (error || (error = find_origin(arena, &plan->base, &plan->origin)))
        return error;
    cut(arena, plan->base.pieces, '#');
    sp_buf written = {0};
    for (sp_piece *at = cut(arena, plan->base.pieces, '?'); at; at = cut(arena, at, '&'))
        sp_buf_append(&written, &(sp_template){at}, sizeof(sp_template));
    sp_text array = sp_arena_adopt(arena, &written);
    plan->written = (sp_items){(void *)array.data, array.length / sizeof(sp_template)};
    for (size_t i = 0; i < plan->written.count; i++) {
        const sp_piece *first = ((const sp_template *)plan->written.items)[i].pieces;
        if (first->next && !memchr(first->text.data, '=', first->text.length))
            return sp_error_new(SEEPIENT_INVALID_OPTION,
                                URL_POINTER " has a placeholder in the name of a parameter. Move "
                                            "that parameter to queryParams.");
    }
    return sp_stencil_compile(scope, parameters, SP_CONFIG_POINTER "/queryParams",
                              &plan->parameters);
}

/* What is part of a URL already: only what no URL can hold is escaped. */
static void add_url_text(sp_buf *url, sp_text text)
{
    for (size_t i = 0; i < text.length; i++) {
        uint8_t byte = (uint8_t)text.data[i];
        if (byte <= ' ' || byte >= 0x7f)
            sp_percent_encode(url, (sp_text){text.data + i, 1});
        else
            sp_buf_add_char(url, (char)byte);
    }
}

static sp_error *refuse(const sp_expression *argument, const char *problem)
{
    return sp_error_new(SEEPIENT_INVALID_ARGUMENT, "the argument %s %s.",
                        *argument->pointer ? argument->pointer + 1 : "input", problem);
}

/* Some servers undo the escaping of a slash before they resolve "..". */
static bool climbs(const char *value)
{
    for (const char *at = value; *at; at += strspn(at, "/\\")) {
        size_t length = strcspn(at, "/\\");
        if (length == 2 && at[0] == '.' && at[1] == '.')
            return true;
        at += length;
    }
    return false;
}

/* An argument that starts the URL is a URL, and any other is a value in its host or path. */
static sp_error *add_argument(const sp_call *call, const sp_expression *argument, sp_buf *url)
{
    const sp_json *json = sp_expression_value(call, argument);
    sp_text value = sp_json_is_set(json) ? sp_value_text(call->arena, json) : sp_text_of("");
    bool in_path = has_left_origin(sp_buf_string(url));
    if (!value.length)
        return refuse(argument, "is part of the URL, so it needs a value");
    if (url->length && !in_path && value.data[strspn(value.data, HOST_SIGNS)])
        return refuse(argument, "is part of a host name, so it can have only letters, digits, "
                                "dots and hyphens");
    if (in_path && climbs(value.data))
        return refuse(argument, "is part of a path, so it cannot have \"..\" as a step");
    if (in_path)
        sp_percent_encode(url, value);
    else
        add_url_text(url, (sp_text){value.data, strcspn(value.data, "#")});
    return NULL;
}

static sp_error *write_pieces(const sp_call *call, const sp_piece *piece, bool in_query,
                              sp_writing *url)
{
    sp_error *error = NULL;
    for (; piece && !error; piece = piece->next) {
        const sp_expression *chosen =
            piece->expression ? sp_expression_choose(call, piece->expression) : NULL;
        if (!chosen)
            add_url_text(&url->text, piece->text);
        else if (sp_json_string(chosen->literal))
            add_url_text(&url->text, sp_text_of(sp_json_string(chosen->literal)));
        else if (chosen->pointer && !in_query)
            error = add_argument(call, chosen, &url->text);
        else
            sp_expression_write(call, chosen, SP_ESCAPE_PERCENT, url);
    }
    return error;
}

/* Values that are harmless alone can add up to such a step, as in "${name}.${extension}". */
static bool has_dot_segment(const char *url)
{
    for (const char *slash = url; (slash = strchr(slash, '/')); slash++) {
        size_t dots = strspn(slash + 1, ".");
        if (dots && dots <= 2 && strchr("/?", slash[dots + 1]))
            return true;
    }
    return false;
}

static sp_error *write_query(const sp_call *call, const sp_address_plan *plan, sp_writing *url)
{
    sp_buf *text = &url->text;
    const sp_template *written = plan->written.items;
    sp_error *error = NULL;
    if (!strchr(sp_buf_string(text), '?'))
        sp_buf_add_char(text, '?');
    for (size_t i = 0; i < plan->written.count && !error; i++) {
        if (sp_template_is_dropped(call, &written[i]))
            continue;
        sp_form_separate(text);
        error = write_pieces(call, written[i].pieces, true, url);
    }
    if (!error && plan->parameters)
        error = sp_stencil_write_form(call, plan->parameters, url);
    if (sp_equal(strchr(sp_buf_string(text), '?'), "?"))
        sp_buf_truncate(text, text->length - 1);
    return error;
}

sp_error *sp_address_write(const sp_call *call, const sp_address_plan *plan, sp_fetch *fetch)
{
    sp_writing url = {0};
    sp_error *error = write_pieces(call, plan->base.pieces, false, &url);
    if (!error && plan->base.has_arguments && !plan->base.pieces->expression &&
        has_dot_segment(sp_buf_string(&url.text)))
        error = sp_error_new(SEEPIENT_INVALID_ARGUMENT,
                             "the arguments make \".\" or \"..\" a step of the URL's path. Use "
                             "other values.");
    if (!error)
        error = write_query(call, plan, &url);
    fetch->url = sp_writing_finish(call->arena, &url, &fetch->url_gaps).data;
    sp_url parsed;
    return error || plan->origin ? error : sp_url_parse(call->arena, fetch->url, NULL, &parsed);
}
