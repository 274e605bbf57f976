//! Which place and partition each thread of a team gets. Every thread works out its own, from the same inputs.

use super::{Placement, Places, Policy};

impl Places {
    /// The placement of thread `number` of `size`, whose primary had `outer`. The primary never moves.
    pub fn assign(&self, outer: Placement, policy: Policy, number: u32, size: u32) -> Placement {
        let outer = self.or_initial(outer);
        let Placement { first, count, .. } = outer;
        if count == 0 || size <= 1 {
            return outer;
        }
        let home = outer.place - first;
        let after_home = |steps: u32| first + (home + steps) % count;
        let taken = outer.taken.max(1);
        match policy {
            Policy::Primary => outer,
            Policy::Spread if size <= count => {
                let part = (Shares::new(count, size).holder(home) + number) % size;
                let (start, count) = Shares::new(count, size).share(part);
                let place = if number == 0 { outer.place } else { first + start };
                Placement { place, first: first + start, count, taken: 0, ..outer }
            }
            Policy::Spread => {
                let place = after_home(Shares::new(size, count).holder(number));
                Placement { place, first: place, count: 1, taken: 0, ..outer }
            }
            // A nested team steps over the places of the teams around it, for as long as that finds new ones.
            Policy::InTurn => {
                let stride = if taken.saturating_mul(size) <= count { taken } else { 1 };
                Placement { place: after_home(number * stride), taken: taken.saturating_mul(size).min(count), ..outer }
            }
            Policy::Balanced if outer.taken == 0 && home == 0 && count == self.count() => {
                Placement { place: self.balanced(number, size), taken: size.min(count), ..outer }
            }
            Policy::Close | Policy::Balanced => {
                Placement { place: after_home(Shares::new(size, count).holder(number)), ..outer }
            }
        }
    }

    /// Deals the threads to the cores a round at a time, skipping full cores, then numbers them core by core.
    fn balanced(&self, number: u32, size: u32) -> u32 {
        let (laps, mut left) = (size / self.count(), size % self.count());
        let mut rounds = 0;
        loop {
            let open = self.cores.iter().filter(|&&threads| threads > rounds).count() as u32;
            if left < open || open == 0 {
                break;
            }
            (left, rounds) = (left - open, rounds + 1);
        }
        let (mut place, mut rank) = (0, number);
        for &threads in &self.cores {
            let extra = u32::from(threads > rounds && left > 0);
            left -= extra;
            let share = laps * threads + rounds.min(threads) + extra;
            if rank < share {
                return place + Shares::new(share, threads).holder(rank);
            }
            (place, rank) = (place + threads, rank - share);
        }
        0
    }
}

/// Items dealt to holders in consecutive runs. The first holders get one more where it does not come out even.
struct Shares {
    each: u32,
    larger: u32,
}

impl Shares {
    fn new(items: u32, holders: u32) -> Self {
        Self { each: items / holders, larger: items % holders }
    }

    /// A holder's first item, and how many it has.
    fn share(&self, holder: u32) -> (u32, u32) {
        (holder * self.each + holder.min(self.larger), self.each + u32::from(holder < self.larger))
    }

    fn holder(&self, item: u32) -> u32 {
        match item.checked_sub(self.larger * (self.each + 1)) {
            None => item / (self.each + 1),
            Some(rest) => self.larger + rest / self.each.max(1),
        }
    }
}
