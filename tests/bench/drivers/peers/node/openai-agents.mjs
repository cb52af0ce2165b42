// The OpenAI Agents SDK.
import * as agents from '@openai/agents';
import OpenAI from 'openai';
import { z } from 'zod';
import * as contract from './contract.mjs';

agents.setTracingDisabled(true);
agents.setOpenAIAPI('chat_completions');
agents.setDefaultOpenAIClient(new OpenAI({ baseURL: contract.baseURL, apiKey: contract.API_KEY }));

function isTextDelta(event) {
  return event.type === 'raw_model_stream_event' && event.data.type === 'output_text_delta';
}

function makeAgent(model, add) {
  const addTool = agents.tool({
    name: 'add',
    description: contract.TOOL_DESCRIPTION,
    parameters: z.object({ a: z.number(), b: z.number() }),
    execute: async ({ a, b }) => add(a, b),
  });
  const agent = new agents.Agent({
    name: 'rig',
    model,
    instructions: contract.SYSTEM_PROMPT,
    tools: [addTool],
  });

  return async function ask(prompt, onText) {
    const events = await agents.run(agent, prompt, { stream: true, maxTurns: contract.MAX_STEPS });
    for await (const event of events) {
      if (isTextDelta(event)) onText(event.data.delta);
    }
    await events.completed;
  };
}

await contract.drive(makeAgent);
