"""The OpenAI Agents SDK for Python."""

import agents
import contract
from openai.types.responses import ResponseTextDeltaEvent

agents.set_tracing_disabled(True)


def make_agent(client, model, add):
    agent = agents.Agent(
        name="rig",
        instructions=contract.SYSTEM_PROMPT,
        model=agents.OpenAIChatCompletionsModel(model=model, openai_client=client),
        tools=[agents.function_tool(add)],
    )

    async def ask(prompt, on_text):
        result = agents.Runner.run_streamed(agent, prompt, max_turns=contract.MAX_STEPS)
        async for event in result.stream_events():
            if event.type == "raw_response_event" and isinstance(
                event.data, ResponseTextDeltaEvent
            ):
                on_text(event.data.delta)

    return ask


contract.drive(make_agent)
