"""Where a job takes place: its directories and servers, and the running and checking of it."""

import json
import os
import shutil
import signal
import socket
import subprocess
import time
from pathlib import Path
from subprocess import DEVNULL, PIPE

from measure import ENVIRONMENT
from verify import ContractError

from .model import Script

TIMEOUT_SECONDS = 120
NGHTTPX = "/usr/sbin/nghttpx"


def command_arguments(job):
    """What makes the `seepient` command do the job, or None if nothing does."""
    match job.verb:
        case _ if job.command or job.needs_host:
            return job.command
        case ("ask", 1, 1):
            return ("ask",)
        case ("chat", _):
            return ("chat", "--session", job.options["sessionId"])
        case ("verify",):
            return ("audit", "verify")
        case ("list", run):
            return ("audit", "list", run, "--json")
    return None


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Stage:
    def __init__(self, directory, programs, server, cleanup):
        self.directory, self.programs, self.server = Path(directory), programs, server
        self.cleanup = cleanup
        self.workspace, self.state = self.directory / "workspace", self.directory / "state"
        self.keeps_state = False
        self.origin = f"http://127.0.0.1:{server.port}"
        self.environment = {**ENVIRONMENT, "HOME": str(self.directory / "home")}
        self.workspace.mkdir()
        (self.directory / "home").mkdir()

    def write(self, name, text):
        path = self.workspace / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def holds(self, name, text):
        return (self.workspace / name).read_text() == text

    def start(self, command, **how):
        """Starts a server, which lasts as long as the stage."""
        child = self.cleanup.enter_context(subprocess.Popen(command, stdin=DEVNULL, **how))
        self.cleanup.callback(child.kill)
        return child

    def start_front(self, protocol):
        """Returns the options that lead through nghttpx, which offers only this protocol."""
        key, certificate = self.directory / "key.pem", self.directory / "certificate.pem"
        request = "openssl req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=b"
        files = ["-keyout", key, "-out", certificate]
        naming = ["-addext", "subjectAltName=IP:127.0.0.1"]
        subprocess.run([*request.split(), *naming, *files], check=True, capture_output=True)
        port = free_port()
        flags = (
            f"--conf=/dev/null --single-process --no-ocsp --npn-list={protocol} "
            "--backend-connections-per-frontend=0 "
            f"--frontend=127.0.0.1,{port} --backend=127.0.0.1,{self.server.port}"
        )
        front = self.start([NGHTTPX, *flags.split(), key, certificate], stderr=DEVNULL)
        while front.poll() is None:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    network = {"caFile": str(certificate)}
                    return {"baseUrl": f"https://127.0.0.1:{port}/v1", "network": network}
            time.sleep(0.01)
        raise ContractError("nghttpx did not start")

    def set(self, job):
        """Makes this the job that execute() runs."""
        self.job, self.server.script = job, Script(job)
        options = {
            "baseUrl": f"{self.origin}/v1",
            "model": "m",
            "cwd": str(self.workspace),
            "stateDir": str(self.state),
            "tools": [],
            "maxSteps": len(job.steps) + 1,
            "retry": {"maxAttempts": 1},
            **(self.start_front(job.front) if job.front else {}),
            **job.options,
        }
        (self.directory / "options.json").write_text(json.dumps(options))

    def command_line(self, interface):
        """None if the interface does not reach the job."""
        options = self.directory / "options.json"
        if interface == "command":
            words = command_arguments(self.job)
            return words and [self.programs / "seepient", *words, "--options", options]
        verb = self.job.verb
        return verb and [self.programs / f"bench-wide-{interface}", options, *map(str, verb)]

    def meter(self, command, prompt=""):
        """Returns what the command used, and what it printed."""
        report, given, printed, errors = (self.directory / name for name in "rgpe")
        given.write_text(prompt)
        with given.open() as stdin, printed.open("w") as stdout, errors.open("w") as stderr:
            child = subprocess.Popen(
                [self.programs / "bench-meter", report, *command],
                stdin=stdin,
                stdout=stdout,
                stderr=stderr,
                env=self.environment,
                start_new_session=True,
            )
        try:
            if child.wait(TIMEOUT_SECONDS) != 0:
                raise ContractError(errors.read_text()[-800:].strip() or "it failed in silence")
        except subprocess.TimeoutExpired:
            raise ContractError(f"it took over {TIMEOUT_SECONDS} s") from None
        finally:
            if child.poll() is None:
                os.killpg(child.pid, signal.SIGKILL)
                child.wait()
        return json.loads(report.read_text()), printed.read_text()

    def execute(self, interface, wrapper=()):
        """Runs the job once, and returns what it used. Raises ContractError if it went wrong."""
        job = self.job
        if not self.keeps_state:
            shutil.rmtree(self.state, ignore_errors=True)
        if job.prepare:
            job.prepare()
        script = self.server.script
        script.rewind()
        is_chat = interface == "command" and command_arguments(job)[0] == "chat"
        prompt = f"{job.prompt}\n" * job.answers if is_chat else job.prompt
        usage, printed = self.meter([*wrapper, *self.command_line(interface)], prompt)

        if script.faults or script.answers != job.answers * job.asks_model:
            raise ContractError(f"the model gave {script.answers} answers, with {script.faults}")
        if printed.count(job.prints or job.answer) < max(job.answers, 1):
            raise ContractError(f"it printed {printed[:200]!r}")
        if job.check and not job.check():
            raise ContractError("it left the wrong files")
        return usage

    def lay_down(self, job):
        """Runs a job whose state is the input of the next."""
        self.keeps_state = True
        self.set(job)
        self.execute("c")

    def share_state(self, name, make):
        """Keeps the state that make() leaves, for all the scenarios that ask for it by this name."""
        self.state, self.keeps_state = self.directory.parent / name, True
        if not self.state.exists():
            make()

    def seepient(self, *words):
        """Runs the command, untimed, on the state that is kept, and returns what it printed."""
        self.keeps_state = True
        environment = {**self.environment, "SEEPIENT_HOME": str(self.state)}
        command = [self.programs / "seepient", *words]
        done = subprocess.run(command, env=environment, stdin=DEVNULL, stdout=PIPE, stderr=PIPE)
        if done.returncode:
            raise ContractError(done.stderr.decode()[-800:])
        return done.stdout.decode()
