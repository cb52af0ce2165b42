/* The draft builder. It only writes the JSON form, so that there is one reader of drafts. */
#include "api/status.h"
#include "base/action.h"
#include "base/json_write.h"
#include "base/list.h"
#include "io/request.h"

#include <seepient/event.h>

/* Bytes that become an artifact once there is a request to attach them to. */
typedef struct {
    sp_link link;
    const char *path; /* NULL for a request's body */
    sp_text bytes;    /* NULL to delete */
} content;

struct seepient_draft {
    sp_arena arena;
    seepient_risk risk;
    const char *title, *summary;
    const char *mistake;

    bool has_operation;
    sp_operation operation;
    sp_buf members; /* of the operation, or of its request */
    sp_buf targets, headers, secret_refs;
    sp_list contents;
};

seepient_draft *seepient_draft_new(seepient_risk risk, const char *title, const char *summary)
{
    seepient_draft *draft = calloc(1, sizeof *draft);
    if (!draft)
        return NULL;
    draft->risk = risk;
    draft->title = sp_arena_string(&draft->arena, title);
    draft->summary = sp_arena_string(&draft->arena, summary);
    if (risk < SEEPIENT_RISK_SAFE || risk > SEEPIENT_RISK_HIGH)
        draft->mistake = "its risk must be SAFE, EDIT or HIGH";
    return draft;
}

void seepient_draft_free(seepient_draft *draft)
{
    if (!draft)
        return;
    sp_buf_free(&draft->members);
    sp_buf_free(&draft->targets);
    sp_buf_free(&draft->headers);
    sp_buf_free(&draft->secret_refs);
    sp_arena_free(&draft->arena);
    free(draft);
}

static bool expect(seepient_draft *draft, bool condition, const char *mistake)
{
    if (draft && !draft->mistake && !condition)
        draft->mistake = mistake;
    return draft && !draft->mistake;
}

static bool begin(seepient_draft *draft, sp_operation operation, bool complete)
{
    if (!expect(draft, complete, "an argument was NULL") ||
        !expect(draft,
                !draft->has_operation ||
                    (operation == SP_OP_COMMIT_FILES && draft->operation == operation),
                "it has more than one operation"))
        return false;
    draft->has_operation = true;
    draft->operation = operation;
    return true;
}

static void add_content(seepient_draft *draft, const char *path, const void *bytes, size_t length)
{
    content *item = sp_arena_alloc(&draft->arena, 1, sizeof *item);
    if (!item)
        return;
    item->path = sp_arena_string(&draft->arena, path);
    if (bytes)
        item->bytes = sp_arena_text(&draft->arena, (sp_text){bytes, length});
    sp_list_append(&draft->contents, &item->link);
    if (path)
        sp_put_string(&draft->targets, NULL, path);
}

void seepient_draft_return(seepient_draft *draft, const char *text)
{
    if (begin(draft, SP_OP_NONE, text))
        sp_put_string(&draft->members, "result", text);
}

void seepient_draft_read_file(seepient_draft *draft, const char *path)
{
    if (!begin(draft, SP_OP_READ_FILE, path))
        return;
    sp_put_string(&draft->members, "target", path);
    sp_put_string(&draft->targets, NULL, path);
}

void seepient_draft_write_file(seepient_draft *draft, const char *path, const void *bytes,
                               size_t length)
{
    if (begin(draft, SP_OP_COMMIT_FILES, path && (bytes || !length)))
        add_content(draft, path, bytes ? bytes : "", length);
}

void seepient_draft_delete_file(seepient_draft *draft, const char *path)
{
    if (begin(draft, SP_OP_COMMIT_FILES, path))
        add_content(draft, path, NULL, 0);
}

void seepient_draft_run(seepient_draft *draft, const char *const *argv)
{
    if (!begin(draft, SP_OP_PROCESS, argv && argv[0]))
        return;
    sp_put_array(&draft->members, "argv");
    for (const char *const *argument = argv; *argument; argument++)
        sp_put_string(&draft->members, NULL, *argument);
    sp_end_array(&draft->members);
    sp_put_string(&draft->targets, NULL, argv[0]);
}

void seepient_draft_http(seepient_draft *draft, const char *method, const char *url,
                         const void *body, size_t length)
{
    if (!begin(draft, SP_OP_BROKER, method && url))
        return;
    sp_put_string(&draft->members, "method", method);
    sp_put_string(&draft->members, "url", url);
    sp_put_string(&draft->targets, NULL, url);
    if (body)
        add_content(draft, NULL, body, length);
}

static void add_header(seepient_draft *draft, const char *name, const char *value,
                       const char *secret_ref)
{
    if (!draft || !expect(draft, draft->operation == SP_OP_BROKER, "a header needs a request") ||
        !expect(draft, name && value, "an argument was NULL"))
        return;
    sp_put_object(&draft->headers, NULL);
    sp_put_string(&draft->headers, "name", name);
    sp_put_string(&draft->headers, "value", value);
    sp_put_string(&draft->headers, "secretRef", secret_ref);
    sp_end_object(&draft->headers);
    if (secret_ref)
        sp_put_string(&draft->secret_refs, NULL, secret_ref);
}

void seepient_draft_header(seepient_draft *draft, const char *name, const char *value)
{
    add_header(draft, name, value, NULL);
}

