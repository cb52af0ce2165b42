#include "api/layer.h"

#include "api/tenancy.h"
#include "base/shape.h"

/* A run's members are added to the runtime's. */
static const char *const merged_keys[] = {"providers", "modelAssignments", "credentials", "models",
                                          NULL};

/* A run's value replaces the runtime's. */
static const char *const replaced_keys[] = {"retry",      "timeouts", "network",     "stateDir",
                                            "sealingKey", "stores",   "permissions", "stateless",
                                            "telemetry",  NULL};

/* Only from a runtime for tenants, so that one for a single user cannot relax a run's mode. */
static const char *const tenancy_keys[] = {"tenancy", "principalId", NULL};

/* Not inherited, since a runtime's could widen a run's rights. They are kept only so that a run
 * which lacks one is refused, and does not go ahead without it. */
static const char *const restricting_keys[] = {"deploymentCeiling", "consentMode", "budget", NULL};

/* These stand or fall together. */
static const char *const choice_keys[] = {"provider", "baseUrl", "providerAccount", "protocol",
                                          "apiKey",   "headers", "model",           NULL};

static bool is_among(const char *const *keys, const char *key)
{
    return sp_choice_find(keys, key) >= 0;
}

static bool supersedes(const sp_json *upper, const char *key)
{
    bool moves = sp_json_get(upper, "provider") || sp_json_get(upper, "baseUrl") ||
                 sp_json_get(upper, "providerAccount");
    bool routes = sp_json_get(upper, "purpose") || sp_json_get(upper, "tier");
    return (moves && is_among(choice_keys, key)) || (routes && sp_equal(key, "model"));
}

sp_json *sp_layer_for_runtime(const sp_json *document)
{
    sp_json *defaults = sp_json_new_object();
    SP_JSON_EACH (member, document) {
        const char *key = sp_json_key(member);
        bool passed_on = is_among(merged_keys, key) || is_among(replaced_keys, key) ||
                         is_among(choice_keys, key) || is_among(restricting_keys, key) ||
                         (is_among(tenancy_keys, key) && sp_tenancy_is_multi(document));
        if (passed_on && !sp_json_set(defaults, key, sp_json_copy(member))) {
            sp_json_free(defaults);
            return NULL;
        }
    }
    return defaults;
}

sp_error *sp_layer_check_restrictions(const sp_json *document, const sp_json *defaults)
{
    for (const char *const *key = restricting_keys; *key; key++)
        if (sp_json_get(defaults, *key) && !sp_json_get(document, *key))
            return sp_error_new(SEEPIENT_INVALID_OPTION,
                                "%s is set on the runtime, where it has no effect. Set it in the "
                                "options of each run or agent.",
                                *key);
    return NULL;
}

static bool add_missing(sp_json *object, const sp_json *defaults)
{
    SP_JSON_EACH (member, defaults)
        if (!sp_json_get(object, sp_json_key(member)) &&
            !sp_json_set(object, sp_json_key(member), sp_json_copy(member)))
            return false;
    return true;
}

bool sp_layer_inherit(sp_json *document, const sp_json *defaults)
{
    if (!defaults)
        return true;
    sp_json *inherited = sp_json_copy(defaults);
    bool whole = inherited;
    sp_layer_drop_choice(inherited, document);
    for (const char *const *key = merged_keys; *key && whole; key++)
        if (sp_json_get(document, *key))
            whole =
                add_missing((sp_json *)sp_json_get(document, *key), sp_json_get(inherited, *key));
    whole = whole && add_missing(document, inherited);
    sp_json_free(inherited);
    return whole;
}

void sp_layer_drop_choice(sp_json *document, const sp_json *changes)
{
    for (const char *const *key = choice_keys; *key; key++)
        if (supersedes(changes, *key))
            sp_json_remove(document, *key);
}
