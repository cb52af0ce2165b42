package seepient

// #include <seepient/seepient.h>
import "C"

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"time"
)

// A Store is one of yours, for [WithStore]. Its methods are called one at a time, in order, and may
// block for up to a minute, which is their context's deadline. They must not call this package,
// but for [AuditLink]. Every row belongs to a principal, and is invisible to the others.
type Store struct {
	handle *handle[*C.seepient_store]
}

// Check is the conformance suite: its error names the first rule that the store breaks. It leaves
// rows under principals that it makes up.
func (s *Store) Check() error {
	return s.use(func(store *C.seepient_store) error {
		return call(func(e errorOut) status { return C.seepient_store_check(store, e) })
	})
}

// Close lets go of the store, which goes on serving whatever was given it.
func (s *Store) Close() error {
	s.handle.close()
	return nil
}

func (s *Store) use(function func(*C.seepient_store) error) error {
	defer runtime.KeepAlive(s)
	return s.handle.use(function)
}

// AuditLink is the hash of an audit row, given that of the principal's row before it, if any.
func AuditLink(previous string, sequence int64, record string) (string, error) {
	var hash [C.SEEPIENT_HASH_SIZE]C.char
	err := call(func(errorOut) status {
		C.seepient_audit_link(optional(previous), C.int64_t(sequence), cString(record), &hash[0])
		return C.SEEPIENT_OK
	})
	return C.GoString(&hash[0]), err
}

// storeArguments has those of every method.
type storeArguments struct {
	SessionAppend
	Principal, RunID, Project, Document, Key, Value, Slug, Prefix string
	After, Before, KnownVersion, ExpectedVersion                  int64
	Limit                                                         int
	ExpiresAt                                                     Millis
	Rows                                                          []AuditEntry
	Tools                                                         []ToolRow
}

type (
	reply        map[string]any
	storeMethods func(ctx context.Context, method string, arguments *storeArguments) (reply, error)
)

type listing struct {
	items any
	err   error
}

// listed keeps a nil slice from becoming null.
func listed[T any](items []T, err error) listing {
	if items == nil {
		items = []T{}
	}
	return listing{items, err}
}

func (l listing) as(key string) (reply, error) { return reply{key: l.items}, l.err }

func newStore(kind C.seepient_store_kind, methods storeMethods) (*Store, error) {
	queue, err := newQueue()
	if err != nil {
		return nil, err
	}
	made := C.seepient_store_new_requests(kind, queue.events, 0)
	if made == nil {
		queue.close()
		return nil, statusError(C.SEEPIENT_NO_MEMORY)
	}
	go methods.serve(queue)
	s := &Store{}
	s.handle = own(s, made, func(store *C.seepient_store) { C.seepient_store_free(store) })
	return s, nil
}

// serve goes on until nothing uses the store.
func (m storeMethods) serve(queue *queue) {
	defer queue.close()
	for queue.park(); queue.c.kind != C.SEEPIENT_EVENT_STORE_CLOSED; queue.park() {
		request := queue.c.event
		if !C.seepient_event_is_open(request) {
			continue // it timed out behind a slow one, and its caller has been told that it failed
		}
		answer, err := m.perform(queue.copy())
		if err == nil {
			err = call(func(e errorOut) status { return C.seepient_event_answer_json(request, cString(answer), e) })
		}
		if err != nil {
			C.seepient_event_fail(request, cMessage(err.Error()))
		}
	}
}

func (m storeMethods) perform(request Event) (answer string, err error) {
	defer func() {
		if problem := recover(); problem != nil {
			err = fmt.Errorf("panic: %v", problem)
		}
	}()
	var data struct {
		Method    string
		Arguments storeArguments
	}
	if err := request.Decode(&data); err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	result, err := m(ctx, data.Method, &data.Arguments)
	if err == nil {
		return encode(result)
	}
	for _, code := range []Code{ErrConflict, ErrNotFound, ErrDenied} {
		if errors.Is(err, code) {
			return encode(reply{"status": code.Error()})
		}
	}
	return "", err
}
