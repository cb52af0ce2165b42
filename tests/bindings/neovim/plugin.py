"""Types into a headless Neovim that has the plug-in, whose model is scripted. Run by test.sh."""

import os
import re
import shutil
import sys
import tempfile
import threading
import time
import unittest
from pathlib import Path

import pynvim

ROOT = Path(__file__).resolve().parents[3]
sys.path.insert(0, str(ROOT / "tests/bindings"))
from scripted import PATIENCE, Model, calls, fails, says  # noqa: E402

PLUGIN = ROOT / "examples/neovim"
MODELINE = "vim: set shiftwidth=13 foldlevel=13 :"


def edit(old, new, path="a.txt"):
    return ("edit_file", {"path": path, "old_string": old, "new_string": new})


def write(content, path="a.txt"):
    return ("write_file", {"path": path, "content": content})


def read(path="a.txt"):
    return ("read_file", {"path": path})


class Plugin(unittest.TestCase):
    has_quit = False

    def setUp(self):
        self.home = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()
        self.workspace = self.home / "café"
        self.workspace.mkdir()
        self.file = self.workspace / "a.txt"
        # Installed as docs/neovim.md has it, outside the checkout.
        self.installed = self.home / ".local/share/nvim/site/pack/local/start/seepient"
        shutil.copytree(PLUGIN, self.installed)
        command = ["env", "-i", "-C", str(self.workspace), f"HOME={self.home}", "LANG=C.UTF-8"]
        command += [f"LD_LIBRARY_PATH={os.environ['LIBRARY_DIRECTORY']}", "PATH=/usr/bin:/bin"]
        command += [os.environ["NVIM_PROGRAM"], "--embed", "--headless", "-n", "-i", "NONE"]
        self.nvim = pynvim.attach("child", argv=command)
        self.addCleanup(self.nvim.close)
        self.addCleanup(self.quit)
        self.nvim.command("set modeline")  # which is off for root
        self.nvim.exec_lua("notes = {}; vim.notify = function(text) table.insert(notes, text) end")

    def quit(self):
        if not self.has_quit:
            self.has_quit = True
            self.assertRaisesRegex(EOFError, "return_code = 0", self.nvim.command, "qall!")

    def script(self, *turns, **options):
        self.model = self.enterContext(Model(*turns))
        options |= {"baseUrl": self.model.url, "model": "scripted"}
        self.nvim.exec_lua("require('seepient').setup({ options = ... })", options)

    def open(self, content, name="a.txt"):
        self.file.write_bytes(content)
        self.nvim.command(f"edit {name}")

    def type(self, keys):
        self.nvim.input(keys)
        self.nvim.eval("1")  # answered once the keys are used up

    def wait(self, holds):
        deadline = time.monotonic() + PATIENCE
        while not holds():
            self.assertLess(time.monotonic(), deadline, self.text("seepient://chat"))
            time.sleep(0.005)

    def text(self, name):
        return "\n".join(self.nvim.call("getbufline", name, 1, "$"))

    def approval(self):
        self.wait(lambda: self.text("seepient://approval"))
        return self.text("seepient://approval")

    def finish(self):
        self.wait(lambda: not self.nvim.exec_lua("return require('seepient').is_busy()"))
        self.assertEqual(self.text("seepient://approval"), "")
        self.assertEqual(self.nvim.vvars["errmsg"], "")
        return self.text("seepient://chat")

    def propose(self, *wanted):
        self.script(calls(*wanted), says("Done."))
        self.nvim.command("SeepientReset")
        self.nvim.command("Seepient Go")
        return self.approval()

    def allow(self):
        self.nvim.command("SeepientAllow")
        self.finish()
        return self.model.tool_results()[-1]

    def assert_lines(self, *lines):
        self.assertEqual(self.nvim.current.buffer[:], list(lines))

    def test_text_streams_in_while_the_user_types(self):
        typed = threading.Event()

        def turn(exchange):
            exchange.delta(content="Héllo, ")
            typed.wait(PATIENCE)
            says("wörld\n日本語 🙂")(exchange)

        self.script(turn, says("Again."))
        self.open(b"one\ntwo\n")
        self.type(":1,2Seepient Greet | me<CR>")
        self.wait(lambda: "Héllo, " in self.text("seepient://chat"))
        self.type("Ayes<Esc>")
        self.assert_lines("oneyes", "two")
        self.nvim.command("Seepient And more")
        typed.set()
        self.assertIn("wörld\n日本語 🙂", self.finish())
        first, second = self.model.sent("user")
        self.assertEqual(first, f"Greet | me\n\n(I am in {self.file}, lines 1 to 2.)")
        self.assertIn("And more", second)

    def test_the_library_runs_on_the_editors_own_libuv(self):
        self.script(says("Hi."))
        self.nvim.command("Seepient Go")
        self.assertEqual(self.finish(), "> Go\n\nHi.\n\n")
        maps = Path(f"/proc/{self.nvim.call('getpid')}/maps").read_text()
        (libuv,) = set(re.findall(r"/\S*/libuv\.so\S*", maps))
        self.assertTrue(
            libuv.startswith(str(Path(os.environ["NVIM_PROGRAM"]).resolve().parents[1]))
        )

    def test_an_unsaved_buffer_is_read_and_edited_and_one_u_undoes_it(self):
        self.open(b"one\ntwo\nthree\n")
        self.type("ounsaved<Esc>Gma")
        shown = self.propose(read(), edit("unsaved\ntwo", "2\n2b\n2c"))
        self.assertIn("-unsaved\n-two\n+2\n+2b\n+2c", shown)
        self.assert_lines("one", "unsaved", "two", "three")
        self.allow()
        self.assertEqual(self.model.tool_results()[0], "one\nunsaved\ntwo\nthree\n")
        self.assert_lines("one", "2", "2b", "2c", "three")
        self.assertEqual(self.nvim.call("line", "'a"), 5)
        self.type("u")
        self.assert_lines("one", "unsaved", "two", "three")
        self.assertEqual(self.file.read_bytes(), b"one\ntwo\nthree\n")

    def test_an_edit_is_its_own_undo_step_in_the_middle_of_typing(self):
        self.script(calls(edit("one", "1")), says("Done."), consentMode="edit-enabled")
        self.open(b"one\n")
        self.type("obefore")
        self.nvim.command("Seepient Go")
        self.finish()
        self.type(" after<Esc>")
        self.assert_lines("1", "before after")
        self.type("u")
        self.assert_lines("1", "before")
        self.type("u")
        self.assert_lines("one", "before")

    def test_a_buffer_that_changed_meanwhile_is_left_alone(self):
        for change in edit("one", "1"), write("1\n"):
            self.open(b"one\n")
            self.propose(change)
            self.type("Amine<Esc>")
            self.assertIn("changed in the editor", self.allow())
            self.assert_lines("onemine")
            self.nvim.command("bwipeout!")

    def test_so_is_one_that_was_opened_and_changed_meanwhile(self):
        self.file.write_bytes(b"one\n")
        self.propose(edit("one", "1"))
        self.type(":edit a.txt<CR>Amine<Esc>")
        self.assertIn("changed in the editor", self.allow())
        self.assert_lines("onemine")

    def test_a_save_meanwhile_is_no_change(self):
        self.open(b"one\n")
        self.type("otwo<Esc>")
        self.propose(edit("one", "1"))
        self.nvim.command("write")
        self.allow()
        self.assert_lines("1", "two")

    def test_line_endings_and_encodings_are_kept(self):
        forms = {
            "crlf": lambda text: text.replace("\n", "\r\n").encode(),
            "bom and crlf": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
            "no final newline": lambda text: text[:-1].encode(),
            "mixed": lambda text: text.replace("\n", "\r\n", 1).encode(),
            "latin1": lambda text: text.encode("latin1"),
            "utf-16": lambda text: text.encode("utf-16"),
        }
        self.nvim.command("set nofixendofline")
        for name, form in forms.items():
            for is_open in [True] if name in ("latin1", "utf-16") else [True, False]:
                with self.subTest(name, is_open=is_open):
                    self.open(form("café\nthé\nend\n"))
                    if not is_open:
                        self.nvim.command("bwipeout")
                    self.propose(edit("thé", "crème\nbrûlée"))
                    self.allow()
                    self.nvim.command("buffer a.txt | write | bwipeout")
                    self.assertEqual(self.file.read_bytes(), form("café\ncrème\nbrûlée\nend\n"))

    def test_the_models_line_endings_give_way_to_the_buffers(self):
        self.open(b"one\n")
        self.propose(write("1\r\n2\r\n"))
        self.allow()
        self.assert_lines("1", "2")

    def test_what_a_buffer_cannot_take_is_refused(self):
        self.open("café\n".encode("latin1"))
        self.propose(edit("café", "日本"))
        self.assertIn("latin1", self.allow())
        self.nvim.command("setlocal readonly")
        self.propose(edit("café", "tea"))
        self.assertIn("read-only", self.allow())
        self.assert_lines("café")

    def test_a_buffer_that_is_not_text_fails_only_its_read(self):
        for content in b"a\0b\n", b"a\xffb\n":
            self.script(calls(read()), says("Done."))
            self.open(content, "++binary a.txt")
            self.nvim.command("SeepientReset")
            self.nvim.command("Seepient Go")
            self.assertRegex(self.finish(), r"Failed: .*\nDone\.\n\n$")
            self.nvim.command("bwipeout")

    def test_a_buffer_is_found_through_a_link(self):
        (self.workspace / "link").symlink_to("a.txt")
        self.open(b"one\n", "link")
        self.type("otwo<Esc>")
        self.propose(edit("two", "2"))
        self.allow()
        self.assert_lines("one", "2")

    def test_denying_or_closing_the_approval_changes_nothing(self):
        self.open(b"one\n")
        for keys, told in (":SeepientDeny Not so<CR>", "Not so"), ("<C-W>b:quit<CR>", "closed"):
            self.propose(edit("one", "1"))
            self.type(keys)
            self.finish()
            self.assertIn(told, self.model.tool_results()[0])
            self.assertEqual(self.text("a.txt"), "one")

    def test_approvals_come_one_at_a_time_and_must_be_in_view(self):
        self.assertIn("+first", self.propose(write("first\n"), write("second\n", "b.txt")))
        self.type(":tabnew<CR>:SeepientAllow<CR>:tabclose<CR>")
        self.assertIn("not in view", self.nvim.exec_lua("return notes[1]"))
        self.nvim.command("SeepientDeny")
        self.assertIn("+second", self.approval())
        self.allow()
        self.assertEqual([self.text("a.txt"), self.text("b.txt")], ["", "second"])
        self.assertEqual(list(self.workspace.iterdir()), [])

    def test_the_models_text_stays_text(self):
        name = "%{x} `touch ran` | let g:ran = 1 $HOME.txt"
        words = f"{MODELINE}\n:let g:ran = 1\r\x1b[2J<CR>\n{MODELINE}"
        self.script(calls(write(f"{MODELINE}\n", name)), says(words))
        self.nvim.command("Seepient Go")
        self.approval()
        self.assert_no_modeline_is_obeyed()
        self.allow()
        self.assertIn(words, self.text("seepient://chat"))
        (made,) = [b for b in self.nvim.buffers if b.name == str(self.workspace / name)]
        self.nvim.command(f"buffer {made.number}")
        self.assert_lines(MODELINE)
        self.assert_no_modeline_is_obeyed()
        self.assertNotIn("ran", self.nvim.eval("g:"))
        self.assertEqual(list(self.workspace.iterdir()), [])

    def assert_no_modeline_is_obeyed(self):
        self.nvim.command("autocmd User Probe :")  # :doautocmd reads modelines if one ran
        for window in self.nvim.windows:
            self.nvim.call("win_execute", window.handle, "doautocmd User Probe")
            self.assertNotEqual(window.buffer.options["shiftwidth"], 13)
            self.assertNotEqual(window.options["foldlevel"], 13)

    def stalling(self):
        self.hung_up = threading.Event()

        def turn(exchange):
            exchange.delta(content="For ever")
            if exchange.is_hung_up_on():
                self.hung_up.set()

        self.script(turn, says("Next."))
        self.nvim.command("Seepient Go")
        self.wait(lambda: "For ever" in self.text("seepient://chat"))

    def test_aborting_closes_the_connection_and_the_conversation_goes_on(self):
        self.stalling()
        self.nvim.command("SeepientAbort")
        self.assertIn("Stopped", self.finish())
        self.assertTrue(self.hung_up.wait(PATIENCE))
        self.nvim.command("execute 'bdelete' bufnr('seepient://chat')")
        self.nvim.command("Seepient More")
        self.assertIn("Next.", self.finish())

    def test_aborting_takes_the_approval_away(self):
        self.open(b"one\n")
        self.propose(edit("one", "1"))
        self.nvim.command("SeepientAbort")
        self.finish()
        self.nvim.command("SeepientAllow")
        self.assertEqual(
            self.nvim.exec_lua("return notes"), ["seepient: Nothing waits for an approval."]
        )
        self.assert_lines("one")

    def test_the_editor_quits_cleanly_in_mid_stream(self):
        self.stalling()
        self.quit()
        self.assertTrue(self.hung_up.wait(PATIENCE))

    def test_events_wait_while_the_command_window_is_open(self):
        opened = threading.Event()
        self.script(lambda e: opened.wait(PATIENCE) and calls(write("1\n"))(e), says("Done."))
        self.type(":Seepient Go<CR>q:")
        opened.set()
        time.sleep(0.3)  # not needed to pass, only to be able to fail
        self.type(":quit<CR>")
        self.approval()
        self.allow()
        self.assertEqual(self.text("a.txt"), "1")

    def test_the_setup_in_the_manual_works(self):
        setup = re.search("```lua\n(.*?)```", (ROOT / "docs/neovim.md").read_text("utf-8"), re.S)[1]
        model = self.enterContext(Model(says("Ready.")))
        setup, servers = re.subn('http://[^"]*', model.url, setup)
        self.assertEqual(servers, 1)
        self.nvim.exec_lua(setup.replace("/opt/seepient/lib", os.environ["LIBRARY_DIRECTORY"]))
        self.nvim.command("Seepient Go")
        self.assertIn("Ready.", self.finish())

    def test_faults_name_their_cause(self):
        self.nvim.exec_lua("require('seepient').setup({ library = 'absent/libseepient.so' })")
        self.nvim.command("Seepient Go")
        self.script(says("Unused."), maxStep=1)
        self.nvim.command("Seepient Go")
        missing, misspelt = self.nvim.exec_lua("return notes")
        self.assertIn("Install libseepient", missing)
        self.assertIn("maxSteps", misspelt)
        self.script(fails(400, "No such model."))
        self.nvim.command("Seepient Go")
        self.assertIn("No such model.", self.finish())

    def test_each_command_has_help(self):
        self.nvim.command(f"helptags {self.installed}/doc")
        commands = self.nvim.call("getcompletion", "Seepient", "command")
        self.assertEqual(len(commands), 5)
        for command in commands:
            self.nvim.command(f"help :{command}")
            self.assertIn(f"*:{command}*", self.nvim.current.line)

    def test_the_constants_are_the_headers(self):
        header = (ROOT / "include/seepient/event.h").read_text()
        copied = re.findall(
            r"^  ([A-Z_]+ = \d+,)", (PLUGIN / "lua/seepient/library.lua").read_text(), re.M
        )
        self.assertTrue(copied)
        for constant in copied:
            self.assertIn(f"SEEPIENT_{constant}", header)


if __name__ == "__main__":
    unittest.main()
