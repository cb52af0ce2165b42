package seepient

// Trying a tool or an MCP server makes a run that has no form with a queue. Its events come to a C
// callback on the calling thread, which leads them to the handlers that any other run has.

// #include <seepient/seepient.h>
import "C"

import (
	"context"
	"errors"
	"runtime/cgo"
)

type trial struct {
	dispatcher
	abort   func()
	problem any // a hook's panic, which must not unwind through C
}

//export seepient_go_receive
func seepient_go_receive(caller C.uintptr_t, event *C.seepient_event) {
	t := cgo.Handle(caller).Value().(*trial)
	defer func() {
		if problem := recover(); problem != nil {
			t.problem = problem
			t.abort()
		}
	}()
	var v view
	v.show(event)
	t.receive(&v)
}

// try is query for a call that makes a run, which the context can abort.
func try[T any](ctx context.Context, c *Client, function func(cOptions, valueOut, errorOut) status) (value T, err error) {
	token := &handle[*C.seepient_cancel]{object: C.seepient_cancel_new(), free: freeCancel}
	defer token.close()
	t := &trial{abort: func() { _ = token.use(triggerCancel) }} // closed once the call is over
	defer context.AfterFunc(ctx, t.abort)()
	cancellable, err := c.With(setter(func(s *settings) {
		C.seepient_options_set_cancel(s.options, token.object)
		if !s.handled.has(EventWithdrawn) {
			s.listen(EventWithdrawn)
		}
	}))
	if err != nil {
		return value, err
	}
	defer cancellable.Close()
	t.prepare(ctx, c.handlers, false)
	defer t.withdrawAll()

	t.asCaller(func() { value, err = query[T](ctx, cancellable, function) })
	if t.problem != nil {
		panic(t.problem)
	}
	if failure := (*Error)(nil); errors.As(err, &failure) && failure.cause == nil {
		err = blame(ctx, failure)
	}
	return value, err
}

func freeCancel(token *C.seepient_cancel) { C.seepient_cancel_free(token) }

func triggerCancel(token *C.seepient_cancel) error {
	C.seepient_cancel_trigger(token)
	return nil
}
