//! Rig, as a driver for the contract in tests/bench/README.md.

use std::convert::Infallible;
use std::error::Error;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use futures::{StreamExt, TryStreamExt, stream};
use rig_agent::prelude::{Agent, AgentBuilder, MultiTurnStreamItem};
use rig_core::providers::openai::{OpenAI, OpenAIConfig};
use rig_core::streaming::{Item, StreamEvent};
use rig_core::tool::{Tool, ToolContext};
use serde::Deserialize;
use serde_json::{Value, json};

type Outcome<T> = Result<T, Box<dyn Error + Send + Sync>>;

const PAD_LINE: &str = "\n\tif (name == \"café\") return join(dir, \"a\\b\"); // padding lines";
const MAX_STEPS: usize = 1000;

static PROMPTS_USED: AtomicU32 = AtomicU32::new(0);
static TOOL_CALLS: AtomicU32 = AtomicU32::new(0);

struct Add {
    pad_lines: usize,
}

#[derive(Deserialize)]
struct Operands {
    a: i64,
    b: i64,
}

impl Tool for Add {
    const NAME: &'static str = "add";
    type Args = Operands;
    type Output = String;
    type Error = Infallible;

    fn description(&self) -> String {
        "Add two numbers".into()
    }

    fn parameters(&self) -> Value {
        json!({
            "type": "object",
            "properties": {"a": {"type": "number"}, "b": {"type": "number"}},
            "required": ["a", "b"],
        })
    }

    async fn call(&self, _: &mut ToolContext, operands: Operands) -> Result<String, Infallible> {
        TOOL_CALLS.fetch_add(1, Relaxed);
        Ok((operands.a + operands.b).to_string() + &PAD_LINE.repeat(self.pad_lines))
    }
}

/// Returns the number of text deltas, and their CRC-32.
async fn run_once(agent: Agent) -> Outcome<(u32, u32)> {
    let prompt = format!("run {}", PROMPTS_USED.fetch_add(1, Relaxed));
    let mut items = agent.prompt(prompt).max_turns(MAX_STEPS).stream();
    let (mut answer, mut deltas) = (String::new(), 0);
    while let Some(item) = items.try_next().await? {
        if let MultiTurnStreamItem::StreamAssistantItem(Item::Event(event)) = item
            && let StreamEvent::Text { text, .. } = event
            && !text.is_empty()
        {
            answer.push_str(&text);
            deltas += 1;
        }
    }
    let (words, seal) = answer.rsplit_once('#').ok_or("the text has no seal")?;
    let crc = crc32fast::hash(words.as_bytes());
    if seal != format!("{crc:08x}") {
        return Err("the text does not match its checksum".into());
    }
    Ok((deltas, crc))
}

async fn run_workload(client: &OpenAI, workload: &str) -> Outcome<()> {
    let [model, runs, concurrency] = workload.split(':').collect::<Vec<_>>()[..] else {
        return Err("a workload is MODEL:RUNS:CONCURRENCY".into());
    };
    let pad_lines = match model.split('-').collect::<Vec<_>>()[..] {
        ["tools", _, padding] => padding.parse::<usize>()? / PAD_LINE.len(),
        _ => 0,
    };
    let agent = AgentBuilder::new(client.chat(model))
        .preamble("You are a helpful assistant.")
        .tool(Add { pad_lines })
        .build();

    let mut answers = stream::iter(0..runs.parse::<u32>()?)
        .map(|_| tokio::spawn(run_once(agent.clone())))
        .buffer_unordered(concurrency.parse()?);
    let (mut text_deltas, mut crc_sum) = (0, 0u32);
    while let Some(answer) = answers.try_next().await? {
        let (deltas, crc) = answer?;
        text_deltas += deltas;
        crc_sum = crc_sum.wrapping_add(crc);
    }
    let tool_calls = TOOL_CALLS.swap(0, Relaxed);
    println!("ok {runs} {text_deltas} {tool_calls} {crc_sum}");
    Ok(())
}

// One thread spares Rig the hand-overs of Tokio's default runtime.
#[tokio::main(flavor = "current_thread")]
async fn main() -> Outcome<()> {
    let mut arguments = std::env::args().skip(1);
    let usage = "usage: DRIVER http://127.0.0.1:PORT/v1 MODEL:RUNS:CONCURRENCY...";
    let url = arguments.next().ok_or(usage)?;
    let client = OpenAIConfig::new("rig").with_base_url(url).client();
    for workload in arguments {
        run_workload(&client, &workload).await?;
        std::io::stdin().read_line(&mut String::new())?;
    }
    Ok(())
}
