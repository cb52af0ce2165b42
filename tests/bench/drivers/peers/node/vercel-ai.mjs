// Vercel's AI SDK.
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { ToolLoopAgent, isStepCount, tool } from 'ai';
import { z } from 'zod';
import * as contract from './contract.mjs';

const provider = createOpenAICompatible({
  name: 'rig',
  baseURL: contract.baseURL,
  apiKey: contract.API_KEY,
  includeUsage: true,
});

function makeAgent(model, add) {
  const addTool = tool({
    description: contract.TOOL_DESCRIPTION,
    inputSchema: z.object({ a: z.number(), b: z.number() }),
    execute: async ({ a, b }) => add(a, b),
  });
  const agent = new ToolLoopAgent({
    model: provider(model),
    instructions: contract.SYSTEM_PROMPT,
    tools: { add: addTool },
    stopWhen: isStepCount(contract.MAX_STEPS),
    telemetry: { isEnabled: false },
  });

  return async function ask(prompt, onText) {
    const { textStream } = await agent.stream({ prompt });
    for await (const delta of textStream) onText(delta);
  };
}

await contract.drive(makeAgent);
