//! The host's functions, and which of them gets an event.

use std::collections::HashMap;
use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use seepient_sys as sys;

use crate::ffi::{self, Owned};
use crate::queue::{RawEvent, Types};
use crate::request::{
    AfterRun, Approval, BeforeRun, BeforeTool, Call, CommitFiles, Elicitation, Login, ModelRequest,
    ReadFile, TokenRequest, Webhook,
};
use crate::tool::{Function, Work};
use crate::{Delta, Event, EventKind, Options, Request, Result, Tool};

/// Goes around each run: in before its prompt, and out after its answer. A method that fails or
/// panics refuses the run. To answer later, take the request to another task.
pub trait Middleware: Send + Sync + 'static {
    /// A run is about to start, or to take a steering message.
    fn before(&self, run: BeforeRun) -> Result<()> {
        run.allow()
    }

    /// A run that this let in is ending.
    fn after(&self, run: AfterRun) -> Result<()> {
        run.allow()
    }
}

type Answerer = Arc<dyn Fn(Request) -> Result<()> + Send + Sync>;
type Hook = Arc<dyn Fn(&Event) + Send + Sync>;

#[derive(Clone, Default)]
pub(crate) struct Handlers {
    tools: HashMap<String, Function>,
    middleware: HashMap<String, Answerer>,
    requests: HashMap<sys::seepient_event_type, Answerer>,
    hooks: Vec<(Types, Hook)>,
    /// The events that must be made for these functions' sake.
    pub wanted: Types,
    pub has_async: bool,
}

/// What became of a request.
pub(crate) enum Handled {
    Yes,
    Begun(Work),
    No,
}

impl Handlers {
    pub fn add_tool(&mut self, tool: Tool) {
        let (Some(name), Some(function)) = (tool.name(), &tool.function) else {
            return;
        };
        if matches!(function, Function::Async(_)) {
            self.has_async = true;
            self.wanted = self.wanted.with(sys::SEEPIENT_EVENT_WITHDRAWN);
        }
        self.tools.insert(name.into(), function.clone());
    }

    pub fn notify(&self, kind: sys::seepient_event_type, event: &Event) {
        for (_, hook) in self.hooks.iter().filter(|(kinds, _)| kinds.has(kind)) {
            hook(event);
        }
    }

    pub fn handle(&self, request: &Request) -> Handled {
        let name = || request.raw().string(c"name");
        let answerer = match request.raw().kind() {
            sys::SEEPIENT_REQUEST_TOOL | sys::SEEPIENT_REQUEST_PREPARE => {
                return self.tools.get(name()).map_or(Handled::No, |tool| call(tool, request));
            }
            sys::SEEPIENT_REQUEST_BEFORE_RUN | sys::SEEPIENT_REQUEST_AFTER_RUN => {
                self.middleware.get(name())
            }
            kind => self.requests.get(&kind),
        };
        answerer.map_or(Handled::No, |answerer| {
            request.guard(|| answerer(request.share()));
            Handled::Yes
        })
    }
}

fn call(tool: &Function, request: &Request) -> Handled {
    let call = Call(request.share());
    match tool {
        Function::Sync(function) => {
            request.guard(|| function(call));
            Handled::Yes
        }
        Function::Async(function) => {
            request.guard(|| Result::<_>::Ok(function(call))).map_or(Handled::Yes, Handled::Begun)
        }
    }
}

/// Runs pull their events from queues. The library is given a function as well, since that is what
/// turns its kind of event on, and since the few calls that have no queue, such as signing in to an
/// MCP server, call it on the caller's thread.
fn lend<F: Fn(RawEvent) + Send + Sync + 'static>(
    function: F,
) -> (sys::seepient_callback, *mut c_void, sys::seepient_release) {
    unsafe extern "C" fn call<F: Fn(RawEvent)>(event: *mut sys::seepient_event, user: *mut c_void) {
        // SAFETY: `user` is the box below until it is released, and a retained event is ours.
        let _ = catch_unwind(AssertUnwindSafe(|| unsafe {
            (*user.cast::<F>())(RawEvent(Owned::allocated(sys::seepient_event_retain(event))));
        }));
    }
    unsafe extern "C" fn release<F>(user: *mut c_void) {
        // SAFETY: the library releases the box once, when nothing uses it.
        let _ = catch_unwind(AssertUnwindSafe(|| drop(unsafe { Box::from_raw(user.cast::<F>()) })));
    }
    (Some(call::<F>), Box::into_raw(Box::new(function)).cast(), Some(release::<F>))
}

fn answering(answerer: Answerer) -> impl Fn(RawEvent) + Send + Sync {
    move |event| {
        let request = Request::new(event);
        request.guard(|| answerer(request.share()));
    }
}

