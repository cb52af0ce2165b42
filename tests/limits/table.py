#!/usr/bin/env python3
"""Fails unless the table in docs/limits.md and the code say the same.

A row's last cell names files, and after each what to read there, one for each figure of the row:
a CONSTANT, the upper bound of a "key", or the number that follows any other text. Figures in
brackets are not compared.
"""

import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SOURCES = {
    path.relative_to(ROOT / "src").as_posix(): re.sub(
        r"/\*.*?\*/", "", path.read_text(), flags=re.S
    )
    for path in sorted((ROOT / "src").rglob("*.[ch]"))
    if "bindings" not in path.relative_to(ROOT).parts
}

NAMED_LIKE_A_LIMIT = r"(^|_)(MAX|MOST|LONGEST|LARGEST|TALLEST|DEEPEST|LIMIT|TIMEOUT)(_|$)"

# These refuse and cut nothing that a user brings: they size a cache or a search, pace a retry,
# shorten a quotation in a message, or state a fact about a format or another's API.
NO_LIMITS = """
    agent/entries.c:MOST_TOKENS base/diff.c:MAX_SHORTFALLS base/json_forms.c:LARGEST_TEXT
    base/json_forms.c:MOST_VALUES base/json_write.c:LONGEST_ESCAPE base/redact.c:LONGEST_ESCAPE
    base/redact.c:MAX_HELD base/shape.c:LONGEST_NAME base/yaml.c:MOST_VALUES
    brokers/files/apply.c:MAX_FILE_SYSTEMS brokers/files/record.c:LARGEST_SIZE
    brokers/http_fill.c:MOST_ESCAPED brokers/mcp/http.c:LONGEST_RETRY_MS
    brokers/mcp/http.c:SIDE_TIMEOUT_MS brokers/mcp/oauth/tokens.c:LONGEST_LIFE_S
    brokers/mcp/server.c:LONGEST_PAUSE_MS brokers/process/bubblewrap.c:MAX_COPIES
    brokers/process/probe.c:TIMEOUT_MS brokers/process/run.c:DEFAULT_TIMEOUT_MS
    brokers/process/site.c:MAX_IDLE brokers/process/survey.c:MAX_WATCH_ID
    brokers/process/toolchains.c:MAX_GIT_SETTINGS brokers/process/toolchains.c:MAX_LINKS
    cli/main.c:TIMEOUT_MS cli/secret.c:MOST_TOLD gate/approval.c:SUSPENDED_TIMEOUT_MS
    gate/approval.c:USUAL_TIMEOUT_MS gate/kinds/process.c:MAX_EXPOSED_SHOWN
    io/http.c:LARGEST_SEND_BUFFER io/multi.c:MOST_TRANSFERS os/seccomp.h:SP_MAX_CALL_RULES
    os/notify.c:MAX_READS providers/codecs/anthropic_request.c:LONG_MAX_TOKENS
    providers/codecs/anthropic_request.c:SHORT_MAX_TOKENS providers/codecs/assembly.c:MAX_COUNT
    providers/codecs/dialect.c:MAX_CLOSED_DEPTH providers/codecs/dialect.c:MAX_OPTIONAL
    providers/codecs/dialect.c:MAX_UNIONS
    providers/codecs/openai_responses_request.c:LEAST_MAX_TOKENS
    providers/codecs/request.c:MAX_ID_LENGTH providers/codecs/request.c:MAX_NAME_LENGTH
    providers/token.c:LONGEST_MARGIN_MS stores/lane.c:MAX_IDLE_LANES
    stores/postgres/pool.c:LONGEST_PAUSE_MS stores/sqlite/database.h:SP_MAX_STATEMENTS
    stores/sqlite/state_dir.c:LONGEST_PAUSE_NS tools/builtins/execute_shell_command.c:MAX_NAMED
    tools/builtins/read_website.c:LONGEST_TITLE tools/declared/script.c:LONGEST_MS
    tools/declared/stringify.c:MAX_SAFE_INTEGER tools/jsonpath/compile.c:MAX_INTEGER
    tools/mcp/search.c:MAX_WORDS tools/openapi/endpoint.h:SP_MAX_NAME
    tools/openapi/parameters.c:DEEPEST tools/openapi/schema.c:MOST_BRANCHES
    tools/schema/containers.c:MAX_SEARCHED tools/schema/fault.c:MAX_QUOTED
    tools/schema/hostname.c:MAX_LABEL tools/schema/hostname.c:MAX_NAME tools/schema/hostname.c:T_MAX
    tools/schema/value.c:MAX_EXPONENT tools/web/chat.c:LONGEST_REASON tools/web/prose.c:LONGEST_CELL
""".split()

