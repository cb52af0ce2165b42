"""Inputs that were not written for this library: the source of Python's standard library."""

import functools
import itertools
import re
import sysconfig
from pathlib import Path


@functools.cache
def sources():
    root = Path(sysconfig.get_path("stdlib"))
    paths = sorted(root.glob("*.py")) + sorted(root.glob("[a-r]*/*.py"))
    return [text for path in paths if (text := path.read_text("utf-8", "ignore"))]


def source(size):
    """That many characters of code."""
    whole = "".join(sources())
    return (whole * (size // len(whole) + 1))[:size]


def lines(count):
    """Lines that say something."""
    found = (line.strip() for text in itertools.cycle(sources()) for line in text.split("\n"))
    return list(itertools.islice((line for line in found if len(line) > 20), count))


@functools.cache
def vocabulary():
    return list(dict.fromkeys(re.findall(r"\b[a-z]{4,12}\b", source(1_000_000))))


def names(count):
    """Distinct names in no order, such as "buffer-17"."""
    words = itertools.islice(itertools.cycle(vocabulary()), count)
    return [f"{word}-{number}" for number, word in enumerate(words)]


def records(count):
    return [
        {
            "id": number * 7919 % 1_000_003,
            "owner": f"{name}@example.org",
            "slug": name,
            "price": number % 9973 / 4,
            "tags": name.split("-"),
            "note": line if number % 3 else None,
        }
        for number, (name, line) in enumerate(zip(names(count), lines(count), strict=True))
    ]
