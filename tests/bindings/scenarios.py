#!/usr/bin/env python3
"""Runs a binding's program through the scenarios that all bindings share. See README.md."""

import argparse
import json
import subprocess
import sys
import tempfile
import threading
import time
import traceback
from pathlib import Path

sys.dont_write_bytecode = True
from scripted import PATIENCE, Model, calls, fails, says  # noqa: E402

GREETING = 'Héllo, "wörld" \\ 日本語 🙂\nA second line.'
SCENARIOS = {}


class Scene:
    """A workspace and a state directory, and the program to run in them."""

    def __init__(self, program, directory):
        self.program = program
        self.state = directory / "state"
        self.workspace = directory / "café"
        self.workspace.mkdir()

    def run(self, task, model, **options):
        base = {"baseUrl": model.url, "model": "scripted", "tools": []}
        places = {"cwd": str(self.workspace), "stateDir": str(self.state)}
        command = [*self.program, task, json.dumps(base | places | options)]
        ran = subprocess.run(command, stdout=subprocess.PIPE, timeout=2 * PATIENCE, check=True)
        return json.loads(ran.stdout)


def scenario(function):
    SCENARIOS[function.__name__] = function
    return function


def same(actual, expected):
    assert actual == expected, f"{actual!r} is not {expected!r}"


def answer(text, requests=1):
    return {"text": text, "finishReason": "stop", "totalTokens": 15 * requests}


@scenario
def an_answer_arrives_whole(scene):
    with Model(says(GREETING)) as model:
        same(scene.run("ask", model), answer(GREETING))
    same(model.sent("user"), ["Go"])


@scenario
def a_cut_off_answer_is_an_error_that_has_the_text(scene):
    with Model(says("Half a", finish="length")) as model:
        same(scene.run("ask", model), {"code": "LENGTH", "text": "Half a"})


@scenario
def a_provider_and_a_misspelt_option_give_typed_errors(scene):
    with Model(fails(400, "No such model.")) as model:
        same(scene.run("ask", model), {"code": "PROVIDER_ERROR", "text": ""})
        same(scene.run("ask", model, maxStep=1), {"code": "INVALID_OPTION", "text": ""})
    same(len(model.requests), 1)


@scenario
def text_is_seen_before_the_answer_ends(scene):
    def turn(exchange):
        exchange.delta(content="First, ")
        deadline = time.monotonic() + PATIENCE
        while not (scene.workspace / "seen").exists() and time.monotonic() < deadline:
            time.sleep(0.01)
        says(GREETING if (scene.workspace / "seen").exists() else "unseen")(exchange)

    with Model(turn) as model:
        same(scene.run("stream", model), {"text": f"First, {GREETING}"})


@scenario
def cancelling_closes_the_connection(scene):
    closed = threading.Event()

    def stalls(exchange):
        exchange.delta(content="For ever")
        if exchange.is_hung_up_on():
            closed.set()

    def reports(exchange):
        says("Closed." if closed.wait(PATIENCE) else "Still open.")(exchange)

    with Model(stalls, reports) as model:
        same(scene.run("abort", model), answer("Closed."))


@scenario
def host_tools_get_typed_arguments_and_may_fail(scene):
    big = 2**53 + 1
    turns = [
        calls(("add", {"a": big, "b": 2}), ("add", {"a": -1, "b": 1})),
        calls(("add", {"a": "one", "b": 1}), ("explode", {})),
        says("Done."),
    ]
    with Model(*turns) as model:
        same(scene.run("host", model), {"text": "Done.", "sums": 2})
    results = model.tool_results()
    same(results[:2], [str(big + 2), "0"])
    assert "integer" in results[2] and "boom" in results[3], results
    offered = {tool["function"]["name"]: tool["function"] for tool in model.requests[0]["tools"]}
    same(sorted(offered), ["add", "explode"])
    same(offered["add"]["description"], "Adds two numbers.")
    same(sorted(offered["add"]["parameters"]["required"]), ["a", "b"])


