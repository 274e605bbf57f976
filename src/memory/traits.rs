//! Allocator traits: the list that a program passes, and what it means.
#![forbid(unsafe_code)]

use super::handles::{DEFAULT_ALLOCATOR, LAST_RESERVED, NULL_ALLOCATOR, is_predefined_allocator};
use core::fmt;

/// `omp_alloctrait_t`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Trait {
    pub key: i32,
    pub value: usize,
}

/// Declares constants, and for the tests a list of them by name.
macro_rules! constants {
    ($type:ty: $($name:ident = $value:expr),+ $(,)?) => {
        $(pub const $name: $type = $value;)+
        #[cfg(test)]
        pub const BY_NAME: &[(&str, $type)] = &[$((stringify!($name), $name)),+];
    };
}

/// `omp_atk_*`.
pub mod key {
    constants! { i32:
        SYNC_HINT = 1, ALIGNMENT = 2, ACCESS = 3, POOL_SIZE = 4, FALLBACK = 5, FB_DATA = 6, PINNED = 7, PARTITION = 8,
        PIN_DEVICE = 9, PREFERRED_DEVICE = 10, DEVICE_ACCESS = 11, TARGET_ACCESS = 12, ATOMIC_SCOPE = 13,
        PART_SIZE = 14,
    }
}

/// `omp_atv_*`. GNU and older LLVM headers give `all` the value of `device`.
pub mod value {
    constants! { usize:
        DEFAULT = usize::MAX, FALSE = 0, TRUE = 1, CONTENDED = 3, UNCONTENDED = 4, SERIALIZED = 5, PRIVATE = 6,
        DEVICE = 7, THREAD = 8, PTEAM = 9, CGROUP = 10, DEFAULT_MEM_FB = 11, NULL_FB = 12, ABORT_FB = 13,
        ALLOCATOR_FB = 14, ENVIRONMENT = 15, NEAREST = 16, BLOCKED = 17, INTERLEAVED = 18, ALL = 19, SINGLE = 20,
        MULTIPLE = 21, MEMSPACE = 22,
    }
}

/// Which threads share one pool.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Access {
    All,
    ContentionGroup,
    Team,
    Thread,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fallback {
    Null,
    Abort,
    Allocator(usize),
}

/// How a block is spread over NUMA nodes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Partition {
    Environment,
    Nearest,
    Blocked,
    Interleaved,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Traits {
    pub alignment: usize,
    pub access: Access,
    pub pool_size: Option<usize>,
    pub fallback: Fallback,
    pub pinned: bool,
    pub partition: Partition,
    /// The bytes that an interleaved block puts on one node before it moves to the next.
    pub part_size: Option<usize>,
}

#[derive(Debug, PartialEq)]
pub enum Invalid {
    Trait(Trait),
    NoFallbackAllocator,
}

impl fmt::Display for Invalid {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        const NAMES: &str = "sync_hint alignment access pool_size fallback fb_data pinned partition pin_device \
            preferred_device device_access target_access atomic_scope part_size";
        match *self {
            Self::NoFallbackAllocator => out.write_str("fallback=allocator_fb needs an allocator in fb_data"),
            Self::Trait(Trait { key, value }) => match NAMES.split(' ').nth((key as usize).wrapping_sub(1)) {
                Some(name) => write!(out, "{value} is not a value of the trait {name}"),
                None => write!(out, "{key} is not the key of a trait"),
            },
        }
    }
}

impl Traits {
    pub const DEFAULT: Self = Self {
        alignment: 1,
        access: Access::All,
        pool_size: None,
        fallback: Fallback::Allocator(DEFAULT_ALLOCATOR),
        pinned: false,
        partition: Partition::Environment,
        part_size: None,
    };

    pub fn from_list(list: &[Trait]) -> Result<Self, Invalid> {
        use value::*;
        let (mut traits, mut fallback, mut fallback_allocator) = (Self::DEFAULT, DEFAULT, NULL_ALLOCATOR);
        for &item in list {
            let given = Some(item.value).filter(|&value| value != DEFAULT);
            match (item.key, item.value) {
                (key::ALIGNMENT, _) if given.is_none_or(usize::is_power_of_two) => {
                    traits.alignment = given.unwrap_or(1)
                }
                (key::ACCESS, DEFAULT | ALL | DEVICE | MEMSPACE) => traits.access = Access::All,
                (key::ACCESS, CGROUP) => traits.access = Access::ContentionGroup,
                (key::ACCESS, PTEAM) => traits.access = Access::Team,
                (key::ACCESS, THREAD) => traits.access = Access::Thread,
                (key::POOL_SIZE, _) => traits.pool_size = given,
                (key::FALLBACK, DEFAULT | DEFAULT_MEM_FB..=ALLOCATOR_FB) => fallback = item.value,
                (key::FB_DATA, handle)
                    if handle == NULL_ALLOCATOR || handle > LAST_RESERVED || is_predefined_allocator(handle) =>
                {
                    fallback_allocator = given.unwrap_or(NULL_ALLOCATOR);
                }
                (key::PINNED, DEFAULT | FALSE | TRUE) => traits.pinned = item.value == TRUE,
                (key::PARTITION, DEFAULT | ENVIRONMENT) => traits.partition = Partition::Environment,
                (key::PARTITION, NEAREST) => traits.partition = Partition::Nearest,
                (key::PARTITION, BLOCKED) => traits.partition = Partition::Blocked,
                (key::PARTITION, INTERLEAVED) => traits.partition = Partition::Interleaved,
                (key::PART_SIZE, 1..) => traits.part_size = given,
                // Every block is safe for any thread, and the host is the only device, so these ask for nothing more.
                (key::SYNC_HINT, DEFAULT | CONTENDED | UNCONTENDED | SERIALIZED | PRIVATE)
                | (key::PIN_DEVICE | key::PREFERRED_DEVICE | key::DEVICE_ACCESS, _)
                | (key::TARGET_ACCESS, DEFAULT | SINGLE | MULTIPLE)
                | (key::ATOMIC_SCOPE, DEFAULT | ALL | DEVICE) => {}
                _ => return Err(Invalid::Trait(item)),
            }
        }
        traits.fallback = match fallback {
            NULL_FB => Fallback::Null,
            ABORT_FB => Fallback::Abort,
            ALLOCATOR_FB if fallback_allocator == NULL_ALLOCATOR => return Err(Invalid::NoFallbackAllocator),
            ALLOCATOR_FB => Fallback::Allocator(fallback_allocator),
            _ => Fallback::Allocator(DEFAULT_ALLOCATOR),
        };
        Ok(traits)
    }
}
