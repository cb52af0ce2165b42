/* libyaml's events are written out as JSON text, in which an alias is a copy of earlier text. */
#include "base/yaml.h"

#include "base/json_scan.h"
#include "base/json_write.h"
#include "base/shape.h"

#include <errno.h>
#include <search.h>
#include <yaml.h>

#define DIGITS "0123456789"
#define MOST_VALUES (SP_JSON_MAX_SIZE / SP_JSON_BYTES_A_VALUE)

/* A node of a search tree: an anchor with its JSON, or a key that a mapping has. */
typedef struct {
    const char *name;
    sp_text json;
} named;

typedef struct {
    sp_text text;
    yaml_parser_t parser;
    yaml_event_t event;
    sp_arena arena;
    sp_buf out;
    void *anchors;
    size_t depth, values;
    size_t allowance; /* how many more bytes anchors and aliases may copy */
} reader;

static sp_error *read_node(reader *in, const char *key);

static sp_error *fault(seepient_status status, yaml_mark_t at, const char *problem)
{
    return sp_error_new(status, "invalid YAML at line %zu, column %zu: %s", at.line + 1,
                        at.column + 1, problem);
}

static sp_error *invalid(const reader *in, const char *problem)
{
    return fault(SEEPIENT_INVALID_ARGUMENT, in->event.start_mark, problem);
}

static sp_error *too_deep(const reader *in)
{
    return fault(SEEPIENT_LIMIT_EXCEEDED, in->event.start_mark, "it nests too deeply; flatten it");
}

/* For a fault in the encoding, libyaml has only an offset. */
static yaml_mark_t mark_at(sp_text text, size_t offset)
{
    yaml_mark_t mark = {0};
    for (size_t i = 0; i < offset && i < text.length; i++) {
        mark.line += text.data[i] == '\n';
        mark.column = text.data[i] == '\n' ? 0 : mark.column + ((text.data[i] & 0xc0) != 0x80);
    }
    return mark;
}

static sp_error *next_event(reader *in)
{
    const yaml_parser_t *parser = &in->parser;
    yaml_event_delete(&in->event);
    if (yaml_parser_parse(&in->parser, &in->event))
        return sp_error_if_failed(in->out.failed || in->arena.failed);
    if (!parser->problem)
        return sp_error_no_memory();
    if (parser->error == YAML_READER_ERROR)
        return fault(SEEPIENT_INVALID_ARGUMENT, mark_at(in->text, parser->problem_offset),
                     sp_arena_format(&in->arena, "%s; save it as UTF-8 text", parser->problem));
    return fault(SEEPIENT_INVALID_ARGUMENT, parser->problem_mark,
                 parser->context
                     ? sp_arena_format(&in->arena, "%s %s from line %zu", parser->problem,
                                       parser->context, parser->context_mark.line + 1)
                     : parser->problem);
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const named *)a)->name, ((const named *)b)->name);
}

static void leave_to_arena(void *node)
{
    (void)node;
}

/* Finds or adds the name. NULL if memory runs out. */
static named *enter(reader *in, void **tree, const char *name, bool *is_new)
{
    named *entry = sp_arena_alloc(&in->arena, 1, sizeof *entry);
    if (entry)
        entry->name = sp_arena_string(&in->arena, name);
    named **found = entry ? tsearch(entry, tree, compare_names) : NULL;
    in->arena.failed |= !found;
    *is_new = found && *found == entry;
    return in->arena.failed ? NULL : *found;
}

static sp_error *spend(reader *in, size_t length)
{
    if (length > in->allowance)
        return fault(SEEPIENT_LIMIT_EXCEEDED, in->event.start_mark,
                     "its aliases expand to too much; repeat less");
    in->allowance -= length;
    return NULL;
}

static bool put_based_integer(sp_buf *out, const char *key, const char *text)
{
    if (text[0] != '0' || (text[1] != 'x' && text[1] != 'o') || !text[2] ||
        text[2 + strspn(text + 2, text[1] == 'x' ? DIGITS "abcdefABCDEF" : "01234567")])
        return false;
    errno = 0;
    int64_t value = strtoll(text + 2, NULL, text[1] == 'x' ? 16 : 8);
    if (errno)
        return false;
    sp_put_integer(out, key, value);
    return true;
}

static sp_error *scalar_text(const reader *in, const char **text)
{
    *text = (const char *)in->event.data.scalar.value;
    return strlen(*text) == in->event.data.scalar.length
               ? NULL
               : invalid(in, "a string holds a NUL; remove it");
}

