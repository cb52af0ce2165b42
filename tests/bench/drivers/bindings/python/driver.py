"""The Python binding, with the gate and the SQLite audit on.

One run at a time is read without asyncio, and several are read with it. With the argument
--asyncio first, all are.
"""

import itertools
import re
import sys
import zlib

import seepient

SYSTEM_PROMPT = "You are a helpful assistant."
PAD_LINE = '\n\tif (name == "café") return join(dir, "a\\b"); // padding lines'
PAD_LINE_BYTES = 64
SEAL_LENGTH = 9
MAX_STEPS = 1000

prompts = (f"run {number}" for number in itertools.count())


class Workload:
    def __init__(self, base_url, argument):
        model, runs, concurrency = argument.split(":")
        padded = re.fullmatch(r"tools-\d+-(\d+)", model)
        self.padding = PAD_LINE * (int(padded[1]) // PAD_LINE_BYTES if padded else 0)
        self.runs, self.concurrency = int(runs), int(concurrency)
        self.runs_left = iter(range(self.runs))
        self.text_deltas = self.tool_calls = self.crc_sum = 0
        self.settings = {"base_url": base_url, "api_key": "rig", "model": model}

    def options(self, function):
        add = seepient.tool(function, name="add", description="Add two numbers", risk="safe")
        return seepient.Options(
            system_prompt=SYSTEM_PROMPT, max_steps=MAX_STEPS, tools=[add], **self.settings
        )

    def add(self, a: int, b: int):
        self.tool_calls += 1
        return f"{a + b}{self.padding}"

    async def add_async(self, a: int, b: int):
        return self.add(a, b)

    def note(self, event):
        self.text_deltas += event.delta_count
        return event.text

    def check(self, pieces):
        text = "".join(pieces)
        crc = zlib.crc32(text[:-SEAL_LENGTH].encode())
        if not text.endswith(f"#{crc:08x}"):
            raise ValueError("the text does not match its checksum")
        self.crc_sum = (self.crc_sum + crc) % 2**32

    def run(self):
        options = self.options(self.add)
        for _ in self.runs_left:
            self.check(map(self.note, seepient.stream(next(prompts), options).events("text")))

    def run_with_asyncio(self):
        import asyncio

        options = self.options(self.add_async)

        async def lane():
            for _ in self.runs_left:
                run = seepient.stream(next(prompts), options)
                self.check([self.note(event) async for event in run.events("text")])

        async def lanes():
            await asyncio.gather(*(lane() for _ in range(self.concurrency)))

        asyncio.run(lanes())


def main(base_url, *arguments, always_asyncio):
    for argument in arguments:
        work = Workload(base_url, argument)
        if always_asyncio or work.concurrency > 1:
            work.run_with_asyncio()
        else:
            work.run()
        print("ok", work.runs, work.text_deltas, work.tool_calls, work.crc_sum, flush=True)
        sys.stdin.readline()


if __name__ == "__main__":
    words = [word for word in sys.argv[1:] if word != "--asyncio"]
    if len(words) < 2 or not re.fullmatch(r"http://127\.0\.0\.1:\d+/v1", words[0]):
        sys.exit("usage: DRIVER [--asyncio] http://127.0.0.1:PORT/v1 MODEL:RUNS:CONCURRENCY...")
    main(*words, always_asyncio="--asyncio" in sys.argv)
