//! Whom pauses are for.

use crate::robot::REGULARS;

/// A bit for the fleet, and one for each regular robot.
pub type Scopes = u8;
pub const SCOPES: usize = 1 + REGULARS;

/// The scope of a pause of `robot`, or else of the fleet.
pub fn scope(robot: Option<&str>) -> Scopes {
    let Some(name) = robot else { return 1 };
    let number = name[1..].parse().ok().filter(|number| *number < REGULARS);
    number.map_or(0, |number: usize| 2 << number)
}

/// The scopes whose pauses stop a robot.
pub fn scopes_of(robot: &str) -> Scopes {
    scope(None) | scope(Some(robot))
}

pub fn bits(scopes: Scopes) -> impl Iterator<Item = usize> {
    (0..SCOPES).filter(move |bit| scopes >> bit & 1 == 1)
}
