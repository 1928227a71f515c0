//! What the gateway would write for a request, checked against what the oracle expects.

use jiff::Timestamp;
use tutela_core::Lesson;
use tutela_core::gateway::{Answers, Gateway};
use tutela_core::log::{Change, Confirmation, Import, LogState, Plan, Refusal};
use tutela_core::practice::PracticeChange;
use tutela_core::recovery::{Draft, Fetched};
use tutela_core::showing::plan_lessons;
use tutela_core::wire::ExampleBatch;
use uuid::Uuid;

use super::folder::Folder;
use crate::environment::Environment;
use crate::oracle::{LessonRecord, scope};
use crate::request::Request;
use crate::rule_requests::written;
use crate::scenarios::overrule;
use crate::task::{Kind, RED};
use crate::{Checked, Promise, require};

pub fn refused(cause: impl ToString) -> (Promise, String) {
    (Promise::Lessons, format!("a sound request was refused: {}", cause.to_string()))
}

fn changes(plan: Plan) -> Vec<Change> {
    if let Plan::Write(change) = plan { vec![change] } else { Vec::new() }
}

pub fn pause(robot: Option<&str>, gateway: &mut Gateway, env: &mut Environment) -> Checked {
    env.oracle.pause(scope(robot));
    gateway.pause(robot, "teacher").map_err(refused)
}

pub fn plan(
    request: &Request,
    answers: &mut Answers,
    gateway: &mut Gateway,
    folder: &mut Folder,
    env: &mut Environment,
) -> Checked<Vec<Change>> {
    let head = env.oracle.history.at(folder.head());
    Ok(match request {
        Request::Teach(id, lesson) => plan_teach(*id, lesson, answers, gateway, folder, env)?,
        Request::Import(lessons) => {
            let mut import = Import::new(env.rng.id());
            let add = |lesson| gateway.plan_imported(&mut import, answers, lesson, Uuid::nil);
            // The task may have changed since the file was written.
            lessons.iter().cloned().try_for_each(add).map_or(Vec::new(), |()| import.changes)
        }
        Request::Rule(rule) => {
            let plan = gateway.plan_rule(rule.id, &written(rule));
            require!(Lessons, plan.is_ok() || !head.must_accept(rule), "{rule:?} gave {plan:?}");
            plan.map(changes).unwrap_or_default()
        }
        &Request::MoveRule(id, before) => {
            let plan = gateway.log().rules().plan_move(id, before);
            let are_live =
                before.into_iter().chain([id]).all(|id| head.rules.find_live(id).is_some());
            require!(Lessons, plan.is_ok() == are_live, "moving {id} gave {plan:?}");
            plan.map(changes).unwrap_or_default()
        }
        Request::Undo(ids) => {
            let plan = gateway.log().plan_undo(ids.iter().copied());
            let are_known = ids.iter().all(|id| head.has_id(*id));
            require!(Lessons, plan.is_ok() == are_known, "undoing {ids:?} gave {plan:?}");
            plan.map(changes).unwrap_or_default()
        }
        Request::Pause(robot) => {
            pause(robot.as_deref(), gateway, env)?;
            Vec::new()
        }
        Request::Resume(robot) => {
            vec![gateway.log().plan_pause(robot.as_deref(), false).map_err(refused)?]
        }
        Request::Examples(batch) => plan_examples(batch, gateway.log()),
        Request::SavePauses | Request::Retire(_) | Request::Guide(_) | Request::Settle(_) => {
            Vec::new()
        }
        Request::NextEdition => {
            let task = head.edition.next().source().parse().map_err(refused)?;
            let plan = gateway.log().plan_task(&task);
            // A rule may rest on a feature through its conditions, or through answers against it.
            let retires = head.edition.has(RED) && !head.edition.next().has(RED);
            let contents = || head.rules.kept().map(|rule| &rule.content).filter(|_| retires);
            let is_tested = contents().any(|content| content.tests(RED));
            require!(Lessons, plan.is_err() || !is_tested, "a change of task widened a rule");
            match plan {
                Err(_) if contents().any(|content| content.kind == Kind::Sorter) => Vec::new(),
                plan => changes(plan.map_err(refused)?),
            }
        }
        Request::CloseCalls(kind, guess) => {
            let role = kind.map(|kind| kind.name().into());
            changes(gateway.log().plan_close_calls(role, *guess).map_err(refused)?)
        }
        Request::Stage(stage) => {
            let change = PracticeChange::Stage { role: Kind::Player.name().into(), stage: *stage };
            vec![Change::Practice(Box::new(change))]
        }
        Request::Share(robot, is_out) => {
            let change = PracticeChange::Share { robot: robot.clone(), is_out: *is_out };
            vec![Change::Practice(Box::new(change))]
        }
        Request::UndoTrial(trial, is_undo) => {
            let plan = gateway.log().practice_log().plan_undone(trial.clone(), *is_undo);
            Vec::from_iter(plan.map(Box::new).map(Change::Practice))
        }
    })
}

