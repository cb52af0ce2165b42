//! A turn that has yet to start, and the ways to run it.

use std::ffi::CString;
use std::pin::Pin;

use seepient_sys as sys;

use crate::ffi::{self, Owned};
use crate::hub::Subscription;
use crate::queue::{Queue, Types};
use crate::source::Source;
use crate::{Agent, Answer, EventKind, Events, Options, Result, Run, Sse};

/// A turn that has yet to start.
///
/// | | The answer | Its events |
/// | --- | --- | --- |
/// | Blocking | [`wait`](Turn::wait) | [`events`](Turn::events), an `Iterator` |
/// | Async | `.await` | [`stream`](Turn::stream) or [`sse`](Turn::sse), a `Stream` |
///
/// To drop the future, the stream or the iterator cancels the run.
#[derive(Debug)]
#[must_use = "a turn does nothing until it is waited for, awaited or streamed"]
pub struct Turn {
    options: Options,
    task: Result<Task>,
    shown: Types,
}

#[derive(Debug)]
enum Task {
    Ask(CString),
    Chat(Agent, CString),
    Resume(Agent),
}

#[derive(Clone, Copy, PartialEq)]
enum Reader {
    Thread,
    Task,
    /// A frame is made from a whole event, so text cannot be merged for this one.
    Web,
}

impl Task {
    fn agent(&self) -> Option<&Agent> {
        match self {
            Self::Ask(_) => None,
            Self::Chat(agent, _) | Self::Resume(agent) => Some(agent),
        }
    }

    fn start(
        &self,
        options: &Options,
        queue: &Queue,
        tag: u64,
    ) -> Result<Owned<sys::seepient_run>> {
        let (options, queue) = (options.get()?, queue.get());
        // SAFETY: the handles and the prompt are live, and the run is ours.
        unsafe {
            ffi::produce(|run, error| match self {
                Self::Ask(prompt) => {
                    sys::seepient_start(prompt.as_ptr(), options, queue, tag, run, error)
                }
                Self::Chat(agent, prompt) => {
                    sys::seepient_agent_start(agent.idle(), prompt.as_ptr(), queue, tag, run, error)
                }
                Self::Resume(agent) => {
                    sys::seepient_agent_start_resume(agent.idle(), queue, tag, run, error)
                }
            })
        }
    }
}

impl Turn {
    fn new(options: &Options, task: Result<Task>) -> Self {
        let shown = (sys::SEEPIENT_EVENT_TEXT..=sys::SEEPIENT_EVENT_COMPACTION).collect();
        Self { options: options.clone(), task, shown }
    }

    pub(crate) fn alone(options: &Options, prompt: &str) -> Self {
        Self::new(options, ffi::text("prompt", prompt).map(Task::Ask))
    }

    pub(crate) fn next_of(agent: &Agent, prompt: &str) -> Self {
        let task = ffi::text("prompt", prompt).map(|prompt| Task::Chat(agent.clone(), prompt));
        Self::new(agent.options(), task)
    }

    pub(crate) fn suspended_of(agent: &Agent) -> Self {
        Self::new(agent.options(), Ok(Task::Resume(agent.clone())))
    }

    /// Gives only these kinds of event, besides requests and the last, and saves making the others.
    pub fn only(mut self, kinds: impl IntoIterator<Item = EventKind>) -> Self {
        self.shown = EventKind::set(kinds);
        self
    }

    /// Runs the turn to its end, on this thread.
    ///
    /// # Errors
    /// If the model did not finish its answer, for whatever reason. See
    /// [`Error::partial`](crate::Error::partial).
    pub fn wait(self) -> Result<Answer> {
        self.only([]).events()?.finish()
    }

    /// Starts the turn, for a thread to read.
    pub fn events(self) -> Result<Events> {
        // Only a task can wait for events and for futures at once.
        let has_async = self.options.handlers().has_async;
        self.start(if has_async { Reader::Task } else { Reader::Thread }).map(Events)
    }

    /// Starts the turn, for a task on any executor to read.
    pub fn stream(self) -> Result<Run> {
        self.start(Reader::Task)
    }

    /// Starts the turn, to be sent to a browser as server-sent events.
    pub fn sse(mut self) -> Result<Sse> {
        self.shown = self.shown.with(sys::SEEPIENT_EVENT_ERROR);
        self.start(Reader::Web).map(Sse)
    }

    fn start(self, reader: Reader) -> Result<Run> {
        let task = self.task?;
        let shown = self.shown.with(sys::SEEPIENT_EVENT_DONE);
        let wanted = shown.union(self.options.handlers().wanted);
        let start = |queue: &Queue, tag| task.start(&self.options, queue, tag);
        let (source, handle) = if reader == Reader::Thread {
            let queue = Queue::new(wanted);
            let handle = start(&queue, 0)?;
            (Source::Own(queue), handle)
        } else {
            let (subscription, handle) = Subscription::open(wanted, reader != Reader::Web, start)?;
            (Source::Hub(subscription), handle)
        };
        Ok(Run::new(handle, source, self.options, shown, task.agent().cloned()))
    }
}

/// Runs the turn to its end, on any executor. It starts when it is first polled.
impl IntoFuture for Turn {
    type Output = Result<Answer>;
    type IntoFuture = Pin<Box<dyn Future<Output = Result<Answer>> + Send>>;

    fn into_future(self) -> Self::IntoFuture {
        Box::pin(async move {
            if let Some(agent) = self.task.as_ref().ok().and_then(Task::agent) {
                agent.settle().await;
            }
            self.only([]).stream()?.finish().await
        })
    }
}
