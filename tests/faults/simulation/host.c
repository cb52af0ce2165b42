/* The host: it answers, puts off, steers and aborts at random, and checks the order of events. */
#include "faults/simulation/simulation.h"

#include <unistd.h>

typedef struct {
    seepient_event *event;
    call *made;
    bool is_put_off, is_answered, is_withdrawn;
} request;

/* A TOOL_CALL that has had no TOOL_RESULT yet. */
typedef struct {
    seepient_event *event;
    call *made;
} open_call;

static seepient_queue *queue;
static uv_poll_t queue_watch;
static request requests[MOST_NOTES];
static open_call open_calls[MOST_NOTES];

static struct {
    uint64_t number;
    seepient_run *handle;
    seepient_result *result;
    size_t request_count, open_count, event_count;
    int steering_count;
    bool is_asking, has_error;
} run;

static const char *member(const seepient_event *event, const char *key)
{
    return sp_text_of(sp_json_get_string(seepient_event_data(event), key)).data;
}

static void abort_run(void)
{
    trace("abort");
    count("aborts");
    if (!run.handle || chance("by agent", run.number, 30)) {
        seepient_agent_abort(sim.agent);
    } else if (chance("by freeing", run.number, 30)) {
        seepient_run_free(run.handle);
        run.handle = NULL;
    } else {
        seepient_run_abort(run.handle);
    }
}

static void steer(void)
{
    char words[48];
    snprintf(words, sizeof words, "Steer %d.%d.", (int)run.number, run.steering_count);
    seepient_status status = seepient_agent_steer(sim.agent, words, NULL);
    trace("%s: %s", words, seepient_status_name(status));
    require(status == SEEPIENT_OK || status == SEEPIENT_STALE, "steering failed");
    run.steering_count += !status;
    count("steering messages");
}

static seepient_status answer_approval(seepient_event *event, call *made, uint64_t key)
{
    require(made, "approval is asked for no call");
    count("approvals");
    if (sim.profile->has_session && chance("suspends", key, 20) &&
        seepient_event_suspend(event, NULL) == SEEPIENT_OK)
        return SEEPIENT_OK;
    if (chance("denies", key, 25)) {
        seepient_status status = seepient_event_deny(event, "No.");
        made->is_refused = !status;
        return status;
    }
    seepient_scope scope = chance("grants", key, 25) ? 1 + (int)pick("scope", key, 3) : 0;
    seepient_status status = seepient_event_allow(event, scope);
    snprintf(made->digest, sizeof made->digest, "%s", member(event, "actionDigest"));
    made->is_approved = !status;
    sim.granted[made->tool][scope] |= !status;
    return status;
}

static seepient_status answer_with_draft(seepient_event *event)
{
    seepient_draft *draft = seepient_draft_new(SEEPIENT_RISK_EDIT, NULL, NULL);
    seepient_draft_write_file(draft, sp_json_string(seepient_event_argument(event, "path")), "x",
                              1);
    seepient_status status = seepient_event_answer_draft(event, draft, NULL);
    seepient_draft_free(draft);
    return status;
}

static seepient_status answer_as_tool(seepient_event *event, uint64_t key)
{
    switch (pick("output", key, 8)) {
    case 0:
        return seepient_event_answer(event, "");
    case 1:
        return seepient_event_answer_bytes(event, "a\0b\xed\xa0\xbd", 6);
    case 2:
        return seepient_event_answer_json(
            event,
            "{\"text\":\"\",\"images\":[{\"mediaType\":\"image/gif\",\"data\":\"R0lGODlh\"}]}",
            NULL);
    default:
        return seepient_event_answer(event, "ok");
    }
}

static seepient_status answer_as_middleware(seepient_event *event, uint64_t key)
{
    switch (pick("middleware", key, 10)) {
    case 0:
        return seepient_event_deny(event, "No.");
    case 1:
        return seepient_event_answer(event, "In its place.");
    default:
        return seepient_event_allow(event, SEEPIENT_SCOPE_ONCE);
    }
}

/* The same request gets the same treatment, in whatever order it comes. */
static uint64_t key_of(const request *asked)
{
    uint64_t subject = asked->made ? asked->made - sim.calls : MOST_CALLS + (asked - requests);
    return (run.number * 1000 + subject) * 100 + seepient_event_get_type(asked->event);
}

