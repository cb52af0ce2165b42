//! Conversations, sessions and suspended runs.

use seepient::*;

use crate::rig::*;

fn contents(agent: &Agent) -> Vec<Value> {
    agent.history().unwrap().into_iter().map(|mut message| message["content"].take()).collect()
}

#[test]
fn a_conversation_can_be_exported_forked_and_cleared() {
    let options = scripted([says("Un."), says("Deux.")]);
    let agent = Agent::plain(&options).unwrap();
    agent.chat("One").unwrap();
    let (copy, fork) = (Agent::new(&options).unwrap(), agent.fork(None).unwrap());
    copy.import(agent.export().unwrap()).unwrap();
    executor().block_on(fork.prompt("Two").into_future()).unwrap();
    agent.clear().unwrap();

    assert!(contents(&agent).is_empty());
    assert_eq!(contents(&copy), ["One", "Un."]);
    assert_eq!(contents(&fork), ["One", "Un.", "Two", "Deux."]);
    assert_eq!(agent.usage().unwrap().total_tokens, 15);
    assert!(copy.import("{}").is_err());
}

#[test]
fn an_agent_can_be_tuned_between_turns() {
    let (options, sent) = watched([says("Hi.")]);
    let tool = |name| Tool::manual::<NoArguments>(name, "");
    let agent = Agent::new(&options.tool(tool("a")).tool(tool("b")).system_prompt("Old.")).unwrap();
    agent.set_system_prompt(Some("New.")).unwrap();
    agent.switch_model(json!({"model": "larger"})).unwrap();
    agent.select_tools(Some(&["b"])).unwrap();
    agent.add_image("image/gif", b"GIF89a;").unwrap();
    agent.chat("One").unwrap();
    agent.select_tools(None).unwrap();
    agent.chat("Two").unwrap();

    let sent = sent.take();
    assert_eq!((&sent[0]["systemPrompt"], &sent[0]["model"]), (&json!("New."), &json!("larger")));
    assert_has(&sent[0]["messages"], "R0lGODlhOw==");
    assert_eq!(
        Vec::from_iter(sent.iter().map(|step| step["tools"].as_array().unwrap().len())),
        [1, 2]
    );

    agent.update_providers(json!({"providers": {"own": {"provider": "host"}}})).unwrap();
    assert_eq!(agent.providers().unwrap()["providers"]["own"]["provider"], "host");
}

#[test]
fn a_turn_in_progress_takes_steering_and_no_other_turn() {
    let agent = Agent::new(&base()).unwrap();
    let mut run = agent.prompt("One").only([]).events().unwrap();
    let Some(Ok(Event::Model(step))) = run.next() else { panic!() };
    assert_fails(agent.chat("Two"), ErrorKind::Busy);
    assert_fails(agent.history(), ErrorKind::Busy);
    agent.steer("In French.").unwrap();
    step.answer("One.").unwrap();
    let Some(Ok(Event::Model(step))) = run.next() else { panic!() };
    assert_eq!(step.data()["messages"][2]["content"], "In French.");
    agent.abort();
    assert_fails(run.finish(), ErrorKind::Aborted);
    assert_fails(agent.steer("Late."), ErrorKind::Stale);
}

#[test]
fn the_turn_after_a_dropped_one_is_not_busy() {
    let (place, executor) = (Place::new(), executor());
    let agent = Agent::new(&place.around(scripted([says("Hi.")])).session("talk")).unwrap();
    for _ in 0..10 {
        drop(agent.prompt("Dropped").stream().unwrap());
        executor.block_on(agent.prompt("Awaited").into_future()).unwrap();
        drop(agent.prompt("Dropped").events().unwrap());
        agent.chat("Waited for").unwrap();
        drop(agent.prompt("Dropped").stream().unwrap());
        assert_eq!(contents(&agent).last().unwrap(), "Hi.");
    }
}

#[test]
fn sessions_are_listed_and_deleted() {
    let place = Place::new();
    let options = place.around(scripted([says("Hi.")]));
    for id in ["first", "second"] {
        Agent::new(&options.clone().session(id)).unwrap().chat("Hello").unwrap();
    }
    let latest = options.admin().sessions(0, 1).unwrap().remove(0);
    assert_eq!((&*latest.id, latest.messages, latest.usage.total_tokens), ("second", 2, 15));
    assert_eq!(latest.title.unwrap(), "Hello");
    assert_eq!(options.admin().sessions(latest.cursor, 5).unwrap()[0].id, "first");
    options.admin().delete_session("first").unwrap();
    assert_fails(Agent::open(&options, "first"), ErrorKind::NotFound);
}

fn suspended(place: &Place) -> (Options, Suspension) {
    let options = place.around(scripted([writes(), says("Done.")])).tool("write_file");
    let suspending = options.clone().on_approval(|approval| approval.suspend());
    (options, assert_fails(suspending.ask("Go"), ErrorKind::Suspended).suspension().unwrap())
}

#[test]
fn a_suspended_run_waits_until_it_is_allowed() {
    let place = Place::new();
    let (options, stored) = suspended(&place);
    let agent = Agent::open(&options, &stored.session_id).unwrap();
    assert_fails(agent.resume().wait(), ErrorKind::Suspended);
    let ignoring = Agent::open(&options.clone().approval_events(), &stored.session_id).unwrap();
    assert_fails(ignoring.resume().wait(), ErrorKind::Suspended);

    let waiting = options.admin().approvals(0, 9).unwrap().remove(0);
    assert_eq!(
        (&*waiting.state, &waiting.action_digest),
        ("waiting", &stored.waits[0].action_digest)
    );
    options.admin().allow(&waiting.action_digest).unwrap();
    let agent =
        Agent::from_snapshot(&options, options.admin().snapshot(&stored.session_id).unwrap())
            .unwrap();
    assert_eq!(executor().block_on(agent.resume().into_future()).unwrap().run_id(), stored.run_id);
    assert_eq!(place.read("plan.txt").unwrap(), "A plan.\n");
}

#[test]
fn a_suspended_run_can_be_denied_or_cancelled() {
    let place = Place::new();
    let (options, stored) = suspended(&place);
    options.admin().deny(&stored.waits[0].action_digest, Some("Not today.")).unwrap();
    let answer = Agent::open(&options, &stored.session_id).unwrap().resume().wait().unwrap();
    assert_has(&answer.tool_calls()[0].result, "Not today.");

    let (options, stored) = suspended(&place);
    let agent = Agent::open(&options, &stored.session_id).unwrap();
    agent.cancel_suspended().unwrap();
    assert_eq!(agent.chat("Never mind").unwrap().text(), "Done.");
    assert_eq!(place.read("plan.txt"), None);
}

#[test]
fn a_sessions_grant_can_be_taken_back() {
    let place = Place::new();
    let options = place.around(scripted([writes(), says("Done.")])).tool("write_file");
    let agent =
        Agent::new(&options.on_approval(|approval| approval.allow(Scope::Session))).unwrap();
    agent.chat("Go").unwrap();
    agent.revoke(agent.grants().unwrap()[0]["id"].as_str().unwrap()).unwrap();
    assert!(agent.grants().unwrap().is_empty());
}
