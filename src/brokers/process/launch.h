/* Starting a sandbox's program. These block, so they are for workers. */
#ifndef SP_BROKERS_PROCESS_LAUNCH_H
#define SP_BROKERS_PROCESS_LAUNCH_H

#include "brokers/process/sandbox.h"
#include "os/confined.h"

#include <sys/types.h>

/* The descriptors that the program's monitor is started with. */
enum {
    SP_FD_INPUT,
    SP_FD_OUTPUT,
    SP_FD_ERRORS,
    SP_FD_STATUS, /* gets "child-pid" from bubblewrap, and "exit-code" if the program ran */
    SP_FD_HOLD,   /* the program does not start until a line feed comes from here */
    SP_FD_COUNT,
};

/* What every program's environment starts from, but for HOME. */
#define SP_SANDBOX_VARIABLES "PATH=/usr/local/bin:/usr/bin:/bin", "LANG=C.UTF-8", "TERM=dumb"

/* Appends strings to an array of them that is kept in a buffer. */
#define SP_ADD_WORDS(line, ...)                                                                    \
    sp_buf_append(line, (const char *[]){__VA_ARGS__}, sizeof((const char *[]){__VA_ARGS__}))

static inline void sp_add_all_words(sp_buf *line, sp_strings words)
{
    sp_buf_append(line, words.items, words.count * sizeof *words.items);
}

/* Hands such an array over to the arena. */
static inline sp_strings sp_take_words(sp_arena *arena, sp_buf *line)
{
    sp_text all = sp_arena_adopt(arena, line);
    return (sp_strings){(void *)all.data, all.length / sizeof(char *)};
}

/* NOT_FOUND if there is no bubblewrap. */
sp_error *sp_bubblewrap_launch(sp_sandbox *sandbox, const int *fds, pid_t *pid, int *monitor);

/* Close `confined` even if this fails. */
sp_error *sp_landlock_launch(sp_sandbox *sandbox, const int *fds, sp_confined **confined,
                             int *monitor);

#endif
