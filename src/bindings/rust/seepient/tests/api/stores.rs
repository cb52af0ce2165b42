//! Stores that go wrong. The shared scenarios have one of each kind that is right.

use std::sync::mpsc;

use seepient::store::{LedgerStore, Store};
use seepient::*;

use crate::rig::*;

struct Ledger {
    outcome: fn() -> Result<()>,
    _alive: mpsc::Sender<()>,
}

impl LedgerStore for Ledger {
    fn consume(&mut self, _: &str, _: &str, _: i64) -> Result<()> {
        (self.outcome)()
    }

    fn revoke(&mut self, _: &str, _: &str, _: i64) -> Result<()> {
        (self.outcome)()
    }
}

fn ledger(outcome: fn() -> Result<()>) -> (Store, mpsc::Receiver<()>) {
    let (_alive, watch) = mpsc::channel();
    (Store::ledger(Ledger { outcome, _alive }).unwrap(), watch)
}

#[test]
fn the_check_finds_a_ledger_that_forgets() {
    assert_fails(ledger(|| Ok(())).0.check(), ErrorKind::StoreFailed);
}

#[test]
fn a_store_that_fails_or_panics_lets_nothing_through() {
    let place = Place::new();
    let outcomes: [fn() -> Result<()>; 2] =
        [|| Err(Error::new(ErrorKind::Io, "boom")), || panic!("boom")];
    for outcome in outcomes {
        let options = place.around(scripted([writes(), says("Done.")])).tool("write_file");
        let options =
            options.store(&ledger(outcome).0).on_approval(|approval| approval.allow(Scope::Once));
        let ended = options.ask("Go").unwrap_or_else(|error| error.partial().unwrap().clone());
        assert_has(ended.to_json(), "boom");
        assert_eq!(place.read("plan.txt"), None);
        assert_has(options.admin().revoke_approval(&"0".repeat(64)).unwrap_err(), "boom");
    }
}

#[test]
fn a_store_is_dropped_with_the_last_that_uses_it() {
    let (store, watch) = ledger(|| Ok(()));
    let options = base().store(&store);
    drop(store);
    options.admin().revoke_approval(&"0".repeat(64)).unwrap();
    assert_eq!(watch.try_recv(), Err(mpsc::TryRecvError::Empty));
    drop(options);
    assert_eq!(watch.recv_timeout(PATIENCE), Err(mpsc::RecvTimeoutError::Disconnected));
}
