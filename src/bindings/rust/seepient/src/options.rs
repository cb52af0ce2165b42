//! Options: one JSON document, and the functions and handles that JSON cannot hold.

use std::ffi::{CString, c_char};
use std::fmt;
use std::path::Path;
use std::ptr;
use std::sync::Arc;

use schemars::JsonSchema;
use seepient_sys as sys;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use crate::draft::c_path;
use crate::ffi::{self, Owned};
use crate::handlers::Handlers;
use crate::store::Store;
use crate::{Admin, Answer, Cancel, Error, Result, Runtime, Tool, Turn, tool};

/// What the gate allows without asking.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(i32)]
pub enum Consent {
    /// Reading the workspace, and listed tools that are safe or declare no risk.
    #[default]
    Default = sys::SEEPIENT_CONSENT_DEFAULT,
    /// Nothing.
    AskEverything = sys::SEEPIENT_CONSENT_ASK_EVERYTHING,
    /// Also edits inside the workspace.
    EditEnabled = sys::SEEPIENT_CONSENT_EDIT_ENABLED,
    /// All inside the workspace, and nothing outside it.
    Autonomous = sys::SEEPIENT_CONSENT_AUTONOMOUS,
}

/// The model, the tools, the rights and the functions of a run. Cheap to clone.
///
/// Everyday options have a method, and [`Options::json`] takes all that `docs/options.md` lists. The
/// options remember the first that is wrong, and each call that uses them reports it, so a
/// restriction is never lost.
#[derive(Clone)]
#[must_use]
pub struct Options(Arc<Settings>);

pub(crate) struct Settings {
    pub handle: Owned<sys::seepient_options>,
    pub handlers: Handlers,
    /// A mistake that the library was never shown.
    error: Option<Error>,
}

impl Clone for Settings {
    fn clone(&self) -> Self {
        Self {
            // SAFETY: nobody changes options that are shared, and the copy is ours.
            handle: unsafe { Owned::allocated(sys::seepient_options_copy(self.handle.get())) },
            handlers: self.handlers.clone(),
            error: self.error.clone(),
        }
    }
}

type TextSetter = unsafe extern "C" fn(*mut sys::seepient_options, *const c_char);

impl Options {
    /// The defaults.
    pub fn new() -> Self {
        Self(Arc::new(Settings {
            // SAFETY: the new options are ours.
            handle: unsafe { Owned::allocated(sys::seepient_options_new()) },
            handlers: Handlers::default(),
            error: None,
        }))
    }

    /// The only way to change options. It copies them first if they are shared.
    pub(crate) fn change(
        mut self,
        change: impl FnOnce(*mut sys::seepient_options, &mut Handlers) -> Result<()>,
    ) -> Self {
        let settings = Arc::make_mut(&mut self.0);
        if let Err(error) = change(settings.handle.get(), &mut settings.handlers) {
            settings.error.get_or_insert(error);
        }
        self
    }

    fn set(self, setter: impl FnOnce(*mut sys::seepient_options)) -> Self {
        self.change(|options, _| {
            setter(options);
            Ok(())
        })
    }

    fn set_text(self, setter: TextSetter, text: Result<CString>) -> Self {
        // SAFETY: the options are ours alone, and the string is live.
        self.change(|options, _| text.map(|text| unsafe { setter(options, text.as_ptr()) }))
    }

    /// The handle, which must not be changed.
    pub(crate) fn get(&self) -> Result<*const sys::seepient_options> {
        self.0.error.clone().map_or(Ok(self.0.handle.get()), Err)
    }

    pub(crate) fn handlers(&self) -> &Handlers {
        &self.0.handlers
    }

    /// Sets each key of an object, such as `json!({"budget": {"seconds": 60}})`. Null unsets one,
    /// and an unknown one is an error that names its nearest match.
    pub fn json(self, object: impl Serialize) -> Self {
        self.set_document(ffi::json(object))
    }

    /// The same from JSON text, such as a file's.
    pub fn json_text(self, text: impl AsRef<[u8]>) -> Self {
        self.set_document(ffi::text("text", text))
    }

    fn set_document(self, json: Result<CString>) -> Self {
        self.change(|options, _| {
            let json = json?;
            // SAFETY: the options are ours alone, and the string is live.
            unsafe {
                ffi::check(|error| sys::seepient_options_set_json(options, json.as_ptr(), error))
            }
        })
    }

    /// A named provider, such as `anthropic`, or `host` for [your own](Options::on_model).
    pub fn provider(self, provider: &str) -> Self {
        self.set_text(sys::seepient_options_set_provider, ffi::text("provider", provider))
    }

    /// The model's name.
    pub fn model(self, model: &str) -> Self {
        self.set_text(sys::seepient_options_set_model, ffi::text("model", model))
    }

    /// The server. With a model's name, that is enough for a local one.
    pub fn base_url(self, url: &str) -> Self {
        self.set_text(sys::seepient_options_set_base_url, ffi::text("url", url))
    }

    /// The key. The library never takes one from the environment.
    pub fn api_key(self, key: &str) -> Self {
        self.set_text(sys::seepient_options_set_api_key, ffi::text("key", key))
    }

    /// Instructions that come before the conversation.
    pub fn system_prompt(self, prompt: &str) -> Self {
        self.set_text(sys::seepient_options_set_system_prompt, ffi::text("prompt", prompt))
    }

    /// The most model calls in a turn; 10 by default.
    pub fn max_steps(self, steps: u32) -> Self {
        // SAFETY: the options are ours alone.
        self.set(|options| unsafe { sys::seepient_options_set_max_steps(options, steps.into()) })
    }

