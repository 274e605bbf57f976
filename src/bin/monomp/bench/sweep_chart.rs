//! A sweep as one SVG chart: a plot for each case and ABI, of each runtime's time against the team's size.

use super::results::{Results, Row};
use super::svg::{COLOURS, LEGEND_ENTRY_WIDTH, LEGEND_TOP, MARGIN, MUTED, Svg};
use super::table::caption;
use crate::terminal::{duration, plural};
use std::fmt::{self};

const PLOTS_TOP: f64 = 92.0;
/// A plot, and the cell that holds it with its title and labels.
const PLOT: (f64, f64) = (330.0, 130.0);
const CELL: (f64, f64) = (420.0, 190.0);
const OWN_COLOUR: &str = "#1f2328";

pub fn render(results: &Results) -> Result<String, fmt::Error> {
    let mut cases: Vec<_> =
        results.rows().filter(|row| Some(row.abi) == results.abis().next()).map(|row| row.case).collect();
    cases.dedup();
    let plots = (results.abis().count() as f64).max(1.5) * CELL.0;
    let width = 2.0 * MARGIN + plots.max(LEGEND_ENTRY_WIDTH * results.runtimes.len() as f64);
    let height = PLOTS_TOP + CELL.1 * cases.len() as f64 + 36.0;
    let mut svg = Svg::default();
    svg.begin(width, height, "Time per operation, by the number of threads")?;
    let muted = format!(r#"fill="{MUTED}""#);
    let reading =
        format!("Lower is faster. Both axes are logarithmic. Medians of {}.", plural(results.rounds.into(), "round"));
    svg.text((MARGIN, 48.0), &muted, &reading)?;
    for (index, runtime) in results.runtimes.iter().enumerate() {
        let x = MARGIN + LEGEND_ENTRY_WIDTH * index as f64;
        mark(&mut svg, (x + 5.0, LEGEND_TOP), index)?;
        svg.text((x + 16.0, LEGEND_TOP), "", &runtime.name)?;
    }
    for (column, abi) in results.abis().enumerate() {
        for (line, &case) in cases.iter().enumerate() {
            let (left, top) = (MARGIN + CELL.0 * column as f64, PLOTS_TOP + CELL.1 * line as f64);
            svg.text((left, top + 12.0), r#"font-weight="bold""#, &format!("{}, {}", case.description(), abi.title()))?;
            let rows: Vec<_> = results.rows().filter(|row| (row.abi, row.case) == (abi, case)).collect();
            plot(&mut svg, results, &rows, (left + 60.0, top + 30.0))?;
        }
    }
    svg.text((MARGIN, height - 18.0), &muted, &format!("{}.", caption(results)))?;
    Ok(svg.finish())
}

fn mark(svg: &mut Svg, (x, y): (f64, f64), runtime: usize) -> fmt::Result {
    match runtime.checked_sub(1) {
        Some(peer) => svg.mark((x, y), peer),
        None => svg.own_mark((x, y)),
    }
}

/// `rows` are in order of size. A time that is missing leaves a gap in its line.
fn plot(svg: &mut Svg, results: &Results, rows: &[&Row], (left, top): (f64, f64)) -> fmt::Result {
    let powers = || rows.iter().flat_map(|row| &row.times).filter_map(|time| Some(time.ns?.median.log10()));
    let (Some(least), Some(most)) = (powers().reduce(f64::min), powers().reduce(f64::max)) else {
        return svg.text((left, top + PLOT.1 / 2.0), &format!(r#"fill="{MUTED}""#), "No runtime gave a time.");
    };
    let (least, most) = (least.floor().max(-3.0), most.floor().max(-3.0) + 1.0);
    let [first, last] = [rows[0], rows[rows.len() - 1]].map(|row| f64::from(row.threads).log2());
    let x = |threads: u32| {
        left + PLOT.0 * if last > first { (f64::from(threads).log2() - first) / (last - first) } else { 0.5 }
    };
    let y = |power: f64| top + PLOT.1 * (most - power.max(least)) / (most - least);
    let label = |anchor| format!(r#"text-anchor="{anchor}" font-size="11" fill="{MUTED}""#);
    for power in (least as i32..=most as i32).map(f64::from) {
        svg.line((left, y(power)), (left + PLOT.0, y(power)), r##"stroke="#d8dde3""##)?;
        svg.text((left - 8.0, y(power)), &label("end"), &duration(10f64.powf(power)))?;
    }
    let mut labelled = f64::INFINITY;
    for row in rows.iter().rev() {
        if labelled - x(row.threads) > 24.0 {
            labelled = x(row.threads);
            svg.text((labelled, top + PLOT.1 + 12.0), &label("middle"), &row.threads.to_string())?;
        }
    }
    // monomp comes last, so that it lies on top.
    for (index, runtime) in results.runtimes.iter().enumerate().rev() {
        let colour = index.checked_sub(1).map_or(OWN_COLOUR, |peer| COLOURS[peer % COLOURS.len()]);
        let mut before = None;
        for row in rows {
            let time = row.times.iter().find(|time| time.runtime == runtime.name).and_then(|time| time.ns);
            let point = time.map(|ns| (x(row.threads), y(ns.median.log10())));
            if let Some((from, to)) = std::mem::replace(&mut before, point).zip(point) {
                svg.line(from, to, &format!(r#"stroke="{colour}" stroke-width="1.5""#))?;
            }
            point.map_or(Ok(()), |point| mark(svg, point, index))?;
        }
    }
    Ok(())
}
