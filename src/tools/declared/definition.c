/* What the definitions of all declared tools have, and the table of execution types. */
#include "base/json_write.h"
#include "base/secret_ref.h"
#include "tools/declared/declared.h"
#include "tools/entry.h"

extern const sp_execution sp_http_execution, sp_webhook_execution;
extern const sp_execution sp_script_execution, sp_database_execution;

static const sp_execution *const executions[] = {
    &sp_http_execution,
    &sp_webhook_execution,
    &sp_script_execution,
    &sp_database_execution,
};

enum { MAX_SECRETS = 100 };

typedef struct {
    sp_permissions who;
    bool require_approval;
} permissions;

static const sp_field permissions_fields[] = {
    SP_FIELD("allowedAgents", STRINGS, permissions, who.agents),
    SP_FIELD("allowedRoles", STRINGS, permissions, who.roles),
    SP_FIELD("requireApproval", BOOL, permissions, require_approval),
    {0},
};
static const sp_shape permissions_shape = {permissions_fields, sizeof(permissions)};

typedef struct {
    sp_tool_spec spec;
    sp_declared declared;
    const char *type;
    permissions permissions;
} document;

static const sp_field document_fields[] = {
    SP_FIELD("name", STRING, document, spec.name, .required = true),
    SP_FIELD("slug", STRING, document, declared.slug),
    SP_FIELD("description", STRING, document, spec.description),
    SP_FIELD("category", STRING, document, declared.category),
    SP_FIELD("inputSchema", JSON, document, spec.parameters, .json_type = SEEPIENT_TYPE_OBJECT),
    SP_FIELD("executionType", STRING, document, type, .required = true),
    SP_FIELD("executionConfig", JSON, document, declared.config, .required = true,
             .json_type = SEEPIENT_TYPE_OBJECT),
    SP_FIELD("secretsRequired", STRINGS, document, declared.secret_names),
    SP_FIELD("permissions", STRUCT, document, permissions, .shape = &permissions_shape),
    {0},
};
static const sp_shape document_shape = {document_fields, sizeof(document),
                                        &(const document){.spec.description = ""}};

static sp_error *find_execution(sp_arena *arena, const char *type, sp_declared *self)
{
    const char *names = "";
    for (size_t i = 0; i < SP_COUNT(executions); i++) {
        self->execution = executions[i];
        if (sp_equal(executions[i]->name, type))
            return NULL;
        names = sp_arena_format(arena, "%s%s\"%s\"", names, i ? ", " : "", executions[i]->name);
    }
    return sp_error_new(SEEPIENT_INVALID_OPTION, "#/executionType must be one of %s.", names);
}

static sp_error *scope_secrets(sp_arena *arena, sp_declared *self, sp_tool *tool)
{
    sp_strings names = self->secret_names;
    const char *slug = self->slug ? self->slug : tool->spec.name;
    if (!sp_slug_is_valid(slug))
        return sp_error_new(SEEPIENT_INVALID_OPTION, "#/slug is not valid. " SP_SLUG_RULE);
    if (names.count > MAX_SECRETS)
        return sp_error_new(SEEPIENT_INVALID_OPTION,
                            "#/secretsRequired has more than %d names. List fewer.", MAX_SECRETS);
    self->slug = sp_slug_normalise(arena, slug);
    const char **refs = sp_arena_alloc(arena, names.count + 1, sizeof *refs);
    for (size_t i = 0; refs && i < names.count; i++) {
        if (!sp_slug_is_valid(names.items[i]))
            return sp_error_new(SEEPIENT_INVALID_OPTION,
                                "#/secretsRequired/%zu is not a valid name. " SP_SLUG_RULE, i);
        refs[i] = sp_secret_ref_of_tool(arena, slug, names.items[i]);
    }
    tool->facts.secret_refs = (sp_strings){refs, names.count};
    return sp_error_if_failed(arena->failed);
}

