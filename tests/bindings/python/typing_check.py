"""What a type checker must see. lint.sh gives this to mypy, where an unused `ignore` fails."""

from dataclasses import dataclass
from typing import Any

import seepient
from typing_extensions import assert_type


@dataclass
class City:
    name: str


@seepient.tool(risk="safe")
def add(a: int, b: int) -> int:
    return a + b


class Shop:
    @seepient.tool
    def price(self, item: str) -> float:
        return len(item)


async def uses(options: seepient.Options) -> None:
    assert_type(add(1, 2), int)
    assert_type(Shop().price("tea"), float)
    assert_type(seepient.ask("", options, tools=[add, Shop().price, "core"]).output, Any)
    assert_type(seepient.ask("", output=list[City]).output, list[City])
    assert_type((await seepient.Agent(output=City).chat_async("")).output, City)
    assert_type(seepient.Agent.from_session("id", output=City).chat("").output, City)
    assert_type((await seepient.stream("", output=City)).output, City)
    async for text in seepient.stream("", on_approval=lambda request: request.allow()).text():
        assert_type(text, str)

    add("one", 2)  # type: ignore[arg-type]
    seepient.ask("", max_step=1)  # type: ignore[call-arg]
    seepient.ask("", consent_mode="always")  # type: ignore[arg-type]
    seepient.stream("").events("txt")  # type: ignore[arg-type]
