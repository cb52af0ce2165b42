"""How a prepared tool says what it would do."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Literal

from . import errors
from ._abi import encode, lib, optional, own, strings

if TYPE_CHECKING:
    from _typeshed import StrPath

Risk = Literal["safe", "edit", "high"]
_RISKS = {"safe": 1, "edit": 2, "high": 3}


def _path(path: StrPath) -> bytes:
    return encode(os.fspath(path))


def _bytes(content: str | bytes) -> bytes:
    return content.encode() if isinstance(content, str) else bytes(memoryview(content))


class Draft:
    """One operation, which the gate judges and the library then carries out.

    Each method returns the draft: `Draft("edit", "Save a note").write("note.txt", text)`.
    `write` and `delete` can be combined and repeated, and then all happen or none.
    """

    def __init__(self, risk: Risk, title: str | None = None, summary: str | None = None) -> None:
        if risk not in _RISKS:
            raise errors.InvalidArgumentError(f"{risk!r} is no risk. Use one of {list(_RISKS)}.")
        made = lib.draft_new(_RISKS[risk], optional(title), optional(summary))
        self._handle = own(lib.draft_free, made)

    def result(self, text: str) -> Draft:
        """Has no effect, and gives the model this text."""
        lib.draft_return(self._handle, encode(text))
        return self

    def read(self, path: StrPath) -> Draft:
        """Gives the model a file. A relative path starts at the workspace."""
        lib.draft_read_file(self._handle, _path(path))
        return self

    def write(self, path: StrPath, content: str | bytes) -> Draft:
        data = _bytes(content)
        lib.draft_write_file(self._handle, _path(path), data, len(data))
        return self

    def delete(self, path: StrPath) -> Draft:
        lib.draft_delete_file(self._handle, _path(path))
        return self

    def run(self, argv: Sequence[StrPath]) -> Draft:
        """Runs a program in the sandbox, with no shell."""
        if isinstance(argv, str):
            raise TypeError("There is no shell to split a string. Pass a list of arguments.")
        lib.draft_run(self._handle, strings([_path(word) for word in argv]))
        return self

    def http(
        self,
        method: str,
        url: str,
        *,
        headers: Mapping[str, str] | None = None,
        body: str | bytes | None = None,
    ) -> Draft:
        data = None if body is None else _bytes(body)
        lib.draft_http(self._handle, encode(method), encode(url), data, len(data or b""))
        for name, value in (headers or {}).items():
            lib.draft_header(self._handle, encode(name), encode(value))
        return self

    def secret_header(self, name: str, secret_ref: str, *, prefix: str = "") -> Draft:
        """After `http`, adds a header with one of the tool's secrets, which you never see."""
        lib.draft_secret_header(self._handle, encode(name), encode(prefix), encode(secret_ref))
        return self
