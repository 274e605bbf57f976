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
pub type Key = (u64, u32, u32);

pub struct Index<V>(HashTable<(Key, V)>);

fn hash((site, size, number): Key) -> u64 {
    crate::hash::fold(site ^ u64::from(size) << 48 ^ u64::from(number) << 32)
}

impl<V> Index<V> {
    pub const fn new() -> Self {
        Self(HashTable::new())
    }

    pub fn get(&mut self, key: Key) -> Option<&mut V> {
        self.0.find_mut(hash(key), |entry| entry.0 == key).map(|entry| &mut entry.1)
    }

    pub fn set(&mut self, key: Key, value: V) {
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

/// What an address led to.
pub struct Shortcut<T> {
    site: &'static Site,
    /// When the site was last known to be current.
    checked: u64,
    found: T,
}

impl<T: Copy> Shortcut<T> {
    pub fn new(site: &'static Site, found: T) -> Self {
        Self { site, checked: 0, found }
    }

    #[inline]
    pub fn if_current(&mut self, time: u64) -> Option<T> {
        if time.wrapping_sub(self.checked) >= SHORTEST_RELOAD {
            self.checked = self.site.is_current().then_some(time)?;
        }
        Some(self.found)
    }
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
    details: Chunk,
    timeline: Option<Chunk>,
    sites: &'static Sites,
    by_address: Index<Shortcut<Account>>,
    by_id: Index<Account>,
}

impl Ledger {
    pub fn open(store: &'static Store, sites: &'static Sites, id: u32, timeline: bool) -> Option<Self> {
        let mut pen = Pen { store, id, chunk: Chunk::empty(Use::Totals) };
        let (by_address, by_id) = (Index::new(), Index::new());
        let timeline = timeline.then(|| Chunk::empty(Use::Timeline));
        let details = Chunk::empty(Use::Details);
        Some(Self { thread: pen.append(&[])?, pen, details, timeline, sites, by_address, by_id })
    }

    pub fn has_timeline(&self) -> bool {
        self.timeline.is_some()
    }

    /// The account for the code that this thread is about to run, and the time.
    #[inline]
    pub fn enter(&mut self, address: usize, size: u32, number: u32) -> (Account, u64) {
        let (known, time) = (self.by_address.get((address as u64, size, number)), now());
        match known.and_then(|known| known.if_current(time)) {
            Some(account) => (account, time),
            None => (self.find(address, size, number), now()),
        }
    }

    pub fn site_at(&mut self, address: usize) -> &'static Site {
        self.sites.at(address, |id, origin| self.pen.describe_site(id, origin))
    }

    /// A new record of a caller or a construct. One that finds no room is counted.
    pub fn append_detail<R: Record>(&mut self, text: &[u8]) -> Option<&'static R> {
        let record = self.details.append(self.pen.store, self.pen.id, text);
        self.thread.dropped_totals.add(record.is_none().into());
        record
    }

    #[cold]
    fn find(&mut self, address: usize, size: u32, number: u32) -> Account {
        let site = self.site_at(address);
        let key = (site.id, size, number);
        let account = self.by_id.get(key).copied().unwrap_or_else(|| self.pen.open_account(key));
        self.by_id.set(key, account);
        self.by_address.set((address as u64, size, number), Shortcut::new(site, account));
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
