#include "brokers/files/journal.h"

#include "brokers/files/record.h"
#include "brokers/files/shelf.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#define UNWRITTEN "pending.new"
#define PENDING "pending"

/* Makes a private directory durably, with those above it. */
static int make_directories(const char *path)
{
    char above[PATH_MAX];
    snprintf(above, sizeof above, "%.*s", (int)(strrchr(path, '/') - path), path);
    int failure = sp_errno_of(mkdir(path, 0700));
    if (failure == ENOENT && *above && !(failure = make_directories(above)))
        failure = sp_errno_of(mkdir(path, 0700));
    if (failure)
        return failure == EEXIST ? 0 : failure;
    int parent = sp_fd_open_directory(AT_FDCWD, *above ? above : "/");
    failure = parent < 0 ? errno : sp_fd_sync(parent);
    sp_fd_close(parent);
    return failure;
}

static int lock(sp_journal *journal)
{
    for (;;) {
        int failure = make_directories(journal->path);
        if (failure)
            return failure;
        int directory = sp_fd_open_directory(AT_FDCWD, journal->path);
        struct stat status = {0};
        failure = directory < 0 ? errno
                                : sp_fd_lock(directory, SP_LOCK_WAIT_MS, journal->tree->cancelled);
        if (!failure)
            failure = sp_errno_of(fstat(directory, &status));
        if (!failure && status.st_nlink) {
            journal->directory = directory;
            return 0;
        }
        sp_fd_close(directory);
        /* Otherwise it was removed while we waited. */
        if (failure && failure != ENOENT)
            return failure;
    }
}

static int drop_pending(const sp_journal *journal)
{
    int failure = sp_errno_of(unlinkat(journal->directory, PENDING, 0));
    return failure ? failure : sp_fd_sync(journal->directory);
}

static int let_stand(const sp_journal *journal, const sp_plan *plan)
{
    return journal->tree->workspace->is_tenant
               ? drop_pending(journal)
               : sp_shelf_add(journal->directory, plan->shelf, PENDING);
}

/* Marks what the dead process had changed, and says whether that was all of it. */
static sp_error *find_progress(sp_tree *tree, sp_plan *plan, bool *is_whole)
{
    size_t made = 0, unmade = 0;
    for (size_t i = 0; i < plan->count; i++) {
        sp_change *change = &plan->changes[i];
        sp_node now;
        sp_error *error = sp_node_find(tree, -1, change->path, NULL, &now);
        if (error && error->status != SEEPIENT_DENIED)
            return error;
        sp_error_free(error);
        /* Where only a mode or a time changes, the content tells nothing. */
        bool (*is)(const sp_node *, const sp_node *) =
            sp_node_equal(&change->from, &change->to) ? sp_node_satisfies : sp_node_equal;
        change->made = is(&now, &change->to) ||
                       (now.kind == SP_NODE_ABSENT && change->from.kind == SP_NODE_DIRECTORY);
        made += change->made && change->to.kind != SP_NODE_DIRECTORY;
        unmade += !change->made && is(&now, &change->from);
    }
    *is_whole = made && !unmade;
    return NULL;
}

static sp_error *recover(const sp_journal *journal, sp_arena *arena)
{
    sp_plan plan;
    bool is_whole = false;
    sp_error *error = sp_record_read(journal->directory, PENDING, arena, &plan);
    if (!error)
        error = find_progress(journal->tree, &plan, &is_whole);
    /* An undo that is taken back can simply be asked for again. */
    bool stands = is_whole && *plan.run_id;
    for (size_t i = 0; i < plan.count && !error; i++) {
        sp_change *change = &plan.changes[i];
        change->made &= !stands;
        if (change->made)
            error = sp_record_load(journal->pending, arena, change);
    }
    if (!error)
        error = sp_plan_revert(journal->tree, &plan);
    if (error)
        return error;
    int failure = stands ? let_stand(journal, &plan) : drop_pending(journal);
    return sp_tree_fail(journal->tree, failure, "write", journal->path);
}

/* A tenant's is its own, so that nothing of it is restored to one who later has the same path. */
static const char *path_of(sp_tree *tree, const char *principal)
{
    sp_digest root = sp_hash(sp_text_of(tree->workspace->root));
    if (!tree->workspace->is_tenant)
        return sp_arena_format(&tree->arena, "%s/journal/%.32s", tree->state.canonical, root.hex);
    return sp_arena_format(&tree->arena, "%s/%.32s-%.32s", tree->state.named,
                           sp_hash(sp_text_of(principal)).hex, root.hex);
}

