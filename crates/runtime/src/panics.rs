//! What a panic does to the process.
//!
//! Left to actix and tokio, a panic ends one actor or task without a word, and the rest goes on
//! without it: robots would drive on, deaf to pauses. So a panic ends the process, unless it is in
//! work that nothing else depends on.

use std::cell::Cell;
use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// The exit status after a panic, as of any Rust program.
pub const STATUS: i32 = 101;

thread_local! {
    static IS_CONTAINED: Cell<bool> = const { Cell::new(false) };
}

/// From here on, a panic on any thread ends the process, unless it is contained.
pub fn end_process_on_panic() {
    let describe = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        describe(panic);
        if !IS_CONTAINED.get() {
            let advice = "error: Tutela has a fault, and cannot safely go on; start it again";
            writeln!(std::io::stderr(), "{advice}").ok();
            std::process::exit(STATUS);
        }
    }));
}

/// Lets the process outlive panics on this thread, whose tasks each serve one connection.
pub fn contain_on_this_thread() {
    IS_CONTAINED.set(true);
}

/// Does `work`, and gives `None` if it panics.
pub(crate) fn contain<T>(work: impl FnOnce() -> T) -> Option<T> {
    let was_contained = IS_CONTAINED.replace(true);
    let result = catch_unwind(AssertUnwindSafe(work));
    IS_CONTAINED.set(was_contained);
    result.ok()
}
