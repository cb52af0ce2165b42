package seepient

// #include <seepient/seepient.h>
import "C"

import (
	"context"
	"errors"
	"time"
)

// An AuditEntry is a record to append. Its key is a run's id, a dot and a number.
type AuditEntry struct{ Principal, Key, Record string }

// An AuditStore keeps each principal's hash chain.
type AuditStore interface {
	// Append adds the entries in order, all or none, skipping each whose principal already has its
	// key. Sequences count from 1 for each principal, and hashes come from [AuditLink]. If durable,
	// these rows and all before them must survive a power cut; there may then be no entries.
	Append(ctx context.Context, entries []AuditEntry, durable bool) error
	// Query gives up to limit rows past a sequence, in order: one run's, unless the id is empty.
	Query(ctx context.Context, principal, runID string, after int64, limit int) ([]AuditRow, error)
}

// NewAuditStore makes a [Store] of one.
func NewAuditStore(store AuditStore) (*Store, error) {
	return newStore(C.SEEPIENT_STORE_AUDIT, func(ctx context.Context, method string, a *storeArguments) (reply, error) {
		switch method {
		case "append":
			return reply{}, store.Append(ctx, a.Rows, a.Durable)
		case "query":
			return listed(store.Query(ctx, a.Principal, a.RunID, a.After, a.Limit)).as("rows")
		}
		return nil, ErrUnsupported
	})
}

// A PolicyStore keeps a document of grants for each project.
type PolicyStore interface {
	// Load gives the document and its version, which is 0 if there is none.
	Load(ctx context.Context, principal, project string) (document string, version int64, err error)
	// Save stores it as the next version, or gives [ErrConflict] unless the stored one is expected.
	Save(ctx context.Context, principal, project string, expected int64, document string) error
}

// NewPolicyStore makes a [Store] of one.
func NewPolicyStore(store PolicyStore) (*Store, error) {
	return newStore(C.SEEPIENT_STORE_POLICY, func(ctx context.Context, method string, a *storeArguments) (reply, error) {
		switch method {
		case "load":
			document, version, err := store.Load(ctx, a.Principal, a.Project)
			if version == 0 || version == a.KnownVersion {
				return reply{"version": version}, err
			}
			return reply{"version": version, "document": document}, err
		case "save":
			return reply{}, store.Save(ctx, a.Principal, a.Project, a.ExpectedVersion, a.Document)
		}
		return nil, ErrUnsupported
	})
}

// A LedgerStore lets each approval be used once. An entry must survive a power cut until it expires.
type LedgerStore interface {
	// Consume succeeds for exactly one caller in any process, and gives the others [ErrConflict].
	Consume(ctx context.Context, principal, key string, expires time.Time) error
	// Revoke makes Consume give [ErrDenied]. It gives [ErrConflict] if the key was consumed first.
	Revoke(ctx context.Context, principal, key string, expires time.Time) error
}

// NewLedgerStore makes a [Store] of one.
func NewLedgerStore(store LedgerStore) (*Store, error) {
	return newStore(C.SEEPIENT_STORE_LEDGER, func(ctx context.Context, method string, a *storeArguments) (reply, error) {
		switch method {
		case "consume":
			return reply{}, store.Consume(ctx, a.Principal, a.Key, a.ExpiresAt.Time())
		case "revoke":
			return reply{}, store.Revoke(ctx, a.Principal, a.Key, a.ExpiresAt.Time())
		}
		return nil, ErrUnsupported
	})
}

// A CredentialStore keeps keys and secrets.
type CredentialStore interface {
	// Get gives [ErrNotFound] if there is none.
	Get(ctx context.Context, principal, id string) (string, error)
	Put(ctx context.Context, principal, id, value string) error
	// Remove gives [ErrNotFound] if there is none.
	Remove(ctx context.Context, principal, id string) error
	// List gives the ids, in the order of their bytes.
	List(ctx context.Context, principal string) ([]string, error)
}

