//! What a rule's condition reads from a state.

use super::Condition;
use crate::Value;
use crate::task::{ArrayPlace, Kind, Role, Scan, Wedge};

/// Suggestions try wedges that are this many degrees wide, each overlapping the next by half.
const SUGGESTED_DEG: [f64; 3] = [120.0, 60.0, 30.0];

/// A feature's value, or the nearest reading in a wedge of a scan.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Subject {
    /// The feature's position.
    pub feature: usize,
    wedge: Option<(ArrayPlace, Wedge)>,
}

impl Subject {
    /// The whole of a feature. For a scan, that is its nearest reading anywhere.
    pub fn whole(role: &Role, feature: usize) -> Self {
        let wedge = scan(role, feature).map(|scan| (role.features[feature].place, scan.whole()));
        Self { feature, wedge }
    }

    /// What `condition`, which is on this feature, reads.
    pub fn of(condition: &Condition, role: &Role, feature: usize) -> Result<Self, String> {
        let Some(degrees) = condition.degrees else { return Ok(Self::whole(role, feature)) };
        let word = role.features[feature].kind.word();
        let scan = scan(role, feature).ok_or(format!("it is a {word}, so it has no `degrees`"))?;
        let wedge = scan.wedge(degrees).map_err(|cause| format!("`degrees`: {cause}"))?;
        Ok(Self { feature, wedge: Some((role.features[feature].place, wedge)) })
    }

    /// Those that a suggested condition may have.
    pub fn suggestible(role: &Role) -> Vec<Self> {
        let mut subjects = Vec::new();
        for (at, feature) in role.features.iter().enumerate() {
            let wedges = match &feature.kind {
                Kind::Vector { .. } => continue,
                Kind::Scan(scan) => suggested_wedges(scan),
                _ => Vec::new(),
            };
            subjects.push(Self::whole(role, at));
            let of_wedge = |wedge| Self { feature: at, wedge: Some((feature.place, wedge)) };
            subjects.extend(wedges.into_iter().map(of_wedge));
        }
        subjects
    }

    pub fn read(self, state: &[Value]) -> Option<f64> {
        let value = state[self.feature].get()?;
        self.wedge.map_or(Some(value), |(place, wedge)| wedge.nearest(place.of(state)))
    }

    pub fn kind(self, role: &Role) -> &Kind {
        &role.features[self.feature].kind
    }

    /// Its `degrees`, if it is only a part of a scan.
    pub fn degrees(self, role: &Role) -> Option<[f64; 2]> {
        let (scan, (_, wedge)) = scan(role, self.feature).zip(self.wedge)?;
        (wedge != scan.whole()).then(|| scan.degrees(wedge))
    }
}

fn scan(role: &Role, feature: usize) -> Option<&Scan> {
    match &role.features[feature].kind {
        Kind::Scan(scan) => Some(scan),
        _ => None,
    }
}

/// Wedges at round angles, of which some lie straight ahead.
fn suggested_wedges(scan: &Scan) -> Vec<Wedge> {
    let around = |width: f64| {
        let middles = (0..(720.0 / width) as u16).map(move |at| f64::from(at) * width / 2.0);
        middles.map(move |middle| [middle - width / 2.0, middle + width / 2.0])
    };
    let all = SUGGESTED_DEG.into_iter().flat_map(around);
    let wedges = all.filter_map(|degrees| scan.wedge(degrees).ok());
    let wedges: indexmap::IndexSet<_> = wedges.filter(|wedge| *wedge != scan.whole()).collect();
    wedges.into_iter().collect()
}
