#include "gate/kinds/changes.h"

#include "base/diff.h"
#include "base/path.h"
#include "base/sensitive.h"
#include "base/utf8.h"
#include "brokers/files/staged.h"

/* The most lines for one verb in one row of the consent table, and the most diffs of a command. */
enum { MAX_LINES = 40, MAX_ROUTINE_LINES = 10, MAX_DIFFS = 20 };

static const char *const verbs[] = {"delete", "empty", "replace", "change",
                                    "create", "chmod", "touch"};

static bool is_blank(sp_text text)
{
    for (size_t i = 0; i < text.length; i++)
        if ((uint8_t)text.data[i] > ' ')
            return false;
    return true;
}

static sp_verb verb_of(const sp_file *file)
{
    if (file->staged)
        return file->staged->verb;
    if (file->remove || !file->exists)
        return file->remove ? SP_VERB_DELETE : SP_VERB_CREATE;
    return is_blank(file->content) && !is_blank(file->before) ? SP_VERB_EMPTY : SP_VERB_CHANGE;
}

static bool is_directory(const sp_file *file)
{
    return file->staged && file->staged->is_directory;
}

bool sp_change_loses(const sp_file *file)
{
    return file->exists && verb_of(file) <= SP_VERB_REPLACE && !is_directory(file);
}

static void show_file(sp_buf *out, const sp_description *description, const sp_file *file)
{
    const sp_staged *staged = file->staged;
    sp_buf line = {0};
    sp_buf_format(&line, "%s%s", file->canonical, is_directory(file) ? "/" : "");
    if (staged && staged->link)
        sp_buf_format(&line, " -> %s", staged->link);
    else if (staged && staged->mode_changes)
        sp_buf_format(&line, " (mode %03o)", (unsigned)staged->mode);
    sp_describe_made_line(out, description, verbs[verb_of(file)], &line);
}

/* The changes that have one verb and one row, in the draft's order. */
typedef struct {
    const sp_file **files;
    size_t count;
} section;

/* How much of a path its first `depth` names take. */
static size_t prefix_length(const char *path, size_t depth)
{
    size_t length = 0;
    for (; depth && path[length]; depth--)
        length += 1 + strcspn(path + length + 1, "/");
    return length;
}

/* How many files from this one on share their first `depth` names. */
static size_t group_size(section all, size_t first, size_t depth)
{
    const char *path = all.files[first]->canonical;
    size_t length = prefix_length(path, depth), end = first + 1;
    while (end < all.count && !strncmp(all.files[end]->canonical, path, length) &&
           prefix_length(all.files[end]->canonical, depth) == length)
        end++;
    return end - first;
}

/* The most names that still give few enough groups. */
static size_t choose_depth(section all, size_t most_lines)
{
    for (size_t depth = 1;; depth++) {
        size_t groups = 0;
        bool is_whole = true;
        for (size_t i = 0; i < all.count; i += group_size(all, i, depth)) {
            const char *path = all.files[i]->canonical;
            is_whole &= !path[prefix_length(path, depth)];
            groups++;
        }
        if (groups > most_lines)
            return depth - 1;
        if (is_whole)
            return depth;
    }
}

/* A group is its directory and a count, with its first few names. */
static void show_group(sp_buf *out, const sp_description *description, section group, size_t depth)
{
    const char *path = group.files[0]->canonical;
    size_t length = prefix_length(path, depth);
    sp_buf line = {0};
    sp_buf_format(&line, "%zu in %.*s/:", group.count, (int)length, path);
    for (size_t i = 0; i < SP_MIN(group.count, 3); i++) {
        const char *rest = group.files[i]->canonical + length;
        sp_buf_format(&line, " %s,", *rest ? rest + 1 : ".");
    }
    if (group.count > 3)
        sp_buf_add(&line, " ...");
    else
        sp_buf_truncate(&line, line.length - !line.failed);
    sp_describe_made_line(out, description, verbs[verb_of(group.files[0])], &line);
}

static void show_section(sp_buf *out, const sp_description *description, section all,
                         size_t most_lines)
{
    size_t depth = all.count > most_lines ? choose_depth(all, most_lines) : SIZE_MAX;
    for (size_t i = 0, size; i < all.count; i += size) {
        size = group_size(all, i, depth);
        if (size == 1)
            show_file(out, description, all.files[i]);
        else
            show_group(out, description, (section){all.files + i, size}, depth);
    }
}

