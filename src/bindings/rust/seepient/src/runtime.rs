//! Runtimes and cancel tokens.

use std::sync::Arc;

use seepient_sys as sys;

use crate::ffi::{self, Owned};
use crate::{Options, Result};

/// The library's I/O thread, its workers, the connections and the open stores. Clones are the same
/// runtime.
///
/// Without one in the options, runs share one that is made on first use. An open runtime stops by
/// itself once nothing uses it.
#[derive(Clone, Debug)]
pub struct Runtime(Arc<Owned<sys::seepient_runtime>>);

impl Runtime {
    /// The options' accounts, credentials, network settings, telemetry, state and stores become the
    /// defaults of the runs on it. Functions always come from a run's own options.
    pub fn new(defaults: &Options) -> Result<Self> {
        let defaults = defaults.get()?;
        // SAFETY: the options are live, and the runtime is ours.
        let handle =
            unsafe { ffi::produce(|out, error| sys::seepient_runtime_new(defaults, out, error)) }?;
        Ok(Self(Arc::new(handle)))
    }

    pub(crate) fn get(&self) -> *mut sys::seepient_runtime {
        self.0.get()
    }

    /// Aborts all runs, writes their audit rows and joins the threads, which blocks for up to five
    /// seconds. Later runs give [`ErrorKind::Closed`](crate::ErrorKind::Closed).
    pub fn close(&self) -> Result<()> {
        // SAFETY: the runtime is live.
        unsafe { ffi::check(|error| sys::seepient_runtime_close(self.get(), error)) }
    }
}

/// A token that aborts every run whose options hold it, now or later. Clones are the same token.
#[derive(Clone, Debug)]
pub struct Cancel(Arc<Owned<sys::seepient_cancel>>);

impl Cancel {
    /// A token that has not been triggered.
    pub fn new() -> Self {
        // SAFETY: the new token is ours.
        Self(Arc::new(unsafe { Owned::allocated(sys::seepient_cancel_new()) }))
    }

    pub(crate) fn get(&self) -> *mut sys::seepient_cancel {
        self.0.get()
    }

    /// Aborts the runs, from any thread. Not for a signal handler.
    pub fn trigger(&self) {
        // SAFETY: the token is live.
        unsafe { sys::seepient_cancel_trigger(self.get()) }
    }
}

impl Default for Cancel {
    fn default() -> Self {
        Self::new()
    }
}
