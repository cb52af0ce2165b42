/* What the parts of the schema compiler share. */
#ifndef SP_TOOLS_SCHEMA_COMPILER_H
#define SP_TOOLS_SCHEMA_COMPILER_H

#include "tools/schema/format.h"
#include "tools/schema/node.h"

/* A value in the schema's document. References lead to these, and errors name them. */
typedef struct sp_spot {
    const sp_json *json;
    struct sp_spot *parent;
    struct sp_spot *children; /* once opened; an object's are sorted by key */
    size_t count;
    const char *uri;      /* if it has an $id */
    struct sp_spot *next; /* among those that are compiled, in order */
    struct sp_compiled *node;
} sp_spot;

/* A schema with what only the compiler needs to know of it. */
typedef struct sp_compiled {
    sp_schema schema;
    sp_spot *spot;
    enum { SP_UNSEEN, SP_ENTERED, SP_LEFT } mark; /* in the search for cycles */
    int height; /* the longest chain of schemas that it applies to the same value */
} sp_compiled;

typedef struct {
    sp_arena *arena;
    sp_spot *last;
    sp_buf names; /* an array of the URIs that $id and $anchor define */
    const sp_pattern *formats[SP_FORMAT_COUNT];
} sp_compiler;

/* Compiles the spot unless that is done. Its $ref is left for sp_link_references(). */
sp_error *sp_compile_spot(sp_compiler *compiler, sp_spot *spot, sp_schema **schema);

/* Reads one keyword of a schema. */
sp_error *sp_compile_keyword(sp_compiler *compiler, sp_spot *keyword, sp_schema *schema);

/* Records the URIs by which an opened schema can be referred to. */
sp_error *sp_link_names(sp_compiler *compiler, sp_spot *spot);

/* Follows every $ref, and refuses those that go round without getting deeper into the value. */
sp_error *sp_link_references(sp_compiler *compiler, sp_spot *root);

/* Makes the children. False if memory runs out. */
bool sp_spot_open(sp_arena *arena, sp_spot *spot);

/* A member of an opened object, or NULL. */
sp_spot *sp_spot_member(const sp_spot *spot, const char *key);

/* "<the spot's JSON Pointer> <problem>". */
sp_error *sp_spot_fault(const sp_spot *spot, const char *format, ...) SP_PRINTF(2, 3) SP_NEVER_NULL;

#endif
