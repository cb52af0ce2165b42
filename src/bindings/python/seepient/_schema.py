"""From a type hint, a JSON Schema and the function that turns such JSON into that type.

The library checks values against the schema. Conversion checks only as much as it takes to choose
a member of a union, and raises ValueError for a value of another.
"""

from __future__ import annotations

import dataclasses
import enum
import inspect
import sys
import types
import typing
from collections import abc
from collections.abc import Callable, Iterable, Mapping
from typing import Annotated, Any, Literal, NamedTuple, get_args, get_origin

from . import _docstring, _json

Schema = dict[str, Any]
EMPTY = inspect.Parameter.empty


class Shape(NamedTuple):
    schema: Schema
    convert: Callable[[Any], Any]


class Field(NamedTuple):
    name: str
    hint: Any
    required: bool
    default: Any = EMPTY


class Factory:
    """A default that is made anew for each call."""

    def __init__(self, make: Callable[[], Any]) -> None:
        self.make = make


def _expect(value: Any, *kinds: type) -> Any:
    if type(value) not in kinds:
        raise ValueError(f"{value!r} is not of type {kinds[0].__name__}")
    return value


def _integer(value: Any) -> Any:
    # To JSON Schema, 2.0 is an integer.
    return int(value) if type(value) is float and value.is_integer() else _expect(value, int)


def _moment(kind: Any) -> Callable[[Any], Any]:
    return lambda value: kind.fromisoformat(_expect(value, str).upper().replace("Z", "+00:00"))


def _decimal(kind: Any) -> Callable[[Any], Any]:
    def convert(value: Any) -> Any:
        try:
            return kind(_expect(value, str))
        except ArithmeticError:
            raise ValueError(f"{value!r} is not a decimal number") from None

    return convert


def _from_text(kind: Any) -> Callable[[Any], Any]:
    return lambda value: kind(_expect(value, str))


_SCALARS = {
    str: Shape({"type": "string"}, lambda value: _expect(value, str)),
    int: Shape({"type": "integer"}, _integer),
    float: Shape({"type": "number"}, lambda value: float(_expect(value, float, int))),
    bool: Shape({"type": "boolean"}, lambda value: _expect(value, bool)),
    types.NoneType: Shape({"type": "null"}, lambda value: _expect(value, types.NoneType)),
}
_ANYTHING = Shape({}, lambda value: value)

# Types that are written as strings. They go by name, so that none has to be imported.
_STRINGS: dict[str, tuple[Schema, Callable[[Any], Callable[[Any], Any]]]] = {
    "datetime.datetime": ({"format": "date-time"}, _moment),
    "datetime.date": ({"format": "date"}, _moment),
    "datetime.time": ({"format": "time"}, _moment),
    "decimal.Decimal": ({"pattern": r"^[+-]?[0-9]+(\.[0-9]+)?$"}, _decimal),
    "pathlib.Path": ({}, _from_text),
    "uuid.UUID": ({"format": "uuid"}, _from_text),
}
_COLLECTIONS: dict[Any, type] = {
    **dict.fromkeys([list, abc.Sequence, abc.MutableSequence, abc.Collection, abc.Iterable], list),
    **dict.fromkeys([set, abc.Set, abc.MutableSet], set),
    frozenset: frozenset,
    tuple: tuple,
}

# The constraints of the annotated-types package. A length's keyword depends on what it limits.
_BOUNDS = {
    "gt": "exclusiveMinimum",
    "ge": "minimum",
    "lt": "exclusiveMaximum",
    "le": "maximum",
    "multiple_of": "multipleOf",
}
_LENGTHS = {"string": "Length", "array": "Items", "object": "Properties"}


def _package(thing: Any) -> str:
    return str(getattr(thing, "__module__", "")).partition(".")[0]


def _is_pydantic(thing: Any) -> bool:
    marks = ("__get_pydantic_core_schema__", "__pydantic_validator__")
    return _package(thing) == "pydantic" or any(hasattr(thing, mark) for mark in marks)


