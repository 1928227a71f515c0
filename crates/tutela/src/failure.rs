//! How a command fails: with status 2 for bad input, and 1 for anything else.

use std::process::ExitCode;

use tutela_runtime::link::LinkError;
use tutela_runtime::nats::BusError;

/// An error that the user can mend by changing a file or an option.
#[derive(Debug, thiserror::Error)]
#[error("{0:#}")]
struct BadInput(anyhow::Error);

/// Marks an error as bad input.
pub fn bad_input(error: impl Into<anyhow::Error>) -> anyhow::Error {
    BadInput(error.into()).into()
}

/// Returns with bad input unless the condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::failure::bad_input(anyhow::anyhow!($($message)+)));
        }
    };
}
pub(crate) use require;

/// Prints an error, and gives the exit status for it.
pub fn report(error: &anyhow::Error) -> ExitCode {
    eprintln!("error: {error:#}");
    let is_bad_input = error.is::<BadInput>()
        || error.is::<BusError>()
        || error.downcast_ref().is_some_and(tutela_hub::Error::is_bad_input)
        || matches!(error.downcast_ref(), Some(LinkError::Access(_)));
    ExitCode::from(if is_bad_input { 2 } else { 1 })
}
