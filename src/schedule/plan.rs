//! A loop's schedule, with `runtime` and `auto` resolved.

use crate::dialect::Dialect;
use crate::settings::{RunSchedule, ScheduleKind};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Method {
    #[default]
    Static,
    Dynamic,
    Guided,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Plan {
    pub method: Method,
    /// 0 when none was given.
    pub chunk: u64,
    /// Each thread must get its chunks in increasing order.
    pub monotonic: bool,
    /// Unless it is monotonic, a thread may get many neighbouring chunks of a dynamic loop in a row.
    pub in_runs: bool,
    pub ordered: bool,
    /// Every chunk but the last is a multiple of this: the `simd` modifier.
    pub width: u32,
    /// Chunks keep their size even in a team of one.
    pub exact: bool,
    pub is_sections: bool,
    /// Whether it came from `schedule(runtime)`.
    pub is_runtime: bool,
}

impl Plan {
    pub fn new(method: Method, chunk: u64, monotonic: bool) -> Self {
        Self { method, chunk, monotonic, width: 1, ..Self::default() }
    }

    /// One item at a time, in order.
    pub fn sections() -> Self {
        Self { exact: true, is_sections: true, ..Self::new(Method::Dynamic, 1, true) }
    }

    /// What the run-time schedule is while nobody has set it.
    pub fn unset(dialect: Dialect) -> RunSchedule {
        let (kind, chunk) =
            if dialect.runtime_is_dynamic() { (ScheduleKind::Dynamic, 1) } else { (ScheduleKind::Static, 0) };
        RunSchedule { kind, monotonic: false, chunk }
    }

    /// `schedule(auto)`, as each vendor's runtime has it.
    pub fn auto(dialect: Dialect) -> Self {
        Self::new(if dialect.auto_is_guided() { Method::Guided } else { Method::Static }, 0, true)
    }

    /// `schedule(runtime)`.
    pub fn runtime(setting: Option<RunSchedule>, monotonic: bool, dialect: Dialect) -> Self {
        let setting = setting.unwrap_or(Self::unset(dialect));
        let method = match setting.kind {
            ScheduleKind::Static => Method::Static,
            ScheduleKind::Dynamic | ScheduleKind::StaticSteal => Method::Dynamic,
            ScheduleKind::Guided | ScheduleKind::Trapezoidal => Method::Guided,
            ScheduleKind::Auto => return Self { is_runtime: true, ..Self::auto(dialect) },
        };
        Self { is_runtime: true, ..Self::new(method, setting.chunk.into(), monotonic || setting.monotonic) }
    }

    pub fn ordered(self, ordered: bool) -> Self {
        Self { ordered, monotonic: self.monotonic || ordered, ..self }
    }

    pub fn dealt_as_in(self, dialect: Dialect) -> Self {
        Self { in_runs: dialect.deals_chunks_in_runs(), ..self }
    }

    pub fn in_multiples_of(self, width: u32) -> Self {
        Self { width: width.max(1), chunk: self.chunk.saturating_mul(width.max(1).into()), ..self }
    }
}
