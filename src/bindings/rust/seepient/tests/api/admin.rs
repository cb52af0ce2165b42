//! Looking after what is stored.

use std::time::Duration;

use seepient::admin::Trial;
use seepient::request::BeforeRun;
use seepient::*;

use crate::rig::*;

fn definition(origin: &str) -> String {
    let tool = json!({
        "name": "look_up", "description": "Looks a word up.", "executionType": "http",
        "inputSchema": {"type": "object", "properties": {"word": {"type": "string"}}},
        "executionConfig": {"url": format!("{origin}/${{word}}")},
    });
    tool.to_string()
}

#[test]
fn the_audit_trail_is_listed_and_verified() {
    let place = Place::new();
    let options = place.around(scripted([writes(), says("Done.")])).tool("write_file");
    let answer = options.clone().consent(Consent::EditEnabled).ask("Go").unwrap();
    let admin = options.admin();
    let rows = admin.audit_rows(Some(answer.run_id()), 0, 10).unwrap();
    assert_eq!(rows[1].hash, store::audit_link(Some(&rows[0].hash), 2, &rows[1].record).unwrap());
    assert_eq!(admin.verify_audit(None).unwrap()["rows"], rows.len());
    let broken = assert_fails(
        admin.verify_audit(Some(&format!("9:{}", rows[1].hash))),
        ErrorKind::AuditBroken,
    );
    assert_eq!(broken.details()["valid"], false);
}

#[test]
fn credentials_and_accounts_are_stored() {
    let place = Place::new();
    let options = place.around(Options::new());
    let admin = options.admin();
    admin.set_credential("work", "sk-1").unwrap();
    assert_eq!(admin.credentials().unwrap(), ["work"]);
    let account =
        json!({"provider": "anthropic", "credential": {"kind": "seepient", "id": "work"}});
    admin.update_providers(&json!({"providers": {"work": account}})).unwrap();
    let chosen = options.clone().json(json!({"providerAccount": "work", "model": "large"}));
    assert_eq!(chosen.admin().resolve_model().unwrap()["protocol"], "anthropic");
    admin.remove_credential("work").unwrap();
    assert_fails(admin.remove_credential("work"), ErrorKind::NotFound);
    assert_fails(admin.set_credential("a\0b", "sk-1"), ErrorKind::InvalidArgument);
    assert_eq!(admin.models(Some("anthropic")).unwrap()[0]["provider"], "anthropic");
}

#[test]
fn declared_tools_are_kept_and_tried() {
    let place = Place::new();
    let options = place.around(Options::new());
    let admin = options.admin();
    let (origin, serving) = server();
    let mut tool = admin.create_tool(&definition(&origin)).unwrap();
    tool["description"] = "Finds a word.".into();
    admin.update_tool(&tool.to_string(), false).unwrap();
    assert_eq!(admin.tool("look-up").unwrap()["version"], 2);
    assert_eq!(admin.tools(None).unwrap().len(), 1);

    let report = admin.validate_tool(Trial::Stored("look-up"), &json!({"word": "a b"})).unwrap();
    assert_eq!(report["resolvedUrl"], format!("{origin}/a%20b"));
    let report = admin.test_tool(Trial::Stored("look-up"), &json!({"word": "é"}), None).unwrap();
    assert_eq!(report["success"], true, "{report}");
    assert_has(serving.join().unwrap(), "GET /%C3%A9 ");
    assert_eq!(admin.set_tool_secret("look-up", "KEY", "open-sesame").unwrap(), ["look-up"]);
    assert_eq!(admin.tool_secrets(None).unwrap()[0]["name"], "KEY");
    assert_eq!(admin.remove_tool_secret("look-up", "KEY").unwrap(), ["look-up"]);
    assert_eq!(admin.delete_tools("look-*").unwrap(), ["look-up"]);
}

#[test]
fn middleware_guards_a_call_that_has_no_queue() {
    struct Shut;
    impl Middleware for Shut {
        fn before(&self, run: BeforeRun) -> Result<()> {
            run.deny("Shut today.")
        }
    }
    let options = base().middleware("shut", Shut);
    let tried = options.admin().test_tool(
        Trial::Definition(&definition(&server().0)),
        &json!({"word": "a"}),
        None,
    );
    assert_has(format!("{tried:?}"), "Shut today.");
}

#[test]
fn the_gate_explains_itself_and_what_is_absent_is_not_found() {
    let options = base().tool(Tool::manual::<NoArguments>("launch", "").risk(Risk::High));
    let admin = options.admin();
    assert_ne!(admin.explain(Some("launch"), None).unwrap()["decision"], "allow");
    let free = options.clone().consent(Consent::Autonomous);
    assert_eq!(free.admin().explain(Some("launch"), None).unwrap()["decision"], "allow");
    assert!(admin.mcp_servers().unwrap().is_empty());
    assert_fails(admin.mcp_login("absent"), ErrorKind::NotFound);
    assert!(
        assert_fails(admin.deliver_webhook(7, Ok("Late.")), ErrorKind::NotFound).is_retryable()
    );
    admin.flush_telemetry(Duration::MAX).unwrap();
}
