"""Follows the README outside the checkout, against an installed library: readme.py BUILD."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

BINDINGS = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(BINDINGS))
from scripted import Model, calls, says  # noqa: E402

PACKAGE = BINDINGS.parent.parent / "src/bindings/go"
README = (PACKAGE / "README.md").read_text("utf-8")
program, *fragments = re.findall(r"```go\n(.*?)```", README, re.S)
install = re.search(r"```sh\n(.*?)```", README, re.S)[1]

FRAGMENTS = """package main
import ("context"; "errors"; "fmt"; "seepient")
func _(ctx context.Context, client *seepient.Client, prompt string) seepient.Option {
%s
return approver
}
"""

with tempfile.TemporaryDirectory() as directory:
    top = Path(directory)
    shutil.copytree(PACKAGE, top / "checkout/src/bindings/go")
    installing = ["cmake", "--install", sys.argv[1], "--prefix", top / "prefix"]
    subprocess.run(installing, check=True, stdout=subprocess.DEVNULL)
    (top / "app").mkdir()
    (top / "app/main.go").write_text(program, "utf-8")
    (top / "app/fragments.go").write_text(FRAGMENTS % "".join(fragments), "utf-8")
    (top / "app/go.mod").write_text("module app\n\ngo 1.25\n")
    places = {"SEEPIENT": "checkout", "PREFIX": "prefix", "SEEPIENT_HOME": "state"}
    with Model(calls(("weather", {"city": "Oslo"})), says("No coat.")) as model:
        printed = subprocess.check_output(
            ["bash", "-ec", f"{install}./forecast {model.url} scripted"],
            cwd=top / "app",
            env=os.environ | {name: str(top / place) for name, place in places.items()},
        )
    assert printed == b"No coat.", printed
    assert model.tool_results() == ["It is 21 °C in Oslo."], model.tool_results()
print("ok      the README's example")
