//! How a prepared tool says what it would do.

use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::ptr;

use seepient_sys as sys;
use serde_json::Value;

use crate::ffi::{self, List, Owned};
use crate::{Call, Error, ErrorKind, IntoReply, Result, Risk};

/// One operation that a prepared tool would carry out. It declares its effects for you.
///
/// A draft remembers its first mistake, and the call then fails with that.
#[derive(Debug)]
#[must_use]
pub struct Draft(Result<Form>);

#[derive(Debug)]
enum Form {
    Built(Owned<sys::seepient_draft>),
    Json(Value),
}

impl Draft {
    /// Begins a draft. An approval shows the title and the summary above the real effect.
    pub fn new(risk: Risk, title: &str, summary: &str) -> Self {
        let (title, summary) = (ffi::message(title), ffi::message(summary));
        // SAFETY: the strings are live, and the new draft is ours.
        Self(Ok(Form::Built(unsafe {
            Owned::allocated(sys::seepient_draft_new(risk as _, title.as_ptr(), summary.as_ptr()))
        })))
    }

    /// A whole draft, `{operation, effects, risk, display}`, for what the other methods cannot say.
    pub fn from_json(draft: Value) -> Self {
        Self(Ok(Form::Json(draft)))
    }

    fn add(self, step: impl FnOnce(*mut sys::seepient_draft) -> Result<()>) -> Self {
        Self(self.0.and_then(|form| match &form {
            Form::Built(draft) => step(draft.get()).map(|()| form),
            Form::Json(_) => Err(Error::new(
                ErrorKind::InvalidArgument,
                "A draft from JSON is whole. To add to one, begin with Draft::new().",
            )),
        }))
    }

    /// Has no effect, and gives the model this text.
    pub fn result(self, text: &str) -> Self {
        self.add(|draft| {
            let text = ffi::message(text);
            // SAFETY: the draft is ours alone, and the string is live.
            unsafe { sys::seepient_draft_return(draft, text.as_ptr()) };
            Ok(())
        })
    }

    /// Reads a file. A relative path starts at the workspace.
    pub fn read_file(self, path: impl AsRef<Path>) -> Self {
        self.add(|draft| {
            let path = c_path(path)?;
            // SAFETY: the draft is ours alone, and the string is live.
            unsafe { sys::seepient_draft_read_file(draft, path.as_ptr()) };
            Ok(())
        })
    }

    /// Writes a file. All the changes of a draft happen, or none.
    pub fn write_file(self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) -> Self {
        self.add(|draft| {
            let (path, content) = (c_path(path)?, content.as_ref());
            // SAFETY: the draft is ours alone, the string is live, and the bytes have this length.
            unsafe {
                sys::seepient_draft_write_file(
                    draft,
                    path.as_ptr(),
                    content.as_ptr().cast(),
                    content.len(),
                )
            };
            Ok(())
        })
    }

    /// Deletes a file.
    pub fn delete_file(self, path: impl AsRef<Path>) -> Self {
        self.add(|draft| {
            let path = c_path(path)?;
            // SAFETY: the draft is ours alone, and the string is live.
            unsafe { sys::seepient_draft_delete_file(draft, path.as_ptr()) };
            Ok(())
        })
    }

    /// Runs a program in the sandbox, with no shell.
    pub fn run(self, argv: impl IntoIterator<Item: AsRef<str>>) -> Self {
        self.add(|draft| {
            let argv = List::new("argv", argv)?;
            // SAFETY: the draft is ours alone, and the list is live and ends in null.
            unsafe { sys::seepient_draft_run(draft, argv.as_ptr()) };
            Ok(())
        })
    }

    /// Makes one HTTP request. Add its headers afterwards.
    pub fn http(self, method: &str, url: &str, body: Option<&[u8]>) -> Self {
        self.add(|draft| {
            let (method, url) = (ffi::text("method", method)?, ffi::text("url", url)?);
            let (body, length) = body.map_or((ptr::null(), 0), |body| (body.as_ptr(), body.len()));
            // SAFETY: the draft is ours alone, the strings are live, and the bytes have this length.
            unsafe {
                sys::seepient_draft_http(draft, method.as_ptr(), url.as_ptr(), body.cast(), length)
            };
            Ok(())
        })
    }

    /// Adds a header to the request.
    pub fn header(self, name: &str, value: &str) -> Self {
        self.add(|draft| {
            let (name, value) = (ffi::text("name", name)?, ffi::text("value", value)?);
            // SAFETY: the draft is ours alone, and the strings are live.
            unsafe { sys::seepient_draft_header(draft, name.as_ptr(), value.as_ptr()) };
            Ok(())
        })
    }

    /// Adds a header whose value is `prefix` and then a secret from the tool's `secretRefs`.
    pub fn secret_header(self, name: &str, prefix: &str, secret: &str) -> Self {
        self.add(|draft| {
            let (name, prefix) = (ffi::text("name", name)?, ffi::text("prefix", prefix)?);
            let secret = ffi::text("secret", secret)?;
            // SAFETY: the draft is ours alone, and the strings are live.
            unsafe {
                sys::seepient_draft_secret_header(
                    draft,
                    name.as_ptr(),
                    prefix.as_ptr(),
                    secret.as_ptr(),
                )
            };
            Ok(())
        })
    }
}

pub(crate) fn c_path(path: impl AsRef<Path>) -> Result<std::ffi::CString> {
    ffi::text("path", path.as_ref().as_os_str().as_bytes())
}

impl IntoReply for Draft {
    fn send(self, call: &Call) -> Result<()> {
        if call.raw().kind() != sys::SEEPIENT_REQUEST_PREPARE {
            let message = "A host tool cannot return a draft. Make it with Tool::prepared().";
            return Err(Error::new(ErrorKind::InvalidArgument, message));
        }
        match self.0? {
            // SAFETY: the event and the draft are live.
            Form::Built(draft) => unsafe {
                ffi::check(|error| {
                    sys::seepient_event_answer_draft(call.raw().get(), draft.get(), error)
                })
            },
            Form::Json(draft) => call.send_json(draft),
        }
    }
}
