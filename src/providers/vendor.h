/* The providers that are known by name, with what sets each apart as data. */
#ifndef SP_PROVIDERS_VENDOR_H
#define SP_PROVIDERS_VENDOR_H

#include "base/common.h"

typedef enum {
    SP_PROTOCOL_UNSET,
    SP_PROTOCOL_OPENAI_CHAT,
    SP_PROTOCOL_OPENAI_RESPONSES,
    SP_PROTOCOL_ANTHROPIC,
    SP_PROTOCOL_GEMINI,
} sp_protocol;

/* What openai-chat calls the limit on output. */
typedef enum { SP_LIMIT_UNSET, SP_LIMIT_MAX_TOKENS, SP_LIMIT_MAX_COMPLETION_TOKENS } sp_limit_field;

/* The names in JSON, in the order of the values, for SP_FIELD_CHOICE. */
extern const char *const sp_protocol_names[];
extern const char *const sp_limit_field_names[];

/* How openai-chat asks for a thinking level. */
typedef enum {
    SP_ASK_EFFORT,   /* "reasoning_effort": "low" */
    SP_ASK_SWITCH,   /* "thinking": {"type": "enabled"} */
    SP_ASK_OBJECT,   /* "reasoning": {"effort": "low"} */
    SP_ASK_TEMPLATE, /* "chat_template_kwargs": {"enable_thinking": true} */
} sp_thinking_style;

/* When the vendor's own mode can hold an answer to a schema. */
typedef enum {
    SP_SCHEMA_WITHOUT_TOOLS, /* it is refused beside tools, or keeps the model from calling them */
    SP_SCHEMA_ALWAYS,
    SP_SCHEMA_JSON_ONLY, /* without tools, it can promise JSON, but not its shape */
    SP_SCHEMA_NEVER,
} sp_schema_mode;

typedef struct {
    const char *name;
    sp_protocol protocol;
    sp_protocol custom_url_protocol; /* with a base URL of the account's own, if that differs */
    const char *base_url;            /* NULL if the account must give one */
    const char *root_path;           /* for a base URL that is only an origin, or NULL */
    const char *key_header;          /* takes the bare key; NULL for the protocol's own way */
    sp_schema_mode schema_mode;
    bool needs_key;
    bool no_thinking_temperature; /* its models refuse a temperature while they reason */
    bool text_only;               /* so are its models, unless the catalogue knows better */

    /* The rest is for openai-chat. */
    sp_limit_field limit_field;
    sp_thinking_style thinking_style;
    bool no_stream_options;  /* refuses the field, and reports usage anyway */
    bool nine_character_ids; /* refuses any other call id */
    bool no_user_after_tool; /* wants an assistant message between the two */
    bool wants_reasoning;    /* each assistant message needs reasoning_content, if only "" */
    bool no_forced_thinking; /* cannot think while a tool choice is forced */
    bool no_named_choice;    /* takes "required", but not a tool's name */
    bool cache_marker;       /* passes cache_control on to Anthropic's models */
} sp_vendor;

/* Ends with a row whose name is NULL. */
extern const sp_vendor sp_vendors[];

/* NULL if there is none of that name. */
const sp_vendor *sp_vendor_find(const char *name);

/* One model at one endpoint. It borrows its strings. */
typedef struct {
    const sp_vendor *vendor;
    const char *account; /* may be NULL; signatures go back only to the account that made them */
    const char *model;

    /* An account's overrides, or zero. */
    sp_protocol protocol;
    const char *base_url;
    sp_limit_field limit_field;
} sp_target;

/* Fills what the account left out from the vendor's row. All that takes a target needs this done.
 * `base_url` stays NULL if neither has one. */
void sp_target_complete(sp_target *target);

#endif
