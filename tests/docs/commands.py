"""Checks the manual's shell lines, without running them: programs, subcommands, flags and paths."""

import functools
import re
import shlex
import subprocess
from pathlib import Path

from manual import ROOT, sources

# The programs of others that the manual may name.
FOREIGN = {"apt", "cc", "cd", "cmake", "cp", "cpack", "ctest", "echo", "export", "git", "ldconfig"}
FOREIGN |= {"mkdir", "nvim", "printf", "sha256sum"}
SEPARATORS = {"&&", "||", "|", "&", ";", "(", ")"}


class Commands:
    def __init__(self, build):
        self.build = build
        self.names = re.findall(r"^  (\w+(?: \w+)?)  ", self.help(), re.M)
        listing = (build / "CMakeFiles/TargetDirectories.txt").read_text()
        self.targets = {Path(line).stem for line in listing.splitlines()}

    @functools.cache
    def help(self, name=""):
        command = [self.build / "bin/seepient", *name.split(), "--help"]
        return subprocess.check_output(command, text=True)

    def check_seepient(self, words):
        """A group alone will do, as prose names them."""
        if words[:1] in ([], ["--help"], ["--version"]):
            return
        found = [
            name for name in self.names if name.split()[: len(words)] == words[: len(name.split())]
        ]
        if not found:
            yield f"there is no command `seepient {' '.join(words[:2])}`"
            return
        flags = re.findall(r"^  (--[\w-]+)", self.help(found[0]), re.M)
        for word in words:
            if word.startswith("--") and word.partition("=")[0] not in flags:
                yield f"`seepient {found[0]}` has no flag {word}"

    def is_built(self, name):
        return name in self.targets or any(f"bin/{name}" in s.read_text() for s in sources(".sh"))

    def check_word(self, word):
        if option := re.match(r"-D(SEEPIENT_\w+)", word):
            if f"({option[1]} " not in (ROOT / "CMakeLists.txt").read_text():
                yield f"CMake has no option {option[1]}"
        elif program := re.search(r"\bbuild[\w-]*/bin/([\w-]+)", word):
            if program[1] != "seepient" and not self.is_built(program[1]):
                yield f"nothing builds {program[0]}"
        elif re.match(r"(\.ci|cmake|docs|examples|include|src|tests)/", word):
            if not (ROOT / word).exists():
                yield f"there is no {word}"

    def check_command(self, words):
        while words and (words[0] == "sudo" or re.match(r"\w+=", words[0])):
            words = words[1:]
        if not words:
            return
        program = words[0]
        if Path(program).name == "seepient":
            yield from self.check_seepient(words[1:])
        elif "/" not in program and program not in FOREIGN:
            yield f"{program} is not among the programs that commands.py knows"
        elif (ROOT / program).is_file() and not (ROOT / program).stat().st_mode & 0o100:
            yield f"{program} is not executable"
        for before, word in zip(["", *words], words):
            yield from self.check_word(word)
            if before == "--target" and word not in self.targets:
                yield f"CMake has no target {word}"

    def check_script(self, script):
        if fault := subprocess.run(
            ["bash", "-n"], input=script, text=True, capture_output=True
        ).stderr:
            yield fault
            return
        for line in re.sub(r"\\\n|\$\(pkg-config .*?\)", " ", script).splitlines():
            lexer = shlex.shlex(line, posix=True, punctuation_chars=True)
            lexer.whitespace_split = True
            words = []
            for word in [*lexer, ";"]:
                if word in SEPARATORS:
                    yield from self.check_command(words)
                words = [] if word in SEPARATORS else [*words, word]
