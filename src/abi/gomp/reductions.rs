//! Task reductions. GCC describes them in a record, initialises and combines the copies itself, and asks the
//! runtime only for an array with one zeroed row per thread.

use super::CBool;
use crate::process::{current_member, current_thread};
use crate::task::Reductions;
use crate::team::Member;
use crate::workshare::Scratch;

#[repr(C)]
struct Record {
    count: usize,
    row_size: usize,
    /// Comes in as the rows' alignment.
    rows: usize,
    _allocator: usize,
    next: *mut Record,
    _ours: usize,
    /// Ours: where the rows end.
    rows_end: usize,
    variables: [Variable; 0],
}

#[repr(C)]
struct Variable {
    original: usize,
    offset: usize,
    _ours: usize,
}

/// The record and those chained to it.
unsafe fn chain(first: *mut usize) -> impl Iterator<Item = *mut Record> {
    core::iter::successors(Some(first.cast::<Record>()), |&record| {
        // SAFETY: the caller's record is valid, and so are those it leads to.
        Some(unsafe { (*record).next }).filter(|r| !r.is_null())
    })
}

/// Gives each record the rows that `make` returns for a size and an alignment.
unsafe fn supply(first: *mut usize, threads: u32, mut make: impl FnMut(usize, usize) -> *mut u8) {
    // SAFETY: the caller's records are valid, and no task reads them yet.
    for record in unsafe { chain(first).map(|record| &mut *record) } {
        let size = record.row_size.saturating_mul(threads as usize);
        record.rows = make(size, record.rows).expose_provenance();
        record.rows_end = record.rows + size;
    }
}

unsafe fn release(first: *mut usize) {
    // SAFETY: the caller's records each stand for one hold on their rows.
    unsafe { chain(first).for_each(|record| drop(Scratch::from_raw((*record).rows as *mut u8))) };
}

/// # Safety
/// The record is valid, as for the function below.
pub unsafe fn allocate(record: *mut usize, threads: u32) -> Reductions {
    // SAFETY: by the contract above.
    unsafe { supply(record, threads, |size, alignment| Scratch::new(size, alignment, 1).into_raw()) };
    Reductions::Record(record)
}

/// Each thread of the team brings its own record, and all get the same rows.
pub unsafe fn begin_for_workshare(member: Member, record: *mut usize) {
    // SAFETY: as for `allocate`.
    unsafe { supply(record, member.size(), |size, alignment| member.share_memory(size, alignment).into_raw()) };
    member.scheduler().begin_group(false, Reductions::Record(record));
}

/// The calling thread's copy, and the original, of the variable that `address` is the original or a copy of.
unsafe fn find(member: Member, address: usize) -> Option<(usize, Option<usize>)> {
    let groups = member.thread.task().group()?.reducing();
    let firsts = groups
        .filter_map(|group| if let Reductions::Record(first) = group.reductions.get() { Some(first) } else { None });
    // SAFETY: a record outlasts its group, and is followed by its variables.
    firsts.flat_map(|first| unsafe { chain(first) }).find_map(|record| unsafe {
        let variables =
            core::slice::from_raw_parts((&raw const (*record).variables).cast::<Variable>(), (*record).count);
        let Record { rows, rows_end, row_size, .. } = *record;
        let offset = match variables.iter().find(|variable| variable.original == address) {
            Some(variable) => variable.offset,
            None => (rows..rows_end).contains(&address).then(|| (address - rows) % row_size)?,
        };
        let original = variables.iter().find(|variable| variable.offset == offset).map(|variable| variable.original);
        Some((rows + member.number() as usize * row_size + offset, original))
    })
}

export! {
    fn GOMP_taskgroup_reduction_register @"GOMP_5.0" (record: *mut usize) {
        let reductions = allocate(record, current_member().size());
        if let Some(group) = current_thread().task().group() {
            group.reductions.set(reductions);
        }
    }
    fn GOMP_taskgroup_reduction_unregister @"GOMP_5.0" (record: *mut usize) { release(record) }

    fn GOMP_workshare_task_reduction_unregister @"GOMP_5.0" (cancelled: CBool) {
        let member = current_member();
        if let Reductions::Record(record) = member.scheduler().end_group() {
            release(record);
        }
        if !cancelled.get() {
            member.barrier();
        }
    }

    /// Replaces `count` addresses with this thread's copies, and appends the first `originals`' originals.
    fn GOMP_task_reduction_remap @"GOMP_5.0" (count: usize, originals: usize, addresses: *mut usize) {
        let member = current_member();
        for index in 0..count {
            let address = *addresses.add(index);
            let found = find(member, address).filter(|(_, original)| index >= originals || original.is_some());
            let Some((copy, original)) = found else { crate::task::no_such_reduction(address) };
            *addresses.add(index) = copy;
            if index < originals {
                *addresses.add(count + index) = original.unwrap_or_default();
            }
        }
    }
}
