// The Go binding, with the gate and the SQLite audit on, and a goroutine for each open run.
// With SEEPIENT_BENCH_TOOL=goroutine, the tool is not inline.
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

	"seepient"
)

const (
	padLine    = "\n\tif (name == \"café\") return join(dir, \"a\\b\"); // padding lines"
	sealLength = len("#00000000")
)

var prompts atomic.Int64

type tally struct {
	deltas, calls atomic.Int64
	crcSum        atomic.Uint32
}

type operands struct {
	A float64 `json:"a"`
	B float64 `json:"b"`
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func (t *tally) add(model string) *seepient.Tool {
	padding := ""
	if parts := strings.Split(model, "-"); parts[0] == "tools" && len(parts) == 3 {
		padding = strings.Repeat(padLine, must(strconv.Atoi(parts[2]))/len(padLine))
	}
	options := []seepient.ToolOption{seepient.RiskSafe}
	if os.Getenv("SEEPIENT_BENCH_TOOL") != "goroutine" {
		options = append(options, seepient.Inline())
	}
	return seepient.NewTool("add", "Add two numbers", func(_ context.Context, in operands) (string, error) {
		t.calls.Add(1)
		return strconv.Itoa(int(in.A+in.B)) + padding, nil
	}, options...)
}

func (t *tally) run(client *seepient.Client) {
	var text []byte
	for event, err := range client.Stream(context.Background(), "run "+strconv.FormatInt(prompts.Add(1), 10)) {
		if err != nil {
			log.Fatal(err)
		}
		t.deltas.Add(int64(event.Deltas))
		text = append(text, event.Text...)
	}
	body := max(len(text)-sealLength, 0)
	crc := crc32.ChecksumIEEE(text[:body])
	if string(text[body:]) != fmt.Sprintf("#%08x", crc) {
		log.Fatal("an answer does not end in its seal")
	}
	t.crcSum.Add(crc)
}

func workload(url, model string, runs, concurrency int) {
	var t tally
	client := must(seepient.New(
		seepient.WithBaseURL(url), seepient.WithAPIKey("rig"), seepient.WithModel(model),
		seepient.WithSystemPrompt("You are a helpful assistant."), seepient.WithMaxSteps(1000),
		seepient.WithTools(t.add(model)), seepient.WithEvents(seepient.EventText)))
	defer client.Close()

	var started atomic.Int64
	var workers sync.WaitGroup
	for range concurrency {
		workers.Go(func() {
			for started.Add(1) <= int64(runs) {
				t.run(client)
			}
		})
	}
	workers.Wait()
	fmt.Println("ok", runs, t.deltas.Load(), t.calls.Load(), t.crcSum.Load())
}

func main() {
	if len(os.Args) < 3 {
		log.Fatal("usage: bench-seepient-go URL MODEL:RUNS:CONCURRENCY...")
	}
	input := bufio.NewScanner(os.Stdin)
	for _, argument := range os.Args[2:] {
		parts := strings.Split(argument, ":")
		if len(parts) != 3 {
			log.Fatalf("%q is not MODEL:RUNS:CONCURRENCY", argument)
		}
		workload(os.Args[1], parts[0], must(strconv.Atoi(parts[1])), must(strconv.Atoi(parts[2])))
		input.Scan()
	}
}
