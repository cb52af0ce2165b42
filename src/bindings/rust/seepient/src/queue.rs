//! The library's queues and events, as they are.

use std::borrow::Cow;
use std::ffi::CStr;

use seepient_sys as sys;
use serde_json::Value;

use crate::ffi::{self, Owned};

/// A set of event types.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Types(u64);

impl Types {
    pub fn has(self, member: sys::seepient_event_type) -> bool {
        (0..64).contains(&member) && self.0 >> member & 1 == 1
    }

    pub fn with(self, member: sys::seepient_event_type) -> Self {
        Self(self.0 | 1 << member)
    }

    pub fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl FromIterator<sys::seepient_event_type> for Types {
    fn from_iter<I: IntoIterator<Item = sys::seepient_event_type>>(members: I) -> Self {
        members.into_iter().fold(Self::default(), Self::with)
    }
}

pub(crate) struct Queue(Owned<sys::seepient_queue>);

impl Queue {
    /// A queue for which the library makes only these events, besides those that always come.
    pub fn new(wanted: Types) -> Self {
        // SAFETY: the new queue is ours.
        let queue = Self(unsafe { Owned::allocated(sys::seepient_queue_new()) });
        for unread in (1..64).filter(|&candidate| !wanted.has(candidate)) {
            // SAFETY: the queue is live, and ignores a type that cannot be muted.
            unsafe { sys::seepient_queue_mute(queue.get(), unread) }
        }
        queue
    }

    pub fn get(&self) -> *mut sys::seepient_queue {
        self.0.get()
    }

    /// While it waits, this thread may do the runtime's I/O. `None` only in a forked child.
    pub fn wait(&self) -> Option<RawEvent> {
        self.next(-1)
    }

    pub fn take(&self) -> Option<RawEvent> {
        self.next(0)
    }

    fn next(&self, timeout_ms: i32) -> Option<RawEvent> {
        // SAFETY: the borrow keeps the queue from being freed meanwhile, and the event is ours.
        unsafe { Owned::adopt(sys::seepient_queue_next(self.get(), timeout_ms)) }.map(RawEvent)
    }
}

/// An event that has left its queue, and so no longer changes.
pub(crate) struct RawEvent(pub Owned<sys::seepient_event>);

impl RawEvent {
    pub fn get(&self) -> *mut sys::seepient_event {
        self.0.get()
    }

    pub fn kind(&self) -> sys::seepient_event_type {
        // SAFETY: the event is live.
        unsafe { sys::seepient_event_get_type(self.get()) }
    }

    pub fn tag(&self) -> u64 {
        // SAFETY: the event is live.
        unsafe { sys::seepient_event_tag(self.get()) }
    }

    pub fn pieces(&self) -> usize {
        // SAFETY: the event is live.
        unsafe { sys::seepient_event_delta_count(self.get()) }
    }

    pub fn text(&self) -> Cow<'_, str> {
        // SAFETY: the text is never null, has this length, and lives as long as the event.
        let bytes = unsafe {
            let length = sys::seepient_event_text_length(self.get());
            std::slice::from_raw_parts(sys::seepient_event_text(self.get()).cast(), length)
        };
        // The strict check is several times as fast, and nearly always enough.
        std::str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::from)
    }

    pub fn json(&self) -> &[u8] {
        // SAFETY: the text is never null, and lives as long as the event.
        unsafe { CStr::from_ptr(sys::seepient_event_json(self.get())) }.to_bytes()
    }

    pub fn data(&self) -> Value {
        // SAFETY: the data lives as long as the event.
        unsafe { ffi::value(sys::seepient_event_data(self.get())) }
    }

    /// A string in the data, or an empty one.
    pub fn string(&self, key: &CStr) -> &str {
        // SAFETY: the data lives as long as the event, and its readers take null.
        unsafe {
            let member =
                sys::seepient_value_get(sys::seepient_event_data(self.get()), key.as_ptr());
            ffi::borrow(sys::seepient_value_string(member))
        }
    }

    pub fn to_sse(&self) -> String {
        // SAFETY: the event is live, and the string is ours.
        unsafe { ffi::take(sys::seepient_event_to_sse(self.get())) }
    }
}
