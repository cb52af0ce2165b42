"""OpenAI's Python SDK. It has no agent loop, so the simplest one is written out here."""

import json

import contract

ADD_TOOL = {
    "type": "function",
    "function": {
        "name": "add",
        "description": "Add two numbers",
        "parameters": {
            "type": "object",
            "properties": {"a": {"type": "number"}, "b": {"type": "number"}},
            "required": ["a", "b"],
        },
    },
}


def make_agent(client, model, add):
    async def ask_model(messages, on_text):
        """Returns the id and the arguments of the answer's tool call, or two empty strings."""
        call_id = arguments = ""
        chunks = await client.chat.completions.create(
            model=model,
            messages=messages,
            tools=[ADD_TOOL],
            stream=True,
            stream_options={"include_usage": True},
        )
        async for chunk in chunks:
            for choice in chunk.choices:
                if choice.delta.content:
                    on_text(choice.delta.content)
                for piece in choice.delta.tool_calls or ():
                    call_id = piece.id or call_id
                    arguments += piece.function.arguments or ""
        return call_id, arguments

    async def ask(prompt, on_text):
        messages = [
            {"role": "system", "content": contract.SYSTEM_PROMPT},
            {"role": "user", "content": prompt},
        ]
        while True:
            call_id, arguments = await ask_model(messages, on_text)
            if not call_id:
                return
            function = {"name": "add", "arguments": arguments}
            call = {"id": call_id, "type": "function", "function": function}
            result = await add(**json.loads(arguments))
            messages += [
                {"role": "assistant", "tool_calls": [call]},
                {"role": "tool", "tool_call_id": call_id, "content": result},
            ]

    return ask


contract.drive(make_agent)
