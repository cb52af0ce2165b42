package seepient

// #include <seepient/seepient.h>
import "C"

import (
	"context"
	"encoding/json"
	"iter"
	"math"
	"time"
)

// query makes a call that waits for a store. It cannot be interrupted, so the context counts only
// before it begins.
func query[T any](ctx context.Context, c *Client, function func(cOptions, valueOut, errorOut) status) (value T, err error) {
	if ctx.Err() != nil {
		return value, abortedBy(ctx)
	}
	err = c.use(nil, func(s *settings) error {
		value, err = fetch[T](func(v valueOut, e errorOut) status { return function(s.options, v, e) })
		return err
	})
	return value, err
}

// exec is query for a call that gives nothing.
func exec(ctx context.Context, c *Client, function func(cOptions, errorOut) status) error {
	_, err := query[struct{}](ctx, c, func(o cOptions, _ valueOut, e errorOut) status { return function(o, e) })
	return err
}

const pageSize = 200

// pages reads a listing as it is ranged over, each page from the cursor of the last item.
func pages[T any](ctx context.Context, c *Client, cursor func(T) int64, list func(o cOptions, after C.int64_t, v valueOut, e errorOut) status) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for after := int64(0); ; {
			page, err := query[[]T](ctx, c, func(o cOptions, v valueOut, e errorOut) status {
				return list(o, C.int64_t(after), v, e)
			})
			if err != nil {
				yield(*new(T), err)
			}
			if err != nil || len(page) == 0 {
				return
			}
			for _, item := range page {
				if after = cursor(item); !yield(item, nil) {
					return
				}
			}
		}
	}
}

// An AuditRow is one of the trail. Its record is the JSON text that was hashed.
type AuditRow struct {
	Sequence int64  `json:"sequence"`
	Hash     string `json:"hash"`
	Record   string `json:"record"`
}

// Audit yields the rows in order: all, or one run's unless the id is empty.
func (c *Client) Audit(ctx context.Context, runID string) iter.Seq2[AuditRow, error] {
	return pages(ctx, c, func(row AuditRow) int64 { return row.Sequence },
		func(o cOptions, after C.int64_t, v valueOut, e errorOut) status {
			return C.seepient_audit_list(o, optional(runID), after, pageSize, v, e)
		})
}

// An AuditReport says whether the trail's hash chain holds.
type AuditReport struct {
	Valid    bool   `json:"valid"`
	Rows     int64  `json:"rows"`
	Head     string `json:"head"`
	BrokenAt int64  `json:"brokenAt,omitempty"`
	Dropped  int64  `json:"dropped,omitempty"`
}

// VerifyAudit checks the chain, and that it still reaches the head of an earlier report, unless that
// is empty. [ErrAuditBroken] comes with a report too.
func (c *Client) VerifyAudit(ctx context.Context, head string) (AuditReport, error) {
	return query[AuditReport](ctx, c, func(o cOptions, v valueOut, e errorOut) status {
		return C.seepient_audit_verify(o, optional(head), v, e)
	})
}

// An Explanation is what the gate would decide.
type Explanation struct {
	Decision  string   `json:"decision"`
	DecidedBy string   `json:"decidedBy"`
	Reason    string   `json:"reason"`
	Message   string   `json:"message"`
	Effects   []Effect `json:"effects"`
}

// Explain judges a draft in its JSON form or, if that is nil, a call of a host tool, and does nothing
// else. The tool is the name of one in the options, or empty.
func (c *Client) Explain(ctx context.Context, tool string, draft any) (Explanation, error) {
	text, err := encodeOptional(draft)
	if err != nil {
		return Explanation{}, err
	}
	return query[Explanation](ctx, c, func(o cOptions, v valueOut, e errorOut) status {
		return C.seepient_explain(o, optional(tool), optional(text), v, e)
	})
}

// A Grant is a standing right.
type Grant struct {
	ID         string   `json:"id,omitempty"`
	Kind       string   `json:"kind"`
	Target     string   `json:"target,omitempty"`
	Argv       []string `json:"argv,omitempty"`
	Access     string   `json:"access,omitempty"`
	Exact      bool     `json:"exact,omitempty"`
	Definition string   `json:"definition,omitempty"`
	ExpiresAt  Millis   `json:"expiresAt,omitempty"`
}

// Grants are the workspace's stored ones.
func (c *Client) Grants(ctx context.Context) ([]Grant, error) {
	return query[[]Grant](ctx, c, func(o cOptions, v valueOut, e errorOut) status {
		return C.seepient_grant_list(o, v, e)
	})
}