static sp_error *read_scalar(reader *in, const char *key)
{
    static const char *const nulls[] = {"~", "null", "Null", "NULL", NULL};
    static const char *const bools[] = {"false", "true", "False", "True", "FALSE", "TRUE", NULL};
    const char *tag = (const char *)in->event.data.scalar.tag;
    const char *text;
    sp_error *error = scalar_text(in, &text);
    bool is_typed = tag ? sp_equal(tag, YAML_INT_TAG) || sp_equal(tag, YAML_FLOAT_TAG) ||
                              sp_equal(tag, YAML_BOOL_TAG) || sp_equal(tag, YAML_NULL_TAG)
                        : in->event.data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
    if (is_typed && (!*text || sp_choice_find(nulls, text) >= 0))
        sp_put_null(&in->out, key);
    else if (is_typed && sp_choice_find(bools, text) >= 0)
        sp_put_bool(&in->out, key, sp_choice_find(bools, text) % 2);
    else if (!is_typed ||
             !(put_based_integer(&in->out, key, text) || sp_put_decimal(&in->out, key, text)))
        sp_put_string(&in->out, key, text);
    return error;
}

static sp_error *read_alias(reader *in, const char *key)
{
    named wanted = {(const char *)in->event.data.alias.anchor};
    named **found = tfind(&wanted, &in->anchors, compare_names);
    if (!found)
        return invalid(in, "this alias names no anchor that has ended before it");
    sp_error *error = spend(in, (*found)->json.length);
    if (!error && sp_json_scan((*found)->json, SP_JSON_MAX_DEPTH - in->depth, NULL).problem)
        error = too_deep(in);
    if (!error)
        sp_put_raw(&in->out, key, (*found)->json);
    return error;
}

static sp_error *read_next_node(reader *in, const char *key)
{
    sp_error *error = next_event(in);
    return error ? error : read_node(in, key);
}

static sp_error *read_sequence(reader *in, const char *key)
{
    sp_error *error = NULL;
    sp_put_array(&in->out, key);
    while (!error && !(error = next_event(in)) && in->event.type != YAML_SEQUENCE_END_EVENT)
        error = read_node(in, NULL);
    sp_end_array(&in->out);
    return error;
}

/* Reads the next node apart from the document. */
static sp_error *read_merge(reader *in, sp_buf *sources)
{
    sp_buf document = in->out;
    in->out = *sources;
    sp_error *error = read_next_node(in, NULL);
    *sources = in->out;
    in->out = document;
    return error ? error : sp_error_if_failed(sources->failed);
}

/* A mapping's own keys win, and then those of the earlier source. */
static sp_error *merge(reader *in, const sp_buf *sources, yaml_mark_t at, void **keys)
{
    sp_json *value = sp_json_parse_own(sources);
    sp_error *error = sp_error_if_failed(!value);
    bool is_list = sp_json_type(value) == SEEPIENT_TYPE_ARRAY;
    for (const sp_json *source = is_list ? sp_json_first(value) : value; source && !error;
         source = sp_json_next(source)) {
        if (sp_json_type(source) != SEEPIENT_TYPE_OBJECT) {
            error = fault(SEEPIENT_INVALID_ARGUMENT, at, "<< takes a mapping, or a list of them");
            break;
        }
        SP_JSON_EACH (member, source) {
            bool is_new;
            if (enter(in, keys, sp_json_key(member), &is_new) && is_new)
                sp_put_json(&in->out, sp_json_key(member), member);
        }
    }
    sp_json_free(value);
    return error;
}

static sp_error *read_key(reader *in, void **keys, const char **key)
{
    if (in->event.type != YAML_SCALAR_EVENT)
        return invalid(in, "a key must be plain text; put it in quotes");
    bool is_new;
    sp_error *error = scalar_text(in, key);
    const named *entry = error ? NULL : enter(in, keys, *key, &is_new);
    if (!entry)
        return error ? error : sp_error_no_memory();
    *key = entry->name;
    return is_new
               ? NULL
               : invalid(in, sp_arena_format(&in->arena,
                                             "the key \"%.100s\" appears twice; keep one", *key));
}

