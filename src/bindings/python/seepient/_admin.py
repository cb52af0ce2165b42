"""Looking after what is stored."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, cast

from . import _json
from ._abi import call, fetch, lib
from ._options import Options, options_of

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._options import Settings

Report = dict[str, Any]
Document = str | Mapping[str, Any]
_PAGE = 200


def _optional(document: Document | None) -> str | None:
    return None if document is None else _json.document(document)


class Admin:
    """The audit trail, grants, sessions, suspended runs, credentials, stored tools and MCP servers.

    The options choose the stores, the principal and the workspace. Reports have the library's keys,
    which its headers list. Every method blocks, so with asyncio, use `asyncio.to_thread`.
    """

    def __init__(
        self, options: Options | Mapping[str, Any] | None = None, /, **settings: Unpack[Settings]
    ) -> None:
        self._options = options_of(options, None, settings)

    def _do(self, function: Any, *arguments: object) -> None:
        call(function, self._options._handle, *arguments)

    def _report(self, function: Any, *arguments: object) -> Report:
        return cast(Report, fetch(function, self._options._handle, *arguments))

    def _list(self, function: Any, *arguments: object) -> list[Any]:
        return list(fetch(function, self._options._handle, *arguments))

    def _pages(
        self, function: Any, cursor: str, after: int, *arguments: object
    ) -> Iterator[Report]:
        while page := self._list(function, *arguments, after, _PAGE):
            yield from page
            after = page[-1][cursor]

    def _try(self, invoke: Callable[..., Any], function: Any, *arguments: object) -> Any:
        from ._trial import run_trial

        return run_trial(self._options, invoke, function, *arguments)

    # The gate.

    def audit(self, run_id: str | None = None, *, after: int = 0) -> Iterator[Report]:
        """The rows of the trail, or of one run, past the sequence number `after`."""
        return self._pages(lib.audit_list, "sequence", after, run_id)

    def verify_audit(self, head: str | None = None) -> Report:
        """Raises `AuditBrokenError` for a broken chain, or one cut short of an earlier `head`."""
        return self._report(lib.audit_verify, head)

    def explain(self, tool: str | None = None, draft: Document | None = None) -> Report:
        """What the gate would decide for a draft in JSON, or for a call of a host tool."""
        return self._report(lib.explain, tool, _optional(draft))

    def grants(self) -> list[Report]:
        return self._list(lib.grant_list)

    def revoke_grant(self, id: str) -> None:
        """Revokes one of the workspace's grants, or "all"."""
        self._do(lib.grant_revoke, id)

    def undo(self, run_id: str | None = None) -> Report:
        """Restores the files that a run changed, by default the workspace's latest."""
        return self._report(lib.undo, run_id)

    def doctor(self) -> Report:
        """What this machine offers of the sandbox and the rest, and how to get what it lacks."""
        return self._report(lib.doctor)

    # Sessions and suspended runs.

    def sessions(self) -> Iterator[Report]:
        """The latest to change comes first."""
        return self._pages(lib.session_list, "cursor", 0)

    def delete_session(self, id: str) -> None:
        self._do(lib.session_delete, id)

    def approvals(self) -> Iterator[Report]:
        """Those that suspended runs wait for."""
        return self._pages(lib.approval_list, "cursor", 0)

    def allow(self, action_digest: str) -> Report:
        """Stores the answer, and reports the `sessionId` to resume."""
        return self._report(lib.approval_allow, action_digest)

    def deny(self, action_digest: str, message: str | None = None) -> Report:
        return self._report(lib.approval_deny, action_digest, message)

    def veto(self, action_digest: str) -> None:
        """Makes it of no effect to allow a pending approval, in any process."""
        self._do(lib.approval_revoke, action_digest)

    def deliver_webhook(self, request_id: int, answer: Document, *, failed: bool = False) -> Report:
        """Stores the answer that a suspended run waits for."""
        return self._report(lib.webhook_deliver, int(request_id), _json.document(answer), failed)

    def take_snapshot(self, session_id: str) -> Report:
        """A suspended run as JSON to keep, for `Agent.from_snapshot`."""
        return self._report(lib.snapshot_take, session_id)

    # Accounts.

    def credentials(self) -> list[str]:
        """Their ids. Nothing reads a value back."""
        return self._list(lib.credential_list)

    def set_credential(self, id: str, value: str) -> None:
        self._do(lib.credential_set, id, value)

    def remove_credential(self, id: str) -> None:
        self._do(lib.credential_remove, id)

    def update_providers(self, changes: Mapping[str, Any]) -> None:
        """Merges `providers` and `modelAssignments` into those of the state directory."""
        self._do(lib.providers_update, _json.dumps(changes))

    def models(self, provider: str | None = None) -> list[Report]:
        return self._list(lib.model_list, provider)

    def resolve_model(self) -> Report:
        """Which model a run would use."""
        return self._report(lib.model_resolve)

    def flush_telemetry(self, timeout: float = 2.0) -> None:
        """Sends the spans that wait, as a process should before it exits."""
        self._do(lib.telemetry_flush, round(min(timeout * 1000, 2**31 - 1)))

    # Stored tools. A definition is a dict, or JSON or YAML text. A pattern may end with *.

    def tools(self, pattern: str = "*") -> list[Report]:
        return self._list(lib.tool_list, pattern)

    def get_tool(self, slug: str) -> Report:
        return self._report(lib.tool_get, slug)

    def create_tool(self, definition: Document) -> Report:
        return self._report(lib.tool_create, _json.document(definition))

    def update_tool(self, definition: Document, *, keep_secrets: bool = False) -> Report:
        """Raises `DeniedError` if stored secrets would go to a new origin, unless you say so."""
        return self._report(lib.tool_update, _json.document(definition), keep_secrets)

    def delete_tools(self, pattern: str) -> list[str]:
        return self._list(lib.tool_delete, pattern)

    def import_openapi(self, document: Document, **settings: Any) -> Report:
        """Stores a tool for each operation. Settings are such as `prefix` and `dry_run`."""
        written = _json.dumps(_json.camel_case(settings))
        return self._report(lib.tool_import, _json.document(document), written)

    def tool_secrets(self, pattern: str = "*") -> list[Report]:
        return self._list(lib.tool_secret_list, pattern)

    def set_tool_secret(self, pattern: str, name: str, value: str) -> list[str]:
        return self._list(lib.tool_secret_set, pattern, name, value)

    def remove_tool_secret(self, pattern: str, name: str) -> list[str]:
        return self._list(lib.tool_secret_remove, pattern, name)

    def validate_tool(
        self,
        slug: str | None = None,
        arguments: Document | None = None,
        *,
        definition: Document | None = None,
    ) -> Report:
        """Says what a stored tool or a definition would send, and sends nothing."""
        return self._report(lib.tool_validate, slug, _optional(definition), _optional(arguments))

    def test_tool(
        self,
        slug: str | None = None,
        arguments: Document | None = None,
        *,
        definition: Document | None = None,
        secrets: Mapping[str, str] | None = None,
    ) -> Report:
        """Calls a stored tool or a definition for real, with no model."""
        texts = map(_optional, (definition, arguments, secrets))
        return cast(Report, self._try(fetch, lib.tool_test, slug, *texts))

    # The servers of `mcpServers`.

    def mcp_servers(self) -> list[Report]:
        """Starts them all, and lists their tools."""
        return list(self._try(fetch, lib.mcp_list))

    def mcp_call(self, tool: str, arguments: Document | None = None) -> Report:
        """Calls "server__tool" as if it had been approved."""
        return cast(Report, self._try(fetch, lib.mcp_call, tool, _optional(arguments)))

    def mcp_login(self, server: str) -> None:
        """Signs in through `on_login`, and stores the tokens."""
        self._try(call, lib.mcp_login, server)

    def mcp_logout(self, server: str) -> None:
        self._do(lib.mcp_logout, server)
