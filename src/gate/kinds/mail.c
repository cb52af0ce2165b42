/* Sending mail. Consent is by recipient; the server is the host's own choice. */
#include "base/action/mail.h"
#include "gate/kind.h"

#include <stdio.h>

static void derive(sp_deriver *deriver, const sp_draft *draft)
{
    const sp_mail *mail = draft->detail;
    for (size_t i = 0; i < mail->recipients.count; i++)
        sp_needs_add(deriver, (sp_need){SP_EFFECT_SEND, mail->recipients.items[i], SP_ACCESS_WRITE,
                                        SP_ROW_RISKY, "sends mail"});
    if (mail->server->password_ref)
        sp_needs_add(deriver,
                     (sp_need){SP_EFFECT_SECRET, mail->server->password_ref, .ceiling_only = true});
}

/* The message has the sender and every recipient in it. */
static void digest(sp_hasher *hasher, const sp_draft *draft)
{
    const sp_mail *mail = draft->detail;
    sp_hasher_add_string(hasher, mail->server->url);
    sp_hasher_add_string(hasher, mail->server->user);
    sp_hasher_add_string(hasher, mail->message_digest.hex);
}

static void show(sp_buf *out, const sp_description *description)
{
    const sp_mail *mail = description->action->draft->detail;
    sp_describe_line(out, description, "from", sp_text_of(mail->server->from));
    for (size_t i = 0; i < mail->recipients.count; i++)
        sp_describe_line(out, description, i < mail->to_count ? "to" : "cc",
                         sp_text_of(mail->recipients.items[i]));
    sp_describe_line(out, description, "subject", sp_text_of(mail->subject));
    for (size_t i = 0; i < mail->attachment_count; i++) {
        char label[48];
        snprintf(label, sizeof label, "attach %zu bytes of", mail->attachments[i].bytes.length);
        sp_describe_line(out, description, label, sp_text_of(mail->attachments[i].path));
    }
    for (const char *line = mail->body; *line;) {
        size_t length = strcspn(line, "\n");
        sp_describe_line(out, description, "|", (sp_text){line, length});
        line += length + (line[length] != '\0');
    }
}

const sp_kind sp_mail_kind = {&sp_mail_broker, derive, digest, show};