@scenario
def a_prepared_tool_writes_what_was_approved(scene):
    with Model(calls(("save_note", {"text": "Crème brûlée\n"})), says("Saved.")) as model:
        report = scene.run("prepared", model)
    same(report["text"], "Saved.")
    assert "+Crème brûlée" in report["diff"], report
    same((scene.workspace / "note.txt").read_text("utf-8"), "Crème brûlée\n")


@scenario
def a_connector_makes_its_request(scene):
    with Model(calls(("look_up", {"word": "a b"})), says("Found.")) as model:
        mapping = {
            "version": 1,
            "operation": "get",
            "constants": {"url": f"{model.url}/words"},
            "argumentBindings": {"query.q": "/word"},
        }
        definition = {"function": {"name": "look_up", "description": "Looks a word up."}}
        tool = {"definition": definition, "connector": "http", "mapping": mapping}
        same(scene.run("ask", model, tools=[tool]), answer("Found.", requests=2))
    assert "/v1/words?q=a%20b" in model.tool_results()[0], model.tool_results()


WRITES = calls(("write_file", {"path": "plan.txt", "content": "A plan.\n"}))


@scenario
def a_denied_write_does_not_happen(scene):
    with Model(WRITES, says("As you wish.")) as model:
        same(scene.run("deny", model, tools=["write_file"]), {"text": "As you wish."})
    assert "Not today." in model.tool_results()[0], model.tool_results()
    assert not (scene.workspace / "plan.txt").exists()


@scenario
def structured_output_becomes_a_native_type(scene):
    city = {"city": "Zürich", "population": 443037}
    with Model(says('{"city": 1}'), says(json.dumps(city))) as model:
        same(scene.run("structured", model), city)
    assert "population" in json.dumps(model.requests[0])


@scenario
def a_session_goes_on_in_another_process(scene):
    with Model(says("Un."), says("Deux."), says("Trois.")) as model:
        same(scene.run("chat", model, sessionId="talk"), {"text": "Deux."})
        same(scene.run("resume", model), {"text": "Trois.", "messages": 4})
    same(model.sent("user"), ["One", "Two", "Three"])
    same(model.sent("assistant"), ["Un.", "Deux."])


@scenario
def a_suspended_run_is_approved_in_another_process(scene):
    with Model(WRITES, says("Written.")) as model:
        same(scene.run("ask", model, tools=["write_file"], suspendOnWait=True)["code"], "SUSPENDED")
        assert not (scene.workspace / "plan.txt").exists()
        same(scene.run("approve", model, tools=["write_file"]), {"text": "Written."})
    same((scene.workspace / "plan.txt").read_text(), "A plan.\n")


@scenario
def stores_can_be_written_in_the_language(scene):
    with Model(calls(("add", {"a": 1, "b": 2})), says("Un."), says("Deux.")) as model:
        same(scene.run("stores", model), {"checked": 6, "text": "Deux.", "auditRows": 2})
    same(model.sent("user"), ["One", "Two"])
    same(model.tool_results(), ["3"])
    assert not (scene.state / "seepient.db").exists()


@scenario
def fifty_runs_are_open_at_once(scene):
    everyone = threading.Barrier(50, timeout=PATIENCE)

    def echoes(exchange):
        everyone.wait()
        says(f"You said {exchange.body['messages'][-1]['content']}")(exchange)

    with Model(echoes) as model:
        same(scene.run("many", model), {"texts": [f"You said run {n}" for n in range(50)]})


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=SCENARIOS, metavar="SCENARIO")
    parser.add_argument("program", nargs=argparse.REMAINDER)
    arguments = parser.parse_args()
    failures = 0
    for name in [arguments.only] if arguments.only else SCENARIOS:
        with tempfile.TemporaryDirectory() as directory:
            try:
                SCENARIOS[name](Scene(arguments.program, Path(directory).resolve()))
                print(f"ok      {name}", flush=True)
            except Exception:
                failures += 1
                print(f"FAILED  {name}\n{traceback.format_exc()}", flush=True)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
