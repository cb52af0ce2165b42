#include "providers/attempt.h"

#include "providers/fault.h"

#define MAX_RECORDED (32 * SP_MIB)

static bool is_success(int status)
{
    return status / 100 == 2;
}

static void on_delta(void *context, sp_part_kind kind, sp_text text)
{
    sp_attempt *attempt = context;
    sp_channel *channel = attempt->turn->channel;
    seepient_event_type type =
        kind == SP_PART_TEXT ? SEEPIENT_EVENT_TEXT : SEEPIENT_EVENT_REASONING;
    attempt->was_heard |= sp_channel_wants(channel, type);
    sp_channel_text(channel, type, text);
}

sp_error *sp_attempt_receive(sp_attempt *attempt, sp_text bytes)
{
    bool is_answer = is_success(attempt->status);
    if (is_answer && attempt->setup->image)
        return sp_image_receive(attempt, bytes);
    if (!is_answer || attempt->setup->options->record) {
        if (attempt->body.length > (is_answer ? MAX_RECORDED : SP_FAULT_MAX_BODY))
            return sp_error_new(SEEPIENT_LIMIT_EXCEEDED, "The response is larger than the 32 MiB "
                                                         "that can be recorded. Set maxTokens.");
        sp_buf_add_text(&attempt->body, bytes);
    }
    if (!is_answer || attempt->body.failed)
        return sp_error_if_failed(attempt->body.failed);
    if (!attempt->reply)
        attempt->reply = sp_reply_new(&(sp_reply_setup){.transcript = attempt->line->transcript,
                                                        .on_delta = on_delta,
                                                        .context = attempt,
                                                        .forms = attempt->setup->io->forms});
    return attempt->reply ? sp_reply_feed(attempt->reply, bytes) : sp_error_no_memory();
}

static void stop_waiting(sp_attempt *attempt)
{
    if (attempt->request)
        sp_request_withdraw(attempt->request);
    if (attempt->transfer) {
        attempt->was_sent = sp_transfer_was_sent(attempt->transfer);
        sp_transfer_cancel(attempt->transfer);
    }
    sp_timer_free(attempt->timer);
    sp_buf_free(&attempt->held_back);
    attempt->request = NULL;
    attempt->transfer = NULL;
    attempt->timer = NULL;
}

static sp_error *finish_reply(sp_attempt *attempt, sp_error *cause)
{
    sp_completion *completion = &attempt->completion;
    bool has_begun = sp_reply_progress(attempt->reply);
    if (sp_reply_finish(attempt->reply, cause, completion))
        sp_model_charge(&attempt->line->route->info, &completion->usage);
    else /* An answer that failed before it began has cost nothing. */
        completion->usage.unpriced = !completion->error || (has_begun && completion->message);
    attempt->reply = NULL;
    return completion->error;
}

/* However the body of a refusal ended, it is the status that says what is wrong. */
static sp_error *explain_status(const sp_attempt *attempt, sp_error *cause)
{
    if (cause && (cause->status == SEEPIENT_ABORTED || cause->status == SEEPIENT_NO_MEMORY))
        return cause;
    sp_error_free(cause);
    return sp_fault_from_http(attempt->status, sp_buf_text(&attempt->body));
}

static sp_error *as_provider_error(const sp_attempt *attempt, sp_error *error)
{
    bool is_network = error->status == SEEPIENT_IO_ERROR;
    sp_fault fault = is_network ? (sp_fault){SP_FAULT_NETWORK} : sp_fault_of(error);
    if (!fault.kind)
        return error;
    if (attempt->asked_wait_ms)
        fault.wait_ms = attempt->asked_wait_ms;
    const sp_target *target = &attempt->line->route->target;
    error = sp_error_wrap(error, is_network ? SEEPIENT_PROVIDER_ERROR : error->status, "%s (%s)",
                          target->account, target->model);
    return sp_fault_attach(error, fault);
}

void sp_attempt_conclude(sp_attempt *attempt, sp_error *error)
{
    if (error) {
        attempt->completion.finish = SP_FINISH_ERROR;
        attempt->completion.error =
            sp_redact_error(attempt->setup->redactor, as_provider_error(attempt, error));
    }
    attempt->done(attempt);
}

void sp_attempt_end(sp_attempt *attempt, sp_error *cause)
{
    stop_waiting(attempt);
    if (attempt->setup->image && attempt->status < 300) {
        sp_image_end(attempt, cause);
        return;
    }
    if (!cause && !attempt->reply)
        cause = sp_attempt_receive(attempt, sp_text_of(""));
    if (attempt->reply)
        cause = finish_reply(attempt, cause);
    else if (!cause || attempt->status >= 300)
        cause = explain_status(attempt, cause);
    sp_attempt_conclude(attempt, cause);
}

static sp_error *encode_history(sp_attempt *attempt)
{
    const sp_model_setup *setup = attempt->setup;
    return setup->image ? NULL
                        : sp_line_encode(attempt->line, setup, attempt->turn, &attempt->sent);
}

void sp_attempt_start(sp_attempt *attempt)
{
    sp_line *line = attempt->line;
    const sp_route *route = line->route;
    bool is_host = route->target.vendor == &sp_host_vendor;
    sp_error *error = encode_history(attempt);
    if (!error && !is_host && !route->has_token && !line->headers.count)
        error = sp_line_address(line, attempt->setup, route->key);

    if (error)
        sp_attempt_end(attempt, error);
    else if (attempt->setup->image)
        sp_image_send(attempt);
    else if (is_host)
        sp_host_model_ask(attempt);
    else if (route->has_token)
        sp_token_ask(attempt);
    else
        sp_wire_send(attempt);
}

void sp_attempt_replay(sp_attempt *attempt, int status, sp_text body, sp_error *cause)
{
    attempt->status = status;
    if (!cause)
        cause = encode_history(attempt);
    sp_attempt_end(attempt, cause ? cause : sp_attempt_receive(attempt, body));
}
