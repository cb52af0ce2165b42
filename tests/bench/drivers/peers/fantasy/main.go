// Fantasy, as a driver for the contract in tests/bench/README.md.
package main

import (
	"bufio"
	"context"
	"fmt"
	"hash/crc32"
	"log"
	"os"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"charm.land/fantasy"
	"charm.land/fantasy/providers/openaicompat"
)

const (
	padLine  = "\n\tif (name == \"café\") return join(dir, \"a\\b\"); // padding lines"
	maxSteps = 1000
)

var promptsUsed atomic.Int64

type tally struct {
	textDeltas, toolCalls, crcSum atomic.Uint32
}

type operands struct {
	A int `json:"a"`
	B int `json:"b"`
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func makeAgent(provider fantasy.Provider, model string, seen *tally) fantasy.Agent {
	padLines := 0
	if parts := strings.Split(model, "-"); parts[0] == "tools" && len(parts) == 3 {
		padLines = must(strconv.Atoi(parts[2])) / len(padLine)
	}
	add := func(_ context.Context, in operands, _ fantasy.ToolCall) (fantasy.ToolResponse, error) {
		seen.toolCalls.Add(1)
		return fantasy.NewTextResponse(strconv.Itoa(in.A+in.B) + strings.Repeat(padLine, padLines)), nil
	}
	return fantasy.NewAgent(
		must(provider.LanguageModel(context.Background(), model)),
		fantasy.WithSystemPrompt("You are a helpful assistant."),
		fantasy.WithTools(fantasy.NewAgentTool("add", "Add two numbers", add)),
		fantasy.WithStopConditions(fantasy.StepCountIs(maxSteps)),
	)
}

func runOnce(agent fantasy.Agent, seen *tally) {
	var answer strings.Builder
	must(agent.Stream(context.Background(), fantasy.AgentStreamCall{
		Prompt: fmt.Sprint("run ", promptsUsed.Add(1)),
		OnTextDelta: func(_, text string) error {
			if text != "" {
				seen.textDeltas.Add(1)
				answer.WriteString(text)
			}
			return nil
		},
	}))
	words, seal, _ := strings.Cut(answer.String(), "#")
	crc := crc32.ChecksumIEEE([]byte(words))
	if seal != fmt.Sprintf("%08x", crc) {
		log.Fatal("the text does not match its checksum")
	}
	seen.crcSum.Add(crc)
}

func runWorkload(provider fantasy.Provider, workload string) {
	fields := strings.Split(workload, ":")
	runs, concurrency := must(strconv.Atoi(fields[1])), must(strconv.Atoi(fields[2]))
	var seen tally
	agent := makeAgent(provider, fields[0], &seen)

	var started atomic.Int64
	var lanes sync.WaitGroup
	for range concurrency {
		lanes.Go(func() {
			for started.Add(1) <= int64(runs) {
				runOnce(agent, &seen)
			}
		})
	}
	lanes.Wait()
	fmt.Println("ok", runs, seen.textDeltas.Load(), seen.toolCalls.Load(), seen.crcSum.Load())
}

func main() {
	if len(os.Args) < 3 {
		log.Fatal("usage: DRIVER http://127.0.0.1:PORT/v1 MODEL:RUNS:CONCURRENCY...")
	}
	provider := must(openaicompat.New(openaicompat.WithBaseURL(os.Args[1]), openaicompat.WithAPIKey("rig")))
	input := bufio.NewScanner(os.Stdin)
	for _, workload := range os.Args[2:] {
		runWorkload(provider, workload)
		input.Scan()
	}
}
