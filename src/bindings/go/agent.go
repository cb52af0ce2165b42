package seepient

// #include <seepient/seepient.h>
import "C"

import (
	"context"
	"encoding/json"
	"iter"
	"runtime"
)

// An Agent keeps a conversation from turn to turn. While a turn runs, the calls that would read or
// change the conversation give [ErrBusy].
type Agent struct {
	handle   *handle[cAgent]
	handlers *handlers
}

type cAgent = *C.seepient_agent

// NewAgent makes an agent with the client's options and then these. See also [WithSession].
func (c *Client) NewAgent(options ...Option) (*Agent, error) {
	return c.makeAgent(options, func(o cOptions, made *cAgent, e errorOut) status {
		return C.seepient_create(o, made, e)
	})
}

// NewChat is [Client.NewAgent] with the defaults of a plain chat: no tools, and nothing on disk.
func (c *Client) NewChat(options ...Option) (*Agent, error) {
	return c.makeAgent(options, func(o cOptions, made *cAgent, e errorOut) status {
		return C.seepient_create_chat(o, made, e)
	})
}

func (c *Client) makeAgent(options []Option, create func(cOptions, *cAgent, errorOut) status) (agent *Agent, err error) {
	err = c.use(options, func(s *settings) error {
		agent, err = newAgent(s.handlers, func(made *cAgent, e errorOut) status {
			return create(s.options, made, e)
		})
		return err
	})
	return agent, err
}

func newAgent(h *handlers, create func(*cAgent, errorOut) status) (*Agent, error) {
	var made cAgent
	if err := call(func(e errorOut) status { return create(&made, e) }); err != nil {
		return nil, err
	}
	a := &Agent{handlers: h}
	a.handle = own(a, made, func(object cAgent) { C.seepient_agent_free(object) })
	return a, nil
}

// Close aborts any turn, and releases the agent. Its session stays.
func (a *Agent) Close() error {
	a.Abort()
	a.handle.close()
	return nil
}

// Chat takes one turn, as [Client.Ask] does.
func (a *Agent) Chat(ctx context.Context, prompt string) (*Result, error) {
	return complete(ctx, a.turn(prompt))
}

// Stream takes one turn, as [Client.Stream] does.
func (a *Agent) Stream(ctx context.Context, prompt string) iter.Seq2[Event, error] {
	return stream(ctx, a.turn(prompt))
}

// Resume goes on with the agent's suspended run. All but one who try get [ErrConflict].
func (a *Agent) Resume(ctx context.Context) (*Result, error) { return complete(ctx, a.resumption) }

// StreamResume is [Agent.Resume] as a stream.
func (a *Agent) StreamResume(ctx context.Context) iter.Seq2[Event, error] {
	return stream(ctx, a.resumption)
}

func (a *Agent) turn(prompt string) starter {
	return func(queue *C.seepient_queue, run **C.seepient_run, attach func(*handlers)) error {
		return a.do(func(agent cAgent, e errorOut) status {
			attach(a.handlers)
			return C.seepient_agent_start(agent, cString(prompt), queue, 0, run, e)
		})
	}
}

func (a *Agent) resumption(queue *C.seepient_queue, run **C.seepient_run, attach func(*handlers)) error {
	return a.do(func(agent cAgent, e errorOut) status {
		attach(a.handlers)
		return C.seepient_agent_start_resume(agent, queue, 0, run, e)
	})
}

// CancelSuspended ends the suspended run for good, so that the conversation takes prompts again.
func (a *Agent) CancelSuspended() error {
	return a.do(func(agent cAgent, e errorOut) status { return C.seepient_agent_cancel_suspended(agent, e) })
}

// Abort ends the current turn, if there is one.
func (a *Agent) Abort() {
	_ = a.do(func(agent cAgent, _ errorOut) status { // Close has aborted a closed agent's
		C.seepient_agent_abort(agent)
		return C.SEEPIENT_OK
	})
}

// Steer adds a user's message to the turn in progress. It gives [ErrStale] if that is too late.
func (a *Agent) Steer(message string) error {
	return a.do(func(agent cAgent, e errorOut) status {
		return C.seepient_agent_steer(agent, cString(message), e)
	})
}

// AddImage adds an image to the next turn's prompt.
func (a *Agent) AddImage(image Image) error {
	return a.do(func(agent cAgent, e errorOut) status {
		return C.seepient_agent_add_image(agent, cString(image.MediaType),
			bytesPointer(image.Data), C.size_t(len(image.Data)), e)
	})
}

