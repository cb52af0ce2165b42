package seepient

// #include <seepient/seepient.h>
import "C"

import (
	"context"
	"strings"
	"sync"
	"time"
	"unsafe"
)

// A Request is an event that its run waits on. Answer it once, from any goroutine. An answer gives
// [ErrStale] if it comes too late, and [ErrInvalidArgument] if the request does not take its kind.
type Request struct {
	Event
	ID uint64 // unique in its run; a webhook's is the payload's requestId

	ctx     context.Context
	cancel  context.CancelFunc
	owner   *dispatcher
	handled bool // by a Handler, whose context outlasts its answer

	mu    sync.Mutex
	event *C.seepient_event // nil once it needs no answer
}

// A Scope is how far an approval reaches. All but Once add a grant for the same targets.
type Scope int32

// The scopes.
const (
	Once       Scope = C.SEEPIENT_SCOPE_ONCE
	ForRun     Scope = C.SEEPIENT_SCOPE_RUN
	ForSession Scope = C.SEEPIENT_SCOPE_SESSION // until the agent is closed
	ForProject Scope = C.SEEPIENT_SCOPE_PROJECT // stored, for this principal and workspace
)

// Context is derived from the run's, and ends once the request needs no more work.
func (r *Request) Context() context.Context { return r.ctx }

// IsOpen reports whether the run still waits for the answer.
func (r *Request) IsOpen() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return !r.isOver() && bool(C.seepient_event_is_open(r.event))
}

// A handler can see its run's context end before the abort reaches the library. What it does about
// that must not pass for an answer.
func (r *Request) isOver() bool { return r.event == nil || r.owner.ctx.Err() != nil }

// Answer answers with text.
func (r *Request) Answer(text string) error {
	return r.settle(func(event *C.seepient_event, _ errorOut) status {
		return C.seepient_event_answer_bytes(event, unsafe.Pointer(pointer(text)), C.size_t(len(text)))
	})
}

// AnswerJSON answers with a value, as [encoding/json] marshals it.
func (r *Request) AnswerJSON(value any) error {
	text, err := encode(value)
	if err != nil {
		return err
	}
	return r.settle(func(event *C.seepient_event, e errorOut) status {
		return C.seepient_event_answer_json(event, cString(text), e)
	})
}

// Fail fails any request. For a tool, the model reads the message.
func (r *Request) Fail(message string) error {
	return r.settle(func(event *C.seepient_event, _ errorOut) status {
		return C.seepient_event_fail(event, cMessage(message))
	})
}

// Allow lets an action, a call or a run go on. Only an approval has use for the scope.
func (r *Request) Allow(scope Scope) error {
	return r.settle(func(event *C.seepient_event, _ errorOut) status {
		return C.seepient_event_allow(event, C.seepient_scope(scope))
	})
}

// Deny stops it. The model reads why a call was denied.
func (r *Request) Deny(message string) error {
	return r.settle(func(event *C.seepient_event, _ errorOut) status {
		return C.seepient_event_deny(event, cMessage(message))
	})
}

// Suspend stores the run in place of answering an approval or a webhook, and ends it with
// [ErrSuspended]. [ErrUnsupported] says why that cannot be done, and leaves the request open.
func (r *Request) Suspend() error {
	return r.settle(func(event *C.seepient_event, e errorOut) status {
		return C.seepient_event_suspend(event, e)
	})
}

// Stream sends part of the answer to a [RequestModel], which stays open.
func (r *Request) Stream(text string) error {
	return r.use(func(event *C.seepient_event, _ errorOut) status {
		return C.seepient_event_stream(event, cString(text))
	})
}

// cMessage is for text that must get through, since the run would wait for ever without it.
func cMessage(message string) *C.char {
	return optional(strings.ReplaceAll(message, "\x00", `\0`))
}

func (r *Request) use(function func(*C.seepient_event, errorOut) status) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.isOver() {
		return statusError(C.SEEPIENT_STALE)
	}
	return call(func(e errorOut) status { return function(r.event, e) })
}

// settle lets go of the event once it is answered, so that a long run does not pile them up.
func (r *Request) settle(answer func(*C.seepient_event, errorOut) status) error {
	if err := r.use(answer); err != nil {
		return err
	}
	r.owner.forget(r.ID)
	r.release()
	if !r.handled {
		r.cancel()
	}
	return nil
}

func (r *Request) failIfOpen(message string) {
	if r.IsOpen() {
		_ = r.Fail(message) // stale at worst
	}
}

func (r *Request) release() {
	r.mu.Lock()
	defer r.mu.Unlock()
	C.seepient_event_free(r.event)
	r.event = nil
}

func (r *Request) withdraw() {
	r.release()
	r.cancel()
}

// An Approval asks whether an action may happen. Its Text is the real effect, escaped for display.
type Approval struct {
	*Request `json:"-"`
	Action
}

// An Action is what the gate was asked to do. Escape its texts for where you show them.
type Action struct {
	CallID       string   `json:"callId"`
	Name         string   `json:"name"` // of the tool
	Authority    string   `json:"authority"`
	Operation    string   `json:"operation"`
	Risk         Risk     `json:"risk"`
	Reason       string   `json:"reason"`
	ActionDigest string   `json:"actionDigest"`
	ExpiresAt    Millis   `json:"expiresAt"`
	Title        string   `json:"title"`
	Summary      string   `json:"summary"`
	Effects      []Effect `json:"effects"`
	Diff         string   `json:"diff"`
}

// An Effect is one thing that an action reaches.
type Effect struct {
	Kind   string `json:"kind"`
	Target string `json:"target"`
	Access string `json:"access"`
}

// Millis is a time as the library stores it, in milliseconds since 1970.
type Millis int64

// Time converts it.
func (m Millis) Time() time.Time { return time.UnixMilli(int64(m)) }

// Middleware goes around a run. Each function may be nil. One that returns nil without answering
// lets the run go on, and an error or a panic ends it with [ErrDenied].
type Middleware struct {
	Name string
	// Before has the prompt as its Text. Answer replies in the model's place, and AnswerJSON changes
	// the prompt, systemPrompt, model, temperature, maxTokens or traceparent.
	Before Handler
	// After has the answer as its Text, which Answer replaces.
	After Handler
}

func (m Middleware) handle(ctx context.Context, request *Request) error {
	if request.Type == RequestBeforeRun {
		return allowing(m.Before)(ctx, request)
	}
	return allowing(m.After)(ctx, request)
}

// allowing makes "no objection" an answer.
func allowing(handler Handler) Handler {
	return func(ctx context.Context, request *Request) error {
		if handler != nil {
			if err := handler(ctx, request); err != nil || !request.IsOpen() {
				return err
			}
		}
		return request.Allow(Once)
	}
}
