"""JSON, with the types that Python programs commonly hold."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping, Set
from functools import partial
from typing import Any


def _simplify(value: Any) -> object:
    import dataclasses
    import datetime
    import decimal
    import enum
    import uuid

    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json", by_alias=True)
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, enum.Enum):
        return value.value
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if isinstance(value, decimal.Decimal | uuid.UUID):
        return str(value)
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Set):
        # Sorted, so that a schema's default, and so its hash, is the same in every process.
        return sorted(value, key=repr)
    raise TypeError(f"A {type(value).__name__} has no form in JSON. Convert it to one that has.")


_encoder = partial(json.JSONEncoder, ensure_ascii=False, separators=(",", ":"), default=_simplify)
dumps = _encoder(allow_nan=False).encode
describe = _encoder().encode  # for a model to read, which can make sense of NaN
_decode = json.JSONDecoder().raw_decode


def loads(text: bytes) -> Any:
    """For the library's JSON, which has nothing around it."""
    return _decode(text.decode(errors="replace"))[0]


def document(value: str | Mapping[str, Any]) -> str:
    """A document that may be given as text already."""
    return value if isinstance(value, str) else dumps(value)


def camel_case(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Turns keyword arguments into the library's keys. Values are left as they are."""
    renamed = {}
    for key, value in settings.items():
        first, *others = key.split("_")
        renamed[first + "".join(map(str.capitalize, others))] = value
    return renamed
