//! The internal control variables that each task carries, and inherits from the task that made it.

use crate::settings::{RunSchedule, Settings, TargetOffload};

/// `omp_invalid_device`, as GCC numbers it.
pub const INVALID_DEVICE: i32 = -4;

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Icvs {
    /// 0 until someone sets it, so that a forked child's default follows its own CPUs.
    pub num_threads: u32,
    pub thread_limit: u32,
    /// Unset, it means dynamic to GCC's code and static to the others'.
    pub schedule: Option<RunSchedule>,
    /// 0 means what OMP_ALLOCATOR says.
    pub allocator: usize,
    pub default_device: i32,
    pub max_active_levels: u8,
    pub dynamic: bool,
    /// How many entries of `nested_sizes` are left.
    nested_count: u16,
    /// `num_threads` for each further level of nesting.
    nested_sizes: *const u32,
}

impl Icvs {
    pub fn initial(settings: &'static Settings) -> Self {
        let mut icvs = Self {
            num_threads: settings.num_threads.first().copied().unwrap_or(0),
            thread_limit: settings.thread_limit.min(settings.all_threads),
            schedule: settings.schedule,
            default_device: match (settings.default_device, settings.target_offload) {
                // Device 0 would be the host, which is just what the user has ruled out.
                (0, TargetOffload::Mandatory) => INVALID_DEVICE,
                (device, _) => device,
            },
            max_active_levels: settings.max_active_levels.min(u8::MAX.into()) as u8,
            dynamic: settings.dynamic,
            ..Self::default()
        };
        // SAFETY: the settings are never freed.
        unsafe { icvs.set_nested_sizes(settings.num_threads.get(1..).unwrap_or_default()) };
        icvs
    }

    /// # Safety
    /// The sizes outlive every copy of these ICVs.
    pub unsafe fn set_nested_sizes(&mut self, sizes: &[u32]) {
        (self.nested_sizes, self.nested_count) = (sizes.as_ptr(), sizes.len().min(u16::MAX.into()) as u16);
    }

    /// Makes these what the implicit tasks of a region start from.
    pub fn descend(&mut self) {
        if self.nested_count != 0 {
            // SAFETY: the count says that an entry is left, and `set_nested_sizes` that it is alive.
            (self.num_threads, self.nested_sizes) = unsafe { (*self.nested_sizes, self.nested_sizes.add(1)) };
            self.nested_count -= 1;
        }
    }
}
