//! Approvals, hooks, middleware and the host's own files.

use std::thread;

use seepient::request::{AfterRun, BeforeRun};
use seepient::*;

use crate::rig::*;

fn writing(place: &Place) -> Options {
    place.around(scripted([writes(), says("Done.")])).tool("write_file")
}

#[test]
fn an_approval_that_is_ignored_dropped_or_panicked_on_is_denied() {
    let place = Place::new();
    let ways: [fn(Options) -> Options; 4] = [
        |options| options.approval_events(),
        |options| options.on_approval(|_| Ok(())),
        |options| options.on_approval(|_| panic!("boom")),
        |options| options.on_approval(|_| Err(Error::new(ErrorKind::Io, "No terminal."))),
    ];
    for way in ways {
        let answer = way(writing(&place)).ask("Go").unwrap();
        assert!(!answer.tool_calls()[0].success);
        assert_eq!(place.read("plan.txt"), None);
    }
}

#[test]
fn an_approval_can_be_answered_from_another_thread() {
    let place = Place::new();
    let options = writing(&place).on_approval(|approval| {
        assert_eq!((approval.name(), approval.digest().len()), ("write_file", 64));
        assert_has(approval.text(), "plan.txt");
        assert!(approval.time() > std::time::UNIX_EPOCH && !approval.run_id().is_empty());
        thread::spawn(|| approval.allow(Scope::Project));
        Ok(())
    });
    options.ask("Go").unwrap();
    assert_eq!(place.read("plan.txt").unwrap(), "A plan.\n");

    let admin = options.admin();
    admin.revoke_grant(admin.grants().unwrap()[0]["id"].as_str().unwrap()).unwrap();
    assert!(admin.grants().unwrap().is_empty());
    admin.undo(None).unwrap();
    assert_eq!(place.read("plan.txt"), None);
}

#[test]
fn the_reader_hears_of_a_withdrawal() {
    let mut run = base().prompt("Go").only([EventKind::Withdrawn]).events().unwrap();
    let Some(Ok(Event::Model(step))) = run.next() else { panic!() };
    run.handle().abort();
    assert!(matches!(run.next(), Some(Ok(Event::Withdrawn(id))) if id == step.id()));
}

#[test]
fn a_hook_can_stop_a_call() {
    let place = Place::new();
    let options = writing(&place).consent(Consent::EditEnabled).on_before_tool(|call| {
        let why = format!("No {} of {}.", call.name(), call.arguments::<Value>()?["path"]);
        call.deny(&why)
    });
    assert_has(
        &options.ask("Go").unwrap().tool_calls()[0].result,
        "No write_file of \"plan.txt\".",
    );
    assert_eq!(place.read("plan.txt"), None);
}

#[test]
fn a_model_that_fails_says_why() {
    let options = base().on_model(|_| Err(Error::new(ErrorKind::Io, "The weights are missing.")));
    assert_has(assert_fails(options.ask("Go"), ErrorKind::Provider), "The weights are missing.");
}

struct Rules;

impl Middleware for Rules {
    fn before(&self, run: BeforeRun) -> Result<()> {
        match &*run.text().into_owned() {
            "ping" => run.answer("pong"),
            "rude" => run.deny("Be kind."),
            "panic" => panic!("boom"),
            prompt => run.change(json!({"prompt": prompt.to_uppercase()})),
        }
    }

    fn after(&self, run: AfterRun) -> Result<()> {
        let text = run.text().replace("secret", "…");
        run.replace(&text)
    }
}

#[test]
fn middleware_changes_answers_and_refuses() {
    struct Open;
    impl Middleware for Open {}
    let (options, sent) = watched([says("A secret.")]);
    let options = options.middleware("open", Open).middleware("rules", Rules);
    assert_eq!(options.ask("go").unwrap().text(), "A ….");
    assert_eq!(sent.take()[0]["messages"][0]["content"], "GO");
    assert_eq!(executor().block_on(options.prompt("ping").into_future()).unwrap().text(), "pong");
    assert_has(assert_fails(options.ask("rude"), ErrorKind::Denied), "Be kind.");
    assert_has(assert_fails(options.ask("panic"), ErrorKind::Denied), "boom");
    assert!(sent.take().is_empty());
}

#[test]
fn the_host_can_serve_the_files() {
    let place = Place::new();
    let edit = calls(
        "edit_file",
        json!({"path": "open.txt", "old_string": "draft", "new_string": "final"}),
    );
    let (changes, log) = Log::new();
    let options = place
        .around(scripted([edit, says("Done.")]))
        .tool("edit_file")
        .consent(Consent::EditEnabled)
        .json(json!({"files": "host"}))
        .on_read_file(|file| match file.path().ends_with("open.txt") {
            true => file.answer("A draft.", "v7"),
            false => file.missing(),
        })
        .on_commit_files(move |commit| {
            commit.files()?.into_iter().for_each(&log);
            commit.done()
        });
    let call = options.ask("Go").unwrap().tool_calls().remove(0);
    assert!(call.success, "{call:?}");
    let change = changes.take().remove(0);
    assert_eq!((change.path, change.version), (place.path("open.txt"), json!("v7")));
    assert_eq!((change.content.unwrap(), place.read("open.txt")), ("A final.".into(), None));
}

#[test]
fn a_token_reaches_the_provider() {
    let (origin, serving) = server();
    let account =
        json!({"provider": "openai-compatible", "baseUrl": origin, "credential": {"kind": "host"}});
    let options = Options::new().in_memory().model("any").json(
        json!({"providers": {"proxy": account}, "providerAccount": "proxy", "retry": {"maxAttempts": 1}}),
    );
    let options = options.on_token(|request| {
        let token = format!("token-of-{}", request.account());
        request.answer(&token, Some(PATIENCE))
    });
    // What the server answers is no model's.
    assert_fails(options.ask("Go"), ErrorKind::Provider);
    assert_has(serving.join().unwrap(), "Bearer token-of-proxy");
}

#[test]
fn a_webhook_is_sent_only_if_its_answer_will_be_taken() {
    let (origin, serving) = server();
    let hook = json!({"name": "order", "description": "Orders.", "executionType": "webhook",
                      "executionConfig": {"url": origin, "async": true}});
    let steps = || scripted([calls("order", json!({})), says("Done.")]);
    let options = || steps().tool(Tool::from_json(hook.clone())).consent(Consent::Autonomous);
    let unheard = options().prompt("Go").events().unwrap().finish().unwrap();
    assert!(!unheard.tool_calls()[0].success && !serving.is_finished());

    let mut run = options().prompt("Go").only([EventKind::Webhook]).events().unwrap();
    let Some(Ok(Event::Webhook(waiting))) = run.next() else { panic!() };
    assert_has(serving.join().unwrap(), &waiting.id().to_string());
    waiting.answer("Shipped.").unwrap();
    assert_has(&run.finish().unwrap().tool_calls()[0].result, "Shipped.");
}