// RevokeGrant removes one of them, or all for the id "all".
func (c *Client) RevokeGrant(ctx context.Context, id string) error {
	return exec(ctx, c, func(o cOptions, e errorOut) status { return C.seepient_grant_revoke(o, cString(id), e) })
}

// Undone is the run that was taken back, and the files that were restored.
type Undone struct {
	RunID string   `json:"runId"`
	Files []string `json:"files"`
}

// Undo restores the files that a run changed, or the latest run if the id is empty.
func (c *Client) Undo(ctx context.Context, runID string) (Undone, error) {
	return query[Undone](ctx, c, func(o cOptions, v valueOut, e errorOut) status {
		return C.seepient_undo(o, optional(runID), v, e)
	})
}

// A Diagnosis says what this machine offers, and how to get the rest.
type Diagnosis struct {
	Sandbox string `json:"sandbox"` // the best level, or empty
	Checks  []struct {
		Name   string `json:"name"`
		OK     bool   `json:"ok"`
		Detail string `json:"detail"`
		Remedy string `json:"remedy"`
	} `json:"checks"`
}

// Doctor tries the sandbox in the workspace.
func (c *Client) Doctor(ctx context.Context) (Diagnosis, error) {
	return query[Diagnosis](ctx, c, func(o cOptions, v valueOut, e errorOut) status { return C.seepient_doctor(o, v, e) })
}

// SetCredential stores an API key or a secret. No call reads it back.
func (c *Client) SetCredential(ctx context.Context, id, value string) error {
	return exec(ctx, c, func(o cOptions, e errorOut) status {
		return C.seepient_credential_set(o, cString(id), cString(value), e)
	})
}

// RemoveCredential removes one.
func (c *Client) RemoveCredential(ctx context.Context, id string) error {
	return exec(ctx, c, func(o cOptions, e errorOut) status { return C.seepient_credential_remove(o, cString(id), e) })
}

// Credentials gives their ids.
func (c *Client) Credentials(ctx context.Context) ([]string, error) {
	return query[[]string](ctx, c, func(o cOptions, v valueOut, e errorOut) status {
		return C.seepient_credential_list(o, v, e)
	})
}

// UpdateProviders merges {providers, modelAssignments} into those of the state directory.
func (c *Client) UpdateProviders(ctx context.Context, changes map[string]any) error {
	text, err := encode(changes)
	if err != nil {
		return err
	}
	return exec(ctx, c, func(o cOptions, e errorOut) status { return C.seepient_providers_update(o, cString(text), e) })
}

// A Model is an entry of the catalogue.
type Model struct {
	Provider      string          `json:"provider"`
	Model         string          `json:"model"`
	ContextWindow int64           `json:"contextWindow"`
	MaxTokens     int64           `json:"maxTokens"`
	Reasoning     bool            `json:"reasoning"`
	Cost          json.RawMessage `json:"cost"`
}

// Models gives the catalogue: all, or one provider's unless that is empty.
func (c *Client) Models(ctx context.Context, provider string) ([]Model, error) {
	return query[[]Model](ctx, c, func(o cOptions, v valueOut, e errorOut) status {
		return C.seepient_model_list(o, optional(provider), v, e)
	})
}

// A Route is where a run's model calls go.
type Route struct {
	Account  string `json:"account"`
	Provider string `json:"provider"`
	Protocol string `json:"protocol"`
	BaseURL  string `json:"baseUrl"`
	Model    string `json:"model"`
}

// ResolveModel says which model a run would use, without calling it.
func (c *Client) ResolveModel(ctx context.Context) (Route, error) {
	return query[Route](ctx, c, func(o cOptions, v valueOut, e errorOut) status {
		return C.seepient_model_resolve(o, v, e)
	})
}

// FlushTelemetry sends the spans that wait, as a process should before it exits. It gives [ErrBusy]
// at the context's deadline, or without one after half a minute.
func (c *Client) FlushTelemetry(ctx context.Context) error {
	timeout := 30 * time.Second
	if deadline, ok := ctx.Deadline(); ok {
		timeout = max(time.Until(deadline), 0)
	}
	return exec(ctx, c, func(o cOptions, e errorOut) status {
		return C.seepient_telemetry_flush(o, C.int32_t(min(timeout.Milliseconds(), math.MaxInt32)), e)
	})
}
