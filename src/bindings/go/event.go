package seepient

// #include <seepient/seepient.h>
import "C"

import (
	"encoding/json"
	"time"
	"unsafe"
)

// An EventType says what an event's Text and Data hold. <seepient/event.h> describes each, and the
// answers that a request takes. Later versions add types.
type EventType int32

// What a run tells you.
const (
	EventText       EventType = C.SEEPIENT_EVENT_TEXT
	EventReasoning  EventType = C.SEEPIENT_EVENT_REASONING
	EventModelStart EventType = C.SEEPIENT_EVENT_MODEL_START
	EventModelEnd   EventType = C.SEEPIENT_EVENT_MODEL_END
	EventToolCall   EventType = C.SEEPIENT_EVENT_TOOL_CALL
	EventToolResult EventType = C.SEEPIENT_EVENT_TOOL_RESULT
	EventStep       EventType = C.SEEPIENT_EVENT_STEP
	EventWithdrawn  EventType = C.SEEPIENT_EVENT_WITHDRAWN
	EventError      EventType = C.SEEPIENT_EVENT_ERROR
	EventDone       EventType = C.SEEPIENT_EVENT_DONE
	EventToolOutput EventType = C.SEEPIENT_EVENT_TOOL_OUTPUT
	EventWidget     EventType = C.SEEPIENT_EVENT_WIDGET
	EventWarning    EventType = C.SEEPIENT_EVENT_WARNING
	EventLog        EventType = C.SEEPIENT_EVENT_LOG
	EventCompaction EventType = C.SEEPIENT_EVENT_COMPACTION
)

// What a run asks of you, and waits for.
const (
	RequestTool        EventType = C.SEEPIENT_REQUEST_TOOL
	RequestPrepare     EventType = C.SEEPIENT_REQUEST_PREPARE
	RequestApproval    EventType = C.SEEPIENT_REQUEST_APPROVAL
	RequestToken       EventType = C.SEEPIENT_REQUEST_TOKEN
	RequestModel       EventType = C.SEEPIENT_REQUEST_MODEL
	RequestReadFile    EventType = C.SEEPIENT_REQUEST_READ_FILE
	RequestCommitFiles EventType = C.SEEPIENT_REQUEST_COMMIT_FILES
	RequestWebhook     EventType = C.SEEPIENT_REQUEST_WEBHOOK
	RequestBeforeTool  EventType = C.SEEPIENT_REQUEST_BEFORE_TOOL
	RequestBeforeRun   EventType = C.SEEPIENT_REQUEST_BEFORE_RUN
	RequestAfterRun    EventType = C.SEEPIENT_REQUEST_AFTER_RUN
	RequestElicitation EventType = C.SEEPIENT_REQUEST_ELICITATION
	RequestLogin       EventType = C.SEEPIENT_REQUEST_LOGIN
)

func (t EventType) isRequest() bool { return t >= RequestTool }

// A typeSet has one bit for each type.
type typeSet uint64

const notices typeSet = 1<<RequestTool - 1

func (t EventType) bit() typeSet       { return 1 << uint32(t) }
func (s typeSet) has(t EventType) bool { return s&t.bit() != 0 }

// An Event is something that a run tells or asks. It is a copy, and yours to keep.
type Event struct {
	Type    EventType
	RunID   string
	Time    time.Time
	Text    string
	Deltas  int             // how many of the provider's deltas were merged into Text
	Data    json.RawMessage // an object, or nil if the type has none
	SSE     string          // the bytes to send to a browser, with [WithSSE]
	Result  *Result         // of EventDone
	Request *Request        // of a request that was asked for with [WithEvents]
}

// Decode unmarshals the event's data, such as that of EventToolCall into a [Call].
func (e Event) Decode(target any) error {
	if e.Data == nil {
		return nil
	}
	return json.Unmarshal(e.Data, target)
}

// A Call is the data of an event or a request about a tool. Each type fills in what it knows.
type Call struct {
	CallID      string          `json:"callId"`
	Name        string          `json:"name"`
	Arguments   json.RawMessage `json:"arguments"`
	PrincipalID string          `json:"principalId"`
	Metadata    json.RawMessage `json:"metadata"`
	Success     bool            `json:"success"`
	Workspace   struct {
		Root string `json:"canonicalRoot"`
	} `json:"workspace"`
}

// SSEHeaders are those of a response that carries [Event.SSE], in the form of an http.Header.
func SSEHeaders() map[string][]string {
	headers := map[string][]string{}
	for pair := C.seepient_sse_headers(); *pair != nil; pair = after(after(pair)) {
		headers[C.GoString(*pair)] = []string{C.GoString(*after(pair))}
	}
	return headers
}

func after(item **C.char) **C.char {
	return (**C.char)(unsafe.Add(unsafe.Pointer(item), unsafe.Sizeof(*item)))
}
