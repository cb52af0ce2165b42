"""Reading runs, and how they end."""

import asyncio
import copy
import pickle
import threading

import pytest
import seepient
from scripted import calls, fails, says
from seepient import errors
from support import Stall, both_ways

WRITE = calls(("write_file", {"path": "plan.txt", "content": "A plan.\n"}))


def read_on_loop(reader):
    async def read():
        return [item async for item in reader]

    return asyncio.run(read(), debug=True)


both_readers = pytest.mark.parametrize("read", [list, read_on_loop])


def add(a: int, b: int):
    return a + b


@both_readers
def test_events_come_in_order_and_then_the_result(scene, read):
    options = scene.script(calls(("add", {"a": 1, "b": 2})), says("Three"), tools=[add])
    run = seepient.stream("Go", options)
    events = read(run)
    order = "model_start model_end tool_call tool_result step model_start text model_end step done"
    assert [event.type for event in events] == order.split()
    assert (events[2].name, events[2].arguments, events[3].text) == ("add", {"a": 1, "b": 2}, "3")
    assert {event.run_id for event in events} == {run.id} and events[0].time > 1.6e9
    result = run.result()
    assert result is events[-1].result and (result.run_id, str(result)) == (run.id, "Three")
    assert result.tool_calls[0][1:] == ("add", {"a": 1, "b": 2}, "3", True)
    assert result.usage == seepient.Usage(20, 10, 30, 0, 0, None)
    assert (len(result.steps), len(result.messages), result.reasoning) == (2, 4, "")


@both_readers
def test_a_cut_off_stream_raises_after_its_text(scene, read):
    with pytest.raises(errors.LengthError) as raised:
        read(seepient.stream("Go", scene.script(says("Half a", finish="length"))).text())
    assert raised.value.result.text == "Half a"


@both_readers
def test_server_sent_events_tell_of_a_failure_and_do_not_raise(scene, read):
    frames = read(seepient.stream("Go", scene.script(fails(400, "No."))).sse())
    assert [frame.split(b"\n")[0] for frame in frames] == [b"event: error", b"event: done"]


@both_ways
def test_an_error_has_its_facts_and_survives_pickling(scene, ask):
    options = scene.script(calls(("add", {"a": 1, "b": 2})), fails(503, "Busy."), tools=[add])
    with pytest.raises(errors.ProviderError, match="Busy") as raised:
        ask("Go", options, retry={"maxAttempts": 1})
    for error in (raised.value, pickle.loads(pickle.dumps(raised.value)), copy.copy(raised.value)):
        assert (error.code, error.retryable) == ("PROVIDER_ERROR", True)
        assert error.details["httpStatus"] == 503
        assert (error.result.finish_reason, error.result.tool_calls[0].result) == ("error", "3")


@both_ways
def test_observers_are_called_in_order_and_may_be_async(scene, ask):
    seen = []

    async def on_text(event):
        await asyncio.sleep(0.001)
        seen.append(event.text)

    log = []
    options = scene.script(says("One two three."), on_text=on_text, on_log=log.append)
    ask("Go", options, on_done=lambda event: seen.append(event.result.finish_reason))
    assert "".join(seen) == "One two three.stop"
    assert log[0].data["event"] == "run.start"


@both_ways
def test_an_observer_that_raises_aborts_the_run_and_the_end_is_still_told(scene, ask):
    stall, ends = Stall(), []
    with pytest.raises(ZeroDivisionError):
        ask("Go", scene.script(stall), on_text=lambda event: 1 / 0, on_done=ends.append)
    assert stall.was_closed() and [end.result.finish_reason for end in ends] == ["aborted"]


def test_a_request_that_no_handler_takes_is_read_and_found_by_its_id(scene):
    options = scene.script(WRITE, says("Ok"), tools=["write_file"], approval_broker=True)
    run = seepient.stream("Go", options)
    for request in run.events("approval"):
        assert "+A plan." in request.text and run.request(request.id + 1) is None
        assert run.request(request.id).allow() and run.request(request.id) is None
    assert (scene.workspace / "plan.txt").exists()


