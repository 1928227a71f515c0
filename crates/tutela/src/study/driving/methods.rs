//! The methods of choosing which lessons a robot gets.

/// What the teacher does about a wrong decision.
#[derive(Clone, Copy)]
pub(super) enum Teacher {
    /// Nothing: it only answers.
    Answers,
    /// Teaches the right action for the state in which it was made.
    Corrects,
    /// Drives for a stretch, and each decision is a lesson.
    TakesWheel,
}

pub(super) struct Method {
    pub key: &'static str,
    pub name: &'static str,
    /// Lines for the role in the task file.
    pub settings: &'static str,
    /// The decisions that the teacher drives before the robot starts.
    pub demonstrated_first: usize,
    /// Whether the robot's questions are answered. If not, it acts on its best guess.
    pub asks: bool,
    pub teacher: Teacher,
    /// For the paper's methods, the number that it gives.
    pub most_lessons: usize,
    /// The paper's share of time steps in collision.
    pub published: Option<f64>,
}

const MIXTURE: &str = "learner = 'mixture'\nmax_error = 1\nchecks = 0";
const ONE_THRESHOLD: &str =
    "learner = 'mixture'\nmax_error = 1\nchecks = 0\none_threshold = true\nsure_above = 0.95";

pub(super) const METHODS: [Method; 6] = [
    Method {
        key: "teacher_picks",
        name: "The teacher picks",
        settings: MIXTURE,
        demonstrated_first: 300,
        asks: false,
        teacher: Teacher::TakesWheel,
        most_lessons: 1300,
        published: Some(0.027),
    },
    Method {
        key: "one_threshold",
        name: "Questions, one threshold",
        settings: ONE_THRESHOLD,
        demonstrated_first: 300,
        asks: true,
        teacher: Teacher::Answers,
        most_lessons: 1008,
        published: Some(0.038),
    },
    Method {
        key: "boundary_thresholds",
        name: "Questions, one per boundary",
        settings: MIXTURE,
        demonstrated_first: 300,
        asks: true,
        teacher: Teacher::Answers,
        most_lessons: 504,
        published: Some(0.019),
    },
    Method {
        key: "corrections",
        name: "Corrections only",
        settings: MIXTURE,
        demonstrated_first: 300,
        asks: false,
        teacher: Teacher::Corrects,
        most_lessons: 547,
        published: Some(0.0),
    },
    Method {
        key: "questions_and_corrections",
        name: "Questions and corrections",
        settings: MIXTURE,
        demonstrated_first: 300,
        asks: true,
        teacher: Teacher::Corrects,
        most_lessons: 703,
        published: Some(0.0),
    },
    Method {
        key: "default",
        name: "Tutela's default",
        settings: "",
        demonstrated_first: 0,
        asks: true,
        teacher: Teacher::Corrects,
        most_lessons: 350,
        published: None,
    },
];
