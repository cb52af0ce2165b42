#!/usr/bin/env python3
"""Fails unless docs/api.md and docs/errors.md follow the headers. --write renews the first."""

import re
import sys

from manual import HEADERS, ROOT, conclude

INDEX = ROOT / "docs/api.md"
INTRODUCTION = """\
# API index

The comments in the headers are the reference. This index has the first sentence of each, and
`tests/docs/reference.py --write` makes it. Include only
[`<seepient/seepient.h>`](../include/seepient/seepient.h), whose own comment has the rules of ownership
and threads that hold for every function.
"""

# A comment at the margin, a function, or an empty line.
PART = re.compile(r"^/\*((?s:.*?))\*/\n|^SEEPIENT_API [^(;]*?(\w+)\([^;]*;\n|^\n", re.M)


def first_sentence(comment):
    text = " ".join(re.sub(r"^ \*", "", comment, flags=re.M).split())
    sentence = re.match(r".*?(?<!\.\.)\.(?= |$)|.*", text)[0]
    # Shapes of JSON and names of functions are code, and no other sign is Markdown.
    parts = re.split(r"(`.*?`|\{\"[^{}]*\}|[\[{].+[\]}]|\bseepient_\w+\(\))", sentence)
    parts[::2] = [re.sub(r"([*<]|\b_)", r"\\\1", part) for part in parts[::2]]
    parts[1::2] = [f"`{part.strip('`')}`" for part in parts[1::2]]
    return "".join(parts).replace("|", "\\|")


def groups(text):
    """Functions with no empty line or comment between them, and the comment right above them."""
    comment, names = "", []
    for part in PART.finditer(text + "\n"):
        if part[2]:
            names.append(part[2])
            continue
        if names:
            yield names, comment
        comment, names = part[1] or "", []


def section(header):
    text = header.read_text("utf-8")
    title = f"[{header.name}](../include/seepient/{header.name})"
    rows = [
        f"| {', '.join(f'`{name}`' for name in names)} | {first_sentence(comment)} |\n"
        for names, comment in groups(text)
    ]
    assert sum(len(names) for names, _ in groups(text)) == len(
        re.findall(r"^SEEPIENT_API", text, re.M)
    ), f"{header.name} has a declaration that this script cannot read"
    table = "| Functions | |\n| --- | --- |\n" + "".join(rows)
    return f"\n## {title}\n\n{first_sentence(PART.match(text)[1])}\n\n{table}" if rows else ""


def stale_statuses():
    header = (ROOT / "include/seepient/error.h").read_text("utf-8")
    page = (ROOT / "docs/errors.md").read_text("utf-8")
    declared = set(re.findall(r"SEEPIENT_(\w+) = (\d+)", header)) - {("OK", "0")}
    # A row counts only if it has both a cause and a remedy.
    listed = set(re.findall(r"^\| `(\w+)` \| (\d+) \| [^|]+ \| [^|]+ \|$", page, re.M))
    for name, number in sorted(declared ^ listed):
        lacking = "docs/errors.md" if (name, number) in declared else "error.h"
        yield f"{lacking} lacks the status {name} = {number}"


index = INTRODUCTION + "".join(map(section, HEADERS))
if sys.argv[1:] == ["--write"]:
    INDEX.write_text(index, "utf-8")
faults = list(stale_statuses())
if INDEX.read_text("utf-8") != index:
    faults.append("docs/api.md is out of date. Run tests/docs/reference.py --write.")
conclude(faults, "The index and the statuses follow the headers.")
