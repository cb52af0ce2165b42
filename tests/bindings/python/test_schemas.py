"""Type hints as schemas, and arguments as those types, through the library's own validator."""

from __future__ import annotations

import datetime as dt
import enum
import functools
import itertools
import json
from dataclasses import InitVar, dataclass, field, make_dataclass
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, NewType, Optional, TypedDict
from uuid import UUID

import pydantic
import pytest
import seepient
from annotated_types import Gt, Interval, MaxLen, Predicate
from scripted import calls, says
from typing_extensions import NotRequired, TypeAliasType


class Colour(enum.Enum):
    RED = "red"
    BLUE = "blue"


@dataclass
class Point:
    """A place.

    Attributes:
        x: From the left.
    """

    x: int
    y: int = 0
    tags: list[str] = field(default_factory=list)


@dataclass
class Tree:
    name: str
    children: list[Tree]


@dataclass
class Chain:
    next: Chain | None = None


@dataclass
class Cat:
    kind: Literal["cat"]


@dataclass
class Dog:
    kind: Literal["dog"]


def scale(self, factor):
    self.size *= factor


Scaled = make_dataclass(
    "Scaled", [("size", int), ("factor", InitVar[int])], namespace={"__post_init__": scale}
)


class Filter(TypedDict):
    colour: Colour
    limit: NotRequired[int]


class Span(NamedTuple):
    start: dt.date
    days: int = 1


class Line(pydantic.BaseModel):
    sku: str = pydantic.Field(alias="SKU")


class Order(pydantic.BaseModel, strict=True):
    due: dt.date
    lines: list[Line]

    @pydantic.field_validator("lines")
    @classmethod
    def is_not_empty(cls, lines):
        assert lines, "an order needs a line"
        return lines


OtherOrder = pydantic.create_model("Order", line=pydantic.create_model("Line", count=int))
UserId = NewType("UserId", int)
Nested = TypeAliasType("Nested", "list[Nested] | Colour")
DAY = dt.date(2027, 1, 4)
ORDER = {"due": "2027-01-04", "lines": [{"SKU": "a"}]}
ID = "123e4567-e89b-12d3-a456-426614174000"

# A hint, what the model sends, what must arrive, and something that must be refused.
CASES = [
    (int, 2**70, 2**70, 1.5),
    (int, 2.0, 2, True),
    (float, 2, 2.0, "2"),
    (str, "é\n🙂", "é\n🙂", 1),
    (bool, False, False, 0),
    (Optional[int], None, None, "x"),  # noqa: UP045
    (float | int, 2, 2, None),
    (str | dt.date, "2027-01-04", DAY, 1),
    (Literal["a", 1, True], True, True, "b"),
    (Colour, "red", Colour.RED, "RED"),
    (list[Colour] | None, ["blue"], [Colour.BLUE], ["green"]),
    (set[int], [1], {1}, [1, 1]),
    (tuple[int, Colour], [1, "red"], (1, Colour.RED), [1]),
    (tuple[float, ...], [1], (1.0,), ["x"]),
    (dict[int, Point], {"7": {"x": 1}}, {7: Point(1)}, {"seven": {"x": 1}}),
    (dict[Colour, Any], {"red": [1]}, {Colour.RED: [1]}, {"green": 1}),
    (Point, {"x": 1, "tags": ["a"]}, Point(1, 0, ["a"]), {"x": 1, "z": 2}),
    (Cat | Dog, {"kind": "dog"}, Dog("dog"), {"kind": "eel"}),
    (Scaled, {"size": 2, "factor": 3}, Scaled(6, 1), {"size": 2}),
    (
        Tree,
        {"name": "a", "children": [{"name": "b", "children": []}]},
        Tree("a", [Tree("b", [])]),
        {"name": "a", "children": [{"name": 1, "children": []}]},
    ),
    (Chain, {"next": {}}, Chain(Chain()), {"next": 1}),
    (Nested, [["red"]], [[Colour.RED]], [[1]]),
    (Filter, {"colour": "red"}, {"colour": Colour.RED}, {"limit": 1}),
    (Span, {"start": "2027-01-04"}, Span(DAY, 1), {"start": "2027-02-30"}),
    (dt.datetime, "2027-01-04T10:00:00Z", dt.datetime(2027, 1, 4, 10, tzinfo=dt.timezone.utc), "x"),
    (UUID, ID, UUID(ID), "x"),
    (Decimal, "19.99", Decimal("19.99"), "NaN"),
    (Path, "a/b", Path("a/b"), 1),
    (UserId, 1, 1, "1"),
    (Annotated[int, Gt(0), "A count."], 1, 1, 0),
    (Annotated[float | None, Interval(ge=0, le=1)], 0.5, 0.5, 2),
    (Annotated[list[int], MaxLen(1)], [1], [1], [1, 2]),
    (Annotated[str, {"pattern": "^a"}], "ab", "ab", "b"),
    (
        Annotated[str, pydantic.Field(max_length=2), pydantic.AfterValidator(str.upper)],
        "a",
        "A",
        "abc",
    ),
    (Order, ORDER, Order(due=DAY, lines=[Line(SKU="a")]), ORDER | {"lines": []}),
    (
        tuple[Order, OtherOrder],
        [ORDER, {"line": {"count": 1}}],
        (Order(due=DAY, lines=[Line(SKU="a")]), OtherOrder(line={"count": 1})),
        [ORDER, {"line": {"SKU": "a"}}],
    ),
]


