//! OMPT: the listener that turns events into a tool's callbacks, and the functions through which the tool asks back.

mod callbacks;
mod constructs;
mod inquiry;
mod records;
mod regions;
mod search;
mod tasks;

use crate::events::{self, Event, Listener};
use crate::settings::Settings;
use crate::sync::Mutex;
use crate::sys::{self, errno::Errno, tls};
use crate::team::{Thread, pool};
use callbacks::Data;
use core::cell::Cell;
use core::ffi::{c_int, c_void};
use core::ptr::null_mut;
use core::sync::atomic::{AtomicPtr, Ordering::SeqCst};
use records::Observed;

/// `omp_control_tool_result_t`.
pub const NO_TOOL: c_int = -2;
pub const NO_CALLBACK: c_int = -1;

/// `ompt_start_tool_result_t`.
#[repr(C)]
struct Tool {
    initialize: Option<unsafe extern "C" fn(inquiry::Lookup, c_int, *mut Data) -> c_int>,
    finalize: Option<unsafe extern "C" fn(*mut Data)>,
    data: Data,
}

/// Held while the one search runs, so that no thread begins before the tool can hear of it.
static HAS_SEARCHED: Mutex<bool> = Mutex::new(false);
/// From its initialisation until it is finalised.
static ACTIVE: AtomicPtr<Tool> = AtomicPtr::new(null_mut());

/// For the library's constructor: whether the first use is likely to find a tool. If so, every call must reach the runtime.
pub fn expect_tool() -> bool {
    let is_likely = search::is_likely();
    if is_likely {
        tls::allow_shortcuts(false);
    }
    is_likely
}

/// Follows an application thread's first use. The process's first looks for a tool.
pub fn begin_thread(thread: &Thread, settings: &Settings) {
    HAS_SEARCHED.with(|has_searched| {
        if !core::mem::replace(has_searched, true) {
            callbacks::keeping_call(|| search::find(&settings.tools).map(|tool| activate(tool.as_ptr())));
            events::update_call_noting();
            tls::allow_shortcuts(!events::has_tool());
        }
    });
    thread.tell_tool(|| Event::ThreadBegin { is_worker: false });
}

fn activate(tool: *mut Tool) {
    // SAFETY: `ompt_start_tool` returned the pointer, and the tool keeps what it points to until it is finalised.
    let accepts = unsafe {
        (*tool)
            .initialize
            .is_some_and(|initialize| initialize(inquiry::lookup, inquiry::num_devices(), &raw mut (*tool).data) != 0)
    };
    if !accepts {
        return callbacks::clear();
    }
    ACTIVE.store(tool, SeqCst);
    events::attach_tool(&ToolListener);
    // Registered after the tool's own handlers and destructors, so that it runs before them.
    sys::process::at_exit(finalize);
}

/// Ends the threads that can be ended, and then the tool. Inside a region the tool gets no such last events.
extern "C" fn finalize() {
    if ACTIVE.load(SeqCst).is_null() {
        return;
    }
    let caller = Thread::if_known();
    if caller.is_none_or(Thread::is_in_initial_task) {
        caller.inspect(|caller| _ = caller.root().scheduler().finish_initial_task(0));
        pool::end_workers(caller);
        caller.inspect(|caller| caller.tell_tool(|| Event::ThreadEnd));
    }
    let tool = ACTIVE.swap(null_mut(), SeqCst);
    callbacks::clear();
    // SAFETY: as in `activate`; and only one thread gets the pointer.
    if let Some(finalize) = unsafe { tool.as_ref() }.and_then(|tool| tool.finalize) {
        // SAFETY: as above.
        unsafe { finalize(&raw mut (*tool).data) };
    }
}

/// `omp_control_tool`.
pub fn control(thread: &'static Thread, command: c_int, modifier: c_int, argument: *mut c_void) -> c_int {
    let Some(observed) = Observed::of(thread).filter(|_| !ACTIVE.load(SeqCst).is_null()) else { return NO_TOOL };
    let call = || callbacks::control_tool(command as u64, modifier as u64, argument, thread.return_address());
    observed.in_runtime(call).unwrap_or(NO_CALLBACK)
}

/// # Safety
/// No other thread exists.
pub unsafe fn reset_in_child() {
    // SAFETY: by the contract above. A search that another thread had begun is not taken up again.
    unsafe {
        if HAS_SEARCHED.try_with(|_| ()).is_none() {
            HAS_SEARCHED.reset(true);
        }
        tasks::reset_in_child();
    }
}

struct ToolListener;

impl Listener for ToolListener {
    fn event(&self, _: &Cell<*mut ()>, event: Event) {
        Errno::preserved(|| match event {
            Event::TaskFulfilled(data) => tasks::fulfil(data),
            Event::ThreadBegin { is_worker } => {
                _ = Thread::if_known().map(|thread| regions::begin_thread(thread, is_worker))
            }
            _ => _ = Observed::current().map(|observed| observed.translate(event)),
        });
    }
}

impl Observed {
    fn translate(self, event: Event) -> Option<()> {
        match event {
            Event::ThreadEnd => self.end_thread(),
            Event::RegionBegin { size, requested, by_program, .. } => self.begin_region(size, requested, by_program),
            Event::RegionEnd => self.end_region(),
            Event::WorkBegin { .. } => self.begin_implicit_task(),
            Event::WorkEnd => self.end_body(),
            Event::ImplicitTaskEnd => self.end_implicit_task(),
            Event::LeagueBegin { count } => self.begin_league(count),
            Event::LeagueEnd => self.end_league(),
            Event::InitialTaskBegin(team) => self.begin_initial_task(team),
            Event::InitialTaskEnd => self.end_initial_task(),

            Event::ConstructBegin(work) => self.work(work, events::Endpoint::Begin),
            Event::ConstructEnd(work) => self.work(work, events::Endpoint::End),
            Event::Chunk { start, count } => self.chunk(start, count),
            Event::Masked(endpoint) => self.masked(endpoint),
            Event::Reduction(endpoint) => self.reduction(endpoint),
            Event::Doacross { is_sink, indices, address } => self.doacross(is_sink, indices, address),
            Event::TaskgroupBegin => self.begin_taskgroup(),
            Event::SyncBegin(kind) => self.begin_sync(kind),
            Event::SyncEnd(kind) => self.end_sync(kind),
            Event::Mutex { kind, step, address } => self.mutex(kind, step, address),
            Event::Flush => self.flush(),
            Event::Cancel { construct, is_detected } => self.cancel(construct, is_detected),
            Event::Error { message, is_fatal } => self.error(message, is_fatal),

            Event::TaskCreate { data, traits, dependences, .. } => self.create_task(data, traits, dependences),
            Event::TaskDependence { mut earlier, later } => {
                callbacks::task_dependence(&raw mut earlier, later.as_ptr())
            }
            Event::DependenceWait(endpoint, dependences) => self.dependence_wait(endpoint, dependences),
            Event::Taskloop(endpoint, count) => self.taskloop(endpoint, count),
            Event::TaskloopChunk { data, start, count } => tasks::keep_chunk(data, start, count),
            Event::TaskYield => self.task().map(|task| task.is_yielding.set(true)),
            Event::TaskBegin { .. } => self.begin_task(),
            Event::TaskEnd => self.end_task(),
            Event::TaskDiscarded => self.discard_task(),
            _ => None,
        }
    }
}
