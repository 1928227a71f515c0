//! Finds rules that can never apply, because others cover all of their states.

use uuid::Uuid;

use super::region::{Region, Test};
use super::spans::Spans;
use super::{Meaning, RuleList, TaughtRule};
use crate::task::Role;

/// The search can take time exponential in the conditions. After looking at this many rules it
/// gives up, and claims nothing.
const MOST_STEPS: usize = 20_000;

/// The rules that between them leave no state to the rule `id`, or none if it can apply.
///
/// A robot's own `allowed` and its failures may still make it pass over those rules.
pub fn covered_by(list: &RuleList, role: &Role, id: Uuid) -> Vec<Uuid> {
    let rules = list.rules();
    let Some(place) = rules.iter().position(|rule| rule.id == id) else { return Vec::new() };
    let rule = &rules[place];
    let meaning = &rule.meaning;
    if meaning.is_never {
        return Vec::new();
    }
    let is_near = |other: &&TaughtRule| other.meaning.region.overlaps(&meaning.region);
    let all = || rules.iter().map(|rule| &**rule);
    let nevers = Vec::from_iter(all().filter(|other| other.meaning.is_never).filter(is_near));
    let barring = nevers.iter().copied().filter(|never| bars_all(&never.meaning, meaning));
    let earlier = all().take(place).filter(is_near).filter(|earlier| {
        is_never_passed_over(&earlier.meaning, &nevers, role) && !yields(list, earlier, rule, role)
    });
    let is_for_same_robots =
        |other: &&TaughtRule| other.meaning.owner.is_none() || other.meaning.owner == meaning.owner;
    let covers = Vec::from_iter(earlier.chain(barring).filter(is_for_same_robots));
    let used = cover(&meaning.region, &covers, role).unwrap_or_default();
    covers.iter().zip(used).filter(|(_, is_used)| *is_used).map(|(rule, _)| rule.id).collect()
}

fn bars_all(never: &Meaning, rule: &Meaning) -> bool {
    rule.actions.iter().all(|action| never.actions.contains(action))
}

/// Whether a rule has an action that is no message, and that none of `nevers` can bar.
fn is_never_passed_over(rule: &Meaning, nevers: &[&TaughtRule], role: &Role) -> bool {
    let may_be_barred = |action| {
        let mut nevers = nevers.iter().map(|never| &never.meaning);
        nevers.any(|never| never.actions.contains(action) && never.region.overlaps(&rule.region))
    };
    let mut actions = rule.actions.iter();
    !rule.is_never
        && actions.any(|action| !role.action(*action).is_message() && !may_be_barred(action))
}

/// Whether `later` decides for some value that is new to `earlier`.
fn yields(list: &RuleList, earlier: &TaughtRule, later: &TaughtRule, role: &Role) -> bool {
    let mut levels = Vec::from_iter(later.meaning.named_levels(role));
    if earlier.meaning.actions[0] == later.meaning.actions[0] {
        levels.extend(list.covered_levels(later).0);
    }
    levels.retain(|level| !earlier.meaning.region.names(level.feature()));
    !levels.is_empty() && {
        let known = list.covered_levels(earlier);
        levels.iter().any(|level| !known.0.contains(level))
    }
}

/// Which of `covers` it takes to cover `region`, if they do.
fn cover(region: &Region, covers: &[&TaughtRule], role: &Role) -> Option<Vec<bool>> {
    let mut used = vec![false; covers.len()];
    let mut steps = 0;
    // Each piece comes with the first of the rules that may yet cover it.
    let mut pieces = vec![(region.clone(), 0)];
    while let Some((mut piece, first)) = pieces.pop() {
        let skipped =
            covers[first..].iter().position(|rule| rule.meaning.region.overlaps(&piece))?;
        steps += skipped + 1;
        if steps > MOST_STEPS {
            return None;
        }
        let at = first + skipped;
        used[at] = true;
        for test in covers[at].meaning.region.tests() {
            let levels = test.subject.kind(role).levels();
            let possible = levels.map_or_else(Spans::all, |count| Spans::positions(0..count));
            let mut rest = piece.clone();
            let spans = test.spans.complement().intersection(&possible);
            rest.narrow(Test { spans, ..test.clone() });
            if !rest.is_empty() {
                pieces.push((rest, at + 1));
            }
            piece.narrow(test.clone());
        }
    }
    Some(used)
}
