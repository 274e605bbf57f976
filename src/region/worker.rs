//! A worker's life: wait for a message, run the region, join, and wait again.

use crate::config;
use crate::events::Event;
use crate::icv::Icvs;
use crate::places::Placement;
use crate::settings::ProcBind;
use crate::sys;
use crate::team::{Member, RegionStart, Thread, pool};
use core::ffi::c_void;

/// How long a worker that may retire stays in the pool unused before it offers to end.
const RETIRE_AFTER_NS: u64 = 2_000_000_000;

pub(super) extern "C" fn worker_main(state: *mut c_void) -> *mut c_void {
    // SAFETY: the pool passes a state, and states are never freed.
    let thread: &'static Thread = unsafe { &*state.cast() };
    sys::thread::name_self(c"monomp-worker");
    sys::pause::calibrate();
    thread.os_id.set(sys::thread::id());
    thread.tasks.waiter.count_as_worker(thread.id);
    thread.attach(Icvs::initial(&config::get().settings));
    // The frame stays entered between regions, so that the worker can run tasks that are made after it joined.
    let member = Member { thread, frame: thread.root().frame.inner() };
    member.frame.assign_alone();
    thread.tell_tool(|| Event::ThreadBegin { is_worker: true });
    while let Some(message) = next_message(member) {
        work(member, &message);
    }
    thread.tell_tool(|| Event::ThreadEnd);
    crate::threadprivate::end_thread(thread.id);
    pool::recycle_worker(thread);
    core::ptr::null_mut()
}

fn next_message(member: Member) -> Option<RegionStart> {
    let (thread, had_team) = (member.thread, member.frame.team.get().is_some());
    let read = thread.messages_read.get();
    let has_come = || thread.mailbox.count() != read;
    let over = || has_come() || had_team && is_in_child(member);
    let mut may_retire = pool::lends_workers();
    // The usual wait is for the next region, and is over in a moment.
    member.scheduler().spin_until(&has_come);
    while !over() {
        if may_retire && retires(member, &over) {
            return None;
        }
        member.scheduler().idle_until(None, || over() || pool::has_no_callers());
        may_retire = true;
    }
    if !has_come() {
        end_child();
    }
    thread.messages_read.set(read.wrapping_add(1));
    // SAFETY: the count has changed.
    Some(unsafe { thread.mailbox.read() }).filter(|message| !message.is_exit())
}

/// Waits until it is `over`, or the pool has said whether it can do without this worker.
#[inline(never)]
fn retires(member: Member, over: &dyn Fn() -> bool) -> bool {
    loop {
        member.scheduler().idle_until(Some(RETIRE_AFTER_NS), over);
        if let Some(verdict) = if over() { Some(false) } else { pool::may_retire(member.thread) } {
            return verdict;
        }
    }
}

/// A worker loses its team only by being the one thread of a forked child.
fn is_in_child(member: Member) -> bool {
    member.frame.team.get().is_none()
}

/// The code after the region was the primary's to run, and the child does not have that thread.
#[cold]
fn end_child() -> ! {
    sys::process::exit(0)
}

fn work(member: Member, message: &RegionStart) {
    sys::prefetch(message.first_argument());
    let Member { thread, frame } = member;
    let Some((team, number, setup)) = thread.lease.get().and_then(|(team, n)| Some((team, n, team.setup.get()?)))
    else {
        unreachable!("a worker gets messages only from its team");
    };
    // The line for the join travels while a short region runs.
    sys::prefetch_for_write(team.signals(number));
    frame.assign(Some(team), number, message.size.into(), message.region());
    member.set_crowded(setup.is_crowded);
    thread.tasks.parker.signals.adopt();
    member.fork(team, message);
    thread.bounds.set(setup.bounds);
    thread.set_wait_policy(setup.wait);
    thread.tasks.waiter.is_primary_idle.set(setup.is_primary_idle);
    frame.nesting.set(setup.nesting);
    frame.dialect.set(message.dialect);
    // SAFETY: the task is implicit.
    unsafe { thread.tasks.switch_to(&thread.root().frame.implicit) };
    member.enter(setup.icvs, setup.group);
    setup.float.impose();
    if setup.places_threads {
        take_place(member, setup.placement, setup.bind);
    }
    announce_work(member, message, setup.has_loop);
    if setup.has_loop {
        member.begin_loop(team.first_loop.get());
    }
    // SAFETY: the primary vouched for the message, and waits for this thread's join.
    unsafe { message.call(thread, number) };
    member.report_work_end();
    member.scheduler().end_implicit();
    if !is_in_child(member) {
        member.join(team);
    }
    if is_in_child(member) {
        end_child();
    }
    frame.work.end_region(None);
}

#[cold]
pub(super) fn take_place(member: Member, outer: Placement, clause: ProcBind) {
    member.frame.placement.set(member.thread.binding.enter(outer, clause, member.thread.position()));
}

pub(super) fn announce_work(member: Member, message: &RegionStart, has_loop: bool) {
    member.thread.emit(|| Event::WorkBegin {
        site: message.site(),
        team: member.thread.team_id(),
        number: member.number(),
        size: member.size(),
        has_loop,
    });
}
