package seepient

/*
#include <string.h>
#include <seepient/seepient.h>

// All of an event, so that it takes one call to read.
typedef struct {
	seepient_event *event;
	seepient_event_type kind;
	int64_t time;
	uint64_t request_id;
	size_t deltas, text_length, json_length, run_id_length;
	const char *text, *json, *run_id;
} event_view;

static bool view_event(event_view *view, seepient_event *event)
{
	const char *json = seepient_event_json(event), *run_id = seepient_event_run_id(event);
	*view = (event_view){
		event, seepient_event_get_type(event), seepient_event_time(event),
		seepient_event_request_id(event), seepient_event_delta_count(event),
		seepient_event_text_length(event), strlen(json), strlen(run_id),
		seepient_event_text(event), json, run_id};
	return event;
}

// Frees the event that was in view.
static bool view_next(event_view *view, seepient_queue *queue, int32_t timeout_ms)
{
	seepient_event_free(view->event);
	return view_event(view, seepient_queue_next(queue, timeout_ms));
}
*/
import "C"

import (
	"os"
	"strings"
	"syscall"
	"time"
	"unsafe"
)

// A view shows one event, whose memory is C's.
type view struct {
	c     C.event_view
	runID string // of the last event, which the next nearly always shares
}

func (v *view) show(event *C.seepient_event) { C.view_event(&v.c, event) }

func (v *view) copy() Event {
	if id := borrow(v.c.run_id, v.c.run_id_length); id != v.runID {
		v.runID = strings.Clone(id)
	}
	event := Event{
		Type:   EventType(v.c.kind),
		RunID:  v.runID,
		Time:   time.UnixMilli(int64(v.c.time)),
		Text:   strings.Clone(borrow(v.c.text, v.c.text_length)),
		Deltas: int(v.c.deltas),
	}
	if int(v.c.json_length) > len("{}") {
		event.Data = []byte(borrow(v.c.json, v.c.json_length))
	}
	return event
}

func borrow(text *C.char, length C.size_t) string {
	return unsafe.String((*byte)(unsafe.Pointer(text)), length)
}

// A queue belongs to the one goroutine that reads it.
type queue struct {
	view
	events *C.seepient_queue
	file   *os.File // nil until the first wait in the poller
	poller syscall.RawConn
	ready  func(uintptr) bool
}

func newQueue() (*queue, error) {
	events := C.seepient_queue_new()
	if events == nil {
		return nil, statusError(C.SEEPIENT_NO_MEMORY)
	}
	return &queue{events: events}, nil
}

func (q *queue) take(timeoutMs C.int32_t) bool {
	return bool(C.view_next(&q.c, q.events, timeoutMs))
}

// park waits for the next event in Go's poller, which takes no thread.
func (q *queue) park() {
	if q.file == nil && q.take(0) {
		return
	}
	// A process that is out of descriptors must still see its runs end.
	if (q.file == nil && !q.watch()) || q.poller.Read(q.ready) != nil {
		q.block()
	}
}

// block waits for the next event in C, where the thread may do the library's I/O meanwhile.
func (q *queue) block() { q.take(-1) }

// watch gives the poller a copy of the descriptor, because a File closes the one that it has.
func (q *queue) watch() bool {
	flag := C.seepient_queue_fd(q.events)
	copied, _, failure := syscall.Syscall(syscall.SYS_FCNTL, uintptr(flag), syscall.F_DUPFD_CLOEXEC, 0)
	if failure != 0 {
		return false
	}
	q.file = os.NewFile(copied, "seepient queue")
	q.poller, _ = q.file.SyscallConn() // fails only for a nil file
	q.ready = func(uintptr) bool { return q.take(0) }
	return true
}

func (q *queue) close() {
	if q.file != nil {
		q.file.Close()
	}
	C.seepient_event_free(q.c.event)
	C.seepient_queue_free(q.events)
}
