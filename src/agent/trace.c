#include "agent/trace.h"

#include "agent/observer.h"
#include "agent/session.h"
#include "base/json_write.h"

typedef struct {
    sp_link link;
    sp_span span;
    sp_event *call;
    uint64_t parent;
    bool has_model; /* as a called agent has: calls that begin before it ends are its own */
} tool_span;

static const sp_observing *options_of(const sp_trace *trace)
{
    return &trace->run->agent->config->settings.observing;
}

/* NULL unless the options ask for content. */
static const char *content(const sp_trace *trace, sp_arena *arena, sp_text text)
{
    return options_of(trace)->telemetry.content
               ? sp_observer_excerpt(arena, trace->run, text, SP_LONGEST_EXCERPT)
               : NULL;
}

static void send_span(sp_trace *trace, sp_span *span, uint64_t parent)
{
    sp_span_close(span, &trace->context, parent);
    if (trace->context.sampled)
        sp_otlp_add(trace->run->agent->runtime->io.otlp, options_of(trace)->collector,
                    &span->fields);
    sp_buf_free(&span->fields);
}

/* The conventions have names of their own for some providers. */
static const char *provider_of(const sp_json *start)
{
    static const char *const names[][2] = {{"google", "gcp.gemini"},
                                           {"azure", "azure.ai.openai"},
                                           {"mistral", "mistral_ai"},
                                           {"xai", "x_ai"}};
    const char *provider = sp_json_get_string(start, "provider");
    for (size_t i = 0; i < SP_COUNT(names); i++)
        if (sp_equal(provider, names[i][0]))
            return names[i][1];
    return provider;
}

static void set_model(sp_span *span, const sp_json *start)
{
    sp_span_set_string(span, "gen_ai.provider.name", provider_of(start));
    sp_span_set_string(span, "gen_ai.request.model", sp_json_get_string(start, "model"));
}

static void set_conversation(sp_span *span, const sp_agent *agent)
{
    sp_span_set_string(span, "gen_ai.conversation.id",
                       agent->session ? agent->session->id : agent->gate.conversation.text);
}

static void set_tuning(sp_span *span, const sp_provider_options *options)
{
    if (options->temperature >= 0)
        sp_span_set_number(span, "gen_ai.request.temperature", options->temperature);
    if (options->max_tokens)
        sp_span_set_integer(span, "gen_ai.request.max_tokens", options->max_tokens);
    sp_span_set_string(span, "gen_ai.output.type", options->output_schema ? "json" : NULL);
}

static void set_usage(sp_span *span, const sp_usage *usage)
{
    sp_span_set_integer(span, "gen_ai.usage.input_tokens", usage->input);
    sp_span_set_integer(span, "gen_ai.usage.output_tokens", usage->output);
    if (usage->cache_read)
        sp_span_set_integer(span, "gen_ai.usage.cache_read.input_tokens", usage->cache_read);
    if (usage->reasoning)
        sp_span_set_integer(span, "gen_ai.usage.reasoning.output_tokens", usage->reasoning);
    if (!usage->unpriced)
        sp_span_set_number(span, "seepient.usage.cost", usage->cost);
}

static void close_model(sp_trace *trace)
{
    sp_model_span *model = &trace->model;
    if (!model->span.id)
        return;
    sp_arena arena = {0};
    const sp_json *error = model->end ? sp_json_get(model->end->data, "error") : NULL;
    set_usage(&model->span, &model->usage);
    sp_span_set_integer(&model->span, "seepient.attempts", model->attempts);
    if (error)
        sp_span_fail(&model->span, sp_json_get_string(error, "code"),
                     content(trace, &arena, sp_text_of(sp_json_get_string(error, "message"))));
    send_span(trace, &model->span, model->parent);
    sp_arena_free(&arena);
    sp_event_free(model->start);
    sp_event_free(model->end);
    *model = (sp_model_span){0};
}

static bool agree_on(const sp_json *a, const sp_json *b, const char *key)
{
    return sp_text_equal(sp_text_of(sp_json_get_string(a, key)),
                         sp_text_of(sp_json_get_string(b, key)));
}

