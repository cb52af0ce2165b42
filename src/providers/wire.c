/* An attempt whose answer comes from a server. */
#include "providers/attempt.h"

#include "base/clock.h"
#include "providers/backoff.h"

/* How long a response may stay open past its last event; if it ends by then, the connection is
 * kept. And how long past a whole answer, which only the usage may still follow. */
enum { LINGER_MS = 250, USAGE_WAIT_MS = 3000 };

static bool is_whole(const sp_attempt *attempt)
{
    return attempt->reply && sp_reply_is_whole(attempt->reply);
}

/* How long to wait for the next progress, or 0 for ever. */
static int64_t patience(const sp_attempt *attempt)
{
    if (!is_whole(attempt))
        return attempt->setup->options->timeouts.progress_ms;
    return sp_reply_has_ended(attempt->reply) ? LINGER_MS : USAGE_WAIT_MS;
}

/* The timer is not moved for each event, so it may fire early. */
static void on_timer(void *context)
{
    sp_attempt *attempt = context;
    int64_t limit = patience(attempt);
    int64_t left = attempt->progressed_at + limit - sp_loop_now(attempt->setup->io->loop);
    if (left > 0) {
        sp_timer_start(attempt->timer, left);
    } else if (is_whole(attempt)) {
        sp_attempt_end(attempt, NULL);
    } else {
        sp_error *error = sp_error_new(SEEPIENT_IO_ERROR,
                                       "%s added nothing to its answer for %lld ms; try again, or "
                                       "raise timeouts.progressMs",
                                       attempt->line->url.origin, (long long)limit);
        sp_attempt_end(attempt, sp_error_retryable(error, true));
    }
}

static void read_head(sp_attempt *attempt, sp_transfer *transfer)
{
    attempt->status = sp_transfer_status(transfer);
    if (attempt->status < 300)
        return;
    /* A date is by the server's clock, which ours may be far from. */
    int64_t now = sp_backoff_read(sp_transfer_header(transfer, "date"), 0, 0);
    int64_t wait = sp_backoff_read(sp_transfer_header(transfer, "retry-after-ms"), 1, INT64_MAX);
    attempt->asked_wait_ms = wait ? wait
                                  : sp_backoff_read(sp_transfer_header(transfer, "retry-after"),
                                                    1000, now ? now : sp_clock_now());
}

static sp_error *on_data(void *context, sp_transfer *transfer, sp_text bytes)
{
    sp_attempt *attempt = context;
    sp_loop *loop = attempt->setup->io->loop;
    if (!attempt->timer) {
        read_head(attempt, transfer);
        if (!(attempt->timer = sp_timer_new(loop, on_timer, attempt)))
            return sp_error_no_memory();
        attempt->progressed_at = sp_loop_now(loop);
        if (patience(attempt))
            sp_timer_start(attempt->timer, patience(attempt));
    }
    sp_error *error = sp_attempt_receive(attempt, bytes);
    if (attempt->reply && sp_reply_progress(attempt->reply) != attempt->progress) {
        attempt->progress = sp_reply_progress(attempt->reply);
        attempt->progressed_at = sp_loop_now(loop);
        if (is_whole(attempt))
            sp_timer_start(attempt->timer, patience(attempt));
    }
    return error;
}

static void on_done(void *context, sp_transfer *transfer, sp_error *error)
{
    sp_attempt *attempt = context;
    attempt->transfer = NULL;
    attempt->was_sent = sp_transfer_was_sent(transfer);
    if (!attempt->status)
        read_head(attempt, transfer);
    sp_attempt_end(attempt, error);
}

void sp_wire_send(sp_attempt *attempt)
{
    const sp_provider_options *options = attempt->setup->options;
    sp_http_request request = {
        .method = "POST",
        .url = &attempt->line->url,
        .headers = attempt->line->headers,
        .body = attempt->sent,
        .network = &options->network,
        .trickles = !attempt->setup->image,
        .at_most_once = attempt->setup->image != NULL,
        .connect_ms = options->timeouts.connect_ms,
        .first_byte_ms = options->timeouts.first_byte_ms,
        .silence_ms = options->timeouts.silence_ms,
        .on_data = on_data,
        .on_done = on_done,
        .context = attempt,
    };
    if (!(attempt->transfer = sp_http_start(attempt->setup->io->http, &request)))
        sp_attempt_end(attempt, sp_error_no_memory());
}
