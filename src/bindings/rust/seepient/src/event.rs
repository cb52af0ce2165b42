//! All that a run tells you or asks of you.

use std::fmt;
use std::ops::Deref;

use seepient_sys as sys;
use serde::Deserialize;
use serde_json::Value;

use crate::queue::{RawEvent, Types};
use crate::request::{
    Approval, BeforeTool, Call, CommitFiles, Elicitation, Login, ModelRequest, ReadFile,
    TokenRequest, Webhook,
};
use crate::{Answer, Request, Result, Usage};

/// Something that a run tells you, or a [request](crate::request) that it waits on.
///
/// A request comes as an event only if the options have no function for it. One that you drop
/// unanswered is refused, so a `_ => {}` arm neither approves anything nor hangs the run.
#[derive(Debug)]
#[non_exhaustive]
pub enum Event {
    /// The next piece of the answer.
    Text(Delta),
    /// The next piece of the model's reasoning.
    Reasoning(Delta),
    /// A call of the model begins.
    ModelStart(ModelStart),
    /// That call is over.
    ModelEnd(ModelEnd),
    /// The model calls a tool.
    ToolCall(ToolCall),
    /// A command has printed something. Data: `{callId, name}`.
    ToolOutput(Notice),
    /// A call is over.
    ToolResult(ToolResult),
    /// One of the result's `steps`.
    Step(Value),
    /// Something for you to draw: `{callId, name, widget}`.
    Widget(Value),
    /// Something is amiss, though the run goes on. Data: `{kind, subject}`.
    Warning(Notice),
    /// A line of the log. Data: its fields.
    Log(Notice),
    /// Old messages were summarised as this text. Data: `{reason, summarised, kept, ...}`.
    Compaction(Notice),
    /// The request of this [id](Request::id) needs no answer any more.
    Withdrawn(u64),
    /// The last event. A stream gives the [`Error`](crate::Error) instead if the answer is not whole.
    Done(Answer),

    /// Run a host tool that has no function.
    Tool(Call),
    /// Answer with the [`Draft`](crate::Draft) of a prepared tool that has no function.
    Prepare(Call),
    /// Allow or deny an action. Needs [`Options::approval_events`](crate::Options::approval_events).
    Approval(Approval),
    /// Let a call through or stop it. Needs the option `beforeToolCall`.
    BeforeTool(BeforeTool),
    /// Be the model.
    Model(ModelRequest),
    /// Supply an account's token.
    Token(TokenRequest),
    /// Supply a file.
    ReadFile(ReadFile),
    /// Apply approved changes.
    CommitFiles(CommitFiles),
    /// Deliver a webhook's answer. Needs [`EventKind::Webhook`].
    Webhook(Webhook),
    /// Fill in an MCP server's form. Needs the option `elicitation`.
    Elicitation(Elicitation),
    /// Sign in to an MCP server.
    Login(Login),
}

/// The kinds of [`Event`] that can be left out. The library does not make those that nobody reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[repr(i32)]
pub enum EventKind {
    /// [`Event::Text`].
    Text = sys::SEEPIENT_EVENT_TEXT,
    /// [`Event::Reasoning`].
    Reasoning = sys::SEEPIENT_EVENT_REASONING,
    /// [`Event::ModelStart`].
    ModelStart = sys::SEEPIENT_EVENT_MODEL_START,
    /// [`Event::ModelEnd`].
    ModelEnd = sys::SEEPIENT_EVENT_MODEL_END,
    /// [`Event::ToolCall`].
    ToolCall = sys::SEEPIENT_EVENT_TOOL_CALL,
    /// [`Event::ToolOutput`].
    ToolOutput = sys::SEEPIENT_EVENT_TOOL_OUTPUT,
    /// [`Event::ToolResult`].
    ToolResult = sys::SEEPIENT_EVENT_TOOL_RESULT,
    /// [`Event::Step`].
    Step = sys::SEEPIENT_EVENT_STEP,
    /// [`Event::Widget`].
    Widget = sys::SEEPIENT_EVENT_WIDGET,
    /// [`Event::Warning`].
    Warning = sys::SEEPIENT_EVENT_WARNING,
    /// [`Event::Log`].
    Log = sys::SEEPIENT_EVENT_LOG,
    /// [`Event::Compaction`].
    Compaction = sys::SEEPIENT_EVENT_COMPACTION,
    /// [`Event::Withdrawn`].
    Withdrawn = sys::SEEPIENT_EVENT_WITHDRAWN,
    /// [`Event::Done`], which a stream always has. A hook gets it however the run ended.
    Done = sys::SEEPIENT_EVENT_DONE,
    /// [`Event::Webhook`]. To name it is to promise that you take answers that come later, so it is
    /// the one kind that a stream lacks by default.
    Webhook = sys::SEEPIENT_REQUEST_WEBHOOK,
}

impl EventKind {
    pub(crate) fn set(kinds: impl IntoIterator<Item = Self>) -> Types {
        kinds.into_iter().map(|kind| kind as _).collect()
    }
}

/// A piece of streamed text. It derefs to `str`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Delta {
    /// All that came since you last read.
    pub text: String,
    /// How many of the provider's deltas that is.
    pub pieces: usize,
}

impl Deref for Delta {
    type Target = str;

    fn deref(&self) -> &str {
        &self.text
    }
}

