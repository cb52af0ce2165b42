"""What the tests share."""

import asyncio
import json
import os
import subprocess
import textwrap
import threading
from pathlib import Path

import pytest
import seepient
from scripted import PATIENCE, Model

ROOT = Path(__file__).resolve().parents[3]
BIN = Path(os.environ["SEEPIENT_VENV"], "bin")


def ask_on_loop(*arguments, **keywords):
    return asyncio.run(seepient.ask_async(*arguments, **keywords), debug=True)


both_ways = pytest.mark.parametrize("ask", [seepient.ask, ask_on_loop])


class Stall:
    """A turn that says one word, and then waits to be hung up on."""

    def __init__(self):
        self.reached = threading.Event()
        self.closed = threading.Event()

    def __call__(self, exchange):
        exchange.delta(content="So")
        self.reached.set()
        if exchange.is_hung_up_on():
            self.closed.set()

    def was_closed(self):
        return self.closed.wait(PATIENCE)


class Scene:
    """A workspace, a state directory and a scripted model."""

    def __init__(self, directory, stack):
        self.stack = stack
        self.directory = directory
        self.workspace = directory / "café"
        self.workspace.mkdir()
        self.document = {"cwd": str(self.workspace), "stateDir": str(directory / "state")}

    def script(self, *turns, **settings):
        """Starts the model, and gives options for it."""
        self.model = self.stack.enter_context(Model(*turns))
        self.document |= {"baseUrl": self.model.url, "model": "scripted", "tools": []}
        return seepient.Options(self.document, **settings)

    @property
    def admin(self):
        return seepient.Admin(self.document)

    def audited(self):
        return [json.loads(row["record"])["state"] for row in self.admin.audit()]

    def start(self, source):
        """Runs a program that has `options`, in the environment that has only the package."""
        preamble = f"import seepient\noptions = seepient.Options({self.document!r})\n"
        command = [BIN / "python", "-I", "-X", "dev", "-c", preamble + textwrap.dedent(source)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        process = self.stack.enter_context(subprocess.Popen(command, **pipes))
        self.stack.callback(process.kill)
        return process

    def run(self, source):
        process = self.start(source)
        output = process.communicate(timeout=PATIENCE)[0]
        assert process.returncode == 0, output
        return output
