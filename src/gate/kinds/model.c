/* A question to a model. It goes to an account of the host's, so only its risk needs consent. */
#include "base/action/model.h"
#include "gate/kind.h"

static void digest(sp_hasher *hasher, const sp_draft *draft)
{
    const sp_model_task *task = draft->detail;
    const char *words[] = {task->prompt, task->instructions, task->image_model, task->account,
                           task->format, task->size,         task->quality};
    for (size_t i = 0; i < SP_COUNT(words); i++)
        sp_hasher_add_string(hasher, words[i]);
    for (size_t i = 0; i < task->picture_count; i++)
        sp_hasher_add_string(hasher, task->pictures[i].version);
}

static void show(sp_buf *out, const sp_description *description)
{
    const sp_model_task *task = description->action->draft->detail;
    sp_describe_line(out, description, "ask",
                     sp_text_of(task->image_model ? task->image_model : "the run's own model"));
    sp_describe_line(out, description, "prompt", sp_text_of(task->prompt));
    for (size_t i = 0; i < task->picture_count; i++)
        sp_describe_line(out, description, "upload", sp_text_of(task->pictures[i].path));
}

const sp_kind sp_model_kind = {.digest = digest, .show = show, .only_reads = sp_reads_if_safe};
