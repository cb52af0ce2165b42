package tests

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"seepient"
)

func TestAResultHasEverything(t *testing.T) {
	result := must(newClient(t).Ask(t.Context(), "Hi", model(func(_ context.Context, r *seepient.Request, _ sent) error {
		return r.AnswerJSON(object{"text": "Héllo", "reasoning": "Hm.", "usage": object{"promptTokens": 3, "completionTokens": 4}})
	})))
	same(t, []string{result.Text, result.FinishReason, result.Reasoning()}, []string{"Héllo", "stop", "Hm."})
	same(t, result.Usage().TotalTokens, 7)
	same(t, len(result.Steps()), 1)
	same(t, result.Messages()[0].Content, "Hi")
	contains(t, string(must(json.Marshal(result))), `"runId":"`+result.RunID)
}

func TestAStreamEndsWithDoneAndYieldsOnlyWhatWasChosen(t *testing.T) {
	client := newClient(t)
	kinds := func(options ...seepient.Option) (kinds []seepient.EventType) {
		events := collect(client.Stream(t.Context(), "Hi", options...))
		for _, event := range events {
			same(t, event.RunID, events[len(events)-1].Result.RunID)
			same(t, time.Since(event.Time).Abs() < time.Hour, true)
			kinds = append(kinds, event.Type)
		}
		return kinds
	}
	same(t, kinds(), []seepient.EventType{seepient.EventModelStart, seepient.EventText, seepient.EventModelEnd,
		seepient.EventStep, seepient.EventDone})
	same(t, kinds(seepient.WithEvents(seepient.EventText)), []seepient.EventType{seepient.EventText, seepient.EventDone})
}

func TestCancellingGivesTheCauseAndThePartialResult(t *testing.T) {
	ctx, cancel := context.WithCancelCause(t.Context())
	defer cancel(nil)
	bored := errors.New("bored")
	result, err := newClient(t, stalls).Ask(ctx, "Hi", seepient.WithHook(seepient.EventText, func(seepient.Event) { cancel(bored) }))
	fails(t, err, context.Canceled)
	fails(t, err, bored)
	same(t, fails(t, err, seepient.ErrAborted).Result, result)
	same(t, []string{result.Text, result.FinishReason}, []string{"So far", "aborted"})
}

func TestADeadlineEndsTheRunAndAnEndedContextStartsNone(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Millisecond)
	defer cancel()
	client := newClient(t, stalls)
	fails(t, errorOf(client.Ask(ctx, "Hi")), context.DeadlineExceeded)
	same(t, fails(t, errorOf(client.Ask(ctx, "Hi")), context.DeadlineExceeded).Result, nil)
	fails(t, errorOf(client.Credentials(ctx)), context.DeadlineExceeded)
}

func TestLeavingTheLoopAbortsTheTurnAndLeavesTheAgentIdle(t *testing.T) {
	agent := must(newClient(t, stalls, seepient.WithEvents(seepient.EventText)).NewAgent())
	for range agent.Stream(t.Context(), "One") {
		fails(t, errorOf(agent.History()), seepient.ErrBusy)
		break
	}
	must(agent.History())
	func() {
		defer func() { same(t, recover(), "in the loop") }()
		for range agent.Stream(t.Context(), "Two") {
			panic("in the loop")
		}
	}()
	must(agent.History())
}

func TestBadInputIsAnErrorThatNamesIt(t *testing.T) {
	contains(t, fails(t, errorOf(seepient.New(seepient.With("maxStep", 1))), seepient.ErrInvalidOption).Message, "maxSteps")
	fails(t, errorOf(seepient.New(seepient.With("metadata", func() {}))), seepient.ErrInvalidArgument)
	fails(t, errorOf(newClient(t).NewAgent(seepient.WithMiddleware(seepient.Middleware{}))), seepient.ErrInvalidOption)
	fails(t, errorOf(seepient.New(seepient.WithHandler(seepient.EventText, nil))), seepient.ErrInvalidOption)
	fails(t, errorOf(seepient.New(seepient.WithTools(nil))), seepient.ErrInvalidOption)
	must(seepient.New(seepient.WithJSON([]byte("\ufeff{\r\n\"model\": \"café\"}"))))

	yields := 0
	for _, err := range newClient(t).Stream(t.Context(), "cut\x00short") {
		contains(t, fails(t, err, seepient.ErrInvalidArgument).Message, "NUL")
		yields++
	}
	same(t, yields, 1)
}

func TestTheOptionsOfACallDoNotStay(t *testing.T) {
	client := newClient(t)
	same(t, must(client.Ask(t.Context(), "Hi", says("Other"))).Text, "Other")
	fails(t, errorOf(client.Ask(t.Context(), "Hi", seepient.WithMaxSteps(-1))), seepient.ErrInvalidOption)
	same(t, must(client.Ask(t.Context(), "Hi")).Text, "Re: Hi")
}

