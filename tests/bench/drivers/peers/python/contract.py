"""The driver contract (tests/bench/README.md) for the Python peers."""

import asyncio
import itertools
import re
import sys
import zlib
from dataclasses import dataclass

from openai import AsyncOpenAI, DefaultAioHttpClient

SYSTEM_PROMPT = "You are a helpful assistant."
MAX_STEPS = 1000

PAD_LINE = '\n\tif (name == "café") return join(dir, "a\\b"); // padding lines'
PAD_LINE_BYTES = 64
SEAL_LENGTH = 9

prompts = (f"run {number}" for number in itertools.count())


@dataclass
class Tally:
    text_deltas: int = 0
    tool_calls: int = 0
    crc_sum: int = 0


def pad_lines(model):
    padded = re.fullmatch(r"tools-\d+-(\d+)", model)
    return int(padded[1]) // PAD_LINE_BYTES if padded else 0


def checked_crc(text):
    crc = zlib.crc32(text[:-SEAL_LENGTH].encode())
    if not text.endswith(f"#{crc:08x}"):
        raise ValueError("the text does not match its checksum")
    return crc


async def run_workload(client, workload, make_agent):
    model, runs, concurrency = workload.split(":")
    tally = Tally()
    lines = pad_lines(model)
    runs_left = iter(range(int(runs)))

    # A coroutine, since the libraries would send a plain function to another thread.
    async def add(a: int, b: int) -> str:
        """Add two numbers"""
        tally.tool_calls += 1
        return f"{a + b}{PAD_LINE * lines}"

    async def lane(ask):
        for _ in runs_left:
            deltas = []
            await ask(next(prompts), deltas.append)
            tally.text_deltas += len(deltas) - deltas.count("")
            tally.crc_sum = (tally.crc_sum + checked_crc("".join(deltas))) % 2**32

    ask = make_agent(client, model, add)
    await asyncio.gather(*(lane(ask) for _ in range(int(concurrency))))
    print("ok", runs, tally.text_deltas, tally.tool_calls, tally.crc_sum, flush=True)


async def run_workloads(make_agent, url, *workloads):
    # The transport that OpenAI's README recommends for concurrency.
    async with AsyncOpenAI(
        base_url=url, api_key="rig", http_client=DefaultAioHttpClient()
    ) as client:
        for workload in workloads:
            await run_workload(client, workload, make_agent)
            sys.stdin.readline()


def drive(make_agent):
    """make_agent(client, model, add) returns a coroutine function (prompt, on_text): one run."""
    if len(sys.argv) < 3 or not re.fullmatch(r"http://127\.0\.0\.1:\d+/v1", sys.argv[1]):
        sys.exit("usage: DRIVER http://127.0.0.1:PORT/v1 MODEL:RUNS:CONCURRENCY...")
    asyncio.run(run_workloads(make_agent, *sys.argv[1:]))
