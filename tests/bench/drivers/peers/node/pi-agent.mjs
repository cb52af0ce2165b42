// The agent core of pi.
import { Agent } from '@mariozechner/pi-agent-core';
import { Type } from '@mariozechner/pi-ai';
import * as contract from './contract.mjs';

function describeModel(name) {
  return {
    id: name,
    name,
    api: 'openai-completions',
    provider: 'rig',
    baseUrl: contract.baseURL,
    reasoning: false,
    input: ['text'],
    cost: { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 },
    contextWindow: 1_000_000,
    maxTokens: 32_000,
  };
}

function isTextDelta(event) {
  return event.type === 'message_update' && event.assistantMessageEvent.type === 'text_delta';
}

function makeAgent(modelName, add) {
  const model = describeModel(modelName);
  const addTool = {
    name: 'add',
    label: 'Add',
    description: contract.TOOL_DESCRIPTION,
    parameters: Type.Object({ a: Type.Number(), b: Type.Number() }),
    execute: async (_id, { a, b }) => ({
      content: [{ type: 'text', text: add(a, b) }],
      details: {},
    }),
  };

  return async function ask(prompt, onText) {
    // In this library an agent is one conversation, so it cannot be shared between runs.
    const agent = new Agent({
      initialState: { systemPrompt: contract.SYSTEM_PROMPT, model, tools: [addTool] },
      getApiKey: () => contract.API_KEY,
    });
    agent.subscribe((event) => {
      if (isTextDelta(event)) onText(event.assistantMessageEvent.delta);
    });
    await agent.prompt(prompt);
    if (agent.state.errorMessage) throw new Error(agent.state.errorMessage);
  };
}

await contract.drive(makeAgent);
