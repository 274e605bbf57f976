//! What a person reads of the report, for the terminal and the page alike. Every text here is safe for a terminal.

use super::callers::{self, Line, Sums};
use super::constructs::{Construct, REST};
use super::named::NamedRecording;
use super::pool::{Pool, Pressure, Serial};
use super::regions::{self, Region};
use super::report::Report;
use super::sources::Sources;
use super::symbols::{Place, file_name};
use super::threads::ThreadTimes;
use super::totals::Split;
use crate::terminal::{abridged, command_line, duration, percent, plural, shown};
use std::cmp::Reverse;
use std::collections::HashSet;

const LONGEST_COMMAND: usize = 80;
const LONGEST_LABEL: usize = 200;
/// The rows of lines and of labels, unless `--top` says otherwise. A program can make any number of either.
const USUAL_TOP: usize = 20;
/// The regions under a line or a label, and under the serial time.
const MOST_PARTS: usize = 4;
pub const NO_PROCESS: &str = "no process used OpenMP through monomp";

#[derive(Clone, Copy)]
pub struct Options {
    pub top: Option<usize>,
    pub merge: bool,
}

/// One process, or several that are alike.
pub struct Section {
    pub title: String,
    pub facts: Vec<String>,
    pub tables: Vec<Table>,
    pub threads: Vec<Thread>,
    pub advice: Vec<String>,
}

pub struct Table {
    pub title: &'static str,
    /// One for each of a row's cells, and then one for its name.
    pub heading: &'static [&'static str],
    pub rows: Vec<Row>,
}

#[derive(Default)]
pub struct Row {
    pub cells: Vec<Cell>,
    pub name: String,
    pub parts: Vec<Row>,
    /// For each number in the team.
    pub work_by_thread: Vec<u64>,
}

#[derive(Clone, Default)]
pub struct Cell {
    pub text: String,
    /// What it is sorted by.
    pub value: f64,
}

pub struct Thread {
    pub name: String,
    pub work: u64,
    pub waiting: u64,
    /// Its process's.
    pub run: u64,
}

fn count(count: u64) -> Cell {
    Cell { text: count.to_string(), value: count as f64 }
}

fn time(nanoseconds: u64) -> Cell {
    Cell { text: duration(nanoseconds as f64), value: nanoseconds as f64 }
}

fn share(value: f64) -> Cell {
    Cell { text: percent(value), value }
}

fn sum(values: impl IntoIterator<Item = u64>) -> u64 {
    values.into_iter().fold(0, u64::saturating_add)
}

/// A row of the table of regions that has nothing but a total.
fn total_only(total: u64, name: String) -> Row {
    let mut cells = vec![Cell::default(); 7];
    cells[2] = time(total);
    Row { cells, name, ..Row::default() }
}

/// Rows for the first `top` items, and one that `rest` makes of the others.
fn first<T>(items: &[T], top: usize, row: impl Fn(&T) -> Row, rest: impl Fn(&[T], String) -> Row) -> Vec<Row> {
    let (kept, others) = items.split_at(top.min(items.len()));
    let rest = (!others.is_empty()).then(|| rest(others, format!("({} more)", others.len())));
    kept.iter().map(row).chain(rest).collect()
}

/// It says of its place only what the region's row has not.
fn construct_row(construct: &Construct, region: &Place) -> Row {
    let (place, split) = (&construct.place, construct.split());
    let location = match (&place.file, place.line) {
        (Some(file), Some(line)) => format!("{}:{line}", file_name(file)),
        _ if place.library == region.library => format!("+{:#x}", place.offset),
        _ => place.location(),
    };
    let has_own_name = place.function.is_some() && place.name != region.name;
    let place = if has_own_name { format!("in {} ({location})", place.short_name()) } else { format!("({location})") };
    let what = match (construct.kind, construct.schedule) {
        (REST, _) => "start, join and other work".into(),
        (kind, Some(schedule)) => format!("{schedule} {kind} {place}"),
        ("barrier", _) if split.work > split.all() / 20.0 => format!("barrier {place}, and the work before it"),
        (kind, _) => format!("{kind} {place}"),
    };
    let mut cells = vec![count(construct.calls), Cell::default(), time(construct.total_ns), Cell::default()];
    let Split { work, imbalance, runtime } = split;
    cells.extend([work, imbalance, runtime].map(|part| share(part / split.all().max(1.0))));
    Row { cells, name: shown(what), ..Row::default() }
}

