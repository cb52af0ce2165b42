"""Measures what agent libraries cost their own process, against a scripted model server."""

import argparse
import json
import resource
import shlex
import sys
from pathlib import Path

import catalogue
import core
import page
import profiles
import report
import wide.report
import wide.suite
from wide.job import SCENARIOS
from workloads import FULL, QUICK

OPEN_FILES = 32_768  # for 10,000 streams, of up to two descriptors each
BATCH_SECONDS = 90


def one_of(known):
    def check(name):
        if name not in known:
            raise argparse.ArgumentTypeError(f"unknown name {name!r}; use {', '.join(known)}")
        return name

    return check


def list_of(known):
    return lambda text: list(map(one_of(known), text.split(",")))


def driver_argument(text):
    name, _, command = text.partition("=")
    return name if command else one_of(catalogue.NAMES)(name), shlex.split(command)


def make_parser(verb, description):
    return argparse.ArgumentParser(f"tests/bench/run.sh {verb}".strip(), description=description)


def run_core(programs, words):
    parser = make_parser("", f"{__doc__} See also `wide --help` and `publish --help`.")
    names = f"{', '.join(catalogue.NAMES)} (default: all of these), or NAME=COMMAND"
    parser.add_argument("drivers", nargs="*", type=driver_argument, help=names)
    parser.add_argument("-w", "--workloads", type=list_of(FULL), default=FULL, help=",".join(FULL))
    parser.add_argument("--quick", action="store_true", help="a smoke test with small workloads")
    parser.add_argument("--json", metavar="FILE", type=Path, help="write all samples too")
    parser.add_argument("--timeout", type=float, default=BATCH_SECONDS, help="seconds for a batch")
    given = parser.parse_intermixed_args(words)

    plans = {name: (QUICK if given.quick else FULL)[name] for name in given.workloads}
    choices = dict(given.drivers) or dict.fromkeys(catalogue.NAMES)
    results = core.run(choices, plans, programs, given.timeout)
    print(report.tables(results))
    if given.json:
        given.json.write_text(json.dumps(results, indent=1) + "\n")
    return core.failed(results)


def run_wide(programs, words):
    parser = make_parser("wide", wide.__doc__)
    known = wide.suite.INTERFACES
    parser.add_argument("interfaces", nargs="*", type=one_of(known), help=", ".join(known))
    names = ", ".join(SCENARIOS)
    parser.add_argument("-s", "--scenarios", type=list_of(SCENARIOS), default=SCENARIOS, help=names)
    parser.add_argument("--quick", action="store_true", help="a tenth of the sizes, once each")
    parser.add_argument("--under", type=shlex.split, help="run once, under this profiler")
    given = parser.parse_intermixed_args(words)

    interfaces = given.interfaces or known
    if given.under:
        for name in given.scenarios:
            print(wide.suite.run_under(given.under, name, interfaces[0], programs, given.quick))
        return False
    results = wide.suite.run(given.scenarios, interfaces, programs, given.quick)
    print(wide.report.tables(results))
    return wide.report.failed(results)


def publish_core(programs):
    machine = page.machine(programs)
    results = core.run(dict.fromkeys(catalogue.NAMES), FULL, programs, BATCH_SECONDS)
    for result in results.values():
        del result["samples"]
    found = profiles.run(programs, BATCH_SECONDS)
    page.save("core", {"machine": machine, "results": results, "profiles": found})
    return core.failed(results)


def publish_wide(programs):
    machine = page.machine(programs)
    results = wide.suite.run(SCENARIOS, wide.suite.INTERFACES, programs, quick=False)
    page.save("wide", {"machine": machine, "results": results})
    return wide.report.failed(results)


def publish(programs, words):
    parser = make_parser("publish", "Measures, and rewrites docs/performance.md and the README.")
    parts = {
        "all": [publish_core, publish_wide],
        "core": [publish_core],
        "wide": [publish_wide],
        "saved": [],
    }
    meaning = "what to measure (default: all); `saved` measures nothing"
    parser.add_argument("part", nargs="?", choices=parts, default="all", help=meaning)
    failures = [measure(programs) for measure in parts[parser.parse_args(words).part]]
    page.write()
    return any(failures)


def main(programs, *words):
    _, hard_limit = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(OPEN_FILES, hard_limit), hard_limit))
    verb = {"wide": run_wide, "publish": publish}.get(words[0]) if words else None
    programs = Path(programs).resolve()
    return int(verb(programs, words[1:]) if verb else run_core(programs, words))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
