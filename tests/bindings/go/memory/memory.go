// Package memory has a store of each kind, in Go.
package memory

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"seepient"
)

// Stores makes the six, all empty.
func Stores() (stores []*seepient.Store, err error) {
	add := func(store *seepient.Store, failure error) {
		stores, err = append(stores, store), cmp.Or(err, failure)
	}
	add(seepient.NewAuditStore(audit{}))
	add(seepient.NewPolicyStore(policy{}))
	add(seepient.NewLedgerStore(ledger{}))
	add(seepient.NewCredentialStore(Credentials{}))
	add(seepient.NewToolStore(tools{}))
	add(seepient.NewSessionStore(&sessions{all: map[key]*session{}}))
	return stores, err
}

type key struct{ principal, name string }

func names[T any](rows map[key]T, principal string) (found []string) {
	for k := range maps.Keys(rows) {
		if k.principal == principal {
			found = append(found, k.name)
		}
	}
	slices.Sort(found)
	return found
}

type auditRow struct {
	seepient.AuditRow
	key string
}

type audit map[string][]auditRow

func (a audit) Append(_ context.Context, entries []seepient.AuditEntry, _ bool) error {
	for _, entry := range entries {
		rows, previous := a[entry.Principal], ""
		if slices.ContainsFunc(rows, func(row auditRow) bool { return row.key == entry.Key }) {
			continue
		}
		if len(rows) > 0 {
			previous = rows[len(rows)-1].Hash
		}
		sequence := int64(len(rows) + 1)
		hash, err := seepient.AuditLink(previous, sequence, entry.Record)
		if err != nil {
			return err
		}
		row := seepient.AuditRow{Sequence: sequence, Hash: hash, Record: entry.Record}
		a[entry.Principal] = append(rows, auditRow{row, entry.Key})
	}
	return nil
}

func (a audit) Query(_ context.Context, principal, runID string, after int64, limit int) (rows []seepient.AuditRow, _ error) {
	for _, row := range a[principal] {
		if row.Sequence > after && len(rows) < limit && (runID == "" || strings.HasPrefix(row.key, runID+".")) {
			rows = append(rows, row.AuditRow)
		}
	}
	return rows, nil
}

type versioned struct {
	document string
	version  int64
}

type policy map[key]versioned

func (p policy) Load(_ context.Context, principal, project string) (string, int64, error) {
	row := p[key{principal, project}]
	return row.document, row.version, nil
}

func (p policy) Save(_ context.Context, principal, project string, expected int64, document string) error {
	if p[key{principal, project}].version != expected {
		return seepient.ErrConflict
	}
	p[key{principal, project}] = versioned{document, expected + 1}
	return nil
}

// A ledger has what consuming each key now gives.
type ledger map[key]error

func (l ledger) Consume(_ context.Context, principal, name string, _ time.Time) error {
	err := l[key{principal, name}]
	if err == nil {
		l[key{principal, name}] = seepient.ErrConflict
	}
	return err
}

func (l ledger) Revoke(_ context.Context, principal, name string, _ time.Time) error {
	if l[key{principal, name}] == seepient.ErrConflict {
		return seepient.ErrConflict
	}
	l[key{principal, name}] = seepient.ErrDenied
	return nil
}

// Credentials is a seepient.CredentialStore.
type Credentials map[key]string

func (c Credentials) Get(_ context.Context, principal, id string) (string, error) {
	if value, found := c[key{principal, id}]; found {
		return value, nil
	}
	return "", seepient.ErrNotFound
}

func (c Credentials) Put(_ context.Context, principal, id, value string) error {
	c[key{principal, id}] = value
	return nil
}

func (c Credentials) Remove(ctx context.Context, principal, id string) error {
	_, err := c.Get(ctx, principal, id)
	delete(c, key{principal, id})
	return err
}

func (c Credentials) List(_ context.Context, principal string) ([]string, error) {
	return names(c, principal), nil
}

// A removed tool keeps its version, with no document.
type tools map[key]versioned

func (t tools) Get(_ context.Context, principal, slug string) (seepient.ToolRow, error) {
	if row := t[key{principal, slug}]; row.document != "" {
		return seepient.ToolRow{Slug: slug, Version: row.version, Document: row.document}, nil
	}
	return seepient.ToolRow{}, seepient.ErrNotFound
}

func (t tools) List(ctx context.Context, principal, prefix string) (rows []seepient.ToolRow, _ error) {
	for _, slug := range names(t, principal) {
		if row, err := t.Get(ctx, principal, slug); err == nil && strings.HasPrefix(slug, prefix) {
			rows = append(rows, row)
		}
	}
	return rows, nil
}

func (t tools) Save(ctx context.Context, principal string, rows []seepient.ToolRow) (versions []int64, _ error) {
	for _, row := range rows {
		if stored, _ := t.Get(ctx, principal, row.Slug); stored.Version != row.Version {
			return nil, seepient.ErrConflict
		}
	}
	for _, row := range rows {
		next := t[key{principal, row.Slug}].version + 1
		t[key{principal, row.Slug}] = versioned{row.Document, next}
		versions = append(versions, next)
	}
	return versions, nil
}

type session struct {
	seepient.SessionRow
	log []seepient.SessionEntry
}

type sessions struct {
	all  map[key]*session
	rank int64
}

func (s *sessions) Append(_ context.Context, principal string, change seepient.SessionAppend) error {
	one := cmp.Or(s.all[key{principal, change.ID}], &session{})
	if int64(len(one.log)) != change.Expected || (one.log != nil && one.log[0].Instance != change.Instance) {
		return seepient.ErrConflict
	}
	for _, entry := range change.Entries {
		position := int64(len(one.log) + 1)
		one.log = append(one.log, seepient.SessionEntry{Instance: change.Instance, Position: position, Entry: entry})
	}
	s.rank++
	one.SessionRow = seepient.SessionRow{ID: change.ID, Rank: s.rank, Summary: change.Summary}
	s.all[key{principal, change.ID}] = one
	return nil
}

func (s *sessions) Read(_ context.Context, principal, id string, after int64, limit int) ([]seepient.SessionEntry, error) {
	log := cmp.Or(s.all[key{principal, id}], &session{}).log
	log = log[min(int(after), len(log)):]
	return log[:min(limit, len(log))], nil
}

func (s *sessions) List(_ context.Context, principal string, before int64, limit int) (rows []seepient.SessionRow, _ error) {
	for k, one := range s.all {
		if k.principal == principal && one.Rank < before {
			rows = append(rows, one.SessionRow)
		}
	}
	slices.SortFunc(rows, func(a, b seepient.SessionRow) int { return cmp.Compare(b.Rank, a.Rank) })
	return rows[:min(limit, len(rows))], nil
}

func (s *sessions) Remove(_ context.Context, principal, id string) error {
	if s.all[key{principal, id}] == nil {
		return seepient.ErrNotFound
	}
	delete(s.all, key{principal, id})
	return nil
}
