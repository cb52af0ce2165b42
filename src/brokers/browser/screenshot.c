/* Starts a browser, opens the page, waits until it is still, takes the picture, and ends it. */
#include "base/action/browser.h"
#include "brokers/browser/chromium.h"
#include "brokers/browser/relay.h"

/* A page that has loaded is still once it has asked for nothing for this long. */
enum { QUIET_MS = 500, FIRST_CAPTURE_MS = 3000 };

typedef struct visit visit;
typedef sp_error *step(visit *self, const sp_json *result);

struct visit {
    sp_job *job;
    sp_shot *shot;
    sp_workers *thread; /* its own, since that loses the network */
    sp_work start, stop;
    sp_chromium chromium;
    sp_devtools devtools;
    sp_relay relay;
    sp_timer *deadline, *patience, *quiet;

    const char *session;
    int64_t awaited; /* the command whose result `next` takes */
    step *next;
    int64_t loads_until; /* 0 until the page has come */
    int captures;
    bool is_watching, is_loading, has_ended;
    sp_error *error;
};

static sp_error *stop_browser(sp_work *work)
{
    sp_chromium_stop(&SP_OWNER(work, visit, stop)->chromium);
    return NULL;
}

static void on_stopped(sp_work *work, sp_error *error)
{
    visit *self = SP_OWNER(work, visit, stop);
    sp_error_free(error);
    sp_workers_free(self->thread);
    error = self->error;
    if (error && error->status == SEEPIENT_CLOSED) {
        sp_error_free(error);
        error = sp_error_new(SEEPIENT_IO_ERROR, "%s ended early; check that it runs here (%s)",
                             self->shot->program, self->chromium.last_words);
    }
    sp_job_end_soon(self->job,
                    error ? sp_error_wrap(error, error->status, "No screenshot was taken") : NULL);
}

/* Takes the error. The thread stops the browser only after it has started it. */
static void end(visit *self, sp_error *error)
{
    if (self->has_ended) {
        sp_error_free(error);
        return;
    }
    self->has_ended = true;
    self->error = error;
    sp_relay_stop(&self->relay);
    sp_devtools_close(&self->devtools);
    sp_timer_free(self->deadline);
    sp_timer_free(self->patience);
    sp_timer_free(self->quiet);
    sp_workers_submit(self->thread, &self->stop);
}

static sp_buf *command(visit *self, const char *method)
{
    return sp_devtools_begin(&self->devtools, self->session, method);
}

static sp_error *then(visit *self, step *next)
{
    self->awaited = sp_devtools_send(&self->devtools);
    self->next = next;
    return NULL;
}

static sp_error *keep_picture(visit *self, const sp_json *result)
{
    sp_job *job = self->job;
    job->outcome.bytes = sp_arena_text(job->arena, sp_text_of(sp_json_get_string(result, "data")));
    end(self, sp_error_if_failed(job->arena->failed));
    return NULL;
}

static sp_error *capture(visit *self, const sp_json *metrics)
{
    sp_shot *shot = self->shot;
    sp_buf *out = command(self, "Page.captureScreenshot");
    if (shot->full_page) {
        double height = sp_json_number(sp_json_pointer(metrics, "/cssContentSize/height"));
        shot->page_height = SP_MAX((int64_t)SP_MIN(height, 1e9), shot->height);
        sp_buf_format(out,
                      "\"captureBeyondViewport\":true,"
                      "\"clip\":{\"x\":0,\"y\":0,\"width\":%d,\"height\":%d,\"scale\":1}",
                      (int)shot->width, (int)SP_MIN(shot->page_height, SP_TALLEST_SHOT));
    }
    return then(self, keep_picture);
}

static void measure(void *context)
{
    visit *self = context;
    self->is_watching = false;
    sp_timer_stop(self->quiet);
    /* A navigation that is under way leaves it unanswered. Each try gets longer than the last. */
    sp_timer_start(self->patience, (int64_t)FIRST_CAPTURE_MS * ++self->captures);
    command(self, "Page.getLayoutMetrics");
    then(self, capture);
}

