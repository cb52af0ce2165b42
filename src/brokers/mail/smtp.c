/*
 * Even in a multi handle, libcurl blocks while it waits for a server to accept a message, and again
 * for its goodbye. So a delivery has a thread of its own, and holds up neither the loop nor a disk.
 */
#include "base/clock.h"
#include "brokers/broker.h"
#include "brokers/mail/mime.h"

#include <curl/curl.h>
#include <stdio.h>

typedef struct {
    sp_job *job;
    sp_work work;
    sp_workers *thread;
    atomic_bool cancelled;
    int64_t deadline;
    const char *password;
    struct curl_slist *recipients;
    sp_text unsent[2]; /* the stamp, and the message */
    char refusal[256]; /* the server's, if its last word on the mail was one */
} delivery;

static size_t on_upload(char *room, size_t one, size_t size, void *context)
{
    delivery *self = context;
    sp_text *text = &self->unsent[!self->unsent[0].length];
    size_t length = SP_MIN(one * size, text->length);
    memcpy(room, text->data, length);
    *text = (sp_text){text->data + length, text->length - length};
    self->refusal[0] = '\0';
    return length;
}

static size_t on_reply(char *line, size_t one, size_t length, void *context)
{
    delivery *self = context;
    size_t shown = length;
    while (shown && (line[shown - 1] == '\n' || line[shown - 1] == '\r'))
        shown--;
    if (shown && (line[0] == '4' || line[0] == '5') && !self->refusal[0])
        snprintf(self->refusal, sizeof self->refusal, "%.*s", (int)shown, line);
    return one * length;
}

/* Called at least once a second. */
static int should_stop(void *context, curl_off_t a, curl_off_t b, curl_off_t c, curl_off_t d)
{
    const delivery *self = context;
    (void)a, (void)b, (void)c, (void)d;
    return self->cancelled || sp_clock_steady() >= self->deadline;
}

static curl_socket_t open_socket(void *context, curlsocktype purpose, struct curl_sockaddr *to)
{
    (void)context, (void)purpose;
    return socket(to->family, to->socktype | SOCK_CLOEXEC, to->protocol);
}

static bool configure(delivery *self, CURL *easy, const sp_mail *mail)
{
    const sp_smtp *server = mail->server;
    for (size_t i = 0; i < mail->recipients.count; i++) {
        struct curl_slist *longer = curl_slist_append(self->recipients, mail->recipients.items[i]);
        if (!longer)
            return false;
        self->recipients = longer;
    }
    curl_easy_setopt(easy, CURLOPT_MAIL_RCPT, self->recipients);
    curl_easy_setopt(easy, CURLOPT_USE_SSL,
                     (long)(server->security == SP_SMTP_PLAIN ? CURLUSESSL_NONE : CURLUSESSL_ALL));
    curl_easy_setopt(easy, CURLOPT_HTTPPROXYTUNNEL, 1L);
    curl_easy_setopt(easy, CURLOPT_OPENSOCKETFUNCTION, open_socket);
    curl_easy_setopt(easy, CURLOPT_UPLOAD, 1L);
    curl_easy_setopt(easy, CURLOPT_READFUNCTION, on_upload);
    curl_easy_setopt(easy, CURLOPT_READDATA, self);
    curl_easy_setopt(easy, CURLOPT_HEADERFUNCTION, on_reply);
    curl_easy_setopt(easy, CURLOPT_HEADERDATA, self);
    curl_easy_setopt(easy, CURLOPT_XFERINFOFUNCTION, should_stop);
    curl_easy_setopt(easy, CURLOPT_XFERINFODATA, self);
    curl_easy_setopt(easy, CURLOPT_NOPROGRESS, 0L);
    /* So that neither the goodbye nor a name server is waited for after it should stop. */
    curl_easy_setopt(easy, CURLOPT_FORBID_REUSE, 1L);
    curl_easy_setopt(easy, CURLOPT_QUICK_EXIT, 1L);
    return sp_network_apply(self->job->network, easy) &&
           !curl_easy_setopt(easy, CURLOPT_URL, server->url) &&
           !curl_easy_setopt(easy, CURLOPT_MAIL_FROM, server->from) &&
           !curl_easy_setopt(easy, CURLOPT_USERNAME, server->user) &&
           !curl_easy_setopt(easy, CURLOPT_PASSWORD, self->password);
}

