//! Waiting, streaming, cancelling and failing.

use std::future::poll_fn;
use std::pin::Pin;
use std::sync::{Arc, mpsc};

use futures_core::{FusedStream, Stream};
use seepient::*;

use crate::rig::*;

fn name(event: &Event) -> String {
    format!("{event:?}").split('(').next().unwrap().into()
}

fn echo() -> Tool {
    Tool::new("echo", "Echoes.", |Word { word }, _| Ok(word))
}

#[test]
fn an_iterator_and_a_stream_give_the_same_events() {
    let options = || scripted([calls("echo", json!({"word": "é"})), says("Done.")]).tool(echo());
    let events = Vec::from_iter(options().prompt("Go").events().unwrap().map(Result::unwrap));
    let names = Vec::from_iter(events.iter().map(name));
    assert_eq!(
        names.join(" "),
        "ModelStart ModelEnd ToolCall ToolResult Step ModelStart Text ModelEnd Step Done"
    );
    assert!(matches!(&events[2], Event::ToolCall(call) if call.arguments == json!({"word": "é"})));
    assert!(matches!(&events[3], Event::ToolResult(call) if call.output == "é" && call.success));
    assert!(matches!(&events[7], Event::ModelEnd(end) if end.usage.total_tokens == 15));

    let mut run = options().prompt("Go").stream().unwrap();
    let mut streamed = Vec::new();
    while let Some(event) =
        executor().block_on(poll_fn(|context| Pin::new(&mut run).poll_next(context)))
    {
        streamed.push(name(&event.unwrap()));
    }
    assert_eq!(streamed, names);
    assert!(run.is_terminated());
    assert_fails(executor().block_on(run.finish()), ErrorKind::Stale);
}

#[test]
fn hooks_get_events_that_the_reader_left_out() {
    let (seen, log) = Log::new();
    let log_text = log.clone();
    let options = scripted([says("Hi.")])
        .on_text(move |text| log_text(text.to_owned()))
        .on_event([EventKind::Done], move |event| log(name(event)));
    let events = options.prompt("Go").only([EventKind::Step]).events().unwrap();
    assert_eq!(Vec::from_iter(events.map(|event| name(&event.unwrap()))), ["Step", "Done"]);
    assert_eq!(seen.take(), ["Hi.", "Done"]);
}

#[test]
fn a_hook_for_the_log_turns_it_on() {
    let (lines, log) = Log::new();
    let options = scripted([says("Hi.")]).on_event([EventKind::Log], move |event| {
        if let Event::Log(line) = event {
            log(line.data["event"].clone());
        }
    });
    options.ask("Go").unwrap();
    assert_eq!(lines.take(), ["run.start", "model.end", "run.end"]);
}

#[test]
fn text_merges_for_a_slow_task() {
    let executor = executor();
    let mut run = base().prompt("Go").only([EventKind::Text]).stream().unwrap();
    let Some(Ok(Event::Model(step))) = executor.block_on(run.next_event()) else { panic!() };
    for piece in ["a", "é", "c"] {
        step.stream(piece).unwrap();
        catch_up(EventKind::Text);
    }
    let Some(Ok(Event::Text(delta))) = executor.block_on(run.next_event()) else { panic!() };
    assert_eq!((&*delta, delta.pieces), ("aéc", 3));
}

#[test]
fn a_frame_never_waits() {
    let (options, steps) = by_hand();
    let mut run = options.prompt("Go").only([]).events().unwrap();
    let step = loop {
        assert!(run.try_next().is_none());
        if let Ok(step) = steps.try_recv() {
            break step;
        }
        std::thread::yield_now();
    };
    assert!(run.try_next().is_none() && !run.is_done());
    step.answer("Now.").unwrap();
    assert_eq!(run.finish().unwrap().text(), "Now.");
}

#[test]
fn dropping_an_iterator_a_stream_or_a_future_cancels_the_run() {
    let mut events = base().prompt("Go").only([]).events().unwrap();
    let Some(Ok(Event::Model(step))) = events.next() else { panic!() };
    let _kept = events.handle().clone();
    drop(events);
    assert_fails(step.answer("Late."), ErrorKind::Stale);

    let executor = executor();
    let mut run = base().prompt("Go").only([]).stream().unwrap();
    let Some(Ok(Event::Model(step))) = executor.block_on(run.next_event()) else { panic!() };
    assert!(step.is_open());
    drop(run);
    assert!(!step.is_open());

    let (options, steps) = by_hand();
    let task = executor.spawn(options.prompt("Go").into_future());
    let step = steps.recv_timeout(PATIENCE).unwrap();
    task.abort();
    assert!(executor.block_on(task).unwrap_err().is_cancelled());
    assert!(!step.is_open());
}

