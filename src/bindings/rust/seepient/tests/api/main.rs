//! The crate as a user sees it, against the real library. The tests are the model.

mod admin;
mod agents;
mod exports;
mod requests;
mod rig;
mod runs;
mod stores;
mod tools;
