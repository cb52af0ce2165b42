package tests

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"net"
	"reflect"
	"strings"
	"testing"
	"time"

	"seepient"
)

type (
	object = map[string]any
	none   = struct{}
)

// must is for calls whose failure is no part of the test. A panic has the line.
func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func errorOf[T any](_ T, err error) error { return err }

func same[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func contains(t *testing.T, text, part string) {
	t.Helper()
	if !strings.Contains(text, part) {
		t.Errorf("%q lacks %q", text, part)
	}
}

func fails(t *testing.T, err, want error) *seepient.Error {
	t.Helper()
	var failure *seepient.Error
	if !errors.Is(err, want) || !errors.As(err, &failure) {
		t.Fatalf("got %v, want %v", err, want)
	}
	return failure
}

func collect[T any](items iter.Seq2[T, error]) (all []T) {
	for item, err := range items {
		all = append(all, must(item, err))
	}
	return all
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("never happened: " + what)
		}
	}
}

// sent is what a model is given.
type sent struct {
	Model, SystemPrompt string
	Messages            []seepient.Message
	Tools               []object
}

func (s sent) last() seepient.Message { return s.Messages[len(s.Messages)-1] }

// model makes a function the model.
func model(answer func(context.Context, *seepient.Request, sent) error) seepient.Option {
	return seepient.WithHandler(seepient.RequestModel, func(ctx context.Context, request *seepient.Request) error {
		var data sent
		check(request.Decode(&data))
		return answer(ctx, request, data)
	})
}

func says(text string) seepient.Option {
	return model(func(_ context.Context, r *seepient.Request, _ sent) error { return r.Answer(text) })
}

// calls makes these calls at once, and then says their results, a line each.
func calls(name string, arguments ...object) seepient.Option {
	return model(func(_ context.Context, r *seepient.Request, s sent) error {
		if s.last().Role == "tool" {
			var results []string
			for _, message := range s.Messages[len(s.Messages)-len(arguments):] {
				results = append(results, message.Content)
			}
			return r.Answer(strings.Join(results, "\n"))
		}
		var list []object
		for _, one := range arguments {
			list = append(list, object{"name": name, "arguments": one})
		}
		return r.AnswerJSON(object{"toolCalls": list})
	})
}

// stalls says "So far", and no more.
var stalls = model(func(ctx context.Context, r *seepient.Request, _ sent) error {
	_ = r.Stream("So far") // stale if the run was aborted first
	<-ctx.Done()
	return nil
})

var allows = seepient.WithApprover(func(_ context.Context, a *seepient.Approval) error { return a.Allow(seepient.Once) })

// newClient has a runtime and a state directory of its own, and a model that echoes.
func newClient(t *testing.T, options ...seepient.Option) *seepient.Client {
	state, workspace := t.TempDir(), t.TempDir()
	runtime := must(seepient.NewRuntime(seepient.WithStateDir(state)))
	t.Cleanup(func() { check(runtime.Close()) })
	echo := model(func(_ context.Context, r *seepient.Request, s sent) error { return r.Answer("Re: " + s.last().Content) })
	base := []seepient.Option{seepient.WithRuntime(runtime), seepient.WithProvider("host"),
		seepient.WithWorkspace(workspace), seepient.WithTools(), echo}
	client := must(seepient.New(append(base, options...)...))
	t.Cleanup(func() { client.Close() })
	return client
}

// serve answers "served" on loopback, and gives each request's text. net/http would double the time
// that these tests take to compile.
func serve(t *testing.T) (origin string, requests <-chan string) {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	t.Cleanup(func() { listener.Close() })
	got := make(chan string, 16)
	go func() {
		for connection, err := listener.Accept(); err == nil; connection, err = listener.Accept() {
			reader, head, length := bufio.NewReader(connection), "", 0
			for !strings.HasSuffix(head, "\r\n\r\n") {
				line := must(reader.ReadString('\n'))
				fmt.Sscanf(line, "Content-Length: %d", &length)
				head += line
			}
			got <- head + string(must(io.ReadAll(io.LimitReader(reader, int64(length)))))
			io.WriteString(connection, "HTTP/1.1 200 OK\r\nConnection: close\r\n\r\nserved")
			connection.Close()
		}
	}()
	return "http://" + listener.Addr().String(), got
}
