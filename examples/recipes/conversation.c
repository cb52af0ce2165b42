/* An agent remembers its turns, and with a sessionId so does the next process. Each argument is a
 * turn. */
#include "recipe.h"

int main(int argc, char **argv)
{
    seepient_options *options = seepient_options_new();
    seepient_options_set_json(options, "{\"sessionId\": \"chess-coach\", \"tools\": []}", NULL);

    seepient_agent *agent;
    seepient_error *error;
    seepient_create(options, &agent, &error);
    for (int i = 1; i < argc && !error; i++) {
        seepient_result *result;
        if (seepient_agent_chat(agent, argv[i], &result, &error) == SEEPIENT_OK)
            show(stdout, seepient_result_text(result), "\n");
        seepient_result_free(result);
    }

    seepient_agent_free(agent);
    seepient_options_free(options);
    return report(error);
}
