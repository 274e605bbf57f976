//! The results as one SVG chart: a panel for each ABI, and each peer's time as a multiple of monomp's.

use super::abi::AbiName;
use super::case::Case;
use super::results::{Results, Row};
use super::svg::{COLOURS, LEGEND_ENTRY_WIDTH, LEGEND_TOP, MARGIN, MUTED, Svg};
use super::table::{caption, cell};
use crate::terminal::{duration, plural};
use std::fmt::{self, Write};

const LABELS_WIDTH: f64 = 190.0;
/// A panel is a column of monomp's own times, a plot, and a column of notes on what the plot cannot show.
const TIMES_WIDTH: f64 = 78.0;
const PLOT_WIDTH: f64 = 238.0;
const NOTES_WIDTH: f64 = 48.0;
const PANEL_WIDTH: f64 = TIMES_WIDTH + PLOT_WIDTH + NOTES_WIDTH;
const ROWS_TOP: f64 = 132.0;
const ROW_HEIGHT: f64 = 26.0;
/// The axis runs between these powers of two. A mark beyond its ends carries its figure.
const LEAST_POWER: i32 = -2;
const GREATEST_POWER: i32 = 5;

struct Chart<'a> {
    results: &'a Results,
    /// The cases shown, each on its largest team.
    cases: Vec<(Case, u32)>,
    svg: Svg,
}

pub fn render(results: &Results) -> Result<String, fmt::Error> {
    let mut cases: Vec<(Case, u32)> = Vec::new();
    for row in results.rows() {
        match cases.iter_mut().find(|(case, _)| *case == row.case) {
            Some((_, threads)) => *threads = row.threads.max(*threads),
            None => cases.push((row.case, row.threads)),
        }
    }
    let mut chart = Chart { results, cases, svg: Svg::default() };
    chart.draw()?;
    Ok(chart.svg.finish())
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

    fn draw(&mut self) -> fmt::Result {
        let results = self.results;
        let panels = (results.abis().count() as f64 * PANEL_WIDTH).max(1.5 * PANEL_WIDTH);
        let legend = results.runtimes.len() as f64 * LEGEND_ENTRY_WIDTH;
        let (width, height) = (2.0 * MARGIN + legend.max(LABELS_WIDTH + panels), self.bottom() + 58.0);
        self.svg.begin(width, height, "Time per operation, as a multiple of monomp's")?;
        let muted = format!(r#"fill="{MUTED}""#);
        let reading = "Right of the black line, the peer is slower than monomp. Whiskers span";
        self.svg.text((MARGIN, 48.0), &muted, &format!("{reading} {}.", plural(results.rounds.into(), "round")))?;
        for (peer, runtime) in results.runtimes.iter().skip(1).enumerate() {
            let x = MARGIN + LEGEND_ENTRY_WIDTH * peer as f64;
            self.svg.mark((x + 5.0, LEGEND_TOP), peer)?;
            self.svg.text((x + 16.0, LEGEND_TOP), "", &runtime.name)?;
        }

        for (index, (case, _)) in self.cases.clone().into_iter().enumerate() {
            let y = middle_of_row(index);
            if index % 2 == 0 {
                let stripe = format!(r##"stroke="#f3f5f7" stroke-width="{ROW_HEIGHT}""##);
                self.svg.line((MARGIN - 6.0, y), (width - MARGIN + 6.0, y), &stripe)?;
            }
            self.svg.text((MARGIN, y), "", case.description())?;
        }
        for (index, abi) in results.abis().enumerate() {
            self.panel(abi, MARGIN + LABELS_WIDTH + PANEL_WIDTH * index as f64)?;
        }

        let mut footer = caption(results);
        if let Some(trip) = results.round_trip_ns {
            write!(footer, ". A cache line's round trip takes {}", duration(trip.median))?;
        }
        self.svg.text((MARGIN, height - 18.0), &muted, &format!("{footer}."))
    }

    fn panel(&mut self, abi: AbiName, left: f64) -> fmt::Result {
        let axis = Axis { left: left + TIMES_WIDTH };
        let (times_edge, bottom) = (axis.left - 18.0, self.bottom());
        let centred = r#"text-anchor="middle" font-weight="bold" font-size="13""#;
        self.svg.text((left + PANEL_WIDTH / 2.0, ROWS_TOP - 32.0), centred, abi.title())?;
        self.svg.text((times_edge, ROWS_TOP - 11.0), &format!(r#"text-anchor="end" fill="{MUTED}""#), "monomp")?;
        for power in LEAST_POWER..=GREATEST_POWER {
            let x = axis.position(2f64.powi(power));
            let stroke = if power == 0 { r##"stroke="#1f2328" stroke-width="1.5""## } else { r##"stroke="#d8dde3""## };
            self.svg.line((x, ROWS_TOP), (x, bottom), stroke)?;
            let label = if power < 0 { format!("1/{}", 1 << -power) } else { format!("{}×", 1 << power) };
            for y in [ROWS_TOP - 11.0, bottom + 11.0] {
                self.svg.text((x, y), &format!(r#"text-anchor="middle" font-size="11" fill="{MUTED}""#), &label)?;
            }
        }
        let results = self.results;
        for (index, shown) in self.cases.clone().into_iter().enumerate() {
            if let Some(row) = results.rows().find(|row| row.abi == abi && (row.case, row.threads) == shown) {
                self.svg.text((times_edge, middle_of_row(index)), r#"text-anchor="end""#, &cell(&row.times[0]))?;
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
                        self.svg.line((axis.position(ratio.min), y), (axis.position(ratio.max), y), &whisker)?;
                    }
                    self.svg.mark((axis.position(ratio.median), y), peer)?;
                    (!Axis::covers(ratio.median)).then(|| multiple(ratio.median))
                }
                None => Some(cell(time)),
            };
            notes.extend(note.map(|note| (note, colour)));
        }
        let size = (ROW_HEIGHT / notes.len() as f64).min(11.0);
        for (line, (note, colour)) in notes.iter().enumerate() {
            let y = middle + size * (line as f64 - (notes.len() - 1) as f64 / 2.0);
            self.svg.text(
                (axis.left + PLOT_WIDTH + 9.0, y),
                &format!(r#"font-size="{size:.1}" fill="{colour}""#),
                note,
            )?;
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
