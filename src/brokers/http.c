/* The one path for tools' HTTP traffic. It follows redirects itself, to judge each hop. */
#include "brokers/broker.h"
#include "brokers/http_check.h"
#include "brokers/http_fill.h"
#include "brokers/http_webhook.h"

#include <curl/curl.h>

enum { MAX_REDIRECTS = 20, DEFAULT_TIMEOUT_MS = 30 * 1000 };
#define MAX_RESPONSE_SIZE (10 * SP_MIB)

/* A request and the redirects that follow from it. */
typedef struct {
    sp_job *job;
    sp_arena arena; /* not the job's, so that secrets go with the exchange */
    int64_t deadline;
    int redirects;
    bool left_origin;
    bool may_have_acted; /* a request that changes something has gone out */

    sp_url url;
    sp_http_request request;
    sp_transfer *transfer;
    sp_buf response;
    sp_buf headers; /* an array, for the draft's `head` */
} exchange;

static sp_error *send_request(exchange *self);

static sp_error *write_header(exchange *self, const sp_header *header, const char **line)
{
    sp_text value = sp_text_of(header->value);
    sp_gap closing = {value.length, .secret_ref = header->secret_ref};
    sp_error *error =
        sp_gaps_fill(self->job, &self->arena,
                     header->secret_ref ? (sp_gaps){&closing, 1} : header->gaps, &value);
    return error ? error : sp_http_header(&self->arena, header->name, value.data, line);
}

static sp_error *write_headers(exchange *self)
{
    const sp_fetch *fetch = &self->job->draft->fetch;
    size_t given = self->left_origin ? 0 : fetch->header_count;
    bool lost_body = self->redirects && !self->request.body.data;
    bool has_agent = false;
    sp_strings *lines = &self->request.headers;
    *lines = (sp_strings){sp_arena_alloc(&self->arena, given + 2, sizeof(char *))};
    if (!lines->items)
        return sp_error_no_memory();

    sp_error *error = NULL;
    for (size_t i = 0; !error && i < given; i++) {
        const sp_header *header = &fetch->headers[i];
        has_agent |= curl_strequal(header->name, "User-Agent");
        if (!lost_body || !curl_strnequal(header->name, "Content-", strlen("Content-")))
            error = write_header(self, header, &lines->items[lines->count++]);
    }
    if (!error && fetch->signature.header && !self->left_origin && !lost_body)
        error = sp_signature_line(self->job, &self->arena, self->request.body,
                                  &lines->items[lines->count++]);
    if (!error && !has_agent)
        lines->items[lines->count++] = "User-Agent: libseepient";
    return error;
}

static sp_error *leave_origin(exchange *self, const sp_url *to)
{
    const sp_job *job = self->job;
    const char *refusal = NULL;
    if (!strncmp(self->url.origin, "https:", 6) && !strncmp(to->origin, "http:", 5))
        refusal = "is not encrypted";
    else if (!sp_method_only_reads(self->request.method))
        refusal = "was not approved to receive the request";
    else if (job->draft->fetch.keeps_to_origins &&
             !sp_strings_contain(job->tool->origins, to->origin))
        refusal = "is not one of the tool's origins";
    else if (!job->may_reach || !job->may_reach(job, to->origin))
        refusal = "is outside deploymentCeiling";
    if (refusal)
        return sp_error_new(SEEPIENT_DENIED, "%s redirects to %s, which %s", self->url.origin,
                            to->origin, refusal);
    self->left_origin = true;
    self->request.public_only = !sp_strings_contain(job->tool->origins, to->origin);
    return NULL;
}

static sp_error *redirect(exchange *self, int status, const char *location)
{
    sp_http_request *request = &self->request;
    if (++self->redirects > MAX_REDIRECTS)
        return sp_error_new(SEEPIENT_LIMIT_EXCEEDED,
                            "%s redirects more than %d times; ask for the final URL",
                            self->job->draft->fetch.origin, MAX_REDIRECTS);
    if (status == 303 ? !sp_equal(request->method, "HEAD")
                      : status < 303 && sp_equal(request->method, "POST")) {
        request->method = "GET";
        request->body = (sp_text){0};
    }
    sp_url to;
    sp_error *error = sp_error_wrap(sp_url_parse(&self->arena, location, self->url.url, &to),
                                    SEEPIENT_DENIED, "%s sent a bad redirect", self->url.origin);
    if (error || (!sp_equal(to.origin, self->url.origin) && (error = leave_origin(self, &to))))
        return error;
    self->url = to;
    return NULL;
}

static void end(exchange *self, sp_error *error)
{
    sp_job *job = self->job;
    if (!error) {
        if (job->draft->fetch.webhook)
            sp_webhook_screen(&self->url, &self->response);
        job->outcome.bytes = sp_arena_adopt(job->arena, &self->response);
        error = sp_error_if_failed(job->arena->failed);
    }
    job->indeterminate = error && self->may_have_acted;
    if (job->indeterminate)
        error = sp_error_retryable(
            sp_error_wrap(error, error->status,
                          "the %s may have taken effect, so check before repeating it",
                          job->draft->fetch.method),
            false);
    sp_buf_free(&self->response);
    sp_arena_free(&self->arena);
    free(self);
    sp_job_end_soon(job, error);
}

