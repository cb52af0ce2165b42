"""The wide suite's driver for the Python binding. tests/bench/README.md has its contract."""

import json
import sys
from pathlib import Path

import seepient


def echo(text: str) -> str:
    """Returns its text"""
    return text


async def echo_async(text: str) -> str:
    """Returns its text"""
    return text


def read_options(path, function):
    document = json.loads(Path(path).read_bytes())
    tools = [*document["tools"], seepient.tool(function, name="echo", risk="safe")]
    return seepient.Options(document, tools=tools, on_approval=lambda request: True)


def ask_at_once(options, prompt, runs, concurrency):
    import asyncio  # here, so that the other verbs do not pay for it

    async def lane(runs_left):
        for _ in runs_left:
            print((await seepient.ask_async(prompt, options)).text)

    async def lanes(runs_left):
        await asyncio.gather(*(lane(runs_left) for _ in range(concurrency)))

    asyncio.run(lanes(iter(range(runs))))


def main(path, *words):
    prompt = sys.stdin.read()
    match words:
        case "ask", runs, "1":
            options = read_options(path, echo)
            for _ in range(int(runs)):
                print(seepient.ask(prompt, options).text)
        case "ask", runs, concurrency:
            ask_at_once(read_options(path, echo_async), prompt, int(runs), int(concurrency))
        case "chat", turns:
            agent = seepient.Agent(read_options(path, echo))
            for _ in range(int(turns)):
                print(agent.chat(prompt).text)
        case "list", run:
            for row in seepient.Admin(read_options(path, echo)).audit(run):
                print(row["hash"])
        case ("verify",):
            print(seepient.Admin(read_options(path, echo)).verify_audit()["head"])
        case _:
            sys.exit("unknown verb")


main(*sys.argv[1:])