static void on_model_start(sp_trace *trace, sp_event *event, const sp_json *data)
{
    sp_model_span *model = &trace->model;
    if (model->span.id && agree_on(model->start->data, data, "account") &&
        agree_on(model->start->data, data, "model")) {
        model->attempts++;
        return;
    }
    close_model(trace);
    *model = (sp_model_span){.start = sp_event_retain(event), .attempts = 1};
    sp_span_open(&model->span, SP_SPAN_CLIENT, "chat", sp_json_get_string(data, "model"));
    set_model(&model->span, data);
    set_conversation(&model->span, trace->run->agent);

    /* A tool that asks a model runs alone, and with settings of its own. */
    if (trace->tools.last) {
        tool_span *asker = SP_OWNER(trace->tools.last, tool_span, link);
        asker->has_model = true;
        model->parent = asker->span.id;
        return;
    }
    model->parent = trace->root.id;
    set_tuning(&model->span, &trace->run->agent->model_config->settings.provider);
    if (!trace->first_model)
        trace->first_model = sp_event_retain(event);
}

static void on_model_end(sp_trace *trace, sp_event *event, const sp_json *data)
{
    sp_model_span *model = &trace->model;
    const sp_json *usage = sp_json_get(data, "usage"), *cost = sp_json_get(usage, "cost");
    if (!model->span.id)
        return;
    sp_usage_add(&model->usage,
                 &(sp_usage){.input = sp_json_get_integer(usage, "promptTokens"),
                             .output = sp_json_get_integer(usage, "completionTokens"),
                             .cache_read = sp_json_get_integer(usage, "cachedTokens"),
                             .reasoning = sp_json_get_integer(usage, "reasoningTokens"),
                             .cost = sp_json_number(cost),
                             .unpriced = !sp_json_is_set(cost)});
    sp_event_free(model->end);
    model->end = sp_event_retain(event);
    if (!sp_json_get(data, "retryInMs"))
        close_model(trace);
}

static void on_tool_call(sp_trace *trace, sp_event *event, const sp_json *data)
{
    tool_span *tool = malloc(sizeof *tool);
    if (!tool)
        return;
    sp_arena arena = {0};
    const char *name = sp_observer_name(&arena, trace->run, data, "name");
    *tool = (tool_span){.call = sp_event_retain(event), .parent = trace->root.id};
    SP_LIST_EACH (link, &trace->tools)
        if (SP_OWNER(link, tool_span, link)->has_model)
            tool->parent = SP_OWNER(link, tool_span, link)->span.id;
    sp_list_append(&trace->tools, &tool->link);
    sp_span_open(&tool->span, SP_SPAN_INTERNAL, "execute_tool", name);
    sp_span_set_string(&tool->span, "gen_ai.tool.name", name);
    sp_span_set_string(&tool->span, "gen_ai.tool.type", "function");
    sp_span_set_string(&tool->span, "gen_ai.tool.call.id",
                       sp_observer_name(&arena, trace->run, data, "callId"));
    if (options_of(trace)->telemetry.content) {
        sp_buf arguments = {0};
        sp_put_json(&arguments, NULL, sp_json_get(data, "arguments"));
        sp_span_set_string(&tool->span, "gen_ai.tool.call.arguments",
                           content(trace, &arena, sp_arena_adopt(&arena, &arguments)));
    }
    sp_arena_free(&arena);
}

static void close_tool(sp_trace *trace, tool_span *tool, bool succeeded, sp_text output)
{
    sp_arena arena = {0};
    const char *shown = content(trace, &arena, output);
    if (trace->model.parent == tool->span.id)
        close_model(trace);
    if (succeeded)
        sp_span_set_string(&tool->span, "gen_ai.tool.call.result", shown);
    else
        sp_span_fail(&tool->span, sp_status_name(SEEPIENT_TOOL_FAILED), shown);
    send_span(trace, &tool->span, tool->parent);
    sp_arena_free(&arena);
    sp_list_remove(&trace->tools, &tool->link);
    sp_event_free(tool->call);
    free(tool);
}

