//! Where a run's events come from, and how a thread waits for them.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Poll, Wake, Waker, ready};
use std::thread::{self, Thread};

use seepient_sys as sys;

use crate::hub::{Letter, Subscription};
use crate::queue::Queue;

pub(crate) enum Source {
    /// For a reader that blocks, which does the library's I/O itself while it waits.
    Own(Queue),
    /// For one that must be woken.
    Hub(Subscription),
}

impl Source {
    /// A queue of its own wakes nobody, so that is for a reader that `blocks` or only looks. `None`
    /// in a forked child.
    pub fn poll(&self, context: &Context<'_>, blocks: bool) -> Poll<Option<Letter>> {
        match self {
            Self::Own(queue) if blocks => Poll::Ready(queue.wait().map(Letter::from)),
            Self::Own(queue) => {
                queue.take().map_or(Poll::Pending, |event| Poll::Ready(Some(event.into())))
            }
            Self::Hub(subscription) => subscription.poll(context).map(Some),
        }
    }

    /// Drops the events of a run that was aborted, up to its last.
    pub fn poll_end(&self, context: &Context<'_>) -> Poll<()> {
        loop {
            match ready!(self.poll(context, true)) {
                Some(Letter::Notice(event, _)) if event.kind() == sys::SEEPIENT_EVENT_DONE => break,
                Some(_) => {}
                None => break,
            }
        }
        Poll::Ready(())
    }
}

/// The thread's own token is not enough: a tool that parks would use up a wake-up meant for the run.
struct Signal {
    thread: Thread,
    raised: AtomicBool,
}

impl Wake for Signal {
    fn wake(self: Arc<Self>) {
        self.raised.store(true, Ordering::Release);
        self.thread.unpark();
    }
}

pub(crate) fn block_on<T>(mut poll: impl FnMut(&mut Context<'_>) -> Poll<T>) -> T {
    let signal = Arc::new(Signal { thread: thread::current(), raised: AtomicBool::new(false) });
    let waker = Waker::from(signal.clone());
    loop {
        if let Poll::Ready(value) = poll(&mut Context::from_waker(&waker)) {
            return value;
        }
        while !signal.raised.swap(false, Ordering::Acquire) {
            thread::park();
        }
    }
}
