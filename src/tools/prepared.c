/* Prepared tools: the host's code only drafts, and a broker does the work. */
#include "tools/draft.h"
#include "tools/entry.h"
#include "tools/result.h"

typedef struct {
    sp_entry common;
    const char *trust;
    sp_strings kinds, origins, secret_refs;
} prepared_entry;

static const sp_field entry_fields[] = {
    SP_FIELD("", INLINE, prepared_entry, common, .shape = &sp_entry_shape),
    SP_FIELD("trust", STRING, prepared_entry, trust),
    SP_FIELD("allowedOperationKinds", STRINGS, prepared_entry, kinds, .required = true),
    SP_FIELD("origins", STRINGS, prepared_entry, origins),
    SP_FIELD("secretRefs", STRINGS, prepared_entry, secret_refs),
    {0},
};
static const sp_shape entry_shape = {entry_fields, sizeof(prepared_entry)};

/* What the result needs of the draft, copied so that the host's answer need not last. */
typedef struct {
    sp_operation operation;
    sp_text text; /* the path of a read, or the whole result if no outcome adds to it */
} pending;

static sp_text list_changes(sp_arena *arena, const sp_draft *draft)
{
    sp_buf text = {0};
    for (size_t i = 0; i < draft->file_count; i++)
        sp_buf_format(&text, "%s%s %s.", i ? "\n" : "",
                      draft->files[i].remove ? "Deleted" : "Wrote", draft->files[i].path);
    return sp_arena_adopt(arena, &text);
}

static sp_error *take_draft(sp_call *call)
{
    const sp_draft *draft = &call->draft;
    sp_error *error =
        sp_draft_read(call->outcome.json, call->outcome.artifacts, call->arena, &call->draft);
    if (error)
        return sp_error_wrap(error, SEEPIENT_TOOL_FAILED,
                             "%s did nothing, through no fault of its arguments",
                             call->tool->spec.name);
    pending *next = call->state = sp_arena_alloc(call->arena, 1, sizeof *next);
    if (!next)
        return sp_error_no_memory();
    next->operation = draft->operation;
    if (draft->operation == SP_OP_COMMIT_FILES)
        next->text = list_changes(call->arena, draft);
    else if (draft->operation == SP_OP_READ_FILE)
        next->text = sp_arena_text(call->arena, sp_text_of(draft->files->path));
    else
        next->text = sp_arena_text(call->arena, draft->result);
    return NULL;
}

static sp_error *advance(sp_call *call, sp_yield *yield)
{
    if (call->stage < 2) {
        *yield = call->stage ? SP_YIELD_DRAFT : SP_YIELD_PREPARE;
        return call->stage ? take_draft(call) : NULL;
    }
    *yield = SP_YIELD_RESULT;
    const pending *done = call->state;
    if (done->operation == SP_OP_READ_FILE)
        sp_result_of_read(call, done->text.data, false);
    else if (done->operation == SP_OP_PROCESS)
        sp_result_of_process(call);
    else if (done->operation == SP_OP_BROKER)
        sp_result_of_fetch(call);
    else
        sp_buf_add_text(sp_result_text(call), done->text);
    return NULL;
}

static sp_error *read_kinds(sp_strings kinds, const char *path, seepient_operations *operations)
{
    bool valid = kinds.count;
    for (size_t i = 0; i < kinds.count && valid; i++) {
        int kind = sp_choice_find(sp_operation_names, kinds.items[i]);
        valid = kind >= 0 && kind < SP_OP_HOST;
        *operations |= valid ? 1U << kind : 0;
    }
    if (valid)
        return NULL;
    return sp_error_new(SEEPIENT_INVALID_OPTION,
                        "%s.allowedOperationKinds must list one or more of " SP_DRAFT_KINDS ".",
                        path);
}

sp_error *sp_prepared_tool_read(sp_arena *arena, const sp_json *entry, const char *path,
                                sp_tool *tool)
{
    prepared_entry read;
    sp_error *error = sp_shape_read(&entry_shape, entry, path, arena, &read);
    if (!error)
        error = read_kinds(read.kinds, path, &tool->facts.operations);
    if (!error)
        error = sp_origins_settle(arena, sp_arena_format(arena, "%s.origins", path), read.origins);
    if (!error && read.secret_refs.count && !read.origins.count)
        error = sp_error_new(SEEPIENT_INVALID_OPTION,
                             "%s has secretRefs but no origins. List the origins that may be sent "
                             "those secrets.",
                             path);
    tool->facts.rung = SP_RUNG_PREPARED;
    tool->facts.origins = read.origins;
    tool->facts.secret_refs = read.secret_refs;
    tool->advance = advance;
    return error ? error : sp_tool_define(arena, &read.common, path, tool);
}