fn region_row(region: &Region, top: usize) -> Row {
    let text = match region.team_sizes.as_slice() {
        [smallest, _, _, .., largest] => format!("{smallest}-{largest}"),
        few => few.iter().map(u32::to_string).collect::<Vec<_>>().join(","),
    };
    let teams = Cell { text, value: region.team_sizes.last().map_or(0.0, |&size| size.into()) };
    let mut cells = vec![count(region.times.calls), teams, time(region.times.total_ns), time(region.times.median_ns)];
    cells.extend([region.work_share, region.imbalance_share, region.runtime_share].map(share));
    // The rows inside a plain `parallel for` would only repeat its own.
    let is_plain = matches!(
        &region.constructs.iter().filter(|it| it.kind != REST).collect::<Vec<_>>()[..],
        [] | [Construct { kind: "loop", .. }]
    );
    let inside = if is_plain { &[] } else { &region.constructs[..] };
    let parts = first(
        inside,
        top,
        |it| construct_row(it, &region.place),
        |rest, name| total_only(sum(rest.iter().map(|it| it.total_ns)), name),
    );
    Row { cells, name: region.place.label(), parts, work_by_thread: region.work_by_thread_ns.clone() }
}

fn serial_row(pools: &[&Pool], regions: &[Region], top: usize) -> Option<Row> {
    let serials: Vec<Serial> = pools.iter().map(|pool| pool.serial).collect::<Option<_>>()?;
    let of = |part: fn(&Serial) -> u64| sum(serials.iter().map(part));
    let total = of(|it| it.total_ns);
    let before = |region: &Region| sum(region.callers.iter().map(|caller| caller.sums.serial_before_ns));
    let mut parts: Vec<_> = regions.iter().map(|it| (before(it), format!("before {}", it.place.label()))).collect();
    parts.push((of(|it| it.before_ns), "before the first use of OpenMP".into()));
    parts.push((of(|it| it.after_ns), "after the last region".into()));
    parts.retain(|part| part.0 > total / 20);
    parts.sort_by_key(|part| Reverse(part.0));
    let parts = parts.into_iter().take(top.min(MOST_PARTS)).map(|(time, name)| total_only(time, name)).collect();
    let of_run = percent(total as f64 / sum(pools.iter().map(|pool| pool.run_ns)).max(1) as f64);
    Some(Row { parts, ..total_only(total, format!("serial: outside every region, {of_run} of the run")) })
}

fn sums_row(sums: Sums, name: String) -> Row {
    let cells = vec![count(sums.calls), time(sums.total_ns), time(sums.serial_before_ns)];
    Row { cells, name: shown(name), ..Row::default() }
}

fn tally_rows<K>(tally: &[(K, Sums)], top: usize, row: impl Fn(&K, Sums) -> Row) -> Vec<Row> {
    let rest = |rest: &[(K, Sums)], name| {
        let mut all = Sums::default();
        rest.iter().for_each(|(_, sums)| all.add(*sums));
        sums_row(all, name)
    };
    first(tally, top, |(key, sums)| row(key, *sums), rest)
}

/// The regions that the callers which `is_part` picks have opened.
fn regions_called(regions: &[Region], top: usize, is_part: impl Fn(&callers::Context) -> bool) -> Vec<Row> {
    let parts = regions::callers(regions).filter(|(_, caller)| is_part(&caller.context));
    let tally = callers::tally(parts.map(|(region, it)| ((&region.place.name, &it.context.through), it.sums)));
    tally_rows(&tally, top.min(MOST_PARTS), |(name, through), sums| {
        let through = through.as_ref().map_or(String::new(), |it| format!("{} ({}): ", it.function, it.location()));
        sums_row(sums, through + &abridged(name, LONGEST_LABEL))
    })
}

