"""Reading, editing and diffing, the staged shell, and skills."""

import random
import shutil

from .. import inputs
from ..job import Job, Yardstick, call, scenario

EDITING = {"tools": ["core"], "consentMode": "edit-enabled"}
REVIEWING = {"tools": ["core"]}  # with no mode, each write is shown as a diff and approved
MARK = "\n# the line to change\n"


def change(stage, options, before, after, tool, **arguments):
    return Job(
        options,
        needs_host=options is REVIEWING,
        steps=[call(tool, "big.py", path="big.py", **arguments)],
        delta_size=4096,
        prepare=lambda: stage.write("big.py", before),
        check=lambda: stage.holds("big.py", after),
    )


def replacement(stage, options, before, old, new, **more):
    after = before.replace(old, new)
    return change(
        stage, options, before, after, "edit_file", old_string=old, new_string=new, **more
    )


@scenario("read", "The last page of a file of {} bytes", 10**8)
def read(stage, size):
    text = inputs.source(size)
    stage.write("big.py", text + MARK)
    step = call("read_file", MARK.strip(), path="big.py", offset=text.count("\n"))
    return Job(EDITING, steps=[step])


@scenario("edit", "Editing one line in {} bytes", 10**7)
def edit(stage, size):
    half = inputs.source(size // 2)
    return replacement(stage, EDITING, half + MARK + half, MARK, "\n# changed\n")


@scenario("diff-rename", "Renaming all through {} bytes, with its diff", 10**7)
def diff_rename(stage, size):
    return replacement(stage, REVIEWING, inputs.source(size), "self", "this", replace_all=True)


@scenario("diff-shuffle", "Reordering the functions in {} bytes, with its diff", 5_000_000)
def diff_shuffle(stage, size):
    before = inputs.source(size)
    functions = before.split("def ")
    random.Random(1).shuffle(functions)
    after = "def ".join(functions)
    return change(stage, REVIEWING, before, after, "write_file", content=after)


@scenario("writes", "{} steps that each write a file, journalled and synced", 100)
def writes(stage, size):
    out = stage.workspace / "out"
    return Job(
        EDITING,
        steps=[
            call("write_file", name, path=f"out/{name}", content=name)
            for name in inputs.names(size)
        ],
        delta_size=64,
        prepare=lambda: shutil.rmtree(out, ignore_errors=True),
        check=lambda: len(list(out.iterdir())) == size,
    )


def write_files(count):
    return (
        f"mkdir out && cd out && mkdir $(seq {count // 100 + 1}) && for i in $(seq {count}); "
        "do echo file $i > $((i / 100 + 1))/$i.txt; done && echo $i written"
    )


def staged_files(stage, size):
    out = stage.workspace / "out"
    return Job(
        EDITING,
        steps=[call("execute_shell_command", f"{size} written", command=write_files(size))],
        prepare=lambda: shutil.rmtree(out, ignore_errors=True),
        check=lambda: len(list(out.glob("*/*.txt"))) == size,
    )


scenario("stage", "A staged command that writes {} files", 10_000, is_slow=True)(staged_files)


@scenario("undo", "Undoing a run that wrote {} files", 2_000)
def undo(stage, size):
    def write_them():
        stage.lay_down(staged_files(stage, size))
        stage.set(job)

    out = stage.workspace / "out"
    job = Job(verb=None, command=("undo", "--json"), prints="1.txt", prepare=write_them)
    job.check = lambda: not list(out.glob("*/*.txt"))
    return job


@scenario("commands", "{} staged commands that do nothing", 50)
def commands(stage, size):
    upper, work = stage.directory / "upper", stage.directory / "work"
    upper.mkdir()
    work.mkdir()
    bubblewrap = (
        'for _ in $(seq "$0"); do bwrap --unshare-all --unshare-user --disable-userns --cap-drop ALL'
        ' --ro-bind / / --proc /proc --dev /dev --overlay-src "$1" --overlay "$2" "$3" "$1"'
        " bash -c 'echo $((6 * 7))' || exit; done"
    )
    command = ["bash", "-c", bubblewrap, str(size), stage.workspace, upper, work]
    return Job(
        EDITING,
        steps=[call("execute_shell_command", "42", command="echo $((6 * 7))")] * size,
        yardstick=Yardstick("Bubblewrap alone, on an overlay", "wall_s", command),
    )


@scenario("workspace", "The first command in a workspace of {} files", 50_000)
def workspace(stage, size):
    for number, name in enumerate(inputs.names(size)):
        stage.write(f"{number // 1000}/{number // 20}/{name}.py", "")
    return Job(EDITING, steps=[call("execute_shell_command", "42", command="echo $((6 * 7))")])


@scenario("skills", "Finding {} skills of 5 KB, and using one", 1_000)
def skills(stage, size):
    names, body = inputs.names(size), inputs.source(5_000)
    for name, line in zip(names, inputs.lines(size), strict=True):
        head = f"---\nname: {name}\ndescription: >-\n  Use it for {line}\n---\n"
        stage.write(f".seepient/skills/{name}/SKILL.md", f"{head}Steps of {name}\n{body}")
    step = call("use_skill", f"Steps of {names[-1]}", name=names[-1])
    return Job({"tools": ["use_skill"]}, steps=[step])


@scenario("grants", "100 reads outside the workspace, among {} grants", 10_000)
def grants(stage, size):
    shared = stage.directory / "shared"
    names = inputs.names(size)
    (shared / names[-1]).mkdir(parents=True)
    (shared / names[-1] / "a.txt").write_text("granted text")
    step = call("read_file", "granted text", path=str(shared / names[-1] / "a.txt"))
    given = [{"kind": "path", "target": str(shared / name)} for name in names]
    options = {"tools": ["read_file"], "consentMode": "autonomous", "grants": given}
    return Job(options, steps=[step] * 100, delta_size=64)
