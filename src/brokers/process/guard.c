/* Turns what a survey found into mounts. */
#include "base/path.h"
#include "base/sensitive.h"
#include "brokers/process/launch.h"
#include "brokers/process/site.h"

#include <limits.h>

typedef struct {
    sp_sandbox *sandbox;
    sp_arena *arena;
    sp_buf exposed;
} guard;

/* Keeps the directory above a path from being renamed. On an overlay, none can be. */
static sp_error *pin_parent(sp_sandbox *sandbox, const char *path)
{
    sp_text parent = {path, (size_t)(sp_path_name(path) - path) - 1};
    if (sandbox->level != SP_LEVEL_DIRECT || parent.length <= strlen(sandbox->root))
        return NULL;
    return sp_sandbox_mount(sandbox, SP_MOUNT_WRITABLE,
                            sp_arena_text(&sandbox->arena, parent).data);
}

static sp_error *hide(const guard *self, const char *path, bool is_directory)
{
    if (self->sandbox->level == SP_LEVEL_LANDLOCK)
        return NULL;
    return sp_sandbox_mount(
        self->sandbox, is_directory ? SP_MOUNT_EMPTY_DIRECTORY : SP_MOUNT_UNREADABLE_FILE, path);
}

static sp_error *hide_secret(guard *self, const char *path, bool is_directory)
{
    if (self->sandbox->level == SP_LEVEL_LANDLOCK)
        SP_ADD_WORDS(&self->exposed, sp_arena_string(self->arena, path));
    return hide(self, path, is_directory);
}

/* Nothing can be mounted on a link, so its name is held against what it leads to. */
static sp_error *guard_link(guard *self, const char *path)
{
    sp_sandbox *sandbox = self->sandbox;
    const char *name = sp_path_relative(path, sandbox->root);
    char target[PATH_MAX];
    struct stat status;
    if (!realpath(path, target) || stat(target, &status) ||
        !sp_path_is_within(target, sandbox->root))
        return NULL;
    if (sp_survey_is_secret(name, S_ISDIR(status.st_mode)))
        return hide_secret(self, target, S_ISDIR(status.st_mode));
    /* Staged too, since the gate would judge a change there by its harmless name. */
    if (sandbox->level == SP_LEVEL_LANDLOCK || !sp_path_is_protected(name))
        return NULL;
    return sp_sandbox_mount(sandbox, SP_MOUNT_READ_ONLY, target);
}

static sp_error *guard_finding(guard *self, const sp_finding *found)
{
    sp_sandbox *sandbox = self->sandbox;
    switch (found->kind) {
    case SP_FOUND_LINK:
        return guard_link(self, found->path);
    case SP_FOUND_PROTECTED:
        return sandbox->level == SP_LEVEL_DIRECT
                   ? sp_sandbox_mount(sandbox, SP_MOUNT_READ_ONLY, found->path)
                   : NULL;
    case SP_FOUND_SPECIAL_FILE:
    case SP_FOUND_SHUT_DIRECTORY:
        return hide(self, found->path, found->kind == SP_FOUND_SHUT_DIRECTORY);
    default:
        break;
    }
    /* If its directory's name is what makes it secret, a new name would unmask it. */
    sp_error *error =
        sp_path_is_secret(sp_path_name(found->path)) ? NULL : pin_parent(sandbox, found->path);
    return error ? error : hide_secret(self, found->path, found->kind == SP_FOUND_SECRET_DIRECTORY);
}

/* From the top down, since a mount covers those beneath it. */
static sp_error *pin_way_to_state(sp_sandbox *sandbox)
{
    const char *state_dir = sandbox->state_dir;
    if (!state_dir || !sp_path_is_within(state_dir, sandbox->root))
        return NULL;
    sp_error *error = NULL;
    for (const char *slash = state_dir; !error && (slash = strchr(slash + 1, '/'));)
        error = pin_parent(sandbox, sp_arena_format(&sandbox->arena, "%.*s/-",
                                                    (int)(slash - state_dir), state_dir));
    return error;
}

static int compare_findings(const void *a, const void *b)
{
    return sp_path_compare(((const sp_finding *)a)->path, ((const sp_finding *)b)->path);
}

sp_error *sp_site_guard(sp_site *site, sp_sandbox *sandbox, sp_arena *arena, sp_strings *exposed)
{
    guard self = {sandbox, arena};
    sp_survey *survey = &site->survey;
    pthread_mutex_lock(&site->lock);
    sp_error *error = sp_survey_refresh(survey, sandbox);
    if (!error)
        error = pin_way_to_state(sandbox);
    if (survey->count)
        qsort(survey->findings, survey->count, sizeof(sp_finding), compare_findings);
    for (size_t i = 0; i < survey->count && !error; i++)
        error = guard_finding(&self, &survey->findings[i]);
    pthread_mutex_unlock(&site->lock);
    *exposed = sp_take_words(arena, &self.exposed);
    return error ? error : sp_error_if_failed(arena->failed || sandbox->arena.failed);
}
