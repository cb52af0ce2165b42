"""Plays the game with real keys and clicks, against a scripted model. It needs a display."""

import json
import os
import queue
import re
import subprocess
import sys
import tempfile
import threading
import time
import unittest
from contextlib import contextmanager
from pathlib import Path

from PIL import ImageGrab

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent))
from scripted import PATIENCE, Model, calls, fails, says  # noqa: E402

GAME = sys.argv.pop(1)
ZOOM = 3
PAPER = (0xFF, 0xFA, 0xF0)
YOU, BAKER, GUARD = 0, 1, 5
COIN, BREAD = 0, 3


def xdotool(*words):
    subprocess.run(["xdotool", *map(str, words)], check=True, stdout=subprocess.DEVNULL)


def wait_until(is_so):
    deadline = time.monotonic() + PATIENCE
    while not is_so():
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.05)


def pixels_of(colour):
    counts = ImageGrab.grab().getcolors(1 << 20)
    return sum(count for count, each in counts if each == colour)


class Player:
    def __init__(self, process):
        self.lines = queue.Queue()
        threading.Thread(target=lambda: [*map(self.lines.put, process.stdout)], daemon=True).start()
        wait_until(lambda: pixels_of(PAPER) > 0)
        xdotool("mousemove", 480, 640)

    def reads(self, part):
        while part not in self.lines.get(timeout=PATIENCE):
            pass

    def presses(self, key, until):
        xdotool("key", key)
        self.reads(until)

    def visits(self, name, x, y):
        xdotool("mousemove", x * ZOOM, (y - 8) * ZOOM, "click", 1)
        self.reads(f"You turn to the {name}")

    def says(self, words):
        xdotool("type", "--delay", 1, words + "x")
        xdotool("key", "BackSpace")
        self.presses("Return", until=f"You: {words}\n")


