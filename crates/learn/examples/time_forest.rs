//! Times the forest for `benches/forest.py`, and prints one JSON object.
//!
//! `time_forest FILE WIDTH LESSONS` reads rows of little-endian doubles, each `WIDTH` features and
//! a class. It fits to the first `LESSONS` rows, and then decides the rest one by one.

use std::error::Error;
use std::hint::black_box;

use cpu_time::ProcessTime;
use tutela_learn::{Column, Evidence, Method, Predictor, Settings, Training};

const REPEATS: usize = 5;
const NUMBER: Column = Column::Number { range: None, tolerance: 0.0 };
const SETTINGS: Settings =
    Settings { method: Method::Forest, sure_above: 0.8, one_threshold: false, max_error: 0.05 };

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [path, width, lessons] = &arguments[..] else {
        return Err("usage: time_forest FILE WIDTH LESSONS".into());
    };
    let (width, lessons): (usize, usize) = (width.parse()?, lessons.parse()?);
    let bytes = std::fs::read(path)?;
    let values: Vec<f64> = bytes.as_chunks().0.iter().copied().map(f64::from_le_bytes).collect();
    let rows: Vec<_> =
        values.chunks(width + 1).map(|it| (&it[..width], it[width] as usize)).collect();
    let (taught, fresh) = rows.split_at(lessons);
    let class_count = rows.iter().map(|(_, class)| class + 1).max().ok_or("no rows")?;

    let fit = || {
        let mut training = Training::new(vec![NUMBER; width], class_count);
        for (row, class) in taught {
            training.push(row, &[*class as u16], Evidence::default());
        }
        let forest = Predictor::fit(training, SETTINGS);
        forest.prepare();
        forest
    };
    let before_kb = peak_memory_kb()?;
    let forest = fit();
    let fit_kb = peak_memory_kb()? - before_kb;

    let is_right = |(row, class): &&(&[f64], usize)| {
        let prediction = forest.predict(row);
        let support = &prediction.support;
        let best = (0..class_count).max_by(|&a, &b| support[a].total_cmp(&support[b]));
        black_box(best.map(|best| forest.certainty(row, &prediction, best)));
        best == Some(*class)
    };
    let right = || fresh.iter().filter(is_right).count() as f64 / fresh.len() as f64;
    let (fit_s, decide_s) = (least_seconds(fit), least_seconds(right) / fresh.len() as f64);
    let right = right();
    println!(r#"{{"fit_s":{fit_s},"decide_s":{decide_s},"right":{right},"fit_kb":{fit_kb}}}"#);
    Ok(())
}

fn least_seconds<T>(work: impl Fn() -> T) -> f64 {
    let seconds = |_| {
        let start = ProcessTime::now();
        black_box(work());
        start.elapsed().as_secs_f64()
    };
    (0..REPEATS).map(seconds).fold(f64::INFINITY, f64::min)
}

fn peak_memory_kb() -> Result<u64, Box<dyn Error>> {
    let status = std::fs::read_to_string("/proc/self/status")?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).ok_or("no VmHWM")?;
    Ok(line.trim_end_matches("kB").trim().parse()?)
}
