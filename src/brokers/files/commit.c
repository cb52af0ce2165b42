/* The broker for commit-files. What is wrong with a target is left for perform to say, so that
 * nothing is learnt of a file before the gate has judged. */
#include "base/path.h"
#include "base/utf8.h"
#include "brokers/files/host.h"
#include "brokers/files/journal.h"
#include "brokers/files/shelf.h"
#include "brokers/files/staged.h"

#include <fcntl.h>
#include <unistd.h>

enum { MAX_FILES = 100000 };
#define MAX_REPLACED (256 * SP_MIB)

static sp_error *refuse_size(const char *name)
{
    return sp_error_new(SEEPIENT_LIMIT_EXCEEDED,
                        "%s is larger than %zu MiB, the most that a commit can write or replace.",
                        name, SP_FILE_LIMIT / SP_MIB);
}

static sp_error *check_request(const sp_job *job, const sp_file *file)
{
    const char *name = sp_path_name(file->path);
    if (!*name || sp_equal(name, ".") || sp_equal(name, ".."))
        return sp_error_new(SEEPIENT_INVALID_ARGUMENT, "%s names a directory. Name a file.",
                            file->path);
    sp_text content = file->remove ? sp_text_of("") : file->content;
    if (content.length > SP_FILE_LIMIT)
        return refuse_size(file->path);
    if (sp_host_has_files(job) && content.length &&
        (sp_utf8_valid_length(content) < content.length || memchr(content.data, 0, content.length)))
        return sp_error_new(SEEPIENT_INVALID_ARGUMENT,
                            "The content for %s must be UTF-8 with no NUL, since the host takes "
                            "only text.",
                            file->path);
    return NULL;
}

static int compare_paths(const void *a, const void *b)
{
    return sp_path_compare(*(const char *const *)a, *(const char *const *)b);
}

/* Where a link outside the workspace leads is not for anyone to learn until it is `judged`. */
static sp_error *check_overlap(const sp_draft *draft, sp_tree *tree, bool judged)
{
    const char **paths = sp_arena_alloc(&tree->arena, draft->file_count, sizeof *paths);
    if (!paths)
        return sp_error_no_memory();
    for (size_t i = 0; i < draft->file_count; i++) {
        const sp_file *file = &draft->files[i];
        paths[i] = judged || sp_tree_holds(tree->workspace, file) ? file->canonical : file->named;
    }
    qsort(paths, draft->file_count, sizeof *paths, compare_paths);
    for (size_t i = 1; i < draft->file_count; i++)
        if (sp_path_is_within(paths[i], paths[i - 1]))
            return sp_error_new(SEEPIENT_INVALID_ARGUMENT, "%s is in this commit twice%s.",
                                sp_tree_show(tree, paths[i - 1]),
                                sp_equal(paths[i], paths[i - 1])
                                    ? ". Give each file once, with its final content"
                                    : ", as a file and as a directory. Use two commits");
    return NULL;
}

/* A read through a link saw its target, which deleting the link leaves alone. */
static bool is_stale(const sp_file *file, const sp_node *now)
{
    return file->read_version && now->kind != SP_NODE_LINK &&
           !sp_equal(file->read_version, file->version);
}

/* A file that cannot be read gets no version, so perform will not replace it. */
static sp_error *find_before(sp_tree *tree, sp_arena *arena, sp_file *file, sp_node *now)
{
    if (file->host_version) {
        *now = (sp_node){.kind = file->exists ? SP_NODE_FILE : SP_NODE_ABSENT};
        if (file->exists)
            now->version = sp_hash(file->before);
    } else {
        sp_error *error = sp_node_find(tree, -1, file->canonical, arena, now);
        if (error && error->status == SEEPIENT_NO_MEMORY)
            return error;
        if (!error)
            file->before = now->content;
        sp_error_free(error);
    }
    file->version = *now->version.hex ? sp_arena_string(arena, now->version.hex) : NULL;
    return sp_error_if_failed(arena->failed);
}

static sp_error *compare_step(sp_errand *errand, sp_tree *tree)
{
    const sp_job *job = errand->job;
    sp_error *error = NULL;
    size_t replaced = 0;
    for (size_t i = 0; i < job->draft->file_count && !error && replaced <= MAX_REPLACED; i++) {
        sp_file *file = &job->draft->files[i];
        if (file->is_state)
            continue;
        sp_node now;
        error = find_before(tree, job->arena, file, &now);
        replaced += file->before.length;
        if (!error && sp_tree_holds(job->workspace, file) && is_stale(file, &now))
            error = sp_tree_conflict(tree, file->canonical);
        if (!error)
            error = sp_tree_check_cancelled(tree);
    }
    return error;
}

static sp_error *resolve_step(sp_errand *errand, sp_tree *tree)
{
    const sp_job *job = errand->job;
    const sp_draft *draft = job->draft;
    if (!draft->file_count || draft->file_count > MAX_FILES)
        return sp_error_new(draft->file_count ? SEEPIENT_LIMIT_EXCEEDED : SEEPIENT_INVALID_ARGUMENT,
                            "A commit must have from 1 to %d files.", MAX_FILES);
    sp_error *error = NULL;
    for (size_t i = 0; i < draft->file_count && !error; i++) {
        sp_file *file = &draft->files[i];
        file->version = file->host_version = NULL;
        file->before = sp_text_of("");
        error = sp_tree_resolve(tree, job->arena, file);
        if (!error)
            error = check_request(job, file);
        if (!error)
            error = sp_tree_check_cancelled(tree);
    }
    if (!error)
        error = check_overlap(draft, tree, false);
    if (error || !sp_host_has_files(job))
        return error ? error : compare_step(errand, tree);
    errand->step = compare_step;
    errand->then = sp_host_fetch;
    return NULL;
}

