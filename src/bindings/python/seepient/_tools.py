"""Functions as tools."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial, update_wrapper
from typing import TYPE_CHECKING, Any, Generic, Literal, ParamSpec, TypeVar, overload

from . import _json
from ._draft import Risk
from ._events import Request
from ._image import Image

if TYPE_CHECKING:
    from typing import Concatenate, TypedDict

    from typing_extensions import Unpack

    from ._events import Answer
    from ._signature import Signature

    class Naming(TypedDict, total=False):
        name: str
        description: str
        parameters: Mapping[str, Any]
        require_approval: bool

    class Declaration(Naming, total=False):
        risk: Risk
        effects: Sequence[Mapping[str, Any]]

    class Preparation(Naming, total=False):
        origins: Sequence[str]
        secret_refs: Sequence[str]


P = ParamSpec("P")
Q = ParamSpec("Q")
R = TypeVar("R")
Operation = Literal["none", "read-file", "commit-files", "process", "broker"]


class Tool(Generic[P, R]):
    """A function that a model may call, made by `tool` or `prepared_tool`. You can still call it.

    Its type hints are read when it is first offered, so they may name types that come later.
    """

    def __init__(self, function: Callable[P, R], settings: Mapping[str, Any]) -> None:
        if not callable(function):
            raise TypeError(f"A tool is a function, and not {function!r}. Pass settings by name.")
        update_wrapper(self, function, updated=())
        self.function = function
        self._settings = settings

    def __call__(self, *arguments: P.args, **keywords: P.kwargs) -> R:
        return self.function(*arguments, **keywords)

    @overload
    def __get__(self, instance: None, owner: type) -> Tool[P, R]: ...
    @overload
    def __get__(
        self: Tool[Concatenate[Any, Q], R], instance: object, owner: type
    ) -> Tool[Q, R]: ...
    def __get__(self, instance: object, owner: type) -> Tool[..., R]:
        """On a method, gives the tool of that instance."""
        bind = getattr(self.function, "__get__", None)
        if instance is None or not bind:
            return self
        return Tool(bind(instance, owner), self._settings)

    @cached_property
    def _signature(self) -> Signature:
        from ._signature import Signature

        return Signature(self.function, self._settings.get("parameters"))

    @property
    def name(self) -> str:
        return str(self._settings.get("name") or self._signature.name)

    @property
    def entry(self) -> dict[str, Any]:
        """The tool as an entry of the library's `tools` option."""
        entry = _json.camel_case(self._settings)
        function = {
            "name": self.name,
            "description": entry.pop("description", self._signature.description),
            "parameters": entry.pop("parameters", self._signature.schema),
        }
        entry.pop("name", None)
        declaration = {key: entry.pop(key) for key in ("risk", "effects") if key in entry}
        declared = {"declaration": declaration} if declaration else {}
        return {"definition": {"type": "function", "function": function}} | entry | declared

    def _invoke(self, request: Request) -> Any:
        return self._signature.invoke(request)

    def __repr__(self) -> str:
        # That of a partial or a bound method can show a key.
        name = getattr(self.function, "__qualname__", type(self.function).__name__)
        return f"<Tool {self._settings.get('name') or name}>"


@overload
def tool(function: Callable[P, R], /, **settings: Unpack[Declaration]) -> Tool[P, R]: ...
@overload
def tool(**settings: Unpack[Declaration]) -> Callable[[Callable[P, R]], Tool[P, R]]: ...
def tool(function: Any = None, /, **settings: Any) -> Any:
    """Makes a host tool of a function, plain or async, which has all the rights of your process.

    Type hints and the docstring give the schema, and arguments arrive as those types. A parameter
    of type `Request` gets the call itself. If the function raises, the model reads the error.

    Args:
        name: In place of the function's.
        description: In place of the docstring's.
        parameters: A JSON Schema in place of the hints'. Arguments then arrive as plain JSON.
        risk: "safe", "edit" or "high", which decides when the gate asks first.
        effects: What approvals and the audit trail show of it.
        require_approval: Asks for each call, in every consent mode.
    """
    decorate = partial(Tool, settings={"trust": "host", **settings})
    return decorate if function is None else decorate(function)


def prepared_tool(
    *operations: Operation, **settings: Unpack[Preparation]
) -> Callable[[Callable[P, R]], Tool[P, R]]:
    """Makes a tool of a function that only returns a `Draft`, for the library to carry out.

    Args:
        operations: The kinds of operation that it may draft.
        origins: Those that you trust with its secrets, such as "https://api.example.com".
        secret_refs: The secrets that its requests may name.
    """
    if not all(isinstance(operation, str) for operation in operations):
        raise TypeError('Name what the tool may draft, as in @prepared_tool("commit-files").')
    entry = {"trust": "prepared", "allowedOperationKinds": operations, **settings}
    return lambda function: Tool(function, entry)


def as_tool(function: Callable[..., Any]) -> Tool[..., Any]:
    return function if isinstance(function, Tool) else tool(function)


def as_answer(value: Any) -> Answer:
    """What the model gets for the value that a host tool returned."""
    if isinstance(value, str | bytes):
        return value
    if type(value) is int:
        return str(value)
    if value is None:
        return ""
    parts = value if isinstance(value, list | tuple) else [value]
    images = [part._entry() for part in parts if isinstance(part, Image)]
    if not images:
        return _json.describe(value)
    texts = [_json.document(part) for part in parts if not isinstance(part, Image)]
    return {"text": "\n".join(texts), "images": images}
