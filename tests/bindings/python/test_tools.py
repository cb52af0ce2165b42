"""Tools, and the host's other answers, with and without asyncio."""

import asyncio
import contextvars
import datetime
import functools
import json
import logging
import threading
import time
from dataclasses import dataclass

import pytest
import seepient
from scripted import PATIENCE, calls, says
from seepient import Draft, errors
from support import ask_on_loop, both_ways

WRITE = calls(("write_file", {"path": "plan.txt", "content": "A plan.\n"}))


@dataclass
class Visit:
    day: datetime.date
    rooms: set[int]


@both_ways
def test_what_a_tool_returns_or_raises_reaches_the_model(scene, ask, caplog):
    values = ["a\0é", 7, True, None, Visit(datetime.date(2027, 1, 4), {1}), "\ud800", object()]

    def give(index: int):
        return values[index]

    async def refuse(politely: bool):
        await asyncio.sleep(0)
        raise seepient.ToolError("No such room.") if politely else KeyError("room")

    async def give_up():
        raise asyncio.CancelledError

    wanted = [("give", {"index": index}) for index in range(len(values))]
    wanted += [("refuse", {"politely": True}), ("refuse", {"politely": False}), ("give_up", {})]
    with caplog.at_level(logging.INFO, "seepient"):
        result = ask("Go", scene.script(calls(*wanted), says("Ok")), tools=[give, refuse, give_up])
    got = scene.model.tool_results()
    assert got[0].endswith("é")
    assert got[1:3] + got[4:6] == ["7", "true", '{"day":"2027-01-04","rooms":[1]}', "?"]
    assert "no form in JSON" in got[6] and "KeyError: 'room'" in got[8] and "cancelled" in got[9]
    assert "No such room." in got[7] and "ToolError" not in got[7]
    assert [call.success for call in result.tool_calls] == [True] * 6 + [False] * 4
    assert "raise seepient.ToolError" in caplog.text


@both_ways
def test_async_tools_run_side_by_side_in_the_callers_context(scene, ask):
    user, arrived = contextvars.ContextVar("user"), []

    async def meet(request: seepient.Request):
        arrived.append(request.data["callId"])
        while len(arrived) < 3:  # noqa: ASYNC110
            await asyncio.sleep(0.001)
        return f"{user.get()} {request.metadata['table']}"

    user.set("Ann")
    options = scene.script(calls(*[("meet", {})] * 3), says("Ok"), metadata={"table": 4})
    ask("Go", options, tools=[meet])
    assert scene.model.tool_results() == ["Ann 4"] * 3


def test_a_plain_tool_runs_on_the_callers_thread_but_never_on_an_event_loop(scene):
    threads = []

    def note():
        threads.append(threading.current_thread())

    options = scene.script(*[calls(("note", {})), says("Ok")] * 2, tools=[note])
    seepient.ask("Go", options)
    ask_on_loop("Go", options)
    assert [thread is threading.current_thread() for thread in threads] == [True, False]


def test_a_blocking_call_with_an_async_tool_works_inside_a_running_loop(scene):
    async def look():
        return "a wall"

    async def notebook_cell():
        seepient.ask("Go", scene.script(calls(("look", {})), says("Ok")), tools=[look])

    asyncio.run(notebook_cell())
    assert scene.model.tool_results() == ["a wall"]


@both_ways
def test_a_tool_that_exits_ends_the_run_and_not_the_background_loop(scene, ask):
    async def leave(really: bool):
        if really:
            raise SystemExit(3)

    turns = [calls(("leave", {"really": really})) for really in (True, False)]
    options = scene.script(*turns, says("Ok"), tools=[leave])
    with pytest.raises(SystemExit):
        ask("Go", options)
    assert ask("Go", options).tool_calls[0].success


@both_ways
def test_a_token_is_supplied_or_its_request_failed(scene, ask):
    def refuse(request):
        raise seepient.ToolError("The vault is shut.")

    def turn(exchange):
        says(exchange.headers["Authorization"].upper())(exchange)

    scene.script(turn)
    account = {"baseUrl": scene.model.url, "credential": {"kind": "host"}}
    document = {"providers": {"work": account}, "providerAccount": "work", "model": "scripted"}
    options = seepient.Options(document, state_dir=False, tools=[])
    with pytest.raises(errors.ModelError, match="The vault is shut."):
        ask("Go", options, on_token=refuse)
    assert ask("Go", options, on_token=lambda request: "t-1234").text == "BEARER T-1234"


