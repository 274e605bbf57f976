//! What every system has alike. Each back end exports these under its own modules.

pub mod accounts;
pub mod errno;
pub mod export_table;
pub mod locals;
pub mod machine;
pub mod ticks;
