//! Ownership of the library's handles, and its calling conventions.

use std::ffi::{CStr, CString, c_char};
use std::fmt;
use std::ptr::{self, NonNull};

use seepient_sys as sys;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::{Error, ErrorKind, Result};

/// A type of the library's that has a `_free` function.
pub(crate) trait Handle {
    const FREE: unsafe extern "C" fn(*mut Self);
}

macro_rules! handles {
    ($($handle:ty => $free:ident,)*) => {$(
        impl Handle for $handle {
            const FREE: unsafe extern "C" fn(*mut Self) = sys::$free;
        }
    )*};
}

handles! {
    c_char => seepient_string_free,
    sys::seepient_agent => seepient_agent_free,
    sys::seepient_cancel => seepient_cancel_free,
    sys::seepient_draft => seepient_draft_free,
    sys::seepient_error => seepient_error_free,
    sys::seepient_event => seepient_event_free,
    sys::seepient_options => seepient_options_free,
    sys::seepient_queue => seepient_queue_free,
    sys::seepient_result => seepient_result_free,
    sys::seepient_run => seepient_run_free,
    sys::seepient_runtime => seepient_runtime_free,
    sys::seepient_store => seepient_store_free,
    sys::seepient_value => seepient_value_free,
}

/// A live handle, which is freed on drop.
pub(crate) struct Owned<T: Handle>(NonNull<T>);

impl<T: Handle> fmt::Debug for Owned<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

// SAFETY: any thread may use or free any handle.
unsafe impl<T: Handle> Send for Owned<T> {}
// SAFETY: the library locks what can change, except in options and drafts. This crate changes those
// only where it has them to itself.
unsafe impl<T: Handle> Sync for Owned<T> {}

impl<T: Handle> Owned<T> {
    /// # Safety
    /// `handle` is null, or the caller's to free.
    pub unsafe fn adopt(handle: *mut T) -> Option<Self> {
        NonNull::new(handle).map(Self)
    }

    /// For what is null only when memory has run out, which Rust treats as fatal.
    ///
    /// # Safety
    /// As for [`Owned::adopt`].
    pub unsafe fn allocated(handle: *mut T) -> Self {
        Self(NonNull::new(handle).expect("libseepient ran out of memory"))
    }

    pub fn get(&self) -> *mut T {
        self.0.as_ptr()
    }
}

impl<T: Handle> Drop for Owned<T> {
    fn drop(&mut self) {
        // SAFETY: the handle is ours, and nothing borrows from it any more.
        unsafe { T::FREE(self.get()) }
    }
}

pub(crate) type ErrorOut = *mut *mut sys::seepient_error;

/// Makes a call that reports through an error argument.
///
/// # Safety
/// `call` leaves there null, or an error that is the caller's to free.
pub(crate) unsafe fn check(call: impl FnOnce(ErrorOut) -> sys::seepient_status) -> Result<()> {
    let mut error = ptr::null_mut();
    if call(&mut error) == sys::SEEPIENT_OK {
        return Ok(());
    }
    // SAFETY: a call that fails gives an error, which is ours.
    Err(unsafe { Error::copy(Owned::allocated(error).get()) })
}

/// Makes a call that gives a handle.
///
/// # Safety
/// As for [`check`], and the same holds for the handle.
pub(crate) unsafe fn produce<T: Handle>(
    call: impl FnOnce(*mut *mut T, ErrorOut) -> sys::seepient_status,
) -> Result<Owned<T>> {
    let mut handle = ptr::null_mut();
    // SAFETY: as the caller promises.
    unsafe {
        let outcome = check(|error| call(&mut handle, error));
        let handle = Owned::adopt(handle);
        outcome.map(|()| handle.expect("a call that succeeds gives its result"))
    }
}

/// Makes a call that gives a JSON value.
///
/// # Safety
/// As for [`produce`].
pub(crate) unsafe fn report<T: DeserializeOwned>(
    call: impl FnOnce(*mut *mut sys::seepient_value, ErrorOut) -> sys::seepient_status,
) -> Result<T> {
    // SAFETY: as the caller promises.
    Ok(T::deserialize(unsafe { value(produce(call)?.get()) })?)
}

/// Makes a call that gives a JSON value, and has that as text, with its numbers as they were.
///
/// # Safety
/// As for [`produce`].
pub(crate) unsafe fn document(
    call: impl FnOnce(*mut *mut sys::seepient_value, ErrorOut) -> sys::seepient_status,
) -> Result<String> {
    // SAFETY: as the caller promises.
    Ok(unsafe { json_text(produce(call)?.get()) })
}

