//! Shadow mode on the hub: storing the fleet's sightings, and putting them to each new policy.

mod file;
mod scorer;

pub use file::ShadowFile;
pub use scorer::Scorer;
