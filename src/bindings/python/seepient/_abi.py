"""The C functions, and the handles that own what they return."""

from __future__ import annotations

import ctypes
import functools
import os
from ctypes import byref, c_bool, c_char_p, c_int32, c_int64, c_size_t, c_uint32, c_uint64, c_void_p
from typing import Any

from . import _json, errors

HOME = os.path.dirname(os.path.abspath(__file__))

# A signature is the result, a colon and the arguments, with a letter for each.
TYPES: dict[str, Any] = {
    "-": None,
    "p": c_void_p,
    "s": c_char_p,
    "b": c_bool,
    "i": c_int32,
    "u": c_uint32,
    "I": c_int64,
    "U": c_uint64,
    "z": c_size_t,
}

# These return at once, so they keep the GIL: to get it back from a busy thread takes milliseconds.
QUICK = {
    "agent_abort": "-:p",
    "agent_free": "-:p",
    "audit_link": "-:sIsp",
    "cancel_free": "-:p",
    "cancel_new": "p:",
    "cancel_trigger": "-:p",
    "draft_delete_file": "-:ps",
    "draft_free": "-:p",
    "draft_header": "-:pss",
    "draft_http": "-:psspz",
    "draft_new": "p:iss",
    "draft_read_file": "-:ps",
    "draft_return": "-:ps",
    "draft_run": "-:pp",
    "draft_secret_header": "-:psss",
    "draft_write_file": "-:pspz",
    "error_details": "s:p",
    "error_free": "-:p",
    "error_message": "s:p",
    "error_retryable": "b:p",
    "error_status": "i:p",
    "event_allow": "i:pi",
    "event_answer_bytes": "i:ppz",
    "event_answer_draft": "i:ppp",
    "event_answer_json": "i:psp",
    "event_delta_count": "z:p",
    "event_deny": "i:ps",
    "event_dispatch": "-:pp",
    "event_fail": "i:ps",
    "event_free": "-:p",
    "event_get_type": "i:p",
    "event_is_open": "b:p",
    "event_json": "s:p",
    "event_put_artifact": "u:ppz",
    "event_request_id": "U:p",
    "event_result": "p:p",
    "event_retain": "p:p",
    "event_run_id": "s:p",
    "event_stream": "i:ps",
    "event_suspend": "i:pp",
    "event_tag": "U:p",
    "event_text": "p:p",
    "event_text_length": "z:p",
    "event_time": "I:p",
    "event_to_sse": "p:p",
    "options_add_middleware": "-:psppp",
    "options_copy": "p:p",
    "options_free": "-:p",
    "options_new": "p:",
    "options_on": "-:pippp",
    "options_set_cancel": "-:pp",
    "options_set_json": "i:psp",
    "options_set_runtime": "-:pp",
    "options_set_secret": "-:pss",
    "options_set_store": "-:pp",
    "queue_fd": "i:p",
    "queue_free": "-:p",
    "queue_mute": "-:pi",
    "queue_new": "p:",
    "queue_next": "p:pi",  # only ever with a timeout of 0
    "result_error": "p:p",
    "result_finish_reason": "s:p",
    "result_free": "-:p",
    "result_json": "s:p",
    "result_output": "p:p",
    "result_retain": "p:p",
    "result_run_id": "s:p",
    "result_text": "s:p",
    "run_abort": "-:p",
    "run_free": "-:p",
    "run_id": "s:p",
    "runtime_free": "-:p",
    "sse_headers": "p:",
    "status_name": "s:i",
    "store_free": "-:p",
    "store_new_requests": "p:ipU",
    "string_free": "-:p",
    "string_to_display": "p:sz",
    "value_free": "-:p",
    "value_to_json": "p:p",
    "version": "s:",
}

