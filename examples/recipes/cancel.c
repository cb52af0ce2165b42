/* Enter stops the run. A token does that from any thread, and for every run that holds it. For a
 * plain deadline, set budget.seconds instead. */
#include "recipe.h"

#include <poll.h>
#include <unistd.h>

static seepient_status wait_for_the_end(seepient_queue *queue, seepient_cancel *cancel)
{
    struct pollfd watched[] = {{seepient_queue_fd(queue), POLLIN, 0}, {STDIN_FILENO, POLLIN, 0}};
    for (;;) {
        char key;
        if (poll(watched, 2, -1) > 0 && watched[1].revents) {
            if (read(STDIN_FILENO, &key, 1) == 1)
                seepient_cancel_trigger(cancel);
            watched[1].fd = -1;
        }
        seepient_event *event = seepient_queue_next(queue, 0);
        seepient_event_type type = seepient_event_get_type(event);
        seepient_status status = seepient_result_status(seepient_event_result(event));
        if (type == SEEPIENT_EVENT_TEXT)
            show(stdout, seepient_event_text(event), "");
        seepient_event_free(event);
        if (type == SEEPIENT_EVENT_DONE) /* It comes after an abort too. */
            return status;
    }
}

int main(void)
{
    seepient_cancel *cancel = seepient_cancel_new();
    seepient_queue *queue = seepient_queue_new();
    seepient_options *options = seepient_options_new();
    seepient_options_set_cancel(options, cancel);

    seepient_run *run;
    seepient_error *error;
    seepient_start("List every bird of Europe.", options, queue, 0, &run, &error);
    if (run)
        printf("\n[%s]\n", seepient_status_name(wait_for_the_end(queue, cancel)));

    seepient_run_free(run);
    seepient_options_free(options);
    seepient_queue_free(queue);
    seepient_cancel_free(cancel);
    return report(error);
}
