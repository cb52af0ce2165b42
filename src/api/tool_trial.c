/* Trying a tool: for real, or only as far as the request. */
#include "agent/stored_tools.h"
#include "api/scripts.h"
#include "api/tool_admin.h"
#include "api/trial.h"
#include "tools/declared/declared.h"
#include "tools/schema.h"

typedef struct {
    sp_tool_admin call;
    const seepient_options *options;
    sp_tool tool;
    const sp_json *arguments;
    sp_error *fault; /* in the definition, the input or the call */
} trial;

static sp_error *read_input(trial *t)
{
    sp_error *error = sp_json_parse_in(&t->call.arena, sp_text_of(t->call.input), &t->arguments);
    if (!error)
        error = sp_schema_fill_defaults(t->tool.schema, (sp_json *)t->arguments);
    if (!error && sp_json_type(t->arguments) != SEEPIENT_TYPE_OBJECT)
        error = sp_error_new(SEEPIENT_INVALID_ARGUMENT, "it must be a JSON object of arguments.");
    if (!error)
        error = sp_schema_validate(t->tool.schema, t->arguments);
    return sp_error_wrap(error, SEEPIENT_INVALID_ARGUMENT, "The input is not valid");
}

static sp_error *take_up(trial *t)
{
    sp_tool_admin *call = &t->call;
    sp_error *error = NULL;
    if (!call->pattern == !call->definition)
        return sp_error_new(SEEPIENT_INVALID_ARGUMENT,
                            "Pass either `slug` or `definition`, and NULL for the other.");
    if (call->pattern)
        error = sp_tool_admin_get(call, &t->tool);
    else
        t->fault =
            sp_stored_read(&call->arena, sp_text_of(call->definition), &(sp_stored){0}, &t->tool);
    if (!error && !t->fault)
        t->fault = sp_check_scripts(&t->tool, 1);
    if (!error && !t->fault)
        t->fault = read_input(t);
    return error;
}

static sp_error *conclude(trial *t, sp_error *error)
{
    if (!error && t->fault && t->fault->status == SEEPIENT_NO_MEMORY)
        return t->fault;
    sp_error_free(t->fault);
    return error;
}

/* The two that every report has are null where the executionType has no such thing. */
static sp_error *put_resolved(trial *t, sp_buf *out)
{
    sp_buf preview = {0};
    sp_put_object(&preview, NULL);
    if (!t->fault)
        t->fault = sp_declared_preview(&t->tool, t->arguments, &preview);
    sp_end_object(&preview);
    sp_json *resolved = t->fault ? sp_json_new_object() : sp_json_parse_own(&preview);
    sp_buf_free(&preview);

    sp_put_bool(out, "valid", !t->fault);
    const char *message = t->fault ? t->fault->message : NULL;
    sp_put_strings(out, "errors", (sp_strings){&message, message != NULL});
    SP_JSON_EACH (member, resolved)
        sp_put_json(out, sp_json_key(member), member);
    if (!sp_json_get(resolved, "resolvedUrl"))
        sp_put_null(out, "resolvedUrl");
    if (!sp_json_get(resolved, "resolvedBody"))
        sp_put_null(out, "resolvedBody");
    sp_error *error = sp_error_if_failed(!resolved);
    sp_json_free(resolved);
    return error;
}

static sp_error *validate(void *context)
{
    trial *t = context;
    sp_error *error = take_up(t);
    sp_put_object(&t->call.admin.out, NULL);
    if (!error)
        error = put_resolved(t, &t->call.admin.out);
    sp_end_object(&t->call.admin.out);
    return conclude(t, error);
}

seepient_status seepient_tool_validate(const seepient_options *options, const char *slug,
                                       const char *definition, const char *input,
                                       seepient_value **report, seepient_error **error)
{
    trial t = {{.pattern = slug, .definition = definition, .input = input ? input : "{}"}};
    return sp_tool_admin_run(options, validate, &t.call, report, error);
}

/* A misspelt name would leave the stored secret in use, which may be the live one. */
static sp_error *read_trial_secrets(trial *t, const sp_json **values)
{
    sp_error *error =
        sp_json_parse_in(&t->call.arena, sp_text_of(t->call.value ? t->call.value : "{}"), values);
    if (error)
        return sp_error_wrap(error, SEEPIENT_INVALID_ARGUMENT, "The secrets cannot be read");
    bool is_sound = sp_json_type(*values) == SEEPIENT_TYPE_OBJECT;
    SP_JSON_EACH (value, *values)
        is_sound &= sp_text_of(sp_json_string(value)).length &&
                    sp_strings_contain(sp_declared_of(&t->tool)->secret_names, sp_json_key(value));
    return is_sound ? NULL
                    : sp_error_new(SEEPIENT_INVALID_ARGUMENT,
                                   "The secrets must be an object that gives text for names in the "
                                   "tool's secretsRequired. Check each name.");
}