sp_error *sp_journal_open(sp_journal *journal, sp_tree *tree, const char *principal)
{
    *journal = (sp_journal){.tree = tree, .directory = -1};
    if (!tree->state.canonical)
        return NULL;
    int failure = tree->workspace->is_tenant ? sp_fd_make_private(tree->state.named) : 0;
    if (failure)
        return sp_tree_fail(tree, failure, "keep journals in", tree->state.named);
    journal->path = path_of(tree, principal);
    journal->pending = sp_arena_format(&tree->arena, "%s/" PENDING, journal->path);
    failure = tree->arena.failed ? ENOMEM : lock(journal);
    if (failure)
        return sp_tree_fail(tree, failure, "open the journal", journal->path);
    if (faccessat(journal->directory, PENDING, F_OK, 0) != 0 && errno == ENOENT)
        return NULL;

    sp_arena arena = {0};
    sp_error *error = recover(journal, &arena);
    sp_arena_free(&arena);
    return sp_error_wrap(error, SEEPIENT_IO_ERROR,
                         "An interrupted commit cannot be settled. Remove the cause, or delete "
                         "%s/" PENDING " to keep the files as they are",
                         journal->path);
}

void sp_journal_close(sp_journal *journal)
{
    if (journal->directory < 0)
        return;
    bool is_tenants = journal->tree->workspace->is_tenant;
    if (is_tenants)
        rmdir(journal->path);
    int all = is_tenants ? -1 : sp_fd_open_directory(journal->directory, "..");
    sp_fd_unlock(journal->directory);
    close(journal->directory);
    if (all >= 0)
        sp_shelf_expire_all(all);
    sp_fd_close(all);
}

/* The rename means that a pending record is never a torn one. */
static sp_error *write_pending(const sp_journal *journal, sp_plan *plan)
{
    int directory = journal->directory;
    int fd = openat(directory, UNWRITTEN, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    int failure = sp_errno_of(fd);
    sp_error *error = failure ? NULL : sp_record_write(journal->tree, fd, journal->pending, plan);
    if (!failure && !error)
        failure = sp_fd_sync(fd);
    sp_fd_close(fd);
    if (!failure && !error)
        failure = sp_errno_of(renameat(directory, UNWRITTEN, directory, PENDING));
    if (failure || error)
        unlinkat(directory, UNWRITTEN, 0);
    else
        failure = sp_fd_sync(directory);
    return error ? error : sp_tree_fail(journal->tree, failure, "write the journal", journal->path);
}

/* What is not in memory must be somewhere, for a plan that fails to be taken back. */
static sp_error *write_spare(const sp_tree *tree, sp_plan *plan)
{
    if (!plan->spare)
        return NULL;
    int fd = open(plan->spare, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    sp_error *error = fd < 0 ? sp_tree_fail(tree, errno, "write", plan->spare)
                             : sp_record_write(tree, fd, plan->spare, plan);
    sp_fd_close(fd);
    return error;
}

/* Takes the error that stopped the plan. */
static sp_error *roll_back(const sp_journal *journal, sp_plan *plan, sp_error *cause,
                           bool *indeterminate)
{
    sp_error *error = sp_plan_revert(journal->tree, plan);
    if (!error) {
        if (journal->directory >= 0)
            drop_pending(journal);
        return cause;
    }
    *indeterminate = true;
    error = sp_error_wrap(error, SEEPIENT_IO_ERROR, "%s. Some files stay changed%s", cause->message,
                          journal->directory >= 0 ? " until the next commit or undo" : "");
    sp_error_free(cause);
    return error;
}

sp_error *sp_journal_apply(sp_journal *journal, sp_plan *plan, bool *indeterminate)
{
    if (!plan->count)
        return NULL;
    bool is_journalled = journal->directory >= 0;
    sp_error *error =
        is_journalled ? write_pending(journal, plan) : write_spare(journal->tree, plan);
    if (error)
        return error;
    error = sp_plan_apply(journal->tree, plan);
    if (!error && is_journalled && !*plan->run_id)
        error = sp_tree_fail(journal->tree, drop_pending(journal), "write", journal->path);
    if (error)
        return roll_back(journal, plan, error, indeterminate);
    /* The commit stands even if this fails, and the next to open the journal sees to it. */
    if (is_journalled && *plan->run_id)
        let_stand(journal, plan);
    return NULL;
}
