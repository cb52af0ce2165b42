#include "gate/describe.h"

#include "base/json_write.h"
#include "base/utf8.h"
#include "gate/kind.h"

#define LONGEST_LINE (16 * SP_KIB)
#define LONGEST_BLOCK SP_MIB

/* Secrets go first, so that a cut cannot leave half of one. */
static void show(sp_buf *out, const sp_description *description, sp_text text, bool multiline)
{
    sp_buf clean = {0};
    sp_buf_add_text(&clean, text);
    sp_redact(description->redactor, &clean);
    size_t shown = sp_utf8_boundary(sp_buf_text(&clean), multiline ? LONGEST_BLOCK : LONGEST_LINE);
    sp_utf8_display(out, (sp_text){sp_buf_string(&clean), shown}, multiline);
    if (shown < clean.length)
        sp_buf_format(out, "%s[cut: %zu more bytes are not shown]", multiline ? "\n" : " ",
                      clean.length - shown);
    out->failed |= clean.failed;
    sp_buf_free(&clean);
}

void sp_describe_line(sp_buf *out, const sp_description *description, const char *label,
                      sp_text text)
{
    sp_buf_format(out, "  %s ", label);
    show(out, description, text, false);
    sp_buf_add_char(out, '\n');
}

void sp_describe_made_line(sp_buf *out, const sp_description *description, const char *label,
                           sp_buf *text)
{
    sp_describe_line(out, description, label, sp_buf_text(text));
    out->failed |= text->failed;
    sp_buf_free(text);
}

void sp_describe_arguments(sp_buf *out, const sp_description *description, const sp_json *arguments)
{
    sp_buf json = {0};
    sp_put_json(&json, NULL, arguments);
    sp_describe_made_line(out, description, "arguments", &json);
}

/* All that is known of a host tool is what it is given and what it declares. */
static void show_call(sp_buf *out, const sp_description *description)
{
    const sp_action *action = description->action;
    sp_describe_arguments(out, description, description->arguments);
    for (size_t i = 0; i < action->count; i++)
        sp_describe_line(out, description, sp_effect_names[action->needs[i].effect],
                         sp_text_of(action->needs[i].target));
}

void sp_describe_text(sp_buf *out, const sp_description *description)
{
    const sp_action *action = description->action;
    const sp_draft *draft = action->draft;
    sp_buf_format(out, "%s %s.\n", action->tool->name, description->reason);
    if (action->tool->rung == SP_RUNG_HOST)
        sp_buf_add(out, "It is a host tool: it runs with all the authority of the program.\n");
    if (action->tool->rung == SP_RUNG_PREPARED && draft->title)
        sp_describe_line(out, description, "title", sp_text_of(draft->title));
    if (action->tool->rung == SP_RUNG_PREPARED && draft->summary)
        sp_describe_line(out, description, "summary", sp_text_of(draft->summary));

    const sp_kind *kind = sp_kind_of(draft);
    (kind->show ? kind->show : show_call)(out, description);
    show(out, description, description->diff, true);
}

static void put_shown(sp_buf *out, const sp_description *description, const char *key, sp_text text,
                      bool multiline)
{
    sp_buf shown = {0};
    show(&shown, description, text, multiline);
    sp_put_text(out, key, sp_buf_text(&shown));
    out->failed |= shown.failed;
    sp_buf_free(&shown);
}

void sp_describe_members(sp_buf *out, const sp_description *description)
{
    const sp_action *action = description->action;
    const sp_draft *draft = action->draft;
    sp_put_string(out, "name", action->tool->name);
    sp_put_string(out, "authority", sp_rung_names[action->tool->rung]);
    sp_put_string(out, "operation", sp_operation_names[draft->operation]);
    sp_put_string(out, "risk", draft->risk ? sp_risk_names[draft->risk] : NULL);
    sp_put_string(out, "reason", description->reason);
    put_shown(out, description, "title", sp_text_of(draft->title), false);
    put_shown(out, description, "summary", sp_text_of(draft->summary), false);
    sp_put_array(out, "effects");
    for (size_t i = 0; i < action->count; i++) {
        const sp_need *need = &action->needs[i];
        sp_put_object(out, NULL);
        sp_put_string(out, "kind", sp_effect_names[need->effect]);
        put_shown(out, description, "target", sp_text_of(need->target), false);
        sp_put_string(out, "access", sp_access_names[need->access]);
        sp_end_object(out);
    }
    sp_end_array(out);
    if (description->diff.length)
        put_shown(out, description, "diff", description->diff, true);
}
