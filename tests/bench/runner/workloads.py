"""What the drivers are asked to do, and the figures that come of it."""

import math
from collections.abc import Callable
from typing import NamedTuple


class Batch(NamedTuple):
    """One MODEL:RUNS:CONCURRENCY argument of a driver."""

    model: str
    runs: int
    concurrency: int = 1

    def __str__(self):
        return f"{self.model}:{self.runs}:{self.concurrency}"


class Plan(NamedTuple):
    """Each process does the warm-up once, and then the measured batch `repeats` times.

    A driver gets up to `processes`, as long as another would fit into its `seconds`.
    """

    warm_up: Batch | None
    batch: Batch
    repeats: int = 1
    processes: int = 1
    seconds: float = math.inf
    compiled_factor: int = 1


class Figure(NamedTuple):
    workload: str
    heading: str
    of_sample: Callable[[dict], float]


FULL = {
    "cold": Plan(None, Batch("text-20", 1), 1, 21, 4),
    "stream": Plan(Batch("text-5000", 4), Batch("text-5000", 2), 3, 7, 6, compiled_factor=5),
    "drip": Plan(Batch("paced-500-1", 40, 40), Batch("paced-200-5", 1), 2, 3, 8.5),
    "loop": Plan(Batch("tools-10", 250), Batch("tools-10", 20), 3, 7, 7, compiled_factor=10),
    "long": Plan(Batch("tools-10-4096", 60), Batch("tools-200-4096", 1), 1, 9, 5),
    "fanout": Plan(Batch("paced-20-1", 10), Batch("paced-50-100-1000", 1000, 1000), 1, 3, 17.5),
}

QUICK = {
    "cold": Plan(None, Batch("text-20", 1), processes=3),
    "stream": Plan(Batch("text-5000", 1), Batch("text-5000", 1)),
    "drip": Plan(Batch("paced-100-2", 10, 10), Batch("paced-100-5", 1)),
    "loop": Plan(Batch("tools-10", 8), Batch("tools-10", 5)),
    "long": Plan(Batch("tools-10-4096", 1), Batch("tools-60-4096", 1)),
    "fanout": Plan(Batch("paced-20-1", 2), Batch("paced-10-100-300", 300, 300)),
}


def adapt(plan, runtime):
    """Compiled drivers do longer batches, which then include their checkpoints and collections.
    Python has no JIT compiler to wait for, so a tenth of the warm-up does."""
    if runtime == "compiled":
        return plan._replace(batch=plan.batch._replace(runs=plan.batch.runs * plan.compiled_factor))
    if runtime == "python" and plan.warm_up:
        runs = math.ceil(plan.warm_up.runs / 10)
        return plan._replace(
            warm_up=Batch(plan.warm_up.model, runs, min(runs, plan.warm_up.concurrency))
        )
    return plan


def cpu_microseconds_per(counter):
    return lambda sample: sample["cpu_s"] * 1e6 / sample[counter]


def kibibytes_per_run(sample):
    return (sample["peak_kib"] - sample["idle_kib"]) / sample["runs"]


CPU_PER_DELTA, CPU_PER_STEP = cpu_microseconds_per("deltas"), cpu_microseconds_per("tool_calls")

FIGURES = {
    "cold": Figure("cold", "Cold start, ms", lambda sample: sample["wall_s"] * 1e3),
    "idle": Figure("cold", "Its memory, MiB", lambda sample: sample["peak_kib"] / 1024),
    "stream": Figure("stream", "Delta, µs", CPU_PER_DELTA),
    "drip": Figure("drip", "Lone delta, µs", CPU_PER_DELTA),
    "loop": Figure("loop", "Tool step, µs", CPU_PER_STEP),
    "long": Figure("long", "Step of 200, µs", CPU_PER_STEP),
    "fanout": Figure("fanout", "1,000 streams: CPU, s", lambda sample: sample["cpu_s"]),
    "memory": Figure("fanout", "Memory for each, KiB", kibibytes_per_run),
}
