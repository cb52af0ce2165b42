/* The grammar. Each reader returns NULL or false once there is a problem. */
#include "tools/jsonpath/query.h"
#include "tools/literal.h"

/* Of filters and brackets inside each other, which both reading and selecting recurse on. */
enum { MAX_NESTING = 16 };
#define MAX_INTEGER 9007199254740991LL

typedef struct {
    sp_arena *arena;
    const char *at;
    const char *problem;
    int nesting;
} reader;

static sp_jsonpath *read_query(reader *in);
static sp_condition *read_terms(reader *in, bool is_any);

static void *fail(reader *in, const char *problem)
{
    in->problem = problem;
    return NULL;
}

/* Takes the token and the blanks around it, or nothing. */
static bool take_spaced(reader *in, const char *token)
{
    const char *at = in->at;
    sp_skip_blanks(&at);
    if (!sp_take(&at, token))
        return false;
    sp_skip_blanks(&at);
    in->at = at;
    return true;
}

static size_t name_length(const char *at)
{
    size_t length = 0;
    for (uint8_t c; (c = (uint8_t)at[length]); length++)
        if (!(c >= 0x80 || c == '_' || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') ||
              (length && sp_is_digit((char)c))))
            break;
    return length;
}

/* Whether there was one. One that the grammar does not allow is left to be a fault. */
static bool take_integer(reader *in, int64_t *value)
{
    const char *digits = in->at + (*in->at == '-');
    if (!sp_is_digit(*digits) || (*digits == '0' && (digits != in->at || sp_is_digit(digits[1]))))
        return false;
    char *end;
    long long number = strtoll(in->at, &end, 10);
    if (number > MAX_INTEGER || number < -MAX_INTEGER)
        return false;
    *value = number;
    in->at = end;
    return true;
}

static bool read_operand(reader *in, sp_operand *operand)
{
    size_t name = name_length(in->at);
    if (*in->at == '$' || *in->at == '@')
        return (operand->query = read_query(in));
    if (name && in->at[name] == '(')
        return fail(in, "function extensions such as length() and match() are not supported");
    operand->literal = sp_literal_read(in->arena, &in->at);
    return operand->literal || fail(in, "expected @, $, a string, a number, true, false or null");
}

static unsigned take_comparison(reader *in)
{
    static const struct {
        const char *token;
        unsigned passes;
    } operators[] = {
        {"==", SP_SAME},
        {"!=", SP_LESS | SP_GREATER | SP_UNORDERED},
        {"<=", SP_LESS | SP_SAME},
        {">=", SP_GREATER | SP_SAME},
        {"<", SP_LESS},
        {">", SP_GREATER},
    };
    for (size_t i = 0; i < SP_COUNT(operators); i++)
        if (take_spaced(in, operators[i].token))
            return operators[i].passes;
    return 0;
}

static bool is_comparable(sp_operand operand)
{
    return operand.literal || operand.query->is_singular;
}

static sp_condition *read_test(reader *in, bool negated)
{
    sp_condition *test = sp_arena_alloc(in->arena, 1, sizeof *test);
    if (!test || !read_operand(in, &test->left))
        return NULL;
    test->passes = negated ? 0 : take_comparison(in);
    test->kind = test->passes ? SP_CONDITION_COMPARE : SP_CONDITION_EXISTS;
    if (!test->passes)
        return test->left.query ? test : fail(in, "a literal must be compared with something");
    if (!read_operand(in, &test->right))
        return NULL;
    return is_comparable(test->left) && is_comparable(test->right)
               ? test
               : fail(in, "only a query of plain names and indexes can be compared");
}

static sp_condition *read_nested(reader *in)
{
    if (++in->nesting > MAX_NESTING)
        return fail(in, "filters and parentheses are nested too deeply");
    sp_condition *condition = read_terms(in, true);
    in->nesting--;
    return condition;
}

static sp_condition *read_term(reader *in)
{
    bool negated = take_spaced(in, "!");
    bool is_bracketed = take_spaced(in, "(");
    sp_condition *term = is_bracketed ? read_nested(in) : read_test(in, negated);
    if (!term)
        return NULL;
    term->negated = negated;
    return !is_bracketed || take_spaced(in, ")") ? term : fail(in, "expected )");
}

