/* Server-sent events as a CGI program, which any web server can run. If the client leaves, the
 * write fails, and freeing the run aborts it. */
#include "recipe.h"

#include <signal.h>

static void send_events(seepient_queue *queue)
{
    for (const char *const *header = seepient_sse_headers(); *header; header += 2)
        printf("%s: %s\r\n", header[0], header[1]);
    fputs("\r\n", stdout);

    for (bool sending = true; sending;) {
        seepient_event *event = seepient_queue_next(queue, -1);
        char *bytes = seepient_event_to_sse(event);
        sending = bytes && fputs(bytes, stdout) != EOF && fflush(stdout) == 0 &&
                  seepient_event_get_type(event) != SEEPIENT_EVENT_DONE;
        seepient_string_free(bytes);
        seepient_event_free(event);
    }
}

int main(void)
{
    signal(SIGPIPE, SIG_IGN);
    seepient_options *options = seepient_options_new();
    seepient_options_set_json(options, "{\"tools\": []}", NULL);
    seepient_queue *queue = seepient_queue_new();

    seepient_run *run;
    seepient_error *error;
    if (seepient_start("Make up a riddle.", options, queue, 0, &run, &error) == SEEPIENT_OK)
        send_events(queue);
    else
        fputs("Status: 500\r\n\r\n", stdout);

    seepient_run_free(run);
    seepient_queue_free(queue);
    seepient_options_free(options);
    return report(error);
}
