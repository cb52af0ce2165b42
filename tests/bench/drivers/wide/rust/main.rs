//! The wide suite's driver for the Rust binding. tests/bench/README.md has its contract.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use seepient::{Agent, Options, Result, Risk, Scope, Tool};

static STARTED: AtomicUsize = AtomicUsize::new(0);

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Saying {
    text: String,
}

async fn lane(options: Options, prompt: String, runs: usize) -> Result<()> {
    while STARTED.fetch_add(1, Relaxed) < runs {
        println!("{}", options.prompt(&prompt).await?.text());
    }
    Ok(())
}

fn ask_at_once(options: &Options, prompt: &str, runs: usize, concurrency: usize) -> Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().build()?;
    let start = |_| runtime.spawn(lane(options.clone(), prompt.into(), runs));
    Vec::from_iter((0..concurrency).map(start))
        .into_iter()
        .try_for_each(|task| runtime.block_on(task).expect("no task panics"))
}

fn main() -> std::result::Result<(), Box<dyn std::error::Error>> {
    let words = Vec::from_iter(std::env::args());
    let prompt = std::io::read_to_string(std::io::stdin())?;
    let echo = Tool::new("echo", "Returns its text", |Saying { text }, _| Ok(text));
    let options = Options::new()
        .json_text(std::fs::read(&words[1])?)
        .tool(echo.risk(Risk::Safe))
        .on_approval(|approval| approval.allow(Scope::Once));

    match Vec::from_iter(words[2..].iter().map(String::as_str))[..] {
        ["ask", runs, "1"] => {
            for _ in 0..runs.parse()? {
                println!("{}", options.ask(&prompt)?.text());
            }
        }
        ["ask", runs, lanes] => ask_at_once(&options, &prompt, runs.parse()?, lanes.parse()?)?,
        ["chat", turns] => {
            let agent = Agent::new(&options)?;
            for _ in 0..turns.parse()? {
                println!("{}", agent.chat(&prompt)?.text());
            }
        }
        ["list", run] => {
            for row in options.admin().audit_rows(Some(run), 0, 1000)? {
                println!("{}", row.hash);
            }
        }
        ["verify"] => println!("{}", options.admin().verify_audit(None)?["head"]),
        _ => return Err("unknown verb".into()),
    }
    Ok(())
}
