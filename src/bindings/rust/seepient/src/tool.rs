//! Tools on all three rungs, and what they return.

use std::any::Any;
use std::fmt;
use std::pin::Pin;
use std::sync::Arc;

use base64::Engine;
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use seepient_sys as sys;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::{Call, Draft, Result};

/// Why a tool failed. The model reads it. `?` makes one from any error, and `.into()` from text.
pub type ToolError = Box<dyn std::error::Error + Send + Sync>;

pub(crate) type Work = Pin<Box<dyn Future<Output = Result<(), ToolError>> + Send>>;
type SyncFunction = dyn Fn(Call) -> Result<(), ToolError> + Send + Sync;

/// A tool's function, which reads its arguments from the call and answers it.
#[derive(Clone)]
pub(crate) enum Function {
    Sync(Arc<SyncFunction>),
    Async(Arc<dyn Fn(Call) -> Work + Send + Sync>),
}

/// How much harm a tool can do, which picks its row in the consent table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
#[repr(i32)]
pub enum Risk {
    /// It changes nothing, so it need not wait for its audit row to reach the disk.
    Safe = sys::SEEPIENT_RISK_SAFE,
    /// It changes what can be changed back.
    Edit = sys::SEEPIENT_RISK_EDIT,
    /// It needs approval in every mode but the autonomous one.
    High = sys::SEEPIENT_RISK_HIGH,
}

/// What a prepared tool may draft.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Operation {
    /// [`Draft::result`].
    None,
    /// [`Draft::read_file`].
    ReadFile,
    /// [`Draft::write_file`] and [`Draft::delete_file`].
    CommitFiles,
    /// [`Draft::run`].
    Process,
    /// [`Draft::http`].
    Broker,
}

/// The arguments of a tool that has none.
#[derive(Clone, Copy, Debug, Default, serde::Deserialize, JsonSchema)]
#[schemars(description = "")]
pub struct NoArguments {}

/// A tool that the model may call. Its schema comes from the type of its arguments, and doc
/// comments on their fields become descriptions.
///
/// A function runs on the thread or task that reads the run. If it fails or panics, the model is
/// told why and the run goes on.
#[derive(Clone)]
#[must_use]
pub struct Tool {
    pub(crate) entry: Value,
    pub(crate) function: Option<Function>,
}

impl Tool {
    /// A host tool: your function does the work, with all the authority of your process. In an
    /// async run it holds up the task, so use [`Tool::new_async`] for what takes long.
    pub fn new<A, R>(
        name: &str,
        description: &str,
        function: impl Fn(A, &Call) -> Result<R, ToolError> + Send + Sync + 'static,
    ) -> Self
    where
        A: DeserializeOwned + JsonSchema,
        R: IntoReply,
    {
        let function = Function::Sync(Arc::new(move |call| {
            let reply = function(call.arguments()?, &call)?;
            Ok(call.answer(reply)?)
        }));
        Self { function: Some(function), ..Self::manual::<A>(name, description) }
    }

    /// A host tool whose future is polled along with the run, so on your executor. The calls of one
    /// step are in progress together, and are dropped if the run is aborted.
    pub fn new_async<A, R, F>(
        name: &str,
        description: &str,
        function: impl Fn(A, Call) -> F + Send + Sync + 'static,
    ) -> Self
    where
        A: DeserializeOwned + JsonSchema,
        R: IntoReply,
        F: Future<Output = Result<R, ToolError>> + Send + 'static,
    {
        let function = Function::Async(Arc::new(move |call| {
            let begun = call.arguments().map(|arguments| function(arguments, Call(call.share())));
            Box::pin(async move {
                let reply = begun?.await?;
                Ok(call.answer(reply)?)
            })
        }));
        Self { function: Some(function), ..Self::manual::<A>(name, description) }
    }

    /// A host tool with no function: its calls come as [`Event::Tool`](crate::Event::Tool). That
    /// suits state which cannot be shared, such as a game's world.
    pub fn manual<A: JsonSchema>(name: &str, description: &str) -> Self {
        Self::defined::<A>(name, description).with("trust", "host".into())
    }

    /// A prepared tool: your function only describes an operation. The gate judges that, an approval
    /// shows its real effect, and the library carries it out.
    pub fn prepared<A: DeserializeOwned + JsonSchema>(
        name: &str,
        description: &str,
        allowed: &[Operation],
        function: impl Fn(A, &Call) -> Result<Draft, ToolError> + Send + Sync + 'static,
    ) -> Self {
        Self::new(name, description, function).drafting(allowed)
    }