class Village(unittest.TestCase):
    def setUp(self):
        self.root = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()
        self.home, self.saves = self.root / "home", self.root / "saves"
        self.home.mkdir()
        self.saves.mkdir()
        self.save = self.saves / "village.json"
        self.environment = os.environ | {"HOME": str(self.home)}

    def command(self, url):
        return [GAME, "--url", url, "--model", "scripted", "--save", self.save]

    @contextmanager
    def playing(self, model, traced=False):
        tracer = ["strace", "-fqq", "--seccomp-bpf", "-e", "trace=%file", "-o", self.root / "trace"]
        command = (tracer if traced else []) + self.command(model.url)
        wait_until(lambda: pixels_of(PAPER) == 0)
        with subprocess.Popen(
            command, stdout=subprocess.PIPE, encoding="utf-8", env=self.environment, cwd=self.home
        ) as process:
            try:
                yield Player(process)
            finally:
                # SDL turns this signal into the event of a closed window.
                children = Path(f"/proc/{process.pid}/task/{process.pid}/children")
                os.kill(int(children.read_text()) if traced else process.pid, 15)
                process.wait(PATIENCE)
        self.assertEqual(process.returncode, 0)

    def people(self):
        return json.loads(self.save.read_text("utf-8-sig"))["people"]

    def test_the_gate_is_won_and_only_the_save_file_is_written(self):
        may_finish = threading.Event()

        def pauses(exchange):
            exchange.text("Fresh from the oven, crème and all, with a crust that sings to you.")
            may_finish.wait(PATIENCE)
            says(" Enjoy!")(exchange)

        turns = [
            calls(("give", {"item": "bread"}), ("give", {"item": "fish"}), ("open_gate", {})),
            pauses,
            calls(("open_gate", {})),
            says("Not while I am hungry."),
            calls(("open_gate", {}), ("walk_to", {"place": "forge"})),
            says("Off you go."),
        ]
        with Model(*turns) as model, self.playing(model, traced=True) as player:
            player.visits("Baker", 74, 88)
            before = pixels_of(PAPER)
            player.says("Bread, please")
            player.reads("Baker gave bread to you.")
            wait_until(lambda: pixels_of(PAPER) > before + 8000)  # a bubble, before the end
            player.presses("F5", until="Saving once")
            may_finish.set()
            player.reads("Enjoy!")
            player.reads("Saved.")
            given, lacking, not_offered = model.tool_results()
            self.assertIn("now has it", given)
            self.assertIn("none of that", lacking)
            self.assertIn("open_gate", not_offered)

            player.visits("Guard", 182, 80)
            player.says("Open up")
            player.reads("Not while I am hungry.")
            self.assertIn("too hungry", model.tool_results()[0])
            player.presses("4", until="The gate is open.")
            player.reads("Off you go.")
        self.assertTrue(json.loads(self.save.read_text("utf-8"))["gateIsOpen"])
        self.assertAlmostEqual(self.people()[GUARD]["x"], 246, delta=2)
        self.assertEqual(
            [self.people()[who]["bag"][BREAD] for who in (YOU, BAKER, GUARD)], [0, 2, 1]
        )

        trace = (self.root / "trace").read_text().splitlines()
        reading = re.compile(
            r"\d+ +(<\.\.\.|---|execve|getcwd|\w*(stat|access|readlink)|open.*O_RDONLY)"
        )
        not_on_disk = re.compile(r"/dev/null$|/proc/self/task/\d+/comm$")
        others = "\n".join(line for line in trace if not reading.match(line))
        changed = {path for path in re.findall(r'"(.*?)"', others) if not not_on_disk.match(path)}
        self.assertEqual(changed, {str(self.save), f"{self.save}.new"})
        self.assertEqual([line for line in trace if ".seepient" in line], [])
        self.assertEqual(list(self.home.iterdir()), [])
        self.assertEqual(list(self.saves.iterdir()), [self.save])

    def test_a_character_remembers_what_was_saved_and_no_more(self):
        def stalls(exchange):
            exchange.text("Hmm")
            exchange.is_hung_up_on()

        turns = [says("Noted."), says("Forgettable."), fails(400, "No such model."), stalls]
        with Model(*turns) as model, self.playing(model) as player:
            player.visits("Fisher", 98, 164)
            player.says("The word is plum")
            player.reads("Noted.")
            player.presses("F5", until="Saved.")
            player.presses("1", until="Forgettable.")
            player.presses("F9", until="Loaded.")
            player.presses("Return", until="You turn to the Fisher")
            player.says("Hello")
            player.reads("No such model.")
            player.presses("Return", until="You turn to the Fisher")
            player.says("Still there")
            wait_until(lambda: len(model.requests) == 4)  # and the game is closed in mid-turn
        self.assertEqual(self.people()[YOU]["bag"][COIN], 3)

        # As an editor on Windows would save it.
        self.save.write_bytes(b"\xef\xbb\xbf" + self.save.read_bytes().replace(b"\n", b"\r\n"))
        start = self.people()[YOU]["y"]
        with Model(says("Plum.")) as model, self.playing(model) as player:
            player.presses("Return", until="You turn to the Fisher")
            player.says("Which word")
            player.reads("Plum.")
            xdotool("keydown", "Up")
            try:
                wait_until(
                    lambda: player.presses("F5", "Saved.") or self.people()[YOU]["y"] < start
                )
            finally:
                xdotool("keyup", "Up")
        self.assertEqual(model.sent("user")[0], "The word is plum")
        self.assertEqual(model.sent("assistant")[0], "Noted.")
        self.assertNotIn("Forgettable.", model.sent("assistant"))

    def test_a_damaged_save_is_refused_and_left_alone(self):
        for text in ['{"format": "seepient-vill', '{"format": "seepient-village", "version": 2}']:
            self.save.write_text(text)
            with Model() as model:
                ran = subprocess.run(self.command(model.url), capture_output=True, text=True)
            self.assertEqual(ran.returncode, 1)
            self.assertIn(f"Cannot load {self.save}", ran.stderr)
            self.assertEqual(self.save.read_text(), text)

    def test_the_measurement_reports_both_clocks(self):
        command = [sys.executable, "-B", HERE / "crowd.py", GAME, "1"]
        report = subprocess.check_output(command, text=True, env=self.environment, cwd=self.home)
        self.assertRegex(report, r"(?s)^200 characters.*\nwall +\d.*\nthread CPU +\d")
        self.assertEqual(list(self.home.iterdir()), [])


unittest.main()
