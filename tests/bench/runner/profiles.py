"""Where our driver's CPU time goes, by library, as perf samples it."""

import dataclasses
import subprocess
import sys
import tempfile
from collections import Counter

from catalogue import known_driver
from core import FAILURES
from measure import measure
from report import markdown
from targets import ROWS
from workloads import FULL, adapt

PARTS = {
    "[kernel": "Kernel",
    "libseepient": "Ours",
    "libcurl": "libcurl",
    "libsqlite3": "SQLite",
    "libcjson": "cJSON",
    "libc.": "libc",
    "ld-linux": "Loader",
}
REST = "Other"
START_UP_MS = 30  # which only the cold start's profile should have
REPEATS = {"stream": 10, "long": 10}  # for enough samples after that


def shares(report):
    """Reads perf's lines of a percentage and a library."""
    found = Counter()
    for line in filter(str.strip, report.splitlines()):
        percentage, library = line.split(maxsplit=1)
        part = next((name for start, name in PARTS.items() if library.startswith(start)), REST)
        found[part] += float(percentage.rstrip("%"))
    return {part: round(share) for part, share in found.items()}


def profile(row, programs, timeout):
    driver = known_driver(row.driver, programs)
    plan = adapt(FULL[row.key], driver.runtime)._replace(warm_up=None)
    plan = plan._replace(repeats=REPEATS.get(row.key, plan.repeats))
    delay = [] if row.key == "cold" else ["--delay", str(START_UP_MS)]
    with tempfile.TemporaryDirectory() as directory:
        data = f"{directory}/perf.data"
        record = [
            "perf",
            "record",
            "-qN",
            "-e",
            "cpu-clock",
            "-F",
            "10000",
            "-o",
            data,
            *delay,
            "--",
        ]
        driver = dataclasses.replace(driver, command=[*record, *driver.command])
        measure(driver, plan, programs, timeout)
        report = ["perf", "report", "--quiet", "--stdio", "--sort", "dso", "-i", data]
        return shares(subprocess.check_output(report, text=True, stderr=subprocess.DEVNULL))


def run(programs, timeout):
    """Empty where perf is missing or not allowed."""
    try:
        return {row.title: profile(row, programs, timeout) for row in ROWS if row.key in FULL}
    except FAILURES as error:
        print(f"There is no profile: {error}", file=sys.stderr)
        return {}


def table(profiles):
    parts = [*PARTS.values(), REST]
    rows = [
        [title, *(str(found.get(part, 0)) for part in parts)] for title, found in profiles.items()
    ]
    return (
        markdown(["Percent of the samples", *parts], rows) if rows else "`perf` could not be run."
    )
