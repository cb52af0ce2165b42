"""Builds the examples of a page with its own CMakeLists.txt, and runs the first against a model."""

import re
import subprocess
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from scripted import Model, calls, says  # noqa: E402

page = Path(sys.argv[1]).read_text("utf-8")
program, *fragments = re.findall(r"```cpp\n(.*?)```", page, re.S)
project = Path("documented").resolve()
project.mkdir()
(project / "CMakeLists.txt").write_text(re.findall(r"```cmake\n(.*?)```", page, re.S)[0])

# The other examples need only compile, each in a function that has what they take for granted.
given = "Options options, Agent agent, Queue queue, std::string saved, std::vector<Event> waiting"
functions = [f"void example_{n}({given}) {{{{\n{text}}}}}\n" for n, text in enumerate(fragments)]
(project / "main.cpp").write_text(program + "using namespace seepient;\n" + "".join(functions))
subprocess.run(["cmake", "-S", project, "-B", project, "-GNinja", "--log-level=ERROR"], check=True)
subprocess.run(["cmake", "--build", project], check=True)

with Model(calls(("add", {"a": 19, "b": 23})), says("It is 42.")) as model:
    command = [project / "hello", model.url, "scripted"]
    printed = subprocess.check_output(command, env={"HOME": str(project)}, text=True, timeout=60)
assert printed == "It is 42.\n", printed
assert model.tool_results() == ["42"], model.tool_results()
