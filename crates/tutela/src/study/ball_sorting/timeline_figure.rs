//! The two robots' first decisions, side by side.

use plotters::prelude::*;
use plotters::style::text_anchor::HPos;
use tutela_core::task::Task;
use tutela_core::{Outcome, Step};

use crate::study::report::{Canvas, Figure, HUES, INK, LINE, MUTED, font};

const ROW: i32 = 50;
const TOP: i32 = 32;
const WIDTH: i32 = 330;
/// Where each robot's column begins.
const LEFT: [i32; 2] = [70, 500];

pub(super) fn figure(
    name: &str,
    caption: &str,
    task: &Task,
    opening: &[(u64, Step)],
) -> anyhow::Result<Figure> {
    let rows = rows(opening);
    let size = (840, (TOP + ROW * rows.len() as i32) as u32);
    Figure::drawn(name, caption, size, |canvas| {
        for (left, robot) in LEFT.into_iter().zip(["Robot A", "Robot B"]) {
            canvas.draw_text(robot, &font(&INK, HPos::Center), (left + WIDTH / 2, 12))?;
        }
        for (at, (ms, steps)) in rows.iter().enumerate() {
            let (top, time) = (TOP + ROW * at as i32, format!("{:.2} s", *ms as f64 / 1000.0));
            canvas.draw_text(&time, &font(&MUTED, HPos::Right), (LEFT[0] - 14, top + 22))?;
            for step in steps.iter().flatten() {
                draw(canvas, task, step, top, tells(task, step, opening))?;
            }
        }
        Ok(())
    })
}

/// A row for each moment. A robot that goes on waiting in one state is shown once.
fn rows(opening: &[(u64, Step)]) -> Vec<(u64, [Option<&Step>; 2])> {
    let (mut rows, mut last) = (Vec::<(u64, [Option<&Step>; 2])>::new(), [None; 2]);
    for (ms, step) in opening {
        let robot = step.situation.policy.role.index();
        let (is_repeat, is_wait) = (last[robot] == Some(&step.situation), step.action.index() == 0);
        last[robot] = Some(&step.situation);
        if is_repeat && is_wait {
            continue;
        }
        if rows.last().is_none_or(|(at, row)| at != ms || row[robot].is_some()) {
            rows.push((*ms, [None; 2]));
        }
        let row = rows.len() - 1;
        rows[row].1[robot] = Some(step);
    }
    rows
}

/// Whether the teammate hears something at this decision: a message, or a shared feature's change.
fn tells(task: &Task, step: &Step, opening: &[(u64, Step)]) -> bool {
    let (role, state) = (task.role(step.situation.policy.role), &step.situation.state);
    let earlier = opening.iter().map(|(_, it)| it).take_while(|it| !std::ptr::eq(*it, step));
    let before = earlier.filter(|it| it.situation.policy == step.situation.policy).last();
    let mut shared = role.spoken.iter().map(|it| it.index()).filter(|&at| at < role.observed);
    role.action(step.action).is_message()
        || before.is_some_and(|it| shared.any(|at| it.situation.state[at] != state[at]))
}

fn draw(
    canvas: &Canvas<'_>,
    task: &Task,
    step: &Step,
    top: i32,
    tells: bool,
) -> anyhow::Result<()> {
    let role = task.role(step.situation.policy.role);
    let (left, is_taught) = (LEFT[role.id.index()], step.outcome == Outcome::Taught);
    let fill = if is_taught { HUES[1].mix(0.22) } else { LINE.mix(0.5) };
    canvas.draw(&Rectangle::new([(left, top), (left + WIDTH, top + ROW - 6)], fill.filled()))?;
    let features = role.features.iter().zip(&step.situation.state);
    let state: Vec<_> = features.filter(|it| it.1.is_true()).map(|it| &*it.0.name).collect();
    let (action, by) = (&role.action(step.action).name, if is_taught { "taught" } else { "alone" });
    canvas.draw_text(action, &font(&INK, HPos::Left), (left + 12, top + 13))?;
    canvas.draw_text(&state.join(", "), &font(&MUTED, HPos::Left), (left + 12, top + 31))?;
    canvas.draw_text(by, &font(&INK, HPos::Right), (left + WIDTH - 12, top + 13))?;
    if tells {
        let (near, far) = (LEFT[0] + WIDTH + 10, LEFT[1] - 10);
        let (from, to, y) = if left == LEFT[0] { (near, far, 16) } else { (far, near, 28) };
        let (barb, y) = (to + 9 * (from - to).signum(), top + y);
        canvas.draw(&PathElement::new([(from, y), (barb, y)], HUES[0].stroke_width(2)))?;
        canvas.draw(&Polygon::new([(to, y), (barb, y - 5), (barb, y + 5)], HUES[0].filled()))?;
    }
    Ok(())
}
