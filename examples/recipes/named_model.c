/* Names its provider and model, whatever the user's standard one is. The key is the one from
 * `seepient auth login groq`; seepient_options_set_api_key() would give another. */
#include "recipe.h"

int main(void)
{
    seepient_options *options = seepient_options_new();
    seepient_options_set_provider(options, "groq");
    seepient_options_set_model(options, "openai/gpt-oss-20b");
    seepient_options_set_temperature(options, 1.25);

    int status = ask("Think of five names for a lighthouse keeper's cat.", options);
    seepient_options_free(options);
    return status;
}