static seepient_status choose_answer(const request *asked, uint64_t key)
{
    seepient_event *event = asked->event;
    seepient_event_type type = seepient_event_get_type(event);
    if (type == SEEPIENT_REQUEST_MODEL) {
        model_answer_as_host(event);
        return SEEPIENT_OK;
    }
    if (chance("host fails", key, sim.fault_rate)) {
        count("host faults");
        return seepient_event_fail(event, "It broke.");
    }
    switch (type) {
    case SEEPIENT_REQUEST_APPROVAL:
        return answer_approval(event, asked->made, key);
    case SEEPIENT_REQUEST_BEFORE_TOOL:
        if (chance("stops", key, 10))
            return seepient_event_deny(event, "No.");
        asked->made->passed_hook = true;
        return seepient_event_allow(event, SEEPIENT_SCOPE_ONCE);
    case SEEPIENT_REQUEST_PREPARE:
        return answer_with_draft(event);
    case SEEPIENT_REQUEST_READ_FILE:
        return seepient_event_answer_json(event, "{\"exists\":false}", NULL);
    case SEEPIENT_REQUEST_COMMIT_FILES:
        return seepient_event_answer(event, "");
    case SEEPIENT_REQUEST_TOOL:
        return answer_as_tool(event, key);
    default:
        return answer_as_middleware(event, key);
    }
}

static void answer(request *asked)
{
    uint64_t key = key_of(asked);
    asked->is_put_off = false;
    if (chance("aborts first", key, sim.abort_rate))
        abort_run();
    seepient_status status = choose_answer(asked, key);
    trace("request %d answered: %s", (int)seepient_event_request_id(asked->event),
          seepient_status_name(status));
    require(status == SEEPIENT_OK || status == SEEPIENT_STALE, "a good answer was refused");
    asked->is_answered = !status;
    if (chance("aborts after", key, sim.abort_rate))
        abort_run();
}

static open_call *find_open(const seepient_event *event, bool knows_agent)
{
    for (size_t i = run.open_count; i--;) {
        const seepient_event *opened = open_calls[i].event;
        if (sp_equal(member(opened, "callId"), member(event, "callId")) &&
            sp_equal(member(opened, "name"), member(event, "name")) &&
            (!knows_agent || sp_equal(member(opened, "agent"), member(event, "agent"))))
            return &open_calls[i];
    }
    return NULL;
}

static void take_request(seepient_event *event)
{
    seepient_event_type type = seepient_event_get_type(event);
    require(run.request_count < MOST_NOTES, "the run asks without end");
    request *asked = &requests[run.request_count++];
    *asked = (request){seepient_event_retain(event)};
    if (type == SEEPIENT_REQUEST_READ_FILE || type == SEEPIENT_REQUEST_COMMIT_FILES) {
        asked->made = call_named_in(seepient_event_json(event));
    } else if (*member(event, "callId")) {
        const open_call *open = find_open(event, false);
        require(open, "a request is about no open call");
        asked->made = open->made;
    }
    if (type == SEEPIENT_REQUEST_TOOL || type == SEEPIENT_REQUEST_COMMIT_FILES)
        judge_effect(asked->made);
    if (type == SEEPIENT_REQUEST_APPROVAL && sim.profile->approvals_expire &&
        chance("lets it expire", key_of(asked), 50))
        return;
    if (!(asked->is_put_off = chance("puts off", key_of(asked), 30)))
        answer(asked);
}

static void take_call(seepient_event *event)
{
    require(!find_open(event, true), "two open calls have the same id");
    call *made = call_named_in(seepient_event_json(event));
    require(made, "there is a call that the model did not make");
    snprintf(made->id, sizeof made->id, "%s", member(event, "callId"));
    made->is_helpers = *member(event, "agent");
    open_calls[run.open_count++] = (open_call){seepient_event_retain(event), made};
    count("calls");
}

static void take_result(const seepient_event *event)
{
    open_call *open = find_open(event, true);
    require(open, "a result answers no open call");
    judge_result(open->made, sp_json_bool(sp_json_get(seepient_event_data(event), "success")),
                 seepient_event_text(event));
    seepient_event_free(open->event);
    memmove(open, open + 1, (size_t)(open_calls + --run.open_count - open) * sizeof *open);
}

static void take_withdrawal(const seepient_event *event)
{
    uint64_t id = (uint64_t)sp_json_get_integer(seepient_event_data(event), "requestId");
    request *asked = requests;
    while (asked < requests + run.request_count && seepient_event_request_id(asked->event) != id)
        asked++;
    require(asked < requests + run.request_count && !asked->is_withdrawn,
            "a request is withdrawn twice, or was never given");
    require(!seepient_event_is_open(asked->event), "a withdrawn request is still open");
    asked->is_withdrawn = true;
}

