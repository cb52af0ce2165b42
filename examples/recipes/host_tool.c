/* A function of this program as a tool. Its arguments have passed the schema, and no more. */
#include "recipe.h"

static const char schema[] = "{\"type\": \"object\", \"required\": [\"room\"],"
                             " \"properties\": {\"room\": {\"type\": \"string\"}}}";

static void read_thermometer(seepient_event *request, void *degrees)
{
    const char *room = seepient_value_string(seepient_event_argument(request, "room"));
    if (strcmp(room, "greenhouse") != 0) {
        seepient_event_fail(request, "Only the greenhouse has a thermometer.");
        return;
    }
    char reading[32];
    snprintf(reading, sizeof reading, "%d °C", *(int *)degrees);
    seepient_event_answer(request, reading);
}

int main(void)
{
    int degrees = 4;
    seepient_options *options = seepient_options_new();
    seepient_options_add_host_tool(options, "read_thermometer", "Gives a room's temperature.",
                                   schema, SEEPIENT_RISK_SAFE, read_thermometer, &degrees, NULL);

    int status = ask("Is it warm enough for the seedlings?", options);
    seepient_options_free(options);
    return status;
}