static sp_error *gather_secrets(trial *t, const sp_config *config, sp_secrets *secrets)
{
    const sp_json *values;
    sp_strings refs = t->tool.facts.secret_refs, names = sp_declared_of(&t->tool)->secret_names;
    sp_error *error = read_trial_secrets(t, &values);
    if (error)
        return error;
    *secrets =
        (sp_secrets){sp_arena_alloc(&t->call.arena, refs.count + 1, sizeof(sp_secret)), refs.count};
    for (size_t i = 0; secrets->items && i < refs.count; i++) {
        sp_secret *secret = &secrets->items[i];
        *secret = t->tool.is_stored
                      ? sp_secret_of_stored_tool(config, refs.items[i])
                      : sp_secret_of_listed_tool(config, &t->call.arena, refs.items[i]);
        if (sp_json_get(values, names.items[i]))
            secret->given = sp_json_get_string(values, names.items[i]);
    }
    return sp_error_if_failed(t->call.arena.failed);
}

/* Whoever tests a tool is no agent, and has no role, unless the options say so. */
static void excuse_tester(sp_permissions *permissions, const sp_caller *caller)
{
    if (!caller->agent_id)
        permissions->agents = (sp_strings){0};
    if (!caller->roles.items)
        permissions->roles = (sp_strings){0};
}

static sp_error *call_tool(trial *t, seepient_result **result)
{
    sp_trial run;
    sp_secrets secrets = {0};
    sp_error *error = sp_trial_open(&run, t->options);
    if (!error)
        error = gather_secrets(t, run.agent->config, &secrets);
    if (!error) {
        excuse_tester(&t->tool.facts.permissions, &run.agent->config->settings.gate.caller);
        error = sp_agent_set_trial(run.agent, &t->tool, secrets, t->call.input);
    }
    if (!error)
        error = sp_trial_run(&run, result);
    sp_trial_close(&run);
    return error;
}

/* What the model would read, as a value if that is JSON. */
static void put_output(trial *t, sp_buf *out, sp_text text)
{
    const sp_json *json = NULL;
    const sp_json *config = sp_declared_of(&t->tool)->config;
    if (!sp_equal(sp_json_get_string(config, "responseType"), "text")) {
        sp_error *error = sp_json_parse_in(&t->call.arena, text, &json);
        out->failed |= error && error->status == SEEPIENT_NO_MEMORY;
        sp_error_free(error);
    }
    if (json)
        sp_put_json(out, "output", json);
    else
        sp_put_text(out, "output", text);
}

static void put_report(trial *t, sp_buf *out, const sp_result *result)
{
    bool has_ended = result && result->messages.count > 1;
    const sp_part *part =
        has_ended ? result->messages.items[result->messages.count - 1]->parts : NULL;
    bool succeeded = part && !part->failed && !t->fault;
    sp_put_object(out, NULL);
    sp_put_bool(out, "success", succeeded);
    if (succeeded)
        put_output(t, out, sp_buf_text(&part->text));
    else
        sp_put_null(out, "output");
    sp_put_integer(out, "durationMs", part ? part->duration_ms : 0);
    /* The call's own words come first, as they say whether it may have taken effect. */
    sp_put_string(out, "error",
                  part && part->failed ? sp_buf_string(&part->text)
                  : t->fault           ? t->fault->message
                                       : NULL);
    sp_put_string(out, "runId", result ? result->run_id.text : NULL);
    sp_end_object(out);
}

static sp_error *test(void *context)
{
    trial *t = context;
    seepient_result *result = NULL;
    sp_error *error = take_up(t);
    if (!error && !t->fault) {
        sp_error *failure = call_tool(t, &result);
        *(result ? &t->fault : &error) = failure;
    }
    put_report(t, &t->call.admin.out, result);
    sp_result_release(result);
    return conclude(t, error);
}

seepient_status seepient_tool_test(const seepient_options *options, const char *slug,
                                   const char *definition, const char *input, const char *secrets,
                                   seepient_value **report, seepient_error **error)
{
    trial t = {{.pattern = slug,
                .definition = definition,
                .input = input ? input : "{}",
                .value = secrets},
               options};
    return sp_tool_admin_run(options, test, &t.call, report, error);
}
