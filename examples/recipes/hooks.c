/* Hooks keep a tally of a run, and one of them rations its tools. */
#include "recipe.h"

typedef struct {
    int calls, results, steps, errors;
} tally;

static void ration(seepient_event *request, void *calls)
{
    if (++*(int *)calls > 2)
        seepient_event_deny(request, "That is enough looking. Answer with what you have.");
}

static void count(seepient_event *event, void *counter)
{
    (void)event;
    ++*(int *)counter;
}

static void print_tally(seepient_event *done, void *user)
{
    const tally *seen = user;
    printf("%s: %d calls, %d results, %d steps, %d errors\n",
           seepient_result_finish_reason(seepient_event_result(done)), seen->calls, seen->results,
           seen->steps, seen->errors);
}

int main(void)
{
    tally seen = {0};
    seepient_options *options = seepient_options_new();
    seepient_options_on(options, SEEPIENT_REQUEST_BEFORE_TOOL, ration, &seen.calls, NULL);
    seepient_options_on(options, SEEPIENT_EVENT_TOOL_RESULT, count, &seen.results, NULL);
    seepient_options_on(options, SEEPIENT_EVENT_STEP, count, &seen.steps, NULL);
    seepient_options_on(options, SEEPIENT_EVENT_ERROR, count, &seen.errors, NULL);
    seepient_options_on(options, SEEPIENT_EVENT_DONE, print_tally, &seen, NULL);

    int status = ask("What is this folder for?", options);
    seepient_options_free(options);
    return status;
}
