"""Runs each scenario at two sizes, through each interface that reaches it."""

import contextlib
import subprocess
import sys
import tempfile
import time
from statistics import median

from catalogue import BINDINGS, DRIVERS
from core import FAILURES

from . import scenarios  # noqa: F401
from .job import SCENARIOS, Job, Scenario
from .model import running_server
from .stage import Stage

INTERFACES = ("c", "command", *BINDINGS)
START = Scenario(
    "start", "A short answer: the start-up that every row includes", 0, 1, lambda *_: Job()
)

# A job is repeated while there is time. The first interface that reaches it gives its growth.
MOST_REPEATS = 7
SECONDS_FOR_FIRST, SECONDS_FOR_OTHERS = 0.4, 0.05


def repeated(run, seconds):
    """Returns the median of each figure, or the error."""
    samples, end = [], time.monotonic() + seconds
    try:
        while not samples or (len(samples) < MOST_REPEATS and time.monotonic() < end):
            samples.append(run())
    except FAILURES as error:
        return {"error": str(error)}
    return {key: round(median(sample[key] for sample in samples), 6) for key in samples[0]}


@contextlib.contextmanager
def staged(scenario, size, programs, server, scratch):
    with contextlib.ExitStack() as cleanup:
        directory = cleanup.enter_context(tempfile.TemporaryDirectory(dir=scratch))
        stage = Stage(directory, programs, server, cleanup)
        stage.set(scenario.make(stage, size))
        yield stage


def measure_stage(stage, interfaces, patience):
    cells = {}
    for interface in filter(stage.command_line, interfaces):
        seconds = SECONDS_FOR_OTHERS if cells else SECONDS_FOR_FIRST
        cells[interface] = repeated(lambda name=interface: stage.execute(name), seconds * patience)
    if yardstick := stage.job.yardstick:
        usage = repeated(lambda: stage.meter(yardstick.command)[0], SECONDS_FOR_FIRST * patience)
        cells["yardstick"] = {"title": yardstick.title, "figure": yardstick.figure, **usage}
    return cells


def measure_scenario(scenario, sizes, interfaces, patience, *place):
    by_size = []
    for size in sizes:
        takers = interfaces[:1] if scenario.is_slow and by_size else interfaces
        try:
            with staged(scenario, size, *place) as stage:
                by_size.append(measure_stage(stage, takers, patience))
        except FAILURES as error:
            by_size.append({interfaces[0]: {"error": str(error)}})
    for cells in by_size:
        for interface, cell in cells.items():
            if "error" in cell:
                print(f"{interface} failed {scenario.name}: {cell['error']}", file=sys.stderr)
                cell["error"] = cell["error"].splitlines()[-1]
    title = scenario.title.format(f"{sizes[-1]:,}")
    return {"title": title, "needs": scenario.needs, "sizes": sizes, "cells": by_size}


@contextlib.contextmanager
def venue(programs):
    """The scratch directory is beside the build, because /tmp is often in memory."""
    with (
        tempfile.TemporaryDirectory(prefix="bench-wide-", dir=programs.parent) as scratch,
        running_server() as server,
    ):
        yield programs, server, scratch


def install(interfaces, programs):
    """A driver that cannot be built is missing, and so fails in each of its cells."""
    for language in BINDINGS.keys() & interfaces:
        (programs / f"bench-wide-{language}").unlink(missing_ok=True)
        subprocess.run([DRIVERS / "wide/install.sh", language, programs.parent], stdout=2)


def sizes_of(name, quick):
    large = SCENARIOS[name].size // (10 if quick else 1)
    return [max(large // 10, 1), large]


def run(names, interfaces, programs, quick):
    """Returns, for each scenario, the cells of each interface at each size."""
    install(interfaces, programs)
    results = {}
    with venue(programs) as place:
        results["start"] = measure_scenario(START, [0], interfaces, 0 if quick else 5, *place)
        for name in names:
            started, sizes = time.monotonic(), sizes_of(name, quick)
            results[name] = measure_scenario(SCENARIOS[name], sizes, interfaces, not quick, *place)
            print(f"Measured {name} in {time.monotonic() - started:.1f} s", file=sys.stderr)
    return results


def run_under(wrapper, name, interface, programs, quick):
    """Runs a scenario's large job once under a profiler."""
    install([interface], programs)
    scenario = SCENARIOS[name]
    with venue(programs) as place, staged(scenario, sizes_of(name, quick)[1], *place) as stage:
        return stage.execute(interface, wrapper)
