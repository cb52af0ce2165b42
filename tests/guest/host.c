/* host PLUGIN STEP...: takes the steps in order. "COUNT [ STEP... ]" repeats some. */
#include "steps.h"

#include <dirent.h>
#include <dlfcn.h>
#include <malloc.h>
#include <netdb.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

static const char *plugin_path;
static void *plugin;
static __typeof__(getaddrinfo) *real_getaddrinfo;
static sem_t resolver_entered, resolver_released;

STEP(load)
{
    plugin = dlopen(plugin_path, RTLD_NOW);
    if (!plugin)
        fprintf(stderr, "%s\n", dlerror());
    REQUIRE(plugin);
}

STEP(unload)
{
    REQUIRE(dlclose(plugin) == 0);
    plugin = NULL;
}

static int count_mappings(const char *part)
{
    int count = 0;
    FILE *maps = fopen("/proc/self/maps", "re");
    REQUIRE(maps);
    for (char line[4200]; fgets(line, sizeof line, maps);)
        count += strstr(line, part) != NULL;
    fclose(maps);
    return count;
}

static int count_entries(const char *path)
{
    int count = -2;
    DIR *directory = opendir(path);
    REQUIRE(directory);
    while (readdir(directory))
        count++;
    closedir(directory);
    return count;
}

STEP(is_unmapped)
{
    REQUIRE(!count_mappings("/libseepient.so") && !count_mappings(basename(plugin_path)));
}

STEP(is_mapped)
{
    REQUIRE(count_mappings("/libseepient.so"));
}

/* A thread that has been joined can linger in /proc for a moment. */
STEP(is_alone)
{
    for (int tries = 0; count_entries("/proc/self/task") > 1 && tries < 30000; tries++)
        usleep(1000);
    REQUIRE(count_entries("/proc/self/task") == 1);
}

typedef struct {
    int descriptors, mappings;
    size_t heap;
} census;

static census noted;

static census take_census(void)
{
    is_alone();
    struct mallinfo2 heap = mallinfo2();
    return (census){count_entries("/proc/self/fd"), count_mappings(""),
                    heap.uordblks + heap.hblkhd};
}

STEP(note_usage)
{
    noted = take_census();
}

/* libc keeps a few stacks, and tables that grow once, so there is some slack. It is less than the
 * smallest leak in each of a hundred cycles. */
STEP(uses_no_more)
{
    census now = take_census();
    printf("%+d descriptors, %+d mappings, %+zd bytes\n", now.descriptors - noted.descriptors,
           now.mappings - noted.mappings, (ssize_t)(now.heap - noted.heap));
    fflush(stdout);
    REQUIRE(now.descriptors == noted.descriptors);
    REQUIRE(now.mappings <= noted.mappings + 8);
    REQUIRE(now.heap <= noted.heap + 3000);
}

/* In place of libc's, so that one name stalls and no name server is asked for it. */
int getaddrinfo(const char *name, const char *service, const struct addrinfo *req,
                struct addrinfo **pai)
{
    if (name && strcmp(name, "stalled.test") == 0) {
        sem_post(&resolver_entered);
        sem_wait(&resolver_released);
        return EAI_AGAIN;
    }
    REQUIRE(!name || strcmp(name, "127.0.0.1") == 0);
    return real_getaddrinfo(name, service, req, pai);
}

STEP(await_resolver)
{
    sem_wait(&resolver_entered);
}

STEP(release_resolver)
{
    sem_post(&resolver_released);
}

static void *release_later(void *unused)
{
    usleep(300000);
    release_resolver();
    return unused;
}

STEP(release_resolver_soon)
{
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, release_later, NULL) == 0);
    pthread_detach(thread);
}

static char **take_steps(char **step)
{
    for (; *step && **step != ']'; step++) {
        long count = strtol(*step, NULL, 10);
        if (count) {
            for (char **first = step + 2; count--;)
                step = take_steps(first);
            continue;
        }
        void (*function)(void);
        *(void **)&function = plugin ? dlsym(plugin, *step) : NULL;
        if (!function)
            *(void **)&function = dlsym(dlopen(NULL, RTLD_NOW), *step);
        REQUIRE(function);
        function();
    }
    return step;
}

static char **last_steps;

static void take_last_steps(void)
{
    take_steps(last_steps);
}

/* The steps after a lone "]" are taken in an exit handler, which is older than the library's. */
int main(int argc, char **argv)
{
    REQUIRE(argc > 2);
    alarm(300);
    plugin_path = argv[1];
    *(void **)&real_getaddrinfo = dlsym(RTLD_NEXT, "getaddrinfo");
    sem_init(&resolver_entered, 0, 0);
    sem_init(&resolver_released, 0, 0);
    atexit(take_last_steps);
    last_steps = take_steps(argv + 2);
    last_steps += *last_steps != NULL;
}
