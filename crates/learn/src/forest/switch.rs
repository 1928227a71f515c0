//! Flags that may switch between modes, and a quick guess at which do.

use super::inputs::Inputs;
use super::pilot::MOST_EXAMPLES;
use crate::span::Span;

/// One flag, or several of which no example raises two, as with the values of a choice.
#[derive(Debug)]
pub(super) struct Switch(Vec<Flag>);

/// A column with two values. It is raised at the higher.
#[derive(Clone, Copy, Debug)]
struct Flag {
    column: usize,
    high: f64,
}

impl Switch {
    /// The switch within whose settings the numbers tell most about the class. At least two of its
    /// settings have `least` examples.
    pub(super) fn likeliest(inputs: &Inputs, spans: &[Span], least: usize) -> Option<Self> {
        let (flags, numbers): (Vec<_>, Vec<_>) =
            (0..spans.len()).partition(|&it| inputs.is_flag(it));
        if flags.is_empty() || numbers.is_empty() {
            return None;
        }
        let rows: Vec<_> = inputs.examples().take(MOST_EXAMPLES).map(|it| inputs.row(it)).collect();
        let standard = |&column: &usize| standardised(&rows, column, spans[column]);
        let numbers: Vec<_> = numbers.iter().filter_map(standard).collect();
        let flags = flags.into_iter().map(|column| Flag { column, high: spans[column].high });
        let scored = Self::candidates(flags, &rows).into_iter().filter_map(|switch| {
            let parts = switch.part(rows.iter().copied());
            let is_taught = parts.iter().filter(|part| part.len() >= least).count() > 1;
            let contrasts = parts.into_iter().map(|part| contrast(inputs, &numbers, part));
            is_taught.then(|| (contrasts.sum::<f64>(), switch))
        });
        scored.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, switch)| switch)
    }

    /// Each flag that varies, and groups of flags that exclude each other.
    fn candidates(flags: impl Iterator<Item = Flag>, rows: &[&[f64]]) -> Vec<Self> {
        let mut raised: Vec<(Flag, Vec<usize>)> = flags
            .map(|flag| (flag, (0..rows.len()).filter(|&at| flag.is_raised(rows[at])).collect()))
            .collect();
        raised.retain(|(_, rows_up)| (1..rows.len()).contains(&rows_up.len()));
        // Rare flags exclude each other by chance, so the common ones found the groups.
        raised.sort_by_key(|(_, rows_up)| std::cmp::Reverse(rows_up.len()));
        let mut groups: Vec<(Vec<Flag>, Vec<bool>)> = Vec::new();
        for (flag, rows_up) in &raised {
            let fitting = groups.iter().position(|(_, taken)| !rows_up.iter().any(|&at| taken[at]));
            let place = fitting.unwrap_or_else(|| {
                groups.push((Vec::new(), vec![false; rows.len()]));
                groups.len() - 1
            });
            let (group, taken) = &mut groups[place];
            group.push(*flag);
            rows_up.iter().for_each(|&at| taken[at] = true);
        }
        let groups = groups.into_iter().map(|(group, _)| group).filter(|group| group.len() > 1);
        raised.iter().map(|&(flag, _)| vec![flag]).chain(groups).map(Self).collect()
    }

    /// 0 if no flag is raised, and then a number for each flag. The last is for several at once.
    pub(super) fn setting(&self, row: &[f64]) -> usize {
        let mut raised = (1..).zip(&self.0).filter(|(_, flag)| flag.is_raised(row));
        match (raised.next(), raised.next()) {
            (None, _) => 0,
            (Some((setting, _)), None) => setting,
            _ => self.0.len() + 1,
        }
    }

    /// The places of the rows, setting by setting.
    pub(super) fn part<'a>(&self, rows: impl Iterator<Item = &'a [f64]>) -> Vec<Vec<usize>> {
        let mut parts = vec![Vec::new(); self.0.len() + 2];
        rows.enumerate().for_each(|(at, row)| parts[self.setting(row)].push(at));
        parts
    }
}

impl Flag {
    fn is_raised(self, row: &[f64]) -> bool {
        row[self.column] >= self.high
    }
}

/// A column with mean 0 and variance 1, unless it hardly varies.
fn standardised(rows: &[&[f64]], column: usize, span: Span) -> Option<Vec<f64>> {
    let values: Vec<_> = rows.iter().map(|row| span.scale(row[column])).collect();
    let count = values.len() as f64;
    let mean = values.iter().sum::<f64>() / count;
    let deviation = (values.iter().map(|it| (it - mean) * (it - mean)).sum::<f64>() / count).sqrt();
    (deviation > 1e-12).then(|| values.iter().map(|it| (it - mean) / deviation).collect())
}

/// The numbers' sum of squares between the classes of some examples, less what chance would give.
fn contrast(inputs: &Inputs, numbers: &[Vec<f64>], mut part: Vec<usize>) -> f64 {
    let class = |&example: &usize| inputs.class(example as u32);
    part.sort_by_key(class);
    let explained = |examples: &[usize]| -> f64 {
        let sums = numbers.iter().map(|values| examples.iter().map(|&at| values[at]).sum::<f64>());
        sums.map(|sum| sum * sum / examples.len() as f64 - 1.0).sum()
    };
    if part.is_empty() {
        return 0.0;
    }
    part.chunk_by(|a, b| class(a) == class(b)).map(explained).sum::<f64>() - explained(&part)
}
