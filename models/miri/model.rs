//! What the programs and their `sys` take from the checker, made from `std` instead.

pub mod sampled {
    use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

    /// Relaxed, so that drawing a number hides no race.
    pub static STATE: AtomicU64 = AtomicU64::new(0);

    pub fn random(below: u32) -> u32 {
        (crate::hash::fold(crate::hash::fold(STATE.fetch_add(1, Relaxed))) % u64::from(below)) as u32
    }
}

pub mod kernel {
    use std::sync::{LazyLock, OnceLock, atomic::AtomicU32};
    use std::time::Instant;
    pub use {now as ticks, std::thread::yield_now};

    #[derive(Default)]
    pub struct Gate(OnceLock<()>);

    impl Gate {
        pub fn open(&self) {
            let _ = self.0.set(());
        }

        pub fn pass(&self) {
            self.0.wait();
        }
    }

    /// The gate opens when the thread has ended.
    pub fn spawn(body: impl FnOnce() + 'static) -> &'static Gate {
        struct Sent(Box<dyn FnOnce()>);
        // SAFETY: programs share plain variables on purpose, and Miri reports any race on them.
        unsafe impl Send for Sent {}
        let (body, ended) = (Sent(Box::new(body)), &*Box::leak(Box::<Gate>::default()));
        std::thread::spawn(move || {
            ({ body }.0)();
            ended.open();
        });
        ended
    }

    pub fn now() -> u64 {
        static START: LazyLock<Instant> = LazyLock::new(Instant::now);
        (1 << 40) + START.elapsed().as_nanos() as u64
    }

    /// The address of the calling thread's zeroed `T`. Every caller names the same type.
    pub fn locals<T>() -> usize {
        thread_local!(static BLOCK: std::cell::OnceCell<usize> = const { std::cell::OnceCell::new() });
        BLOCK.with(|block| *block.get_or_init(|| Box::into_raw(Box::<T>::new_zeroed()).expose_provenance()))
    }

    pub fn wait(word: &AtomicU32, expected: u32, timeout: Option<u64>) -> bool {
        let timeout = timeout.map(crate::real_sys::clock::timespec);
        let time = timeout.as_ref().map_or(std::ptr::null(), std::ptr::from_ref);
        // SAFETY: the word and the time outlast the call.
        let status = unsafe { libc::syscall(libc::SYS_futex, word.as_ptr(), libc::FUTEX_WAIT, expected, time) };
        status != 0 && std::io::Error::last_os_error().raw_os_error() == Some(libc::ETIMEDOUT)
    }

    pub fn wake(word: *const AtomicU32, count: u32) {
        // SAFETY: the word is only an address here.
        unsafe { libc::syscall(libc::SYS_futex, word, libc::FUTEX_WAKE, count.min(i32::MAX as u32)) };
    }
}