static sp_error *read_mapping(reader *in, const char *key)
{
    void *keys = NULL;
    sp_buf sources = {0};
    yaml_mark_t merge_at = {0};
    sp_error *error = NULL;
    sp_put_object(&in->out, key);
    while (!error && !(error = next_event(in)) && in->event.type != YAML_MAPPING_END_EVENT) {
        const char *member = NULL;
        error = read_key(in, &keys, &member);
        if (error)
            break;
        if (sp_equal(member, "<<") && in->event.data.scalar.style == YAML_PLAIN_SCALAR_STYLE) {
            merge_at = in->event.start_mark;
            error = read_merge(in, &sources);
        } else {
            error = read_next_node(in, member);
        }
    }
    if (!error && sources.length)
        error = merge(in, &sources, merge_at, &keys);
    sp_end_object(&in->out);
    sp_buf_free(&sources);
    tdestroy(keys, leave_to_arena);
    return error;
}

static sp_error *read_value(reader *in, const char *key)
{
    if (in->event.type == YAML_SCALAR_EVENT)
        return read_scalar(in, key);
    if (in->depth == SP_JSON_MAX_DEPTH)
        return too_deep(in);
    in->depth++;
    sp_error *error =
        in->event.type == YAML_MAPPING_START_EVENT ? read_mapping(in, key) : read_sequence(in, key);
    in->depth--;
    return error;
}

static sp_error *read_anchored(reader *in, const char *key, const char *anchor)
{
    /* A trial shows how much room the comma and the key take. */
    size_t before = in->out.length;
    sp_put_raw(&in->out, key, sp_text_of(""));
    size_t start = in->out.length;
    sp_buf_truncate(&in->out, before);
    sp_error *error = read_value(in, key);
    if (!error)
        error = in->out.failed ? sp_error_no_memory() : spend(in, in->out.length - start);
    if (error)
        return error;
    sp_text json = {in->out.data + start, in->out.length - start};
    bool is_new;
    named *entry = enter(in, &in->anchors, anchor, &is_new);
    if (entry)
        entry->json = sp_arena_text(&in->arena, json);
    return NULL;
}

static sp_error *read_node(reader *in, const char *key)
{
    const yaml_event_t *event = &in->event;
    if (++in->values > MOST_VALUES)
        return sp_error_new(SEEPIENT_LIMIT_EXCEEDED,
                            "the YAML has more than %zu values; send fewer", MOST_VALUES);
    if (event->type == YAML_ALIAS_EVENT)
        return read_alias(in, key);
    const yaml_char_t *anchor = event->type == YAML_SCALAR_EVENT ? event->data.scalar.anchor
                                : event->type == YAML_MAPPING_START_EVENT
                                    ? event->data.mapping_start.anchor
                                    : event->data.sequence_start.anchor;
    return anchor ? read_anchored(in, key, sp_arena_string(&in->arena, (const char *)anchor))
                  : read_value(in, key);
}

static sp_error *read_stream(reader *in)
{
    sp_error *error = NULL;
    while (!error && !(error = next_event(in)) && in->event.type != YAML_STREAM_END_EVENT) {
        if (in->event.type != YAML_DOCUMENT_START_EVENT)
            continue;
        if (in->out.length)
            return invalid(in, "a second document starts here; keep one");
        error = read_next_node(in, NULL);
    }
    return error;
}

sp_error *sp_yaml_parse_in(sp_arena *arena, sp_text text, const sp_json **json)
{
    *json = NULL;
    if (text.length > SP_JSON_MAX_SIZE)
        return sp_error_new(SEEPIENT_LIMIT_EXCEEDED, "the YAML is larger than %zu MiB; send less",
                            SP_JSON_MAX_SIZE / SP_MIB);
    reader in = {.text = text,
                 .allowance = SP_MIN(64 * SP_KIB + 32 * text.length, SP_JSON_MAX_SIZE)};
    if (!yaml_parser_initialize(&in.parser))
        return sp_error_no_memory();
    yaml_parser_set_input_string(&in.parser, (const unsigned char *)text.data, text.length);
    sp_error *error = read_stream(&in);
    if (in.arena.failed) {
        sp_error_free(error);
        error = sp_error_no_memory();
    }
    yaml_event_delete(&in.event);
    yaml_parser_delete(&in.parser);
    tdestroy(in.anchors, leave_to_arena);
    sp_arena_free(&in.arena);
    if (!error)
        error = sp_json_parse_in(arena, in.out.length ? sp_buf_text(&in.out) : sp_text_of("null"),
                                 json);
    sp_buf_free(&in.out);
    return error;
}
