//! The results as one SVG chart: a panel for each ABI, and each peer's time as a multiple of monomp's.

use super::abi::AbiName;
use super::case::Case;
use super::results::{Results, Row};
use super::table::{caption, cell};
use crate::terminal::{duration, plural, shown};
use std::fmt::{self, Write};

const MARGIN: f64 = 20.0;
const LABELS_WIDTH: f64 = 190.0;
/// A panel is a column of monomp's own times, a plot, and a column of notes on what the plot cannot show.
const TIMES_WIDTH: f64 = 78.0;
const PLOT_WIDTH: f64 = 238.0;
const NOTES_WIDTH: f64 = 48.0;
const PANEL_WIDTH: f64 = TIMES_WIDTH + PLOT_WIDTH + NOTES_WIDTH;
const LEGEND_TOP: f64 = 72.0;
const LEGEND_ENTRY_WIDTH: f64 = 110.0;
const ROWS_TOP: f64 = 132.0;
const ROW_HEIGHT: f64 = 26.0;
/// The axis runs between these powers of two. A mark beyond its ends carries its figure.
const LEAST_POWER: i32 = -2;
const GREATEST_POWER: i32 = 5;
/// Distinct to colour-blind readers, and each has its own shape as well.
const COLOURS: [&str; 6] = ["#d55e00", "#0072b2", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"];
const SHAPES: [&str; 3] = ["m-4,0a4,4 0 1 0 8,0a4,4 0 1 0 -8,0", "m-3.5,-3.5h7v7h-7z", "m0,-5l5,5l-5,5l-5,-5z"];
const MUTED: &str = "#59636e";

struct Chart<'a> {
    results: &'a Results,
    /// The cases shown, each on its largest team.
    cases: Vec<(Case, u32)>,
    svg: String,
}

pub fn render(results: &Results) -> Result<String, fmt::Error> {
    let mut cases: Vec<(Case, u32)> = Vec::new();
    for row in results.rows() {
        match cases.iter_mut().find(|(case, _)| *case == row.case) {
            Some((_, threads)) => *threads = row.threads.max(*threads),
            None => cases.push((row.case, row.threads)),
        }
    }
    let mut chart = Chart { results, cases, svg: String::new() };
    chart.draw()?;
    Ok(chart.svg)
}