static void on_tool_result(sp_trace *trace, const sp_event *event, const sp_json *data)
{
    for (sp_link *link = trace->tools.last; link; link = link->previous) {
        tool_span *tool = SP_OWNER(link, tool_span, link);
        if (agree_on(tool->call->data, data, "callId")) {
            close_tool(trace, tool, sp_json_bool(sp_json_get(data, "success")),
                       sp_buf_text(&event->text));
            return;
        }
    }
}

void sp_trace_event(sp_trace *trace, sp_event *event, const sp_json *data)
{
    if (event->type == SEEPIENT_EVENT_MODEL_START)
        on_model_start(trace, event, data);
    else if (event->type == SEEPIENT_EVENT_MODEL_END)
        on_model_end(trace, event, data);
    else if (event->type == SEEPIENT_EVENT_TOOL_CALL)
        on_tool_call(trace, event, data);
    else if (event->type == SEEPIENT_EVENT_TOOL_RESULT)
        on_tool_result(trace, event, data);
}

/* It usually comes from a client's header, so a bad one must not fail the run. */
void sp_trace_set_parent(sp_trace *trace, const char *traceparent)
{
    if (!sp_span_context_read(&trace->context, traceparent) && traceparent)
        sp_run_warn(trace->run, "telemetry", "traceparent",
                    "The traceparent is not of the form 00-TRACE-SPAN-FLAGS, so the run starts a "
                    "trace of its own.");
}

void sp_trace_start(sp_trace *trace, sp_run *run)
{
    const char *name = run->agent->config->settings.gate.caller.agent_id;
    *trace = (sp_trace){.run = run};
    sp_span_open(&trace->root, SP_SPAN_INTERNAL, "invoke_agent", name);
    sp_span_set_string(&trace->root, "gen_ai.agent.name", name);
    sp_span_set_string(&trace->root, "seepient.run.id", run->channel->run_id.text);
    sp_trace_set_parent(trace, options_of(trace)->traceparent);
}

/* `finish_reason` is NULL for the user's. */
static void set_message(sp_span *span, sp_arena *arena, const char *text, const char *finish_reason)
{
    sp_buf json = {0};
    sp_put_array(&json, NULL);
    sp_put_object(&json, NULL);
    sp_put_string(&json, "role", finish_reason ? "assistant" : "user");
    sp_put_array(&json, "parts");
    sp_put_object(&json, NULL);
    sp_put_string(&json, "type", "text");
    sp_put_string(&json, "content", text);
    sp_end_object(&json);
    sp_end_array(&json);
    if (finish_reason)
        sp_put_string(&json, "finish_reason", finish_reason);
    sp_end_object(&json);
    sp_end_array(&json);
    sp_span_set_string(span, finish_reason ? "gen_ai.output.messages" : "gen_ai.input.messages",
                       sp_arena_adopt(arena, &json).data);
}

void sp_trace_end(sp_trace *trace)
{
    const sp_result *result = trace->run->result;
    const char *finish_reason = sp_result_finish_reason(result);
    sp_span *root = &trace->root;
    sp_arena arena = {0};
    close_model(trace);
    SP_LIST_EACH (link, &trace->tools)
        close_tool(trace, SP_OWNER(link, tool_span, link), false, sp_text_of(""));

    set_model(root, trace->first_model ? trace->first_model->data : NULL);
    set_conversation(root, trace->run->agent);
    set_usage(root, &result->usage);
    sp_span_set_list_of_one(root, "gen_ai.response.finish_reasons", finish_reason);
    if (options_of(trace)->telemetry.content) {
        set_message(root, &arena, sp_observer_prompt(&arena, trace->run), NULL);
        set_message(root, &arena, content(trace, &arena, sp_buf_text(&result->text)),
                    finish_reason);
    }
    if (result->error && result->error->status != SEEPIENT_SUSPENDED)
        sp_span_fail(root, sp_status_name(result->error->status),
                     content(trace, &arena, sp_text_of(result->error->message)));
    send_span(trace, root, 0);
    sp_event_free(trace->first_model);
    sp_arena_free(&arena);
}
