//! Modes: flags that decide which numbers matter. Such a flag says little about the class by
//! itself, so trees cut it too late, and one set of directions and weights suits none of its values.

use super::effort::Effort;
use super::ensemble::Ensemble;
use super::pilot::MOST_EXAMPLES;
use super::switch::Switch;
use crate::Examples;
use crate::span::Span;

/// A mode with fewer examples is left to the ensemble of all the examples.
const LEAST_EXAMPLES: usize = 10;
/// Modes may need this many times the cuts of one ensemble. A tie goes to them, since one ensemble
/// finds the switch only in some of its trees. A switch that means nothing repeats every cut.
const MOST_CUTS: f64 = 1.1;

/// Some examples, with their ensemble and any modes within them.
#[derive(Debug)]
pub(super) struct Mode {
    pub(super) ensemble: Ensemble,
    /// Where its examples stand among all the forest's.
    pub(super) members: Vec<usize>,
    /// A mode for each of the switch's settings that has enough examples.
    within: Option<(Switch, Vec<Option<Mode>>)>,
}

impl Mode {
    pub(super) fn of_all(examples: &Examples, spans: &[Span]) -> Self {
        Self::fit(examples, spans, (0..examples.len()).collect(), Effort::suiting(examples))
    }

    fn fit(examples: &Examples, spans: &[Span], members: Vec<usize>, effort: Effort) -> Self {
        let ensemble = Ensemble::fit(examples, spans, effort);
        let switch = Switch::likeliest(ensemble.inputs(), spans, LEAST_EXAMPLES)
            .filter(|switch| pays(switch, examples, spans, &ensemble));
        let within = switch.map(|switch| {
            let mode = |part: Vec<usize>| {
                (part.len() >= LEAST_EXAMPLES).then(|| {
                    let members = part.iter().map(|&at| members[at]).collect();
                    Self::fit(&examples.only(&part), spans, members, effort)
                })
            };
            let modes = switch.part(examples.rows()).into_iter().map(mode).collect();
            (switch, modes)
        });
        Self { ensemble, members, within }
    }

    /// The narrowest mode that a row is in.
    pub(super) fn of(&self, row: &[f64]) -> &Self {
        let inner =
            self.within.as_ref().and_then(|(switch, modes)| modes[switch.setting(row)].as_ref());
        inner.map_or(self, |mode| mode.of(row))
    }

    pub(super) fn prepare(&self) {
        self.ensemble.prepare();
        self.within.iter().flat_map(|(_, modes)| modes).flatten().for_each(Self::prepare);
    }
}

/// Judged on the examples that the pilot trees of `whole` saw.
fn pays(switch: &Switch, examples: &Examples, spans: &[Span], whole: &Ensemble) -> bool {
    let mut parts = switch.part(examples.rows().take(MOST_EXAMPLES));
    parts.retain(|part| !part.is_empty());
    let mut cuts = (parts.len() - 1) as f64;
    parts.iter().all(|part| {
        cuts += Ensemble::fit(&examples.only(part), spans, whole.inputs().effort()).complexity();
        cuts < MOST_CUTS * whole.complexity()
    })
}
