//! A crew following the log.

use super::counts::Counts;
use super::history::History;
use super::resumes::Resumes;
use super::viewing::usual_depth;
use super::waiting::Waiting;
use super::{Crew, RobotId};
use crate::log::{Change, Learned, Ledger, LogError, Pauses};
use crate::policy::{Fit, Fitted, Verdict};
use crate::recovery::Choice;
use crate::task::{Role, Task};
use crate::wire::Status;
use crate::{Mark, Moment, PolicyKey, Situation, State, Value};

impl Crew {
    /// Follows what is new in the log. Each waiting robot that it makes sure is freed.
    pub fn learn(&mut self, learned: &Learned, now: Moment) -> Result<(), LogError> {
        self.take_pauses(&learned.pauses, now);
        self.outbox.is_urgent = true;
        let (layout, known) = (self.ledger.layout(), self.ledger.head().revision);
        let task = self.ledger.task().clone();
        let taken_back = is_taken_back(self.ledger.head(), learned);
        let old_schooling = taken_back.then(|| self.ledger.schooling().clone());
        let mut entries = learned.entries.iter().map(|entry| &**entry);
        let followed = if learned.anew {
            Ledger::read(entries).map(|ledger| self.ledger = ledger)
        } else {
            entries.try_for_each(|entry| {
                self.ledger.apply(entry)?;
                self.resumes.apply(entry);
                if matches!(entry.change, Change::Teach(_)) {
                    self.outbox.note_lesson(entry.mark.revision);
                }
                Ok(())
            })
        };
        if self.ledger.layout() != layout {
            self.retask(&task, now);
        }
        if learned.anew {
            self.resumes = Resumes::default();
            if let Some(old) = old_schooling {
                self.records.carry_over(&old, &self.ledger);
                self.coaching.taken_back.push((self.coaching.log_epoch, old));
            } else {
                self.records.set_aside();
                self.coaching.taken_back.clear();
            }
            self.coaching.log_epoch = self.coaching.epoch + 1;
        }
        let is_another = learned.anew || self.ledger.layout() != layout;
        if is_another || self.ledger.schooling().changed() > known {
            self.recoach(|crew, robot| {
                is_another || crew.ledger.schooling().stage(crew.role(robot)).1 > known
            });
        }
        self.rethink(|ledger, key| learned.anew || ledger.policy(key).changed() > known);
        followed
    }

    /// What the lessons tell `robot` to do. A resume never overtakes what was taught before it, so
    /// a model that lacks any of that does not count.
    pub fn judge(&self, robot: RobotId, situation: &Situation) -> Verdict {
        let policy = self.ledger.policy(&situation.policy);
        let lags_resume = self.ledger.unfitted().is_some()
            && self.ledger.fitted_to(&situation.policy) < self.resumes.latest(self.name(robot));
        match lags_resume {
            true => policy.judge_without_model(self.role(robot), situation),
            false => policy.judge(self.role(robot), situation),
        }
    }

    /// The next fit to run, if a policy lags its lessons. None is run on a log that may not be used.
    pub fn next_fit(&self) -> Option<Fit> {
        self.ledger.fit(self.ledger.unfitted().filter(|_| !self.pauses.is_outdated())?)
    }

    /// Takes the result of a fit, and frees each waiting robot that it makes sure.
    pub fn install(&mut self, fitted: Fitted) {
        let refitted = fitted.key().clone();
        self.ledger.install(fitted);
        self.rethink(|_, key| *key == refitted);
    }

    fn rethink(&mut self, changed: impl Fn(&Ledger, &PolicyKey) -> bool) {
        let ledger = &self.ledger;
        self.waiting.rethink(
            ledger,
            |key| changed(ledger, key),
            |question| {
                let lesson = ledger.policy(&question.situation.policy).changed();
                self.outbox.note_freed(lesson, question.robots.len());
            },
        );
    }

    fn take_pauses(&mut self, pauses: &Pauses, now: Moment) {
        if self.pauses == *pauses {
            return;
        }
        self.pauses = pauses.clone();
        self.restate(now, |crew, seat| match (seat.status, crew.pauses.holds(&seat.name)) {
            (Status::Acting | Status::Waiting, true) => Some(Status::Paused),
            (Status::Paused, false) => Some(Status::Waiting),
            _ => None,
        });
    }

    /// Puts the robots in the new task's terms. Their questions return as they observe.
    fn retask(&mut self, old: &Task, now: Moment) {
        let task = self.ledger.task().clone();
        let namesake = |role| task.role_named(&old.role(role).name).ok();
        self.counts = Counts::new(&task);
        self.waiting = Waiting::default();
        self.watched.clear();
        self.coaching.notes.clear();
        self.outbox.forget_checks();
        self.seats.retain(|index, seat| {
            let robot = RobotId(index as u32);
            let Some(role) = namesake(seat.role) else {
                if let Some(vacated) = seat.team.and_then(|team| self.teams.leave(team, robot)) {
                    self.membership.vacate(&vacated, now);
                }
                self.by_name.remove(&seat.name);
                self.taken.remove(&robot);
                self.outbox.note_left(seat.name.clone());
                return false;
            };
            seat.said = carry(old.role(seat.role), role, &seat.said).into_iter().collect();
            (seat.role, seat.history) = (role.id, History::new(usual_depth(robot)));
            self.counts.shift(role.id, None, Some(seat.status), now);
            true
        });
        let mut carry_voice = |voice: &mut crate::wire::Voice| {
            let Some(role) = namesake(voice.role) else { return false };
            voice.said = voice.said.take().map(|said| carry(old.role(voice.role), role, &said));
            voice.role = role.id;
            true
        };
        for team in self.teams.iter_mut() {
            team.track = None;
            team.remote.retain_mut(|remote| carry_voice(&mut remote.voice));
        }
        self.speaking.retask(&mut carry_voice);
        self.membership.retask(|role| Some(namesake(role)?.id));
    }
}

/// Whether `learned` is a new log that has taken back the one which ends at `head`.
fn is_taken_back(head: Mark, learned: &Learned) -> bool {
    learned.anew
        && learned.entries.iter().any(|entry| match &entry.change {
            Change::Settle(settled) => settled.choice == Choice::TakeBack && settled.covers(head),
            _ => false,
        })
}

/// What a robot has said, in a newer role's terms.
fn carry(old: &Role, new: &Role, said: &[Value]) -> State {
    let carried = new.spoken.iter().zip(new.unspoken()).map(|(id, unspoken)| {
        let feature = &new.features[id.index()];
        let mut before = old.spoken.iter().map(|id| &old.features[id.index()]).zip(said);
        let Some((namesake, value)) = before.find(|(old, _)| old.name == feature.name) else {
            return unspoken;
        };
        feature.kind.value(&namesake.kind.reading(*value)).unwrap_or(unspoken)
    });
    carried.collect()
}
