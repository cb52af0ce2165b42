"""Ctrl-C, the collector, exit and fork, each in a process of its own."""

import signal
import threading
import time
from pathlib import Path

import pytest
from scripted import PATIENCE, calls, says
from support import Stall


def interrupt(process):
    """Presses Ctrl-C once the process waits."""
    while Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()[0] not in "SZ":
        time.sleep(0.01)
    process.send_signal(signal.SIGINT)


def test_importing_loads_neither_the_library_nor_anything_heavy(scene):
    source = """
        import subprocess, sys
        subprocess.run([sys.executable, "-I", "-c", '''if True:
            import sys, seepient
            print(*{"asyncio", "inspect", "dataclasses", "logging", "pydantic"} & {*sys.modules})
            print("libseepient" in open("/proc/self/maps").read())
        '''])
    """
    assert scene.run(source).split() == ["False"]


@pytest.mark.parametrize("turn", ["agent.chat('Go')", "asyncio.run(agent.chat_async('Go'))"])
@pytest.mark.parametrize("during", ["the stream", "a tool"])
def test_ctrl_c_aborts_the_turn_and_the_agent_goes_on(scene, turn, during):
    stall = Stall()
    scene.script(stall if during == "the stream" else calls(("nap", {})), says("Again."))
    process = scene.start(f"""
        import asyncio, signal, time
        signal.signal(signal.SIGINT, signal.default_int_handler)
        def nap(request: seepient.Request):
            print("waiting", flush=True)
            while request.is_open:
                time.sleep(0.01)
        agent = seepient.Agent(options, tools=[nap])
        try:
            {turn}
        except KeyboardInterrupt:
            print(agent.chat("Again"))
    """)
    if during == "the stream":
        assert stall.reached.wait(PATIENCE)
    else:
        assert process.stdout.readline() == "waiting\n"
    interrupt(process)
    assert process.communicate(timeout=PATIENCE / 2)[0] == "Again.\n"
    assert stall.was_closed() if during == "the stream" else scene.audited()[-1] == "indeterminate"


def test_ctrl_c_as_the_run_ends_does_not_lose_its_end(scene):
    interrupted = threading.Event()
    scene.script(lambda exchange: interrupted.wait(PATIENCE) and says("Ok")(exchange))
    process = scene.start("""
        import signal
        signal.signal(signal.SIGINT, signal.default_int_handler)
        seepient._driver.GLANCE_MS = 60_000  # so that the wait that is interrupted has the end
        run = seepient.stream("Go", options)
        try:
            print("started", flush=True)
            run.result()
        except KeyboardInterrupt:
            try:
                print(run.result().finish_reason)
            except seepient.errors.AbortedError:
                print("aborted")
    """)
    assert process.stdout.readline() == "started\n"
    interrupt(process)
    interrupted.set()
    assert process.communicate(timeout=PATIENCE / 2)[0] in ("stop\n", "aborted\n")


def test_ctrl_c_at_any_line_of_waiting_for_a_result_ends_the_run(scene):
    source = """
        import itertools, sys
        def interrupt(frame, kind, _):
            if kind == "line" and next(lines) == moment:
                raise KeyboardInterrupt
            return interrupt
        def on_call(frame, kind, _):
            if frame.f_code.co_name in ("mute_all_but", "take", "take_notice", "end", "__init__"):
                return interrupt
        token = seepient.CancelToken()
        token.cancel()
        options = seepient.Options(options, state_dir=False, cancel=token)
        for moment in itertools.count():
            run, lines = seepient.stream("Go", options), itertools.count()
            sys.settrace(on_call)
            try:
                run.result()
            except KeyboardInterrupt:
                assert run._driver.result, moment
            except seepient.errors.AbortedError:
                break
        print(moment > 20)
    """
    scene.script(says("Ok"))
    assert scene.run(source) == "True\n"


def test_ctrl_c_stops_the_test_of_a_tool(scene):
    stall = Stall()
    scene.script(stall)
    config = {"url": scene.model.url, "method": "POST", "body": {}}
    definition = {"name": "slow", "executionType": "http", "executionConfig": config}
    process = scene.start(f"""
        import signal
        signal.signal(signal.SIGINT, signal.default_int_handler)
        try:
            print(seepient.Admin(options).test_tool(definition={definition}))
        except KeyboardInterrupt:
            print("interrupted")
    """)
    assert stall.reached.wait(PATIENCE)
    interrupt(process)
    assert process.communicate(timeout=PATIENCE)[0] == "interrupted\n"
    assert scene.audited()[-1] == "indeterminate"


HOLD = """
    import asyncio, os, threading
    called = threading.Event()
    def hold(request: seepient.Request):
        request.defer()
        called.set()
    entry = seepient.tool(hold).entry
"""


@pytest.mark.parametrize(
    "leaving",
    [
        'run = seepient.stream("Go", options, tools=[entry]); next(run.events("tool"))',
        'next(seepient.stream("Go", options, tools=[entry]).events("tool"))',
        'threading.Thread(target=lambda: seepient.ask("Go", options, tools=[hold]), daemon=True)'
        ".start(); called.wait()",
        'run = seepient.stream("Go", options, tools=[entry]); loop = asyncio.new_event_loop(); '
        'loop.run_until_complete(anext(run.events("tool"))); loop.close()',
    ],
)
def test_exiting_in_mid_run_is_quiet_and_leaves_the_audit_trail_whole(scene, leaving):
    scene.script(calls(("hold", {})))
    assert scene.run(f"{HOLD}\n    {leaving}") == ""
    assert scene.audited() == ["dispatched", "indeterminate"]


