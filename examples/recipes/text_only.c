/* With an empty list of tools, the model can only answer. */
#include "recipe.h"

int main(void)
{
    seepient_options *options = seepient_options_new();
    seepient_options_set_json(options, "{\"tools\": []}", NULL);
    seepient_options_set_system_prompt(options, "Translate into Dutch. Add nothing.");

    int status = ask("The ferry leaves at noon.", options);
    seepient_options_free(options);
    return status;
}
