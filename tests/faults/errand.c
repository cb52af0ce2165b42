#include "faults/errand.h"

#include "faults/mock.h"
#include "faults/speech.h"

#include <ftw.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define SECRET "a-secret-to-be-kept"

witness *seen;
static const char *options_text;

static witnessed_turn *turn_of(const char *id, errand_call *kind)
{
    *kind = (errand_call)(strchr(ERRAND_LETTERS, *id) - ERRAND_LETTERS);
    return &seen->turns[strtol(id + 1, NULL, 10)];
}

static void add_call(speech *said, errand_call kind, const char *tool, int turn,
                     const char *arguments)
{
    speech_call *call = &said->calls[said->call_count++];
    call->name = tool;
    snprintf(call->id, sizeof call->id, "%c%07d", ERRAND_LETTERS[kind], turn);
    snprintf(call->arguments, sizeof call->arguments, arguments, turn);
}

static void say(sp_buf *out, int turn, int step)
{
    char text[32];
    snprintf(text, sizeof text, "Done %07d.", turn);
    speech said = {.reasoning = "Hm.", .prompt_tokens = 20};
    bool is_short = seen->turns[turn].is_short;
    if (step == 0 && !is_short)
        add_call(&said, NOTE, "note", turn, "{\"turn\":\"%07d\"}");
    if (step == 0) {
        add_call(&said, POST, "post", turn, "{\"turn\":\"%07d\"}");
        add_call(&said, EDIT, "edit_file", turn,
                 "{\"path\":\"log\",\"old_string\":\"end\",\"new_string\":\"%07d end\"}");
    } else if (step == 1 && !is_short) {
        add_call(&said, PUBLISH, "publish", turn, "{\"turn\":\"%07d\"}");
    } else {
        said.text = text;
    }
    speech_put(out, SP_PROTOCOL_OPENAI_CHAT, &said);
}

static void serve(const char *path, sp_text body, mock_reply *reply)
{
    errand_call kind;
    if (!speech_protocol_of(path)) {
        require(strstr(body.data, SECRET), "a request went out without its secret: %s", body.data);
        turn_of(path + 1, &kind)->effects[POST]++;
        put(&reply->body, "{'echo':'" SECRET "'}");
        return;
    }
    require(!strstr(body.data, SECRET), "the model was sent the secret");
    require_grammatical(SP_PROTOCOL_OPENAI_CHAT, body);
    sp_json *request;
    sp_json_parse(body, &request);
    int turn = 0, step = 0;
    SP_JSON_EACH (message, sp_json_get(request, "messages")) {
        const char *role = sp_json_get_string(message, "role");
        if (sp_equal(role, "user")) {
            turn = (int)strtol(sp_json_get_string(message, "content"), NULL, 10);
            step = 0;
        } else if (sp_equal(role, "assistant")) {
            step++;
        } else if (!strstr(sp_json_get_string(message, "content"), "is unknown")) {
            witnessed_turn *its = turn_of(sp_json_get_string(message, "tool_call_id"), &kind);
            its->heard_of[kind] = true;
        }
    }
    say(&reply->body, turn, step);
    sp_json_free(request);
}

