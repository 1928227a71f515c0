//! A scripted driving teacher with a person's habits.

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use tutela_core::{ActionId, ActionSet, Answer};
use tutela_worlds::driving::{Features, Steer, advise};

/// How far off it may see each distance.
pub(super) const MARGIN_M: f64 = 1.5;
/// The share of answers in which a teacher who slips presses a wrong key.
pub(super) const SLIPS: f64 = 0.05;

pub(super) struct Person {
    names_every_fine_action: bool,
    slips: f64,
    rng: Xoshiro256PlusPlus,
}

impl Person {
    pub fn new(names_every_fine_action: bool, slips: f64, seed: u64) -> Self {
        Self { names_every_fine_action, slips, rng: Xoshiro256PlusPlus::seed_from_u64(seed) }
    }

    /// Near a boundary, the same question can get different answers.
    pub fn answer(&mut self, features: Features) -> Answer {
        let errors = [(); 3].map(|()| self.rng.random_range(-1.0..=1.0));
        let mut action = as_seen(features, errors);
        let mut also = ActionSet::default();
        if self.rng.random_bool(self.slips) {
            let count = Steer::ALL.len() as u16;
            action = ActionId((action.0 + self.rng.random_range(1..count)) % count);
        } else if self.names_every_fine_action {
            also = fine(features).iter().filter(|&other| other != action).collect();
        }
        Answer { action, also, barred: ActionSet::default() }
    }
}

/// The actions that are right with each distance as it is, or off by the margin.
pub(super) fn fine(features: Features) -> ActionSet {
    let errors = |number: u8| [1, 3, 9].map(|place| f64::from(number / place % 3) - 1.0);
    (0..27).map(|number| as_seen(features, errors(number))).collect()
}

/// The right action if each distance were off by so many margins.
fn as_seen(features: Features, errors: [f64; 3]) -> ActionId {
    let cars_m = std::array::from_fn(|lane| features.cars_m[lane] + errors[lane] * MARGIN_M);
    ActionId(advise(Features { cars_m, ..features }) as u16)
}

#[cfg(test)]
mod tests {
    use tutela_worlds::driving::Lane;

    use super::*;

    /// How many of 1,000 answers do not accept `forward`, behind a car that is this far ahead.
    fn refusals(mut person: Person, ahead_m: f64) -> usize {
        let features = Features { lane: Lane::Centre, cars_m: [25.0, ahead_m, 25.0] };
        let forward = ActionId(Steer::Forward as u16);
        (0..1000).filter(|_| !person.answer(features).accepts(forward)).count()
    }

    #[test]
    fn it_wavers_at_a_boundary_unless_it_may_say_either_and_slips_as_often_as_it_is_told() {
        assert_eq!(refusals(Person::new(false, 0.0, 1), 22.0), 0);
        assert!((400..600).contains(&refusals(Person::new(false, 0.0, 1), 20.0)));
        assert_eq!(refusals(Person::new(true, 0.0, 1), 20.0), 0);
        assert_eq!(refusals(Person::new(true, 0.0, 1), 18.0), 1000);
        assert!((25..80).contains(&refusals(Person::new(true, SLIPS, 1), 22.0)));
    }
}
