//! A log gives the same result however it was saved.

use std::path::Path;

use tutela_core::task::Kind;
use tutela_sheet::{Log, LogOptions};

const ROWS: usize = 60;

/// A log's rows, without its header.
fn table() -> Vec<Vec<String>> {
    let row = |at: usize| {
        let front = (at * 37 % 101) as f64 / 8.0 - 2.0;
        let lane = ["left", "middle", "right"][at % 5 % 3];
        let action = ["go", "stop", "turn"][at % 7 % 3];
        [&front.to_string(), &(at % 3 == 1).to_string(), lane, action].map(String::from).into()
    };
    (0..ROWS).map(row).collect()
}

fn join(rows: &[Vec<String>], separator: &str) -> String {
    rows.iter().map(|row| row.join(separator) + "\n").collect()
}

fn read(bytes: &[u8]) -> (Vec<Kind>, Log) {
    let (task, log) = Log::read([bytes], &LogOptions::default())
        .unwrap_or_else(|error| panic!("{error} in\n{}", String::from_utf8_lossy(bytes)));
    (task.roles[0].features.iter().map(|feature| feature.kind.clone()).collect(), log)
}

fn assert_same_as_clean(bytes: &[u8]) {
    let (clean, saved) = (read(join(&table(), ",").as_bytes()), read(bytes));
    assert_eq!(saved.0, clean.0, "in\n{}", String::from_utf8_lossy(bytes));
    assert_eq!(saved.1.rows, clean.1.rows, "in\n{}", String::from_utf8_lossy(bytes));
}

fn with_header(mut rows: Vec<Vec<String>>, header: &str) -> Vec<Vec<String>> {
    if !header.is_empty() {
        rows.insert(0, header.split(',').map(String::from).collect());
    }
    rows
}

#[test]
fn the_clean_log_is_read_as_written() {
    let (kinds, log) = read(join(&table(), ",").as_bytes());
    let values = ["left", "middle", "right"].map(String::from).into();
    assert!(matches!(&kinds[..2], [Kind::Number { .. }, Kind::Bool]));
    assert_eq!(kinds[2], Kind::Choice { values });
    assert_eq!(log.rows.len(), ROWS);
    assert_eq!(log.rows[1].0[..], [2.625.into(), true.into(), 1_usize.into()]);
    assert_eq!(log.rows[1].1.unwrap().index(), 1);
}

#[test]
fn any_mix_of_separator_header_title_and_line_end_gives_the_clean_result() {
    let titles = [
        "",
        "Morning run\n",
        "Run 7, lab 2; by the door\n\n",
        "Exported: 2024-01-31\nRobot: r1\n\n",
    ];
    for separator in [",", ", ", ";", "\t", " ", "    ", "|"] {
        for header in ["", "front,bump,lane,action", "Front,Bump,Lane,Move"] {
            for (title, line_end) in titles.into_iter().zip(["\n", "\r\n", "\r", "\r\n"]) {
                let text = join(&with_header(table(), header), separator);
                let gaps = text.replacen('\n', "\n\n", 3);
                for text in [&text, text.trim_end(), &gaps] {
                    assert_same_as_clean(
                        format!("{title}{text}").replace('\n', line_end).as_bytes(),
                    );
                }
                if [";", "\t", " "].contains(&separator) {
                    assert_same_as_clean(format!("{title}{}", text.replace('.', ",")).as_bytes());
                }
            }
        }
    }
}

#[test]
fn a_byte_order_mark_and_utf_16_give_the_clean_result() {
    let text = format!("\u{feff}{}", join(&table(), "\t"));
    assert_same_as_clean(text.as_bytes());
    assert_same_as_clean(&text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    assert_same_as_clean(&text.encode_utf16().flat_map(u16::to_be_bytes).collect::<Vec<_>>());
}

#[test]
fn a_timestamp_or_row_number_is_no_feature() {
    let clocks: [fn(usize) -> String; 7] = [
        |at| at.to_string(),
        |at| (at + 5000).to_string(),
        |at| format!("{:.3}", at as f64 / 9.0),
        |at| format!("{:.3}", 1.7e9 + at as f64 / 9.0),
        |at| format!("17000000{:02}123456789", at / 2),
        |at| format!("2024-01-31T09:00:{at:02}Z"),
        |at| format!("31/01/2024 09:{:02}", at / 20),
    ];
    for clock in clocks {
        for (column, header) in
            [(0, ""), (0, "x,front,bump,lane,action"), (3, "front,bump,lane,x,action")]
        {
            let mut rows = table();
            rows.iter_mut().enumerate().for_each(|(at, row)| row.insert(column, clock(at)));
            assert_same_as_clean(join(&with_header(rows, header), ",").as_bytes());
        }
    }
}

#[test]
fn joined_logs_may_repeat_their_header_and_restart_their_clock() {
    let mut text = String::new();
    for part in table().chunks(ROWS / 2) {
        text += "time,front,bump,lane,action\n";
        text.extend(part.iter().enumerate().map(|(at, row)| format!("{at}.5,{}\n", row.join(","))));
    }
    assert_same_as_clean(text.as_bytes());
}

#[test]
fn the_wall_following_logs_are_read_as_they_are() {
    let Some(folder) = std::env::var_os("TUTELA_TEST_DATA") else {
        return eprintln!("skipped: TUTELA_TEST_DATA is not set");
    };
    for sensors in [2, 4, 24] {
        let file = format!("wall-following/sensor_readings_{sensors}.data");
        let (kinds, log) = read(&std::fs::read(Path::new(&folder).join(file)).unwrap());
        assert_eq!(kinds, vec![Kind::NUMBER; sensors]);
        let mut counts = [0; 4];
        log.rows.iter().for_each(|(_, action)| counts[action.unwrap().index()] += 1);
        assert_eq!(counts, [2205, 2097, 328, 826]);
    }
}
