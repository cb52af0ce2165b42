// The wide suite's yardstick for MCP, with the official client: mcp-client.mjs ENTRY CALLS
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';

const [entry, calls] = process.argv.slice(2).map((word) => JSON.parse(word));
const client = new Client({ name: 'bench', version: '1' });
await client.connect(
  entry.url
    ? new StreamableHTTPClientTransport(new URL(entry.url))
    : new StdioClientTransport({ ...entry, stderr: 'ignore' }),
);
await client.listTools();
for (let i = 0; i < calls; i++) {
  const result = await client.callTool({ name: 'echo', arguments: { message: 'hello' } });
  if (result.content[0].text !== 'Echo: hello') throw new Error('A call failed.');
}
await client.close();
