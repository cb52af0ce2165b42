//! Keeping the library's state in stores of your own.
//!
//! Implement a trait, make a [`Store`] of it, try it with [`Store::check`], and give it to
//! [`Options::store`](crate::Options::store). Each store has a thread, which calls its methods one
//! at a time, so they may block. They have a minute to return, and must not call the library.
//!
//! Every row belongs to a principal and is invisible to the others. Records, documents and entries
//! are JSON text, to be kept as it is. A method that panics has failed.

mod serve;
mod traits;

use std::ffi::c_char;
use std::sync::Arc;

use seepient_sys as sys;
use serde_json::{Value, json};

use self::serve::Method;
pub use self::traits::*;
pub use crate::admin::AuditRow;
use crate::ffi::{self, Optional, Owned};
use crate::queue::Queue;
use crate::{ErrorKind, Request, Result};

/// A store of yours, as the library takes it. Clones are the same store.
///
/// Your value is dropped on the store's thread, once no options, runtime, agent or run uses it.
#[derive(Clone, Debug)]
pub struct Store(Arc<Owned<sys::seepient_store>>);

impl Store {
    /// A store for the audit trail.
    pub fn audit(mut store: impl AuditStore) -> Result<Self> {
        Self::serve(sys::SEEPIENT_STORE_AUDIT, move |method| serve::audit(&mut store, method))
    }

    /// A store for grants.
    pub fn policy(mut store: impl PolicyStore) -> Result<Self> {
        Self::serve(sys::SEEPIENT_STORE_POLICY, move |method| serve::policy(&mut store, method))
    }

    /// A store for the ledger of approvals.
    pub fn ledger(mut store: impl LedgerStore) -> Result<Self> {
        Self::serve(sys::SEEPIENT_STORE_LEDGER, move |method| serve::ledger(&mut store, method))
    }

    /// A store for keys and secrets.
    pub fn credentials(mut store: impl CredentialStore) -> Result<Self> {
        Self::serve(sys::SEEPIENT_STORE_CREDENTIALS, move |method| {
            serve::credentials(&mut store, method)
        })
    }

    /// A store for declared tools.
    pub fn tools(mut store: impl ToolStore) -> Result<Self> {
        Self::serve(sys::SEEPIENT_STORE_TOOLS, move |method| serve::tools(&mut store, method))
    }

    /// A store for sessions.
    pub fn sessions(mut store: impl SessionStore) -> Result<Self> {
        Self::serve(sys::SEEPIENT_STORE_SESSIONS, move |method| serve::sessions(&mut store, method))
    }

    fn serve(
        kind: sys::seepient_store_kind,
        mut perform: impl FnMut(&Method) -> Result<Value> + Send + 'static,
    ) -> Result<Self> {
        let queue = Queue::new([sys::SEEPIENT_EVENT_STORE_CLOSED].into_iter().collect());
        // SAFETY: the queue is live, and the new store is ours.
        let store =
            unsafe { Owned::allocated(sys::seepient_store_new_requests(kind, queue.get(), 0)) };
        std::thread::Builder::new().name("seepient-store".into()).spawn(move || {
            while let Some(event) =
                queue.wait().filter(|event| event.kind() != sys::SEEPIENT_EVENT_STORE_CLOSED)
            {
                let request = Request::new(event);
                request.guard(|| answer(&request, &mut perform));
            }
        })?;
        Ok(Self(Arc::new(store)))
    }

    pub(crate) fn get(&self) -> *mut sys::seepient_store {
        self.0.get()
    }

    /// The conformance suite: the error names the first rule of the trait that is broken. It leaves
    /// rows behind, under principals that it makes up.
    pub fn check(&self) -> Result<()> {
        // SAFETY: the store is live.
        unsafe { ffi::check(|error| sys::seepient_store_check(self.get(), error)) }
    }
}

fn answer(request: &Request, perform: impl FnOnce(&Method) -> Result<Value>) -> Result<()> {
    match perform(&serde_json::from_slice(request.raw().json())?) {
        Err(error)
            if matches!(
                error.kind(),
                ErrorKind::Conflict | ErrorKind::NotFound | ErrorKind::Denied
            ) =>
        {
            request.send_json(json!({"status": error.kind().code()}))
        }
        outcome => request.send_json(outcome?),
    }
}

/// The hash of an audit row. `previous` is that of the principal's row before it.
pub fn audit_link(previous: Option<&str>, sequence: i64, record: &str) -> Result<String> {
    let (previous, record) = (Optional::text("previous", previous)?, ffi::text("record", record)?);
    let mut hash = [0 as c_char; sys::SEEPIENT_HASH_SIZE];
    // SAFETY: the strings are live, and the hash has the size that is written, its NUL included.
    unsafe {
        sys::seepient_audit_link(previous.as_ptr(), sequence, record.as_ptr(), hash.as_mut_ptr());
        Ok(ffi::copy(hash.as_ptr()))
    }
}
