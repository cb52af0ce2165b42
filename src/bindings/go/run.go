package seepient

// #include <seepient/seepient.h>
import "C"

import (
	"context"
	"errors"
	"iter"
	"sync/atomic"
	"time"
)

// A starter begins a run whose events go to the queue, and says who deals with them.
type starter func(*C.seepient_queue, **C.seepient_run, func(*handlers)) error

// A run is read by the goroutine that started it, through a queue of its own.
type run struct {
	dispatcher
	queue   *queue
	handle  *handle[*C.seepient_run]
	unwatch func() bool
	done    bool
	slow    bool          // its last event was long in coming
	held    time.Duration // in C, since it last gave the scheduler a turn
}

func begin(ctx context.Context, start starter, streamed bool) (*run, error) {
	if ctx.Err() != nil {
		return nil, abortedBy(ctx)
	}
	queue, err := newQueue()
	if err != nil {
		return nil, err
	}
	r := &run{queue: queue}
	var started *C.seepient_run
	err = start(queue.events, &started, func(h *handlers) {
		r.prepare(ctx, h, streamed)
		r.mute()
	})
	if err != nil {
		queue.close()
		return nil, err
	}
	running.Add(1)
	r.handle = &handle[*C.seepient_run]{object: started, free: freeRun}
	r.unwatch = context.AfterFunc(ctx, r.abort)
	return r, nil
}

func freeRun(run *C.seepient_run) { C.seepient_run_free(run) }

func (r *run) mute() {
	wanted := r.yielded | r.handlers.handled | EventWithdrawn.bit() | EventDone.bit()
	for kind := EventText; kind <= EventCompaction; kind++ {
		if !wanted.has(kind) {
			C.seepient_queue_mute(r.queue.events, C.seepient_event_type(kind))
		}
	}
	if !wanted.has(RequestWebhook) {
		C.seepient_queue_mute(r.queue.events, C.SEEPIENT_REQUEST_WEBHOOK)
	}
}

func (r *run) abort() {
	_ = r.handle.use(func(run *C.seepient_run) error { // closed once the run has ended
		C.seepient_run_abort(run)
		return nil
	})
}

var (
	running atomic.Int64 // runs in this process
	lending atomic.Bool  // whether one of them holds a thread
)

// After this long in C, the scheduler takes a thread's processor away, at more cost than parking.
const longWait = 10 * time.Millisecond

// wait parks the goroutine. But the process's only run, while its events come fast, lends its thread
// to the library, which saves two wake-ups for each. So runs never hold more than one thread.
func (r *run) wait() {
	if running.Load() > 1 {
		r.queue.park()
		return
	}
	since := time.Now()
	if !r.slow && lending.CompareAndSwap(false, true) {
		r.queue.block()
		lending.Store(false)
	} else {
		r.queue.park()
	}
	waited := time.Since(since)
	r.slow = waited > longWait
	// A goroutine that seems never to yield is preempted, and that sets the runtime's monitor
	// polling every 20 µs.
	if r.held += waited; r.held > longWait/3 && !r.slow {
		r.held = 0
		yieldInPlace()
	}
}

// next gives the next event that the reader wants. The last is EventDone, with the run's error.
func (r *run) next() (Event, error) {
	for {
		r.wait()
		r.done = r.queue.c.kind == C.SEEPIENT_EVENT_DONE
		event, failure := r.receive(&r.queue.view)
		if failure != nil {
			return event, blame(r.ctx, failure)
		}
		if r.done || event.Request != nil || (r.yielded & notices).has(event.Type) {
			return event, nil
		}
	}
}

// end aborts the run if it goes on, and waits until its rows are written and its agent is idle.
func (r *run) end() {
	r.unwatch()
	r.handle.close()
	r.withdrawAll()
	for !r.done {
		r.wait()
		r.done = r.queue.c.kind == C.SEEPIENT_EVENT_DONE
	}
	running.Add(-1)
	r.queue.close()
}

func complete(ctx context.Context, start starter) (*Result, error) {
	r, err := begin(ctx, start, false)
	if err != nil {
		return nil, err
	}
	defer r.end()
	last, err := r.next()
	return last.Result, err
}

func stream(ctx context.Context, start starter) iter.Seq2[Event, error] {
	return func(yield func(Event, error) bool) {
		r, err := begin(ctx, start, true)
		if err != nil {
			yield(Event{}, err)
			return
		}
		defer r.end()
		for !r.done && yield(r.next()) {
		}
	}
}

func abortedBy(ctx context.Context) error {
	return blame(ctx, newError(ErrAborted, "The context had ended, so nothing was done."))
}

// blame makes an abort that the context caused wrap its error.
func blame(ctx context.Context, failure *Error) error {
	if failure.Code == ErrAborted && ctx.Err() != nil {
		failure.cause = errors.Join(ctx.Err(), context.Cause(ctx))
		failure.Message += " (" + context.Cause(ctx).Error() + ")"
	}
	return failure
}