static sp_error *on_data(void *context, sp_transfer *transfer, sp_text bytes)
{
    exchange *self = context;
    (void)transfer;
    if (bytes.length > MAX_RESPONSE_SIZE - self->response.length)
        return sp_error_new(SEEPIENT_LIMIT_EXCEEDED,
                            "the response from %s is over %zu MiB; ask for less of it",
                            self->url.origin, MAX_RESPONSE_SIZE / SP_MIB);
    sp_buf_add_text(&self->response, bytes);
    return sp_error_if_failed(self->response.failed);
}

static void note_effect(exchange *self)
{
    self->may_have_acted |= self->request.at_most_once && sp_transfer_was_sent(self->transfer);
}

static void keep_header(void *context, const char *name, const char *value)
{
    exchange *self = context;
    sp_arena *arena = self->job->arena;
    sp_header header = {sp_arena_string(arena, name), sp_arena_string(arena, value)};
    sp_buf_append(&self->headers, &header, sizeof header);
}

static void keep_head(exchange *self, sp_response_head *head)
{
    sp_arena *arena = self->job->arena;
    const sp_fetch *fetch = &self->job->draft->fetch;
    head->url = fetch->url_gaps.count ? fetch->url : sp_arena_string(arena, self->url.url);
    head->content_type = sp_arena_string(arena, sp_transfer_header(self->transfer, "Content-Type"));
    sp_transfer_headers(self->transfer, keep_header, self);
    sp_text headers = sp_arena_adopt(arena, &self->headers);
    head->headers = (const void *)headers.data;
    head->header_count = headers.length / sizeof(sp_header);
}

static void on_done(void *context, sp_transfer *transfer, sp_error *error)
{
    exchange *self = context;
    const sp_fetch *fetch = &self->job->draft->fetch;
    note_effect(self);
    int status = sp_transfer_status(transfer);
    self->job->outcome = (sp_outcome){.status = status};
    if (!error && fetch->head)
        keep_head(self, fetch->head);

    bool moved = (status >= 301 && status <= 303) || status == 307 || status == 308;
    const char *location = moved && !error && !fetch->ignores_redirect
                               ? sp_transfer_header(transfer, "Location")
                               : NULL;
    if (!location || (error = redirect(self, status, location)) || fetch->stops_at_redirect ||
        (error = send_request(self)))
        end(self, error);
}

static sp_error *send_request(exchange *self)
{
    const sp_job *job = self->job;
    sp_http_request *request = &self->request;
    sp_error *error = write_headers(self);
    if (error)
        return error;
    request->at_most_once = !job->draft->fetch.is_query && !sp_method_only_reads(request->method);
    request->total_ms = SP_MAX(self->deadline - sp_loop_now(job->io->loop), 1);
    sp_buf_truncate(&self->response, 0);
    self->transfer = sp_http_start(job->io->http, request);
    return sp_error_if_failed(!self->transfer);
}

/* Some servers refuse a POST, PUT or PATCH that does not say its length, even of nothing. */
static sp_text body_of(const sp_fetch *fetch)
{
    if (fetch->body.length)
        return fetch->body;
    return fetch->method[0] == 'P' ? sp_text_of("") : (sp_text){0};
}

static void perform(sp_job *job)
{
    const sp_fetch *fetch = &job->draft->fetch;
    exchange *self = job->state = malloc(sizeof *self);
    if (!self) {
        sp_job_end_soon(job, sp_error_no_memory());
        return;
    }
    int64_t timeout_ms = fetch->timeout_ms ? fetch->timeout_ms : DEFAULT_TIMEOUT_MS;
    *self = (exchange){.job = job, .deadline = sp_loop_now(job->io->loop) + timeout_ms};
    self->request = (sp_http_request){
        .method = fetch->method,
        .url = &self->url,
        .body = body_of(fetch),
        .network = job->network,
        .public_only = !fetch->is_trusted && !fetch->is_private,
        .decompress = true,
        .on_data = on_data,
        .on_done = on_done,
        .context = self,
    };
    sp_error *error = fetch->webhook
                          ? sp_webhook_fill(job, &self->arena, &self->url, &self->request.body)
                          : sp_url_fill(job, &self->arena, &self->url);
    if (error || (error = sp_gaps_fill(job, &self->arena, fetch->body_gaps, &self->request.body)) ||
        (error = send_request(self)))
        end(self, error);
}

static void resolve(sp_job *job)
{
    sp_job_end_soon(job, sp_fetch_check(job->arena, job->tool, &job->draft->fetch));
}

static void cancel(sp_job *job)
{
    exchange *self = job->state;
    if (!self)
        return;
    note_effect(self);
    sp_transfer_cancel(self->transfer);
    end(self, sp_error_new(SEEPIENT_ABORTED, "the request to %s was aborted", self->url.origin));
}

const sp_broker sp_http_broker = {resolve, perform, cancel};