macro_rules! answerers {
    ($($(#[$doc:meta])* $method:ident($request:ident) = $kind:ident,)*) => {$(
        $(#[$doc])*
        pub fn $method(self, function: impl Fn($request) -> Result<()> + Send + Sync + 'static) -> Self {
            self.on_request(sys::$kind, Arc::new(move |request| function($request(request))))
        }
    )*};
}

/// Functions run on the thread or task that reads the run, with no lock held. One that takes a
/// [request](crate::request) replaces the last of its kind; if it fails or panics, so does the
/// request. A panic in a hook unwinds through the reader.
impl Options {
    /// Adds a hook for streamed text.
    pub fn on_text(self, hook: impl Fn(&str) + Send + Sync + 'static) -> Self {
        self.on_event([EventKind::Text], move |event| {
            if let Event::Text(text) = event {
                hook(text);
            }
        })
    }

    /// Adds a hook for these kinds of event. One for [`EventKind::Log`] turns the log on. Requests
    /// go to no hook.
    pub fn on_event(
        self,
        kinds: impl IntoIterator<Item = EventKind>,
        hook: impl Fn(&Event) + Send + Sync + 'static,
    ) -> Self {
        let kinds = EventKind::set(kinds.into_iter().filter(|&kind| kind != EventKind::Webhook));
        let hook: Hook = Arc::new(hook);
        self.change(|options, handlers| {
            handlers.wanted = handlers.wanted.union(kinds);
            handlers.hooks.push((kinds, hook.clone()));
            if kinds.has(sys::SEEPIENT_EVENT_LOG) {
                let (callback, user, release) = lend(move |line| {
                    if let Ok(Some(line)) = Event::of_notice(&line, Delta::default()) {
                        hook(&line);
                    }
                });
                // SAFETY: the options are ours alone, and the three belong together.
                unsafe {
                    sys::seepient_options_on(
                        options,
                        sys::SEEPIENT_EVENT_LOG,
                        callback,
                        user,
                        release,
                    )
                };
            }
            Ok(())
        })
    }

    answerers! {
        /// Decides on the actions that need approval.
        on_approval(Approval) = SEEPIENT_REQUEST_APPROVAL,
        /// Sees each call before the gate does, and can stop it.
        on_before_tool(BeforeTool) = SEEPIENT_REQUEST_BEFORE_TOOL,
        /// Is the model, for the provider `host`.
        on_model(ModelRequest) = SEEPIENT_REQUEST_MODEL,
        /// Supplies accounts' tokens.
        on_token(TokenRequest) = SEEPIENT_REQUEST_TOKEN,
        /// Supplies files, with `"files": "host"`.
        on_read_file(ReadFile) = SEEPIENT_REQUEST_READ_FILE,
        /// Applies changes, with `"files": "host"`.
        on_commit_files(CommitFiles) = SEEPIENT_REQUEST_COMMIT_FILES,
        /// Takes the async webhooks that wait for an answer.
        on_webhook(Webhook) = SEEPIENT_REQUEST_WEBHOOK,
        /// Takes MCP servers' questions.
        on_elicitation(Elicitation) = SEEPIENT_REQUEST_ELICITATION,
        /// Signs the user in to MCP servers, with the option `mcpLogin`.
        on_login(Login) = SEEPIENT_REQUEST_LOGIN,
    }

    fn on_request(self, kind: sys::seepient_event_type, answerer: Answerer) -> Self {
        self.change(|options, handlers| {
            if kind == sys::SEEPIENT_REQUEST_WEBHOOK {
                handlers.wanted = handlers.wanted.with(kind);
            }
            handlers.requests.insert(kind, answerer.clone());
            let (callback, user, release) = lend(answering(answerer));
            // SAFETY: the options are ours alone, and the three belong together.
            unsafe { sys::seepient_options_on(options, kind, callback, user, release) };
            Ok(())
        })
    }

    /// Adds middleware, inside that of the option `middleware`, or where that lists
    /// `{"use": "host", "name": name}`.
    pub fn middleware(self, name: &str, middleware: impl Middleware) -> Self {
        let answerer: Answerer = Arc::new(move |request| match request.raw().kind() {
            sys::SEEPIENT_REQUEST_BEFORE_RUN => middleware.before(BeforeRun(request)),
            _ => middleware.after(AfterRun(request)),
        });
        self.change(|options, handlers| {
            let c_name = ffi::text("name", name)?;
            handlers.middleware.insert(name.into(), answerer.clone());
            let (callback, user, release) = lend(answering(answerer));
            // SAFETY: the options are ours alone, the string is live, and the three belong together.
            unsafe {
                sys::seepient_options_add_middleware(
                    options,
                    c_name.as_ptr(),
                    callback,
                    user,
                    release,
                )
            };
            Ok(())
        })
    }
}
