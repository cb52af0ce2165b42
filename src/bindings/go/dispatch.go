package seepient

// #include <seepient/seepient.h>
import "C"

import (
	"context"
	"fmt"
	"maps"
	"sync"
)

// A Handler answers a request, on a goroutine of its own. Its context ends when the request is
// withdrawn or the run is over. An error, a panic or no answer fails the request.
type Handler func(ctx context.Context, request *Request) error

// handlers are the part of a client's options that stays in Go. They do not change once in use.
type handlers struct {
	hooks      map[EventType][]func(Event)
	requests   map[EventType]Handler
	tools      map[string]*Tool
	middleware map[string]Middleware
	handled    typeSet // those that have a hook or a handler
	streamed   typeSet
	sse        bool
}

func newHandlers() *handlers {
	return &handlers{
		hooks:      map[EventType][]func(Event){},
		requests:   map[EventType]Handler{},
		tools:      map[string]*Tool{},
		middleware: map[string]Middleware{},
		streamed:   notices,
	}
}

func (h *handlers) clone() *handlers {
	copied := *h
	copied.hooks, copied.requests = maps.Clone(h.hooks), maps.Clone(h.requests)
	copied.tools, copied.middleware = maps.Clone(h.tools), maps.Clone(h.middleware)
	return &copied
}

// find gives a request's handler, if it has one, and whether that needs no goroutine.
func (h *handlers) find(kind EventType, event *C.seepient_event) (handler Handler, inline bool) {
	switch kind {
	case RequestTool, RequestPrepare:
		if tool := h.tools[C.GoString(C.seepient_event_tool_name(event))]; tool != nil {
			return tool.handler, tool.inline
		}
	case RequestBeforeRun, RequestAfterRun:
		if layer, found := h.middleware[C.GoString(C.seepient_event_tool_name(event))]; found {
			return layer.handle, false
		}
	}
	return h.requests[kind], false
}

// A dispatcher hands the events of one run to hooks and handlers.
type dispatcher struct {
	ctx      context.Context
	handlers *handlers
	yielded  typeSet

	mu   sync.Mutex
	open map[uint64]*Request
}

func (d *dispatcher) prepare(ctx context.Context, h *handlers, streamed bool) {
	d.ctx, d.handlers = ctx, h
	if streamed {
		d.yielded = h.streamed
	}
}

// receive deals with the event in view, and gives a copy of it. Only EventDone has an error.
func (d *dispatcher) receive(v *view) (event Event, failure *Error) {
	event = v.copy()
	if d.handlers.sse {
		text := C.seepient_event_to_sse(v.c.event)
		event.SSE = C.GoString(text)
		C.seepient_string_free(text)
	}
	switch {
	case event.Type.isRequest():
		event.Request = d.route(event, v)
	case event.Type == EventWithdrawn:
		d.withdraw(event)
	case event.Type == EventDone:
		event.Result, failure = newResult(C.seepient_event_result(v.c.event))
	}
	for _, hook := range d.handlers.hooks[event.Type] {
		hook(event)
	}
	return event, failure
}

// route gives the request back if it is for the reader of the stream to answer.
func (d *dispatcher) route(event Event, v *view) *Request {
	handler, inline := d.handlers.find(event.Type, v.c.event)
	if handler == nil && !d.yielded.has(event.Type) {
		C.seepient_event_dispatch(v.c.event, nil) // the library knows what no answer means
		return nil
	}
	request := &Request{Event: event, ID: uint64(v.c.request_id), owner: d}
	request.event = C.seepient_event_retain(v.c.event)
	request.ctx, request.cancel = context.WithCancel(d.ctx)
	d.mu.Lock()
	if d.open == nil {
		d.open = map[uint64]*Request{}
	}
	d.open[request.ID] = request
	d.mu.Unlock()

	if handler == nil {
		return request
	}
	request.handled = true
	if inline {
		serve(handler, request)
	} else {
		go serve(handler, request)
	}
	return nil
}

func serve(handler Handler, request *Request) {
	defer request.cancel()
	if !request.IsOpen() {
		return
	}
	message := "The handler returned without an answer."
	defer func() {
		if problem := recover(); problem != nil {
			message = fmt.Sprint("panic: ", problem)
		}
		request.failIfOpen(message)
	}()
	if err := handler(request.ctx, request); err != nil {
		message = err.Error()
	}
}

func (d *dispatcher) forget(id uint64) *Request {
	d.mu.Lock()
	defer d.mu.Unlock()
	request := d.open[id]
	delete(d.open, id)
	return request
}

func (d *dispatcher) withdraw(event Event) {
	var data struct{ RequestID uint64 }
	if event.Decode(&data) != nil {
		return
	}
	if request := d.forget(data.RequestID); request != nil {
		request.withdraw()
	}
}

func (d *dispatcher) withdrawAll() {
	d.mu.Lock()
	open := d.open
	d.open = nil
	d.mu.Unlock()
	for _, request := range open {
		request.withdraw()
	}
}
