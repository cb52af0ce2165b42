#!/usr/bin/env python3
"""Fails if a link, a path or a name in the manual leads nowhere, or if the README omits a page."""

import re

from manual import HEADERS, PAGES, ROOT, conclude, name_of, prose, sources

CODE = (".c", ".h", ".cmake", ".py", ".sh", "CMakeLists.txt", ".map")


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    """Each link within the project: as it is written, its file, and its heading."""
    text = re.sub(r"(`+).*?\1", "", prose(page))
    for link in re.findall(r"\]\(((?!https?:)[^)\s]+)\)", text):
        file, _, anchor = link.partition("#")
        yield link, (page.parent / file).resolve() if file else page, anchor


def broken_links():
    for page in sources(".md"):
        for link, target, anchor in links(page):
            if not target.exists() or (anchor and anchor not in anchors(target)):
                yield f"{name_of(page)}: the link {link} leads nowhere"


def omitted_pages():
    readme, *others = PAGES
    for page in sorted(set(others) - {target for _, target, _ in links(readme)}):
        yield f"README.md: the table of pages lacks {name_of(page)}"


def missing_paths():
    """Also those that comments and messages in the code give for a page."""
    for page in PAGES:
        for path in re.findall(r"`((?:cmake|examples|src|tests)/[\w./-]*)[` ]", prose(page)):
            if not (ROOT / path).exists() and "NAME" not in path:
                yield f"{name_of(page)}: there is no {path}"
    for file in sources(".c", ".h", ".hpp"):
        if not name_of(file).startswith("tests/"):
            for path in re.findall(r"(?<![\w/])docs/[\w-]+\.md", file.read_text("utf-8")):
                if not (ROOT / path).exists():
                    yield f"{name_of(file)}: there is no {path}"


def unknown_names():
    """Functions must be in the headers. A name in capitals may also be a variable or an option."""

    def names(pattern, files):
        return {name for file in files for name in re.findall(pattern, file.read_text("utf-8"))}

    known = names(r"\bseepient_\w+", HEADERS) | names(r"SEEPIENT_\w+", sources(*CODE))
    for page in PAGES:
        for name in sorted(names(r"\b(?:seepient_[a-z]|SEEPIENT_)\w*", [page]) - known):
            if not (name.endswith("_") and any(other.startswith(name) for other in known)):
                yield f"{name_of(page)}: the code has no {name}"


conclude(
    [*broken_links(), *omitted_pages(), *missing_paths(), *unknown_names()],
    f"The links, paths and names of {len(PAGES)} pages are sound.",
)
