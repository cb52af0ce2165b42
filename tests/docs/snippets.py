#!/usr/bin/env python3
"""snippets.py BUILD_DIRECTORY: compiles, runs or checks each fenced block of the manual.

A block's language chooses its check, and one with no check fails. The library only ever makes an
agent of the manual's options, so none of the servers that they name is reached.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from commands import Commands
from manual import PAGES, ROOT, blocks, conclude, name_of, prose

BUILD = Path(sys.argv[1]).resolve()

# Blocks that another test takes from the page, and builds or runs.
ELSEWHERE = {
    ("docs/cpp.md", "cpp"): "tests/bindings/cpp/test.sh",
    ("docs/cpp.md", "cmake"): "tests/bindings/cpp/test.sh",
    ("docs/neovim.md", "lua"): "tests/bindings/neovim/plugin.py",
}

# Blocks whose every line is one of these files', which other tests build or run.
EXCERPTS = {
    ("README.md", "c"): "examples/ask.c",
    ("docs/database-tools.md", "sql"): "tests/api/database_postgres.c",
    ("docs/packaging.md", "cmake"): "tests/install/*/CMakeLists.txt",
    ("docs/postgresql.md", "sql"): "tests/unit/stores_postgres.c",
}

# Python's blocks run in order and share their names.
namespace = {"input": lambda question: "y"}


def check_excerpt(block):
    pattern = EXCERPTS[block.page, block.language]
    whole = "".join(file.read_text("utf-8") for file in ROOT.glob(pattern))
    for line in block.text.splitlines():
        if line.strip(" ;") not in whole:
            yield f"{pattern} does not have: {line}"


def check_elsewhere(block):
    test = ELSEWHERE[block.page, block.language]
    if block.page not in (ROOT / test).read_text("utf-8"):
        yield f"{test} no longer reads this page"


def check_c(block):
    """A fragment's functions stay at the top, and the rest becomes the body of another."""
    functions = re.match(r"(?s:.*^\}\n(?=\n|\Z))?", block.text, re.M)[0]
    if not re.match(r"(#include|static \w[^=;]*\)\n\{)", functions):
        functions = ""
    rest = block.text[len(functions) :]
    source = f'#line {block.line} "{block.page}"\n{functions}void fragment(void) {{ {rest}}}\n'
    flags = ["-std=c11", "-pedantic", "-Wall", "-Wextra", "-Werror", "-Wno-unused-function"]
    if "int main(" not in functions:
        flags += ["-Wno-unused-parameter", "-include", ROOT / "tests/docs/prelude.h"]
    command = [os.environ.get("CC", "cc"), "-fsyntax-only", "-I", ROOT / "include", *flags, "-xc"]
    done = subprocess.run([*command, "-"], input=source, text=True, capture_output=True)
    if done.returncode:
        yield done.stderr
    for literals in re.findall(r'_set_json\(\w+,\s*((?:"(?:\\.|[^"])*"\s*)+)', block.text):
        text = "".join(map(json.loads, re.findall(r'"(?:\\.|[^"])*"', literals)))
        seepient.Options(json.loads(text))


def accept(document):
    """Has the library take a document, as what its keys show it to be."""
    if "executionType" in document or "definition" in document:
        seepient.Agent({"tools": [document]}).close()
    elif "operation" in document:
        seepient.Admin({"cwd": "."}).explain(draft=document)
    elif "entries" in document:
        seepient.Agent().load(document)
    else:
        seepient.Agent(document).close()


def check_json(block):
    try:
        # The reader is to put a key or a hash in place of "<…>".
        accept(json.loads(re.sub(r'"<[^"]*>"', f'"{"5e" * 32}"', block.text)))
    except seepient.errors.UnsupportedError as error:
        if os.environ.get("CI"):
            raise
        print(f"SKIPPED {block}: {error}")


def check_json_output(block):
    json.loads(block.text)


def check_sh(block):
    yield from commands.check_script(block.text)
    for text in re.findall(r"^echo '(\{.*\})' >", block.text, re.M):
        seepient.Options(json.loads(text))


def check_console(block):
    typed = re.findall(r"^\$ (.*\n)", block.text, re.M)
    return commands.check_script("".join(typed)) if typed else ["no line starts with $"]


def check_python(block):
    exec(compile("\n" * (block.line - 1) + block.text, block.page, "exec"), namespace)


def check_skill(block):
    seepient.ask("Hello", base_url=model.url, model="scripted", sources=[{"content": block.text}])
    if re.search("description: (.*)", block.text)[1] not in model.sent("system")[0]:
        yield "the model was not told of this skill"


CHECKS = {
    "c": check_c,
    "console": check_console,
    "json": check_json,
    "json output": check_json_output,
    "markdown": check_skill,
    "python": check_python,
    "sh": check_sh,
    "text": lambda block: None,  # A picture, or what a program prints.
}


def faults_of(block):
    """A check yields its faults, or raises one."""
    key = block.page, block.language
    checks = [check_excerpt] * (key in EXCERPTS) + [check_elsewhere] * (key in ELSEWHERE)
    checks += [CHECKS[block.language]] if block.language in CHECKS else []
    if not checks:
        yield f"nothing checks the language `{block.language}`. For output, use `text`"
    for check in checks:
        try:
            yield from check(block) or ()
        except Exception as error:
            yield f"{type(error).__name__}: {error}"


def faults():
    for page in PAGES:
        for block in blocks(page):
            yield from (f"{block}: {fault}" for fault in faults_of(block))
        if re.search(r"^\s*(```|~~~)|\n\n {4}\S", prose(page), re.M):
            yield f"{name_of(page)}: a block is indented and not fenced, or its fence is not closed"
        for line in re.findall(r"`((?:seepient [a-z-]|build/bin/)[^`]*)`", prose(page)):
            for fault in commands.check_command(line.split()):
                yield f"{name_of(page)}: {fault}"


with tempfile.TemporaryDirectory() as scratch:
    # The Python package, on the library that was just built, in a home of its own.
    shutil.copytree(ROOT / "src/bindings/python/seepient", f"{scratch}/seepient")
    os.symlink(BUILD / "lib", f"{scratch}/seepient/lib")
    sys.path += [str(ROOT / "tests/bindings")]
    sys.path.insert(0, scratch)
    os.environ.update(HOME=scratch, SEEPIENT_HOME=f"{scratch}/state")
    os.mkdir(f"{scratch}/workspace")
    os.chdir(f"{scratch}/workspace")
    import seepient
    from scripted import Model, says

    commands = Commands(BUILD)
    with Model(says("Done.")) as model:
        namespace.update(seepient=seepient, url=model.url)
        exec("from typing import Literal\ndef add(a: int, b: int) -> int: return a + b", namespace)
        counts = Counter(block.language for page in PAGES for block in blocks(page))
        conclude(faults(), ", ".join(f"{n} {language}" for language, n in counts.most_common()))
