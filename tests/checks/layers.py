#!/usr/bin/env python3
"""Fails if a file in src/ includes a header from a layer that it may not use."""

import re
import sys
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2] / "src"

# What each layer stands on directly. It may also use whatever those stand on.
BELOW = {
    "core": ["api"],
    "api": ["agent"],
    "agent": ["providers", "tools", "gate", "stores"],
    "providers": ["io", "stores"],
    "tools": ["base"],
    "gate": ["brokers", "stores"],
    "brokers": ["io"],
    "stores": ["io"],
    "io": ["os"],
    "os": ["base"],
    "base": [],
    "cli": [],
    "script": ["os"],
}

# Dependencies that only one place may call.
OWNERS = {
    "cjson/": "base/json.c",
    "quickjs/": "script/",
    "sqlite3.h": ("stores/", "brokers/sql/", "io/libraries.c"),
    "uv.h": "io/",
    "libpq-fe.h": "io/postgres/",
    "linux/": "os/",
    "yaml.h": "base/yaml.c",
}


def usable(layer):
    return {layer}.union(*map(usable, BELOW[layer]))


def faults(path):
    name = path.relative_to(SOURCE).as_posix()
    allowed = usable(name.split("/")[0])
    for header in re.findall(r'^\s*#\s*include\s*[<"](.+?)[>"]', path.read_text(), re.M):
        layer = header.split("/")[0]
        if ".." in header or (layer in BELOW and layer not in allowed):
            yield f"{name} may not include {header}"
        for dependency, owner in OWNERS.items():
            if header.startswith(dependency) and not name.startswith(owner):
                yield f"{name} may not include {header}; only {owner} does"


found = [fault for path in sorted(SOURCE.rglob("*.[ch]")) for fault in faults(path)]
sys.exit("\n".join(found) or None)
