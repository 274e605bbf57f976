//! OS threads.

use super::{cpus, errno::Errno, modules, sandbox};
use core::ffi::{CStr, c_void};
use core::mem::MaybeUninit;
use core::sync::atomic::{AtomicU32, AtomicUsize, Ordering::SeqCst};

const SMALLEST_STACK: usize = 128 << 10;

/// libomp follows `ulimit -s` up to this.
const LARGEST_LLVM_STACK: usize = 64 << 20;

/// A `pthread_t`, which is a number in glibc and a pointer in musl.
pub type Handle = usize;

pub fn yield_now() {
    // SAFETY: `sched_yield` has no preconditions.
    unsafe { libc::sched_yield() };
}

/// The kernel's id for the calling thread.
pub fn id() -> i32 {
    // SAFETY: this call has no arguments and cannot fail. Its wrapper is newer than the oldest glibc we load on.
    unsafe { libc::syscall(libc::SYS_gettid) as i32 }
}

pub fn own_handle() -> Handle {
    // SAFETY: `pthread_self` has no preconditions.
    unsafe { libc::pthread_self() as Handle }
}

/// Has `at_end` called with `value` among the calling thread's destructors. Every caller gives the same function.
/// False if libc has no key left for it.
///
/// # Safety
/// `at_end` takes the value.
pub unsafe fn call_at_end(at_end: unsafe extern "C" fn(*mut c_void), value: *mut c_void) -> bool {
    const NO_KEY: u32 = u32::MAX;
    static KEY: AtomicU32 = AtomicU32::new(NO_KEY);
    let mut key = NO_KEY;
    // SAFETY: the key is created before use, and the caller vouches for its destructor.
    unsafe {
        if KEY.load(SeqCst) == NO_KEY
            && libc::pthread_key_create(&mut key, Some(at_end)) == 0
            && KEY.compare_exchange(NO_KEY, key, SeqCst, SeqCst).is_err()
        {
            libc::pthread_key_delete(key);
        }
        KEY.load(SeqCst) != NO_KEY && libc::pthread_setspecific(KEY.load(SeqCst), value) == 0
    }
}

fn with_attributes<R>(action: impl FnOnce(*mut libc::pthread_attr_t) -> R) -> R {
    let mut attributes = MaybeUninit::uninit();
    // SAFETY: the attributes are initialised before use, and destroyed once.
    Errno::preserved(|| unsafe {
        libc::pthread_attr_init(attributes.as_mut_ptr());
        let result = action(attributes.as_mut_ptr());
        libc::pthread_attr_destroy(attributes.as_mut_ptr());
        result
    })
}

/// The stacks that libgomp's and libomp's workers get when nothing is set, the larger first.
pub fn default_stack_sizes() -> [usize; 2] {
    let (mut gnu, mut limit) = (0, libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: 0 });
    // SAFETY: each call fills the local that it is given. Fresh attributes report libc's default.
    with_attributes(|fresh| unsafe {
        libc::pthread_attr_getstacksize(fresh, &mut gnu);
        libc::getrlimit(libc::RLIMIT_STACK, &mut limit);
    });
    let llvm = limit.rlim_cur.min(LARGEST_LLVM_STACK as _) as usize;
    [gnu.max(llvm), gnu.min(llvm)]
}

/// What glibc takes out of each stack for the thread's static TLS, which holds threadprivate data. musl takes nothing.
fn static_tls_size(attributes: *const libc::pthread_attr_t) -> usize {
    static KNOWN: AtomicUsize = AtomicUsize::new(usize::MAX);
    if KNOWN.load(SeqCst) == usize::MAX {
        // SAFETY: glibc's function has this type, and the attributes are initialised.
        let ask = |address| unsafe {
            core::mem::transmute::<usize, unsafe extern "C" fn(*const libc::pthread_attr_t) -> usize>(address)(
                attributes,
            )
        };
        KNOWN.store(modules::symbol("__pthread_get_minstack").map_or(0, ask), SeqCst);
    }
    KNOWN.load(SeqCst)
}

/// Starts a thread, with that much stack for its own use. Someone must later `join` or `detach` it.
pub fn spawn(
    main: extern "C" fn(*mut c_void) -> *mut c_void,
    argument: *mut c_void,
    stack_size: usize,
) -> Result<Handle, Errno> {
    let mut handle: Handle = 0;
    // SAFETY: the attributes are initialised, and `main` takes the argument.
    let error = with_attributes(|attributes| unsafe {
        let size = stack_size.max(SMALLEST_STACK).saturating_add(static_tls_size(attributes));
        // musl refuses an absurd size here, and would go on with its default.
        match libc::pthread_attr_setstacksize(attributes, size) {
            0 => libc::pthread_create((&raw mut handle).cast(), attributes, main, argument),
            error => error,
        }
    });
    if error == 0 { Ok(handle) } else { Err(Errno(error)) }
}

/// Starts a detached thread of the runtime's own, which takes none of the program's signals.
pub fn start_helper(main: extern "C" fn(*mut c_void) -> *mut c_void) -> Result<(), Errno> {
    const STACK: usize = 1 << 20;
    let mask = super::signals::block_shared();
    let outcome = spawn(main, core::ptr::null_mut(), STACK);
    super::signals::set(mask);
    // SAFETY: the thread is new, and its handle goes no further.
    outcome.map(|thread| unsafe { detach(thread) })
}

/// What a new thread inherits from its creator, and cannot always be given afterwards.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Scheduling {
    /// The policy, its flags, the nice value and the priority.
    class: [u32; 5],
    /// A digest of the CPU mask.
    pub cpus: u64,
}

impl Scheduling {
    /// Of a thread of this process, or with 0 of the calling one.
    pub fn of(thread: i32) -> Self {
        // `struct sched_attr`, which starts with its size.
        let mut words = [0u32; 12];
        // SAFETY: the pointer and size come from one array. A failure leaves zeros, alike for every thread.
        Errno::preserved(|| unsafe {
            libc::syscall(libc::SYS_sched_getattr, thread, words.as_mut_ptr(), size_of_val(&words), 0)
        });
        let cpus = cpus::allowed_to(thread).into_iter().flatten();
        Self {
            class: core::array::from_fn(|index| words[index + 1]),
            cpus: cpus.fold(1, |digest, cpu| crate::hash::scatter(digest ^ u64::from(cpu)).rotate_left(32)),
        }
    }
}

/// Tells apart threads whose seccomp filters may differ: 0 for those that have only the process's first ones.
pub fn confinement() -> i32 {
    if Errno::preserved(sandbox::has_appeared) { id() } else { 0 }
}

/// # Safety
/// The thread came from `spawn`, and has been neither joined nor detached.
pub unsafe fn join(thread: Handle) {
    // SAFETY: by the contract above.
    unsafe { libc::pthread_join(thread as libc::pthread_t, core::ptr::null_mut()) };
}

/// # Safety
/// As for `join`.
pub unsafe fn detach(thread: Handle) {
    // SAFETY: by the contract above.
    unsafe { libc::pthread_detach(thread as libc::pthread_t) };
}

pub fn name_self(name: &CStr) {
    // SAFETY: the name is terminated, and the kernel cuts it to length.
    unsafe { libc::prctl(libc::PR_SET_NAME, name.as_ptr()) };
}
