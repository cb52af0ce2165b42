package seepient

// #include <seepient/seepient.h>
import "C"

import (
	"context"
	"encoding/json"
	"iter"
)

// A Session is a stored conversation, as a listing has it.
type Session struct {
	ID        string          `json:"id"`
	Cursor    int64           `json:"cursor"`
	Title     string          `json:"title"`
	CreatedAt Millis          `json:"createdAt"`
	UpdatedAt Millis          `json:"updatedAt"`
	Messages  int             `json:"messages"`
	Usage     Usage           `json:"usage"`
	Suspended json.RawMessage `json:"suspended,omitempty"`
}

// Sessions yields them, the latest to change first.
func (c *Client) Sessions(ctx context.Context) iter.Seq2[Session, error] {
	return pages(ctx, c, func(s Session) int64 { return s.Cursor },
		func(o cOptions, after C.int64_t, v valueOut, e errorOut) status {
			return C.seepient_session_list(o, after, pageSize, v, e)
		})
}

// OpenSession is [Client.NewAgent] for a session that must exist: else [ErrNotFound].
func (c *Client) OpenSession(ctx context.Context, id string, options ...Option) (*Agent, error) {
	if ctx.Err() != nil {
		return nil, abortedBy(ctx)
	}
	return c.makeAgent(options, func(o cOptions, made *cAgent, e errorOut) status {
		return C.seepient_session_resume(o, cString(id), made, e)
	})
}

// DeleteSession removes one.
func (c *Client) DeleteSession(ctx context.Context, id string) error {
	return exec(ctx, c, func(o cOptions, e errorOut) status { return C.seepient_session_delete(o, cString(id), e) })
}

// A Suspension names a run that waits in a session.
type Suspension struct {
	SessionID string `json:"sessionId"`
	RunID     string `json:"runId"`
}

// Suspension says where the run is, if the error is [ErrSuspended].
func (e *Error) Suspension() (where Suspension, ok bool) {
	return where, e.Code == ErrSuspended && json.Unmarshal(e.Details, &where) == nil
}

// A PendingApproval is one that a suspended run waits for.
type PendingApproval struct {
	Suspension
	Action
	Cursor int64  `json:"cursor"`
	State  string `json:"state"` // "waiting", "allowed", "denied" or "expired"
	Text   string `json:"text"`  // the real effect, escaped for display
}

// Approvals yields those of suspended runs, the latest to change first.
func (c *Client) Approvals(ctx context.Context) iter.Seq2[PendingApproval, error] {
	return pages(ctx, c, func(a PendingApproval) int64 { return a.Cursor },
		func(o cOptions, after C.int64_t, v valueOut, e errorOut) status {
			return C.seepient_approval_list(o, after, pageSize, v, e)
		})
}

// Allow stores an approval for a suspended run to find; see [Agent.Resume].
func (c *Client) Allow(ctx context.Context, actionDigest string) (Suspension, error) {
	return query[Suspension](ctx, c, func(o cOptions, v valueOut, e errorOut) status {
		return C.seepient_approval_allow(o, cString(actionDigest), v, e)
	})
}

// Deny stores a denial. The model reads the message.
func (c *Client) Deny(ctx context.Context, actionDigest, message string) (Suspension, error) {
	return query[Suspension](ctx, c, func(o cOptions, v valueOut, e errorOut) status {
		return C.seepient_approval_deny(o, cString(actionDigest), optional(message), v, e)
	})
}

// RevokeApproval vetoes a pending approval, from any process that shares the ledger.
func (c *Client) RevokeApproval(ctx context.Context, actionDigest string) error {
	return exec(ctx, c, func(o cOptions, e errorOut) status {
		return C.seepient_approval_revoke(o, cString(actionDigest), e)
	})
}

// DeliverWebhook stores the answer to a suspended run's webhook or, if it failed, the reason.
func (c *Client) DeliverWebhook(ctx context.Context, requestID uint64, answer string, failed bool) (Suspension, error) {
	return query[Suspension](ctx, c, func(o cOptions, v valueOut, e errorOut) status {
		return C.seepient_webhook_deliver(o, C.uint64_t(requestID), cString(answer), C.bool(failed), v, e)
	})
}

// Snapshot gives a session's suspended run, to keep for yourself.
func (c *Client) Snapshot(ctx context.Context, sessionID string) (json.RawMessage, error) {
	return query[json.RawMessage](ctx, c, func(o cOptions, v valueOut, e errorOut) status {
		return C.seepient_snapshot_take(o, cString(sessionID), v, e)
	})
}

// OpenSnapshot makes an agent to resume it with.
func (c *Client) OpenSnapshot(ctx context.Context, snapshot []byte, options ...Option) (*Agent, error) {
	if ctx.Err() != nil {
		return nil, abortedBy(ctx)
	}
	return c.makeAgent(options, func(o cOptions, made *cAgent, e errorOut) status {
		return C.seepient_snapshot_open(o, (*C.char)(bytesPointer(snapshot)), C.size_t(len(snapshot)), made, e)
	})
}