static void take(seepient_event *event)
{
    seepient_event_type type = seepient_event_get_type(event);
    trace("event %d %s %s", type, seepient_event_json(event), seepient_event_text(event));
    require(!run.result && seepient_event_tag(event) == run.number, "an event follows the last");
    require(!run.has_error || type == SEEPIENT_EVENT_DONE, "ERROR is not just before DONE");
    run.has_error |= type == SEEPIENT_EVENT_ERROR;
    if (type == SEEPIENT_EVENT_MODEL_START || type == SEEPIENT_EVENT_MODEL_END) {
        run.is_asking = !run.is_asking;
        require(run.is_asking == (type == SEEPIENT_EVENT_MODEL_START), "model events are unpaired");
    } else if (type == SEEPIENT_EVENT_TOOL_CALL) {
        take_call(event);
    } else if (type == SEEPIENT_EVENT_TOOL_RESULT) {
        take_result(event);
    } else if (type == SEEPIENT_EVENT_WITHDRAWN) {
        take_withdrawal(event);
    } else if (type == SEEPIENT_EVENT_COMPACTION) {
        count("compactions");
    } else if (type == SEEPIENT_EVENT_DONE) {
        run.result = seepient_result_retain(seepient_event_result(event));
        sim.is_running = false;
        return;
    }
    /* How many of these there are depends on how they were merged. */
    if (type == SEEPIENT_EVENT_TEXT || type == SEEPIENT_EVENT_REASONING)
        return;
    uint64_t key = run.number * 1000 + run.event_count++;
    if (chance("steers", key, 3))
        steer();
    if (chance("aborts", key, sim.abort_rate / 2))
        abort_run();
    if (seepient_event_request_id(event))
        take_request(event);
}

void host_read_events(void)
{
    for (seepient_event *event; (event = seepient_queue_next(queue, 0));) {
        take(event);
        seepient_event_free(event);
    }
}

static request *pick_put_off(void)
{
    size_t first = pick("first", run.event_count, run.request_count + 1);
    for (size_t i = 0; i < run.request_count; i++)
        if (requests[(first + i) % run.request_count].is_put_off)
            return &requests[(first + i) % run.request_count];
    return NULL;
}

static void serve_until_done(void)
{
    for (host_read_events(); !run.result; host_read_events()) {
        request *asked = pick_put_off();
        if (asked) {
            answer(asked);
        } else if (sim.is_stalled) {
            usleep(100); /* for what was sent to be read, more often than not */
            sim.is_stalled = false;
            abort_run();
        } else {
            uv_run(queue_watch.loop, UV_RUN_ONCE);
        }
    }
}

static void require_nothing_open(seepient_status status)
{
    require(!run.is_asking, "a MODEL_START has no MODEL_END");
    require(run.has_error == (status && status != SEEPIENT_SUSPENDED), "ERROR belies the status");
    require(!run.open_count ||
                (status &&
                 strstr(seepient_error_details(seepient_result_error(run.result)), "sessionId")),
            "a call has no result, and the run is not suspended");
    while (run.open_count)
        seepient_event_free(open_calls[--run.open_count].event);
    for (request *asked = requests; asked < requests + run.request_count; asked++) {
        require(asked->is_answered || asked->is_withdrawn, "a request was never withdrawn");
        require(seepient_event_fail(asked->event, "Late.") == SEEPIENT_STALE,
                "a request is open after the run");
        seepient_event_free(asked->event);
    }
}

static void require_steering_heard(void)
{
    for (int i = 0; i < run.steering_count; i++) {
        char words[48];
        snprintf(words, sizeof words, "Steer %d.%d.", (int)run.number, i);
        require(strstr(seepient_result_json(run.result), words), "%s was lost", words);
    }
}

seepient_status host_run(const char *prompt, uint64_t number)
{
    int first_call = sim.call_count + 1;
    memset(&run, 0, sizeof run);
    run.number = number;
    sim.is_running = true;
    sim.final_words = NULL;
    trace("run %d: %s", (int)number, prompt ? prompt : "resumed");
    stores_begin_run();
    stores_misbehave(prompt != NULL); /* since starting to resume blocks on them */
    seepient_status status =
        prompt ? seepient_agent_start(sim.agent, prompt, queue, number, &run.handle, &trial_error)
               : seepient_agent_start_resume(sim.agent, queue, number, &run.handle, &trial_error);
    trial_check(status, "starting a run");
    stores_misbehave(true);
    serve_until_done();
    stores_misbehave(false);
    mock_catch_up();
    sim.is_stalled = false;

    status = seepient_result_status(run.result);
    require_nothing_open(status);
    if (status == SEEPIENT_OK && !sim.profile->has_middleware)
        require_steering_heard();
    judge_run(run.result, first_call);
    for (tool each = 0; each < BOGUS; each++)
        sim.granted[each][SEEPIENT_SCOPE_RUN] = false;
    seepient_result_free(run.result);
    seepient_run_free(run.handle);
    return status;
}

static void on_events(uv_poll_t *watch, int status, int events)
{
    (void)watch, (void)status, (void)events;
}

void host_open(uv_loop_t *loop)
{
    queue = seepient_queue_new();
    uv_poll_init(loop, &queue_watch, seepient_queue_fd(queue));
    uv_poll_start(&queue_watch, UV_READABLE, on_events);
}

void host_close(void)
{
    host_read_events();
    uv_poll_stop(&queue_watch);
    seepient_queue_free(queue);
}
