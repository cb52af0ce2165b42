// The driver contract (tests/bench/README.md) for the Node.js peers.
import { createInterface } from 'node:readline';
import { crc32 } from 'node:zlib';

export const API_KEY = 'rig';
export const SYSTEM_PROMPT = 'You are a helpful assistant.';
export const TOOL_DESCRIPTION = 'Add two numbers';
export const MAX_STEPS = 1000;

const PAD_LINE = '\n\tif (name == "café") return join(dir, "a\\b"); // padding lines';
const PAD_LINE_BYTES = 64;
const SEAL_LENGTH = 9;

const [url = '', ...workloads] = process.argv.slice(2);
if (!/^http:\/\/127\.0\.0\.1:\d+\/v1$/.test(url) || workloads.length === 0) {
  console.error('usage: DRIVER http://127.0.0.1:PORT/v1 MODEL:RUNS:CONCURRENCY...');
  process.exit(2);
}
export const baseURL = url;

let promptsUsed = 0;

function padLines(model) {
  const [kind, , padding = 0] = model.split('-');
  return kind === 'tools' ? Math.floor(padding / PAD_LINE_BYTES) : 0;
}

function checkedCrc(text) {
  const crc = crc32(text.slice(0, -SEAL_LENGTH));
  if (!text.endsWith(`#${crc.toString(16).padStart(8, '0')}`)) {
    throw new Error('the text does not match its checksum');
  }
  return crc;
}

async function runOnce(ask, tally) {
  let text = '';
  await ask(`run ${promptsUsed++}`, (delta) => {
    if (!delta) return;
    tally.textDeltas++;
    text += delta;
  });
  tally.crcSum = (tally.crcSum + checkedCrc(text)) % 2 ** 32;
}

async function runWorkload(workload, makeAgent) {
  const [model, runs, concurrency] = workload.split(':');
  const tally = { textDeltas: 0, toolCalls: 0, crcSum: 0 };
  const lines = padLines(model);
  const ask = makeAgent(model, (a, b) => {
    tally.toolCalls++;
    return `${a + b}${PAD_LINE.repeat(lines)}`;
  });

  let runsLeft = Number(runs);
  async function lane() {
    while (runsLeft-- > 0) await runOnce(ask, tally);
  }
  await Promise.all(Array.from({ length: Number(concurrency) }, lane));
  console.log(`ok ${runs} ${tally.textDeltas} ${tally.toolCalls} ${tally.crcSum}`);
}

// makeAgent(model, add) returns an async function (prompt, onText) that does one run.
export async function drive(makeAgent) {
  const input = createInterface({ input: process.stdin })[Symbol.asyncIterator]();
  for (const workload of workloads) {
    await runWorkload(workload, makeAgent);
    await input.next();
  }
  process.exit(0); // idle connections would keep the process alive
}