    /// The longest answer.
    pub fn max_tokens(self, tokens: u32) -> Self {
        // SAFETY: the options are ours alone.
        self.set(|options| unsafe { sys::seepient_options_set_max_tokens(options, tokens.into()) })
    }

    /// From 0 to 2.
    pub fn temperature(self, temperature: f64) -> Self {
        // SAFETY: the options are ours alone.
        self.set(|options| unsafe { sys::seepient_options_set_temperature(options, temperature) })
    }

    /// What the gate allows without asking.
    pub fn consent(self, mode: Consent) -> Self {
        // SAFETY: the options are ours alone.
        self.set(|options| unsafe { sys::seepient_options_set_consent_mode(options, mode as _) })
    }

    /// The workspace; the process's directory by default.
    pub fn cwd(self, directory: impl AsRef<Path>) -> Self {
        self.set_text(sys::seepient_options_set_cwd, c_path(directory))
    }

    /// Where the stores are; `$SEEPIENT_HOME` or `~/.seepient` by default.
    pub fn state_dir(self, directory: impl AsRef<Path>) -> Self {
        self.set_text(sys::seepient_options_set_state_dir, c_path(directory))
    }

    /// Keeps the stores in bounded memory, and reads no home directory or environment.
    pub fn in_memory(self) -> Self {
        self.json(json!({"stateDir": false}))
    }

    /// Keeps an [`Agent`](crate::Agent) in this session, and goes on from it if it exists.
    pub fn session(self, id: &str) -> Self {
        self.json(json!({"sessionId": id}))
    }

    /// Whose rows these are. Unless `tenancy` says otherwise, it turns multi-tenant mode on.
    pub fn principal(self, principal: &str) -> Self {
        self.set_text(sys::seepient_options_set_principal, ffi::text("principal", principal))
    }

    /// Asks for an answer that is a `T`, which [`Answer::output`] then gives.
    pub fn output<T: JsonSchema>(self) -> Self {
        self.set_text(sys::seepient_options_set_output_schema, ffi::json(tool::schema::<T>()))
    }

    /// Adds an API key or a tool's secret, for these options alone.
    pub fn secret(self, id: &str, value: &str) -> Self {
        self.change(|options, _| {
            let (id, value) = (ffi::text("id", id)?, ffi::text("value", value)?);
            // SAFETY: the options are ours alone, and the strings are live.
            unsafe { sys::seepient_options_set_secret(options, id.as_ptr(), value.as_ptr()) };
            Ok(())
        })
    }

    /// Adds an image, of a type such as `image/png`, to the first prompt.
    pub fn image(self, media_type: &str, bytes: &[u8]) -> Self {
        self.change(|options, _| {
            let media_type = ffi::text("media_type", media_type)?;
            // SAFETY: the options are ours alone, the string is live, and the bytes have this length.
            unsafe {
                sys::seepient_options_add_image(
                    options,
                    media_type.as_ptr(),
                    bytes.as_ptr().cast(),
                    bytes.len(),
                )
            };
            Ok(())
        })
    }

    /// Offers a [`Tool`], or a built-in one or a group by name. With none at all, the model gets the
    /// built-in tools.
    pub fn tool(self, tool: impl Into<Tool>) -> Self {
        let tool = tool.into();
        self.change(|options, handlers| {
            let entry = ffi::json(&tool.entry)?;
            // SAFETY: the options are ours alone, and the string is live.
            unsafe {
                sys::seepient_options_add_tool_json(
                    options,
                    entry.as_ptr(),
                    None,
                    ptr::null_mut(),
                    None,
                )
            };
            handlers.add_tool(tool);
            Ok(())
        })
    }

    /// Has approvals come as [`Event::Approval`](crate::Event::Approval). With neither this nor
    /// [`Options::on_approval`], whatever needs approval is denied.
    pub fn approval_events(self) -> Self {
        self.json(json!({"approvalBroker": true}))
    }

    /// Runs on this runtime, and not on the one that the process shares.
    pub fn runtime(self, runtime: &Runtime) -> Self {
        // SAFETY: the options are ours alone, and take a reference of their own.
        self.set(|options| unsafe { sys::seepient_options_set_runtime(options, runtime.get()) })
    }

    /// Lets this token abort the runs.
    pub fn cancel(self, cancel: &Cancel) -> Self {
        // SAFETY: the options are ours alone, and take a reference of their own.
        self.set(|options| unsafe { sys::seepient_options_set_cancel(options, cancel.get()) })
    }

    /// Replaces the default store of the same kind.
    pub fn store(self, store: &Store) -> Self {
        // SAFETY: the options are ours alone, and take a reference of their own.
        self.set(|options| unsafe { sys::seepient_options_set_store(options, store.get()) })
    }

    /// One prompt with no conversation, to wait for, await or stream.
    pub fn prompt(&self, prompt: impl AsRef<str>) -> Turn {
        Turn::alone(self, prompt.as_ref())
    }

    /// Runs one prompt to its end, on this thread. Short for `self.prompt(prompt).wait()`.
    pub fn ask(&self, prompt: impl AsRef<str>) -> Result<Answer> {
        self.prompt(prompt).wait()
    }

    /// The same for an answer that is a `T`. Short for [`Options::output`], [`Options::ask`] and
    /// [`Answer::output`].
    pub fn extract<T: DeserializeOwned + JsonSchema>(&self, prompt: impl AsRef<str>) -> Result<T> {
        self.clone().output::<T>().ask(prompt)?.output()
    }

    /// The calls that look after what is stored, for these options' stores and principal.
    pub fn admin(&self) -> Admin<'_> {
        Admin(self)
    }
}

impl Default for Options {
    fn default() -> Self {
        Self::new()
    }
}

/// They can hold keys, so nothing of them is shown.
impl fmt::Debug for Options {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Options").finish_non_exhaustive()
    }
}
