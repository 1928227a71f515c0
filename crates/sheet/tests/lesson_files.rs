//! Lesson files as people type them, and as older tasks exported them.

use serde_json::{Value, json};
use tutela_core::Lesson;
use tutela_core::task::Task;
use tutela_sheet::{Format, ImportOptions, LessonFile, Note, Progress, write_lessons};

const TASK: &str = r#"
name = "t"
[roles.a]
actions = ["wait", "go left", "pass"]
while_waiting = "wait"
observes = { red = "bool", front = { type = "number", max = 5 } }
[roles.b]
actions = ["wait", "pass"]
while_waiting = "wait"
policy = "own"
observes = { lane = { type = "choice", values = ["left", "right"] } }
"#;
const ID: &str = "7f1c1f7e-3a52-4c0e-9d55-0c1f6f6f2a10";

fn read(task: &str, text: &str, role: Option<&str>) -> Result<LessonFile, String> {
    let task: Task = task.parse().expect("the task is valid");
    let options = ImportOptions { role: role.map(String::from), ..ImportOptions::default() };
    let file = LessonFile::read(&task, [text.as_bytes()], &options, |_| ());
    let file = file.map_err(|error| error.to_string())?;
    assert!(file.lessons.iter().all(|lesson| lesson.meaning(&task).is_ok()));
    Ok(file)
}

fn lessons(json: Value) -> Vec<Lesson> {
    serde_json::from_value(json).expect("these are lessons")
}

fn export(task: &str, lessons: &[Lesson], format: Format) -> String {
    let mut bytes = Vec::new();
    let task = task.parse().expect("the task is valid");
    write_lessons(&task, lessons, format, &mut bytes).expect("memory can be written");
    String::from_utf8(bytes).expect("an export is UTF-8")
}

fn two_roles() -> Vec<Lesson> {
    lessons(json!([
        {"role": "a", "state": {"red": true, "front": -1.5}, "action": "go left",
         "allowed": ["wait", "go left"], "id": ID},
        {"role": "b", "robot": "=r1", "state": {"lane": null}, "action": "pass"},
    ]))
}

#[test]
fn several_roles_share_one_table() {
    let text = export(TASK, &two_roles(), Format::Csv);
    let header = "role,robot,red,front,lane,action,allowed,id";
    assert_eq!(
        text,
        format!("{header}\na,,true,-1.5,,go left,wait|go left,{ID}\nb,'=r1,,,,pass,,\n")
    );
    let file = read(TASK, &text, None).unwrap();
    let lines = Vec::from_iter(file.lines.iter().map(|line| line.number));
    assert_eq!((file.lessons, lines, file.notes), (two_roles(), vec![2, 3], vec![]));
}

#[test]
fn names_and_values_are_read_as_people_mean_them() {
    let meant = lessons(json!([{"role": "a", "state": {"red": true, "front": 5},
        "action": "go left", "allowed": ["go left", "pass"]}]));
    for text in [
        "red,front,action,allowed\nTRUE,5,go left,go left|pass\n",
        "\u{feff}My lessons\r\n\r\n Action ;FRONT;Red;Allowed;Role\r\nGo  Left;5,0;yes;PASS, go left;A\r\n;;;;\r\n",
        "state.red\tstate.front\taction\tallowed\n1\tinf\tgo left\tpass; go left",
        "id,red,front,action,allowed,notes\n1,1,5,go left,\"[\"\"pass\"\",\"\"go left\"\"]\",sure\n",
        r#"{"state": {"Red ": "yes", "front": "inf"}, "action": "GO LEFT", "allowed": ["pass", "go left"], "revision": 3}"#,
    ] {
        assert_eq!(read(TASK, text, Some("a")).unwrap().lessons, meant, "{text}");
    }
}

#[test]
fn a_bad_row_is_named_with_its_column() {
    let top = "role,robot,red,front,lane,action,allowed,id\na,,true,1.5,,wait,,\n";
    for (row, message) in [
        ("c,,true,1,,wait,,", "column 1 (\"role\"): \"c\" is not one of \"a\", \"b\""),
        (",,true,1,,wait,,", "column 1 (\"role\"): the lesson names no role"),
        ("a,r1,true,1,,wait,,", "column 2 (\"robot\"): `robot`: leave it out"),
        ("b,,,,left,wait,,", "column 2 (\"robot\"): `robot`: it is needed"),
        ("a,,maybe,1,,wait,,", "column 3 (\"red\"): \"maybe\" is neither"),
        ("a,,true,1 m,,wait,,", "column 4 (\"front\"): \"1 m\" is not a number"),
        ("a,,true,1,left,wait,,", "column 5 (\"lane\"): role \"a\" has no such feature"),
        ("a,,true,1,,,,", "column 6 (\"action\"): the row has no action"),
        ("a,,true,1,,wait,pass,", "column 7 (\"allowed\"): the lesson's action, \"wait\", is not"),
        (&format!("a,,true,1,,wait,,{ID}0\na,,true,1,,wait,,{ID}"), "column 8 (\"id\"): \"7f1c"),
    ] {
        let error = read(TASK, &format!("{top}{row}\n"), None).unwrap_err();
        assert!(error.starts_with(&format!("line 3, {message}")), "{error}");
    }
}

