//! Agents: conversations that go on from turn to turn.

use std::fmt;
use std::future::poll_fn;
use std::ptr;
use std::sync::{Arc, Mutex};

use seepient_sys as sys;
use serde::Serialize;
use serde_json::Value;

use crate::ffi::{self, ErrorOut, List, Optional, Owned};
use crate::hub::lock;
use crate::source::{Source, block_on};
use crate::{Answer, Options, Result, Turn, Usage};

/// A conversation, with rights and tools that are fixed when it is made. Clones are the same agent.
///
/// While a turn runs, calls that would read or change the conversation give
/// [`ErrorKind::Busy`](crate::ErrorKind::Busy). After a turn was dropped, they wait for it to wind
/// down instead. With a session, those that are not turns may block on its store.
#[derive(Clone)]
pub struct Agent(Arc<Shared>);

struct Shared {
    handle: Owned<sys::seepient_agent>,
    options: Options,
    /// The events of a turn that was dropped, up to the one which says that it is over.
    abandoned: Mutex<Option<Source>>,
}

type AgentOut = *mut *mut sys::seepient_agent;

impl Agent {
    /// # Safety
    /// As for [`ffi::produce`].
    unsafe fn make(
        options: &Options,
        call: impl FnOnce(*const sys::seepient_options, AgentOut, ErrorOut) -> sys::seepient_status,
    ) -> Result<Self> {
        let given = options.get()?;
        // SAFETY: as the caller promises.
        let handle = unsafe { ffi::produce(|agent, error| call(given, agent, error)) }?;
        Ok(Self(Arc::new(Shared { handle, options: options.clone(), abandoned: Mutex::default() })))
    }

    /// Makes an agent. With [`Options::session`] it is stored, and goes on from what is there.
    pub fn new(options: &Options) -> Result<Self> {
        // SAFETY: the options are live, and the agent is ours.
        unsafe {
            Self::make(options, |options, agent, error| sys::seepient_create(options, agent, error))
        }
    }

    /// The same with the defaults of a plain chat: no tools, and nothing on the disk.
    pub fn plain(options: &Options) -> Result<Self> {
        // SAFETY: the options are live, and the agent is ours.
        unsafe {
            Self::make(options, |options, agent, error| {
                sys::seepient_create_chat(options, agent, error)
            })
        }
    }

    /// Opens a session that must exist. It holds no options, tools or rights: these give them.
    pub fn open(options: &Options, session_id: &str) -> Result<Self> {
        let id = ffi::text("session_id", session_id)?;
        // SAFETY: the options and the string are live, and the agent is ours.
        unsafe {
            Self::make(options, |options, agent, error| {
                sys::seepient_session_resume(options, id.as_ptr(), agent, error)
            })
        }
    }

    /// Opens what [`Admin::snapshot`](crate::Admin::snapshot) gave, to [resume](Agent::resume) it.
    pub fn from_snapshot(options: &Options, snapshot: impl AsRef<[u8]>) -> Result<Self> {
        let json = snapshot.as_ref();
        // SAFETY: the options are live, the bytes have this length, and the agent is ours.
        unsafe {
            Self::make(options, |options, agent, error| {
                sys::seepient_snapshot_open(options, json.as_ptr().cast(), json.len(), agent, error)
            })
        }
    }

    pub(crate) fn options(&self) -> &Options {
        &self.0.options
    }

    fn get(&self) -> *mut sys::seepient_agent {
        self.0.handle.get()
    }

    pub(crate) fn abandon(&self, source: Source) {
        *lock(&self.0.abandoned) = Some(source);
    }

