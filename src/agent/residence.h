/* The library's stay in the process. When it is unloaded, it first closes every runtime and joins
 * every thread. When the process exits, it does neither, since other threads may still use them. */
#ifndef SP_AGENT_RESIDENCE_H
#define SP_AGENT_RESIDENCE_H

#include "agent/runtime.h"

/* Call it before making a runtime. */
sp_error *sp_residence_watch_exit(void);

/* A runtime is a resident for as long as it has users. */
void sp_residence_add(sp_runtime *runtime);
void sp_residence_remove(sp_runtime *runtime);

#endif
