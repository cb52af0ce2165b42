/* Defines the calls that change a disk, so that the library and SQLite reach these and not the C
 * library's. For one file of a program to include. */
#ifndef TEST_SUPPORT_DISK_STEPS_H
#define TEST_SUPPORT_DISK_STEPS_H

#include <fcntl.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Yours to define. It is called before each step, which it can fail by setting errno. The kinds are
 * c, create; w and p, write; t, truncate; r, rename; l, link; u and U, unlink; m and M, mkdir; and
 * F and D, sync a file and a directory. */
static bool passes(char kind);

ssize_t write(int fd, const void *bytes, size_t length)
{
    struct stat status;
    bool is_file = fd > STDERR_FILENO && fstat(fd, &status) == 0 && S_ISREG(status.st_mode);
    return !is_file || passes('w') ? syscall(SYS_write, fd, bytes, length) : -1;
}

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define STEP(kind, type, name, parameters, ...)                                                    \
    type name parameters                                                                           \
    {                                                                                              \
        return passes(kind) ? (type)syscall(__VA_ARGS__) : -1;                                     \
    }
STEP('p', ssize_t, pwrite64, (int fd, const void *bytes, size_t length, off64_t offset),
     SYS_pwrite64, fd, bytes, length, offset)
STEP('t', int, ftruncate64, (int fd, off64_t length), SYS_ftruncate, fd, length)
STEP('r', int, renameat, (int from_directory, const char *from, int to_directory, const char *to),
     SYS_renameat2, from_directory, from, to_directory, to, 0)
STEP('r', int, rename, (const char *from, const char *to), SYS_renameat2, AT_FDCWD, from, AT_FDCWD,
     to, 0)
STEP('l', int, link, (const char *from, const char *to), SYS_linkat, AT_FDCWD, from, AT_FDCWD, to,
     0)
STEP('u', int, unlinkat, (int directory, const char *name, int flags), SYS_unlinkat, directory,
     name, flags)
STEP('U', int, unlink, (const char *path), SYS_unlinkat, AT_FDCWD, path, 0)
STEP('m', int, mkdirat, (int directory, const char *name, mode_t mode), SYS_mkdirat, directory,
     name, mode)
STEP('M', int, mkdir, (const char *path, mode_t mode), SYS_mkdirat, AT_FDCWD, path, mode)

#define OPENING(name, parameters, directory)                                                       \
    int name parameters                                                                            \
    {                                                                                              \
        va_list rest;                                                                              \
        va_start(rest, flags);                                                                     \
        mode_t mode = flags & O_CREAT ? va_arg(rest, mode_t) : 0;                                  \
        va_end(rest);                                                                              \
        bool goes_on = !(flags & O_CREAT) || passes('c');                                          \
        return goes_on ? (int)syscall(SYS_openat, directory, path, flags, mode) : -1;              \
    }
OPENING(open, (const char *path, int flags, ...), AT_FDCWD)
OPENING(open64, (const char *path, int flags, ...), AT_FDCWD)
OPENING(openat, (int directory, const char *path, int flags, ...), directory)
/* NOLINTEND(bugprone-macro-parentheses) */

/* A killed process loses nothing that it wrote, so nothing is really synced. */
int fsync(int fd)
{
    struct stat status;
    return passes(fstat(fd, &status) == 0 && S_ISDIR(status.st_mode) ? 'D' : 'F') ? 0 : -1;
}

int fdatasync(int fd)
{
    return fsync(fd);
}

int syncfs(int fd)
{
    return fsync(fd);
}

#endif
