//! The sites that a process has run, shared by its threads so that only the first has to ask the loader.

use crate::hash::scatter;
use crate::sync::AtomicRef;
use crate::sys::fingerprint::Fingerprint;
use crate::sys::origin::{self, Origin};

/// An outlined function at one address. It is never freed.
pub struct Site {
    address: usize,
    /// A hash of the origin, so the same wherever and however often the library is loaded.
    pub id: u64,
    /// `None` for code that is never unloaded.
    fingerprint: Option<Fingerprint>,
    older: Option<&'static Site>,
}

impl Site {
    /// Whether the code at the address, which the calling thread is about to run, is still this site's.
    pub fn is_current(&self) -> bool {
        self.fingerprint.as_ref().is_none_or(|fingerprint| fingerprint.matches(self.address))
    }
}

/// Lists that only grow, so that a fork at any moment leaves them whole.
pub struct Sites([AtomicRef<Site>; 256]);

impl Sites {
    pub const fn new() -> Self {
        Self([const { AtomicRef::new() }; 256])
    }

    /// The site at `address` now. `announce` gets one that is new; threads that race may each announce it.
    pub fn at(&self, address: usize, announce: impl FnOnce(u64, &Origin)) -> &'static Site {
        let head = &self.0[(scatter(address as u64) >> 56) as usize];
        let mut known = core::iter::successors(head.get(), |site| site.older);
        if let Some(site) = known.find(|site| site.address == address && site.is_current()) {
            return site;
        }

        let origin = origin::locate(address);
        let bytes = origin.path.iter().chain(&origin.build_id);
        let id = bytes.fold(scatter(origin.offset as u64), |id, &byte| scatter(id.rotate_left(23) ^ u64::from(byte)));
        announce(id, &origin);
        let fingerprint = origin.fingerprint.filter(|fingerprint| fingerprint.matches(address));
        loop {
            let older = head.get();
            if let Ok(site) = head.replace(older, Site { address, id, fingerprint: fingerprint.clone(), older }) {
                return site;
            }
        }
    }
}
