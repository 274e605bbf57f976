//! What Rust's start-up code changes, and a command must find as our caller left it.
//!
//! Before `main`, Rust ignores SIGPIPE and opens /dev/null on any standard stream that is closed.

use std::os::unix::process::CommandExt;
use std::process::Command;
use std::sync::OnceLock;

struct Inherited {
    sigpipe: libc::sighandler_t,
    stream_is_closed: [bool; 3],
}

static INHERITED: OnceLock<Inherited> = OnceLock::new();

#[used]
#[unsafe(link_section = ".init_array")]
static BEFORE_RUST_STARTS: extern "C" fn() = record;

extern "C" fn record() {
    // SAFETY: these calls only ask, and zeros are a valid `sigaction`.
    INHERITED.get_or_init(|| unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(libc::SIGPIPE, std::ptr::null(), &mut action);
        Inherited {
            sigpipe: if action.sa_sigaction == libc::SIG_IGN { libc::SIG_IGN } else { libc::SIG_DFL },
            stream_is_closed: [0, 1, 2].map(|stream| libc::fcntl(stream, libc::F_GETFD) == -1),
        }
    });
}

/// Restores SIGPIPE and the closed streams. Call this just before `exec`.
pub fn restore_all() {
    restore_sigpipe();
    let streams = INHERITED.get().into_iter().flat_map(|inherited| (0..).zip(inherited.stream_is_closed));
    for (stream, _) in streams.filter(|&(_, is_closed)| is_closed) {
        // SAFETY: the flag takes effect only in the next program.
        unsafe { libc::fcntl(stream, libc::F_SETFD, libc::FD_CLOEXEC) };
    }
}

/// Gives a child the signal dispositions that this program was given.
pub fn restore_signals(command: &mut Command) {
    // SAFETY: the closure reads a value that was set long before, and `signal` is safe after a fork.
    unsafe {
        command.pre_exec(|| {
            restore_sigpipe();
            Ok(())
        })
    };
}

fn restore_sigpipe() {
    if let Some(inherited) = INHERITED.get() {
        // SAFETY: the disposition is SIG_IGN or SIG_DFL.
        unsafe { libc::signal(libc::SIGPIPE, inherited.sigpipe) };
    }
}
