"""Conversations."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Generic, NamedTuple

from . import _json, errors
from ._abi import Handle, call, encode, fetch, lib, make, strings
from ._driver import Driver
from ._image import Image
from ._options import Options, options_of
from ._result import Result, T, Usage, read_usage
from ._run import Run, check_prompt
from ._tools import as_tool

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack

    from ._options import Settings


class History(NamedTuple):
    messages: list[dict[str, Any]]
    usage: Usage


class Agent(Generic[T]):
    """Keeps a conversation from turn to turn, and with `session_id`, from process to process.

    The arguments are those of `Options`. During a turn, all methods but `steer`, `abort`, `usage`,
    `grants`, `revoke` and `close` raise `BusyError`.
    """

    def __init__(
        self,
        options: Options | Mapping[str, Any] | None = None,
        /,
        *,
        output: type[T] | None = None,
        **settings: Unpack[Settings],
    ) -> None:
        chosen = options_of(options, output, settings)
        self._open(chosen, lib.create, chosen._handle)

    def _open(self, options: Options, function: Any, *arguments: object) -> Self:
        self._options = options
        self._turn: Driver | None = None
        self._handle: Handle | None = make(lib.agent_free, function, *arguments)
        return self

    @classmethod
    def plain(
        cls,
        options: Options | Mapping[str, Any] | None = None,
        /,
        *,
        output: type[T] | None = None,
        **settings: Unpack[Settings],
    ) -> Self:
        """An agent that by default has no tools, and keeps nothing on the disk."""
        chosen = options_of(options, output, settings)
        return cls.__new__(cls)._open(chosen, lib.create_chat, chosen._handle)

    @classmethod
    def from_session(
        cls,
        session: str,
        options: Options | Mapping[str, Any] | None = None,
        /,
        *,
        output: type[T] | None = None,
        **settings: Unpack[Settings],
    ) -> Self:
        """The agent of a session that must exist. A session holds no options, so give them."""
        chosen = options_of(options, output, settings)
        return cls.__new__(cls)._open(chosen, lib.session_resume, chosen._handle, session)

    @classmethod
    def from_snapshot(
        cls,
        snapshot: str | Mapping[str, Any],
        options: Options | Mapping[str, Any] | None = None,
        /,
        *,
        output: type[T] | None = None,
        **settings: Unpack[Settings],
    ) -> Self:
        """An agent to `resume` what `Admin.take_snapshot` gave."""
        chosen = options_of(options, output, settings)
        text = _json.document(snapshot).encode()
        return cls.__new__(cls)._open(chosen, lib.snapshot_open, chosen._handle, text, len(text))

    def chat(self, prompt: str, *, images: Sequence[Image] = ()) -> Result[T]:
        """Takes one turn, as `seepient.ask` does."""
        return self.stream(prompt, images=images).result()

    async def chat_async(self, prompt: str, *, images: Sequence[Image] = ()) -> Result[T]:
        return await self.stream(prompt, images=images)

    def stream(self, prompt: str, *, images: Sequence[Image] = ()) -> Run[T]:
        """Starts one turn, and returns at once."""
        agent, text = self._ready(), encode(check_prompt(prompt))
        # The library would keep the images of a prompt that it refuses, for the next one.
        if len(images) > 1:
            Agent.plain(provider="host", images=list(images)).close()
        for image in images if prompt.strip(" \t\r\n") else ():
            call(lib.agent_add_image, agent, image.media_type, image.data, len(image.data))
        return self._start(lib.agent_start, agent, text)

    def resume(self) -> Result[T]:
        """Goes on with the suspended run."""
        return self.resume_stream().result()

    async def resume_async(self) -> Result[T]:
        from asyncio import to_thread

        # Starting reads the session, which may take a while.
        return await (await to_thread(self.resume_stream))

    def resume_stream(self) -> Run[T]:
        return self._start(lib.agent_start_resume, self._ready())

    def cancel_suspended(self) -> None:
        """Ends the suspended run for good, so that the conversation takes prompts again."""
        call(lib.agent_cancel_suspended, self._ready())

    def steer(self, message: str) -> None:
        """Adds a message to the turn in progress. Raises `StaleError` if that is too late."""
        call(lib.agent_steer, self._ready(), message)

    def abort(self) -> None:
        """Aborts the turn in progress, if there is one. Any thread may call this."""
        if self._turn and not self._turn.result:
            self._turn.aborted = True
        lib.agent_abort(self._handle)

    def usage(self) -> Usage:
        """That of all turns."""
        return read_usage(fetch(lib.agent_usage, self._ready()))

    def history(self) -> History:
        history = fetch(lib.agent_history, self._ready())
        return History(history["messages"], read_usage(history["usage"]))

    def clear(self) -> None:
        """Forgets the conversation, and deletes its session."""
        call(lib.agent_clear, self._ready())

    def export(self) -> dict[str, Any]:
        """The conversation as JSON, without the secrets that the agent knows."""
        saved: dict[str, Any] = fetch(lib.agent_export, self._ready())
        return saved

    def load(self, saved: str | Mapping[str, Any]) -> None:
        """Replaces the conversation with one that was exported."""
        text = _json.document(saved).encode()
        call(lib.agent_import, self._ready(), text, len(text))

    def fork(self, session_id: str | None = None) -> Self:
        """Another agent with this conversation so far, which is saved if it has a `session_id`."""
        twin = type(self).__new__(type(self))
        return twin._open(self._options, lib.agent_fork, self._ready(), session_id)

    def set_system_prompt(self, prompt: str | None) -> None:
        call(lib.agent_set_system_prompt, self._ready(), prompt)

    def switch_model(self, **settings: Any) -> None:
        """Sets options that choose or tune the model, such as `model` or `provider_account`."""
        call(lib.agent_switch_model, self._ready(), _json.dumps(_json.camel_case(settings)))

    def select_tools(self, tools: Sequence[str | Callable[..., Any]] | None) -> None:
        """Offers only these of the tools that the agent was made with, or for None, all again."""
        if isinstance(tools, str):
            raise TypeError("The tools must be a list. Put the name in square brackets.")
        names = [encode(t if isinstance(t, str) else as_tool(t).name) for t in tools or ()]
        chosen = None if tools is None else strings(names)
        call(lib.agent_select_tools, self._ready(), chosen, len(names))

    def providers(self) -> dict[str, Any]:
        """Its `providers` and `modelAssignments`, without credentials."""
        found: dict[str, Any] = fetch(lib.agent_providers, self._ready())
        return found

    def update_providers(self, changes: Mapping[str, Any]) -> None:
        """Merges `providers` and `modelAssignments` for this agent alone. None removes one."""
        call(lib.agent_update_providers, self._ready(), _json.dumps(changes))

    def grants(self) -> list[dict[str, Any]]:
        """Those of its options, and those that approvals added for the run or the session."""
        return list(fetch(lib.agent_grants, self._ready()))

    def revoke(self, grant_id: str) -> None:
        call(lib.agent_revoke_grant, self._ready(), grant_id)

    def close(self) -> None:
        """Aborts the turn in progress, and lets go of the conversation and of MCP servers."""
        self.abort()
        self._handle = None
        if self._turn:
            self._turn.wait_for_end()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        self.close()

    def _ready(self) -> Handle:
        """The handle, once a turn that was aborted has ended, which takes but a moment."""
        handle = self._handle
        if not handle:
            raise errors.ClosedError("The agent is closed. Make a new one.")
        if self._turn and self._turn.aborted:
            self._turn.wait_for_end()
        return handle

    def _start(self, function: Any, *arguments: object) -> Run[T]:
        run: Run[T] = Run(self._options, function, *arguments)
        self._turn = run._driver
        return run