def _constraints(note: Any, schema: Schema) -> Schema:
    kinds = [branch.get("type") for branch in schema.get("anyOf", [schema])]
    names = list(_BOUNDS.items())
    for unit in filter(None, map(_LENGTHS.get, kinds)):
        names += [("min_length", f"min{unit}"), ("max_length", f"max{unit}")]
    found = {word: getattr(note, name, None) for name, word in names}
    keywords = {word: value for word, value in found.items() if value is not None}
    if not keywords or (
        keywords.keys() & _BOUNDS.values() and not {"integer", "number"} & {*kinds}
    ):
        raise TypeError(f"JSON Schema cannot check {note!r} here. Check it in your own code.")
    return keywords


def _choice(choices: Iterable[Any]) -> Shape:
    pairs = [(item.value if isinstance(item, enum.Enum) else item, item) for item in choices]

    def convert(value: Any) -> Any:
        for written, item in pairs:
            if written == value and isinstance(written, bool) == isinstance(value, bool):
                return item
        raise ValueError(f"{value!r} is not one of {[written for written, _ in pairs]}")

    first, *others = {type(written) for written, _ in pairs}
    typed = _SCALARS[first].schema if first in _SCALARS and not others else {}
    return Shape(typed | {"enum": [written for written, _ in pairs]}, convert)


def _default(default: Any, shape: Shape) -> Schema:
    """The library fills a default in, so it gets only one that comes back as it was."""
    try:
        written = _json.loads(_json.dumps(default).encode())
        return {"default": written} if shape.convert(written) == default else {}
    except (TypeError, ValueError):
        return {}


def resolve(annotations: Mapping[str, Any], namespace: dict[str, Any]) -> dict[str, Any]:
    """Evaluates the annotations that are strings."""
    holder = types.SimpleNamespace(__annotations__=dict(annotations))
    return typing.get_type_hints(holder, namespace, include_extras=True)


def field_of(parameter: inspect.Parameter, hint: Any) -> Field:
    default = parameter.default
    if _package(type(default)) == "pydantic" and hasattr(default, "is_required"):
        # As in `count: int = Field(3, gt=0)`.
        hint = Annotated[hint, default]
        if default.default_factory:
            default = Factory(default.default_factory)
        else:
            default = EMPTY if default.is_required() else default.default
    return Field(parameter.name, hint, default is EMPTY, default)


