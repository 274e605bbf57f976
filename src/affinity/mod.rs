//! Binds threads to places, and says so where that was asked for.

pub mod display;
mod parting;

pub use parting::leave_shared_cpu;

use crate::config::{self, Config};
use crate::dialect::Dialect;
use crate::places::{Placement, Policy, cpu_list};
use crate::settings::ProcBind;
use crate::sys::{cpus, errno::Errno};
use alloc::vec::Vec;
use core::cell::Cell;
use core::sync::atomic::{AtomicU8, Ordering::SeqCst};

/// What this module remembers about one OS thread. It lives in the thread's state.
#[derive(Default)]
pub struct Binding {
    /// The CPUs that monomp last asked for, so that a thread that stays put makes no system call.
    asked: Cell<Option<&'static [u32]>>,
    made: Cell<Option<Made>>,
    displayed: Cell<Option<Occasion>>,
}

/// A change that monomp made to a thread's mask.
struct Made {
    before: Vec<u32>,
    /// As the kernel reports it. Any other mask is the application's doing.
    after: Vec<u32>,
}

/// What decides a team's affinity. When it changes, it changes for the whole team, so all its threads display.
type Occasion = (Position, Placement, Option<Policy>);

/// A thread's position in the region that it is entering.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Position {
    pub level: u32,
    pub number: u32,
    pub size: u32,
    /// The primary's number in the enclosing region.
    pub ancestor: u32,
    pub team_number: u32,
    pub team_count: u32,
    pub dialect: Dialect,
}

impl Binding {
    /// Called by each thread of a region, the primary and teams of one too, if `Config::places_threads`.
    /// `outer` is the primary's placement outside the region, and `clause` is `False` where there is none.
    pub fn enter(&self, outer: Placement, clause: ProcBind, position: Position) -> Placement {
        let config = config::get();
        let asked = match clause {
            ProcBind::False => default_binding(outer, position.level.saturating_sub(1)),
            clause => clause,
        };
        let policy = (config.places.count() > 0).then(|| policy(config, asked, position.dialect));
        let outer = config.places.or_initial(outer);
        let mut placement =
            policy.map_or(outer, |policy| config.places.assign(outer, policy, position.number, position.size));
        let past_the_list = position.level as usize >= config.settings.proc_bind.len();
        if position.dialect.hands_down_proc_bind() && clause != ProcBind::False && past_the_list {
            placement.handed_down = Some(clause);
        }
        self.settle(config, placement, position.number);
        if config.settings.display_affinity {
            let occasion = Some((position, outer, policy));
            if self.displayed.replace(occasion) != occasion {
                display::print(b"", position);
            }
        }
        placement
    }

    /// Called by the initial thread of each team in a `teams` region, if `Config::places_threads`.
    pub fn enter_league(&self, outer: Placement, team_number: u32, team_count: u32) -> Placement {
        let config = config::get();
        let policy = policy(config, config.settings.affinity.teams.unwrap_or(ProcBind::Spread), Dialect::Llvm);
        let placement = config.places.assign(outer, policy, team_number, team_count);
        self.settle(config, placement, 0);
        placement
    }

    /// Called by the primary after a region or a league, if `Config::places_threads`, with its placement and
    /// level outside it.
    pub fn leave(&self, outer: Placement, level: u32) {
        let config = config::get();
        // A team's or a target region's initial thread is at level 0 too, but has a placement.
        if level == 0 && outer.count == 0 && config.settings.affinity.reset {
            self.undo();
        } else {
            self.settle(config, config.places.or_initial(outer), 0);
        }
    }

    /// The thread's place. An initial thread that has run no region yet is bound now, so that the answer is true.
    pub fn place(&self, placement: Placement) -> Option<u32> {
        let config = config::get();
        let initial = placement.count == 0;
        if config.places.count() == 0 || initial && config.settings.affinity.reset {
            return None;
        }
        let placement = config.places.or_initial(placement);
        if initial {
            self.settle(config, placement, 0);
        }
        Some(placement.place)
    }

    #[inline]
    fn settle(&self, config: &'static Config, placement: Placement, number: u32) {
        let cpus = config.places.cpus(placement.place).unwrap_or(&config.cpus);
        if !config.sets_masks() {
            self.undo();
        } else if !self.asked.replace(Some(cpus)).is_some_and(|asked| core::ptr::eq(asked, cpus)) {
            Errno::preserved(|| self.bind(config, cpus, number));
        }
    }

    #[cold]
    fn bind(&self, config: &Config, wanted: &[u32], number: u32) {
        let now = cpus::allowed();
        let before = match self.made.take() {
            Some(made) if made.after == now => made.before,
            // A worker's first mask is only what it inherited from a thread that may have been bound.
            _ if number > 0 => config.mask.clone(),
            _ => now,
        };
        let outcome = cpus::confine_self(wanted);
        self.made.set(Some(Made { before, after: cpus::allowed() }));
        let list = || cpu_list::show(wanted, Dialect::Llvm);
        match outcome {
            Err(_) if config.settings.affinity.quiet => {}
            Err(cause) => warn_once!("cannot bind a thread to CPUs {}: {cause}; it runs unbound", list()),
            Ok(()) if config.settings.affinity.verbose => {
                let (pid, tid) = (crate::sys::process::id(), crate::sys::thread::id());
                let list = list();
                crate::report::say(format_args!(
                    "KMP_AFFINITY: pid {pid} tid {tid} thread {number} bound to OS proc set {list}"
                ));
            }
            Ok(()) => {}
        }
    }

    fn undo(&self) {
        self.asked.set(None);
        if let Some(made) = self.made.take().filter(|made| made.after == cpus::allowed()) {
            cpus::restore_self(&made.before);
        }
    }

    /// Sets a mask on the application's behalf, so that a fork leaves it alone.
    pub fn set_for_application(&self, cpus: &[u32]) -> Result<(), Errno> {
        cpus::confine_self(cpus).map(|()| self.made.set(None))
    }

    /// Makes this fit for another OS thread.
    pub fn forget(&self) {
        self.asked.set(None);
        self.made.set(None);
        self.displayed.set(None);
    }

    /// In a forked child: undoes a binding that monomp made, but not a mask that the application set.
    pub fn undo_in_child(&self) {
        self.displayed.set(None);
        self.undo();
    }
}

/// The binding of a region that has no clause, for a thread with this placement at this level.
pub fn default_binding(placement: Placement, level: u32) -> ProcBind {
    let config = config::get();
    match config.places.count() {
        0 => ProcBind::False,
        _ => placement.handed_down.unwrap_or_else(|| config.settings.proc_bind_at(level)),
    }
}

fn policy(config: &Config, asked: ProcBind, dialect: Dialect) -> Policy {
    match asked {
        ProcBind::Primary => Policy::Primary,
        ProcBind::Close => Policy::Close,
        ProcBind::Spread => Policy::Spread,
        ProcBind::True | ProcBind::False => config.places.own_policy.unwrap_or_else(|| meaning_of_true(dialect)),
    }
}

/// The first region to ask decides for the process, or threads would move whenever code from the other compiler took
/// its turn.
fn meaning_of_true(dialect: Dialect) -> Policy {
    const UNDECIDED: u8 = u8::MAX;
    static SPREADS: AtomicU8 = AtomicU8::new(UNDECIDED);
    let own = dialect.true_binding_spreads().into();
    let first = SPREADS.fetch_update(SeqCst, SeqCst, |first| (first == UNDECIDED).then_some(own));
    if first.err().unwrap_or(own) == 0 { Policy::Close } else { Policy::Spread }
}
