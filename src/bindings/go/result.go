package seepient

// #include <seepient/seepient.h>
import "C"

import (
	"encoding/json"
	"sync"
)

// A Result is what a run had when it ended, however it ended. It holds nothing to close.
type Result struct {
	RunID        string
	Text         string          // of the model's last message
	FinishReason string          // "stop" if the answer is whole
	Output       json.RawMessage // the answer, if it is valid for the output schema

	rest func() *resultDetails
}

// Writing out and decoding a long run costs more than running it, so that waits until somebody looks.
type resultDetails struct {
	json json.RawMessage

	Reasoning string
	Usage     Usage
	ToolCalls []ToolCall
	Steps     []json.RawMessage
	Messages  []Message
}

// Usage counts tokens, and what they cost.
type Usage struct {
	PromptTokens     int64    `json:"promptTokens"`
	CompletionTokens int64    `json:"completionTokens"`
	TotalTokens      int64    `json:"totalTokens"`
	CachedTokens     int64    `json:"cachedTokens"`
	ReasoningTokens  int64    `json:"reasoningTokens"`
	Cost             *float64 `json:"cost"` // in US dollars, or nil if it is not known
}

// A ToolCall is one that the model made. In a [Message] it has no outcome.
type ToolCall struct {
	ID        string          `json:"id"`
	Name      string          `json:"name"`
	Arguments json.RawMessage `json:"arguments"`
	Result    string          `json:"result"`
	Success   bool            `json:"success"`
}

// A Message is one of a conversation. Those of the role "tool" have the last three fields.
type Message struct {
	Role       string     `json:"role"`
	Content    string     `json:"content"`
	Reasoning  string     `json:"reasoning,omitempty"`
	Images     []Image    `json:"images,omitempty"`
	ToolCalls  []ToolCall `json:"toolCalls,omitempty"`
	ToolCallID string     `json:"toolCallId,omitempty"`
	Name       string     `json:"name,omitempty"`
	Success    bool       `json:"success,omitempty"`
}

// An Image is the bytes of a file, such as one of the type "image/png".
type Image struct {
	MediaType string `json:"mediaType"`
	Data      []byte `json:"data"`
}

// Reasoning is what the model thought aloud.
func (r *Result) Reasoning() string { return r.details().Reasoning }

// Usage is that of all the run's model calls.
func (r *Result) Usage() Usage { return r.details().Usage }

// ToolCalls are the run's calls, each with its outcome.
func (r *Result) ToolCalls() []ToolCall { return r.details().ToolCalls }

// Steps are the run's texts and calls, in order and with their times.
func (r *Result) Steps() []json.RawMessage { return r.details().Steps }

// Messages are those that the run added to its conversation.
func (r *Result) Messages() []Message { return r.details().Messages }

// MarshalJSON gives the whole result, as `seepient ask --json` prints it.
func (r Result) MarshalJSON() ([]byte, error) { return r.details().json.MarshalJSON() }

func (r *Result) details() *resultDetails {
	if r.rest == nil {
		return &resultDetails{}
	}
	return r.rest()
}

func newResult(from *C.seepient_result) (*Result, *Error) {
	details := &resultDetails{}
	kept := own(details, C.seepient_result_retain(from), func(r *C.seepient_result) { C.seepient_result_free(r) })
	result := &Result{
		RunID:        C.GoString(C.seepient_result_run_id(from)),
		Text:         C.GoString(C.seepient_result_text(from)),
		FinishReason: C.GoString(C.seepient_result_finish_reason(from)),
		rest: sync.OnceValue(func() *resultDetails {
			defer kept.close()
			// The library wrote it, and a member that does not fit leaves the others whole.
			_ = kept.use(details.read)
			return details
		}),
	}
	if output := C.seepient_result_output(from); output != nil {
		result.Output = valueJSON(output)
	}
	reason := C.seepient_result_error(from)
	if reason == nil {
		return result, nil
	}
	failure := copyError(reason)
	failure.Result = result
	return result, failure
}

func (d *resultDetails) read(from *C.seepient_result) error {
	d.json = []byte(C.GoString(C.seepient_result_json(from)))
	return json.Unmarshal(d.json, d)
}
