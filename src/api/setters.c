/* The typed setters. Each writes JSON, so that options have one reader whichever way they come. */
#include "api/options.h"
#include "api/status.h"
#include "base/encoding.h"
#include "base/json_write.h"

#include <math.h>

/* Takes the buffer, which has the value. */
static void set(seepient_options *options, const char *key, sp_buf *value)
{
    sp_buf json = {.failed = value->failed};
    sp_put_object(&json, NULL);
    sp_put_raw(&json, key, sp_buf_text(value));
    sp_end_object(&json);
    if (sp_options_can_change(options) && json.failed)
        sp_options_changed(options, sp_error_no_memory());
    else
        seepient_options_set_json(options, json.data, NULL);
    sp_buf_free(&json);
    sp_buf_free(value);
}

static void set_string(seepient_options *options, const char *key, const char *string)
{
    sp_buf value = {0};
    sp_put_string(&value, NULL, string);
    set(options, key, &value);
}

/* What is not finite is written as a word, since null would unset the option. */
static void set_number(seepient_options *options, const char *key, double number)
{
    sp_buf value = {0};
    if (isfinite(number))
        sp_put_number(&value, NULL, number);
    else
        sp_put_string(&value, NULL, "not finite");
    set(options, key, &value);
}

void seepient_options_set_provider(seepient_options *options, const char *provider)
{
    set_string(options, "provider", provider);
}

void seepient_options_set_model(seepient_options *options, const char *model)
{
    set_string(options, "model", model);
}

void seepient_options_set_base_url(seepient_options *options, const char *url)
{
    set_string(options, "baseUrl", url);
}

void seepient_options_set_api_key(seepient_options *options, const char *key)
{
    set_string(options, "apiKey", key);
}

void seepient_options_set_system_prompt(seepient_options *options, const char *prompt)
{
    set_string(options, "systemPrompt", prompt);
}

void seepient_options_set_cwd(seepient_options *options, const char *directory)
{
    set_string(options, "cwd", directory);
}

void seepient_options_set_state_dir(seepient_options *options, const char *directory)
{
    set_string(options, "stateDir", directory);
}

void seepient_options_set_principal(seepient_options *options, const char *principal)
{
    set_string(options, "principalId", principal);
}

void seepient_options_set_max_steps(seepient_options *options, int64_t steps)
{
    set_number(options, "maxSteps", (double)steps);
}

void seepient_options_set_max_tokens(seepient_options *options, int64_t tokens)
{
    set_number(options, "maxTokens", (double)tokens);
}

void seepient_options_set_temperature(seepient_options *options, double temperature)
{
    set_number(options, "temperature", temperature);
}

void seepient_options_set_consent_mode(seepient_options *options, seepient_consent mode)
{
    bool known = mode >= SEEPIENT_CONSENT_DEFAULT && mode <= SEEPIENT_CONSENT_AUTONOMOUS;
    set_string(options, "consentMode", !known ? "unknown" : mode ? sp_mode_names[mode] : NULL);
}

/* Parsed on its own, so that a fault has its own line, and the text cannot reach past its place. */
static void put_schema(seepient_options *options, sp_buf *out, const char *key, const char *schema,
                       const char *owner)
{
    sp_json *json = NULL;
    sp_error *error = schema ? sp_json_parse(sp_text_of(schema), &json) : NULL;
    sp_put_json(out, key, json);
    sp_json_free(json);
    sp_options_changed(options,
                       sp_error_wrap(error, SEEPIENT_INVALID_OPTION, "The schema of %s", owner));
}

void seepient_options_set_output_schema(seepient_options *options, const char *schema)
{
    sp_buf value = {0};
    if (!sp_options_can_change(options))
        return;
    put_schema(options, &value, NULL, schema, "the output");
    set(options, "outputSchema", &value);
}

/* Writes what the option holds already, but for one member, and leaves it open. */
static void reopen(sp_buf *out, const seepient_options *options, const char *key, char opener,
                   const char *without)
{
    sp_buf_add_char(out, opener);
    SP_JSON_EACH (item, options ? sp_json_get(options->document, key) : NULL)
        if (!sp_equal(sp_json_key(item), without))
            sp_put_json(out, sp_json_key(item), item);
}

