#ifndef SP_OS_PROCESS_ID_H
#define SP_OS_PROCESS_ID_H

#include <sys/types.h>

/* getpid() without its system call, which was a fifth of what a host paid to read an event. */
pid_t sp_process_id(void);

#endif
