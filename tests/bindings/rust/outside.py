"""Builds the README's examples on a git dependency, with no library installed, and runs them."""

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

# The first example is a program. The others are functions, which this one's second argument picks.
DRIVER = """
fn main() -> seepient::Result<()> {
    let words = Vec::from_iter(std::env::args());
    let options = seepient::Options::new().base_url(&words[1]).model("qwen3");
    match words.get(2).map(String::as_str) {
        None => example0::main(),
        Some("fix") => {
            let mut future = std::pin::pin!(example1::fix(options));
            let mut context = std::task::Context::from_waker(std::task::Waker::noop());
            loop {
                match future.as_mut().poll(&mut context) {
                    std::task::Poll::Ready(outcome) => return outcome,
                    _ => std::thread::sleep(std::time::Duration::from_millis(1)),
                }
            }
        }
        Some("notes") => {
            example2::with_notes(options).consent(seepient::Consent::EditEnabled).ask("Go").map(drop)
        }
        Some(_) => Ok(example3::largest(&options)),
    }
}
"""


def blocks(language):
    return re.findall(f"```{language}.*\n((?s:.*?))```", README)


def source():
    public = [re.sub("(?m)^(?=(async )?fn )", "pub ", block) for block in blocks("rust")]
    assert len(public) == 4, "Give the new example a place in DRIVER."
    return "".join(f"mod example{n} {{\n{block}}}\n" for n, block in enumerate(public)) + DRIVER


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
    shell(blocks("sh")[0].replace("/path/to/checkout", str(repository)))
    (project / "src/main.rs").write_text(source())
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

    def run(words, *turns):
        place = {"cwd": workspace, "env": {"HOME": directory}}
        with Model(*turns) as model:
            command = [program, model.url, *words]
            return model, subprocess.check_output(command, **place, timeout=PATIENCE, text=True)

    workspace = scratch / "workspace"
    workspace.mkdir()
    model, printed = run([], calls(("add", {"terms": [19, 23]})), says("It is 42."))
    assert printed == "[add gave 42]\nIt is 42.\n[30 tokens]\n", printed
    assert "The numbers to add." in str(model.requests[0]["tools"])

    run(["notes"], calls(("save_note", {"text": "Milk\n"})), says("Saved."))
    assert (workspace / "note.txt").read_text() == "Milk\n"

    read = calls(("read_file", {"path": "note.txt"}))
    edit = calls(("edit_file", {"path": "note.txt", "old_string": "Milk", "new_string": "Tea"}))
    write = calls(("write_file", {"path": "other.txt", "content": "No."}))
    model, printed = run(["fix"], read, edit, write, says("Fixed. "), says("The note."))
    assert printed == "Fixed. The note.\n", printed
    assert (workspace / "note.txt").read_text() == "Tea\n", model.tool_results()
    assert "Only edits" in model.tool_results()[2] and not (workspace / "other.txt").exists()

    city = '{"name": "Zürich", "population": 430000}'
    assert run(["city"], says(city))[1] == "Zürich: 430000\n"
    assert run(["city"], says(city[:9], "length"))[1] == f"Cut off after: {city[:9]}\n"
    print("ok      the README's examples, on a git dependency")
