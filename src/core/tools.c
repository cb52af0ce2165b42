/* Built-in tools, script and database tools, and importing OpenAPI. */
#include "api/scripts.h"
#include "api/status.h"
#include "core/left_out.h"
#include "tools/builtins/builtins.h"
#include "tools/declared/declared.h"

#include <seepient/seepient.h>

static sp_error *refuse_builtin(sp_arena *arena, const sp_json *settings,
                                const sp_surroundings *around, sp_tool *tool)
{
    (void)settings, (void)around;
    return sp_left_out(sp_arena_format(arena, "%s or other built-in tool", tool->spec.name));
}

#define BUILTIN(name) const sp_builtin sp_##name = {"", "{}", .set_up = refuse_builtin}
BUILTIN(read_file);
BUILTIN(write_file);
BUILTIN(edit_file);
BUILTIN(get_current_datetime);
BUILTIN(execute_shell_command);
BUILTIN(manage_todos);
BUILTIN(render_widget);
BUILTIN(web_search);
BUILTIN(send_email);
BUILTIN(send_notification);
BUILTIN(read_website);
BUILTIN(take_screenshot);
BUILTIN(generate_image);
BUILTIN(optimize_prompt);
BUILTIN(use_skill);

static sp_error *refuse_execution(sp_arena *arena, sp_declared *self, sp_tool *tool)
{
    (void)tool;
    return sp_left_out(sp_arena_format(arena, "tools of type %s", self->execution->name));
}

const sp_execution sp_script_execution = {"javascript", refuse_execution};
const sp_execution sp_database_execution = {"database", refuse_execution};

/* None of them is a script, since its definition would have been refused. */
sp_error *sp_check_scripts(const sp_tool *tools, size_t count)
{
    (void)tools, (void)count;
    return NULL;
}

seepient_status seepient_tool_import(const seepient_options *options, const char *document,
                                     const char *settings, seepient_value **report,
                                     seepient_error **error)
{
    (void)options, (void)document, (void)settings;
    SP_CLEAR(report);
    return sp_report(sp_left_out("OpenAPI import"), error);
}