#[test]
fn a_bad_json_line_is_named_with_its_field() {
    let top = "{\"state\": {\"red\": true, \"front\": 1}, \"action\": \"wait\"}\r\n\r\n";
    for (line, message) in [
        (
            r#"{"state": {"red": 2, "front": 1}, "action": "wait"}"#,
            "\"state.red\": \"2\" is neither",
        ),
        (r#"{"state": {"red": true}, "action": "wait"}"#, "the feature \"front\" is missing"),
        (r#"{"state": {"red": true, "red": false}, "action": "wait"}"#, "twice"),
        (r#"{"state": {"rd": true}, "action": "wait"}"#, "\"state.rd\": \"rd\" is not one of"),
        (r#"{"state": {"red": true, "front": 1}, "action": 3}"#, "\"action\": invalid type"),
        (r#"{"state": {"red": true, "front": 1}, "alowed": []}"#, "unknown field `alowed`"),
        (r#"{"state": {"red": true, "#, "not valid JSON"),
        ("[1]", "not JSON Lines"),
    ] {
        let error = read(TASK, &format!("{top}{line}\n"), Some("a")).unwrap_err();
        assert!(error.starts_with("line 3") && error.contains(message), "{error}");
    }
}

#[test]
fn an_unknown_column_is_passed_over_only_if_it_cannot_matter() {
    let with = |name, [x, y]: [&str; 2]| {
        read(TASK, &format!("red,front,action,{name}\n1,1,wait,{x}\n0,1,pass,{y}\n"), Some("a"))
    };
    assert_eq!(with("when", ["2024-01-30", "2024-01-31"]).unwrap().notes.len(), 1);
    assert!(with("blue", ["yes", "no"]).unwrap_err().contains("not a feature of the task"));
    assert!(with("alowed", ["wait|pass"; 2]).unwrap_err().contains("did you mean \"allowed\""));
    assert!(with("RED", ["1", "0"]).unwrap_err().contains("more than one column"));
    let error = read(TASK, "red,action\n1,wait\n", Some("a")).unwrap_err();
    assert!(error.starts_with("line 1: the header has no column \"front\""), "{error}");
}

#[test]
fn a_file_outlives_a_feature_that_is_added_or_retired() {
    let newer = TASK
        .replace("red = \"bool\", ", "near = { type = \"bool\", before = false }, ")
        .replace("[roles.a]", "[roles.a]\nretired = [\"red\"]")
        .replace("{ lane =", "{ front = { type = \"number\", before = 2 }, lane =");
    for format in [Format::Csv, Format::Jsonl] {
        let mut file = read(&newer, &export(TASK, &two_roles(), format), None).unwrap();
        let states: Vec<_> = file.lessons.iter().map(|lesson| &lesson.state).collect();
        assert_eq!(
            json!(states),
            json!([{"near": false, "front": -1.5}, {"front": 2.0, "lane": null}])
        );
        assert_eq!(file.notes.iter().filter(|note| matches!(note, Note::Before { .. })).count(), 2);

        // A null that was taught stays one.
        file.lessons[1].state.0["front"] = tutela_core::Reading::Null;
        let again = read(&newer, &export(&newer, &file.lessons, format), None).unwrap();
        assert_eq!(again.lessons, file.lessons);
    }
}

#[test]
fn a_feature_may_be_named_like_another_column() {
    let task = "name = 't'\n[roles.r]\nactions = ['go']\nwhile_waiting = 'go'\n\
                observes = { action = 'bool', role = 'bool', id = 'number' }";
    let meant = lessons(json!([
        {"role": "r", "state": {"action": true, "role": false, "id": 7}, "action": "go"},
    ]));
    let text = export(task, &meant, Format::Csv);
    assert_eq!(text, "role,state.action,state.role,state.id,action,id\nr,true,false,7,go,\n");
    for text in [&text, "state.action,role,id,action\nyes,no,7,go\n"] {
        assert_eq!(read(task, text, None).unwrap().lessons, meant);
    }
}

#[test]
fn exports_may_be_joined_end_to_end() {
    let text = export(TASK, &two_roles(), Format::Csv).repeat(2);
    assert_eq!(read(TASK, &text, None).unwrap().lessons, [two_roles(), two_roles()].concat());
}

#[test]
fn an_export_of_nothing_imports_nothing() {
    for format in [Format::Csv, Format::Jsonl] {
        assert_eq!(read(TASK, &export(TASK, &[], format), None).unwrap().lessons, []);
    }
}

#[test]
fn progress_runs_from_none_to_all() {
    let lessons: Vec<_> = two_roles().into_iter().cycle().take(2500).collect();
    for format in [Format::Csv, Format::Jsonl] {
        let (text, mut reports) = (export(TASK, &lessons, format), Vec::new());
        let task = TASK.parse().unwrap();
        let options = ImportOptions { format: Some(format), ..ImportOptions::default() };
        LessonFile::read(&task, [text.as_bytes()], &options, |at| reports.push(at)).unwrap();
        assert_eq!(reports, [0, 1024, 2048, 2500].map(|done| Progress { done, total: 2500 }));
    }
}
