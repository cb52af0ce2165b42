"""The thread that answers the library's requests to the host's stores."""

from __future__ import annotations

import inspect
import itertools
import logging
import os
import threading
from collections.abc import Iterable, Mapping
from typing import Any

from . import _json, errors, stores
from ._abi import Handle, call, lib, own

# In the order of their numbers in store.h.
_KINDS = [
    stores.AuditStore,
    stores.PolicyStore,
    stores.LedgerStore,
    stores.CredentialStore,
    stores.ToolStore,
    stores.SessionStore,
]
_STORE_CLOSED = 16
_STATUSES = (errors.ConflictError, errors.NotFoundError, errors.DeniedError)


def _rows(kind: Any, rows: Iterable[Any], limit: int | None = None) -> dict[str, Any]:
    return {"rows": [kind(*row)._asdict() for row in itertools.islice(rows, limit)]}


def _perform(store: Any, kind: str, method: str, given: Mapping[str, Any]) -> Mapping[str, Any]:
    def ask(*keys: str) -> Any:
        return getattr(store, method)(given["principal"], *(given[key] for key in keys))

    match kind, method:
        case "audit", "append":
            store.append([stores.NewRecord(**row) for row in given["rows"]], given["durable"])
        case "audit", "query":
            return _rows(stores.AuditRow, ask("runId", "after", "limit"), given["limit"])
        case "policy", "load":
            version, document = ask("project") or (0, None)
            is_news = version and version != given["knownVersion"]
            return {"version": version} | ({"document": document} if is_news else {})
        case "policy", "save":
            ask("project", "expectedVersion", "document")
        case "ledger", _:
            ask("key", "expiresAt")
        case "credentials", "get":
            value = ask("id")
            return {"status": "NOT_FOUND"} if value is None else {"value": value}
        case "credentials", "put":
            ask("id", "value")
        case "credentials", "list":
            return {"ids": list(ask())}
        case "tools", "get":
            return _rows(stores.ToolRow, filter(None, [ask("slug")]))
        case "tools", "list":
            return _rows(stores.ToolRow, ask("prefix"))
        case "tools", "save":
            changes = [stores.ToolChange(**change) for change in given["tools"]]
            return {"versions": list(store.save(given["principal"], changes))}
        case "sessions", "append":
            ask("id", "instance", "expected", "entries", "summary", "durable")
        case "sessions", "read":
            return _rows(stores.SessionEntry, ask("id", "after", "limit"), given["limit"])
        case "sessions", "list":
            return _rows(stores.SessionSummary, ask("before", "limit"), given["limit"])
        case _, "remove":
            ask("id")
        case _:
            raise NotImplementedError(f"The {kind} store has no method {method}.")
    return {}


class _Server:
    def __init__(self) -> None:
        self.queue = own(lib.queue_free, lib.queue_new())
        self.stores: dict[int, stores.Store] = {}
        self.tags = itertools.count(1)

    def serve(self) -> None:
        while True:
            self.take(Handle(lib.event_free, lib.queue_work(self.queue, -1)))

    def take(self, event: Handle) -> None:
        if lib.event_get_type(event) == _STORE_CLOSED:
            del self.stores[lib.event_tag(event)]
        elif event:
            try:
                call(lib.event_answer_json, event, _json.dumps(self.answer(event)))
            except BaseException as error:
                logging.getLogger("seepient").info("A store raised", exc_info=error)
                message = f"{type(error).__name__}: {error}"
                lib.event_fail(event, message.encode(errors="replace"))

    def answer(self, event: Handle) -> Mapping[str, Any]:
        request = _json.loads(lib.event_json(event))
        store = self.stores[lib.event_tag(event)]
        try:
            return _perform(store, request["store"], request["method"], request["arguments"])
        except _STATUSES as error:
            return {"status": error.code}


_servers: dict[int, _Server] = {}  # by process, since a fork leaves no thread


def attach(store: stores.Store) -> Handle:
    """The library's handle for a store, which is then kept for as long as anything uses that."""
    kinds = [kind for kind in _KINDS if isinstance(store, kind)]
    if len(kinds) != 1:
        raise errors.InvalidOptionError(
            f"{store!r} must be an instance of just one of the classes in seepient.stores."
        )
    for method in kinds[0].__abstractmethods__:
        function = getattr(store, method)
        if inspect.iscoroutinefunction(function) or inspect.isasyncgenfunction(function):
            raise errors.InvalidOptionError(
                f"{type(store).__name__}.{method} is async, so nothing would run it. Make it a "
                "plain method, which may block."
            )
    if os.getpid() not in _servers:
        made = _Server()
        if _servers.setdefault(os.getpid(), made) is made:
            threading.Thread(target=made.serve, name="seepient-stores", daemon=True).start()
    server = _servers[os.getpid()]
    tag = next(server.tags)
    handle = own(lib.store_free, lib.store_new_requests(_KINDS.index(kinds[0]), server.queue, tag))
    server.stores[tag] = store
    return handle
