#include "brokers/skills/discovery.h"

#include "base/path.h"
#include "brokers/files/descriptor.h"
#include "brokers/skills/folder.h"

#include <fcntl.h>
#include <unistd.h>

/* Past the first, a directory is plainly not one of skills; past the second, the prompt is dear. */
enum { MOST_ENTRIES = 10000, LARGE_CATALOGUE = 128 * 1024 };

static bool has_only_strings(const sp_json *container)
{
    SP_JSON_EACH (item, container)
        if (!sp_json_string(item))
            return false;
    return true;
}

sp_error *sp_skill_options_check(const sp_json *wanted, sp_items sources)
{
    if (wanted && sp_json_type(wanted) != SEEPIENT_TYPE_BOOL &&
        (sp_json_type(wanted) != SEEPIENT_TYPE_ARRAY || !has_only_strings(wanted)))
        return sp_error_new(SEEPIENT_INVALID_OPTION,
                            "skills must be true, false or a list of names.");
    for (size_t i = 0; i < sources.count; i++) {
        const sp_skill_source *source = (const sp_skill_source *)sources.items + i;
        if (source->directory ? !*source->directory || source->content || source->files
                              : !source->content || !has_only_strings(source->files))
            return sp_error_new(SEEPIENT_INVALID_OPTION,
                                "sources[%zu] must be {\"directory\": PATH}, or {\"content\": "
                                "TEXT, \"files\": {PATH: TEXT}} with the text of a SKILL.md.",
                                i);
    }
    return NULL;
}

typedef struct {
    sp_skill skill;
    const char *subject;
    size_t source, order; /* lower is nearer */
} candidate;

typedef struct {
    sp_discovery *discovery;
    sp_arena *arena;
    sp_buf candidates, warnings;
    size_t source;
} search;

/* Takes the error, if there is one. */
static void warn(search *s, const char *subject, sp_error *error)
{
    if (!error)
        return;
    sp_skill_warning warning = {sp_arena_string(s->arena, subject),
                                sp_arena_string(s->arena, error->message)};
    sp_buf_append(&s->warnings, &warning, sizeof warning);
    s->arena->failed |= error->status == SEEPIENT_NO_MEMORY;
    sp_error_free(error);
}

static bool is_listed(const search *s, const char *name)
{
    SP_JSON_EACH (item, s->discovery->wanted)
        if (sp_equal(sp_json_string(item), name))
            return true;
    return false;
}

/* Takes the error. With a list of names, other skills are of no concern, even broken ones. */
static void consider(search *s, const sp_skill *skill, const char *subject, sp_error *error)
{
    bool has_list = sp_json_type(s->discovery->wanted) == SEEPIENT_TYPE_ARRAY;
    if (has_list ? skill->name && !is_listed(s, skill->name) : skill->is_manual) {
        s->arena->failed |= error && error->status == SEEPIENT_NO_MEMORY;
        sp_error_free(error);
    } else if (error) {
        warn(s, subject, sp_error_wrap(error, error->status, "The skill %s is left out", subject));
    } else {
        candidate found = {*skill, sp_arena_string(s->arena, subject), s->source,
                           s->candidates.length};
        sp_buf_append(&s->candidates, &found, sizeof found);
    }
}

static bool take_start(void *context, sp_text bytes)
{
    sp_buf *start = context;
    sp_buf_add_text(start, bytes);
    return start->length < SP_SKILL_HEAD_LIMIT && !start->failed;
}

/* Opens the file as a tool's read would, so that it is no FIFO and no part of the state. */
static sp_error *read_start(const sp_workspace *folder, const char *file, sp_buf *start)
{
    sp_tree tree;
    sp_pinned pinned = {.handle = -1};
    sp_error *error = sp_tree_open(&tree, folder, NULL);
    if (!error)
        error = sp_tree_pin(&tree, -1, file, &pinned);
    if (!error && (pinned.missing || !S_ISREG(pinned.status.st_mode)))
        error = sp_error_new(SEEPIENT_INVALID_ARGUMENT, "it is not a regular file. Make it one.");
    if (!error)
        error = sp_tree_read(&tree, file, &pinned, take_start, start);
    sp_fd_close(pinned.handle);
    sp_tree_close(&tree);
    return error ? error : sp_error_if_failed(start->failed);
}

