//! Logs in the forms in which robots record them.

use serde_json::{Value, json};
use tutela_core::task::{Kind, Task};
use tutela_sheet::{ImportOptions, LessonFile, Log, LogOptions, Note, Reason};

const ROWS: usize = 40;

/// Readings from 0.2 to 2 that follow no pattern from row to row, or from sensor to sensor.
fn reading(row: usize, sensor: usize) -> f64 {
    ((row * 37 + sensor * 71 + row * sensor * 13) % 181 + 20) as f64 / 100.0
}

/// A beam of a scan: a wall, with something nearer in a wedge.
fn beam(row: usize, at: usize) -> f64 {
    if at / 10 == row % 5 { 0.25 } else { reading(row, 0) + 1.0 }
}

fn action(row: usize) -> &'static str {
    if reading(row, 0) < 1.0 { "stop" } else { "go" }
}

fn file(header: &str, line: impl Fn(usize) -> String) -> String {
    (0..ROWS).fold(header.to_owned(), |text, row| text + &line(row) + "\n")
}

fn list(count: usize, sign: &str, item: impl Fn(usize) -> String) -> String {
    Vec::from_iter((0..count).map(item)).join(sign)
}

fn options(action: &[&str]) -> LogOptions {
    LogOptions { action: action.iter().map(|&name| name.into()).collect(), ..LogOptions::default() }
}

struct Read {
    task: Task,
    /// The state and the action of each row.
    rows: Vec<(Value, String)>,
    notes: Vec<Note>,
}

impl Read {
    fn kind(&self, feature: usize) -> &Kind {
        &self.task.roles[0].features[feature].kind
    }
}

/// Infers a log's task, and checks that the same rows are read with that task, and imported.
fn read_files(files: &[&str], options: &LogOptions) -> Result<Read, String> {
    let bytes = || files.iter().map(|text| text.as_bytes());
    let (task, log) = Log::read(bytes(), options).map_err(|error| error.to_string())?;
    let role = &task.roles[0];
    assert_eq!(Log::read_for(role, bytes(), options).expect("it fits its task").rows, log.rows);
    let name = |action: Option<_>| role.action(action.expect("each row has one")).name.clone();
    let rows = log.rows.iter().map(|(state, action)| (json!(role.readings(state)), name(*action)));
    let rows = Vec::from_iter(rows);
    let import = ImportOptions { columns: options.clone(), ..ImportOptions::default() };
    let imported = LessonFile::read(&task, bytes(), &import, |_| ()).expect("it can be imported");
    assert!(imported.lessons.into_iter().map(|it| (json!(it.state), it.action)).eq(rows.clone()));
    Ok(Read { task, rows, notes: log.notes })
}

fn read(text: &str) -> Read {
    read_files(&[text], &options(&[])).unwrap_or_else(|error| panic!("{error} in\n{text}"))
}

fn refusal(files: &[&str], action: &[&str]) -> String {
    read_files(files, &options(action)).err().expect("it is refused")
}

fn assert_front_and_left(read: &Read, [front, left]: [&str; 2]) {
    let row = |row| (json!({front: reading(row, 0), left: reading(row, 1)}), action(row).into());
    assert_eq!(read.rows, Vec::from_iter((0..ROWS).map(row)));
}

/// A log of `front`, `left` and the action, with each line made from `pattern`.
fn two_sensors(header: &str, pattern: &str) -> String {
    file(header, |row| {
        let line = pattern.replace("FRONT", &reading(row, 0).to_string());
        let line = line.replace("LEFT", &reading(row, 1).to_string()).replace("ACT", action(row));
        let (seconds, nanoseconds) = (row / 10, row % 10 * 100_000_000 + 4321);
        line.replace("SEC", &format!("{seconds:02}")).replace("NANO", &nanoseconds.to_string())
    })
}

