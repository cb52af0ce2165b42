//! A store of each kind, in memory.

use std::collections::{BTreeMap, HashMap, HashSet};

use seepient::store::*;
use seepient::{Error, ErrorKind, Result};

pub fn all() -> Result<[Store; 6]> {
    Ok([
        Store::audit(Audit::default())?,
        Store::policy(Policy::default())?,
        Store::ledger(Ledger::default())?,
        Store::credentials(Credentials::default())?,
        Store::tools(Tools::default())?,
        Store::sessions(Sessions::default())?,
    ])
}

/// A `T` for each principal.
#[derive(Default)]
struct Each<T>(HashMap<String, T>);

impl<T: Default> Each<T> {
    fn of(&mut self, principal: &str) -> &mut T {
        self.0.entry(principal.into()).or_default()
    }
}

fn conflict_unless(holds: bool) -> Result<()> {
    holds.then_some(()).ok_or_else(|| Error::new(ErrorKind::Conflict, "It has changed."))
}

#[derive(Default)]
struct Audit {
    rows: Each<Vec<(String, AuditRow)>>,
    keys: Each<HashSet<String>>,
}

impl AuditStore for Audit {
    fn append(&mut self, records: Vec<AuditRecord>, _durable: bool) -> Result<()> {
        for AuditRecord { principal, key, record, .. } in records {
            if self.keys.of(&principal).insert(key.clone()) {
                let rows = self.rows.of(&principal);
                let sequence = rows.len() as i64 + 1;
                let hash = audit_link(rows.last().map(|(_, row)| &*row.hash), sequence, &record)?;
                rows.push((key, AuditRow { sequence, record, hash }));
            }
        }
        Ok(())
    }

    fn query(
        &mut self,
        principal: &str,
        run_id: Option<&str>,
        after: i64,
        limit: usize,
    ) -> Result<Vec<AuditRow>> {
        let is_wanted =
            |key: &str| run_id.is_none() || key.rsplit_once('.').map(|(run, _)| run) == run_id;
        let rows = self.rows.of(principal).iter().skip(after as usize);
        Ok(rows.filter(|(key, _)| is_wanted(key)).take(limit).map(|(_, row)| row.clone()).collect())
    }
}

#[derive(Default)]
struct Policy(Each<HashMap<String, (i64, String)>>);

impl PolicyStore for Policy {
    fn load(&mut self, principal: &str, project: &str) -> Result<Option<(i64, String)>> {
        Ok(self.0.of(principal).get(project).cloned())
    }

    fn save(
        &mut self,
        principal: &str,
        project: &str,
        expected: i64,
        document: &str,
    ) -> Result<()> {
        let projects = self.0.of(principal);
        conflict_unless(projects.get(project).map_or(0, |stored| stored.0) == expected)?;
        projects.insert(project.into(), (expected + 1, document.into()));
        Ok(())
    }
}

/// What consuming each key gives from now on.
#[derive(Default)]
struct Ledger(Each<HashMap<String, ErrorKind>>);

impl LedgerStore for Ledger {
    fn consume(&mut self, principal: &str, key: &str, _expires_at: i64) -> Result<()> {
        let keys = self.0.of(principal);
        if let Some(&refusal) = keys.get(key) {
            return Err(Error::new(refusal, "It is spent."));
        }
        keys.insert(key.into(), ErrorKind::Conflict);
        Ok(())
    }

    fn revoke(&mut self, principal: &str, key: &str, _expires_at: i64) -> Result<()> {
        let refusal = self.0.of(principal).entry(key.into()).or_insert(ErrorKind::Denied);
        conflict_unless(*refusal == ErrorKind::Denied)
    }
}

#[derive(Default)]
struct Credentials(Each<BTreeMap<String, String>>);

impl CredentialStore for Credentials {
    fn get(&mut self, principal: &str, id: &str) -> Result<Option<String>> {
        Ok(self.0.of(principal).get(id).cloned())
    }