/* The schema's own faults start with a pointer from its root. */
static sp_error *compile_input_schema(sp_arena *arena, sp_tool *tool)
{
    sp_error *cause = sp_tool_compile_parameters(arena, tool);
    if (!cause || cause->message[0] != '#')
        return sp_error_wrap(cause, SEEPIENT_INVALID_OPTION, "#/inputSchema");
    sp_error *error = sp_error_new(SEEPIENT_INVALID_OPTION, "#/inputSchema%s", cause->message + 1);
    sp_error_free(cause);
    return error;
}

sp_error *sp_declared_read(sp_arena *arena, const sp_json *definition, sp_tool *tool)
{
    document read;
    sp_error *error = sp_shape_read(&document_shape, definition, "#", arena, &read);
    if (error || (error = sp_tool_check_name(read.spec.name, "#/name")))
        return error;
    sp_declared *self = sp_arena_alloc(arena, 1, sizeof *self);
    if (!self)
        return sp_error_no_memory();
    *self = read.declared;
    *tool = (sp_tool){.spec = read.spec,
                      .facts = {.name = read.spec.name,
                                .rung = SP_RUNG_DECLARED,
                                .operations = SEEPIENT_OPERATION_BROKER,
                                .require_approval = read.permissions.require_approval,
                                .permissions = read.permissions.who},
                      .detail = self};
    if ((error = find_execution(arena, read.type, self)) ||
        (error = scope_secrets(arena, self, tool)) || (error = compile_input_schema(arena, tool)))
        return error;
    tool->advance = self->execution->advance;
    error = self->execution->read(arena, self, tool);
    if (!arena->failed)
        return error;
    sp_error_free(error);
    return sp_error_no_memory();
}

static int compare_slugs(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

sp_error *sp_declared_check_slugs(sp_arena *arena, const sp_tool *tools, size_t count)
{
    sp_strings slugs = {sp_arena_alloc(arena, count, sizeof(const char *))};
    if (!slugs.items)
        return sp_error_no_memory();
    for (size_t i = 0; i < count; i++)
        if (sp_declared_of(&tools[i]))
            slugs.items[slugs.count++] = sp_declared_of(&tools[i])->slug;
    qsort(slugs.items, slugs.count, sizeof(const char *), compare_slugs);
    for (size_t i = 1; i < slugs.count; i++)
        if (sp_equal(slugs.items[i - 1], slugs.items[i]))
            return sp_error_new(SEEPIENT_INVALID_OPTION,
                                "tools has two with the slug \"%s\", which would share their "
                                "secrets. Give one another slug.",
                                slugs.items[i]);
    return NULL;
}

sp_error *sp_declared_secret(const sp_tool *tool, const char *name, const char *pointer,
                             const char **ref)
{
    sp_strings names = sp_declared_of(tool)->secret_names;
    for (size_t i = 0; i < names.count; i++) {
        *ref = tool->facts.secret_refs.items[i];
        if (sp_equal(names.items[i], name))
            return NULL;
    }
    return sp_error_new(SEEPIENT_INVALID_OPTION,
                        "%s uses the secret \"%.100s\". Add it to secretsRequired.", pointer, name);
}

void sp_put_call_context(sp_buf *out, const char *key, const sp_call *call)
{
    sp_put_object(out, key);
    sp_put_string(out, "agentId", call->context.agent_id);
    sp_put_string(out, "conversationId", call->context.conversation_id);
    sp_put_string(out, "userId", call->context.user_id);
    sp_end_object(out);
}

sp_error *sp_declared_preview(const sp_tool *tool, const sp_json *arguments, sp_buf *out)
{
    const sp_execution *execution = sp_declared_of(tool)->execution;
    sp_arena arena = {0};
    sp_call call = {.tool = tool, .arguments = arguments, .arena = &arena};
    sp_error *error = execution->preview ? execution->preview(&call, out) : NULL;
    if (!error)
        error = sp_error_if_failed(arena.failed || out->failed);
    sp_arena_free(&arena);
    return error;
}
