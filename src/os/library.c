#include "os/library.h"

#include <dlfcn.h>
#include <link.h>
#include <stdatomic.h>
#include <string.h>

static bool can_leave;
static _Atomic(void *) hold;

/* "" for the program itself. */
static const char *file_at(const void *address)
{
    Dl_info symbol;
    struct link_map *file;
    return dladdr1(address, &symbol, (void **)&file, RTLD_DL_LINKMAP) ? file->l_name : "";
}

/* dlopen() adds to the program's scope only after the constructors have run. */
bool sp_library_can_leave(void)
{
    const char *file = file_at(&hold);
    void *found = *file ? dlsym(dlopen(NULL, RTLD_LAZY), "seepient_version") : NULL;
    can_leave = *file && !(found && file_at(found) == file);
    if (can_leave)
        dlerror(); /* or the host would hear that the symbol was not found */
    return can_leave;
}

void sp_library_hold(bool held)
{
    const char *file = held && can_leave ? file_at(&hold) : "";
    void *former = atomic_exchange(&hold, *file ? dlopen(file, RTLD_LAZY | RTLD_NOLOAD) : NULL);
    if (former)
        dlclose(former);
}

bool sp_library_contains(void (*function)(void))
{
    return strcmp(file_at(*(void **)&function), file_at(&hold)) == 0;
}

void sp_library_keep(const char *soname)
{
    if (!dlopen(soname, RTLD_LAZY | RTLD_NOLOAD))
        dlerror();
}
