/* See blocking.go. */
#include "_cgo_export.h"

static _Thread_local uintptr_t caller;

uintptr_t seepient_go_swap_caller(uintptr_t next)
{
    uintptr_t former = caller;
    caller = next;
    return former;
}

void seepient_go_forward(seepient_event *event, void *user)
{
    (void)user;
    if (caller)
        seepient_go_receive(caller, event);
}