    fn put(&mut self, principal: &str, id: &str, value: &str) -> Result<()> {
        self.0.of(principal).insert(id.into(), value.into());
        Ok(())
    }

    fn remove(&mut self, principal: &str, id: &str) -> Result<bool> {
        Ok(self.0.of(principal).remove(id).is_some())
    }

    fn list(&mut self, principal: &str) -> Result<Vec<String>> {
        Ok(self.0.of(principal).keys().cloned().collect())
    }
}

/// A tool that was removed keeps its version.
#[derive(Default)]
struct Tools(Each<BTreeMap<String, (i64, Option<String>)>>);

impl ToolStore for Tools {
    fn get(&mut self, principal: &str, slug: &str) -> Result<Option<ToolRow>> {
        Ok(self.list(principal, slug)?.into_iter().find(|row| row.slug == slug))
    }

    fn list(&mut self, principal: &str, prefix: &str) -> Result<Vec<ToolRow>> {
        let tools = self.0.of(principal).iter().filter(|(slug, _)| slug.starts_with(prefix));
        let rows = tools.filter_map(|(slug, (version, document))| {
            Some(ToolRow { slug: slug.clone(), version: *version, document: document.clone()? })
        });
        Ok(rows.collect())
    }

    fn save(&mut self, principal: &str, changes: Vec<ToolChange>) -> Result<Vec<i64>> {
        for change in &changes {
            let stored = self.get(principal, &change.slug)?;
            conflict_unless(stored.map_or(0, |row| row.version) == change.version)?;
        }
        let tools = self.0.of(principal);
        let versions = changes.into_iter().map(|change| {
            let tool = tools.entry(change.slug).or_default();
            *tool = (tool.0 + 1, change.document);
            tool.0
        });
        Ok(versions.collect())
    }
}

#[derive(Default)]
struct Session {
    instance: String,
    entries: Vec<String>,
    summary: String,
    rank: i64,
}

#[derive(Default)]
struct Sessions {
    sessions: Each<HashMap<String, Session>>,
    last_rank: i64,
}

impl SessionStore for Sessions {
    fn append(&mut self, principal: &str, append: SessionAppend) -> Result<()> {
        let sessions = self.sessions.of(principal);
        conflict_unless(sessions.get(&append.id).map_or(append.expected == 0, |session| {
            session.instance == append.instance && session.entries.len() as i64 == append.expected
        }))?;
        self.last_rank += 1;
        let session = sessions.entry(append.id).or_default();
        session.instance = append.instance;
        session.entries.extend(append.entries);
        session.summary = append.summary;
        session.rank = self.last_rank;
        Ok(())
    }

    fn read(
        &mut self,
        principal: &str,
        id: &str,
        after: i64,
        limit: usize,
    ) -> Result<Vec<SessionEntry>> {
        let Some(session) = self.sessions.of(principal).get(id) else {
            return Ok(Vec::new());
        };
        let page = (1..).zip(&session.entries).skip(after as usize).take(limit);
        let entries = page.map(|(position, entry)| SessionEntry {
            instance: session.instance.clone(),
            position,
            entry: entry.clone(),
        });
        Ok(entries.collect())
    }

    fn list(&mut self, principal: &str, before: i64, limit: usize) -> Result<Vec<SessionRow>> {
        let older = self.sessions.of(principal).iter().filter(|(_, session)| session.rank < before);
        let mut rows = Vec::from_iter(older.map(|(id, session)| SessionRow {
            id: id.clone(),
            rank: session.rank,
            summary: session.summary.clone(),
        }));
        rows.sort_by_key(|row| -row.rank);
        rows.truncate(limit);
        Ok(rows)
    }

    fn remove(&mut self, principal: &str, id: &str) -> Result<bool> {
        Ok(self.sessions.of(principal).remove(id).is_some())
    }
}
