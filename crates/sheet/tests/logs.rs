//! What is inferred from a log, how it is fitted to a role, and what is refused.

use tutela_core::task::Task;
use tutela_core::{ActionId, Value};
use tutela_sheet::{Log, LogOptions, Note, Reason};

const TASK: &str = r#"
name = "t"
[roles.r]
actions = ["stop", "go"]
while_waiting = "stop"
retired = ["rear"]
[roles.r.observes]
front = { type = "number", max = 5 }
"Bump left" = "bool"
"#;

fn infer(text: &str, options: &LogOptions) -> Result<(Task, Log), String> {
    Log::read([text.as_bytes()], options).map_err(|error| error.to_string())
}

fn fit(task: &str, text: &str, options: &LogOptions) -> Result<Log, String> {
    let task: Task = task.parse().expect("the task is valid");
    Log::read_for(&task.roles[0], [text.as_bytes()], options).map_err(|error| error.to_string())
}

fn features(task: &Task) -> Vec<&str> {
    task.roles[0].features.iter().map(|feature| feature.name.as_str()).collect()
}

#[test]
fn the_inferred_task_has_sorted_actions_and_waits_with_a_resting_one() {
    let text = "a.b,\"x \"\"y\"\"\",action\n1.5,l,turn\n2,r,Stop\n0.5,L ,go\n1,l,TURN\n3,r,turn\n";
    let options = LogOptions { task_name: Some("my \"run\"".into()), ..LogOptions::default() };
    let (task, log) = infer(text, &options).unwrap();
    let role = &task.roles[0];
    assert_eq!((task.name.as_str(), features(&task)), ("my \"run\"", vec!["a.b", "x \"y\""]));
    assert!(role.actions.iter().map(|action| &action.name).eq(["Stop", "go", "turn"]));
    assert_eq!(role.action(role.while_waiting).name, "Stop");
    assert_eq!(fit(&task.source, text, &options).unwrap().rows, log.rows);
}

#[test]
fn an_inferred_task_never_waits_with_an_action_that_may_move() {
    for names in [
        ["Move-Forward", "Sharp-Right-Turn", "Slight-Left-Turn"],
        ["-1", "0", "1"],
        ["hold", "idle", "stop_and_reverse"],
    ] {
        let [first, second, third] = names;
        let text = format!("x,action\n1.5,{first}\n0.5,{second}\n2.5,{third}\n");
        let (task, log) = infer(&text, &LogOptions::default()).unwrap();
        let role = &task.roles[0];
        assert!(role.actions.iter().map(|action| &action.name).eq([first, second, third, "wait"]));
        assert_eq!(role.action(role.while_waiting).name, "wait");
        assert!(log.rows.iter().all(|(_, action)| *action != Some(role.while_waiting)));
        assert_eq!(log.notes, [Note::WaitAdded]);
    }
}

#[test]
fn columns_are_chosen_by_name_or_number() {
    let text = "move,front,battery,left\ngo,1.5,0.9,0.3\nstop,0.5,0.8,0.7\ngo,2.5,0.7,0.1\n";
    for (action, ignore) in [("MOVE", "battery"), ("1", "3")] {
        let (action, ignore) = (vec![action.into()], vec![ignore.into()]);
        let (task, log) =
            infer(text, &LogOptions { action, ignore, ..Default::default() }).unwrap();
        assert_eq!(features(&task), ["front", "left"]);
        let name = "battery".into();
        assert_eq!(log.notes, [Note::LeftOut { column: 3, name, reason: Reason::Ignored }]);
    }
    let options = LogOptions { action: vec!["5".into()], ..LogOptions::default() };
    assert!(infer(text, &options).unwrap_err().contains("a number from 1 to 4"));
}

#[test]
fn a_column_named_action_wins_over_the_last_which_is_announced() {
    let (task, log) = infer("Action,x\ngo,1.5\nstop,0.5\n", &LogOptions::default()).unwrap();
    assert_eq!((features(&task), log.notes), (vec!["x"], vec![]));
    let (_, log) = infer("x,move\n1.5,go\n0.5,stop\n", &LogOptions::default()).unwrap();
    assert_eq!(log.notes, [Note::ActionsAssumed { column: 2, name: "move".into() }]);
}

