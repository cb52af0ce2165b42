"""Protocols, transports, and large or many answers."""

from .. import inputs, wire
from ..job import Job, Step, call, scenario

LARGE_OUTPUT = {"maxToolOutput": 16 << 20}


def text_job(deltas, **job):
    return Job(answer=inputs.source(deltas * 4), **job)


def add_protocol(protocol):
    options = {"protocol": protocol}

    @scenario(f"text-{protocol}", f"An answer of {{}} deltas: `{protocol}`", 100_000)
    def text(stage, size):
        return text_job(size, options=options)

    manner = "whole" if protocol == "gemini" else "in deltas of 32"

    @scenario(f"argument-{protocol}", f"An argument of {{}} bytes, {manner}: `{protocol}`", 10**7)
    def argument(stage, size):
        content = inputs.source(size)
        return Job(
            {**options, "tools": ["write_file"], "consentMode": "edit-enabled"},
            steps=[call("write_file", "new.py", path="new.py", content=content)],
            delta_size=32,
            prepare=lambda: (stage.workspace / "new.py").unlink(missing_ok=True),
            check=lambda: stage.holds("new.py", content),
        )


for name in wire.PROTOCOLS:
    add_protocol(name)


@scenario("https", "An answer of {} deltas over HTTPS", 100_000)
def https(stage, size):
    return text_job(size, front="http/1.1")


@scenario("http2", "An answer of {} deltas over HTTP/2", 100_000)
def http2(stage, size):
    return text_job(size, front="h2")


@scenario("https-streams", "{} streams at once over HTTPS", 500, is_slow=True)
def https_streams(stage, size):
    return Job(verb=("ask", size, size), held_streams=size, front="http/1.1")


@scenario("http2-streams", "{} streams at once over HTTP/2", 2_000)
def http2_streams(stage, size):
    return Job(verb=("ask", size, size), held_streams=size, front="h2")


@scenario("streams", "{} streams at once", 10_000)
def streams(stage, size):
    return Job(verb=("ask", size, size), held_streams=size)


@scenario("prompt", "A prompt of {} bytes", 10**7)
def prompt(stage, size):
    return Job(prompt=inputs.source(size) + "\nThe very end.", prompt_has="The very end.")


@scenario("host-tool", "A host tool that takes and gives {} bytes", 10**7)
def host_tool(stage, size):
    step = call("echo", "The very end.", text=inputs.source(size) + "The very end.")
    return Job(LARGE_OUTPUT, needs_host=True, steps=[step], delta_size=4096)


@scenario("calls", "{} calls of a host tool in one answer", 10_000)
def calls(stage, size):
    many = [("echo", {"text": f"echo of {name}"}) for name in inputs.names(size)]
    return Job(needs_host=True, steps=[Step(many, "echo of")], delta_size=64)


@scenario("steps", "A run of {} steps, each of which sends all before it", 1_000, needs=100)
def steps(stage, size):
    script = [call("echo", "echo of", text=f"echo of {line}") for line in inputs.lines(size)]
    return Job(needs_host=True, steps=script, delta_size=16)


@scenario("replay", "Replaying a recording of {} deltas", 100_000)
def replay(stage, size):
    recording = str(stage.directory / "recording.jsonl")
    recorded = text_job(size, options={"record": recording})
    stage.lay_down(recorded)
    return Job({"replay": recording}, prints=recorded.answer, asks_model=False)
