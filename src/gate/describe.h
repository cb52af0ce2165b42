/* An action's real effect, as a person is shown it. Nothing in it can steer a terminal. */
#ifndef SP_GATE_DESCRIBE_H
#define SP_GATE_DESCRIBE_H

#include "base/redact.h"
#include "gate/needs.h"

typedef struct {
    const sp_action *action;
    const sp_json *arguments;
    const char *reason;
    sp_text diff;
    const sp_redactor *redactor;
} sp_description;

/* The text of an approval request. */
void sp_describe_text(sp_buf *out, const sp_description *description);

/* Writes the same as members of an open object. */
void sp_describe_members(sp_buf *out, const sp_description *description);

/* For a kind's `show`: one indented line. The second takes its buffer. */
void sp_describe_line(sp_buf *out, const sp_description *description, const char *label,
                      sp_text text);
void sp_describe_made_line(sp_buf *out, const sp_description *description, const char *label,
                           sp_buf *text);
void sp_describe_arguments(sp_buf *out, const sp_description *description,
                           const sp_json *arguments);

#endif
