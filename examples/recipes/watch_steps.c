/* Pulls a run's steps from a queue as they happen, with no callback. */
#include "recipe.h"

static void print_step(const seepient_value *step)
{
    const seepient_value *call = seepient_value_get(step, "toolCall");
    if (call) {
        show(stdout, seepient_value_string(seepient_value_get(call, "name")), " gave: ");
        show(stdout, seepient_value_string(seepient_value_get(call, "result")), "\n");
    } else if (step) {
        show(stdout, seepient_value_string(seepient_value_get(step, "content")), "\n");
    }
}

int main(void)
{
    seepient_queue *queue = seepient_queue_new();
    seepient_queue_mute(queue, SEEPIENT_EVENT_TEXT); /* The steps have the text too. */

    seepient_run *run;
    seepient_error *error;
    seepient_start("Who waters the plants, by rota.txt?", NULL, queue, 0, &run, &error);
    int status = report(error);

    for (bool running = run != NULL; running;) {
        seepient_event *event = seepient_queue_next(queue, -1);
        switch (seepient_event_get_type(event)) {
        case SEEPIENT_EVENT_STEP:
            print_step(seepient_event_data(event));
            break;
        case SEEPIENT_EVENT_ERROR:
            show(stderr, seepient_event_text(event), "\n");
            status = 1;
            break;
        case SEEPIENT_EVENT_DONE:
            running = false;
            break;
        }
        seepient_event_free(event);
    }

    seepient_run_free(run);
    seepient_queue_free(queue);
    return status;
}
