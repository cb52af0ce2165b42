/* Making a tool from an entry of `tools`. `path` is where the entry stands, such as "tools[2]". */
#ifndef SP_TOOLS_ENTRY_H
#define SP_TOOLS_ENTRY_H

#include "base/shape.h"
#include "tools/builtins/builtins.h"

sp_error *sp_tool_from_builtin(sp_arena *arena, const sp_builtin_row *row, sp_tool *tool);
sp_error *sp_tool_from_entry(sp_arena *arena, const sp_json *entry, const char *path,
                             sp_tool *tool);

/* The last step of that, which binds grants to this definition. */
sp_error *sp_tool_hash_entry(const sp_json *entry, sp_tool *tool);

/* The keys that the entries of all rungs have. */
typedef struct {
    const sp_json *definition;
    bool require_approval;
} sp_entry;

extern const sp_shape sp_entry_shape;

/* Reads the definition, and sets the tool's spec, schema and name. */
sp_error *sp_tool_define(sp_arena *arena, const sp_entry *entry, const char *path, sp_tool *tool);

/* The two halves of that, for a definition of another form. `path` is that of the name. */
sp_error *sp_tool_check_name(const char *name, const char *path);
sp_error *sp_tool_compile_parameters(sp_arena *arena, sp_tool *tool);

/* Sets and compiles parameters that the library has as JSON text. */
sp_error *sp_tool_set_parameters(sp_arena *arena, sp_tool *tool, const char *schema);

/* Rewrites each as sp_url_settle_origin() does. `path` is where the list stands. */
sp_error *sp_origins_settle(sp_arena *arena, const char *path, sp_strings origins);

/* One for each rung. */
sp_error *sp_host_tool_read(sp_arena *arena, const sp_json *entry, const char *path, sp_tool *tool);
sp_error *sp_prepared_tool_read(sp_arena *arena, const sp_json *entry, const char *path,
                                sp_tool *tool);
sp_error *sp_connector_tool_read(sp_arena *arena, const sp_json *entry, const char *path,
                                 sp_tool *tool);

#endif
