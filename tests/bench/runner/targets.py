"""The project's targets for speed, and whether a run's results meet them."""

from typing import NamedTuple

from catalogue import BINDINGS, COMPILED_PEERS, SCRIPTED_PEERS
from report import FLOOR, figure, markdown, ratio, three_digits


class Row(NamedTuple):
    title: str
    key: str
    most_over_floor: float
    least_under_scripted: float
    driver: str = "seepient"


ROWS = [
    Row("Cold start to a finished answer", "cold", 1.4, 30),
    Row("CPU for a streamed delta", "stream", 1.3, 10),
    Row("CPU for a delta that arrives alone", "drip", 1.3, 4),
    Row("CPU for a tool step, `safe`", "loop", 1.8, 10),
    Row("CPU for a tool step, durably audited", "loop", 3.5, 5, "seepient-durable"),
    Row("CPU for a step of a 200-step run", "long", 1.2, 15),
    Row("1,000 streams: CPU", "fanout", 1.2, 5),
    Row("1,000 streams: memory for each", "memory", 1.6, 2),
]
SAFE_ROWS = [row for row in ROWS if row.driver == "seepient"]

LEAST_UNDER_COMPILED = 2
MOST_FOR_BINDING = 1.5
LEAST_FOR_PYTHON, PYTHON_KEYS = 5, ("stream", "loop", "long")
PYTHON_PEERS = ("py-pydantic-ai", "py-openai-agents")


class Verdict(NamedTuple):
    value: float | None  # None if a driver that it needs has no figure
    met: bool
    note: str = ""

    def __str__(self):
        if self.value is None:
            return "not measured"
        return f"{three_digits(self.value)}{self.note}: {'met' if self.met else '**missed**'}"


def at_most(value, limit, note=""):
    return Verdict(value, value is not None and value <= limit, note)


def at_least(value, limit, note=""):
    return Verdict(value, value is not None and value >= limit, note)


def best(results, names, key):
    """None unless all were measured, since the missing one might have been the best."""
    values = [figure(results, name, key) for name in names]
    return None if None in values else min(values)


def lead(results, peers, row):
    return ratio(best(results, peers, row.key), figure(results, row.driver, row.key))


def over_floor(results, row):
    value = ratio(figure(results, row.driver, row.key), figure(results, FLOOR, row.key))
    return at_most(value, row.most_over_floor, f" (at most {row.most_over_floor})")


def under_scripted(results, row):
    limit = row.least_under_scripted
    return at_least(lead(results, SCRIPTED_PEERS, row), limit, f" (at least {limit})")


def under_compiled(results, row):
    """Where libcurl alone is not twice as good as those peers, the target is to beat them."""
    raw = lead(results, COMPILED_PEERS, row._replace(driver="floor-raw"))
    value = lead(results, COMPILED_PEERS, row)
    if raw is not None and raw < LEAST_UNDER_COMPILED:
        return at_least(value, 1, f" (at least 1, as libcurl alone has {three_digits(raw)})")
    return at_least(value, LEAST_UNDER_COMPILED, f" (at least {LEAST_UNDER_COMPILED})")


def core_verdicts(results):
    judges = (over_floor, under_scripted, under_compiled)
    return {row.title: [judge(results, row) for judge in judges] for row in ROWS}


def binding_verdicts(results):
    def over_c(language, key):
        own, plain = (figure(results, name, key) for name in (f"seepient-{language}", "seepient"))
        return at_most(ratio(own, plain), MOST_FOR_BINDING)

    def python(row):
        value = lead(results, PYTHON_PEERS, row._replace(driver="seepient-python"))
        return at_least(value, LEAST_FOR_PYTHON) if row.key in PYTHON_KEYS else three_digits(value)

    compiled = [language for language in BINDINGS if language != "python"]
    return {
        row.title: [*(over_c(language, row.key) for language in compiled), python(row)]
        for row in SAFE_ROWS
    }


def score(rows):
    verdicts = [cell for row in rows.values() for cell in row if isinstance(cell, Verdict)]
    return f"{sum(verdict.met for verdict in verdicts)} of {len(verdicts)}"


def table(head, rows):
    lines = [[title, *map(str, cells)] for title, cells in rows.items()]
    return markdown([f"{score(rows)} met", *head], lines)


def core_table(results):
    head = [
        "Ours ÷ the floor",
        "Best of Node and Python ÷ ours",
        "Better of Rig and Fantasy ÷ ours",
    ]
    return table(head, core_verdicts(results))


def binding_table(results):
    head = [f"{name} ÷ C (at most {MOST_FOR_BINDING})" for name in ("C++", "Rust", "Go")]
    python = f"Better Python agent library ÷ Python (at least {LEAST_FOR_PYTHON})"
    return table([*head, python], binding_verdicts(results))
