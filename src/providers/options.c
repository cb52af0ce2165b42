#include "providers/options.h"

#include "base/secret_ref.h"
#include "providers/catalogue.h"

#include <stdio.h>

#define MINUTE_MS 60000
#define DURATION(key, owner, member)                                                               \
    SP_FIELD(key, INTEGER, owner, member, .min = 0, .max = 24 * 60 * MINUTE_MS)

static const sp_field retry_fields[] = {
    SP_FIELD("maxAttempts", INTEGER, sp_retry, max_attempts, .min = 1, .max = 100),
    DURATION("baseDelayMs", sp_retry, base_delay_ms),
    DURATION("maxDelayMs", sp_retry, max_delay_ms),
    DURATION("cooldownMs", sp_retry, cooldown_ms),
    {0},
};
static const sp_shape retry_shape = {
    retry_fields,
    sizeof(sp_retry),
    &(const sp_retry){
        .max_attempts = 3, .base_delay_ms = 500, .max_delay_ms = 30000, .cooldown_ms = MINUTE_MS},
};

static const sp_field timeouts_fields[] = {
    DURATION("connectMs", sp_timeouts, connect_ms),
    DURATION("firstByteMs", sp_timeouts, first_byte_ms),
    DURATION("silenceMs", sp_timeouts, silence_ms),
    DURATION("progressMs", sp_timeouts, progress_ms),
    {0},
};
/* A model on a CPU can take minutes to load, and minutes more to read a long prompt. */
static const sp_shape timeouts_shape = {
    timeouts_fields,
    sizeof(sp_timeouts),
    &(const sp_timeouts){.connect_ms = 15000,
                         .first_byte_ms = 10 * MINUTE_MS,
                         .silence_ms = 5 * MINUTE_MS,
                         .progress_ms = 10 * MINUTE_MS},
};

#define OPTION(key, type, ...) SP_FIELD(key, type, sp_provider_options, __VA_ARGS__)
static const sp_field fields[] = {
    OPTION("provider", STRING, account.provider),
    OPTION("protocol", CHOICE, account.protocol, .choices = sp_protocol_names),
    OPTION("baseUrl", STRING, account.base_url),
    OPTION("headers", JSON, account.headers, .json_type = SEEPIENT_TYPE_OBJECT),
    OPTION("providerAccount", STRING, account.id),
    OPTION("apiKey", STRING, api_key),
    OPTION("model", STRING, model),
    OPTION("purpose", CHOICE, purpose, .choices = sp_purpose_names),
    OPTION("tier", CHOICE, tier, .choices = sp_tier_names),
    OPTION("", INLINE, routing, .shape = &sp_routing_shape),
    OPTION("credentials", JSON, credentials, .json_type = SEEPIENT_TYPE_OBJECT),
    OPTION("models", MAP, models, .shape = &sp_model_override_shape),
    OPTION("retry", STRUCT, retry, .shape = &retry_shape),
    OPTION("timeouts", STRUCT, timeouts, .shape = &timeouts_shape),
    OPTION("network", STRUCT, network, .shape = &sp_network_shape),
    OPTION("record", STRING, record),
    OPTION("replay", STRING, replay),
    OPTION("systemPrompt", STRING, system_prompt),
    OPTION("toolChoice", STRING, tool_choice),
    OPTION("temperature", NUMBER, temperature, .min = 0, .max = 2),
    OPTION("maxTokens", INTEGER, max_tokens, .min = 1, .max = 1e9),
    OPTION("thinkingLevel", CHOICE, thinking, .choices = sp_thinking_names),
    OPTION("promptCaching", BOOL, prompt_caching),
    OPTION("outputSchema", JSON, output_schema, .json_type = SEEPIENT_TYPE_OBJECT),
    {0},
};

const sp_shape sp_provider_options_shape = {
    fields,
    sizeof(sp_provider_options),
    &(const sp_provider_options){.temperature = -1, .prompt_caching = true},
};

static sp_error *check_credential(const sp_json *entry)
{
    char path[128];
    snprintf(path, sizeof path, "credentials.%.100s", sp_json_key(entry));
    sp_error *error = sp_credential_check(entry, path);
    if (error || sp_credential_get_kind(entry) == SP_CREDENTIAL_KEY)
        return error;
    return sp_error_new(SEEPIENT_INVALID_OPTION,
                        "%s must be {\"kind\": \"api_key\", \"keyValue\": \"...\"}.", path);
}

sp_error *sp_provider_options_check(const sp_provider_options *options)
{
    if (options->record && options->replay)
        return sp_error_new(SEEPIENT_INVALID_OPTION, "record and replay are both set; choose one.");
    if (options->model && !*options->model)
        return sp_error_new(SEEPIENT_INVALID_OPTION, "model is empty; name one, or leave it out.");
    sp_error *error = sp_account_check(&options->account, "");
    SP_JSON_EACH (entry, options->credentials)
        if (!error && sp_json_is_set(entry))
            error = check_credential(entry);
    const sp_model_override *models = options->models.items;
    for (size_t i = 0; !error && i < options->models.count; i++)
        error = sp_provider_check(models[i].provider, "In models, the ");
    return error ? error : sp_routing_check(&options->routing);
}

const char *sp_provider_options_credential(const sp_provider_options *options, const char *id)
{
    const sp_json *entry = sp_json_get(options->credentials, id);
    if (!entry)
        entry = sp_json_get(options->credentials, sp_secret_ref_name(id));
    return sp_json_get_string(entry, "keyValue");
}

static sp_error *redact_key(const char *key, sp_redactor *redactor)
{
    return sp_redactor_add(redactor, sp_key_trim(key).data, SP_SHORTEST_KEY);
}

/* A server may quote one cookie of several, and of "Bearer abc" only the second word. */
static sp_error *redact_words(const char *value, sp_redactor *redactor)
{
    static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    const char *after_scheme = value + strspn(value, letters);
    if (*after_scheme == ' ' && sp_key_trim(after_scheme).length)
        value = after_scheme;
    char *words = strdup(value);
    sp_error *error = words ? redact_key(value, redactor) : sp_error_no_memory();
    for (char *rest = words; rest && !error;)
        error = redact_key(strsep(&rest, " ;"), redactor);
    free(words);
    return error;
}

static bool suggests_secret(const char *name)
{
    static const char *const hints[] = {"auth", "key", "token", "secret", "cookie", "password"};
    for (size_t i = 0; i < SP_COUNT(hints); i++)
        if (strcasestr(name, hints[i]))
            return true;
    return false;
}

sp_error *sp_headers_redact(const sp_json *headers, sp_redactor *redactor)
{
    sp_error *error = NULL;
    SP_JSON_EACH (header, headers)
        if (!error && suggests_secret(sp_json_key(header)))
            error = redact_words(sp_json_string(header), redactor);
    return error;
}

sp_error *sp_provider_options_redact(const sp_provider_options *options, sp_redactor *redactor)
{
    sp_error *error = redact_key(options->api_key, redactor);
    SP_JSON_EACH (entry, options->credentials)
        if (!error)
            error = redact_key(sp_json_get_string(entry, "keyValue"), redactor);
    const sp_account *accounts = options->routing.accounts.items;
    for (size_t i = 0; !error && i < options->routing.accounts.count; i++) {
        error = redact_key(sp_json_get_string(accounts[i].credential, "keyValue"), redactor);
        if (!error)
            error = sp_headers_redact(accounts[i].headers, redactor);
    }
    return error ? error : sp_headers_redact(options->account.headers, redactor);
}
