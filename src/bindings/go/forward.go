package seepient

/*
#include <seepient/seepient.h>

void seepient_go_receive(uintptr_t caller, seepient_event *event);

static _Thread_local uintptr_t caller;

static uintptr_t swap_caller(uintptr_t next)
{
	uintptr_t former = caller;
	caller = next;
	return former;
}

void seepient_go_forward(seepient_event *event, void *user)
{
	if (caller)
		seepient_go_receive(caller, event);
}
*/
import "C"

import (
	"runtime"
	"runtime/cgo"
)

// forward is the only C callback; see trial.go. That a type has one also turns its feature on.
var forward = C.seepient_callback(C.seepient_go_forward)

// asCaller has the events that come to this thread during a function forwarded to the trial.
func (t *trial) asCaller(function func()) {
	caller := cgo.NewHandle(t)
	defer caller.Delete()
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	former := C.swap_caller(C.uintptr_t(caller))
	defer C.swap_caller(former)
	function()
}
