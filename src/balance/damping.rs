//! What keeps shares from flapping. Loads are in thousandths of a CPU, and time is in periods.
#![forbid(unsafe_code)]

/// A share grows only after there has been room for this long. It shrinks at once, since crowding costs more than an
/// idle CPU.
const GROWTH_DELAY: u8 = 4;
/// A caller that has been idle this long cannot flap, so it follows at once and starts its next work at the right size.
const AT_REST: u8 = 10;
/// After twice that rest, it does so for its first few busy periods too, each of which uses up this much.
const REST_PER_BUSY_PERIOD: u8 = 3;

/// The whole CPUs that a load stands for. It must exceed `before` by `rise`, or fall short by `fall`, to change that.
pub fn whole_cpus(before: u32, load: i64, rise: i64, fall: i64) -> u32 {
    let (held, rounded) = (1000 * i64::from(before), |load: i64| (load.max(0) / 1000) as u32);
    match load {
        _ if load >= held + rise => rounded(load + 1000 - rise),
        _ if load < held - fall => rounded(load + fall),
        _ => before,
    }
}

#[derive(Clone, Copy)]
pub struct Damper {
    pub share: u32,
    /// How long there has been room to grow, and the least that there was.
    room_for: u8,
    least_room: u32,
    rest: u8,
}

impl Damper {
    pub fn new(share: u32) -> Self {
        Self { share, room_for: 0, least_room: 0, rest: 2 * AT_REST }
    }

    pub fn follow(&mut self, proposal: u32, is_busy: bool) {
        self.rest =
            if is_busy { self.rest.saturating_sub(REST_PER_BUSY_PERIOD) } else { (self.rest + 1).min(2 * AT_REST) };
        self.least_room = if self.room_for == 0 { proposal } else { self.least_room.min(proposal) };
        self.room_for += 1;
        if proposal <= self.share || self.rest >= AT_REST {
            (self.share, self.room_for) = (proposal, 0);
        } else if self.room_for == GROWTH_DELAY {
            // While the room is still growing, the share follows it a period behind.
            (self.share, self.least_room) = (self.least_room, proposal);
            self.room_for = if proposal > self.share { GROWTH_DELAY - 1 } else { 0 };
        }
    }
}
