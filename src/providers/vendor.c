#include "providers/vendor.h"

const char *const sp_protocol_names[] = {"",          "openai-chat", "openai-responses",
                                         "anthropic", "gemini",      NULL};
const char *const sp_limit_field_names[] = {"", "max_tokens", "max_completion_tokens", NULL};

const sp_vendor sp_vendors[] = {
    {.name = "openai",
     .protocol = SP_PROTOCOL_OPENAI_RESPONSES,
     .custom_url_protocol = SP_PROTOCOL_OPENAI_CHAT,
     .base_url = "https://api.openai.com/v1",
     .needs_key = true,
     .schema_mode = SP_SCHEMA_ALWAYS,
     .no_thinking_temperature = true,
     .limit_field = SP_LIMIT_MAX_COMPLETION_TOKENS},
    {.name = "anthropic",
     .protocol = SP_PROTOCOL_ANTHROPIC,
     .base_url = "https://api.anthropic.com/v1",
     .needs_key = true,
     .schema_mode = SP_SCHEMA_ALWAYS},
    {.name = "google",
     .protocol = SP_PROTOCOL_GEMINI,
     .base_url = "https://generativelanguage.googleapis.com/v1beta",
     .needs_key = true,
     .schema_mode = SP_SCHEMA_ALWAYS},
    {.name = "glm",
     .protocol = SP_PROTOCOL_OPENAI_CHAT,
     .base_url = "https://api.z.ai/api/paas/v4",
     .needs_key = true,
     .schema_mode = SP_SCHEMA_JSON_ONLY,
     .thinking_style = SP_ASK_SWITCH},
    {.name = "deepseek",
     .protocol = SP_PROTOCOL_OPENAI_CHAT,
     .base_url = "https://api.deepseek.com",
     .needs_key = true,
     .schema_mode = SP_SCHEMA_JSON_ONLY,
     .text_only = true,
     .thinking_style = SP_ASK_SWITCH,
     .wants_reasoning = true,
     .no_forced_thinking = true},
    {.name = "groq",
     .protocol = SP_PROTOCOL_OPENAI_CHAT,
     .base_url = "https://api.groq.com/openai/v1",
     .needs_key = true,
     .schema_mode = SP_SCHEMA_NEVER,
     .limit_field = SP_LIMIT_MAX_COMPLETION_TOKENS},
    {.name = "mistral",
     .protocol = SP_PROTOCOL_OPENAI_CHAT,
     .base_url = "https://api.mistral.ai/v1",
     .needs_key = true,
     .no_stream_options = true,
     .nine_character_ids = true,
     .no_user_after_tool = true},
    {.name = "xai",
     .protocol = SP_PROTOCOL_OPENAI_CHAT,
     .base_url = "https://api.x.ai/v1",
     .needs_key = true},
    {.name = "openrouter",
     .protocol = SP_PROTOCOL_OPENAI_CHAT,
     .base_url = "https://openrouter.ai/api/v1",
     .needs_key = true,
     .thinking_style = SP_ASK_OBJECT,
     .cache_marker = true},
    {.name = "azure",
     .protocol = SP_PROTOCOL_OPENAI_CHAT,
     .root_path = "/openai/v1",
     .key_header = "api-key",
     .needs_key = true,
     .schema_mode = SP_SCHEMA_ALWAYS,
     .no_thinking_temperature = true,
     .limit_field = SP_LIMIT_MAX_COMPLETION_TOKENS},
    {.name = "ollama",
     .protocol = SP_PROTOCOL_OPENAI_CHAT,
     .base_url = "http://127.0.0.1:11434/v1",
     .root_path = "/v1"},
    {.name = "llama.cpp",
     .protocol = SP_PROTOCOL_OPENAI_CHAT,
     .base_url = "http://127.0.0.1:8080/v1",
     .root_path = "/v1",
     .thinking_style = SP_ASK_TEMPLATE,
     .no_named_choice = true},
    {.name = "openai-compatible", .protocol = SP_PROTOCOL_OPENAI_CHAT},
    {0},
};

const sp_vendor *sp_vendor_find(const char *name)
{
    for (const sp_vendor *vendor = sp_vendors; vendor->name; vendor++)
        if (sp_equal(vendor->name, name))
            return vendor;
    return NULL;
}

static bool is_custom_url(const sp_target *target)
{
    const char *usual = target->vendor->base_url;
    return target->base_url && !(usual && sp_text_starts_with(sp_text_of(target->base_url), usual));
}

void sp_target_complete(sp_target *target)
{
    const sp_vendor *vendor = target->vendor;
    if (!target->protocol && is_custom_url(target))
        target->protocol = vendor->custom_url_protocol;
    if (!target->protocol)
        target->protocol = vendor->protocol;
    if (!target->base_url)
        target->base_url = vendor->base_url;
    if (!target->limit_field)
        target->limit_field = vendor->limit_field ? vendor->limit_field : SP_LIMIT_MAX_TOKENS;
}
