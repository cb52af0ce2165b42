/* One job gets a single tool, and the next a whole group and leave to write. */
#include "recipe.h"

int main(int argc, char **argv)
{
    seepient_options *options = seepient_options_new();
    seepient_options_set_cwd(options, argc > 1 ? argv[1] : ".");
    seepient_options_add_tool(options, "read_file");
    int status = ask("What does pantry.txt lack for pancakes?", options);

    seepient_options_add_tool(options, "core");
    seepient_options_set_consent_mode(options, SEEPIENT_CONSENT_EDIT_ENABLED);
    status |= ask("Write what pantry.txt lacks for pancakes into shopping.txt.", options);

    seepient_options_free(options);
    return status;
}
