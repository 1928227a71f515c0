//! SVG figures. Their text is text, in the reader's own font.

use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::Axis;
use crate::study::Estimate;

/// The colour of text.
pub const INK: RGBColor = RGBColor(0x1b, 0x21, 0x24);
/// The colour of text that matters less.
pub const MUTED: RGBColor = RGBColor(0x5a, 0x62, 0x68);
/// The colour of rules.
pub const LINE: RGBColor = RGBColor(0xe4, 0xe2, 0xdb);
/// Okabe and Ito's colours, which most colour-blind people can tell apart.
pub const HUES: [RGBColor; 7] = [
    RGBColor(0x00, 0x72, 0xb2),
    RGBColor(0xe6, 0x9f, 0x00),
    RGBColor(0x00, 0x9e, 0x73),
    RGBColor(0xcc, 0x79, 0xa7),
    RGBColor(0x56, 0xb4, 0xe9),
    RGBColor(0xd5, 0x5e, 0x00),
    RGBColor(0x77, 0x77, 0x77),
];

const SIZE: (u32, u32) = (840, 380);
const LEGEND_COLUMNS: usize = 3;

/// What a figure is drawn on.
pub type Canvas<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Plot<'a, 'b> = ChartContext<'a, SVGBackend<'b>, Cartesian2d<Axis, Axis>>;

/// The figures' lettering, centred on its line and anchored at `side`.
pub fn font(colour: &RGBColor, side: HPos) -> TextStyle<'static> {
    ("sans-serif", 16).into_font().color(colour).pos(Pos::new(side, VPos::Center))
}

/// A finished figure.
pub struct Figure {
    pub(super) name: String,
    pub(super) caption: String,
    pub(super) svg: String,
}

impl Figure {
    /// A figure that `draw` draws, for the file `{name}.svg`.
    pub fn drawn(
        name: &str,
        caption: &str,
        size: (u32, u32),
        draw: impl FnOnce(&Canvas<'_>) -> anyhow::Result<()>,
    ) -> anyhow::Result<Self> {
        let mut svg = String::new();
        {
            let canvas = SVGBackend::with_string(&mut svg, size).into_drawing_area();
            canvas.fill(&WHITE)?;
            draw(&canvas)?;
            canvas.present()?;
        }
        Ok(Self { name: name.into(), caption: caption.into(), svg })
    }
}

/// One line, or one bar in each group.
pub struct Series {
    name: String,
    points: Vec<(f64, Estimate)>,
}

impl Series {
    /// Points that are not numbers are left out, and one with no interval gets no band.
    pub fn new(name: &str, points: impl IntoIterator<Item = (f64, Estimate)>) -> Self {
        let mut points: Vec<_> = points.into_iter().filter(|(_, y)| y.value.is_finite()).collect();
        for (_, y) in points.iter_mut().filter(|(_, y)| !y.has_interval()) {
            y.low = y.value;
            y.high = y.value;
        }
        Self { name: name.into(), points }
    }
}

/// Some series, and their axes.
pub struct Chart {
    /// Across.
    pub x: Axis,
    /// Up.
    pub y: Axis,
    /// What to draw.
    pub series: Vec<Series>,
}

impl Chart {
    /// As lines, with their intervals as bands.
    pub fn lines(&self, name: &str, caption: &str) -> anyhow::Result<Figure> {
        self.draw(name, caption, |plot, at, points| {
            let (hue, medians) = (hue(at), points.iter().map(|(x, y)| (*x, y.value)));
            let lows = points.iter().rev().map(|(x, y)| (*x, y.low));
            let band: Vec<_> = points.iter().map(|(x, y)| (*x, y.high)).chain(lows).collect();
            let line: Vec<_> = medians.clone().collect();
            plot.draw_series([Polygon::new(band, hue.mix(0.16))])?;
            plot.draw_series([PathElement::new(line, hue.stroke_width(2))])?;
            let marked = medians.step_by(points.len().div_ceil(12).max(1));
            plot.draw_series(marked.map(|it| EmptyElement::at(it) + marker(at, (0, 0))))?;
            Ok(())
        })
    }

