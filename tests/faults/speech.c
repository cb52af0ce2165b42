#include "faults/speech.h"

/* Gemini sends arguments as JSON, so the most that it can get wrong is their type. */
static void put_arguments(sp_buf *out, const char *key, const speech_call *call)
{
    if (call->is_broken)
        sp_put_string(out, key, call->arguments);
    else
        sp_put_raw(out, key, sp_text_of(call->arguments));
}

static void put_event(sp_buf *out, const char *opening, const char *key, const char *text,
                      const char *closing)
{
    if (!text)
        return;
    put(out, "data: %s", opening);
    sp_put_string(out, key, text);
    put(out, "%s\n\n", closing);
}

static size_t put_chat(sp_buf *out, const speech *said)
{
    static const char *const endings[] = {"stop", "length", "content_filter"};
    put_event(out, "{'choices':[{'delta':{", "reasoning_content", said->reasoning, "}}]}");
    put_event(out, "{'choices':[{'delta':{", "content", said->text, "}}]}");
    for (size_t i = 0; i < said->call_count; i++) {
        const speech_call *call = &said->calls[i];
        put(out, "data: {'choices':[{'delta':{'tool_calls':[{'index':%zu,'id':'%s',", i, call->id);
        put(out, "'function':{'name':'%s'", call->name);
        sp_put_string(out, "arguments", call->arguments);
        put(out, "}}]}}]}\n\n");
    }
    size_t content = out->length;
    put(out,
        "data: {'choices':[{'delta':{},'finish_reason':'%s'}],"
        "'usage':{'prompt_tokens':%d,'completion_tokens':5}}\n\ndata: [DONE]\n\n",
        endings[said->finish], said->prompt_tokens);
    return content;
}

static size_t put_responses(sp_buf *out, const speech *said)
{
    static const char *const endings[] = {
        "'status':'completed'",
        "'status':'incomplete','incomplete_details':{'reason':'max_output_tokens'}",
        "'status':'incomplete','incomplete_details':{'reason':'content_filter'}"};
    put_event(out,
              "{'type':'response.output_item.done','output_index':0,"
              "'item':{'type':'reasoning','id':'rs','summary':[{'type':'summary_text'",
              "text", said->reasoning,
              said->is_signed ? "}],'encrypted_content':'c2ln'}}" : "}]}}");
    put_event(out, "{'type':'response.output_text.delta','output_index':1", "delta", said->text,
              "}");
    for (size_t i = 0; i < said->call_count; i++) {
        const speech_call *call = &said->calls[i];
        for (int is_done = 0; is_done < 2; is_done++) {
            put(out, "data: {'type':'response.output_item.%s','output_index':%zu,",
                is_done ? "done" : "added", i + 2);
            put(out, "'item':{'type':'function_call','id':'fc%zu','call_id':'%s','name':'%s'", i,
                call->id, call->name);
            sp_put_string(out, "arguments", is_done ? call->arguments : "");
            put(out, "}}\n\n");
        }
    }
    size_t content = out->length;
    put(out,
        "data: {'type':'response.%s','response':{%s,"
        "'usage':{'input_tokens':%d,'output_tokens':5}}}\n\n",
        said->finish ? "incomplete" : "completed", endings[said->finish], said->prompt_tokens);
    return content;
}

static size_t put_anthropic(sp_buf *out, const speech *said)
{
    static const char *const endings[] = {"end_turn", "max_tokens", "refusal"};
    put(out, "data: {'type':'message_start','message':{'usage':{'input_tokens':%d}}}\n\n",
        said->prompt_tokens);
    put_event(out, "{'type':'content_block_start','index':0,'content_block':{'type':'thinking'",
              "thinking", said->reasoning, said->is_signed ? ",'signature':'c2ln'}}" : "}}");
    put_event(out, "{'type':'content_block_start','index':1,'content_block':{'type':'text'", "text",
              said->text, "}}");
    for (size_t i = 0; i < said->call_count; i++) {
        const speech_call *call = &said->calls[i];
        put(out,
            "data: {'type':'content_block_start','index':%zu,"
            "'content_block':{'type':'tool_use','id':'%s','name':'%s','input':{}}}\n\n"
            "data: {'type':'content_block_delta','index':%zu,'delta':{'type':'input_json_delta'",
            i + 2, call->id, call->name, i + 2);
        sp_put_string(out, "partial_json", call->arguments);
        put(out, "}}\n\n");
    }
    size_t content = out->length;
    put(out,
        "data: {'type':'message_delta','delta':{'stop_reason':'%s'},"
        "'usage':{'output_tokens':5}}\n\ndata: {'type':'message_stop'}\n\n",
        endings[said->finish]);
    return content;
}

#define GEMINI_PART "{'candidates':[{'content':{'parts':[{"

static size_t put_gemini(sp_buf *out, const speech *said)
{
    static const char *const endings[] = {"STOP", "MAX_TOKENS", "SAFETY"};
    put_event(out, GEMINI_PART, "text", said->reasoning, ",'thought':true}]}}]}");
    put_event(out, GEMINI_PART, "text", said->text,
              said->is_signed && !said->call_count ? ",'thoughtSignature':'c2ln'}]}}]}" : "}]}}]}");
    for (size_t i = 0; i < said->call_count; i++) {
        const speech_call *call = &said->calls[i];
        put(out, "data: " GEMINI_PART "'functionCall':{'id':'%s','name':'%s'", call->id,
            call->name);
        put_arguments(out, "args", call);
        put(out, "}%s}]}}]}\n\n", said->is_signed && !i ? ",'thoughtSignature':'c2ln'" : "");
    }
    size_t content = out->length;
    put(out,
        "data: {'candidates':[{'finishReason':'%s'}],"
        "'usageMetadata':{'promptTokenCount':%d,'candidatesTokenCount':5}}\n\n",
        endings[said->finish], said->prompt_tokens);
    return content;
}

static const struct {
    const char *endpoint;
    size_t (*put)(sp_buf *out, const speech *said);
} protocols[] = {
    [SP_PROTOCOL_OPENAI_CHAT] = {"/chat/completions", put_chat},
    [SP_PROTOCOL_OPENAI_RESPONSES] = {"/responses", put_responses},
    [SP_PROTOCOL_ANTHROPIC] = {"/messages", put_anthropic},
    [SP_PROTOCOL_GEMINI] = {":streamGenerateContent", put_gemini},
};

size_t speech_put(sp_buf *out, sp_protocol protocol, const speech *said)
{
    return protocols[protocol].put(out, said);
}

sp_protocol speech_protocol_of(const char *path)
{
    sp_protocol protocol = SP_PROTOCOL_GEMINI;
    while (protocol && !strstr(path, protocols[protocol].endpoint))
        protocol--;
    return protocol;
}

void speech_put_for_host(sp_buf *out, const speech *said)
{
    static const char *const endings[] = {"stop", "length", "refusal"};
    put(out, "{'finishReason':'%s','usage':{'promptTokens':%d,'completionTokens':5}",
        endings[said->finish], said->prompt_tokens);
    sp_put_string(out, "reasoning", said->reasoning);
    sp_put_string(out, "text", said->text);
    sp_put_array(out, "toolCalls");
    for (const speech_call *call = said->calls; call < said->calls + said->call_count; call++) {
        put(out, "%s{'id':'%s','name':'%s'", call > said->calls ? "," : "", call->id, call->name);
        put_arguments(out, "arguments", call);
        sp_end_object(out);
    }
    put(out, "]}");
}
