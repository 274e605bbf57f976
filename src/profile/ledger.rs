//! One thread's records: finding the one for a site, and making it at first sight.

use super::format::{Activity, Calls, Record, Share, Site, Span, Thread};
use super::sites;
use super::store::{Chunk, Store, Use};
use hashbrown::HashTable;

/// A site, a team size and a member's number.
type Key = (usize, u32, u32);

struct Index<R: 'static>(HashTable<(Key, &'static R)>);

fn hash((site, size, number): Key) -> u64 {
    let mixed = (site as u64 ^ u64::from(size) << 48 ^ u64::from(number) << 32).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    mixed ^ mixed >> 32
}

impl<R> Index<R> {
    fn get(&self, key: Key) -> Option<&'static R> {
        self.0.find(hash(key), |entry| entry.0 == key).map(|entry| entry.1)
    }

    #[cold]
    fn insert(&mut self, key: Key, make: impl FnOnce() -> Option<&'static R>) -> Option<&'static R> {
        self.0.try_reserve(1, |entry| hash(entry.0)).ok()?;
        let record = make()?;
        self.0.insert_unique(hash(key), (key, record), |entry| hash(entry.0));
        Some(record)
    }
}

/// Appends a thread's totals.
struct Pen {
    store: &'static Store,
    id: u32,
    chunk: Chunk,
    /// Spares a thread from looking up each new site, over and over, once there is no room for it.
    is_full: bool,
}

impl Pen {
    fn append<R: Record>(&mut self, text: &[u8]) -> Option<&'static R> {
        let record = self.chunk.append(self.store, self.id, text);
        self.is_full |= record.is_none();
        record
    }
}

pub struct Ledger {
    pub thread: &'static Thread,
    pen: Pen,
    timeline: Option<Chunk>,
    sites: Index<Site>,
    calls: Index<Calls>,
    shares: Index<Share>,
}

impl Ledger {
    pub fn open(store: &'static Store, id: u32, timeline: bool) -> Option<Self> {
        let mut pen = Pen { store, id, chunk: Chunk::empty(Use::Totals), is_full: false };
        Some(Self {
            thread: pen.append(&[])?,
            pen,
            timeline: timeline.then(|| Chunk::empty(Use::Timeline)),
            sites: Index(HashTable::new()),
            calls: Index(HashTable::new()),
            shares: Index(HashTable::new()),
        })
    }

    pub fn has_timeline(&self) -> bool {
        self.timeline.is_some()
    }

    fn or_dropped<R>(&self, record: Option<R>) -> Option<R> {
        if record.is_none() {
            self.thread.dropped_totals.add(1);
        }
        record
    }

    pub fn note_site(&mut self, address: usize) {
        let key = (address, 0, 0);
        if self.sites.get(key).is_none() && !self.pen.is_full {
            self.sites.insert(key, || {
                let origin = sites::locate(address);
                let site: &Site = self.pen.append(&[origin.build_id.as_slice(), &origin.path].concat())?;
                site.address.set(address as u64);
                site.offset.set(origin.offset as u64);
                site.build_id_length.set(origin.build_id.len() as u64);
                site.path_length.set(origin.path.len() as u64);
                Some(site)
            });
        }
    }

    pub fn calls(&mut self, site: usize, size: u32) -> Option<&'static Calls> {
        let key = (site, size, 0);
        let found = self.calls.get(key).or_else(|| {
            self.note_site(site);
            self.calls.insert(key, || {
                let calls: &Calls = self.pen.append(&[])?;
                calls.site.set(site as u64);
                calls.size.set(size.into());
                calls.shortest.set(u64::MAX);
                Some(calls)
            })
        });
        self.or_dropped(found)
    }

    pub fn share(&mut self, site: usize, size: u32, number: u32) -> Option<&'static Share> {
        let key = (site, size, number);
        let found = self.shares.get(key).or_else(|| {
            self.shares.insert(key, || {
                let share: &Share = self.pen.append(&[])?;
                share.site.set(site as u64);
                share.size.set(size.into());
                share.number.set(number.into());
                Some(share)
            })
        });
        self.or_dropped(found)
    }

    pub fn span(&mut self, activity: Activity, detail: u32, site: usize, start: u64, end: u64) {
        let Some(chunk) = &mut self.timeline else { return };
        let Some(span) = chunk.append::<Span>(self.pen.store, self.pen.id, &[]) else {
            return self.thread.dropped_spans.add(1);
        };
        span.start.set(start);
        span.end.set(end);
        span.site.set(site as u64);
        // Last, so that a span cut short by a kill stands for nothing.
        span.activity.set(activity as u64 | u64::from(detail) << 8);
    }
}
