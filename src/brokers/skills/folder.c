#include "brokers/skills/folder.h"

#include "base/path.h"
#include "brokers/files/errand.h"

sp_workspace sp_skill_folder(sp_arena *arena, const sp_workspace *workspace, const sp_skill *skill)
{
    const char *state_dir = workspace->state_dir;
    bool is_kept_there =
        state_dir &&
        sp_path_is_within(
            skill->folder,
            sp_path_normalise(arena, sp_path_follow(arena, state_dir, true), "skills"));
    return (sp_workspace){.root = skill->folder, .state_dir = is_kept_there ? NULL : state_dir};
}

/* The draft has one file, and its `detail` is the skill. */
static sp_error *resolve_step(sp_errand *errand, sp_tree *workspace)
{
    (void)workspace;
    sp_job *job = errand->job;
    sp_workspace *folder = sp_arena_alloc(job->arena, 1, sizeof *folder);
    if (folder)
        *folder = sp_skill_folder(job->arena, job->workspace, job->draft->detail);
    if (!folder || job->arena->failed)
        return sp_error_no_memory();
    job->workspace = folder;

    sp_tree tree;
    sp_error *error = sp_tree_open(&tree, folder, NULL);
    if (!error)
        error = sp_tree_resolve(&tree, job->arena, job->draft->files);
    sp_tree_close(&tree);
    return error;
}

static void resolve(sp_job *job)
{
    sp_errand_start(job, resolve_step);
}

static void perform(sp_job *job)
{
    sp_read_broker.perform(job);
}

const sp_broker sp_skill_broker = {resolve, perform, sp_errand_cancel};
