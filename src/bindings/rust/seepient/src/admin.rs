//! Looking after what is stored, and trying things out with no model.

use std::ffi::{CString, c_char};
use std::ptr;
use std::time::Duration;

use seepient_sys as sys;
use serde::Deserialize;
use serde_json::Value;

use crate::ffi::{self, Optional, Owned};
use crate::{Options, Result, Usage};

/// The calls that look after what is stored, from [`Options::admin`].
///
/// They all block, so in async code give them to `spawn_blocking` or its like. The headers in
/// `include/seepient/` have the details of each report.
#[derive(Clone, Copy, Debug)]
pub struct Admin<'a>(pub(crate) &'a Options);

/// A session in a listing.
#[derive(Clone, Debug, PartialEq, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
#[non_exhaustive]
pub struct Session {
    /// Its id.
    pub id: String,
    /// Where the next page of the listing starts.
    pub cursor: i64,
    /// The start of its first prompt.
    pub title: Option<String>,
    /// In milliseconds since 1970.
    pub created_at: i64,
    /// The same.
    pub updated_at: i64,
    /// How many messages it has.
    pub messages: u64,
    /// Of all its turns.
    pub usage: Usage,
    /// What its run waits for, if it has a suspended one.
    pub suspended: Option<Value>,
}

/// An action that a suspended run waits to have approved.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct StoredApproval {
    /// The session to resume.
    pub session_id: String,
    /// Where the next page of the listing starts.
    pub cursor: i64,
    /// The run's id.
    pub run_id: String,
    /// What to allow or deny.
    pub action_digest: String,
    /// `waiting`, `allowed`, `denied` or `expired`.
    pub state: String,
    /// The real effect, escaped for display.
    pub text: String,
    /// The rest, as in an [`Approval`](crate::Approval)'s data.
    #[serde(flatten)]
    pub data: serde_json::Map<String, Value>,
}

/// A row of the audit trail.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, Deserialize)]
pub struct AuditRow {
    /// From 1, for each principal.
    pub sequence: i64,
    /// The JSON text that was hashed.
    pub record: String,
    /// From [`audit_link`](crate::store::audit_link).
    pub hash: String,
}

