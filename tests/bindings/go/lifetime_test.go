package tests

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"seepient"
	"tests/memory"
)

func TestHandlesCloseInAnyOrderAndThenRefuse(t *testing.T) {
	own := must(seepient.NewRuntime(seepient.With("stateDir", false)))
	store := must(seepient.NewCredentialStore(memory.Credentials{}))
	client := must(seepient.New(seepient.WithRuntime(own), seepient.WithStore(store), seepient.WithProvider("host"), says("Yes")))
	agent := must(client.NewAgent())
	check(errors.Join(client.Close(), client.Close(), store.Close(), store.Close()))
	same(t, must(agent.Chat(t.Context(), "Still there?")).Text, "Yes")
	check(errors.Join(own.Close(), own.Close()))
	fails(t, errorOf(agent.Chat(t.Context(), "And now?")), seepient.ErrClosed)
	check(errors.Join(agent.Close(), agent.Close()))

	for _, err := range []error{
		errorOf(client.Ask(t.Context(), "Hi")), errorOf(client.NewAgent()), errorOf(client.With()),
		errorOf(client.Doctor(t.Context())), errorOf(client.MCPServers(t.Context())),
		errorOf(agent.History()), errorOf(agent.Fork("")), store.Check(),
		errorOf(seepient.New(seepient.WithRuntime(own))), errorOf(seepient.New(seepient.WithStore(store))),
		errorOf(new(seepient.Client).Ask(t.Context(), "Hi")), new(seepient.Agent).Clear(),
	} {
		fails(t, err, seepient.ErrClosed)
	}
}

func TestClosingAnAgentOrARuntimeEndsItsTurn(t *testing.T) {
	own := must(seepient.NewRuntime(seepient.With("stateDir", false)))
	for _, closeIt := range []func(*seepient.Agent) error{(*seepient.Agent).Close, func(*seepient.Agent) error { return own.Close() }} {
		agent := must(newClient(t, stalls, seepient.WithRuntime(own), seepient.WithEvents(seepient.EventText)).NewAgent())
		var last error
		for event, err := range agent.Stream(t.Context(), "Hi") {
			if last = err; event.Type == seepient.EventText {
				check(closeIt(agent))
			}
		}
		fails(t, last, seepient.ErrAborted)
	}
}

func TestClosingRacesWithUse(t *testing.T) {
	base := newClient(t)
	for range 50 {
		client := must(base.With())
		agent := must(client.NewAgent())
		var all sync.WaitGroup
		for _, use := range []func() error{
			func() error { return errorOf(client.Ask(t.Context(), "Hi")) }, client.Close,
			func() error { return errorOf(agent.Chat(t.Context(), "Hi")) }, agent.Close,
		} {
			all.Go(func() {
				if err := use(); err != nil && !errors.Is(err, seepient.ErrAborted) && !errors.Is(err, seepient.ErrClosed) {
					t.Error(err)
				}
			})
		}
		all.Wait()
	}
}

// A store is let go only after the runtime, the client and the agent that hold it.
func TestWhatIsForgottenIsCollected(t *testing.T) {
	collected := make(chan none)
	func() {
		credentials := &brokenStore{Credentials: memory.Credentials{}}
		runtime.AddCleanup(credentials, func(c chan none) { close(c) }, collected)
		store := must(seepient.NewCredentialStore(credentials))
		own := must(seepient.NewRuntime(seepient.With("stateDir", false), seepient.WithStore(store)))
		client := must(seepient.New(seepient.WithRuntime(own), seepient.WithProvider("host"), says("Yes")))
		must(must(client.NewAgent()).Chat(t.Context(), "Hi"))
	}()
	eventually(t, "the store is collected", func() bool {
		runtime.GC()
		select {
		case <-collected:
			return true
		default:
			return false
		}
	})
}

type brokenStore struct {
	memory.Credentials
	put func() error
}

func (s *brokenStore) Put(context.Context, string, string, string) error { return s.put() }

func TestAStoreThatFailsOrPanicsFailsOnlyItsCall(t *testing.T) {
	for want, put := range map[string]func() error{
		"disk on fire": func() error { return errors.New("disk on fire") },
		"panic: boom":  func() error { panic("boom") },
	} {
		store := must(seepient.NewCredentialStore(&brokenStore{memory.Credentials{}, put}))
		client := newClient(t, seepient.WithStore(store))
		contains(t, fails(t, client.SetCredential(t.Context(), "k", "v"), seepient.ErrStoreFailed).Message, want)
		same(t, len(must(client.Credentials(t.Context()))), 0)
	}
	forgetful := must(seepient.NewCredentialStore(&brokenStore{memory.Credentials{}, func() error { return nil }}))
	fails(t, forgetful.Check(), seepient.ErrStoreFailed)
}

// What Go does another way.
var unbound = regexp.MustCompile("^seepient_(" + strings.Join([]string{
	`ask|agent_chat|agent_resume`, // their forms with a queue take no thread
	`queue_work`,                  // a context aborts the run, which ends the wait
	`options_(new|add_(host_|prepared_)?tool)`,
	`options_set_(provider|model|base_url|api_key|system_prompt|max_\w+|temperature|consent_mode|cwd|state_dir|principal|output_schema)`,
	`value_\w+|string_to_json|event_(data|argument|answer)|result_(data|status)`, // encoding/json, and copies
	`store_new_(audit|policy|ledger|credentials|tools|sessions)|error_new`,       // stores as requests
	`event_tag|run_id|queue_find_request`,                                        // a queue for each run, and *Request
}, "|") + ")$")

func readAll(pattern string) (text string) {
	for _, path := range must(filepath.Glob("../../../" + pattern)) {
		text += string(must(os.ReadFile(path)))
	}
	return text
}

func TestEveryFunctionAndConstantOfTheABIIsBound(t *testing.T) {
	source := readAll("src/bindings/go/*.go")
	functions := regexp.MustCompile(`seepient_\w+`).FindAllString(readAll("cmake/seepient.map"), -1)
	constants := regexp.MustCompile(`(?m)^    (SEEPIENT_\w+) =`).FindAllStringSubmatch(readAll("include/seepient/e*.h"), -1)
	same(t, len(functions) > 100 && len(constants) > 50, true)
	for _, name := range slices.DeleteFunc(functions, unbound.MatchString) {
		if !strings.Contains(source, name+"(") {
			t.Error(name, "is not bound")
		}
	}
	for _, match := range constants {
		if name := match[1]; name != "SEEPIENT_REQUEST_STORE" && !strings.Contains(source, "C."+name) {
			t.Error(name, "is not bound")
		}
	}
	contains(t, readAll("include/seepient/types.h"), fmt.Sprintf("%q", seepient.Version()))
}
