//! `teams` on the host. Each team has an initial thread, at level 0, which runs on a thread that exists.

use super::fork::{self, Extras};
use super::size;
use crate::config;
use crate::events::Event;
use crate::icv::Icvs;
use crate::places::Placement;
use crate::settings::NO_LIMIT;
use crate::team::{Clauses, LeaguePosition, Member, RegionStart, Teams, Thread};
use core::sync::atomic::{AtomicU32, Ordering::SeqCst};

/// What the program has set for `teams` constructs; 0 leaves it to the environment.
static NUM_TEAMS: AtomicU32 = AtomicU32::new(0);
static TEAMS_THREAD_LIMIT: AtomicU32 = AtomicU32::new(0);

impl Teams {
    pub fn set_defaults(self) {
        for (setting, value) in [(&NUM_TEAMS, self.count), (&TEAMS_THREAD_LIMIT, self.thread_limit)] {
            if value != 0 {
                setting.store(value, SeqCst);
            }
        }
    }

    fn or(self, other: Self) -> Self {
        let either = |first, second| if first != 0 { first } else { second };
        Self { count: either(self.count, other.count), thread_limit: either(self.thread_limit, other.thread_limit) }
    }

    /// Fills in what the clauses leave open.
    pub fn or_defaults(self) -> Self {
        let settings = &config::get().settings;
        self.or(Self { count: NUM_TEAMS.load(SeqCst), thread_limit: TEAMS_THREAD_LIMIT.load(SeqCst) })
            .or(Self { count: settings.num_teams, thread_limit: settings.teams_thread_limit })
    }

    pub fn limit(self, icvs: &mut Icvs) {
        if self.thread_limit != 0 {
            icvs.thread_limit = self.thread_limit.min(NO_LIMIT);
        }
    }

    /// For code that runs each team's body in a loop of its own: turns the current initial thread into the
    /// `first` team or the next. False when there are no more.
    ///
    /// # Safety
    /// The thread is an initial thread, outside its parallel regions.
    pub unsafe fn step(self, member: Member, first: bool) -> bool {
        let mut next = LeaguePosition { number: member.league().number + 1, ..member.league() };
        if first {
            let teams = self.or_defaults();
            member.thread.change_icvs(|icvs| teams.limit(icvs));
            (next.number, next.count) = (0, teams.count.max(1));
        }
        let more = next.number < next.count;
        let next = if more { next } else { LeaguePosition { number: 0, count: 1, ..next } };
        // SAFETY: by the contract above, the contention group has no other thread.
        unsafe { member.frame.contention_group().league.set(next) };
        more
    }
}

/// Runs the body of one team of a league or, with `None`, of a `target` construct.
pub fn run_as_initial_thread(thread: &'static Thread, icvs: Icvs, league: Option<LeaguePosition>, body: impl FnOnce()) {
    thread.tell_tool(|| Event::InitialTaskBegin(league.map(|league| league.number)));
    let outer = thread.member().frame;
    let member = Member { thread, frame: outer.inner() };
    member.frame.begin_initial_thread(league.unwrap_or(LeaguePosition::ALONE));
    member.frame.placement.set(outer.placement.get());
    member.frame.dialect.set(outer.dialect.get());
    member.enter(icvs, core::ptr::null());
    body();
    member.report_construct_end();
    member.scheduler().end_implicit();
    thread.tell_tool(|| Event::InitialTaskEnd);
    member.frame.work.end_region(None);
    member.leave();
}

struct Work<'a> {
    message: &'a RegionStart,
    icvs: Icvs,
    count: u32,
    placement: Placement,
}

impl Work<'_> {
    /// Runs the teams that fall to one of `threads` threads.
    fn run_share(&self, thread: &'static Thread, first: u32, threads: u32) {
        for number in (first..self.count).step_by(threads as usize) {
            let league = LeaguePosition { number, count: self.count, concurrent: threads > 1 };
            run_as_initial_thread(thread, self.icvs, Some(league), || {
                if config::get().places_threads && self.message.dialect.runs_teams_at_once() {
                    thread.set_placement(thread.binding.enter_league(self.placement, number, self.count));
                }
                // SAFETY: the caller of `run_teams` vouched for the message.
                unsafe { self.message.call(thread, 0) };
            });
        }
    }
}

unsafe extern "C" fn run_share(work: *mut u8) {
    let Some(member) = Thread::if_known().map(Thread::member) else { unreachable!("a team's thread has a state") };
    // SAFETY: `run_teams` passes its `Work`, which outlasts the region.
    unsafe { &*work.cast::<Work>() }.run_share(member.thread, member.number(), member.size());
}

/// Runs a `teams` construct.
///
/// # Safety
/// The message's function takes its arguments.
pub unsafe fn run_teams(thread: &'static Thread, message: &RegionStart, clauses: Teams) {
    let (teams, mut icvs) = (clauses.or_defaults(), thread.icvs());
    let (count, mut at_once) = (teams.count.max(1), 1);
    teams.limit(&mut icvs);
    if message.dialect.runs_teams_at_once() {
        let threads = size::promise(thread);
        // Teams that run side by side would add to a reduction in any order.
        at_once = if config::get().settings.deterministic_reduction { 1 } else { count.min(threads) };
        icvs.num_threads = (threads / at_once).max(1).min(icvs.thread_limit);
    }
    let mut work = Work { message, icvs, count, placement: thread.placement() };
    thread.tell_tool(|| Event::LeagueBegin { count });
    if at_once == 1 {
        work.run_share(thread, 0, 1);
        fork::restore_binding(thread);
    } else {
        let share = RegionStart::with_data(run_share, (&raw mut work).cast(), message.dialect);
        let clauses = Clauses { num_threads: at_once, ..Clauses::default() };
        // SAFETY: `run_share` takes a `Work`.
        unsafe { fork::run(thread, &share, clauses, Extras::default()) };
    }
    thread.tell_tool(|| Event::LeagueEnd);
}
