/* seepient models */
#include "command.h"
#include "output.h"

static void put_number(const seepient_value *object, const char *key)
{
    const seepient_value *number = seepient_value_get(object, key);
    if (seepient_value_type(number) == SEEPIENT_TYPE_NUMBER)
        printf("%9.9g  ", seepient_value_number(number));
    else
        printf("%9s  ", "-");
}

static void put_catalogue(const seepient_value *models)
{
    size_t provider_width = column_width(models, "provider", "PROVIDER");
    size_t model_width = column_width(models, "model", "MODEL");
    put_cell("PROVIDER", provider_width);
    put_cell("MODEL", model_width);
    puts("  CONTEXT     OUTPUT     $/M IN    $/M OUT  REASONS");
    FOR_EACH (model, models) {
        put_cell(string_at(model, "provider"), provider_width);
        put_cell(string_at(model, "model"), model_width);
        put_number(model, "contextWindow");
        put_number(model, "maxTokens");
        put_number(seepient_value_get(model, "cost"), "input");
        put_number(seepient_value_get(model, "cost"), "output");
        puts(seepient_value_bool(seepient_value_get(model, "reasoning")) ? "yes" : "no");
    }
}

static seepient_error *show_models(cli_call *call)
{
    bool current = call->flags[FLAG_CURRENT];
    if (current && call->operands[0])
        return usage_error(call, "Give either a provider or --current.");
    seepient_value *answer;
    seepient_error *error;
    if (current)
        seepient_model_resolve(call->options, &answer, &error);
    else
        seepient_model_list(call->options, call->operands[0], &answer, &error);
    if (error)
        return error;
    if (!seepient_value_first(answer))
        error = error_format(SEEPIENT_NOT_FOUND,
                             "The catalogue has no models of \"%s\". `seepient models` lists all. "
                             "A local server's models need no entry.",
                             call->operands[0] ? call->operands[0] : "any provider");
    else if (call->flags[FLAG_JSON])
        put_json_line(answer);
    else if (current)
        put_fields(answer);
    else
        put_catalogue(answer);
    seepient_value_free(answer);
    return error;
}

const cli_command models_command = {
    .name = "models",
    .operands = "[PROVIDER]",
    .flags = TAKES(CURRENT) | TAKES(JSON),
    .summary = "List the known models, or show the one in use",
    .details = "Sizes are in tokens, and prices in US dollars for a million. No server is asked.",
    .run = show_models,
};