static sp_condition *read_terms(reader *in, bool is_any)
{
    sp_condition *list = sp_arena_alloc(in->arena, 1, sizeof *list);
    if (!list)
        return NULL;
    list->kind = is_any ? SP_CONDITION_ANY : SP_CONDITION_ALL;
    for (sp_condition **last = &list->first;
         (*last = is_any ? read_terms(in, false) : read_term(in)); last = &(*last)->next)
        if (!take_spaced(in, is_any ? "||" : "&&"))
            return list;
    return NULL;
}

static bool read_index_or_slice(reader *in, sp_jsonpath_selector *selector)
{
    selector->kind = SP_SELECT_INDEX;
    selector->has_start = take_integer(in, &selector->start);
    if (!take_spaced(in, ":"))
        return selector->has_start ||
               fail(in, "expected a quoted name, an index, a slice, * or a filter");
    selector->kind = SP_SELECT_SLICE;
    selector->has_end = take_integer(in, &selector->end);
    if (!take_spaced(in, ":") || !take_integer(in, &selector->step))
        selector->step = 1;
    return true;
}

static bool read_selector(reader *in, sp_jsonpath_selector *selector)
{
    if (*in->at == '"' || *in->at == '\'') {
        selector->name = sp_json_string(sp_literal_read(in->arena, &in->at));
        return selector->name || fail(in, "this string is not closed, or has a bad escape");
    }
    if (sp_take(&in->at, "*")) {
        selector->kind = SP_SELECT_ALL;
        return true;
    }
    if (!take_spaced(in, "?"))
        return read_index_or_slice(in, selector);
    selector->kind = SP_SELECT_FILTER;
    return (selector->filter = read_nested(in));
}

static bool read_bracketed(reader *in, sp_segment *segment)
{
    sp_jsonpath_selector **last = &segment->selectors;
    sp_skip_blanks(&in->at);
    do {
        if (!(*last = sp_arena_alloc(in->arena, 1, sizeof **last)) || !read_selector(in, *last))
            return false;
        last = &(*last)->next;
    } while (take_spaced(in, ","));
    sp_skip_blanks(&in->at);
    return sp_take(&in->at, "]") || fail(in, "expected a comma or ]");
}

static bool read_segment(reader *in, sp_segment *segment)
{
    segment->descends = sp_take(&in->at, "..");
    if (sp_take(&in->at, "["))
        return read_bracketed(in, segment);
    in->at += !segment->descends;
    sp_text name = {in->at, name_length(in->at)};
    sp_jsonpath_selector *selector = segment->selectors =
        sp_arena_alloc(in->arena, 1, sizeof *selector);
    if (!selector)
        return false;
    selector->kind = name.length ? SP_SELECT_NAME : SP_SELECT_ALL;
    selector->name = sp_arena_text(in->arena, name).data;
    in->at += name.length;
    return name.length || sp_take(&in->at, "*") ||
           fail(in, "expected a name or *; write other names as ['name']");
}

static bool selects_one(const sp_segment *segment)
{
    const sp_jsonpath_selector *only = segment->selectors;
    return !segment->descends && !only->next &&
           (only->kind == SP_SELECT_NAME || only->kind == SP_SELECT_INDEX);
}

static sp_jsonpath *read_query(reader *in)
{
    sp_jsonpath *query = sp_arena_alloc(in->arena, 1, sizeof *query);
    if (!query)
        return NULL;
    *query = (sp_jsonpath){.is_relative = *in->at++ == '@', .is_singular = true};
    for (sp_segment **last = &query->segments;; last = &(*last)->next) {
        const char *next = in->at;
        sp_skip_blanks(&next);
        if (*next != '.' && *next != '[')
            return query;
        in->at = next;
        if (!(*last = sp_arena_alloc(in->arena, 1, sizeof **last)) || !read_segment(in, *last))
            return NULL;
        query->is_singular &= selects_one(*last);
    }
}

sp_error *sp_jsonpath_compile(sp_arena *arena, const char *text, const sp_jsonpath **path)
{
    reader in = {arena, text};
    *path = *text == '$' ? read_query(&in) : fail(&in, "it must start with $, as in $.data.id");
    if (*path && *in.at)
        *path = fail(&in, "expected . or [; write a name with other signs as ['name']");
    if (arena->failed || *path)
        return sp_error_if_failed(arena->failed);
    return sp_error_new(SEEPIENT_INVALID_OPTION, "invalid JSONPath after \"%.*s\": %s.",
                        (int)(in.at - text), text, in.problem);
}

bool sp_jsonpath_is_singular(const sp_jsonpath *path)
{
    return path->is_singular;
}
