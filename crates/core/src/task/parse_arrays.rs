//! Reads scans and vectors from a task file.

use super::node::{Node, Parsed};
use super::{ArrayPlace, Feature, Kind, Scan};
use crate::limits::{MAX_ARRAY_LENGTH, MAX_ARRAY_VALUES};

pub(super) fn scan(node: &Node) -> Parsed<Kind> {
    node.only(&[
        "type",
        "beams",
        "from_deg",
        "to_deg",
        "min",
        "max",
        "unit",
        "tolerance",
        "before",
    ])?;
    let beams = length(&node.need("beams")?)?;
    let angle = |node: &Node| node.within(-720.0..=720.0);
    let (from_deg, to_deg) = match (node.maybe("from_deg", angle)?, node.maybe("to_deg", angle)?) {
        (Some(from_deg), Some(to_deg)) => (from_deg, to_deg),
        (None, Some(_)) => return Err(node.error("`to_deg` needs `from_deg` too")),
        (from_deg, None) => {
            let from_deg = from_deg.unwrap_or(0.0);
            (from_deg, Scan::end_of_circle(beams, from_deg))
        }
    };
    // A driver's full circle is often a little over, since it rounds pi.
    if !(0.01..=361.0).contains(&(to_deg - from_deg).abs()) {
        return Err(node.error(format!(
            "`from_deg` ({from_deg}) and `to_deg` ({to_deg}) are the angles of the first and the \
             last beam, so they must differ, by at most a full circle"
        )));
    }
    let (min, max) = (node.maybe("min", distance)?, node.maybe("max", distance)?);
    if let Some(max) = max.filter(|max| *max <= min.unwrap_or(0.0)) {
        return Err(node.error(format!("`max` ({max}) must be above {}", min.unwrap_or(0.0))));
    }
    let unit = node.maybe("unit", Node::text)?;
    let tolerance = node.maybe("tolerance", distance)?.unwrap_or(0.0);
    Ok(Kind::Scan(Scan { beams, from_deg, to_deg, min, max, unit, tolerance }))
}

pub(super) fn vector(node: &Node) -> Parsed<Kind> {
    node.only(&["type", "length", "tolerance", "before"])?;
    let tolerance = node.maybe("tolerance", Node::share)?.unwrap_or(0.0);
    Ok(Kind::Vector { length: length(&node.need("length")?)?, tolerance })
}

fn length(node: &Node) -> Parsed<usize> {
    let length = node.count()? as usize;
    node.at_most(length, MAX_ARRAY_LENGTH, "values")?;
    if length < 2 {
        return Err(node.error("must be at least 2; a single value is a \"number\""));
    }
    Ok(length)
}

fn distance(node: &Node) -> Parsed<f64> {
    node.within(0.0..=1e30)
}

/// Gives each array its place in a state, and returns how many values they have in all.
pub(super) fn place(role: &Node, features: &mut [Feature]) -> Parsed<usize> {
    let mut from_end = 0;
    for feature in features.iter_mut().rev().filter(|feature| feature.kind.is_array()) {
        from_end += feature.kind.length();
        feature.place = ArrayPlace { from_end, length: feature.kind.length() };
    }
    role.at_most(from_end, MAX_ARRAY_VALUES, "values of scans and vectors")?;
    Ok(from_end)
}
