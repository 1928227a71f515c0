//! How long team updates have taken on the way. A receiver cannot know that of a first team update.

/// A team update that came longer ago than this is silent in every edition.
const MEMORY_MS: u64 = 2500;
/// The bound on silence has room for delays as short as this.
const SHORT_MS: u64 = 50;

#[derive(Default)]
pub struct Delays(Vec<(u64, u64)>);

impl Delays {
    pub fn note(&mut self, now: u64, delay_ms: u64) {
        if delay_ms > SHORT_MS {
            self.0.retain(|&(at, earlier_ms)| now - at <= MEMORY_MS && earlier_ms > delay_ms);
            self.0.push((now, delay_ms));
        }
    }

    pub fn worst(&self, now: u64) -> u64 {
        self.0.iter().find(|(at, _)| now - at <= MEMORY_MS).map_or(0, |(_, delay_ms)| *delay_ms)
    }
}
