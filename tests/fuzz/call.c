/* Drives a tool as the agent does. Its drafts are checked, and never carried out. */
#include "fuzz.h"

#include "base/url.h"
#include "tools/declared/declared.h"
#include "tools/registry.h"

enum { MOST_STAGES = 4 };

static void check_gaps(sp_text text, sp_gaps gaps)
{
    size_t end = 0;
    for (size_t i = 0; i < gaps.count; i++) {
        CHECK(gaps.items[i].at >= end, text.data);
        end = gaps.items[i].at + gaps.items[i].length;
    }
    CHECK(end <= text.length, text.data);
}

/* No argument moves a request to another origin, starts a header or breaks out of a JSON string. */
static void check_declared_request(const sp_tool *tool, const sp_fetch *fetch)
{
    sp_url url;
    if (tool->facts.origins.count &&
        fuzz_accepts(sp_url_parse(&fuzz_arena, fetch->url, NULL, &url)))
        CHECK(sp_strings_contain(tool->facts.origins, url.origin), fetch->url);
    check_gaps(sp_text_of(fetch->url), fetch->url_gaps);
    check_gaps(fetch->body, fetch->body_gaps);
    const sp_json *body = sp_json_get(sp_declared_of(tool)->config, "body");
    const char *form = sp_json_get_string(sp_declared_of(tool)->config, "bodyType");
    if (fetch->body.length && sp_json_first(body) && sp_equal(form, "json"))
        fuzz_check_json(fetch->body);
    for (size_t i = 0; i < fetch->header_count; i++) {
        const sp_header *header = &fetch->headers[i];
        CHECK(!strpbrk(header->name, "\r\n: "), header->name);
        CHECK(!header->value || !strpbrk(header->value, "\r\n"), header->value);
        check_gaps(sp_text_of(header->value), header->gaps);
    }
}

static void check_preview(const sp_call *call)
{
    sp_buf out = {0};
    sp_put_object(&out, NULL);
    bool is_whole = fuzz_accepts(sp_declared_preview(call->tool, call->arguments, &out));
    sp_end_object(&out);
    sp_text preview = fuzz_keep(&out);
    if (is_whole)
        fuzz_check_json(preview);
}

static bool is_request(const sp_draft *draft)
{
    return draft->operation == SP_OP_BROKER && draft->service == SP_SERVICE_HTTP;
}

/* Whether an outcome that is only bytes can follow it. */
static bool take_draft(sp_call *call)
{
    const sp_draft *draft = &call->draft;
    if (!is_request(draft))
        return draft->operation <= SP_OP_COMMIT_FILES;
    if (sp_declared_of(call->tool))
        check_declared_request(call->tool, &draft->fetch);
    if (draft->fetch.head)
        *draft->fetch.head = (sp_response_head){draft->fetch.url};
    return true;
}

void fuzz_call(const sp_tool *tool, sp_text arguments, sp_text outcome)
{
    static const sp_artifact artifact = {NULL, 1, {"bytes", 5}};
    static const sp_workspace workspace = {"/nonexistent", .search_path = ""};
    sp_call call = {tool, .workspace = &workspace, .arena = &fuzz_arena, .request_id = 1};
    if (!tool->advance ||
        !fuzz_accepts(sp_tool_read_arguments(tool, arguments, &fuzz_arena, &call.arguments)))
        return;
    if (sp_declared_of(tool))
        check_preview(&call);

    call.result = sp_message_new(SP_ROLE_TOOL);
    sp_message_add(call.result, SP_PART_RESULT);
    for (sp_yield yield; call.stage < MOST_STAGES; call.stage++) {
        call.draft = (sp_draft){0};
        if (!fuzz_accepts(tool->advance(&call, &yield)) || yield == SP_YIELD_RESULT ||
            (yield == SP_YIELD_DRAFT && !take_draft(&call)))
            break;
        call.outcome = (sp_outcome){outcome, is_request(&call.draft) ? 200 : 0, .version = "1",
                                    .artifacts = &artifact};
        if (yield == SP_YIELD_PREPARE &&
            !fuzz_accepts(sp_json_parse_in(&fuzz_arena, outcome, &call.outcome.json)))
            break;
    }
    if (call.widget.length)
        fuzz_check_json(call.widget);
    sp_message_free(call.result);
}
