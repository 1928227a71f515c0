//! Whatever a task calls things, an export is no formula and reads back unchanged.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use serde_json::json;
use tutela_core::task::{Kind, Role, Scope, Task};
use tutela_core::{Lesson, Value};
use tutela_sheet::{Format, ImportOptions, LessonFile, write_lessons};

#[rustfmt::skip]
const AWKWARD: &[&str] = &[
    "=1+1", "+1", "-1", "@x", "'", "'=x", " =x", "a,b", "a|b", "a;b;c", "a b", "\"", "\"x\"", " \"x\"",
    " x", "x", "X", "x ", " ", "x.", "NA", "null", "1,5", "1.234", "2", "2.0", "true", "[\"x\"]", "{",
    "action", "Role", "id", "robot", "allowed", "state.id", "state.x", "state.", "sep=;", "# x", "\\",
    "é", "e\u{301}", "<img src=x onerror=alert(1)>", "a.b.*",
];

fn names(most: usize) -> impl Strategy<Value = Vec<String>> {
    let name = prop_oneof![4 => select(AWKWARD).prop_map(String::from), 1 => "[ -~]{1,6}"];
    proptest::collection::btree_set(name, 1..=most).prop_map(Vec::from_iter).prop_shuffle()
}

fn role() -> impl Strategy<Value = String> {
    (names(4), names(5), names(3), any::<[bool; 2]>()).prop_map(
        |(actions, features, values, [own, new])| {
            let choice = format!("'choice', values = {}", json!(values));
            let kinds = ["'number'", &choice, if new { "'bool', before = true" } else { "'bool'" }];
            let features = features.iter().zip(kinds.iter().cycle());
            let features: Vec<_> = features
                .map(|(name, kind)| format!("observes.{} = {{ type = {kind} }}", json!(name)))
                .collect();
            let policy = if own { "own" } else { "role" };
            format!(
                "actions = {}\nwhile_waiting = {}\npolicy = '{policy}'\n{}\n",
                json!(actions),
                json!(actions[0]),
                features.join("\n")
            )
        },
    )
}

fn task() -> impl Strategy<Value = Task> {
    (names(3), vec(role(), 3)).prop_map(|(names, roles)| {
        let roles =
            names.iter().zip(roles).map(|(name, role)| format!("[roles.{}]\n{role}", json!(name)));
        format!("name = 't'\n{}", roles.collect::<String>()).parse().expect("the task is valid")
    })
}

fn lesson(role: &Role, picks: &[Index; 9], number: f64) -> Lesson {
    let value = |(kind, pick): (&Kind, &Index)| match kind {
        _ if pick.index(12) % 4 == 0 => Value::NULL,
        Kind::Bool => pick.index(2).into(),
        Kind::Choice { values } => pick.index(values.len()).into(),
        Kind::Number { .. } => number.into(),
        Kind::Scan(_) | Kind::Vector { .. } => unreachable!("these tasks have no arrays"),
    };
    let kinds = role.features.iter().map(|feature| &feature.kind);
    let state: Vec<_> = kinds.zip(&picks[4..]).map(value).collect();
    let action = picks[1].index(role.actions.len());
    let allowed = role.actions[..=action].iter().map(|action| action.name.clone());
    Lesson {
        role: Some(role.name.clone()),
        robot: (role.policy == Scope::Own).then(|| picks[2].get(AWKWARD).to_string()),
        state: role.readings(&state),
        action: role.actions[action].name.clone(),
        also: role.actions[..action]
            .iter()
            .skip(picks[3].index(3))
            .map(|other| other.name.clone())
            .collect(),
        allowed: (picks[3].index(2) == 0).then(|| allowed.collect()),
        ..Lesson::default()
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn an_export_is_no_formula_and_reads_back_unchanged(
        task in task(),
        rows in vec((any::<[Index; 9]>(), prop_oneof![any::<f64>(), Just(1.234)]), 0..6),
    ) {
        let make = |(picks, number): &([Index; 9], f64)| lesson(picks[0].get(&task.roles), picks, *number);
        let lessons: Vec<_> = rows.iter().map(make).collect();
        for format in [Format::Csv, Format::Jsonl] {
            let mut bytes = Vec::new();
            write_lessons(&task, &lessons, format, &mut bytes)?;
            let text = String::from_utf8(bytes)?;
            let options = ImportOptions::default();
            let read = LessonFile::read(&task, [text.as_bytes()], &options, |_| ());
            let read = read.map(|file| file.lessons).map_err(|error| error.to_string());
            prop_assert_eq!(read.as_ref(), Ok(&lessons), "in\n{}", text);
            let mut table = csv::ReaderBuilder::new().has_headers(false).from_reader(text.as_bytes());
            for row in table.records().take_while(|_| format == Format::Csv) {
                for cell in &row? {
                    let is_number = cell.parse::<f64>().is_ok();
                    prop_assert!(is_number || !cell.trim().starts_with(['=', '+', '-', '@']));
                }
            }
        }
    }
}
