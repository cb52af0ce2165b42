"""The scenario format: a scenario makes a Job of a size, and any interface can carry that out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

DONE = "All done."
SCENARIOS = {}


class Step(NamedTuple):
    """One answer of the model's: calls as (tool, arguments), and text that each result must have."""

    calls: Sequence[tuple[str, dict]]
    expect: str


class Yardstick(NamedTuple):
    """Another program that does the job's essence, and the figure to compare it by."""

    title: str
    figure: str
    command: list


@dataclass
class Job:
    # What a driver is told.
    options: dict = field(default_factory=dict)
    verb: tuple | None = ("ask", 1, 1)
    prompt: str = "Go on."
    needs_host: bool = False  # for its tool or its approvals, which rules the command out
    command: tuple | None = None  # the command's own arguments, if the verb does not give them

    # What the server does.
    asks_model: bool = True
    steps: Sequence[Step] = ()
    answer: str = DONE
    delta_size: int = 4
    held_streams: int = 0  # no answer starts until this many are open
    front: str | None = None  # the protocol that nghttpx speaks before it, with TLS
    pages: dict = field(default_factory=dict)  # path: (media type, body)
    prompt_has: str = ""
    never_sent: Sequence[str] = ()

    # Around each execution.
    prepare: Callable[[], object] | None = None
    check: Callable[[], bool] | None = None
    prints: str | None = None  # if not the answer
    yardstick: Yardstick | None = None

    @property
    def answers(self):
        """How many final answers it takes."""
        return self.verb[1] if self.verb and self.verb[0] in ("ask", "chat") else 0


class Scenario(NamedTuple):
    name: str
    title: str
    size: int
    needs: int
    make: Callable
    is_slow: bool = False  # so that only the first interface does the large job


def scenario(name, title, size, needs=10, is_slow=False):
    """Registers make(stage, size). The title has {} for the size, and ten times the size is `needs`
    times the work."""

    def register(make):
        SCENARIOS[name] = Scenario(name, title, size, needs, make, is_slow)
        return make

    return register


def call(tool, expect, /, **arguments):
    return Step([(tool, arguments)], expect)
