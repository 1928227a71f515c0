//! Messages of any size over a bus that limits it: cut into parts, and put together again.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use serde_bytes::Bytes;
use tutela_core::Moment;
use tutela_core::wire::Run;

/// The largest message. It has room for the hashes of 200,000 tokens.
const MOST_BYTES: usize = 16 << 20;
/// The most messages that are being put together on one subject.
const MOST_UNFINISHED: usize = 256;
/// How long the next part is waited for.
const PATIENCE_MS: u64 = 10_000;
/// The most that a part adds to its bytes.
const OVERHEAD: usize = 48;

#[derive(Serialize, Deserialize)]
struct Part<'a> {
    sender: Run,
    /// Tells the sender's messages apart.
    number: u64,
    offset: usize,
    total: usize,
    #[serde(borrow)]
    bytes: &'a Bytes,
}

/// The parts of a message, none of them larger than `limit`.
pub fn cut(sender: Run, number: u64, whole: &[u8], limit: usize) -> impl Iterator<Item = Vec<u8>> {
    let size = limit.saturating_sub(OVERHEAD).max(1);
    whole.chunks(size).enumerate().map(move |(index, bytes)| {
        let (offset, total, bytes) = (index * size, whole.len(), Bytes::new(bytes));
        let part = Part { sender, number, offset, total, bytes };
        rmp_serde::to_vec(&part).expect("a part holds only numbers and bytes")
    })
}

/// Puts messages together. NATS keeps a sender's order, so a gap means that a part was lost, and
/// the message with it.
#[derive(Default)]
pub struct Unfinished(HashMap<(Run, u64), (Vec<u8>, Moment)>);

impl Unfinished {
    /// Takes a part, and gives the message and its sender if it was the last.
    pub fn add(&mut self, part: &[u8], now: Moment) -> Option<(Run, Vec<u8>)> {
        let Part { sender, number, offset, total, bytes } = rmp_serde::from_slice(part).ok()?;
        self.0.retain(|_, (_, came)| now.since(*came) < PATIENCE_MS);
        let (mut whole, _) = self.0.remove(&(sender, number)).unwrap_or((Vec::new(), now));
        if whole.len() != offset || total > MOST_BYTES {
            return None;
        }
        whole.extend_from_slice(bytes);
        if whole.len() == total {
            return Some((sender, whole));
        }
        if whole.len() < total && self.0.len() < MOST_UNFINISHED {
            self.0.insert((sender, number), (whole, now));
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn messages_of_two_senders_arrive_whole_through_each_other() {
        let (one, two, now) = (vec![1; 70_000], vec![2; 70_000], Moment(0));
        let (mut unfinished, mut arrived) = (Unfinished::default(), Vec::new());
        let parts = cut(Run(u64::MAX), u64::MAX, &one, 512).zip(cut(Run(2), u64::MAX, &two, 512));
        for part in parts.flat_map(<[_; 2]>::from) {
            assert!(part.len() <= 512);
            arrived.extend(unfinished.add(&part, now));
        }
        assert_eq!(arrived, [(Run(u64::MAX), one), (Run(2), two)]);
    }

    #[test]
    fn a_message_that_lost_a_part_is_dropped() {
        let mut unfinished = Unfinished::default();
        let mut parts: Vec<_> = cut(Run(1), 1, &[7; 1000], 200).collect();
        parts.remove(2);
        assert!(parts.iter().all(|part| unfinished.add(part, Moment(0)).is_none()));
        assert!(unfinished.0.is_empty());
    }
}
