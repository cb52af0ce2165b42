#include "tools/declared/stencil.h"

#include "base/json_write.h"
#include "tools/form.h"

#include <curl/curl.h>

const char *sp_pointer_below(sp_arena *arena, const char *pointer, const char *key)
{
    sp_buf below = {0};
    sp_buf_add(&below, pointer);
    sp_pointer_add(&below, key);
    return sp_arena_adopt(arena, &below).data;
}

static sp_error *compile(sp_template_scope *scope, const sp_json *json, const char *pointer,
                         sp_stencil **made)
{
    sp_stencil *self = *made = sp_arena_alloc(scope->arena, 1, sizeof *self);
    if (!self)
        return sp_error_no_memory();
    self->json = json;
    if (sp_json_string(json))
        return sp_template_compile(scope, sp_json_string(json), pointer, &self->text);

    sp_stencil **last = &self->first;
    size_t index = 0;
    SP_JSON_EACH (item, json) {
        const char *key = sp_json_key(item);
        const char *below = key ? sp_pointer_below(scope->arena, pointer, key)
                                : sp_arena_format(scope->arena, "%s/%zu", pointer, index++);
        sp_error *error = compile(scope, item, below, last);
        if (error || (key && (error = sp_template_compile(scope, key, below, &(*last)->key))))
            return error;
        if ((*last)->key.has_secrets)
            return sp_error_new(SEEPIENT_INVALID_OPTION,
                                "%s has a secret in its name. Put it in a value.", below);
        last = &(*last)->next;
    }
    return NULL;
}

sp_error *sp_stencil_compile(sp_template_scope *scope, const sp_json *json, const char *pointer,
                             const sp_stencil **stencil)
{
    sp_stencil *made = NULL;
    sp_error *error = json ? compile(scope, json, pointer, &made) : NULL;
    *stencil = made;
    return error;
}

static const char *name_of(const sp_call *call, const sp_stencil *member)
{
    const sp_piece *first = member->key.pieces;
    if (!first || (!first->next && !first->expression))
        return sp_json_key(member->json);
    if (sp_template_is_dropped(call, &member->key))
        return NULL;
    sp_writing name = {0};
    sp_template_write(call, &member->key, SP_ESCAPE_NONE, SP_ESCAPE_NONE, &name);
    return sp_arena_adopt(call->arena, &name.text).data;
}

static sp_error *name_taken(const char *name)
{
    return sp_error_new(SEEPIENT_INVALID_ARGUMENT,
                        "the request already has a \"%.100s\", so an argument cannot name that. "
                        "Choose another name.",
                        name);
}

sp_error *sp_stencil_name(const sp_call *call, const sp_stencil *object, const sp_stencil *member,
                          const char **name)
{
    *name = name_of(call, member);
    if (!*name || !member->key.has_arguments)
        return NULL;
    /* Headers ignore case, and so do many servers in queries and bodies. */
    for (const sp_stencil *other = object->first; other; other = other->next)
        if (other != member && curl_strequal(*name, name_of(call, other)))
            return name_taken(*name);
    return NULL;
}

static void put_string(const sp_call *call, const char *key, const sp_template *text,
                       sp_writing *out)
{
    const sp_expression *whole = sp_template_whole(call, text);
    const sp_json *value = whole ? sp_expression_value(call, whole) : NULL;
    if (value)
        sp_put_json(&out->text, key, value);
    if (whole || sp_template_is_dropped(call, text))
        return;
    sp_put_raw(&out->text, key, sp_text_of("\""));
    sp_template_write(call, text, SP_ESCAPE_JSON, SP_ESCAPE_JSON, out);
    sp_buf_add_char(&out->text, '"');
}

static sp_error *put_value(const sp_call *call, const char *key, const sp_stencil *self,
                           sp_writing *out)
{
    if (!self->first) {
        if (sp_json_string(self->json))
            put_string(call, key, &self->text, out);
        else
            sp_put_json(&out->text, key, self->json);
        return NULL;
    }
    bool is_object = sp_json_type(self->json) == SEEPIENT_TYPE_OBJECT;
    sp_error *error = NULL;
    sp_put_raw(&out->text, key, sp_text_of(is_object ? "{" : "["));
    for (const sp_stencil *item = self->first; item && !error; item = item->next) {
        const char *name = NULL;
        if (!is_object || (!(error = sp_stencil_name(call, self, item, &name)) && name))
            error = put_value(call, name, item, out);
    }
    sp_buf_add_char(&out->text, is_object ? '}' : ']');
    return error;
}

sp_error *sp_stencil_write_json(const sp_call *call, const sp_stencil *stencil, sp_writing *out)
{
    return put_value(call, NULL, stencil, out);
}

static sp_error *add_members(const sp_call *call, const char *prefix, const sp_stencil *object,
                             sp_writing *out);

/* An object that the host wrote out becomes name[member]=value, and an array repeats its name. */
static sp_error *add_field(const sp_call *call, const char *name, const sp_stencil *value,
                           sp_writing *out)
{
    if (sp_json_type(value->json) == SEEPIENT_TYPE_OBJECT)
        return add_members(call, name, value, out);
    sp_error *error = NULL;
    for (const sp_stencil *item = value->first; item && !error; item = item->next)
        error = add_field(call, name, item, out);
    if (sp_json_type(value->json) == SEEPIENT_TYPE_ARRAY ||
        sp_template_is_dropped(call, &value->text))
        return error;

    const sp_expression *whole = sp_template_whole(call, &value->text);
    if (whole || !sp_json_string(value->json)) {
        sp_form_add(call->arena, &out->text, name,
                    whole ? sp_expression_value(call, whole) : value->json);
    } else {
        sp_form_add_name(&out->text, name);
        sp_template_write(call, &value->text, SP_ESCAPE_PERCENT, SP_ESCAPE_PERCENT, out);
    }
    return error;
}

static sp_error *add_members(const sp_call *call, const char *prefix, const sp_stencil *object,
                             sp_writing *out)
{
    sp_error *error = NULL;
    for (const sp_stencil *member = object->first; member && !error; member = member->next) {
        const char *name;
        if ((error = sp_stencil_name(call, object, member, &name)) || !name)
            continue;
        if (prefix)
            name = sp_arena_format(call->arena, "%s[%s]", prefix, name);
        if (member->key.has_arguments && sp_query_has(call->arena, sp_buf_string(&out->text), name))
            return name_taken(name);
        error = add_field(call, name, member, out);
    }
    return error;
}

sp_error *sp_stencil_write_form(const sp_call *call, const sp_stencil *object, sp_writing *out)
{
    return add_members(call, NULL, object, out);
}
