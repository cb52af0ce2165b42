package seepient

// #include <seepient/seepient.h>
import "C"

import (
	"context"
	"encoding/json"
	"iter"
	"runtime"
	"slices"
)

// A Client is a set of options, which never changes, and the calls that take them.
type Client struct {
	handle   *handle[*C.seepient_options]
	handlers *handlers
}

// New makes a client. It starts no thread and opens no file. Options that do not go together, or a
// tool that the library refuses, are reported by the first call that uses them.
func New(options ...Option) (*Client, error) { return newClient(nil, newHandlers(), options) }

// With makes a client that has this one's options and then these.
func (c *Client) With(options ...Option) (derived *Client, err error) {
	err = c.use(nil, func(s *settings) error {
		derived, err = newClient(s.options, s.handlers, options)
		return err
	})
	return derived, err
}

func newClient(from *C.seepient_options, h *handlers, options []Option) (*Client, error) {
	s, err := derive(from, h, options)
	if err != nil {
		return nil, err
	}
	c := &Client{handlers: s.handlers}
	c.handle = own(c, s.options, freeOptions)
	return c, nil
}

// Close releases the options. Runs, agents and clients that were made from them go on.
func (c *Client) Close() error {
	c.handle.close()
	return nil
}

// use lends the client's settings to a function, with those of one call over them.
func (c *Client) use(options []Option, function func(*settings) error) error {
	defer runtime.KeepAlive(c)
	return c.handle.use(func(object *C.seepient_options) error {
		if len(options) == 0 {
			return function(&settings{object, c.handlers})
		}
		s, err := derive(object, c.handlers, options)
		if err != nil {
			return err
		}
		defer freeOptions(s.options)
		return function(s)
	})
}

// Ask runs one prompt to its end, or until the context ends. Only a whole answer has no error.
// Once the run has started there is a result either way, and the [Error] has it too.
func (c *Client) Ask(ctx context.Context, prompt string, options ...Option) (*Result, error) {
	return complete(ctx, c.starter(prompt, options))
}

// Stream runs a prompt each time that it is ranged over, and yields the events. The last is
// [EventDone], with the result and with the error that [Client.Ask] would give. A run that cannot
// start yields only its error. Leaving the loop early aborts the run, and waits until it has ended.
func (c *Client) Stream(ctx context.Context, prompt string, options ...Option) iter.Seq2[Event, error] {
	return stream(ctx, c.starter(prompt, options))
}

// AskFor is [Client.Ask] for an answer that is a T, whose schema [SchemaFor] makes.
func AskFor[T any](ctx context.Context, c *Client, prompt string, options ...Option) (T, *Result, error) {
	var answer, none T
	result, err := c.Ask(ctx, prompt, append(slices.Clip(options), WithOutput[T]())...)
	if err != nil {
		return none, result, err
	}
	if err := json.Unmarshal(result.Output, &answer); err != nil {
		failure := wrapError(ErrInvalidOutput, err)
		failure.Result = result
		return none, result, failure
	}
	return answer, result, nil
}

func (c *Client) starter(prompt string, options []Option) starter {
	return func(queue *C.seepient_queue, run **C.seepient_run, attach func(*handlers)) error {
		return c.use(options, func(s *settings) error {
			attach(s.handlers)
			return call(func(e errorOut) status {
				return C.seepient_start(cString(prompt), s.options, queue, 0, run, e)
			})
		})
	}
}

// A Runtime owns the library's I/O thread, its connections and its open stores.
type Runtime struct {
	handle *handle[*C.seepient_runtime]
}

// NewRuntime makes a runtime, for [WithRuntime]. The accounts, network settings, telemetry and
// stores of the options become the defaults of its runs. Functions always come from a run's options.
func NewRuntime(options ...Option) (*Runtime, error) {
	s, err := derive(nil, newHandlers(), options)
	if err != nil {
		return nil, err
	}
	defer freeOptions(s.options)
	var made *C.seepient_runtime
	if err := call(func(e errorOut) status { return C.seepient_runtime_new(s.options, &made, e) }); err != nil {
		return nil, err
	}
	r := &Runtime{}
	r.handle = own(r, made, func(object *C.seepient_runtime) { C.seepient_runtime_free(object) })
	return r, nil
}

// Close aborts the runtime's runs, writes their audit rows and joins its threads. If a store holds
// that up for five seconds, it gives [ErrBusy] and the rest happens in the background.
func (r *Runtime) Close() (err error) {
	defer r.handle.close()
	_ = r.handle.use(func(object *C.seepient_runtime) error { // closing twice is no error
		err = call(func(e errorOut) status { return C.seepient_runtime_close(object, e) })
		return nil
	})
	runtime.KeepAlive(r)
	return err
}