    /// Makes a prepared tool of one from [`Tool::new_async`] or [`Tool::manual`], which must then
    /// answer with a [`Draft`].
    pub fn drafting(self, allowed: &[Operation]) -> Self {
        self.with("trust", "prepared".into()).with("allowedOperationKinds", json!(allowed))
    }

    /// A connector, such as `http`: the mapping says how arguments fill in a request, and none of
    /// your code runs.
    pub fn connector<A: JsonSchema>(
        name: &str,
        description: &str,
        connector: &str,
        mapping: Value,
    ) -> Self {
        Self::defined::<A>(name, description)
            .with("connector", connector.into())
            .with("mapping", mapping)
    }

    /// Any entry of the option `tools`, such as a declared tool or an agent.
    pub fn from_json(entry: Value) -> Self {
        Self { entry, function: None }
    }

    fn defined<A: JsonSchema>(name: &str, description: &str) -> Self {
        let function =
            json!({"name": name, "description": description, "parameters": schema::<A>()});
        Self::from_json(json!({"definition": {"type": "function", "function": function}}))
    }

    /// Replaces the schema, for arguments that are only known at run time. Take them as a [`Value`].
    ///
    /// # Panics
    /// If the tool is not one with a `definition`.
    pub fn schema(mut self, schema: Value) -> Self {
        self.entry["definition"]["function"]["parameters"] = schema;
        self
    }

    /// Declares a host tool's risk.
    ///
    /// # Panics
    /// If the tool is only a name.
    pub fn risk(mut self, risk: Risk) -> Self {
        self.entry["declaration"]["risk"] = json!(risk);
        self
    }

    /// Asks for each call, in every consent mode.
    ///
    /// # Panics
    /// If the tool is only a name.
    pub fn require_approval(self) -> Self {
        self.with("requireApproval", true.into())
    }

    /// Sets any other key of the entry, such as `origins` or `secretRefs`.
    ///
    /// # Panics
    /// If the tool is only a name.
    pub fn with(mut self, key: &str, value: Value) -> Self {
        self.entry[key] = value;
        self
    }
}

/// A built-in tool, a group such as `"core"`, or the slug of a stored tool.
impl From<&str> for Tool {
    fn from(name: &str) -> Self {
        Self::from_json(name.into())
    }
}

/// The rest of an entry can hold a key.
impl fmt::Debug for Tool {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = self.entry.as_str().or(self.name());
        formatter.debug_struct("Tool").field("name", &name).finish_non_exhaustive()
    }
}

impl Tool {
    pub(crate) fn name(&self) -> Option<&str> {
        self.entry["definition"]["function"]["name"].as_str()
    }
}

/// Written out in place, since not every provider follows references.
pub(crate) fn schema<T: JsonSchema>() -> Value {
    let settings = SchemaSettings::draft2020_12().with(|settings| {
        settings.meta_schema = None;
        settings.inline_subschemas = true;
    });
    let mut schema = settings.into_generator().into_root_schema_for::<T>();
    schema.remove("title");
    schema.to_value()
}

/// What a tool can return: a string as it is, anything else that is `Serialize` as JSON, a
/// [`Picture`], or for a prepared tool a [`Draft`].
pub trait IntoReply {
    #[doc(hidden)]
    fn send(self, call: &Call) -> Result<()>;
}

impl<T: Serialize + 'static> IntoReply for T {
    fn send(self, call: &Call) -> Result<()> {
        // Long results are usually strings, and need not be escaped only to be read back.
        if let Some(text) = (&self as &dyn Any).downcast_ref::<String>() {
            return call.send_text(text);
        }
        match serde_json::to_string(&self)? {
            json if json.starts_with('"') => {
                call.send_text(&serde_json::from_str::<String>(&json)?)
            }
            json => call.send_text(&json),
        }
    }
}

/// A tool's result with images for the model to look at.
#[derive(Clone, Debug)]
#[must_use]
pub struct Picture {
    text: String,
    images: Vec<Value>,
}

impl Picture {
    /// Some text and an image, of a type such as `image/png`.
    pub fn new(text: impl Into<String>, media_type: &str, bytes: &[u8]) -> Self {
        Self { text: text.into(), images: Vec::new() }.and(media_type, bytes)
    }

    /// Adds another image.
    pub fn and(mut self, media_type: &str, bytes: &[u8]) -> Self {
        let data = base64::engine::general_purpose::STANDARD.encode(bytes);
        self.images.push(json!({"mediaType": media_type, "data": data}));
        self
    }
}

impl IntoReply for Picture {
    fn send(self, call: &Call) -> Result<()> {
        call.send_json(json!({"text": self.text, "images": self.images}))
    }
}