def test_images_go_in_prompts_and_come_from_tools(scene):
    (scene.workspace / "a.PNG").write_bytes(b"one")
    image = seepient.Image.from_file(scene.workspace / "a.PNG")

    def look():
        return ["A cat:", seepient.Image(b"two", "image/jpeg")]

    options = scene.script(calls(("look", {})), says("Ok"), tools=[look], images=[image])
    agent = seepient.Agent(options)
    agent.chat("Go")
    agent.chat("More", images=[seepient.Image(b"six", "image/gif")])
    sent = json.dumps(scene.model.requests[-1])
    for part in ["image/png;base64,b25l", "A cat:", "jpeg;base64,dHdv", "gif;base64,c2l4"]:
        assert part in sent


@both_ways
def test_each_kind_of_draft_is_carried_out(scene, ask):
    (scene.workspace / "old").write_text("Old.")
    steps = ["result", "read", "commit", "json", "http", "run", "mixed"]
    options = scene.script(*[calls(("act", {"step": step})) for step in steps], says("Ok"))
    origin = scene.model.url.removesuffix("/v1")
    kinds = ("none", "read-file", "commit-files", "broker", "process")

    @seepient.prepared_tool(*kinds, origins=[origin], secret_refs=["KEY"])
    async def act(step: str, request: seepient.Request):
        commit = {"destination": "raw", "content": request.put_artifact(b"\0\xff")}
        return {
            "result": Draft("safe").result("Nothing."),
            "read": Draft("safe").read(scene.workspace / "old"),
            "commit": Draft("edit").write("new", b"\0").write("empty", "").delete("old"),
            "json": {
                "operation": {"kind": "commit-files", "commits": [commit]},
                "effects": [{"kind": "filesystem-write", "targets": ["raw"]}],
                "risk": "edit",
            },
            "http": Draft("safe")
            .http("GET", f"{origin}/page", headers={"Accept": "*/*"})
            .secret_header("Authorization", "KEY", prefix="Bearer "),
            "run": Draft("high").run(["echo", "a b"]),
            "mixed": Draft("safe").read("new").run(["true"]),
        }[step]

    asked = []

    def approve(request):
        asked.append(request.text)
        return request.data["operation"] != "process"

    ask("Go", options, tools=[act], secrets={"KEY": "k-1234"}, on_approval=approve)
    got = scene.model.tool_results()
    assert got[0] == "Nothing." and "Old." in got[1] and "/page" in got[4]
    assert "more than one operation" in got[6]
    files = {path.name: path.read_bytes() for path in scene.workspace.iterdir()}
    assert files == {"new": b"\0", "empty": b"", "raw": b"\0\xff"}
    assert "echo" in asked[-1] or "sandbox" in got[5]


@both_ways
def test_a_tool_of_high_risk_runs_only_if_it_is_approved(scene, ask):
    verdicts = [False, True]

    @seepient.tool(risk="high")
    def launch():
        return "Launched."

    async def approve(request):
        return verdicts.pop(0)

    options = scene.script(*[calls(("launch", {}))] * 2, says("Ok"), tools=[launch])
    result = ask("Go", options, on_approval=approve)
    assert [call.success for call in result.tool_calls] == [False, True]


@both_ways
@pytest.mark.parametrize(
    ("approve", "fault"),
    [
        (lambda request: 1 / 0, ZeroDivisionError),
        (lambda request: None, TypeError),
        (lambda request: "no", errors.InvalidArgumentError),
        (lambda request: request.allow("forever"), errors.InvalidArgumentError),
        (lambda request: next(iter([])), RuntimeError),
    ],
)
def test_a_faulty_approver_allows_nothing_and_its_error_is_raised(scene, ask, approve, fault):
    with pytest.raises(fault):
        ask("Go", scene.script(WRITE, says("Ok")), tools=["write_file"], on_approval=approve)
    assert not (scene.workspace / "plan.txt").exists()


@both_ways
def test_a_deferred_request_is_answered_once_from_another_thread(scene, ask):
    kept = []

    def approve(request):
        request.defer()
        kept.append(request)
        threading.Timer(0.01, request.allow, ["project"]).start()

    ask("Go", scene.script(WRITE, says("Ok")), tools=["write_file"], on_approval=approve)
    assert (scene.workspace / "plan.txt").exists()
    assert not kept[0].is_open and not kept[0].deny()
    [grant] = scene.admin.grants()
    scene.admin.revoke_grant(grant["id"])
    assert scene.admin.grants() == []


