//! Tutela's robot side: the actors, the bus and the agent's link.

pub mod bus;
