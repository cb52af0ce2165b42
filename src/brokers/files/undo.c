#include "brokers/files/undo.h"

#include "base/json_write.h"
#include "base/path.h"
#include "brokers/files/journal.h"
#include "brokers/files/record.h"
#include "brokers/files/shelf.h"

enum { MAX_NAMED = 20 };

/* One change that the run made. */
typedef struct {
    sp_change *change;
    const char *record;
} deed;

typedef struct {
    sp_tree tree;
    sp_journal journal;
    const char *run_id, *shelf;
    int records; /* the shelf, open */
    deed *deeds; /* by path, and then by age */
    size_t deed_count;
    sp_plan plan;
    sp_strings paths;
    sp_buf edited;
    size_t edited_count;
} undoing;

static sp_error *open_shelf(undoing *self, const char *principal, const char *run_id)
{
    sp_arena *arena = &self->tree.arena;
    const char *name = sp_shelf_name(arena, principal, run_id);
    int failure = sp_shelf_latest(self->journal.directory, name, arena, &self->shelf);
    if (!failure && !self->shelf)
        return sp_error_new(SEEPIENT_NOT_FOUND,
                            "There is nothing to undo%s%s in %s: no file was committed, or it was "
                            "undone already, or it is too old.",
                            run_id ? " for run " : "", run_id ? run_id : "",
                            self->tree.workspace->root);
    if (!failure)
        failure =
            sp_errno_of(self->records = sp_fd_open_directory(self->journal.directory, self->shelf));
    return sp_tree_fail(&self->tree, failure, "read the journal", self->journal.path);
}

static sp_error *blame_record(const undoing *self, sp_error *error, const char *record)
{
    return sp_error_wrap(error, error ? error->status : SEEPIENT_OK, "Cannot undo from %s/%s/%s",
                         self->journal.path, self->shelf, record);
}

static int compare_deeds(const void *a, const void *b)
{
    const deed *left = a, *right = b;
    int order = sp_path_compare(left->change->path, right->change->path);
    return order ? order : strcmp(left->record, right->record);
}

static sp_error *read_deeds(undoing *self)
{
    sp_arena *arena = &self->tree.arena;
    sp_listing records;
    sp_error *error = sp_tree_fail(&self->tree, sp_fd_list(self->records, ".", arena, &records),
                                   "read the journal", self->journal.path);
    sp_buf deeds = {0};
    bool is_whole = records.count > 0;
    for (size_t i = 0; i < records.count && !error; i++) {
        const char *name = records.items[i].name;
        sp_plan plan;
        error = blame_record(self, sp_record_read(self->records, name, arena, &plan), name);
        self->run_id = plan.run_id;
        is_whole &= i > 0 || !plan.is_tail;
        for (size_t j = 0; j < plan.count; j++)
            sp_buf_append(&deeds, &(deed){&plan.changes[j], name}, sizeof(deed));
    }
    sp_text all = sp_arena_adopt(arena, &deeds);
    if (error || arena->failed)
        return error ? error : sp_error_no_memory();
    self->deeds = (void *)all.data;
    self->deed_count = all.length / sizeof(deed);
    qsort(self->deeds, self->deed_count, sizeof(deed), compare_deeds);
    return is_whole ? NULL
                    : sp_error_new(SEEPIENT_NOT_FOUND,
                                   "The run cannot be undone as a whole, since its first commits "
                                   "may have been dropped from the journal to make room.");
}

static void note_edited(undoing *self, const char *path)
{
    if (self->edited_count++ < MAX_NAMED)
        sp_buf_format(&self->edited, "%s%s", self->edited.length ? ", " : "",
                      sp_tree_show(&self->tree, path));
}

/* An edit between two of the run's commits would be lost too, unless it was taken back. */
static bool was_edited_between(const deed *first, const deed *last)
{
    for (const deed *each = last; each > first; each--) {
        if (sp_node_equal(&each->change->from, &first->change->from))
            break;
        if (!sp_node_equal(&each->change->from, &each[-1].change->to))
            return true;
    }
    return false;
}

/* A chmod or chown of the file that the run `left` is the user's, and stays. */
static void keep_later_permissions(sp_change *change, const sp_node *left)
{
    const sp_node *now = &change->from;
    if (now->kind != change->to.kind || now->kind != left->kind || left->mode == SP_MODE_NEW)
        return;
    if (now->mode != left->mode)
        change->to.mode = now->mode;
    if (left->owner >= 0 && (now->owner != left->owner || now->group != left->group)) {
        change->to.mode &= ACCESSPERMS;
        change->to.owner = now->owner;
        change->to.group = now->group;
    }
}

