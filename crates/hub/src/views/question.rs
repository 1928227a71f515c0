//! A question, by name.

use serde::Serialize;
use tutela_core::gateway::{self, Gateway};
use tutela_core::policy::Reason;
use tutela_core::{Lesson, Moment, Name, Readings};
use utoipa::ToSchema;

/// The most lessons shown with a disputed question.
const MOST_LESSONS: usize = 16;

/// A state in which robots wait for a lesson, one in which a robot was unsure, or a check.
#[derive(Serialize, ToSchema)]
pub struct Question {
    id: String,
    role: String,
    /// Whose policy asks, if each robot has its own.
    #[schema(value_type = Option<String>)]
    robot: Option<Name>,
    state: Readings,
    allowed: Vec<String>,
    reason: Reason,
    /// How many robots wait on it.
    waiting: u64,
    /// About how many waiting robots its answer may free, with those that wait on it.
    similar: u64,
    /// A few of them, or the one that is checked.
    #[schema(value_type = Vec<String>)]
    robots: Vec<Name>,
    /// A few of the teammates whose silence leaves a feature null.
    #[schema(value_type = Vec<String>)]
    silent: Vec<Name>,
    waited_ms: u64,
    context: Option<String>,
    /// Whether it has a picture.
    picture: bool,
    /// The teacher who has it on screen.
    #[schema(value_type = Option<String>)]
    held_by: Option<Name>,
    /// Two actions that teachers keep answering in close calls like this. Both may be fine.
    either: Option<[String; 2]>,
    /// If it is disputed, lessons of each side.
    #[serde(skip_serializing_if = "Option::is_none")]
    lessons: Option<Vec<Lesson>>,
}

/// The question that a seat holds, or what has become of the one that it kept.
#[derive(Serialize, ToSchema)]
pub struct Held {
    pub question: Option<Question>,
    pub open: bool,
    /// The teacher of another seat that holds it now.
    #[schema(value_type = Option<String>)]
    pub taken_by: Option<Name>,
    /// The teacher who answered it, if it has closed.
    #[schema(value_type = Option<String>)]
    pub answered_by: Option<Name>,
}

impl Question {
    pub fn new(question: gateway::Question, gateway: &Gateway) -> Self {
        let log_state = gateway.log();
        let kept = question.lesson.and_then(|lesson| gateway.attachments().get(lesson));
        let task = log_state.task();
        let situation = &question.situation;
        let role = task.role(situation.policy.role);
        let sides = || {
            let lessons = log_state.policy(&situation.policy).behind(role, situation, MOST_LESSONS);
            lessons.iter().map(|lesson| lesson.lesson(task)).collect()
        };
        Self {
            id: question.id.to_string(),
            role: role.name.clone(),
            robot: situation.policy.owner.clone(),
            state: role.readings(&situation.state),
            allowed: role.allowed(&situation.state, &situation.barred),
            lessons: (question.reason == Reason::Disputed).then(sides),
            reason: question.reason,
            waiting: question.waiting,
            similar: question.similar,
            robots: question.robots,
            silent: question.silent,
            waited_ms: question.waited_ms,
            context: question.context.or_else(|| kept?.context.clone()),
            picture: question.picture.is_some() || kept.is_some_and(|kept| kept.picture.is_some()),
            held_by: question.held_by,
            either: question.either.map(|pair| pair.map(|action| role.action(action).name.clone())),
        }
    }

    pub fn first(limit: usize, gateway: &Gateway, now: Moment) -> Vec<Self> {
        gateway.questions(limit, now).into_iter().map(|open| Self::new(open, gateway)).collect()
    }
}
