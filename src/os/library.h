/* Keeping shared objects loaded. These may take the loader's lock, which a thread in dlclose()
 * holds while it waits for ours, so they are for the host's threads. */
#ifndef SP_OS_LIBRARY_H
#define SP_OS_LIBRARY_H

#include <stdbool.h>

/* For a constructor, before the others. False if this code came with the program, and so stays. */
bool sp_library_can_leave(void);

/* While it is held, the host's dlclose() leaves the file of this code loaded. */
void sp_library_hold(bool held);

/* Whether `function` is in that file too. */
bool sp_library_contains(void (*function)(void));

/* Keeps another library for good, if it is loaded. */
void sp_library_keep(const char *soname);

#endif