static bool has_the_runs_mode(const sp_node *now, const sp_node *original, const sp_node *left)
{
    return now->kind == left->kind && left->mode != SP_MODE_NEW &&
           !((now->mode ^ left->mode) & ACCESSPERMS) && (now->mode ^ original->mode) & ACCESSPERMS;
}

/* Plans the way back from what is at a path now, to what was there before its `first` deed. */
static sp_error *plan_path(undoing *self, const deed *first, const deed *last)
{
    const char *path = first->change->path;
    const sp_node *original = &first->change->from, *left = &last->change->to;
    sp_node now;
    sp_arena *arena = &self->tree.arena;
    sp_error *error = sp_node_refer(&self->tree, path, arena, &now);
    bool is_back = sp_node_equal(&now, original);
    if (error || (is_back && !has_the_runs_mode(&now, original, left)))
        return error;

    if (!is_back && (!sp_node_equal(&now, left) || was_edited_between(first, last))) {
        note_edited(self, path);
        return NULL;
    }
    error = sp_record_load(
        sp_arena_format(arena, "%s/%s/%s", self->journal.path, self->shelf, first->record), arena,
        first->change);
    sp_change *change = &self->plan.changes[self->plan.count++];
    *change = (sp_change){.path = path, .from = now, .to = *original};
    keep_later_permissions(change, left);
    /* So that the next build is right: a source must look new, and what was built must not. */
    if (!original->is_binary)
        change->to.modified_ns = 0;
    if (sp_node_has_content(&now) || sp_node_has_content(original))
        self->paths.items[self->paths.count++] = path;
    return blame_record(self, error, first->record);
}

static sp_error *make_plan(undoing *self)
{
    sp_arena *arena = &self->tree.arena;
    self->plan.changes = sp_arena_alloc(arena, self->deed_count, sizeof(sp_change));
    self->paths.items = sp_arena_alloc(arena, self->deed_count, sizeof(const char *));
    if (!self->plan.changes || !self->paths.items)
        return sp_error_no_memory();
    sp_error *error = NULL;
    const deed *end = self->deeds + self->deed_count;
    for (const deed *first = self->deeds, *last; first < end && !error; first = last + 1) {
        last = first;
        while (last + 1 < end && sp_equal(last[1].change->path, first->change->path))
            last++;
        error = plan_path(self, first, last);
    }
    if (error || !self->edited_count)
        return error ? error : sp_plan_complete(&self->tree, &self->plan);
    if (self->edited_count > MAX_NAMED)
        sp_buf_format(&self->edited, " and %zu more", self->edited_count - MAX_NAMED);
    return sp_error_new(SEEPIENT_CONFLICT,
                        "Nothing was undone, because that would lose later edits to: %s. Undo "
                        "later runs first, or take those edits back.",
                        sp_buf_string(&self->edited));
}

static sp_error *write_report(const undoing *self, sp_buf *report)
{
    sp_put_object(report, NULL);
    sp_put_string(report, "runId", self->run_id);
    sp_put_strings(report, "files", self->paths);
    sp_end_object(report);
    return sp_error_if_failed(report->failed);
}

sp_error *sp_undo(const sp_workspace *workspace, const char *principal, const char *run_id,
                  bool (*proceed)(void *context, const char *run_id, sp_strings paths),
                  void *context, sp_buf *report)
{
    if (!workspace->state_dir)
        return sp_error_new(SEEPIENT_UNSUPPORTED,
                            "Undo needs the journal in a state directory. Set \"stateDir\".");
    undoing self = {.journal.directory = -1, .records = -1, .plan = {.run_id = "", .shelf = ""}};
    size_t report_length = report->length;
    bool indeterminate = false;
    sp_error *error = sp_tree_open(&self.tree, workspace, NULL);
    if (!error)
        error = sp_journal_open(&self.journal, &self.tree, principal);
    if (!error)
        error = open_shelf(&self, principal, run_id);
    if (!error)
        error = read_deeds(&self);
    if (!error)
        error = make_plan(&self);
    /* Written first, so that an undo that happened cannot fail for want of memory. */
    if (!error)
        error = write_report(&self, report);
    if (!error && !proceed(context, self.run_id, self.paths))
        error = sp_error_new(SEEPIENT_ABORTED, "The undo was stopped, and nothing was changed.");
    if (!error)
        error = sp_journal_apply(&self.journal, &self.plan, &indeterminate);
    if (error)
        sp_buf_truncate(report, report_length);
    else /* If this fails, another undo finds nothing to change, and tries again. */
        sp_shelf_remove(self.journal.directory, self.shelf);

    sp_buf_free(&self.edited);
    sp_fd_close(self.records);
    sp_journal_close(&self.journal);
    sp_tree_close(&self.tree);
    return error;
}