/* Nothing is painted while a style sheet is awaited. */
static void on_patience_spent(void *context)
{
    visit *self = context;
    if (self->shot->was_loading) { /* it has navigated since, and might for ever */
        sp_put_bool(command(self, "Emulation.setScriptExecutionDisabled"), "value", true);
        sp_devtools_send(&self->devtools);
    }
    self->shot->was_loading = true;
    command(self, "Page.stopLoading");
    sp_devtools_send(&self->devtools);
    measure(self);
}

static void watch_for_stillness(visit *self)
{
    if (self->is_watching && !self->is_loading && sp_relay_is_idle(&self->relay))
        sp_timer_start(self->quiet, QUIET_MS);
    else
        sp_timer_stop(self->quiet);
}

/* Also gives up a picture that is being taken, which a navigation leaves unanswered. */
static void start_watching(visit *self)
{
    int64_t left_ms = self->loads_until - sp_loop_now(self->job->io->loop);
    self->awaited = -1;
    self->is_watching = self->is_loading = true;
    sp_timer_start(self->patience, SP_MAX(left_ms, QUIET_MS));
}

static sp_error *await_page(visit *self, const sp_json *result)
{
    const char *fault = sp_json_get_string(result, "errorText");
    if (sp_equal(fault, "net::ERR_ABORTED"))
        return sp_error_new(SEEPIENT_TOOL_FAILED, "the URL is a download or is empty, not a page");
    if (fault && *fault)
        return sp_error_new(SEEPIENT_TOOL_FAILED,
                            "the browser cannot show the page (%s, HTTP status %d)", fault,
                            self->job->outcome.status);
    self->loads_until = sp_loop_now(self->job->io->loop) + self->shot->load_ms;
    start_watching(self);
    return NULL;
}

static sp_error *navigate(visit *self, const sp_json *result)
{
    sp_job *job = self->job;
    (void)result;
    sp_put_string(command(self, "Page.navigate"), "url",
                  sp_arena_format(job->arena, "%s%s", job->draft->fetch.url, self->shot->fragment));
    return job->arena->failed ? sp_error_no_memory() : then(self, await_page);
}

static sp_error *prepare_page(visit *self, const sp_json *result)
{
    self->session = sp_arena_string(self->job->arena, sp_json_get_string(result, "sessionId"));
    command(self, "Page.enable");
    sp_devtools_send(&self->devtools);
    sp_buf_format(command(self, "Emulation.setDeviceMetricsOverride"),
                  "\"width\":%d,\"height\":%d,\"deviceScaleFactor\":1,\"mobile\":false",
                  (int)self->shot->width, (int)self->shot->height);
    return then(self, navigate);
}

static sp_error *attach(visit *self, const sp_json *result)
{
    self->relay.main_frame =
        sp_arena_string(self->job->arena, sp_json_get_string(result, "targetId"));
    sp_buf *out = command(self, "Target.attachToTarget");
    sp_put_string(out, "targetId", self->relay.main_frame);
    sp_put_bool(out, "flatten", true);
    return then(self, prepare_page);
}

static sp_error *open_tab(visit *self, const sp_json *result)
{
    (void)result;
    sp_put_string(command(self, "Browser.setDownloadBehavior"), "behavior", "deny");
    sp_devtools_send(&self->devtools);
    sp_put_string(command(self, "Target.createTarget"), "url", "about:blank");
    return then(self, attach);
}

