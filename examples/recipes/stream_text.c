/* Prints the answer as it arrives, and then what it took. */
#include "recipe.h"

static void print_piece(seepient_event *event, void *stream)
{
    show(stream, seepient_event_text(event), "");
}

int main(void)
{
    seepient_options *options = seepient_options_new();
    seepient_options_on(options, SEEPIENT_EVENT_TEXT, print_piece, stdout, NULL);

    seepient_result *result;
    seepient_error *error;
    seepient_ask("Tell a bedtime story about a tugboat.", options, &result, &error);
    if (result) {
        const seepient_value *usage = seepient_value_get(seepient_result_data(result), "usage");
        printf("\n[%s, %lld tokens]\n", seepient_result_finish_reason(result),
               (long long)seepient_value_integer(seepient_value_get(usage, "totalTokens")));
    }

    seepient_result_free(result);
    seepient_options_free(options);
    return report(error);
}
