//! One thread's records: finding the one for a site, and making it at first sight.

use super::format::{self, Activity, Calls, Record, Share, Span, Thread};
use super::sites::{Site, Sites};
use super::store::{Chunk, Store, Use};
use crate::sys::clock::now;
use crate::sys::origin::Origin;
use hashbrown::HashTable;

/// In nanoseconds, less than it takes to unload one library and load another, which is a dozen system calls. A site
/// that was current this recently still is.
const SHORTEST_RELOAD: u64 = 5000;

/// A site's address or id, a team size and a member's number. A task's size is 0.
type Key = (u64, u32, u32);

struct Index<V>(HashTable<(Key, V)>);

fn hash((site, size, number): Key) -> u64 {
    crate::hash::fold(site ^ u64::from(size) << 48 ^ u64::from(number) << 32)
}

impl<V> Index<V> {
    fn get(&mut self, key: Key) -> Option<&mut V> {
        self.0.find_mut(hash(key), |entry| entry.0 == key).map(|entry| &mut entry.1)
    }

    fn set(&mut self, key: Key, value: V) {
        if self.0.try_reserve(1, |entry| hash(entry.0)).is_ok() {
            self.0.entry(hash(key), |entry| entry.0 == key, |entry| hash(entry.0)).insert((key, value));
        }
    }
}

/// Where a thread adds up its part at one site. A record is `None` if the file had no room for it.
#[derive(Clone, Copy, Default)]
pub struct Account {
    pub site: u64,
    /// Only the primary has this.
    pub calls: Option<&'static Calls>,
    pub share: Option<&'static Share>,
}

/// The account that an address led to.
struct Shortcut {
    site: &'static Site,
    /// When the site was last known to be current.
    checked: u64,
    account: Account,
}

/// Appends a thread's totals.
struct Pen {
    store: &'static Store,
    id: u32,
    chunk: Chunk,
}

impl Pen {
    fn append<R: Record>(&mut self, text: &[u8]) -> Option<&'static R> {
        self.chunk.append(self.store, self.id, text)
    }

    fn describe_site(&mut self, id: u64, origin: &Origin) {
        if let Some(site) = self.append::<format::Site>(&[origin.build_id.as_slice(), &origin.path].concat()) {
            site.id.set(id);
            site.offset.set(origin.offset as u64);
            site.build_id_length.set(origin.build_id.len() as u64);
            site.path_length.set(origin.path.len() as u64);
        }
    }

    fn open_account(&mut self, (site, size, number): Key) -> Account {
        let calls = (size > 0 && number == 0).then(|| self.append::<Calls>(&[])).flatten();
        if let Some(calls) = calls {
            calls.site.set(site);
            calls.size.set(size.into());
            calls.shortest.set(u64::MAX);
        }
        let share = (size > 0).then(|| self.append::<Share>(&[])).flatten();
        if let Some(share) = share {
            share.site.set(site);
            share.size.set(size.into());
            share.number.set(number.into());
        }
        Account { site, calls, share }
    }
}

pub struct Ledger {
    pub thread: &'static Thread,
    pen: Pen,
    timeline: Option<Chunk>,
    sites: &'static Sites,
    by_address: Index<Shortcut>,
    by_id: Index<Account>,
}

impl Ledger {
    pub fn open(store: &'static Store, sites: &'static Sites, id: u32, timeline: bool) -> Option<Self> {
        let mut pen = Pen { store, id, chunk: Chunk::empty(Use::Totals) };
        let (by_address, by_id) = (Index(HashTable::new()), Index(HashTable::new()));
        let timeline = timeline.then(|| Chunk::empty(Use::Timeline));
        Some(Self { thread: pen.append(&[])?, pen, timeline, sites, by_address, by_id })
    }

    pub fn has_timeline(&self) -> bool {
        self.timeline.is_some()
    }

    /// The account for the code that this thread is about to run, and the time.
    #[inline]
    pub fn enter(&mut self, address: usize, size: u32, number: u32) -> (Account, u64) {
        let (known, time) = (self.by_address.get((address as u64, size, number)), now());
        match known {
            Some(known) if time - known.checked < SHORTEST_RELOAD => (known.account, time),
            Some(known) if known.site.is_current() => {
                known.checked = time;
                (known.account, time)
            }
            _ => (self.find(address, size, number), now()),
        }
    }

    #[cold]
    fn find(&mut self, address: usize, size: u32, number: u32) -> Account {
        let site = self.sites.at(address, |id, origin| self.pen.describe_site(id, origin));
        let key = (site.id, size, number);
        let account = self.by_id.get(key).copied().unwrap_or_else(|| self.pen.open_account(key));
        self.by_id.set(key, account);
        self.by_address.set((address as u64, size, number), Shortcut { site, checked: 0, account });
        account
    }

    pub fn span(&mut self, activity: Activity, detail: u32, site: u64, start: u64, end: u64) {
        let Some(chunk) = &mut self.timeline else { return };
        let Some(span) = chunk.append::<Span>(self.pen.store, self.pen.id, &[]) else {
            return self.thread.dropped_spans.add(1);
        };
        span.start.set(start);
        span.end.set(end);
        span.site.set(site);
        // Last, so that a span cut short by a kill stands for nothing.
        span.activity.set(activity as u64 | u64::from(detail) << 8);
    }
}