#[test]
fn an_abort_keeps_what_the_run_had() {
    let mut run = base().prompt("Go").only([EventKind::Text]).events().unwrap();
    let Some(Ok(Event::Model(step))) = run.next() else { panic!() };
    step.stream("So far").unwrap();
    assert!(matches!(run.next(), Some(Ok(Event::Text(_)))));
    let handle = run.handle().clone();
    handle.abort();
    let error = assert_fails(run.finish(), ErrorKind::Aborted);
    let partial = error.partial().unwrap();
    assert_eq!((partial.text(), partial.run_id()), ("So far", handle.id()));
    assert_eq!(partial.finish_reason(), FinishReason::Aborted);
}

#[test]
fn a_token_or_a_closed_runtime_ends_a_run_on_another_thread() {
    let (cancel, runtime) = (Cancel::new(), Runtime::new(&Options::new()).unwrap());
    let (options, steps) = by_hand();
    let ends = |options: Options, stop: &dyn Fn()| {
        let asking = std::thread::spawn(move || options.ask("Go"));
        let _step = steps.recv_timeout(PATIENCE).unwrap();
        stop();
        assert_fails(asking.join().unwrap(), ErrorKind::Aborted);
    };
    ends(options.clone().cancel(&cancel), &|| cancel.trigger());
    ends(options.clone().runtime(&runtime), &|| runtime.close().unwrap());
    assert_fails(options.runtime(&runtime).ask("Go"), ErrorKind::Closed);
}

#[test]
fn a_failed_run_has_its_calls() {
    let options = scripted([calls("echo", json!({"word": "a"}))]).tool(echo()).max_steps(2);
    let error =
        assert_fails(executor().block_on(options.prompt("Go").into_future()), ErrorKind::MaxSteps);
    let made = error.partial().unwrap().tool_calls();
    assert_eq!(Vec::from_iter(made.iter().map(|call| &*call.result)), ["a", "a"]);
    assert_eq!(error.partial().unwrap().to_json()["finishReason"], "max_steps");
}

#[test]
fn a_wrong_option_is_never_lost() {
    let good = scripted([says("Hi.")]);
    let misspelt = good.clone().json(json!({"maxStep": 1})).max_steps(3);
    assert_has(assert_fails(misspelt.ask("Go"), ErrorKind::InvalidOption), "maxSteps");
    let cut = good.clone().system_prompt("Be kind.\0Or not.");
    assert_has(assert_fails(Agent::new(&cut), ErrorKind::InvalidArgument), "NUL");
    assert_fails(good.prompt("a\0b").stream(), ErrorKind::InvalidArgument);
    assert_fails(good.clone().temperature(f64::NAN).ask("Go"), ErrorKind::InvalidOption);
    let saved = good.clone().json_text("\u{feff}{\r\n\"maxTokens\": 7\r\n}");
    assert_eq!(saved.ask("Go").unwrap().text(), "Hi.");
    assert_eq!(good.ask("Go").unwrap().text(), "Hi.");
}

