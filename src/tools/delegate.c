#include "tools/delegate.h"

#include "base/action/model.h"
#include "tools/entry.h"
#include "tools/result.h"

#define PARAMETERS                                                                                 \
    "{\"type\":\"object\",\"properties\":{\"task\":{\"type\":\"string\",\"minLength\":1,"          \
    "\"description\":\"What to do, in full: the agent sees nothing else of this "                  \
    "conversation.\"}},"                                                                           \
    "\"required\":[\"task\"],\"additionalProperties\":false}"

static const sp_field delegate_fields[] = {
    SP_FIELD("name", STRING, sp_delegate, name, .required = true),
    SP_FIELD("description", STRING, sp_delegate, description, .required = true),
    SP_FIELD("systemPrompt", STRING, sp_delegate, system_prompt),
    SP_FIELD("model", STRING, sp_delegate, model),
    SP_FIELD("tools", STRINGS, sp_delegate, tools),
    SP_FIELD("maxSteps", INTEGER, sp_delegate, max_steps, .min = 1, .max = 1e6),
    {0},
};
static const sp_shape delegate_shape = {delegate_fields, sizeof(sp_delegate)};

typedef struct {
    sp_delegate agent;
    bool require_approval;
} delegate_entry;

static const sp_field entry_fields[] = {
    SP_FIELD("agent", STRUCT, delegate_entry, agent, .shape = &delegate_shape, .required = true),
    SP_FIELD("requireApproval", BOOL, delegate_entry, require_approval),
    {0},
};
static const sp_shape entry_shape = {entry_fields, sizeof(delegate_entry)};

static sp_error *advance(sp_call *call, sp_yield *yield)
{
    *yield = call->stage ? SP_YIELD_RESULT : SP_YIELD_DRAFT;
    if (call->stage) {
        sp_buf_add_text(sp_result_text(call), call->outcome.bytes);
        return NULL;
    }
    const sp_delegate *delegate = call->tool->detail;
    sp_model_task *task = sp_arena_alloc(call->arena, 1, sizeof *task);
    if (!task)
        return sp_error_no_memory();
    *task = (sp_model_task){sp_json_get_string(call->arguments, "task"), delegate->system_prompt};
    sp_draft_model_task(call, task);
    return NULL;
}

sp_error *sp_delegate_tool_read(sp_arena *arena, const sp_json *entry, const char *path,
                                sp_tool *tool)
{
    delegate_entry *read = sp_arena_alloc(arena, 1, sizeof *read);
    sp_error *error =
        read ? sp_shape_read(&entry_shape, entry, path, arena, read) : sp_error_no_memory();
    if (error || (error = sp_tool_check_name(read->agent.name,
                                             sp_arena_format(arena, "%s.agent.name", path))))
        return error;
    *tool = (sp_tool){.spec = {read->agent.name, read->agent.description},
                      .facts = {.name = read->agent.name,
                                .rung = SP_RUNG_BUILT_IN,
                                .operations = SP_OPERATION_MODEL,
                                .require_approval = read->require_approval},
                      .detail = &read->agent,
                      .advance = advance};
    return sp_tool_set_parameters(arena, tool, PARAMETERS);
}

const sp_delegate *sp_delegate_of(const sp_tool *tool)
{
    return tool->advance == advance ? tool->detail : NULL;
}

sp_error *sp_delegates_check(const sp_registry *registry)
{
    for (size_t i = 0; i < registry->count; i++) {
        const sp_delegate *delegate = sp_delegate_of(&registry->tools[i]);
        sp_error *error = delegate ? sp_registry_check_names(registry, delegate->tools) : NULL;
        if (error)
            return sp_error_wrap(error, SEEPIENT_INVALID_OPTION,
                                 "The agent \"%s\" can have only tools of its caller's",
                                 delegate->name);
    }
    return NULL;
}
