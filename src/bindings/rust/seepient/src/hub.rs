//! Wakes tasks without the help of any executor.
//!
//! Runs that want the same types of event share a queue, and one thread waits on it and puts each
//! event in its run's mailbox. While it waits, that thread does the library's I/O, so an event takes
//! one hand-over to reach its task, and a run costs no thread or descriptor.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use seepient_sys as sys;

use crate::queue::{Queue, RawEvent, Types};
use crate::{Delta, Request, Result};

/// How long a thread stays for the next run.
const LINGER: Duration = Duration::from_secs(2);

static HUBS: Mutex<Vec<Arc<Hub>>> = Mutex::new(Vec::new());

/// Nothing in this crate is left half changed by a panic.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// An event on its way to a run.
pub(crate) enum Letter {
    /// With the text of any that followed it before it was read.
    Notice(RawEvent, Delta),
    Request(Request),
}

impl From<RawEvent> for Letter {
    fn from(event: RawEvent) -> Self {
        if event.kind() >= sys::SEEPIENT_REQUEST_TOOL {
            Self::Request(Request::new(event))
        } else {
            Self::Notice(event, Delta::default())
        }
    }
}

#[derive(Default)]
struct Mailbox {
    letters: VecDeque<Letter>,
    waker: Option<Waker>,
    merges: bool,
}

impl Mailbox {
    /// For a slow reader, text merges here as it does in a queue.
    fn put(&mut self, event: RawEvent) {
        let kind = event.kind();
        let is_text = matches!(kind, sys::SEEPIENT_EVENT_TEXT | sys::SEEPIENT_EVENT_REASONING);
        match self.letters.back_mut() {
            Some(Letter::Notice(last, rest)) if self.merges && is_text && last.kind() == kind => {
                rest.text.push_str(&event.text());
                rest.pieces += event.pieces();
            }
            _ => self.letters.push_back(event.into()),
        }
    }
}

struct Hub {
    wanted: Types,
    queue: Queue,
    state: Mutex<State>,
    run_started: Condvar,
}

#[derive(Default)]
struct State {
    mailboxes: HashMap<u64, Arc<Mutex<Mailbox>>>,
    last_tag: u64,
    /// Below zero for a moment, if a run ends before the thread that started it has counted it.
    running: isize,
    has_thread: bool,
}

impl Hub {
    fn of(wanted: Types) -> Arc<Self> {
        let mut hubs = lock(&HUBS);
        if let Some(hub) = hubs.iter().find(|hub| hub.wanted == wanted) {
            return hub.clone();
        }
        let hub = Arc::new(Self {
            wanted,
            queue: Queue::new(wanted),
            state: Mutex::default(),
            run_started: Condvar::new(),
        });
        hubs.push(hub.clone());
        hub
    }

    /// Every run ends with an event, also one that was dropped, so this never waits for ever.
    fn serve(&self) {
        while let Some(event) = self.has_work().then(|| self.queue.wait()).flatten() {
            let mut state = lock(&self.state);
            state.running -= isize::from(event.kind() == sys::SEEPIENT_EVENT_DONE);
            let Some(mailbox) = state.mailboxes.get(&event.tag()).cloned() else {
                continue;
            };
            drop(state);

            let mut open = lock(&mailbox);
            open.put(event);
            let waker = open.waker.take();
            drop(open);
            if let Some(waker) = waker {
                // One executor's fault must not stall the runs of all the others.
                let _ = std::panic::catch_unwind(|| waker.wake());
            }
        }
    }

    fn has_work(&self) -> bool {
        let (mut state, _) = self
            .run_started
            .wait_timeout_while(lock(&self.state), LINGER, |state| state.running <= 0)
            .unwrap_or_else(PoisonError::into_inner);
        state.has_thread = state.running > 0;
        state.has_thread
    }
}

/// One run's place at a hub.
pub(crate) struct Subscription {
    hub: Arc<Hub>,
    tag: u64,
    mailbox: Arc<Mutex<Mailbox>>,
}

impl Subscription {
    /// Calls `start`, which starts a run with that queue and tag or else fails.
    pub fn open<R>(
        wanted: Types,
        merges: bool,
        start: impl FnOnce(&Queue, u64) -> Result<R>,
    ) -> Result<(Self, R)> {
        let hub = Hub::of(wanted);
        let mailbox = Arc::new(Mutex::new(Mailbox { merges, ..Mailbox::default() }));
        let mut state = lock(&hub.state);
        state.last_tag += 1;
        let tag = state.last_tag;
        state.mailboxes.insert(tag, mailbox.clone());
        drop(state);

        let subscription = Self { hub: hub.clone(), tag, mailbox };
        let run = start(&hub.queue, tag)?;

        let mut state = lock(&hub.state);
        state.running += 1;
        if !state.has_thread {
            let served = hub.clone();
            std::thread::Builder::new()
                .name("seepient-wake".into())
                .spawn(move || served.serve())?;
            state.has_thread = true;
        }
        let was_idle = state.running == 1;
        drop(state);
        if was_idle {
            hub.run_started.notify_one();
        }
        Ok((subscription, run))
    }

    pub fn poll(&self, context: &Context<'_>) -> Poll<Letter> {
        let mut mailbox = lock(&self.mailbox);
        if let Some(letter) = mailbox.letters.pop_front() {
            return Poll::Ready(letter);
        }
        if !mailbox.waker.as_ref().is_some_and(|waker| waker.will_wake(context.waker())) {
            mailbox.waker = Some(context.waker().clone());
        }
        Poll::Pending
    }
}

impl Drop for Subscription {
    fn drop(&mut self) {
        lock(&self.hub.state).mailboxes.remove(&self.tag);
    }
}