    /// As bars in groups, with their intervals as whiskers.
    pub fn bars(&self, name: &str, caption: &str) -> anyhow::Result<Figure> {
        let width = 0.72 / self.series.len() as f64;
        self.draw(name, caption, |plot, at, points| {
            for (x, y) in points {
                let x = x - 0.36 + width * (at as f64 + 0.5);
                let corners = [(x - width * 0.46, 0.0), (x + width * 0.46, y.value)];
                plot.draw_series([Rectangle::new(corners, hue(at).filled())])?;
                plot.draw_series([PathElement::new([(x, y.low), (x, y.high)], INK)])?;
            }
            Ok(())
        })
    }

    fn draw(
        &self,
        name: &str,
        caption: &str,
        draw: impl Fn(&mut Plot<'_, '_>, usize, &[(f64, Estimate)]) -> anyhow::Result<()>,
    ) -> anyhow::Result<Figure> {
        let points = self.series.iter().flat_map(|series| &series.points);
        let x = self.x.clone().fit(points.clone().map(|(x, _)| *x));
        let y = self.y.clone().fit(points.flat_map(|(_, y)| [y.low, y.high]));
        Figure::drawn(name, caption, SIZE, |canvas| {
            let mut plot = ChartBuilder::on(canvas)
                .margin(12)
                .margin_top(12 + self.legend(canvas)?)
                .x_label_area_size(48)
                .y_label_area_size(72)
                .build_cartesian_2d(x, y)?;
            plot.configure_mesh()
                .disable_x_mesh()
                .y_labels(7)
                .max_light_lines(0)
                .bold_line_style(LINE)
                .axis_style(LINE)
                .label_style(("sans-serif", 16, &MUTED))
                .x_desc(&self.x.title)
                .y_desc(&self.y.title)
                .draw()?;
            // The first series goes on top.
            let mut series = self.series.iter().enumerate().rev();
            series.try_for_each(|(at, series)| draw(&mut plot, at, &series.points))
        })
    }

    /// Names the series, if there are several, and returns the height that this takes.
    fn legend(&self, canvas: &Canvas<'_>) -> anyhow::Result<u32> {
        if self.series.len() < 2 {
            return Ok(0);
        }
        for (at, series) in self.series.iter().enumerate() {
            let (column, row) = ((at % LEGEND_COLUMNS) as i32, (at / LEGEND_COLUMNS) as i32);
            let (x, y) = (90 + 250 * column, 12 + 22 * row);
            canvas.draw(&marker(at, (x, y)))?;
            canvas.draw_text(&series.name, &font(&INK, HPos::Left), (x + 12, y))?;
        }
        Ok(22 * self.series.len().div_ceil(LEGEND_COLUMNS) as u32)
    }
}

fn hue(series: usize) -> RGBColor {
    HUES[series % HUES.len()]
}

/// Each series has a shape too, so that colour is not the only signal.
fn marker(series: usize, (x, y): (i32, i32)) -> Polygon<(i32, i32)> {
    let corners: &[(i32, i32)] = match series % 6 {
        0 => &[(-4, -4), (4, -4), (4, 4), (-4, 4)],
        1 => &[(0, -6), (5, 4), (-5, 4)],
        2 => &[(0, -6), (6, 0), (0, 6), (-6, 0)],
        3 => &[(0, 6), (5, -4), (-5, -4)],
        4 => &[(6, 0), (-4, 5), (-4, -5)],
        _ => &[(-2, -5), (2, -5), (5, 0), (2, 5), (-2, 5), (-5, 0)],
    };
    let corners: Vec<_> = corners.iter().map(|(dx, dy)| (x + dx, y + dy)).collect();
    Polygon::new(corners, hue(series).filled())
}
