"""Does the tasks of the shared scenarios. See ../README.md."""

import json
import sys
from dataclasses import asdict, dataclass
from pathlib import Path

import memory_stores
import seepient

sums = []


@seepient.tool
def add(a: int, b: int) -> int:
    """Adds two numbers."""
    sums.append(a + b)
    return a + b


@seepient.tool
def explode() -> None:
    raise RuntimeError("boom")


@seepient.prepared_tool("commit-files")
def save_note(text: str) -> seepient.Draft:
    return seepient.Draft("edit", "Save a note").write("note.txt", text)


@dataclass
class City:
    city: str
    population: int


def ask(options):
    try:
        result = seepient.ask("Go", options)
    except seepient.Error as error:
        return {"code": error.code, "text": error.result.text if error.result else ""}
    tokens = result.usage.total_tokens
    return {"text": result.text, "finishReason": result.finish_reason, "totalTokens": tokens}


def stream(options):
    pieces = []
    for text in seepient.stream("Go", options).text():
        Path(options["cwd"], "seen").touch()
        pieces.append(text)
    return {"text": "".join(pieces)}


def abort(options):
    for _ in seepient.stream("Go", options).text():
        break
    return ask(options)


def host(options):
    return {"text": seepient.ask("Go", options, tools=[add, explode]).text, "sums": len(sums)}


def prepared(options):
    report = {}

    def approve(request):
        report["diff"] = request.data["diff"]
        return True

    result = seepient.ask("Go", options, tools=[save_note], on_approval=approve)
    return report | {"text": result.text}


def deny(options):
    result = seepient.ask("Go", options, on_approval=lambda request: request.deny("Not today."))
    return {"text": result.text}


def structured(options):
    return asdict(seepient.ask("Go", options, output=City).output)


def chat(options):
    agent = seepient.Agent(options)
    agent.chat("One")
    return {"text": agent.chat("Two").text}


def resume(options):
    agent = seepient.Agent.from_session("talk", options)
    return {"messages": len(agent.history().messages), "text": agent.chat("Three").text}


def approve(options):
    admin = seepient.Admin(options)
    waiting = next(admin.approvals())
    admin.allow(waiting["actionDigest"])
    return {"text": seepient.Agent.from_session(waiting["sessionId"], options).resume().text}


def stores(options):
    checked = [seepient.stores.check(store) for store in memory_stores.six()]
    options = seepient.Options(options, stores=memory_stores.six(), tools=[add])
    seepient.Agent(options, session_id="talk").chat("One")
    text = seepient.Agent.from_session("talk", options).chat("Two").text
    rows = seepient.Admin(options).verify_audit()["rows"]
    return {"checked": len(checked), "text": text, "auditRows": rows}


def many(options):
    import asyncio

    async def all_at_once():
        return await asyncio.gather(*(seepient.ask_async(f"run {n}", options) for n in range(50)))

    return {"texts": [result.text for result in asyncio.run(all_at_once())]}


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]](json.loads(sys.argv[2]))))
