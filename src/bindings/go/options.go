package seepient

// #include <seepient/seepient.h>
import "C"

import (
	"context"
	"runtime"
	"slices"
)

// An Option changes a client, or one call of it. Later options override earlier ones.
type Option func(*settings) error

// settings are options under construction.
type settings struct {
	options *C.seepient_options
	*handlers
}

// With sets any key of the library's options to a value, as [encoding/json] marshals it. Nil unsets
// the key. The library's docs/options.md lists them, and an unknown one is an error.
func With(key string, value any) Option {
	document, err := encode(map[string]any{key: value})
	if err != nil {
		return failing(err)
	}
	return WithJSON([]byte(document))
}

// WithJSON sets each top-level key of a JSON object, such as a file of options.
func WithJSON(document []byte) Option {
	text := string(document)
	return func(s *settings) error {
		return call(func(e errorOut) status {
			return C.seepient_options_set_json(s.options, cString(text), e)
		})
	}
}

// WithProvider names a provider, such as "anthropic", or "host" for [RequestModel].
func WithProvider(provider string) Option { return With("provider", provider) }

// WithModel names the model.
func WithModel(model string) Option { return With("model", model) }

// WithBaseURL points at a server. With a model's name, that is enough for a local one.
func WithBaseURL(url string) Option { return With("baseUrl", url) }

// WithAPIKey gives the provider's key, which is never read from the environment.
func WithAPIKey(key string) Option { return With("apiKey", key) }

// WithSystemPrompt sets the system prompt.
func WithSystemPrompt(prompt string) Option { return With("systemPrompt", prompt) }

// WithMaxSteps limits the model calls of a turn.
func WithMaxSteps(steps int) Option { return With("maxSteps", steps) }

// WithMaxTokens limits the length of each answer.
func WithMaxTokens(tokens int) Option { return With("maxTokens", tokens) }

// WithTemperature sets the temperature.
func WithTemperature(temperature float64) Option { return With("temperature", temperature) }

// WithWorkspace sets the directory that tools work in: the key cwd.
func WithWorkspace(directory string) Option { return With("cwd", directory) }

// WithStateDir says where the stores are. With("stateDir", false) keeps them in memory.
func WithStateDir(directory string) Option { return With("stateDir", directory) }

// WithPrincipal says whose rows these are, and turns multi-tenant mode on.
func WithPrincipal(id string) Option { return With("principalId", id) }

// WithSession keeps an agent's conversation in a session, and goes on from it if it exists.
func WithSession(id string) Option { return With("sessionId", id) }

// Consent is what the gate allows without asking.
type Consent string

// The modes. Without one, an agent may read its workspace and call the tools that you listed.
const (
	AskEverything Consent = "ask-everything"
	EditEnabled   Consent = "edit-enabled"
	Autonomous    Consent = "autonomous"
)

// WithConsent sets the consent mode.
func WithConsent(mode Consent) Option { return With("consentMode", mode) }

// WithSecret adds an API key or a tool's secret, for these options alone.
func WithSecret(id, value string) Option {
	return setter(func(s *settings) {
		C.seepient_options_set_secret(s.options, cString(id), cString(value))
	})
}

// WithImage adds an image to the first prompt.
func WithImage(image Image) Option {
	return setter(func(s *settings) {
		C.seepient_options_add_image(s.options, cString(image.MediaType),
			bytesPointer(image.Data), C.size_t(len(image.Data)))
	})
}

// WithOutput asks for an answer that is JSON for a T; see [Result.Output] and [AskFor].
func WithOutput[T any]() Option {
	schema, err := SchemaFor[T]()
	if err != nil {
		return failing(err)
	}
	return With("outputSchema", schema)
}

// WithTools adds tools to those that are offered. Without this option or the key tools, the model
// gets the built-in ones. Given no tools, it empties that key, so that the model does not.
func WithTools(tools ...*Tool) Option {
	if len(tools) == 0 {
		return With("tools", []string{})
	}
	tools = slices.Clone(tools)
	return func(s *settings) error {
		for _, tool := range tools {
			if err := tool.addTo(s); err != nil {
				return err
			}
		}
		return nil
	}
}

