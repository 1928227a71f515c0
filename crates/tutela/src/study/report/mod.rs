//! What a study writes: `report.html`, its figures, and `results.json`.

mod axis;
mod claim;
mod figure;
mod page;

use std::fmt;
use std::path::{Path, PathBuf};

pub use axis::Axis;
pub use claim::{Claim, Verdict};
pub use figure::{Canvas, Chart, Figure, HUES, INK, LINE, MUTED, Series, font};
use indexmap::IndexMap;
use serde::Serialize;
use serde_json::{Map, Value};

use self::page::{Block, Page};
use super::Setup;

/// A study's findings. It serialises as `results.json`, and displays as its claims.
#[derive(Serialize)]
pub struct Report {
    #[serde(flatten)]
    page: Page,
    #[serde(flatten)]
    results: Map<String, Value>,
}

impl Report {
    /// An empty report for `tutela study {study}`. `lead` says what was done.
    pub fn new(study: &'static str, setup: &Setup, title: &str, lead: &str) -> Self {
        let page = Page {
            study,
            version: env!("CARGO_PKG_VERSION"),
            seeds: setup.seeds.clone().collect(),
            claims: IndexMap::new(),

            title: title.into(),
            lead: lead.into(),
            blocks: Vec::new(),
            has_means: false,
        };
        Self { page, results: Map::new() }
    }

    /// Says that the figures are means with Student's intervals, rather than medians.
    pub fn of_means(mut self) -> Self {
        self.page.has_means = true;
        self
    }

    /// Adds a claim. Claims stand at the top of the page.
    pub fn claim(&mut self, name: &str, claim: Claim) {
        self.page.claims.insert(name.into(), claim);
    }

    /// Adds a key to `results.json`.
    pub fn result(&mut self, key: &str, value: Value) {
        self.results.insert(key.into(), value);
    }

    /// Starts a section, with its first paragraph.
    pub fn section(&mut self, heading: &str, text: &str) {
        self.page.blocks.push(Block::Heading(heading.into()));
        self.text(text);
    }

    /// Adds a paragraph.
    pub fn text(&mut self, text: &str) {
        self.page.blocks.push(Block::Text(text.into()));
    }

    /// Adds a table, whose first column names the rows.
    pub fn table(&mut self, headings: &[&str], rows: impl IntoIterator<Item = Vec<String>>) {
        let headings = headings.iter().map(ToString::to_string).collect();
        self.page.blocks.push(Block::Table(headings, rows.into_iter().collect()));
    }

    /// Adds a figure.
    pub fn figure(&mut self, figure: Figure) {
        self.page.blocks.push(Block::Figure(figure));
    }

    /// Writes the files into `folder`, and returns the page's path.
    pub fn write(&self, folder: &Path) -> anyhow::Result<PathBuf> {
        for block in &self.page.blocks {
            if let Block::Figure(Figure { name, svg, .. }) = block {
                std::fs::write(folder.join(format!("{name}.svg")), svg)?;
            }
        }
        std::fs::write(folder.join("results.json"), serde_json::to_string_pretty(self)? + "\n")?;
        let path = folder.join("report.html");
        std::fs::write(&path, self.page.to_string())?;
        Ok(path)
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.page.title)?;
        self.page.claims.values().try_for_each(|claim| {
            write!(f, "\n\n{}: {}\n  {}", claim.verdict.names().2, claim.says, claim.found)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_stays_text_in_the_page_and_its_figures() {
        let name = "<img src=x onerror=\"alert(1)\">";
        let progress = indicatif::ProgressBar::hidden();
        let setup = Setup { seeds: 1..2, progress, stop: crate::Stop::new() };
        let mut report = Report::new("test", &setup, name, name);
        let (says, found, figures) = (name.into(), name.into(), serde_json::json!({}));
        report.claim(name, Claim { verdict: Verdict::Fails, says, found, figures });
        report.section(name, name);
        report.table(&[name], [vec![name.into(), name.into()]]);
        let (x, y) = (Axis::categories(name, [name]), Axis::linear(name));
        let series = vec![Series::new(name, [(0.0, 1.0.into())])];
        report.figure(Chart { x, y, series }.bars("bars", name).unwrap());

        let folder = tempfile::tempdir().unwrap();
        report.write(folder.path()).unwrap();
        for file in ["report.html", "bars.svg"] {
            let text = std::fs::read_to_string(folder.path().join(file)).unwrap();
            assert!(text.contains("&lt;img") && !text.contains("<img"), "{file}");
        }
    }
}
