//! What a run had when it ended.

use std::ffi::CStr;
use std::fmt;
use std::sync::Arc;

use seepient_sys as sys;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::ffi::{self, Owned};
use crate::{Error, ErrorKind, Result};

/// What a run had when it ended. It displays as its text, and is cheap to clone.
///
/// A call gives one only if the model finished. Otherwise it is in [`Error::partial`].
#[derive(Clone)]
pub struct Answer(Arc<Ended>);

struct Ended {
    result: Owned<sys::seepient_result>,
    text: String,
}

/// How a run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum FinishReason {
    /// The model finished: the only whole answer.
    Stop,
    /// It took `maxSteps` steps.
    MaxSteps,
    /// The answer was cut off.
    Length,
    /// The model refused.
    Refusal,
    /// It used up its budget.
    Budget,
    /// It is stored, and can be resumed.
    Suspended,
    /// It was aborted.
    Aborted,
    /// Anything else.
    #[serde(other)]
    Error,
}

/// Tokens, and what they cost.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Usage {
    /// Sent to the model.
    pub prompt_tokens: u64,
    /// Written by the model.
    pub completion_tokens: u64,
    /// The two together.
    pub total_tokens: u64,
    /// Those of the prompt that the provider had cached.
    pub cached_tokens: u64,
    /// Those of the completion that were reasoning.
    pub reasoning_tokens: u64,
    /// In US dollars, if it is known.
    pub cost: Option<f64>,
}

/// A call that the model made, with its result.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FinishedCall {
    /// The call's id.
    pub id: String,
    /// The tool's name.
    pub name: String,
    /// As the model gave them, or null if they were no JSON object.
    pub arguments: Value,
    /// What the model was told.
    pub result: String,
    /// False if the call failed or was denied.
    pub success: bool,
}

impl Answer {
    /// # Safety
    /// `result` is live.
    pub(crate) unsafe fn retain(result: *const sys::seepient_result) -> Self {
        // SAFETY: as the caller promises.
        Self(Arc::new(unsafe {
            Ended {
                result: Owned::allocated(sys::seepient_result_retain(result)),
                text: ffi::copy(sys::seepient_result_text(result)),
            }
        }))
    }

    fn raw(&self) -> *const sys::seepient_result {
        self.0.result.get()
    }

    fn member<T: DeserializeOwned>(&self, key: &CStr) -> T {
        // SAFETY: the result is live, and has its data for as long.
        let member = unsafe {
            ffi::value(sys::seepient_value_get(sys::seepient_result_data(self.raw()), key.as_ptr()))
        };
        T::deserialize(member).expect("a result has the members that result.h lists")
    }

    /// The text of the model's last message.
    pub fn text(&self) -> &str {
        &self.0.text
    }

    /// The structured answer that [`Options::output`](crate::Options::output) asked for.
    ///
    /// # Errors
    /// [`ErrorKind::InvalidOutput`] if there is none, or it is no `T`.
    pub fn output<T: DeserializeOwned>(&self) -> Result<T> {
        let invalid =
            |why: String| Error::new(ErrorKind::InvalidOutput, why).with_partial(self.clone());
        // SAFETY: the result is live.
        let output = unsafe { sys::seepient_result_output(self.raw()) };
        if output.is_null() {
            return Err(invalid(
                "The run has no structured answer. Ask with Options::output().".into(),
            ));
        }
        // SAFETY: the output lives as long as the result.
        serde_json::from_str(&unsafe { ffi::json_text(output) }).map_err(|error| {
            invalid(format!("The answer fits its schema, but not its type: {error}."))
        })
    }

    /// The run's id, as in the audit trail.
    pub fn run_id(&self) -> &str {
        // SAFETY: the string lives as long as the result.
        unsafe { ffi::borrow(sys::seepient_result_run_id(self.raw())) }
    }

    /// How the run ended.
    pub fn finish_reason(&self) -> FinishReason {
        // SAFETY: the result is live.
        let reason = unsafe { ffi::borrow(sys::seepient_result_finish_reason(self.raw())) };
        FinishReason::deserialize(Value::from(reason)).unwrap_or(FinishReason::Error)
    }

    /// Why the answer is not whole, if it is not.
    pub fn error(&self) -> Option<Error> {
        // SAFETY: the error lives as long as the result.
        unsafe {
            let error = sys::seepient_result_error(self.raw());
            (!error.is_null()).then(|| Error::copy(error).with_partial(self.clone()))
        }
    }

    /// The model's reasoning in all steps.
    pub fn reasoning(&self) -> String {
        self.member(c"reasoning")
    }

    /// The usage of all steps.
    pub fn usage(&self) -> Usage {
        self.member(c"usage")
    }

    /// Each call that the model made, in order.
    pub fn tool_calls(&self) -> Vec<FinishedCall> {
        self.member(c"toolCalls")
    }

    /// Everything, with `steps` and `messages`, as `seepient ask --json` prints it.
    pub fn to_json(&self) -> Value {
        // SAFETY: the result is live, and has its data for as long.
        unsafe { ffi::value(sys::seepient_result_data(self.raw())) }
    }
}

impl fmt::Display for Answer {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.text())
    }
}

impl fmt::Debug for Answer {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Answer")
            .field("run_id", &self.run_id())
            .field("finish_reason", &self.finish_reason())
            .field("text", &self.text())
            .finish_non_exhaustive()
    }
}
