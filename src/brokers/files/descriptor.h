/* Blocking work on descriptors. Each int that is returned is 0, or else an errno. */
#ifndef SP_BROKERS_FILES_DESCRIPTOR_H
#define SP_BROKERS_FILES_DESCRIPTOR_H

#include "base/arena.h"

#include <errno.h>

enum { SP_LOCK_WAIT_MS = 30000, SP_LISTING_LIMIT = 1000000 };

/* For a call that returns -1 on failure. */
static inline int sp_errno_of(long result)
{
    return result < 0 ? errno : 0;
}

/* Accepts -1. */
void sp_fd_close(int fd);

/* Hands on the rest of a file, a piece at a time, until it ends or `take` returns false. */
int sp_fd_read(int fd, bool (*take)(void *context, sp_text bytes), void *context);
int sp_fd_write(int fd, sp_text bytes);
int sp_fd_sync(int fd);

/* Locks against all other descriptors, of this process too, or gives ETIMEDOUT or ECANCELED.
 * `cancelled` may be NULL. Closing is not enough to unlock, since the host may have forked. */
int sp_fd_lock(int fd, int64_t wait_ms, const atomic_bool *cancelled);
void sp_fd_unlock(int fd);

typedef struct {
    const char *name;
    bool is_directory;
} sp_listed;

typedef struct {
    sp_listed *items;
    size_t count;
} sp_listing;

/* Opens a directory, but no link to one. -1 with errno set on failure. */
int sp_fd_open_directory(int parent, const char *name);

/* Makes a directory unless it is there. EPERM if it is a link, another user's, or open to all. */
int sp_fd_make_private(const char *path);

/* The entries of a directory, sorted by their bytes. E2BIG past the limit. */
int sp_fd_list(int parent, const char *name, sp_arena *arena, sp_listing *listing);

#endif
