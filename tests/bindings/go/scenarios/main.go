// The tasks of ../../README.md.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"

	"seepient"
	"tests/memory"
)

type report = map[string]any

var (
	ctx  = context.Background()
	sums atomic.Int64
	add  = seepient.NewTool("add", "Adds two numbers.", func(_ context.Context, in struct {
		A int64 `json:"a"`
		B int64 `json:"b"`
	}) (int64, error) {
		sums.Add(1)
		return in.A + in.B, nil
	})
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func failed(err error) report {
	var failure *seepient.Error
	if !errors.As(err, &failure) {
		log.Fatal(err)
	}
	if failure.Result == nil {
		return report{"code": failure.Code.Error(), "text": ""}
	}
	return report{"code": failure.Code.Error(), "text": failure.Result.Text}
}

func ask(client *seepient.Client) any {
	result, err := client.Ask(ctx, "Go")
	if err != nil {
		return failed(err)
	}
	return report{"text": result.Text, "finishReason": result.FinishReason, "totalTokens": result.Usage().TotalTokens}
}

func stream(client *seepient.Client) any {
	var options struct{ Cwd string }
	check(json.Unmarshal([]byte(os.Args[2]), &options))
	text := ""
	for event, err := range client.Stream(ctx, "Go", seepient.WithEvents(seepient.EventText)) {
		check(err)
		check(os.WriteFile(filepath.Join(options.Cwd, "seen"), nil, 0o600))
		text += event.Text
	}
	return report{"text": text}
}

func abort(client *seepient.Client) any {
	for event, err := range client.Stream(ctx, "Go") {
		if check(err); event.Type == seepient.EventText {
			break
		}
	}
	return ask(client)
}

func host(client *seepient.Client) any {
	explode := seepient.NewTool("explode", "Fails.", func(context.Context, struct{}) (string, error) { panic("boom") })
	result := must(client.Ask(ctx, "Go", seepient.WithTools(add, explode)))
	return report{"text": result.Text, "sums": sums.Load()}
}

func prepared(client *seepient.Client) any {
	save := seepient.NewPreparedTool("save_note", "Saves a note.", []seepient.OperationKind{seepient.OpCommitFiles},
		func(_ context.Context, in struct {
			Text string `json:"text"`
		}) (seepient.Draft, error) {
			write := seepient.CommitFiles{{Path: "note.txt", Content: []byte(in.Text)}}
			return seepient.Draft{Risk: seepient.RiskEdit, Operation: write}, nil
		})
	var diff string
	result := must(client.Ask(ctx, "Go", seepient.WithTools(save),
		seepient.WithApprover(func(_ context.Context, approval *seepient.Approval) error {
			diff = approval.Diff
			return approval.Allow(seepient.Once)
		})))
	return report{"text": result.Text, "diff": diff}
}

func deny(client *seepient.Client) any {
	approver := func(_ context.Context, approval *seepient.Approval) error { return approval.Deny("Not today.") }
	return report{"text": must(client.Ask(ctx, "Go", seepient.WithApprover(approver))).Text}
}

func structured(client *seepient.Client) any {
	type city struct {
		City       string `json:"city"`
		Population int    `json:"population"`
	}
	answer, _, err := seepient.AskFor[city](ctx, client, "Go")
	return must(answer, err)
}

func chat(client *seepient.Client) any {
	agent := must(client.NewAgent())
	defer agent.Close()
	must(agent.Chat(ctx, "One"))
	return report{"text": must(agent.Chat(ctx, "Two")).Text}
}

func resume(client *seepient.Client) any {
	agent := must(client.OpenSession(ctx, "talk"))
	defer agent.Close()
	history := must(agent.History())
	return report{"text": must(agent.Chat(ctx, "Three")).Text, "messages": len(history)}
}

func approve(client *seepient.Client) any {
	for approval, err := range client.Approvals(ctx) {
		check(err)
		where := must(client.Allow(ctx, approval.ActionDigest))
		return report{"text": must(must(client.OpenSession(ctx, where.SessionID)).Resume(ctx)).Text}
	}
	return nil
}

func stores(client *seepient.Client) any {
	checked := 0
	for _, store := range must(memory.Stores()) {
		check(store.Check())
		checked++
	}
	options := []seepient.Option{seepient.WithTools(add)}
	for _, store := range must(memory.Stores()) {
		options = append(options, seepient.WithStore(store))
	}
	client = must(client.With(options...))
	must(must(client.NewAgent(seepient.WithSession("talk"))).Chat(ctx, "One"))
	result := must(must(client.OpenSession(ctx, "talk")).Chat(ctx, "Two"))
	return report{"checked": checked, "text": result.Text, "auditRows": must(client.VerifyAudit(ctx, "")).Rows}
}

func many(client *seepient.Client) any {
	texts := make([]string, 50)
	var runs sync.WaitGroup
	for i := range texts {
		runs.Go(func() { texts[i] = must(client.Ask(ctx, fmt.Sprint("run ", i))).Text })
	}
	runs.Wait()
	return report{"texts": texts}
}

func main() {
	task := map[string]func(*seepient.Client) any{
		"ask": ask, "stream": stream, "abort": abort, "host": host, "prepared": prepared, "deny": deny,
		"structured": structured, "chat": chat, "resume": resume, "approve": approve, "stores": stores, "many": many,
	}[os.Args[1]]
	out := json.NewEncoder(os.Stdout)
	client, err := seepient.New(seepient.WithJSON([]byte(os.Args[2])))
	if err != nil {
		check(out.Encode(failed(err)))
		return
	}
	defer client.Close()
	check(out.Encode(task(client)))
}
