"""The package as a user gets it, and the examples."""

import json
import os
import re
import shutil
import socket
import ssl
import subprocess
import sys
import urllib.error
import urllib.request
from pathlib import Path

import pytest
import seepient
from scripted import PATIENCE, Model, calls, says
from support import BIN, ROOT, Stall

SCRIPT = {
    "name": "double",
    "executionType": "javascript",
    "executionConfig": {"code": "return 21 * 2;"},
}


def run(*command, **keywords):
    environment = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}
    environment |= keywords.pop("env", {})
    done = subprocess.run(command, capture_output=True, text=True, env=environment, **keywords)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def check_installation(scene, programs):
    """The README's example runs a tool loop, and the command runs a script in the helper."""
    readme = (ROOT / "src/bindings/python/README.md").read_text()
    (scene.workspace / "coat.py").write_text(re.search("```python\n(.*?)```", readme, re.S)[1])
    advice = says('{"coat": false, "reason": "It is warm."}')
    scene.script(calls(("temperature", {"city": "Lisbon"})), advice, says("The tower."))
    place = {"cwd": scene.workspace, "env": {"SEEPIENT_HOME": str(scene.directory / "home")}}
    printed = run(programs / "python", "coat.py", scene.model.url, **place)
    assert printed == "False It is warm.\nThe tower."
    assert scene.model.requests[1]["messages"][-1]["content"] == "21.5"

    assert seepient.__version__ in run(programs / "seepient", "--version")
    [package] = programs.parent.glob("lib/python*/site-packages/seepient")
    assert (package / "py.typed").exists()
    if not (package / "lib/seepient-script").exists() and not os.environ.get("CI"):
        pytest.skip("The library was built without QuickJS, so there is no helper to try.")
    (scene.workspace / "tool.json").write_text(json.dumps(SCRIPT))
    report = run(programs / "seepient", "tool", "test", "tool.json", "--input", "{}", **place)
    assert str(json.loads(report)["output"]) == "42"


def test_the_wheel_works_outside_the_checkout(scene):
    check_installation(scene, BIN)


def test_the_wheel_takes_only_glibc_and_zlib_from_the_system():
    package = Path(seepient.__file__).parent
    linked = re.findall(r"=> (/\S+)", run("ldd", package / "bin/seepient"))
    foreign = {Path(path).name for path in linked if not path.startswith(str(package.parent))}
    assert foreign <= {"libc.so.6", "libm.so.6", "libresolv.so.2", "libz.so.1"}


@pytest.mark.parametrize("place", ["/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem"])
def test_the_wheel_finds_the_authorities_of_another_distribution(tmp_path, place):
    if subprocess.call("bwrap --dev-bind / / true", shell=True) and not os.environ.get("CI"):
        pytest.skip("It takes bubblewrap to show the program another /etc.")
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = "req -x509 -newkey ed25519 -noenc -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    run("openssl", *request.split(), "-keyout", key, "-out", certificate)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    model = Model(says("Trusted."))
    model.socket = context.wrap_socket(model.socket, server_side=True)
    source = f"""if True:
        import seepient
        url = {model.url.replace("http:", "https:")!r}
        try:
            print(seepient.ask("Go", base_url=url, model="scripted", state_dir=False, tools=[]))
        except seepient.errors.ProviderError as error:
            print(error)
    """

    def ask_with_only(authorities):
        system = ["--dev-bind", "/", "/", "--tmpfs", "/etc", "--ro-bind", authorities, place]
        return run("bwrap", *system, BIN / "python", "-c", source)

    with model:
        assert ask_with_only(certificate) == "Trusted.\n"
        assert "network.caFile" in ask_with_only("/etc/ssl/certs/ca-certificates.crt")


def test_pip_builds_it_from_a_git_url(scene):
    repository, programs = scene.directory / "repository", scene.directory / "venv/bin"
    for name in ("cmake", "include", "src"):
        shutil.copytree(ROOT / name, repository / name, ignore=shutil.ignore_patterns("target"))
    for name in ("CMakeLists.txt", "LICENSE"):
        shutil.copy(ROOT / name, repository)
    git = ("git", "-C", repository, "-c", "user.name=Test", "-c", "user.email=test@example.com")
    for arguments in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "All of it"]):
        run(*git, *arguments)
    run(sys.executable, "-m", "venv", "--without-pip", programs.parent)
    # Without optimisation, which would only take longer.
    settings = ["-C", "cmake.build-type=None"]
    settings += ["-C", f"cmake.define.QUICKJS_PREFIX={os.environ['QUICKJS_PREFIX']}"]
    url = f"git+{repository.as_uri()}#subdirectory=src/bindings/python"
    run(sys.executable, "-m", "pip", "--python", programs / "python", "install", url, *settings)
    shutil.rmtree(repository)
    check_installation(scene, programs)


class Server:
    """The FastAPI example under uvicorn."""

    def __init__(self, scene):
        settings = scene.directory / "chat.json"
        settings.write_text(json.dumps(scene.document), encoding="utf-8-sig")
        environment = os.environ | {"CHAT_OPTIONS": str(settings), "CHAT_TOKEN": "t-1234"}
        with socket.create_server(("127.0.0.1", 0)) as listener:
            self.url = f"http://127.0.0.1:{listener.getsockname()[1]}"
            command = [sys.executable, "-m", "uvicorn", "--fd", str(listener.fileno())]
            command += ["--app-dir", ROOT / "examples/fastapi", "chat:app"]
            process = subprocess.Popen(command, env=environment, pass_fds=[listener.fileno()])
        scene.stack.enter_context(process)
        scene.stack.callback(process.kill)

    def post(self, path, body, token="t-1234"):
        headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        request = urllib.request.Request(self.url + path, json.dumps(body).encode(), headers)
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        return opener.open(request, timeout=PATIENCE)

    def status(self, *arguments):
        try:
            response = self.post(*arguments)
        except urllib.error.HTTPError as error:
            response = error
        with response:
            return response.status


def read_until(response, name):
    for line in response:
        if line == f"event: {name}\n".encode():
            return json.loads(response.readline().removeprefix(b"data: "))
    raise AssertionError(f"There was no {name} event.")


def test_fastapi_streams_takes_an_approval_and_aborts_when_the_client_leaves(scene):
    stall = Stall()
    scene.script(calls(("refund", {"order": 17})), says("It is refunded."), stall)
    server = Server(scene)
    assert server.status("/chat", {"prompt": "Go"}, "wrong") == 401
    assert server.status("/chat", {"prompt": "G\0o"}) == 422

    with server.post("/chat", {"prompt": "Refund 17"}) as response:
        assert response.headers["Content-Type"] == "text/event-stream"
        approval = read_until(response, "approval")
        path = f"/runs/{approval['runId']}/approvals/{approval['requestId']}"
        assert [server.status(path, {"allow": True}) for _ in range(2)] == [204, 404]
        assert read_until(response, "tool_result")["output"] == "Refunded."
        assert read_until(response, "done")["text"] == "It is refunded."

    with server.post("/chat", {"prompt": "Talk"}) as response:
        assert read_until(response, "text")["delta"] == "So"
    assert stall.was_closed()