static sp_error *read_skill(search *s, sp_arena *scratch, const char *within, sp_skill *skill)
{
    if (!sp_path_is_within(skill->folder, within))
        return sp_error_new(SEEPIENT_DENIED, "a link leads out of the workspace. Copy the skill "
                                             "in, or put the link in ~/.agents/skills.");
    if (!sp_path_is_within(skill->file, skill->folder))
        return sp_error_new(SEEPIENT_DENIED, "it is a link that leads out of its folder. Link the "
                                             "whole folder instead.");
    sp_workspace folder = sp_skill_folder(scratch, s->discovery->workspace, skill);
    sp_buf start = {0};
    sp_error *error =
        scratch->failed ? sp_error_no_memory() : read_start(&folder, skill->file, &start);
    if (!error)
        error = sp_skill_read(s->arena, sp_buf_text(&start), skill);
    sp_buf_free(&start);
    return error;
}

/* What has no SKILL.md is not meant as a skill. The format's own tools take skill.md too. */
static void look_in_folder(search *s, const char *directory, const char *followed, const char *name,
                           const char *within)
{
    static const char *const spellings[] = {"SKILL.md", "skill.md"};
    sp_arena scratch = {0};
    struct stat status;
    for (size_t i = 0; i < SP_COUNT(spellings); i++) {
        const char *path = sp_arena_format(&scratch, "%s/%s/%s", directory, name, spellings[i]);
        if (lstat(path, &status) && (errno == ENOENT || errno == ENOTDIR))
            continue;
        const char *folder = sp_path_follow_from(&scratch, followed, name);
        const char *file = sp_path_follow_from(&scratch, folder, spellings[i]);
        sp_skill skill = {.name = name,
                          .folder = sp_arena_string(s->arena, folder),
                          .file = sp_arena_string(s->arena, file)};
        if (!scratch.failed && !s->arena->failed)
            consider(s, &skill, path, read_skill(s, &scratch, within, &skill));
        break;
    }
    s->arena->failed |= scratch.failed;
    sp_arena_free(&scratch);
}

/* Its skills must lie `within` a directory: a workspace may be a stranger's, and its links must not
 * make other folders readable. Only a directory that the host named has to exist. */
static void look_in_directory(search *s, const char *directory, const char *within, bool is_named)
{
    sp_arena scratch = {0};
    sp_listing listing;
    s->source++;
    int failure =
        sp_fd_list(AT_FDCWD, sp_arena_format(&scratch, "%s/.", directory), &scratch, &listing);
    if (failure == E2BIG || listing.count > MOST_ENTRIES) {
        warn(s, directory,
             sp_error_new(SEEPIENT_LIMIT_EXCEEDED,
                          "No skill in %s is loaded, since it has over %d entries. Move some out.",
                          directory, MOST_ENTRIES));
        listing.count = 0;
    } else if (failure && (is_named || (failure != ENOENT && failure != ENOTDIR))) {
        warn(s, directory, sp_error_from_errno(failure, "Cannot list the skills in %s", directory));
    }
    const char *followed = listing.count ? sp_path_follow(&scratch, directory, true) : NULL;
    for (size_t i = 0; i < listing.count && !sp_channel_is_aborted(s->discovery->channel); i++)
        if (listing.items[i].name[0] != '.')
            look_in_folder(s, directory, followed, listing.items[i].name, within);
    s->arena->failed |= scratch.failed;
    sp_arena_free(&scratch);
}