pub fn plan_settlement(
    fetched: &Fetched,
    folder: &Folder,
    at: Timestamp,
    env: &mut Environment,
) -> Checked<Vec<Draft>> {
    fetched.plan(&folder.log, &"owner".into(), at).or_else(|misfit| {
        let mut entries = env.oracle.history.all().iter();
        let tests_red = entries.any(|node| node.rules.kept().any(|rule| rule.content.tests(RED)));
        if tests_red && !env.oracle.hubs_log().edition.has(RED) {
            env.recorder.count("choices refused for a retired feature");
            return Ok(Vec::new());
        }
        let is_task_old = env.oracle.hubs_log().edition.number < env.oracle.history.last_edition();
        require!(Memory, is_task_old, "the owner's choice was refused: {misfit}");
        env.recorder.count("choices refused for an older task");
        env.request(0..1, Request::NextEdition);
        Ok(Vec::new())
    })
}

fn plan_teach(
    id: Uuid,
    lesson: &Lesson,
    answers: &mut Answers,
    gateway: &mut Gateway,
    folder: &mut Folder,
    env: &mut Environment,
) -> Checked<Vec<Change>> {
    let head = env.oracle.history.at(folder.head());
    let record = LessonRecord::new(id, lesson, head.edition);
    let conflicts = head.conflicts(&record);
    match gateway.plan_teach(id, lesson.clone()) {
        Ok((Plan::Write(change), answered)) => {
            *answers = answered;
            require!(Lessons, !head.has_id(id), "lesson {id} would be doubled");
            if let Change::Confirm(Confirmation { lesson, .. }) = change {
                let is_repeat =
                    head.live().any(|old| old.id == lesson && record.repeats(old, head.edition));
                require!(Lessons, is_repeat, "{id} would confirm {lesson}, and says otherwise");
                return Ok(vec![change]);
            }
            let owner = record.owner.as_deref().unwrap_or_default();
            let forbidden = head.rules.forbids(record.kind, owner, &record.facts);
            let is_barred = record.actions & forbidden != 0;
            require!(Never, !is_barred, "{id} would teach what a rule forbids");
            require!(Lessons, conflicts.is_empty(), "{id} would overwrite {conflicts:?}");
            return Ok(vec![change]);
        }
        Ok((Plan::Done(revision), _)) => {
            env.recorder.count("answers repeated");
            folder.acknowledged.push((id, revision));
            folder.check(gateway.log(), &env.oracle.history)?;
        }
        Err(Refusal::Conflict(ids)) => {
            // A confirmation is refused for what contradicts its lesson.
            let repeated = head.live().filter(|old| record.repeats(old, head.edition));
            let theirs = Vec::from_iter(repeated.flat_map(|old| head.conflicts(old)));
            let is_right = ids.iter().all(|id| conflicts.contains(id) || theirs.contains(id));
            require!(Lessons, is_right, "{id} contradicts {conflicts:?}, not {ids:?}");
            env.recorder.count("answers that contradict");
            overrule(lesson, ids, env);
        }
        Err(refusal) => {
            env.recorder.count("answers refused");
            env.trace(format_args!("refused: {refusal}"));
        }
    }
    Ok(Vec::new())
}

/// The lessons that a host's examples would add.
pub fn plan_examples(batch: &ExampleBatch, log: &LogState) -> Vec<Change> {
    let is_current = batch.task_version == log.task_version();
    if is_current { plan_lessons(&batch.examples, log) } else { Vec::new() }
}
