package seepient

// #include <seepient/seepient.h>
import "C"

import (
	"context"
	"encoding/json"
	"errors"
)

// CreateTool stores a declared tool, written in JSON or YAML, and gives it as [Client.GetTool] would.
func (c *Client) CreateTool(ctx context.Context, definition []byte) (json.RawMessage, error) {
	return query[json.RawMessage](ctx, c, func(o cOptions, v valueOut, e errorOut) status {
		return C.seepient_tool_create(o, cString(string(definition)), v, e)
	})
}

// GetTool gives a stored definition, with its slug, version and updatedAt.
func (c *Client) GetTool(ctx context.Context, slug string) (json.RawMessage, error) {
	return query[json.RawMessage](ctx, c, func(o cOptions, v valueOut, e errorOut) status {
		return C.seepient_tool_get(o, cString(slug), v, e)
	})
}

// UpdateTool replaces the tool of the same slug. It gives [ErrDenied] if that would take stored
// secrets to another origin, unless they are to be kept.
func (c *Client) UpdateTool(ctx context.Context, definition []byte, keepSecrets bool) (json.RawMessage, error) {
	return query[json.RawMessage](ctx, c, func(o cOptions, v valueOut, e errorOut) status {
		return C.seepient_tool_update(o, cString(string(definition)), C.bool(keepSecrets), v, e)
	})
}

// A StoredTool is a declared tool, as a listing has it.
type StoredTool struct {
	Slug          string `json:"slug"`
	Version       int64  `json:"version"`
	Name          string `json:"name"`
	Description   string `json:"description"`
	Category      string `json:"category"`
	ExecutionType string `json:"executionType"`
	UpdatedAt     Millis `json:"updatedAt"`
	Error         string `json:"error,omitempty"` // why it cannot be read
}

// ListTools gives those that match a pattern: a slug, or the start of slugs and a *.
func (c *Client) ListTools(ctx context.Context, pattern string) ([]StoredTool, error) {
	return query[[]StoredTool](ctx, c, func(o cOptions, v valueOut, e errorOut) status {
		return C.seepient_tool_list(o, optional(pattern), v, e)
	})
}

// DeleteTools removes them with their secrets, and gives their slugs.
func (c *Client) DeleteTools(ctx context.Context, pattern string) ([]string, error) {
	return query[[]string](ctx, c, func(o cOptions, v valueOut, e errorOut) status {
		return C.seepient_tool_delete(o, cString(pattern), v, e)
	})
}

// SetToolSecret stores a secret that only those tools can use, and gives their slugs.
func (c *Client) SetToolSecret(ctx context.Context, pattern, name, value string) ([]string, error) {
	return query[[]string](ctx, c, func(o cOptions, v valueOut, e errorOut) status {
		return C.seepient_tool_secret_set(o, cString(pattern), cString(name), cString(value), v, e)
	})
}

// RemoveToolSecret removes it, and gives the slugs of the tools that had it.
func (c *Client) RemoveToolSecret(ctx context.Context, pattern, name string) ([]string, error) {
	return query[[]string](ctx, c, func(o cOptions, v valueOut, e errorOut) status {
		return C.seepient_tool_secret_remove(o, cString(pattern), cString(name), v, e)
	})
}

// A ToolSecret is one that is stored, or that a stored tool requires and lacks.
type ToolSecret struct {
	Tool   string `json:"tool"`
	Name   string `json:"name"`
	Stored bool   `json:"stored"`
}

// ToolSecrets lists them, without their values.
func (c *Client) ToolSecrets(ctx context.Context, pattern string) ([]ToolSecret, error) {
	return query[[]ToolSecret](ctx, c, func(o cOptions, v valueOut, e errorOut) status {
		return C.seepient_tool_secret_list(o, optional(pattern), v, e)
	})
}

// A ToolTrial is a call with no model, of the stored tool Slug or else of Definition.
type ToolTrial struct {
	Slug       string
	Definition []byte
	Input      any               // marshals to the arguments
	Secrets    map[string]string // for [Client.TestTool] alone, and not stored
}

// A TrialReport is how a call with no model went.
type TrialReport struct {
	Success    bool            `json:"success"`
	Output     json.RawMessage `json:"output"`
	Images     []Image         `json:"images,omitempty"`
	Error      string          `json:"error,omitempty"`
	DurationMs float64         `json:"durationMs"`
	RunID      string          `json:"runId"`
}

