/* Absolute paths. Only the two that follow links look at the disk. */
#ifndef SP_BASE_PATH_H
#define SP_BASE_PATH_H

#include "base/arena.h"

/* Without ".", ".." or doubled slashes. A relative path starts at `base`. */
const char *sp_path_normalise(sp_arena *arena, const char *base, const char *path);

/* With its links followed, dangling ones too, but the last name only if `to_the_end`. Names that
 * are missing or cannot be looked at stay as they are, and so do links that loop. */
const char *sp_path_follow(sp_arena *arena, const char *path, bool to_the_end);

/* The same to the end, for a path relative to a directory whose own links have been followed. */
const char *sp_path_follow_from(sp_arena *arena, const char *directory, const char *path);

/* The rest are for normalised paths. */

/* Whether it is the directory, or beneath it. */
bool sp_path_is_within(const char *path, const char *directory);

/* What follows the directory, "." for the directory itself, or else the whole path. */
const char *sp_path_relative(const char *path, const char *directory);

const char *sp_path_name(const char *path);

/* An order in which all that is beneath a directory comes straight after it. */
int sp_path_compare(const char *a, const char *b);

#endif
