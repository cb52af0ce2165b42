//! A scripted model, by way of the provider `host`, and what else the tests share.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;

use seepient::request::ModelRequest;
use seepient::{Error, Options, Value, json};

pub const PATIENCE: Duration = Duration::from_secs(60);

#[derive(serde::Deserialize, schemars::JsonSchema)]
pub struct Word {
    pub word: String,
}

/// A list that closures add to.
pub struct Log<T>(Arc<Mutex<Vec<T>>>);

impl<T> Log<T> {
    pub fn new() -> (Self, impl Fn(T) + Clone + Send + Sync)
    where
        T: Send,
    {
        let items = Arc::new(Mutex::new(Vec::new()));
        (Self(items.clone()), move |item| items.lock().unwrap().push(item))
    }

    pub fn take(&self) -> Vec<T> {
        std::mem::take(&mut self.0.lock().unwrap())
    }
}

pub fn base() -> Options {
    Options::new().provider("host").in_memory().json(json!({"tools": []}))
}

pub fn says(text: &str) -> Value {
    json!({"text": text, "usage": {"promptTokens": 10, "completionTokens": 5}})
}

pub fn calls(name: &str, arguments: Value) -> Value {
    json!({"toolCalls": [{"name": name, "arguments": arguments}]})
}

pub fn writes() -> Value {
    calls("write_file", json!({"path": "plan.txt", "content": "A plan.\n"}))
}

/// Options whose model takes these steps, and the last one from then on; and what it was sent.
pub fn watched<const N: usize>(steps: [Value; N]) -> (Options, Log<Value>) {
    let (taken, (sent, log)) = (AtomicUsize::new(0), Log::new());
    let options = base().on_model(move |request| {
        log(request.data());
        request.answer_json(&steps[taken.fetch_add(1, Ordering::Relaxed).min(N - 1)])
    });
    (options, sent)
}

pub fn scripted<const N: usize>(steps: [Value; N]) -> Options {
    watched(steps).0
}

/// Options whose model leaves each step to the test.
pub fn by_hand() -> (Options, mpsc::Receiver<ModelRequest>) {
    let (sender, receiver) = mpsc::channel();
    let options = base().on_model(move |request| {
        sender.send(request).unwrap();
        Ok(())
    });
    (options, receiver)
}

pub fn executor() -> tokio::runtime::Runtime {
    tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_time().build().unwrap()
}

/// Returns once streams of only this kind have been handed what is on its way to them, since a
/// whole run has gone through their queue behind it.
pub fn catch_up(kind: seepient::EventKind) {
    let run = scripted([says("Hi.")]).prompt("Go").only([kind]).stream().unwrap();
    executor().block_on(run.finish()).unwrap();
}

#[track_caller]
pub fn assert_has(text: impl ToString, part: &str) {
    let text = text.to_string();
    assert!(text.contains(part), "{text:?} lacks {part:?}");
}

#[track_caller]
pub fn assert_fails<T: std::fmt::Debug>(
    outcome: seepient::Result<T>,
    kind: seepient::ErrorKind,
) -> Error {
    let error = outcome.unwrap_err();
    assert_eq!(error.kind(), kind, "{error}");
    error
}

/// A workspace and a state directory, which are removed on drop.
pub struct Place(PathBuf);

impl Place {
    pub fn new() -> Self {
        static MADE: AtomicUsize = AtomicUsize::new(0);
        let name =
            format!("seepient-{}-{}", std::process::id(), MADE.fetch_add(1, Ordering::Relaxed));
        let root = std::env::temp_dir().canonicalize().unwrap().join(name);
        std::fs::create_dir_all(root.join("café")).unwrap();
        Self(root)
    }

    pub fn around(&self, options: Options) -> Options {
        options.cwd(self.0.join("café")).state_dir(self.0.join("state"))
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.join("café").join(name)
    }

    pub fn read(&self, name: &str) -> Option<String> {
        std::fs::read_to_string(self.path(name)).ok()
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        let _ = std::fs::remove_dir_all(&self.0);
    }
}

/// Answers one request on loopback with "Found". Gives its origin, and then what it was sent.
pub fn server() -> (String, std::thread::JoinHandle<String>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let origin = format!("http://{}", listener.local_addr().unwrap());
    let serving = std::thread::spawn(move || {
        let mut socket = BufReader::new(listener.accept().unwrap().0);
        let lines = socket.by_ref().lines().map(Result::unwrap);
        let head = Vec::from_iter(lines.take_while(|line| !line.is_empty()));
        let length = head.iter().find_map(|line| line.strip_prefix("Content-Length: "));
        let mut sent = head.join("\n");
        socket
            .by_ref()
            .take(length.map_or(0, |length| length.parse().unwrap()))
            .read_to_string(&mut sent)
            .unwrap();
        socket.get_mut().write_all(b"HTTP/1.1 200 OK\r\nContent-Length: 5\r\n\r\nFound").unwrap();
        sent
    });
    (origin, serving)
}
