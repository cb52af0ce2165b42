#include "gate/explain.h"

#include "api/admin.h"
#include "tools/draft.h"

/* Stands in when a draft is asked about with no tool: it may draft anything, and trusts nowhere. */
static const sp_tool any_tool = {.facts = {.name = "(any)", .rung = SP_RUNG_BUILT_IN}};

static sp_error *read_draft(const sp_tool *tool, const char *text, sp_arena *arena, sp_draft *draft)
{
    const sp_json *json;
    if (text) {
        sp_error *error = sp_json_parse_in(arena, sp_text_of(text), &json);
        return error ? sp_error_wrap(error, error->status, "The draft cannot be read")
                     : sp_draft_read(json, NULL, arena, draft);
    }
    if (tool->facts.rung != SP_RUNG_HOST)
        return sp_error_new(SEEPIENT_INVALID_ARGUMENT,
                            "Only a host tool can be judged by its name alone. Pass a draft.");
    *draft = (sp_draft){.operation = SP_OP_HOST, .risk = tool->risk, .claims = tool->claims};
    return NULL;
}

static sp_error *explain(void *context)
{
    sp_admin *admin = context;
    const sp_setup *setup = &admin->setup;
    const sp_tool *tool = &any_tool;
    sp_agent *agent = NULL;
    sp_arena arena = {0};
    sp_draft draft = {0};

    sp_error *error =
        admin->id ? sp_registry_find(&setup->config->registry, admin->id, &tool) : NULL;
    if (!error)
        error = read_draft(tool, admin->text, &arena, &draft);
    if (!error)
        error = sp_agent_new(setup->runtime, setup->config, setup->stores, &agent);
    if (!error)
        error = sp_gate_explain(&agent->gate, &tool->facts, &draft, &arena, &admin->out);
    sp_agent_release(agent);
    sp_arena_free(&arena);
    return error;
}

seepient_status seepient_explain(const seepient_options *options, const char *tool,
                                 const char *draft, seepient_value **report, seepient_error **error)
{
    return sp_admin_here(options, explain, &(sp_admin){.id = tool, .text = draft}, report, error);
}
