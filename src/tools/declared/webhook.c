/* The executionType "webhook": the arguments go to the host's own server, signed. */
#include "base/header.h"
#include "base/id.h"
#include "base/json_write.h"
#include "tools/declared/request.h"
#include "tools/declared/stringify.h"
#include "tools/form.h"
#include "tools/result.h"

#define USUAL_SECRET "WEBHOOK_SECRET"
#define USUAL_HEADER "X-Seepient-Signature"

enum { USUAL_WAIT_MS = 5 * 60 * 1000, LONGEST_WAIT_MS = 24 * 3600 * 1000 };

static const char *const methods[] = {"POST", "PUT", "PATCH", NULL};
static const char *const algorithms[] = {"", "sha256", NULL};

typedef struct {
    sp_request_plan request;
    sp_signature signature;
    const char *secret_name;
    int algorithm;
    int64_t timeout_ms;
    bool is_async;
} plan;

static const sp_field fields[] = {
    SP_FIELD("", INLINE, plan, request, .shape = &sp_request_shape),
    SP_FIELD("signatureHeader", STRING, plan, signature.header),
    SP_FIELD("signatureAlgorithm", CHOICE, plan, algorithm, .choices = algorithms),
    SP_FIELD("signatureSecret", STRING, plan, secret_name),
    SP_FIELD("timeout", INTEGER, plan, timeout_ms, .min = 1, .max = LONGEST_WAIT_MS),
    SP_FIELD("async", BOOL, plan, is_async),
    {0},
};
static const sp_shape shape = {fields, sizeof(plan)};

/* NULL only if nothing in the definition speaks of signing. */
static const char *signing_secret(const plan *self, sp_strings listed)
{
    if (self->secret_name)
        return self->secret_name;
    if (sp_strings_contain(listed, USUAL_SECRET))
        return USUAL_SECRET;
    if (!self->signature.header && !self->algorithm)
        return NULL;
    return listed.count == 1 ? listed.items[0] : USUAL_SECRET;
}

static sp_error *read_signature(sp_template_scope *scope, plan *self)
{
    const char *name = signing_secret(self, sp_declared_of(scope->tool)->secret_names);
    if (!name)
        return NULL;
    scope->secret_user = self->secret_name ? SP_CONFIG_POINTER "/signatureSecret"
                                           : SP_CONFIG_POINTER "/signatureHeader";
    if (!self->signature.header)
        self->signature.header = USUAL_HEADER;
    sp_error *error = sp_error_wrap(sp_header_check_for_tool(self->signature.header, ""),
                                    SEEPIENT_INVALID_OPTION, SP_CONFIG_POINTER "/signatureHeader");
    return error ? error
                 : sp_declared_secret(scope->tool, name, scope->secret_user,
                                      &self->signature.secret_ref);
}

static sp_error *read_config(sp_arena *arena, sp_declared *declared, sp_tool *tool)
{
    plan *self = sp_arena_alloc(arena, 1, sizeof *self);
    if (!(declared->plan = self))
        return sp_error_no_memory();
    sp_template_scope scope = {arena, tool};
    sp_error *error = sp_shape_read(&shape, declared->config, SP_CONFIG_POINTER, arena, self);
    if (error || (error = read_signature(&scope, self)))
        return error;
    if (!self->is_async && self->timeout_ms > SP_LONGEST_FETCH_MS)
        return sp_error_new(SEEPIENT_INVALID_OPTION,
                            SP_CONFIG_POINTER "/timeout can be at most %d. To wait longer, set "
                                              "async.",
                            SP_LONGEST_FETCH_MS);
    if (self->is_async && !self->timeout_ms)
        self->timeout_ms = USUAL_WAIT_MS;
    if (!self->request.method)
        self->request.method = methods[0];
    return sp_request_compile(&scope, methods, &self->request, tool);
}

/* Random, so that a late answer cannot be taken for that to another call, even after a restart.
 * Within the 15 digits that any JSON printer keeps, and far above the ids that a queue counts out.
 */
static uint64_t new_request_id(void)
{
    const uint64_t least = (uint64_t)1 << 48;
    return least + sp_random() % least;
}

static sp_text write_payload(const sp_call *call, uint64_t request_id)
{
    sp_buf json = {0};
    sp_put_object(&json, NULL);
    sp_put_integer(&json, "requestId", (int64_t)request_id);
    sp_put_string(&json, "tool", call->tool->spec.name);
    sp_put_stringified(&json, "input", call->arguments);
    sp_put_call_context(&json, "context", call);
    sp_end_object(&json);
    return sp_arena_adopt(call->arena, &json);
}

static sp_error *draft(sp_call *call, const plan *self)
{
    if (!call->request_id)
        call->request_id = new_request_id();
    uint64_t request_id = call->request_id;
    sp_fetch *fetch = &call->draft.fetch;
    *fetch = (sp_fetch){.body = write_payload(call, request_id),
                        .signature = self->signature,
                        .timeout_ms = SP_MIN(self->timeout_ms, SP_LONGEST_FETCH_MS),
                        .ignores_redirect = true};
    if (self->is_async)
        fetch->later = (sp_later_answer){request_id, self->timeout_ms};
    return sp_error_wrap(sp_request_draft(call, &self->request, SP_JSON_TYPE),
                         SEEPIENT_INVALID_ARGUMENT, "Nothing was sent");
}

static sp_error *advance(sp_call *call, sp_yield *yield)
{
    const plan *self = sp_declared_of(call->tool)->plan;
    *yield = call->stage ? SP_YIELD_RESULT : SP_YIELD_DRAFT;
    if (!call->stage)
        return draft(call, self);
    /* A server that redirects has not taken the payload. */
    call->result->parts[0].failed = call->outcome.status >= 300;
    return sp_request_finish(call, &self->request);
}

const sp_execution sp_webhook_execution = {"webhook", read_config, advance, sp_request_preview};
