/* Posts a message to a chat service's webhook. The tool never sees the webhook's URL. */
#include "base/shape.h"
#include "base/url.h"
#include "tools/builtins/builtins.h"
#include "tools/result.h"
#include "tools/web/chat.h"

#define SETTINGS "toolSettings.send_notification"

/* The channels that are set up. */
typedef struct {
    size_t count, secret_count;
    const char *names[SP_CHAT_COUNT + 1], *origins[SP_CHAT_COUNT];
    const sp_chat *chats[SP_CHAT_COUNT];
    sp_webhook webhooks[SP_CHAT_COUNT];
    const char *secret_refs[2 * SP_CHAT_COUNT];
    const char *list; /* of the names, in words */
} channels;

typedef struct {
    const char *origin;
    bool is_signed;
} channel_settings;

static sp_error *add_channel(sp_arena *arena, channels *self, const sp_chat *chat,
                             const sp_json *settings, const sp_surroundings *around)
{
    sp_webhook webhook = chat->webhook;
    const sp_field fields[] = {
        SP_FIELD("origin", STRING, channel_settings, origin),
        SP_FIELD(webhook.key_ref ? "signed" : NULL, BOOL, channel_settings, is_signed),
        {0},
    };
    const char *path = sp_arena_format(arena, SETTINGS ".%s", webhook.channel);
    channel_settings read;
    sp_error *error = sp_shape_read(&(sp_shape){fields, sizeof read}, settings, path, arena, &read);
    if (error)
        return error;
    const char *origin = read.origin ? read.origin : chat->origin;
    if ((error = sp_url_settle_origin(arena, sp_arena_format(arena, "%s.origin", path), &origin)))
        return error;

    self->secret_refs[self->secret_count++] = webhook.url_ref;
    if (webhook.key_ref && (read.is_signed || around->has_secret(around, webhook.key_ref)))
        self->secret_refs[self->secret_count++] = webhook.key_ref;
    else
        webhook.key_ref = NULL;
    self->list = self->count ? sp_arena_format(arena, "%s, %s", self->list, webhook.channel)
                             : webhook.channel;
    self->names[self->count] = webhook.channel;
    self->origins[self->count] = origin;
    self->chats[self->count] = chat;
    self->webhooks[self->count++] = webhook;
    return NULL;
}

static sp_error *set_up(sp_arena *arena, const sp_json *settings, const sp_surroundings *around,
                        sp_tool *tool)
{
    const sp_json *entries[SP_CHAT_COUNT];
    sp_field fields[SP_CHAT_COUNT + 1] = {0};
    for (size_t i = 0; i < SP_CHAT_COUNT; i++)
        fields[i] = (sp_field){sp_chats[i].webhook.channel, .offset = i * sizeof(sp_json *),
                               .type = SP_FIELD_JSON};
    channels *self = sp_arena_alloc(arena, 1, sizeof *self);
    if (!self)
        return sp_error_no_memory();
    sp_error *error =
        sp_shape_read(&(sp_shape){fields, sizeof entries}, settings, SETTINGS, arena, entries);
    for (size_t i = 0; i < SP_CHAT_COUNT && !error; i++)
        if (entries[i] || around->has_secret(around, sp_chats[i].webhook.url_ref))
            error = add_channel(arena, self, &sp_chats[i], entries[i], around);
    if (error)
        return error;
    if (!self->count)
        return sp_error_new(SEEPIENT_NOT_FOUND,
                            "send_notification needs a webhook's URL in the secret slackWebhookUrl "
                            "(SLACK_WEBHOOK_URL), or the same for discord, feishu, dingtalk or "
                            "wecom. For one in the credential store, set " SETTINGS
                            " to {\"slack\": {}}.");
    tool->spec.description =
        sp_arena_format(arena, "%s Channels: %s.", tool->spec.description, self->list);
    tool->facts.origins = (sp_strings){self->origins, self->count};
    tool->facts.secret_refs = (sp_strings){self->secret_refs, self->secret_count};
    tool->detail = self;
    return NULL;
}

static sp_error *advance(sp_call *call, sp_yield *yield)
{
    static const sp_header json = {"Content-Type", "application/json; charset=utf-8"};
    const channels *self = call->tool->detail;
    const char *name = sp_json_get_string(call->arguments, "channel");
    int chosen = name ? sp_choice_find(self->names, name) : self->count == 1 ? 0 : -1;
    if (chosen < 0)
        return sp_error_new(SEEPIENT_INVALID_ARGUMENT,
                            "Nothing was sent. Set channel to one of: %s.", self->list);

    *yield = call->stage ? SP_YIELD_RESULT : SP_YIELD_DRAFT;
    if (call->stage) {
        sp_buf_format(sp_result_text(call), "Sent to %s.", self->names[chosen]);
        return sp_chat_check(self->chats[chosen], &call->outcome);
    }
    call->draft.operation = SP_OP_BROKER; /* the gate finds the risk, channel by channel */
    call->draft.fetch = (sp_fetch){.method = "POST",
                                   .url = self->origins[chosen],
                                   .headers = &json,
                                   .header_count = 1,
                                   .stops_at_redirect = true,
                                   .webhook = &self->webhooks[chosen]};
    return sp_chat_write(self->chats[chosen], call->arena,
                         sp_json_get_string(call->arguments, "message"), &call->draft.fetch.body);
}

const sp_builtin sp_send_notification = {
    .description = "Post a plain-text message to the team's chat.",
    .parameters = "{\"type\":\"object\",\"properties\":{"
                  "\"channel\":{\"type\":\"string\",\"description\":\"Optional if there is only "
                  "one.\"},"
                  "\"message\":{\"type\":\"string\",\"minLength\":1}},"
                  "\"required\":[\"message\"],\"additionalProperties\":false}",
    .operations = SEEPIENT_OPERATION_BROKER,
    .advance = advance,
    .set_up = set_up,
};
