//! Errors.

use std::fmt;

use seepient_sys as sys;
use serde::Deserialize;
use serde_json::Value;

use crate::{Answer, ffi};

/// A result whose error is this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

macro_rules! kinds {
    ($($(#[$doc:meta])* $kind:ident = $status:ident,)*) => {
        /// What went wrong, for a program to act on.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum ErrorKind {
            $($(#[$doc])* $kind,)*
            /// A status from a later version of the library.
            Other(i32),
        }

        impl ErrorKind {
            pub(crate) fn of(status: sys::seepient_status) -> Self {
                match status {
                    $(sys::$status => Self::$kind,)*
                    _ => Self::Other(status),
                }
            }

            fn status(self) -> sys::seepient_status {
                match self {
                    $(Self::$kind => sys::$status,)*
                    Self::Other(status) => status,
                }
            }
        }
    };
}

kinds! {
    /// The call was wrong.
    InvalidArgument = SEEPIENT_INVALID_ARGUMENT,
    /// An option or a tool's definition is wrong.
    InvalidOption = SEEPIENT_INVALID_OPTION,
    /// The library ran out of memory.
    NoMemory = SEEPIENT_NO_MEMORY,
    /// The agent is in the middle of a turn.
    Busy = SEEPIENT_BUSY,
    /// The request was already answered or withdrawn.
    Stale = SEEPIENT_STALE,
    /// The handle belongs to the parent process.
    Forked = SEEPIENT_FORKED,
    /// The runtime was closed.
    Closed = SEEPIENT_CLOSED,
    /// This build or this machine cannot do it.
    Unsupported = SEEPIENT_UNSUPPORTED,
    /// There is no such thing.
    NotFound = SEEPIENT_NOT_FOUND,
    /// Something else changed it first.
    Conflict = SEEPIENT_CONFLICT,
    /// The input is past a stated limit.
    LimitExceeded = SEEPIENT_LIMIT_EXCEEDED,
    /// The operating system refused.
    Io = SEEPIENT_IO_ERROR,
    /// The run was aborted.
    Aborted = SEEPIENT_ABORTED,
    /// The run took `maxSteps` steps.
    MaxSteps = SEEPIENT_MAX_STEPS,
    /// The answer was cut off at the token limit.
    Length = SEEPIENT_LENGTH,
    /// The model refused.
    Refusal = SEEPIENT_REFUSAL,
    /// The run used up its `budget`.
    BudgetExceeded = SEEPIENT_BUDGET_EXCEEDED,
    /// The answer never matched its schema or its type.
    InvalidOutput = SEEPIENT_INVALID_OUTPUT,
    /// The run is stored, and can be resumed. See [`Error::suspension`].
    Suspended = SEEPIENT_SUSPENDED,
    /// The model could not be reached, or gave an error.
    Provider = SEEPIENT_PROVIDER_ERROR,
    /// No model is set up for the purpose.
    UnconfiguredPurpose = SEEPIENT_UNCONFIGURED_PURPOSE,
    /// The account has no key.
    CredentialRequired = SEEPIENT_CREDENTIAL_REQUIRED,
    /// The conversation does not fit the model's context.
    ContextOverflow = SEEPIENT_CONTEXT_OVERFLOW,
    /// The run differs from its recording.
    ReplayMismatch = SEEPIENT_REPLAY_MISMATCH,
    /// A tool failed.
    ToolFailed = SEEPIENT_TOOL_FAILED,
    /// The gate, an approver or middleware said no.
    Denied = SEEPIENT_DENIED,
    /// A connector's secret cannot be found.
    ConnectorSecretUnresolved = SEEPIENT_CONNECTOR_SECRET_UNRESOLVED,
    /// A store failed.
    StoreFailed = SEEPIENT_STORE_FAILED,
    /// The audit trail has been tampered with.
    AuditBroken = SEEPIENT_AUDIT_BROKEN,
    /// Multi-tenant mode needs a [`Runtime`](crate::Runtime).
    TenancyRuntimeRequired = SEEPIENT_TENANCY_RUNTIME_REQUIRED,
    /// Multi-tenant mode lacks a store.
    TenancyStoreIncomplete = SEEPIENT_TENANCY_STORE_INCOMPLETE,
    /// Multi-tenant mode would have to take something from the process.
    TenancyAmbientIo = SEEPIENT_TENANCY_AMBIENT_IO,
    /// The `auth` middleware refused the run.
    Unauthorized = SEEPIENT_UNAUTHORIZED,
    /// The `rateLimit` middleware refused the run.
    RateLimited = SEEPIENT_RATE_LIMITED,
}

impl ErrorKind {
    /// The code as JSON spells it, such as `PROVIDER_ERROR`.
    pub fn code(self) -> &'static str {
        // SAFETY: it takes any number, and gives a static string.
        unsafe { ffi::borrow(sys::seepient_status_name(self.status())) }
    }
}

/// Why a call failed, or why a run has no whole answer.
///
/// Its message names the cause and the remedy. That may quote a server, so escape it for where you
/// show it.
#[derive(Clone)]
pub struct Error(Box<Facts>);

#[derive(Clone)]
struct Facts {
    kind: ErrorKind,
    message: String,
    retryable: bool,
    details: Value,
    partial: Option<Answer>,
}

impl Error {
    /// Makes an error, for a store or a handler of yours to return.
    pub fn new(kind: ErrorKind, message: impl fmt::Display) -> Self {
        Self(Box::new(Facts {
            kind,
            message: message.to_string(),
            retryable: false,
            details: Value::Object(Default::default()),
            partial: None,
        }))
    }

    /// # Safety
    /// `error` is live.
    pub(crate) unsafe fn copy(error: *const sys::seepient_error) -> Self {
        // SAFETY: as the caller promises.
        Self(Box::new(unsafe {
            Facts {
                kind: ErrorKind::of(sys::seepient_error_status(error)),
                message: ffi::copy(sys::seepient_error_message(error)),
                retryable: sys::seepient_error_retryable(error),
                details: ffi::copy(sys::seepient_error_details(error)).parse().unwrap_or_default(),
                partial: None,
            }
        }))
    }

    pub(crate) fn with_partial(mut self, partial: Answer) -> Self {
        self.0.partial = Some(partial);
        self
    }

    pub(crate) fn with_details(mut self, details: Value) -> Self {
        self.0.details = details;
        self
    }

    /// What went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// Whether the same call might succeed later.
    pub fn is_retryable(&self) -> bool {
        self.0.retryable
    }

    /// An object with more facts, such as `{"httpStatus": 429}`.
    pub fn details(&self) -> &Value {
        &self.0.details
    }

    /// All that the run had when it ended. `None` if no run started.
    pub fn partial(&self) -> Option<&Answer> {
        self.0.partial.as_ref()
    }

    /// Where the run is stored and what it waits for, if the kind is [`ErrorKind::Suspended`].
    pub fn suspension(&self) -> Option<Suspension> {
        let details = (self.kind() == ErrorKind::Suspended).then_some(self.details())?;
        Suspension::deserialize(details).ok()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0.message)
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Error")
            .field("kind", &self.0.kind)
            .field("message", &self.0.message)
            .field("details", &format_args!("{}", self.0.details))
            .finish_non_exhaustive()
    }
}

impl std::error::Error for Error {}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        Self::new(
            ErrorKind::InvalidArgument,
            format_args!("The JSON and its type differ: {error}."),
        )
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::new(ErrorKind::Io, error)
    }
}

/// A run that is stored. Answer what it waits for through [`Admin`](crate::Admin), and go on with
/// [`Agent::open`](crate::Agent::open) and [`Agent::resume`](crate::Agent::resume).
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Suspension {
    /// The session that holds it.
    pub session_id: String,
    /// The run's id, which it keeps.
    pub run_id: String,
    /// The calls that wait.
    pub waits: Vec<Wait>,
}

/// A call of a suspended run that waits for an answer.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Wait {
    /// `approval` or `webhook`.
    pub waits_for: String,
    /// The call's id.
    pub call_id: String,
    /// The tool's name.
    pub name: String,
    /// What to allow or deny.
    pub action_digest: String,
    /// When an answer is too late, in milliseconds since 1970.
    pub expires_at: i64,
    /// What to deliver a webhook's answer to.
    pub request_id: Option<u64>,
}