// TestTool calls the tool for real, as approved. A fault of the tool's is in the report.
func (c *Client) TestTool(ctx context.Context, trial ToolTrial) (TrialReport, error) {
	input, inputErr := encodeOptional(trial.Input)
	secrets, secretsErr := encodeOptional(trial.Secrets)
	if err := errors.Join(inputErr, secretsErr); err != nil {
		return TrialReport{}, err
	}
	return try[TrialReport](ctx, c, func(o cOptions, v valueOut, e errorOut) status {
		return C.seepient_tool_test(o, optional(trial.Slug), optional(string(trial.Definition)),
			optional(input), optional(secrets), v, e)
	})
}

// ValidateTool sends nothing, and gives {valid, errors, resolvedUrl, resolvedBody} and more that
// depends on the kind of tool.
func (c *Client) ValidateTool(ctx context.Context, trial ToolTrial) (json.RawMessage, error) {
	input, err := encodeOptional(trial.Input)
	if err != nil {
		return nil, err
	}
	return query[json.RawMessage](ctx, c, func(o cOptions, v valueOut, e errorOut) status {
		return C.seepient_tool_validate(o, optional(trial.Slug), optional(string(trial.Definition)), optional(input), v, e)
	})
}

// An ImportReport lists the tools that an OpenAPI document gave, and the operations that gave none.
type ImportReport struct {
	Pattern string `json:"pattern"`
	Tools   []struct {
		Operation  string          `json:"operation"`
		Slug       string          `json:"slug"`
		Warnings   []string        `json:"warnings"`
		Definition json.RawMessage `json:"definition,omitempty"` // in a dry run
	} `json:"tools"`
	Skipped []struct {
		Operation string `json:"operation"`
		Reason    string `json:"reason"`
	} `json:"skipped"`
}

// ImportOpenAPI stores a tool for each operation, all or none. The settings may be nil, or have
// prefix, server, variables, security, replace, keepSecrets and dryRun.
func (c *Client) ImportOpenAPI(ctx context.Context, document []byte, settings map[string]any) (ImportReport, error) {
	text, err := encodeOptional(settings)
	if err != nil {
		return ImportReport{}, err
	}
	return query[ImportReport](ctx, c, func(o cOptions, v valueOut, e errorOut) status {
		return C.seepient_tool_import(o, cString(string(document)), optional(text), v, e)
	})
}

// An MCPServer is one of the key mcpServers, with what it offers.
type MCPServer struct {
	Name            string   `json:"name"`
	ProtocolVersion string   `json:"protocolVersion"`
	Error           string   `json:"error"`
	Warnings        []string `json:"warnings"`
	Tools           []struct {
		Name        string          `json:"name"`
		Description string          `json:"description"`
		Risk        Risk            `json:"risk"`
		Definition  string          `json:"definition"` // its hash, for a grant
		Parameters  json.RawMessage `json:"parameters"`
		Annotations json.RawMessage `json:"annotations"`
	} `json:"tools"`
}

// MCPServers starts them all.
func (c *Client) MCPServers(ctx context.Context) ([]MCPServer, error) {
	return try[[]MCPServer](ctx, c, func(o cOptions, v valueOut, e errorOut) status { return C.seepient_mcp_list(o, v, e) })
}

// CallMCP calls "server__tool" through the gate, as approved.
func (c *Client) CallMCP(ctx context.Context, tool string, input any) (TrialReport, error) {
	text, err := encodeOptional(input)
	if err != nil {
		return TrialReport{}, err
	}
	return try[TrialReport](ctx, c, func(o cOptions, v valueOut, e errorOut) status {
		return C.seepient_mcp_call(o, cString(tool), optional(text), v, e)
	})
}

// LoginMCP signs in to a server, through the handler of [RequestLogin], and stores the tokens.
func (c *Client) LoginMCP(ctx context.Context, server string) error {
	_, err := try[struct{}](ctx, c, func(o cOptions, _ valueOut, e errorOut) status {
		return C.seepient_mcp_login(o, cString(server), e)
	})
	return err
}

// LogoutMCP removes them.
func (c *Client) LogoutMCP(ctx context.Context, server string) error {
	return exec(ctx, c, func(o cOptions, e errorOut) status { return C.seepient_mcp_logout(o, cString(server), e) })
}