/* What is the reason for asking comes first, and gets the most room. Nothing is left uncounted. */
static void show_many(sp_buf *out, const sp_description *description)
{
    const sp_action *action = description->action;
    const sp_draft *draft = action->draft;
    section part = {calloc(draft->file_count, sizeof(sp_file *))};
    out->failed |= !part.files;
    for (int row = SP_ROW_FORBIDDEN; part.files && row >= SP_ROW_EDIT; row--) {
        for (sp_verb verb = 0; verb < SP_VERBS; verb++) {
            part.count = 0;
            for (size_t i = 0; i < draft->file_count; i++)
                if ((int)action->needs[i].row == row && verb_of(&draft->files[i]) == verb)
                    part.files[part.count++] = &draft->files[i];
            show_section(out, description, part, row > SP_ROW_EDIT ? MAX_LINES : MAX_ROUTINE_LINES);
        }
    }
    free(part.files);
}

void sp_changes_show(sp_buf *out, const sp_description *description)
{
    const sp_draft *draft = description->action->draft;
    if (draft->staging.directory)
        sp_describe_line(out, description, "after", sp_text_of(draft->summary));
    if (draft->file_count > MAX_LINES) {
        sp_buf_format(out, "  %zu changes:\n", draft->file_count);
        show_many(out, description);
        return;
    }
    for (size_t i = 0; i < draft->file_count; i++)
        show_file(out, description, &draft->files[i]);
}

/* NULL for a side on which the file is absent. */
static const char *diff_name(sp_buf *name, const char *side, const char *path, bool present)
{
    sp_buf_add(name, *path == '/' ? "" : side);
    sp_utf8_display(name, sp_text_of(path), false);
    return present ? sp_buf_string(name) : NULL;
}

static void diff_file(sp_buf *out, const sp_file *file, const char *path, sp_text before,
                      sp_text after)
{
    sp_buf old_name = {0};
    sp_buf new_name = {0};
    sp_diff(out, diff_name(&old_name, "a/", path, file->exists), before,
            diff_name(&new_name, "b/", path, !file->remove), after);
    out->failed |= old_name.failed || new_name.failed;
    sp_buf_free(&old_name);
    sp_buf_free(&new_name);
}

static bool diff_staged(sp_buf *out, const sp_file *file, const char *path)
{
    sp_buf before = {0};
    sp_buf after = {0};
    bool is_text = sp_staged_read(file, &before, &after);
    if (is_text)
        diff_file(out, file, path, sp_buf_text(&before), sp_buf_text(&after));
    out->failed |= before.failed || after.failed;
    sp_buf_free(&before);
    sp_buf_free(&after);
    return is_text;
}

/* The order in which a command's files get the few diffs that there are. */
enum { RANK_PROTECTED, RANK_CHANGED, RANK_CREATED, RANKS, RANK_NONE };

static int rank_of(const sp_file *file, const char *path)
{
    sp_verb verb = verb_of(file);
    if (is_directory(file) || file->staged->link || verb == SP_VERB_DELETE || verb > SP_VERB_CREATE)
        return RANK_NONE;
    if (sp_path_is_protected(path))
        return RANK_PROTECTED;
    if (sp_text_starts_with(sp_text_of(path), ".git/"))
        return RANKS;
    return file->exists ? RANK_CHANGED : RANK_CREATED;
}

static void diff_command(sp_buf *out, const sp_workspace *workspace, const sp_draft *draft)
{
    size_t shown = 0, written = 0;
    for (int rank = 0; rank <= RANKS; rank++) {
        for (size_t i = 0; i < draft->file_count; i++) {
            const sp_file *file = &draft->files[i];
            const char *path = sp_path_relative(file->canonical, workspace->root);
            if (rank_of(file, path) != rank)
                continue;
            written++;
            shown += rank < RANKS && shown < MAX_DIFFS && diff_staged(out, file, path);
        }
    }
    if (shown < written)
        sp_buf_format(out,
                      "[No diff for %zu more: binary, large, git's own, or past the first %d]\n",
                      written - shown, MAX_DIFFS);
}

void sp_changes_diff(sp_buf *out, const sp_workspace *workspace, const sp_draft *draft)
{
    if (draft->staging.directory) {
        diff_command(out, workspace, draft);
        return;
    }
    for (size_t i = 0; i < draft->file_count; i++) {
        const sp_file *file = &draft->files[i];
        diff_file(out, file, sp_path_relative(file->canonical, workspace->root), file->before,
                  file->content);
    }
}