@both_ways
def test_a_hook_stops_a_call_and_by_silence_lets_one_through(scene, ask):
    def echo(word: str):
        return word

    def hook(request):
        if request.arguments["word"] == "rude":
            request.deny("Mind your language.")

    options = scene.script(calls(("echo", {"word": "rude"}), ("echo", {"word": "hi"})), says("Ok"))
    ask("Go", options, tools=[echo], on_before_tool=hook)
    first, second = scene.model.tool_results()
    assert "Mind your language." in first and second == "hi"


class Shout(seepient.Middleware):
    def before_run(self, request):
        return "pong" if request.text == "ping" else {"prompt": f"{request.text}!"}

    async def after_run(self, request):
        return request.text.upper()


class Door(seepient.Middleware):
    def __init__(self, is_open):
        self.is_open = is_open

    def before_run(self, request):
        return self.is_open


@both_ways
def test_middleware_changes_answers_and_refuses(scene, ask):
    options = scene.script(says("ok"), middleware=[{"use": "logging"}, Shout()])
    assert [ask(prompt, options).text for prompt in ("Go", "ping")] == ["OK", "pong"]
    assert scene.model.sent("user") == ["Go!"]
    with pytest.raises(errors.DeniedError):
        ask("Go", options, middleware=[Door(True), Door(False)])


def test_a_run_cannot_replace_the_middleware_of_its_runtime(scene):
    options = scene.script(says("Ok"))
    with seepient.Runtime(middleware=[Door(False)]) as runtime, pytest.raises(errors.DeniedError):
        seepient.ask("Go", options, runtime=runtime, middleware=[Door(True)])
    with seepient.Runtime(middleware=[Shout()]) as runtime:
        assert seepient.ask("Go", options, runtime=runtime).text == "OK"
    with pytest.raises(errors.ClosedError):
        seepient.ask("Go", options, runtime=runtime)


@both_ways
def test_the_host_can_be_the_model_and_the_disk(scene, ask):
    committed = []

    def model(request):
        if len(request.data["messages"]) == 1:
            edit = {"path": "a", "old_string": "old", "new_string": "new"}
            return {"toolCalls": [{"id": "1", "name": "edit_file", "arguments": edit}]}
        request.stream("Do")
        return "ne."

    result = ask(
        "Go",
        scene.document | {"files": "host"},
        provider="host",
        model="mine",
        tools=["edit_file"],
        consent_mode="edit-enabled",
        on_model=model,
        on_read_file=lambda request: {"content": "An old one.", "version": "1"},
        on_commit_files=lambda request: committed.extend(request.data["files"]) or "Saved.",
    )
    assert result.text == "Done." and committed[0]["content"] == "An new one."


@both_ways
def test_an_abort_cancels_an_async_tool(scene, ask):
    token, cancelled = seepient.CancelToken(), threading.Event()

    async def wait():
        token.cancel()
        try:
            await asyncio.sleep(PATIENCE)
        except asyncio.CancelledError:
            cancelled.set()
            raise

    with pytest.raises(errors.AbortedError):
        ask("Go", scene.script(calls(("wait", {}))), tools=[wait], cancel=token)
    assert cancelled.wait(PATIENCE)
    assert scene.audited()[-1] == "indeterminate"


def test_a_call_that_was_withdrawn_before_its_turn_is_not_made(scene):
    token, made = seepient.CancelToken(), []

    async def pay(request: seepient.Request):
        made.append(request.id)
        token.cancel()
        while request.is_open:
            time.sleep(0.001)  # noqa: ASYNC251 - the others must get no turn meanwhile
        time.sleep(0.05)  # noqa: ASYNC251

    options = scene.script(calls(*[("pay", {})] * 3), cancel=token)
    with pytest.raises(errors.AbortedError):
        ask_on_loop("Go", options, tools=[seepient.tool(pay, risk="safe")])
    assert len(made) == 1


def test_no_repr_shows_a_secret(scene):
    def search(query: str, key: str):
        pass

    class Logging(seepient.Middleware):
        def before_run(self, request):
            shown.append(request)

    tool = seepient.tool(functools.partial(search, key="hunter2"))
    secrets = {"api_key": "hunter2", "auth_token": "hunter2"}
    options = scene.script(says("Ok"), tools=[tool], middleware=[Logging()], **secrets)
    shown = [tool, options]
    seepient.ask("Go", options)
    assert "hunter2" not in repr(shown)
    assert shown[2].data["authToken"] == "hunter2"