#[test]
fn a_given_role_finds_its_columns_however_they_are_spelled_and_ordered() {
    let logs = [
        "front,Bump left,action\n1.5,true,go\n5,false,stop\n",
        "move; BUMP  LEFT ;rear;Front\nGO;yes;7;1,5\n Stop ;0;8;inf\n",
        "1.5,1,go\n5,FALSE,stop\n",
        "1700000000,1.5,1,go\n1700000001,5,0,stop\n",
    ];
    for text in logs {
        let rows = fit(TASK, text, &LogOptions::default()).unwrap().rows;
        let row = |front: f64, bump: bool, action| {
            ([front.into(), bump.into()].into_iter().collect(), Some(ActionId(action)))
        };
        assert_eq!(rows, [row(1.5, true, 1), row(5.0, false, 0)], "{text}");
    }
}

#[test]
fn nan_an_empty_cell_and_an_infinity_without_a_bound_are_null() {
    let text = "front,Bump left,action\nnan,,go\n-inf,NA,go\n,null,go\n7.5,1,go\n";
    let rows = fit(TASK, text, &LogOptions::default()).unwrap().rows;
    assert!(rows[..3].iter().all(|(state, _)| state[..] == [Value::NULL; 2]));
    assert_eq!(rows[3].0[0], 7.5.into());
}

#[test]
fn a_log_older_than_a_feature_has_its_before_value() {
    let task = format!("{TASK}near = {{ type = \"bool\", before = true }}");
    let log = fit(&task, "front,Bump left,action\n1,0,go\n", &LogOptions::default()).unwrap();
    assert_eq!(log.rows[0].0[2], true.into());
    assert!(matches!(&log.notes[..], [Note::Before { feature, .. }] if feature == "near"));
}

#[test]
fn actions_may_be_missing_only_on_request() {
    let lenient = LogOptions { allow_missing_actions: true, ..LogOptions::default() };
    for text in ["front,Bump left,action\n1.5,1,\n", "front,Bump left\n1.5,1\n", "1.5,1\n"] {
        assert_eq!(fit(TASK, text, &lenient).unwrap().rows[0].1, None);
        assert!(fit(TASK, text, &LogOptions::default()).unwrap_err().contains("action"));
    }
}

#[test]
fn a_log_that_does_not_fit_the_role_is_refused() {
    for (text, message) in [
        ("frnt,Bump left,action\n1,0,go\n", "line 1: no column holds the task's feature \"front\""),
        (
            "front,Bump left,action\n1,0,fly\n",
            "line 2, column 3 (\"action\"): \"fly\" is not one of",
        ),
        ("front,Bump left,action\n1,2,go\n", "line 2, column 2 (\"Bump left\"): \"2\" is neither"),
        ("1.5,0,2.5,go\n0.5,1,1.5,stop\n", "the task's features take 2 columns, but the log has 3"),
    ] {
        let error = fit(TASK, text, &LogOptions::default()).unwrap_err();
        assert!(error.starts_with(message), "{error}");
    }
}

#[test]
fn an_error_names_the_line_the_column_and_the_cause() {
    let top = "Title\r\n\r\nx,y,action\r\n1.5,2.5,go\r\n0.5,1.5,stop\r\n\r\n2.5,0.5,go\r\n";
    for (row, message) in [
        ("1.5,oops,go", "line 8, column 2 (\"y\"): \"oops\" is not a number"),
        ("1.5,\"1,234\",go", "line 8, column 2 (\"y\"): \"1,234\" may mean 1234 or 1.234"),
        ("1.5,2.5", "line 8, column 3 (\"action\"): the row ends after 2 of the 3 cells"),
        ("1.5,2.5,go,on", "line 8, column 4: \"on\" lies beyond the 3 columns"),
        ("1.5,2.5,", "line 8, column 3 (\"action\"): the row has no action"),
        ("1.5,2.5,\"go", "line 8, column 3 (\"action\"): a quote opens here"),
    ] {
        let error =
            infer(&format!("{top}{row}\r\n1,2,go\r\n"), &LogOptions::default()).unwrap_err();
        assert!(error.starts_with(message), "{error}");
    }
}

#[test]
fn what_is_no_log_is_refused() {
    let wide = format!("{}go\n", "0.5,".repeat(1100)).repeat(3);
    for (bytes, cause) in [
        (&b""[..], "no rows"),
        (b"x,action\n1,caf\xe9\n", "line 2: this is not UTF-8"),
        (b"x\0,\0y\0\n\0", "not UTF-8 or UTF-16"),
        (b"x,x,action\n1.5,2.5,go\n", "names more than one column"),
        (wide.as_bytes(), "limit of 1024 features"),
    ] {
        let error = Log::read([bytes], &LogOptions::default()).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}
