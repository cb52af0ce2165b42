#include "agent/amend.h"

#include "agent/observer.h"
#include "agent/output.h"
#include "base/utf8.h"

/* All that middleware can change of a request. No right or budget is among it. */
typedef struct {
    const char *prompt, *system_prompt, *model, *traceparent;
    double temperature;
    int64_t max_tokens;
} changes;

static const sp_shape changes_shape = {
    .fields =
        (const sp_field[]){
            SP_FIELD("prompt", STRING, changes, prompt),
            SP_FIELD("systemPrompt", STRING, changes, system_prompt),
            SP_FIELD("model", STRING, changes, model),
            SP_FIELD("temperature", NUMBER, changes, temperature, .max = 2),
            SP_FIELD("maxTokens", INTEGER, changes, max_tokens, .min = 1, .max = 1e9),
            SP_FIELD("traceparent", STRING, changes, traceparent),
            {0},
        },
    .size = sizeof(changes),
    .defaults = &(changes){.temperature = -1},
};

static sp_error *check_said(const char *by, const char *text, const char *what)
{
    if (!sp_is_blank(text))
        return NULL;
    return sp_error_new(SEEPIENT_INVALID_ARGUMENT,
                        "The middleware \"%s\" gave an empty %s. To stop a run, deny it.", by,
                        what);
}

/* Nothing has read, sent or saved the message yet. Its text comes after its images. */
static sp_error *change_prompt(sp_message *message, const char *by, const char *prompt)
{
    sp_buf *text = &message->parts[message->count - 1].text;
    sp_error *error = check_said(by, prompt, "prompt");
    if (error)
        return error;
    sp_buf_truncate(text, 0);
    sp_buf_add(text, prompt);
    return sp_error_if_failed(text->failed);
}

static void release_config(void *config)
{
    sp_config_release(config);
}

/* Gives the agent a copy of its model's options with these changes. */
static sp_error *tune_model(sp_run *run, const changes *wanted)
{
    sp_config *base = run->agent->model_config, *tuned = malloc(sizeof *tuned);
    if (!tuned)
        return sp_error_no_memory();
    *tuned = (sp_config){.refs = 1, .settings = base->settings};
    sp_provider_options *options = &tuned->settings.provider;
    sp_arena_own(&tuned->arena, sp_config_retain(base), release_config);
    if (wanted->system_prompt)
        options->system_prompt = sp_arena_string(&tuned->arena, wanted->system_prompt);
    if (wanted->model)
        options->model = sp_arena_string(&tuned->arena, wanted->model);
    if (wanted->temperature >= 0)
        options->temperature = wanted->temperature;
    if (wanted->max_tokens && (!options->max_tokens || wanted->max_tokens < options->max_tokens))
        options->max_tokens = wanted->max_tokens;

    sp_error *error =
        tuned->arena.failed ? sp_error_no_memory() : sp_agent_use_model(run->agent, tuned);
    sp_config_release(tuned);
    return error;
}

sp_error *sp_amend_request(sp_run *run, const char *by, size_t index, const sp_json *json)
{
    sp_arena arena = {0};
    changes wanted;
    sp_error *error = sp_error_wrap(
        sp_shape_read(&changes_shape, json, "", &arena, &wanted), SEEPIENT_INVALID_OPTION,
        "The middleware \"%s\" asked for a change that it cannot make", by);
    sp_arena_free(&arena);
    if (!error && wanted.traceparent && !index)
        sp_observer_set_parent(run, wanted.traceparent);
    if (!error && wanted.prompt && !run->resumption)
        error = change_prompt(run->result->messages.items[index], by, wanted.prompt);
    if (!error &&
        (wanted.system_prompt || wanted.model || wanted.temperature >= 0 || wanted.max_tokens))
        error = tune_model(run, &wanted);
    return error;
}

/* Takes the text. A whole answer is held to outputSchema, whoever wrote it. */
static sp_error *set_answer(sp_run *run, const char *by, sp_buf *text)
{
    const struct sp_schema *schema = run->agent->config->output_schema;
    sp_result *result = run->result;
    sp_utf8_repair(text);
    sp_buf_free(&result->text);
    sp_json_free(result->output);
    result->text = *text;
    result->output = NULL;
    *text = (sp_buf){0};
    if (result->text.failed || result->error || !schema)
        return sp_error_if_failed(result->text.failed);
    return sp_error_wrap(sp_output_read(schema, sp_buf_text(&result->text), &result->output),
                         SEEPIENT_INVALID_OUTPUT, "From the middleware \"%s\"", by);
}

/* The result's text as a message, or NULL if memory runs out. */
static sp_message *as_said(const sp_run *run)
{
    sp_buf text = {0};
    sp_buf_add_text(&text, sp_buf_text(&run->result->text));
    sp_message *message = sp_message_new_text(&text);
    if (message)
        message->role = SP_ROLE_ASSISTANT;
    return message;
}

sp_error *sp_answer_for_model(sp_run *run, const char *by, sp_buf *text)
{
    if (run->agent->trial || run->resumption)
        return sp_error_new(SEEPIENT_DENIED, "The middleware \"%s\" answered by itself, so %s.", by,
                            run->resumption ? "the run stays suspended" : "the tool was not tried");
    sp_error *error = check_said(by, sp_buf_string(text), "answer");
    if (error || (error = set_answer(run, by, text)))
        return error;
    sp_message *message = as_said(run);
    bool made = message && sp_run_reserve(run, 1);
    if (made) {
        sp_buf step = {0};
        sp_run_add(run, message);
        run->is_admitted = true;
        sp_channel_text(run->channel, SEEPIENT_EVENT_TEXT, sp_buf_text(&run->result->text));
        sp_put_text_step(&step, message);
        sp_channel_emit(run->channel, SEEPIENT_EVENT_STEP, sp_text_of(""), &step);
    }
    sp_message_free(message);
    return sp_error_if_failed(!made);
}

sp_error *sp_amend_answer(sp_run *run, const char *by, sp_buf *text)
{
    const sp_history *own = &run->result->messages;
    sp_error *error = set_answer(run, by, text);
    if (own->items[own->count - 1]->role != SP_ROLE_ASSISTANT)
        return error;
    bool is_blank = sp_is_blank(sp_buf_string(&run->result->text));
    sp_message *message = is_blank ? NULL : as_said(run);
    if (!error)
        error = sp_error_if_failed(!is_blank && !message);
    sp_run_replace_last(run, message);
    sp_message_free(message);
    return error;
}
