"""The manual's pages and their fenced blocks, for the checks beside this file."""

import os
import re
import sys
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
HEADERS = sorted(ROOT.glob("include/seepient/*.h"))
FENCE = re.compile(r"^( *)(```+|~~~+)(.*)\n((?s:.*?))^\1\2$", re.M)


class Block(NamedTuple):
    page: str
    line: int
    language: str
    text: str

    def __str__(self):
        return f"{self.page}:{self.line}"


def name_of(path):
    return path.relative_to(ROOT).as_posix()


def blocks(page):
    text = page.read_text("utf-8")
    for found in FENCE.finditer(text):
        line = text.count("\n", 0, found.start(4)) + 1
        yield Block(name_of(page), line, found[3].strip(), found[4])


def prose(page):
    return FENCE.sub("", page.read_text("utf-8"))


def sources(*suffixes):
    """The project's own files, without what a build or a package manager left among them."""
    for top in ("cmake", "docs", "examples", "include", "src", "tests"):
        for directory, folders, files in os.walk(ROOT / top):
            folders[:] = sorted(set(folders) - {"node_modules", "seeds", "target"})
            yield from (Path(directory, name) for name in files if name.endswith(suffixes))
    yield from (path for path in ROOT.iterdir() if path.name.endswith(suffixes))


def conclude(faults, summary):
    if report := "\n".join(faults):
        sys.exit(report)
    print(summary)