void seepient_options_set_secret(seepient_options *options, const char *id, const char *secret)
{
    sp_buf value = {0};
    if (sp_options_can_change(options) && !id) {
        sp_options_changed(options, sp_require(id, "id"));
        return;
    }
    reopen(&value, options, "credentials", '{', id);
    if (secret) {
        sp_put_object(&value, id);
        sp_put_string(&value, "kind", "api_key");
        sp_put_string(&value, "keyValue", secret);
        sp_end_object(&value);
    }
    sp_end_object(&value);
    set(options, "credentials", &value);
}

void seepient_options_add_image(seepient_options *options, const char *media_type,
                                const void *bytes, size_t length)
{
    sp_buf value = {0};
    reopen(&value, options, "images", '[', NULL);
    sp_put_object(&value, NULL);
    sp_put_string(&value, "mediaType", media_type);
    sp_put_raw(&value, "data", sp_text_of("\""));
    sp_base64_encode(&value, (sp_text){bytes, bytes ? length : 0});
    sp_buf_add(&value, "\"}]");
    set(options, "images", &value);
}

/* Takes the buffer and the user data. */
static void add_entry(seepient_options *options, sp_buf *entry, seepient_callback function,
                      void *user, seepient_release release)
{
    sp_handler *handler = sp_handler_new(function, user, release);
    entry->failed |= !handler;
    if (sp_options_can_change(options)) {
        sp_options_add_entry(options, entry, handler);
        return;
    }
    sp_handler_release(handler);
    sp_buf_free(entry);
}

void seepient_options_add_tool(seepient_options *options, const char *name)
{
    sp_buf entry = {0};
    sp_put_string(&entry, NULL, name);
    add_entry(options, &entry, NULL, NULL, NULL);
}

void seepient_options_add_tool_json(seepient_options *options, const char *json,
                                    seepient_callback function, void *user,
                                    seepient_release release)
{
    sp_buf entry = {0};
    sp_buf_add_text(&entry, sp_text_of(json));
    add_entry(options, &entry, function, user, release);
}

/* Leaves the entry open. */
static void put_definition(seepient_options *options, sp_buf *entry, const char *name,
                           const char *description, const char *schema, sp_rung rung)
{
    sp_put_object(entry, NULL);
    sp_put_object(entry, "definition");
    sp_put_string(entry, "type", "function");
    sp_put_object(entry, "function");
    sp_put_string(entry, "name", name);
    sp_put_string(entry, "description", description);
    if (sp_options_can_change(options) && schema)
        put_schema(options, entry, "parameters", schema, name ? name : "a tool");
    sp_end_object(entry);
    sp_end_object(entry);
    sp_put_string(entry, "trust", sp_rung_names[rung]);
}

void seepient_options_add_host_tool(seepient_options *options, const char *name,
                                    const char *description, const char *schema, seepient_risk risk,
                                    seepient_callback function, void *user,
                                    seepient_release release)
{
    sp_buf entry = {0};
    bool known = risk >= SEEPIENT_RISK_SAFE && risk <= SEEPIENT_RISK_HIGH;
    put_definition(options, &entry, name, description, schema, SP_RUNG_HOST);
    if (risk != SEEPIENT_RISK_UNDECLARED) {
        sp_put_object(&entry, "declaration");
        sp_put_string(&entry, "risk", known ? sp_risk_names[risk] : "unknown");
        sp_end_object(&entry);
    }
    sp_end_object(&entry);
    add_entry(options, &entry, function, user, release);
}

void seepient_options_add_prepared_tool(seepient_options *options, const char *name,
                                        const char *description, const char *schema,
                                        seepient_operations allowed, seepient_callback function,
                                        void *user, seepient_release release)
{
    sp_buf entry = {0};
    put_definition(options, &entry, name, description, schema, SP_RUNG_PREPARED);
    sp_put_array(&entry, "allowedOperationKinds");
    for (unsigned operation = SP_OP_NONE; operation < SP_OP_HOST; operation++)
        if (allowed & (1U << operation))
            sp_put_string(&entry, NULL, sp_operation_names[operation]);
    sp_end_array(&entry);
    sp_end_object(&entry);
    add_entry(options, &entry, function, user, release);
}
