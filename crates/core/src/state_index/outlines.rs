//! Narrows the search for a match among states that have a scan or a vector with a tolerance.
//!
//! The tree orders arrays by their hashes, which says nothing of how alike they are. So every state
//! is a candidate, but for those whose scan has another outline.

use crate::Value;
use crate::task::{Kind, Outline, Role};

/// The outline of each leaf, by its slot. It is empty for a role that the tree serves.
#[derive(Clone, Debug, Default)]
pub(super) struct Outlines(Vec<Outline>);

impl Outlines {
    pub fn insert(&mut self, leaf: usize, role: &Role, state: &[Value]) {
        if role.features.iter().any(|feature| feature.kind.is_tolerant_array()) {
            self.0.resize(self.0.len().max(leaf + 1), Outline::default());
            self.0[leaf] = outline(role, state);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The slots of the leaves that may match `state`, and of some that have gone.
    pub fn candidates(&self, role: &Role, state: &[Value]) -> Vec<usize> {
        let may_match = outline(role, state).filter();
        self.0.iter().enumerate().filter(|(_, it)| may_match(it)).map(|(leaf, _)| leaf).collect()
    }
}

/// That of the role's first scan.
fn outline(role: &Role, state: &[Value]) -> Outline {
    let first = role.features.iter().find_map(|feature| match &feature.kind {
        Kind::Scan(scan) => Some(scan.outline(feature.place.of(state))),
        _ => None,
    });
    first.unwrap_or_default()
}