def taking(hint, body=lambda value: None):
    def take(value):
        return body(value)

    take.__annotations__ = {"value": hint}
    return seepient.tool(take, risk="safe")


def definition(function):
    made = function if isinstance(function, seepient.Tool) else seepient.tool(function)
    return made.entry["definition"]["function"]


@pytest.mark.parametrize(("hint", "sent", "wanted", "wrong"), CASES)
def test_an_argument_arrives_as_its_type_or_not_at_all(scene, hint, sent, wanted, wrong):
    arrived = []
    options = scene.script(calls(("take", {"value": sent}), ("take", {"value": wrong})), says("Ok"))
    result = seepient.ask("Go", options, tools=[taking(hint, arrived.append)], state_dir=False)
    assert repr(arrived) == repr([wanted])
    assert [call.success for call in result.tool_calls] == [True, False]
    assert "value" in result.tool_calls[1].result


def test_the_schema_has_descriptions_and_defaults():
    def paint(at: Point, colour: Colour = Colour.RED, note: Annotated[str, "Why."] = ""):
        """Paints a pixel.

        Args:
            colour (Colour): Of the paint: wet
                or dry.

        Returns:
            Nothing.
        """

    paint.__annotations__["return"] = "KnownOnlyToTypeCheckers"
    point = {
        "type": "object",
        "description": "A place.",
        "properties": {
            "x": {"type": "integer", "description": "From the left."},
            "y": {"type": "integer", "default": 0},
            "tags": {"type": "array", "items": {"type": "string"}},
        },
        "required": ["x"],
        "additionalProperties": False,
    }
    colour = {"type": "string", "enum": ["red", "blue"], "default": "red"}
    assert definition(paint) == {
        "name": "paint",
        "description": "Paints a pixel.\n\nReturns:\n    Nothing.",
        "parameters": {
            "type": "object",
            "properties": {
                "at": point,
                "colour": colour | {"description": "Of the paint: wet or dry."},
                "note": {"type": "string", "description": "Why.", "default": ""},
            },
            "required": ["at"],
            "additionalProperties": False,
        },
    }


@pytest.mark.parametrize(
    "section",
    [
        "Args:\n    a: The\n        first.\n\n    b (int, optional): Other.",
        "Parameters\n----------\na : int\n    The\n    first.\nb\n    Other.",
        ":param int a: The\n    first.\n:param b: Other.\n:type b: int",
    ],
)
def test_each_style_of_docstring_is_read(section):
    def add(a: int, b: int): ...

    add.__doc__ = f"Adds.\n\n{section}\n\nNotes\n-----\nKept."
    written = definition(add)
    assert written["description"] == "Adds.\n\nNotes\n-----\nKept."
    properties = written["parameters"]["properties"].values()
    assert [item["description"] for item in properties] == ["The first.", "Other."]


