//! Where a teacher has overruled a model that is yet to be fitted again.

use std::sync::Arc;

use super::model::Model;
use super::{Reason, Verdict};
use crate::task::Role;
use crate::{ActionId, Revision, Taught};

/// The actions that a model was sure of where a teacher has since taught another.
///
/// Until a fit has those lessons, nobody knows how far each reaches. So the model is not trusted
/// with these actions anywhere, and goes on deciding the others.
#[derive(Default)]
pub(super) struct Corrections {
    /// The teachers' lessons that the model lacks.
    unfitted: Vec<Arc<Taught>>,
    overruled: Vec<ActionId>,
    /// The same for the actions that it would have guessed.
    overruled_guesses: Vec<ActionId>,
}

impl Corrections {
    /// Notes a new lesson. An import is no answer to what a robot did, and is too long to judge.
    pub fn add(&mut self, role: &Role, model: Option<&Model>, lesson: &Arc<Taught>) {
        if !role.learner.is_fitted() || lesson.import.is_some() {
            return;
        }
        self.unfitted.push(lesson.clone());
        let (actions, guess) = match model.map(|model| model.judge(role, &lesson.situation)) {
            Some(Verdict::Sure(guess)) => (&mut self.overruled, guess),
            Some(Verdict::Unsure(Reason::Unsure, Some(guess))) => {
                (&mut self.overruled_guesses, guess)
            }
            _ => return,
        };
        if !lesson.accepts(guess.action) && !actions.contains(&guess.action) {
            actions.push(guess.action);
        }
    }

    /// Starts again with a model that has the lessons up to `revision`.
    pub fn refit(&mut self, role: &Role, model: &Model, revision: Revision) {
        let lessons = std::mem::take(self).unfitted;
        for lesson in lessons.iter().filter(|lesson| lesson.revision > revision) {
            self.add(role, Some(model), lesson);
        }
    }

    pub fn overrules_guess(&self, action: ActionId) -> bool {
        self.overrules(action) || self.overruled_guesses.contains(&action)
    }

    pub fn overrules(&self, action: ActionId) -> bool {
        self.overruled.contains(&action)
    }
}
