"""The six kinds of store, in memory."""

import itertools
from collections import defaultdict

from seepient import stores
from seepient.errors import ConflictError, DeniedError, NotFoundError


class Audit(stores.AuditStore):
    def __init__(self):
        self.rows = defaultdict(dict)

    def append(self, records, durable):
        for principal, key, record in records:
            rows = self.rows[principal]
            previous = next(reversed(rows.values())).hash if rows else None
            link = stores.audit_link(previous, len(rows) + 1, record)
            rows.setdefault(key, stores.AuditRow(len(rows) + 1, record, link))

    def query(self, principal, run_id, after, limit):
        for key, row in self.rows[principal].items():
            if row.sequence > after and run_id in (None, key.rpartition(".")[0]):
                yield row


class Policy(stores.PolicyStore):
    def __init__(self):
        self.documents = {}

    def load(self, principal, project):
        return self.documents.get((principal, project))

    def save(self, principal, project, expected_version, document):
        if self.documents.get((principal, project), [0])[0] != expected_version:
            raise ConflictError
        self.documents[principal, project] = (expected_version + 1, document)


class Ledger(stores.LedgerStore):
    def __init__(self):
        self.refusals = {}

    def consume(self, principal, key, expires_at):
        if (principal, key) in self.refusals:
            raise self.refusals[principal, key]
        self.refusals[principal, key] = ConflictError

    def revoke(self, principal, key, expires_at):
        if self.refusals.setdefault((principal, key), DeniedError) is ConflictError:
            raise ConflictError


class Credentials(stores.CredentialStore):
    def __init__(self):
        self.values = defaultdict(dict)

    def get(self, principal, id):
        return self.values[principal].get(id)

    def put(self, principal, id, value):
        self.values[principal][id] = value

    def remove(self, principal, id):
        if self.values[principal].pop(id, None) is None:
            raise NotFoundError

    def list(self, principal):
        return sorted(self.values[principal])


class Tools(stores.ToolStore):
    def __init__(self):
        self.rows = defaultdict(dict)

    def get(self, principal, slug):
        row = self.rows[principal].get(slug)
        return row if row and row.document is not None else None

    def list(self, principal, prefix):
        slugs = sorted(slug for slug in self.rows[principal] if slug.startswith(prefix))
        return filter(None, (self.get(principal, slug) for slug in slugs))

    def save(self, principal, changes):
        rows = self.rows[principal]
        for slug, version, _ in changes:
            stored = self.get(principal, slug)
            if version != (stored.version if stored else 0):
                raise ConflictError
        for slug, _, document in changes:
            version = rows[slug].version + 1 if slug in rows else 1
            rows[slug] = stores.ToolRow(slug, version, document)
        return [rows[change.slug].version for change in changes]


class Sessions(stores.SessionStore):
    def __init__(self):
        self.logs = defaultdict(list)
        self.summaries = defaultdict(dict)
        self.ranks = itertools.count(1)

    def append(self, principal, id, instance, expected, entries, summary, durable):
        log = self.logs[principal, id]
        if len(log) != expected or (log and log[0].instance != instance):
            raise ConflictError
        log += [stores.SessionEntry(instance, *row) for row in enumerate(entries, expected + 1)]
        self.summaries[principal][id] = stores.SessionSummary(id, next(self.ranks), summary)

    def read(self, principal, id, after, limit):
        return self.logs[principal, id][after : after + limit]

    def list(self, principal, before, limit):
        rows = [row for row in self.summaries[principal].values() if row.rank < before]
        return sorted(rows, key=lambda row: -row.rank)[:limit]

    def remove(self, principal, id):
        if not self.logs.pop((principal, id), None):
            raise NotFoundError
        del self.summaries[principal][id]


def six():
    return [kind() for kind in (Audit, Policy, Ledger, Credentials, Tools, Sessions)]
