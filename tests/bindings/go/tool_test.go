package tests

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"seepient"
)

func tool[Out any](function func(context.Context) (Out, error), options ...seepient.ToolOption) seepient.Option {
	return seepient.WithTools(seepient.NewTool("it", "A tool.", func(ctx context.Context, _ none) (Out, error) {
		return function(ctx)
	}, options...))
}

func gives[Out any](output Out, options ...seepient.ToolOption) seepient.Option {
	return tool(func(context.Context) (Out, error) { return output, nil }, options...)
}

var callsIt = calls("it", object{})

func TestEachKindOfOutputReachesTheModel(t *testing.T) {
	client := newClient(t, callsIt)
	for want, option := range map[string]seepient.Option{
		"as it is":      gives("as it is"),
		"bytes":         gives([]byte("bytes"), seepient.Inline()),
		`{"tag":"<b>"}`: gives(object{"tag": "<b>"}),
	} {
		same(t, must(client.Ask(t.Context(), "Go", option)).Text, want)
	}
	images := []seepient.Image{{MediaType: "image/png", Data: []byte("\x89PNG\r\n\x1a\n")}}
	result := must(client.Ask(t.Context(), "Go", gives(seepient.ToolOutput{Text: "Look", Images: images})))
	same(t, result.Messages()[2].Images, images)
}

func TestHoweverAToolFailsTheModelIsTold(t *testing.T) {
	client := newClient(t, callsIt)
	for want, option := range map[string]seepient.Option{
		`no\0luck`:          tool(func(context.Context) (int, error) { return 0, errors.New("no\x00luck") }),
		"panic: boom":       tool(func(context.Context) (int, error) { panic("boom") }),
		"panic: inline":     tool(func(context.Context) (int, error) { panic("inline") }, seepient.Inline()),
		"without an answer": tool(func(context.Context) (int, error) { runtime.Goexit(); return 0, nil }),
		"unsupported type":  gives(make(chan int)),
	} {
		call := must(client.Ask(t.Context(), "Go", option)).ToolCalls()[0]
		same(t, call.Success, false)
		contains(t, call.Result, want)
	}
}

func TestArgumentsThatBreakTheirTagsNeverReachTheFunction(t *testing.T) {
	type input struct {
		Unit  string `json:"unit" enum:"km,mi" default:"km"`
		Count *int8  `json:"count" minimum:"1"`
	}
	measure := seepient.NewTool("measure", "", func(_ context.Context, in input) (input, error) { return in, nil })
	result := must(newClient(t, seepient.WithTools(measure)).Ask(t.Context(), "Go", calls("measure",
		object{}, object{"unit": "mi", "count": 2}, object{"count": nil},
		object{"unit": "ly"}, object{"UNIT": "ly"}, object{"count": 0}, object{"count": 300})))
	var outcomes []string
	for _, call := range result.ToolCalls() {
		if call.Success {
			outcomes = append(outcomes, call.Result)
		}
	}
	same(t, outcomes, []string{`{"unit":"km","count":null}`, `{"unit":"mi","count":2}`, `{"unit":"km","count":null}`})
}

func TestCallsOfOneStepOverlapAndKnowTheirContext(t *testing.T) {
	type key none
	var both sync.WaitGroup
	both.Add(2)
	meet := tool(func(ctx context.Context) (string, error) {
		both.Done()
		both.Wait()
		call, _ := seepient.CallFrom(ctx)
		return fmt.Sprint(ctx.Value(key{}), call.Name, string(call.Metadata)), nil
	}, seepient.RiskSafe)
	client := newClient(t, meet, calls("it", object{}, object{}), seepient.With("metadata", object{"u": 1}))
	same(t, must(client.Ask(context.WithValue(t.Context(), key{}, "v"), "Go")).Text, `vit{"u":1}`+"\n"+`vit{"u":1}`)
}

