//! The hub as its clients meet it, on loopback.
#![allow(clippy::unwrap_used, reason = "helpers of tests may panic, like the tests")]

mod access;
mod damage;
mod files;
mod fleet;
mod folder;
mod history;
mod lessons;
mod policy;
mod rig;
mod waiting;
