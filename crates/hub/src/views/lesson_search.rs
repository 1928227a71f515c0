//! Finding lessons by the words that the dashboard shows for them.

use tutela_core::task::{Feature, Role};
use tutela_core::{Numbers, Reading, Taught};

/// A number is shown with at least this many significant digits.
const SHOWN_DIGITS: usize = 4;
/// A shorter word would match the start of too many ids.
const SHORTEST_ID: usize = 4;

/// A search, as it reads for the lessons of one role. Every term must match.
pub struct LessonSearch<'a> {
    role: &'a Role,
    terms: Vec<Term>,
}

enum Term {
    /// The feature at this position has this value, or one that starts so.
    Value(usize, String),
    /// Part of a name or of a value.
    Word(String),
}

impl<'a> LessonSearch<'a> {
    pub fn new(search: &str, role: &'a Role) -> Self {
        let spaced = search.to_lowercase().replace(['"', '→'], " ");
        let text = Vec::from_iter(spaced.split_whitespace()).join(" ");
        let text = text.replace(" =", "=").replace("= ", "=");
        let mut terms = Vec::new();
        let mut rest = text.as_str();
        while !rest.is_empty() {
            let (term, after) = feature_term(rest, role).unwrap_or_else(|| {
                let (word, after) = first_word(rest);
                (Term::Word(word.into()), after)
            });
            terms.push(term);
            rest = after.trim_start();
        }
        Self { role, terms }
    }

    pub fn matches(&self, lesson: &Taught) -> bool {
        self.terms.iter().all(|term| match term {
            Term::Value(at, wanted) => has_value(&self.reading(lesson, *at), wanted),
            Term::Word(word) => self.names(lesson, word) || self.shows(lesson, word),
        })
    }

    /// No search looks into a scan or a vector, so their values are left out.
    fn reading(&self, lesson: &Taught, at: usize) -> Reading {
        let kind = &self.role.features[at].kind;
        let value = lesson.situation.state[at];
        if kind.is_array() && !value.is_null() {
            return Reading::Array(Numbers(Default::default()));
        }
        kind.reading(value)
    }

    /// Whether `word` is part of the lesson's actions, teacher or robot, or starts its id.
    fn names(&self, lesson: &Taught, word: &str) -> bool {
        let robot = lesson.situation.policy.owner.as_deref().unwrap_or_default();
        let mut names = vec![&*lesson.teacher, robot];
        let answer = lesson.answer();
        names.extend(answer.actions().map(|action| self.role.action(action).name.as_str()));
        names.iter().any(|name| name.to_lowercase().contains(word))
            || word.len() >= SHORTEST_ID && lesson.id.to_string().starts_with(word)
    }

    /// Whether `word` is a value of the lesson, or part of the name of a feature that holds.
    /// A feature's whole name means that feature alone: `empty` is not `teammate_empty`.
    fn shows(&self, lesson: &Taught, word: &str) -> bool {
        let features = &self.role.features;
        let is_named = |feature: &Feature| feature.name.to_lowercase() == word;
        let is_whole_name = features.iter().any(is_named);
        let is_in_action =
            self.role.actions.iter().any(|action| action.name.to_lowercase().contains(word));
        features.iter().enumerate().any(|(at, feature)| match self.reading(lesson, at) {
            Reading::Bool(holds) if is_whole_name => holds && is_named(feature),
            Reading::Bool(holds) => holds && feature.name.to_lowercase().contains(word),
            // Every lesson shows this name, so it would drown the action that is probably meant.
            _ if !is_in_action && feature.name.to_lowercase().starts_with(word) => true,
            Reading::Text(text) => text.to_lowercase().contains(word),
            Reading::Null => word == "unknown",
            reading => has_value(&reading, word),
        })
    }
}

fn first_word(text: &str) -> (&str, &str) {
    text.split_once(' ').unwrap_or((text, ""))
}

/// What follows `phrase`, if `text` starts with it as whole words.
fn after_phrase<'t>(text: &'t str, phrase: &str) -> Option<&'t str> {
    let after = text.strip_prefix(&phrase.to_lowercase())?;
    (after.is_empty() || after.starts_with([' ', '='])).then_some(after)
}

/// The term at the start of `text`, if that is a feature's name, and the rest of the text.
fn feature_term<'t>(text: &'t str, role: &Role) -> Option<(Term, &'t str)> {
    let named = role.features.iter().enumerate();
    let named = named.filter_map(|(at, feature)| Some((at, after_phrase(text, &feature.name)?)));
    let (at, after_name) = named.min_by_key(|(_, after)| after.len())?;
    let kind = &role.features[at].kind;
    let rest = after_name.get(1..).unwrap_or_default();
    let (word, after_word) = first_word(rest);
    let levels = (0..kind.levels().unwrap_or(0)).map(|level| kind.reading(level.into()));
    let phrases = levels.chain([Reading::Null]).flat_map(|reading| spellings(&reading));
    let after_value = phrases.filter_map(|phrase| after_phrase(rest, &phrase));
    let (value, after) = match after_value.min_by_key(|after| after.len()) {
        Some(after) => (&rest[..rest.len() - after.len()], after),
        None if kind.is_number() && word.parse::<f64>().is_ok() => (
            word,
            kind.unit().and_then(|unit| after_phrase(after_word, unit)).unwrap_or(after_word),
        ),
        None if after_name.starts_with('=') => (word, after_word),
        None => return Some((Term::Word(text[..text.len() - after_name.len()].into()), rest)),
    };
    Some((Term::Value(at, value.into()), after))
}

/// The ways to write a value that is no number, in lower case.
fn spellings(reading: &Reading) -> Vec<String> {
    match reading {
        Reading::Null => vec!["unknown".into(), "null".into()],
        Reading::Bool(true) => vec!["yes".into(), "true".into()],
        Reading::Bool(false) => vec!["no".into(), "false".into()],
        Reading::Text(text) => vec![text.to_lowercase()],
        _ => Vec::new(),
    }
}

fn has_value(reading: &Reading, wanted: &str) -> bool {
    let Reading::Number(number) = reading else {
        return wanted.is_empty() || spellings(reading).iter().any(|it| it.starts_with(wanted));
    };
    let Ok(typed) = wanted.parse::<f64>() else { return wanted.is_empty() };
    let digits = wanted.trim_start_matches(['-', '0', '.']).bytes().filter(u8::is_ascii_digit);
    let digits = digits.count().max(SHOWN_DIGITS) as i32;
    let last_place = 10_f64.powi(typed.abs().log10().floor().max(-300.0) as i32 + 1 - digits);
    // The slack lets a value that ends in 5 be shown rounded either way.
    (number - typed).abs() <= last_place.min(1.0) * 0.500_001
}
