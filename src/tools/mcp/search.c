/* Finding tools by keywords, when there are too many to offer at once. */
#include "base/utf8.h"
#include "tools/entry.h"
#include "tools/mcp/mcp.h"
#include "tools/result.h"

enum { MAX_WORDS = 16, FOUND_AT_ONCE = 5, SUMMARY = 200, IN_NAME = 3, IS_NAME = 1000000 };

#define SCHEMA                                                                                     \
    "{\"type\":\"object\",\"properties\":{\"query\":{\"type\":\"string\",\"maxLength\":500,"       \
    "\"description\":\"Keywords, or tools' exact names\"}},\"required\":[\"query\"]}"

static int weight_in(const sp_tool *tool, const char *word)
{
    return strcasestr(tool->spec.name, word) ? IN_NAME
                                             : strcasestr(tool->spec.description, word) != NULL;
}

/* A word counts for more, the fewer tools have it. */
static void add_scores(const sp_mcp_shelf *shelf, const char *word, double *scores)
{
    size_t matches = 0;
    for (size_t i = 0; i < shelf->count; i++)
        matches += weight_in(&shelf->tools[i], word) > 0;
    for (size_t i = 0; matches && i < shelf->count; i++)
        scores[i] += sp_equal(shelf->tools[i].spec.name, word)
                         ? IS_NAME
                         : weight_in(&shelf->tools[i], word) * (1 + 10 / (double)matches);
}

static void score(sp_arena *arena, const sp_mcp_shelf *shelf, const char *query, double *scores)
{
    static const char gaps[] = " \t\r\n,.;:\"'`()/?";
    for (int words = 0; *(query += strspn(query, gaps)) && words < MAX_WORDS; words++) {
        sp_text word = {query, strcspn(query, gaps)};
        query += word.length;
        /* So that "issues" finds get_issue. */
        if (word.length > 3 && query[-1] == 's' && !memchr(word.data, '_', word.length))
            word.length--;
        add_scores(shelf, sp_arena_text(arena, word).data, scores);
    }
}

static void add_found(sp_buf *out, const sp_tool *tool)
{
    sp_text about = sp_text_of(tool->spec.description);
    about.length = strcspn(about.data, "\n");
    if (about.length > SUMMARY)
        about.length = sp_utf8_boundary(about, SUMMARY);
    sp_buf_format(out, "%s\n- %s: %.*s",
                  out->length ? "" : "You can now call these:", tool->spec.name, (int)about.length,
                  about.data);
}

static sp_error *advance(sp_call *call, sp_yield *yield)
{
    sp_mcp_shelf *shelf = (sp_mcp_shelf *)call->tool->detail;
    *yield = call->stage ? SP_YIELD_RESULT : SP_YIELD_DRAFT;
    if (!call->stage) {
        call->draft = (sp_draft){.operation = SP_OP_NONE, .risk = SEEPIENT_RISK_SAFE};
        return NULL;
    }
    double *scores = sp_arena_alloc(call->arena, shelf->count, sizeof *scores);
    if (!scores)
        return sp_error_no_memory();
    score(call->arena, shelf, sp_json_get_string(call->arguments, "query"), scores);
    sp_buf *out = sp_result_text(call);
    for (int found = 0; found < FOUND_AT_ONCE; found++) {
        size_t best = 0;
        for (size_t i = 1; i < shelf->count; i++)
            best = scores[i] > scores[best] ? i : best;
        if (scores[best] <= 0)
            break;
        scores[best] = 0;
        sp_mcp_shelf_load(shelf, best);
        add_found(out, &shelf->tools[best]);
    }
    if (!out->length)
        sp_buf_add(out, "No tool matches. Try other words, or a server's name.");
    return NULL;
}

sp_error *sp_mcp_search_tool(sp_arena *arena, sp_mcp_shelf *shelf, const char *servers,
                             sp_tool *tool)
{
    *tool = (sp_tool){
        {SP_MCP_SEARCH_NAME,
         sp_arena_format(arena,
                         "Find more tools, and load the best matches so that you can call them. "
                         "They are those of these servers: %s.",
                         servers)},
        {SP_MCP_SEARCH_NAME, SP_RUNG_MCP, sp_hash(sp_text_of(SCHEMA)), 1U << SP_OP_NONE},
        .risk = SEEPIENT_RISK_SAFE,
        .detail = shelf,
        .advance = advance};
    return sp_tool_set_parameters(arena, tool, SCHEMA);
}
