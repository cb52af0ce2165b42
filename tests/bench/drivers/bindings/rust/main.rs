//! The Rust binding, with the gate and the SQLite audit on. One run at a time is read by a blocking
//! iterator, and several by tokio tasks. With SEEPIENT_BENCH_ASYNC set, all are read by tasks.

use std::io::{self, Write};
use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering::Relaxed};

use schemars::JsonSchema;
use seepient::{Event, EventKind, Options, Result, Risk, Tool, Turn};
use serde::Deserialize;

const PAD_LINE: &str = "\n\tif (name == \"café\") return join(dir, \"a\\b\"); // padding lines";
const SEAL_LENGTH: usize = 9;

static NEXT_RUN: AtomicUsize = AtomicUsize::new(0);
static TEXT_DELTAS: AtomicUsize = AtomicUsize::new(0);
static TOOL_CALLS: AtomicUsize = AtomicUsize::new(0);
static CRC_SUM: AtomicU32 = AtomicU32::new(0);

#[derive(Deserialize, JsonSchema)]
struct Sum {
    a: f64,
    b: f64,
}

fn options(url: &str, model: &str) -> Options {
    let padding = model.strip_prefix("tools-").and_then(|rest| rest.split_once('-'));
    let padding: usize = padding.map_or(0, |(_, bytes)| bytes.parse().expect("PAD is a number"));
    let padding = PAD_LINE.repeat(padding / PAD_LINE.len());
    let add = Tool::new("add", "Add two numbers", move |Sum { a, b }, _| {
        TOOL_CALLS.fetch_add(1, Relaxed);
        Ok(format!("{}{padding}", a + b))
    });
    Options::new()
        .base_url(url)
        .api_key("rig")
        .model(model)
        .system_prompt("You are a helpful assistant.")
        .max_steps(1000)
        .tool(add.risk(Risk::Safe))
}

fn next_turn(options: &Options) -> Turn {
    options.prompt(format!("run {}", NEXT_RUN.fetch_add(1, Relaxed))).only([EventKind::Text])
}

fn take(event: Event, text: &mut String) {
    match event {
        Event::Text(delta) => {
            TEXT_DELTAS.fetch_add(delta.pieces, Relaxed);
            text.push_str(&delta);
        }
        Event::Done(_) => {
            let (sealed, seal) = text.split_at(text.len() - SEAL_LENGTH);
            let crc = crc32fast::hash(sealed.as_bytes());
            assert_eq!(seal, format!("#{crc:08x}"), "the text does not match its checksum");
            CRC_SUM.fetch_add(crc, Relaxed);
            text.clear();
        }
        _ => {}
    }
}

fn run_blocking(options: &Options, runs: usize) -> Result<()> {
    let mut text = String::new();
    for _ in 0..runs {
        for event in next_turn(options).events()? {
            take(event?, &mut text);
        }
    }
    Ok(())
}

async fn run_until(options: Options, last: usize) -> Result<()> {
    let mut text = String::new();
    while NEXT_RUN.load(Relaxed) < last {
        let mut run = next_turn(&options).stream()?;
        while let Some(event) = run.next_event().await {
            take(event?, &mut text);
        }
    }
    Ok(())
}

fn run_async(options: &Options, runs: usize, concurrency: usize) -> Result<()> {
    let last = NEXT_RUN.load(Relaxed) + runs;
    tokio::runtime::Builder::new_current_thread().build()?.block_on(async {
        let start = |_| tokio::spawn(run_until(options.clone(), last));
        for task in Vec::from_iter((0..concurrency).map(start)) {
            task.await.expect("no task panics")?;
        }
        Ok(())
    })
}

fn main() -> std::result::Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args().skip(1);
    let url = arguments.next().ok_or("usage: DRIVER URL MODEL:RUNS:CONCURRENCY...")?;
    for workload in arguments {
        let [model, runs, concurrency] = Vec::from_iter(workload.split(':'))[..] else {
            return Err("a workload is MODEL:RUNS:CONCURRENCY".into());
        };
        let (options, runs, concurrency) =
            (options(&url, model), runs.parse()?, concurrency.parse()?);
        if concurrency == 1 && std::env::var_os("SEEPIENT_BENCH_ASYNC").is_none() {
            run_blocking(&options, runs)?;
        } else {
            run_async(&options, runs, concurrency)?;
        }
        let (deltas, calls) = (TEXT_DELTAS.swap(0, Relaxed), TOOL_CALLS.swap(0, Relaxed));
        println!("ok {runs} {deltas} {calls} {}", CRC_SUM.swap(0, Relaxed));
        io::stdout().flush()?;
        io::stdin().read_line(&mut String::new())?;
    }
    Ok(())
}
