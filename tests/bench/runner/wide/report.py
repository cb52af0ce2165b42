"""Turns the wide suite's results into Markdown tables."""

from catalogue import BINDINGS
from report import FAILED, NOT_MEASURED, markdown, three_digits

HEADINGS = {"c": "C", "command": "Command", **BINDINGS}
SLACK = 1.5  # for caches, logarithms and noise
LEAST_SECONDS = 0.002  # a smaller difference from the start-up is noise
DEAR, DEAR_SECONDS = 3, 0.1


def pair(result, interface):
    """Its small and its large cell, or None unless both were measured."""
    cells = [cells.get(interface) for cells in result["cells"]]
    return cells if all(cell and "error" not in cell for cell in cells) else None


def first_interface(result):
    return next(iter(result["cells"][-1]), None)


def net_seconds(results, name, interface):
    """The CPU time at each size, less the start-up, or None."""
    start, cells = pair(results["start"], interface), pair(results[name], interface)
    if not start or not cells or name == "start":
        return None
    return [max(cell["cpu_s"] - start[0]["cpu_s"], LEAST_SECONDS) for cell in cells]


def growth(results, name):
    """The first interface's, or another's if that is more and its large job is far dearer.

    The others have few samples, and a start-up that can be most of their small job.
    """
    measured = (net_seconds(results, name, each) for each in results[name]["cells"][-1])
    first, *others = list(measured) or [None]
    if not first:
        return None
    dear = [each for each in others if each and each[1] > max(DEAR * first[1], DEAR_SECONDS)]
    return max(large / small for small, large in (first, *dear))


def grows_as_needed(results, name):
    value = growth(results, name)
    return value is not None and value <= results[name]["needs"] * SLACK


def score(results):
    names = [name for name in results if name != "start"]
    return f"{sum(grows_as_needed(results, name) for name in names)} of {len(names)}"


def describe(cell, key):
    if not cell or "error" in cell:
        return FAILED if cell else NOT_MEASURED
    scales = {"cpu_s": 1e3, "wall_s": 1e3, "peak_kib": 1 / 1024}
    return f"{cell[key] * scales[key]:,.0f}"


def growth_table(results):
    def row(name, result):
        small, large = (result["cells"][at].get(first_interface(result)) for at in (0, -1))
        value = growth(results, name)
        verdict = "met" if grows_as_needed(results, name) else "**missed**"
        return [
            f"`{name}`: {result['title']}",
            describe(small, "cpu_s"),
            *(describe(large, key) for key in ("cpu_s", "wall_s", "peak_kib")),
            NOT_MEASURED if value is None else f"{value:.1f} ({result['needs']}): {verdict}",
        ]

    head = ["CPU for a tenth, ms", "CPU, ms", "Wall, ms", "Peak, MiB", "Growth (needed)"]
    return markdown([f"{score(results)} met", *head], [row(*item) for item in results.items()])


def interface_table(results):
    def cell(result, interface):
        sizes = [cells.get(interface) for cells in result["cells"]]
        if not any(sizes):
            return NOT_MEASURED
        times = " → ".join(describe(each, "cpu_s") for each in sizes)
        return f"{times} / {describe(sizes[-1], 'peak_kib')}" if pair(result, interface) else times

    shown = [name for name in HEADINGS if name in results["start"]["cells"][-1]]
    rows = [
        [f"`{name}`", *(cell(result, interface) for interface in shown)]
        for name, result in results.items()
        if len(result["cells"][0].keys() & shown) > 1
    ]
    head = ["CPU, ms / peak, MiB", *(HEADINGS[name] for name in shown)]
    return markdown(head, rows) if rows else ""


def yardstick_table(results):
    def row(name, result):
        theirs, ours = pair(result, "yardstick"), pair(result, "c")
        key, calls = theirs[0]["figure"], result["sizes"][1] - result["sizes"][0]
        costs = [(large[key] - small[key]) * 1e6 / calls for small, large in (ours, theirs)]
        kind = "CPU" if key == "cpu_s" else "wall"
        return [
            f"`{name}`, {kind} time",
            three_digits(costs[0]),
            theirs[0]["title"],
            three_digits(costs[1]),
        ]

    rows = [
        row(*item) for item in results.items() if pair(item[1], "yardstick") and pair(item[1], "c")
    ]
    return markdown(["", "Our whole step, µs", "Beside", "Its call, µs"], rows) if rows else ""


def tables(results):
    makers = (growth_table, interface_table, yardstick_table)
    return "\n\n".join(filter(None, (make(results) for make in makers)))


def failed(results):
    sizes = (cells for result in results.values() for cells in result["cells"])
    return any("error" in cell for cells in sizes for cell in cells.values())
