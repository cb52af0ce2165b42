#include "agent/skills.h"

#include "brokers/skills/discovery.h"

typedef struct {
    sp_work work;
    sp_run *run;
    sp_discovery discovery;
    const char *catalogue;
} skill_search;

static const char *write_catalogue(sp_arena *arena, sp_skills skills)
{
    sp_buf text = {0};
    sp_buf_add(&text, "Skills are instructions for particular tasks. When one of these fits the "
                      "task, load it with use_skill before you start.\n");
    for (size_t i = 0; i < skills.count; i++)
        sp_buf_format(&text, "\n- %s: %s", skills.items[i].name, skills.items[i].description);
    return sp_arena_adopt(arena, &text).data;
}

static sp_error *discover(sp_work *work)
{
    skill_search *search = SP_OWNER(work, skill_search, work);
    sp_discovery *discovery = &search->discovery;
    sp_error *error = sp_discover_skills(discovery);
    if (!error && discovery->skills.count)
        search->catalogue = write_catalogue(discovery->arena, discovery->skills);
    return error ? error : sp_error_if_failed(discovery->arena->failed);
}

/* With no skills, use_skill lacks its set-up, and stays only if the host named it. */
static sp_error *equip(sp_agent *agent, const skill_search *search)
{
    const sp_tool *tool = sp_registry_get(&agent->registry, "use_skill");
    agent->skills = search->discovery.skills;
    agent->catalogue = search->catalogue;
    sp_error *error = agent->skills.count || tool->is_named
                          ? NULL
                          : sp_registry_remove(&agent->skill_arena, &agent->registry, tool);
    return error ? error : sp_agent_use_model(agent, agent->model_config);
}

static void on_discovered(sp_work *work, sp_error *error)
{
    skill_search *search = SP_OWNER(work, skill_search, work);
    sp_run *run = search->run;
    sp_agent *agent = run->agent;
    sp_registry former = agent->registry;
    if (error && error->status == SEEPIENT_ABORTED) {
        sp_error_free(error);
        error = sp_error_aborted();
    }
    if (!error) {
        const sp_skill_warning *warnings = search->discovery.warnings.items;
        for (size_t i = 0; i < search->discovery.warnings.count; i++)
            sp_run_warn(run, "skill", warnings[i].subject, "%s", warnings[i].message);
        error = equip(agent, search);
    }
    free(search);
    agent->seeks_skills = error;
    if (!error) {
        sp_run_ask_model(run);
        return;
    }
    agent->skills = (sp_skills){0};
    agent->catalogue = NULL;
    agent->registry = former;
    sp_arena_free(&agent->skill_arena);
    sp_run_finish(run, error);
}

void sp_run_find_skills(sp_run *run)
{
    sp_agent *agent = run->agent;
    const sp_config *config = agent->config;
    skill_search *search = malloc(sizeof *search);
    if (!search) {
        sp_run_finish(run, sp_error_no_memory());
        return;
    }
    *search = (skill_search){{discover, on_discovered},
                             run,
                             {&config->workspace, config->settings.skills, config->settings.sources,
                              run->channel, &agent->skill_arena}};
    sp_workers_submit(agent->runtime->io.disk, &search->work);
}
