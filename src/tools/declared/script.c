/* The executionType "javascript". */
#include "tools/declared/script.h"

#include "base/action/script.h"
#include "base/json_write.h"
#include "base/script_wire.h"
#include "base/url.h"
#include "tools/declared/declared.h"
#include "tools/result.h"

enum { LONGEST_MS = SP_SCRIPT_SECONDS * 1000 };

extern const sp_execution sp_script_execution;

typedef struct {
    const char *code;
    sp_strings origins;
    int64_t timeout_ms;
} plan;

static const sp_field plan_fields[] = {
    SP_FIELD("code", STRING, plan, code, .required = true),
    SP_FIELD("origins", STRINGS, plan, origins),
    SP_FIELD("timeout", INTEGER, plan, timeout_ms, .min = 1, .max = LONGEST_MS),
    {0},
};
static const sp_shape plan_shape = {plan_fields, sizeof(plan),
                                    &(const plan){.timeout_ms = LONGEST_MS}};

static sp_error *read_config(sp_arena *arena, sp_declared *self, sp_tool *tool)
{
    plan *read = sp_arena_alloc(arena, 1, sizeof *read);
    sp_error *error = read
                          ? sp_shape_read(&plan_shape, self->config, SP_CONFIG_POINTER, arena, read)
                          : sp_error_no_memory();
    if (error)
        return error;
    if (strlen(read->code) > SP_MIB)
        return sp_error_new(SEEPIENT_INVALID_OPTION,
                            SP_CONFIG_POINTER "/code is over 1 MiB. Make it shorter.");
    self->plan = read;
    tool->risk = SEEPIENT_RISK_SAFE;
    tool->facts.origins =
        read->origins.items ? read->origins : sp_script_find_origins(arena, read->code);
    for (size_t i = 0; !error && i < read->origins.count; i++)
        error =
            sp_url_settle_origin(arena, sp_arena_format(arena, SP_CONFIG_POINTER "/origins/%zu", i),
                                 &read->origins.items[i]);
    return error;
}

const char *sp_script_code_of(const sp_tool *tool)
{
    const sp_declared *self = sp_declared_of(tool);
    return self && self->execution == &sp_script_execution ? ((const plan *)self->plan)->code
                                                           : NULL;
}

static sp_script *script_new(sp_call *call)
{
    const sp_declared *self = sp_declared_of(call->tool);
    const plan *config = self->plan;
    sp_script *script = sp_arena_alloc(call->arena, 1, sizeof *script);
    if (!script)
        return NULL;
    *script =
        (sp_script){sp_text_of(config->code), .secret_names = self->secret_names,
                    .secret_refs = call->tool->facts.secret_refs, .timeout_ms = config->timeout_ms};
    sp_buf json = {0};
    sp_put_json(&json, NULL, call->arguments);
    script->input = sp_arena_adopt(call->arena, &json);
    sp_put_call_context(&json, NULL, call);
    script->context = sp_arena_adopt(call->arena, &json);
    return script;
}

/* A request that fails is the script's to handle. One that is denied ends the call, so that a
 * script can neither hide a denial nor try what else it may reach. */
static sp_error *advance(sp_call *call, sp_yield *yield)
{
    sp_script *script = call->state = call->stage ? call->state : script_new(call);
    if (!script)
        return sp_error_no_memory();
    call->has_acted = script->has_acted;
    if (script->turn == SP_SCRIPT_RETURNED) {
        sp_buf_add_text(sp_result_text(call), script->text);
        *yield = SP_YIELD_RESULT;
        return NULL;
    }
    if (call->stage && script->turn != SP_SCRIPT_FETCHES)
        return sp_error_new(SEEPIENT_TOOL_FAILED, "%s",
                            script->turn == SP_SCRIPT_FAILED ? script->text.data : call->failure);
    call->hears_failures = call->stage > 0;
    call->draft = (sp_draft){SP_OP_BROKER, SEEPIENT_RISK_SAFE, .service = SP_SERVICE_SCRIPT,
                             .fetch = script->fetch, .detail = script};
    script->turn = SP_SCRIPT_WAITS;
    *yield = SP_YIELD_DRAFT;
    return NULL;
}

const sp_execution sp_script_execution = {"javascript", read_config, advance};
