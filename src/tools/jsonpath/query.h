/* A compiled query. */
#ifndef SP_TOOLS_JSONPATH_QUERY_H
#define SP_TOOLS_JSONPATH_QUERY_H

#include "tools/jsonpath.h"

/* One side of a comparison: either member. */
typedef struct {
    const sp_json *literal;
    const sp_jsonpath *query;
} sp_operand;

/* A comparison passes for some of the ways that two values can stand to each other. */
enum { SP_LESS = 1, SP_SAME = 2, SP_GREATER = 4, SP_UNORDERED = 8 };

typedef struct sp_condition {
    enum { SP_CONDITION_ANY, SP_CONDITION_ALL, SP_CONDITION_EXISTS, SP_CONDITION_COMPARE } kind;
    bool negated;
    struct sp_condition *first, *next; /* the terms of ANY and ALL */
    sp_operand left, right;
    unsigned passes;
} sp_condition;

typedef struct sp_jsonpath_selector {
    enum { SP_SELECT_NAME, SP_SELECT_ALL, SP_SELECT_INDEX, SP_SELECT_SLICE, SP_SELECT_FILTER } kind;
    const char *name;
    int64_t start, end, step; /* an index is its `start` */
    bool has_start, has_end;
    const sp_condition *filter;
    struct sp_jsonpath_selector *next;
} sp_jsonpath_selector;

typedef struct sp_segment {
    bool descends;
    sp_jsonpath_selector *selectors;
    struct sp_segment *next;
} sp_segment;

struct sp_jsonpath {
    bool is_relative, is_singular;
    sp_segment *segments;
};

#endif
