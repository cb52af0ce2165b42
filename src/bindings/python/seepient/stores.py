"""Stores of your own: subclass any of these six, and list an instance in the `stores` option.

All methods of all stores are called on one thread of this package's, one at a time, so they may
block and need no lock. They must not use this package, but for `audit_link`. Every row belongs to
a principal and is invisible to the others. Records, documents, entries and summaries are strings,
to be kept as they are. `check` tries a store against the rules.
"""

from __future__ import annotations

import builtins
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from ctypes import create_string_buffer
from typing import NamedTuple

from ._abi import call, encode, lib, optional


class NewRecord(NamedTuple):
    principal: str
    key: str
    record: str


class AuditRow(NamedTuple):
    sequence: int
    record: str
    hash: str


class ToolChange(NamedTuple):
    slug: str
    version: int
    document: str | None


class ToolRow(NamedTuple):
    slug: str
    version: int
    document: str


class SessionEntry(NamedTuple):
    instance: str
    position: int
    entry: str


class SessionSummary(NamedTuple):
    id: str
    rank: int
    summary: str


class AuditStore(ABC):
    """The audit trail."""

    @abstractmethod
    def append(self, records: Sequence[NewRecord], durable: bool) -> None:
        """Appends in order, all or none, skipping each whose principal already has its key.

        A key is a run's id, a dot and a number. Each principal's rows have the sequence numbers 1,
        2, ... and hashes from `audit_link`. If `durable`, these rows and all before them must
        survive a power cut; there may then be no records.
        """

    @abstractmethod
    def query(
        self, principal: str, run_id: str | None, after: int, limit: int
    ) -> Iterable[AuditRow]:
        """Up to `limit` rows past sequence `after`, in order. With `run_id`, only that run's."""


class PolicyStore(ABC):
    """The grants of each project."""

    @abstractmethod
    def load(self, principal: str, project: str) -> tuple[int, str] | None:
        """The version and the document, if there is one."""

    @abstractmethod
    def save(self, principal: str, project: str, expected_version: int, document: str) -> None:
        """Stores it as the next version.

        Raises `ConflictError` unless the stored version, or 0 for none, is the expected one.
        """


class LedgerStore(ABC):
    """What makes an approval count once."""

    @abstractmethod
    def consume(self, principal: str, key: str, expires_at: int) -> None:
        """Succeeds for one caller in any process, and raises `ConflictError` for the others.

        The entry must survive a power cut until `expires_at`, in milliseconds since 1970.
        """

    @abstractmethod
    def revoke(self, principal: str, key: str, expires_at: int) -> None:
        """Makes `consume` raise `DeniedError`. `ConflictError` if the key was consumed first."""


class CredentialStore(ABC):
    """API keys and tools' secrets."""

    @abstractmethod
    def get(self, principal: str, id: str) -> str | None: ...

    @abstractmethod
    def put(self, principal: str, id: str, value: str) -> None: ...

    @abstractmethod
    def remove(self, principal: str, id: str) -> None:
        """Raises `NotFoundError` if there is none."""

    @abstractmethod
    def list(self, principal: str) -> Iterable[str]:
        """The ids, sorted."""


class ToolStore(ABC):
    """Declared tools."""

    @abstractmethod
    def get(self, principal: str, slug: str) -> ToolRow | None: ...

    @abstractmethod
    def list(self, principal: str, prefix: str) -> Iterable[ToolRow]:
        """The tools whose slugs start with `prefix`, sorted by slug."""

    @abstractmethod
    def save(self, principal: str, changes: Sequence[ToolChange]) -> builtins.list[int]:
        """Stores the changes durably, all or none, and returns each slug's next version.

        A document of None removes a tool. Raises `ConflictError` unless each version is the stored
        one, or 0 for a tool that is not there. Versions count from 1, and go on through a removal.
        """


class SessionStore(ABC):
    """Conversations. Each is a log that only grows, with positions from 1, and a summary."""

    @abstractmethod
    def append(
        self,
        principal: str,
        id: str,
        instance: str,
        expected: int,
        entries: Sequence[str],
        summary: str,
        durable: bool,
    ) -> None:
        """Appends the entries and replaces the summary, all or nothing.

        Raises `ConflictError` unless the session is of this `instance` and has `expected` entries,
        or is not there and `expected` is 0. The session gets a rank above the principal's others.
        The entries must survive the end of the process, and if `durable`, a power cut.
        """

    @abstractmethod
    def read(self, principal: str, id: str, after: int, limit: int) -> Iterable[SessionEntry]:
        """Up to `limit` entries past position `after`, in order. None if there is no session."""

    @abstractmethod
    def list(self, principal: str, before: int, limit: int) -> Iterable[SessionSummary]:
        """Up to `limit` sessions whose rank is below `before`, the highest first."""

    @abstractmethod
    def remove(self, principal: str, id: str) -> None:
        """Removes the session durably, or raises `NotFoundError`."""


Store = AuditStore | PolicyStore | LedgerStore | CredentialStore | ToolStore | SessionStore


def check(store: Store) -> None:
    """The conformance suite. Raises an error that names the first rule that the store breaks.

    It leaves rows under principals that it makes up, so give it a database of its own.
    """
    from ._store_server import attach

    call(lib.store_check, attach(store))


def audit_link(previous: str | None, sequence: int, record: str) -> str:
    """The hash of an audit row. `previous` is that of the principal's row before it."""
    digest = create_string_buffer(65)
    lib.audit_link(optional(previous), sequence, encode(record), digest)
    return digest.value.decode()
