//! The primary's side of a region. When warm it allocates nothing, takes no lock and makes no system call.

use super::worker::{announce_work, take_place, worker_main};
use super::{known_libraries, size};
use crate::config;
use crate::dialect::Dialect;
use crate::events::{self, Event};
use crate::icv::Icvs;
use crate::sync::{SMALL_TEAM, awake};
use crate::sys::float::Controls;
use crate::task::Group;
use crate::team::{Clauses, Member, PrimaryState, RegionSetup, RegionStart, Thread};
use crate::workshare::Loop;
use core::sync::atomic::Ordering::SeqCst;

/// What a combined construct adds to a region.
#[derive(Clone, Copy, Default)]
pub struct Extras<'a> {
    pub first_loop: Option<&'a Loop>,
    pub group: Option<&'a Group>,
}

/// Runs a region, and returns its team's size.
///
/// # Safety
/// The message's function takes its arguments.
#[inline(always)]
pub unsafe fn run(thread: &'static Thread, message: &RegionStart, clauses: Clauses, extras: Extras) -> u32 {
    // SAFETY: by the contract above.
    unsafe {
        let member = start(thread, message, clauses, extras, false);
        let size = member.size();
        message.call(thread, 0);
        end(member);
        size
    }
}

/// Starts the rest of the team on a region, and enters it. The caller runs the body and calls `end`.
///
/// # Safety
/// The message's function takes its arguments, and they, the extras' group and the rare clauses' data last until `end`.
#[inline(always)]
pub unsafe fn begin(thread: &'static Thread, message: &RegionStart, clauses: Clauses, extras: Extras) -> Member {
    // SAFETY: by the contract above.
    unsafe { start(thread, message, clauses, extras, true) }
}

#[inline(always)]
unsafe fn start(
    thread: &'static Thread,
    message: &RegionStart,
    clauses: Clauses,
    extras: Extras,
    by_program: bool,
) -> Member {
    let bare = !clauses.rare && extras.first_loop.is_none() && extras.group.is_none();
    if bare
        && size::is_surely_one(thread, clauses.num_threads)
        && !events::are_heard()
        && !config::get().places_threads
        && (clauses.num_threads == 1 || known_libraries::is_ordinary_code(thread, message.site()))
    {
        return begin_alone(thread, message.dialect);
    }
    // SAFETY: by the contract of `begin`.
    unsafe { begin_in_general(thread, message, clauses, extras, by_program) }
}

/// The short way into a team of one, for when nothing else is asked of the region.
#[inline(always)]
fn begin_alone(thread: &'static Thread, dialect: Dialect) -> Member {
    let outer = thread.member().frame;
    let (member, mut icvs) = (Member { thread, frame: outer.inner() }, thread.icvs());
    icvs.descend();
    member.frame.assign_alone();
    member.frame.nesting.set(outer.nesting_inside(1));
    member.frame.is_bare.set(true);
    member.frame.take_dialect(dialect);
    member.enter(icvs, core::ptr::null());
    member
}

#[inline(never)]
unsafe fn begin_in_general(
    thread: &'static Thread,
    message: &RegionStart,
    clauses: Clauses,
    extras: Extras,
    by_program: bool,
) -> Member {
    thread.prefetch_mailbox();
    let outer = thread.member().frame;
    let member = Member { thread, frame: outer.inner() };
    let (frame, mut icvs) = (member.frame, thread.icvs());
    let wanted = size::choose(thread, frame, &icvs, clauses.num_threads, message.site());
    icvs.descend();
    let team = (wanted > 1 && crate::sys::can_lead_team()).then(|| full_team(thread, wanted)).flatten();
    let size = team.map_or(1, |(_, size)| size);
    if clauses.rare {
        // SAFETY: by the contract of `begin`.
        unsafe { apply_rare_clauses(thread, &mut icvs, clauses.num_threads, size) };
    }
    let nesting = outer.nesting_inside(size);
    let group = extras.group.map_or(core::ptr::null(), |group| group);
    let config = config::get();
    frame.nesting.set(nesting);
    frame.is_bare.set(false);
    thread.emit(|| Event::RegionBegin {
        site: message.site(),
        size,
        requested: clauses.num_threads.max(wanted),
        by_program,
    });
    if let Some((team, size)) = team {
        let is_crowded = size as usize > config.cpus.len() || size > SMALL_TEAM && awake::outnumber_cpus();
        let setup = RegionSetup {
            icvs,
            nesting,
            bounds: size::bounds(thread),
            wait: thread.tasks.waiter.own_policy.get(),
            float: Controls::current(),
            group,
            is_crowded,
            is_primary_idle: thread.tasks.waiter.has_been_idle(),
            has_loop: extras.first_loop.is_some(),
            places_threads: config.places_threads,
            bind: clauses.bind,
            placement: outer.placement.get(),
        };
        launch(member, team, message.for_region(team.next_region.get(), size), &setup, extras);
    } else {
        frame.assign_alone();
        frame.take_dialect(message.dialect);
    }
    member.enter(icvs, group);
    if config.places_threads {
        take_place(member, outer.placement.get(), clauses.bind);
    }
    announce_work(member, message, extras.first_loop.is_some());
    if let Some(&first_loop) = extras.first_loop {
        member.begin_loop(first_loop);
    }
    member
}