/// What to try.
#[derive(Clone, Copy, Debug)]
pub enum Trial<'a> {
    /// The stored tool of this slug.
    Stored(&'a str),
    /// A definition, in JSON or YAML.
    Definition(&'a str),
}

/// An argument, held in the form that C takes for as long as the call lasts.
trait Argument {
    type Held;
    type Passed;
    fn hold(self, name: &str) -> Result<Self::Held>;
    fn pass(held: &Self::Held) -> Self::Passed;
}

macro_rules! arguments {
    ($($given:ty => $held:ty, $passed:ty: $hold:expr, $pass:expr;)*) => {$(
        impl Argument for $given {
            type Held = $held;
            type Passed = $passed;
            fn hold(self, name: &str) -> Result<$held> {
                $hold(name, self)
            }
            fn pass(held: &$held) -> $passed {
                $pass(held)
            }
        }
    )*};
}

arguments! {
    &str => CString, *const c_char: ffi::text, std::ffi::CStr::as_ptr;
    &Value => CString, *const c_char: |_, value| ffi::json(value), std::ffi::CStr::as_ptr;
    Option<&str> => Optional, *const c_char: Optional::text, Optional::as_ptr;
    Option<&Value> => Optional, *const c_char: |_, value| Optional::json(value), Optional::as_ptr;
    bool => bool, bool: |_, flag| Ok(flag), Clone::clone;
    i64 => i64, i64: |_, number| Ok(number), Clone::clone;
    u64 => u64, u64: |_, number| Ok(number), Clone::clone;
}

/// Methods for functions that take the options, these arguments, a report if they give one, and an
/// error.
macro_rules! calls {
    ($($(#[$doc:meta])* $vis:vis fn $name:ident($($argument:ident: $type:ty),*) $(-> $report:ty)?
        = $function:ident;)*) => {$(
        $(#[$doc])*
        #[allow(unused_parens)]
        $vis fn $name(self, $($argument: $type),*) -> Result<($($report)?)> {
            let options = self.0.get()?;
            $(let $argument = <$type>::hold($argument, stringify!($argument))?;)*
            // SAFETY: the options and the arguments are live, and what comes back is ours.
            unsafe { calls!(@call [$($report)?] $function(options $(, <$type>::pass(&$argument))*)) }
        }
    )*};
    (@call [] $function:ident($($argument:expr),*)) => {
        ffi::check(|error| sys::$function($($argument,)* error))
    };
    (@call [$report:ty] $function:ident($($argument:expr),*)) => {
        ffi::report(|out, error| sys::$function($($argument,)* out, error))
    };
}

/// Sessions and suspended runs. In a listing, `after` is 0, or the cursor of the last that you have.
impl Admin<'_> {
    calls! {
        /// The sessions, the latest to change first.
        pub fn sessions(after: i64, limit: i64) -> Vec<Session> = seepient_session_list;
        /// Deletes a session.
        pub fn delete_session(id: &str) = seepient_session_delete;
        /// The approvals of up to `limit` suspended runs, the latest to change first.
        pub fn approvals(after: i64, limit: i64) -> Vec<StoredApproval> = seepient_approval_list;
        /// Allows an action once, for when its run is resumed. Reports `{sessionId, runId}`.
        pub fn allow(action_digest: &str) -> Value = seepient_approval_allow;
        /// Denies it, with a message for the model. Reports the same.
        pub fn deny(action_digest: &str, message: Option<&str>) -> Value = seepient_approval_deny;
        /// Vetoes an approval that is pending in any process which shares the ledger.
        pub fn revoke_approval(action_digest: &str) = seepient_approval_revoke;
        fn store_delivery(request_id: u64, answer: &str, failed: bool) -> Value = seepient_webhook_deliver;
    }

    /// Stores a webhook's answer, or why it has none, for when its run is resumed. Reports
    /// `{sessionId, runId}`.
    pub fn deliver_webhook(self, request_id: u64, answer: Result<&str, &str>) -> Result<Value> {
        let (Ok(text) | Err(text)) = answer;
        self.store_delivery(request_id, text, answer.is_err())
    }

    /// A session's suspended run as JSON text, for [`Agent::from_snapshot`](crate::Agent::from_snapshot).
    pub fn snapshot(self, session_id: &str) -> Result<String> {
        let (options, id) = (self.0.get()?, ffi::text("session_id", session_id)?);
        // SAFETY: the options and the string are live, and the value is ours.
        unsafe {
            ffi::document(|out, error| {
                sys::seepient_snapshot_take(options, id.as_ptr(), out, error)
            })
        }
    }
}

/// The gate and its records.
impl Admin<'_> {
    calls! {
        /// Up to `limit` audit rows past sequence `after`, of one run or of all.
        pub fn audit_rows(run_id: Option<&str>, after: i64, limit: i64) -> Vec<AuditRow> = seepient_audit_list;
        /// What the gate would decide about a draft, or about a call of a host tool: `{decision,
        /// decidedBy, reason, message, effects}`.
        pub fn explain(tool: Option<&str>, draft: Option<&Value>) -> Value = seepient_explain;
        /// The workspace's stored grants, each with an `id`.
        pub fn grants() -> Vec<Value> = seepient_grant_list;
        /// Takes one back, or `"all"`.
        pub fn revoke_grant(id: &str) = seepient_grant_revoke;
        /// Restores the files that a run changed, or the latest run. Reports `{runId, files}`.
        pub fn undo(run_id: Option<&str>) -> Value = seepient_undo;
        /// What this machine offers, and how to get the rest: `{sandbox, checks}`.
        pub fn doctor() -> Value = seepient_doctor;
    }

    /// Checks the audit trail's hash chain, and that it reaches a `head` from an earlier report.
    /// Reports `{valid, rows, head}`.
    ///
    /// # Errors
    /// [`ErrorKind::AuditBroken`](crate::ErrorKind::AuditBroken) has the report as its details.
    pub fn verify_audit(self, head: Option<&str>) -> Result<Value> {
        let (options, head) = (self.0.get()?, Optional::text("head", head)?);
        let mut report = ptr::null_mut();
        // SAFETY: the options and the string are live, and the report is ours.
        let (outcome, report) = unsafe {
            let outcome = ffi::check(|error| {
                sys::seepient_audit_verify(options, head.as_ptr(), &mut report, error)
            });
            (outcome, Owned::adopt(report).map(|report| ffi::value(report.get())))
        };
        match (outcome, report) {
            (Err(error), Some(report)) => Err(error.with_details(report)),
            (outcome, report) => outcome.map(|()| report.unwrap_or_default()),
        }
    }

    /// Sends the spans that wait, as a process should before it exits.
    pub fn flush_telemetry(self, timeout: Duration) -> Result<()> {
        let (options, timeout) =
            (self.0.get()?, timeout.as_millis().try_into().unwrap_or(i32::MAX));
        // SAFETY: the options are live.
        unsafe { ffi::check(|error| sys::seepient_telemetry_flush(options, timeout, error)) }
    }
}

/// Credentials, accounts and models.
impl Admin<'_> {
    calls! {
        /// Stores an API key or a tool's secret.
        pub fn set_credential(id: &str, value: &str) = seepient_credential_set;
        /// Removes one.
        pub fn remove_credential(id: &str) = seepient_credential_remove;
        /// Their ids. No call reads a value back.
        pub fn credentials() -> Vec<String> = seepient_credential_list;
        /// Merges `{providers?, modelAssignments?}` into the stored ones. Null removes an account.
        pub fn update_providers(changes: &Value) = seepient_providers_update;
        /// The catalogue, or one provider's part of it.
        pub fn models(provider: Option<&str>) -> Vec<Value> = seepient_model_list;
        /// Which model a run would use: `{account, provider, protocol, baseUrl, model}`.
        pub fn resolve_model() -> Value = seepient_model_resolve;
    }
}