fn escaped(text: &str) -> String {
    shown(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

fn middle_of_row(index: usize) -> f64 {
    ROWS_TOP + ROW_HEIGHT * (index as f64 + 0.5)
}

fn multiple(value: f64) -> String {
    if value >= 10.0 { format!("{value:.0}×") } else { format!("{value:.2}×") }
}

impl Chart<'_> {
    fn bottom(&self) -> f64 {
        ROWS_TOP + ROW_HEIGHT * self.cases.len() as f64
    }

    fn text(&mut self, (x, y): (f64, f64), attributes: &str, text: &str) -> fmt::Result {
        writeln!(self.svg, r#"<text x="{x:.1}" y="{:.1}" {attributes}>{}</text>"#, y + 4.0, escaped(text))
    }

    fn line(&mut self, (x1, y1): (f64, f64), (x2, y2): (f64, f64), attributes: &str) -> fmt::Result {
        writeln!(self.svg, r#"<path d="M{x1:.1},{y1:.1}L{x2:.1},{y2:.1}" {attributes}/>"#)
    }

    fn mark(&mut self, (x, y): (f64, f64), peer: usize) -> fmt::Result {
        let (shape, colour) = (SHAPES[peer % SHAPES.len()], COLOURS[peer % COLOURS.len()]);
        writeln!(self.svg, r#"<path d="M{x:.1},{y:.1}{shape}" fill="{colour}"/>"#)
    }

    fn draw(&mut self) -> fmt::Result {
        let results = self.results;
        let panels = (results.abis().count() as f64 * PANEL_WIDTH).max(1.5 * PANEL_WIDTH);
        let legend = results.runtimes.len() as f64 * LEGEND_ENTRY_WIDTH;
        let (width, height) = (2.0 * MARGIN + legend.max(LABELS_WIDTH + panels), self.bottom() + 58.0);
        let title = "Time per operation, as a multiple of monomp's";
        writeln!(
            self.svg,
            r##"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}"
 viewBox="0 0 {width} {height}" role="img" font-family="Helvetica, Arial, sans-serif" font-size="12" fill="#1f2328">
<title>{title}</title>
<rect width="{width}" height="{height}" rx="6" fill="#ffffff"/>"##
        )?;
        let muted = format!(r#"fill="{MUTED}""#);
        self.text((MARGIN, 26.0), r#"font-size="17" font-weight="bold""#, title)?;
        let reading = "Right of the black line, the peer is slower than monomp. Whiskers span";
        self.text((MARGIN, 48.0), &muted, &format!("{reading} {}.", plural(results.rounds.into(), "round")))?;
        for (peer, runtime) in results.runtimes.iter().skip(1).enumerate() {
            let x = MARGIN + LEGEND_ENTRY_WIDTH * peer as f64;
            self.mark((x + 5.0, LEGEND_TOP), peer)?;
            self.text((x + 16.0, LEGEND_TOP), "", &runtime.name)?;
        }

        for (index, (case, _)) in self.cases.clone().into_iter().enumerate() {
            let y = middle_of_row(index);
            if index % 2 == 0 {
                let stripe = format!(r##"stroke="#f3f5f7" stroke-width="{ROW_HEIGHT}""##);
                self.line((MARGIN - 6.0, y), (width - MARGIN + 6.0, y), &stripe)?;
            }
            self.text((MARGIN, y), "", case.description())?;
        }
        for (index, abi) in results.abis().enumerate() {
            self.panel(abi, MARGIN + LABELS_WIDTH + PANEL_WIDTH * index as f64)?;
        }

        let mut footer = caption(results);
        if let Some(trip) = results.round_trip_ns {
            write!(footer, ". A cache line's round trip takes {}", duration(trip.median))?;
        }
        self.text((MARGIN, height - 18.0), &muted, &format!("{footer}."))?;
        writeln!(self.svg, "</svg>")
    }

    fn panel(&mut self, abi: AbiName, left: f64) -> fmt::Result {
        let axis = Axis { left: left + TIMES_WIDTH };
        let (times_edge, bottom) = (axis.left - 18.0, self.bottom());
        let centred = r#"text-anchor="middle" font-weight="bold" font-size="13""#;
        self.text((left + PANEL_WIDTH / 2.0, ROWS_TOP - 32.0), centred, abi.title())?;
        self.text((times_edge, ROWS_TOP - 11.0), &format!(r#"text-anchor="end" fill="{MUTED}""#), "monomp")?;
        for power in LEAST_POWER..=GREATEST_POWER {
            let x = axis.position(2f64.powi(power));
            let stroke = if power == 0 { r##"stroke="#1f2328" stroke-width="1.5""## } else { r##"stroke="#d8dde3""## };
            self.line((x, ROWS_TOP), (x, bottom), stroke)?;
            let label = if power < 0 { format!("1/{}", 1 << -power) } else { format!("{}×", 1 << power) };
            for y in [ROWS_TOP - 11.0, bottom + 11.0] {
                self.text((x, y), &format!(r#"text-anchor="middle" font-size="11" fill="{MUTED}""#), &label)?;
            }
        }
        let results = self.results;
        for (index, shown) in self.cases.clone().into_iter().enumerate() {
            if let Some(row) = results.rows().find(|row| row.abi == abi && (row.case, row.threads) == shown) {
                self.text((times_edge, middle_of_row(index)), r#"text-anchor="end""#, &cell(&row.times[0]))?;
                self.peers(row, &axis, middle_of_row(index))?;
            }
        }
        Ok(())
    }

    fn peers(&mut self, row: &Row, axis: &Axis, middle: f64) -> fmt::Result {
        let count = row.times.len() - 1;
        // Marks at the same place stay apart.
        let pitch = (14.0 / count as f64).min(5.0);
        let mut notes = Vec::new();
        for (turn, time) in row.times.iter().skip(1).enumerate() {
            let peers = &self.results.runtimes[1..];
            let peer = peers.iter().position(|runtime| runtime.name == time.runtime).unwrap_or(turn);
            let (y, colour) =
                (middle + pitch * (turn as f64 - (count - 1) as f64 / 2.0), COLOURS[peer % COLOURS.len()]);
            let note = match time.over(&row.times[0]) {
                Some(ratio) => {
                    let whisker = format!(r#"stroke="{colour}" stroke-width="1.5" stroke-opacity="0.55""#);
                    if Axis::covers(ratio.median) {
                        self.line((axis.position(ratio.min), y), (axis.position(ratio.max), y), &whisker)?;
                    }
                    self.mark((axis.position(ratio.median), y), peer)?;
                    (!Axis::covers(ratio.median)).then(|| multiple(ratio.median))
                }
                None => Some(cell(time)),
            };
            notes.extend(note.map(|note| (note, colour)));
        }
        let size = (ROW_HEIGHT / notes.len() as f64).min(11.0);
        for (line, (note, colour)) in notes.iter().enumerate() {
            let y = middle + size * (line as f64 - (notes.len() - 1) as f64 / 2.0);
            self.text((axis.left + PLOT_WIDTH + 9.0, y), &format!(r#"font-size="{size:.1}" fill="{colour}""#), note)?;
        }
        Ok(())
    }
}

/// A logarithmic axis.
struct Axis {
    left: f64,
}

impl Axis {
    fn covers(ratio: f64) -> bool {
        (f64::from(LEAST_POWER)..=f64::from(GREATEST_POWER)).contains(&ratio.log2())
    }

    fn position(&self, ratio: f64) -> f64 {
        let fraction = (ratio.log2() - f64::from(LEAST_POWER)) / f64::from(GREATEST_POWER - LEAST_POWER);
        self.left + PLOT_WIDTH * fraction.clamp(0.0, 1.0)
    }
}