fn tables(pools: &[&Pool], regions: &[Region], top: Option<usize>) -> Vec<Table> {
    let (all, some) = (top.unwrap_or(usize::MAX), top.unwrap_or(USUAL_TOP));
    let rest = |rest: &[Region], name| total_only(sum(rest.iter().map(|region| region.times.total_ns)), name);
    let mut rows = first(regions, all, |region| region_row(region, all), rest);
    rows.extend(serial_row(pools, regions, all).filter(|_| !regions.is_empty()));
    let lines = tally_rows(&regions::by_line(regions), some, |&line: &&Line, sums| {
        let source = line.source.as_ref().map_or(String::new(), |source| format!(": {source}"));
        let parts = regions_called(regions, some, |context| context.python.as_ref() == Some(line));
        Row { parts, ..sums_row(sums, format!("{} in {}{source}", line.location(), line.function)) }
    });
    let labels = tally_rows(&regions::by_label(regions), some, |label, sums| {
        let parts = regions_called(regions, some, |context| context.label.as_ref() == Some(label));
        Row { parts, ..sums_row(sums, abridged(&String::from(label.clone()), LONGEST_LABEL)) }
    });
    let heading = &["calls", "teams", "total", "median", "work", "imbalance", "runtime", "region"];
    let mut tables = vec![
        Table { title: "Regions", heading, rows },
        Table { title: "Labels", heading: &["calls", "total", "serial", "label"], rows: labels },
        Table { title: "Python lines", heading: &["calls", "total", "serial", "Python line"], rows: lines },
    ];
    tables.retain(|table| !table.rows.is_empty());
    tables
}

fn name(pool: &Pool) -> String {
    pool.rank.map_or(format!("process {}", pool.pid), |rank| format!("rank {rank}"))
}

/// Runs of numbers become ranges.
fn ranges(mut numbers: Vec<u32>) -> String {
    numbers.sort_unstable();
    let runs = numbers.chunk_by(|one, next| next - one <= 1).map(|run| match run {
        [first, .., last] if first != last => format!("{first}-{last}"),
        _ => run[0].to_string(),
    });
    abridged(&runs.collect::<Vec<_>>().join(", "), LONGEST_COMMAND)
}

fn title(pools: &[&Pool]) -> String {
    let who = match (pools, pools.iter().map(|pool| pool.rank).collect::<Option<Vec<u32>>>()) {
        ([only], Some(ranks)) => {
            format!("rank {}, process {} on {}", ranks[0], only.pid, shown(only.host.as_deref().unwrap_or("?")))
        }
        ([only], None) => name(only),
        (_, Some(ranks)) => format!("ranks {}", ranges(ranks)),
        (_, None) => format!("{} processes ({})", pools.len(), ranges(pools.iter().map(|pool| pool.pid).collect())),
    };
    format!("{who}: {}", abridged(&command_line(&pools[0].command), LONGEST_COMMAND))
}