impl fmt::Display for Delta {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self)
    }
}

/// Some text, and facts about it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Notice {
    /// It may quote a file or a program, so escape it for where you show it.
    pub text: String,
    /// An object; see the [`Event`] for its members.
    pub data: Value,
}

/// A call of the model that begins.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[non_exhaustive]
pub struct ModelStart {
    /// The account's id.
    pub account: Option<String>,
    /// The provider's name.
    pub provider: String,
    /// The model's name.
    pub model: Option<String>,
    /// From 1, and higher for a retry.
    pub attempt: u32,
}

/// A call of the model that is over.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ModelEnd {
    /// Of this call alone.
    pub usage: Usage,
    /// `{code, message, retryable}`, if it failed.
    pub error: Option<Value>,
    /// When it is tried again, if it is.
    pub retry_in_ms: Option<u64>,
}

/// A call as the model made it, before any check.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ToolCall {
    /// The call's id.
    pub call_id: String,
    /// The tool's name.
    pub name: String,
    /// Null if they are no JSON object.
    pub arguments: Value,
    /// Their text, in that case.
    pub arguments_raw: Option<String>,
    /// The caller's name, if that is an agent which is itself a tool.
    pub agent: Option<String>,
}

/// A call that is over.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ToolResult {
    /// The call's id.
    pub call_id: String,
    /// The tool's name.
    pub name: String,
    /// What the model is told.
    #[serde(skip)]
    pub output: String,
    /// False if the call failed or was denied.
    pub success: bool,
    /// How long it took.
    #[serde(rename = "duration")]
    pub duration_ms: u64,
    /// The caller's name, if that is an agent which is itself a tool.
    pub agent: Option<String>,
}

impl Event {
    /// `rest` is text that follows the event's own. `None` for a type that has no variant.
    pub(crate) fn of_notice(raw: &RawEvent, rest: Delta) -> Result<Option<Self>> {
        let notice = || Notice { text: raw.text().into(), data: raw.data() };
        let delta = || Delta {
            text: [&*raw.text(), &rest.text].concat(),
            pieces: raw.pieces() + rest.pieces,
        };
        Ok(Some(match raw.kind() {
            sys::SEEPIENT_EVENT_TEXT => Self::Text(delta()),
            sys::SEEPIENT_EVENT_REASONING => Self::Reasoning(delta()),
            sys::SEEPIENT_EVENT_MODEL_START => {
                Self::ModelStart(ModelStart::deserialize(raw.data())?)
            }
            sys::SEEPIENT_EVENT_MODEL_END => Self::ModelEnd(ModelEnd::deserialize(raw.data())?),
            sys::SEEPIENT_EVENT_TOOL_CALL => Self::ToolCall(ToolCall::deserialize(raw.data())?),
            sys::SEEPIENT_EVENT_TOOL_OUTPUT => Self::ToolOutput(notice()),
            sys::SEEPIENT_EVENT_TOOL_RESULT => Self::ToolResult(ToolResult {
                output: raw.text().into(),
                ..ToolResult::deserialize(raw.data())?
            }),
            sys::SEEPIENT_EVENT_STEP => Self::Step(raw.data()),
            sys::SEEPIENT_EVENT_WIDGET => Self::Widget(raw.data()),
            sys::SEEPIENT_EVENT_WARNING => Self::Warning(notice()),
            sys::SEEPIENT_EVENT_LOG => Self::Log(notice()),
            sys::SEEPIENT_EVENT_COMPACTION => Self::Compaction(notice()),
            sys::SEEPIENT_EVENT_WITHDRAWN => {
                Self::Withdrawn(u64::deserialize(&raw.data()["requestId"])?)
            }
            sys::SEEPIENT_EVENT_DONE => {
                // SAFETY: this type of event has a result, for as long as it lives.
                Self::Done(unsafe { Answer::retain(sys::seepient_event_result(raw.get())) })
            }
            _ => return Ok(None),
        }))
    }

    /// `None` for a type that has no variant, which is thereby refused.
    pub(crate) fn of_request(request: Request) -> Option<Self> {
        Some(match request.raw().kind() {
            sys::SEEPIENT_REQUEST_TOOL => Self::Tool(Call(request)),
            sys::SEEPIENT_REQUEST_PREPARE => Self::Prepare(Call(request)),
            sys::SEEPIENT_REQUEST_APPROVAL => Self::Approval(Approval(request)),
            sys::SEEPIENT_REQUEST_BEFORE_TOOL => Self::BeforeTool(BeforeTool(request)),
            sys::SEEPIENT_REQUEST_MODEL => Self::Model(ModelRequest(request)),
            sys::SEEPIENT_REQUEST_TOKEN => Self::Token(TokenRequest(request)),
            sys::SEEPIENT_REQUEST_READ_FILE => Self::ReadFile(ReadFile(request)),
            sys::SEEPIENT_REQUEST_COMMIT_FILES => Self::CommitFiles(CommitFiles(request)),
            sys::SEEPIENT_REQUEST_WEBHOOK => Self::Webhook(Webhook(request)),
            sys::SEEPIENT_REQUEST_ELICITATION => Self::Elicitation(Elicitation(request)),
            sys::SEEPIENT_REQUEST_LOGIN => Self::Login(Login(request)),
            _ => return None,
        })
    }
}
