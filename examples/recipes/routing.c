/* Says what each job is for, and leaves the choice of model to the user's assignments. */
#include "recipe.h"

int main(void)
{
    seepient_options *options = seepient_options_new();
    seepient_options_set_json(options, "{\"purpose\": \"plan\", \"tier\": \"complex\"}", NULL);
    int status = ask("Plan a library's move across town, with no day closed.", options);

    seepient_options_set_json(options, "{\"purpose\": \"text\", \"tier\": \"efficient\"}", NULL);
    status |= ask("Write a sign that says that the library is moving.", options);

    seepient_options_free(options);
    return status;
}
