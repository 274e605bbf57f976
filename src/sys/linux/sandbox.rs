//! Whether the program has confined itself since the library was loaded.
//!
//! libgomp reads the machine's files as it is loaded, so a program may then forbid itself to open any, on pain of
//! death. A filter that was there all along, such as a container's, has let the loader open the library itself.

use core::sync::atomic::{AtomicI32, Ordering::SeqCst};

static AT_LOAD: AtomicI32 = AtomicI32::new(0);

/// A second filter does not change the mode, but an ordinary user must give up new privileges to add one.
fn confinement() -> i32 {
    // SAFETY: these requests only ask.
    let ask = |request| unsafe { libc::prctl(request, 0usize, 0usize, 0usize, 0usize) }.max(0);
    match ask(libc::PR_GET_SECCOMP) {
        0 => 0,
        mode => mode + ask(libc::PR_GET_NO_NEW_PRIVS),
    }
}

pub fn note_load() {
    AT_LOAD.store(confinement(), SeqCst);
}

/// Whether a seccomp filter watches the calling thread. Some end the process for setting a CPU mask.
pub fn is_present() -> bool {
    confinement() != 0
}

pub fn has_appeared() -> bool {
    confinement() > AT_LOAD.load(SeqCst)
}
