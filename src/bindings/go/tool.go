package seepient

// #include <seepient/seepient.h>
import "C"

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"strings"
)

// A Tool is something that the model may call. A mistake in making one is reported by the call that
// is given its [WithTools].
type Tool struct {
	name    string
	entry   string // as the key tools would have it
	handler Handler
	inline  bool
	err     error
}

// String names the tool, and leaves out the rest of its entry, which can hold a key.
func (t Tool) String() string { return "Tool(" + t.name + ")" }

// GoString is [Tool.String], for %#v.
func (t Tool) GoString() string { return t.String() }

// Builtin is a built-in tool, a group of them or a stored tool, such as "read_file" or "core".
func Builtin(name string) *Tool { return Declared(name) }

// Declared is a tool that data alone defines, such as a connector or an HTTP tool: any value that
// marshals to an entry of the key tools.
func Declared(entry any) *Tool {
	text, err := encode(entry)
	return &Tool{entry: text, err: err}
}

// NewTool makes a tool of a function, which acts with all the authority of the process.
//
// In is a struct, whose schema [SchemaFor] makes. The model gets an Out that is a string or a
// []byte as it is, a [ToolOutput] with its images, and any other as JSON. It gets an error or a panic
// as a failed call. The function runs as a [Handler] does, so calls of it can overlap.
func NewTool[In, Out any](name, description string, function func(context.Context, In) (Out, error), options ...ToolOption) *Tool {
	answer := func(request *Request, output Out) error { return answerTool(request, output) }
	return define(name, description, map[string]any{"trust": "host"}, options, function, answer)
}

// NewPreparedTool makes a tool whose function only says what it would do, as one of the allowed
// operations. The gate judges that, shows it in an approval, and does it.
func NewPreparedTool[In any](name, description string, allowed []OperationKind, function func(context.Context, In) (Draft, error), options ...ToolOption) *Tool {
	keys := map[string]any{"trust": "prepared", "allowedOperationKinds": allowed}
	return define(name, description, keys, options, function, (*Request).AnswerDraft)
}

// ToolOutput is a result that has images.
type ToolOutput struct {
	Text   string  `json:"text"`
	Images []Image `json:"images,omitempty"`
}

// A ToolOption is a [Risk], or comes from [ToolKey], [RequireApproval] or [Inline].
type ToolOption interface {
	configure(tool *Tool, entry map[string]any)
}

// Risk picks a row of the consent table. A host tool that declares none is allowed by being listed.
type Risk string

// The risks.
const (
	RiskSafe Risk = "safe" // changes nothing, so it need not wait for its audit row
	RiskEdit Risk = "edit"
	RiskHigh Risk = "high"
)

func (r Risk) configure(_ *Tool, entry map[string]any) {
	declaration := map[string]any{}
	if former, ok := entry["declaration"].(map[string]any); ok {
		maps.Copy(declaration, former)
	}
	declaration["risk"] = r
	entry["declaration"] = declaration
}

type toolOption func(*Tool, map[string]any)

func (o toolOption) configure(tool *Tool, entry map[string]any) { o(tool, entry) }

// ToolKey sets any key of the tool's entry, such as a prepared tool's origins and secretRefs.
func ToolKey(key string, value any) ToolOption {
	return toolOption(func(_ *Tool, entry map[string]any) { entry[key] = value })
}

// RequireApproval asks for each call, in every consent mode.
func RequireApproval() ToolOption { return ToolKey("requireApproval", true) }

// Inline calls the function on the goroutine that reads the run, which saves waking two threads.
// Use it for one that never blocks: until it returns, the run yields nothing and cannot end.
func Inline() ToolOption {
	return toolOption(func(tool *Tool, _ map[string]any) { tool.inline = true })
}

type requestKey struct{}

// CallFrom tells a tool's function about its call, such as whose it is.
func CallFrom(ctx context.Context) (call Call, ok bool) {
	request, ok := ctx.Value(requestKey{}).(*Request)
	return call, ok && request.Decode(&call) == nil
}

func define[In, Out any](name, description string, entry map[string]any, options []ToolOption, function func(context.Context, In) (Out, error), answer func(*Request, Out) error) *Tool {
	schema, err := SchemaFor[In]()
	if err != nil {
		return &Tool{err: fmt.Errorf("the tool %s: %w", name, err)}
	}
	entry["definition"] = map[string]any{
		"type":     "function",
		"function": map[string]any{"name": name, "description": description, "parameters": schema},
	}
	tool := &Tool{name: name}
	for _, option := range options {
		option.configure(tool, entry)
	}
	tool.entry, tool.err = encode(entry)
	tool.handler = func(ctx context.Context, request *Request) error {
		var data struct{ Arguments In }
		if err := request.Decode(&data); err != nil {
			return fmt.Errorf("the arguments do not fit: %s", strings.TrimPrefix(err.Error(), "json: "))
		}
		output, err := function(context.WithValue(ctx, requestKey{}, request), data.Arguments)
		if err != nil {
			return err
		}
		return answer(request, output)
	}
	return tool
}

func answerTool(request *Request, output any) error {
	switch output := output.(type) {
	case string:
		return request.Answer(output)
	case []byte:
		return request.Answer(string(output))
	case json.RawMessage:
		return request.Answer(string(output))
	case ToolOutput, *ToolOutput:
		return request.AnswerJSON(output)
	}
	text, err := encode(output)
	if err != nil {
		return err
	}
	return request.Answer(text)
}

func (t *Tool) addTo(s *settings) error {
	if t == nil {
		return newError(ErrInvalidOption, "A tool is nil. Make it with NewTool or its like.")
	}
	if t.err != nil {
		return t.err
	}
	var callback C.seepient_callback
	if t.handler != nil {
		s.tools[t.name], callback = t, forward
	}
	return setter(func(s *settings) {
		C.seepient_options_add_tool_json(s.options, cString(t.entry), callback, nil, nil)
	})(s)
}