fn facts(pools: &[&Pool]) -> Vec<String> {
    let of = |field: fn(&Pool) -> u64| sum(pools.iter().map(|&pool| field(pool)));
    let (first, longest) = (pools[0], pools.iter().map(|pool| pool.run_ns).max().unwrap_or(0));
    let mut facts = vec![format!(
        "{} on {}{}: {} created, {}, {}, {} of CPU spent spinning",
        duration(longest as f64),
        plural(first.cpus.into(), "CPU"),
        first.quota_cpus.map_or(String::new(), |quota| format!(" with a quota of {quota}")),
        plural(of(|it| it.threads_created), "thread"),
        plural(of(|it| it.resizes), "resize"),
        plural(of(|it| it.sleeps), "sleep"),
        duration(of(|it| it.spinning_ns) as f64),
    )];
    let mut by_time = pools.to_vec();
    by_time.sort_by_key(|pool| pool.parallel_ns());
    if let [least, .., most] = by_time[..] {
        let [least, most] =
            [least, most].map(|pool| format!("{} ({})", duration(pool.parallel_ns() as f64), name(pool)));
        facts.push(format!("Times are summed. Each process spent from {least} to {most} in regions"));
    }
    let pressed = pools.iter().copied().find(|pool| pool.pressure.is_some()).unwrap_or(first);
    let waiting = format!("threads waited for a CPU {} of the time", percent(pressed.cpu_wait_share.unwrap_or(0.0)));
    facts.push(match pressed.pressure {
        None => "No sign of oversubscription or throttling".into(),
        Some(Pressure::Throttled) => {
            format!(
                "Throttled: the quota ran out in {} of its periods",
                percent(pressed.throttled_share.unwrap_or(0.0))
            )
        }
        Some(Pressure::Oversubscribed) => format!("Oversubscribed: {waiting}"),
        Some(Pressure::Competing) if pressed.competes_with_itself() => {
            format!("Competing for CPUs with the process's other threads: {waiting}")
        }
        Some(Pressure::Competing) => format!("Competing for CPUs: {waiting}"),
    });
    let dropped =
        [(of(|it| it.dropped_from_totals), "the table"), (of(|it| it.dropped_from_timeline), "the end of the trace")];
    let dropped = dropped.into_iter().filter(|(count, _)| *count > 0);
    facts.extend(
        dropped.map(|(count, from)| format!("{} dropped from {from}, for lack of room", plural(count, "event"))),
    );
    facts
}

fn threads(pools: &[&Pool]) -> Vec<Thread> {
    let of_pool = |pool: &Pool| {
        let owner = if pools.len() > 1 { format!("{}, ", name(pool)) } else { String::new() };
        let thread = |it: &ThreadTimes| Thread {
            name: if it.id == pool.pid { format!("{owner}main thread") } else { format!("{owner}thread {}", it.id) },
            work: it.work_ns,
            waiting: it.waiting_ns,
            run: pool.run_ns,
        };
        pool.threads.iter().map(thread).collect::<Vec<_>>()
    };
    pools.iter().copied().flat_map(of_pool).collect()
}

/// Processes that are alike get the same advice, which is given once, with the figures of the first.
fn advice(report: &Report, members: &[usize], top: Option<usize>) -> Vec<String> {
    let mut given = HashSet::new();
    let own = report.advice.iter().filter(|advice| members.contains(&advice.process));
    let new = own.filter(|it| given.insert((it.finding.kind as u8, it.region.map(|index| report.regions[index].site))));
    let (mut on_regions, on_process): (Vec<_>, Vec<_>) = new.partition(|advice| advice.region.is_some());
    on_regions.sort_by_key(|advice| Reverse(advice.finding.saving_ns.unwrap_or(u64::MAX)));
    on_regions.truncate(top.unwrap_or(usize::MAX));
    on_process.into_iter().chain(on_regions).map(|advice| advice.finding.text.clone()).collect()
}

pub fn sections(report: &Report, recordings: &[NamedRecording], sources: &Sources, options: Options) -> Vec<Section> {
    let group = |process: usize| if options.merge { report.processes[process].group } else { process };
    let section = |first: usize| {
        let members: Vec<usize> = (first..recordings.len()).filter(|&process| group(process) == first).collect();
        let pools: Vec<&Pool> = members.iter().map(|&process| &report.processes[process]).collect();
        let regions = regions::of(first, &members.iter().map(|&it| &recordings[it]).collect::<Vec<_>>(), sources);
        let facts = match regions.is_empty() && pools.iter().all(|pool| pool.dropped_from_totals == 0) {
            true => vec!["No parallel region ran to its end in it while it was recorded.".into()],
            false => facts(&pools),
        };
        let (tables, advice) = (tables(&pools, &regions, options.top), advice(report, &members, options.top));
        Section { title: title(&pools), facts, tables, threads: threads(&pools), advice }
    };
    (0..recordings.len()).filter(|&process| group(process) == process).map(section).collect()
}