def test_a_run_in_a_garbage_cycle_is_aborted_and_safe_to_use_from_a_finaliser(scene):
    stall = Stall()
    scene.script(stall, says("Ok"))
    source = """
        import gc
        class Holder:
            def __del__(self):
                self.run.abort()
                try:
                    self.agent.usage()
                    self.run.result()
                except seepient.Error:
                    print("refused")
        agent = seepient.Agent(options)
        run = agent.stream("Go")
        next(run.text())
        holder = Holder()
        holder.run, holder.agent, holder.itself = run, agent, holder
        del agent, run, holder
        gc.collect()
        print(seepient.ask("Go", options))
    """
    assert scene.run(source) == "refused\nOk\n"
    assert stall.was_closed()


def test_many_runs_take_no_thread_and_leave_no_descriptor_or_object(scene):
    source = """
        import asyncio, gc, os
        def count(kind):
            return len(os.listdir(f"/proc/self/{kind}"))
        async def batch():
            everyone, threads = asyncio.Event(), []
            async def model(request):
                threads.append(count("task"))
                if len(threads) == 100:
                    everyone.set()
                await everyone.wait()
                return "Ok"
            hosted = seepient.Options(options, provider="host", model="mine", on_model=model)
            await asyncio.gather(*(seepient.ask_async("Go", hosted) for _ in range(100)))
            for _ in range(20):
                await anext(aiter(seepient.stream("Go", hosted)))
            return max(threads)
        def measure():
            threads = asyncio.run(batch())
            while seepient._driver._abandoned:
                seepient.ask("Go", options, provider="host", model="mine", on_model=lambda _: "Ok")
            gc.collect()
            handles = sum(isinstance(item, seepient._abi.Handle) for item in gc.get_objects())
            return threads, count("fd"), handles
        first, second = measure(), measure()
        assert second[0] < 10 and first[1:] == second[1:], (first, second)
    """
    scene.run(source)


def test_threads_share_options(scene):
    def turn(exchange):
        everyone.wait(PATIENCE)
        says(exchange.body["messages"][-1]["content"])(exchange)

    everyone = threading.Barrier(8)
    scene.script(turn)
    source = """
        from concurrent.futures import ThreadPoolExecutor
        with ThreadPoolExecutor(8) as pool:
            print(*pool.map(lambda number: seepient.ask(str(number), options), range(16)))
    """
    assert scene.run(source).split() == [str(number) for number in range(16)]


def test_a_forked_child_is_told_what_it_cannot_use(scene):
    scene.script(says("Ok"))
    source = f"""
        import os, sys, warnings
        warnings.simplefilter("ignore", DeprecationWarning)
        sys.path.append({str(Path(__file__).parent)!r})
        sys.dont_write_bytecode = True
        from memory_stores import Audit
        in_memory = seepient.Options(options, state_dir=False)
        inherited = [
            options,
            seepient.Options(in_memory, runtime=seepient.Runtime()),
            seepient.Options(in_memory, cancel=seepient.CancelToken()),
            seepient.Options(in_memory, stores=[Audit()]),
        ]
        seepient.Admin(options).set_credential("opens", "the database")
        if not os.fork():
            for each in inherited:
                try:
                    seepient.Admin(each).verify_audit()
                except seepient.Error as error:
                    print(error.code)
            print(seepient.Admin(in_memory, stores=[Audit()]).verify_audit()["valid"])
            sys.exit()
        print(os.wait()[1])
    """
    assert scene.run(source).split() == [*["FORKED"] * 4, "True", "0"]


def test_a_forked_child_starts_afresh_and_leaves_its_parent_alone(scene):
    go_on = threading.Event()

    def slow(exchange):
        exchange.delta(content="Pa")
        go_on.wait(PATIENCE)
        says("rent")(exchange)

    def answer(exchange):
        go_on.set()
        says("Child")(exchange)

    scene.document["stateDir"] = False
    scene.script(calls(("look", {})), slow, calls(("look", {})), answer)
    source = """
        import os, sys, warnings
        warnings.simplefilter("ignore", DeprecationWarning)
        async def look():
            return "a wall"
        options = seepient.Options(options, tools=[look])
        agent = seepient.Agent(options)
        run = agent.stream("Go")
        next(run.text())
        if not os.fork():
            for call in (run.result, agent.history):
                try:
                    call()
                except seepient.errors.ForkedError:
                    print("forked")
            print(seepient.ask("Go", options))
            sys.exit()
        status = os.wait()[1]
        print(status, run.result())
    """
    assert scene.run(source).split() == ["forked", "forked", "Child", "0", "Parent"]


def test_an_async_tool_can_make_a_blocking_call_that_has_async_tools(scene):
    scene.script(calls(("delegate", {})), calls(("look", {})), says("A wall."), says("Ok"))
    source = """
        async def look():
            return "a wall"
        async def delegate():
            return seepient.ask("Look", options, tools=[look]).text
        print(seepient.ask("Go", options, tools=[delegate]).tool_calls[0].result)
    """
    assert scene.run(source) == "A wall.\n"
