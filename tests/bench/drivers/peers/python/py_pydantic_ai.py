"""Pydantic AI, whose instrumentation is off unless it is asked for."""

import contract
from pydantic_ai import Agent, UsageLimits
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider

LIMITS = UsageLimits(request_limit=contract.MAX_STEPS)


def make_agent(client, model, add):
    agent = Agent(
        OpenAIChatModel(model, provider=OpenAIProvider(openai_client=client)),
        instructions=contract.SYSTEM_PROMPT,
        tools=[add],
    )

    async def ask(prompt, on_text):
        async with agent.run_stream(prompt, usage_limits=LIMITS) as result:
            async for delta in result.stream_text(delta=True, debounce_by=None):
                on_text(delta)

    return ask


contract.drive(make_agent)
