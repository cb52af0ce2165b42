//! The crates against the library's export list.

use std::collections::BTreeSet;
use std::path::Path;

use seepient::ErrorKind;

/// What the safe crate does not call, since it gets the same another way.
const REACHED_OTHERWISE: [(&str, &str); 6] = [
    ("by a queue", "ask agent_chat agent_resume"),
    ("by Options::tool", "options_add_tool options_add_host_tool options_add_prepared_tool"),
    (
        "by serde",
        "value_parse value_number value_integer string_to_json result_json event_argument event_tool_name",
    ),
    ("by a sibling", "event_answer result_status queue_work"),
    ("by a Stream, and requests that are values", "queue_fd queue_find_request"),
    (
        "by stores as requests",
        "error_new store_new_audit store_new_policy store_new_ledger store_new_credentials \
         store_new_tools store_new_sessions",
    ),
];

fn read(path: &Path) -> String {
    match path.read_dir() {
        Ok(entries) => entries.map(|entry| read(&entry.unwrap().path())).collect(),
        Err(_) => std::fs::read_to_string(path).unwrap(),
    }
}

fn words(path: &str, prefix: &str) -> BTreeSet<String> {
    let text = read(&Path::new(env!("CARGO_MANIFEST_DIR")).join(path));
    let words = text.split(|letter: char| letter != '_' && !letter.is_ascii_alphanumeric());
    words.filter_map(|word| word.strip_prefix(prefix)).map(String::from).collect()
}

#[test]
fn every_export_is_declared_and_reached() {
    let exported = words("../../../../cmake/seepient.map", "seepient_");
    assert!(exported.len() > 150);
    let declared = words("../seepient-sys/src", "seepient_");
    assert_eq!(Vec::from_iter(exported.difference(&declared)), [""; 0], "not in seepient-sys");

    let otherwise = REACHED_OTHERWISE.iter().flat_map(|(_, names)| names.split(' '));
    let unused = &exported - &words("src", "seepient_");
    let differing = &unused ^ &otherwise.map(String::from).collect();
    assert!(differing.is_empty(), "Bind these, or correct REACHED_OTHERWISE: {differing:?}");
}

#[test]
fn every_status_and_type_of_event_is_known() {
    let used = words("src", "SEEPIENT_");
    let statuses = words("../../../../include/seepient/error.h", "SEEPIENT_");
    let events = words("../../../../include/seepient/event.h", "SEEPIENT_");
    let unknown = &(&statuses | &events) - &used;
    // A store's queue has no other request to tell that one from.
    assert_eq!(Vec::from_iter(unknown), ["API", "ERROR_H", "EVENT_H", "REQUEST_STORE"]);
    assert_eq!(ErrorKind::Provider.code(), "PROVIDER_ERROR");
}

#[test]
fn the_version_is_the_librarys() {
    assert_eq!(seepient::version(), env!("CARGO_PKG_VERSION"));
}

#[test]
fn types_can_cross_threads() {
    use seepient::*;
    fn shared<T: Send + Sync + 'static>() {}
    shared::<(Options, Agent, Turn, Run, Events, Sse, RunHandle, Event, Request, Answer, Error)>();
    shared::<(Tool, Draft, Runtime, Cancel, store::Store)>();
}
