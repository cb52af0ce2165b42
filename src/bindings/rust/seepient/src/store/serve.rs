//! Turns a store's requests into calls of its trait. `docs/stores.md` has their forms.

use serde::Deserialize;
use serde_json::{Value, json};

use super::traits::*;
use crate::{Error, ErrorKind, Result};

#[derive(Deserialize)]
pub(super) struct Method {
    #[serde(rename = "method")]
    name: String,
    arguments: Value,
}

impl Method {
    fn get<'a, T: Deserialize<'a>>(&'a self, key: &str) -> Result<T> {
        Ok(T::deserialize(&self.arguments[key])?)
    }

    fn unknown(&self) -> Result<Value> {
        let message = format!("This binding knows no store method `{}`. Update it.", self.name);
        Err(Error::new(ErrorKind::Unsupported, message))
    }
}

fn done((): ()) -> Value {
    json!({})
}

fn not_found() -> Value {
    json!({"status": "NOT_FOUND"})
}

fn removed(was_there: bool) -> Value {
    if was_there { done(()) } else { not_found() }
}

fn rows(rows: Vec<impl serde::Serialize>) -> Value {
    json!({"rows": rows})
}

pub(super) fn audit(store: &mut dyn AuditStore, call: &Method) -> Result<Value> {
    match &*call.name {
        "append" => store.append(call.get("rows")?, call.get("durable")?).map(done),
        "query" => store
            .query(
                call.get("principal")?,
                call.get("runId")?,
                call.get("after")?,
                call.get("limit")?,
            )
            .map(rows),
        _ => call.unknown(),
    }
}

pub(super) fn policy(store: &mut dyn PolicyStore, call: &Method) -> Result<Value> {
    let (principal, project) = (call.get("principal")?, call.get("project")?);
    match &*call.name {
        "load" => Ok(match store.load(principal, project)? {
            None => json!({"version": 0}),
            Some((version, _)) if version == call.get::<i64>("knownVersion")? => {
                json!({"version": version})
            }
            Some((version, document)) => json!({"version": version, "document": document}),
        }),
        "save" => store
            .save(principal, project, call.get("expectedVersion")?, call.get("document")?)
            .map(done),
        _ => call.unknown(),
    }
}

pub(super) fn ledger(store: &mut dyn LedgerStore, call: &Method) -> Result<Value> {
    let (principal, key) = (call.get("principal")?, call.get("key")?);
    match &*call.name {
        "consume" => store.consume(principal, key, call.get("expiresAt")?).map(done),
        "revoke" => store.revoke(principal, key, call.get("expiresAt")?).map(done),
        _ => call.unknown(),
    }
}

pub(super) fn credentials(store: &mut dyn CredentialStore, call: &Method) -> Result<Value> {
    let principal = call.get("principal")?;
    match &*call.name {
        "get" => Ok(store
            .get(principal, call.get("id")?)?
            .map_or_else(not_found, |value| json!({"value": value}))),
        "put" => store.put(principal, call.get("id")?, call.get("value")?).map(done),
        "remove" => store.remove(principal, call.get("id")?).map(removed),
        "list" => Ok(json!({"ids": store.list(principal)?})),
        _ => call.unknown(),
    }
}

pub(super) fn tools(store: &mut dyn ToolStore, call: &Method) -> Result<Value> {
    let principal = call.get("principal")?;
    match &*call.name {
        "get" => store.get(principal, call.get("slug")?).map(Vec::from_iter).map(rows),
        "list" => store.list(principal, call.get("prefix")?).map(rows),
        "save" => Ok(json!({"versions": store.save(principal, call.get("tools")?)?})),
        _ => call.unknown(),
    }
}

pub(super) fn sessions(store: &mut dyn SessionStore, call: &Method) -> Result<Value> {
    let principal = call.get("principal")?;
    match &*call.name {
        "append" => store.append(principal, SessionAppend::deserialize(&call.arguments)?).map(done),
        "read" => {
            store.read(principal, call.get("id")?, call.get("after")?, call.get("limit")?).map(rows)
        }
        "list" => store.list(principal, call.get("before")?, call.get("limit")?).map(rows),
        "remove" => store.remove(principal, call.get("id")?).map(removed),
        _ => call.unknown(),
    }
}
