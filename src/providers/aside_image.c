/* An attempt that asks for an image. Its bodies are large, so workers write and read them. */
#include "providers/attempt.h"
#include "providers/images.h"

#define LARGEST_RESPONSE (32 * SP_MIB)

static sp_error *encode(sp_work *work)
{
    sp_attempt *attempt = SP_OWNER(work, sp_attempt, work);
    return sp_image_encode(attempt->line, attempt->setup->image->task, &attempt->sent);
}

static void on_encoded(sp_work *work, sp_error *error)
{
    sp_attempt *attempt = SP_OWNER(work, sp_attempt, work);
    attempt->is_working = false;
    if (error || attempt->is_stopped)
        sp_attempt_conclude(attempt, error ? error : sp_error_aborted());
    else
        sp_wire_send(attempt);
}

static void submit(sp_attempt *attempt, sp_work work)
{
    attempt->work = work;
    attempt->is_working = true;
    sp_workers_submit(attempt->setup->io->disk, &attempt->work);
}

void sp_image_send(sp_attempt *attempt)
{
    submit(attempt, (sp_work){encode, on_encoded});
}

sp_error *sp_image_receive(sp_attempt *attempt, sp_text bytes)
{
    if (attempt->body.length + bytes.length > LARGEST_RESPONSE)
        return sp_error_new(SEEPIENT_LIMIT_EXCEEDED,
                            "The response is larger than 32 MiB. Ask for a smaller image.");
    sp_buf_add_text(&attempt->body, bytes);
    return sp_error_if_failed(attempt->body.failed);
}

static sp_error *decode(sp_work *work)
{
    sp_attempt *attempt = SP_OWNER(work, sp_attempt, work);
    return sp_image_decode(attempt->line->route, sp_buf_text(&attempt->body),
                           &attempt->setup->image->bytes, &attempt->completion.usage);
}

static void on_decoded(sp_work *work, sp_error *error)
{
    sp_attempt_conclude(SP_OWNER(work, sp_attempt, work), error);
}

void sp_image_end(sp_attempt *attempt, sp_error *cause)
{
    if (attempt->is_working) {
        attempt->is_stopped = true;
        sp_error_free(cause);
    } else if (cause) {
        /* What a request cost that was sent and never answered is not known. */
        attempt->completion.usage.unpriced = attempt->was_sent;
        attempt->status = 0;
        sp_attempt_conclude(attempt, cause);
    } else {
        submit(attempt, (sp_work){decode, on_decoded});
    }
}
