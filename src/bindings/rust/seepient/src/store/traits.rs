//! The six kinds of store, and their rows.

use serde::{Deserialize, Serialize};

use super::AuditRow;
#[cfg(doc)]
use crate::ErrorKind::{Conflict, Denied};
use crate::Result;

/// A record on its way into the audit trail.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[non_exhaustive]
pub struct AuditRecord {
    /// Whose it is.
    pub principal: String,
    /// A run's id, a dot and a number.
    pub key: String,
    /// Its JSON text.
    pub record: String,
}

/// The audit trail: a hash chain for each principal.
pub trait AuditStore: Send + 'static {
    /// Appends the records in order, all or none, skipping each whose principal already has its key.
    /// A principal's rows have the sequence numbers 1, 2, ... and hashes from
    /// [`audit_link`](super::audit_link). If `durable`, these rows and all before them must survive
    /// a power cut once this returns; there may then be no records.
    fn append(&mut self, records: Vec<AuditRecord>, durable: bool) -> Result<()>;

    /// Up to `limit` rows past sequence `after`, in order, of one run or of all.
    fn query(
        &mut self,
        principal: &str,
        run_id: Option<&str>,
        after: i64,
        limit: usize,
    ) -> Result<Vec<AuditRow>>;
}

/// A document of grants for each project.
pub trait PolicyStore: Send + 'static {
    /// The project's version and document, if it has one.
    fn load(&mut self, principal: &str, project: &str) -> Result<Option<(i64, String)>>;

    /// Stores the document as version `expected` + 1. [`Conflict`] unless `expected` is the stored
    /// version, or 0 where there is none.
    fn save(&mut self, principal: &str, project: &str, expected: i64, document: &str)
    -> Result<()>;
}

/// What lets an approval be used once. An entry must survive a power cut until `expires_at`, in
/// milliseconds since 1970, and may then be forgotten.
pub trait LedgerStore: Send + 'static {
    /// Succeeds for exactly one caller in any process, and gives the others [`Conflict`].
    fn consume(&mut self, principal: &str, key: &str, expires_at: i64) -> Result<()>;

    /// Makes consuming the key give [`Denied`]. [`Conflict`] if it was consumed first.
    fn revoke(&mut self, principal: &str, key: &str, expires_at: i64) -> Result<()>;
}

/// API keys and tools' secrets. Keeping them safe is up to the store.
pub trait CredentialStore: Send + 'static {
    /// The value, if there is one.
    fn get(&mut self, principal: &str, id: &str) -> Result<Option<String>>;

    /// Adds or replaces it.
    fn put(&mut self, principal: &str, id: &str, value: &str) -> Result<()>;

    /// Removes it, and says whether it was there.
    fn remove(&mut self, principal: &str, id: &str) -> Result<bool>;

    /// The ids, in the order of their bytes.
    fn list(&mut self, principal: &str) -> Result<Vec<String>>;
}

/// A stored tool.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct ToolRow {
    /// Lower-case letters, digits and `-`.
    pub slug: String,
    /// From 1.
    pub version: i64,
    /// Its JSON text.
    pub document: String,
}

/// A tool to store or remove.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[non_exhaustive]
pub struct ToolChange {
    /// Its slug.
    pub slug: String,
    /// The version that must be stored, or 0 for a tool that must not be there.
    pub version: i64,
    /// `None` removes it.
    pub document: Option<String>,
}

/// Declared tools.
pub trait ToolStore: Send + 'static {
    /// The tool, if there is one.
    fn get(&mut self, principal: &str, slug: &str) -> Result<Option<ToolRow>>;

    /// The tools whose slugs start with `prefix`, in the order of the slugs' bytes.
    fn list(&mut self, principal: &str, prefix: &str) -> Result<Vec<ToolRow>>;

    /// Makes the changes durably, all or none, or gives [`Conflict`] if a version is not the stored
    /// one. Gives each slug's next version. Those go on through a removal, so that an old version
    /// never passes for a new tool's.
    fn save(&mut self, principal: &str, changes: Vec<ToolChange>) -> Result<Vec<i64>>;
}

/// Entries to add to a session.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[non_exhaustive]
pub struct SessionAppend {
    /// The session's id.
    pub id: String,
    /// A name that tells it from an earlier session of the same id.
    pub instance: String,
    /// How many entries it must have, or 0 if it must not be there.
    pub expected: i64,
    /// At least one.
    pub entries: Vec<String>,
    /// Replaces the one that listings give.
    pub summary: String,
    /// Whether they must survive a power cut, and not only the end of the process.
    pub durable: bool,
}

/// An entry of a session.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct SessionEntry {
    /// The session's.
    pub instance: String,
    /// From 1.
    pub position: i64,
    /// Its JSON text.
    pub entry: String,
}

/// A session in a listing.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct SessionRow {
    /// Its id.
    pub id: String,
    /// Each append gives its session a positive rank above those of the principal's others.
    pub rank: i64,
    /// That of its last append.
    pub summary: String,
}

/// Conversations: each is a log that only grows, and a summary.
pub trait SessionStore: Send + 'static {
    /// Appends all or nothing. [`Conflict`] unless the session is of that instance and has the
    /// expected number of entries.
    fn append(&mut self, principal: &str, append: SessionAppend) -> Result<()>;

    /// Up to `limit` entries past position `after`, in order. None if there is no such session.
    fn read(
        &mut self,
        principal: &str,
        id: &str,
        after: i64,
        limit: usize,
    ) -> Result<Vec<SessionEntry>>;

    /// Up to `limit` sessions whose rank is below `before`, the highest first.
    fn list(&mut self, principal: &str, before: i64, limit: usize) -> Result<Vec<SessionRow>>;

    /// Removes the session and its entries durably, and says whether it was there.
    fn remove(&mut self, principal: &str, id: &str) -> Result<bool>;
}
