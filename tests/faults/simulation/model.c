/* The model, over each protocol and as the host's own; and the server of the HTTP tool. */
#include "faults/simulation/simulation.h"

#include <inttypes.h>

const char *const tool_names[] = {"look",  "change",     "pay",        "sign",   "post",
                                  "draft", "write_file", "write_file", "helper", "no such.tool"};

call *call_named_in(const char *text)
{
    char prefix[32];
    int length = snprintf(prefix, sizeof prefix, "s%" PRIu64 "n", sim.seed);
    const char *name = strstr(text, prefix);
    return name ? &sim.calls[strtol(name + length, NULL, 10)] : NULL;
}

/* A vendor is sent its own ids as they are, so it makes none that it would refuse. */
static void make_id(speech_call *out, int number, sp_protocol protocol)
{
    static const char *const odd[] = {
        "", "same", "call00001", "functions.f:0",
        "an-id-that-is-much-longer-than-the-sixty-four-bytes-that-some-vendors-allow"};
    bool is_strict = protocol == SP_PROTOCOL_ANTHROPIC || protocol == SP_PROTOCOL_OPENAI_RESPONSES;
    if (chance("odd id", number, 25))
        snprintf(out->id, sizeof out->id, "%s",
                 odd[pick("id", number, is_strict ? 3 : SP_COUNT(odd))]);
    else
        snprintf(out->id, sizeof out->id, "id%d", number);
}

static void make_call(speech_call *out, sp_protocol protocol)
{
    static const tool tools[] = {LOOK, LOOK, LOOK, CHANGE,      CHANGE, CHANGE,    PAY,    PAY,
                                 SIGN, SIGN, POST, FILE_INSIDE, DRAFT,  FILE_HOOK, HELPER, BOGUS};
    int number = ++sim.call_count;
    call *made = &sim.calls[number];
    *made = (call){.tool = tools[pick("tool", number, SP_COUNT(tools))]};
    bool is_invalid = chance("invalid", number, 4);
    out->name = tool_names[made->tool];
    out->is_broken = chance("broken", number, 4);
    make_id(out, number, protocol);
    snprintf(out->arguments, sizeof out->arguments, "{\"%s\":\"%ss%" PRIu64 "n%d\"%s%s",
             is_invalid             ? "wrong"
             : made->tool == HELPER ? "task"
                                    : "path",
             made->tool == FILE_HOOK ? ".git/hooks/" : "", sim.seed, number,
             made->tool == HELPER ? "" : ",\"content\":\"x\"", out->is_broken ? "" : "}");
    made->is_void = is_invalid || out->is_broken;
}

static speech make_speech(int key, sp_protocol protocol)
{
    static const char *const words[] = {NULL,         "",     " \n",       "Done.",
                                        "\"é\\🌞\x01", "Then", "{\"a\":1}", "{\"a\":\"\"}"};
    speech said = {.text = words[pick("text", key, SP_COUNT(words))],
                   .reasoning = chance("reasons", key, 30) ? "Hm." : NULL,
                   .is_signed = chance("signed", key, 70),
                   .finish =
                       chance("unfinished", key, 6) ? 1 + pick("finish", key, 2) : SPEECH_STOP,
                   .prompt_tokens = chance("crowded", key, 20) ? 900 : 20};
    if (chance("calls", key, 55) && sim.call_count + SP_COUNT(said.calls) < MOST_CALLS)
        said.call_count = chance("several", key, 40) ? 2 + pick("count", key, 3) : 1;
    for (size_t i = 0; i < said.call_count; i++)
        make_call(&said.calls[i], protocol);
    return said;
}

static void note_answer(const speech *said, bool is_whole)
{
    is_whole &= said->finish == SPEECH_STOP;
    for (size_t i = 0; i < said->call_count; i++)
        sim.calls[sim.call_count - i].is_void |= !is_whole;
    sim.final_words = is_whole && !said->call_count ? sp_text_of(said->text).data : NULL;
}

static void break_off(mock_reply *reply, size_t content, int key)
{
    reply->ending = MOCK_CLOSE + pick("ending", key, 3);
    reply->breaks_at = pick("break", key, content + 1);
    sim.is_stalled = reply->ending == MOCK_STALL;
    count(sim.is_stalled ? "streams stalled" : "streams cut");
}

/* Takes a whole stream, whose end comes after `content` bytes. */
static void spoil(mock_reply *reply, size_t content, int key)
{
    static const int statuses[] = {400, 401, 429, 500, 503};
    unsigned fault = pick("model fault", key, 8);
    if (fault < 3) {
        break_off(reply, content, key);
        return;
    }
    count("provider errors");
    sp_buf_truncate(&reply->body, fault < 6 ? content : 0);
    if (fault == 3)
        put(&reply->body, "data: {garbled\n\n");
    if (fault == 4)
        put(&reply->body, "data: {'type':'error','error':{'message':'Overloaded'}}\n\n");
    if (fault == 6) {
        reply->status = statuses[pick("status", key, SP_COUNT(statuses))];
        put(&reply->body, "{'error':{'message':'No.'}}");
    }
    if (fault == 7) {
        reply->status = 400;
        put(&reply->body, "{'error':{'code':'context_length_exceeded','message':'Too long.'}}");
    }
}

static void serve_tool(const char *path, mock_reply *reply)
{
    call *made = call_named_in(path);
    if (!made)
        return;
    host_read_events();
    judge_effect(made);
    int key = (int)(made - sim.calls);
    bool fails = chance("tool fails", key, sim.fault_rate);
    reply->status = fails ? 500 : 200;
    put(&reply->body, "{'posted':true}");
    if (fails && chance("tool breaks off", key, 60))
        break_off(reply, reply->body.length - 1, -key);
}

void model_serve(const char *path, sp_text body, mock_reply *reply)
{
    sp_protocol protocol = speech_protocol_of(path);
    trace("> %s %s", path, body.data);
    if (!protocol) {
        serve_tool(path, reply);
        return;
    }
    require_grammatical(protocol, body);
    count(sp_protocol_names[protocol]);
    if (!sim.is_running)
        return;
    int key = ++sim.answer_count;
    speech said = make_speech(key, protocol);
    size_t content = speech_put(&reply->body, protocol, &said);
    bool fails = chance("model fails", key, sim.fault_rate);
    if (fails)
        spoil(reply, content, key);
    note_answer(&said, !fails);
    trace("< %d, ending %d at %zu\n%s", reply->status, reply->ending, reply->breaks_at,
          sp_buf_string(&reply->body));
}

void model_answer_as_host(seepient_event *request)
{
    int key = ++sim.answer_count;
    speech said = make_speech(key, SP_PROTOCOL_UNSET);
    bool fails = chance("model fails", key, sim.fault_rate);
    note_answer(&said, !fails);
    if (said.text && chance("streams", key, 50)) {
        seepient_event_stream(request, said.text);
        said.text = NULL;
    }
    sp_buf answer = {0};
    speech_put_for_host(&answer, &said);
    trace("< %s", fails ? "failure" : answer.data);
    if (fails)
        seepient_event_fail(request, "Out of order.");
    else
        seepient_event_answer_json(request, answer.data, NULL);
    sp_buf_free(&answer);
}