void seepient_draft_secret_header(seepient_draft *draft, const char *name, const char *prefix,
                                  const char *secret_ref)
{
    if (expect(draft, secret_ref, "an argument was NULL"))
        add_header(draft, name, prefix ? prefix : "", secret_ref);
}

static void put_items(sp_buf *out, const char *key, const sp_buf *items)
{
    sp_put_array(out, key);
    sp_buf_add_text(out, sp_buf_text(items));
    sp_end_array(out);
    out->failed |= items->failed;
}

static void put_artifact(sp_buf *out, const char *key, seepient_event *request, sp_text bytes)
{
    uint32_t id = seepient_event_put_artifact(request, bytes.data, bytes.length);
    sp_put_object(out, key);
    sp_put_integer(out, "artifact", id);
    sp_end_object(out);
    out->failed |= !id && seepient_event_is_open(request);
}

static void put_commits(sp_buf *out, const seepient_draft *draft, seepient_event *request)
{
    sp_put_array(out, "commits");
    SP_LIST_EACH (link, &draft->contents) {
        const content *file = SP_OWNER(link, content, link);
        sp_put_object(out, NULL);
        sp_put_string(out, "destination", file->path);
        if (file->bytes.data)
            put_artifact(out, "content", request, file->bytes);
        else
            sp_put_bool(out, "delete", true);
        sp_end_object(out);
    }
    sp_end_array(out);
}

static void put_operation(sp_buf *out, const seepient_draft *draft, seepient_event *request)
{
    sp_put_object(out, "operation");
    sp_put_string(out, "kind", sp_operation_names[draft->operation]);
    if (draft->operation == SP_OP_COMMIT_FILES) {
        put_commits(out, draft, request);
    } else if (draft->operation == SP_OP_BROKER) {
        sp_put_object(out, "request");
        sp_put_raw(out, NULL, sp_buf_text(&draft->members));
        put_items(out, "headers", &draft->headers);
        if (draft->contents.first)
            put_artifact(out, "body", request,
                         SP_OWNER(draft->contents.first, content, link)->bytes);
        sp_end_object(out);
    } else {
        sp_put_raw(out, NULL, sp_buf_text(&draft->members));
    }
    sp_end_object(out);
    out->failed |= draft->members.failed || draft->arena.failed;
}

static void put_effect(sp_buf *out, sp_effect_kind kind, const char *key, const sp_buf *targets)
{
    sp_put_object(out, NULL);
    sp_put_string(out, "kind", sp_effect_names[kind]);
    put_items(out, key, targets);
    sp_end_object(out);
}

static void put_effects(sp_buf *out, const seepient_draft *draft)
{
    static const struct {
        sp_effect_kind kind;
        const char *key;
    } effects[] = {
        [SP_OP_READ_FILE] = {SP_EFFECT_FILE_READ, "targets"},
        [SP_OP_COMMIT_FILES] = {SP_EFFECT_FILE_WRITE, "targets"},
        [SP_OP_PROCESS] = {SP_EFFECT_PROCESS, "programs"},
        [SP_OP_BROKER] = {SP_EFFECT_NETWORK, "destinations"},
    };
    sp_put_array(out, "effects");
    if (draft->operation != SP_OP_NONE)
        put_effect(out, effects[draft->operation].kind, effects[draft->operation].key,
                   &draft->targets);
    if (draft->secret_refs.length || draft->secret_refs.failed)
        put_effect(out, SP_EFFECT_SECRET, "secretRefs", &draft->secret_refs);
    sp_end_array(out);
}

static void put_draft(sp_buf *out, const seepient_draft *draft, seepient_event *request)
{
    sp_put_object(out, NULL);
    put_operation(out, draft, request);
    put_effects(out, draft);
    sp_put_string(out, "risk", sp_risk_names[draft->risk]);
    sp_put_object(out, "display");
    sp_put_string(out, "title", draft->title);
    sp_put_string(out, "summary", draft->summary);
    sp_end_object(out);
    sp_end_object(out);
}

static sp_error *check(const seepient_event *request, const seepient_draft *draft)
{
    const char *mistake = draft ? draft->mistake : NULL;
    if (draft && !mistake && !draft->has_operation)
        mistake = "it has no operation";
    if (seepient_event_get_type(request) != SEEPIENT_REQUEST_PREPARE)
        mistake = "only a PREPARE request takes one";
    return mistake
               ? sp_error_new(SEEPIENT_INVALID_ARGUMENT, "The draft cannot be used: %s.", mistake)
               : NULL;
}

seepient_status seepient_event_answer_draft(seepient_event *request, const seepient_draft *draft,
                                            seepient_error **error)
{
    sp_error *fault = check(request, draft);
    if (fault)
        return sp_report(fault, error);

    /* No draft is what seepient_draft_new() gives for want of memory. */
    sp_buf json = {.failed = !draft};
    if (draft)
        put_draft(&json, draft, request);
    if (json.failed && seepient_event_is_open(request))
        sp_channel_lose_event(((sp_request *)request)->channel);
    seepient_status status = json.failed ? sp_report(sp_error_no_memory(), error)
                                         : seepient_event_answer_json(request, json.data, error);
    sp_buf_free(&json);
    return status;
}