// SwitchModel goes on elsewhere. It takes the keys of the options that choose or tune the model.
func (a *Agent) SwitchModel(options map[string]any) error {
	text, err := encode(options)
	if err != nil {
		return err
	}
	return a.do(func(agent cAgent, e errorOut) status {
		return C.seepient_agent_switch_model(agent, cString(text), e)
	})
}

// SetSystemPrompt replaces it. The empty string removes it.
func (a *Agent) SetSystemPrompt(prompt string) error {
	return a.do(func(agent cAgent, e errorOut) status {
		return C.seepient_agent_set_system_prompt(agent, optional(prompt), e)
	})
}

// SelectTools offers only these of the tools that the agent was made with, which may be none.
func (a *Agent) SelectTools(names ...string) error {
	return a.do(func(agent cAgent, e errorOut) status {
		var pins runtime.Pinner
		defer pins.Unpin()
		return C.seepient_agent_select_tools(agent, cStrings(&pins, names), C.size_t(len(names)), e)
	})
}

// SelectAllTools undoes [Agent.SelectTools].
func (a *Agent) SelectAllTools() error {
	return a.do(func(agent cAgent, e errorOut) status { return C.seepient_agent_select_tools(agent, nil, 0, e) })
}

// UpdateProviders merges {providers, modelAssignments} into this agent's options.
func (a *Agent) UpdateProviders(changes map[string]any) error {
	text, err := encode(changes)
	if err != nil {
		return err
	}
	return a.do(func(agent cAgent, e errorOut) status {
		return C.seepient_agent_update_providers(agent, cString(text), e)
	})
}

// Providers gives {providers, modelAssignments}, without credentials and headers.
func (a *Agent) Providers() (json.RawMessage, error) {
	return read[json.RawMessage](a, func(agent cAgent, v valueOut, e errorOut) status {
		return C.seepient_agent_providers(agent, v, e)
	})
}

// Usage is that of all turns. It works during a turn.
func (a *Agent) Usage() (Usage, error) {
	return read[Usage](a, func(agent cAgent, v valueOut, e errorOut) status {
		return C.seepient_agent_usage(agent, v, e)
	})
}

// History is the conversation so far.
func (a *Agent) History() ([]Message, error) {
	history, err := read[struct{ Messages []Message }](a, func(agent cAgent, v valueOut, e errorOut) status {
		return C.seepient_agent_history(agent, v, e)
	})
	return history.Messages, err
}

// Clear forgets the conversation, and deletes its session.
func (a *Agent) Clear() error {
	return a.do(func(agent cAgent, e errorOut) status { return C.seepient_agent_clear(agent, e) })
}

// Export gives the whole conversation but for the secrets that the agent knows.
func (a *Agent) Export() (json.RawMessage, error) {
	return read[json.RawMessage](a, func(agent cAgent, v valueOut, e errorOut) status {
		return C.seepient_agent_export(agent, v, e)
	})
}

// Import replaces the conversation with one that was exported. It grants no right.
func (a *Agent) Import(exported []byte) error {
	return a.do(func(agent cAgent, e errorOut) status {
		return C.seepient_agent_import(agent, (*C.char)(bytesPointer(exported)), C.size_t(len(exported)), e)
	})
}

// Fork makes an agent like this one, with its conversation. It is saved as a new session, unless
// the id is empty.
func (a *Agent) Fork(sessionID string) (fork *Agent, err error) {
	err = a.use(func(agent cAgent) error {
		fork, err = newAgent(a.handlers, func(made *cAgent, e errorOut) status {
			return C.seepient_agent_fork(agent, optional(sessionID), made, e)
		})
		return err
	})
	return fork, err
}

// Grants are those that the agent holds in memory. It works during a turn.
func (a *Agent) Grants() ([]Grant, error) {
	return read[[]Grant](a, func(agent cAgent, v valueOut, e errorOut) status {
		return C.seepient_agent_grants(agent, v, e)
	})
}

// RevokeGrant takes one of them away, or all for the id "all".
func (a *Agent) RevokeGrant(id string) error {
	return a.do(func(agent cAgent, e errorOut) status { return C.seepient_agent_revoke_grant(agent, cString(id), e) })
}

func (a *Agent) use(function func(cAgent) error) error {
	defer runtime.KeepAlive(a)
	return a.handle.use(function)
}

func (a *Agent) do(function func(cAgent, errorOut) status) error {
	return a.use(func(agent cAgent) error {
		return call(func(e errorOut) status { return function(agent, e) })
	})
}

func read[T any](a *Agent, function func(cAgent, valueOut, errorOut) status) (value T, err error) {
	err = a.use(func(agent cAgent) error {
		value, err = fetch[T](func(v valueOut, e errorOut) status { return function(agent, v, e) })
		return err
	})
	return value, err
}
