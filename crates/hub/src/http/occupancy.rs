//! Which connection gives way when a port has as many as it can hold.

use std::collections::{BTreeMap, HashMap};
use std::net::IpAddr;

use crate::tokens::Hash;

/// Connections without a token may always have one place in this many. Every new connection
/// starts among them, so it has time to show its token.
const ANONYMOUS_SHARE: usize = 8;

/// Whom a connection counts against.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Holder {
    /// An address from which no valid token has come on this connection.
    Anonymous(IpAddr),
    Token(Hash),
}

/// A connection's place. Of one holder's, the oldest gives way first, and WebSockets last.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    pub holder: Holder,
    rank: Rank,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    is_socket: bool,
    arrival: u64,
}

/// The open connections, by holder.
pub struct Occupancy<T> {
    capacity: usize,
    held: HashMap<Holder, BTreeMap<Rank, T>>,
    count: usize,
    anonymous: usize,
    arrivals: u64,
}

impl<T> Occupancy<T> {
    pub fn new(capacity: usize) -> Self {
        Self { capacity, held: HashMap::new(), count: 0, anonymous: 0, arrivals: 0 }
    }

    /// If there is no room for another connection, takes out one of the holder that has most.
    pub fn make_room(&mut self) -> Option<T> {
        if self.count < self.capacity {
            return None;
        }
        let from_anonymous = self.anonymous > self.capacity / ANONYMOUS_SHARE;
        let candidates =
            self.held.iter().filter(|(holder, _)| holder.is_anonymous() == from_anonymous);
        let (&holder, connections) = candidates.max_by_key(|(_, connections)| connections.len())?;
        let rank = *connections.keys().next()?;
        self.remove(Place { holder, rank })
    }

    pub fn insert(&mut self, holder: Holder, is_socket: bool, connection: T) -> Place {
        self.arrivals += 1;
        self.count += 1;
        self.anonymous += usize::from(holder.is_anonymous());
        let rank = Rank { is_socket, arrival: self.arrivals };
        self.held.entry(holder).or_default().insert(rank, connection);
        Place { holder, rank }
    }

    /// Takes a connection out, unless it has given way already.
    pub fn remove(&mut self, place: Place) -> Option<T> {
        let connections = self.held.get_mut(&place.holder)?;
        let connection = connections.remove(&place.rank)?;
        if connections.is_empty() {
            self.held.remove(&place.holder);
        }
        self.count -= 1;
        self.anonymous -= usize::from(place.holder.is_anonymous());
        Some(connection)
    }
}

impl Holder {
    fn is_anonymous(&self) -> bool {
        matches!(self, Self::Anonymous(_))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn address(last: u8) -> Holder {
        Holder::Anonymous([127, 0, 0, last].into())
    }

    #[test]
    fn the_oldest_connection_of_the_busiest_address_gives_way_before_any_with_a_token() {
        let mut occupancy = Occupancy::new(8);
        for _ in 0..5 {
            occupancy.insert(Holder::Token([1; 32]), true, "agent");
        }
        occupancy.insert(address(1), false, "teacher");
        occupancy.insert(address(2), false, "older");
        assert_eq!(occupancy.make_room(), None);
        occupancy.insert(address(2), false, "newer");
        assert_eq!(occupancy.make_room(), Some("older"));
        assert_eq!(occupancy.make_room(), None);
    }

    #[test]
    fn a_token_that_fills_the_port_loses_its_own_requests_and_keeps_its_sockets() {
        let mut occupancy = Occupancy::new(8);
        occupancy.insert(Holder::Token([1; 32]), false, "other token");
        occupancy.insert(address(1), false, "newcomer");
        occupancy.insert(Holder::Token([2; 32]), true, "socket");
        for _ in 0..5 {
            occupancy.insert(Holder::Token([2; 32]), false, "request");
        }
        assert_eq!(occupancy.make_room(), Some("request"));
    }
}