@both_ways
def test_a_request_that_nobody_reads_is_refused(scene, ask):
    options = scene.script(WRITE, says("Ok"), tools=["write_file"], approval_broker=True)
    assert not ask("Go", options).tool_calls[0].success


def test_a_run_is_read_in_one_way(scene):
    with seepient.stream("Go", scene.script(Stall())) as run:
        assert next(run.text()) == "So"
        with pytest.raises(errors.InvalidArgumentError, match="another way"):
            run.sse()
        with pytest.raises(errors.InvalidArgumentError, match="'txt'"):
            run.events("txt")
    with pytest.raises(errors.AbortedError) as raised:
        run.result()
    assert raised.value.result.text == "So"


def test_an_abort_from_another_thread_ends_the_reading_quietly(scene):
    stall = Stall()
    run = seepient.stream("Go", scene.script(stall))
    for _ in run.text():
        threading.Timer(0.01, run.abort).start()
    assert stall.was_closed()


@pytest.mark.parametrize("where", ["waiting", "in the body", "in the body, with no block"])
def test_cancelling_a_task_aborts_the_turn_and_frees_the_agent(scene, where):
    stall = Stall()
    agent = seepient.Agent(scene.script(stall, says("Again.")))

    async def turn():
        if where == "waiting":
            await agent.chat_async("Go")
        elif where == "in the body":
            async with agent.stream("Go") as run:
                async for _ in run.text():
                    await asyncio.Event().wait()
        else:
            async for _ in agent.stream("Go").text():
                await asyncio.Event().wait()

    async def main():
        task = asyncio.create_task(turn())
        await asyncio.to_thread(stall.reached.wait)
        await asyncio.sleep(0.02)
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task
        return await agent.chat_async("Again")

    assert asyncio.run(main(), debug=True).text == "Again."
    assert stall.was_closed()


def test_a_cancelled_task_ends_only_after_its_tool_has_cleaned_up(scene):
    notes = []

    async def main():
        task = asyncio.current_task()

        async def work():
            try:
                task.cancel()
                await asyncio.Event().wait()
            finally:
                await asyncio.sleep(0.01)
                notes.append("cleaned")

        with pytest.raises(asyncio.CancelledError):
            await seepient.ask_async("Go", scene.script(calls(("work", {}))), tools=[work])
        notes.append("cancelled")

    asyncio.run(main(), debug=True)
    assert notes == ["cleaned", "cancelled"] and scene.audited()[-1] == "indeterminate"


@pytest.mark.parametrize(
    ("settings", "fault"),
    [
        ({"max_step": 1}, "maxSteps"),
        ({"tools": add}, "must be a list"),
        ({"tools": [add, add]}, "add"),
        ({"on_approvel": print}, "Did you mean on_approval"),
        ({"on_text": "print"}, "must be a function"),
        ({"on_before_run": print}, "Middleware"),
        ({"middleware": [seepient.Middleware]}, "no instance"),
        ({"runtime": {}}, "Runtime"),
        ({"stores": [object()]}, "seepient.stores"),
        ({"temperature": float("nan")}, "`temperature`"),
    ],
)
def test_a_wrong_option_is_named(scene, settings, fault):
    with pytest.raises(errors.InvalidOptionError, match=fault):
        seepient.ask("Go", scene.script(says("Ok")), **settings)


def test_a_prompt_is_never_cut_short_or_guessed_at(scene):
    options = scene.script(says("Ok"))
    with pytest.raises(errors.InvalidArgumentError, match="NUL"):
        seepient.ask("Keep\0 all of this", options)
    with pytest.raises(TypeError):
        seepient.ask(7, options)
    assert scene.model.requests == []


def test_options_are_derived_without_changing_and_do_not_show_keys(scene):
    base = scene.script(says("Ok"), system_prompt="Be brief.", api_key="sk-hidden", on_text=print)
    seepient.ask("Go", base, system_prompt=None, on_text=None, cwd=scene.workspace)
    assert scene.model.sent("system") == []
    seepient.ask("Go", base)
    assert scene.model.sent("system") == ["Be brief."] and "sk-hidden" not in repr(base)


def test_text_is_made_safe_for_a_terminal():
    assert "\x1b" not in seepient.printable("é\x1b[2J") and seepient.printable("é\n") == "é\n"
