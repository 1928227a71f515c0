//! Imports: planned and followed a little at a time, and stored in one transaction.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use tutela_core::gateway::{Answers, Attachment, Gateway};
use tutela_core::log::{Change, Import, LogState, Refusal};
use tutela_core::task::Misfit;
use tutela_core::{Lesson, Moment, Revision, Shown};
use tutela_sheet::{FileRule, Line};
use utoipa::ToSchema;
use uuid::Uuid;

use crate::Error;
use crate::gateway::{Request, TeacherGateway};
use crate::pictures::NewAttachment;
use crate::write::{LESSONS_PER_PART, Planned, Turn, Write};

/// The most contradictions whose place in the file is given.
const MOST_NOTED: usize = 10;

/// What an import did, or would do.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Imported {
    /// Its id, by which it can be undone.
    pub import: Uuid,
    /// How many lessons were new.
    pub added: usize,
    /// How many rules were new.
    pub rules: usize,
    /// How many lessons and rules were already live.
    pub skipped: usize,
    /// How many of the new ones contradict another.
    pub contradictions: usize,
    /// The log's revision after it.
    pub revision: Revision,
    /// What was left out or assumed, and where the first contradictions are.
    pub notes: Vec<String>,
}

/// Imports lessons, all or none. Unlike answers, they may contradict each other.
pub struct ImportLessons {
    pub plan: Import,
    pub lessons: Vec<Lesson>,
    /// The rules that stand among them, in order.
    pub rules: Vec<FileRule>,
    /// Each lesson's line in its file, if there is one.
    pub lines: Vec<Line>,
    /// The context and picture of the lessons that bring any, by position.
    pub shown: BTreeMap<usize, Shown>,
    pub dry_run: bool,
    /// Is told what share is done.
    pub on_progress: Box<dyn Fn(f64) + Send>,
}

impl ImportLessons {
    pub fn new(id: Uuid, lessons: Vec<Lesson>) -> Self {
        let on_progress = Box::new(|_| {});
        Self {
            plan: Import::new(id),
            lessons,
            rules: Vec::new(),
            lines: Vec::new(),
            shown: BTreeMap::new(),
            dry_run: false,
            on_progress,
        }
    }
}

impl Write for ImportLessons {
    /// All but its revision.
    type Reply = Imported;

    async fn plan(self, turn: &mut Turn) -> Result<(Planned, Imported), Error> {
        let Self { mut plan, lessons, rules, lines, mut shown, dry_run, on_progress } = self;
        turn.expect_lessons(lessons.len() + rules.len());
        let total = lessons.len();
        let mut answers = Answers::new();
        let mut attachments = Vec::new();
        let with_shown = |(at, lesson)| (lesson, shown.remove(&at).unwrap_or_default());
        let mut rest = lessons.into_iter().enumerate().map(with_shown);
        let mut rules = rules.into_iter().peekable();
        while rest.len() > 0 || rules.peek().is_some() {
            let done = total - rest.len();
            if let Some(rule) = rules.next_if(|rule| rule.after <= done || done == total) {
                plan = turn.gateway.read_log(|log| plan_rule(plan, rule, log)).await??;
                continue;
            }
            let until_rule = rules.peek().map_or(usize::MAX, |rule| rule.after - done);
            let lessons = rest.by_ref().take(LESSONS_PER_PART.min(until_rule)).collect();
            let part = PlanPart { plan, answers, attachments, lessons };
            PlanPart { plan, answers, attachments, .. } = turn.gateway.ask(part).await??;
            on_progress(0.5 - rest.len() as f64 / total as f64 / 2.0);
        }
        if !dry_run {
            turn.pictures.add(attachments, &turn.gateway).await?;
        }
        turn.on_progress = Some(Box::new(move |share| on_progress(0.5 + share / 2.0)));
        let noted = plan.contradictions.iter().take(MOST_NOTED).filter_map(|&at| lines.get(at));
        let imported = Imported {
            import: plan.id,
            added: plan.added(),
            rules: plan.rules.added(),
            skipped: plan.skipped + plan.rules.skipped(),
            contradictions: plan.contradictions.len(),
            revision: Revision::default(),
            notes: noted.map(|line| format!("{line} contradicts another lesson")).collect(),
        };
        Ok((Planned::Changes(if dry_run { Vec::new() } else { plan.changes }, answers), imported))
    }
}

fn plan_rule(mut plan: Import, rule: FileRule, log: &LogState) -> Result<Import, Refusal> {
    match log.plan_imported_rule(&mut plan, &rule.rule, Uuid::new_v4) {
        Err(Refusal::Misfit(cause)) => Err(Misfit(format!("{}: {cause}", rule.line)).into()),
        planned => planned.map(|()| plan),
    }
}

/// Has the gateway add some lessons to an import's plan.
struct PlanPart {
    plan: Import,
    answers: Answers,
    attachments: Vec<NewAttachment>,
    lessons: Vec<(Lesson, Shown)>,
}

impl Request for PlanPart {
    type Reply = Result<Self, Refusal>;

    fn handle(mut self, actor: &mut TeacherGateway, _: Moment) -> Self::Reply {
        let gateway = &mut actor.gateway;
        for (lesson, shown) in self.lessons.drain(..) {
            let (own_id, planned) = (lesson.id, self.plan.changes.len());
            gateway.plan_imported(&mut self.plan, &mut self.answers, lesson, Uuid::new_v4)?;
            self.attachments.extend(match self.plan.changes.get(planned) {
                Some(Change::Teach(new)) => {
                    let inherited = gateway.attachments().inherited(new, gateway.log());
                    new.id.and_then(|id| NewAttachment::new(id, shown, inherited))
                }
                _ => own_id.and_then(|id| regained(id, shown, gateway)),
            });
        }
        Ok(self)
    }
}

/// A lesson that is skipped gets back a picture that the hub has lost, as through a repair.
fn regained(id: Uuid, shown: Shown, gateway: &Gateway) -> Option<NewAttachment> {
    let known: Attachment = gateway.attachments().get(id).cloned().unwrap_or_default();
    let is_lost = known.is_empty() || known.picture.is_none() && shown.picture.is_some();
    gateway.log().lesson(id).filter(|_| is_lost).and_then(|_| NewAttachment::new(id, shown, known))
}
