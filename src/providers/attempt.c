#include "providers/attempt.h"

#include "base/json_write.h"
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
    if (attempt->transfer)
        sp_transfer_cancel(attempt->transfer);
    sp_timer_free(attempt->timer);
    sp_buf_free(&attempt->held_back);
    attempt->request = NULL;
    attempt->transfer = NULL;
    attempt->timer = NULL;
}

static void finish_reply(sp_attempt *attempt, sp_error *cause)
{
    sp_completion *completion = &attempt->completion;
    bool has_begun = sp_reply_progress(attempt->reply);
    if (sp_reply_finish(attempt->reply, cause, completion))
        sp_model_charge(&attempt->line->route->info, &completion->usage);
    else /* An answer that failed before it began has cost nothing. */
        completion->usage.unpriced = !completion->error || (has_begun && completion->message);
    attempt->reply = NULL;
}

/* However the body of a refusal ended, it is the status that says what is wrong. */
static sp_error *explain_status(const sp_attempt *attempt, sp_error *cause)
{
    if (cause && (cause->status == SEEPIENT_ABORTED || cause->status == SEEPIENT_NO_MEMORY))
        return cause;
    sp_error_free(cause);
    return sp_fault_from_http(attempt->status, sp_buf_text(&attempt->body));
}

static sp_error *with_detail(sp_error *error, const char *key, sp_text value)
{
    sp_json *details;
    sp_error_free(sp_json_parse(sp_text_of(error->details), &details));
    sp_buf json = {0};
    sp_put_object(&json, NULL);
    SP_JSON_EACH (detail, details)
        if (!sp_equal(sp_json_key(detail), key))
            sp_put_json(&json, sp_json_key(detail), detail);
    sp_put_raw(&json, key, value);
    sp_end_object(&json);
    if (!json.failed)
        error = sp_error_with_details(error, json.data);
    sp_buf_free(&json);
    sp_json_free(details);
    return error;
}

static sp_error *as_provider_error(const sp_attempt *attempt, sp_error *error)
{
    bool is_network = error->status == SEEPIENT_IO_ERROR;
    if (!is_network && !sp_fault_of(error).kind)
        return error;
    const sp_target *target = &attempt->line->route->target;
    error = sp_error_wrap(error, is_network ? SEEPIENT_PROVIDER_ERROR : error->status, "%s (%s)",
                          target->account, target->model);
    if (is_network)
        error = with_detail(error, "kind", sp_text_of("\"network\""));
    if (!attempt->asked_wait_ms)
        return error;
    sp_buf wait = {0};
    sp_put_integer(&wait, NULL, attempt->asked_wait_ms);
    if (!wait.failed)
        error = with_detail(error, "retryAfterMs", sp_buf_text(&wait));
    sp_buf_free(&wait);
    return error;
}

void sp_attempt_end(sp_attempt *attempt, sp_error *cause)
{
    sp_completion *completion = &attempt->completion;
    stop_waiting(attempt);
    if (!cause && !attempt->reply)
        cause = sp_attempt_receive(attempt, sp_text_of(""));
    if (attempt->reply)
        finish_reply(attempt, cause);
    else
        completion->error =
            !cause || attempt->status >= 300 ? explain_status(attempt, cause) : cause;
    if (completion->error) {
        completion->finish = SP_FINISH_ERROR;
        completion->error = sp_redact_error(attempt->setup->redactor,
                                            as_provider_error(attempt, completion->error));
    }
    attempt->done(attempt);
}

void sp_attempt_start(sp_attempt *attempt)
{
    sp_line *line = attempt->line;
    const sp_route *route = line->route;
    bool is_host = route->target.vendor == &sp_host_vendor;
    sp_error *error = sp_line_encode(line, attempt->setup, attempt->turn, &attempt->sent);
    if (!error && !is_host && !route->has_token && !line->headers.count)
        error = sp_line_address(line, attempt->setup, route->key);

    if (error)
        sp_attempt_end(attempt, error);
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
        cause = sp_line_encode(attempt->line, attempt->setup, attempt->turn, &attempt->sent);
    sp_attempt_end(attempt, cause ? cause : sp_attempt_receive(attempt, body));
}
