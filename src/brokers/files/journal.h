/*
 * A workspace's journal, which makes a plan all or nothing across a crash. Its lock is held from
 * open to close, so a pending record that is found on opening was left by a dead process.
 * A tenant's is there only while it has such a record, and keeps nothing for undo.
 */
#ifndef SP_BROKERS_FILES_JOURNAL_H
#define SP_BROKERS_FILES_JOURNAL_H

#include "brokers/files/plan.h"

typedef struct {
    sp_tree *tree;
    const char *path, *pending;
    int directory; /* -1 with "stateDir": false */
} sp_journal;

/* Waits for the lock, and settles what a crash left. Close it even if this fails. */
sp_error *sp_journal_open(sp_journal *journal, sp_tree *tree, const char *principal);
void sp_journal_close(sp_journal *journal);

/* Applies a complete plan, or reverts it. If that fails too, the error is `indeterminate`. */
sp_error *sp_journal_apply(sp_journal *journal, sp_plan *plan, bool *indeterminate);

#endif
