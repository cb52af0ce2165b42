/* The calls that only read or change a store. */
#include "api/admin.h"

#include "base/clock.h"
#include "base/json_write.h"
#include "gate/project.h"
#include "providers/admin.h"
#include "stores/verify.h"

static seepient_status run(const seepient_options *options, sp_error *(*perform)(void *admin),
                           bool in_store, sp_admin *admin, seepient_value **value,
                           seepient_error **error)
{
    sp_activity activity = {0};
    sp_error *fault = sp_setup_open(options, &admin->setup);
    if (!fault && !(fault = sp_runtime_enter(admin->setup.runtime, &activity))) {
        fault = in_store ? sp_workers_call(sp_stores_thread(admin->setup.stores), perform, admin)
                         : perform(admin);
        sp_runtime_leave(admin->setup.runtime, &activity);
    }
    sp_setup_close(&admin->setup);
    return sp_report_value(fault, &admin->out, value, error);
}

seepient_status sp_admin_here(const seepient_options *options, sp_error *(*perform)(void *admin),
                              sp_admin *admin, seepient_value **value, seepient_error **error)
{
    return run(options, perform, false, admin, value, error);
}

seepient_status sp_admin_in_store(const seepient_options *options,
                                  sp_error *(*perform)(void *admin), sp_admin *admin,
                                  seepient_value **value, seepient_error **error)
{
    return run(options, perform, true, admin, value, error);
}

seepient_status sp_admin_page(const seepient_options *options, sp_error *(*perform)(void *admin),
                              int64_t after, int64_t limit, seepient_value **value,
                              seepient_error **error)
{
    sp_admin admin = {.after = after ? after : INT64_MAX, .limit = limit};
    if (limit >= 1 && after >= 0)
        return run(options, perform, true, &admin, value, error);
    SP_CLEAR(value);
    return sp_report(
        sp_error_new(SEEPIENT_INVALID_ARGUMENT,
                     "The argument `limit` must be at least 1, and `after` 0 or a cursor."),
        error);
}

static bool put_row(void *context, int64_t sequence, const char *record, const char *hash)
{
    sp_admin *admin = context;
    sp_put_object(&admin->out, NULL);
    sp_put_integer(&admin->out, "sequence", sequence);
    sp_put_string(&admin->out, "hash", hash);
    sp_put_string(&admin->out, "record", record);
    sp_end_object(&admin->out);
    return --admin->limit > 0;
}

static sp_error *list_audit(void *context)
{
    sp_admin *admin = context;
    if (admin->limit < 1)
        return sp_error_new(SEEPIENT_INVALID_ARGUMENT, "The argument `limit` must be at least 1.");
    sp_put_array(&admin->out, NULL);
    sp_error *error = sp_audit_query(admin->setup.stores, admin->id, admin->after, put_row, admin);
    sp_end_array(&admin->out);
    return error;
}

seepient_status seepient_audit_list(const seepient_options *options, const char *run_id,
                                    int64_t after, int64_t limit, seepient_value **rows,
                                    seepient_error **error)
{
    sp_admin admin = {.id = run_id, .after = after, .limit = limit};
    return sp_admin_in_store(options, list_audit, &admin, rows, error);
}

static sp_error *verify_audit(void *context)
{
    sp_admin *admin = context;
    return sp_audit_verify(admin->setup.stores, admin->text, &admin->out);
}

seepient_status seepient_audit_verify(const seepient_options *options, const char *head,
                                      seepient_value **report, seepient_error **error)
{
    return sp_admin_in_store(options, verify_audit, &(sp_admin){.text = head}, report, error);
}

static sp_error *list_grants(void *context)
{
    sp_admin *admin = context;
    sp_grants *grants = NULL;
    sp_error *error =
        sp_project_load(admin->setup.stores, admin->setup.config->workspace.root, &grants);
    sp_put_grants(&admin->out, NULL, grants);
    sp_grants_release(grants);
    return error;
}

seepient_status seepient_grant_list(const seepient_options *options, seepient_value **grants,
                                    seepient_error **error)
{
    return sp_admin_in_store(options, list_grants, &(sp_admin){0}, grants, error);
}