// NewCredentialStore makes a [Store] of one.
func NewCredentialStore(store CredentialStore) (*Store, error) {
	return newStore(C.SEEPIENT_STORE_CREDENTIALS, func(ctx context.Context, method string, a *storeArguments) (reply, error) {
		switch method {
		case "get":
			value, err := store.Get(ctx, a.Principal, a.ID)
			return reply{"value": value}, err
		case "put":
			return reply{}, store.Put(ctx, a.Principal, a.ID, a.Value)
		case "remove":
			return reply{}, store.Remove(ctx, a.Principal, a.ID)
		case "list":
			return listed(store.List(ctx, a.Principal)).as("ids")
		}
		return nil, ErrUnsupported
	})
}

// A ToolRow is a declared tool's JSON.
type ToolRow struct {
	Slug     string `json:"slug"`
	Version  int64  `json:"version"`
	Document string `json:"document"`
}

// A ToolStore keeps declared tools.
type ToolStore interface {
	// Get gives [ErrNotFound] if there is none.
	Get(ctx context.Context, principal, slug string) (ToolRow, error)
	// List gives those whose slugs start with a prefix, in the order of the slugs' bytes.
	List(ctx context.Context, principal, prefix string) ([]ToolRow, error)
	// Save stores the rows durably, all or none; an empty document removes one. It gives
	// [ErrConflict] unless each version is the stored one, or 0 for a tool that is not there. It
	// returns each slug's next version: those count from 1, and go on through a removal.
	Save(ctx context.Context, principal string, rows []ToolRow) ([]int64, error)
}

// NewToolStore makes a [Store] of one.
func NewToolStore(store ToolStore) (*Store, error) {
	return newStore(C.SEEPIENT_STORE_TOOLS, func(ctx context.Context, method string, a *storeArguments) (reply, error) {
		switch method {
		case "get":
			row, err := store.Get(ctx, a.Principal, a.Slug)
			if errors.Is(err, ErrNotFound) {
				return reply{"rows": []ToolRow{}}, nil
			}
			return reply{"rows": []ToolRow{row}}, err
		case "list":
			return listed(store.List(ctx, a.Principal, a.Prefix)).as("rows")
		case "save":
			return listed(store.Save(ctx, a.Principal, a.Tools)).as("versions")
		}
		return nil, ErrUnsupported
	})
}

// A SessionAppend adds entries to a session's log, and replaces its summary. The instance tells a
// session from an earlier one of the same id.
type SessionAppend struct {
	ID, Instance string
	Expected     int64 // how many entries it must have now
	Entries      []string
	Summary      string
	Durable      bool // it must survive a power cut, and not only the end of the process
}

// A SessionEntry is one of a log, whose positions count from 1.
type SessionEntry struct {
	Instance string `json:"instance"`
	Position int64  `json:"position"`
	Entry    string `json:"entry"`
}

// A SessionRow is a session in a listing.
type SessionRow struct {
	ID      string `json:"id"`
	Rank    int64  `json:"rank"`
	Summary string `json:"summary"`
}

// A SessionStore keeps conversations, as logs that only grow.
type SessionStore interface {
	// Append does all or nothing. It gives [ErrConflict] unless the session is of that instance and
	// length, or is not there and none is expected. It ranks the session above the principal's others.
	Append(ctx context.Context, principal string, change SessionAppend) error
	// Read gives up to limit entries past a position, in order; none if there is no such session.
	Read(ctx context.Context, principal, id string, after int64, limit int) ([]SessionEntry, error)
	// List gives up to limit sessions whose rank is below before, the highest first.
	List(ctx context.Context, principal string, before int64, limit int) ([]SessionRow, error)
	// Remove deletes it durably, or gives [ErrNotFound].
	Remove(ctx context.Context, principal, id string) error
}

// NewSessionStore makes a [Store] of one.
func NewSessionStore(store SessionStore) (*Store, error) {
	return newStore(C.SEEPIENT_STORE_SESSIONS, func(ctx context.Context, method string, a *storeArguments) (reply, error) {
		switch method {
		case "append":
			return reply{}, store.Append(ctx, a.Principal, a.SessionAppend)
		case "read":
			return listed(store.Read(ctx, a.Principal, a.ID, a.After, a.Limit)).as("rows")
		case "list":
			return listed(store.List(ctx, a.Principal, a.Before, a.Limit)).as("rows")
		case "remove":
			return reply{}, store.Remove(ctx, a.Principal, a.ID)
		}
		return nil, ErrUnsupported
	})
}