DAY = 24 * 3600 * 1000
UNITS = {"KiB": 2**10, "MiB": 2**20, "GiB": 2**30, "s": 1000, "min": 60000, "h": DAY / 24}
UNITS["days"] = DAY
SUFFIXES = {"KIB": 2**10, "MIB": 2**20, "SECONDS": 1000, "DAYS": DAY}
PRODUCT = r"\b(?:\d+|SP_[KM]IB)(?: \* [\dA-Z_]+)*"
BOUND = r'\.max = ([^,)]+)|"max(?:Length|Items|imum)":(\d+)|LIST\((\d+)'


def constants(file):
    pattern = r"#define ([A-Z_]+) +(.+)|\b([A-Z][A-Z_]+) = ([^,};\n]+)"
    return {a or c: b or d for a, b, c, d in re.findall(pattern, SOURCES[file])}


def evaluate(expression, file):
    plain = re.sub(r"\((size_t|int64_t)\)|INT64_C|(?<=\d)LL", "", expression)
    known = constants("base/common.h") | constants(file)
    plain = re.sub(r"\b[A-Z_]+\b", lambda name: str(evaluate(known[name[0]], file)), plain)
    return eval(plain, {"__builtins__": {}})


def values(cell):
    """What the code has for each name in the cell, as ("file:name", value)."""
    for name in re.findall(r"`([^`]+)`", cell):
        if name.endswith((".c", ".h")):
            file, rest = name, SOURCES[name].replace('\\"', '"')
        elif re.fullmatch(r"[A-Z_]+", name):
            unit = SUFFIXES.get(name.split("_")[-1], 1)
            yield f"{file}:{name}", evaluate(constants(file)[name], file) * unit
        else:
            rest = rest[rest.index(name) + len(name) :]
            found = re.search(BOUND if name[0] == '"' else PRODUCT, rest)
            yield f"{file}:{name}", evaluate(found[found.lastindex or 0], file)


def figures(cell):
    pattern = rf"(\d+(?:,\d{{3}})*(?:\.\d+)?)(?: ({'|'.join(UNITS)})\b)?"
    found = re.findall(pattern, re.sub(r"\(.*?\)", "", cell))
    return [float(number.replace(",", "")) * UNITS.get(unit, 1) for number, unit in found]


def faults():
    listed = set(NO_LIMITS)
    table = (ROOT / "docs/limits.md").read_text().split("\n## ")[0]
    for what, limit, cell in re.findall(r"^\| (.+) \| (.+) \| .+ \| (`.+`) \|$", table, re.M):
        try:
            names, code = zip(*values(cell))
        except (KeyError, ValueError) as error:
            yield f'"{what}" names what the code does not have: {error}'
            continue
        listed.update(names)
        if figures(limit) != list(code):
            yield f'"{what}" says "{limit}", and the code has {code}'
    defined = {f"{file}:{name}" for file in SOURCES for name in constants(file)}
    for name in sorted(defined - listed):
        if re.search(NAMED_LIKE_A_LIMIT, name.split(":")[1]):
            yield f"{name} needs a row in docs/limits.md, or a place in NO_LIMITS"
    for name in sorted(set(NO_LIMITS) - defined):
        yield f"{name} is gone, so take it out of NO_LIMITS"


sys.exit("\n".join(faults()) or None)
