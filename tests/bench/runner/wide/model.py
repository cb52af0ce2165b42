"""A scripted model and web server for one job at a time, which checks what it is sent."""

import asyncio
import contextlib
import re
import threading

from . import wire

# A request's last call id tells which step comes next. No source text has this prefix.
ID_PREFIX = "call_Zq"
CALL_ID = re.compile(rb"call_Zq(\d+)_")
LENGTH = re.compile(rb"content-length: *(\d+)", re.IGNORECASE)
STREAM_HEAD = (
    b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nTransfer-Encoding: chunked\r\n\r\n"
)


def chunks(events):
    return [b"%x\r\n%b\r\n" % (len(data), data) for data in map(str.encode, events)] + [
        b"0\r\n\r\n"
    ]


def page(status, media_type, body):
    head = f"HTTP/1.1 {status} -\r\nContent-Type: {media_type}\r\nContent-Length: {len(body)}"
    return f"{head}\r\n\r\n".encode() + body


class Script:
    """A job's answers, encoded before anything is timed."""

    def __init__(self, job):
        encode = wire.PROTOCOLS[job.options.get("protocol", "openai-chat")]
        self.job = job
        self.final = chunks(encode(job.answer, [], job.delta_size))
        self.replies = []
        for number, step in enumerate(job.steps):
            calls = [
                wire.Call(f"{ID_PREFIX}{number}_{index}", tool, wire.compact(arguments))
                for index, (tool, arguments) in enumerate(step.calls)
            ]
            self.replies.append(STREAM_HEAD + b"".join(chunks(encode("", calls, job.delta_size))))
        self.replies.append(STREAM_HEAD + b"".join(self.final))
        self.rewind()

    def rewind(self):
        self.answers, self.faults, self.held = 0, [], []

    def steps_done(self, body):
        last = CALL_ID.match(body, max(body.rfind(ID_PREFIX.encode()), 0))
        return int(last[1]) + 1 if last else 0

    def fault_in(self, body, done):
        job = self.job
        if any(secret.encode() in body for secret in job.never_sent):
            return "a secret was sent to the model"
        if not done:
            return None if job.prompt_has.encode() in body else f"no {job.prompt_has!r} was sent"
        calls, expect = job.steps[done - 1]
        results = body[body.rfind(f"{ID_PREFIX}{done - 1}_0".encode()) :]
        if results.count(wire.compact(expect)[1:-1].encode()) < len(calls):
            return f"step {done} did not give {expect!r}, but {results[:600]!r}"
        return None

    def serve(self, method, path, body, transport):
        if path in self.job.pages:
            return transport.write(page(200, *self.job.pages[path]))
        done = self.steps_done(body)
        if fault := self.fault_in(body, done) if method == "POST" else f"{path} is no page":
            self.faults.append(fault)
            return transport.write(page(400, "text/plain", fault.encode()))
        self.answers += done == len(self.job.steps)
        if not self.job.held_streams:
            return transport.write(self.replies[done])
        self.held.append(transport)
        if len(self.held) == self.job.held_streams:
            for piece in (STREAM_HEAD, *self.final):
                for stream in self.held:
                    stream.write(piece)
        return None


class Connection(asyncio.Protocol):
    def __init__(self, server):
        self.server, self.received = server, bytearray()

    def connection_made(self, transport):
        self.transport = transport

    def data_received(self, data):
        self.received += data
        start = self.received.find(b"\r\n\r\n") + 4
        length = LENGTH.search(self.received, 0, start)
        if start < 4 or len(self.received) < start + (int(length[1]) if length else 0):
            return
        request, self.received = self.received, bytearray()
        method, path, _ = request[:start].decode().split(" ", 2)
        self.server.script.serve(method, path.partition("?")[0], request[start:], self.transport)


class Server:
    script: Script
    port: int


@contextlib.contextmanager
def running_server():
    server, loop = Server(), asyncio.new_event_loop()
    listening = loop.create_server(lambda: Connection(server), "127.0.0.1", 0, backlog=10_000)
    listener = loop.run_until_complete(listening)
    server.port = listener.sockets[0].getsockname()[1]
    thread = threading.Thread(target=loop.run_forever)
    thread.start()
    try:
        yield server
    finally:
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        listener.close()
        loop.close()