/// A string in the library's JSON, or a name of its own: both are UTF-8. Null is empty.
///
/// # Safety
/// `string` is null, or ends in a NUL and lives for `'a`.
pub(crate) unsafe fn borrow<'a>(string: *const c_char) -> &'a str {
    if string.is_null() {
        return "";
    }
    // SAFETY: as the caller promises.
    let bytes = unsafe { CStr::from_ptr(string) }.to_bytes();
    std::str::from_utf8(bytes).expect("the library's JSON and names are UTF-8")
}

/// Any text, with what is not UTF-8 replaced.
///
/// # Safety
/// `string` ends in a NUL.
pub(crate) unsafe fn copy(string: *const c_char) -> String {
    // SAFETY: as the caller promises.
    unsafe { CStr::from_ptr(string) }.to_string_lossy().into_owned()
}

/// # Safety
/// `string` is the caller's to free with `seepient_string_free`.
pub(crate) unsafe fn take(string: *mut c_char) -> String {
    // SAFETY: as the caller promises.
    unsafe { copy(Owned::allocated(string).get()) }
}

/// # Safety
/// `value` is live.
pub(crate) unsafe fn json_text(value: *const sys::seepient_value) -> String {
    // SAFETY: as the caller promises.
    unsafe { take(sys::seepient_value_to_json(value)) }
}

/// Copies a value. Unlike parsing its text, this cannot fail on a model's `1e999`, which is null.
///
/// # Safety
/// `from` is null or live.
pub(crate) unsafe fn value(from: *const sys::seepient_value) -> Value {
    // SAFETY: as the caller promises, and a value's items live as long as it does.
    unsafe {
        let items = std::iter::successors(Some(sys::seepient_value_first(from)), |&item| {
            Some(sys::seepient_value_next(item))
        })
        .take_while(|item| !item.is_null());
        match sys::seepient_value_type(from) {
            sys::SEEPIENT_TYPE_BOOL => sys::seepient_value_bool(from).into(),
            sys::SEEPIENT_TYPE_NUMBER => json_text(from).parse().unwrap_or_default(),
            sys::SEEPIENT_TYPE_STRING => copy(sys::seepient_value_string(from)).into(),
            sys::SEEPIENT_TYPE_ARRAY => items.map(|item| value(item)).collect(),
            sys::SEEPIENT_TYPE_OBJECT => {
                items.map(|item| (copy(sys::seepient_value_key(item)), value(item))).collect()
            }
            _ => Value::Null,
        }
    }
}

/// An argument as C takes it. To cut it off at a NUL would change its meaning unnoticed.
pub(crate) fn text(name: &str, text: impl AsRef<[u8]>) -> Result<CString> {
    CString::new(text.as_ref()).map_err(|_| {
        let message = format!("`{name}` holds a NUL character. Remove it.");
        Error::new(ErrorKind::InvalidArgument, message)
    })
}

/// Words for a person or a model to read, which must get through whatever they hold.
pub(crate) fn message(words: &str) -> CString {
    CString::new(words.replace('\0', "\u{fffd}")).expect("the NULs are gone")
}

pub(crate) fn json(value: impl Serialize) -> Result<CString> {
    text("json", serde_json::to_string(&value)?)
}

/// An argument that may be null.
pub(crate) struct Optional(Option<CString>);

impl Optional {
    pub fn text(name: &str, given: Option<&str>) -> Result<Self> {
        given.map(|given| text(name, given)).transpose().map(Self)
    }

    pub fn json(given: Option<&Value>) -> Result<Self> {
        given.map(json).transpose().map(Self)
    }

    pub fn as_ptr(&self) -> *const c_char {
        self.0.as_deref().map_or(ptr::null(), CStr::as_ptr)
    }
}

/// Strings as an array that ends in null.
pub(crate) struct List {
    strings: Vec<CString>,
    pointers: Vec<*const c_char>,
}

impl List {
    pub fn new(name: &str, items: impl IntoIterator<Item: AsRef<str>>) -> Result<Self> {
        let strings = items.into_iter().map(|item| text(name, item.as_ref()));
        let strings = strings.collect::<Result<Vec<_>>>()?;
        let pointers = strings.iter().map(|string| string.as_ptr());
        let pointers = pointers.chain([ptr::null()]).collect();
        Ok(Self { strings, pointers })
    }

    pub fn as_ptr(&self) -> *const *const c_char {
        self.pointers.as_ptr()
    }

    pub fn len(&self) -> usize {
        self.strings.len()
    }
}
