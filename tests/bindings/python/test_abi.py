"""The binding against the headers."""

import re
from pathlib import Path

import seepient
from seepient import _abi, _events, _options
from support import ROOT

HEADERS = "".join(path.read_text() for path in (ROOT / "include/seepient").glob("*.h"))
DECLARATIONS = re.sub(r"/\*.*?\*/", "", HEADERS, flags=re.S)
BOUND = _abi.QUICK | _abi.BLOCKING

REACHED_OTHERWISE = {
    "A queue for each run": "ask agent_chat agent_resume",
    "Run.request": "queue_find_request",
    "The same keys in JSON": "options_add_host_tool options_add_image options_add_prepared_tool "
    "options_add_tool options_add_tool_json options_set_api_key options_set_base_url "
    "options_set_consent_mode options_set_cwd options_set_max_steps options_set_max_tokens "
    "options_set_model options_set_output_schema options_set_principal options_set_provider "
    "options_set_state_dir options_set_system_prompt options_set_temperature",
    "Stores as requests": "error_new store_new_audit store_new_credentials store_new_ledger "
    "store_new_policy store_new_sessions store_new_tools",
    "Its twin that takes a length": "event_answer",
    "The exception's class": "result_status",
    "The json module": "event_argument event_data event_tool_name result_data string_to_json "
    "value_bool value_first value_get value_integer value_key value_next value_number value_parse "
    "value_string value_type",
}
LETTERS = {
    "void": "-",
    "bool": "b",
    "int32_t": "i",
    "uint32_t": "u",
    "int64_t": "I",
    "uint64_t": "U",
    "size_t": "z",
    "seepient_callback": "p",
    "seepient_release": "p",
}


def letter(declaration):
    if "*" in declaration or "[" in declaration:
        return "s" if re.fullmatch(r"const char \*\w*", declaration.strip()) else "p"
    kind = declaration.split()[0]
    return LETTERS.get(kind) or LETTERS[re.search(rf"typedef (\w+) {kind};", DECLARATIONS)[1]]


def constants(pattern):
    return {name: int(number) for name, number in re.findall(rf"{pattern} = (\d+),", DECLARATIONS)}


def test_every_export_is_bound_and_used_or_reached_in_another_way():
    exports = re.findall(r"seepient_(\w+);", (ROOT / "cmake/seepient.map").read_text())
    assert sorted(exports) == sorted([*BOUND, *" ".join(REACHED_OTHERWISE.values()).split()])
    source = "".join(path.read_text() for path in Path(seepient.__file__).parent.glob("*.py"))
    assert set(re.findall(r"\blib\.(\w+)", source)) == set(BOUND)


def test_each_signature_is_that_of_the_header():
    declared = {}
    for result, name, listed in re.findall(
        r"^SEEPIENT_API ([\w\s*]+?)seepient_(\w+)\((.*?)\);", DECLARATIONS, re.S | re.M
    ):
        if name not in BOUND:
            continue
        arguments = [] if listed == "void" else listed.split(",")
        declared[name] = f"{letter(result)}:{''.join(map(letter, arguments))}"
    assert declared | {"event_text": "p:p"} == BOUND  # which may hold NULs


def test_every_status_has_an_exception():
    names = re.findall(r"SEEPIENT_(\w+) = \d+", (ROOT / "include/seepient/error.h").read_text())
    assert set(seepient.errors.BY_CODE) == set(names) - {"OK"}


def test_every_event_has_its_number_and_a_typed_handler():
    numbers = constants(r"SEEPIENT_(?:EVENT|REQUEST)_(\w+)")
    of_runs = {name.lower(): number for name, number in numbers.items() if "STORE" not in name}
    assert of_runs == _events.NUMBERS
    typed = re.findall(r"^ +on_(\w+):", Path(_options.__file__).read_text(), re.M)
    assert set(typed) == set(of_runs) - {"before_run", "after_run"}
