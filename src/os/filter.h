/* System call filters for the programs that we start. Each binds the calling thread and its
 * children for good, so use a thread made for the purpose. */
#ifndef SP_OS_FILTER_H
#define SP_OS_FILTER_H

#include <stdbool.h>
#include <sys/types.h>

/* Closes what Landlock leaves open. They can join the process group `group` and never leave it.
 * Returns the descriptor that a deputy answers on, or -1 with errno set. */
int sp_filter_install(pid_t group, bool network);

/* Leaves only local sockets, where there may be no namespaces to do it. False with errno set. */
bool sp_filter_go_offline(void);

#endif