#[test]
fn json_lines_labels_and_numpys_header_give_named_numbers() {
    for (header, pattern) in [
        ("", r#"{"front": FRONT, "left": LEFT, "action": "ACT"}"#),
        ("", r#"{"action": "ACT", "state": {"front": FRONT, "left": LEFT}}"#),
        ("", "front:FRONT,left:LEFT,action:ACT"),
        ("Ready.\nVersion: 2\nft:0.4,action:go\n", "front: FRONT\tleft: LEFT\taction: ACT\r"),
        ("", "14:00:SEC.007 -> front = FRONT left = LEFT action = ACT"),
        ("", "front:FRONT\nleft:LEFT\naction:ACT"),
        ("# front left action\n", "FRONT LEFT ACT"),
        ("# front,left,move\n", "FRONT,LEFT,ACT"),
    ] {
        assert_front_and_left(&read(&two_sensors(header, pattern)), ["front", "left"]);
    }
    let nested = r#"{"range": {"front": FRONT, "left": LEFT}, "action": "ACT"}"#;
    assert_front_and_left(&read(&two_sensors("", nested)), ["range.front", "range.left"]);
}

#[test]
fn a_serial_monitors_timestamp_does_not_take_the_first_sensor_with_it() {
    let read = read(&two_sensors("", "14:00:SEC.007 -> FRONT,LEFT,ACT"));
    assert_front_and_left(&read, ["column_1", "column_2"]);
    assert_eq!(read.notes, [Note::SerialStamps]);
}

#[test]
fn an_echoed_topics_nanoseconds_are_no_sensor_and_its_cut_array_is_pointed_out() {
    for seconds in ["17000000SEC", "1SEC"] {
        let text = two_sensors("", &format!("{seconds},NANO,base_link,FRONT,LEFT,...,ACT"));
        let read = read(&text);
        assert_front_and_left(&read, ["column_4", "column_5"]);
        assert!(matches!(read.notes[3], Note::LeftOut { column: 6, reason: Reason::Cut, .. }));
        let role = &scan_task(360).roles[0];
        let error = Log::read_for(role, [text.as_bytes()], &options(&[])).unwrap_err().to_string();
        assert!(error.starts_with("column 6") && error.contains("--full-length"), "{error}");
    }
}

#[test]
fn topics_on_rows_of_their_own_give_each_action_the_latest_readings() {
    let pattern =
        "17000000SEC.0,FRONT,,\n17000000SEC.1,,9,\n17000000SEC.2,,LEFT,\n17000000SEC.3,,,ACT";
    for heading in ["/cmd", "action"] {
        let text = two_sensors(&format!("__time,/front,/left,{heading}\n"), pattern);
        let read = read(&text);
        assert_front_and_left(&read, ["/front", "/left"]);
        assert_eq!(read.notes[0], Note::Sparse { rows: 4 * ROWS, decisions: ROWS });
        let error = refusal(&[&text.replacen("0.2,,", "oops,,", 1)], &[]);
        assert!(error.starts_with("line 2, column 2"), "{error}");
    }
}

#[test]
fn a_row_that_only_lacks_its_action_is_not_taken_for_a_topics_row() {
    let text = two_sensors("front,left,action\n", "FRONT,LEFT,ACT").replacen("stop", "", 3);
    assert!(refusal(&[&text], &[]).contains("the row has no action"));
}

#[test]
fn several_files_are_one_log_and_an_error_names_its_file() {
    let whole = two_sensors("", "FRONT,LEFT,ACT");
    let half =
        |text: &str, at| list(ROWS / 2, "\n", |row| text.lines().nth(at + row).unwrap().into());
    let (first, second) = (half(&whole, 0), half(&whole, ROWS / 2));
    let read = |files: &[&str]| read_files(files, &options(&[])).unwrap();
    assert_front_and_left(&read(&[&first, &second]), ["column_1", "column_2"]);
    let first = format!("front,left,move\n{first}");
    let reordered =
        format!("move;left;front\n{}", half(&two_sensors("", "ACT;LEFT;FRONT"), ROWS / 2));
    for second in [&second, &reordered] {
        assert_front_and_left(&read(&[&first, second]), ["front", "left"]);
    }
    let error = refusal(&[&first, &reordered.replace("left", "rear")], &[]);
    assert!(error.starts_with("file 2, line 1: the columns differ"), "{error}");
    let error = refusal(&[&first, &format!("{second}\n1,far,go")], &[]);
    assert!(error.starts_with("file 2, line 21, column 2"), "{error}");
}

#[test]
fn infinity_is_farther_than_any_reading_even_for_a_beam_that_never_sees() {
    let far = |row| if row % 3 == 0 { f64::INFINITY } else { reading(row, 1) };
    let read = read(&file("front,side,rear,action\n", |row| {
        format!("{},{},inf,{}", reading(row, 0), far(row), action(row))
    }));
    assert_eq!(read.rows[0].0, json!({"front": 0.2, "side": 3.0, "rear": 3.0}));
    assert_eq!(read.rows[1].0["side"], reading(1, 1));
    assert_eq!(read.notes, [Note::Infinite]);
}

#[test]
fn an_inferred_task_takes_the_zeros_and_ones_that_the_robot_wrote() {
    let read =
        read(&file("bumper,drift,action\n", |row| format!("{},0.0,{}", row % 2, action(row))));
    let state = serde_json::from_value(json!({"bumper": 1, "drift": 0.25})).unwrap();
    assert_eq!(read.task.roles[0].state(&state).unwrap()[..], [1.0.into(), 0.25.into()]);
}

#[test]
fn several_columns_name_an_action_together_and_one_that_is_left_over_is_pointed_out() {
    let wheels = |row| ["0,200", "200.0,200", "200,0"][row % 3];
    let text =
        file("left,left_wheel,right_wheel\n", |row| format!("{},{}", reading(row, 0), wheels(row)));
    let both = read_files(&[&text], &options(&["left_wheel", "3"])).unwrap();
    assert!(both.rows[..3].iter().map(|row| &row.1).eq(["0_200", "200_200", "200_0"]));
    assert_eq!(both.notes, [Note::WaitAdded]);
    let given_away = |note: &&Note| matches!(note, Note::GivesAway { .. });
    let expected = Note::GivesAway { column: 2, name: "left_wheel".into() };
    assert!(read(&text).notes.iter().filter(given_away).eq([&expected]));
    let error = refusal(&[&text.replacen(",0,200", ",,200", 1)], &["2", "3"]);
    assert!(error.starts_with("line 2, column 2"), "{error}");
}

#[test]
fn a_continuous_command_is_refused_and_its_levels_are_not() {
    for (header, action) in [("left,steering\n", &[][..]), ("left,action\n", &[]), ("", &["2"])] {
        let error = refusal(&[&two_sensors(header, "LEFT,FRONT")], action);
        assert!(error.contains("continuous command") && error.contains("round"), "{error}");
    }
    let levels = file("left,steering\n", |row| format!("{},0.{}5", reading(row, 1), row % 20));
    assert_eq!(read(&levels).task.roles[0].actions.len(), 20 + 1);
}

const BEAMS: usize = 50;

fn scan_task(beams: usize) -> Task {
    let scan = format!("{{ type = 'scan', beams = {beams} }}");
    let role = "actions = ['stop', 'go']\nwhile_waiting = 'stop'";
    let task = format!(
        "name = 't'\n[roles.r]\n{role}\nobserves = {{ speed = 'number', ranges = {scan} }}"
    );
    task.parse().expect("the task is valid")
}

/// Logs of a speed and a scan, each with the name that its scan is given.
fn scan_logs() -> Vec<(&'static str, String)> {
    let speed = |row| reading(row, 7) * 100.0;
    let beams = |row, sign| list(BEAMS, sign, |at| beam(row, at).to_string());
    let log = |header: &str, open, sign, close| {
        file(header, |row| {
            format!("{},{open}{}{close},{}", speed(row), beams(row, sign), action(row))
        })
    };
    let numbered = |pattern: &str| {
        let headings = list(BEAMS, ",", |at| pattern.replace('N', &at.to_string()));
        log(&format!("speed,{headings},action\n"), "", ",", "")
    };
    let in_cell = |open, sign, close| log("speed,ranges,action\n", open, sign, close);
    let json = |row| {
        format!(
            r#"{{"speed": {}, "ranges": [{}], "action": "{}"}}"#,
            speed(row),
            beams(row, ","),
            action(row)
        )
    };
    let backwards = |item: &dyn Fn(usize) -> String| list(BEAMS, ",", |at| item(BEAMS - 1 - at));
    let header = format!("speed,{},action\n", backwards(&|at| format!("ranges[{at}]")));
    let unsorted = |row| {
        format!("{},{},{}", speed(row), backwards(&|at| beam(row, at).to_string()), action(row))
    };
    vec![
        ("ranges", in_cell("\"(", ", ", ")\"")),
        ("ranges", in_cell("\"array('f', [", ", ", "])\"")),
        ("ranges", in_cell("[", "  ", "]")),
        ("ranges", in_cell("[", ", ", "]")),
        ("ranges", in_cell("", ";", "")),
        ("ranges", file("", json)),
        ("ranges", numbered("rangesN")),
        ("ranges", file(&header, unsorted)),
        ("r", numbered("r_N")),
        ("scan", log("", "", ",", "")),
        ("column_2", log("", "\"[", ",", "]\"")),
    ]
}

#[test]
fn a_scan_is_recognised_and_read_in_one_cell_or_in_many() {
    let task = scan_task(BEAMS);
    let expected = json!(Vec::from_iter((0..BEAMS).map(|at| beam(7, at))));
    for (name, text) in scan_logs() {
        let read = read(&text);
        assert!(matches!(read.kind(1), Kind::Scan(scan) if scan.beams == BEAMS), "{text}");
        assert_eq!((read.task.roles[0].features.len(), &read.rows[7].0[name]), (2, &expected));
        let given = Log::read_for(&task.roles[0], [text.as_bytes()], &options(&[])).unwrap();
        assert_eq!(json!(task.roles[0].readings(&given.rows[7].0))["ranges"], expected, "{text}");
    }
}

#[test]
fn an_array_of_the_wrong_length_is_named() {
    let task = scan_task(BEAMS + 2);
    for (_, text) in scan_logs().into_iter().filter(|(name, _)| *name == "ranges") {
        let error = Log::read_for(&task.roles[0], [text.as_bytes()], &options(&[])).unwrap_err();
        let message = error.to_string();
        assert!(error.line.is_some() && message.contains("52 distances"), "{message}");
        assert!(message.contains("\"ranges") && message.contains("of 50"), "{message}");
    }
}

#[test]
fn only_distances_are_taken_for_a_scan() {
    let log = |header: String, count, value: fn(usize, usize) -> f64| {
        let row =
            |row| format!("{},{}", list(count, ",", |at| value(row, at).to_string()), action(row));
        read(&file(&header, row))
    };
    let named = |stem: &str, count| list(count, ",", |at| format!("{stem}{at}")) + ",action\n";
    let signed = |row, at| reading(row, at) - 0.9;
    assert_eq!(log(String::new(), BEAMS, reading).task.roles[0].features.len(), BEAMS);
    assert_eq!(log(named("joint", 12), 12, reading).task.roles[0].features.len(), 12);
    assert_eq!(log(named("range", BEAMS), BEAMS, signed).task.roles[0].features.len(), BEAMS);
    assert!(matches!(log(named("emb_", BEAMS), BEAMS, signed).kind(0), Kind::Vector { .. }));
    let angles = list(19, ",", |at| (10 * at as i32 - 90).to_string()) + ",action\n";
    let has_angles =
        |kind: &Kind| matches!(kind, Kind::Scan(it) if (it.from_deg, it.to_deg) == (-90.0, 90.0));
    assert!(has_angles(log(angles, 19, reading).kind(0)));
    let pose = read(&two_sensors("pose,action\n", "\"[FRONT, LEFT]\",ACT"));
    assert_front_and_left(&pose, ["pose[0]", "pose[1]"]);
}

#[test]
fn pythons_bare_infinity_is_read_in_a_json_log() {
    let pattern = r#"{"ranges": [FRONT, Infinity, NaN, LEFT], "action": "NaN Infinity"}"#;
    let read = read(&two_sensors("", pattern));
    assert_eq!(read.rows[0], (json!({"ranges": [0.2, 3.0, null, 0.91]}), "NaN Infinity".into()));
    let lesson = r#"{"action": "a \"NaN\"", "state": {"front": Infinity}}"#;
    assert_eq!(self::read(lesson).rows, [(json!({"front": 1.0}), "a \"NaN\"".into())]);
}

#[test]
fn a_format_that_is_not_read_is_named_with_the_way_forward() {
    for (bytes, format, way) in [
        (&b"PAR1\x15\x04\x15\xe0"[..], "Parquet", "read_parquet"),
        (b"PK\x03\x04\x14\0\x06\0", "workbook", "CSV UTF-8"),
        (b"#ROSBAG V2.0\nE\0\0\0", "ROS 1 bag", "bags"),
        (b"\x89MCAP0\r\n", "MCAP", "bags"),
        (b"\x1f\x8b\x08\0", "gzip", "unpack"),
        (b"range: 0.4\nframe: a\n---\nrange: 0.5\nframe: a\n---\n", "YAML", "--csv"),
        (b"# run 7\n{\"front\": 1}\n{\"front\": 2}\n", "line 1: this is not JSON Lines", "jq"),
        (b"[{\"front\": 1, \"action\": \"go\"}]", "not JSON Lines", "jq -c '.[]'"),
    ] {
        let as_log = Log::read([bytes], &options(&[])).unwrap_err();
        let as_import = LessonFile::read(&scan_task(8), [bytes], &ImportOptions::default(), |_| ());
        for error in [as_log, as_import.unwrap_err()].map(|error| error.to_string()) {
            assert!(error.contains(format) && error.contains(way), "{error}");
        }
    }
}