fn full_team(thread: &'static Thread, wanted: u32) -> Option<(&'static PrimaryState, u32)> {
    let (team, size) = thread.take_team(wanted, worker_main);
    if size == 1 {
        thread.cache_team(team);
    }
    (size > 1).then_some((team, size))
}

fn launch(member: Member, state: &'static PrimaryState, start: RegionStart, setup: &RegionSetup, extras: Extras) {
    let team = &state.team;
    // SAFETY: every worker has joined the team's last region, and hears of this one only below.
    unsafe {
        // Writing only what has changed leaves these lines in the workers' caches.
        if team.setup.get().as_ref() != Some(setup) {
            team.setup.set(Some(*setup));
        }
        if let Some(&first_loop) = extras.first_loop.filter(|&&first_loop| first_loop != team.first_loop.get()) {
            team.first_loop.set(first_loop);
        }
    }
    member.frame.primary.set(Some(state));
    member.frame.assign(Some(team), 0, start.size.into(), start.region());
    member.set_crowded(setup.is_crowded);
    member.frame.float.set(setup.float);
    member.frame.dialect.set(start.dialect);
    member.fork(team, &start);
    member.frame.shared.set(start.first_argument());
}

#[cold]
unsafe fn apply_rare_clauses(thread: &Thread, icvs: &mut Icvs, asked: u32, size: u32) {
    let rare = thread.rare_clauses.take();
    // SAFETY: the list and the message outlast the region, and so every task that inherits these ICVs.
    unsafe {
        if let Some([next, rest @ ..]) = rare.nested_sizes.map(|sizes| sizes.as_ref()) {
            icvs.num_threads = *next;
            icvs.set_nested_sizes(rest);
        }
        if let Some(strict) = rare.strict.filter(|_| size < asked) {
            size::complain(strict.fatal, strict.message.map_or(c"", |message| message.as_ref()), asked, size);
        }
    }
}

/// Puts the primary back in its place outside a region.
#[inline(always)]
pub(super) fn restore_binding(thread: &'static Thread) {
    if config::get().places_threads {
        thread.binding.leave(thread.placement(), thread.nesting().level);
    }
}

/// Waits for the team and its tasks, and leaves the region.
#[inline(always)]
pub fn end(member: Member) {
    let frame = member.frame;
    if frame.is_bare.get() && frame.position.queues.get().is_none() && frame.work.is_untouched() {
        frame.restore_float();
        member.leave();
    } else {
        end_in_general(member);
    }
}

#[inline(never)]
fn end_in_general(member: Member) {
    let Member { thread, frame } = member;
    member.report_work_end();
    member.scheduler().end_implicit();
    match frame.team.get().and(frame.primary.get()) {
        Some(state) => join(member, state),
        None => frame.work.end_region(None),
    }
    size::release(frame);
    frame.restore_float();
    member.leave();
    if frame.nesting.get().active_level > 1 {
        thread.tasks.waiter.set_team_crowded(thread.member().frame.is_crowded.get());
    }
    restore_binding(thread);
    thread.emit(|| Event::RegionEnd);
}

#[inline(always)]
fn join(member: Member, state: &'static PrimaryState) {
    let (team, agreed) = (&state.team, member.join(&state.team));
    // The caller is about to read its results.
    crate::sys::prefetch_for_write(member.frame.shared.get());
    if member.frame.team.get().is_none() {
        // A task that ran during the join has forked, and this is the child.
        return member.frame.work.end_region(None);
    }
    let position = &member.frame.position;
    let mut last_used = (position.phase.get() + 1).max(position.region.get() + member.frame.work.singles.get());
    member.frame.work.end_region(Some(&team.constructs));
    if !agreed {
        team.constructs.reset();
        last_used = last_used.max(team.last_barrier()).max(team.next_single().load(SeqCst));
    }
    state.next_region.set(last_used + 1);
    member.thread.cache_team(state);
}