func TestTypedOptionsReachTheModel(t *testing.T) {
	image := seepient.Image{MediaType: "image/png", Data: []byte("\x89PNG\x00")}
	must(newClient(t).Ask(t.Context(), "Hi", seepient.WithModel("m"), seepient.WithSystemPrompt("Be <brief>"),
		seepient.WithMaxTokens(9), seepient.WithTemperature(0.5), seepient.WithImage(image),
		model(func(_ context.Context, r *seepient.Request, s sent) error {
			same(t, s.last().Images, []seepient.Image{image})
			same(t, []string{s.Model, s.SystemPrompt}, []string{"m", "Be <brief>"})
			contains(t, string(r.Data), `"maxTokens":9`)
			contains(t, string(r.Data), `"temperature":0.5`)
			return r.Answer("Seen")
		})))
}

func TestAnAnswerThatDoesNotFitItsTypeIsInvalidOutput(t *testing.T) {
	type small struct{ N int8 }
	answer, _, err := seepient.AskFor[small](t.Context(), newClient(t, says(`{"N":7}`)), "Hi")
	same(t, must(answer, err).N, 7)
	for _, text := range []string{`{"N":300}`, `seven`} {
		_, _, err = seepient.AskFor[small](t.Context(), newClient(t, says(text)), "Hi")
		same(t, fails(t, err, seepient.ErrInvalidOutput).Result.Text, text)
	}
}

func TestMiddlewareChangesAnswersAndRefuses(t *testing.T) {
	client := newClient(t, seepient.WithMiddleware(seepient.Middleware{
		Name: "outer",
		After: func(_ context.Context, r *seepient.Request) error {
			return r.Answer(strings.ToUpper(r.Text))
		},
	}), seepient.WithMiddleware(seepient.Middleware{
		Name: "inner",
		Before: func(_ context.Context, r *seepient.Request) error {
			switch r.Text {
			case "ping":
				return r.Answer("pong")
			case "change":
				return r.AnswerJSON(object{"prompt": "changed"})
			case "refuse":
				return errors.New("not that")
			case "panic":
				panic("boom")
			}
			return nil
		},
	}))
	for prompt, want := range map[string]string{"ping": "PONG", "change": "RE: CHANGED", "hi": "RE: HI"} {
		same(t, must(client.Ask(t.Context(), prompt)).Text, want)
	}
	contains(t, fails(t, errorOf(client.Ask(t.Context(), "refuse")), seepient.ErrDenied).Message, "not that")
	fails(t, errorOf(client.Ask(t.Context(), "panic")), seepient.ErrDenied)
}

func TestAHookTurnsTheLogOnAndEventsHaveTheirFormForTheWeb(t *testing.T) {
	var log, sse string
	hook := seepient.WithHook(seepient.EventLog, func(event seepient.Event) { log += event.Text })
	for _, event := range collect(newClient(t).Stream(t.Context(), "Hi", hook, seepient.WithSSE())) {
		sse += event.SSE
	}
	contains(t, log, "event=run.end")
	contains(t, sse, `"delta":"Re: Hi"}`+"\n\nevent: done\n")
	same(t, seepient.SSEHeaders()["Content-Type"], []string{"text/event-stream"})
	same(t, strings.ContainsAny(seepient.Display("a\x1b[2J\x00"), "\x1b\x00"), false)
}

func count(directory string) int { return len(must(os.ReadDir(directory))) }

func TestAThousandWaitingRunsTakeNoThreadsAndLeaveNothing(t *testing.T) {
	const runs = 1000
	var open, ended sync.WaitGroup
	open.Add(runs)
	release := make(chan none)
	client := newClient(t, seepient.WithEvents(seepient.EventText))
	must(client.Ask(t.Context(), "Open the stores."))
	threads, descriptors := count("/proc/self/task"), count("/proc/self/fd")
	waits := model(func(_ context.Context, r *seepient.Request, s sent) error {
		check(r.Stream("Re: "))
		<-release
		return r.Answer(s.last().Content)
	})
	for i := range runs {
		ended.Go(func() {
			text := ""
			for event, err := range client.Stream(t.Context(), fmt.Sprint(i), waits) {
				if text += must(event, err).Text; text == "Re: " {
					open.Done()
				}
			}
			same(t, text, fmt.Sprint("Re: ", i))
		})
	}
	open.Wait()
	eventually(t, "all but one run wait in the poller", func() bool {
		stacks := make([]byte, 16<<20)
		return strings.Count(string(stacks[:runtime.Stack(stacks, true)]), " [IO wait") >= runs-1
	})
	if added := count("/proc/self/task") - threads; added > 100+runtime.GOMAXPROCS(0) {
		t.Errorf("%d threads were added", added)
	}
	close(release)
	ended.Wait()
	if left := count("/proc/self/fd") - descriptors; left > 10 {
		t.Errorf("%d descriptors were left", left)
	}
}
