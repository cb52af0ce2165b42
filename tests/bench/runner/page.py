"""Keeps each suite's latest results, and writes the documentation's figures from them."""

import json
import os
import platform
import re
import subprocess
import sys
from pathlib import Path

import chart
import profiles
import report
import targets
import wide.report
from catalogue import COMPILED_PEERS, SCRIPTED_PEERS
from report import figure, three_digits

ROOT = Path(__file__).resolve().parents[3]
RESULTS = ROOT / "tests/bench/results"
PAGES = (ROOT / "README.md", ROOT / "docs/performance.md")
CHART = ROOT / "docs/performance.svg"
BLOCK = re.compile(r"(<!-- bench: ([a-z ]+) -->\n).*?(<!-- /bench -->)", re.DOTALL)


def machine(programs):
    """To be called before measuring, so that the load is that of other work."""
    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    disk = subprocess.check_output(["df", "--output=fstype", programs], text=True).split()[-1]
    return (
        f"{os.cpu_count()} cores of {processor[1] if processor else platform.machine()}, "
        f"{platform.freedesktop_os_release()['PRETTY_NAME']}, {disk}, "
        f"Python {platform.python_version()}. "
        f"The load average before the run was {os.getloadavg()[0]:.1f}."
    )


def save(suite, document):
    RESULTS.mkdir(exist_ok=True)
    text = json.dumps(document, indent=1, ensure_ascii=False)
    innermost = r"(?<=: |  )(\[[\d\s.,e+-]*\]|\{[^\[\]{}\n]*(\n *\"\w+\": [\d.e-]+,?)+\s*\})"
    lines = re.sub(innermost, lambda found: " ".join(found[0].split()), text)
    (RESULTS / f"{suite}.json").write_text(lines + "\n")


def span(values):
    known = [value for value in values if value is not None]
    low, high = (f"{pick(known, default=0):.1f}" for pick in (min, max))
    return f"{low} to {high}" if len(known) == len(values) else "an unmeasured number of"


def headline(results):
    cold, delta, step = (
        three_digits(figure(results, "seepient", key)) for key in ("cold", "stream", "loop")
    )
    floor = span([targets.over_floor(results, row).value for row in targets.SAFE_ROWS])
    compiled, scripted = (
        span([targets.lead(results, peers, row) for row in targets.SAFE_ROWS])
        for peers in (COMPILED_PEERS, SCRIPTED_PEERS)
    )
    return (
        f"With the gate and the audit trail on, a cold start to a finished answer takes {cold} ms, a\n"
        f"streamed token {delta} µs of CPU, and a tool step {step} µs. Over seven measures, that is\n"
        f"{floor} times the cost of a bare libcurl and cJSON client. The better of Rig (Rust) and\n"
        f"Fantasy (Go) costs {compiled} times as much as this library, and the best of six Node and\n"
        f"Python libraries {scripted} times."
    )


def core_blocks(saved):
    results = saved["results"]
    return {
        "headline": headline(results),
        "figures": f"![Bar charts of the table below]({CHART.name})\n\n{report.table(results)}",
        "machine": saved["machine"],
        "targets": targets.core_table(results),
        "bindings": targets.binding_table(results),
        "profiles": profiles.table(saved["profiles"]),
    }


def wide_blocks(saved):
    return {
        "growth": wide.report.growth_table(saved["results"]),
        "wide machine": saved["machine"],
        "interfaces": wide.report.interface_table(saved["results"]),
        "yardsticks": wide.report.yardstick_table(saved["results"]),
    }


def load(suite):
    path = RESULTS / f"{suite}.json"
    return json.loads(path.read_text()) if path.exists() else None


def rendered():
    """Returns the text that each file should have. A suite with no results changes nothing."""
    blocks, files = {}, {}
    if saved := load("core"):
        blocks |= core_blocks(saved)
        files[CHART] = chart.svg(saved["results"])
    if saved := load("wide"):
        blocks |= wide_blocks(saved)

    def fill(found):
        # Blank lines keep the comments from swallowing a table.
        text = blocks.get(found[2])
        return found[0] if text is None else f"{found[1]}\n{text}\n\n{found[3]}"

    return files | {path: BLOCK.sub(fill, path.read_text()) for path in PAGES}


def write():
    for path, text in rendered().items():
        path.write_text(text)
        if path in PAGES and not BLOCK.search(text):
            print(f"{path} has no `<!-- bench: NAME -->` block to fill.", file=sys.stderr)
