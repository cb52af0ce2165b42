"""The rig fails what skips work, and judges the rest rightly: selftest.py PROGRAMS [CLASS...]."""

import sys
import tempfile
import unittest
from pathlib import Path

import core
import page
import report
import targets
import wide.report
import wide.suite
from catalogue import NAMES, Driver, known_driver
from measure import measure
from verify import ContractError
from wide.job import SCENARIOS, Job, call
from workloads import FIGURES, Batch, Plan

CHEAT = Path(__file__).with_name("cheat.py")
PROGRAMS = Path(sys.argv[1]).resolve()
TIMEOUT_SECONDS = 60

# Enough text that it has an escaped newline, whatever the salt: the odds against are 10^17 to 1.
TOOL_RUNS = Batch("tools-3-128", 100)


def run(driver, batch):
    return measure(driver, Plan(None, batch), PROGRAMS, TIMEOUT_SECONDS)


def cheating_driver(cheat, **environment):
    return Driver(cheat, [sys.executable, CHEAT, cheat], environment)


class HonestDrivers(unittest.TestCase):
    def test_client_that_skips_nothing_is_accepted(self):
        [sample] = run(cheating_driver("nothing"), TOOL_RUNS)
        self.assertEqual((sample["tool_calls"], sample["deltas"]), (300, 2000))

    def test_floors_are_accepted_with_every_kind_of_model(self):
        batches = [Batch("text-5000", 2), Batch("paced-5-1-8", 8, 8), Batch("tools-20-4096", 3, 2)]
        for name in ("floor-raw", "floor-cjson"):
            for batch in batches:
                with self.subTest(driver=name, batch=str(batch)):
                    [sample] = run(known_driver(name, PROGRAMS), batch)
                    self.assertEqual(sample["runs"], batch.runs)


class CheatingDrivers(unittest.TestCase):
    def assert_runner_objects(self, cheat, reason):
        with self.assertRaisesRegex(ContractError, reason):
            run(cheating_driver(cheat), TOOL_RUNS)

    def assert_server_refuses(self, cheat, reason):
        with tempfile.NamedTemporaryFile("r") as refusal:
            with self.assertRaises(ContractError):
                run(cheating_driver(cheat, REFUSAL_FILE=refusal.name), TOOL_RUNS)
            self.assertIn(f'"{reason}"', refusal.read())

    def test_wrong_sum_is_refused(self):
        self.assert_server_refuses("does_not_add", "wrong tool result")

    def test_shortened_result_is_refused(self):
        self.assert_server_refuses("shortens_results", "wrong tool result padding")

    def test_forgotten_history_is_refused(self):
        self.assert_server_refuses("forgets_history", "assistant tool call missing from history")

    def test_undeclared_tool_is_refused(self):
        self.assert_server_refuses("declares_no_tool", "tool add not declared")

    def test_dropped_delta_spoils_the_checksum(self):
        self.assert_runner_objects("drops_a_delta", "reported 'ok 100 2000 300 ")

    def test_undecoded_text_spoils_the_checksum(self):
        self.assert_runner_objects("leaves_text_escaped", "reported 'ok 100 2000 300 ")

    def test_skipped_run_is_noticed(self):
        self.assert_runner_objects("skips_a_run", "runs=99,")

    def test_report_without_requests_is_noticed(self):
        self.assert_runner_objects("sends_nothing", "runs=0,")

    def test_use_of_the_raw_floors_hint_is_noticed(self):
        self.assert_runner_objects("asks_for_hints", "hinted=400,")


class Publishing(unittest.TestCase):
    def results(self, **costs):
        """Every figure of a driver is its cost, or 100."""
        return {
            name: {"figures": dict.fromkeys(FIGURES, [costs.get(name.replace("-", "_"), 100)])}
            for name in NAMES
        }

    def verdicts(self, results):
        return [str(each) for each in targets.core_verdicts(results)["CPU for a streamed delta"]]

    def test_targets_are_judged_against_the_best_peer(self):
        results = self.results(seepient=2, floor_cjson=1, floor_raw=1, vercel_ai=20, fantasy=3)
        self.assertEqual(
            self.verdicts(results),
            [
                "2.00 (at most 1.3): **missed**",
                "10.0 (at least 10): met",
                "1.50 (at least 2): **missed**",
            ],
        )

    def test_beating_a_peer_is_enough_where_the_raw_floor_is_not_twice_as_good(self):
        verdict = self.verdicts(self.results(seepient=2, floor_raw=2, rig=3))[2]
        self.assertEqual(verdict, "1.50 (at least 1, as libcurl alone has 1.50): met")

    def test_a_target_is_not_met_because_a_peer_failed(self):
        results = self.results(seepient=1)
        results["rig"]["figures"] = {}
        self.assertEqual(self.verdicts(results)[2], "not measured")

    def test_a_failing_driver_loses_only_its_own_figures(self):
        choices = {"broken": ["false"], "floor-cjson": None}
        results = core.run(choices, {"cold": Plan(None, Batch("text-20", 1))}, PROGRAMS, 60)
        self.assertTrue(core.failed(results))
        self.assertRegex(report.table(results), r"broken +\| +failed")
        self.assertGreater(report.figure(results, "floor-cjson", "cold"), 0)

    def test_growth_leaves_out_the_start_up_and_heeds_every_interface(self):
        def result(*seconds):
            return {"needs": 10, "cells": [{"c": {"cpu_s": each}} for each in seconds]}

        results = {"start": result(1), "linear": result(2, 11), "square": result(1.1, 11)}
        self.assertAlmostEqual(wide.report.growth(results, "square"), 100)
        self.assertEqual(wide.report.score(results), "1 of 2")

        for name, seconds in {"start": [1], "linear": [2, 101]}.items():
            for cells, each in zip(results[name]["cells"], seconds, strict=True):
                cells["go"] = {"cpu_s": each}
        self.assertAlmostEqual(wide.report.growth(results, "linear"), 100)

    def test_the_documents_have_the_saved_figures(self):
        for path, text in page.rendered().items():
            self.assertEqual(path.read_text(), text, "run `tests/bench/run.sh publish saved`")


class WideSuite(unittest.TestCase):
    def test_scenarios_pass_at_a_small_size(self):
        """Those that need more than the library does are left to the benchmark itself."""
        needy = ("mcp-", "https", "http2", "script", "stage", "undo", "commands", "workspace")
        with wide.suite.venue(PROGRAMS) as place:
            for scenario in SCENARIOS.values():
                if scenario.name.startswith(needy):
                    continue
                size = max(scenario.size // 1000, 10)
                with (
                    self.subTest(scenario.name),
                    wide.suite.staged(scenario, size, *place) as stage,
                ):
                    interfaces = list(filter(stage.command_line, ("c", "command")))
                    self.assertGreater(stage.execute(interfaces[-1])["cpu_s"], 0)

    def assert_refused(self, reason, job):
        with (
            wide.suite.venue(PROGRAMS) as place,
            wide.suite.staged(wide.suite.START, 0, *place) as stage,
            self.assertRaisesRegex(ContractError, reason),
        ):
            stage.set(job)
            stage.execute("c")

    def test_failed_tool_is_noticed(self):
        self.assert_refused("did not give 'hi'", Job(steps=[call("echo", "hi", wrong=1)]))

    def test_wrong_output_is_noticed(self):
        self.assert_refused("it printed", Job(prints="something else"))

    def test_wrong_file_is_noticed(self):
        self.assert_refused("wrong files", Job(check=lambda: False))


if __name__ == "__main__":
    unittest.main(argv=[sys.argv[0], *sys.argv[2:]])
