package seepient

// #include <seepient/seepient.h>
import "C"

import "runtime"

// A Draft is what a prepared tool would do. An approval shows its title and summary, which may be
// empty, above the real effect.
type Draft struct {
	Risk           Risk
	Title, Summary string
	Operation      Operation
}

// An Operation is a [Return], [ReadFile], [CommitFiles], [Process] or [HTTPRequest].
type Operation interface {
	describe(*C.seepient_draft)
}

// An OperationKind is one that a prepared tool may draft.
type OperationKind string

// The kinds, in the order of [Operation].
const (
	OpNone        OperationKind = "none"
	OpReadFile    OperationKind = "read-file"
	OpCommitFiles OperationKind = "commit-files"
	OpProcess     OperationKind = "process"
	OpBroker      OperationKind = "broker"
)

// Return has no effect, and is the tool's result.
type Return string

// ReadFile reads this path. A relative one starts at the workspace.
type ReadFile string

// CommitFiles makes all of its changes, or none.
type CommitFiles []FileChange

// A FileChange writes or deletes one file.
type FileChange struct {
	Path    string
	Content []byte
	Delete  bool
}

// Process runs a program with its arguments in the sandbox, with no shell.
type Process []string

// HTTPRequest makes one request.
type HTTPRequest struct {
	Method, URL string
	Headers     []Header
	Body        []byte
}

// A Header is sent as its Value and then the secret, if it names one of the tool's secretRefs.
type Header struct{ Name, Value, SecretRef string }

func (r Return) describe(draft *C.seepient_draft) { C.seepient_draft_return(draft, cString(string(r))) }

func (r ReadFile) describe(draft *C.seepient_draft) {
	C.seepient_draft_read_file(draft, cString(string(r)))
}

func (changes CommitFiles) describe(draft *C.seepient_draft) {
	for _, change := range changes {
		if change.Delete {
			C.seepient_draft_delete_file(draft, cString(change.Path))
		} else {
			C.seepient_draft_write_file(draft, cString(change.Path),
				bytesPointer(change.Content), C.size_t(len(change.Content)))
		}
	}
}

func (p Process) describe(draft *C.seepient_draft) {
	var pins runtime.Pinner
	defer pins.Unpin()
	C.seepient_draft_run(draft, cStrings(&pins, p))
}

func (r HTTPRequest) describe(draft *C.seepient_draft) {
	body := bytesPointer(r.Body)
	if r.Body == nil {
		body = nil
	}
	C.seepient_draft_http(draft, cString(r.Method), cString(r.URL), body, C.size_t(len(r.Body)))
	for _, h := range r.Headers {
		if h.SecretRef == "" {
			C.seepient_draft_header(draft, cString(h.Name), cString(h.Value))
		} else {
			C.seepient_draft_secret_header(draft, cString(h.Name), cString(h.Value), cString(h.SecretRef))
		}
	}
}

func (r Risk) number() C.seepient_risk {
	switch r {
	case "":
		return C.SEEPIENT_RISK_UNDECLARED
	case RiskSafe:
		return C.SEEPIENT_RISK_SAFE
	case RiskEdit:
		return C.SEEPIENT_RISK_EDIT
	case RiskHigh:
		return C.SEEPIENT_RISK_HIGH
	}
	return -1 // for the library to refuse
}

// AnswerDraft answers a [RequestPrepare].
func (r *Request) AnswerDraft(draft Draft) error {
	return r.settle(func(event *C.seepient_event, e errorOut) status {
		built := C.seepient_draft_new(draft.Risk.number(), optional(draft.Title), optional(draft.Summary))
		defer C.seepient_draft_free(built)
		if draft.Operation != nil {
			draft.Operation.describe(built)
		}
		return C.seepient_event_answer_draft(event, built, e)
	})
}

// PutArtifact keeps bytes with a [RequestPrepare], for a draft in JSON to use as {"artifact": id}.
func (r *Request) PutArtifact(data []byte) (id uint32, err error) {
	err = r.use(func(event *C.seepient_event, _ errorOut) status {
		if id = uint32(C.seepient_event_put_artifact(event, bytesPointer(data), C.size_t(len(data)))); id == 0 {
			return C.SEEPIENT_INVALID_ARGUMENT
		}
		return C.SEEPIENT_OK
	})
	return id, err
}
