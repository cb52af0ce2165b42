"""Splits a docstring in the Google, NumPy or Sphinx style into a description and its parameters."""

from __future__ import annotations

import re

_TITLES = r"(?:(?:Keyword |Other )?(?:Args|Arguments|Params|Parameters)|Attributes)"
_INDENTED = r"(?:\n+[ \t]+\S.*)*"

# For each style: what holds the parameters, and one parameter in that.
_STYLES = [
    (
        rf"^{_TITLES}:[ \t]*{_INDENTED}$",
        r"^(?P<edge>[ \t]+)\**(?P<name>\w+)(?: *\(.*?\))?:(?P<text>.*(?:\n+(?P=edge)[ \t].*)*)",
    ),
    (
        rf"^{_TITLES}\n-{{3,}}(?:\n+(?!.*\n-{{3,}})\**\w+(?:, \w+)*(?: ?:.*)?${_INDENTED})*",
        rf"^\**(?!{_TITLES}\n-)(?P<name>\w+(?:, \w+)*)(?: ?:.*)?(?P<text>{_INDENTED})",
    ),
    (
        rf"^:(?:param|type) .*{_INDENTED}\n?",
        rf"^:param (?:[^:\n]* )?(?P<name>\w+):(?P<text>.*{_INDENTED})",
    ),
]


def parse(docstring: str) -> tuple[str, dict[str, str]]:
    """Takes a docstring as `inspect.getdoc` gives it. Sections such as Returns stay in the text."""
    described: dict[str, str] = {}
    for section, entry in _STYLES:
        for text in re.findall(section, docstring, re.MULTILINE):
            for found in re.finditer(entry, text, re.MULTILINE):
                described |= dict.fromkeys(
                    found["name"].split(", "), " ".join(found["text"].split())
                )
        docstring = re.sub(section, "", docstring, flags=re.MULTILINE)
    return re.sub(r"\n{3,}", "\n\n", docstring).strip(), described