static void look_in_sources(search *s)
{
    const sp_skill_source *sources = s->discovery->sources.items;
    for (size_t i = 0; i < s->discovery->sources.count; i++) {
        if (sources[i].directory) {
            const char *root = s->discovery->workspace->root;
            const char *directory = sp_path_normalise(s->arena, root, sources[i].directory);
            look_in_directory(s, directory, sp_path_is_within(directory, root) ? root : "/", true);
            continue;
        }
        sp_skill skill = {.content = sources[i].content, .files = sources[i].files};
        s->source++;
        consider(s, &skill, sp_arena_format(s->arena, "sources[%zu]", i),
                 sp_skill_read(s->arena, sp_text_of(skill.content), &skill));
    }
}

static void look_around(search *s)
{
    const sp_workspace *workspace = s->discovery->workspace;
    const char *own = sp_path_normalise(s->arena, workspace->root, ".seepient/skills");
    const char *users =
        workspace->state_dir ? sp_path_normalise(s->arena, workspace->state_dir, "skills") : NULL;
    if (!workspace->grants_nothing && !sp_equal(own, users))
        look_in_directory(s, own, workspace->root, false);
    if (users)
        look_in_directory(s, users, "/", false);
    if (users && workspace->home)
        look_in_directory(s, sp_path_normalise(s->arena, workspace->home, ".agents/skills"), "/",
                          false);
}

static int compare_candidates(const void *a, const void *b)
{
    const candidate *left = a;
    const candidate *right = b;
    int order = strcmp(left->skill.name, right->skill.name);
    return order ? order : (left->order > right->order) - (left->order < right->order);
}

/* The nearest of each name wins. Within one directory that is chance, and worth a warning. */
static sp_skills choose(search *s)
{
    candidate *all = (void *)s->candidates.data;
    size_t total = s->candidates.length / sizeof *all;
    sp_skill *chosen = total ? sp_arena_alloc(s->arena, total, sizeof *chosen) : NULL;
    size_t count = 0;
    if (!chosen)
        return (sp_skills){0};
    qsort(all, total, sizeof *all, compare_candidates);
    for (size_t i = 0; i < total; i++) {
        if (!i || !sp_equal(all[i].skill.name, all[i - 1].skill.name))
            chosen[count++] = all[i].skill;
        else if (all[i].source == all[i - 1].source)
            warn(s, all[i].subject,
                 sp_error_new(SEEPIENT_CONFLICT,
                              "The skill %s is left out: %s has the name \"%s\" too. Rename one.",
                              all[i].subject, all[i - 1].subject, all[i].skill.name));
    }
    return (sp_skills){chosen, count};
}

static void review(search *s, sp_skills skills)
{
    SP_JSON_EACH (item, s->discovery->wanted) {
        const char *name = sp_json_string(item);
        if (!sp_skills_find(skills, name))
            warn(s, name,
                 sp_error_new(SEEPIENT_NOT_FOUND,
                              "skills lists \"%.100s\", but no skill of that name was loaded. "
                              "Check its spelling and its folder.",
                              name));
    }
    size_t size = 0;
    for (size_t i = 0; i < skills.count; i++)
        size += strlen(skills.items[i].name) + strlen(skills.items[i].description);
    if (size > LARGE_CATALOGUE)
        warn(s, "skills",
             sp_error_new(SEEPIENT_LIMIT_EXCEEDED,
                          "%zu skills add %zu KiB to every request. To load fewer, list their "
                          "names in skills.",
                          skills.count, size / SP_KIB));
}

sp_error *sp_discover_skills(sp_discovery *discovery)
{
    search s = {discovery, discovery->arena};
    look_in_sources(&s);
    if (!discovery->workspace->is_tenant)
        look_around(&s);
    discovery->skills = choose(&s);
    review(&s, discovery->skills);
    sp_text warnings = sp_arena_adopt(s.arena, &s.warnings);
    discovery->warnings =
        (sp_items){(void *)warnings.data, warnings.length / sizeof(sp_skill_warning)};
    bool failed = s.candidates.failed || s.arena->failed;
    sp_buf_free(&s.candidates);
    return sp_channel_is_aborted(discovery->channel) ? sp_tree_aborted()
                                                     : sp_error_if_failed(failed);
}
