//! The tasks that every binding does: `scenarios TASK OPTIONS`. See `tests/bindings/README.md`.

mod stores;

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use schemars::JsonSchema;
use seepient::{
    Agent, Draft, Event, NoArguments, Operation, Options, Result, Risk, Scope, Tool, Value, json,
};
use serde::{Deserialize, Serialize};

#[derive(Deserialize, JsonSchema)]
struct Sum {
    a: i64,
    b: i64,
}

#[derive(Deserialize, JsonSchema)]
struct Note {
    text: String,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct City {
    city: String,
    population: u64,
}

fn add(count: Arc<AtomicU32>) -> Tool {
    Tool::new("add", "Adds two numbers.", move |Sum { a, b }, _| {
        count.fetch_add(1, Ordering::Relaxed);
        Ok(a.checked_add(b).ok_or("The sum is too large.")?)
    })
}

fn ask(options: &Options) -> Value {
    match options.ask("Go") {
        Ok(answer) => json!({
            "text": answer.text(),
            "finishReason": answer.finish_reason(),
            "totalTokens": answer.usage().total_tokens,
        }),
        Err(error) => json!({
            "code": error.kind().code(),
            "text": error.partial().map_or("", |partial| partial.text()),
        }),
    }
}

async fn stream(options: &Options, workspace: &Path) -> Result<Value> {
    let (mut run, mut text) = (options.prompt("Go").stream()?, String::new());
    while let Some(event) = run.next_event().await {
        if let Event::Text(piece) = event? {
            text.push_str(&piece);
            std::fs::write(workspace.join("seen"), "")?;
        }
    }
    Ok(json!({"text": text}))
}

fn abort(options: &Options) -> Result<Value> {
    for event in options.prompt("Go").events()? {
        if let Event::Text(_) = event? {
            break;
        }
    }
    Ok(ask(options))
}

fn host(options: Options) -> Result<Value> {
    let sums = Arc::new(AtomicU32::new(0));
    let explode = Tool::new::<NoArguments, String>("explode", "Fails.", |_, _| panic!("boom"));
    let answer = options.tool(add(sums.clone())).tool(explode).ask("Go")?;
    Ok(json!({"text": answer.text(), "sums": sums.load(Ordering::Relaxed)}))
}

fn prepared(options: Options) -> Result<Value> {
    let save =
        Tool::prepared("save_note", "Saves a note.", &[Operation::CommitFiles], |note: Note, _| {
            Ok(Draft::new(Risk::Edit, "Save a note", "").write_file("note.txt", note.text))
        });
    let mut report = json!({});
    for event in options.tool(save).approval_events().prompt("Go").events()? {
        match event? {
            Event::Approval(approval) => {
                report["diff"] = approval.diff().into();
                approval.allow(Scope::Once)?;
            }
            Event::Done(answer) => report["text"] = answer.text().into(),
            _ => {}
        }
    }
    Ok(report)
}

fn deny(options: Options) -> Result<Value> {
    let answer = options.on_approval(|approval| approval.deny("Not today.")).ask("Go")?;
    Ok(json!({"text": answer.text()}))
}

fn chat(options: &Options) -> Result<Value> {
    let agent = Agent::new(options)?;
    agent.chat("One")?;
    Ok(json!({"text": agent.chat("Two")?.text()}))
}

fn resume(options: &Options) -> Result<Value> {
    let agent = Agent::open(options, "talk")?;
    let messages = agent.history()?.len();
    Ok(json!({"text": agent.chat("Three")?.text(), "messages": messages}))
}

fn approve(options: &Options) -> Result<Value> {
    let waiting = options.admin().approvals(0, 1)?.remove(0);
    options.admin().allow(&waiting.action_digest)?;
    let answer = Agent::open(options, &waiting.session_id)?.resume().wait()?;
    Ok(json!({"text": answer.text()}))
}

fn own_stores(options: Options) -> Result<Value> {
    let checked = stores::all()?.iter().map(|store| store.check()).collect::<Result<Vec<()>>>()?;
    let options = stores::all()?.iter().fold(options, Options::store).tool(add(Arc::default()));
    Agent::new(&options.clone().session("talk"))?.chat("One")?;
    let answer = Agent::open(&options, "talk")?.chat("Two")?;
    let audit = options.admin().verify_audit(None)?;
    Ok(json!({"checked": checked.len(), "text": answer.text(), "auditRows": audit["rows"]}))
}

async fn many(options: &Options) -> Result<Value> {
    let start = |n| tokio::spawn(options.prompt(format!("run {n}")).into_future());
    let mut texts = Vec::new();
    for task in Vec::from_iter((0..50).map(start)) {
        texts.push(task.await.expect("no task panics")?.to_string());
    }
    Ok(json!({"texts": texts}))
}

fn main() -> Result<()> {
    let [_, task, given] = &Vec::from_iter(std::env::args())[..] else {
        panic!("usage: scenarios TASK OPTIONS");
    };
    let given: Value = given.parse()?;
    let options = Options::new().json(&given);
    let workspace = Path::new(given["cwd"].as_str().unwrap_or("."));
    let executor = tokio::runtime::Runtime::new()?;
    let report = match &**task {
        "ask" => ask(&options),
        "stream" => executor.block_on(stream(&options, workspace))?,
        "abort" => abort(&options)?,
        "host" => host(options)?,
        "prepared" => prepared(options)?,
        "deny" => deny(options)?,
        "structured" => json!(options.extract::<City>("Go")?),
        "chat" => chat(&options)?,
        "resume" => resume(&options)?,
        "approve" => approve(&options)?,
        "stores" => own_stores(options)?,
        "many" => executor.block_on(many(&options))?,
        _ => panic!("there is no task {task}"),
    };
    println!("{report}");
    Ok(())
}