/// Declared tools. A definition is JSON or YAML, and a pattern is a slug, or its start and a `*`.
impl Admin<'_> {
    calls! {
        /// Stores a tool, and gives it as [`Admin::tool`] would.
        pub fn create_tool(definition: &str) -> Value = seepient_tool_create;
        /// A definition, with its `slug`, `version` and `updatedAt`.
        pub fn tool(slug: &str) -> Value = seepient_tool_get;
        /// Summaries of the tools, by slug.
        pub fn tools(pattern: Option<&str>) -> Vec<Value> = seepient_tool_list;
        /// Replaces the tool of the same slug. It is denied if that would take the tool's secrets to
        /// another origin, unless `keep_secrets`.
        pub fn update_tool(definition: &str, keep_secrets: bool) -> Value = seepient_tool_update;
        /// Deletes tools and their secrets, and gives their slugs.
        pub fn delete_tools(pattern: &str) -> Vec<String> = seepient_tool_delete;
        /// Stores a secret that only these tools can use, and gives their slugs.
        pub fn set_tool_secret(pattern: &str, name: &str, value: &str) -> Vec<String> = seepient_tool_secret_set;
        /// Removes it, and gives their slugs.
        pub fn remove_tool_secret(pattern: &str, name: &str) -> Vec<String> = seepient_tool_secret_remove;
        /// The secrets that tools have or lack, each `{tool, name, stored}`.
        pub fn tool_secrets(pattern: Option<&str>) -> Vec<Value> = seepient_tool_secret_list;
        /// Stores a tool for each operation of an OpenAPI document. Reports `{pattern, tools, skipped}`.
        pub fn import_openapi(document: &str, settings: Option<&Value>) -> Value = seepient_tool_import;
        fn test(slug: Option<&str>, definition: Option<&str>, input: &Value, secrets: Option<&Value>) -> Value
            = seepient_tool_test;
        fn validate(slug: Option<&str>, definition: Option<&str>, input: &Value) -> Value = seepient_tool_validate;
    }

    /// Calls a tool for real, as approved, with `secrets` by name for this call alone. Reports
    /// `{success, output, durationMs, error, runId}`.
    pub fn test_tool(
        self,
        tool: Trial<'_>,
        input: &Value,
        secrets: Option<&Value>,
    ) -> Result<Value> {
        match tool {
            Trial::Stored(slug) => self.test(Some(slug), None, input, secrets),
            Trial::Definition(definition) => self.test(None, Some(definition), input, secrets),
        }
    }

    /// Sends nothing, and reports `{valid, errors, resolvedUrl, resolvedBody}`.
    pub fn validate_tool(self, tool: Trial<'_>, input: &Value) -> Result<Value> {
        match tool {
            Trial::Stored(slug) => self.validate(Some(slug), None, input),
            Trial::Definition(definition) => self.validate(None, Some(definition), input),
        }
    }
}

/// The servers of the option `mcpServers`.
impl Admin<'_> {
    calls! {
        /// Starts them all, and gives each `{name, protocolVersion, error, warnings, tools}`.
        pub fn mcp_servers() -> Vec<Value> = seepient_mcp_list;
        /// Calls `server__tool`, as approved. Reports `{success, output, images, durationMs, runId}`.
        pub fn mcp_call(tool: &str, input: &Value) -> Value = seepient_mcp_call;
        /// Signs in anew, through [`Options::on_login`], and stores the tokens.
        pub fn mcp_login(server: &str) = seepient_mcp_login;
        /// Removes them.
        pub fn mcp_logout(server: &str) = seepient_mcp_logout;
    }
}