// WithApprover has a function decide what the gate would otherwise deny for want of someone to ask.
// It runs as a [Handler] does, and so must call Allow, Deny or Suspend.
func WithApprover(approve func(ctx context.Context, approval *Approval) error) Option {
	return WithHandler(RequestApproval, func(ctx context.Context, request *Request) error {
		approval := &Approval{Request: request}
		if err := request.Decode(&approval.Action); err != nil {
			return err
		}
		return approve(ctx, approval)
	})
}

// WithHandler answers one type of request, in place of any earlier handler. For
// [RequestBeforeTool], returning nil without an answer allows the call.
func WithHandler(kind EventType, handler Handler) Option {
	if !kind.isRequest() || handler == nil {
		return failing(newError(ErrInvalidOption, "WithHandler takes a type of request and a function. For an event, use WithHook."))
	}
	if kind == RequestBeforeTool {
		handler = allowing(handler)
	}
	return func(s *settings) error {
		s.requests[kind] = handler
		s.handled |= kind.bit()
		s.listen(kind)
		return nil
	}
}

// WithHook has a function see each event of one type, after any earlier hooks, on the goroutine
// that reads the run. A hook for [EventLog] turns the log on.
func WithHook(kind EventType, hook func(Event)) Option {
	if kind.isRequest() || hook == nil {
		return failing(newError(ErrInvalidOption, "WithHook takes a type of event and a function. For a request, use WithHandler."))
	}
	return func(s *settings) error {
		if !s.handled.has(kind) {
			s.listen(kind)
		}
		s.hooks[kind] = append(slices.Clip(s.hooks[kind]), hook)
		s.handled |= kind.bit()
		return nil
	}
}

// WithEvents chooses what a stream yields besides [EventDone]; the others are never made. By
// default that is every event and no request. A type of request that is listed here and has no
// handler comes with [Event.Request], and the run waits until you answer it.
func WithEvents(kinds ...EventType) Option {
	kinds = slices.Clone(kinds)
	return func(s *settings) error {
		s.streamed = 0
		for _, kind := range kinds {
			s.streamed |= kind.bit()
			if kind == RequestApproval || kind == RequestBeforeTool || kind == RequestElicitation {
				s.listen(kind)
			}
		}
		return nil
	}
}

// WithSSE fills in [Event.SSE].
func WithSSE() Option { return setter(func(s *settings) { s.sse = true }) }

// WithMiddleware adds middleware, inside any that was added before.
func WithMiddleware(layer Middleware) Option {
	return setter(func(s *settings) {
		C.seepient_options_add_middleware(s.options, cString(layer.Name), forward, nil, nil)
		s.middleware[layer.Name] = layer
	})
}

// WithRuntime uses a runtime of your own, in place of the one that the process shares.
func WithRuntime(r *Runtime) Option {
	return func(s *settings) error {
		defer runtime.KeepAlive(r)
		return r.handle.use(func(object *C.seepient_runtime) error {
			C.seepient_options_set_runtime(s.options, object)
			return nil
		})
	}
}

// WithStore replaces the default store of the same kind.
func WithStore(store *Store) Option {
	return func(s *settings) error {
		return store.use(func(object *C.seepient_store) error {
			C.seepient_options_set_store(s.options, object)
			return nil
		})
	}
}

func (s *settings) listen(kind EventType) {
	C.seepient_options_on(s.options, C.seepient_event_type(kind), forward, nil, nil)
}

// setter is for the functions that give no status. The options remember their failure, and the
// first call that takes them reports it.
func setter(set func(*settings)) Option {
	return func(s *settings) error {
		return call(func(errorOut) status {
			set(s)
			return C.SEEPIENT_OK
		})
	}
}

func failing(err error) Option { return func(*settings) error { return err } }

// derive applies options to a copy of others, which may be nil. The caller frees the copy.
func derive(from *C.seepient_options, h *handlers, options []Option) (*settings, error) {
	s := &settings{options: C.seepient_options_copy(from), handlers: h.clone()}
	if s.options == nil {
		return nil, statusError(C.SEEPIENT_NO_MEMORY)
	}
	for _, option := range options {
		if err := option(s); err != nil {
			freeOptions(s.options)
			return nil, err
		}
	}
	return s, nil
}

func freeOptions(options *C.seepient_options) { C.seepient_options_free(options) }
