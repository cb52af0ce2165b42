#![doc = include_str!("../../README.md")]

pub mod admin;
mod agent;
mod answer;
mod draft;
mod error;
pub mod event;
mod ffi;
mod handlers;
mod hub;
mod options;
mod queue;
pub mod request;
mod run;
mod runtime;
mod source;
pub mod store;
mod tool;
mod turn;

pub use serde_json::{Value, json};

pub use crate::admin::Admin;
pub use crate::agent::Agent;
pub use crate::answer::{Answer, FinishReason, FinishedCall, Usage};
pub use crate::draft::Draft;
pub use crate::error::{Error, ErrorKind, Result, Suspension, Wait};
pub use crate::event::{Delta, Event, EventKind};
pub use crate::handlers::Middleware;
pub use crate::options::{Consent, Options};
pub use crate::request::{Approval, Call, Request, Scope};
pub use crate::run::{Events, Run, RunHandle, Sse};
pub use crate::runtime::{Cancel, Runtime};
pub use crate::tool::{IntoReply, NoArguments, Operation, Picture, Risk, Tool, ToolError};
pub use crate::turn::Turn;

/// The version of the C library in use.
pub fn version() -> &'static str {
    // SAFETY: the string is static.
    unsafe { ffi::borrow(seepient_sys::seepient_version()) }
}

/// The text with control characters and bidirectional overrides written out as escapes, so that a
/// model's words cannot steer a terminal. Tabs and line feeds stay.
pub fn escape_for_terminal(text: &str) -> String {
    // SAFETY: the bytes have this length, and the new string is ours.
    unsafe { ffi::take(seepient_sys::seepient_string_to_display(text.as_ptr().cast(), text.len())) }
}