def test_defaults_arrive_as_they_were_written(scene):
    marker, arrived = object(), []

    def take(
        first: int = 1,
        /,
        colour: Colour = Colour.BLUE,
        anything=(1, 2),
        limits: tuple[float, float] = (0.0, float("inf")),
        *,
        unset: int = marker,
        count: int = pydantic.Field(3, gt=0),
        **others: Colour,
    ):
        arrived.append((first, colour, anything, limits, unset, count, others))

    seepient.ask("Go", scene.script(calls(("take", {"edge": "red"})), says("Ok")), tools=[take])
    limits = (0.0, float("inf"))
    assert arrived == [(1, Colour.BLUE, (1, 2), limits, marker, 3, {"edge": Colour.RED})]


def test_a_default_factory_is_called_for_each_call(scene):
    def ticket(number: int = pydantic.Field(default_factory=itertools.count(1).__next__)):
        return number

    options = scene.script(calls(("ticket", {}), ("ticket", {})), says("Ok"), tools=[ticket])
    seepient.ask("Go", options)
    assert scene.model.tool_results() == ["1", "2"]


def test_a_schema_of_your_own_gives_plain_json(scene):
    schema = {"type": "object", "properties": {"day": {"type": "string", "format": "date"}}}

    @seepient.tool(parameters=schema, name="kind", description="Own.")
    def take(day: complex):
        return type(day).__name__

    options = scene.script(calls(("kind", {"day": "2027-01-04"})), says("Ok"), tools=[take])
    seepient.ask("Go", options)
    assert scene.model.tool_results() == ["str"]
    assert definition(take) == {"name": "kind", "description": "Own.", "parameters": schema}


def test_methods_partials_and_callable_objects_are_tools(scene):
    class Shop:
        rate = 2
        keywords = ("at", "sale")  # which is no partial's

        @seepient.tool(risk="safe")
        def price(self, count: int):
            return count * self.rate

        def __call__(self, at: Point):
            return at.x

    def greet(name: str, owner: str, **others: str):
        return f"{name} of {owner}"

    tools = [Shop().price, Shop(), functools.partial(greet, owner="Ann")]
    wanted = [("price", {"count": 3}), ("Shop", {"at": {"x": 4}})]
    options = scene.script(calls(*wanted, ("greet", {"name": "Rex", "owner": "Eve"})), says("Ok"))
    seepient.ask("Go", options, tools=tools)
    assert scene.model.tool_results() == ["6", "4", "Rex of Ann"]
    assert list(definition(tools[2])["parameters"]["properties"]) == ["name"]
    assert Shop().price(5) == 10


@pytest.mark.parametrize(
    ("hint", "fault"),
    [
        (list[complex], "`value`: <class 'complex'> has no JSON Schema"),
        (dict[float, int], "keys"),
        (Annotated[int, Predicate(bool)], "cannot check"),
        (Annotated[dt.date, Gt(DAY)], "cannot check"),
        ("Missing", "cannot be found"),
    ],
)
def test_a_hint_that_cannot_be_honoured_is_refused(hint, fault):
    with pytest.raises(TypeError, match=f"The tool take.*{fault}"):
        seepient.Options(tools=[taking(hint)])


@pytest.mark.parametrize(
    ("output", "said", "wanted"),
    [
        (Order, ORDER, Order(due=DAY, lines=[Line(SKU="a")])),
        (list[Point], [{"x": 1}], [Point(1)]),
        (Colour, "red", Colour.RED),
        (Annotated[str, {"minLength": 1}], "a", "a"),
        ({"type": "object"}, {"a": 1}, {"a": 1}),
    ],
)
def test_structured_output_has_the_type(scene, output, said, wanted):
    options = scene.script(says("3"), says(json.dumps(said)))
    assert seepient.ask("Go", options, output=output).output == wanted


def test_output_that_only_a_validator_refuses_is_an_error_with_the_text(scene):
    said = json.dumps(ORDER | {"lines": []})
    with pytest.raises(seepient.errors.InvalidOutputError, match="needs a line") as raised:
        seepient.ask("Go", scene.script(says(said)), output=Order)
    assert raised.value.result.text == said
