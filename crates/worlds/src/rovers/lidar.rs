//! A lidar, with noise and with beams that give no echo.

use glam::DVec2;
use rand::Rng;
use rand_distr::StandardNormal;
use tutela_core::task::Scan;

use super::site::{Disc, SIZE_M};

const NOISE_M: f64 = 0.01;
/// The share of beams that give no reading.
const DROPPED: f64 = 0.01;

/// Each beam's distance to the millimetre: infinite if nothing is in range, or NaN if it is dropped.
pub(super) fn measure(
    scan: &Scan,
    from: DVec2,
    heading: f64,
    discs: &[Disc],
    rng: &mut impl Rng,
) -> Vec<f64> {
    let range = scan.max.unwrap_or(f64::INFINITY);
    let in_range = discs.iter().filter(|disc| from.distance(disc.centre()) - disc.radius < range);
    let in_range = Vec::from_iter(in_range.copied());
    let beam = |beam: usize| {
        let along = DVec2::from_angle(heading + scan.angle_deg(beam).to_radians());
        let hits = in_range.iter().filter_map(|&disc| to_disc(from, along, disc));
        let noise = NOISE_M * rng.sample::<f64, _>(StandardNormal);
        let distance = hits.fold(to_wall(from, along), f64::min) + noise;
        match rng.random_bool(DROPPED) {
            true => f64::NAN,
            false if distance >= range => f64::INFINITY,
            false => (distance.max(0.0) * 1000.0).round() / 1000.0,
        }
    };
    (0..scan.beams).map(beam).collect()
}

fn to_wall(from: DVec2, along: DVec2) -> f64 {
    let gaps = DVec2::select(along.cmpgt(DVec2::ZERO), SIZE_M - from, from);
    (gaps / along.abs()).min_element()
}

fn to_disc(from: DVec2, along: DVec2, disc: Disc) -> Option<f64> {
    let offset = disc.centre() - from;
    let (ahead, aside) = (offset.dot(along), offset.perp_dot(along));
    (ahead > 0.0 && aside.abs() < disc.radius)
        .then(|| ahead - (disc.radius * disc.radius - aside * aside).sqrt())
}
