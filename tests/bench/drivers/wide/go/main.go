// The wide suite's driver for the Go binding. tests/bench/README.md has its contract.
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"strconv"
	"sync"
	"sync/atomic"

	"seepient"
)

type saying struct {
	Text string `json:"text"`
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func echo(_ context.Context, in saying) (string, error) {
	return in.Text, nil
}

func allow(_ context.Context, approval *seepient.Approval) error {
	return approval.Allow(seepient.Once)
}

func ask(client *seepient.Client, prompt string, runs, concurrency int) {
	var started atomic.Int64
	var lanes sync.WaitGroup
	for range concurrency {
		lanes.Go(func() {
			for started.Add(1) <= int64(runs) {
				fmt.Println(must(client.Ask(context.Background(), prompt)).Text)
			}
		})
	}
	lanes.Wait()
}

func main() {
	ctx, prompt := context.Background(), string(must(io.ReadAll(os.Stdin)))
	client := must(seepient.New(
		seepient.WithJSON(must(os.ReadFile(os.Args[1]))),
		seepient.WithTools(seepient.NewTool("echo", "Returns its text", echo, seepient.RiskSafe, seepient.Inline())),
		seepient.WithApprover(allow)))
	defer client.Close()

	switch os.Args[2] {
	case "ask":
		ask(client, prompt, must(strconv.Atoi(os.Args[3])), must(strconv.Atoi(os.Args[4])))
	case "chat":
		agent := must(client.NewAgent())
		for range must(strconv.Atoi(os.Args[3])) {
			fmt.Println(must(agent.Chat(ctx, prompt)).Text)
		}
	case "list":
		for row, err := range client.Audit(ctx, os.Args[3]) {
			fmt.Println(must(row, err).Hash)
		}
	case "verify":
		fmt.Println(must(client.VerifyAudit(ctx, "")).Head)
	default:
		log.Fatal("unknown verb")
	}
}