    /// Waits until no dropped turn is winding down. If several callers come, one waits, and the others
    /// find the agent busy.
    pub(crate) async fn settle(&self) {
        /// Puts the turn back if the wait is dropped too.
        struct Waiting<'a>(&'a Agent, Option<Source>);
        impl Drop for Waiting<'_> {
            fn drop(&mut self) {
                if let Some(source) = self.1.take() {
                    self.0.abandon(source);
                }
            }
        }
        let mut waiting = Waiting(self, lock(&self.0.abandoned).take());
        if let Some(source) = &waiting.1 {
            poll_fn(|context| source.poll_end(context)).await;
        }
        waiting.1 = None;
    }

    /// The handle, for a call that a turn in progress would refuse.
    pub(crate) fn idle(&self) -> *mut sys::seepient_agent {
        let abandoned = lock(&self.0.abandoned).take();
        if let Some(source) = abandoned {
            block_on(|context| source.poll_end(context));
        }
        self.get()
    }

    /// The next turn, to wait for, await or stream.
    pub fn prompt(&self, prompt: impl AsRef<str>) -> Turn {
        Turn::next_of(self, prompt.as_ref())
    }

    /// Runs the next turn to its end, on this thread. Short for `self.prompt(prompt).wait()`.
    pub fn chat(&self, prompt: impl AsRef<str>) -> Result<Answer> {
        self.prompt(prompt).wait()
    }

    /// The rest of the suspended run. Of all who resume it, one does, and the others get
    /// [`ErrorKind::Conflict`](crate::ErrorKind::Conflict).
    pub fn resume(&self) -> Turn {
        Turn::suspended_of(self)
    }

    /// Ends the suspended run for good, so that the conversation takes prompts again.
    pub fn cancel_suspended(&self) -> Result<()> {
        // SAFETY: the agent is live.
        unsafe { ffi::check(|error| sys::seepient_agent_cancel_suspended(self.idle(), error)) }
    }

    /// Adds a user message to the turn in progress. [`ErrorKind::Stale`](crate::ErrorKind::Stale) if
    /// it is too late.
    pub fn steer(&self, message: &str) -> Result<()> {
        let message = ffi::text("message", message)?;
        // SAFETY: the agent and the string are live.
        unsafe {
            ffi::check(|error| sys::seepient_agent_steer(self.get(), message.as_ptr(), error))
        }
    }

    /// Aborts the turn in progress, if there is one.
    pub fn abort(&self) {
        // SAFETY: the agent is live.
        unsafe { sys::seepient_agent_abort(self.get()) }
    }

    /// Adds an image, of a type such as `image/png`, to the next turn's prompt.
    pub fn add_image(&self, media_type: &str, bytes: &[u8]) -> Result<()> {
        let media_type = ffi::text("media_type", media_type)?;
        // SAFETY: the agent and the string are live, and the bytes have this length.
        unsafe {
            ffi::check(|error| {
                sys::seepient_agent_add_image(
                    self.idle(),
                    media_type.as_ptr(),
                    bytes.as_ptr().cast(),
                    bytes.len(),
                    error,
                )
            })
        }
    }

    /// Goes on elsewhere, with options that choose or tune the model, such as
    /// `json!({"providerAccount": "work", "model": "..."})`.
    pub fn switch_model(&self, options: impl Serialize) -> Result<()> {
        let json = ffi::json(options)?;
        // SAFETY: the agent and the string are live.
        unsafe {
            ffi::check(|error| sys::seepient_agent_switch_model(self.idle(), json.as_ptr(), error))
        }
    }

    /// Replaces or removes the system prompt.
    pub fn set_system_prompt(&self, prompt: Option<&str>) -> Result<()> {
        let prompt = Optional::text("prompt", prompt)?;
        // SAFETY: the agent and the string are live.
        unsafe {
            ffi::check(|error| {
                sys::seepient_agent_set_system_prompt(self.idle(), prompt.as_ptr(), error)
            })
        }
    }

    /// Offers only these of the tools that the agent was made with, or with `None` all again.
    pub fn select_tools(&self, names: Option<&[&str]>) -> Result<()> {
        let names = names.map(|names| List::new("names", names)).transpose()?;
        let (list, count) =
            names.as_ref().map_or((ptr::null(), 0), |names| (names.as_ptr(), names.len()));
        // SAFETY: the agent and the list are live.
        unsafe {
            ffi::check(|error| sys::seepient_agent_select_tools(self.idle(), list, count, error))
        }
    }

    /// Its own and its runtime's `{providers, modelAssignments}`, without credentials and headers.
    pub fn providers(&self) -> Result<Value> {
        // SAFETY: the agent is live, and the value is ours.
        unsafe { ffi::report(|out, error| sys::seepient_agent_providers(self.idle(), out, error)) }
    }

    /// Merges `{providers?, modelAssignments?}` into this agent's options, and stores nothing.
    pub fn update_providers(&self, changes: impl Serialize) -> Result<()> {
        let json = ffi::json(changes)?;
        // SAFETY: the agent and the string are live.
        unsafe {
            ffi::check(|error| {
                sys::seepient_agent_update_providers(self.idle(), json.as_ptr(), error)
            })
        }
    }

    /// The usage of all turns. It never blocks, and works during a turn.
    pub fn usage(&self) -> Result<Usage> {
        // SAFETY: the agent is live, and the value is ours.
        unsafe { ffi::report(|out, error| sys::seepient_agent_usage(self.get(), out, error)) }
    }

    /// The messages so far, each `{role, content, ...}`.
    pub fn history(&self) -> Result<Vec<Value>> {
        #[derive(serde::Deserialize)]
        struct History {
            messages: Vec<Value>,
        }
        // SAFETY: the agent is live, and the value is ours.
        unsafe { ffi::report(|out, error| sys::seepient_agent_history(self.idle(), out, error)) }
            .map(|history: History| history.messages)
    }

    /// Forgets the conversation, and deletes its session. The usage so far stays.
    pub fn clear(&self) -> Result<()> {
        // SAFETY: the agent is live.
        unsafe { ffi::check(|error| sys::seepient_agent_clear(self.idle(), error)) }
    }

    /// The whole conversation as JSON text, but for the secrets that the agent knows.
    pub fn export(&self) -> Result<String> {
        // SAFETY: the agent is live, and the value is ours.
        unsafe { ffi::document(|out, error| sys::seepient_agent_export(self.idle(), out, error)) }
    }

    /// Replaces the conversation with one that was exported. It grants no right and runs no call.
    pub fn import(&self, exported: impl AsRef<[u8]>) -> Result<()> {
        let json = exported.as_ref();
        // SAFETY: the agent is live, and the bytes have this length.
        unsafe {
            ffi::check(|error| {
                sys::seepient_agent_import(self.idle(), json.as_ptr().cast(), json.len(), error)
            })
        }
    }

    /// Another agent with the same conversation, but none of the grants that approvals added. It is
    /// saved as the new session of this id, or nowhere.
    pub fn fork(&self, session_id: Option<&str>) -> Result<Self> {
        let id = Optional::text("session_id", session_id)?;
        // SAFETY: the agent and the string are live, and the fork is ours.
        unsafe {
            Self::make(self.options(), |_, fork, error| {
                sys::seepient_agent_fork(self.idle(), id.as_ptr(), fork, error)
            })
        }
    }

    /// The grants that it holds in memory, each with an `id`. It works during a turn.
    pub fn grants(&self) -> Result<Vec<Value>> {
        // SAFETY: the agent is live, and the value is ours.
        unsafe { ffi::report(|out, error| sys::seepient_agent_grants(self.get(), out, error)) }
    }

    /// Takes one of those back. It works during a turn.
    pub fn revoke(&self, id: &str) -> Result<()> {
        let id = ffi::text("id", id)?;
        // SAFETY: the agent and the string are live.
        unsafe {
            ffi::check(|error| sys::seepient_agent_revoke_grant(self.get(), id.as_ptr(), error))
        }
    }
}

impl fmt::Debug for Agent {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Agent").finish_non_exhaustive()
    }
}
