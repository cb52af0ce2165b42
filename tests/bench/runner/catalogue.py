"""The drivers that the runner knows by name, and how each is installed."""

import functools
import re
import subprocess
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

DRIVERS = Path(__file__).resolve().parents[1] / "drivers"
PEERS = DRIVERS / "peers"


class Peer(NamedTuple):
    family: str  # the argument of peers/install.sh
    package: str
    program: str


FLOORS = {"floor-raw": "libcurl alone", "floor-cjson": "libcurl and cJSON: the floor"}
OURS = {
    "seepient": "libseepient",
    "seepient-durable": "libseepient, each step synced",
    "seepient-bundled": "libseepient, dependencies linked in",
}
BINDINGS = {"cpp": "C++", "rust": "Rust", "go": "Go", "python": "Python"}
# A binding's other way of running: its title, and its program or its environment.
VARIANTS = {
    "seepient-rust-async": ("Rust, on a Tokio task", "rust", {"SEEPIENT_BENCH_ASYNC": "1"}),
    "seepient-go-goroutine": ("Go, a goroutine a call", "go", {"SEEPIENT_BENCH_TOOL": "goroutine"}),
    "seepient-python-asyncio": ("Python, with asyncio", "python-asyncio", {}),
}
COMPILED_PEERS = {
    "rig": Peer("rig", "rig-core", "release/bench-rig"),
    "fantasy": Peer("fantasy", "charm.land/fantasy", "bench-fantasy"),
}
SCRIPTED_PEERS = {
    "pi-agent": Peer("node", "@mariozechner/pi-agent-core", "pi-agent.mjs"),
    "vercel-ai": Peer("node", "ai", "vercel-ai.mjs"),
    "openai-agents": Peer("node", "@openai/agents", "openai-agents.mjs"),
    "py-openai": Peer("python", "openai", "py_openai.py"),
    "py-openai-agents": Peer("python", "openai-agents", "py_openai_agents.py"),
    "py-pydantic-ai": Peer("python", "pydantic-ai-slim", "py_pydantic_ai.py"),
}
ALL_PEERS = COMPILED_PEERS | SCRIPTED_PEERS
NAMES = (*FLOORS, *OURS, *(f"seepient-{language}" for language in BINDINGS), *VARIANTS, *ALL_PEERS)

# For each family: its language, and the file that pins its versions.
FAMILIES = {
    "rig": ("Rust", "Cargo.toml"),
    "fantasy": ("Go", "go.mod"),
    "node": ("Node", "package.json"),
    "python": ("Python", "requirements.txt"),
}


@dataclass
class Driver:
    name: str
    command: list
    environment: dict = field(default_factory=dict)
    only_workloads: tuple = ()
    reads_bodies: bool = True
    runtime: str = "compiled"  # or "node" or "python": see workloads.adapt()

    def takes(self, workload):
        return not self.only_workloads or workload in self.only_workloads


@functools.cache
def install_peers(family):
    """Returns the directory that holds them."""
    return Path(subprocess.check_output([PEERS / "install.sh", family], text=True).strip())


@functools.cache
def install_binding(language, programs):
    """Leaves its drivers among the programs."""
    script = DRIVERS / "bindings" / language / "install.sh"
    subprocess.run([script, programs.parent], check=True, stdout=2)


def title(name):
    """What the tables call a driver."""
    if peer := ALL_PEERS.get(name):
        language, pins = FAMILIES[peer.family]
        pin = rf'(?m)(?:^|[" ]){re.escape(peer.package)}[\[" =]\D*([\d.]+)'
        version = re.search(pin, (PEERS / peer.family / pins).read_text())[1]
        return f"{language}: `{peer.package}` {version}"
    if language := BINDINGS.get(name.removeprefix("seepient-")):
        return f"libseepient from {language}"
    if name in VARIANTS:
        return f"libseepient from {VARIANTS[name][0]}"
    return (FLOORS | OURS).get(name, name)


def peer_driver(name, peer):
    directory = install_peers(peer.family)
    match peer.family:
        case "node":
            return Driver(name, [directory / "node", directory / peer.program], runtime="node")
        case "python":
            command = [directory / "bin/python", "-B", PEERS / "python" / peer.program]
            return Driver(name, command, runtime="python")
    return Driver(name, [directory / peer.program])


def known_driver(name, programs):
    """Returns the driver with one of NAMES, after installing it if need be."""
    seepient = [programs / "seepient-bench-driver"]
    match name:
        case "floor-raw" | "floor-cjson":
            return Driver(name, [programs / f"bench-{name}"], reads_bodies=name != "floor-raw")
        case "seepient":
            return Driver(name, seepient)
        case "seepient-durable":
            environment = {"SEEPIENT_BENCH_RISK": "undeclared"}
            return Driver(name, seepient, environment, only_workloads=("loop",))
        case "seepient-bundled":
            directory = programs.parent / "bundled"
            subprocess.run([DRIVERS / "bundled.sh", directory], check=True, stdout=2)
            environment = {"LD_LIBRARY_PATH": str(directory.resolve() / "lib")}
            return Driver(name, seepient, environment, only_workloads=("cold",))
        case _ if name in ALL_PEERS:
            return peer_driver(name, ALL_PEERS[name])
    _, program, environment = VARIANTS.get(name, ("", name.removeprefix("seepient-"), {}))
    language = program.split("-")[0]
    install_binding(language, programs)
    return Driver(
        name,
        [programs / f"bench-seepient-{program}"],
        environment,
        only_workloads=("stream", "drip", "loop") if name in VARIANTS else (),
        runtime="python" if language == "python" else "compiled",
    )