#[test]
fn structured_output_is_checked_against_its_type() {
    #[derive(Debug, PartialEq, serde::Deserialize, schemars::JsonSchema)]
    enum Shape {
        Dot,
        Group { parts: Vec<Shape>, id: Option<u64> },
    }
    #[derive(Debug, serde::Deserialize, schemars::JsonSchema)]
    struct Drawing {
        shape: Shape,
    }
    let valid = r#"{"shape": {"Group": {"parts": ["Dot"], "id": 18446744073709551615}}}"#;
    let drawing: Drawing = scripted([says(r#"{"shape": 1}"#), says(valid)]).extract("Go").unwrap();
    assert_eq!(drawing.shape, Shape::Group { parts: vec![Shape::Dot], id: Some(u64::MAX) });

    let plain = scripted([says("Hi.")]).ask("Go").unwrap();
    let error = assert_fails(plain.output::<Drawing>(), ErrorKind::InvalidOutput);
    assert_eq!(error.partial().unwrap().text(), "Hi.");
}

#[test]
fn a_number_too_large_for_rust_does_not_spoil_a_result() {
    let step =
        json!({"toolCalls": [{"name": "echo", "arguments": r#"{"word": "a", "n": 1e999}"#}]});
    let answer = scripted([step, says("Done.")]).tool(echo()).ask("Go").unwrap();
    assert_eq!(answer.tool_calls()[0].arguments, json!({"word": "a", "n": null}));
}

#[test]
fn open_runs_take_no_threads_or_descriptors() {
    const RUNS: usize = 500;
    let count = |directory| std::fs::read_dir(directory).unwrap().count();
    let (executor, (options, steps)) = (executor(), by_hand());
    let tasks = Vec::from_iter(
        (0..RUNS).map(|n| executor.spawn(options.prompt(n.to_string()).into_future())),
    );
    let open = Vec::from_iter((0..RUNS).map(|_| steps.recv_timeout(PATIENCE).unwrap()));
    // Other tests have some of both.
    assert!(count("/proc/self/task") < RUNS && count("/proc/self/fd") < RUNS);
    for step in open {
        let prompt = step.data()["messages"][0]["content"].take();
        step.answer(prompt.as_str().unwrap()).unwrap();
    }
    for (n, task) in tasks.into_iter().enumerate() {
        assert_eq!(executor.block_on(task).unwrap().unwrap().text(), n.to_string());
    }
}

#[test]
fn runs_that_are_dropped_at_any_moment_disturb_no_other() {
    let options = scripted([says("Hi.")]);
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                let executor = tokio::runtime::Builder::new_current_thread().build().unwrap();
                for round in 0..200 {
                    let mut run = options.prompt("Go").stream().unwrap();
                    (0..round % 6).for_each(|_| drop(executor.block_on(run.next_event())));
                    drop(run);
                    let whole = options.prompt("Go").stream().unwrap().finish();
                    assert_eq!(executor.block_on(whole).unwrap().text(), "Hi.");
                }
            });
        }
    });
}

#[test]
fn functions_are_dropped_with_the_last_that_uses_them() {
    let held = Arc::new(());
    let (in_tool, in_approver) = (held.clone(), held.clone());
    let options = scripted([says("Hi.")])
        .tool(Tool::new("count", "Counts.", move |NoArguments {}, _| {
            Ok(Arc::strong_count(&in_tool))
        }))
        .on_approval(move |approval| approval.deny(&format!("{in_approver:?}")));
    let run = Agent::new(&options).unwrap().prompt("Go").events().unwrap();
    drop(options);
    assert_eq!(Arc::strong_count(&held), 3);
    let answer = run.finish().unwrap();
    assert_eq!((Arc::strong_count(&held), answer.text()), (1, "Hi."));
}

#[test]
fn server_sent_events_have_approvals_that_are_kept() {
    let (place, (keep, kept)) = (Place::new(), mpsc::channel());
    let options = place.around(scripted([writes(), says("Written.")])).tool("write_file");
    let options = options.on_approval(move |approval| keep.send(approval).or(Ok(())));
    let (mut sse, executor, mut names) =
        (options.prompt("Go").sse().unwrap(), executor(), Vec::new());
    while let Some(frame) =
        executor.block_on(poll_fn(|context| Pin::new(&mut sse).poll_next(context)))
    {
        let (name, data) = frame.strip_prefix("event: ").unwrap().split_once("\ndata: ").unwrap();
        if name == "approval" {
            let approval = kept.try_recv().unwrap();
            assert_eq!(data.parse::<Value>().unwrap()["requestId"], approval.id());
            approval.allow(Scope::Once).unwrap();
        }
        names.push(name.to_owned());
    }
    assert_eq!(names, ["tool_call", "approval", "tool_result", "text", "done"]);
    assert_eq!(place.read("plan.txt").unwrap(), "A plan.\n");
    assert_eq!(Sse::headers().next(), Some(("Content-Type", "text/event-stream")));
    assert_eq!(Sse::headers().count(), 3);
}

#[test]
fn nothing_shows_a_key_or_steers_a_terminal() {
    let options = base().api_key("sk-hidden").tool(echo().with("key", "sk-hidden".into()));
    assert!(!format!("{options:?} {:?}", options.prompt("Go")).contains("sk-hidden"));
    assert!(!escape_for_terminal("a\x1b[2J\0b").contains(['\x1b', '\0']));
}
