/* Stencils: JSON whose strings and keys are templates, as `headers`, `queryParams` and `body`. */
#ifndef SP_TOOLS_DECLARED_STENCIL_H
#define SP_TOOLS_DECLARED_STENCIL_H

#include "tools/declared/template.h"

typedef struct sp_stencil {
    const sp_json *json; /* as the host wrote it */
    sp_template key;     /* of a member */
    sp_template text;    /* of a string */
    struct sp_stencil *first, *next;
} sp_stencil;

/* NULL gives NULL. */
sp_error *sp_stencil_compile(sp_template_scope *scope, const sp_json *json, const char *pointer,
                             const sp_stencil **stencil);

/* A member's name in this call, or NULL if the member is dropped for want of one. An argument may
 * not give it the name of another member, since a server could let the model's value win. */
sp_error *sp_stencil_name(const sp_call *call, const sp_stencil *object, const sp_stencil *member,
                          const char **name);

/* Writes nothing if all of it is dropped. */
sp_error *sp_stencil_write_json(const sp_call *call, const sp_stencil *stencil, sp_writing *out);

/* Adds the members of an object to a form, or to a URL that has its ?. */
sp_error *sp_stencil_write_form(const sp_call *call, const sp_stencil *object, sp_writing *out);

/* The pointer of a member. */
const char *sp_pointer_below(sp_arena *arena, const char *pointer, const char *key);

#endif
