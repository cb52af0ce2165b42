#!/usr/bin/env python3
"""Writes src/declarations.rs from the headers. With --check, fails if that would change it."""

import difflib
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[3]
OUTPUT = HERE / "src" / "declarations.rs"

PREAMBLE = """\
// Written by generate.py from include/seepient/. Do not edit.

use core::ffi::{c_char, c_void};
use core::marker::{PhantomData, PhantomPinned};
"""
OPAQUE = "{ _data: [u8; 0], _marker: PhantomData<(*mut u8, PhantomPinned)> }"
SCALARS = {"void": "c_void", "char": "c_char", "bool": "bool", "double": "f64", "size_t": "usize"}
SCALARS |= {f"{c}int{bits}_t": f"{c or 'i'}{bits}" for c in ("", "u") for bits in (8, 16, 32, 64)}
RESERVED = {"self", "type", "ref", "fn", "in", "match"}


def rust_type(c_type: str) -> str:
    base, *levels = (level.split() for level in c_type.split("*"))
    [name] = (word for word in base if word != "const")
    rust = name if name.startswith("seepient_") else SCALARS[name]
    for pointee in [base, *levels][:-1]:
        rust = f"*{'const' if 'const' in pointee else 'mut'} {rust}"
    return rust


def variable(declaration: str) -> str:
    if found := re.fullmatch(r"(.+)\(\*(\w+)\)\((.*)\)", declaration):
        return f"{found[2]}: {function_pointer(found[1], found[3])}"
    [(c_type, name, array)] = re.findall(r"^(.+?)(\w+)(\[\w*\])?$", declaration)
    return f"{name}{'_' * (name in RESERVED)}: {rust_type(c_type + '*' * bool(array))}"


def signature(result: str, parameters: str) -> str:
    listed = ", ".join(variable(p.strip()) for p in parameters.split(",") if p != "void")
    return f"({listed})" + ("" if result.strip() == "void" else f" -> {rust_type(result)}")


def function_pointer(result: str, parameters: str) -> str:
    return f'Option<unsafe extern "C" fn{signature(result, parameters)}>'


def translate(header: str) -> Iterator[str]:
    header = re.sub(r"/\*.*?\*/", "", header, flags=re.DOTALL)
    for name, value in re.findall(r'#define (\w+) (\d+|".*")$', header, re.MULTILINE):
        yield f"pub const {name}: {'usize' if value.isdigit() else '&str'} = {value};"
    header = " ".join(re.sub(r"#.*", "", header).split())

    functions, alias = [], None
    for item in re.findall(r" ?((?:[^;{]|\{.*?\})+);", header):
        if found := re.fullmatch(r"SEEPIENT_API (.+?)(\w+)\((.*)\)", item):
            functions.append(f"pub fn {found[2]}{signature(found[1], found[3])};")
        elif found := re.fullmatch(r"typedef struct (\w+) \1", item):
            yield f"#[repr(C)] pub struct {found[1]} {OPAQUE}"
        elif found := re.fullmatch(r"typedef struct (\w+) \{ (.*); \} \1", item):
            fields = ", ".join(f"pub {variable(field)}" for field in found[2].split("; "))
            yield f"#[repr(C)] #[derive(Clone, Copy)] pub struct {found[1]} {{ {fields} }}"
        elif found := re.fullmatch(r"typedef (.+)\(\*(\w+)\)\((.*)\)", item):
            yield f"pub type {found[2]} = {function_pointer(found[1], found[3])};"
        elif found := re.fullmatch(r"typedef (\w+) (\w+)", item):
            alias = found[2]
            yield f"pub type {alias} = {rust_type(found[1])};"
        elif found := re.fullmatch(r"enum \{ (.*?),? \}", item):
            for name, value in (member.split(" = ") for member in found[1].split(", ")):
                yield f"pub const {name}: {alias} = {value};"
        else:
            sys.exit(f"generate.py cannot translate this declaration: {item}")
    if functions:
        yield f'unsafe extern "C" {{ {" ".join(functions)} }}'


def generate() -> str:
    source = PREAMBLE
    for path in sorted((ROOT / "include" / "seepient").glob("*.h")):
        if items := list(translate(path.read_text())):
            source += "\n".join([f"\n// {path.name}\n", *items, ""])
    rustfmt = ["rustfmt", "--edition", "2024", "--config-path", str(HERE.parent)]
    return subprocess.check_output(rustfmt, input=source, text=True)


if __name__ == "__main__":
    fresh = generate()
    if sys.argv[1:] != ["--check"]:
        OUTPUT.write_text(fresh)
    elif fresh != (stale := OUTPUT.read_text()):
        print(*difflib.unified_diff(stale.splitlines(), fresh.splitlines()), sep="\n")
        sys.exit(f"The headers have changed. Run {Path(__file__).resolve().relative_to(ROOT)}")
