"""Turns the core suite's results into Markdown tables."""

from statistics import median

from workloads import FIGURES

FLOOR = "floor-cjson"
FAILED, NOT_MEASURED = "failed", "–"


def figure(results, name, key):
    """The median, or None."""
    values = results.get(name, {}).get("figures", {}).get(key)
    return median(values) if values else None


def ratio(above, below):
    return above / below if above is not None and below else None


def three_digits(value):
    if value is None:
        return NOT_MEASURED
    decimals = 0 if value >= 99.95 else 1 if value >= 9.995 else 2
    return f"{value:,.{decimals}f}"


def markdown(head, rows):
    """Padded, so that it also reads well on a terminal."""
    widths = [max(3, *map(len, column)) for column in zip(head, *rows, strict=True)]
    rule = ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])]

    def line(row):
        cells = [row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]
        return f"| {' | '.join(cells)} |"

    return "\n".join(map(line, [head, rule, *rows]))


def table(results, unit=None):
    """The figures, or their ratios to those of the driver `unit`."""
    keys = [key for key in FIGURES if any(key in each["figures"] for each in results.values())]

    def cell(name, key):
        if FIGURES[key].workload in results[name]["errors"]:
            return FAILED
        value = figure(results, name, key)
        return three_digits(ratio(value, figure(results, unit, key)) if unit else value)

    rows = [[results[name]["title"], *(cell(name, key) for key in keys)] for name in results]
    return markdown([f"÷ {unit}" if unit else "", *(FIGURES[key].heading for key in keys)], rows)


def tables(results):
    """For a terminal: the figures, and then the ratios if the floor ran beside other drivers."""
    units = [None, FLOOR] if FLOOR in results and len(results) > 1 else [None]
    return "\n\n".join(table(results, unit) for unit in units)
