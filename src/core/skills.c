#include "agent/skills.h"

#include "brokers/skills/discovery.h"
#include "core/left_out.h"

sp_error *sp_skill_options_check(const sp_json *wanted, sp_items sources)
{
    seepient_type type = sp_json_type(wanted);
    bool wants_none = !wanted || (type == SEEPIENT_TYPE_BOOL && !sp_json_bool(wanted)) ||
                      (type == SEEPIENT_TYPE_ARRAY && !sp_json_first(wanted));
    return wants_none && !sources.count ? NULL : sp_left_out("skills");
}

/* For an agent that has a tool of the host's own by the name of use_skill. */
void sp_run_find_skills(sp_run *run)
{
    run->agent->seeks_skills = false;
    sp_run_ask_model(run);
}