class Builder:
    """Makes the shapes of one document, and gathers the definitions that they refer to."""

    def __init__(self) -> None:
        self.definitions: Schema = {}
        self.unfinished: dict[Any, list[Shape]] = {}
        self.recursive: dict[Any, str] = {}

    def finish(self, shape: Shape) -> Shape:
        definitions = {"$defs": self.definitions} if self.definitions else {}
        return Shape(shape.schema | definitions, shape.convert)

    def shape(self, hint: Any) -> Shape:
        origin, arguments = get_origin(hint) or hint, get_args(hint)
        if hint is Any or hint is object:
            return _ANYTHING
        if origin is Annotated:
            return self.annotated(hint)
        if origin is Literal:
            return _choice(arguments)
        if origin is typing.Union or origin is types.UnionType:
            return self.union(arguments)
        if isinstance(hint, typing.NewType):
            return self.shape(hint.__supertype__)
        if type(hint).__name__ == "TypeAliasType":
            return self.named(hint, self.alias)
        if hint is None or (isinstance(hint, type) and hint in _SCALARS):
            return _SCALARS[hint or types.NoneType]
        if origin is tuple and arguments and arguments[-1] is not ...:
            return self.fixed_tuple(arguments)
        if isinstance(origin, type) and origin in _COLLECTIONS:
            return self.collection(_COLLECTIONS[origin], arguments[0] if arguments else Any)
        if origin in (dict, abc.Mapping, abc.MutableMapping):
            return self.mapping(*(arguments or (str, Any)))
        return self.of_class(hint)

    def of_class(self, hint: Any) -> Shape:
        if _is_pydantic(hint):
            return self.pydantic(hint)
        if isinstance(hint, type) and not get_origin(hint):
            if issubclass(hint, enum.Enum):
                return _choice(hint)
            if known := _STRINGS.get(f"{_package(hint)}.{hint.__name__}"):
                return Shape({"type": "string"} | known[0], known[1](hint))
            marks = ("__dataclass_fields__", "__required_keys__", "_fields")
            if any(hasattr(hint, mark) for mark in marks):
                return self.named(hint, self.record)
        raise TypeError(
            f"{hint!r} has no JSON Schema. Use a type that JSON has, a dataclass, a TypedDict or a "
            "Pydantic model."
        )

    def annotated(self, hint: Any) -> Shape:
        inner, *notes = get_args(hint)
        by_pydantic = any(_is_pydantic(type(note)) for note in notes)
        schema, convert = self.pydantic(hint) if by_pydantic else self.shape(inner)
        for note in notes:
            if isinstance(note, str):
                schema = schema | {"description": note}
            elif isinstance(note, Mapping):
                schema = schema | dict(note)
            elif _package(type(note)) == "annotated_types" and not by_pydantic:
                schema = schema | _constraints(note, schema)
        return Shape(schema, convert)

    def union(self, members: tuple[Any, ...]) -> Shape:
        shapes = [self.shape(member) for member in members]
        # The widest members are tried last, so that "2027-01-04" is a date and 2 an int.
        order = sorted(
            zip(members, shapes, strict=True), key=lambda pair: pair[0] in (str, float, Any, object)
        )

        def convert(value: Any) -> Any:
            faults = []
            for _, shape in order:
                try:
                    return shape.convert(value)
                except ValueError as fault:
                    faults.append(str(fault))
            raise ValueError(", and ".join(faults))

        return Shape({"anyOf": [shape.schema for shape in shapes]}, convert)

    def collection(self, kind: type, hint: Any) -> Shape:
        schema, convert = self.shape(hint)
        unique = {"uniqueItems": True} if kind in (set, frozenset) else {}
        return Shape(
            {"type": "array", "items": schema} | unique,
            lambda value: kind(map(convert, _expect(value, list))),
        )

    def fixed_tuple(self, hints: tuple[Any, ...]) -> Shape:
        shapes = [self.shape(hint) for hint in hints]
        schemas = [shape.schema for shape in shapes]
        alike = schemas.count(schemas[0]) == len(schemas)
        items: Schema = {"items": schemas[0]} if alike else {"prefixItems": schemas, "items": {}}
        return Shape(
            {"type": "array", **items, "minItems": len(hints), "maxItems": len(hints)},
            lambda value: tuple(
                shape.convert(item)
                for shape, item in zip(shapes, _expect(value, list), strict=True)
            ),
        )

    def mapping(self, key_hint: Any, value_hint: Any) -> Shape:
        keys, values = self.shape(key_hint), self.shape(value_hint)
        if key_hint is int:
            keys = Shape({"type": "string", "pattern": "^-?[0-9]+$"}, int)
        if keys.schema.get("type", "string") != "string":
            raise TypeError(f"The keys of a JSON object cannot be {key_hint!r}. Use str or int.")
        names = {"propertyNames": keys.schema} if len(keys.schema) > 1 else {}
        return Shape(
            {"type": "object", "additionalProperties": values.schema or True} | names,
            lambda value: {
                keys.convert(key): values.convert(item)
                for key, item in _expect(value, dict).items()
            },
        )

    def named(self, hint: Any, build: Callable[[Any], Shape]) -> Shape:
        """A type is written out in place, which models follow best, unless it holds itself."""
        if hint in self.unfinished:
            finished = self.unfinished[hint]
            name = self.recursive.setdefault(hint, f"Recursive{len(self.recursive) + 1}")

            def convert(value: Any) -> Any:
                if not finished:  # only a default is converted so early, as in `next: Node | None`
                    raise ValueError("its type is not complete")
                return finished[0].convert(value)

            return Shape({"$ref": f"#/$defs/{name}"}, convert)
        self.unfinished[hint] = []
        shape = build(hint)
        self.unfinished.pop(hint).append(shape)
        if hint in self.recursive:
            self.definitions[self.recursive[hint]] = shape.schema
        return shape

    def alias(self, hint: Any) -> Shape:
        namespace = vars(sys.modules[hint.__module__])
        return self.shape(resolve({"value": hint.__value__}, namespace)["value"])

    def record(self, kind: Any) -> Shape:
        hints = typing.get_type_hints(kind, localns={kind.__name__: kind}, include_extras=True)
        fields = []
        if hasattr(kind, "__required_keys__"):
            for name, hint in hints.items():
                fields.append(_key(name, hint, name in kind.__required_keys__))
        else:
            for name, parameter in inspect.signature(kind).parameters.items():
                hint = hints.get(name, Any)
                hint = hint.type if isinstance(hint, dataclasses.InitVar) else hint
                fields.append(Field(name, hint, parameter.default is EMPTY, parameter.default))
        written = inspect.cleandoc(vars(kind).get("__doc__") or "")
        is_generated = written.startswith(f"{kind.__name__}(")
        description, described = _docstring.parse("" if is_generated else written)
        schema, convert = self.object(fields, described)
        schema |= {"description": description} if description else {}
        return Shape(schema, lambda value: kind(**convert(value)))

    def object(
        self, fields: list[Field], described: Mapping[str, str], others: Shape | None = None
    ) -> Shape:
        """Converts to a dict. `others` is for members that are no field, which are else refused."""
        shapes, properties = {}, {}
        for name, hint, _, default in fields:
            try:
                shapes[name] = self.shape(hint)
            except TypeError as fault:
                raise TypeError(f"`{name}`: {fault}") from None
            description = {"description": described[name]} if described.get(name) else {}
            defaulted = {} if default is EMPTY else _default(default, shapes[name])
            properties[name] = description | shapes[name].schema | defaulted
        required = [field.name for field in fields if field.required]

        def convert(value: Any) -> dict[str, Any]:
            members = {}
            for name, item in _expect(value, dict).items():
                shape = shapes.get(name, others)
                try:
                    if not shape:
                        raise ValueError("there is no such member")
                    members[name] = shape.convert(item)
                except ValueError as fault:
                    raise ValueError(f"`{name}`: {fault}") from fault
            for name in required:
                if name not in members:
                    raise ValueError(f"`{name}` is missing")
            return members

        schema = {"type": "object", "properties": properties, "required": required}
        more = (others.schema or True) if others else False
        return Shape(schema | {"additionalProperties": more}, convert)

    def pydantic(self, hint: Any) -> Shape:
        from pydantic import TypeAdapter

        adapter: TypeAdapter[Any] = TypeAdapter(hint)
        schema = adapter.json_schema()
        definitions = schema.pop("$defs", {})
        if any(self.definitions.get(name, new) != new for name, new in definitions.items()):
            suffix = f"_{len(self.definitions)}"
            schema = adapter.json_schema(ref_template=f"#/$defs/{{model}}{suffix}")
            definitions = {name + suffix: new for name, new in schema.pop("$defs").items()}
        self.definitions |= definitions
        return Shape(schema, lambda value: adapter.validate_json(_json.dumps(value)))


def _key(name: str, hint: Any, required: bool) -> Field:
    """A TypedDict itself misses Required and NotRequired in an annotation that is a string."""
    wrapper = getattr(get_origin(hint), "_name", None)
    if wrapper in ("Required", "NotRequired", "ReadOnly"):
        required = required if wrapper == "ReadOnly" else wrapper == "Required"
        return _key(name, get_args(hint)[0], required)
    if get_origin(hint) is Annotated:
        inner, *notes = get_args(hint)
        field = _key(name, inner, required)
        return field._replace(hint=Annotated[(field.hint, *notes)])
    return Field(name, hint, required)


def shape_of(hint: Any) -> Shape:
    builder = Builder()
    return builder.finish(builder.shape(hint))
