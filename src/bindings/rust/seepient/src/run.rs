//! A run in progress: as a stream, an iterator, or server-sent events.

use std::fmt;
use std::future::poll_fn;
use std::iter::FusedIterator;
use std::pin::Pin;
use std::sync::{Arc, Mutex, PoisonError};
use std::task::{Context, Poll, Waker, ready};

use futures_core::{FusedStream, Stream};
use seepient_sys as sys;

use crate::ffi::{self, Owned};
use crate::handlers::Handled;
use crate::hub::Letter;
use crate::queue::Types;
use crate::source::{Source, block_on};
use crate::tool::Work;
use crate::{Agent, Answer, Error, ErrorKind, Event, Options, Request, Result, ToolError};

/// Names a run, and aborts it from any thread. To drop this does nothing to the run.
#[derive(Clone)]
pub struct RunHandle(Arc<Owned<sys::seepient_run>>);

impl RunHandle {
    /// The run's id, as in the audit trail.
    pub fn id(&self) -> &str {
        // SAFETY: the string lives as long as the handle.
        unsafe { ffi::borrow(sys::seepient_run_id(self.0.get())) }
    }

    /// Closes the run's connections and withdraws its requests. Its reader then gets
    /// [`ErrorKind::Aborted`], with all that it had.
    pub fn abort(&self) {
        // SAFETY: the handle is live.
        unsafe { sys::seepient_run_abort(self.0.get()) }
    }
}

impl fmt::Debug for RunHandle {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("RunHandle").field(&self.id()).finish()
    }
}

/// A run's events, as a `Stream` for any executor. To drop it cancels the run.
///
/// The last item is [`Event::Done`], or else the error. The options' tools and functions run while
/// this is polled, so keep polling it.
#[must_use = "dropping a run cancels it"]
pub struct Run {
    handle: RunHandle,
    /// Until the last event.
    source: Option<Source>,
    options: Options,
    shown: Types,
    agent: Option<Agent>,
    /// Never locked: the mutex only makes futures that are not `Sync` safe to hold.
    calls: Mutex<Vec<(Request, Work)>>,
}

impl Run {
    pub(crate) fn new(
        handle: Owned<sys::seepient_run>,
        source: Source,
        options: Options,
        shown: Types,
        agent: Option<Agent>,
    ) -> Self {
        let handle = RunHandle(Arc::new(handle));
        Self { handle, source: Some(source), options, shown, agent, calls: Mutex::default() }
    }

    /// The run's id, and a way to abort it. Clone it for another task.
    pub fn handle(&self) -> &RunHandle {
        &self.handle
    }

    /// The next item, as from `StreamExt::next`. If this future is dropped, no event is lost.
    pub async fn next_event(&mut self) -> Option<Result<Event>> {
        poll_fn(|context| self.poll_event(context, false)).await
    }

    /// Skips to the end. Requests that come on the way are refused.
    ///
    /// # Errors
    /// The run's, or [`ErrorKind::Stale`] if its last item was already read.
    pub async fn finish(mut self) -> Result<Answer> {
        poll_fn(|context| self.poll_answer(context, false)).await
    }

    fn calls(&mut self) -> &mut Vec<(Request, Work)> {
        self.calls.get_mut().unwrap_or_else(PoisonError::into_inner)
    }

    /// Takes the next letter. When there is none, it is the async tools' turn.
    fn poll_letter(&mut self, context: &mut Context<'_>, blocks: bool) -> Poll<Option<Letter>> {
        let Some(source) = &self.source else {
            return Poll::Ready(None);
        };
        let letter = source.poll(context, blocks);
        match &letter {
            Poll::Pending => self.calls().retain_mut(|(request, work)| {
                let poll = || Ok::<_, ToolError>(work.as_mut().poll(context)?);
                request.guard(poll) == Some(Poll::Pending)
            }),
            Poll::Ready(Some(Letter::Notice(event, _))) => match event.kind() {
                sys::SEEPIENT_EVENT_WITHDRAWN => {
                    self.calls().retain(|(request, _)| request.is_open())
                }
                sys::SEEPIENT_EVENT_DONE => {
                    self.source = None;
                    self.calls().clear();
                }
                _ => {}
            },
            Poll::Ready(_) => {}
        }
        letter
    }

    /// Gives the request to its function. False if it has none.
    fn handle_request(&mut self, request: &Request) -> bool {
        // It may have been withdrawn while it waited to be read, and a tool must then not run.
        if !request.is_open() {
            return true;
        }
        match self.options.handlers().handle(request) {
            Handled::Yes => true,
            Handled::Begun(work) => {
                self.calls().push((request.share(), work));
                true
            }
            Handled::No => false,
        }
    }

    /// Lets the options' functions have the letter. Gives it as an event, if it is for the reader.
    fn open(&mut self, letter: Letter) -> Result<Option<Event>> {
        match letter {
            Letter::Request(request) if self.handle_request(&request) => Ok(None),
            Letter::Request(request) => Ok(Event::of_request(request)),
            Letter::Notice(raw, rest) => {
                let Some(event) = Event::of_notice(&raw, rest)? else {
                    return Ok(None);
                };
                self.options.handlers().notify(raw.kind(), &event);
                match event {
                    Event::Done(answer) => {
                        answer.error().map_or(Ok(Some(Event::Done(answer))), Err)
                    }
                    _ => Ok(self.shown.has(raw.kind()).then_some(event)),
                }
            }
        }
    }

