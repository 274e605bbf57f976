//! Runs the profiled command, and outlives it however it is stopped.

use std::ffi::{c_int, c_void};
use std::io;
use std::process::{Command, ExitStatus};
use std::sync::atomic::{AtomicI32, Ordering::SeqCst};

const RELAYED: [c_int; 6] = [libc::SIGHUP, libc::SIGINT, libc::SIGQUIT, libc::SIGTERM, libc::SIGUSR1, libc::SIGUSR2];

/// The child's process id: 0 until the child has started, and -1 once it has ended.
static CHILD: AtomicI32 = AtomicI32::new(0);
/// A signal that came before the child's id was known.
static EARLY: AtomicI32 = AtomicI32::new(0);

extern "C" fn relay(signal: c_int, cause: *mut libc::siginfo_t, _: *mut c_void) {
    // SAFETY: the kernel passes a valid cause, and every call here is async-signal-safe.
    unsafe {
        match CHILD.load(SeqCst) {
            0 => EARLY.store(signal, SeqCst),
            -1 => {
                libc::signal(signal, libc::SIG_DFL);
                libc::raise(signal);
            }
            // The terminal has already signalled the whole foreground group.
            _ if (*cause).si_code == libc::SI_KERNEL && signal != libc::SIGHUP => {}
            child => _ = libc::kill(child, signal),
        }
    }
}

pub fn run(command: &mut Command) -> io::Result<ExitStatus> {
    for signal in RELAYED {
        // SAFETY: an action is plain data, and the handler has the signature that SA_SIGINFO asks for.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            libc::sigaction(signal, std::ptr::null(), &mut action);
            // What was ignored, as under nohup, stays ignored for the child.
            if action.sa_sigaction != libc::SIG_IGN {
                (action.sa_sigaction, action.sa_flags) =
                    (relay as *const () as usize, libc::SA_SIGINFO | libc::SA_RESTART);
                libc::sigaction(signal, &action, std::ptr::null_mut());
            }
        }
    }
    let status = command.spawn().and_then(|mut child| {
        CHILD.store(child.id() as i32, SeqCst);
        if let signal @ 1.. = EARLY.load(SeqCst) {
            // SAFETY: the id is our child's, which has not been waited for.
            unsafe { libc::kill(child.id() as i32, signal) };
        }
        child.wait()
    });
    CHILD.store(-1, SeqCst);
    status
}