func TestAnAbortEndsAToolsContextAndDoesNotWaitForIt(t *testing.T) {
	var agent *seepient.Agent
	cancelled := make(chan none)
	agent = must(newClient(t, callsIt, tool(func(ctx context.Context) (string, error) {
		agent.Abort()
		<-ctx.Done()
		cancelled <- none{}
		return "late", nil
	})).NewAgent())
	fails(t, errorOf(agent.Chat(t.Context(), "Go")), seepient.ErrAborted)
	<-cancelled
}

func TestAToolThatGivesUpWithItsContextDoesNotLetTheRunGoOn(t *testing.T) {
	client := newClient(t, callsIt)
	for range 20 {
		ctx, cancel := context.WithCancel(t.Context())
		givesUp := tool(func(ctx context.Context) (int, error) { cancel(); return 0, ctx.Err() }, seepient.Inline())
		result, err := client.Ask(ctx, "Go", givesUp)
		fails(t, err, context.Canceled)
		same(t, strings.Contains(result.ToolCalls()[0].Result, context.Canceled.Error()), false)
	}
}

func TestAnApprovalThatExpiresEndsItsContextWhileTheRunGoesOn(t *testing.T) {
	late := make(chan error, 1)
	client := newClient(t, callsIt, gives("done", seepient.RequireApproval()), seepient.With("approvalTimeoutMs", 300),
		seepient.WithEvents(seepient.RequestApproval, seepient.EventToolResult))
	var request *seepient.Request
	for event, err := range client.Stream(t.Context(), "Go") {
		if check(err); event.Request != nil {
			request = event.Request
		} else if event.Type == seepient.EventToolResult {
			same(t, request.Context().Err(), context.Canceled)
			late <- request.Allow(seepient.Once)
		}
	}
	fails(t, <-late, seepient.ErrStale)
}

func TestARequestInAStreamIsAnsweredOnceFromAnywhere(t *testing.T) {
	client := newClient(t, callsIt, gives("done", seepient.RiskHigh), seepient.WithEvents(seepient.RequestApproval))
	var request *seepient.Request
	for event, err := range client.Stream(t.Context(), "Go") {
		if check(err); event.Type == seepient.EventDone {
			same(t, event.Result.Text, "done")
			continue
		}
		request = event.Request
		fails(t, request.Answer("yes"), seepient.ErrInvalidArgument)
		same(t, request.IsOpen(), true)
		go request.Allow(seepient.Once)
	}
	fails(t, request.Deny(""), seepient.ErrStale)
	// Ask has no reader, and must not wait for one.
	same(t, must(client.Ask(t.Context(), "Go")).ToolCalls()[0].Success, false)
}

func TestOnlyAllowingAllows(t *testing.T) {
	client := newClient(t, callsIt, gives("done", seepient.RequireApproval()))
	for _, approver := range []func(context.Context, *seepient.Approval) error{
		func(context.Context, *seepient.Approval) error { return nil },
		func(context.Context, *seepient.Approval) error { return errors.New("no") },
		func(context.Context, *seepient.Approval) error { panic("no") },
	} {
		same(t, must(client.Ask(t.Context(), "Go", seepient.WithApprover(approver))).ToolCalls()[0].Success, false)
	}
	same(t, must(client.Ask(t.Context(), "Go", allows)).Text, "done")
}

func TestAHookBeforeAToolCanStopIt(t *testing.T) {
	client := newClient(t, callsIt, gives("done"))
	before := func(err error) seepient.Option {
		return seepient.WithHandler(seepient.RequestBeforeTool, func(context.Context, *seepient.Request) error { return err })
	}
	same(t, must(client.Ask(t.Context(), "Go", before(nil))).Text, "done")
	contains(t, must(client.Ask(t.Context(), "Go", before(errors.New("not now")))).Text, "not now")
}

func drafts(operation seepient.Operation, options ...seepient.ToolOption) seepient.Option {
	all := []seepient.OperationKind{seepient.OpNone, seepient.OpReadFile, seepient.OpCommitFiles, seepient.OpProcess, seepient.OpBroker}
	return seepient.WithTools(seepient.NewPreparedTool("it", "", all, func(context.Context, none) (seepient.Draft, error) {
		return seepient.Draft{Risk: seepient.RiskEdit, Title: "A title", Operation: operation}, nil
	}, options...))
}

