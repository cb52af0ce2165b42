/* A worker that serves a tenant. Its runtime has the stores and the model, and can serve any number
 * of tenants at once:
 *
 *     example-tenant '{"stores": "postgresql://…", "sealingKey": "…", "model": "gpt-5.4"}' \
 *         tenant-acme /workspaces/tenant-acme
 */
#include <seepient/seepient.h>
#include <stdio.h>

static seepient_status serve(seepient_runtime *runtime, const char *tenant, const char *workspace,
                             seepient_error **error)
{
    seepient_options *options = seepient_options_new();
    seepient_options_set_runtime(options, runtime);
    seepient_options_set_principal(options, tenant);
    seepient_options_set_cwd(options, workspace);
    seepient_options_add_tool(options, "web_search"); /* with the key that this tenant has stored */
    seepient_options_set_json(options, "{\"tenancy\": \"multi\", \"stateless\": true}", NULL);

    seepient_result *result;
    seepient_status status =
        seepient_ask("Which of our suppliers is in the news?", options, &result, error);
    if (status == SEEPIENT_OK)
        puts(seepient_result_text(result));
    seepient_result_free(result);
    seepient_options_free(options);
    return status;
}

int main(int argc, char **argv)
{
    if (argc != 4) {
        fputs("usage: example-tenant RUNTIME_OPTIONS TENANT WORKSPACE\n", stderr);
        return 2;
    }
    seepient_options *shared = seepient_options_new();
    seepient_options_set_json(shared, argv[1], NULL);

    seepient_runtime *runtime;
    seepient_error *error;
    seepient_status status = seepient_runtime_new(shared, &runtime, &error);
    if (status == SEEPIENT_OK)
        status = serve(runtime, argv[2], argv[3], &error);
    if (status != SEEPIENT_OK)
        fprintf(stderr, "%s\n", seepient_error_message(error));

    seepient_error_free(error);
    seepient_runtime_close(runtime, NULL);
    seepient_runtime_free(runtime);
    seepient_options_free(shared);
    return status != SEEPIENT_OK;
}
