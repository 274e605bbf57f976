//! The report as text.

use super::pool::{Pool, Pressure};
use super::report::{Region, Report};
use crate::terminal::{abridged, columns, command_line, duration, percent, plural};
use std::fmt::{self, Write};

const LONGEST_COMMAND: usize = 80;

pub fn render(report: &Report) -> Result<String, fmt::Error> {
    if report.processes.is_empty() {
        return Ok("monomp profile: no process used OpenMP through monomp\n".into());
    }
    let mut out = String::new();
    for (index, pool) in report.processes.iter().enumerate() {
        let regions: Vec<&Region> = report.regions.iter().filter(|region| region.process == index).collect();
        summary(&mut out, pool)?;
        out += &if regions.is_empty() { "No parallel region ran to its end.\n".into() } else { table(&regions) };
        for (turn, advice) in report.advice.iter().filter(|advice| advice.process == index).enumerate() {
            writeln!(out, "{}- {}", if turn == 0 { "\nAdvice:\n" } else { "" }, advice.finding.text)?;
        }
    }
    Ok(out)
}

fn summary(out: &mut String, pool: &Pool) -> fmt::Result {
    let command = abridged(&command_line(&pool.command), LONGEST_COMMAND);
    writeln!(out, "\nmonomp profile of process {}: {command}", pool.pid)?;
    write!(out, "  {} on {}", duration(pool.elapsed_ns as f64), plural(pool.cpus.into(), "CPU"))?;
    if let Some(quota) = pool.quota_cpus {
        write!(out, " with a quota of {quota}")?;
    }
    let [created, resizes, sleeps] =
        [(pool.threads_created, "thread"), (pool.resizes, "resize"), (pool.sleeps, "sleep")]
            .map(|(n, it)| plural(n, it));
    writeln!(
        out,
        ": {created} created, {resizes}, {sleeps}, {} of CPU spent spinning",
        duration(pool.spinning_ns as f64)
    )?;

    let waiting = format!("threads waited for a CPU {} of the time", percent(pool.cpu_wait_share.unwrap_or(0.0)));
    let throttled = percent(pool.throttled_share.unwrap_or(0.0));
    match pool.pressure {
        None => writeln!(out, "  No sign of oversubscription or throttling")?,
        Some(Pressure::Throttled) => writeln!(out, "  Throttled: the quota ran out in {throttled} of its periods")?,
        Some(Pressure::Oversubscribed) => writeln!(out, "  Oversubscribed: {waiting}")?,
        Some(Pressure::Competing) => writeln!(out, "  Competing for CPUs: {waiting}")?,
    }
    for (count, from) in [(pool.dropped_from_totals, "the table"), (pool.dropped_from_timeline, "the end of the trace")]
    {
        if count > 0 {
            writeln!(out, "  {} dropped from {from}, for lack of room", plural(count, "event"))?;
        }
    }
    writeln!(out)
}

fn table(regions: &[&Region]) -> String {
    let heading = ["calls", "teams", "total", "median", "work", "imbalance", "runtime", "region"];
    let mut lines = vec![heading.map(String::from).to_vec()];
    for region in regions {
        let teams = match region.team_sizes.as_slice() {
            [smallest, _, _, .., largest] => format!("{smallest}-{largest}"),
            few => few.iter().map(u32::to_string).collect::<Vec<_>>().join(","),
        };
        let mut line = vec![region.times.calls.to_string(), teams];
        line.extend([region.times.total_ns, region.times.median_ns].map(|time| duration(time as f64)));
        line.extend([region.work_share, region.imbalance_share, region.runtime_share].map(percent));
        line.push(region.place.label());
        lines.push(line);
    }
    columns(lines, 0..heading.len() - 1)
}
