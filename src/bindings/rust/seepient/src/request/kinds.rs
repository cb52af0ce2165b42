//! Each kind of request, with the answers that it takes.

use std::ops::Deref;
use std::path::Path;
use std::time::Duration;

use seepient_sys as sys;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Request, answered};
use crate::{Error, ErrorKind, IntoReply, Result, ffi};

macro_rules! kinds {
    ($($(#[$doc:meta])* $kind:ident,)*) => {$(
        $(#[$doc])*
        #[derive(Debug)]
        pub struct $kind(pub(crate) Request);

        impl Deref for $kind {
            type Target = Request;

            fn deref(&self) -> &Request {
                &self.0
            }
        }
    )*};
}

kinds! {
    /// A call of a host or prepared tool. Data: `{callId, name, arguments, principalId, metadata}`.
    Call,
    /// An action that waits for consent. Its [text](Request::text) is the real effect, escaped for
    /// display. Data: `{callId, name, authority, operation, risk, reason, actionDigest, expiresAt,
    /// title, summary, effects, diff?}`.
    Approval,
    /// Any tool that is about to run. Data: as for a [`Call`].
    BeforeTool,
    /// A step for the provider `host`. Data: `{model, systemPrompt, messages, tools, ...}`.
    ModelRequest,
    /// An account that needs a token. Data: `{account, reason}`.
    TokenRequest,
    /// With `"files": "host"`, a file to supply.
    ReadFile,
    /// With `"files": "host"`, approved changes to apply, all or none. [Fail](Request::fail) it if a
    /// version is no longer current.
    CommitFiles,
    /// An async webhook that waits for its answer. Its [id](Request::id) is the payload's
    /// `requestId`. Data: `{callId, name, requestId, expiresAt}`.
    Webhook,
    /// An MCP server's question, which is the [text](Request::text). Data: `{callId, name, server,
    /// mode, requestedSchema?, url?}`.
    Elicitation,
    /// An MCP server that wants the user to sign in, at the URL that is the [text](Request::text).
    /// Data: `{server, issuer, scope, redirectUri, state}`.
    Login,
    /// A run that is about to start or be steered. Its [text](Request::text) is the prompt. Data:
    /// `{name, principalId, metadata, systemPrompt, model, resumed, steering, authToken}`.
    BeforeRun,
    /// A run that is ending. Its [text](Request::text) is the answer. Data: `{name, principalId,
    /// metadata, prompt, finishReason, usage, error}`.
    AfterRun,
}

/// How far an approval reaches. All but `Once` add a grant for the same targets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(i32)]
pub enum Scope {
    /// This action alone.
    #[default]
    Once = sys::SEEPIENT_SCOPE_ONCE,
    /// Until the run ends.
    Run = sys::SEEPIENT_SCOPE_RUN,
    /// Until the agent is dropped.
    Session = sys::SEEPIENT_SCOPE_SESSION,
    /// Stored, for this principal and workspace.
    Project = sys::SEEPIENT_SCOPE_PROJECT,
}

impl Request {
    fn typed_arguments<T: DeserializeOwned>(&self) -> Result<T> {
        #[derive(Deserialize)]
        struct Data<T> {
            arguments: T,
        }
        let data = serde_json::from_slice::<Data<T>>(self.raw().json()).map_err(|error| {
            // The position is in text that the model never saw.
            let error = error.to_string();
            let cause = error.rsplit_once(" at line ").map_or(&*error, |(cause, _)| cause);
            Error::new(ErrorKind::InvalidArgument, format!("The arguments do not fit: {cause}."))
        })?;
        Ok(data.arguments)
    }
}

impl Call {
    /// The tool's name.
    pub fn name(&self) -> &str {
        self.string(c"name")
    }

    /// The call's id in the conversation.
    pub fn call_id(&self) -> &str {
        self.string(c"callId")
    }

    /// Whom the run acts for.
    pub fn principal(&self) -> &str {
        self.string(c"principalId")
    }

    /// The option `metadata`.
    pub fn metadata(&self) -> Value {
        self.data()["metadata"].take()
    }

    /// The arguments. They are valid for the tool's schema, and no more to be trusted than that.
    pub fn arguments<T: DeserializeOwned>(&self) -> Result<T> {
        self.typed_arguments()
    }

    /// Keeps bytes with a prepared tool's call, for a [JSON draft](crate::Draft::from_json) to use
    /// as `{"artifact": ID}`.
    pub fn attach(&self, bytes: &[u8]) -> Result<u32> {
        // SAFETY: the event is live, and the bytes have this length.
        match unsafe {
            sys::seepient_event_put_artifact(self.raw().get(), bytes.as_ptr().cast(), bytes.len())
        } {
            0 if self.is_open() => answered(sys::SEEPIENT_INVALID_ARGUMENT).map(|()| 0),
            0 => answered(sys::SEEPIENT_STALE).map(|()| 0),
            id => Ok(id),
        }
    }

    /// Gives a host tool's result, or a prepared tool's draft.
    pub fn answer(self, reply: impl IntoReply) -> Result<()> {
        self.or_fail(reply.send(&self))
    }
}

impl Approval {
    /// The tool's name.
    pub fn name(&self) -> &str {
        self.string(c"name")
    }

    /// The digest of exactly this action.
    pub fn digest(&self) -> &str {
        self.string(c"actionDigest")
    }

    /// The unified diff, if the action changes files.
    pub fn diff(&self) -> Option<&str> {
        Some(self.string(c"diff")).filter(|diff| !diff.is_empty())
    }

    /// Allows the action.
    pub fn allow(self, scope: Scope) -> Result<()> {
        self.send_allow(scope)
    }

    /// Denies it. The model reads the message.
    pub fn deny(self, message: &str) -> Result<()> {
        self.send_deny(message)
    }

    /// Stores the run and ends it, for any process to resume. [`ErrorKind::Unsupported`] says why
    /// that cannot be done here, and leaves the request open.
    pub fn suspend(&self) -> Result<()> {
        self.send_suspend()
    }
}

impl BeforeTool {
    /// The tool's name.
    pub fn name(&self) -> &str {
        self.string(c"name")
    }

    /// The arguments, which are valid for the tool's schema.
    pub fn arguments<T: DeserializeOwned>(&self) -> Result<T> {
        self.typed_arguments()
    }

    /// Lets the call go on to the gate, which still decides.
    pub fn allow(self) -> Result<()> {
        self.send_allow(Scope::Once)
    }

    /// Stops the call. The model reads the message.
    pub fn deny(self, message: &str) -> Result<()> {
        self.send_deny(message)
    }
}

impl ModelRequest {
    /// Sends part of the answer.
    pub fn stream(&self, text: &str) -> Result<()> {
        let text = ffi::message(text);
        // SAFETY: the event and the string are live.
        answered(unsafe { sys::seepient_event_stream(self.raw().get(), text.as_ptr()) })
    }

    /// Ends the step with the rest of the text.
    pub fn answer(self, text: &str) -> Result<()> {
        self.send_text(text)
    }

    /// Ends it with `{text?, reasoning?, toolCalls?, finishReason?, usage?}`.
    pub fn answer_json(self, step: impl Serialize) -> Result<()> {
        self.send_json(step)
    }
}

impl TokenRequest {
    /// The account's id.
    pub fn account(&self) -> &str {
        self.string(c"account")
    }

    /// Supplies the token, and how long it lasts if you know.
    pub fn answer(self, token: &str, lasts: Option<Duration>) -> Result<()> {
        match lasts.map(|lasts| u64::try_from(lasts.as_millis()).unwrap_or(u64::MAX)) {
            Some(lasts) => self.send_json(json!({"token": token, "expiresInMs": lasts})),
            None => self.send_text(token),
        }
    }
}

impl ReadFile {
    /// The file's absolute path.
    pub fn path(&self) -> &Path {
        Path::new(self.string(c"path"))
    }

    /// Supplies its content, and a version that a later commit hands back.
    pub fn answer(self, content: &str, version: impl Serialize) -> Result<()> {
        let version = serde_json::to_value(version)?;
        self.send_json(json!({"content": content, "version": version}))
    }

    /// Says that there is no such file.
    pub fn missing(self) -> Result<()> {
        self.send_json(json!({"exists": false}))
    }

    /// Has it read from the disk.
    pub fn use_disk(self) -> Result<()> {
        self.send_json(json!({}))
    }
}

/// One file of a [`CommitFiles`].
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[non_exhaustive]
pub struct FileChange {
    /// Its absolute path.
    pub path: std::path::PathBuf,
    /// `None` deletes it.
    pub content: Option<String>,
    /// What you gave when it was read, or null.
    #[serde(default)]
    pub version: Value,
}

impl CommitFiles {
    /// The changes.
    pub fn files(&self) -> Result<Vec<FileChange>> {
        Ok(Vec::deserialize(self.data()["files"].take())?)
    }

    /// Says that all of them are applied.
    pub fn done(self) -> Result<()> {
        self.send_text("")
    }
}

impl Webhook {
    /// Delivers the answer, as text or as JSON text.
    pub fn answer(self, answer: &str) -> Result<()> {
        self.send_text(answer)
    }

    /// As [`Approval::suspend`].
    pub fn suspend(&self) -> Result<()> {
        self.send_suspend()
    }
}

impl Elicitation {
    /// Sends the form's values, which are an object.
    pub fn answer(self, values: impl Serialize) -> Result<()> {
        self.send_json(values)
    }

    /// Accepts, with no values.
    pub fn accept(self) -> Result<()> {
        self.send_allow(Scope::Once)
    }

    /// Declines.
    pub fn decline(self) -> Result<()> {
        self.send_deny("")
    }
}

impl Login {
    /// Gives the URL that the browser was sent back to. To decline, [fail](Request::fail) it.
    pub fn answer(self, url: &str) -> Result<()> {
        self.send_text(url)
    }
}

impl BeforeRun {
    /// Lets the run in.
    pub fn allow(self) -> Result<()> {
        self.send_allow(Scope::Once)
    }

    /// Ends it as [`ErrorKind::Denied`].
    pub fn deny(self, message: &str) -> Result<()> {
        self.send_deny(message)
    }

    /// Answers in the model's place.
    pub fn answer(self, text: &str) -> Result<()> {
        self.send_text(text)
    }

    /// Lets it in with other `{prompt?, systemPrompt?, model?, temperature?, maxTokens?,
    /// traceparent?}`.
    pub fn change(self, changes: impl Serialize) -> Result<()> {
        self.send_json(changes)
    }
}

impl AfterRun {
    /// Lets the answer out.
    pub fn allow(self) -> Result<()> {
        self.send_allow(Scope::Once)
    }

    /// Withholds it, and ends the run as [`ErrorKind::Denied`].
    pub fn deny(self, message: &str) -> Result<()> {
        self.send_deny(message)
    }

    /// Replaces it.
    pub fn replace(self, text: &str) -> Result<()> {
        self.send_text(text)
    }
}
