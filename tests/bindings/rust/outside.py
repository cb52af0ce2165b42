"""Builds the README's example as a git dependency, with no library installed, and runs it."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from scripted import PATIENCE, Model, calls, says  # noqa: E402

ROOT = Path(__file__).resolve().parents[3]
README = (ROOT / "src/bindings/rust/README.md").read_text()


def first_block(language):
    return re.search(f"```{language}.*\n((?s:.*?))```", README)[1]


def publish(repository):
    """A repository of the sources as they are now, committed or not."""
    for name in ("cmake", "include", "src", "tests/bench/drivers/bindings/rust"):
        shutil.copytree(ROOT / name, repository / name, ignore=shutil.ignore_patterns("target"))
    for name in ("CMakeLists.txt", "LICENSE"):
        shutil.copy(ROOT / name, repository)
    git = ["git", "-C", repository, "-c", "user.name=Test", "-c", "user.email=test@example.com"]
    for command in (["init", "-q"], ["add", "."], ["commit", "-q", "--no-gpg-sign", "-m", "Test"]):
        subprocess.run(git + command, check=True)


def build(repository, project):
    environment = os.environ | {
        "CARGO_PROFILE_DEV_DEBUG": "line-tables-only",  # as the workspace's, to reuse its builds
        "CARGO_TERM_QUIET": "true",
        "SEEPIENT_NO_PKG_CONFIG": "1",
    }

    def shell(commands, directory=project):
        subprocess.run(["bash", "-ec", commands], cwd=directory, env=environment, check=True)

    shell(f"cargo new --vcs none {project.name}", project.parent)
    shutil.copy(ROOT / "src/bindings/rust/Cargo.lock", project)
    shell(first_block("sh").replace("/path/to/checkout", str(repository)))
    (project / "src/main.rs").write_text(first_block("rust"))
    shell("cargo build")
    program = shutil.copy(Path(os.environ["CARGO_TARGET_DIR"]) / "debug" / project.name, project)
    shell(f"cargo clean -p {project.name} -p seepient -p seepient-sys")
    return program


def forget(repository):
    """Cargo would keep its clones for good."""
    home = Path(os.environ.get("CARGO_HOME", Path.home() / ".cargo"))
    for clone in home.glob(f"git/*/{repository.name}-*"):
        shutil.rmtree(clone)


with tempfile.TemporaryDirectory(prefix="seepient-") as directory:
    scratch = Path(directory)
    repository = scratch / scratch.name
    publish(repository)
    try:
        program = build(repository, scratch / "hello")
    finally:
        forget(repository)
    with Model(calls(("add", {"terms": [19, 23]})), says("It is 42.")) as model:
        printed = subprocess.check_output(
            [program, model.url], cwd=scratch, env={"HOME": directory}, timeout=PATIENCE, text=True
        )
    assert printed == "[add gave 42]\nIt is 42.\n[30 tokens]\n", printed
    assert "The numbers to add." in str(model.requests[0]["tools"])
    print("ok      the README's example, as a git dependency")