BLOCKING = {
    "agent_add_image": "i:pspzp",
    "agent_cancel_suspended": "i:pp",
    "agent_clear": "i:pp",
    "agent_export": "i:ppp",
    "agent_fork": "i:pspp",
    "agent_grants": "i:ppp",
    "agent_history": "i:ppp",
    "agent_import": "i:pszp",
    "agent_providers": "i:ppp",
    "agent_revoke_grant": "i:psp",
    "agent_select_tools": "i:ppzp",
    "agent_set_system_prompt": "i:psp",
    "agent_start": "i:pspUpp",
    "agent_start_resume": "i:ppUpp",
    "agent_steer": "i:psp",
    "agent_switch_model": "i:psp",
    "agent_update_providers": "i:psp",
    "agent_usage": "i:ppp",
    "approval_allow": "i:pspp",
    "approval_deny": "i:psspp",
    "approval_revoke": "i:psp",
    "approval_list": "i:pIIpp",
    "audit_list": "i:psIIpp",
    "audit_verify": "i:pspp",
    "create": "i:ppp",
    "create_chat": "i:ppp",
    "credential_list": "i:ppp",
    "credential_set": "i:pssp",
    "credential_remove": "i:psp",
    "doctor": "i:ppp",
    "explain": "i:psspp",
    "grant_list": "i:ppp",
    "grant_revoke": "i:psp",
    "mcp_call": "i:psspp",
    "mcp_list": "i:ppp",
    "mcp_login": "i:psp",
    "mcp_logout": "i:psp",
    "model_list": "i:pspp",
    "model_resolve": "i:ppp",
    "providers_update": "i:psp",
    "queue_work": "p:pi",
    "runtime_close": "i:pp",
    "runtime_new": "i:ppp",
    "session_delete": "i:psp",
    "session_resume": "i:pspp",
    "session_list": "i:pIIpp",
    "snapshot_open": "i:pszpp",
    "snapshot_take": "i:pspp",
    "start": "i:sppUpp",
    "store_check": "i:pp",
    "telemetry_flush": "i:pip",
    "tool_create": "i:pspp",
    "tool_delete": "i:pspp",
    "tool_get": "i:pspp",
    "tool_import": "i:psspp",
    "tool_list": "i:pspp",
    "tool_secret_list": "i:pspp",
    "tool_secret_remove": "i:psspp",
    "tool_secret_set": "i:pssspp",
    "tool_test": "i:psssspp",
    "tool_update": "i:psbpp",
    "tool_validate": "i:pssspp",
    "undo": "i:pspp",
    "webhook_deliver": "i:pUsbpp",
}


@functools.cache
def _load(loader: Any) -> Any:
    return loader(os.path.join(HOME, "lib", "libseepient.so.0"))


class _Library:
    """Binds each function on first use, so that importing the package loads nothing."""

    def __getattr__(self, name: str) -> Any:
        signature = QUICK.get(name) or BLOCKING.get(name)
        if not signature:
            raise AttributeError(name)
        function = _load(ctypes.PyDLL if name in QUICK else ctypes.CDLL)[f"seepient_{name}"]
        function.restype = TYPES[signature[0]]
        function.argtypes = [TYPES[letter] for letter in signature[2:]]
        setattr(self, name, function)
        return function


lib = _Library()


class Handle(c_void_p):
    """Owns a pointer. Whoever passes it to C holds a reference, so no call sees it freed."""

    def __init__(self, free: Any, pointer: int | None = None) -> None:
        self.free = free
        self.value = pointer

    def __del__(self) -> None:
        # Another finaliser of the same cycle may still use this, and C takes NULL safely.
        pointer, self.value = self.value, None
        if pointer:  # which it lacks if Ctrl-C came as this was made
            self.free(pointer)


def own(free: Any, pointer: int | None) -> Handle:
    """Takes the result of a function that gives NULL only if memory runs out."""
    if not pointer:
        raise MemoryError
    return Handle(free, pointer)


def encode(text: str) -> bytes:
    if "\0" in text:
        raise errors.InvalidArgumentError(
            "The text has a NUL character, at which it would be cut short. Remove or escape that."
        )
    return text.encode()


def optional(text: str | None) -> bytes | None:
    return None if text is None else encode(text)


def decode(text: bytes) -> str:
    return text.decode(errors="replace")


def strings(items: list[bytes]) -> Any:
    """An array that ends with NULL."""
    return (c_char_p * (len(items) + 1))(*items)


def take_string(pointer: int | None) -> bytes:
    return ctypes.string_at(own(lib.string_free, pointer))


def read_value(value: Handle | int) -> Any:
    return _json.loads(take_string(lib.value_to_json(value)))


def error_of(status: int, message: str) -> errors.Error:
    code = decode(lib.status_name(status))
    error = errors.BY_CODE.get(code, errors.Error)(message)
    error.code = code
    return error


def read_error(pointer: Handle | int) -> errors.Error:
    error = error_of(lib.error_status(pointer), decode(lib.error_message(pointer)))
    error.retryable = lib.error_retryable(pointer)
    error.details = _json.loads(lib.error_details(pointer))
    return error


def call(function: Any, *arguments: object) -> None:
    """Calls a function whose last argument is for an error, and raises that."""
    error = c_void_p()
    encoded = [encode(item) if isinstance(item, str) else item for item in arguments]
    if function(*encoded, byref(error)):
        raise read_error(own(lib.error_free, error.value))


def make(free: Any, function: Any, *arguments: object) -> Handle:
    """Calls a function that also gives a handle."""
    handle = Handle(free)
    call(function, *arguments, byref(handle))
    return handle


def fetch(function: Any, *arguments: object) -> Any:
    """Calls a function that also gives a value. One that comes with an error joins its details."""
    value = Handle(lib.value_free)
    try:
        call(function, *arguments, byref(value))
    except errors.Error as error:
        if value:
            error.details.update(read_value(value))
        raise
    return read_value(value)
