/* Changing an agent between turns: its model, accounts, system prompt and tools. */
#include "api/agent.h"
#include "api/config.h"
#include "api/layer.h"
#include "api/status.h"
#include "base/json_write.h"
#include "providers/overlay.h"

#include <seepient/run.h>

const seepient_options *sp_handle_options(const seepient_agent *agent)
{
    return agent->model_options ? agent->model_options : agent->options;
}

static sp_error *choose_model(seepient_options *options, const sp_json *changes)
{
    SP_JSON_EACH (member, sp_json_type(changes) == SEEPIENT_TYPE_OBJECT ? changes : NULL)
        if (!sp_shape_has(&sp_provider_options_shape, sp_json_key(member)) ||
            sp_equal(sp_json_key(member), "outputSchema"))
            return sp_error_new(SEEPIENT_INVALID_OPTION,
                                "%.100s does not choose or tune the model. Tools, rights and the "
                                "output's schema are fixed when an agent is made.",
                                sp_json_key(member));
    sp_layer_drop_choice(options->document, changes);
    return sp_options_merge(options, changes);
}

static sp_error *merge_accounts(seepient_options *options, const sp_json *changes)
{
    sp_arena arena = {0};
    const sp_json *merged;
    sp_error *error = sp_overlay_merge(&arena, options->document, changes, &merged);
    if (!error) {
        sp_json_remove(options->document, "providers");
        sp_json_remove(options->document, "modelAssignments");
        error = sp_options_merge(options, merged);
    }
    sp_arena_free(&arena);
    return error;
}

/* Changes a copy of the options, and goes over to it if it is sound. */
static sp_error *retune(seepient_agent *agent, const char *json,
                        sp_error *(*change)(seepient_options *options, const sp_json *changes))
{
    sp_error *error = sp_handle_claim(agent);
    if (error)
        return error;
    seepient_options *options = sp_options_copy(sp_handle_options(agent));
    sp_json *changes = NULL;
    sp_setup setup = {0};
    error = options ? sp_json_parse(sp_text_of(json), &changes) : sp_error_no_memory();
    if (!error)
        error = change(options, changes);
    if (!error)
        error = sp_setup_open(options, &setup);
    if (!error)
        error = sp_agent_use_model(agent->core, setup.config);
    sp_setup_close(&setup);
    sp_json_free(changes);
    seepient_options_free(error ? options : agent->model_options);
    if (!error)
        agent->model_options = options;
    sp_agent_unclaim(agent->core);
    return error;
}

seepient_status seepient_agent_switch_model(seepient_agent *agent, const char *json,
                                            seepient_error **error)
{
    return sp_report(retune(agent, json, choose_model), error);
}

seepient_status seepient_agent_set_system_prompt(seepient_agent *agent, const char *prompt,
                                                 seepient_error **error)
{
    sp_buf json = {0};
    sp_put_object(&json, NULL);
    sp_put_string(&json, "systemPrompt", prompt);
    sp_end_object(&json);
    sp_error *fault = json.failed ? sp_error_no_memory() : retune(agent, json.data, choose_model);
    sp_buf_free(&json);
    return sp_report(fault, error);
}

seepient_status seepient_agent_update_providers(seepient_agent *agent, const char *json,
                                                seepient_error **error)
{
    return sp_report(retune(agent, json, merge_accounts), error);
}

static void put_providers(sp_buf *out, const sp_json *document)
{
    const sp_json *assignments = sp_json_get(document, "modelAssignments");
    sp_put_object(out, NULL);
    sp_put_object(out, "providers");
    SP_JSON_EACH (account, sp_json_get(document, "providers")) {
        sp_put_object(out, sp_json_key(account));
        SP_JSON_EACH (member, account)
            if (!sp_equal(sp_json_key(member), "credential") &&
                !sp_equal(sp_json_key(member), "headers"))
                sp_put_json(out, sp_json_key(member), member);
        sp_end_object(out);
    }
    sp_end_object(out);
    if (assignments)
        sp_put_json(out, "modelAssignments", assignments);
    else
        sp_put_raw(out, "modelAssignments", sp_text_of("{}"));
    sp_end_object(out);
}

seepient_status seepient_agent_providers(seepient_agent *agent, seepient_value **providers,
                                         seepient_error **error)
{
    sp_buf json = {0};
    sp_error *fault = sp_handle_claim(agent);
    if (!fault) {
        sp_json *document = sp_json_copy(sp_handle_options(agent)->document);
        if (document && sp_layer_inherit(document, agent->core->runtime->defaults))
            put_providers(&json, document);
        else
            fault = sp_error_no_memory();
        sp_json_free(document);
        sp_agent_unclaim(agent->core);
    }
    return sp_report_value(fault, &json, providers, error);
}

seepient_status seepient_agent_select_tools(seepient_agent *agent, const char *const *names,
                                            size_t count, seepient_error **error)
{
    sp_strings chosen = {(const char **)names, names ? count : 0};
    sp_error *fault = NULL;
    for (size_t i = 0; i < count && !fault; i++)
        fault = sp_require(names ? names[i] : NULL, "names");
    if (fault || (fault = sp_handle_claim(agent)))
        return sp_report(fault, error);
    if (!(fault = sp_registry_check_names(&agent->core->config->registry, chosen)))
        fault = sp_agent_offer_tools(agent->core, chosen);
    sp_agent_unclaim(agent->core);
    return sp_report(fault, error);
}
