#include "base/path.h"

#include <limits.h>
#include <unistd.h>

/* As many as the kernel follows. */
enum { MAX_LINKS = 40 };

static void go_up(sp_buf *walked)
{
    const char *slash = strrchr(sp_buf_string(walked), '/');
    if (slash)
        sp_buf_truncate(walked, (size_t)(slash - walked->data));
}

/* Moves one name from `*rest` to the path so far, which is empty at "/". True if that grew. */
static bool take_step(sp_buf *walked, const char **rest)
{
    sp_text name = {*rest, strcspn(*rest, "/")};
    *rest += name.length + strspn(*rest + name.length, "/");
    if (sp_text_equal(name, sp_text_of(".."))) {
        go_up(walked);
        return false;
    }
    if (!name.length || sp_text_equal(name, sp_text_of(".")))
        return false;
    sp_buf_add_char(walked, '/');
    sp_buf_add_text(walked, name);
    return true;
}

static const char *finish(sp_arena *arena, sp_buf *walked)
{
    if (!walked->length)
        sp_buf_add_char(walked, '/');
    return sp_arena_adopt(arena, walked).data;
}

const char *sp_path_normalise(sp_arena *arena, const char *base, const char *path)
{
    sp_buf walked = {0};
    while (*path != '/' && *base)
        take_step(&walked, &base);
    while (*path)
        take_step(&walked, &path);
    return finish(arena, &walked);
}

static const char *follow(sp_arena *arena, const char *directory, const char *path, bool to_the_end)
{
    sp_buf walked = {0};
    sp_buf_add(&walked, sp_equal(directory, "/") ? "" : directory);
    for (int links = 0; *path;) {
        if (!take_step(&walked, &path) || links == MAX_LINKS || (!*path && !to_the_end))
            continue;
        char target[PATH_MAX];
        ssize_t length = readlink(sp_buf_string(&walked), target, sizeof target);
        if (length <= 0)
            continue;
        links++;
        go_up(&walked);
        if (*target == '/')
            sp_buf_truncate(&walked, 0);
        path = sp_arena_format(arena, "%.*s/%s", (int)length, target, path);
    }
    return finish(arena, &walked);
}

const char *sp_path_follow(sp_arena *arena, const char *path, bool to_the_end)
{
    return follow(arena, "/", path, to_the_end);
}

const char *sp_path_follow_from(sp_arena *arena, const char *directory, const char *path)
{
    return follow(arena, directory, path, true);
}

bool sp_path_is_within(const char *path, const char *directory)
{
    size_t length = strlen(directory);
    return strncmp(path, directory, length) == 0 &&
           (length == 1 || path[length] == '/' || !path[length]);
}

const char *sp_path_relative(const char *path, const char *directory)
{
    if (!sp_path_is_within(path, directory))
        return path;
    const char *rest = path + strlen(directory);
    rest += *rest == '/';
    return *rest ? rest : ".";
}

const char *sp_path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static int rank(char byte)
{
    return !byte ? 0 : byte == '/' ? 1 : (unsigned char)byte + 1;
}

int sp_path_compare(const char *a, const char *b)
{
    while (*a && *a == *b)
        a++, b++;
    return rank(*a) - rank(*b);
}
