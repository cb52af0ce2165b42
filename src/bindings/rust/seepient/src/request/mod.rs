//! Requests: events that a run waits on.
//!
//! Each is `Send + 'static`, so you can answer it at once or take it to another task or thread. To
//! drop one unanswered refuses it. An answer gives [`ErrorKind::Stale`] if the run no longer waits.
//! All of them deref to [`Request`].

mod kinds;

use std::any::Any;
use std::borrow::Cow;
use std::ffi::CStr;
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use seepient_sys as sys;
use serde::Serialize;
use serde_json::Value;

pub use self::kinds::*;
use crate::queue::RawEvent;
use crate::{Error, ErrorKind, Result, ffi};

/// What all requests have.
pub struct Request(Arc<Open>);

/// Refuses the request when its last holder lets go.
struct Open(RawEvent);

impl Drop for Open {
    fn drop(&mut self) {
        // SAFETY: the event is live. Both calls do nothing to a request that is not open.
        unsafe {
            // With no callback to call, this does what the library does when nobody answers, which
            // for a resumed run is to suspend it again. It spares a request that was retained.
            if sys::seepient_event_is_open(self.0.get()) {
                sys::seepient_event_dispatch(self.0.get(), std::ptr::null());
                sys::seepient_event_fail(self.0.get(), c"The host did not answer.".as_ptr());
            }
        }
    }
}

impl Request {
    pub(crate) fn new(event: RawEvent) -> Self {
        Self(Arc::new(Open(event)))
    }

    pub(crate) fn share(&self) -> Self {
        Self(self.0.clone())
    }

    /// Whether someone else has the request, and has yet to answer it.
    pub(crate) fn is_held_elsewhere(&self) -> bool {
        Arc::strong_count(&self.0) > 1 && self.is_open()
    }

    pub(crate) fn raw(&self) -> &RawEvent {
        &self.0.0
    }

    /// What [`Event::Withdrawn`](crate::Event::Withdrawn) and server-sent events know it by. It is
    /// unique in its run, and no secret.
    pub fn id(&self) -> u64 {
        // SAFETY: the event is live.
        unsafe { sys::seepient_event_request_id(self.raw().get()) }
    }

    /// The id of the run that waits.
    pub fn run_id(&self) -> &str {
        // SAFETY: the string lives as long as the event.
        unsafe { ffi::borrow(sys::seepient_event_run_id(self.raw().get())) }
    }

    /// When it was asked.
    pub fn time(&self) -> SystemTime {
        // SAFETY: the event is live.
        let milliseconds = unsafe { sys::seepient_event_time(self.raw().get()) };
        SystemTime::UNIX_EPOCH + Duration::from_millis(milliseconds.try_into().unwrap_or(0))
    }

    /// Whether the run still waits for the answer. A slow tool can poll this to stop early.
    pub fn is_open(&self) -> bool {
        // SAFETY: the event is live.
        unsafe { sys::seepient_event_is_open(self.raw().get()) }
    }

    /// The request's text, for the kinds that have one.
    pub fn text(&self) -> Cow<'_, str> {
        self.raw().text()
    }

    /// All the request's data. Each kind lists its members.
    pub fn data(&self) -> Value {
        self.raw().data()
    }

    /// Fails the request. For a tool, the model reads the message.
    pub fn fail(&self, message: impl fmt::Display) -> Result<()> {
        let message = ffi::message(&message.to_string());
        // SAFETY: the event and the string are live.
        answered(unsafe { sys::seepient_event_fail(self.raw().get(), message.as_ptr()) })
    }

    /// Runs code of the host's on the request's behalf, and fails the request if that panics or
    /// gives an error.
    pub(crate) fn guard<T, E: fmt::Display>(
        &self,
        code: impl FnOnce() -> Result<T, E>,
    ) -> Option<T> {
        let why = match catch_unwind(AssertUnwindSafe(|| code().map_err(|why| format!("{why:#}"))))
        {
            Ok(Ok(value)) => return Some(value),
            Ok(Err(why)) => why,
            Err(panic) => describe(&*panic),
        };
        // It is stale only if the run has no use for the failure.
        let _ = self.fail(why);
        None
    }

    fn string(&self, key: &CStr) -> &str {
        self.raw().string(key)
    }

    pub(crate) fn send_text(&self, text: &str) -> Result<()> {
        // SAFETY: the event is live, and the bytes have this length.
        answered(unsafe {
            sys::seepient_event_answer_bytes(self.raw().get(), text.as_ptr().cast(), text.len())
        })
    }

    /// An answer that cannot be taken fails the request, so that the run learns why.
    pub(crate) fn send_json(&self, answer: impl Serialize) -> Result<()> {
        // SAFETY: the event and the string are live.
        let send = |json: &CStr| unsafe {
            ffi::check(|error| {
                sys::seepient_event_answer_json(self.raw().get(), json.as_ptr(), error)
            })
        };
        self.or_fail(ffi::json(answer).and_then(|json| send(&json)))
    }

    pub(crate) fn or_fail(&self, sent: Result<()>) -> Result<()> {
        sent.inspect_err(|error| drop(self.fail(error)))
    }

    fn send_allow(&self, scope: Scope) -> Result<()> {
        // SAFETY: the event is live.
        answered(unsafe { sys::seepient_event_allow(self.raw().get(), scope as _) })
    }

    fn send_deny(&self, message: &str) -> Result<()> {
        let message = ffi::message(message);
        // SAFETY: the event and the string are live.
        answered(unsafe { sys::seepient_event_deny(self.raw().get(), message.as_ptr()) })
    }

    fn send_suspend(&self) -> Result<()> {
        // SAFETY: the event is live.
        unsafe { ffi::check(|error| sys::seepient_event_suspend(self.raw().get(), error)) }
    }
}

/// Its data can hold a caller's token, so that is left out.
impl fmt::Debug for Request {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Request")
            .field("id", &self.id())
            .field("run_id", &self.run_id())
            .finish_non_exhaustive()
    }
}

fn answered(status: sys::seepient_status) -> Result<()> {
    let message = match status {
        sys::SEEPIENT_OK => return Ok(()),
        sys::SEEPIENT_STALE => {
            "The request was already answered or withdrawn, so it needs no answer."
        }
        sys::SEEPIENT_INVALID_ARGUMENT => "The request takes another kind of answer. See its type.",
        _ => "The answer cannot be passed on.",
    };
    Err(Error::new(ErrorKind::of(status), message))
}

pub(crate) fn describe(panic: &(dyn Any + Send)) -> String {
    let formatted = || panic.downcast_ref::<String>().map(String::as_str);
    let message = panic.downcast_ref::<&str>().copied().or_else(formatted);
    format!("The host's function panicked: {}", message.unwrap_or("it gave no message"))
}
