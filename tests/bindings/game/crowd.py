"""Runs the game's measurement against a scripted model that keeps 200 answers streaming.

    crowd.py GAME SECONDS

Each answer has 40 to 120 words, at 50 a second. One turn in three starts with a tool call.
"""

import asyncio
import json
import random
import subprocess
import sys

WORDS_A_SECOND = 50
PHASES = 10  # the streams take turns, so that their words do not all come at once
HEAD = b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nTransfer-Encoding: chunked\r\n\r\n"


def chunk(data):
    event = f"data: {data}\n\n".encode()
    return b"%x\r\n%s\r\n" % (len(event), event)


def delta(finish=None, **parts):
    return chunk(json.dumps({"choices": [{"index": 0, "delta": parts, "finish_reason": finish}]}))


def end(reason):
    return delta(reason) + chunk("[DONE]") + b"0\r\n\r\n"


def call(number):
    function = {"name": "show_feeling", "arguments": '{"feeling": "happy"}'}
    return delta(tool_calls=[{"index": 0, "id": f"call_{number}", "function": function}])


TALK = "the fair opens at noon and they say there will be pies, fiddles and a prize marrow, so"
WORDS = [delta(content=f" {word}") for word in TALK.split()]
dice = random.Random(1)
phases = [set() for _ in range(PHASES)]


class Connection(asyncio.Protocol):
    def connection_made(self, transport):
        self.transport = transport
        self.received = b""
        self.phase = dice.choice(phases)

    def connection_lost(self, _):
        self.phase.discard(self)

    def data_received(self, data):
        self.received += data
        head, _, body = self.received.partition(b"\r\n\r\n")
        length = head.lower().partition(b"content-length:")[2].split()[:1]
        if not body or len(body) < int(length[0]):
            return
        self.received = b""
        messages = json.loads(body)["messages"]
        if messages[-1]["role"] == "user" and dice.randrange(3) == 0:
            self.transport.write(HEAD + call(len(messages)) + end("tool_calls"))
        else:
            self.transport.write(HEAD)
            self.left = dice.randint(40, 120)
            self.phase.add(self)

    def speak(self):
        self.left -= 1
        self.transport.write(WORDS[-self.left % len(WORDS)] + (b"" if self.left else end("stop")))
        if not self.left:
            self.phase.discard(self)


async def main(game, seconds):
    loop = asyncio.get_running_loop()
    server = await loop.create_server(Connection, "127.0.0.1", 0, backlog=1024)
    url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/v1"
    with subprocess.Popen([game, "--url", url, "--model", "scripted", "--measure", seconds]) as run:
        due = loop.time()
        while run.poll() is None:
            for phase in phases:
                due += 1 / WORDS_A_SECOND / PHASES
                await asyncio.sleep(max(0, due - loop.time()))
                for connection in list(phase):
                    connection.speak()
    return run.returncode


sys.exit(asyncio.run(main(*sys.argv[1:])))
