// Package seepient runs an LLM agent inside a Go program, with every effect behind one gate.
//
// A [Client] holds options. [Client.Ask] runs a prompt to its end, [Client.Stream] yields its
// events, and [Client.NewAgent] keeps a conversation. [NewTool] makes a tool of a typed function.
//
// Clients, agents, runtimes, stores and requests are safe for concurrent use. Those that have a
// Close method are also released when they are garbage collected. They can be closed in any order
// and more than once, and give [ErrClosed] afterwards.
package seepient

// #cgo pkg-config: seepient
// #include <seepient/seepient.h>
import "C"

import (
	"bytes"
	"encoding/json"
	"runtime"
	"strings"
	"sync"
	"unsafe"
)

// Version is that of the library in use.
func Version() string { return C.GoString(C.seepient_version()) }

// Display writes out control characters, bidirectional overrides and invalid UTF-8 as escapes, so
// that a model's text cannot steer a terminal. Tabs and line feeds stay.
func Display(text string) string {
	shown := C.seepient_string_to_display(pointer(text), C.size_t(len(text)))
	defer C.seepient_string_free(shown)
	return C.GoString(shown)
}

// A handle frees its C object once it is closed and the last call that uses it has returned.
type handle[P any] struct {
	mu      sync.Mutex
	object  P
	free    func(P)
	users   int
	closed  bool
	cleanup runtime.Cleanup
}

// own ties the object's life to its owner's, at the longest.
func own[T, P any](owner *T, object P, free func(P)) *handle[P] {
	h := &handle[P]{object: object, free: free}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.cleanup = runtime.AddCleanup(owner, (*handle[P]).close, h)
	return h
}

// use lends the object to a function. The owner must be kept alive until this returns.
func (h *handle[P]) use(function func(P) error) error {
	if h == nil || !h.enter() {
		return newError(ErrClosed, "It was closed, or not made by its constructor. Make a new one.")
	}
	defer h.leave()
	return function(h.object)
}

func (h *handle[P]) enter() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	if !h.closed {
		h.users++
	}
	return !h.closed
}

func (h *handle[P]) leave() {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.users--; h.users == 0 && h.closed {
		h.free(h.object)
	}
}

func (h *handle[P]) close() {
	if h == nil || !h.enter() {
		return
	}
	h.mu.Lock()
	h.closed = true
	h.cleanup.Stop()
	h.mu.Unlock()
	h.leave()
}

// Short names for what nearly every function of the ABI takes and gives.
type (
	cOptions = *C.seepient_options
	status   = C.seepient_status
	errorOut = **C.seepient_error
	valueOut = **C.seepient_value
)

// hasNUL unwinds from cString to call, so that no call site can forget the check.
type hasNUL struct{}

// cString is for use inside call. C would silently end the text at a NUL.
func cString(text string) *C.char {
	if strings.IndexByte(text, 0) >= 0 {
		panic(hasNUL{})
	}
	return pointer(text + "\x00")
}

// optional is cString, with NULL for the empty string.
func optional(text string) *C.char {
	if text == "" {
		return nil
	}
	return cString(text)
}

// cStrings makes an array that ends with NULL.
func cStrings(pins *runtime.Pinner, texts []string) **C.char {
	array := make([]*C.char, len(texts)+1)
	for i, text := range texts {
		array[i] = cString(text)
		pins.Pin(array[i])
	}
	return &array[0]
}

// pointer is for text that is passed with its length. It is never NULL.
func pointer(text string) *C.char {
	if text == "" {
		text = "\x00"
	}
	return (*C.char)(unsafe.Pointer(unsafe.StringData(text)))
}

func bytesPointer(data []byte) unsafe.Pointer {
	return unsafe.Pointer(pointer(unsafe.String(unsafe.SliceData(data), len(data))))
}

// call turns the status and the error of a function of the ABI into a Go error.
func call(function func(errorOut) status) (err error) {
	defer func() {
		if problem := recover(); problem == (hasNUL{}) {
			err = newError(ErrInvalidArgument, "The text has a NUL byte. Remove or escape it.")
		} else if problem != nil {
			panic(problem)
		}
	}()
	var failure *C.seepient_error
	code := function(&failure)
	if failure == nil {
		return statusError(code)
	}
	defer C.seepient_error_free(failure)
	return copyError(failure)
}

// fetch is call for a function that gives a value, which some do even as they fail.
func fetch[T any](function func(valueOut, errorOut) status) (decoded T, err error) {
	var value *C.seepient_value
	err = call(func(e errorOut) status { return function(&value, e) })
	if value == nil {
		return decoded, err
	}
	defer C.seepient_value_free(value)
	if failure := json.Unmarshal(valueJSON(value), &decoded); err == nil {
		err = failure
	}
	return decoded, err
}

func valueJSON(value *C.seepient_value) json.RawMessage {
	text := C.seepient_value_to_json(value)
	defer C.seepient_string_free(text)
	return json.RawMessage(C.GoString(text))
}

// encode is json.Marshal without the escapes for HTML, which a model would have to read.
func encode(value any) (string, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return "", wrapError(ErrInvalidArgument, err)
	}
	return strings.TrimSuffix(out.String(), "\n"), nil
}

// encodeOptional is encode, with the empty string for nil.
func encodeOptional(value any) (string, error) {
	text, err := encode(value)
	if text == "null" {
		text = ""
	}
	return text, err
}