static sp_error *on_event(visit *self, const char *method, const sp_json *params)
{
    bool is_main = sp_equal(sp_json_get_string(params, "frameId"), self->relay.main_frame);
    sp_error *error = NULL;
    if (sp_equal(method, "Inspector.targetCrashed"))
        return sp_error_new(SEEPIENT_TOOL_FAILED, "the page crashed the browser");
    if (sp_equal(method, "Page.javascriptDialogOpening")) {
        sp_put_bool(command(self, "Page.handleJavaScriptDialog"), "accept", false);
        sp_devtools_send(&self->devtools);
    } else if (sp_equal(method, "Fetch.requestPaused")) {
        error = sp_relay_add(&self->relay, params);
    } else if (is_main && sp_equal(method, "Page.frameStartedLoading")) {
        self->is_loading = true;
        if (self->loads_until && !self->is_watching)
            start_watching(self);
    } else if (is_main && sp_equal(method, "Page.frameStoppedLoading")) {
        self->is_loading = false;
    } else {
        return NULL;
    }
    watch_for_stillness(self);
    return error;
}

static void on_message(sp_devtools *devtools, const sp_json *message)
{
    visit *self = SP_OWNER(devtools, visit, devtools);
    const char *refusal = sp_json_get_string(sp_json_get(message, "error"), "message");
    sp_error *error;
    if (sp_json_get_integer(message, "id") != self->awaited)
        error =
            on_event(self, sp_json_get_string(message, "method"), sp_json_get(message, "params"));
    else if (refusal)
        error = sp_error_new(SEEPIENT_TOOL_FAILED, "the browser refused (%s)", refusal);
    else
        error = self->next(self, sp_json_get(message, "result"));
    if (error)
        end(self, error);
}

static void on_failure(sp_devtools *devtools, sp_error *error)
{
    end(SP_OWNER(devtools, visit, devtools), error);
}

static void on_answered(sp_relay *relay, sp_error *error)
{
    visit *self = SP_OWNER(relay, visit, relay);
    if (error)
        end(self, error);
    else
        watch_for_stillness(self);
}

static void on_deadline(void *context)
{
    visit *self = context;
    end(self, sp_error_new(SEEPIENT_LIMIT_EXCEEDED,
                           "the page was not ready within %lld ms; the host can raise "
                           "toolSettings.take_screenshot.timeoutMs",
                           (long long)self->job->draft->fetch.timeout_ms));
}

static sp_error *start_browser(sp_work *work)
{
    visit *self = SP_OWNER(work, visit, start);
    return sp_chromium_start(&self->chromium, self->shot->program);
}

/* Asked of the browser and not of a page, interception covers frames and workers too. */
static void on_started(sp_work *work, sp_error *error)
{
    visit *self = SP_OWNER(work, visit, start);
    if (error || self->has_ended ||
        (error = sp_devtools_open(&self->devtools, self->job->io->loop, self->chromium.socket))) {
        end(self, error);
        return;
    }
    command(self, "Fetch.enable");
    then(self, open_tab);
}

static void perform(sp_job *job)
{
    sp_loop *loop = job->io->loop;
    visit *self = job->state = sp_arena_alloc(job->arena, 1, sizeof *self);
    sp_workers *thread = self ? sp_workers_new(loop, "seepient-browse", 1) : NULL;
    if (!thread) {
        sp_job_end_soon(job, sp_error_no_memory());
        return;
    }
    *self = (visit){.job = job,
                    .shot = job->draft->detail,
                    .thread = thread,
                    .start = {start_browser, on_started},
                    .stop = {stop_browser, on_stopped},
                    .chromium = {.socket = -1, .child = -1},
                    .devtools = {on_message, on_failure},
                    .relay = {job, &self->devtools, .on_answered = on_answered},
                    .deadline = sp_timer_new(loop, on_deadline, self),
                    .patience = sp_timer_new(loop, on_patience_spent, self),
                    .quiet = sp_timer_new(loop, measure, self)};
    if (!self->deadline || !self->patience || !self->quiet) {
        end(self, sp_error_no_memory());
        return;
    }
    sp_timer_start(self->deadline, job->draft->fetch.timeout_ms);
    sp_workers_submit(thread, &self->start);
}

static void resolve(sp_job *job)
{
    sp_http_broker.resolve(job);
}

static void cancel(sp_job *job)
{
    if (job->state)
        end(job->state, sp_error_new(SEEPIENT_ABORTED, "the run was aborted"));
}

const sp_broker sp_browser_broker = {resolve, perform, cancel};
