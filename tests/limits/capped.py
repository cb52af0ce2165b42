#!/usr/bin/env python3
"""Input past a limit is refused under a cap on memory and CPU time, and input at it works.

usage: capped.py PATH_OF_THE_COMMAND
"""

import contextlib
import http.server
import itertools
import json
import resource
import subprocess
import sys
import tempfile
import threading
import unittest
import zlib
from pathlib import Path

COMMAND = Path(sys.argv.pop(1)).resolve()
MIB = 2**20
CPU_SECONDS = 10
OK = b"HTTP/1.1 200 OK\r\nConnection: close\r\n"
BLOCK = b"x" * MIB


def event(delta, finish=None):
    choice = {"delta": delta, "finish_reason": finish}
    return b"data: %s\n\n" % json.dumps({"choices": [choice]}).encode()


def says(*events):
    return [OK + b"\r\n", *events, event({}, "stop"), b"data: [DONE]\n\n"]


def endless(head, piece):
    return itertools.chain([head], itertools.repeat(piece))


class Handler(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.received = len(self.rfile.read(int(self.headers["Content-Length"] or 0)))
        with contextlib.suppress(ConnectionError):
            self.wfile.writelines(self.server.replies.pop(0))

    do_GET = do_POST


class Capped(unittest.TestCase):
    def setUp(self):
        directory = tempfile.TemporaryDirectory()
        self.addCleanup(directory.cleanup)
        self.work = Path(directory.name, "work")
        self.work.mkdir()
        self.server = http.server.HTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server.server_port}"
        threading.Thread(target=self.server.serve_forever, args=[0.01]).start()
        self.addCleanup(self.server.server_close)
        self.addCleanup(self.server.shutdown)

    def run_command(self, *words, mib=256, replies=(), input=b""):
        """Its exit status and all that it wrote. The library itself maps about 100 MiB."""
        self.server.replies = list(replies)
        child = subprocess.Popen(
            ["sh", "-c", 'read -r _ && exec "$0" "$@"', COMMAND, *words],
            cwd=self.work,
            env={"HOME": self.work.parent, "PATH": "/usr/bin:/bin", "MALLOC_ARENA_MAX": "1"},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        resource.prlimit(child.pid, resource.RLIMIT_AS, (mib * MIB, mib * MIB))
        resource.prlimit(child.pid, resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
        output = child.communicate(b"\n" + input)[0].decode()
        return child.returncode, output

    def works(self, *words, **how):
        status, output = self.run_command(*words, **how)
        self.assertEqual(status, 0, output[-500:])
        return output

    def refused(self, why, *words, **how):
        status, output = self.run_command(*words, **how)
        self.assertEqual(status, 1, output[-500:])
        self.assertIn(why, output[-1000:])

    def file(self, content, name="./file"):
        (self.work / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return name

    def ask(self, *more):
        return "ask", "--base-url", self.url, "--model", "m", *more

    def options(self, metadata):
        return "auth", "list", "--options", self.file(b'{"metadata":{"a":%s}}' % metadata)

    def test_a_file_of_text(self):
        self.works(*self.options(b"0".ljust(64 * MIB - 19)))
        self.refused("over 64 MiB", "auth", "list", "--options", "/dev/zero")
        self.refused("over 512 MiB", "sessions", "import", "s", "/dev/zero", mib=700)

    def test_nesting(self):
        self.works(*self.options(b"[" * 62 + b"]" * 62))
        self.refused("more than 64 deep", *self.options(b"[" * 63 + b"]" * 63))
        self.refused("more than 64 deep", *self.options(b"[" * MIB))
        self.refused("nests too deeply", "tool", "create", self.file("a: " + "[" * MIB))

    def test_the_number_of_values(self):
        def padded(count):
            chunk = b'data: {"choices":[],"x":[%snull]}\n\n' % (b"null," * (count - 4))
            return [says(chunk, event({"content": "Hi"}))]

        self.works(*self.ask("Hi"), replies=padded(4 * MIB), mib=640)
        self.refused("more than 4194304 values", *self.ask("Hi"), replies=padded(4 * MIB + 1))
        self.refused("more than 4194304 values", *self.options(b"[%s0]" % (b"0," * 8 * MIB)))

    def test_yaml_that_expands(self):
        lines = (f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}, *a{i}]\n" for i in range(40))
        document = self.file("a0: &a0 x\n" + "".join(lines))
        self.refused("aliases expand to too much", "tool", "import", document)
        document = self.file(b"a: [%s0]" % (b"0," * 5 * MIB))
        self.refused("YAML has more than 4194304 values", "tool", "import", document)

    def test_a_prompt(self):
        self.works(*self.ask(), input=BLOCK * 64, replies=[says(event({"content": "Hi"}))], mib=640)
        self.assertGreater(self.server.received, 64 * MIB)
        self.refused("over 64 MiB", *self.ask(), input=BLOCK * 64 + b"x", mib=400)

    def test_an_image(self):
        image = self.file(b"\x89PNG\r\n\x1a\n".ljust(20 * MIB))
        replies = [says(event({"content": "Hi"}))]
        self.works(*self.ask("--image", image, "Hi"), replies=replies, mib=400)
        self.assertGreater(self.server.received, 20 * MIB)
        self.refused("over 20 MiB", *self.ask("--image", "/dev/zero", "Hi"))

    def test_an_answer(self):
        piece = event({"content": BLOCK.decode()})
        replies = [says(*[piece] * 31, event({"content": "x" * (MIB - 512)}))]
        self.assertEqual(
            self.works(*self.ask("Hi"), replies=replies, mib=400).count("x"), 2**25 - 512
        )
        replies = [endless(OK + b"\r\n", piece)]
        self.refused("larger than 33554432 bytes", *self.ask("Hi"), replies=replies, mib=400)
        replies = [endless(OK + b"\r\ndata: ", BLOCK)]
        self.refused("more than 67108864 bytes", *self.ask("Hi"), replies=replies)

    def test_a_tools_response(self):
        tool = {"name": "t", "executionType": "http", "executionConfig": {"url": self.url}}
        words = "tool", "test", self.file(json.dumps(tool))
        self.works(*words, replies=[[OK + b"\r\n", BLOCK * 10]])
        self.refused("10 MiB", *words, replies=[endless(OK + b"\r\n", BLOCK)])
        packer = zlib.compressobj(1, wbits=31)
        bomb = (packer.compress(BLOCK) + packer.flush(zlib.Z_SYNC_FLUSH) for _ in itertools.count())
        head = OK + b"Content-Encoding: gzip\r\n\r\n"
        self.refused("10 MiB", *words, replies=[itertools.chain([head], bomb)])
        self.refused("connection", *words, replies=[endless(OK, b"A: b\r\n" * 10000)])

    def test_a_file_that_is_edited(self):
        def edit():
            arguments = json.dumps({"path": "file", "old_string": "a", "new_string": "b"})
            call = {"id": "c", "function": {"name": "edit_file", "arguments": arguments}}
            replies = [says(event({"tool_calls": [call]})), says(event({"content": "Done"}))]
            words = self.ask("--consent", "edit-enabled", "--json", "Hi")
            return self.works(*words, replies=replies, mib=400)

        self.file(b"a\n".ljust(32 * MIB, b"x"))
        self.assertIn("1 replacement", edit())
        with open(self.work / "file", "r+b") as file:
            file.truncate(4096 * MIB)
        self.assertIn("32 MiB", edit())

    def test_an_mcp_message(self):
        def server(script):
            servers = {"s": {"command": "/bin/sh", "args": ["-c", script]}}
            return "mcp", "list", "--mcp", self.file(json.dumps(servers), "servers")

        script = f"read -r _; cat {self.work}/file; cat >/dev/null"
        result = {"supportedVersions": ["2026-07-28"], "capabilities": {"prompts": {}}}
        self.file(json.dumps({"jsonrpc": "2.0", "id": 1, "result": result}).ljust(16 * MIB) + "\n")
        self.assertIn("get_prompt", self.works(*server(script)))
        self.file('{"jsonrpc":"2.0","id":1,"result":%s}\n' % ("[" * 64 + "]" * 64))
        self.refused("more than 64 deep", *server(script))
        self.refused("more than 16 MiB", *server("exec cat /dev/zero"))
        self.refused("flooded", *server("exec yes"))

    def test_a_definition(self):
        tool = {"name": "t", "executionType": "http", "executionConfig": {"url": self.url}}
        self.works("tool", "create", self.file(json.dumps(tool).ljust(4 * MIB)))
        self.refused("4 MiB", "tool", "update", self.file(json.dumps(tool).ljust(4 * MIB + 1)))

    def test_openapi_operations(self):
        def document(count):
            paths = {f"/p{i}": {"get": {}} for i in range(count)}
            api = {"openapi": "3.1.0", "servers": [{"url": self.url}], "paths": paths}
            return "tool", "import", "--dry-run", "--prefix", "p", self.file(json.dumps(api))

        self.assertIn("Would import 20000 tools", self.works(*document(20000)))
        self.refused("20000 operations", *document(20001))


unittest.main()