    fn poll_event(
        &mut self,
        context: &mut Context<'_>,
        blocks: bool,
    ) -> Poll<Option<Result<Event>>> {
        while let Some(letter) = ready!(self.poll_letter(context, blocks)) {
            if let Some(item) = self.open(letter).transpose() {
                return Poll::Ready(Some(item));
            }
        }
        let forked = "The run belongs to the parent process. Read it there.";
        Poll::Ready(self.source.take().map(|_| Err(Error::new(ErrorKind::Forked, forked))))
    }

    fn poll_answer(&mut self, context: &mut Context<'_>, blocks: bool) -> Poll<Result<Answer>> {
        while let Some(event) = ready!(self.poll_event(context, blocks)?) {
            if let Event::Done(answer) = event {
                return Poll::Ready(Ok(answer));
            }
        }
        let message = "The run's last event was already read. That had its answer.";
        Poll::Ready(Err(Error::new(ErrorKind::Stale, message)))
    }
}

impl Drop for Run {
    fn drop(&mut self) {
        if let Some(source) = self.source.take() {
            self.handle.abort();
            if let Some(agent) = &self.agent {
                agent.abandon(source);
            }
        }
    }
}

impl Stream for Run {
    type Item = Result<Event>;

    fn poll_next(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        self.get_mut().poll_event(context, false)
    }
}

impl FusedStream for Run {
    fn is_terminated(&self) -> bool {
        self.source.is_none()
    }
}

impl fmt::Debug for Run {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Run").field(&self.handle.id()).finish()
    }
}

/// A run's events, as an `Iterator` that blocks. To drop it cancels the run.
///
/// The last item is [`Event::Done`], or else the error. The options' tools and functions run on this
/// thread, inside these calls.
#[derive(Debug)]
#[must_use = "dropping a run cancels it"]
pub struct Events(pub(crate) Run);

impl Events {
    /// The run's id, and a way to abort it. Clone it for another thread.
    pub fn handle(&self) -> &RunHandle {
        self.0.handle()
    }

    /// The next item if one is there, without waiting, as a game's frame needs it.
    pub fn try_next(&mut self) -> Option<Result<Event>> {
        match self.0.poll_event(&mut Context::from_waker(Waker::noop()), false) {
            Poll::Ready(item) => item,
            Poll::Pending => None,
        }
    }

    /// Whether the last item has been read.
    pub fn is_done(&self) -> bool {
        self.0.is_terminated()
    }

    /// As [`Run::finish`].
    pub fn finish(mut self) -> Result<Answer> {
        block_on(|context| self.0.poll_answer(context, true))
    }
}

impl Iterator for Events {
    type Item = Result<Event>;

    fn next(&mut self) -> Option<Self::Item> {
        block_on(|context| self.0.poll_event(context, true))
    }
}

impl FusedIterator for Events {}

/// A run as a `Stream` of server-sent events, each ready to send. To drop it cancels the run, which
/// is what a server does when the client leaves.
///
/// An approval is sent if [`Options::on_approval`] keeps it to answer later. Keep it with its user,
/// since the client names it by an [id](Request::id) that anyone can guess.
#[derive(Debug)]
#[must_use = "dropping a run cancels it"]
pub struct Sse(pub(crate) Run);

impl Sse {
    /// The response's headers, as names and values.
    pub fn headers() -> impl Iterator<Item = (&'static str, &'static str)> {
        // SAFETY: it takes nothing.
        let list = unsafe { sys::seepient_sse_headers() };
        // SAFETY: the list is static and holds pairs, and this stops at the null that ends it.
        (0..)
            .step_by(2)
            .map_while(move |index| unsafe {
                let name = *list.add(index);
                (!name.is_null()).then(|| (ffi::borrow(name), ffi::borrow(*list.add(index + 1))))
            })
            .collect::<Vec<_>>()
            .into_iter()
    }

    /// The run's id, and a way to abort it.
    pub fn handle(&self) -> &RunHandle {
        self.0.handle()
    }
}

impl Stream for Sse {
    type Item = String;

    fn poll_next(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<String>> {
        let run = &mut self.get_mut().0;
        while let Some(letter) = ready!(run.poll_letter(context, false)) {
            let frame = match &letter {
                Letter::Request(request) => (run.handle_request(request)
                    && request.is_held_elsewhere())
                .then(|| request.raw().to_sse()),
                Letter::Notice(event, _) => {
                    let frame = run.shown.has(event.kind()).then(|| event.to_sse());
                    // For the hooks. The client hears of a failure in frames of its own.
                    if run.options.handlers().wanted.has(event.kind()) {
                        let _ = run.open(letter);
                    }
                    frame
                }
            };
            if let Some(frame) = frame.filter(|frame| !frame.is_empty()) {
                return Poll::Ready(Some(frame));
            }
        }
        Poll::Ready(None)
    }
}
