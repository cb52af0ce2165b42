/* The state that our dependencies keep for the whole process, and so share with the host. */
#ifndef SP_IO_LIBRARIES_H
#define SP_IO_LIBRARIES_H

#include "base/error.h"

/* Lets those that are unsafe to unload outlast us. For the host's thread. */
void sp_libraries_keep(void);

/* Unless the host has used OpenSSL first, keeps that from freeing its state in exit(), beneath the
 * threads that still run. False if it cannot be set up. */
bool sp_libraries_start(void);

/* For unloading, after that: does the freeing if OpenSSL is linked in, and so goes with us. */
void sp_libraries_stop(void);

/* UNSUPPORTED if the host has built or configured SQLite for a single thread, which ours would then
 * corrupt. */
sp_error *sp_sqlite_check_threads(void);

#endif
