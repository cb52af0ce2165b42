#include "brokers/files/descriptor.h"

#include "base/clock.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

void sp_fd_close(int fd)
{
    if (fd >= 0)
        close(fd);
}

int sp_fd_read(int fd, bool (*take)(void *context, sp_text bytes), void *context)
{
    char block[64 * SP_KIB];
    for (;;) {
        ssize_t length = read(fd, block, sizeof block);
        if (length <= 0)
            return sp_errno_of(length);
        if (!take(context, (sp_text){block, (size_t)length}))
            return 0;
    }
}

int sp_fd_write(int fd, sp_text bytes)
{
    for (size_t written = 0; written < bytes.length;) {
        ssize_t length = write(fd, bytes.data + written, bytes.length - written);
        if (length < 0)
            return errno;
        written += (size_t)length;
    }
    return 0;
}

int sp_fd_sync(int fd)
{
    int failure = sp_errno_of(fsync(fd));
    /* Some network file systems have nothing to sync for a directory, and say so. */
    return failure == EINVAL ? 0 : failure;
}

int sp_fd_lock(int fd, int64_t wait_ms, const atomic_bool *cancelled)
{
    /* A wait in the kernel could be neither bounded nor cancelled without a signal. */
    int64_t deadline = sp_clock_steady() + wait_ms;
    while (flock(fd, LOCK_EX | LOCK_NB) != 0) {
        if (errno != EWOULDBLOCK)
            return errno;
        if (cancelled && *cancelled)
            return ECANCELED;
        if (sp_clock_steady() >= deadline)
            return ETIMEDOUT;
        nanosleep(&(struct timespec){.tv_nsec = 2000000}, NULL);
    }
    return 0;
}

void sp_fd_unlock(int fd)
{
    flock(fd, LOCK_UN);
}

int sp_fd_open_directory(int parent, const char *name)
{
    return openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

static bool is_directory(int parent, const struct dirent *entry)
{
    struct stat status;
    if (entry->d_type != DT_UNKNOWN)
        return entry->d_type == DT_DIR;
    return fstatat(parent, entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
           S_ISDIR(status.st_mode);
}

static int gather(DIR *directory, sp_arena *arena, sp_buf *items)
{
    while (items->length <= SP_LISTING_LIMIT * sizeof(sp_listed)) {
        errno = 0;
        const struct dirent *entry = readdir(directory);
        if (!entry)
            return errno;
        if (sp_equal(entry->d_name, ".") || sp_equal(entry->d_name, ".."))
            continue;
        sp_listed item = {sp_arena_string(arena, entry->d_name),
                          is_directory(dirfd(directory), entry)};
        sp_buf_append(items, &item, sizeof item);
    }
    return E2BIG;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const sp_listed *)a)->name, ((const sp_listed *)b)->name);
}

int sp_fd_list(int parent, const char *name, sp_arena *arena, sp_listing *listing)
{
    *listing = (sp_listing){0};
    int fd = sp_fd_open_directory(parent, name);
    DIR *directory = fd < 0 ? NULL : fdopendir(fd);
    if (!directory) {
        int failure = errno;
        sp_fd_close(fd);
        return failure;
    }
    sp_buf items = {0};
    int failure = gather(directory, arena, &items);
    closedir(directory);
    sp_text all = sp_arena_adopt(arena, &items);
    if (failure || arena->failed)
        return failure ? failure : ENOMEM;
    *listing = (sp_listing){(void *)all.data, all.length / sizeof(sp_listed)};
    qsort(listing->items, listing->count, sizeof(sp_listed), compare_names);
    return 0;
}

int sp_fd_make_private(const char *path)
{
    struct stat status;
    if ((mkdir(path, S_IRWXU) && errno != EEXIST) || lstat(path, &status))
        return errno;
    return S_ISDIR(status.st_mode) && status.st_uid == geteuid() && !(status.st_mode & S_IWOTH)
               ? 0
               : EPERM;
}
