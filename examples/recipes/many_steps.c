/* Lets the model run commands and edit files until it is done, and then lists its calls. */
#include "recipe.h"

int main(void)
{
    seepient_options *options = seepient_options_new();
    seepient_options_add_tool(options, "execute_shell_command");
    seepient_options_add_tool(options, "read_file");
    seepient_options_add_tool(options, "edit_file");
    seepient_options_set_consent_mode(options, SEEPIENT_CONSENT_EDIT_ENABLED);
    seepient_options_set_max_steps(options, 20);

    seepient_result *result;
    seepient_error *error;
    seepient_ask("Mend backup.sh until `bash -n` accepts it.", options, &result, &error);

    /* A run that failed still has the calls that it made. */
    const seepient_value *calls = seepient_value_get(seepient_result_data(result), "toolCalls");
    for (const seepient_value *call = seepient_value_first(calls); call;
         call = seepient_value_next(call)) {
        bool worked = seepient_value_bool(seepient_value_get(call, "success"));
        show(stdout, seepient_value_string(seepient_value_get(call, "name")),
             worked ? " worked\n" : " failed\n");
    }
    show(stdout, seepient_result_text(result), "\n");

    seepient_result_free(result);
    seepient_options_free(options);
    return report(error);
}
