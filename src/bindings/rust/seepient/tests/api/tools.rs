//! Tools on the three rungs.

use std::sync::{Arc, mpsc};
use std::thread;

use seepient::*;
use tokio::sync::Barrier;

use crate::rig::*;

fn outcome(options: Options, tool: Tool) -> (bool, String) {
    let call = options.tool(tool).ask("Go").unwrap().tool_calls().remove(0);
    (call.success, call.result)
}

fn one_call(arguments: Value) -> Options {
    scripted([calls("it", arguments), says("Done.")])
}

fn returning<R: IntoReply + 'static>(reply: fn() -> Result<R, ToolError>) -> (bool, String) {
    outcome(one_call(json!({})), Tool::new("it", "", move |NoArguments {}, _| reply()))
}

#[test]
fn strings_go_as_they_are_and_the_rest_as_json() {
    #[derive(serde::Serialize)]
    struct Point {
        y: u8,
        x: u8,
    }
    assert_eq!(returning(|| Ok("say \"é\"\n")), (true, "say \"é\"\n".into()));
    assert_eq!(returning(|| Ok(String::from("\"quoted\""))), (true, "\"quoted\"".into()));
    assert_eq!(returning(|| Ok(Point { y: 1, x: 2 })), (true, r#"{"y":1,"x":2}"#.into()));
    assert_eq!(returning(|| Ok(u128::MAX)), (true, u128::MAX.to_string()));
}

#[test]
fn an_error_or_a_panic_is_the_tools_error() {
    let fails = |(success, result): (bool, String), part| {
        assert!(!success);
        assert_has(result, part);
    };
    fails(returning(|| Ok("x".parse::<u8>()?)), "invalid digit");
    fails(returning::<()>(|| Err("no\0way".into())), "no\u{fffd}way");
    fails(returning::<()>(|| panic!("boom {}", 1)), "boom 1");
    fails(returning::<()>(|| std::panic::panic_any(7)), "panicked");
    fails(returning(|| Ok(Draft::new(Risk::Safe, "", ""))), "Tool::prepared");

    let late = Tool::new_async::<NoArguments, (), _>("it", "", |_, _| async {
        tokio::task::yield_now().await;
        panic!("late")
    });
    fails(outcome(one_call(json!({})), late), "late");
    let early =
        Tool::new_async("it", "", |NoArguments {}, _| -> std::future::Ready<Result<(), _>> {
            panic!("early")
        });
    fails(outcome(one_call(json!({})), early), "early");
}

#[test]
fn arguments_that_fit_the_schema_but_not_the_type_go_back_to_the_model() {
    let tool = Tool::new("it", "", |Word { word }, _| Ok(word)).schema(json!({"type": "object"}));
    let (success, result) = outcome(one_call(json!({})), tool);
    assert!(!success && !result.contains("column"));
    assert_has(result, "missing field `word`");
}

#[test]
fn a_schema_has_the_doc_comments_and_nothing_of_rust() {
    #[derive(serde::Deserialize, schemars::JsonSchema)]
    struct Visit {
        /// Where to.
        _town: Word,
    }
    let (options, sent) = watched([says("Hi.")]);
    let options = options.tool(Tool::manual::<Visit>("go", "Goes."));
    options.tool(Tool::manual::<NoArguments>("wait", "Waits.")).ask("Go").unwrap();
    let tools = sent.take()[0]["tools"].to_string();
    assert_has(&tools, "Where to.");
    for noise in ["$ref", "$schema", "Visit", "has none"] {
        assert!(!tools.contains(noise), "{tools}");
    }
}

#[test]
fn a_tool_runs_on_the_callers_thread_and_knows_its_call() {
    let caller = thread::current().id();
    let tool = Tool::new("it", "", move |NoArguments {}, call| {
        Ok(json!([
            thread::current().id() == caller,
            call.name(),
            call.principal(),
            call.metadata()
        ]))
    });
    let options = one_call(json!({})).json(json!({"metadata": {"user": 7}}));
    assert_eq!(outcome(options, tool).1, r#"[true,"it","sdk-user",{"user":7}]"#);
}

#[test]
fn a_tool_can_ask_another_model() {
    let inner = scripted([says("Inner.")]);
    let tool = Tool::new("it", "", move |NoArguments {}, _| Ok(inner.ask("Go")?.to_string()));
    assert_eq!(outcome(one_call(json!({})), tool), (true, "Inner.".into()));
}

#[test]
fn async_calls_of_one_step_are_in_progress_together() {
    let options = || {
        let both = Arc::new(Barrier::new(2));
        let call = |word| json!({"name": "meet", "arguments": {"word": word}});
        let meet = Tool::new_async("meet", "", move |Word { word }, _| {
            let both = both.clone();
            async move {
                both.wait().await;
                Ok(word)
            }
        });
        scripted([json!({"toolCalls": [call("a"), call("b")]}), says("Done.")]).tool(meet)
    };
    let executor = executor();
    let awaited = executor.block_on(executor.spawn(options().prompt("Go").into_future())).unwrap();
    for answer in [awaited, options().ask("Go")] {
        let results = answer.unwrap().tool_calls().into_iter().map(|call| call.result);
        assert_eq!(Vec::from_iter(results), ["a", "b"]);
    }
}

#[test]
fn an_abort_drops_an_async_tool() {
    let (alive, watch) = mpsc::channel();
    let alive = std::sync::Mutex::new(Some(alive));
    let stalls = Tool::new_async("it", "", move |NoArguments {}, _| {
        let alive = alive.lock().unwrap().take().unwrap();
        async move {
            alive.send(())?;
            std::future::pending::<Result<(), _>>().await
        }
    });
    let mut run = one_call(json!({})).tool(stalls).prompt("Go").only([]).events().unwrap();
    let handle = run.handle().clone();
    let aborting = thread::spawn(move || {
        watch.recv_timeout(PATIENCE).unwrap();
        handle.abort();
        watch.recv_timeout(PATIENCE)
    });
    assert_fails(run.next().unwrap(), ErrorKind::Aborted);
    assert_eq!(aborting.join().unwrap(), Err(mpsc::RecvTimeoutError::Disconnected));
}

#[test]
fn a_call_that_was_withdrawn_before_it_was_read_does_not_run() {
    let (ran, log) = Log::new();
    let tool = Tool::new("it", "", move |NoArguments {}, _| {
        log(());
        Ok(())
    });
    let options = one_call(json!({})).tool(tool.risk(Risk::Safe));
    let (mut run, executor) =
        (options.prompt("Go").only([EventKind::ToolCall]).stream().unwrap(), executor());
    assert!(matches!(executor.block_on(run.next_event()), Some(Ok(Event::ToolCall(_)))));
    // In the mailbox, the library cannot take the request back.
    catch_up(EventKind::ToolCall);
    run.handle().abort();
    assert_fails(executor.block_on(run.finish()), ErrorKind::Aborted);
    assert!(ran.take().is_empty());
}

#[test]
fn a_manual_tool_can_use_the_readers_own_state() {
    let mut world = Vec::new();
    let options = one_call(json!({"word": "sword"})).tool(Tool::manual::<Word>("it", ""));
    for event in options.prompt("Go").events().unwrap() {
        match event.unwrap() {
            Event::Tool(call) => {
                world.push(call.arguments::<Word>().unwrap().word);
                call.answer(world.len()).unwrap();
            }
            Event::Done(answer) => assert_eq!(answer.tool_calls()[0].result, "1"),
            _ => {}
        }
    }
    assert_eq!(world, ["sword"]);
    assert!(!outcome(one_call(json!({"word": ""})), Tool::manual::<Word>("it", "")).0);
}

#[test]
fn a_picture_reaches_the_model() {
    let (options, sent) = watched([calls("it", json!({})), says("Seen.")]);
    let tool =
        Tool::new("it", "", |NoArguments {}, _| Ok(Picture::new("Look.", "image/gif", b"GIF89a;")));
    assert_eq!(outcome(options.image("image/gif", b"GIF87a;"), tool), (true, "Look.".into()));
    let messages = &sent.take()[1]["messages"];
    assert_has(&messages[0], "R0lGODdhOw==");
    assert_has(&messages[2], "R0lGODlhOw==");
}

#[test]
fn a_risk_or_a_demand_for_approval_reaches_the_gate() {
    let tool = || Tool::new("it", "", |NoArguments {}, _| Ok("Ran."));
    let editing = || one_call(json!({})).consent(Consent::EditEnabled);
    assert!(outcome(editing(), tool().risk(Risk::Edit)).0);
    assert!(!outcome(editing(), tool().risk(Risk::High)).0);
    assert!(!outcome(editing(), tool().require_approval()).0);
}

#[test]
fn drafts_read_write_and_delete() {
    use Operation::*;
    let place = Place::new();
    let drafting = |allowed, draft: fn(&Call) -> Draft| {
        let options = place.around(one_call(json!({}))).consent(Consent::Autonomous);
        outcome(
            options,
            Tool::prepared("it", "", &[allowed], move |NoArguments {}, call| Ok(draft(call))),
        )
    };
    fn edit() -> Draft {
        Draft::new(Risk::Edit, "Edit", "")
    }
    assert!(drafting(CommitFiles, |_| edit().write_file("a", "One").write_file("b", "Two")).0);
    assert_has(drafting(ReadFile, |_| edit().read_file("a")).1, "One");
    assert!(!drafting(ReadFile, |_| edit().delete_file("a")).0);
    assert!(!drafting(ReadFile, |_| edit().run(["true"])).0);
    assert_has(drafting(CommitFiles, |_| edit().write_file("a\0b", "Cut")).1, "NUL");
    assert!(drafting(CommitFiles, |_| edit().delete_file("b")).0);
    assert_eq!((place.read("a").unwrap(), place.read("b")), ("One".into(), Option::None));

    assert_eq!(drafting(None, |_| edit().result("Nothing.")), (true, "Nothing.".into()));
    let attached = drafting(None, |call| {
        let result = json!({"artifact": call.attach(b"Bytes.").unwrap()});
        Draft::from_json(json!({"operation": {"kind": "none", "result": result}, "risk": "safe"}))
    });
    assert_eq!(attached, (true, "Bytes.".into()));
}

#[test]
fn an_async_draft_and_a_connector_make_their_requests() {
    let (origin, serving) = server();
    let url = format!("{origin}/drafted");
    let tool = Tool::new_async("it", "", move |NoArguments {}, _| {
        let draft = Draft::new(Risk::Safe, "Get", "").http("GET", &url, None);
        async { Ok(draft.header("X-Plain", "1").secret_header("X-Key", "Key ", "KEY")) }
    });
    let tool = tool.drafting(&[Operation::Broker]).with("origins", json!([origin]));
    let options = one_call(json!({})).secret("KEY", "open-sesame").consent(Consent::Autonomous);
    assert_eq!(outcome(options, tool.with("secretRefs", json!(["KEY"]))), (true, "Found".into()));
    let head = serving.join().unwrap();
    ["GET /drafted", "X-Plain: 1", "X-Key: Key open-sesame"]
        .iter()
        .for_each(|part| assert_has(&head, part));

    let (origin, serving) = server();
    let mapping = json!({"version": 1, "operation": "get", "constants": {"url": origin},
                         "argumentBindings": {"query.q": "/word"}});
    let tool = Tool::connector::<Word>("it", "", "http", mapping);
    assert_eq!(outcome(one_call(json!({"word": "a b"})), tool), (true, "Found".into()));
    assert_has(serving.join().unwrap(), "?q=a%20b");
}