static const char *remedy_for(CURLcode code)
{
    switch (code) {
    case CURLE_LOGIN_DENIED:
        return "; check the user and the secret smtpPass";
    case CURLE_PEER_FAILED_VERIFICATION:
        return "; set network.caFile to the authority that signed the server's certificate";
    case CURLE_COULDNT_RESOLVE_HOST:
    case CURLE_COULDNT_CONNECT:
    case CURLE_SSL_CONNECT_ERROR:
    case CURLE_USE_SSL_FAILED:
        return "; check host, port and security in toolSettings.send_email";
    default:
        return "";
    }
}

/* A server takes a mail at its last byte, so only silence after that leaves any doubt. */
static sp_error *explain(delivery *self, const sp_smtp *server, CURLcode code)
{
    bool stopped = code == CURLE_ABORTED_BY_CALLBACK;
    bool aborted = stopped && self->cancelled;
    self->job->indeterminate = !self->unsent[1].length && !self->refusal[0];
    return sp_error_new(aborted ? SEEPIENT_ABORTED : SEEPIENT_IO_ERROR, "%s (%s: %s)%s.",
                        self->job->indeterminate
                            ? "The mail was not confirmed, so check before sending it again"
                            : "The mail was not sent to anyone",
                        server->url,
                        aborted            ? "aborted"
                        : stopped          ? "timed out"
                        : self->refusal[0] ? self->refusal
                                           : curl_easy_strerror(code),
                        remedy_for(code));
}

static sp_error *deliver(sp_work *work)
{
    delivery *self = SP_OWNER(work, delivery, work);
    const sp_mail *mail = self->job->draft->detail;
    const char *ref = mail->server->password_ref;
    sp_error *error = ref ? sp_job_secret(self->job, ref, &self->password) : NULL;
    if (error)
        return error;
    sp_buf stamp = {0};
    sp_mime_stamp(&stamp, mail);
    self->unsent[0] = sp_buf_text(&stamp);
    self->unsent[1] = mail->message;
    self->deadline = sp_clock_steady() + mail->server->timeout_ms;

    CURL *easy = curl_easy_init();
    bool ready = easy && !stamp.failed && configure(self, easy, mail);
    CURLcode code = ready ? curl_easy_perform(easy) : CURLE_OUT_OF_MEMORY;
    curl_easy_cleanup(easy);
    curl_slist_free_all(self->recipients);
    sp_buf_free(&stamp);
    return code ? explain(self, mail->server, code) : NULL;
}

static sp_error *compose(sp_work *work)
{
    sp_job *job = SP_OWNER(work, delivery, work)->job;
    sp_mail *mail = job->draft->detail;
    sp_buf message = {0};
    sp_mime_write(&message, mail);
    mail->message = sp_arena_adopt(job->arena, &message);
    mail->message_digest = sp_hash(mail->message);
    return sp_error_if_failed(job->arena->failed);
}

static void on_done(sp_work *work, sp_error *error)
{
    delivery *self = SP_OWNER(work, delivery, work);
    sp_workers_free(self->thread);
    sp_job_end_soon(self->job, error);
}

static void start(sp_job *job, sp_error *(*step)(sp_work *work), bool needs_thread)
{
    delivery *self = job->state = sp_arena_alloc(job->arena, 1, sizeof *self);
    sp_workers *thread =
        self && needs_thread ? sp_workers_new(job->io->loop, "seepient-mail", 1) : NULL;
    if (!self || (needs_thread && !thread)) {
        sp_job_end_soon(job, sp_error_no_memory());
        return;
    }
    *self = (delivery){job, {.perform = step, .done = on_done}, thread};
    sp_workers_submit(thread ? thread : job->io->disk, &self->work);
}

static void resolve(sp_job *job)
{
    start(job, compose, false);
}

static void perform(sp_job *job)
{
    start(job, deliver, true);
}

static void cancel(sp_job *job)
{
    delivery *self = job->state;
    if (self)
        self->cancelled = true;
}

const sp_broker sp_mail_broker = {resolve, perform, cancel};
