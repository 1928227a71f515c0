//! The paper's figure 5: a goal in each play, seen from above.

use plotters::prelude::*;
use plotters::style::text_anchor::HPos;
use tutela_core::practice::{CompactPose, Trajectory};
use tutela_worlds::soccer::pitch::{GOAL_WIDTH_M, LENGTH_M, WIDTH_M};

use super::run::{PLAYS, Run};
use crate::study::report::{Canvas, Figure, HUES, INK, MUTED, font};

const CELL: (i32, i32) = (280, 210);
const COLUMNS: usize = 3;
const PIXELS_PER_METRE: f64 = 60.0;
/// A trajectory names the robot first, and then the ball.
const OBJECTS: [&str; 2] = ["Robot", "Ball"];

fn centre(cell: usize) -> (i32, i32) {
    let (column, row) = ((cell % COLUMNS) as i32, (cell / COLUMNS) as i32);
    (column * CELL.0 + CELL.0 / 2, row * CELL.1 + CELL.1 / 2 + 14)
}

pub(super) fn figure(runs: &[Run]) -> anyhow::Result<Figure> {
    let caption = "Figure 5. The five plays: the first goal of each after practice. The dots mark \
                   the starts, and the goal is on the right.";
    Figure::drawn("figure-5-plays", caption, (840, 2 * CELL.1 as u32), |canvas| {
        for play in 0..PLAYS {
            pitch(canvas, play, runs.iter().find_map(|run| run.goals[play].as_ref()))?;
        }
        let (x, y) = centre(PLAYS);
        for (object, name) in OBJECTS.into_iter().enumerate() {
            let y = y - 14 + 28 * object as i32;
            canvas.draw(&PathElement::new([(x - 60, y), (x - 20, y)], line(object)))?;
            canvas.draw_text(name, &font(&INK, HPos::Left), (x - 8, y))?;
        }
        Ok(())
    })
}

fn line(object: usize) -> ShapeStyle {
    HUES[object].stroke_width(if object == 0 { 3 } else { 2 })
}

fn pitch(canvas: &Canvas<'_>, play: usize, goal: Option<&Trajectory>) -> anyhow::Result<()> {
    let (across, down) = centre(play);
    let pixels = |metres: f64| (metres * PIXELS_PER_METRE).round() as i32;
    let at = |x: f64, y: f64| (across + pixels(x), down - pixels(y));
    let (end, side, post) = (LENGTH_M / 2.0, WIDTH_M / 2.0, GOAL_WIDTH_M / 2.0);
    canvas.draw(&Rectangle::new([at(-end, side), at(end, -side)], MUTED))?;
    canvas.draw(&PathElement::new([at(0.0, side), at(0.0, -side)], MUTED.mix(0.3)))?;
    canvas.draw(&Rectangle::new([at(end, post), at(end + 0.1, -post)], INK.filled()))?;

    let steps = goal.and_then(|trail| trail.points.last());
    let outcome = steps.map_or("no goal".into(), |last| format!("{} steps", last.0));
    let (x, y) = at(-end, side);
    let title = format!("Play {}: {outcome}", play + 1);
    canvas.draw_text(&title, &font(&INK, HPos::Left), (x, y - 14))?;
    for object in (0..OBJECTS.len()).rev() {
        let points = goal.into_iter().flat_map(|trail| &trail.points);
        let spots = points.filter_map(|point| *point.2.get(object)?);
        let mut path: Vec<_> = spots.map(|CompactPose(x, y, _)| at(x.into(), y.into())).collect();
        path.dedup();
        if let Some(&start) = path.first() {
            canvas.draw(&Circle::new(start, 5, HUES[object].filled()))?;
            canvas.draw(&PathElement::new(path, line(object)))?;
        }
    }
    Ok(())
}
