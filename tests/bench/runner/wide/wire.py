"""A model's answers in each protocol, as lists of server-sent events."""

import json
from typing import NamedTuple

SLOT = "\0"  # where a delta goes in its event
USAGE = {"input_tokens": 10, "output_tokens": 10}


class Call(NamedTuple):
    id: str
    name: str
    arguments: str


def compact(value):
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


def event(data):
    name = f"event: {data['type']}\n" if "type" in data else ""
    return f"{name}data: {compact(data)}\n\n"


def deltas(data, text, size):
    """An event for each `size` characters of the text."""
    before, after = event(data).split(compact(SLOT))
    quote = json.encoder.encode_basestring
    return [before + quote(text[at : at + size]) + after for at in range(0, len(text), size)]


def openai_chat(text, calls, size):
    head = {"id": "chatcmpl-7Qh3", "object": "chat.completion.chunk", "created": 1, "model": "m"}

    def chunk(delta, reason=None):
        return {**head, "choices": [{"index": 0, "delta": delta, "finish_reason": reason}]}

    events = [event(chunk({"role": "assistant"})), *deltas(chunk({"content": SLOT}), text, size)]
    for index, call in enumerate(calls):
        start = {"index": index, "id": call.id, "type": "function", "function": {"name": call.name}}
        piece = {"index": index, "function": {"arguments": SLOT}}
        events.append(event(chunk({"tool_calls": [start]})))
        events += deltas(chunk({"tool_calls": [piece]}), call.arguments, size)
    usage = {**head, "choices": [], "usage": {"prompt_tokens": 10, "completion_tokens": 10}}
    reason = "tool_calls" if calls else "stop"
    return [*events, event(chunk({}, reason)), event(usage), "data: [DONE]\n\n"]


def openai_responses(text, calls, size):
    def item(index, empty, whole, kind, content):
        place = {"output_index": index}
        delta = {"type": f"response.{kind}.delta", "item_id": empty["id"], **place, "delta": SLOT}
        output.append({**empty, **whole, "status": "completed"})
        return [
            event({"type": "response.output_item.added", **place, "item": empty}),
            *deltas({**delta, "content_index": 0, "sequence_number": 7}, content, size),
            event({"type": "response.output_item.done", **place, "item": output[-1]}),
        ]

    output = []
    events = [event({"type": "response.created", "response": {"id": "resp_7Qh3"}})]
    if text:
        message = {"type": "message", "id": "msg_7Qh3", "role": "assistant", "content": []}
        whole = {"content": [{"type": "output_text", "text": text}]}
        events += item(0, message, whole, "output_text", text)
    for index, call in enumerate(calls):
        empty = {
            "type": "function_call",
            "id": f"fc_{index}",
            "call_id": call.id,
            "name": call.name,
        }
        whole = {"arguments": call.arguments}
        events += item(len(output), empty, whole, "function_call_arguments", call.arguments)
    response = {"id": "resp_7Qh3", "status": "completed", "output": output, "usage": USAGE}
    return [*events, event({"type": "response.completed", "response": response})]


def anthropic(text, calls, size):
    def block(index, start, delta, content):
        return [
            event({"type": "content_block_start", "index": index, "content_block": start}),
            *deltas({"type": "content_block_delta", "index": index, "delta": delta}, content, size),
            event({"type": "content_block_stop", "index": index}),
        ]

    message = {"id": "msg_7Qh3", "role": "assistant", "content": [], "usage": USAGE}
    events = [event({"type": "message_start", "message": message})]
    if text:
        events += block(0, {"type": "text", "text": ""}, {"type": "text_delta", "text": SLOT}, text)
    for index, call in enumerate(calls, bool(text)):
        start = {"type": "tool_use", "id": call.id, "name": call.name, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": SLOT}
        events += block(index, start, delta, call.arguments)
    reason = {"stop_reason": "tool_use" if calls else "end_turn"}
    end = {"type": "message_delta", "delta": reason, "usage": USAGE}
    return [*events, event(end), event({"type": "message_stop"})]


def gemini(text, calls, size):
    """This protocol sends each call whole."""

    def chunk(parts, **ending):
        return {
            "candidates": [{"content": {"parts": parts, "role": "model"}, **ending, "index": 0}],
            "usageMetadata": {"promptTokenCount": 10, "candidatesTokenCount": 10},
            "modelVersion": "m",
            "responseId": "7Qh3",
        }

    parts = [
        {"functionCall": {"id": call.id, "name": call.name, "args": json.loads(call.arguments)}}
        for call in calls
    ]
    return [*deltas(chunk([{"text": SLOT}]), text, size), event(chunk(parts, finishReason="STOP"))]


PROTOCOLS = {
    "openai-chat": openai_chat,
    "openai-responses": openai_responses,
    "anthropic": anthropic,
    "gemini": gemini,
}
