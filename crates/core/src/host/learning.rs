//! A host following the log.

use super::counts::Counts;
use super::history::History;
use super::resumes::Resumes;
use super::viewing::usual_depth;
use super::waiting::Waiting;
use super::{HostState, RobotId};
use crate::log::{Change, Learned, LogError, LogState, Pauses};
use crate::policy::{Fit, Fitted, Verdict};
use crate::recovery::Choice;
use crate::task::{Role, Task};
use crate::wire::Status;
use crate::{EntryId, Moment, PolicyKey, Situation, State, Value};

impl HostState {
    /// Follows what is new in the log. Each waiting robot that it makes sure is freed.
    pub fn learn(&mut self, learned: &Learned, now: Moment) -> Result<(), LogError> {
        self.take_pauses(&learned.pauses, now);
        self.outbox.is_urgent = true;
        let (task_version, known) = (self.log_state.task_version(), self.log_state.head().revision);
        let task = self.log_state.task().clone();
        let taken_back = is_taken_back(self.log_state.head(), learned);
        let old_practice_log = taken_back.then(|| self.log_state.practice_log().clone());
        let mut entries = learned.entries.iter().map(|entry| &**entry);
        let followed = if learned.anew {
            LogState::read(entries).map(|log_state| self.log_state = log_state)
        } else {
            entries.try_for_each(|entry| {
                self.log_state.apply(entry)?;
                self.resumes.apply(entry);
                if matches!(entry.change, Change::Teach(_)) {
                    self.outbox.note_lesson(entry.mark.revision);
                }
                Ok(())
            })
        };
        if self.log_state.task_version() != task_version {
            self.retask(&task, now);
        }
        if learned.anew {
            self.resumes = Resumes::default();
            if let Some(old) = old_practice_log {
                self.records.carry_over(&old, &self.log_state);
                self.coaching.taken_back.push((self.coaching.log_epoch, old));
            } else {
                self.records.set_aside();
                self.coaching.taken_back.clear();
            }
            self.coaching.log_epoch = self.coaching.epoch + 1;
        }
        let is_another = learned.anew || self.log_state.task_version() != task_version;
        if is_another || self.log_state.practice_log().changed() > known {
            self.recoach(|host, robot| {
                is_another || host.log_state.practice_log().stage(host.role(robot)).1 > known
            });
        }
        self.rethink(|log_state, key| learned.anew || log_state.policy(key).changed() > known);
        followed
    }

    /// What the lessons tell `robot` to do. A resume never overtakes what was taught before it, so
    /// a model that lacks any of that does not count.
    pub fn judge(&self, robot: RobotId, situation: &Situation) -> Verdict {
        let policy = self.log_state.policy(&situation.policy);
        let lags_resume = self.log_state.unfitted().is_some()
            && self.log_state.fitted_to(&situation.policy) < self.resumes.latest(self.name(robot));
        match lags_resume {
            true => policy.judge_without_model(self.role(robot), situation),
            false => policy.judge(self.role(robot), situation),
        }
    }

    /// The next fit to run, if a policy lags its lessons. None is run on a log that may not be used.
    pub fn next_fit(&self) -> Option<Fit> {
        self.log_state.fit(self.log_state.unfitted().filter(|_| !self.pauses.is_outdated())?)
    }

    /// Takes the result of a fit, and frees each waiting robot that it makes sure.
    pub fn install(&mut self, fitted: Fitted) {
        let refitted = fitted.key().clone();
        self.log_state.install(fitted);
        self.rethink(|_, key| *key == refitted);
    }

    fn rethink(&mut self, changed: impl Fn(&LogState, &PolicyKey) -> bool) {
        let log_state = &self.log_state;
        self.waiting.rethink(
            log_state,
            |key| changed(log_state, key),
            |question| {
                let lesson = log_state.policy(&question.situation.policy).changed();
                self.outbox.note_freed(lesson, question.robots.len());
            },
        );
    }

    fn take_pauses(&mut self, pauses: &Pauses, now: Moment) {
        if self.pauses == *pauses {
            return;
        }
        self.pauses = pauses.clone();
        self.restate(now, |host, seat| match (seat.status, host.pauses.holds(&seat.name)) {
            (Status::Acting | Status::Waiting, true) => Some(Status::Paused),
            (Status::Paused, false) => Some(Status::Waiting),
            _ => None,
        });
    }

    /// Puts the robots in the new task's terms. Their questions return as they observe.
    fn retask(&mut self, old: &Task, now: Moment) {
        let task = self.log_state.task().clone();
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
        let mut carry_update = |update: &mut crate::wire::TeamUpdate| {
            let Some(role) = namesake(update.role) else { return false };
            update.said = update.said.take().map(|said| carry(old.role(update.role), role, &said));
            update.role = role.id;
            true
        };
        for team in self.teams.iter_mut() {
            team.track = None;
            team.remote.retain_mut(|remote| carry_update(&mut remote.update));
        }
        self.speaking.retask(&mut carry_update);
        self.membership.retask(|role| Some(namesake(role)?.id));
    }
}

/// Whether `learned` is a new log that has taken back the one which ends at `head`.
fn is_taken_back(head: EntryId, learned: &Learned) -> bool {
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