static sp_error *revoke_grant(void *context)
{
    const sp_admin *admin = context;
    if (!admin->id)
        return sp_require(admin->id, "id");
    return sp_project_revoke(admin->setup.stores, admin->setup.config->workspace.root, admin->id);
}

seepient_status seepient_grant_revoke(const seepient_options *options, const char *id,
                                      seepient_error **error)
{
    return sp_admin_in_store(options, revoke_grant, &(sp_admin){.id = id}, NULL, error);
}

static sp_error *revoke_approval(void *context)
{
    const sp_admin *admin = context;
    if (!admin->id)
        return sp_require(admin->id, "action_digest");
    return sp_ledger_revoke(admin->setup.stores, admin->id,
                            sp_clock_now() + SP_LONGEST_APPROVAL_MS);
}

seepient_status seepient_approval_revoke(const seepient_options *options, const char *action_digest,
                                         seepient_error **error)
{
    return sp_admin_in_store(options, revoke_approval, &(sp_admin){.id = action_digest}, NULL,
                             error);
}

static sp_error *set_credential(void *context)
{
    const sp_admin *admin = context;
    if (!admin->id || !*admin->id || !admin->text || !*admin->text)
        return sp_error_new(SEEPIENT_INVALID_ARGUMENT, "A credential needs an id and a value.");
    return sp_credential_put(admin->setup.stores, admin->id, admin->text);
}

seepient_status seepient_credential_set(const seepient_options *options, const char *id,
                                        const char *value, seepient_error **error)
{
    sp_admin admin = {.id = id, .text = value};
    return sp_admin_in_store(options, set_credential, &admin, NULL, error);
}

static sp_error *remove_credential(void *context)
{
    const sp_admin *admin = context;
    return admin->id ? sp_credential_remove(admin->setup.stores, admin->id)
                     : sp_require(admin->id, "id");
}

seepient_status seepient_credential_remove(const seepient_options *options, const char *id,
                                           seepient_error **error)
{
    return sp_admin_in_store(options, remove_credential, &(sp_admin){.id = id}, NULL, error);
}

static bool put_id(void *out, const char *id)
{
    sp_put_string(out, NULL, id);
    return true;
}

static sp_error *list_credentials(void *context)
{
    sp_admin *admin = context;
    sp_put_array(&admin->out, NULL);
    sp_error *error = sp_credential_list(admin->setup.stores, put_id, &admin->out);
    sp_end_array(&admin->out);
    return error;
}

seepient_status seepient_credential_list(const seepient_options *options, seepient_value **ids,
                                         seepient_error **error)
{
    return sp_admin_in_store(options, list_credentials, &(sp_admin){0}, ids, error);
}

static sp_error *update_providers(void *context)
{
    const sp_admin *admin = context;
    sp_json *changes;
    sp_error *error = sp_json_parse(sp_text_of(admin->text), &changes);
    if (!error)
        error = sp_providers_update(admin->setup.stores, changes);
    sp_json_free(changes);
    return error;
}

seepient_status seepient_providers_update(const seepient_options *options, const char *json,
                                          seepient_error **error)
{
    return sp_admin_in_store(options, update_providers, &(sp_admin){.text = json}, NULL, error);
}

static sp_error *list_models(void *context)
{
    sp_admin *admin = context;
    sp_models_list(&admin->out, &admin->setup.config->settings.provider, admin->id);
    return NULL;
}

seepient_status seepient_model_list(const seepient_options *options, const char *provider,
                                    seepient_value **models, seepient_error **error)
{
    return sp_admin_here(options, list_models, &(sp_admin){.id = provider}, models, error);
}

static sp_error *resolve_model(void *context)
{
    sp_admin *admin = context;
    return sp_models_resolve(&admin->out, &admin->setup.config->settings.provider,
                             admin->setup.stores);
}

seepient_status seepient_model_resolve(const seepient_options *options, seepient_value **route,
                                       seepient_error **error)
{
    return sp_admin_in_store(options, resolve_model, &(sp_admin){0}, route, error);
}
