"""The core suite: every driver on every workload.

`results[driver]` has its "title", its "samples" and "errors" by workload, and its "figures": for
each key of FIGURES, the value in each batch.
"""

import http.client
import subprocess
import sys
import time

import catalogue
from measure import measure
from verify import ContractError
from workloads import FIGURES, adapt

FAILURES = (ContractError, OSError, subprocess.SubprocessError, http.client.HTTPException)


def fail(result, workload, error):
    print(f"{result['title']} failed {workload}: {error}", file=sys.stderr)
    result["errors"][workload] = str(error).rpartition("\n")[2]


def run_workload(workload, plan, drivers, results, programs, timeout):
    """Drivers take turns, so that noise falls on all alike."""
    spent = dict.fromkeys((driver.name for driver in drivers), 0)
    for turn in range(plan.processes):
        for driver in drivers:
            result, started = results[driver.name], time.monotonic()
            if (
                workload in result["errors"]
                or spent[driver.name] * (turn + 1) > plan.seconds * turn
            ):
                continue
            try:
                samples = measure(driver, adapt(plan, driver.runtime), programs, timeout)
                result["samples"].setdefault(workload, []).extend(samples)
            except FAILURES as error:
                fail(result, workload, error)
            spent[driver.name] += time.monotonic() - started


def figures(result):
    return {
        key: [float(f"{figure.of_sample(sample):.4g}") for sample in samples]
        for key, figure in FIGURES.items()
        if (samples := result["samples"].get(figure.workload))
        and figure.workload not in result["errors"]
    }


def run(choices, plans, programs, timeout):
    """`choices` maps names to commands, which are empty for the drivers in the catalogue."""
    results, drivers = {}, []
    for name, command in choices.items():
        results[name] = {"title": catalogue.title(name), "samples": {}, "errors": {}}
        try:
            own = command and catalogue.Driver(name, command)
            drivers.append(own or catalogue.known_driver(name, programs))
        except FAILURES as error:
            for workload in plans:
                fail(results[name], workload, error)

    for workload, plan in plans.items():
        started, takers = time.monotonic(), [each for each in drivers if each.takes(workload)]
        run_workload(workload, plan, takers, results, programs, timeout)
        print(f"Measured {workload} in {time.monotonic() - started:.0f} s", file=sys.stderr)
    return {name: {**result, "figures": figures(result)} for name, result in results.items()}


def failed(results):
    return any(result["errors"] for result in results.values())
