/*
 * Declared tools, which JSON alone defines. definition.c reads what all of them have, and leaves
 * `executionConfig` to the executionType, which is one file here and a row in its table.
 */
#ifndef SP_TOOLS_DECLARED_DECLARED_H
#define SP_TOOLS_DECLARED_DECLARED_H

#include "base/shape.h"
#include "tools/tool.h"

/* As the path of sp_shape_read(), it makes each fault start with its JSON Pointer. */
#define SP_CONFIG_POINTER "#/executionConfig"

/* The `detail` of a declared tool. */
typedef struct sp_declared {
    const struct sp_execution *execution;
    const char *slug;
    const char *category; /* may be NULL */
    const sp_json *config;
    sp_strings secret_names; /* `secretsRequired`, in the order of the tool's facts.secret_refs */
    const void *plan;        /* what the executionType made of `config` */
} sp_declared;

typedef struct sp_execution {
    const char *name;

    /* Reads `self->config` into `self->plan`. The tool has its spec, schema, secrets, permissions
     * and the operation `broker`; this sets its `risk` and its origins. An error's message starts
     * with the fault's pointer. */
    sp_error *(*read)(sp_arena *arena, sp_declared *self, sp_tool *tool);

    /* As sp_tool's. */
    sp_error *(*advance)(sp_call *call, sp_yield *yield);

    /* For sp_declared_preview(), with a call that has no result. May be NULL. */
    sp_error *(*preview)(sp_call *call, sp_buf *out);
} sp_execution;

/* Reads a definition, which must outlive the tool. Errors are INVALID_OPTION, and start with a
 * pointer such as "#/executionConfig/url". sp_tool_from_entry() adds the definition's hash. */
sp_error *sp_declared_read(sp_arena *arena, const sp_json *definition, sp_tool *tool);

/* NULL for a tool of another kind. */
static inline const sp_declared *sp_declared_of(const sp_tool *tool)
{
    return tool->facts.rung == SP_RUNG_DECLARED ? tool->detail : NULL;
}

/* Refuses two tools of one slug, which would share their secrets. */
sp_error *sp_declared_check_slugs(sp_arena *arena, const sp_tool *tools, size_t count);

/* The ref that a draft uses for one of `secretsRequired`. An error, which starts with `pointer`, if
 * the name is not listed there. */
sp_error *sp_declared_secret(const sp_tool *tool, const char *name, const char *pointer,
                             const char **ref);

/* For whom the call is made, as scripts and webhooks are told. */
void sp_put_call_context(sp_buf *out, const char *key, const sp_call *call);

/* Adds to an open JSON object what a call would send, and sends nothing. For HTTP and webhooks the
 * members are resolvedMethod, resolvedUrl, resolvedHeaders and resolvedBody, with each secret as
 * ${secrets.NAME}. `arguments` are from sp_tool_read_arguments(). */
sp_error *sp_declared_preview(const sp_tool *tool, const sp_json *arguments, sp_buf *out);

#endif
