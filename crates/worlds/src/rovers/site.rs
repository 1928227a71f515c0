//! The walls and drums of a yard.

use glam::DVec2;
use rand::Rng;
use serde::Serialize;

/// The yard's width and depth. One corner is at the origin.
pub(super) const SIZE_M: DVec2 = DVec2::new(12.0, 8.0);
const DRUMS: usize = 8;
/// Drums leave this much room to each other and to the walls.
const PASSAGE_M: f64 = 1.1;

/// A drum or a rover, from above.
#[derive(Clone, Copy, Debug, Serialize)]
pub(super) struct Disc {
    pub x: f64,
    pub y: f64,
    pub radius: f64,
}

impl Disc {
    pub fn new(DVec2 { x, y }: DVec2, radius: f64) -> Self {
        Self { x, y, radius }
    }

    pub fn centre(self) -> DVec2 {
        DVec2::new(self.x, self.y)
    }
}

/// The distance from a point to the nearest wall or disc.
pub(super) fn room(point: DVec2, discs: &[Disc]) -> f64 {
    let to_discs = discs.iter().map(|disc| point.distance(disc.centre()) - disc.radius);
    to_discs.fold(point.min(SIZE_M - point).min_element(), f64::min)
}

/// A random point with this much room. The yard is never so full that it has none.
pub(super) fn free_spot(rng: &mut impl Rng, discs: &[Disc], room_m: f64) -> DVec2 {
    loop {
        let spot = DVec2::new(rng.random(), rng.random()) * SIZE_M;
        if room(spot, discs) >= room_m {
            return spot;
        }
    }
}

/// Drums at random, as many as leave passages between them.
pub(super) fn drums(rng: &mut impl Rng) -> Vec<Disc> {
    const TRIES: usize = 1000;
    let mut drums = Vec::new();
    for _ in 0..TRIES {
        let spot = DVec2::new(rng.random(), rng.random()) * SIZE_M;
        let radius = rng.random_range(0.25..0.55);
        if drums.len() < DRUMS && room(spot, &drums) >= radius + PASSAGE_M {
            drums.push(Disc::new(spot, radius));
        }
    }
    drums
}
