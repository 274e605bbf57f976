//! OMP_PLACES, and the CPU lists of GOMP_CPU_AFFINITY and KMP_AFFINITY.

use super::binding::{Layer, MAX_CPUS, MAX_PLACES, PlaceRequest};
use super::text::{Cursor, joined};
use alloc::{format, string::String, vec, vec::Vec};

/// The work that one value may cost, in CPU numbers written or compared. It is charged before it is done.
struct Budget(u64);

impl Budget {
    const fn new() -> Self {
        Self(1 << 21)
    }

    fn spend(&mut self, work: u64) -> Option<()> {
        self.0 = self.0.checked_sub(work)?;
        Some(())
    }
}

pub fn places(text: &str) -> Option<PlaceRequest> {
    if text.starts_with(|c: char| c.is_ascii_alphabetic()) {
        Cursor::whole(text, units)
    } else {
        Cursor::whole(text, listed).map(PlaceRequest::Listed)
    }
}

fn units(cursor: &mut Cursor) -> Option<PlaceRequest> {
    let (layer, mut count, mut stride) = (Layer::named(cursor.word())?, MAX_PLACES, 1);
    if cursor.eat('(') {
        count = cursor.number_in(1, MAX_PLACES)?;
        if cursor.eat(':') {
            stride = cursor.number_in(1, MAX_PLACES)?;
        }
        cursor.expect(')')?;
    }
    Some(PlaceRequest::Units { layer, count, stride })
}

fn listed(cursor: &mut Cursor) -> Option<Vec<Vec<u32>>> {
    let (mut list, mut budget) = (Vec::<Vec<u32>>::new(), Budget::new());
    loop {
        let excluded = cursor.eat('!');
        let place = place(cursor, &mut budget)?;
        if excluded {
            budget.spend((list.len() * place.len()) as u64)?;
            if let Some(index) = list.iter().rposition(|earlier| *earlier == place) {
                list.remove(index);
            }
        } else {
            let (length, stride) = interval(cursor, MAX_PLACES - list.len() as u32)?;
            budget.spend(u64::from(length - 1) * place.len() as u64)?;
            for step in 0..length {
                list.push(place.iter().map(|&cpu| shifted(cpu, step, stride)).collect::<Option<_>>()?);
            }
        }
        if !cursor.eat(',') {
            return (!list.is_empty()).then_some(list);
        }
    }
}

/// `{0:4,!2}`, or a bare number. The result is ascending and not empty.
fn place(cursor: &mut Cursor, budget: &mut Budget) -> Option<Vec<u32>> {
    if !cursor.eat('{') {
        budget.spend(1)?;
        return Some(vec![cpu(cursor)?]);
    }
    let (mut cpus, mut excluded) = (Vec::new(), Vec::new());
    while !cursor.eat('}') {
        if cursor.eat('!') {
            excluded.push(cpu(cursor)?);
        } else {
            let first = cpu(cursor)?;
            let (length, stride) = if cursor.sees('-') { range(cursor, first)? } else { interval(cursor, MAX_CPUS)? };
            budget.spend(length.into())?;
            for step in 0..length {
                cpus.push(shifted(first, step, stride)?);
            }
        }
        (cursor.eat(',') || cursor.sees('}')).then_some(())?;
    }
    cpus.sort_unstable();
    cpus.dedup();
    excluded.sort_unstable();
    cpus.retain(|cpu| excluded.binary_search(cpu).is_err());
    (!cpus.is_empty()).then_some(cpus)
}

fn cpu(cursor: &mut Cursor) -> Option<u32> {
    cursor.number_in(0, MAX_CPUS - 1)
}

fn shifted(cpu: u32, step: u32, stride: i32) -> Option<u32> {
    u32::try_from(i64::from(cpu) + i64::from(step) * i64::from(stride)).ok().filter(|&cpu| cpu < MAX_CPUS)
}

/// The length and stride in an optional `:length:stride`.
fn interval(cursor: &mut Cursor, room: u32) -> Option<(u32, i32)> {
    if !cursor.eat(':') {
        return (room > 0).then_some((1, 1));
    }
    Some((cursor.number_in(1, room)?, if cursor.eat(':') { stride(cursor)? } else { 1 }))
}

/// The length and stride in an optional `-last:stride`.
fn range(cursor: &mut Cursor, first: u32) -> Option<(u32, i32)> {
    if !cursor.eat('-') {
        return Some((1, 1));
    }
    let span = cpu(cursor)? as i32 - first as i32;
    let stride = if cursor.eat(':') { stride(cursor)? } else { 1 };
    (span * stride >= 0).then_some((span.checked_div(stride)? as u32).checked_add(1)?).map(|length| (length, stride))
}

fn stride(cursor: &mut Cursor) -> Option<i32> {
    let sign = if !cursor.eat('+') && cursor.eat('-') { -1 } else { 1 };
    Some(sign * cursor.number_in(0, MAX_CPUS)? as i32)
}

/// `0 3 4-15:2` or `0,{1,2}`: each CPU is a place, and so is each set. It stops at the end or at `]`.
pub fn cpu_list(cursor: &mut Cursor) -> Option<Vec<Vec<u32>>> {
    let (mut list, mut budget) = (Vec::new(), Budget::new());
    loop {
        let room = MAX_PLACES.checked_sub(list.len() as u32).filter(|&room| room > 0)?;
        if cursor.sees('{') {
            list.push(place(cursor, &mut budget)?);
        } else {
            let first = cpu(cursor)?;
            let (length, stride) = range(cursor, first).filter(|&(length, _)| length <= room)?;
            for step in 0..length {
                list.push(vec![shifted(first, step, stride)?]);
            }
        }
        cursor.eat(',');
        if cursor.at_end() || cursor.sees(']') {
            return Some(list);
        }
    }
}

fn show_place(cpus: &[u32]) -> String {
    let runs = cpus.chunk_by(|low, high| low + 1 == *high).map(|run| match run {
        [cpu] => format!("{cpu}"),
        _ => format!("{}:{}", run[0], run.len()),
    });
    format!("{{{}}}", joined(runs, ","))
}

pub fn show_cpu_list(list: &[Vec<u32>]) -> String {
    joined(list.iter().map(|place| if let [cpu] = place[..] { format!("{cpu}") } else { show_place(place) }), ",")
}

/// The request as OMP_PLACES would put it, if it can.
pub fn show_places(request: &PlaceRequest) -> Option<String> {
    match *request {
        PlaceRequest::Units { layer, count: MAX_PLACES, stride: 1 } => Some(format!("{}s", layer.name())),
        PlaceRequest::Units { layer, count, stride: 1 } => Some(format!("{}s({count})", layer.name())),
        PlaceRequest::Units { layer, count, stride } => Some(format!("{}s({count}:{stride})", layer.name())),
        PlaceRequest::Listed(ref list) => Some(joined(list.iter().map(|place| show_place(place)), ",")),
        PlaceRequest::InTurn { .. } | PlaceRequest::Sorted { .. } => None,
    }
}