func TestDraftsAreCarriedOutAndCanBeUndone(t *testing.T) {
	workspace := t.TempDir()
	check(os.WriteFile(filepath.Join(workspace, "old"), []byte("Old text"), 0o600))
	client := newClient(t, callsIt, allows, seepient.WithWorkspace(workspace))
	same(t, must(client.Ask(t.Context(), "Go", drafts(seepient.Return("Nothing")))).Text, "Nothing")
	same(t, must(client.Ask(t.Context(), "Go", drafts(seepient.ReadFile("old")))).Text, "Old text")
	same(t, must(client.Ask(t.Context(), "Go", drafts(nil))).ToolCalls()[0].Success, false)

	result := must(client.Ask(t.Context(), "Go",
		drafts(seepient.CommitFiles{{Path: "old", Delete: true}, {Path: "new", Content: []byte("a\x00b")}, {Path: "empty"}})))
	same(t, string(must(os.ReadFile(filepath.Join(workspace, "new")))), "a\x00b")
	same(t, count(workspace), 2)
	undone := must(client.Undo(t.Context(), ""))
	same(t, []any{undone.RunID, len(undone.Files), count(workspace)}, []any{result.RunID, 3, 1})
}

func TestADraftInJSONTakesArtifacts(t *testing.T) {
	entry := object{"definition": object{"function": object{"name": "it"}}, "trust": "prepared", "allowedOperationKinds": []string{"none"}}
	prepare := seepient.WithHandler(seepient.RequestPrepare, func(_ context.Context, r *seepient.Request) error {
		id := must(r.PutArtifact([]byte("Kept")))
		return r.AnswerJSON(object{"risk": "safe", "operation": object{"kind": "none", "result": object{"artifact": id}}})
	})
	same(t, must(newClient(t, callsIt, prepare, seepient.WithTools(seepient.Declared(entry))).Ask(t.Context(), "Go")).Text, "Kept")
}

func TestAnApprovalShowsACommand(t *testing.T) {
	client := newClient(t, callsIt, drafts(seepient.Process{"echo", "two words"}))
	if must(client.Doctor(t.Context())).Sandbox == "" && os.Getenv("CI") == "" {
		t.Skip("this machine has no sandbox")
	}
	result := must(client.Ask(t.Context(), "Go", seepient.WithApprover(func(_ context.Context, a *seepient.Approval) error {
		same(t, []string{a.Name, a.Operation, a.Title}, []string{"it", "process", "A title"})
		contains(t, a.Text, "two words")
		return a.Allow(seepient.Once)
	})))
	contains(t, result.Text, "two words")
}

func TestADraftedRequestCarriesItsSecret(t *testing.T) {
	origin, requests := serve(t)
	request := seepient.HTTPRequest{Method: "POST", URL: origin + "/notes", Body: []byte("A body"), Headers: []seepient.Header{
		{Name: "X-Plain", Value: "1"}, {Name: "Authorization", Value: "Bearer ", SecretRef: "KEY"}}}
	client := newClient(t, callsIt, allows, seepient.WithSecret("KEY", "sesame-street"),
		drafts(request, seepient.ToolKey("origins", []string{origin}), seepient.ToolKey("secretRefs", []string{"KEY"})))
	same(t, must(client.Ask(t.Context(), "Go")).Text, "served")
	got := <-requests
	for _, part := range []string{"POST /notes", "X-Plain: 1", "Bearer sesame-street", "\r\nA body"} {
		contains(t, got, part)
	}
}

func TestPrintingAToolShowsNoKey(t *testing.T) {
	declared := seepient.Declared(object{"headers": object{"Authorization": "hunter2"}})
	printed := fmt.Sprintf("%v %+v %#v", declared, *declared, []*seepient.Tool{declared})
	same(t, strings.Contains(printed, "hunter2"), false)
}