/* Whether the path still leads where it did, to something that a commit can replace. */
static sp_error *check_place(const sp_tree *tree, const sp_file *file, int missing,
                             const sp_node *now)
{
    const char *path = file->canonical;
    if (missing == ELOOP || (now->kind == SP_NODE_LINK && !file->remove))
        return sp_tree_fail(tree, ELOOP, "change", path);
    if (file->version && !file->host_version && !sp_equal(file->version, now->version.hex))
        return sp_tree_conflict(tree, path);
    if (now->kind == SP_NODE_DIRECTORY)
        return sp_tree_fail(tree, EISDIR, "change", path);
    if (now->kind == SP_NODE_SPECIAL)
        return sp_node_refuse_special(tree, path);
    return sp_tree_fail(tree, missing == ENOTDIR ? ENOTDIR : 0, "change", path);
}

static sp_error *check_content(const sp_tree *tree, const sp_file *file, const sp_node *now)
{
    const char *path = file->canonical;
    if ((now->kind != SP_NODE_ABSENT && !file->version) || is_stale(file, now))
        return sp_tree_conflict(tree, path);
    /* A rename would replace it all the same, and root may write anything. */
    if (now->kind == SP_NODE_FILE &&
        (!(now->mode & (S_IWUSR | S_IWGRP | S_IWOTH)) ||
         faccessat(tree->root, sp_path_relative(path, tree->workspace->root), W_OK, AT_EACCESS)))
        return sp_error_new(SEEPIENT_IO_ERROR, "%s is read-only. Ask the user to make it writable.",
                            sp_tree_show(tree, path));
    return NULL;
}

static sp_node node_after(const sp_file *file, const sp_node *before)
{
    if (file->remove)
        return (sp_node){.kind = SP_NODE_ABSENT};
    return (sp_node){.kind = SP_NODE_FILE,
                     .mode =
                         before->kind == SP_NODE_FILE ? before->mode & ACCESSPERMS : SP_MODE_NEW,
                     .owner = before->owner,
                     .group = before->group,
                     .size = (int64_t)file->content.length,
                     .version = sp_hash(file->content),
                     .content = file->content};
}

static sp_error *plan_change(sp_tree *tree, const sp_file *file, sp_change *change)
{
    if (file->is_state)
        return sp_tree_deny(tree, file->named);
    sp_pinned pinned;
    sp_error *error = sp_tree_pin(tree, -1, file->canonical, &pinned);
    if (!error && S_ISREG(pinned.status.st_mode) && (size_t)pinned.status.st_size > SP_FILE_LIMIT)
        error = refuse_size(sp_tree_show(tree, file->canonical));
    if (!error)
        error = sp_node_describe(tree, file->canonical, &pinned, NULL, &change->from);
    sp_fd_close(pinned.handle);
    if (!error)
        error = check_place(tree, file, pinned.missing, &change->from);
    if (!error && !file->host_version)
        error = check_content(tree, file, &change->from);
    if (!error && file->remove && !file->version)
        error = sp_tree_fail(tree, ENOENT, "delete", file->canonical);
    change->path = file->canonical;
    change->from.content = file->before;
    change->to = node_after(file, &change->from);
    return error ? error : sp_tree_check_cancelled(tree);
}

static sp_error *make_plan(const sp_draft *draft, sp_tree *tree, sp_plan *plan)
{
    size_t replaced = 0;
    for (size_t i = 0; i < draft->file_count; i++)
        replaced += draft->files[i].before.length;
    if (replaced > MAX_REPLACED)
        return sp_error_new(SEEPIENT_LIMIT_EXCEEDED,
                            "A commit can replace at most %zu MiB in all. Split it.",
                            MAX_REPLACED / SP_MIB);
    plan->count = draft->file_count;
    if (!(plan->changes = sp_arena_alloc(&tree->arena, plan->count, sizeof(sp_change))))
        return sp_error_no_memory();
    sp_error *error = check_overlap(draft, tree, true);
    for (size_t i = 0; i < plan->count && !error; i++)
        error = plan_change(tree, &draft->files[i], &plan->changes[i]);
    return error;
}

static sp_error *perform_step(sp_errand *errand, sp_tree *tree)
{
    sp_job *job = errand->job;
    sp_id run_id = job->channel ? job->channel->run_id : sp_id_new();
    sp_plan plan = {.run_id = run_id.text};
    bool is_staged = job->draft->staging.directory;
    /* A command worked on the disk and not on the host's buffers, so its changes go there. */
    if (sp_host_has_files(job) && !is_staged) {
        errand->then = sp_host_commit;
        return make_plan(job->draft, tree, &plan);
    }
    plan.shelf = sp_shelf_name(&tree->arena, job->principal, plan.run_id);
    sp_journal journal;
    sp_error *error = sp_journal_open(&journal, tree, job->principal);
    if (!error)
        error = (is_staged ? sp_staged_plan : make_plan)(job->draft, tree, &plan);
    if (!error)
        error = sp_plan_complete(tree, &plan);
    if (!error) {
        plan.is_tail = journal.directory >= 0 &&
                       sp_shelf_may_have_lost(journal.directory, job->run_started_at);
        error = sp_journal_apply(&journal, &plan, &job->indeterminate);
    }
    sp_journal_close(&journal);
    return error;
}

static void resolve(sp_job *job)
{
    sp_errand_start(job, job->draft->staging.directory ? sp_staged_resolve : resolve_step);
}

static void perform(sp_job *job)
{
    sp_errand_start(job, perform_step);
}

const sp_broker sp_commit_broker = {resolve, perform, sp_errand_cancel};