void errand_set_up(const char *workspace, const char *state_dir)
{
    seen = mmap(NULL, sizeof *seen, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    require(seen != MAP_FAILED, "no shared memory");
    seen->workspace = workspace;
    seen->state_dir = state_dir;
    seen->next_turn = 1;
    int port = mock_start_apart(serve);
    options_text = json(
        "{'baseUrl':'http://127.0.0.1:%d','model':'m','cwd':'%s','stateDir':'%s/state',"
        "'sessionId':'one','retry':{'maxAttempts':1},'skills':false,'tools':['edit_file',"
        "{'name':'post','inputSchema':{'type':'object','properties':{'turn':{'type':'string'}}},"
        "'secretsRequired':['KEY'],'executionType':'http','executionConfig':"
        "{'url':'http://127.0.0.1:%d/p${turn}','body':{'key':'${secrets.KEY}'}}}]}",
        port, workspace, state_dir, port);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind;
    return walk->level ? remove(path) : 0;
}

void errand_start_afresh(void)
{
    static const char *const files[] = {ERRAND_FILES};
    require(!nftw(seen->workspace, remove_entry, 16, FTW_DEPTH | FTW_PHYS) &&
                !nftw(seen->state_dir, remove_entry, 16, FTW_DEPTH | FTW_PHYS),
            "cannot clear up");
    for (size_t i = 0; i < SP_COUNT(files); i++)
        write_text(seen->workspace, files[i], "0000000");
    write_text(seen->workspace, "log", "end");
    seen->first_turn = seen->next_turn;
    seen->has_secret = false;
}

static const char *turn_argument(const seepient_event *request)
{
    return seepient_value_string(seepient_event_argument(request, "turn"));
}

static void note(seepient_event *request, void *self)
{
    seen->turns[((errand *)self)->turn].effects[NOTE]++;
    seepient_event_answer(request, "Noted.");
}

static void publish(seepient_event *request, void *self)
{
    static const char *const files[] = {ERRAND_FILES};
    char turn[16], path[PATH_MAX];
    snprintf(turn, sizeof turn, "%07d", ((errand *)self)->turn);
    require(sp_equal(turn_argument(request), turn), "a tool is called without its arguments");
    seepient_draft *draft = seepient_draft_new(SEEPIENT_RISK_EDIT, "Publish", NULL);
    for (size_t i = 0; i < SP_COUNT(files); i++)
        seepient_draft_write_file(draft, files[i], turn, strlen(turn));
    snprintf(path, sizeof path, "made/%s/file", turn);
    seepient_draft_write_file(draft, path, turn, strlen(turn));
    snprintf(path, sizeof path, "%s/token", seen->workspace);
    if (access(path, F_OK) == 0)
        seepient_draft_delete_file(draft, "token");
    else
        seepient_draft_write_file(draft, "token", turn, strlen(turn));
    seepient_event_answer_draft(request, draft, NULL);
    seepient_draft_free(draft);
}

static void approve(seepient_event *request, void *self)
{
    (void)self;
    require(*seepient_event_text(request), "an approval shows nothing");
    seepient_event_allow(request, SEEPIENT_SCOPE_ONCE);
}

/* By the JSON's text, since reading it as a value would allocate. */
static void on_result(seepient_event *event, void *context)
{
    errand *self = context;
    const char *data = seepient_event_json(event);
    errand_call kind;
    witnessed_turn *turn = turn_of(data + strlen("{\"callId\":\""), &kind);
    turn->succeeded[kind] = strstr(data, "\"success\":true");
    if (!turn->succeeded[kind] && !self->failed_calls++)
        snprintf(self->message, sizeof self->message, "%s", seepient_event_text(event));
}

static bool succeeded(errand *self, seepient_status status)
{
    if (status) {
        require(seepient_error_status(trial_error) == status, "a failure has no error");
        self->status = status;
        snprintf(self->message, sizeof self->message, "%s", seepient_error_message(trial_error));
        seepient_error_free(trial_error);
    }
    return !status;
}

bool errand_open(errand *self)
{
    *self = (errand){0};
    if (!succeeded(self, seepient_runtime_new(NULL, &self->runtime, &trial_error)))
        return false;
    seepient_options *options = self->options = seepient_options_new();
    seepient_options_set_json(options, options_text, NULL);
    seepient_options_set_runtime(options, self->runtime);
    seepient_options_add_host_tool(options, "note", "Notes.", "{\"type\":\"object\"}",
                                   SEEPIENT_RISK_EDIT, note, self, NULL);
    seepient_options_add_prepared_tool(options, "publish", "Publishes.", NULL,
                                       SEEPIENT_OPERATION_COMMIT_FILES, publish, self, NULL);
    seepient_options_on(options, SEEPIENT_REQUEST_APPROVAL, approve, self, NULL);
    seepient_options_on(options, SEEPIENT_EVENT_TOOL_RESULT, on_result, self, NULL);
    if (!seen->has_secret)
        seen->has_secret = succeeded(
            self, seepient_credential_set(options, "tool/post/KEY", SECRET, &trial_error));
    return seen->has_secret &&
           succeeded(self, seepient_create(options, &self->agent, &trial_error));
}

static bool take_turn(errand *self, bool is_short)
{
    char prompt[16], wanted[32];
    seepient_result *result;
    self->turn = seen->next_turn++;
    self->status = self->failed_calls = 0;
    witnessed_turn *turn = &seen->turns[self->turn];
    turn->is_short = is_short;
    snprintf(prompt, sizeof prompt, "%07d", self->turn);
    snprintf(wanted, sizeof wanted, "Done %s.", prompt);
    turn->is_acknowledged =
        succeeded(self, seepient_agent_chat(self->agent, prompt, &result, &trial_error));
    require(!turn->is_acknowledged || sp_equal(seepient_result_text(result), wanted),
            "the answer is wrong");
    seepient_result_free(result);
    bool is_whole = turn->is_acknowledged && !self->failed_calls;
    require(!is_whole || (turn->succeeded[EDIT] && turn->effects[POST] &&
                          (is_short || (turn->effects[NOTE] && turn->succeeded[PUBLISH]))),
            "the turn passed for whole, but a call is missing");
    return is_whole;
}

bool errand_turn(errand *self)
{
    return take_turn(self, false);
}

bool errand_short_turn(errand *self)
{
    return take_turn(self, true);
}

void errand_close(errand *self)
{
    seepient_agent_free(self->agent);
    seepient_options_free(self->options);
    if (self->runtime)
        require_ok(seepient_runtime_close(self->runtime, &trial_error));
    seepient_runtime_free(self->runtime);
}
